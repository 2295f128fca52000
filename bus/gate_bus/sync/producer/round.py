"""The producer's half of a round. Every answer comes from the same snapshot."""

from collections.abc import Generator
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
    Read,
    Reply,
    SumKeys,
    spell,
    unspell,
)
from gate_bus.postgres.catalog import passing_locks
from gate_bus.postgres.connection import Connection
from gate_bus.sync import checksums
from gate_bus.sync.ledgers import structure
from gate_bus.sync.producer.feed import keys
from gate_bus.sync.producer.listing import Listing
from gate_bus.sync.producer.opening import Opening, all_columns
from gate_bus.sync.producer.source import CheckedSource
from gate_bus.sync.producer.subset.addresses import ADDRESS_SQL, BATCH


class Round:
    def __init__(self, source: CheckedSource, opening: Opening) -> None:
        self._source, self._opening = source, opening
        self._listing = Listing(source.subset.store)

    def describe(self, request: Describe) -> Generator[Reply, None, None]:
        if request.what == "structure":
            yield KeyHashes(hashes=structure(self._source.connection, self._source.tables.values()))
            yield Done()
        elif self._opening.schema:
            yield from self._opening.schema.pages()
        else:
            raise BadMessage("this round offers no definitions.")

    def read(self, request: Read) -> Generator[Reply, None, None]:
        opening, key_sums, row_sums = self._opening, {}, {}
        unscanned = [name for name in request.changes if name not in opening.summed]
        sent = dict.fromkeys([*request.whole, *unscanned], 0)
        tables = map(self._table, sent)
        wanted = [(table, opening.changed(table) if table.label in unscanned else None) for table in tables]
        with closing(self._source.pages(wanted)) as pages:
            for page in pages:
                sent[page.entity] += len(page.rows)
                yield page
        for table in map(self._table, request.changes):
            known = opening.summed.get(table.label)
            key_sums[table.label] = known or opening.sums(table, opening.compared(table))[0]
        for table in map(self._table, request.check):
            [row_sums[table.label]] = opening.sums(table, all_columns(table))
        grown = {}
        for table in map(self._table, request.keys):
            if (count := (yield from self._written_rows(table))) is not None:
                sent[table.label], grown[table.label] = count, sum(opening.fed[table.label].values())
        yield Done(sent=sent, key_sums=key_sums, row_sums=row_sums, grown=grown)

    def _written_rows(self, table: Table) -> Generator[Reply, None, int | None]:
        """Returns how many rows it sent, or None if they cannot be found by key."""
        if not (steps := self._opening.fed.get(table.label)):
            raise BadMessage(f"the feed has no keys for {table.label}. Read its changes.")
        connection, sent = self._source.connection, 0
        if (addresses := keys.addresses(connection, table, steps)) is None:
            return None
        rows = self._source.rows(table)
        for start in range(0, len(addresses), BATCH):
            for page in rows.pages_at(addresses[start : start + BATCH]):
                sent += len(page.rows)
                yield page
        yield from keys.gone_pages(connection, table, self._source.mask(table), steps)
        return sent

    def sum_keys(self, request: SumKeys) -> Generator[Reply, None, None]:
        table = self._table(request.entity)
        yield Done(bucket_sums=self._opening.sums(table, self._opening.compared(table), request.buckets))

    def list_keys(self, request: ListKeys) -> Generator[Reply, None, None]:
        table, connection = self._table(request.entity), self._source.connection
        columns = self._opening.compared(table)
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

    def _table(self, name: str) -> Table:
        if name not in self._opening.tables:
            raise BadMessage(f"table '{name[:130]}' is not in this round.")
        return self._opening.tables[name]


def _stream(connection: Connection, query: sql.Composed, params: Any) -> Generator[Any, None, None]:
    """Can be closed, which frees the connection for a rollback."""
    yield from RawCursor(connection).stream(query, params)
