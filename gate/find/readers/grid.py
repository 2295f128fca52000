"""Gathers the rows of any table, and makes columns of them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from itertools import accumulate, repeat
from operator import add
from typing import NamedTuple

from gate.detect.names import classify, is_heading, is_role
from gate.find.fields import BROKEN_ROW, NAMES, TEXT, Field
from gate.find.readers.lines import is_key, is_label, line_at
from gate.find.reading import Column, Scope, Span
from gate.find.records import SAMPLE, Member, explained, with_names
from gate.find.spellings import CSV_QUOTED, SPACE, Trimmed

Cell = tuple[int, str]  # where it starts, and its text
Spell = Callable[[Column], list[Column]]  # gives a column's cells the spelling of their format

_QUOTES = r"""^"|"\Z|^'(\w+)'\Z"""  # around a heading
_NUMBERED = r"Row \d+|\d{1,3}"  # the heading of a record, where a table is on its side
MAX_CELL = 8 * 1024 * 1024  # characters; past it, an open quote counts as a stray one


class Part(NamedTuple):
    """One line of a cell that has several."""

    start: int
    text: str
    joint: str  # what stands between it and the next part in the cell's own text


class Grid:
    def __init__(self, width: int, spell: Spell) -> None:
        self.width, self._spell = width, spell
        self.raw: list[list[str]] = [[] for _ in range(width)]
        self.starts: list[list[int]] = [[] for _ in range(width)]
        self.records: list[int] = []
        self._others: dict[Field, list[Cell]] = {}

    def add_row(self, cells: Sequence[Cell], *, is_more: bool = False) -> None:
        """`is_more` says that the line carries on with the cells of the one above."""
        if not is_more:
            self.records.append(cells[0][0])
        for raw, starts, (start, cell) in zip(self.raw, self.starts, cells, strict=True):
            raw.append(cell)
            starts.append(start)

    def add_rows(self, cells: list[str], start: int) -> None:
        """Whole rows, with one character between any two cells."""
        offsets = list(accumulate(map(add, map(len, cells), repeat(1)), initial=start))[:-1]
        self.records += offsets[:: self.width]
        for at in range(self.width):
            self.raw[at] += cells[at :: self.width]
            self.starts[at] += offsets[at :: self.width]

    def add_other(self, cells: Sequence[Cell], field: Field = TEXT) -> None:
        """What stands among the rows and is none: a header, a footer, or the pieces of a broken row."""
        self._others.setdefault(field, []).extend(cells)

    def sample(self, position: int) -> list[str]:
        return [cell.strip(SPACE + '"') for cell in self.raw[position][:SAMPLE]]

    def columns(self, fields: Sequence[Field], scope: Scope, *, guessed: Container[int] = ()) -> list[Column]:
        members = [
            Member(field, self._spell(Column(field, raw, starts, is_guess=at in guessed)) if raw else [])
            for at, (field, raw, starts) in enumerate(zip(fields, self.raw, self.starts, strict=True))
        ]
        columns = explained(members, scope.above, lambda: self.records, scope.fields)
        if numbered := [at for at, field in enumerate(fields) if re.fullmatch(_NUMBERED, field.name)]:
            columns += self.transposed(numbered, scope)
        for field, cells in self._others.items():
            columns += self._spell(Column(field, [raw for _, raw in cells], [start for start, _ in cells]))
        return columns

    def nameless(self, first: Sequence[Cell]) -> dict[int, list[Column]]:
        """By position, the columns of names in rows with no header. `first` is the row above the others."""
        samples = [[raw.strip(SPACE + '"'), *self.sample(at)] for at, (_, raw) in enumerate(first)]
        return {
            at: self._spell(Column(NAMES, [first[at][1], *self.raw[at]], [first[at][0], *self.starts[at]]))
            for at in with_names(samples)
        }

    def transposed(self, positions: Sequence[int], scope: Scope) -> list[Column]:
        """The columns if each row starts with a label, and these positions hold a record each."""
        first = next((at for at in range(positions[0]) if any(map(is_label, self.sample(at)))), None)
        if first is None or not any(map(_is_personal_heading, self.sample(first))):
            return []
        labels = tuple(label.strip(SPACE + '"') for label in self.raw[first])
        return [
            column
            for row, field in enumerate(scope.fields.record(labels, scope.above))
            if field.may_be_personal
            for at in positions
            for column in self._spell(
                Column(field, [self.raw[at][row]], [self.starts[at][row]], is_guess=True)
            )
        ]

    def labels(self, header: Sequence[str]) -> list[str]:
        """If the rows are like `Date of birth,12/04/1987`: those in the first column that are labels."""
        first = next((at for at, name in enumerate(header) if name), self.width)
        if first + 1 >= self.width or any(header[first + 2 :]) or _is_personal_heading(header[first + 1]):
            return []
        if any(any(self.sample(at)) for at in range(first + 2, self.width)):
            return []
        keys = [key.removesuffix(":") for key in (header[first], *self.sample(first)) if key]
        if self.raw[first] and not keys[1:]:
            return []
        if sum(map(is_label, keys)) * 2 <= len(keys):
            return []
        return [key for key in keys if _is_personal_heading(key) or is_key(key) or key.lower() == "name"]

    def sideways(self, header: Sequence[Cell], scope: Scope) -> list[Column]:
        """The columns if each row, the first too, is a label and its value."""
        first = next(at for at, (_, raw) in enumerate(header) if raw.strip(SPACE))
        members = []
        for at, name in enumerate(("key", "value"), first):
            field = scope.above._replace(name=name, path=(*scope.above.path, name))
            raw, starts = [header[at][1], *self.raw[at]], [header[at][0], *self.starts[at]]
            members.append(Member(field, self._spell(Column(field, raw, starts, is_guess=True))))
        return explained(members, scope.above, lambda: [header[0][0], *self.records], scope.fields)


def named(names: Sequence[str], scope: Scope) -> list[Field]:
    """The fields under a header. A box's sides leave an empty cell at each end, which is no column."""
    if len(names) > 2 and not names[0] and not names[-1]:
        return [TEXT, *named(names[1:-1], scope), TEXT]
    fields = scope.fields.under(names) if scope.is_result else scope.fields
    if scope.is_result and fields.plan.is_catalog:
        return [TEXT] * len(names)
    if scope.is_result and fields.is_strict:
        return fields.result(names, scope.above)
    return fields.record(tuple(names), scope.above)


