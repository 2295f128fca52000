"""A read cut into shares of about equal effort: small tables whole, and large ones in ranges.

Effort is counted in bytes of a table, times a weight for its slowest mask.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from typing import NamedTuple

from psycopg import sql

from gate.mask.rules import is_packed
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.producer.reader import Reading
from gate_bus.sync.producer.subset.addresses import RowSet
from gate_bus.sync.producer.subset.search import all_of
from gate_bus.sync.producer.subset.subset import Piece, Subset
from gate_sql import queries

SQL = queries("jobs")

BY_COLUMN, BY_VALUE, FREE_TEXT = 1, 8, 32  # weights, as the time that masks of each kind take for a byte
SHARE = 16 * 2**20  # about a tenth of a second
LEAST = SHARE // 32  # what the statements around a share cost
WORTH_A_PROCESS = 8 * SHARE  # starting one takes about half as long
USUAL_ROW = 256  # bytes, in a table that was never analysed
SCANS_RANGES = 140_000  # the first version of Postgres that can


class Wanted(NamedTuple):
    """The rows of the subset that meet a condition, or without one, all of them."""

    reading: Reading
    where: sql.Composable | None = None


class Share(NamedTuple):
    reading: int  # its place in the read
    piece: Piece
    effort: float


class Size(NamedTuple):
    bytes: int  # with the values that are stored out of line
    blocks: int  # of the largest partition
    rows: float


class Cut(NamedTuple):
    """One table's pieces, which are made as they are asked for."""

    effort: float
    pieces: Iterable[tuple[Piece, float]]


class Division:
    """`processes` is how many the read is worth, up to `jobs`."""

    def __init__(self, subset: Subset, wanted: Sequence[Wanted], jobs: int) -> None:
        self._subset = subset
        cuts = list(map(self._cut, wanted, self._sizes(wanted))) if jobs > 1 and wanted else []
        effort = sum(cut.effort for cut in cuts)
        self.processes = max(1, min(jobs, int(effort // WORTH_A_PROCESS)))
        self._cuts = cuts or [self._uncut(one) for one in wanted]

    def shares(self) -> Iterator[Share]:
        for number, cut in enumerate(self._cuts):
            yield from (Share(number, piece, max(effort, LEAST)) for piece, effort in cut.pieces)

    def _cut(self, wanted: Wanted, size: Size) -> Cut:
        table, weight = wanted.reading.table, _weight(wanted.reading)
        effort = size.bytes * weight
        for_a_row = weight * (size.bytes / size.rows if size.rows > 0 else USUAL_ROW)
        if wanted.where is not None:
            # Nobody knows how many rows have changed. Counting them first pays where many would take long.
            is_risky = weight > BY_COLUMN and effort >= 2 * WORTH_A_PROCESS
            return (
                self._by_address(wanted, self._matching(wanted), for_a_row)
                if is_risky
                else self._uncut(wanted)
            )
        if self._subset.involves(table):
            return self._by_address(wanted, self._subset.choice.kept.of[table.label], for_a_row)
        return Cut(effort, self._by_blocks(wanted, size.blocks, effort))

    def _uncut(self, wanted: Wanted) -> Cut:
        return Cut(0, ((piece, 0) for piece in self._pieces(wanted)))

    def _pieces(self, wanted: Wanted) -> Iterator[Piece]:
        for piece in self._subset.pieces(wanted.reading.table):
            yield piece if wanted.where is None else piece._replace(where=all_of([piece.where, wanted.where]))

    def _by_blocks(self, wanted: Wanted, blocks: int, effort: float) -> Iterator[tuple[Piece, float]]:
        """A range of a partitioned table is those blocks of each partition."""
        whole, *more = pieces = list(self._pieces(wanted))
        # A plain scan is kinder to the source's cache, so it stays where ranges would not help.
        if self.processes == 1 or more or effort <= SHARE or not blocks:
            yield from ((piece, effort / len(pieces)) for piece in pieces)
            return
        is_recent = self._subset.connection.info.server_version >= SCANS_RANGES
        condition = sql.SQL(SQL["blocks" if is_recent else "blocks_by_address"])
        step = ceil(blocks / ceil(effort / SHARE))
        for start in range(0, blocks, step):
            end = min(start + step, blocks)
            yield (
                whole._replace(where=condition.format(start=start, end=end)),
                effort * (end - start) / blocks,
            )

    def _by_address(self, wanted: Wanted, rows: RowSet, for_a_row: float) -> Cut:
        def pieces() -> Iterator[tuple[Piece, float]]:
            for batch in rows.batches():
                step = len(batch) if self.processes == 1 else ceil(SHARE / for_a_row)
                for start in range(0, len(batch), step):
                    addresses = batch[start : start + step]
                    found = list(self._subset.pieces_at(wanted.reading.table, addresses))
                    yield from ((piece, len(addresses) * for_a_row / len(found)) for piece in found)

        return Cut(len(rows) * for_a_row, pieces())

    def _matching(self, wanted: Wanted) -> RowSet:
        rows = RowSet(self._subset.store)
        for piece in self._pieces(wanted):
            with database_errors(f"source: {piece.table.label}"):
                for addresses in self._subset.search.matching(piece.table, piece.where):
                    rows.add(addresses)
        return rows

    def _sizes(self, wanted: Sequence[Wanted]) -> Iterator[Size]:
        tables = [one.reading.table for one in wanted]
        found = self._subset.connection.execute(SQL["sizes"], [[part for t in tables for part in t.parts]])
        parts = {oid: Size(size or 0, blocks or 0, max(rows, 0)) for oid, size, blocks, rows in found}
        for table in tables:
            sizes, blocks, rows = zip(*(parts[part] for part in table.parts), strict=True)
            yield Size(sum(sizes), max(blocks), sum(rows))


def _weight(reading: Reading) -> int:
    table, rules = reading.table, reading.recipe.rules
    weights = [BY_COLUMN]
    for column in table.stored:
        rule = rules[column.name]
        if rule.mask in ("keep", "null", "constant") or (reading.only and column.name not in reading.only):
            continue
        if rule.mask in ("scrub", "json", "tsvector"):
            weights.append(FREE_TEXT)
        elif column.array or not is_packed(rule, column):
            weights.append(BY_VALUE)
    return max(weights)
