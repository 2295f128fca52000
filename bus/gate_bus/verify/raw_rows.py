"""Reads a database's tables in slices, from one snapshot, in any number of processes."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from psycopg import sql

from gate.errors import GateError
from gate.mask import copytext
from gate.mask.schema import Table
from gate_bus.postgres.catalog import passing_locks, pieces
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.copy_out import copy_out
from gate_bus.postgres.errors import database_errors
from gate_bus.verify.workers import TASK_BYTES
from gate_sql import queries

SQL = queries("audit")
PAGE_ROWS = 10_000
READS_RANGES = 140000  # an older server scans the whole table for each range of its blocks


class Moment(NamedTuple):
    """A database as it is while the connection that exported this snapshot stays open."""

    url: str
    place: str  # source or target
    snapshot: str
    blocks: int | None  # of a slice


class Slice(NamedTuple):
    table: Table
    start: int = 0  # in blocks
    stop: int | None = None


@contextmanager
def open_moment(url: str, place: str) -> Iterator[tuple[Connection, Moment]]:
    with database_errors(place, GateError), connect(url, place) as connection:
        connection.execute(SQL["begin"])
        reads_ranges = connection.info.server_version >= READS_RANGES
        blocks = 2 * TASK_BYTES // int(one(connection, "SHOW block_size")) if reads_ranges else None
        yield connection, Moment(url, place, one(connection, "SELECT pg_export_snapshot()"), blocks)


@contextmanager
def joining(moment: Moment) -> Iterator[Connection]:
    with database_errors(moment.place, GateError), connect(moment.url, moment.place) as connection:
        connection.execute(SQL["begin"])
        connection.execute(sql.SQL("SET TRANSACTION SNAPSHOT {}").format(moment.snapshot))
        yield connection


def tasks(moment: Moment, tables: Iterable[Table]) -> list[list[Slice]]:
    """A large table is cut into several, and small ones share one."""
    found: list[list[Slice]] = []
    small: list[Slice] = []
    size = 0
    for table in tables:
        parts = pieces(table)
        # A range of blocks applies to each partition.
        cuts = table.bytes // max(len(table.partitions), 1) // (2 * TASK_BYTES)
        if cuts and moment.blocks and len(parts) == 1:
            starts = [cut * moment.blocks for cut in range(cuts + 1)]
            found += [[Slice(table, *span)] for span in zip(starts, [*starts[1:], None], strict=True)]
            continue
        for part in parts:
            small.append(Slice(part))
            size += table.bytes // len(parts)
            if size >= TASK_BYTES:
                found.append(small)
                small, size = [], 0
    return [*found, small] if small else found


def pages(
    connection: Connection,
    place: str,
    part: Slice,
    fields: Sequence[str | sql.Composable],
    condition: sql.Composable | None = None,
) -> Iterator[list[Sequence[str]]]:
    """The cells of each field, as COPY text."""
    tests = [condition or sql.SQL("true")]
    tests += [sql.SQL("ctid >= {}::tid").format(f"({part.start},0)")] if part.start else []
    tests += [sql.SQL("ctid < {}::tid").format(f"({part.stop},0)")] if part.stop else []
    tail = sql.SQL("WHERE ({})").format(sql.SQL(") AND (").join(tests))
    with passing_locks(connection):
        for page in copy_out(connection, part.table, fields, PAGE_ROWS, tail, place=place):
            if page:
                yield copytext.columns(page, len(fields))


def has_rows(table: sql.Composable) -> sql.Composable:
    return sql.SQL("SELECT EXISTS (SELECT FROM {})").format(table)
