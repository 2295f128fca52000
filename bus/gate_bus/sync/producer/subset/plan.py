"""What the entries and the links mean for each table. No row is looked at."""

import re
from collections import Counter
from collections.abc import Collection, Container, Sequence

from gate.mask.policy import Policy
from gate.mask.schema import ColumnId
from gate.mask.subset import NEEDED, Pick
from gate_bus.postgres.catalog import Catalog
from gate_bus.sync.producer.subset.links import Link

# Any other CHECK passes a NULL, since its result is then unknown.
_MINDS_NULL = re.compile(r"null|coalesce|distinct|\bcase\b|\bis\b", re.IGNORECASE)


class Plan:
    """`pinned` columns allow NULL by their own definition, but the table would not take it."""

    def __init__(
        self, policy: Policy, tables: Catalog, links: Sequence[Link], pinned: Container[ColumnId]
    ) -> None:
        self.tables, self._pinned = tables, pinned
        self.links = [link for link in links if link.child in tables and link.parent in tables]
        entries = {name: entry for name, entry in policy.subset.items() if name in tables}
        self.picks = {name: entry for name, entry in entries.items() if isinstance(entry, Pick)}
        self.only_needed = {name for name, entry in entries.items() if entry == NEEDED}

        # Down: the rows of a cut table are picked, or belong to rows that are.
        descents = [link for link in self.links if link.child in self.picks or link.child not in entries]
        self.cut = _below(self.picks, descents)
        self.owning = [
            link
            for link in descents
            if link.parent in self.cut
            # A picked row does not depend on what descends from it, as in a cycle or a self reference.
            and not (link.child in self.picks and link.parent in _below([link.child], descents))
        ]

        # A skipped table is not read, so nothing shows which of the rows below it belong.
        lineage = _below(self.picks, [link for link in links if link.child not in entries]) - tables.keys()
        undecided = tables.keys() - self.cut - entries.keys()
        self.severed = [link for link in links if link.child in undecided and link.parent in lineage]

        # Up: a reference that crosses needs its parent.
        rules = policy.synced
        nulled = {(name, column) for name in tables for column, r in rules[name].items() if r.mask == "null"}
        binding = [link for link in self.links if nulled.isdisjoint(child for child, _ in link.pairs)]
        self.partial = self.cut | self.only_needed
        self.needing = [link for link in binding if link.parent in self.partial]

        # A row that `strict` bars also bars the rows that cannot let go of it.
        self.strict = [name for name, pick in self.picks.items() if pick.strict]
        self._uses = Counter(child for link in self.links for child, _ in link.pairs)
        self._referred_to = {parent for link in self.links for _, parent in link.pairs}
        loose = {link: columns for link in binding if (columns := self._to_clear(link))}
        barring = _below(self.strict, [link for link in binding if link not in loose])
        self.firm = [link for link in binding if link.parent in barring and link not in loose]
        self.loose = {link: columns for link, columns in loose.items() if link.parent in barring}

        # Every other table crosses whole, and its rows need no look.
        involved = {link.child for link in [*self.needing, *self.firm, *self.loose]} | self.partial
        self.involved = [name for name in tables if name in involved]

    def owners(self, table: str) -> list[Link]:
        return [link for link in self.owning if link.child == table]

    def clearable(self, table: str) -> list[str]:
        """The columns that may cross as NULL, in place of a reference to a barred row."""
        return sorted({name for link, names in self.loose.items() if link.child == table for name in names})

    def _to_clear(self, link: Link) -> Sequence[str]:
        """One NULL ends a reference, so a column that another reference shares is spared if it can be."""
        nullable = [name for name in link.columns if self._takes_null(link.child, name)]
        return [name for name in nullable if self._uses[link.child, name] == 1] or nullable

    def _takes_null(self, table: str, name: str) -> bool:
        column = self.tables[table].column(name)
        if column.not_null or column.generated or column.nulls_collide:
            return False
        if (table, name) in self._pinned or (table, name) in self._referred_to:
            return False
        checks = self.tables[table].checks
        return not any(name in check.columns and _MINDS_NULL.search(check.expression) for check in checks)


def _below(start: Collection[str], links: Sequence[Link]) -> set[str]:
    """These tables, and those from which a chain of the links leads to one of them."""
    found = set(start)
    while more := {link.child for link in links if link.parent in found} - found:
        found |= more
    return found
