"""The readers, and the order in which they are tried. To add a format, write one and list it here.

A reader only locates cells and names them. There are two kinds:

- A reader of stretches has `STARTS`, a regex for the lines at which it may begin, and
  `read(text, at, scope)`, which gives a Reading if its format fits there.
- A reader of plain text has `SIGNS`, strings of which a text must hold one, and `read(text, scope)`, which
  gives any number of Readings. It sees all the text that the first kind has not accounted for.

Where several readings fit, their findings are united. A reader is imported only for a text that calls for it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from gate.detect.batch import Batch
from gate.find.reading import Reading, Scope, Span
from gate.prepared import prepared, python_files

OF_STRETCHES = (
    "documents",
    "vertical",
    "ruled",
    "marked",
    "margins",
    "spaced",
    "delimited",
    "polars",
    "embedded",
)
OF_PLAIN_TEXT = ("messages", "pairs", "markup", "statements", "listings", "nameless")
KEYS = "a key"  # the name of the column that a document's keys are searched in

# Signs that a cell has a format of its own: JSON, key=value, a tag, SQL, an error's words or several lines.
_STRUCTURE = re.compile(r"[:=>\n](?:(?<=[^\d:][:=>])(?!//)|(?<=\n)|(?<=[a-z]\d[:=>])|(?<=[as]:\d:))")
_CHATTER = re.compile(r"(?:\(\d+ rows?\))?\r?\n")
_WORDS = (
    "Failing row",
    "Duplicate entry",
    "out of range",
    "INTO ",
    "into ",
    " WHERE ",
    '[["',
    "[['",
    "[('",
    '[("',
)


def read(text: str, scope: Scope, blank_out: Callable[[str], str]) -> list[Reading]:
    """Every reading that fits. `blank_out` hides what an earlier pass has written."""
    if "\n" not in text and "\r" in text.strip():  # lines that end as on an old Mac
        text = text.replace("\r", "\n")
    is_catalog = scope.is_result and scope.fields.plan.is_catalog
    readings = [] if is_catalog else list(_stretches(text, scope))
    if scope.is_strict:
        readings += _reader("headless").read(text, unclaimed(text, readings, by="is_sure"), scope)
    spans = unclaimed(text, readings)
    if all(text[start:end].isspace() for start, end in spans):
        return readings
    plain = blank_out(_only(text, spans))
    for name in OF_PLAIN_TEXT[:1] if is_catalog else OF_PLAIN_TEXT:
        if any(sign in plain for sign in _triggers()[name]):
            readings += (_unblanked(reading, text) for reading in _reader(name).read(plain, scope))
    return readings


def read_document(text: str, scope: Scope) -> Reading:
    """For a text that is known to be JSON."""
    reading: Reading = _reader("documents").document(text, 0, scope)
    return reading


def unclaimed(text: str, readings: Sequence[Reading], by: str = "is_complete") -> list[Span]:
    """The spans that none of these readings accounts for."""
    spans, done = [], 0
    for start, end in sorted(_claim(r, text) for r in readings if r.is_complete or getattr(r, by)):
        spans += [(done, start)] if start > done else []
        done = max(done, end)
    return [*spans, (done, len(text))] if done < len(text) else spans


def with_structure(texts: Batch) -> set[str]:
    """Those of the cells that are worth reading."""
    outline = texts.outline
    found = {text for word in _WORDS if word in outline for text in texts if word in text}
    if any(sign in outline for sign in ":=>\n") and _STRUCTURE.search(outline):
        found.update(filter(_STRUCTURE.search, texts))
    return found


def _stretches(text: str, scope: Scope) -> Iterator[Reading]:
    names: tuple[str, ...] = OF_STRETCHES
    if scope.is_result and scope.fields.plan.header != "unknown":
        names = ()  # the command line has settled it, so no row is taken for a header
    elif "\n" not in text and not scope.is_result:
        names = ("documents", "embedded")
    at = 0
    end = len(text.rstrip())
    while names and at < end:
        if chatter := _CHATTER.match(text, at):  # it starts nothing, so no reader need be loaded for it
            at = chatter.end()
            continue
        ends = []
        for name in names:
            if _starts(name).match(text, at) and (reading := _reader(name).read(text, at, scope)):
                yield reading
                ends.append(reading.end)
                if reading.is_waiting:
                    return
                if reading.is_sure:
                    break
        if ends:
            at = max(ends)
        else:
            at = found.end() if (found := _next_start(names).search(text, at)) else len(text)


def _claim(reading: Reading, text: str) -> Span:
    return reading.start, len(text) if reading.is_waiting else reading.end


def _unblanked(reading: Reading, text: str) -> Reading:
    """With its cells as they are in the text itself."""
    columns = [
        column._replace(
            raw=[text[at : at + len(raw)] for at, raw in zip(column.starts, column.raw, strict=True)]
        )
        for column in reading.columns
    ]
    return reading._replace(columns=columns)


def _only(text: str, spans: Sequence[Span]) -> str:
    """The text at the same offsets, with nothing left outside of the spans."""
    pieces, done = [], 0
    for start, end in spans:
        if start > done:
            pieces.append("\0" * (start - done - 1) + ("\n" if text[start - 1] == "\n" else "\0"))
        pieces.append(text[start:end])
        done = end
    return "".join(pieces)


@cache
def _reader(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


@cache
def _triggers() -> dict[str, Any]:
    """Each reader's `STARTS` or `SIGNS`."""

    def collected() -> dict[str, Any]:
        starts = {name: _reader(name).STARTS for name in OF_STRETCHES}
        return starts | {name: _reader(name).SIGNS for name in OF_PLAIN_TEXT}

    return prepared("readers", python_files(__path__[0]), collected) or collected()


@cache
def _starts(name: str) -> re.Pattern[str]:
    return re.compile(_triggers()[name], re.MULTILINE)


@cache
def _next_start(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"\n(?={'|'.join(_triggers()[name] for name in names)})", re.MULTILINE)
