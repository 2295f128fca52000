"""Columns with only spaces between them, as pandas, kubectl and docker print them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from gate.detect.names import is_heading
from gate.find.readers.grid import Cell, Grid
from gate.find.readers.lines import line_at
from gate.find.reading import Column, Reading, Scope, Span, repeating_head
from gate.find.spellings import TRIMMED

_NAME = r"(?:[^\W\d][\w./%#-]*+|\.\.\.|\d{1,4}\b)"
STARTS = rf"(?=[^\n]*?  ) *+{_NAME}(?>(?: ++{_NAME})*)(?: +\\)? *+\r?$"


def read(text: str, at: int, scope: Scope) -> Reading | None:
    header = line_at(text, at).rstrip("\\ \r\n")
    is_frame = header.startswith(" ")  # pandas aligns to the right, and leaves room for its index
    first = line_at(text, position := at + len(line_at(text, at)))
    if is_frame and len(first.split()) == 1 and not first.startswith(" "):  # the name of the index
        first = line_at(text, position := position + len(first))
    heads = _heads(header, first, is_frame=is_frame)
    names = [header[start:end] for start, end in heads]
    fields = scope.fields.record(tuple(names), scope.above)
    if scope.is_strict or not any(field.type and is_heading(field.name) for field in fields):
        return None
    is_lined_up = len(first.rstrip("\r\n")) >= len(header) and first[:1].strip() if is_frame else False
    is_uniform = len(names) > 1 and (
        header.isupper() or all(re.fullmatch(r"[a-z_\d.]+", name) for name in names)
    )
    if not first.strip() or not (is_lined_up or (is_uniform and (not is_frame or first[0].isdigit()))):
        return None
    grid = Grid(len(names) + 1, lambda column: [column._replace(spelling=TRIMMED)])
    while (
        (line := line_at(text, position)).strip()
        and "  " in line
        and not re.match(STARTS, line.lstrip("0123456789") + "x" * (not line.startswith("  ")))
    ):
        grid.add_row(_cells(line, position, heads, is_frame=is_frame))
        position += len(line)
    if not grid.records:
        return None
    index = (
        scope.fields.named(line_at(text, at + len(line_at(text, at))).strip())
        if grid.records[0] > at + len(line_at(text, at))
        else scope.above
    )
    columns: list[Column] = grid.columns(
        [index, *fields], scope, guessed=() if is_lined_up or header.isupper() else range(grid.width)
    )
    return Reading(at, position, columns, False, True, repeating_head(text, at, grid.records))


def _heads(header: str, first: str, *, is_frame: bool) -> list[Span]:
    """The spans of the names. One space is inside a name, unless the first row has a gap there too."""
    heads: list[Span] = []
    for word in re.finditer(r"\S+", header):
        start, end = word.span()
        if heads and heads[-1][1] == start - 1:
            edge = first[start - 2 : start] if is_frame else first[start - 1 : start + 1][::-1]
            both = header[heads[-1][0] : end]
            is_one_heading = is_heading(both) and "_" not in both and not is_heading(word[0])
            if is_one_heading or not re.fullmatch(r"\S ", edge):
                start = heads.pop()[0]
        heads.append((start, end))
    return heads


def _cells(line: str, start: int, heads: Sequence[Span], *, is_frame: bool) -> list[Cell]:
    """The index, and a cell for each name."""
    runs = [run.span() for run in re.finditer(r"\S+(?: \S+)*", line)]
    spans: dict[int, Span] = {}
    if len(runs) == len(heads) + is_frame:
        spans = dict(enumerate(runs, not is_frame))
    for word in re.finditer(r"\S+", line) if not spans else ():
        if not is_frame:
            position = bisect_right(heads, word.start(), key=lambda head: head[0])
        elif word.start():
            position = min(len(heads), 1 + bisect_left(heads, word.end(), key=lambda head: head[1]))
        else:
            position = 0
        spans[position] = (spans.get(position, word.span())[0], word.end())
    every = (spans.get(position, (0, 0)) for position in range(len(heads) + 1))
    return [(start + first, line[first:last]) for first, last in every]
