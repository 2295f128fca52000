"""Redacts the rows of a table, a column at a time."""

import re
from collections.abc import Sequence

from gate.redact.cells import Cells
from gate.redact.fields import LABEL_NAMES, TEXT, UNKNOWN, VALUE_NAMES, Field, label_role
from gate.redact.tables import Layout


class Table:
    """`names` is None for rows that came without a header."""

    def __init__(
        self, cells: Cells, layout: Layout, names: Sequence[str] | None, above: Field = TEXT
    ) -> None:
        self.layout, self.headless = layout, names is None
        self._cells = cells
        self.fields = self._judge(names, above) if names else cells.fields.headless() or []
        roles = [label_role(name) for name in names or ()]
        self._labels = [at for at, role in enumerate(roles) if role in LABEL_NAMES]
        self._values = [at for at, role in enumerate(roles) if role in VALUE_NAMES and self._labels]
        self.has_rows = False

    @property
    def is_personal(self) -> bool:
        return bool(self._values) or self.headless or any(field.type for field in self.fields)

    def fits(self, line: str) -> bool:
        return self.layout.protect(line).count(self.layout.delimiter) == len(self.fields) - 1

    def also(self, other: "Table") -> None:
        """Rows may be under either header, because the second may itself have been a row."""
        self.fields = [new if new.type else old for old, new in zip(self.fields, other.fields, strict=True)]
        self._labels, self._values = self._labels + other._labels, self._values + other._values

    def redact(self, lines: list[str], misfits: Sequence[int]) -> list[str]:
        """Takes and gives protected lines. `misfits` are those with more or fewer cells than the header."""
        self.has_rows = True
        if not misfits:
            return [self._rows(lines)]
        odd = set(misfits)
        fitting = [line for at, line in enumerate(lines) if at not in odd]
        done = iter(self._rows(fitting).split("\n") if fitting else ())
        pieces = iter(self._misfits([lines[at] for at in misfits]))
        return [next(pieces if at in odd else done) for at in range(len(lines))]

    def _judge(self, names: Sequence[str], above: Field) -> list[Field]:
        # A box's sides leave an empty cell at each end, which is no column of the query.
        if len(names) > 2 and not names[0] and not names[-1]:
            return [TEXT, *self._cells.fields.header(names[1:-1], above), TEXT]
        return self._cells.fields.header(names, above)

    def _rows(self, lines: list[str]) -> str:
        layout, width = self.layout, len(self.fields)
        flat = layout.delimiter.join(lines).split(layout.delimiter)
        columns = [flat[position::width] for position in range(width)]
        labels = [layout.read(columns[position]) for position in self._labels] if self._values else []
        for position, field in enumerate(self.fields):
            if position in self._values and not field.type:
                fields = [self._labelled(names, field) for names in zip(*labels, strict=True)]
                columns[position] = self._cells.mixed(fields, columns[position], layout)
            else:
                column = layout.join_lines(columns[position], position)
                columns[position] = layout.split_lines(self._cells.column(field, column, layout))
        return "\n".join(map(layout.delimiter.join, zip(*columns, strict=True)))

    def _labelled(self, names: Sequence[str], plain: Field) -> Field:
        fields = (self._cells.fields.named(name[:80]) for name in names)
        return next((field for field in fields if field.type), plain)

    def _misfits(self, lines: list[str]) -> list[str]:
        """A cell with a delimiter or a newline in it has shifted the rest, so any may be personal."""
        layout = self.layout
        rows = [line.split(layout.delimiter) for line in lines]
        field = UNKNOWN if self.is_personal else TEXT
        if not self.fields:
            self._cells.summary.warn(
                "rows came without column names, so every cell is redacted; ask for a header"
            )
        elif self.is_personal and any(map(str.strip, lines)):
            self._cells.summary.warn(
                "some rows do not line up with their header, so all their cells are redacted"
            )
        starts_with_key = bool(self.fields) and not self.fields[0].type
        fields = [
            TEXT
            if starts_with_key and at == 0 < len(row) - 1 and re.fullmatch(r" *\d{1,9} *", cell)
            else field
            for row in rows
            for at, cell in enumerate(row)
        ]
        done = iter(self._cells.mixed(fields, [cell for row in rows for cell in row], layout))
        return [layout.delimiter.join(next(done) for _ in row) for row in rows]
