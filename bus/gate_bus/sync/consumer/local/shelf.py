"""Rows put aside as text in a temporary table, so that their own table and its types can change."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import psycopg
from psycopg import sql

from gate.mask.schema import Column, Table
from gate_bus.postgres.catalog import column_list, name_of, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_sql import queries

_NUMBERS = count()
# A row that the table, as it is now, does not take.
REFUSALS = (psycopg.IntegrityError, psycopg.DataError, psycopg.errors.RaiseException)
# For a UNIQUE column that came after the row.
_FRESH = {
    "uuid": "gen_random_uuid()",
    "text": "md5(random()::text)",
    "integer": "(2 ^ 30 + random() * 2 ^ 29)::int",
}


@dataclass
class Shelf:
    connection: Connection
    name: sql.Identifier
    size: int
    label: str  # of the table that the rows go to
    places: Mapping[str, int]  # for each of that table's columns that the rows have, its place in `cells`

    @classmethod
    def fill(
        cls, connection: Connection, table: Table, rows: sql.Composable, condition: sql.Composable
    ) -> "Shelf":
        """With a copy of those of the table's `rows` that meet the condition."""
        name = sql.Identifier("pg_temp", f"gate_shelf_{next(_NUMBERS)}")
        cell = sql.SQL('{}::text COLLATE "default"')  # a column's own collation may be about to go
        cells = sql.SQL(", ").join(cell.format(sql.Identifier(column.name)) for column in table.stored)
        query = sql.SQL(
            "CREATE TEMP TABLE {} ON COMMIT DROP AS"
            " SELECT row_number() OVER () AS number, ARRAY[{}]::text[] AS cells FROM {} WHERE {}"
        ).format(name, cells, rows, condition)
        size = connection.execute(query).rowcount
        return cls(connection, name, size, table.label, {c.name: n for n, c in enumerate(table.stored, 1)})

    def redirect(self, label: str, renamed: Mapping[str, str]) -> None:
        self.label = label
        self.places = {renamed[name]: place for name, place in self.places.items() if name in renamed}

    def move_all(self, table: Table) -> bool:
        """All rows into the table, or none."""
        return self._insert(self._statement(table), 1, self.size)

    def move_each(self, table: Table) -> list[int]:
        """Every row that the table takes. Gives the numbers of the others."""
        return list(self._refused(self._statement(table), 1, self.size))

    def cell(self, column: str) -> sql.Composable:
        return sql.SQL("cells[{}]").format(self.places[column]) if column in self.places else sql.NULL

    def _refused(self, statement: sql.Composed, first: int, last: int) -> Iterator[int]:
        if self._insert(statement, first, last):
            return
        if first == last:
            yield first
            return
        middle = (first + last) // 2
        yield from self._refused(statement, first, middle)
        yield from self._refused(statement, middle + 1, last)

    def _insert(self, statement: sql.Composed, first: int, last: int) -> bool:
        try:
            with self.connection.transaction():
                self.connection.execute(
                    statement + sql.SQL(" WHERE number BETWEEN {} AND {}").format(first, last)
                )
        except REFUSALS:
            return False
        return True

    def _statement(self, table: Table) -> sql.Composed:
        defaults = {name for name, _ in self.connection.execute(queries("local")["defaults"], [table.oid])}
        columns: Sequence[Column] = [
            c for c in table.stored if c.name in self.places or (c.not_null and c.name not in defaults)
        ]
        values = sql.SQL(", ").join(self._value(table, column) for column in columns)
        return sql.SQL("INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM {}").format(
            name_of(table), column_list(column.name for column in columns), values, self.name
        )

    def _value(self, table: Table, column: Column) -> sql.Composable:
        text = self.cell(column.name)
        if column.not_null and self._has_gaps(text):
            text = sql.SQL("coalesce({}, {}::text)").format(text, self._filler(table, column))
        return sql.SQL("{}::{}").format(text, sql.SQL(column.type))

    def _has_gaps(self, cell: sql.Composable) -> bool:
        query = sql.SQL("SELECT EXISTS (SELECT FROM {} WHERE {} IS NULL)").format(self.name, cell)
        return bool(one(self.connection, query))

    def _filler(self, table: Table, column: Column) -> sql.Composable:
        """For a column that has become NOT NULL: what the migration gave most of the source's rows."""
        is_reference = any(column.name in key.columns for key in table.foreign_keys)
        if column.unique and not is_reference and column.family in _FRESH:
            return sql.SQL(_FRESH[column.family])
        query = sql.SQL("SELECT mode() WITHIN GROUP (ORDER BY {}::text) FROM {}")
        usual = one(self.connection, query.format(sql.Identifier(column.name), rows_of(table)))
        return sql.Literal(column.blank if usual is None else usual)
