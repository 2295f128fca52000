"""Local rows whose parent has gone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from psycopg import sql

from gate.mask.schema import ForeignKey, Table
from gate_bus.postgres.catalog import Catalog, passing_locks, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.sync.consumer.local.registry import NONE
from gate_bus.sync.consumer.local.shelf import REFUSALS, Shelf

# displaced: the source took its key or a unique value, or it breaks a new constraint, or its table is gone
# orphaned: deleted with its parent
# detached: lost its parent, and its reference is now NULL
Fate = Literal["displaced", "orphaned", "detached"]


class Orphans:
    """No row of the target's own is left without its parent, or with a stranger who took the parent's key."""

    def __init__(
        self,
        connection: Connection,
        catalog: Catalog,
        is_local: Callable[[Table], sql.Composable],
        hold_back: Callable[[Table], None],
        fates: Mapping[str, Counter[Fate]],
    ) -> None:
        self._connection, self._catalog, self._fates = connection, catalog, fates
        self._is_local, self._hold_back = is_local, hold_back
        self._children = defaultdict(list)
        for table in catalog.values():
            for key in table.foreign_keys:
                self._children[key.parent].append((table, key))

    def settle(self, changed: set[str], displaced: Sequence[tuple[Shelf, list[int]]]) -> None:
        waiting = set(changed)
        for shelf, numbers in displaced:
            for child, key in self._children[shelf.label]:
                keys = sql.SQL("SELECT {} FROM {} WHERE number = ANY ({}::bigint[])").format(
                    sql.SQL(", ").join(map(shelf.cell, key.parent_columns)), shelf.name, numbers
                )
                texts = sql.SQL(", ").join(
                    sql.SQL("child.{}::text").format(sql.Identifier(n)) for n in key.columns
                )
                if self._cut(child, key, sql.SQL("({}) IN ({})").format(texts, keys)):
                    waiting.add(child.label)
        while waiting:
            parent = self._catalog[waiting.pop()]
            for child, key in self._children[parent.label]:
                ours, theirs = _of("child", key.columns), _of("parent", key.parent_columns)
                lost = sql.SQL(
                    "({0}) IS NOT NULL AND NOT EXISTS (SELECT FROM {1} AS parent WHERE ({2}) = ({0}))"
                )
                if self._cut(child, key, lost.format(ours, rows_of(parent), theirs)):
                    waiting.add(child.label)

    def _cut(self, child: Table, key: ForeignKey, condition: sql.Composable) -> bool:
        """Cuts the link of the local rows that meet the condition. True if rows went for it."""
        if (is_local := self._is_local(child)) is NONE:
            return False
        rows, where = (
            sql.SQL("{} AS child").format(rows_of(child)),
            sql.SQL("WHERE {} AND {}").format(condition, is_local),
        )
        with passing_locks(self._connection):
            if not one(self._connection, sql.SQL("SELECT EXISTS (SELECT FROM {} {})").format(rows, where)):
                return False
        self._hold_back(child)
        if optional := [name for name in key.columns if not child.column(name).not_null]:
            nulls = sql.SQL(", ").join(sql.SQL("{} = NULL").format(sql.Identifier(name)) for name in optional)
            try:
                with self._connection.transaction():
                    update = self._connection.execute(
                        sql.SQL("UPDATE {} SET {} {}").format(rows, nulls, where)
                    )
                self._fates[child.label]["detached"] += update.rowcount
                return False
            except REFUSALS:
                pass
        delete = self._connection.execute(sql.SQL("DELETE FROM {} {}").format(rows, where))
        self._fates[child.label]["orphaned"] += delete.rowcount
        return True


def _of(alias: str, columns: Sequence[str]) -> sql.Composed:
    return sql.SQL(", ").join(sql.Identifier(alias, name) for name in columns)
