"""One snapshot of the source, with a policy that is known to cover it."""

from collections.abc import Container, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager

from psycopg import sql

from gate.errors import ConfigError
from gate.mask.key import Key
from gate.mask.policy import Policy, Rule
from gate.mask.rules import MASKS, describe, misfits, needs_key
from gate.mask.schema import Column, Table
from gate.mask.table import TableMask
from gate_bus.messages import BadMessage, MaskedPage
from gate_bus.postgres.catalog import Catalog, denials
from gate_bus.sync.producer import check, reader, trial
from gate_bus.sync.producer.cursor import Cursor, digest
from gate_bus.sync.producer.roster import RosterClaim, RosterKeeper, SourceRoster
from gate_bus.sync.producer.snapshot import Snapshot, open_snapshot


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
        self.tables: Catalog = {name: t for name, t in snapshot.catalog.items() if name in self.rules}
        self._namesakes = namesakes(self.rules, key is not None)

        found = list(check.problems(policy, snapshot.catalog, key is not None))
        tables = self.tables.values()
        closed = [*denials(self.connection, tables, "SELECT"), *snapshot.untracked(tables)]
        found += [f"{policy.place(table.label)}: {table.label} {reason}" for table, reason in closed]
        if try_masks:
            found += self._mask_failures(self.tables.keys() - {table.label for table, _ in closed})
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

    def pages(
        self, table: Table, tail: sql.Composable | None = None, only: Sequence[str] = (), rows: int = 0
    ) -> Generator[MaskedPage, None, None]:
        return reader.masked_pages(
            self.connection, table, self.mask(table), rows or self.policy.page_rows, tail, only
        )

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
        yield CheckedSource(snapshot, policy, key, roster, try_masks)


def namesakes(tables: Mapping[str, Mapping[str, Rule]], has_key: bool) -> dict[str, Rule]:
    """By column name, a rule that hides it somewhere. A row that was copied into JSON is masked by these."""
    leaf = Column("")
    return {
        name: rule
        for _, rules in sorted(tables.items())
        for name, rule in rules.items()
        if rule.hides and not any(misfits(rule, leaf)) and (has_key or not needs_key(rule, leaf))
    }
