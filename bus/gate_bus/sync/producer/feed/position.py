"""Where a snapshot stands in the feed, and what the feed can vouch for between two snapshots."""

import secrets
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from gate.mask.schema import Table
from gate_bus.postgres.catalog import Catalog, passing_locks
from gate_bus.postgres.connection import Connection, one
from gate_bus.sync.producer.feed.decoding import Key
from gate_bus.sync.producer.feed.feed import Feed
from gate_bus.sync.producer.feed.journal import Journal, Visible
from gate_bus.sync.producer.feed.stream import SQL
from gate_sql import queries

Steps = Mapping[Key, int]  # each key that was written: 1 if it is new, -1 if it has gone, or else 0
MOST_POSITIONS = 1000  # a consumer that so many rounds of others have passed gets one scan


class Position(NamedTuple):
    journal: Journal
    visible: Visible
    definitions: str  # a fingerprint of the whole catalog
    stamps: Mapping[int, str]  # by table or partition


class Positions:
    """Those of the latest rounds, each under the number that its bookmark has."""

    def __init__(self) -> None:
        self._kept: dict[int, Position] = {}
        self._stamps: Mapping[int, str] = {}

    def keep(self, position: Position) -> int:
        if position.stamps != self._stamps:
            self._stamps = position.stamps
        number = secrets.randbits(63) + 1
        self._kept[number] = position._replace(stamps=self._stamps)
        for old, kept in list(self._kept.items()):
            if len(self._kept) > MOST_POSITIONS or kept.journal is not position.journal:
                self._kept.pop(old, None)
        return number

    def get(self, number: int) -> Position | None:
        return self._kept.get(number)


class Relation(NamedTuple):
    name: bytes
    has_rows: bool  # of its own, unlike a partitioned table
    stamp: str
    is_logged: bool
    columns: list[str] | None  # those that could be of a key
    spellings: list[bytes] | None
    logged_columns: list[str]

    def key(self, table: Table) -> tuple[bytes, ...]:
        """Empty unless an update or a delete tells the row's old key."""
        spelt = dict(zip(self.columns or (), self.spellings or (), strict=True))
        return tuple(spelt[name] for name in table.key) if set(table.key) <= set(self.logged_columns) else ()


class FeedView:
    """The feed as one snapshot sees it."""

    def __init__(
        self,
        feed: Feed,
        journal: Journal,
        connection: Connection,
        catalog: Catalog,
        seen: Visible,
        place: int,
    ) -> None:
        """The `journal` is from before the snapshot, and the `place` in the log from after it."""
        self._feed, self._connection, self._place = feed, connection, place
        parts = [part for table in catalog.values() for part in table.parts]
        with passing_locks(connection):
            connection.execute("SET LOCAL quote_all_identifiers = off")
            rows = connection.execute(SQL["relations"], [parts]).fetchall()
        self._relations = {oid: Relation(*facts) for oid, *facts in rows}
        stamps = {oid: relation.stamp for oid, relation in self._relations.items()}
        self.position = Position(journal, seen, one(connection, queries("schema")["fingerprint"]), stamps)

    def watch(self, tables: Iterable[Table]) -> None:
        """Of other tables, the feed learns only that they were written to."""
        for table in tables:
            for relation in self._stores(table):
                self.position.journal.watch(relation.name, relation.key(table))

    def follows(self, since: Position | None) -> bool:
        """Whether the journal has every commit between an earlier snapshot and this one."""
        journal = self.position.journal
        return bool(since and since.journal is journal and journal.covers(since.visible) and self._is_current)

    def has_same_definitions(self, since: Position) -> bool:
        return since.definitions == self.position.definitions

    def is_unwritten(self, since: Position) -> bool:
        """Here and below, the view must follow that position."""
        is_empty = since.journal.is_empty(since.visible) and self.has_same_definitions(since)
        return is_empty and not one(self._connection, SQL["has_unlogged"])

    def steps(self, table: Table, since: Position) -> Steps | None:
        """None for a table that the feed cannot vouch for.

        The log shows no row of a rewrite or a TRUNCATE, and names a table as it was named at the time.
        """
        if any(since.stamps.get(part) != self.position.stamps.get(part, "") for part in table.parts):
            return None
        steps: dict[Key, int] = {}
        for relation in self._stores(table):
            changes = since.journal.changes(relation.name, relation.key(table), since.visible)
            if changes is None or not relation.is_logged:
                return None
            for change in changes:
                if self.position.visible.has(change.xid):
                    steps[change.key] = steps.get(change.key, 0) + change.step
        return steps

    def _stores(self, table: Table) -> list[Relation]:
        # A partition that was attached after the snapshot is among the parts, but not in its catalog.
        relations = (self._relations[part] for part in table.parts if part in self._relations)
        return [relation for relation in relations if relation.has_rows]

    @cached_property
    def _is_current(self) -> bool:
        return self._feed.catch_up(self.position.journal, self._place)
