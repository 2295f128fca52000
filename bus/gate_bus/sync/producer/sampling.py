"""Rows drawn from all over a table, and more for the columns that are blank in nearly all of those."""

from collections.abc import Callable, Iterable, Sequence
from zlib import crc32

from psycopg import sql

from gate.mask import copytext
from gate.mask.schema import Table
from gate_bus.postgres.catalog import passing_locks, pieces
from gate_bus.postgres.connection import Connection

Read = Callable[[Table, sql.Composable], Iterable[str]]  # pages of COPY text, given what follows FROM

DRAWN_FROM_BYTES = 32 * 2**20  # of a larger table, the first pass draws from this much of its blocks
KEPT_BYTES = 4 * 2**20  # of each pass, so that long documents cannot fill the memory
PASSES = 5  # each one after the first may scan the table
FEW = 20  # a column with fewer values than this in the sample is looked for in the rest of the table
PARTITIONS = 50  # a table that is read a partition at a time gives rows of at least this many
MOST_ARGUMENTS = 100  # of one Postgres function


def sample(
    connection: Connection, table: Table, read: Read, columns: Sequence[str], rows: int, sought: Iterable[str]
) -> dict[str, list[str | None]]:
    """`read` gives `columns`. The `sought` ones are those whose values are wanted however rare they are."""
    percent = min(100, 100 * DRAWN_FROM_BYTES / max(table.bytes, 1))
    scope = sql.SQL("TABLESAMPLE SYSTEM ({}) REPEATABLE (0)").format(percent)
    saw_every_block, rare = percent == 100, list(sought)
    lines: dict[str, None] = {}
    values: dict[str, list[str | None]] = {name: [] for name in columns}
    for _ in range(PASSES):
        drawn, is_cut = _draw(connection, table, read, scope, rows)
        text = "".join(f"{line}\n" for line in drawn if line not in lines)
        lines |= dict.fromkeys(drawn)
        for name, cells in zip(columns, copytext.columns(text, len(columns)), strict=True):
            values[name] += copytext.decode(cells)
        rare = [name for name in rare if sum(map(bool, values[name])) < FEW]
        if not rare or (saw_every_block and not is_cut):
            break
        filled = (
            sql.SQL("nullif({}::text, '')").format(sql.Identifier(name)) for name in rare[:MOST_ARGUMENTS]
        )
        scope = sql.SQL("WHERE num_nonnulls({}) > 0").format(sql.SQL(", ").join(filled))
        saw_every_block = len(rare) <= MOST_ARGUMENTS
    return values


def _draw(
    connection: Connection, table: Table, read: Read, scope: sql.Composable, rows: int
) -> tuple[list[str], bool]:
    """About `rows` lines, in an order that is arbitrary but repeats, and whether any were left behind."""
    parts = sorted(pieces(table), key=lambda piece: crc32(repr(piece.only_partition).encode()))
    share = max(rows // min(len(parts), PARTITIONS), 1)
    tail = sql.SQL("{} ORDER BY hashtid(ctid) LIMIT {}").format(scope, share)
    lines: list[str] = []
    size, is_cut = 0, False
    for piece in parts:
        before = len(lines)
        with passing_locks(connection):
            for page in read(piece, tail):
                if size < KEPT_BYTES:
                    lines += page.split("\n")[:-1]
                size += len(page)
        if len(lines) >= rows or size >= KEPT_BYTES:
            return lines, True
        is_cut |= len(lines) - before == share
    return lines, is_cut
