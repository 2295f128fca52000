"""The one place where the producer holds raw rows. Only masked pages come out."""

from collections.abc import Generator, Sequence

from psycopg import sql

from gate.mask import copytext
from gate.mask.schema import Table
from gate.mask.table import TableMask
from gate_bus.messages import MaskedPage
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.copy_out import copy_out


def masked_pages(
    connection: Connection,
    table: Table,
    mask: TableMask,
    page_rows: int,
    tail: sql.Composable | None = None,
    only: Sequence[str] = (),
) -> Generator[MaskedPage, None, None]:
    """`tail` is what follows FROM in the query. `only` picks columns. No rows make one empty page."""
    columns = [table.column(name) for name in only] or table.stored
    names = [column.name for column in columns]
    families = [column.family + "[]" * column.array for column in columns]
    changed = [index for index, name in enumerate(names) if mask.changes(name)]
    for raw in copy_out(connection, table, names, page_rows, tail):
        if not changed:
            rows = raw.split("\n")[:-1]
        else:
            cells = copytext.columns(raw, len(names))
            masked = mask.apply({names[index]: copytext.decode(cells[index]) for index in changed})
            for index in changed:
                cells[index] = copytext.encode(masked[names[index]])
            rows = copytext.lines(cells)
        yield MaskedPage(entity=table.label, columns=names, families=families, key=list(table.key), rows=rows)
