"""What the target's own people have put on the source's objects. It outlasts a migration."""

from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import psycopg
from psycopg import sql

from gate.errors import ConfigError
from gate.mask.schema import label
from gate_bus.messages import Definition
from gate_bus.postgres.connection import Connection
from gate_sql import queries

SQL = queries("schema")


class Attachment(NamedTuple):
    """A view, index, constraint or trigger."""

    kind: str
    namespace: str
    name: str
    host: str  # the table that it is on, or the view itself
    host_oid: int
    make: str
    unmake: str | None  # None if it goes with its host


class Grant(NamedTuple):
    column: str | None
    privilege: str
    grantee: str
    is_grantable: bool


@dataclass
class Privileges:
    oid: int
    owner: str
    grants: set[Grant] = field(default_factory=set)


class Belongings:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._privileges = self._read_privileges()
        self._attachments: list[Attachment] = []

    def set_aside(
        self, known: Iterable[Definition], dropped: list[int], altered: list[int], replaced: Container[int]
    ) -> None:
        """All on the `dropped` relations that is not `known`. What is on a `replaced` one is not put back."""
        theirs = {(definition.kind, definition.namespace, definition.name) for definition in known}
        rows = self._connection.execute(SQL["attachments"], {"dropped": dropped, "altered": altered})
        own = [Attachment(*row) for row in rows if row[:3] not in theirs]
        for attachment in reversed(own):
            if attachment.unmake:
                self._connection.execute(attachment.unmake)
        self._attachments = [attachment for attachment in own if attachment.host_oid not in replaced]

    def put_back(self, gone: Container[str], renamed: Mapping[int, str]) -> None:
        """`gone` has the labels of tables that are no more. `renamed` has new names by the old oid."""
        for each in self._attachments:
            if label(each.namespace, each.host) not in gone:
                try:
                    self._connection.execute(each.make)
                except (psycopg.ProgrammingError, psycopg.IntegrityError) as error:
                    raise ConfigError(
                        f"target: its own {each.kind.lower()} {label(each.namespace, each.name)} does not "
                        f"fit the source's new schema: {error.diag.message_primary}. Drop or change it."
                    ) from None
        now = self._read_privileges()
        # Tables first: a sequence that a column owns follows its table's owner.
        for (kind, name), before in sorted(self._privileges.items(), key=lambda item: item[0][0] != "TABLE"):
            after = now.get((kind, name := renamed.get(before.oid, name)))
            if after and after.oid != before.oid:
                self._restore(kind, name, before, after)

    def _restore(self, kind: str, name: str, before: Privileges, after: Privileges) -> None:
        statements = [f"ALTER {kind} {name} OWNER TO {before.owner}"] if before.owner != after.owner else []
        # Default privileges may have given the new object more than the old one had.
        statements += [
            f"REVOKE {_what(g)} ON {kind} {name} FROM {g.grantee}" for g in after.grants - before.grants
        ]
        statements += [
            f"GRANT {_what(g)} ON {kind} {name} TO {g.grantee}{' WITH GRANT OPTION' * g.is_grantable}"
            for g in before.grants - after.grants
        ]
        for statement in statements:
            with suppress(psycopg.errors.UndefinedColumn), self._connection.transaction():
                self._connection.execute(statement)

    def _read_privileges(self) -> dict[tuple[str, str], Privileges]:
        found: dict[tuple[str, str], Privileges] = {}
        for oid, kind, name, owner, *grant in self._connection.execute(SQL["privileges"]):
            privileges = found.setdefault((kind, name), Privileges(oid, owner))
            if grant[1]:
                privileges.grants.add(Grant(*grant))
        return found


def _what(grant: Grant) -> str:
    return (
        f"{grant.privilege} ({sql.Identifier(grant.column).as_string()})" if grant.column else grant.privilege
    )
