"""Works out the subset's rows: down from the picked ones, then up to every parent that they need."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Literal, NamedTuple

from psycopg import sql

from gate_bus.sync.producer.subset.addresses import Address, RowSet, Store
from gate_bus.sync.producer.subset.links import Link
from gate_bus.sync.producer.subset.plan import Plan
from gate_bus.sync.producer.subset.search import TRUE, End, Search, all_of, is_of_any_type, is_unset

Batches = Iterator[list[Address]]
Admits = Callable[[str, Address], bool]  # whether a row of that table may join


class Cause(NamedTuple):
    """Why rows joined a set: they start it, or a link led to them, from the parent or from the child."""

    kind: Literal["start", "child", "parent"]
    link: Link | None = None


class Step(NamedTuple):
    origin: str
    goal: str
    cause: Cause
    follow: Callable[[Sequence[Address]], Batches]


class Rows:
    """A set of rows for each table, with how many came for each cause."""

    def __init__(self, store: Store, admits: Admits | None = None) -> None:
        self.of: dict[str, RowSet] = defaultdict(lambda: RowSet(store))
        self.causes: dict[str, Counter[Cause]] = defaultdict(Counter)
        self._admits = admits

    def add(self, table: str, cause: Cause, batches: Batches) -> None:
        for batch in batches:
            admitted = filter(partial(self._admits, table), batch) if self._admits else batch
            self.causes[table][cause] += self.of[table].add(admitted)

    def spread(self, steps: Iterable[Step], done: Mapping[Link | None, int] | None = None) -> None:
        """Take the steps from every row, the new ones too, until no row is new.

        A step passes over the first `done` rows of its origin.
        """
        progress = {step: (done or {}).get(step.cause.link, 0) for step in steps}
        while behind := [step for step, count in progress.items() if count < len(self.of[step.origin])]:
            for step in behind:
                while batch := self.of[step.origin].after(progress[step]):
                    progress[step] += len(batch)
                    self.add(step.goal, step.cause, step.follow(batch))


class Choice:
    """`conditions` are those of the picked tables, and `errors_of` reports a failure of one."""

    def __init__(
        self,
        plan: Plan,
        search: Search,
        store: Store,
        conditions: Mapping[str, sql.Composable],
        errors_of: Callable[[str], AbstractContextManager[None]],
    ) -> None:
        self._plan, self._search, self._store = plan, search, store
        self._conditions, self._errors_of = conditions, errors_of
        # Nearly all of a database can be barred, so only the rows that the subset reaches are tested.
        reached = self._gather()
        self.barred = barred = self._bar(reached)
        self.kept = reached
        self.cleared: dict[Link, RowSet] = {}  # kept rows whose reference crosses as NULL
        if any(barred.of.values()):
            self.kept = self._gather(lambda name, row: row in reached.of[name] and row not in barred.of[name])
            self.cleared = {link: self._referring(link) for link in plan.loose}

    def _gather(self, admits: Admits | None = None) -> Rows:
        plan, rows = self._plan, Rows(self._store, admits)
        for name in plan.involved:
            if (condition := self._start(name)) is not None:
                rows.add(
                    name, Cause("start"), self._of(name, self._search.matching(plan.tables[name], condition))
                )
        rows.spread(self._down(link, self._conditions.get(link.child, TRUE)) for link in plan.owning)
        # Where every row came down one link, the parents on that link are there already.
        done = {
            cause.link: count
            for name, causes in rows.causes.items()
            for cause, count in causes.items()
            if count == len(rows.of[name])
        }
        rows.spread(map(self._up, reversed(plan.needing)), done)
        return rows

    def _start(self, name: str) -> sql.Composable | None:
        """True for the table's rows that are kept though they belong to no other row."""
        plan = self._plan
        if name not in plan.partial:
            return TRUE
        owners, table = plan.owners(name), plan.tables[name]
        if any(
            not link.type_column and all(table.column(c).not_null for c in link.columns) for link in owners
        ):
            return None  # every row has an owner, so the scan is spared
        if name in plan.picks:
            return all_of([self._conditions[name], *map(is_unset, owners)])
        types = {link.type_column for link in owners if link.type_column}
        uncut = [
            link
            for link in plan.links
            if link.child == name and link.type_column in types and link.parent not in plan.cut
        ]
        return all_of([is_of_any_type(uncut), *map(is_unset, owners)]) if uncut else None

    def _bar(self, reached: Rows) -> Rows:
        barred = Rows(self._store, lambda name, row: row in reached.of[name])
        for name in self._plan.strict:
            fails = sql.SQL("({}) IS NOT TRUE").format(self._conditions[name])
            for batch in reached.of[name].batches():
                for piece, these in self._search.scopes(self._plan.tables[name], batch):
                    outside = self._search.matching(piece, all_of([these, fails]))
                    barred.add(name, Cause("start"), self._of(name, outside))
        barred.spread(map(self._down, self._plan.firm))
        return barred

    def _referring(self, link: Link) -> RowSet:
        found, kept = RowSet(self._store), self.kept.of[link.child]
        for parents in self.barred.of[link.parent].batches():
            for batch in self._search.children(link, parents):
                found.add(row for row in batch if row in kept)
        return found

    def _down(self, link: Link, condition: sql.Composable = TRUE) -> Step:
        def follow(parents: Sequence[Address]) -> Batches:
            yield from self._of(link.child, self._search.children(link, parents, condition))
            yield from self._chains(link, parents, "child")

        return Step(link.parent, link.child, Cause("child", link), follow)

    def _up(self, link: Link) -> Step:
        def follow(children: Sequence[Address]) -> Batches:
            yield from self._search.parents(link, children)
            yield from self._chains(link, children, "parent")

        return Step(link.child, link.parent, Cause("parent", link), follow)

    def _chains(self, link: Link, rows: Sequence[Address], wanted: End) -> Batches:
        # A chain must stop where a reference is cleared, and Postgres does not know where that is.
        if link.child == link.parent and link not in self._plan.loose:
            yield from self._search.chains(link, rows, wanted)

    def _of(self, name: str, batches: Batches) -> Batches:
        with self._errors_of(name):
            yield from batches
