"""A snapshot's subset, as the pieces of each table that may be read."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from itertools import groupby, islice
from typing import NamedTuple

from psycopg import sql

from gate.errors import ConfigError
from gate.mask.key import Key
from gate.mask.policy import Policy
from gate.mask.schema import ColumnId, Table
from gate_bus.postgres.catalog import Catalog, pieces
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.producer.subset.addresses import BATCH, Address, Store
from gate_bus.sync.producer.subset.choice import Choice
from gate_bus.sync.producer.subset.links import Link
from gate_bus.sync.producer.subset.plan import Plan
from gate_bus.sync.producer.subset.search import SQL, TRUE, Search, all_of, is_one_of, meets

Test = Callable[[Collection[str]], sql.Composable]  # a condition on rows in which these columns count as NULL


class Piece(NamedTuple):
    """Rows that one statement reads."""

    table: Table
    where: sql.Composable = TRUE
    cleared: tuple[str, ...] = ()  # the columns that cross as NULL in all of them


class Subset:
    """The rows are worked out when they are first asked for. Without entries, every table is whole."""

    def __init__(
        self,
        connection: Connection,
        policy: Policy,
        tables: Catalog,
        links: Sequence[Link],
        key: Key | None,
    ) -> None:
        self.connection, self.policy, self._key = connection, policy, key
        self.search = Search(connection, tables)
        self.plan = Plan(policy, tables, links, _pinned(connection, tables) if policy.subset else ())
        self.store = Store()

    def involves(self, table: Table) -> bool:
        """Whether the table may cross otherwise than whole and as it is."""
        return table.label in self.plan.involved

    def compared(self, table: Table) -> list[str]:
        """The columns that tell whether a target has a row as it should be. Empty, if the key tells that.

        A reference is cleared or restored by a change to another row. Without a key, one row can take the
        place of another, and neither has changed.
        """
        if not table.key:
            return sorted(column.name for column in table.stored) if self.involves(table) else []
        clearable = self.plan.clearable(table.label)
        return [*table.key, *clearable] if clearable else []

    def pieces(self, table: Table) -> Iterator[Piece]:
        if not self.involves(table):
            yield from map(Piece, pieces(table))
            return
        for batch in self.choice.kept.of[table.label].batches():
            yield from self.pieces_at(table, batch)

    def pieces_at(self, table: Table, rows: Iterable[Address]) -> Iterator[Piece]:
        """`rows` must have come from `pieces`."""
        ordered = sorted(rows)
        if self.plan.clearable(table.label):
            ordered.sort(key=partial(self._cleared, table))
        return self._runs(table, ordered)

    def window(
        self, table: Table, test: Test, order: Sequence[str], skip: int, count: int
    ) -> Iterator[Piece]:
        """The first `count` rows that pass the test, by the columns of `order`, in pieces that follow it.

        Without such columns the order is of no meaning, but lasts, and the first `skip` rows are passed over.
        """
        scopes = ((p.table, all_of([p.where, test(p.cleared)])) for p in self.pieces(table))
        with database_errors(f"source: {table.label}"):
            if not order:
                found = (row for scope in scopes for row in self.search.first(scope, ["ctid"], BATCH))
                return self._runs(table, list(islice(found, skip, skip + count)))
            best: list[Address] = []
            for scope in scopes:
                rivals = self.search.first(scope, order, count)
                best = self.search.first((table, is_one_of(best + rivals)), order, count) if best else rivals
        return self._runs(table, best)

    def condition(self, name: str) -> sql.Composable:
        return meets(self.plan.tables[name], self.plan.picks[name], self._key)

    def errors_of(self, name: str) -> AbstractContextManager[None]:
        """Reports a failure while this table's rows are tested."""
        if name in self.plan.picks and self.plan.picks[name].where:
            place = self.policy.place(name, "where", section="subset")
            return database_errors(f"{place}: the condition on {name} fails", ConfigError)
        return database_errors(f"source: {name}")

    @cached_property
    def choice(self) -> Choice:
        conditions = {name: self.condition(name) for name in self.plan.picks}
        return Choice(self.plan, self.search, self.store, conditions, self.errors_of)

    def close(self) -> None:
        self.store.close()

    def _runs(self, table: Table, rows: Sequence[Address]) -> Iterator[Piece]:
        is_plain = not self.plan.clearable(table.label)
        for cleared, run in [((), iter(rows))] if is_plain else groupby(rows, partial(self._cleared, table)):
            for piece, where in self.search.scopes(table, run):
                yield Piece(piece, where, cleared)

    def _cleared(self, table: Table, row: Address) -> tuple[str, ...]:
        links = (
            link for link, rows in self.choice.cleared.items() if link.child == table.label and row in rows
        )
        return tuple(sorted({name for link in links for name in self.plan.loose[link]}))


def _pinned(connection: Connection, tables: Catalog) -> set[ColumnId]:
    roots = {part: name for name, table in tables.items() for part in table.parts}
    return {(roots[part], column) for part, column in connection.execute(SQL["pinned"], [list(roots)])}
