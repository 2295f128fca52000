"""The target's own rows. They leave a table while the source's move, and return where there is room."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence, Set

from psycopg import sql

from gate.mask.schema import Column, Table
from gate_bus.postgres.catalog import Catalog, rows_of
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.consumer.local.orphans import Fate, Orphans
from gate_bus.sync.consumer.local.registry import ALL, NONE, Registry
from gate_bus.sync.consumer.local.shelf import Shelf


class LocalRows:
    def __init__(self, connection: Connection, synced: set[str]) -> None:
        """Tables that are not `synced` hold nothing but the target's own rows."""
        self._connection, self.synced = connection, synced
        self.registry = Registry(connection)
        self.fates: dict[str, Counter[Fate]] = defaultdict(Counter)
        self._shelves: list[Shelf] = []
        self._identities: dict[str, Sequence[Column]] = {}
        self._lifted: set[str] = set()

    def begin(self, catalog: Catalog, offered: Set[str], keep: bool) -> None:
        """Start to tell the target's own rows from the source's, or stop."""
        for name in offered & catalog.keys():
            if keep and name in self.synced and name not in self.registry.tracked:
                self.registry.record_last_round(catalog[name])
            elif not keep and name in self.registry.tracked:
                self.registry.forget(name)
        self.synced |= offered

    def is_local(self, table: Table) -> sql.Composable:
        """A condition on the rows that the table holds now."""
        if table.label in self._lifted:
            return NONE
        return self.registry.is_local(table) if table.label in self.synced else ALL

    def track(self, table: Table, columns: Sequence[Column]) -> bool:
        """Know the table's rows by these columns. True if that is news, so that it must be recorded."""
        self._identities[table.label] = columns
        return [c.name for c in self.registry.columns(table)] != [c.name for c in columns]

    def lift(self, table: Table) -> None:
        """Call with the table locked and its guards off, before the source's rows move."""
        condition = self.is_local(table)
        if table.label in self.synced:
            if condition is not NONE and self.shelve(table, rows_of(table)).size:
                self._connection.execute(sql.SQL("DELETE FROM {} WHERE {}").format(rows_of(table), condition))
            self._lifted.add(table.label)

    def shelve(self, table: Table, rows: sql.Composable) -> Shelf:
        self._shelves.append(Shelf.fill(self._connection, table, rows, self.is_local(table)))
        return self._shelves[-1]

    def remade(self, label: str) -> None:
        """The table is new, so all that comes into it is the source's."""
        self._lifted.add(label)

    def put_back(self, catalog: Catalog, hold_back: Callable[[Table], None]) -> None:
        shelves = [shelf for shelf in self._shelves if shelf.size]
        for shelf in shelves:
            if shelf.label in catalog:
                hold_back(catalog[shelf.label])
        changed = self._lifted & catalog.keys()
        for table in map(catalog.__getitem__, changed):
            if columns := self._identities.get(table.label) or self.registry.columns(table):
                self.registry.record(table, columns)
        displaced = []
        for shelf in shelves:
            with database_errors(f"target: the local rows of {shelf.label}"):
                home = catalog.get(shelf.label)
                numbers = shelf.move_each(home) if home else list(range(shelf.size))
            if numbers:
                self.fates[shelf.label]["displaced"] += len(numbers)
                displaced.append((shelf, numbers))
        self._lifted.clear()
        if self.registry.tracked or shelves:
            Orphans(self._connection, catalog, self.is_local, hold_back, self.fates).settle(
                changed, displaced
            )
