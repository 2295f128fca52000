"""Postgres's own counts of written rows, which tell without a scan that a table is as it was."""

from gate_bus.postgres.connection import Connection, one
from gate_sql import queries

SQL = queries("activity")
SHARED_COUNTS = 150_000  # earlier servers send their counts to a collector, late and at times in vain


def life(connection: Connection) -> str:
    """Transaction ids and counts can be compared only while this stays the same."""
    return str(one(connection, SQL["life"]))


def is_counting(connection: Connection) -> bool:
    return bool(one(connection, SQL["is_counting"]))


def counts_reliably(connection: Connection) -> bool:
    return connection.info.server_version >= SHARED_COUNTS and is_counting(connection)


def has_counted_all(connection: Connection) -> bool:
    """Whether counts that are read after this call include every commit before it."""
    return counts_reliably(connection) and not one(connection, SQL["may_hold_counts"])
