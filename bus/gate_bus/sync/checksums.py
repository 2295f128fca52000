"""Checksums that both ends compute over masked values, to find deletes without sending every key."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from psycopg import RawCursor, sql

from gate.mask.schema import Column, Table
from gate_bus.messages import spell
from gate_bus.postgres.catalog import column_list, passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection


class Rows(NamedTuple):
    """Something to select from, and the values of its $n parameters."""

    source: sql.Composable
    params: Sequence[Any] | None = None


def row_hash(connection: Connection, columns: Sequence[Column]) -> sql.Composable:
    """A non-negative 63-bit hash. Without columns it is 1, so that the sum is the row count."""
    if not columns:
        return sql.SQL("1::bigint")
    only = columns[0]
    if len(columns) == 1 and only.family == "integer" and not only.array:
        # The usual key, and three times as fast. The function folds the halves together, so one is the seed.
        template = "coalesce(hashint8extended({0}, {0}::bigint >> 32), 1)"
    elif connection.info.parameter_status("server_encoding") == "UTF8":
        template = 'hashtextextended(ROW({})::text COLLATE "C", 0)'
    else:
        # The same hash of the same bytes. SQL reaches it only through an array, which adds 31.
        template = "(hash_array_extended(ARRAY[convert_to(ROW({})::text, 'UTF8')], 0) - 31)"
    return sql.SQL(f"({template} & ~(1::bigint << 63))").format(column_list(c.name for c in columns))


def bucket(hashed: sql.Composable, buckets: int) -> sql.Composable:
    return sql.SQL("mod({}, {})").format(hashed, buckets)


def stored_rows(table: Table) -> list[Rows]:
    return [Rows(rows_of(piece)) for piece in pieces(table)]


def sums(
    connection: Connection, parts: Iterable[Rows], columns: Sequence[Column], buckets: int = 1
) -> list[str]:
    totals, hashed = [0] * buckets, row_hash(connection, columns)
    template = "SELECT 0, sum({1}) FROM {2}" if buckets == 1 else "SELECT {0}, sum({1}) FROM {2} GROUP BY 1"
    for part in parts:
        query = sql.SQL(template).format(bucket(hashed, buckets), hashed, part.source)
        with passing_locks(connection):
            for index, total in RawCursor(connection).execute(query, part.params):
                totals[index] += int(total or 0)
    return list(map(spell, totals))
