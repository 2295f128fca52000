"""Tables and columns as the policy and the masks see them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

ColumnId = tuple[str, str]  # table label, column name

ROW_CAP = 200  # rows in a page, unless the policy says otherwise, and always in one for an agent

# Base types that take the same masks. Any other type is a family of its own.
FAMILIES = {
    "text": ("text", "varchar", "bpchar", "citext", "name"),
    "integer": ("int2", "int4", "int8"),
    "decimal": ("numeric",),
    "float": ("float4", "float8"),
    "date": ("date", "timestamp", "timestamptz"),
    "json": ("json", "jsonb"),
    "inet": ("inet", "cidr"),
}
_BLANKS = {
    **dict.fromkeys(("text", "bytea", "tsvector", "hstore", "xml", "ltree"), ""),
    **dict.fromkeys(("integer", "decimal", "float", "money", "interval"), "0"),
    **dict.fromkeys(("time", "timetz"), "00:00"),
    "bool": "false",
    "date": "1970-01-01",
    "json": "{}",
    "range": "empty",
    "inet": "0.0.0.0",
    "uuid": "00000000-0000-0000-0000-000000000000",
}
_FAMILY_OF = {base: family for family, bases in FAMILIES.items() for base in bases}


@dataclass(frozen=True)
class Column:
    name: str
    type: str = "text"  # as SQL spells it
    base: str = "text"  # what is left under domains and arrays
    length: int | None = None
    array: bool = False
    not_null: bool = False
    generated: bool = False
    unique: bool = False  # part of a unique index or an exclusion constraint
    caseless: bool = False  # that index may ignore letter case
    nulls_collide: bool = False  # that index is NULLS NOT DISTINCT
    linked: bool = False  # at either end of a foreign key
    labels: tuple[str, ...] = ()  # an enum's
    position: int = 0
    collation: str = ""  # its name in SQL, if it is nondeterministic: texts that differ may then be equal
    digits: int | None = None  # the most that a numeric holds before the point

    @property
    def family(self) -> str:
        return "enum" if self.labels else _FAMILY_OF.get(self.base, self.base)

    @property
    def blank(self) -> str | None:
        """A value of the type that says nothing, where one is known."""
        return "{}" if self.array else self.labels[0] if self.labels else _BLANKS.get(self.family)


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]


@dataclass(frozen=True)
class Check:
    name: str
    columns: tuple[str, ...]
    expression: str


@dataclass(frozen=True)
class Partition:
    """One that holds rows itself."""

    schema: str
    name: str
    privileges: tuple[str, ...]  # what this role may do to it directly, not through its root

    @property
    def label(self) -> str:
        return label(self.schema, self.name)


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    checks: tuple[Check, ...] = ()
    unique_sets: tuple[tuple[str, ...], ...] = ()  # the columns of each unique index or exclusion constraint
    oid: int = 0
    partitioned: bool = False
    parts: tuple[int, ...] = ()  # the oids of the table and of every partition under it
    bytes: int = 0
    partitions: tuple[Partition, ...] = ()
    only_partition: Partition | None = None  # in a piece of a table, where all of its rows are

    @property
    def label(self) -> str:
        return label(self.schema, self.name)

    @cached_property
    def stored(self) -> tuple[Column, ...]:
        """The columns that cross the bus. The target computes generated ones from masked values."""
        return tuple(column for column in self.columns if not column.generated)

    def column(self, name: str) -> Column:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def label(schema: str, name: str) -> str:
    """A table's name in policies and messages: `customers`, `Billing.Invoice`, `"a.b".c`."""
    parts = [name] if schema == "public" else [schema, name]
    return ".".join('"' + p.replace('"', '""') + '"' if "." in p or '"' in p else p for p in parts)


def links(tables: Iterable[Table]) -> list[tuple[ColumnId, ColumnId]]:
    """Each column of a foreign key, with the column that it refers to."""
    return [
        ((table.label, child), (key.parent, parent))
        for table in tables
        for key in table.foreign_keys
        for child, parent in zip(key.columns, key.parent_columns, strict=True)
    ]


def merge_groups(pairs: Iterable[tuple[ColumnId, ColumnId]]) -> dict[ColumnId, set[ColumnId]]:
    """For each column in a pair, all the columns that a chain of pairs joins it to."""
    groups: dict[ColumnId, set[ColumnId]] = {}
    for one, other in pairs:
        merged = groups.get(one, {one}) | groups.get(other, {other})
        groups.update(dict.fromkeys(merged, merged))
    return groups


def parents_first(tables: Iterable[Table]) -> list[Table]:
    """Foreign-key order. A cycle is cut where it is met."""
    waiting = {table.label: table for table in tables}
    ordered = []
    while waiting:
        path = [waiting.pop(next(iter(waiting)))]
        while path:
            parent = next((key.parent for key in path[-1].foreign_keys if key.parent in waiting), None)
            if parent is None:
                ordered.append(path.pop())
            else:
                path.append(waiting.pop(parent))
    return ordered
