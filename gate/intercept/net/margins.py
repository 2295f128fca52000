"""Takes numbers and paths off a file's lines, and gives rows their header, so that a table reads as one."""

import re
from collections.abc import Callable, Sequence

from gate.intercept.net import files

# A harness's file tool numbers each line. A search also names the file.
_NUMBERED = re.compile(r" *L?(\d+)(?:\t|→|[.:|-] |:|[.|]$)")
_FOUND = re.compile(r"([^\s:]+\.[A-Za-z]\w*):(?:\d+:)?(?!//)|\s*(?:Line |L)\d+: ")
_LABEL = re.compile(r"Output: |<(event|bash-stdout)>")  # what harnesses put before a command's first line
_HUNK = re.compile(r"@@ -[\d,]+ \+[\d,]+ @@|[\d,]+[acd][\d,]+$")  # of a unified diff, or of a plain one
_DIFF_SIGN = re.compile(r"[ +-]|[<>] ")
TABLE = re.compile(r"(?i)(?<![\w.@~*?/+-])[\w.@~*?/+-]+\.[ctp]sv\b")


def without_margins(text: str, tables: Sequence[str], redact: Callable[[str], str]) -> str:
    """`tables` are the files that the lines may come from."""
    lines = text.split("\n")
    margins: list[str | None] = []  # None stands for a line that is not in the text
    bodies, headers, header = [], _headers(tables), ""
    for margin, line in zip(_margins(lines), lines, strict=True):
        body = line[len(margin) :]
        if (wanted := _header_for(margin, body, headers)) and wanted != header:
            header = wanted
            added = [""] if body.strip() == header else ["", header]
            bodies += added
            margins += [None] * len(added)
        bodies.append(body)
        margins.append(margin)
    if (redacted := redact(bare := "\n".join(bodies))) == bare:
        return text
    if len(done := redacted.split("\n")) != len(bodies):  # a value of several lines has become one
        return redacted
    return "\n".join(margin + body for margin, body in zip(margins, done, strict=True) if margin is not None)


def _margins(lines: Sequence[str]) -> list[str]:
    numbered = [_NUMBERED.match(line) for line in lines]
    numbers = [int(found[1][:9]) if found else -9 for found in numbered]
    margins: list[str] = []
    is_in_hunk = False
    for at, (line, found) in enumerate(zip(lines, numbered, strict=True)):
        if is_in_hunk and (sign := _DIFF_SIGN.match(line)):
            margins.append(sign[0])
            continue
        is_in_hunk = bool(_HUNK.match(line))
        counts_on = (
            numbers[at] - 1 in numbers[max(at - 1, 0) : at] or numbers[at] + 1 in numbers[at + 1 : at + 2]
        )
        # Rows with ids count on as well, but their header has no number.
        is_margin = counts_on and (at == 0 or numbers[at - 1] < 0 or margins[-1]) and not _is_row(lines, at)
        found = found if is_margin else _FOUND.match(line) or _LABEL.match(line)
        margins.append(found[0] if found and not re.search(r"@|\d{7}", found[0]) else "")
    return margins


def _is_row(lines: Sequence[str], at: int) -> bool:
    above = lines[at - 1] if at else ""
    return ("\t" in above or above.endswith("FROM stdin;")) and not _NUMBERED.match(above)


def _headers(paths: Sequence[str]) -> dict[str, str]:
    return {path: files.read(path).partition("\n")[0].strip() for path in paths}


def _header_for(margin: str, body: str, headers: dict[str, str]) -> str:
    """That of the file named in the margin, or of the only one, if the line is wide enough to be its row."""
    named = [
        header
        for path, header in headers.items()
        if path.endswith("/" + margin.partition(":")[0].lstrip("./"))
    ]
    for header in named or (headers.values() if len(headers) == 1 else ()):
        delimiter = max(",;\t|", key=header.count)
        if 0 < header.count(delimiter) <= body.count(delimiter):
            return header
    return ""