def for_pieces(fields: Sequence[Field], scope: Scope) -> Field:
    """A cell with a delimiter or a newline in it has shifted the rest, so any piece may be personal."""
    return BROKEN_ROW if scope.is_strict or any(field.type for field in fields) else TEXT


def cut(line: str, start: int, delimiter: str) -> list[Cell]:
    parts = line.removesuffix("\n").split(delimiter) if delimiter else [line.removesuffix("\n")]
    return list(zip(accumulate((len(part) + 1 for part in parts), initial=start), parts, strict=False))


def part_of(start: int, text: str, mark: str) -> Part:
    """`mark` is psql's sign at the end of the line: a dot if it wrapped a long line, and + at a newline."""
    return Part(start, text, "") if mark in (".", "…") else Part(start, text.rstrip(), "\n")


def joined(field: Field, cells: Sequence[Sequence[Part]]) -> Column:
    """Cells that each run over several lines."""

    @cache
    def offsets_in(at: int) -> list[int]:
        return list(accumulate((len(text + joint) for _, text, joint in cells[at]), initial=0))

    def locate(at: int, start: int, end: int) -> Iterator[Span]:
        offsets = offsets_in(at)
        for part in range(bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1)):
            origin, text, _ = cells[at][part]
            first, last = max(start - offsets[part], 0), min(end - offsets[part], len(text))
            if first < last:
                yield origin + first, origin + last

    raw = ["".join(text + joint for _, text, joint in parts) for parts in cells]
    return Column(field, raw, (), locate=locate)


class Delimiter:
    """Cuts lines into cells, which may be in CSV's quotes. With no sign, a line is one cell."""

    def __init__(self, sign: str) -> None:
        self.sign = sign
        # psql -A and mysql never quote, so there a stray quote must not swallow the rows below it.
        self.quotes_newlines = sign in (",", ";")
        inside, end = '[^"]*+' if self.quotes_newlines else r'[^"\n]*+', f"[{sign}\\n]"
        self._bare = f"[^{sign}\\n]*+"
        self._cell = rf'(?>[ \ufeff]*+"{inside}(?>(?:""{inside})*)"[ \r]*+(?={end}|\Z)|{self._bare})'
        self._cell = self._cell if sign else self._bare
        self._open = rf'(?:{self._cell}[{sign}])*?[ \ufeff]*+"[^"]*+(?>(?:""[^"]*+)*)\Z'
        self._trimmed = Trimmed(sign or "\n")

    def row(self, text: str, at: int) -> tuple[list[Cell], int]:
        """The cells of the row that starts here, and where the next row does."""
        cells = []
        for cell in re.compile(f"({self._cell})([{self.sign}\\n]|\\Z)").finditer(text, at):
            cells.append((cell.start(), cell[1]))
            if cell[2] != self.sign or not cell[2]:
                break
        return cells, cell.end()

    def run(self, text: str, at: int, end: int, width: int) -> int:
        """Where the rows of this width that start here stop."""
        cell = self._cell if text.find('"', at, end) >= 0 else self._bare
        more = f"(?:[{self.sign}]{cell}){{{width - 1}}}" if width > 1 else ""
        rows = re.compile(rf"(?>(?:(?![\r\n]){cell}{more}(?:\n|\Z))*)").match(text, at, end)
        return rows.end() if rows else at

    def cells(self, rows: str) -> list[str]:
        if '"' in rows and self.sign:
            return re.findall(f"({self._cell})[{self.sign}\\n]", rows.removesuffix("\n") + "\n")
        return rows.removesuffix("\n").replace(self.sign or "\n", "\n").split("\n")

    def is_unfinished(self, text: str, at: int) -> bool:
        """Whether the text stops inside a quoted cell of the row that starts here."""
        may_be_open = self.quotes_newlines and len(text) - at < MAX_CELL and '"' in line_at(text, at)
        return may_be_open and re.compile(self._open).match(text, at) is not None

    def names(self, cells: Sequence[Cell]) -> list[str]:
        return [" ".join(re.sub(_QUOTES, r"\1", raw.strip(SPACE)).split()) for _, raw in cells]

    def spell(self, column: Column) -> list[Column]:
        if not self.sign or '"' not in "".join(column.raw):
            return [column._replace(spelling=self._trimmed)]
        bare: list[int] = []
        raw, starts = [], []
        for at, cell in enumerate(column.raw):
            body = cell.strip(SPACE)
            if len(body) > 1 and body[0] == '"' == body[-1]:
                raw.append(body[1:-1])
                starts.append(column.starts[at] + cell.index('"') + 1)
            else:
                bare.append(at)
        both = (
            column._replace(raw=raw, starts=starts, spelling=CSV_QUOTED),
            column.only(bare)._replace(spelling=self._trimmed),
        )
        return [one for one in both if one.raw]


delimiter = cache(Delimiter)


def _is_personal_heading(name: str) -> bool:
    return (
        is_label(name)
        and (is_heading(name) or is_role(name))
        and (classify(name) is not None or is_role(name))
    )
