"""Rows with no header, as a script prints them: `(7, 'Ann', 'Lee')` or `7,Ann,Lee`.

Lines of one width that follow each other are taken for one table.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from gate.detect.grammar import CAPITAL
from gate.find.fields import NAMES
from gate.find.readers.grid import Cell, Grid, Spell, delimiter
from gate.find.reading import Column, Reading, Scope
from gate.find.spellings import JSON_STRING, SINGLE_QUOTED, Spelling

SIGNS = (",", ";", "\t", "|")

_WORDS = rf"{CAPITAL}[^\W\d_][\w'’ .-]{{0,60}}+"
_CELL = rf'(?:{_WORDS}|"{_WORDS}(?:, {_WORDS})?")'
_REVERSED = rf"(?:(?<!,)(?<!\n){_WORDS}, {_WORDS})"  # Lee, Ann
# A whole cell that starts with a capital. A comma and a space belong to a sentence, unless an id comes first.
_NAME_CELL = (
    rf"([,;\t|])(?:(?<=\|) *+)?(?:{_CELL}|{_REVERSED})(?:\1|\r?\n)|\n{_CELL}([,;\t](?=\S)|\|)"
    rf"|\n\d++([,;]) {_CELL}\3"
)
# It may stand behind a log's prefix, but is no argument and is not assigned.
_TUPLE_START = r"""(?<!\S)(?<![=,] )\((?=[\d'"-]|None|[\w.]+\()"""
_TOKEN = r"""b?'((?>(?:[^'\\]++|\\.)*))'?|b?"((?>(?:[^"\\]++|\\.)*))"?|[,()\[\]{}]|[^\s,()\[\]{}'"]+"""

Row = list[Cell]


def read(text: str, scope: Scope) -> Iterator[Reading]:
    if not scope.fields.guesses_names_in(scope.above):
        return
    columns = [column for sign, rows in _delimited(text) for column in _names(rows, delimiter(sign).spell)]
    if ", '" in text or "('" in text:
        columns += _in_brackets(text, 0, len(text), _TUPLE_START, SINGLE_QUOTED)
    yield Reading(0, 0, _pooled(columns))


def in_lists(text: str, start: int, end: int) -> list[Column]:
    """The names in documents that are each one row, such as [7, "Ann", "Lee"]."""
    spelling = JSON_STRING if text.find('"', start, end) >= 0 else SINGLE_QUOTED
    return _pooled(_in_brackets(text, start, end, r"\[", spelling))


def _pooled(columns: Iterable[Column]) -> list[Column]:
    """One for each spelling, since each costs time and a log may have thousands of small tables."""
    cells: dict[Spelling, list[Cell]] = {}
    for column in columns:
        cells.setdefault(column.spelling, []).extend(zip(column.starts, column.raw, strict=True))
    ordered = ((spelling, sorted(some)) for spelling, some in cells.items())
    return [
        Column(NAMES, [raw for _, raw in some], [at for at, _ in some], spelling)
        for spelling, some in ordered
    ]


def _delimited(text: str) -> Iterator[tuple[str, list[Row]]]:
    """Each table that has a cell like a name, with its delimiter."""
    lines, done = f"\n{text}\n", 0  # so a line's offset in the text is that of the newline before it here
    while found := re.compile(_NAME_CELL).search(lines, done):
        sign, start = found[found.lastindex or 0], lines.rfind("\n", 0, found.start() + 1)
        rows, floor, done = [_row(lines, start, sign)], done, lines.index("\n", start + 1)
        if (width := len(rows[0])) < 2 or (sign != "|" and text[start] in " \t"):  # indented code
            continue
        while start > floor and len(row := _row(lines, start := lines.rfind("\n", 0, start), sign)) == width:
            rows.append(row)
        rows.reverse()
        while done < len(text) and len(row := _row(lines, done, sign)) == width:
            rows.append(row)
            done = lines.index("\n", done + 1)
        yield sign, rows


def _row(lines: str, start: int, sign: str) -> Row:
    cells, _ = delimiter(sign).row(lines[start + 1 : lines.index("\n", start + 1)], 0)
    return [(start + offset, raw) for offset, raw in cells]


def _in_brackets(text: str, start: int, end: int, opener: str, spelling: Spelling) -> list[Column]:
    def row_in(line: re.Match[str]) -> Row:
        found = re.compile(opener).search(text, *line.span()) if line[0].rstrip()[-1:] in ")]" else None
        return _items(text, found.start(), line.start() + len(line[0].rstrip())) if found else []

    rows = map(row_in, re.compile(r"(.*)\n?").finditer(text, start, end))
    tables = (rows for width, rows in groupby(rows, len) if width)
    return [
        one for rows in tables for one in _names(rows, lambda column: [column._replace(spelling=spelling)])
    ]


def _items(text: str, start: int, end: int) -> Row:
    """What stands between the commas, if this is one pair of brackets. Of a nested value, its first token."""
    items: Row = []
    depth, is_next = 0, True
    for token in re.compile(_TOKEN).finditer(text, start, end):
        part, sign = token.lastindex or 0, token[0]
        if depth == 1 and sign == ",":
            is_next = True
        elif depth == 1 and is_next and sign not in ")]":
            items.append((token.start(part), token[part]))
            is_next = False
        depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
        if not depth:
            return items if token.end() == end else []
    return []


def _names(rows: Iterable[Row], spell: Spell) -> list[Column]:
    first, *rest = rows
    grid = Grid(len(first), spell)
    for row in rest:
        grid.add_row(row)
    return [column for columns in grid.nameless(first).values() for column in columns]
