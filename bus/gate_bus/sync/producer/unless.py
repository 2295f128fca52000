"""The policy's `unless` conditions, as Postgres evaluates them in the round's read-only snapshot.

Most columns stay row by row. Where one value must get one result, it stays value by value instead: in a
foreign key, whose ends must agree, and in a UNIQUE column under a permutation, whose results must avoid it.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from psycopg import DatabaseError, sql

from gate.errors import ConfigError
from gate.mask.column import canonical
from gate.mask.policy import Policy
from gate.mask.rules import PERMUTATIONS
from gate.mask.schema import ColumnId, Table, links, merge_groups
from gate_bus.postgres.catalog import Catalog, column_list, passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection
from gate_bus.sync.producer.conditions import condition_problem
from gate_bus.sync.producer.reach import Reach, reach

MOST_SPARED = 1_000_000  # values of one column; the producer holds them in memory


class Unless:
    def __init__(self, connection: Connection, policy: Policy, catalog: Catalog) -> None:
        self._connection, self._policy, self._catalog = connection, policy, catalog
        pairs = links(catalog.values())
        self._groups, self._children = merge_groups(pairs), {child for child, _ in pairs}
        self._values = cache(self._spared_values)
        self._reach = cache(partial(reach, connection))

    @property
    def reach(self) -> Reach:
        """The furthest of any condition."""
        synced = self._policy.synced
        found = {self._policy.condition(table, name) for table in synced for name in synced[table]}
        return max((self._reach(text) for text in found if text), default=Reach.ROW)

    def problems(self, table: Table, on_every_row: bool = False) -> Iterator[str]:
        """Each of the table's conditions that Postgres refuses, with its line."""
        written = {self._policy.place(table.label, section="unless"): self._policy.unless.get(table.label)}
        for name, rule in (self._policy.tables[table.label] or {}).items():
            if rule.unless:
                written[f"{self._policy.place(table.label, name, 'unless')}: {table.label}.{name}"] = (
                    rule.unless
                )
        rows = list(map(rows_of, pieces(table)))
        for place, text in written.items():
            if text and (problem := condition_problem(self._connection, text, rows, on_every_row)):
                yield f"{place}: 'unless' {problem}"

    def conditions(self, table: Table) -> dict[str, str]:
        found = {c.name: self._policy.condition(table.label, c.name) for c in table.stored}
        return {name: text for name, text in found.items() if text and not self._deciders(table, name)}

    def spared(self, table: Table) -> dict[str, frozenset[str]]:
        found = {}
        for column in table.stored:
            deciders = self._deciders(table, column.name)
            if self._mask(table.label, column.name) not in ("keep", "null") and (
                values := self._values(deciders)
            ):
                found[column.name] = frozenset(map(canonical(column), values))
        return found

    def facts(self, table: Table) -> list[object]:
        """What stays now. A condition may read the clock or another table, which no row's xmin shows."""
        has_plain_key = table.key and all(self._mask(table.label, name) == "keep" for name in table.key)
        row = column_list(table.key if has_plain_key else ("tableoid", "ctid", "xmin"))
        query = sql.SQL('SELECT sum(hashtextextended(ROW({})::text COLLATE "C", 0))::text FROM {} WHERE {}')
        conditions = self.conditions(table)
        sums = [
            self._rows([table], query.format(row, rows_of(piece), sql.SQL(text)))
            for text in sorted(set(conditions.values()))
            if self._reach(text) > Reach.ROW
            for piece in pieces(table)
        ]
        return [
            *sorted(conditions.items()),
            *sums,
            *([name, sorted(values)] for name, values in self.spared(table).items()),
        ]

    def _mask(self, table: str, column: str) -> str:
        rule = (self._policy.tables.get(table) or {}).get(column)
        return rule.mask if rule else "null"  # of a skipped table nothing crosses

    def _deciders(self, table: Table, name: str) -> tuple[ColumnId, ...]:
        """The columns whose rows decide which of this one's values stay. None, if it stays row by row."""
        if group := self._groups.get((table.label, name)):
            roots = tuple(sorted(group - self._children or group))
            return roots if any(self._mask(*root) != "keep" for root in roots) else ()
        column = table.column(name)
        is_permuted = column.unique and not column.array and self._mask(table.label, name) in PERMUTATIONS
        return ((table.label, name),) if is_permuted else ()

    def _spared_values(self, deciders: tuple[ColumnId, ...]) -> list[str]:
        """A value stays only if every row that holds it does."""
        conditions = {
            place: self._policy.condition(*place) for place in deciders if place[0] in self._policy.synced
        }
        if not any(conditions.values()):
            return []

        def values(test: str) -> sql.Composable:
            query = sql.SQL("SELECT {} FROM {} WHERE ({}) {}")
            return sql.SQL(" UNION ALL ").join(
                query.format(
                    sql.Identifier(name),
                    rows_of(self._catalog[table]),
                    sql.SQL(text or "false"),
                    sql.SQL(test),
                )
                for (table, name), text in conditions.items()
            )

        # format() writes a value as COPY does, which a cast to text does not for every type.
        query = sql.SQL("SELECT format('%s', value) FROM (({}) EXCEPT ({})) AS spared (value) LIMIT {}")
        tables = [self._catalog[table] for table, _ in conditions]
        rows = self._rows(tables, query.format(values("IS TRUE"), values("IS NOT TRUE"), MOST_SPARED + 1))
        if len(rows) > MOST_SPARED:
            raise ConfigError(
                f"{self._policy.place(*deciders[0])}: 'unless' keeps over {MOST_SPARED:,} values of "
                f"{'.'.join(deciders[0])}, which is a key. Narrow the condition."
            )
        return [value for (value,) in rows]

    def _rows(self, tables: list[Table], query: sql.Composed) -> list[tuple[Any, ...]]:
        try:
            with passing_locks(self._connection):
                return self._connection.execute(query).fetchall()
        except DatabaseError:
            if found := [problem for table in tables for problem in self.problems(table, on_every_row=True)]:
                raise ConfigError(*found) from None
            raise
