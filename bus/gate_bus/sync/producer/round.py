"""The producer's half of a round. Every answer comes from the same snapshot."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

from psycopg import RawCursor, sql

from gate.mask.schema import Table
from gate_bus.messages import (
    HASHES_A_PAGE,
    BadMessage,
    Describe,
    Done,
    Fetch,
    KeyHashes,
    ListKeys,
    Offer,
    Open,
    Opened,
    Read,
    Reply,
    SumKeys,
    spell,
    unspell,
)
from gate_bus.postgres.catalog import passing_locks
from gate_bus.postgres.connection import Connection
from gate_bus.sync import checksums
from gate_bus.sync.ledgers import is_ledger, structure
from gate_bus.sync.producer.cursor import Cursor, mode
from gate_bus.sync.producer.listing import Listing
from gate_bus.sync.producer.schema.dump import Dump
from gate_bus.sync.producer.schema.offer import SchemaOffer
from gate_bus.sync.producer.snapshot import SQL
from gate_bus.sync.producer.source import CheckedSource
from gate_bus.sync.producer.subset.addresses import ADDRESS_SQL
from gate_bus.sync.sequences import sequence_states

LARGE = 4 * 2**20  # from this size on, building indexes after a load beats keeping them up


class Round:
    def __init__(self, source: CheckedSource, request: Open, dump: Callable[[], Dump]) -> None:
        self._source, self._protocol = source, request.protocol
        wanted = set(source.tables if request.entities is None else request.entities)
        self._ledgers = {
            name for name, table in source.tables.items() if is_ledger(table, source.policy.ledgers)
        }
        self._schema = (
            SchemaOffer(source, dump()) if request.wants_schema and source.policy.sends_schema else None
        )
        if self._schema:
            wanted |= self._ledgers  # they go where the schema goes
        self._refuse_orphans([source.table(name) for name in sorted(wanted)])
        self._tables = {name: table for name, table in source.tables.items() if name in wanted}
        self._since = {name: Cursor.parse(request.cursors.get(name, "")) for name in self._tables}
        self._offers = {name: self._offer(table) for name, table in self._tables.items()}
        self._listing = Listing(source.subset.store)
        source.try_masks([name for name, offer in self._offers.items() if offer.mode == "whole"])

    def opened(self, address: str) -> Opened:
        snapshot = self._source.snapshot
        opened = Opened(address=address, source=snapshot.identity, offers=list(self._offers.values()))
        if self._protocol == 1:
            return opened
        since_2 = {
            "xmax": spell(snapshot.xmax),
            "sequences": sequence_states(snapshot.connection),
            "definitions": self._schema and self._schema.digest,
            "warnings": self._source.warnings + (self._schema.warnings if self._schema else []),
        }
        return opened.model_copy(update=since_2)

    def describe(self, request: Describe) -> Generator[Reply, None, None]:
        if request.what == "structure":
            yield KeyHashes(hashes=structure(self._source.connection, self._source.tables.values()))
            yield Done()
        elif self._schema:
            yield from self._schema.pages()
        else:
            raise BadMessage("this round offers no definitions.")

    def read(self, request: Read) -> Generator[Reply, None, None]:
        sent, key_sums, row_sums = dict.fromkeys([*request.whole, *request.changes], 0), {}, {}
        tables = map(self._table, sent)
        wanted = [
            (table, self._changed(table) if table.label in request.changes else None) for table in tables
        ]
        with closing(self._source.pages(wanted)) as pages:
            for page in pages:
                sent[page.entity] += len(page.rows)
                yield page
        for name in request.changes:
            [key_sums[name]] = self._sums(self._table(name), self._compared(name))
        for name in request.check:
            [row_sums[name]] = self._sums(self._table(name), _all_columns(self._table(name)))
        yield Done(sent=sent, key_sums=key_sums, row_sums=row_sums)

    def sum_keys(self, request: SumKeys) -> Generator[Reply, None, None]:
        table = self._table(request.entity)
        yield Done(bucket_sums=self._sums(table, self._compared(table.label), request.buckets))

    def list_keys(self, request: ListKeys) -> Generator[Reply, None, None]:
        table, connection = self._table(request.entity), self._source.connection
        columns = self._compared(table.label)
        hashed = checksums.row_hash(connection, list(map(table.column, columns)))
        self._listing.start(table.label)
        for part in self._source.rows(table).hashable(columns, addressed=True):
            query = sql.SQL(f"SELECT {{}}, {ADDRESS_SQL} FROM {{}} WHERE {{}} = ANY ({{}}::bigint[])").format(
                hashed, part.source, checksums.bucket(hashed, request.buckets), request.wanted
            )
            with passing_locks(connection), closing(_stream(connection, query, part.params)) as rows:
                while listed := list(islice(rows, HASHES_A_PAGE)):
                    self._listing.add(listed)
                    yield KeyHashes(hashes=[spell(number) for number, _ in listed])
        yield Done()

    def fetch(self, request: Fetch) -> Generator[Reply, None, None]:
        table, sent = self._table(request.entity), 0
        if self._listing.entity != table.label:
            raise BadMessage(f"a fetch of {table.label} must follow a list of its keys.")
        rows = self._source.rows(table)
        for addresses in self._listing.addresses(list(map(unspell, request.hashes))):
            for page in rows.pages_at(addresses):
                sent += len(page.rows)
                yield page
        yield Done(sent={table.label: sent})

    def _compared(self, name: str) -> list[str]:
        return self._offers[name].compared or self._offers[name].key

    def _table(self, name: str) -> Table:
        if name not in self._tables:
            raise BadMessage(f"table '{name[:130]}' is not in this round.")
        return self._tables[name]

    def _refuse_orphans(self, tables: Sequence[Table]) -> None:
        names = {table.label for table in tables}
        missing = set()
        for table in tables:
            nulled = {name for name, rule in self._source.rules[table.label].items() if rule.mask == "null"}
            parents = {key.parent for key in table.foreign_keys if nulled.isdisjoint(key.columns)}
            missing |= {f"{table.label} needs {parent}" for parent in parents - names}
        if missing:
            raise BadMessage(f"a parent table is missing: {', '.join(sorted(missing))}. Add it to --tables.")

    def _offer(self, table: Table) -> Offer:
        cursor, compared = self._source.cursor(table), self._source.subset.compared(table)
        how = mode(self._since[table.label], cursor, self._source.snapshot.xmax)
        if self._protocol == 1:
            # It compares only keys, or else whole rows.
            how, compared = "check" if compared and how == "changes" else how, []
        elif how == "check" and self._source.subset.involves(table):
            how, compared = "changes", _all_columns(table)  # as thorough, and only rows that differ cross
        return Offer(
            entity=table.label,
            columns={column.name: column.type for column in table.columns},
            generated=[column.name for column in table.columns if column.generated],
            not_null=[column.name for column in table.columns if column.not_null],
            key=list(table.key),
            mode=how,
            cursor=str(cursor),
            large=table.bytes >= LARGE,
            partitions=[part.label for part in table.partitions] if self._protocol > 1 else [],
            is_ledger=table.label in self._ledgers and self._protocol > 1,
            compared=compared,
        )

    def _changed(self, table: Table) -> sql.Composable:
        if not (since := self._since[table.label]):
            raise BadMessage(f"there is no cursor for {table.label}. Read it whole.")
        changed = sql.SQL(SQL["changed"]).format(xid=str(since.xmin % 2**32))
        return self._source.parents(table).or_changed(changed)

    def _sums(self, table: Table, columns: Sequence[str], buckets: int = 1) -> list[str]:
        parts = self._source.rows(table).hashable(columns)
        return checksums.sums(self._source.connection, parts, list(map(table.column, columns)), buckets)


def _all_columns(table: Table) -> list[str]:
    return sorted(column.name for column in table.stored)


def _stream(connection: Connection, query: sql.Composed, params: Any) -> Generator[Any, None, None]:
    """Can be closed, which frees the connection for a rollback."""
    yield from RawCursor(connection).stream(query, params)
