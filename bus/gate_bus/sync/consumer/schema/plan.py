"""From two lists of definitions, which to drop and which to make, and when. It writes no SQL."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum

from gate_bus.messages import Definition


class Phase(IntEnum):
    TABLES = 0
    PARTITIONS = 1  # attached once they have their indexes, or Postgres would make others under other names
    INDEXES = 2  # after the source's rows
    TRIGGERS = 3  # after all rows


_PHASES = {
    "TABLE ATTACH": Phase.PARTITIONS,
    **dict.fromkeys(("INDEX", "CONSTRAINT", "INDEX ATTACH", "CHECK CONSTRAINT"), Phase.INDEXES),
    **dict.fromkeys(("FK CONSTRAINT", "TRIGGER", "RULE", "POLICY", "ROW SECURITY"), Phase.TRIGGERS),
}
INDEX_KINDS = ("INDEX", "CONSTRAINT")
# These alter an object and have no statement that undoes them, so that object is made anew.
_ALTERATIONS = ("TABLE ATTACH", "INDEX ATTACH", "SEQUENCE OWNED BY", "ROW SECURITY")


class Plan:
    """A definition's id is a digest of its text, so a changed one is one that went and one that came."""

    def __init__(self, old: Sequence[Definition], new: Sequence[Definition], *, anew: bool = False) -> None:
        """With `anew`, what the target has is not known, so every definition is dropped if it is there."""
        self._old = {definition.id: definition for definition in old}
        self._new = {definition.id: definition for definition in new}
        self._users: dict[str, list[Definition]] = defaultdict(list)
        for definition in old:
            for need in definition.needs:
                self._users[need].append(definition)
        if anew:
            self.stale = list((self._old | self._new).values())
        else:
            self.stale = self._with_consequences(
                [d for d in old if d.id not in self._new] + [*self._defaults()]
            )
        standing = self._old.keys() - {definition.id for definition in self.stale}
        self.fresh = [definition for definition in new if definition.id not in standing]
        self._phases = self._assign_phases()

    def phase(self, phase: Phase) -> list[Definition]:
        return [definition for definition in self.fresh if self._phases[definition.id] == phase]

    def altered(self) -> list[Definition]:
        """The tables that lose something."""
        known = self._old | self._new
        needed = [known[need] for definition in self.stale for need in definition.needs if need in known]
        return [definition for definition in [*self.stale, *needed] if definition.kind == "TABLE"]

    def _with_consequences(self, waiting: list[Definition]) -> list[Definition]:
        stale: set[str] = set()
        while waiting:
            while waiting:
                if (definition := waiting.pop()).id not in stale:
                    stale.add(definition.id)
                    waiting += [*self._users[definition.id], *self._undone_by(definition)]
            waiting = [index for index in self._holding_indexes(stale) if index.id not in stale]
        return [definition for definition in self._old.values() if definition.id in stale]

    def _undone_by(self, definition: Definition) -> Iterator[Definition]:
        needs = self._needs(definition)
        if definition.kind in _ALTERATIONS:
            yield from (need for need in needs if _is_named(need, definition))
        elif definition.kind == "SEQUENCE" and not definition.drop:  # an identity column's
            yield from (need for need in needs if need.kind == "TABLE")
        if definition.kind == "TABLE ATTACH":  # a foreign key holds on to every partition of its parent
            for root in self._ancestors(definition):
                yield from (user for user in self._users[root.id] if user.kind == "FK CONSTRAINT")

    def _holding_indexes(self, stale: set[str]) -> Iterator[Definition]:
        """A partition's index can only go with its table or with the parent's index."""
        for attachment in (self._old[id_] for id_ in stale if self._old[id_].kind == "INDEX ATTACH"):
            indexes = [need for need in self._needs(attachment) if need.kind in INDEX_KINDS]
            tables = [t for index in indexes if _is_named(index, attachment) for t in self._needs(index)]
            if not any(t.id in stale and self._is_partition(t) for t in tables if t.kind == "TABLE"):
                yield from indexes

    def _defaults(self) -> Iterator[Definition]:
        """A default partition may hold rows that a new partition claims."""
        arriving = [d for d in self._new.values() if d.kind == "TABLE ATTACH" and d.id not in self._old]
        for parent in {need for attachment in arriving for need in attachment.needs}:
            users = self._users.get(parent, ())
            yield from (
                u for u in users if u.kind == "TABLE ATTACH" and u.create.rstrip().endswith(" DEFAULT;")
            )

    def _ancestors(self, attachment: Definition) -> Iterator[Definition]:
        for parent in self._needs(attachment):
            if parent.kind == "TABLE" and parent.label != attachment.label:
                yield parent
                for above in self._attachments(parent):
                    yield from self._ancestors(above)

    def _attachments(self, table: Definition) -> list[Definition]:
        return [u for u in self._users[table.id] if u.kind == "TABLE ATTACH" and u.label == table.label]

    def _is_partition(self, table: Definition) -> bool:
        return bool(self._attachments(table))

    def _needs(self, definition: Definition) -> list[Definition]:
        return [self._old[need] for need in definition.needs if need in self._old]

    def _assign_phases(self) -> dict[str, Phase]:
        attached = {definition.label for definition in self.fresh if definition.kind == "TABLE ATTACH"}
        phases: dict[str, Phase] = {}
        for definition in self.fresh:
            tables = {self._new[need].label for need in definition.needs if self._new[need].kind == "TABLE"}
            if definition.kind in INDEX_KINDS and tables & attached:
                phases[definition.id] = Phase.TABLES
            else:
                own = _PHASES.get(definition.kind, Phase.TABLES)
                phases[definition.id] = max([own, *(phases.get(need, own) for need in definition.needs)])
        return phases


def _is_named(altered: Definition, alteration: Definition) -> bool:
    """pg_dump names an alteration after its object. A constraint's name starts with its table's."""
    is_constraint = altered.kind == "CONSTRAINT" and altered.name.endswith(f" {alteration.name}")
    return altered.namespace == alteration.namespace and (altered.name == alteration.name or is_constraint)
