"""One snapshot of the source, with a policy that is known to cover it."""

from collections.abc import Container, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property

from psycopg import sql

from gate import __version__
from gate.errors import ConfigError
from gate.mask.context import Context
from gate.mask.copies import Copies
from gate.mask.key import Key
from gate.mask.policy import Policy
from gate.mask.roster.people import REVISION
from gate.mask.rules import MASKS, PERMUTATIONS, describe
from gate.mask.schema import Table
from gate.mask.table import Recipe, TableMask
from gate_bus.messages import BadMessage, MaskedPage
from gate_bus.postgres.catalog import Catalog, denials
from gate_bus.postgres.connection import one
from gate_bus.sync.producer import check, trial
from gate_bus.sync.producer.cursor import Cursor, digest
from gate_bus.sync.producer.feed.feed import Feed
from gate_bus.sync.producer.jobs.crew import ALONE, Crew
from gate_bus.sync.producer.jobs.shares import Wanted
from gate_bus.sync.producer.new_columns import covering
from gate_bus.sync.producer.parents import Parents
from gate_bus.sync.producer.reader import Reading
from gate_bus.sync.producer.roster import RosterClaim, RosterKeeper, SourceRoster
from gate_bus.sync.producer.rows import TableRows
from gate_bus.sync.producer.snapshot import SQL, Snapshot, open_snapshot
from gate_bus.sync.producer.subset import check as subset_check
from gate_bus.sync.producer.subset.links import References, declared
from gate_bus.sync.producer.subset.subset import Subset
from gate_bus.sync.producer.unless import Unless
from gate_bus.sync.producer.vectors import unknown_configs


