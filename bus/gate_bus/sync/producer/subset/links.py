"""The ways from a row to its parents: foreign keys, and the policy's `references`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from gate.errors import ConfigError
from gate.mask.policy import Policy
from gate.mask.schema import ColumnId, ForeignKey, Table
from gate.mask.subset import Reference
from gate.yaml_file import suggestion
from gate_bus.postgres.catalog import Catalog, with_links


@dataclass(frozen=True)
class Link:
    child: str
    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]
    # A polymorphic link holds only for the child's rows that have this value in this column.
    type_column: str | None = None
    type_value: str = ""

    def __str__(self) -> str:
        return spell_end(self.child, self.columns)

    @property
    def pairs(self) -> list[tuple[ColumnId, ColumnId]]:
        names = zip(self.columns, self.parent_columns, strict=True)
        return [((self.child, ours), (self.parent, theirs)) for ours, theirs in names]


class References:
    """The policy's references, looked up in a catalog. Each one is among `links` or has `problems`."""

    def __init__(self, policy: Policy, catalog: Catalog) -> None:
        self.links: dict[Link, str] = {}  # each with its place in the policy
        self.problems: list[str] = []
        self._catalog = catalog
        for start, reference in policy.references.items():
            for type_value in reference.to:
                place = policy.place(start, "to", type_value, section="references")
                try:
                    self.links[self._link(start, reference, type_value)] = place
                except ConfigError as error:
                    self.problems.append(f"{place}: {error}")

    @property
    def polymorphic(self) -> list[Link]:
        return [link for link in self.links if link.type_column]

    @property
    def pairs(self) -> list[tuple[ColumnId, ColumnId]]:
        """Those of the polymorphic links, which a foreign key cannot stand for."""
        return [pair for link in self.polymorphic for pair in link.pairs]

    def linked_catalog(self) -> Catalog:
        """The catalog as if the database declared them, so that the masks treat both ends alike."""
        if not self.links:
            return self._catalog
        tables = dict(self._catalog)
        for link in self.links:
            if not link.type_column:
                key = ForeignKey(link.columns, link.parent, link.parent_columns)
                keys = dict.fromkeys([*tables[link.child].foreign_keys, key])
                tables[link.child] = replace(tables[link.child], foreign_keys=tuple(keys))
        return {table.label: table for table in with_links(list(tables.values()), self.pairs)}

    def _link(self, start: str, reference: Reference, type_value: str) -> Link:
        child, columns = self._end(start)
        parent, parent_columns = self._end(reference.to[type_value])
        if len(columns) != len(parent_columns):
            raise ConfigError(f"the two ends of {start} have different numbers of columns. Pair them up.")
        if (child, columns) == (parent, parent_columns):
            raise ConfigError(f"{start} refers to itself. Name the column that it points to.")
        if reference.by:
            _require_column(child, reference.by)
        return Link(child.label, columns, parent.label, parent_columns, reference.by, type_value)

    def _end(self, text: str) -> tuple[Table, tuple[str, ...]]:
        """`orders.id` or `orders.(shop, number)`. Any of the names may hold dots."""
        named = [label for label in self._catalog if text.startswith(f"{label}.")]
        if not named:
            if not (name := text.partition("(")[0].rpartition(".")[0]):
                raise ConfigError(f"'{text}' is not table.column. For several, write table.(one, other).")
            raise ConfigError(no_such_table(name, self._catalog))
        table = self._catalog[max(named, key=len)]
        rest = text.removeprefix(f"{table.label}.")
        is_list = rest.startswith("(") and rest.endswith(")")
        columns = tuple(name.strip() for name in rest[1:-1].split(",")) if is_list else (rest,)
        for name in columns:
            _require_column(table, name)
        return table, columns


def declared(tables: Iterable[Table]) -> Iterator[Link]:
    for table in tables:
        for key in table.foreign_keys:
            yield Link(table.label, key.columns, key.parent, key.parent_columns)


def spell_end(table: str, columns: tuple[str, ...]) -> str:
    return f"{table}.({', '.join(columns)})" if columns[1:] else f"{table}.{columns[0]}"


def no_such_table(name: str, catalog: Catalog) -> str:
    return f"the source has no table {name}. {suggestion(name.removeprefix('public.'), catalog)}"


def _require_column(table: Table, name: str) -> None:
    names = [column.name for column in table.columns]
    if name not in names:
        raise ConfigError(f"{table.label} has no column {name}. {suggestion(name, names)}")
    if table.column(name).array:
        raise ConfigError(f"{table.label}.{name} is an array, which a reference cannot follow. Remove it.")
