"""One transaction on the target. Rows and cursors commit together, or neither does."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import psycopg
from psycopg import sql

from gate.errors import ConfigError, GateError
from gate.mask.schema import Table
from gate_bus.messages import Offer, SequenceState
from gate_bus.postgres import migrate
from gate_bus.postgres.catalog import denials, read_catalog
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.errors import Interrupted, database_errors
from gate_bus.sync import checksums
from gate_bus.sync.consumer import fit, routes
from gate_bus.sync.consumer.after import Script
from gate_bus.sync.consumer.counters import Counters
from gate_bus.sync.consumer.dependencies import Dependencies
from gate_bus.sync.consumer.guards import SQL, Guards
from gate_bus.sync.consumer.load import Load
from gate_bus.sync.consumer.local.columns import ExtraColumns
from gate_bus.sync.consumer.local.registry import NONE
from gate_bus.sync.consumer.local.rows import LocalRows
from gate_bus.sync.consumer.references import Touched
from gate_bus.sync.consumer.schema.carry import shelve_rows
from gate_bus.sync.consumer.schema.migration import Migration
from gate_bus.sync.consumer.schema.plan import Phase
from gate_bus.sync.consumer.views import refresh_views


class Target:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.catalog = read_catalog(connection)
        has_state = migrate.version(connection, "gate")
        self.cursors: dict[str, str] = dict(connection.execute(SQL["cursors"])) if has_state else {}
        self.local = LocalRows(connection, set(self.cursors))
        self._dependencies = Dependencies(connection)
        self._guards = Guards(connection, self._dependencies)
        self._extras: dict[str, ExtraColumns] = {}
        self._migration: Migration | None = None

    def save_cursors(self, cursors: Mapping[str, str]) -> None:
        migrate.migrate(self.connection, "gate")
        with self.connection.transaction():  # its id is then later than that of any row of this round
            self.connection.execute(SQL["save_cursors"], [list(cursors), list(cursors.values())])

    def migrate(self, migration: Migration, offers: Mapping[str, Offer]) -> None:
        """Change the tables. Their indexes, foreign keys and triggers follow in `settle`."""
        self._migration = migration
        carried = shelve_rows(self.connection, self.catalog, migration, self.local, offers)
        migration.drop()
        migration.create(Phase.TABLES, Phase.PARTITIONS)
        before, self.catalog = self.catalog, migration.successors.linked(read_catalog(self.connection))
        self._dependencies.forget()
        for name in before.keys() - self.catalog.keys():
            self.connection.execute(SQL["forget_cursor"], [name])
            self.local.registry.forget(name)
        for name, table in self.catalog.items():
            if name not in before or before[name].oid != table.oid:
                self.local.remade(name)
        for shelf in carried:  # where they do not fit, the checksums differ and the table crosses again
            self.admit_values(table := self.catalog[shelf.label])
            self.hold_back(table)
            shelf.move_all(table)

    def check(self, offers: Iterable[Offer]) -> None:
        """Refuse a target that cannot mirror what is offered, with every reason at once."""
        problems, tables = [], []
        for offer in offers:
            if not (table := self.catalog.get(offer.entity)):
                problems.append(f"{offer.entity} {fit.NO_TABLE}")
                continue
            extras = self._extras[table.label] = ExtraColumns(
                self.connection, table, offer.columns, offer.key
            )
            problems += fit.differences(offer, table, extras.unfillable)
            tables.append(table)
        denied = denials(self.connection, tables, "SELECT", "INSERT", "DELETE")
        problems += [f"{table.label} {reason}" for table, reason in denied]
        if problems:
            raise ConfigError(*(f"target: {problem}" for problem in problems))

    def refuse_routes(self, names: Iterable[str]) -> None:
        tables = [self.catalog[name] for name in names if name in self.catalog]
        if found := list(routes.routes(self.connection, self._dependencies, tables)):
            raise ConfigError(*(f"target: {route}" for route in found))

    def load(self, name: str, offer: Offer | None = None) -> Load:
        table = self.catalog[name]
        if offer:
            table = replace(table, columns=tuple(c for c in table.columns if c.name in offer.columns))
        return Load(self.connection, self, table, offer)

    def admit_values(self, table: Table) -> None:
        self._guards.admit_values(table)

    def hold_back(self, table: Table) -> None:
        """Call before writing to a table. From then on it holds only the source's rows."""
        if table.oid not in self._guards.written:
            self._guards.hold_back(table)
            with database_errors(f"target: {table.label}"):
                self.local.lift(self.catalog[table.label])
            if extras := self._extras.get(table.label):
                extras.save()

    def defer_indexes(self, table: Table) -> None:
        self._guards.defer_indexes(table)

    def narrow_checks(self, touched: Touched) -> None:
        """Call if nothing else was written to the table. Local rows and migrations move others later on."""
        if not self._migration and not self.local.registry.tracked:
            self._guards.touched |= dict.fromkeys(touched.table.parts, touched)

    def synced_rows(self, table: Table) -> list[checksums.Rows]:
        if (is_local := self.local.is_local(self.catalog[table.label])) is NONE:
            return checksums.stored_rows(table)
        template = sql.SQL("(SELECT * FROM {} WHERE NOT ({})) AS synced")
        return [
            checksums.Rows(template.format(part.source, is_local)) for part in checksums.stored_rows(table)
        ]

    def settle(
        self,
        sequences: Sequence[SequenceState] = (),
        warn: Callable[[str], object] = lambda _: None,
        after: Script | None = None,
    ) -> None:
        """Bring all that depends on the rows up to date with them. It must be the last step."""
        for extras in self._extras.values():
            extras.restore()
        self._guards.build_indexes()
        if self._migration:
            self._migration.create(Phase.INDEXES)
            indexed = read_catalog(
                self.connection
            )  # which lacks the foreign keys that are off or yet to come
            self.catalog = {
                name: replace(t, columns=indexed[name].columns) for name, t in self.catalog.items()
            }
        self.local.put_back(self.catalog, self._guards.hold_back)
        self._guards.settle(warn)
        if self._migration:
            self._migration.finish()
            self._dependencies.forget()
        routes.refuse_if_taken(self.connection, "a constraint or an index")
        counters = Counters(
            self.connection, self.catalog, self._dependencies, bool(self.local.registry.tracked)
        )
        counters.advance(sequences, self._guards.written, warn)
        refresh_views(self.connection, self._dependencies, self._guards.written)
        if after:
            after.run(self.connection)


@contextmanager
def open_target(url: str, wait: float) -> Iterator[Target]:
    """Commits if the block, whose last step is `settle`, ends well. Waits `wait` seconds for its turn."""
    with database_errors("target"), connect(url, "target") as connection:
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED  # see what that other sync wrote
        with connection.transaction():
            _take_turn(connection, wait)
            if grant := one(connection, SQL["may_keep_state"]):
                raise GateError(f"target: this role cannot keep the sync's state. Run: {grant};")
            yield Target(connection)


def _take_turn(connection: Connection, wait: float) -> None:
    connection.execute(
        "SELECT set_config('lock_timeout', %s, true)", [str(min(int(wait * 1000) + 1, 2**31 - 1))]
    )
    try:
        connection.execute(SQL["lock"])
    except psycopg.errors.LockNotAvailable:
        raise Interrupted(
            f"another sync has held this target for {wait:g} s. Wait for it, or stop it."
        ) from None
