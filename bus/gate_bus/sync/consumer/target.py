"""One transaction on the target. Rows and cursors commit together, or neither does."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import psycopg

from gate.errors import ConfigError, GateError
from gate.mask.schema import Table
from gate_bus.messages import Offer, Opened, SequenceState, unspell
from gate_bus.postgres import migrate
from gate_bus.postgres.catalog import denials, read_catalog
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.errors import Interrupted, database_errors
from gate_bus.postgres.identity import refuse_source_as_target
from gate_bus.sync.consumer import routes
from gate_bus.sync.consumer.counters import Counters
from gate_bus.sync.consumer.dependencies import Dependencies
from gate_bus.sync.consumer.guards import SQL, Guards
from gate_bus.sync.consumer.load import Load
from gate_bus.sync.consumer.views import refresh_views


class Target:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.catalog = read_catalog(connection)
        self._dependencies = Dependencies(connection)
        self._guards = Guards(connection, self._dependencies)
        self._sequences: Sequence[SequenceState] = ()

    def cursors(self) -> dict[str, str]:
        return (
            dict(self.connection.execute(SQL["cursors"])) if migrate.version(self.connection, "gate") else {}
        )

    def save_cursors(self, cursors: Mapping[str, str]) -> None:
        migrate.migrate(self.connection, "gate")
        self.connection.execute(SQL["save_cursors"], [list(cursors), list(cursors.values())])

    def load(
        self,
        name: str,
        key: Sequence[str] | None = None,
        partitions: Sequence[str] = (),
        compared: Sequence[str] = (),
    ) -> Load:
        """`key`, `partitions` and `compared` are the source's."""
        table = self.catalog[name]
        return Load(
            self.connection, self._guards, table, table.key if key is None else key, partitions, compared
        )

    def check(self, opened: Opened) -> None:
        """Refuse a target that cannot mirror what is offered, with every reason at once."""
        refuse_source_as_target(self.connection, opened.source, unspell(opened.xmax))
        problems = [problem for offer in opened.offers for problem in self._differences(offer)]
        tables = [self.catalog[offer.entity] for offer in opened.offers if offer.entity in self.catalog]
        denied = denials(self.connection, tables, "SELECT", "INSERT", "DELETE")
        problems += [f"{table.label} {reason}" for table, reason in denied]
        if problems:
            raise ConfigError(*(f"target: {problem}" for problem in problems))
        self.refuse_routes(tables)
        self._sequences = opened.sequences

    def refuse_routes(self, tables: Sequence[Table]) -> None:
        if found := list(routes.routes(self.connection, self._dependencies, tables)):
            raise ConfigError(*(f"target: {route}" for route in found))

    def settle(self, warn: Callable[[str], object]) -> None:
        """Bring all that depends on the rows up to date with them."""
        self._guards.settle(warn)
        routes.refuse_if_taken(self.connection, "a constraint or an index")
        refresh_views(self.connection, self._dependencies, self._guards.written)
        # Last, since no rollback undoes it.
        counters = Counters(self.connection, self.catalog, self._dependencies)
        counters.advance(self._sequences, self._guards.written, warn)

    def _differences(self, offer: Offer) -> Iterator[str]:
        if offer.entity not in self.catalog:
            yield f"{offer.entity} does not exist. Copy the schema first: pg_dump --schema-only."
            return
        ours = {column.name: column for column in self.catalog[offer.entity].columns}
        for name in {**offer.columns, **ours}:
            place, column = f"{offer.entity}.{name}", ours.get(name)
            if not column:
                yield f"{place} is missing. Add it as {offer.columns[name]}."
            elif name not in offer.columns:
                yield f"{place} is not in the source. Drop it."
            elif column.type != offer.columns[name]:
                yield f"{place} is {column.type}, but {offer.columns[name]} in the source. Change its type."
            elif column.generated != (name in offer.generated):
                yield f"{place} is generated at one end only. Make both alike."
            elif column.not_null and name not in offer.not_null:
                yield f"{place} is NOT NULL, but not in the source. Drop the constraint."


@contextmanager
def open_target(url: str, wait: float, warn: Callable[[str], object] = lambda _: None) -> Iterator[Target]:
    """Commits if the block ends well. Waits up to `wait` seconds for another sync to finish."""
    with database_errors("target"), connect(url, "target") as connection:
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED  # see what that other sync wrote
        with connection.transaction():
            _take_turn(connection, wait)
            if grant := one(connection, SQL["may_keep_state"]):
                raise GateError(f"target: this role cannot keep the sync's state. Run: {grant};")
            target = Target(connection)
            yield target
            target.settle(warn)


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
