"""What a database holds, read from pg_catalog. The producer, the consumer and the audit read it alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from psycopg import sql

from gate.mask.schema import (
    Check,
    Column,
    ColumnId,
    ForeignKey,
    Partition,
    Table,
    label,
    links,
    merge_groups,
    parents_first,
)
from gate_bus.postgres.connection import Connection
from gate_sql import queries

SQL = queries("catalog")
Catalog = dict[str, Table]  # by label, parents first

# A statement locks every partition and each of its indexes, and a server has room for about 6,400 locks.
MANY_PARTITIONS = 200


def read_catalog(connection: Connection) -> Catalog:
    with connection.transaction(force_rollback=True):
        # Types and functions then come with their schema, whatever the role's own path is.
        connection.execute("SET LOCAL search_path = pg_catalog")
        tables = [
            Table(schema, name, (), oid=oid, partitioned=partitioned, parts=tuple(parts), bytes=size)
            for oid, schema, name, partitioned, parts, size, _ in connection.execute(SQL["tables"])
        ]
        roots = {part: table for table in tables for part in table.parts}

        def by_root(query: str, oids: Iterable[int]) -> dict[int, list[Any]]:
            rows = defaultdict(list)
            for row in connection.execute(SQL[query], [list(oids)]):
                rows[roots[row[0]].oid].append(row)
            return rows

        columns = by_root("columns", (table.oid for table in tables))
        indexes, constraints = by_root("unique_indexes", roots), by_root("constraints", roots)
        partitions = by_root("partitions", roots)
    tables = [_with_partitions(table, partitions[table.oid]) for table in tables]
    tables = [_with_columns(table, columns[table.oid], indexes[table.oid]) for table in tables]
    tables = [_with_constraints(table, constraints[table.oid], roots) for table in tables]
    return {table.label: table for table in parents_first(with_links(tables))}


def readable_tables(connection: Connection) -> dict[str, sql.Identifier]:
    rows = connection.execute(SQL["tables"])
    return {label(schema, name): sql.Identifier(schema, name) for _, schema, name, *_, may in rows if may}


def denials(connection: Connection, tables: Iterable[Table], *privileges: str) -> Iterator[tuple[Table, str]]:
    """Tables that the role cannot fully use, each with the reason and the statement that mends it."""
    by_oid = {table.oid: table for table in tables}
    for oid, grant in connection.execute(
        SQL["access"], {"tables": list(by_oid), "privileges": list(privileges)}
    ):
        yield by_oid[oid], f"is closed to role {connection.info.user}. Run: {grant};"
    for oid, grant in connection.execute(SQL["hidden_rows"], [list(by_oid)]):
        yield by_oid[oid], f"has row-level security, which would hide rows. Run: {grant};"


def name_of(table: Table) -> sql.Identifier:
    return sql.Identifier(table.schema, table.name)


def rows_of(table: Table) -> sql.Composable:
    """For FROM: all of its partitions, and none of its inheritance children."""
    if part := table.only_partition:
        return sql.Identifier(part.schema, part.name)
    return name_of(table) if table.partitioned else sql.SQL("ONLY {}").format(name_of(table))


def pieces(table: Table, privilege: str = "SELECT") -> list[Table]:
    """The table, or else each of its partitions, if one statement over them all would take too many locks."""
    needed = {"SELECT", privilege}
    if len(table.partitions) <= MANY_PARTITIONS or not all(
        needed <= set(p.privileges) for p in table.partitions
    ):
        return [table]
    return [replace(table, only_partition=partition) for partition in table.partitions]


def passing_locks(connection: Connection) -> AbstractContextManager[object]:
    """For reads: the locks that the block takes, on every index too, are given up when it ends."""
    return connection.transaction(force_rollback=True)


def column_list(names: Iterable[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, names))


def typed_rows(columns: Iterable[Column]) -> sql.Composed:
    """For FROM: one text array a column, passed as $1, $2 and so on, in the columns' names and types."""
    arrays, casts, names = [], [], []
    for number, column in enumerate(columns, 1):
        arrays.append(sql.SQL(f"unnest(${number}::text[])"))
        casts.append(sql.SQL("{0}::{1} AS {0}").format(sql.Identifier(column.name), sql.SQL(column.type)))
        names.append(column.name)
    comma = sql.SQL(", ")
    template = sql.SQL("(SELECT {} FROM ROWS FROM ({}) AS given ({}) OFFSET 0) AS typed")
    return template.format(comma.join(casts), comma.join(arrays), column_list(names))


def _with_partitions(table: Table, rows: list[Any]) -> Table:
    return replace(
        table, partitions=tuple(Partition(schema, name, tuple(may)) for _, schema, name, may in rows)
    )


def _with_columns(table: Table, rows: list[Any], indexes: list[Any]) -> Table:
    computed = {name for *_, in_expressions, _ in indexes for name in in_expressions}
    unique = computed | {name for _, _, plain, *_ in indexes for name in plain}
    one_null = {name for _, _, plain, _, nulls_collide in indexes if nulls_collide for name in plain}
    columns = tuple(
        Column(
            name,
            type_,
            base,
            length,
            array,
            not_null,
            generated,
            unique=name in unique,
            caseless=name in computed or base == "citext" or bool(collation),
            nulls_collide=name in one_null,
            labels=tuple(labels),
            position=place,
            collation=collation,
            digits=digits,
        )
        for _, name, type_, base, length, array, not_null, generated, labels, place, collation, digits in rows
    )
    sound = {column.name for column in columns if column.not_null and not column.generated}
    keys = (
        plain for oid, total, plain, *_ in indexes if oid == table.oid and total and sound.issuperset(plain)
    )
    sets = dict.fromkeys((*plain, *in_expressions) for _, _, plain, in_expressions, _ in indexes)
    return replace(table, columns=columns, key=tuple(next(keys, ())), unique_sets=tuple(sets))


def _with_constraints(table: Table, rows: list[Any], roots: dict[int, Table]) -> Table:
    keys = (
        ForeignKey(tuple(columns), roots[parent].label, tuple(parent_columns))
        for _, _, parent, _, columns, parent_columns in rows
        if parent in roots
    )
    checks = (
        Check(f"CHECK {name}", tuple(columns), expression)
        for oid, name, _, expression, columns, _ in rows
        if expression and oid == table.oid
    )
    return replace(table, foreign_keys=tuple(dict.fromkeys(keys)), checks=tuple(checks))


def with_links(tables: list[Table], more: Iterable[tuple[ColumnId, ColumnId]] = ()) -> list[Table]:
    """Both ends of a foreign key must get equal masked values, so both take the narrowest length."""
    columns = {(table.label, column.name): column for table in tables for column in table.columns}
    for place, group in merge_groups([*links(tables), *more]).items():
        length = min(filter(None, (columns[other].length for other in group)), default=None)
        columns[place] = replace(columns[place], linked=True, length=length)
    return [replace(t, columns=tuple(columns[t.label, column.name] for column in t.columns)) for t in tables]
