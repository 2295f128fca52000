"""One moment of the source. It offers no rows: those come from a source whose policy has been checked."""

import time
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager

from psycopg import errors, sql

from gate.mask.schema import Table
from gate_bus.postgres.catalog import read_catalog, readable_tables
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.errors import Interrupted, database_errors
from gate_bus.postgres.identity import source_marks
from gate_sql import queries

SQL = queries("source")
LOCK_PATIENCE = 60  # seconds


class Snapshot:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        [(self.xmin, self.xmax)] = connection.execute(SQL["snapshot"])
        self.identity = source_marks(connection)
        self.catalog = read_catalog(connection)
        self.life = one(connection, SQL["life"])
        oids = [table.oid for table in self.catalog.values()]
        self._types: dict[int, list[str]] = dict(connection.execute(SQL["inner_types"], [oids]))

    def untracked(self, tables: Iterable[Table]) -> Iterator[tuple[Table, str]]:
        """Tables whose changes cannot be followed, each with the reason."""
        by_oid = {table.oid: table for table in tables}
        for oid, part in self.connection.execute(SQL["untracked"], [list(by_oid)]):
            advice = "Skip the table, or sync from the database that stores those rows."
            yield by_oid[oid], f"has rows in {part}, where gate cannot see changes. {advice}"

    def history(self, table: Table) -> list[object]:
        """What can change the table's rows, as text, without giving them a new transaction id."""
        return [self.life, table.parts, self._types.get(table.oid)]


@contextmanager
def open_snapshot(url: str, tables: Container[str], time_limit: float = 3600) -> Iterator[Snapshot]:
    """The `tables` keep their definitions while the snapshot is open."""
    with database_errors("source"), connect(url, "source") as connection:
        deadline = time.monotonic() + LOCK_PATIENCE
        while not _begin_locked(connection, tables):
            if time.monotonic() > deadline:
                raise Interrupted(f"source: a table has been locked for {LOCK_PATIENCE} s. Try again later.")
            time.sleep(0.2)
        connection.execute(SQL["limit_time"], {"ms": str(min(int(time_limit * 1000), 2**31 - 1))})
        yield Snapshot(connection)


def _begin_locked(connection: Connection, tables: Container[str]) -> bool:
    """False if a migration is at work: waiting with other locks held could kill it in a deadlock."""
    locked = [name for label, name in readable_tables(connection).items() if label in tables]
    connection.execute(SQL["begin"])
    try:
        if locked:
            # Before the snapshot: a TRUNCATE or a rewrite after it would make a table look empty.
            connection.execute(sql.SQL("LOCK {} IN ACCESS SHARE MODE").format(sql.SQL(", ").join(locked)))
    except (errors.LockNotAvailable, errors.UndefinedTable, errors.InvalidSchemaName):
        connection.execute("ROLLBACK")
        return False
    connection.execute("SET LOCAL lock_timeout = '60s'")
    return True
