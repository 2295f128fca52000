"""The roster of a producer, kept up from one request to the next and shared by its threads."""

import re
import secrets
from collections.abc import Sequence
from functools import cached_property
from threading import Lock
from typing import NamedTuple

from gate.mask.key import Key
from gate.mask.policy import Policy
from gate.mask.roster.everyday import Standing, standing
from gate.mask.roster.finder import RosterFinder
from gate.mask.roster.people import People, scrubbed_columns
from gate.mask.roster.store import Roster
from gate.mask.schema import Table
from gate_bus.postgres.catalog import Catalog, denials
from gate_bus.sync.producer.census import SQL, Census, Edition
from gate_bus.sync.producer.cursor import digest
from gate_bus.sync.producer.snapshot import Snapshot
from gate_bus.sync.producer.unless import Unless


class RosterClaim(NamedTuple):
    """Made before the snapshot: a roster from a later one may lack somebody who was deleted in between."""

    keeper: "RosterKeeper"
    earlier: Edition | None


class RosterKeeper:
    """Holds the latest edition. Threads take turns to make the next, and never change one that is in use."""

    def __init__(self) -> None:
        self.latest: Edition | None = None
        self._turn = Lock()
        self._own_secret = secrets.token_bytes(32)  # for a policy that needs no mask key

    def claim(self) -> RosterClaim:
        return RosterClaim(self, self.latest)

    def edition(self, census: Census, key: Key | None, earlier: Edition | None) -> Edition:
        snapshot, people = census.snapshot, census.people
        secret = key.derive("roster") if key else self._own_secret
        made_for = digest(people.facts, secret)
        with self._turn:
            latest = self.latest
            base = latest if latest and latest.xmax <= snapshot.xmin else earlier
            replaces_latest = base is latest
            if not base or base.made_for != made_for:
                base = Edition(RosterFinder(Roster(), people.origins, secret, key), made_for)
            edition = census.edition(base)
            if replaces_latest:
                self.latest = edition
        return edition


class SourceRoster:
    """The roster for one snapshot. Nothing is read until a table needs it."""

    def __init__(
        self,
        claim: RosterClaim,
        snapshot: Snapshot,
        catalog: Catalog,
        policy: Policy,
        unless: Unless,
        key: Key | None,
    ) -> None:
        self._catalog, self._unless = catalog, unless
        self._claim, self._snapshot, self._policy, self._key = claim, snapshot, policy, key

    def finder(self, table: Table) -> RosterFinder | None:
        return self._edition.finder if self._scrubbed(table) else None

    def people_in(self, texts: Sequence[str]) -> dict[int, str]:
        """For each text of SQL that holds a real person's value, by index, its type."""
        hits = [
            (index, hit.type, texts[index][hit.start : hit.end])
            for index, found in self._edition.finder(texts).items()
            for hit in found
            if not _is_a_programmers_name(texts[index], hit.start, hit.end)
        ]
        # Among many logins are `pkey` and `btree`.
        own = self._snapshot.connection.execute(SQL["own_words"]).fetchall() if hits else []
        words = {spelling for (word,) in own for spelling in (word, word.upper())}
        return {index: type_ for index, type_, text in hits if text not in words}

    def history(self, table: Table) -> list[int]:
        """What can change the table's foreign keys, though no row changed.

        A new person's name may be in an old text key. The key checksums notice that in the parent, but its
        children must follow.
        """
        is_affected = any(table.column(name).linked for name in self._scrubbed(table))
        return [self._edition.stamp] if is_affected else []

    @cached_property
    def people(self) -> People:
        """A skipped table is left out if the role cannot read all of it, or cannot follow its changes."""
        tables = self._catalog.values()
        closed = [*denials(self._snapshot.connection, tables, "SELECT"), *self._snapshot.untracked(tables)]
        labels = {table.label for table, _ in closed}
        return People(self._policy, [table for table in tables if table.label not in labels], bool(self._key))

    @cached_property
    def _edition(self) -> Edition:
        census = Census(self._snapshot, self.people, self._unless)
        return self._claim.keeper.edition(census, self._key, self._claim.earlier)

    def _scrubbed(self, table: Table) -> list[str]:
        return scrubbed_columns(table, self._policy.tables.get(table.label) or {})


def _is_a_programmers_name(definition: str, start: int, end: int) -> bool:
    """A column max_price is not the customer Max Price. In a string it may be."""
    name, is_in_string = definition[start:end], definition.count("'", 0, start) % 2
    if is_in_string or not re.fullmatch(r"[a-z]+(_[a-z]+)+", name):
        return False
    return Standing.NAME not in map(standing, name.split("_"))
