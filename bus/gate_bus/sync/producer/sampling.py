"""A table's first rows, and more for the columns that are NULL in all of those."""

from collections.abc import Callable, Iterable, Sequence

from psycopg import sql

from gate.mask import copytext
from gate_bus.postgres.catalog import column_list

PASSES = 4  # each one after the first may scan the table


def sample(
    read: Callable[[sql.Composable], Iterable[str]], columns: Sequence[str], rows: int
) -> dict[str, list[str | None]]:
    """`read` gives the pages of COPY text for what follows FROM in a query."""
    values: dict[str, list[str | None]] = {name: [] for name in columns}
    condition: sql.Composable = sql.SQL("true")
    for _ in range(PASSES):
        pages = read(sql.SQL("WHERE {} LIMIT {}").format(condition, rows))
        first = "".join(page for index, page in enumerate(pages) if index == 0)
        for name, cells in zip(columns, copytext.columns(first, len(columns)), strict=True):
            values[name] += copytext.decode(cells)
        unseen = [name for name in columns if all(value is None for value in values[name])]
        if not first or not unseen:
            break
        condition = sql.SQL("num_nonnulls({}) > 0").format(column_list(unseen[:100]))
    return values
