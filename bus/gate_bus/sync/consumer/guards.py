"""The target's triggers, rules, constraints and indexes: held back while rows move, then settled."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import psycopg
from psycopg import sql

from gate.errors import GateError, JobError
from gate.mask.schema import Table
from gate_bus.postgres.catalog import passing_locks, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.consumer.dependencies import Dependencies
from gate_bus.sync.consumer.references import Reference, Touched
from gate_sql import queries

SQL = queries("target")
_PARAMETER_GRANTS = 150_000  # the first server version that has them


class HeldCheck(NamedTuple):
    name: str
    add: str
    comment: str


class Guards:
    """Lives in one transaction, so whatever it turns off is back on after a crash too."""

    def __init__(self, connection: Connection, dependencies: Dependencies) -> None:
        self._connection, self._dependencies = connection, dependencies
        self.written: set[int] = set()  # tables and their partitions
        self.touched: dict[int, Touched] = {}  # those of them in which only known keys were written
        self._restore: list[tuple[str, str]] = []  # what it is, and the statement
        self._indexes: list[tuple[str, str]] = []
        self._checks: list[HeldCheck] = []
        # Replica mode needs no lock that stops readers. An owner who may not use it alters the tables.
        self._replica = False
        with suppress(psycopg.errors.InsufficientPrivilege), connection.transaction():
            connection.execute("SET LOCAL session_replication_role = replica")
            self._replica = True

    def admit_values(self, table: Table) -> None:
        """Call before any value takes the type of one of the table's columns."""
        evaluated = (oid for oids in self._dependencies.on_write([table]).values() for oid in oids)
        self._take_off_checks("domain_checks", {"types": list(self._dependencies.recorded(evaluated))})

    def hold_back(self, table: Table) -> None:
        """Call before writing to a table."""
        if table.oid in self.written:
            return
        self.written.update(table.parts)
        with database_errors(f"target: {table.label}"):
            self._connection.execute(sql.SQL("LOCK {} IN EXCLUSIVE MODE").format(rows_of(table)))
            for what in ("cloned_triggers", "triggers", "replica_identities"):
                self._restore += self._turn_off(what, table)
            self._take_off_checks("table_checks", {"parts": list(table.parts)})
            if not self._replica:
                self._restore += self._turn_off("foreign_keys", table)

    def defer_indexes(self, table: Table) -> None:
        self._indexes += self._turn_off("indexes", table)

    def build_indexes(self) -> None:
        self._turn_on(self._indexes)

    def settle(self, warn: Callable[[str], object]) -> None:
        self._turn_on(self._restore)
        for check in self._checks:
            with database_errors(f"target: {check.name}"):
                self._put_back(check, warn)
        if self._replica:
            self._refuse_orphans()
            self._connection.execute("SET LOCAL session_replication_role = DEFAULT")

    def _turn_on(self, statements: list[tuple[str, str]]) -> None:
        self._connection.execute("SET CONSTRAINTS ALL IMMEDIATE")  # ALTER TABLE refuses pending checks
        for name, statement in reversed(statements):
            with database_errors(f"target: {name}"):
                self._connection.execute(statement)

    def _turn_off(self, what: str, table: Table) -> Iterator[tuple[str, str]]:
        """Gives each thing's name, and the statement that turns it on again."""
        for name, owned, off, on in self._connection.execute(SQL[what], {"parts": list(table.parts)}):
            if not owned:
                raise GateError(f"target: {name} must be held back during a sync. {self._remedy()}")
            self._connection.execute(off)
            yield name, on

    def _remedy(self) -> str:
        info = self._connection.info
        if self._replica:
            return "Connect as its owner."
        if info.server_version < _PARAMETER_GRANTS:
            return "Connect as its owner, or as a superuser."
        role = sql.Identifier(info.user).as_string()
        return f"Connect as its owner, or run: GRANT SET ON PARAMETER session_replication_role TO {role};"

    def _take_off_checks(self, what: str, scope: dict[str, list[int]]) -> None:
        """Those that may refuse a row of the source: the NOT VALID, and those that read another table."""
        for oid, name, is_valid, off, add, comment in self._connection.execute(SQL[what], scope):
            if not is_valid or self._dependencies.reads_tables(oid):
                self._connection.execute(off)
                self._checks.append(HeldCheck(name, add, comment))

    def _put_back(self, check: HeldCheck, warn: Callable[[str], object]) -> None:
        try:
            with self._connection.transaction():
                self._connection.execute(check.add)
        except (
            psycopg.errors.CheckViolation,
            psycopg.errors.FeatureNotSupported,
            psycopg.errors.RaiseException,
        ):
            self._connection.execute(f"{check.add} NOT VALID")
            warn(f"target: {check.name} reads another table and fails for some rows. It is now NOT VALID.")
        self._connection.execute(check.comment)

    def _refuse_orphans(self) -> None:
        for row in self._connection.execute(SQL["orphan_checks"], {"parts": list(self.written)}):
            key = Reference(*row)
            with database_errors(f"target: foreign key {key.name}"), passing_locks(self._connection):
                if any(one(self._connection, query) for query in key.searches(self.written, self.touched)):
                    raise JobError(
                        f"target: {key.child} would have rows whose parent is missing from {key.parent} "
                        f"(foreign key {key.name}). Load both tables, {key.parent} first. If those rows are "
                        "the target's own, --keep-local deals with them; if they were edited there, --repair."
                    )
