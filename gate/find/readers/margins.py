"""A file's lines behind a margin, as `cat -n`, `grep` and `diff` print them. The file has its own format."""

import re
from collections.abc import Iterator

from gate.find.fields import TEXT
from gate.find.readers.grid import Part, joined
from gate.find.readers.lines import line_at
from gate.find.reading import Reading, Scope, repeating_head

_NUMBER = r"(?=[ \d]{6}\t) +\d+\t|\d{1,7}:(?!\d\d[: ])"  # but not a time of day
_PATH = r"[\w./-]+\.[A-Za-z]\w*+(?=:[^/ ]|:  )"
STARTS = rf"{_NUMBER}|{_PATH}|@@ -\d"


def read(text: str, at: int, scope: Scope) -> Reading | None:
    if scope.is_strict:
        return None
    if text.startswith("@@", at):
        lines = list(_behind("[ +-]", text, at + len(line_at(text, at))))
    elif path := re.compile(_PATH).match(text, at):
        lines = list(_behind(rf"{re.escape(path[0])}[:-](?:\d+[:-])?", text, at))
    else:
        lines = list(_behind(_NUMBER, text, at))
    if len(lines) < 2:
        return None
    starts = [text.rfind("\n", 0, line.start) + 1 for line in lines]
    end = lines[-1].start + len(line_at(text, lines[-1].start))
    return Reading(at, end, [joined(TEXT, [lines])], lead_in=repeating_head(text, at, starts))


def _behind(margin: str, text: str, at: int) -> Iterator[Part]:
    """The lines from here on that have this margin, without it."""
    while line := re.compile(rf"(?:{margin})([^\n]*)\n?").match(text, at):
        yield Part(line.start(1), line[1], "\n")
        at = line.end()
