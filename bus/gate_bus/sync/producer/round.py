"""The producer's half of a round. Every answer comes from the same snapshot."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice
from tempfile import TemporaryFile
from typing import Any

from psycopg import RawCursor, sql

from gate.mask import copytext
from gate.mask.schema import Column, Table
from gate_bus.messages import (
    BadMessage,
    Done,
    KeyHashes,
    ListKeys,
    MaskedPage,
    Offer,
    Open,
    Opened,
    Read,
    Reply,
    SumKeys,
    spell,
)
from gate_bus.postgres.catalog import passing_locks, pieces, typed_rows
from gate_bus.postgres.connection import Connection
from gate_bus.sync import checksums
from gate_bus.sync.producer.cursor import Cursor, mode
from gate_bus.sync.producer.snapshot import SQL
from gate_bus.sync.producer.source import CheckedSource
from gate_bus.sync.sequences import sequence_states

LARGE = 4 * 2**20  # from this size on, building indexes after a load beats keeping them up
HASHES_A_PAGE = 20_000


class Round:
    def __init__(self, source: CheckedSource, request: Open) -> None:
        self._source, self._protocol = source, request.protocol
        wanted = set(source.tables if request.entities is None else request.entities)
        self._refuse_orphans([source.table(name) for name in sorted(wanted)])
        self._tables = {name: table for name, table in source.tables.items() if name in wanted}
        self._since = {name: Cursor.parse(request.cursors.get(name, "")) for name in self._tables}
        self._offers = [self._offer(table) for table in self._tables.values()]
        source.try_masks([offer.entity for offer in self._offers if offer.mode == "whole"])

    def opened(self, address: str) -> Opened:
        snapshot = self._source.snapshot
        opened = Opened(address=address, source=snapshot.identity, offers=self._offers)
        if self._protocol == 1:
            return opened
        sequences = sequence_states(snapshot.connection)
        return opened.model_copy(update={"xmax": spell(snapshot.xmax), "sequences": sequences})

    def read(self, request: Read) -> Generator[Reply, None, None]:
        sent, key_sums, row_sums = {}, {}, {}
        for name in [*request.whole, *request.changes]:
            table = self._table(name)
            sent[name] = 0
            for page in self._pages(table, self._changed(table) if name in request.changes else None):
                sent[name] += len(page.rows)
                yield page
        for name in request.changes:
            [key_sums[name]] = self._sums(self._table(name), self._table(name).key)
        for name in request.check:
            [row_sums[name]] = self._sums(self._table(name), sorted(c.name for c in self._table(name).stored))
        yield Done(sent=sent, key_sums=key_sums, row_sums=row_sums)

    def sum_keys(self, request: SumKeys) -> Generator[Reply, None, None]:
        table = self._table(request.entity)
        yield Done(bucket_sums=self._sums(table, table.key, request.buckets))

    def list_keys(self, request: ListKeys) -> Generator[Reply, None, None]:
        table = self._table(request.entity)
        connection = self._source.connection
        hashed = checksums.row_hash(connection, list(map(table.column, table.key)))
        for part in self._masked(table, table.key):
            query = sql.SQL("SELECT {} FROM {} WHERE {} = ANY ({}::bigint[])").format(
                hashed, part.source, checksums.bucket(hashed, request.buckets), request.wanted
            )
            with passing_locks(connection), closing(_stream(connection, query, part.params)) as rows:
                while hashes := [spell(number) for (number,) in islice(rows, HASHES_A_PAGE)]:
                    yield KeyHashes(hashes=hashes)
        yield Done()

    def _pages(
        self, table: Table, tail: sql.Composable | None = None, only: Sequence[str] = (), rows: int = 0
    ) -> Iterator[MaskedPage]:
        for piece in pieces(table):
            with (
                passing_locks(self._source.connection),
                closing(self._source.pages(piece, tail, only, rows)) as pages,
            ):
                yield from (page for page in pages if page.rows)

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
        cursor = self._source.cursor(table)
        return Offer(
            entity=table.label,
            columns={column.name: column.type for column in table.columns},
            generated=[column.name for column in table.columns if column.generated],
            not_null=[column.name for column in table.columns if column.not_null],
            key=list(table.key),
            mode=mode(self._since[table.label], cursor, self._source.snapshot.xmax),
            cursor=str(cursor),
            large=table.bytes >= LARGE,
            partitions=[part.label for part in table.partitions] if self._protocol > 1 else [],
        )

    def _changed(self, table: Table) -> sql.Composable:
        if not (since := self._since[table.label]):
            raise BadMessage(f"there is no cursor for {table.label}. Read it whole.")
        return sql.SQL(SQL["changed"]).format(xid=str(since.xmin % 2**32))

    def _sums(self, table: Table, columns: Sequence[str], buckets: int = 1) -> list[str]:
        parts = self._masked(table, columns)
        return checksums.sums(self._source.connection, parts, list(map(table.column, columns)), buckets)

    def _masked(self, table: Table, columns: Sequence[str]) -> Iterator[checksums.Rows]:
        """The columns as the target holds them, for Postgres to hash. No checksum is ever of a raw value."""
        changes = self._source.mask(table).changes
        if not any(map(changes, columns)):
            yield from checksums.stored_rows(table)
            return
        # A kept cell is already spelt as Postgres would, and a NOT VALID domain might not take it again.
        typed = [table.column(name) if changes(name) else Column(name) for name in columns]
        # The connection is busy until the last page is out, so the pages wait in a file. They are masked.
        with TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
            for page in self._pages(table, only=columns, rows=HASHES_A_PAGE):
                spool.write(page.text)
            spool.seek(0)
            while lines := spool.readlines(2**21):
                cells = copytext.columns("".join(lines), len(columns))
                values = [copytext.array_literal(copytext.decode(column)) for column in cells]
                yield checksums.Rows(typed_rows(typed), values)


def _stream(connection: Connection, query: sql.Composed, params: Any) -> Generator[Any, None, None]:
    """Can be closed, which frees the connection for a rollback."""
    yield from RawCursor(connection).stream(query, params)
