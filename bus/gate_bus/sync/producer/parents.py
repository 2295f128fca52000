"""What a table's masks read in other tables, through foreign keys.

A `by` may name a column of a parent. And under a nondeterministic collation, a key is masked as its parent
spells it: Postgres then decides which values are equal, whatever the collation ignores.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from psycopg import sql

from gate.mask.policy import Rule
from gate.mask.row_rules import by_steps
from gate.mask.schema import ForeignKey, Table
from gate.yaml_file import suggestion
from gate_bus.postgres.catalog import Catalog, rows_of

# The parent's columns are renamed, so that bare names in the last clause are the child's.
_IN_PARENT = sql.SQL(
    '(SELECT "gate value" FROM (SELECT {} AS "gate value", {} FROM {} WHERE {}) AS parent WHERE {} LIMIT 1)'
)


class Route(NamedTuple):
    """From a row to a column of one of its ancestors, or with no keys, of itself."""

    keys: tuple[ForeignKey, ...]
    column: str


class NoRoute(ValueError):
    """Its text continues a sentence that begins with the column's name."""


def by_route(tables: Catalog, table: Table, rule: Rule) -> Route:
    *steps, last = by_steps(rule, table)
    keys = []
    for step in steps:
        key = next((key for key in table.foreign_keys if step in key.columns and key.parent in tables), None)
        if not key:
            raise NoRoute(
                f"has 'by: {rule.by}', but {table.label}.{step} is no foreign key to a synced table."
            )
        keys.append(key)
        table = tables[key.parent]
    if last not in (names := [column.name for column in table.columns]):
        raise NoRoute(f"has 'by: {rule.by}', but {table.label} has no '{last}'. {suggestion(last, names)}")
    return Route(tuple(keys), last)


class Parents:
    def __init__(self, tables: Catalog, table: Table, rules: Mapping[str, Rule]) -> None:
        self._tables, self._table = tables, table
        self._persons = {rule.by: by_route(tables, table, rule) for rule in rules.values() if rule.by}
        masked = (name for name, rule in rules.items() if rule.mask not in ("keep", "null"))
        self._spellings = {name: self._spelling(name) for name in masked}

    def expressions(self) -> dict[str, str]:
        """SQL for each of the masks' inputs that lies in another table."""
        found = {name: self._value(self._table, route) for name, route in self._persons.items() if route.keys}
        for name, route in self._spellings.items():
            if route.keys:  # a row with no parent keeps its own spelling
                either = sql.SQL('coalesce({}::text COLLATE "C", {}::text COLLATE "C")')
                found[name] = either.format(self._value(self._table, route), sql.Identifier(name))
        return {name: expression.as_string() for name, expression in found.items()}

    def tables(self) -> list[Table]:
        """Those that the masks read."""
        routes = (*self._persons.values(), *self._spellings.values())
        return [self._tables[name] for name in {key.parent for route in routes for key in route.keys}]

    def or_changed(self, changed: sql.Composable) -> sql.Composable:
        """The condition for changed rows, widened to the rows that read a changed one."""
        routes = dict.fromkeys(route.keys for route in (*self._persons.values(), *self._spellings.values()))
        others = (self._or_changed(self._table, keys, changed) for keys in routes)
        return sql.SQL("({} {})").format(changed, sql.SQL(" ").join(others))

    def _spelling(self, name: str) -> Route:
        """To the last ancestor whose collation lets its children spell the value another way."""
        route = Route((), name)
        for further in self._ancestors(name):
            if self._tables[further.keys[-1].parent].column(further.column).collation:
                route = further
        return route

    def _ancestors(self, name: str) -> Iterator[Route]:
        table, keys, seen = self._table, list[ForeignKey](), set()
        while (table.label, name) not in seen:
            seen.add((table.label, name))
            key = next(
                (k for k in table.foreign_keys if name in k.columns and k.parent in self._tables), None
            )
            if not key:
                return
            keys.append(key)
            table, name = self._tables[key.parent], key.parent_columns[key.columns.index(name)]
            yield Route(tuple(keys), name)

    def _value(self, table: Table, route: Route) -> sql.Composable:
        if not route.keys:
            return sql.Identifier(route.column)
        inner = self._value(self._tables[route.keys[0].parent], Route(route.keys[1:], route.column))
        return self._in_parent(table, route.keys[0], inner, sql.SQL("true"))

    def _or_changed(
        self, table: Table, keys: Sequence[ForeignKey], changed: sql.Composable
    ) -> sql.Composable:
        if not keys:
            return sql.SQL("")
        further = self._or_changed(self._tables[keys[0].parent], keys[1:], changed)
        parents = self._in_parent(table, keys[0], sql.SQL("1"), sql.SQL("{} {}").format(changed, further))
        return sql.SQL("OR EXISTS {}").format(parents)

    def _in_parent(
        self, table: Table, key: ForeignKey, value: sql.Composable, where: sql.Composable
    ) -> sql.Composable:
        parent = self._tables[key.parent]
        renamed, tests = [], []
        for number, (own, other) in enumerate(zip(key.columns, key.parent_columns, strict=True)):
            alias = sql.Identifier(f"gate key {number}")
            collation = parent.column(other).collation or (table.column(own).collation and '"C"')
            renamed.append(sql.SQL("{} AS {}").format(sql.Identifier(other), alias))
            collate = sql.SQL(collation and f"COLLATE {collation}")
            tests.append(sql.SQL("{} = {} {}").format(alias, sql.Identifier(own), collate))
        return _IN_PARENT.format(
            value, sql.SQL(", ").join(renamed), rows_of(parent), where, sql.SQL(" AND ").join(tests)
        )
