"""Whether anyone but the sync has written to a table of the target, told without reading it."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b

from gate.mask.schema import Column, Table
from gate_bus.postgres import activity
from gate_bus.postgres.connection import Connection

Counts = Mapping[int, tuple[int, int]]  # by table or partition: its file, and the rows written to it


class Watch:
    """A table's seal, as one round leaves it, is what the next one finds unless somebody else wrote.

    Make it before the round reads a row. Counts come late and never early, so a write that one round misses
    breaks the seal of a later one.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.is_exact = activity.has_counted_all(connection)
        self._life = activity.life(connection) if activity.is_counting(connection) else None
        self._found = self._left = self._counts("writes")

    def found(self, table: Table, key: Sequence[Column]) -> str | None:
        return self._seal(table, key, self._found)

    def left(self, table: Table, key: Sequence[Column]) -> str | None:
        return self._seal(table, key, self._left)

    def take_own_writes(self) -> None:
        """Call when the source's rows are in. Later writes, such as --after's, count as somebody else's."""
        self._left = {
            part: (file, count + self._found.get(part, (0, 0))[1])
            for part, (file, count) in self._counts("own_writes").items()
        }

    def _counts(self, query: str) -> Counts:
        return {part: (file, count) for part, file, count in self._connection.execute(activity.SQL[query])}

    def _seal(self, table: Table, key: Sequence[Column], counts: Counts) -> str | None:
        if not self._life:
            return None
        facts = [self._life, [(part, counts.get(part)) for part in table.parts], [c.position for c in key]]
        return blake2b(repr(facts).encode(), digest_size=8).hexdigest()