class CheckedSource:
    """Making one checks the policy, and raises every problem at once. Nothing else offers pages."""

    def __init__(
        self,
        snapshot: Snapshot,
        policy: Policy,
        key: Key | None,
        roster: RosterClaim,
        try_masks: bool = False,
        crew: Crew = ALONE,
    ) -> None:
        self._crew = crew
        self.snapshot, self.connection = snapshot, snapshot.connection
        policy, self.warnings = covering(policy, snapshot.catalog)
        self.policy, self._key = policy, key
        self.rules = policy.synced
        references = References(policy, snapshot.catalog)
        catalog = references.linked_catalog()
        self.tables: Catalog = {name: t for name, t in catalog.items() if name in self.rules}
        if snapshot.feed:
            snapshot.feed.watch(self.tables.values())
        links = [*declared(catalog.values()), *references.polymorphic]
        self.subset = Subset(self.connection, policy, self.tables, links, key)
        self._copies = Copies(self.tables.values(), self.rules)
        self.unless = Unless(self.connection, policy, catalog)
        self._roster = SourceRoster(roster, snapshot, catalog, policy, self.unless, key)

        found = list(check.problems(policy, catalog, key is not None, references.pairs))
        tables = self.tables.values()
        closed = [*denials(self.connection, tables, "SELECT"), *snapshot.untracked(tables)]
        found += [f"{policy.place(table.label)}: {table.label} {reason}" for table, reason in closed]
        readable = self.tables.keys() - {table.label for table, _ in closed}
        found += subset_check.entry_problems(policy, catalog, key is not None)
        found += subset_check.problems(self.subset, references, readable, every_row=try_masks)
        unreadable = list(self._reading_problems(readable, try_masks))
        found += unreadable
        if try_masks and not unreadable:
            found += self._failures(self._trials(readable))
        if found:
            raise ConfigError(*found)

    def try_masks(self, names: Container[str]) -> None:
        """Raise if the masked rows of these tables would not load."""
        if found := list(self._failures(self._trials(names))):
            raise ConfigError(*found)

    def _reading_problems(self, names: Container[str], on_every_row: bool) -> Iterator[str]:
        """Of the options that become SQL. While there is one, no rows can be read for a trial."""
        for name, table in self.tables.items():
            rules = self.rules[name]
            if name in names:
                yield from self.unless.problems(table, on_every_row)
            found = [
                *check.reach_problems(self.tables, table, rules),
                *unknown_configs(self.connection, rules),
            ]
            yield from (f"{self.policy.place(name, column)}: {name}.{column} {why}" for column, why in found)

    def try_every_row(self) -> list[str]:
        """Raise if any masked row would not load. Gives a warning for each constraint left untried."""
        if broken := [
            name for name, table in self.tables.items() if not trial.decodes(self.connection, table)
        ]:
            raise ConfigError(
                *(f"{self.policy.place(name)}: {name} {trial.UNDECODABLE_TEXT}" for name in broken)
            )
        trials = self._trials(self.tables)
        if found := list(self._failures(trials, every_row=True)):
            raise ConfigError(*found)
        return [
            f"{self.policy.place(name)}: {demand.name} of {name} was not tried: {why}."
            for name, tried in trials.items()
            for demand, why in tried.untried.items()
        ]

    def _trials(self, names: Container[str]) -> dict[str, trial.Trial]:
        masked = trial.masked_tables(self.snapshot.catalog, self.rules)
        return {
            name: trial.Trial(self.connection, table, masked)
            for name, table in self.tables.items()
            if name in names and check.can_mask(table, self.rules[name], self._key is not None)
        }

    def _failures(self, trials: Mapping[str, trial.Trial], every_row: bool = False) -> Iterator[str]:
        for name, tried in trials.items():
            for failure in tried.failures(self.rules[name], self.mask(self.tables[name]), every_row):
                for column in failure.columns:
                    yield f"{self.policy.place(name, column)}: {name}.{column} {failure.why}"

    def table(self, name: str) -> Table:
        if name not in self.tables:
            known = ", ".join(sorted(self.tables)[:50])
            raise BadMessage(f"the policy offers no table '{name[:130]}'. It offers: {known}.")
        return self.tables[name]

    def mask(self, table: Table) -> TableMask:
        return TableMask(*self._recipe(table))

    def _recipe(self, table: Table) -> Recipe:
        unless = self.unless
        context = Context(self.parents(table).expressions(), unless.conditions(table), unless.spared(table))
        finder = self._roster.finder(table)
        return Recipe(table, self.rules[table.label], self._key, self._copies, finder, context)

    def parents(self, table: Table) -> Parents:
        return Parents(self.tables, table, self.rules[table.label])

    def people_in(self, texts: Sequence[str]) -> dict[int, str]:
        return self._roster.people_in(texts)

    def rows(self, table: Table) -> TableRows:
        return TableRows(self._reading(table), self.subset, self._crew)

    def pages(
        self, tables: Iterable[tuple[Table, sql.Composable | None]]
    ) -> Generator[MaskedPage, None, None]:
        """Of each table in turn, the rows that meet its condition, or all if it has none."""
        return self._crew.pages(self.subset, [Wanted(self._reading(table), where) for table, where in tables])

    def _reading(self, table: Table) -> Reading:
        return Reading(self._recipe(table), self.policy.page_rows)

    def cursor(self, table: Table) -> Cursor:
        rules = self.rules[table.label]
        columns = [[c.name, c.type, c.position, describe(rules[c.name], c)] for c in table.stored]
        shape: list[object] = [table.oid, table.key, columns]
        spared = self.unless.spared(table)
        # A value that comes to stay may displace another row's result, and loading it beside that would fail.
        shape += [[name, sorted(spared[name])] for name in spared if rules[name].mask in PERMUTATIONS]
        keyed = any(rule.mask != "keep" for rule in rules.values())
        secret = self._key.derive("cursor") if self._key and keyed else b""
        # These may change some rows and not others, so the rows are then compared rather than reloaded.
        around = [*self.unless.facts(table), *self.parents(table).expressions().values()]
        if any(rule.mask in ("scrub", "json") for rule in rules.values()):
            # Inside documents these masks hand values on to others.
            shape.append([MASKS[name].revision for name in ("scrub", "json", "token")])
            around += [self._roster.people.facts, self._copies_digest]
        history = [*self.snapshot.history(table), *self._roster.history(table), digest(around, secret)]
        if compared := self.subset.compared(table):
            history.append(compared)  # when other columns are compared, the old ones are checked once more
        return Cursor(self.snapshot.xmin, digest(shape, secret), digest(history))

    def setting(self, request: object) -> int:
        """A digest of all that can change what crosses, other than a write to the database or the clock."""
        facts = [
            [__version__, REVISION, {name: mask.revision for name, mask in MASKS.items()}],
            [self.snapshot.life, one(self.connection, SQL["roles"])],
            [self.policy.digest, self.subset.plan.involved, request],
        ]
        return digest(facts, self._key.derive("bookmark") if self._key else b"")

    @cached_property
    def _copies_digest(self) -> int:
        return digest(self._copies.describe())


@contextmanager
def open_source(
    url: str,
    policy: Policy,
    key: Key | None,
    time_limit: float = 3600,
    try_masks: bool = False,
    keeper: RosterKeeper | None = None,
    feed: Feed | None = None,
    crew: Crew = ALONE,
) -> Iterator[CheckedSource]:
    """Without a `keeper`, the roster is read anew."""
    roster = (keeper or RosterKeeper()).claim()
    with open_snapshot(url, policy.synced, time_limit, feed) as snapshot:
        source = CheckedSource(snapshot, policy, key, roster, try_masks, crew)
        with closing(source.subset):
            yield source
