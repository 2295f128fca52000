"""Masked samples tried against their types, domains and CHECKs, in the source and without writing to it."""

from collections.abc import Iterator, Mapping, Sequence

from psycopg import RawCursor, sql

from gate import copytext
from gate.errors import JobError
from gate.mask.table import TableMask
from gate.policy import Rule
from gate.schema import Table
from gate_agents.producer.reader import masked_pages
from gate_bus.catalog import typed_rows
from gate_bus.connection import Connection, Interrupted, database_errors

SAMPLE = 500
ADVICE = "Use 'fpe', which keeps the format, or a 'constant' that passes."


def failures(
    connection: Connection, table: Table, rules: Mapping[str, Rule], mask: TableMask
) -> Iterator[tuple[str, str]]:
    """Each column whose masked values would not load, and why."""
    changed = [column.name for column in table.stored if mask.changes(column.name)]
    if not changed:
        return
    try:
        sample = _sample(connection, table, mask)
    except JobError:  # a mask refuses some value; find out which
        for name in changed:
            try:
                _sample(connection, table, mask, [name])
            except JobError as error:
                yield name, f"cannot be masked: {str(error).rpartition(f'.{name}: ')[2]}"
        return
    refused = set()
    for name in changed:
        values = [rules[name].value] if rules[name].mask == "constant" else sample[name]
        if not _holds(connection, table, {name: values}, "true"):
            refused.add(name)
            yield (
                name,
                f"is {table.column(name).type}, which refuses what mask '{rules[name].mask}' gives. {ADVICE}",
            )
    for check in table.checks:
        masked = [name for name in check.columns if name in changed]
        if masked and sample.keys() >= set(check.columns) and refused.isdisjoint(check.columns):
            if _holds(connection, table, {name: sample[name] for name in check.columns}, check.expression):
                continue
            for name in masked:
                yield name, f"fails CHECK {check.name} under mask '{rules[name].mask}'. {ADVICE}"


def _sample(
    connection: Connection, table: Table, mask: TableMask, only: Sequence[str] = ()
) -> dict[str, copytext.Values]:
    names = only or [column.name for column in table.stored]
    with connection.transaction():
        pages = masked_pages(connection, table, mask, SAMPLE, sql.SQL(f"LIMIT {SAMPLE}"), only)
        first = [page.text for index, page in enumerate(pages) if index == 0]
    return dict(zip(names, map(copytext.decode, copytext.columns("".join(first), len(names))), strict=True))


def _holds(
    connection: Connection, table: Table, values: Mapping[str, copytext.Values], condition: str
) -> bool:
    # Counting whole rows makes Postgres perform every cast.
    query = sql.SQL("SELECT bool_and(({}) IS NOT FALSE), count(ROW(typed.*)::text) FROM {}").format(
        sql.SQL(condition), typed_rows(map(table.column, values))
    )
    try:
        with database_errors("source"), connection.transaction():
            [(passed, _)] = RawCursor(connection).execute(
                query, list(map(copytext.array_literal, values.values()))
            )
    except Interrupted:
        raise
    except JobError:
        return False
    return passed is not False
