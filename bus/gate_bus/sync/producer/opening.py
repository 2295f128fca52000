"""What a round offers, and how much of that the consumer must be told."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal

from psycopg import sql

from gate.mask.schema import Table
from gate_bus.messages import BadMessage, Offer, Open, Opened, Remind, runs, spell, unspell
from gate_bus.postgres.catalog import passing_locks, pieces, rows_of
from gate_bus.postgres.connection import one
from gate_bus.postgres.errors import database_errors
from gate_bus.sync import checksums
from gate_bus.sync.ledgers import is_ledger, structure
from gate_bus.sync.producer.bookmark import Bookmark
from gate_bus.sync.producer.cursor import Cursor, digest, is_recent, mode
from gate_bus.sync.producer.feed.position import Positions, Steps
from gate_bus.sync.producer.news import News
from gate_bus.sync.producer.schema.dump import Dump
from gate_bus.sync.producer.schema.offer import SchemaOffer
from gate_bus.sync.producer.snapshot import SQL
from gate_bus.sync.producer.source import CheckedSource
from gate_bus.sync.sequences import sequence_states

LARGE = 4 * 2**20  # from this size on, building indexes after a load beats keeping them up


class Opening:
    """A brief request has a bookmark in place of cursors. It is met only while the offers stay the same."""

    def __init__(
        self, source: CheckedSource, request: Open, positions: Positions, dump: Callable[[], Dump]
    ) -> None:
        self._source, self._request, self._positions, self._dump = source, request, positions, dump
        self._is_brief = bool(request.since) and not request.cursors
        self._sends_schema = request.wants_schema and source.policy.sends_schema
        self._ledgers = {n for n, table in source.tables.items() if is_ledger(table, source.policy.ledgers)}
        wanted = set(source.tables if request.entities is None else request.entities)
        if self._sends_schema:
            wanted |= self._ledgers  # they go where the schema goes
        self._refuse_orphans([source.table(name) for name in sorted(wanted)])
        self.tables = {name: table for name, table in source.tables.items() if name in wanted}
        self._cursors = {name: Cursor.parse(request.cursors.get(name, "")) for name in self.tables}
        self._thorough: set[str] = set()  # tables whose key checksums are of whole rows, for this once
        self.scans = 0  # tables whose news only a scan can tell
        self.summed: dict[str, str] = {}  # the key checksum of each table in which a scan found no new row
        self.fed: dict[str, Steps] = {}  # the written keys of each table that the feed vouches for

    def reply(self, address: str) -> Opened | Remind:
        snapshot = self._source.snapshot
        if self._request.protocol == 1:
            return Opened(address=address, source=snapshot.identity, offers=self._offers)
        if self._is_brief and not (self._since and self._since.offers == self._offers_digest):
            return Remind()
        sequences = sequence_states(snapshot.connection)
        bookmark = Bookmark(
            snapshot.xmin,
            self._setting,
            self._offers_digest,
            digest([state.model_dump() for state in sequences]),
            snapshot.ended,
            snapshot.writes,
            self._positions.keep(snapshot.feed.position) if snapshot.feed else 0,
        )
        same_sequences = bool(self._since and self._since.sequences == bookmark.sequences)
        news = {name: found for name, table in self.tables.items() if (found := self._look_at(table))}
        return Opened(
            address=address,
            source=snapshot.identity,
            offers=[] if self._is_brief else self._offers,
            **{} if self._is_brief else self._extras,
            xmin=spell(snapshot.xmin),
            xmax=spell(snapshot.xmax),
            sequences=[] if same_sequences else sequences,
            same_sequences=same_sequences,
            bookmark="" if self._thorough else str(bookmark),
            has_feed=bool(snapshot.feed),
            news=news if self._since else None,
            summed=runs(name in self.summed for name in sorted(self.tables)),
            summed_keys=spell(sum(map(unspell, self.summed.values()))),
        )

    @cached_property
    def schema(self) -> SchemaOffer | None:
        return SchemaOffer(self._source, self._dump()) if self._sends_schema else None

    def compared(self, table: Table) -> list[str]:
        """The columns that key checksums are of."""
        if table.label in self._thorough:
            return all_columns(table)
        return (self._request.protocol > 1 and self._source.subset.compared(table)) or list(table.key)

    def changed(self, table: Table) -> sql.Composable:
        """True for the rows that the consumer may not have as they are now."""
        if not (since := self._since if self._is_brief else self._cursors[table.label]):
            raise BadMessage(f"there is no cursor for {table.label}. Read it whole.")
        changed = sql.SQL(SQL["changed"]).format(xid=str(since.xmin % 2**32))
        return self._source.parents(table).or_changed(changed)

    def sums(self, table: Table, columns: Sequence[str], buckets: int = 1) -> list[str]:
        parts = self._source.rows(table).hashable(columns)
        with database_errors(f"source: {table.label}"):
            return checksums.sums(self._source.connection, parts, list(map(table.column, columns)), buckets)

    @cached_property
    def _news(self) -> News | None:
        since = self._since
        return News(self._source, since, self._positions.get(since.position)) if since else None

    @cached_property
    def _setting(self) -> int:
        return self._source.setting([sorted(self.tables), self._sends_schema])

    @cached_property
    def _since(self) -> Bookmark | None:
        """The consumer's bookmark, if it still means something."""
        since = Bookmark.parse(self._request.since)
        holds = since and since.setting == self._setting and is_recent(since.xmin, self._source.snapshot.xmax)
        return since if holds else None

    def _look_at(self, table: Table) -> Literal["changes", "keys"] | None:
        news = self._news if self._continues(table) else None
        if news and (steps := news.steps(table)) is not None:
            self.fed[table.label] = steps
            return "keys" if steps else None
        self.scans += 1
        if not news or self._has_new_rows(table):
            return "changes"
        if self._sends_schema or table.label not in self._ledgers:  # or else the target keeps its own
            [self.summed[table.label]] = self.sums(table, self.compared(table))
        return None

    def _continues(self, table: Table) -> bool:
        """Whether the consumer's copy of the table is that of the bookmark, and changes alone will do."""
        if self._is_brief:
            return True
        old = self._cursors[table.label]
        is_current = old and self._since and old.xmin == self._since.xmin
        return bool(is_current) and self._modes[table.label] == "changes"

    def _has_new_rows(self, table: Table) -> bool:
        connection, template = self._source.connection, sql.SQL("SELECT EXISTS (SELECT FROM {} WHERE {})")
        for piece in pieces(table):
            with database_errors(f"source: {table.label}"), passing_locks(connection):
                if one(connection, template.format(rows_of(piece), self.changed(table))):
                    return True
        return False

    @cached_property
    def _offers_digest(self) -> int:
        if self._since and self._is_brief and self._news and self._news.is_none:
            return self._since.offers  # working them out may take scans, and pg_dump
        offers = [offer.model_dump(exclude={"mode", "cursor", "large"}) for offer in self._offers]
        return digest(
            [offers, [[new.shape, new.history] for new in self._new_cursors.values()], self._extras]
        )

    @cached_property
    def _extras(self) -> dict[str, Any]:
        """What is told, or left out, together with the offers."""
        source, schema = self._source, self.schema
        if schema:
            return {"definitions": schema.digest, "warnings": source.warnings + schema.warnings}
        parts = structure(source.connection, source.tables.values()) if self._ledgers else []
        return {"structure": spell(digest(sorted(parts))), "warnings": source.warnings}

    @cached_property
    def _new_cursors(self) -> dict[str, Cursor]:
        return {name: self._source.cursor(table) for name, table in self.tables.items()}

    @cached_property
    def _modes(self) -> dict[str, Literal["whole", "changes", "check"]]:
        xmax = self._source.snapshot.xmax
        return {name: mode(self._cursors[name], new, xmax) for name, new in self._new_cursors.items()}

    @cached_property
    def _offers(self) -> list[Offer]:
        offers = list(map(self._offer, self.tables.values()))
        if not self._is_brief:
            self._source.try_masks([offer.entity for offer in offers if offer.mode == "whole"])
        return offers

    def _offer(self, table: Table) -> Offer:
        how, compared = self._modes[table.label], self._source.subset.compared(table)
        is_first_protocol = self._request.protocol == 1
        if is_first_protocol:
            # It compares only keys, or else whole rows.
            how, compared = "check" if compared and how == "changes" else how, []
        elif how == "check" and self._source.subset.involves(table):
            how, compared = "changes", all_columns(table)  # as thorough, and only rows that differ cross
            self._thorough.add(table.label)
        return Offer(
            entity=table.label,
            columns={column.name: column.type for column in table.columns},
            generated=[column.name for column in table.columns if column.generated],
            not_null=[column.name for column in table.columns if column.not_null],
            key=list(table.key),
            mode=how,
            cursor=str(self._new_cursors[table.label]),
            large=table.bytes >= LARGE,
            partitions=[] if is_first_protocol else [part.label for part in table.partitions],
            is_ledger=table.label in self._ledgers and not is_first_protocol,
            compared=compared,
        )

    def _refuse_orphans(self, tables: Sequence[Table]) -> None:
        names = {table.label for table in tables}
        missing = set()
        for table in tables:
            nulled = {name for name, rule in self._source.rules[table.label].items() if rule.mask == "null"}
            parents = {key.parent for key in table.foreign_keys if nulled.isdisjoint(key.columns)}
            missing |= {f"{table.label} needs {parent}" for parent in parents - names}
        if missing:
            raise BadMessage(f"a parent table is missing: {', '.join(sorted(missing))}. Add it to --tables.")


def all_columns(table: Table) -> list[str]:
    return sorted(column.name for column in table.stored)
