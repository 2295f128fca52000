"""Columns with only spaces between them, as pandas, kubectl and `column -t` print them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gate.detect.names import is_heading
from gate.find.readers.grid import Cell, Grid
from gate.find.readers.lines import line_at
from gate.find.reading import Column, Reading, Scope, Span, repeating_head
from gate.find.records import SAMPLE, Node, has_labelled_values
from gate.find.spellings import TRIMMED

_NAME = r"(?:[^\W\d][\w./%#-]*+|\.\.\.|\d{1,4}\b)"
STARTS = rf" *+{_NAME}(?>(?: ++{_NAME})*)(?: +\\)? *+\r?(?:(?<=  )$|\n(?=[^\n]*?  ))"
_RUN = r"\S+(?: \S+)*"  # words with single spaces between them


class _Layout(NamedTuple):
    """pandas aligns its columns to the right, and its index to the left. Others align all to the left."""

    left: list[Span]  # of the names above columns of each kind
    right: list[Span]
    names: list[str]
    is_numbered: bool  # the index counts from 0, and may be one space from the first column


def read(text: str, at: int, scope: Scope) -> Reading | None:
    if scope.is_strict or not (found := _layout(text, at)):
        return None
    layout, top = found
    header = line_at(text, at).rstrip("\\ \r\n")
    fields = scope.fields.record(tuple(layout.names), scope.above)
    keys = [line.split()[0] for _, line in islice(_lines(text, top, header), SAMPLE)]
    labels = [key for key in (layout.names[0], *keys) if key.islower() and is_heading(key)]
    is_personal = any(field.type and is_heading(field.name) for field in fields)
    is_sideways = len(labels) > (0 if layout.right and not layout.names[0] else 1)
    if not keys or not (is_personal or is_sideways or has_labelled_values(layout.names)):
        return None
    grid, end = Grid(len(fields), lambda column: [column._replace(spelling=TRIMMED)]), top
    for start, line in _lines(text, top, header):
        grid.add_row(_cells(line, start, layout))
        end = start + len(line)
    columns = _sideways(grid, _cells(header, at, layout), scope) if is_sideways else []
    if not is_sideways or layout.right or len(fields) > 2:
        is_firm = bool(layout.right) or header.isupper()
        columns += grid.columns(fields, scope, guessed=() if is_firm else range(grid.width))
    return Reading(at, end, columns, is_sure=True, lead_in=repeating_head(text, at, grid.records))


def _layout(text: str, at: int) -> tuple[_Layout, int] | None:
    """The columns under this header, and where its rows start."""
    header = line_at(text, at).rstrip("\\ \r\n")
    first = line_at(text, top := at + len(line_at(text, at)))
    index = ""  # the names of a frame's index stand on a line of their own
    named = first.replace(" ... ", "     ").rstrip()
    if 0 < len(named) <= _indent(header) and not first.startswith(" "):
        index, first = named, line_at(text, top := top + len(first))
    is_uniform = header.isupper() or re.fullmatch(r"[a-z_\d. ]+", header) is not None
    if header.startswith(" "):
        is_frame = len(first.rstrip("\r\n")) >= len(header) and not first.startswith(" ")
        is_frame |= is_uniform and first[:1].isdigit()
        is_prose = _indent(header) == _indent(first) and "  " not in header.strip()
        is_frame |= _ends(header) <= _ends(first) and header[-1:] != first[-1:] and not is_prose
    else:
        is_frame = first.startswith(" ") and _ends(header) <= _ends(first)
    if is_frame:
        left, right = [word.span() for word in re.finditer(r"\S+", index)], _heads(header, first, "right")
        names = [*(index.split() or [""]), *(header[start:end] for start, end in right)]
        return _Layout(left or [(0, 0)], right, names, first.startswith("0 ")), top
    left = _heads(header, first, "left")
    has_columns = "  " in header if left[1:] else re.search(r"\S {3,}-?\d[\d.]*\s*$", first)
    is_indented = header.startswith(" ") or first.startswith(" ")
    if not is_uniform or not has_columns or (is_indented and not re.match(r" *\d+  ", first)):
        return None
    return _Layout(left, [], [header[start:end] for start, end in left], False), top


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _ends(line: str) -> set[int]:
    return {word.end() for word in re.finditer(r"\S+", line)}


def _lines(text: str, at: int, header: str) -> Iterator[tuple[int, str]]:
    """The rows from here on, each with its start. The next header ends them."""
    while (line := line_at(text, at)).strip() and ("  " in line or len(line.rstrip()) == len(header)):
        if re.fullmatch(rf"(?: *+{_NAME})+\s*", line) and sum(map(is_heading, line.split())) > 2:
            return
        yield at, line
        at += len(line)


def _heads(header: str, first: str, side: str) -> list[Span]:
    """The spans of the names. One space is inside a name, unless the first row has a gap there too."""
    heads: list[Span] = []
    for word in re.finditer(r"\S+", header):
        start, end = word.span()
        if heads and heads[-1][1] == start - 1:
            edge = first[start - 2 : start] if side == "right" else first[start - 1 : start + 1][::-1]
            both = header[heads[-1][0] : end]
            is_one_heading = is_heading(both) and "_" not in both and not is_heading(word[0])
            if is_one_heading or not re.fullmatch(r"\S ", edge):
                start = heads.pop()[0]
        heads.append((start, end))
    return heads


def _cells(line: str, start: int, layout: _Layout) -> list[Cell]:
    runs = [run.span() for run in re.finditer(_RUN, line)]
    width = len(layout.names)
    if not layout.right and len(runs) == width + 1 and re.search(r" {3}-?\d[\d.]*\s*$", line):
        runs.pop()  # a Series has no name above its values
    spans = dict(enumerate(runs))
    if len(runs) != width or (layout.right and line.startswith(" ")):
        spans = {}
        for run in runs:
            for word in re.compile(r"\S+").finditer(line, *run):
                position = _position(word.span(), run, layout)
                spans[position] = (spans.get(position, word.span())[0], word.end())
    every = (spans.get(position, (0, 0)) for position in range(width))
    return [(start + first, line[first:last]) for first, last in every]


def _position(word: Span, run: Span, layout: _Layout) -> int:
    """The column that a word stands in."""
    left, right = layout.left, layout.right
    if not right and len(above := [head for head in left if head[0] < run[1] and run[0] < head[1]]) == 1:
        return left.index(above[0])  # numbers may be aligned to the right
    if not right or run[1] < right[0][1] or (layout.is_numbered and not word[0]):
        return max(0, bisect_right(left, word[0], key=lambda head: head[0]) - 1)
    return len(left) + min(len(right) - 1, bisect_left(right, word[1], key=lambda head: head[1]))


def _sideways(grid: Grid, header: Sequence[Cell], scope: Scope) -> list[Column]:
    """The columns if each line, the first too, starts with a label, as in a transposed frame."""
    record = Node()
    rows = zip(*map(zip, grid.starts, grid.raw), strict=True)
    for (start, label), *values in (header, *rows):
        node = record.child(label, start)
        for value_start, value in values:
            node.add(value, value_start, is_guess=True)
    return record.columns(scope.above, scope.fields)
