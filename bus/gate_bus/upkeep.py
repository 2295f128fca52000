"""What the bus's owner does: set it up, look at it, prune it."""

from collections.abc import Mapping
from typing import Any

from psycopg import sql

from gate.errors import GateError
from gate_bus.mailbox import SQL, open_bus
from gate_bus.postgres import migrate
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.errors import database_errors
from gate_sql import queries

KEEPS_VERDICTS = 2  # the version of the bus that knows which audit passed a message, and what was found


def initialise(url: str, members: Mapping[str, str], retention: float | None = None) -> dict[str, Any]:
    """`members` gives the side of each login: producer, consumer or auditor.

    `retention` is in seconds, and may be infinite. Without it, the bus keeps the one that it has.
    """
    with (
        connect(url, "bus") as bus,
        database_errors("bus (use its owner's role)", GateError),
        bus.transaction(),
    ):
        applied = migrate.migrate(bus, "mq")
        for login, side in members.items():
            if not one(bus, SQL["role_exists"], [login]):
                raise GateError(
                    f"the bus's server has no role {login}. Create it with CREATE ROLE ... LOGIN."
                )
            bus.execute(SQL["add_member"], [login, side])
            bus.execute(sql.SQL(SQL["grant_member"]).format(login=sql.Identifier(login)))
        if retention is not None:
            bus.execute(SQL["set_retention"], [retention])
        return {
            "version": migrate.latest("mq"),
            "applied": applied,
            "members": dict(members),
            "retention_seconds": _retention(bus),
        }


def initialise_if_empty(url: str) -> None:
    """A database with anything in it is never made a bus unasked: it may be production."""
    with connect(url, "bus") as bus, database_errors("bus", GateError):
        is_unused = not migrate.version(bus, "mq") and one(bus, queries("schema")["is_empty"])
    if is_unused:
        initialise(url, {})


def discard_settled(url: str) -> None:
    """For a throwaway bus, whose messages nobody will audit later."""
    with open_bus(url) as bus, database_errors("bus"):
        bus.execute("DELETE FROM mq.messages WHERE done_at IS NOT NULL")


def status(url: str) -> dict[str, Any]:
    with open_bus(url) as bus, database_errors("bus", GateError):
        backlog, dead = ("recipient", "messages", "oldest_seconds"), ("id", "recipient", "attempts", "reason")
        return {
            "messages": dict.fromkeys(("ready", "leased", "done", "dead"), 0)
            | dict(bus.execute(SQL["counts"])),
            "bytes": one(bus, SQL["size"]),
            "backlog": [dict(zip(backlog, row, strict=True)) for row in bus.execute(SQL["backlog"])],
            "dead": [dict(zip(dead, row, strict=True)) for row in bus.execute(SQL["dead"])],
            "sees_all": one(bus, "SELECT mq.acts_as('auditor')"),
            "retention_seconds": _retention(bus),
        }


def _retention(bus: Connection) -> int | None:
    return one(bus, SQL["retention"]) if migrate.version(bus, "mq") >= KEEPS_VERDICTS else None


def prune(url: str, older_than: float = 0, leaks: bool = False) -> dict[str, Any]:
    """Delete settled messages that an audit has passed, or else those it flagged, and leave a record."""
    with open_bus(url) as bus, database_errors("bus (use its owner's role)", GateError):
        if not leaks:
            pruned, places = one(bus, SQL["prune"], [older_than]), []
        elif migrate.version(bus, "mq") < KEEPS_VERDICTS:
            raise GateError(
                "this bus keeps no findings. Run 'gate bus init', then 'gate verify-wire', then this again."
            )
        else:
            pruned, places = bus.execute(SQL["prune_leaks"], [older_than]).fetchone() or (0, [])
        [(unaudited, kept)] = bus.execute(SQL["kept"])
    return {"pruned": pruned, "kept": kept, "unaudited": unaudited, "leaks": places}
