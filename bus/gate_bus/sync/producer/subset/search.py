"""The SQL that finds rows. Postgres makes every test and join, and only addresses come back."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Literal

from psycopg import RawServerCursor, sql

from gate.mask.key import Key
from gate.mask.schema import Column, Table, label
from gate.mask.subset import Pick
from gate_bus.postgres.catalog import Catalog, column_list, passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.sync.producer.subset.addresses import ADDRESS_SQL, BATCH, Address, stretches
from gate_bus.sync.producer.subset.links import Link
from gate_sql import queries

SQL = queries("subset")
TRUE = sql.SQL("true")
FEW = 100  # rows, for which a statement costs more than its join does
KEY_FAMILIES = ("integer", "text", "uuid")
HASHES = 2**64  # half of them are negative

End = Literal["child", "parent"]
Scope = tuple[Table, sql.Composable]  # a table or a piece of one, and a condition on its rows


class Search:
    def __init__(self, connection: Connection, tables: Catalog) -> None:
        self._connection, self._tables = connection, tables
        self._bounds: dict[int, str] = {}

    def matching(self, table: Table, condition: sql.Composable) -> Iterator[list[Address]]:
        for piece in [table] if table.only_partition else pieces(table):
            yield from self._addresses(_select((piece, condition)))

    def first(self, scope: Scope, order: Sequence[str], count: int) -> list[Address]:
        query = sql.SQL("{} ORDER BY {} LIMIT {}").format(_select(scope), column_list(order), count)
        return [address for batch in self._addresses(query) for address in batch]

    def children(
        self, link: Link, parents: Iterable[Address], condition: sql.Composable = TRUE
    ) -> Iterator[list[Address]]:
        for scope in self.scopes(self._tables[link.parent], sorted(parents)):
            for piece in pieces(self._tables[link.child]):
                yield from self._addresses(self.join(link, (piece, condition), scope, "child"))

    def parents(self, link: Link, children: Iterable[Address]) -> Iterator[list[Address]]:
        for scope in self.scopes(self._tables[link.child], sorted(children)):
            for piece in pieces(self._tables[link.parent]):
                yield from self._addresses(self.join(link, scope, (piece, TRUE), "parent"))

    def chains(self, link: Link, rows: Sequence[Address], wanted: End) -> Iterator[list[Address]]:
        """Some of the further ancestors or descendants, by a table's reference to itself.

        It is only a shortcut: a chain of versions would otherwise take a statement for each of its rows.
        """
        table = self._tables[link.child]
        is_hashable = all(
            table.column(name).family in KEY_FAMILIES for name in link.columns + link.parent_columns
        )
        if len(rows) > FEW or link.type_column or not is_hashable or pieces(table) != [table]:
            return
        arriving, leaving = link.columns, link.parent_columns
        if wanted == "parent":
            arriving, leaving = leaving, arriving
        query = sql.SQL(SQL["chains"]).format(
            start=_select((table, is_one_of(rows)), leaving),
            all=_select((table, TRUE), arriving + leaving),
            onward=column_list(f"end{len(arriving) + index}" for index in range(len(leaving))),
            found=sql.SQL(_other(wanted)),
            next=sql.SQL(wanted),
            equal=self._equal(link),
            most=BATCH,
        )
        yield from self._addresses(query)

    def scopes(self, table: Table, rows: Iterable[Address]) -> Iterator[Scope]:
        """These rows and no others: a scope for each run of them in one partition."""
        for relation, tids in stretches(rows):
            these = sql.SQL("ctid = ANY ({}::tid[])").format(tids)
            if not table.partitioned:
                yield table, these
            elif relation in self._read_apart:
                yield self._read_apart[relation], these
            else:
                # The bounds let Postgres skip the other partitions. It would take a plain test of
                # tableoid to leave one row in 200, and plan the joins for that.
                template = sql.SQL("{} AND {} AND CASE WHEN tableoid = {}::oid THEN true END")
                yield table, template.format(these, self._bounds_of(relation), relation)

    def join(self, link: Link, child: Scope, parent: Scope, wanted: End) -> sql.Composed:
        """Selects the rows of the `wanted` end that have a partner at the other."""
        ends = {
            "child": _select((child[0], all_of([child[1], _is_of_type(link)])), link.columns),
            "parent": _select(parent, link.parent_columns),
        }
        other, equal = _other(wanted), self._equal(link)
        template = "SELECT gate_address FROM ({}) AS {} WHERE EXISTS (SELECT FROM ({}) AS {} WHERE {})"
        return sql.SQL(template).format(ends[wanted], sql.SQL(wanted), ends[other], sql.SQL(other), equal)

    def _equal(self, link: Link) -> sql.Composable:
        return all_of(self._equal_at(link, index) for index in range(len(link.columns)))

    def _equal_at(self, link: Link, index: int) -> sql.Composable:
        """As the foreign key itself compares them: by the parent's type and collation."""
        child, parent = self._tables[link.child], self._tables[link.parent]
        ours, theirs = child.column(link.columns[index]), parent.column(link.parent_columns[index])
        if is_spelt_as_text(ours, theirs):
            return sql.SQL(f"parent.end{index}::text = child.end{index}::text")
        schema = sql.Identifier(self._equalities.get(theirs.base, "pg_catalog"))
        equal = sql.SQL(f"parent.end{index} OPERATOR({{}}.=) child.end{index}").format(schema)
        if (child.oid, ours.name) not in self._collations:
            return equal
        collation = self._collations.get((parent.oid, theirs.name), sql.Identifier("default"))
        return sql.SQL("{} COLLATE {}").format(equal, collation)

    def _addresses(self, query: sql.Composed) -> Iterator[list[Address]]:
        connection = self._connection
        # Declaring a cursor also refuses anything but a single SELECT.
        with passing_locks(connection), RawServerCursor(connection, "gate_subset") as cursor:
            connection.execute(SQL["read_to_the_end"])
            cursor.execute(query, binary=True)
            while rows := cursor.fetchmany(BATCH):
                yield [address for (address,) in rows]
                if len(rows) < BATCH:
                    return

    def _bounds_of(self, partition: int) -> sql.SQL:
        if partition not in self._bounds:
            with passing_locks(self._connection):
                self._bounds[partition] = one(self._connection, SQL["partition_bounds"], [partition])
        return sql.SQL(f"({self._bounds[partition]})")

    @cached_property
    def _read_apart(self) -> dict[int, Table]:
        """By oid, the partitions of the tables that have too many to read at once."""
        apart = {
            piece.only_partition.label: piece
            for table in self._tables.values()
            for piece in pieces(table)
            if piece.only_partition
        }
        parts = [part for table in self._tables.values() for part in table.parts]
        rows = self._connection.execute(SQL["partitions"], [parts])
        return {oid: apart[label(schema, name)] for oid, schema, name in rows if label(schema, name) in apart}

    @cached_property
    def _equalities(self) -> dict[str, str]:
        return dict(self._connection.execute(SQL["equalities"]))

    @cached_property
    def _collations(self) -> dict[tuple[int, str], sql.Identifier]:
        rows = self._connection.execute(SQL["collations"], [[table.oid for table in self._tables.values()]])
        return {(oid, column): sql.Identifier(schema, name) for oid, column, schema, name in rows}


