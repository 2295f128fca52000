"""One snapshot of the source, with a policy that is known to cover it."""

from collections.abc import Container, Iterator, Mapping
from contextlib import closing, contextmanager

from gate.errors import ConfigError
from gate.mask.key import Key
from gate.mask.policy import Policy, Rule
from gate.mask.rules import MASKS, describe, misfits, needs_key
from gate.mask.schema import Column, Table
from gate.mask.table import TableMask
from gate_bus.messages import BadMessage
from gate_bus.postgres.catalog import Catalog, denials
from gate_bus.sync.producer import check, trial
from gate_bus.sync.producer.cursor import Cursor, digest
from gate_bus.sync.producer.roster import RosterClaim, RosterKeeper, SourceRoster
from gate_bus.sync.producer.rows import TableRows
from gate_bus.sync.producer.snapshot import Snapshot, open_snapshot
from gate_bus.sync.producer.subset import check as subset_check
from gate_bus.sync.producer.subset.links import References
from gate_bus.sync.producer.subset.subset import Subset


class CheckedSource:
    """Making one checks the policy, and raises every problem at once. Nothing else offers pages."""

    def __init__(
        self,
        snapshot: Snapshot,
        policy: Policy,
        key: Key | None,
        roster: RosterClaim,
        try_masks: bool = False,
    ) -> None:
        self.snapshot, self.connection = snapshot, snapshot.connection
        self.policy, self._key = policy, key
        self._roster = SourceRoster(roster, snapshot, policy, key)
        self.rules = policy.synced
        references = References(policy, snapshot.catalog)
        catalog = references.linked_catalog()
        self.tables: Catalog = {name: t for name, t in catalog.items() if name in self.rules}
        self.subset = Subset(self.connection, policy, self.tables, references.polymorphic, key)
        self._namesakes = namesakes(self.rules, key is not None)

        found = list(check.problems(policy, catalog, key is not None, references.pairs))
        tables = self.tables.values()
        closed = [*denials(self.connection, tables, "SELECT"), *snapshot.untracked(tables)]
        found += [f"{policy.place(table.label)}: {table.label} {reason}" for table, reason in closed]
        readable = self.tables.keys() - {table.label for table, _ in closed}
        found += subset_check.entry_problems(policy, catalog, key is not None)
        found += subset_check.problems(self.subset, references, readable, every_row=try_masks)
        if try_masks:
            found += self._mask_failures(readable)
        if found:
            raise ConfigError(*found)

    def try_masks(self, names: Container[str]) -> None:
        """Raise if the masked rows of these tables would not load."""
        if found := list(self._mask_failures(names)):
            raise ConfigError(*found)

    def _mask_failures(self, names: Container[str]) -> Iterator[str]:
        for name, table in self.tables.items():
            if name in names and check.can_mask(table, self.rules[name], self._key is not None):
                for column, why in trial.failures(self.connection, table, self.rules[name], self.mask(table)):
                    yield f"{self.policy.place(name, column)}: {name}.{column} {why}"

    def table(self, name: str) -> Table:
        if name not in self.tables:
            known = ", ".join(sorted(self.tables)[:50])
            raise BadMessage(f"the policy offers no table '{name[:130]}'. It offers: {known}.")
        return self.tables[name]

    def mask(self, table: Table) -> TableMask:
        return TableMask(
            table, self.rules[table.label], self._key, self._namesakes, self._roster.finder(table)
        )

    def rows(self, table: Table) -> TableRows:
        return TableRows(table, self.mask(table), self.subset, self.policy.page_rows)

    def cursor(self, table: Table) -> Cursor:
        rules = self.rules[table.label]
        columns = [[c.name, c.type, c.position, describe(rules[c.name], c)] for c in table.stored]
        shape: list[object] = [table.oid, table.key, columns]
        if any(rule.mask in ("scrub", "json") for rule in rules.values()):
            # Inside documents these masks hand values on to others.
            shape.append({name: describe(rule, Column("")) for name, rule in self._namesakes.items()})
            shape.append([MASKS[name].revision for name in ("scrub", "json", "token")])
            shape.append(self._roster.people.facts)
        keyed = any(rule.mask != "keep" for rule in rules.values())
        secret = self._key.derive("cursor") if self._key and keyed else b""
        history = [*self.snapshot.history(table), *self._roster.history(table)]
        if compared := self.subset.compared(table):
            history.append(compared)  # when other columns are compared, the old ones are checked once more
        return Cursor(self.snapshot.xmin, digest(shape, secret), digest(history))


@contextmanager
def open_source(
    url: str,
    policy: Policy,
    key: Key | None,
    time_limit: float = 3600,
    try_masks: bool = False,
    keeper: RosterKeeper | None = None,
) -> Iterator[CheckedSource]:
    """Without a `keeper`, the roster is read anew."""
    roster = (keeper or RosterKeeper()).claim()
    with open_snapshot(url, policy.synced, time_limit) as snapshot:
        source = CheckedSource(snapshot, policy, key, roster, try_masks)
        with closing(source.subset):
            yield source


def namesakes(tables: Mapping[str, Mapping[str, Rule]], has_key: bool) -> dict[str, Rule]:
    """By column name, a rule that hides it somewhere. A row that was copied into JSON is masked by these."""
    leaf = Column("")
    return {
        name: rule
        for _, rules in sorted(tables.items())
        for name, rule in rules.items()
        if rule.hides and not any(misfits(rule, leaf)) and (has_key or not needs_key(rule, leaf))
    }
