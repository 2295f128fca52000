"""One table's rows in one snapshot, as they cross: only those of the subset, and masked."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from tempfile import TemporaryFile

from psycopg import sql

from gate.mask import copytext
from gate.mask.schema import Column, Table
from gate.mask.table import TableMask
from gate_bus.messages import MaskedPage
from gate_bus.postgres.catalog import column_list, passing_locks, rows_of, typed_rows
from gate_bus.sync import checksums
from gate_bus.sync.producer.reader import masked_pages
from gate_bus.sync.producer.subset.addresses import ADDRESS_COLUMNS, Address
from gate_bus.sync.producer.subset.search import TRUE, all_of
from gate_bus.sync.producer.subset.subset import Piece, Subset, Test

SPOOLED_ROWS = 20_000
SPOOLED_BYTES = 2**21  # hashed in one statement


class TableRows:
    def __init__(self, table: Table, mask: TableMask, subset: Subset, page_rows: int) -> None:
        self.table, self._mask, self._subset, self._page_rows = table, mask, subset, page_rows

    def pages(self, where: sql.Composable = TRUE) -> Iterator[MaskedPage]:
        """Here and below, no page is empty."""
        for piece in self._subset.pieces(self.table):
            yield from self._read(piece._replace(where=all_of([piece.where, where])), self._page_rows)

    def pages_at(self, addresses: Iterable[Address]) -> Iterator[MaskedPage]:
        """The `addresses` must have come from `hashable`."""
        for piece in self._subset.pieces_at(self.table, addresses):
            yield from self._read(piece, self._page_rows)

    def window(self, test: Test, order: Sequence[str], skip: int, count: int) -> Iterator[MaskedPage]:
        """Up to `count` rows that pass the test: the first by `order`, or else as stored and after `skip`."""
        tail = sql.SQL("ORDER BY {}").format(column_list(order or [c.name for c in ADDRESS_COLUMNS]))
        if self._subset.involves(self.table):
            for piece in self._subset.window(self.table, test, order, skip, count):
                yield from self._read(piece, count, tail)
        else:
            tail = sql.SQL("{} OFFSET {} LIMIT {}").format(tail, skip, count)
            yield from self._read(Piece(self.table, test(())), count, tail)

    def hashable(self, names: Sequence[str], addressed: bool = False) -> Iterator[checksums.Rows]:
        """The columns as the target holds them, for Postgres to hash. No checksum is ever of a raw value."""
        extra = ADDRESS_COLUMNS if addressed else ()
        selected = [*names, *(column.name for column in extra)]
        if not any(map(self._mask.changes, names)):
            yield from (
                checksums.Rows(_projected(piece, selected)) for piece in self._subset.pieces(self.table)
            )
            return
        # A kept cell is already spelt as Postgres would, and a NOT VALID domain might not take it again.
        typed = [self.table.column(name) if self._mask.changes(name) else Column(name) for name in names]
        # The connection is busy until the last page is out, so the pages wait in a file. They are masked.
        with TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
            for piece in self._subset.pieces(self.table):
                widened = piece._replace(table=replace(piece.table, columns=piece.table.columns + extra))
                spool.writelines(page.text for page in self._read(widened, SPOOLED_ROWS, only=selected))
            spool.seek(0)
            while lines := spool.readlines(SPOOLED_BYTES):
                cells = copytext.columns("".join(lines), len(selected))
                values = [copytext.array_literal(copytext.decode(column)) for column in cells]
                yield checksums.Rows(typed_rows([*typed, *extra]), values)

    def _read(
        self, piece: Piece, rows: int, tail: sql.Composable | None = None, only: Sequence[str] = ()
    ) -> Iterator[MaskedPage]:
        connection = self._subset.connection
        tail = sql.SQL("WHERE {} {}").format(piece.where, tail or sql.SQL(""))
        pages = masked_pages(connection, piece.table, self._mask, rows, tail, only)
        with passing_locks(connection), closing(pages):
            yield from (_with_nulls(page, piece.cleared) for page in pages if page.rows)


def _projected(piece: Piece, names: Sequence[str]) -> sql.Composable:
    columns = (
        sql.SQL("CASE WHEN false THEN {0} END AS {0}" if name in piece.cleared else "{0}").format(
            sql.Identifier(name)
        )
        for name in names
    )
    template = sql.SQL("(SELECT {} FROM {} WHERE {}) AS piece")
    return template.format(sql.SQL(", ").join(columns), rows_of(piece.table), piece.where)


def _with_nulls(page: MaskedPage, cleared: Sequence[str]) -> MaskedPage:
    """After the masks, which must judge a row as the source has it."""
    if not cleared:
        return page
    cells = copytext.columns(page.text, len(page.columns))
    nulls = [copytext.NULL] * len(page.rows)
    columns = [nulls if name in cleared else column for name, column in zip(page.columns, cells, strict=True)]
    return page.model_copy(update={"rows": copytext.lines(columns)})
