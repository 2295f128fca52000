"""One table's rows in one snapshot, as they cross: only those of the subset, and masked."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from tempfile import TemporaryFile

from psycopg import sql

from gate.mask import copytext
from gate.mask.schema import Column
from gate_bus.messages import MaskedPage
from gate_bus.postgres.catalog import column_list, rows_of, typed_rows
from gate_bus.sync import checksums
from gate_bus.sync.producer.jobs.crew import Crew
from gate_bus.sync.producer.jobs.shares import Wanted
from gate_bus.sync.producer.reader import Reader, Reading
from gate_bus.sync.producer.subset.addresses import ADDRESS_COLUMNS, Address
from gate_bus.sync.producer.subset.subset import Piece, Subset, Test

SPOOLED_ROWS = 20_000
SPOOLED_BYTES = 2**21  # hashed in one statement


class TableRows:
    def __init__(self, reading: Reading, subset: Subset, crew: Crew) -> None:
        self.table, self._reading, self._subset, self._crew = reading.table, reading, subset, crew
        self._reader = Reader(subset.connection)

    def pages(self, where: sql.Composable | None = None) -> Iterator[MaskedPage]:
        """Here and below, no page is empty."""
        return self._crew.pages(self._subset, [Wanted(self._reading, where)])

    def pages_at(self, addresses: Iterable[Address]) -> Iterator[MaskedPage]:
        """The `addresses` must have come from `hashable`."""
        for piece in self._subset.pieces_at(self.table, addresses):
            yield from self._reader.pages(self._reading, piece)

    def window(self, test: Test, order: Sequence[str], skip: int, count: int) -> Iterator[MaskedPage]:
        """Up to `count` rows that pass the test: the first by `order`, or else as stored and after `skip`."""
        reading = self._reading._replace(page_rows=count)
        tail = sql.SQL("ORDER BY {}").format(column_list(order or [c.name for c in ADDRESS_COLUMNS]))
        if self._subset.involves(self.table):
            for piece in self._subset.window(self.table, test, order, skip, count):
                yield from self._reader.pages(reading, piece, tail)
        else:
            tail = sql.SQL("{} OFFSET {} LIMIT {}").format(tail, skip, count)
            yield from self._reader.pages(reading, Piece(self.table, test(())), tail)

    def hashable(self, names: Sequence[str], addressed: bool = False) -> Iterator[checksums.Rows]:
        """The columns as the target holds them, for Postgres to hash. No checksum is ever of a raw value."""
        extra = ADDRESS_COLUMNS if addressed else ()
        selected = [*names, *(column.name for column in extra)]
        masked = {name for name in names if self._reading.recipe.rules[name].mask != "keep"}
        if not masked:
            yield from (
                checksums.Rows(_projected(piece, selected)) for piece in self._subset.pieces(self.table)
            )
            return
        # A kept cell is already spelt as Postgres would, and a NOT VALID domain might not take it again.
        typed = [self.table.column(name) if name in masked else Column(name) for name in names]
        reading = self._reading._replace(page_rows=SPOOLED_ROWS, only=selected)
        # The connection is busy until the last page is out, so the pages wait in a file. They are masked.
        with TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
            with closing(self._crew.pages(self._subset, [Wanted(reading)])) as pages:
                spool.writelines(page.text for page in pages)
            spool.seek(0)
            while lines := spool.readlines(SPOOLED_BYTES):
                cells = copytext.columns("".join(lines), len(selected))
                values = [copytext.array_literal(copytext.decode(column)) for column in cells]
                yield checksums.Rows(typed_rows([*typed, *extra]), values)


def _projected(piece: Piece, names: Sequence[str]) -> sql.Composable:
    columns = (
        sql.SQL("CASE WHEN false THEN {0} END AS {0}" if name in piece.cleared else "{0}").format(
            sql.Identifier(name)
        )
        for name in names
    )
    template = sql.SQL("(SELECT {} FROM {} WHERE {}) AS piece")
    return template.format(sql.SQL(", ").join(columns), rows_of(piece.table), piece.where)
