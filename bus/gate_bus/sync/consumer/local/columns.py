"""Columns that only the target has. A row that crosses again keeps what they held."""

from collections.abc import Collection, Sequence

from psycopg import sql

from gate.mask.schema import Table
from gate_bus.postgres.catalog import column_list, rows_of
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import database_errors
from gate_sql import queries


class ExtraColumns:
    def __init__(
        self, connection: Connection, table: Table, sources: Collection[str], key: Sequence[str]
    ) -> None:
        """`sources` names the source's columns."""
        self._connection, self._table, self._key = connection, table, key
        extra = [column for column in table.stored if column.name not in sources]
        defaults: dict[str, bool] = dict(
            connection.execute(queries("local")["defaults"], [table.oid]) if extra else ()
        )
        self.unfillable = [column.name for column in extra if column.not_null and column.name not in defaults]
        self._names = [column.name for column in extra if defaults.get(column.name, True)] if key else []
        self._is_saved = False

    def save(self) -> None:
        if self._names:
            self._run("CREATE TEMP TABLE {saved} ON COMMIT DROP AS SELECT {key}, {names} FROM {rows}")
            self._is_saved = True

    def restore(self) -> None:
        if self._is_saved:
            self._run(
                "UPDATE {rows} AS now SET ({names}) = ROW({saved_values}) FROM {saved} AS saved"
                " WHERE ({now_key}) = ({saved_key}) AND ROW({now_values})::text <> ROW({saved_values})::text"
            )

    def _run(self, template: str) -> None:
        aliased = {
            f"{alias}_{part}": sql.SQL(", ").join(sql.Identifier(alias, name) for name in names)
            for alias in ("now", "saved")
            for part, names in (("key", self._key), ("values", self._names))
        }
        query = sql.SQL(template).format(
            saved=sql.Identifier("pg_temp", f"gate_extra_{self._table.oid}"),
            rows=rows_of(self._table),
            key=column_list(self._key),
            names=column_list(self._names),
            **aliased,
        )
        with database_errors(f"target: {self._table.label}"):
            self._connection.execute(query)
