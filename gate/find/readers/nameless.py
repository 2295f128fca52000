"""Rows with no header, as a script prints them: `(7, 'Ann', 'Lee')` or `7,Ann,Lee`."""

import re
from collections.abc import Iterable, Iterator

from gate.detect.grammar import CAPITAL
from gate.find.readers.grid import Cell, Grid, Spell, delimiter
from gate.find.readers.listings import ITEM
from gate.find.reading import Column, Reading, Scope
from gate.find.spellings import JSON_STRING, SINGLE_QUOTED, Spelling

SIGNS = (",", ";", "\t", "|")

_WORDS = rf"{CAPITAL}[^\W\d_][\w'’ .-]{{0,60}}+"
# A whole cell that starts with a capital. A comma with a space after it belongs to a sentence, or to code.
_CELL = rf"""([,;\t|])(?:(?<=\|) *+)?"?{_WORDS}"?(?:\1|\r?\n)|\n"?{_WORDS}"?([,;\t](?=\S)|\|)"""
# It may stand behind a log's prefix, but is no argument and is not assigned.
_TUPLE_LINE = rf"(?m)\((?<!\S.)(?<![=,] .)(?=[^\n]*['\"])((?>(?:(?:{ITEM}), ?)+)(?:{ITEM})?)\)\r?$"
_LIST_LINE = r"(?m)\[([^\[\]{}\n]*+)\]\r?$"

Row = list[Cell]


def read(text: str, scope: Scope) -> Iterator[Reading]:
    if not scope.fields.guesses_names_in(scope.above):
        return
    for sign, rows in _delimited(text).items():
        yield Reading(0, 0, _names(rows, delimiter(sign).spell))
    if ", '" in text or "('" in text:
        yield Reading(0, 0, _names(map(_items, re.finditer(_TUPLE_LINE, text)), _spelt(SINGLE_QUOTED)))


def in_lists(text: str, start: int, end: int) -> list[Column]:
    """The names in documents that are each one row, such as [7, "Ann", "Lee"]."""
    rows = map(_items, re.compile(_LIST_LINE).finditer(text, start, end))
    return _names(rows, _spelt(JSON_STRING if text.find('"', start, end) >= 0 else SINGLE_QUOTED))


def _delimited(text: str) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {}
    lines, at = f"\n{text}\n", 0  # so each line is one character further on in here
    while found := re.compile(_CELL).search(lines, at):
        sign, start = found[1] or found[2], lines.rfind("\n", 0, found.start() + 1)
        at = lines.index("\n", start + 1)
        cells, _ = delimiter(sign).row(text[start : at - 1], 0)
        if len(cells) > 1 and (sign == "|" or text[start] not in " \t"):  # or it is indented code
            rows.setdefault(sign, []).append([(start + offset, raw) for offset, raw in cells])
    return rows


def _items(row: re.Match[str]) -> Row:
    items = re.compile(ITEM).finditer(row.string, *row.span(1))
    return [(item.start(item.lastindex or 0), item[item.lastindex or 0]) for item in items]


def _names(rows: Iterable[Row], spell: Spell) -> list[Column]:
    """Rows of one width are taken for one table."""
    grids: dict[int, Grid] = {}
    for row in filter(None, rows):
        if len(row) not in grids:
            grids[len(row)] = Grid(len(row), spell)
        grids[len(row)].add_row(row)
    return [column for grid in grids.values() for columns in grid.nameless().values() for column in columns]


def _spelt(spelling: Spelling) -> Spell:
    return lambda column: [column._replace(spelling=spelling)]
