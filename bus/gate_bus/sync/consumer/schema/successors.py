"""What became of each table and column in a migration. The source's oids and positions survive a rename."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gate.mask.schema import ForeignKey, Table
from gate_bus.messages import Definition
from gate_bus.postgres.catalog import Catalog


class Successor(NamedTuple):
    label: str
    columns: dict[str, str]  # the new name of each old column that is left


class Successors:
    def __init__(self, old: Sequence[Definition], new: Sequence[Definition]) -> None:
        self._old = {definition.label: definition for definition in old if definition.table}
        self._new = {definition.label: definition for definition in new if definition.table}
        self._by_origin = {d.table.origin: d for d in self._new.values() if d.table}
        self.partitions = {definition.label for definition in new if definition.kind == "TABLE ATTACH"}

    def of(self, table: Table) -> Successor | None:
        """None if the table is gone."""
        old = self._old.get(table.label)
        same = self._same(old) if old else None
        if old and old.table and same and same.table:
            names = {position: name for name, position in same.table.positions.items()}
            return Successor(same.label, {n: names[p] for n, p in old.table.positions.items() if p in names})
        if (namesake := self._new.get(table.label)) and namesake.table:
            return Successor(
                table.label, {c.name: c.name for c in table.stored if c.name in namesake.table.positions}
            )
        return None

    def renamed(self) -> Iterator[tuple[Definition, Definition]]:
        return (
            (old, new) for old in self._old.values() if (new := self._same(old)) and new.label != old.label
        )

    def linked(self, catalog: Catalog) -> Catalog:
        """With the foreign keys that its tables will have once the migration is finished."""
        return {
            name: replace(table, foreign_keys=tuple(self._keys(table, catalog)))
            for name, table in catalog.items()
        }

    def _keys(self, table: Table, catalog: Catalog) -> list[ForeignKey]:
        facts = self._new[table.label].table if table.label in self._new else None
        links = (link for link in (facts.links if facts else ()) if link.parent in catalog)
        coming = (ForeignKey(tuple(k.columns), k.parent, tuple(k.parent_columns)) for k in links)
        return list(dict.fromkeys([*table.foreign_keys, *coming]))

    def _same(self, old: Definition) -> Definition | None:
        return self._by_origin.get(old.table.origin) if old.table else None
