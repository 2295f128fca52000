"""The consumer's reads of its own database. Nothing here masks, so the target itself must be safe to read."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

import psycopg
from psycopg import sql
from pydantic import Field

from gate.mask.schema import ROW_CAP, Column, Table
from gate_agents.tools.base import Answer, Refusal, Setup, Tool
from gate_agents.tools.records import MOST_IN_CELL, records, value
from gate_bus.postgres import migrate
from gate_bus.postgres.catalog import Catalog, column_list, read_catalog, readable_tables, rows_of
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.errors import database_errors, describe
from gate_bus.sync.consumer.local.registry import Registry
from gate_sql import queries

SQL = queries("agent")
MOST_COLUMNS = 100


@contextmanager
def reading(setup: Setup) -> Iterator[tuple[Connection, Catalog]]:
    """A read-only transaction with a time limit. It is never committed, and its session ends with it."""
    with database_errors("target"), closing(connect(setup.option("target"), "target")) as connection:
        connection.execute("BEGIN READ ONLY")
        catalog = read_catalog(connection)
        refuse_unknown_rows(connection, catalog, setup)
        connection.execute(SQL["limit_time"], [str(min(int(setup.time_limit * 1000) + 1, 2**31 - 1))])
        yield connection, catalog


def refuse_unknown_rows(connection: Connection, catalog: Catalog, setup: Setup) -> None:
    """A database with rows and without gate's state may be the source, or a raw copy of it."""
    if setup.trust_target or migrate.version(connection, "gate"):
        return
    readable = readable_tables(connection)
    for name, table in catalog.items():
        if table.bytes and (name not in readable or _has_rows(connection, table)):
            raise Refusal(
                "target",
                f"the target has rows that gate did not put there, in {name}, so it may be the source. "
                "Point --target at an empty database, or pass --trust-target if they hold no personal data.",
            )


def _maybe_raw(connection: Connection, catalog: Catalog, setup: Setup) -> list[str]:
    """Readable tables with rows that no sync put there: part of a raw copy, or what --keep-local has kept."""
    if setup.trust_target or not migrate.version(connection, "gate"):
        return []
    filled = {entity for entity, _ in connection.execute(queries("target")["cursors"])}
    registry = Registry(connection)
    tables = (catalog[name] for name in readable_tables(connection) if name in catalog)
    return [
        table.label
        for table in tables
        if (registry.count_local(table) if table.label in filled else _has_rows(connection, table))
    ]


def _has_rows(connection: Connection, table: Table) -> bool:
    return bool(one(connection, sql.SQL("SELECT EXISTS (SELECT FROM {})").format(rows_of(table))))


class Watermark(Tool):
    """List the local tables, parents first, each with its highest id and its sync position. To get only
    new rows, send 'highest' as the request's 'after'."""

    def run(self, setup: Setup) -> Answer:
        tables = {}
        with reading(setup) as (connection, catalog):
            synced = migrate.version(connection, "gate")
            positions = dict(connection.execute(SQL["positions"])) if synced else {}
            readable = readable_tables(connection).keys() - _maybe_raw(connection, catalog, setup)
            for name, table in catalog.items():
                highest = _highest(connection, table) if table.key and name in readable else []
                tables[name] = {
                    "key": table.key,
                    "highest": highest if highest[1:] else next(iter(highest), None),
                    "parents": sorted({key.parent for key in table.foreign_keys}),
                    "sync": positions.get(name),
                }
        return {"tables": tables}


class QueryLocal(Tool):
    """Run one read-only SELECT on the local PostgreSQL database. It has a time limit, and gives at most
    200 rows."""

    sql: str = Field(min_length=1, max_length=20_000)

    def run(self, setup: Setup) -> Answer:
        statement = self.sql.rstrip("; \t\r\n")
        with reading(setup) as (connection, catalog):
            if reach := one(connection, SQL["reach"]):
                raise Refusal(
                    "target",
                    f"query_local is off, because SQL could reach beyond the target through {reach}. "
                    "Give --target a plain role without that.",
                )
            if raw := _maybe_raw(connection, catalog, setup):
                raise Refusal(
                    "target",
                    f"query_local is off, because gate did not put the rows in {', '.join(raw[:50])}. "
                    "Delete them, or pass --trust-target if they hold no personal data.",
                )
            columns = _columns(connection, statement, catalog)
            aliases = [f"c{number}" for number in range(len(columns))]
            query = sql.SQL(SQL["capped"]).format(
                cells=_each(f"pg_catalog.left({{}}::text, {MOST_IN_CELL + 1})", aliases),
                statement=sql.SQL(statement),
                aliases=column_list(aliases),
                limit=ROW_CAP + 1,
            )
            # The timer is armed before the statement starts, so no set_config() in it can stop it.
            # Binary results need the extended protocol, which takes one statement only.
            rows = connection.execute(query, binary=True).fetchall()
        names = [column.name for column in columns]
        names = [f"{name}#{index + 1}" if name in names[:index] else name for index, name in enumerate(names)]
        shown = records(names, [column.family for column in columns], rows[:ROW_CAP])
        return {"count": len(shown["rows"]), "more": len(rows) > len(shown["rows"])} | shown


def _highest(connection: Connection, table: Table) -> list[object]:
    query = sql.SQL(SQL["highest"]).format(
        texts=_each("{}::text", table.key),
        key=column_list(table.key),
        rows=rows_of(table),
        descending=_each("{} DESC", table.key),
    )
    cells = zip(one(connection, query) or (), table.key, strict=False)
    return [value(cell, table.column(name).family) for cell, name in cells]


def _each(template: str, names: Iterable[str]) -> sql.Composed:
    return sql.SQL(", ").join(sql.SQL(template).format(sql.Identifier(name)) for name in names)


def _columns(connection: Connection, statement: str, catalog: Catalog) -> list[Column]:
    """Postgres declares a cursor only for one whole query that writes nothing, and does not run it yet."""
    declare = "DECLARE shape NO SCROLL CURSOR FOR "
    try:
        with connection.transaction(force_rollback=True):  # undoes whatever planning has set
            connection.execute(declare + statement, binary=True)
            found = connection.pgconn.describe_portal(b"shape")
    except psycopg.Error as error:
        if not (error.sqlstate or "").startswith(("42", "0A", "3F")):
            raise
        raise Refusal("arguments", _advice(error, declare + statement, catalog)) from None
    if not 0 < found.nfields <= MOST_COLUMNS:
        raise Refusal("arguments", f"select from 1 to {MOST_COLUMNS} columns.")
    types = (psycopg.postgres.types.get(found.ftype(index)) for index in range(found.nfields))
    return [
        Column(
            (found.fname(index) or b"").decode(),
            base=type_.name if type_ and type_.oid == found.ftype(index) else "text",
        )
        for index, type_ in enumerate(types)
    ]


def _advice(error: psycopg.Error, statement: str, catalog: Catalog) -> str:
    """Enough to mend a typo, made only of the model's own words and of object names."""
    position = error.diag.statement_position
    near = f" at '{statement[int(position) - 1 :][:30]}'" if position else ""
    if isinstance(error, psycopg.errors.UndefinedTable):
        hint = f"Tables: {', '.join(list(catalog)[:50])}."
    elif isinstance(error, psycopg.errors.UndefinedColumn):
        words = set(re.findall(r"\w+", statement.lower()))
        used = (table for table in catalog.values() if table.name.lower() in words)
        hint = " ".join(f"{t.label} has {', '.join(column.name for column in t.columns)}." for t in used)
    else:
        hint = "Give one SELECT that writes nothing."
    return f"{describe(error)}{near}. {hint}".strip()
