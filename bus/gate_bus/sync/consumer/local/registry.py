"""Which rows a sync put there. Any other row of a tracked table is the target's own."""

import json
from collections.abc import Sequence

from psycopg import sql

from gate.mask.schema import Column, Table
from gate_bus.postgres import migrate
from gate_bus.postgres.catalog import passing_locks, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.sync import checksums
from gate_sql import queries

SQL = queries("local")
ALL, NONE = sql.SQL("true"), sql.SQL("false")


class Registry:
    """A row is known by a hash of its key or, in a table without one, of all the source's columns."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        rows = connection.execute(SQL["tracked"]) if migrate.version(connection, "gate") >= 2 else ()
        self.tracked: dict[str, list[list[str | int]]] = dict(rows)

    def is_local(self, table: Table) -> sql.Composable:
        """A condition on the table's rows."""
        columns = self.columns(table)
        return sql.SQL("NOT {}").format(self._sql("is_synced", table, columns)) if columns else NONE

    def count_local(self, table: Table) -> int:
        if not self.columns(table):
            return 0
        query = sql.SQL("SELECT count(*) FROM {} WHERE {}").format(rows_of(table), self.is_local(table))
        with passing_locks(self._connection):
            return int(one(self._connection, query))

    def columns(self, table: Table) -> list[Column]:
        """Those that were hashed, under today's names. None, if they no longer give the same hashes."""
        found = []
        for name, position, spelling in self.tracked.get(table.label, ()):
            named = [c for c in table.columns if c.name == name] + [
                c for c in table.columns if c.position == position
            ]
            if not named or _spelling(named[0]) != spelling:
                return []
            found.append(named[0])
        return found

    def record(self, table: Table, columns: Sequence[Column]) -> None:
        """Call when all the table's rows are the source's."""
        self._connection.execute(self._sql("drop_keys", table, columns))
        self._add(table, columns, ALL)

    def record_last_round(self, table: Table) -> None:
        """For a table that was synced without tracking: rows that were written since then are its own."""
        columns = list(map(table.column, table.key)) or table.stored
        self._add(table, columns, sql.SQL(SQL["before_last_round"]).format(entity=table.label))

    def forget(self, label: str) -> None:
        self._connection.execute(SQL["forget"], {"entity": label})
        self.tracked.pop(label, None)

    def _add(self, table: Table, columns: Sequence[Column], wanted: sql.Composable) -> None:
        is_synced = self._sql("is_synced", table, columns)
        self._connection.execute(self._sql("add_keys", table, columns, wanted=wanted, is_synced=is_synced))
        self.tracked[table.label] = [[column.name, column.position, _spelling(column)] for column in columns]
        self._connection.execute(SQL["track"], [table.label, json.dumps(self.tracked[table.label])])

    def _sql(
        self, name: str, table: Table, columns: Sequence[Column], **more: sql.Composable
    ) -> sql.Composed:
        hashed = checksums.row_hash(self._connection, columns)
        return sql.SQL(SQL[name]).format(entity=table.label, hash=hashed, rows=rows_of(table), **more)


def _spelling(column: Column) -> str:
    """Equal for types whose values hash alike, such as integer and bigint."""
    return column.family if column.family in ("integer", "text") and not column.array else column.type
