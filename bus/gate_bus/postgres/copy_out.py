"""A table streamed as pages of COPY text, bounded in rows and in bytes."""

import selectors
from collections.abc import Generator, Sequence

from psycopg import errors, pq, sql

from gate.errors import JobError
from gate.mask.schema import Table
from gate_bus.messages import PAGE_BYTES
from gate_bus.postgres.catalog import rows_of
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import database_errors

ROW_BYTES = 120 * 2**20  # with JSON's escapes it must stay under jsonb's 256 MiB


def copy_out(
    connection: Connection,
    table: Table,
    columns: Sequence[str | sql.Composable],
    page_rows: int,
    tail: sql.Composable | None = None,
    place: str = "source",
) -> Generator[str, None, None]:
    """`columns` are names or expressions. `tail` is what follows FROM. No rows make one empty page."""
    selected = (sql.Identifier(column) if isinstance(column, str) else column for column in columns)
    query = sql.SQL("COPY (SELECT {} FROM {} {}) TO STDOUT").format(
        sql.SQL(", ").join(selected), rows_of(table), tail or sql.SQL("")
    )
    # Straight from libpq: psycopg's own loop costs more for each row than masking it does.
    link = connection.pgconn
    with (
        database_errors(f"{place}: {table.label}"),
        connection.cursor().copy(query),
        selectors.DefaultSelector() as selector,
    ):
        selector.register(link.socket, selectors.EVENT_READ)
        page, rows, first = bytearray(), 0, True
        while True:
            size, row = link.get_copy_data(1)
            if size > ROW_BYTES:
                raise JobError(f"{table.label} has a row of over {ROW_BYTES >> 20} MiB. Skip the table.")
            if size > 0:
                page += row
                rows += 1
                if rows == page_rows or len(page) >= PAGE_BYTES:
                    yield page.decode()
                    page, rows, first = bytearray(), 0, False
            elif size == 0:
                selector.select()
                link.consume_input()
            else:
                break
        for result in list(iter(link.get_result, None)):
            if result.status != pq.ExecStatus.COMMAND_OK:
                raise errors.error_from_result(result)
    if rows or first:
        yield page.decode()