def is_one_of(rows: Sequence[Address]) -> sql.Composable:
    """True for these rows, which are one or a few, and may lie in any partitions."""
    tests = [sql.SQL("ctid = ANY ({}::tid[])").format(tids) for _, tids in stretches(sorted(rows))]
    exactly = sql.SQL(f"{ADDRESS_SQL} = ANY ({{}}::bytea[])").format(list(rows))
    return all_of([sql.SQL(" OR ").join(tests), exactly])


def is_spelt_as_text(one: Column, other: Column) -> bool:
    """Whether one end holds the other's values as text, as a polymorphic `object_id` often does."""
    return (one.family == "text") != (other.family == "text")


def meets(table: Table, pick: Pick, key: Key | None) -> sql.Composable:
    """True for the rows that an entry picks."""
    tests: list[sql.Composable] = []
    if pick.where is not None:
        tests.append(sql.SQL(f"{pick.where}\n"))  # the line break ends a comment
    if pick.percent is not None and pick.percent < 100:
        assert key
        tests.append(_is_drawn(table, pick.percent, key))
    return all_of(tests)


def is_unset(link: Link) -> sql.Composable:
    """True for the rows that refer to nothing by this link."""
    template = sql.SQL("num_nulls({}) > 0 OR ({}) IS NOT TRUE")
    return template.format(column_list(link.columns), _is_of_type(link))


def is_of_any_type(links: Iterable[Link]) -> sql.Composable:
    return sql.SQL(" OR ").join(map(_is_of_type, links))


def all_of(conditions: Iterable[sql.Composable]) -> sql.Composable:
    tests = [sql.SQL("({})").format(each) for each in conditions]
    return sql.SQL(" AND ").join(tests) if tests else TRUE


def named_rows(table: Table) -> sql.Composable:
    """For FROM, where a condition may call the table by its name, though only a partition is read."""
    return sql.SQL("{} AS {}").format(rows_of(table), sql.Identifier(table.name))


def _is_drawn(table: Table, percent: Decimal, key: Key) -> sql.Composable:
    """The seed is secret, so that being in the subset does not narrow down a masked key.

    Every round hashes every key in production, and sha256() would take five times as long.
    """
    seed = int.from_bytes(key.derive(f"subset {table.label}")[:8], signed=True)
    columns = column_list(table.key or [column.name for column in table.stored])
    limit = int(percent / 100 * HASHES) - HASHES // 2
    return sql.SQL('hashtextextended(ROW({})::text COLLATE "C", {}) < {}').format(columns, seed, limit)


def _other(end: End) -> End:
    return "parent" if end == "child" else "child"


def _is_of_type(link: Link) -> sql.Composable:
    if not link.type_column:
        return TRUE
    return sql.SQL("{}::text = {}").format(sql.Identifier(link.type_column), link.type_value)


def _select(scope: Scope, ends: Sequence[str] = ()) -> sql.Composed:
    table, condition = scope
    columns: list[sql.Composable] = [sql.SQL(f"{ADDRESS_SQL} AS gate_address")]
    columns += [
        sql.SQL(f"{{}} AS end{index}").format(sql.Identifier(name)) for index, name in enumerate(ends)
    ]
    return sql.SQL("SELECT {} FROM {} WHERE {}").format(
        sql.SQL(", ").join(columns), named_rows(table), condition
    )
