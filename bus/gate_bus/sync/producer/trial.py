"""Masked samples tried against their types, domains and CHECKs, in the source and without writing to it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from psycopg import RawCursor, sql

from gate.errors import JobError
from gate.mask import copytext
from gate.mask.document import Path, covers, is_document, paths_in
from gate.mask.fpe import Unmaskable
from gate.mask.policy import Rule, path_steps
from gate.mask.schema import Check, Table
from gate.mask.table import TableMask
from gate_bus.postgres.catalog import typed_rows
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import Interrupted, database_errors
from gate_bus.sync.producer import sampling
from gate_bus.sync.producer.reader import masked_pages
from gate_sql import queries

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
    except Unmaskable:  # find out by which mask
        for name in changed:
            try:
                _sample(connection, table, mask, [name])
            except Unmaskable as error:
                yield name, f"cannot be masked: {str(error).rpartition(f'.{name}: ')[2]}"
        return
    for name in changed:
        for path in rules[name].paths or () if any(sample[name]) else ():
            if not _path_occurs(connection, table, mask, name, path_steps(path)):
                yield name, f"has no document with the path '{path}'. Mend the path, or remove it."
    refused = set()
    for name in changed:
        values = [rules[name].value] if rules[name].mask == "constant" else sample[name]
        if not _holds(connection, table, {name: values}, "true"):
            refused.add(name)
            yield (
                name,
                f"is {table.column(name).type}, which refuses what mask '{rules[name].mask}' gives. {ADVICE}",
            )
    for check in [*table.checks, *_conditions(connection, table)]:
        masked = [name for name in check.columns if name in changed]
        if masked and sample.keys() >= set(check.columns) and refused.isdisjoint(check.columns):
            if _holds(connection, table, {name: sample[name] for name in check.columns}, check.expression):
                continue
            for name in masked:
                yield name, f"fails {check.name} under mask '{rules[name].mask}'. {ADVICE}"


def _path_occurs(connection: Connection, table: Table, mask: TableMask, name: str, steps: Path) -> bool:
    """Looks at rows that mention the path's keys, so that a rare path is found too."""
    mentions = sql.SQL("strpos({}::text, {}) > 0")
    keys = (step for step in steps if step.isascii() and step.isidentifier())
    tests = [sql.SQL("true"), *(mentions.format(sql.Identifier(name), key) for key in keys)]
    tail = sql.SQL("WHERE {} LIMIT {}").format(sql.SQL(" AND ").join(tests), SAMPLE)
    found = False
    for page in masked_pages(connection, table, mask, SAMPLE, tail, [name]):
        for value in filter(None, copytext.decode(page.rows)):
            for text in filter(
                is_document, copytext.array_elements(value) if table.column(name).array else [value]
            ):
                found |= any(covers(steps, path) for path in paths_in(text))
    return found


def _conditions(connection: Connection, table: Table) -> Iterator[Check]:
    for name, expression in connection.execute(queries("source")["conditions"], {"table": table.oid}):
        named = (c.name for c in table.stored if re.search(rf"(?<!\w){re.escape(c.name)}(?!\w)", expression))
        yield Check(name, tuple(named), expression)


def _sample(
    connection: Connection, table: Table, mask: TableMask, only: Sequence[str] = ()
) -> dict[str, list[str | None]]:
    def read(tail: sql.Composable) -> Iterator[str]:
        return (page.text for page in masked_pages(connection, table, mask, SAMPLE, tail, only))

    with connection.transaction():
        return sampling.sample(read, only or [column.name for column in table.stored], SAMPLE)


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
