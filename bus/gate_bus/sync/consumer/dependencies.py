"""What each object of the target uses, at any depth."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from gate.mask.schema import Table
from gate_bus.postgres.connection import Connection
from gate_sql import queries

SQL = queries("dependencies")
TABLES = ("r", "p", "f")


class DatabaseObject(NamedTuple):
    oid: int
    kind: str  # a relkind, or: function, dblink
    name: str
    label: str
    body: str | None  # of a function whose uses Postgres does not record


class Dependencies:
    """Read when first asked. A function with a body is taken to use every object that the body names."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def forget(self) -> None:
        """Call when definitions have changed."""
        for cached in ("_objects", "_uses", "_by_name"):
            self.__dict__.pop(cached, None)

    def recorded(self, roots: Iterable[int]) -> set[int]:
        """The roots, and what Postgres knows them to use."""
        return self._reach(roots, guess=False)

    def likely(self, roots: Iterable[int]) -> set[int]:
        return self._reach(roots, guess=True)

    def objects(self, oids: Iterable[int], *kinds: str) -> list[DatabaseObject]:
        found = (self._objects[oid] for oid in sorted(oids) if oid in self._objects)
        return [each for each in found if each.kind in kinds]

    def runs_unseen_code(self, oid: int) -> bool:
        return any(function.body for function in self.objects(self.recorded([oid]), "function"))

    def reads_tables(self, oid: int) -> bool:
        used = self.likely([oid])
        bodies = (function.body or "" for function in self.objects(used, "function"))
        return bool(self.objects(used, *TABLES)) or any("execute" in body.lower() for body in bodies)

    def on_write(self, tables: Iterable[Table]) -> dict[int, list[int]]:
        """By partition or table, the objects that a write to it evaluates."""
        evaluated = defaultdict(list)
        parts = [part for table in tables for part in table.parts]
        for part, oid in self._connection.execute(SQL["on_write"], {"parts": parts}):
            evaluated[part].append(oid)
        return evaluated

    def _reach(self, roots: Iterable[int], guess: bool) -> set[int]:
        reached: set[int] = set()
        waiting = list(roots)
        while waiting:
            if (oid := waiting.pop()) not in reached:
                reached.add(oid)
                waiting += self._uses.get(oid, ())
                if guess and oid in self._objects and (body := self._objects[oid].body):
                    waiting += (named for word in set(_words(body)) for named in self._by_name.get(word, ()))
        return reached

    @cached_property
    def _objects(self) -> dict[int, DatabaseObject]:
        return {row[0]: DatabaseObject(*row) for row in self._connection.execute(SQL["objects"])}

    @cached_property
    def _uses(self) -> dict[int, list[int]]:
        uses = defaultdict(list)
        for user, used in self._connection.execute(SQL["uses"]):
            uses[user].append(used)
        return uses

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        by_name = defaultdict(list)
        for each in self._objects.values():
            by_name[each.name.lower()].append(each.oid)
        return by_name


def _words(body: str) -> list[str]:
    return re.findall(r"\w+", body.lower()) + re.findall(r'"([^"]+)"', body.lower())
