"""One moment of the source. It offers no rows: those come from a source whose policy has been checked."""

import time
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager

from psycopg import errors, sql

from gate.mask.schema import Table
from gate_bus.postgres import activity
from gate_bus.postgres.catalog import read_catalog, readable_tables
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.errors import Interrupted, database_errors
from gate_bus.postgres.identity import source_marks
from gate_bus.sync.producer.cursor import digest
from gate_bus.sync.producer.feed.feed import Feed
from gate_bus.sync.producer.feed.journal import Visible
from gate_bus.sync.producer.feed.position import FeedView
from gate_sql import queries

SQL = queries("source")
LOCK_PATIENCE = 60  # seconds
UNKNOWN = 0  # in place of a digest


class Snapshot:
    def __init__(self, connection: Connection, writes: int, feed: Feed | None) -> None:
        """`writes` is from before the snapshot, so it counts no write that the snapshot lacks."""
        self.connection, self.writes = connection, writes
        journal = feed.journal if feed else None  # the next statement takes the snapshot
        [(self.xmin, self.xmax, running, place)] = connection.execute(SQL["snapshot"], [bool(journal)])
        self.ended = UNKNOWN if running is None else digest([self.xmin, self.xmax, running])
        self.identity = source_marks(connection)
        self.catalog = read_catalog(connection)
        self.life = activity.life(connection)
        oids = [table.oid for table in self.catalog.values()]
        self._types: dict[int, list[str]] = dict(connection.execute(SQL["inner_types"], [oids]))
        self.feed: FeedView | None = None
        if feed and journal and place:
            seen = Visible(self.xmin, self.xmax, frozenset(running))
            self.feed = FeedView(feed, journal, connection, self.catalog, seen, place)

    def is_unwritten_since(self, ended: int, writes: int) -> bool:
        """Takes those of an earlier snapshot in the server's same life. False if it cannot be known."""
        if self.ended == ended != UNKNOWN:
            return True
        # Transaction ids are the whole server's, so a bus on it moves them on. The counts are the database's.
        is_known = writes != UNKNOWN and activity.has_counted_all(self.connection)
        return is_known and _writes(self.connection) == writes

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
def open_snapshot(
    url: str, tables: Container[str], time_limit: float = 3600, feed: Feed | None = None
) -> Iterator[Snapshot]:
    """The `tables` keep their definitions while the snapshot is open."""
    with database_errors("source"), connect(url, "source") as connection:
        writes = _writes(connection) if activity.counts_reliably(connection) else UNKNOWN
        deadline = time.monotonic() + LOCK_PATIENCE
        while not _begin_locked(connection, tables):
            if time.monotonic() > deadline:
                raise Interrupted(f"source: a table has been locked for {LOCK_PATIENCE} s. Try again later.")
            time.sleep(0.2)
        connection.execute(sql.SQL(SQL["limit_time"]).format(ms=min(int(time_limit * 1000), 2**31 - 1)))
        yield Snapshot(connection, writes, feed)


def _writes(connection: Connection) -> int:
    return digest(one(connection, activity.SQL["all_writes"]))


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
