"""Whether a target is the source, or the server that the source copies from.

The two ends share no connection, so each works out a set of marks, and one mark in common is a refusal.
Servers that were cloned from one image have every identifier in common, so identifiers count only where the
source is a standby: any other source has no primary that the target could be.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from gate.errors import GateError
from gate_bus.messages import spell
from gate_bus.postgres.connection import Connection, one
from gate_sql import queries

SQL = queries("identity")


class Identity(NamedTuple):
    instance: str  # this database in this running server
    oid: str  # the database's, which a standby shares with its primary
    is_standby: bool
    is_synced: bool  # it holds a sync's state, so it has passed this check as a target
    subscribed_slots: list[str]
    published_slots: list[str]
    cluster: str | None  # the system identifier and the oid, if the role may read them

    @classmethod
    def read(cls, connection: Connection) -> "Identity":
        [(*facts, may_read_control)] = connection.execute(SQL["identity"])
        return cls._make([*facts, one(connection, SQL["cluster"]) if may_read_control else None])


def source_marks(connection: Connection) -> list[str]:
    source = Identity.read(connection)
    marks = [source.instance, *(f"slot {slot}" for slot in source.subscribed_slots)]
    if source.is_standby:
        marks += [source.cluster or f"source unsure {source.oid}", f"target unsure {source.oid}"]
        marks += [f"synced {source.oid}"] * source.is_synced
    return list(map(_spelt, marks))


def refuse_source_as_target(connection: Connection, marks: Iterable[str], source_xmax: int = 0) -> None:
    """`marks` are the source's. `source_xmax` is past every transaction that it has seen end."""
    target, theirs = Identity.read(connection), set(marks)

    def shares(*ours: str | None) -> bool:
        return any(_spelt(mark) in theirs for mark in ours if mark)

    if shares(target.instance):
        raise GateError("the target is the source itself. Point --target at a new database.")
    if shares(*(f"slot {slot}" for slot in target.published_slots)):
        raise GateError(
            "the target is the source's publisher: the source subscribes to one of its replication slots. "
            "Point --target at a new database."
        )
    if target.is_synced and not shares(f"synced {target.oid}"):
        return  # its standby would hold that state too
    is_unsure = shares(
        f"source unsure {target.oid}", None if target.cluster else f"target unsure {target.oid}"
    )
    # No primary is behind its own standby.
    if (is_unsure or shares(target.cluster)) and one(connection, SQL["next_xid"]) >= source_xmax:
        raise GateError(_MAY_BE_PRIMARY if is_unsure else _IS_PRIMARY)


_IS_PRIMARY = (
    "the target is the source's primary, or a clone that cannot be told from it: the source is a standby "
    "with the same system identifier and database. Point --target at a newly created database."
)
_MAY_BE_PRIMARY = (
    "the target may be the source's primary: the source is a standby, and one end may not read its system "
    "identifier. Point --target at a newly created database, or run at both ends: "
    "GRANT EXECUTE ON FUNCTION pg_control_system() TO PUBLIC;"
)


def _spelt(mark: str) -> str:
    return spell(int.from_bytes(blake2b(mark.encode(), digest_size=8).digest()))
