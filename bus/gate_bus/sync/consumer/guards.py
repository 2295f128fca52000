"""The target's triggers, rules, foreign keys and indexes: held back while rows move, then settled."""

from contextlib import suppress

import psycopg
from psycopg import sql

from gate.errors import GateError, JobError
from gate.mask.schema import Table
from gate_bus.postgres.catalog import rows_of
from gate_bus.postgres.connection import Connection, one
from gate_sql import queries

SQL = queries("target")


class Guards:
    """Lives in one transaction, so whatever it turns off is back on after a crash too."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._written: dict[int, Table] = {}
        self._restore: list[str] = []
        # Replica mode needs no lock that stops readers. An owner who may not use it alters the tables.
        self._replica = False
        with suppress(psycopg.errors.InsufficientPrivilege), connection.transaction():
            connection.execute("SET LOCAL session_replication_role = replica")
            self._replica = True

    def hold_back(self, table: Table) -> None:
        """Call before writing to a table."""
        if table.oid not in self._written:
            self._written[table.oid] = table
            self._connection.execute(sql.SQL("LOCK {} IN EXCLUSIVE MODE").format(rows_of(table)))
            self._turn_off("triggers", table)
            self._turn_off("unvalidated_checks", table)
            if not self._replica:
                self._turn_off("foreign_keys", table)

    def defer_indexes(self, table: Table) -> None:
        self._turn_off("indexes", table)

    def settle(self) -> None:
        if not self._written:
            return
        self._connection.execute("SET CONSTRAINTS ALL IMMEDIATE")  # ALTER TABLE refuses pending checks
        for statement in reversed(self._restore):
            self._connection.execute(statement)
        scope = {"tables": list(self._written), "parts": [p for t in self._written.values() for p in t.parts]}
        if self._replica:
            for name, child, parent, query in self._connection.execute(SQL["orphan_checks"], scope):
                if one(self._connection, query):
                    raise JobError(
                        f"target: {child} would have rows whose parent is missing from {parent} "
                        f"(foreign key {name}). Load both tables, {parent} first."
                    )
        for step in ("materialized_views", "sequences"):
            for allowed, grant, statement in self._connection.execute(SQL[step], scope):
                if not allowed:
                    raise GateError(
                        f"target: this role may not update the {step.replace('_', ' ')}. Run: {grant};"
                    )
                self._connection.execute(statement)

    def _turn_off(self, what: str, table: Table) -> None:
        for name, owned, off, on in self._connection.execute(SQL[what], {"parts": list(table.parts)}):
            if not owned:
                role = sql.Identifier(self._connection.info.user).as_string()
                grant = f", or run: GRANT SET ON PARAMETER session_replication_role TO {role};"
                raise GateError(
                    f"target: {name} must not fire during a sync. "
                    f"Connect as its owner{'.' if self._replica else grant}"
                )
            self._connection.execute(off)
            self._restore.append(on)
