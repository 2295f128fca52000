"""The one place where raw rows become pages. Only masked pages come out."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from psycopg import sql

from gate.mask import copytext
from gate.mask.schema import Table
from gate.mask.table import Recipe, TableMask
from gate_bus.messages import MaskedPage
from gate_bus.postgres.catalog import passing_locks
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.copy_out import copy_out
from gate_bus.sync.producer.subset.addresses import ADDRESS_COLUMNS
from gate_bus.sync.producer.subset.subset import Piece
from gate_bus.sync.producer.vectors import Cells, with_vectors


class Reading(NamedTuple):
    """How a table's rows become pages. It is plain data, so a worker can be given it."""

    recipe: Recipe
    page_rows: int
    only: Sequence[str] = ()  # picks columns, which may be those of a row's address

    @property
    def table(self) -> Table:
        return self.recipe.table


class Reader:
    """Reads pieces of tables. It keeps the last table's mask, which remembers values from page to page."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._last: tuple[Recipe, TableMask] | None = None

    def mask(self, recipe: Recipe) -> TableMask:
        if not self._last or self._last[0] is not recipe:
            self._last = recipe, TableMask(*recipe)
        return self._last[1]

    def pages(
        self, reading: Reading, piece: Piece, tail: sql.Composable | None = None
    ) -> Generator[MaskedPage, None, None]:
        """`tail` follows the piece's condition. No page is empty."""
        table, mask = piece.table, self.mask(reading.recipe)
        if reading.only:
            table = replace(table, columns=table.columns + ADDRESS_COLUMNS)
        tail = sql.SQL("WHERE {} {}").format(piece.where, tail or sql.SQL(""))
        pages = masked_pages(self._connection, table, mask, reading.page_rows, tail, reading.only)
        with passing_locks(self._connection), closing(pages):
            yield from (_with_nulls(page, piece.cleared) for page in pages if page.rows)


def masked_pages(
    connection: Connection,
    table: Table,
    mask: TableMask,
    page_rows: int,
    tail: sql.Composable | None = None,
    only: Sequence[str] = (),
) -> Generator[MaskedPage, None, None]:
    """`tail` is what follows FROM in the query. `only` picks columns. No rows make one empty page."""
    empty = empty_page(table, only)
    with closing(_masked_rows(connection, table, mask, page_rows, tail, empty.columns)) as pages:
        for rows in pages:
            yield empty.model_copy(update={"rows": rows})


def empty_page(table: Table, only: Sequence[str] = ()) -> MaskedPage:
    columns = [table.column(name) for name in only] or table.stored
    names = [column.name for column in columns]
    families = [column.family + "[]" * column.array for column in columns]
    return MaskedPage(entity=table.label, columns=names, families=families, key=list(table.key), rows=[])


def _masked_rows(
    connection: Connection,
    table: Table,
    mask: TableMask,
    page_rows: int,
    tail: sql.Composable | None,
    names: Sequence[str],
) -> Generator[list[str], None, None]:
    inputs = mask.inputs(names)
    read = list(dict.fromkeys([*names, *inputs]))
    expressions = mask.context.expressions
    conditions = {name: text for name, text in mask.context.conditions.items() if name in inputs}
    tests = list(dict.fromkeys(conditions.values()))
    selected = [
        *(sql.SQL(expressions[name]) if name in expressions else name for name in read),
        *(sql.SQL("({}) IS TRUE").format(sql.SQL(test)) for test in tests),
    ]
    stored = [column.name for column in table.stored if column.name in read]
    vectors = {name: rule for name, rule in mask.rules.items() if rule.mask == "tsvector" and name in names}

    def masked(raw: str) -> Cells:
        columns = copytext.columns(raw, len(selected))
        cells = dict(zip(read, columns[: len(read)], strict=True))
        answers = [[cell == "t" for cell in column] for column in columns[len(read) :]]
        stays = {name: answers[tests.index(text)] for name, text in conditions.items()}
        results = mask.apply({name: copytext.decode(cells[name]) for name in inputs}, stays)
        return {name: copytext.encode(results[name]) if name in results else cells[name] for name in stored}

    with closing(copy_out(connection, table, selected, page_rows, tail)) as raws:
        if not inputs:
            yield from (raw.split("\n")[:-1] for raw in raws)
            return
        pages = with_vectors(connection, table, vectors, map(masked, raws)) if vectors else map(masked, raws)
        yield from (copytext.lines([cells[name] for name in names]) for cells in pages)


def _with_nulls(page: MaskedPage, cleared: Sequence[str]) -> MaskedPage:
    """After the masks, which must judge a row as the source has it."""
    if not cleared:
        return page
    cells = copytext.columns(page.text, len(page.columns))
    nulls = [copytext.NULL] * len(page.rows)
    columns = [nulls if name in cleared else column for name, column in zip(page.columns, cells, strict=True)]
    return page.model_copy(update={"rows": copytext.lines(columns)})
