"""The target's own record of how fresh it is. All its times are by the target's clock."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from gate.errors import GateError, unexpected
from gate_bus.postgres import migrate
from gate_bus.postgres.connection import Connection, connect
from gate_bus.postgres.errors import database_errors
from gate_sql import queries

SQL = queries("status")
KEEPS_STATUS = 2  # the version of the state from which on there is a record


class Status(NamedTuple):
    now: datetime
    as_of: datetime | None = None  # the copy has all that the source had committed by then
    succeeded_at: datetime | None = None
    failed_at: datetime | None = None
    error: str | None = None

    @property
    def lag(self) -> float | None:
        return (self.now - self.as_of).total_seconds() if self.as_of else None

    @property
    def is_failing(self) -> bool:
        return bool(self.failed_at and not (self.succeeded_at and self.succeeded_at > self.failed_at))


def read_status(url: str) -> Status:
    with connect(url, "target") as connection, database_errors("target", GateError):
        version = migrate.version(connection, "gate")
        query = "read" if version >= KEEPS_STATUS else "read_from_cursors" if version else "read_nothing"
        [row] = connection.execute(SQL[query])
    return Status(*row)


def record_success(connection: Connection, of_all_tables: bool) -> None:
    """In the round's transaction, which began before the source's snapshot was taken."""
    connection.execute(SQL["succeeded"], [of_all_tables])


def record_failure(url: str, error: Exception) -> None:
    """Only where a sync has been before, since a wrong --target may be the very error."""
    text = str(error) if isinstance(error, GateError) else unexpected(error)
    with suppress(GateError), connect(url, "target") as connection, database_errors("target"):
        connection.execute("SET lock_timeout = '1s'")
        if migrate.version(connection, "gate") >= KEEPS_STATUS:
            connection.execute(SQL["failed"], [text])
