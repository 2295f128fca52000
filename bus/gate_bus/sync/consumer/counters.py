"""The target's sequences, moved on so that no id that it hands out is taken. None ever goes back."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from psycopg import sql

from gate.errors import GateError
from gate.mask.schema import Table, label
from gate_bus.messages import SequenceState, unspell
from gate_bus.postgres.catalog import Catalog, passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.consumer.dependencies import Dependencies
from gate_bus.sync.sequences import SQL, sequence_states
from gate_sql import queries

LOCAL = queries("local")
TYPE_LIMITS = {"int2": 2**15 - 1, "int4": 2**31 - 1}
# The first fits an integer column that holds ids without a foreign key, and the second a JavaScript number.
LOCAL_STARTS = (1_500_000_000, 2**52)


class Counter(NamedTuple):
    oid: int
    name: str
    step: int
    lowest: int
    highest: int
    grant: str | None  # what this role lacks to move it

    def distance(self, place: "Place") -> int:
        """Grows as the sequence is used, whichever way it counts."""
        return (place.last + self.step * place.is_called) * (1 if self.step > 0 else -1)


class Place(NamedTuple):
    last: int
    is_called: bool = True


class Feed(NamedTuple):
    """A column that a sequence fills."""

    table: Table
    column: str
    is_direct: bool  # not by way of a function, which may make something else of the number


class Counters:
    def __init__(
        self, connection: Connection, catalog: Catalog, dependencies: Dependencies, keeps_local: bool
    ) -> None:
        self._starts: dict[str, int] | None = (
            dict(connection.execute(LOCAL["ranges"])) if keeps_local else None
        )
        self._connection, self._catalog, self._dependencies = connection, catalog, dependencies

    def advance(
        self, source: Iterable[SequenceState], written: Container[int], warn: Callable[[str], object]
    ) -> None:
        """To where the `source`'s stand, and past the ids in the `written` tables."""
        rows = self._connection.execute(SQL["counters"])
        counters = [Counter(oid, label(schema, name), *facts) for oid, schema, name, *facts in rows]
        if not counters:
            return
        theirs, ours, feeds = _places(source), _places(sequence_states(self._connection)), self._feeds()
        for counter in counters:
            known, fed = theirs.get(counter.name), feeds.get(counter.oid, [])
            if counter.name in theirs and not known and not fed:
                warn(
                    f"the producer cannot read sequence {counter.name}, and no column shows its place. "
                    "In the source, grant the producer's role SELECT on it."
                )
            changed = [feed for feed in fed if feed.table.oid in written and (feed.is_direct or not known)]
            places = [*filter(None, [known]), *(p for feed in changed for p in self._furthest(counter, feed))]
            if self._starts is not None:
                places.append(self._local_start(counter, fed, known, places, self._starts))
            furthest, here = max(places, key=counter.distance, default=None), ours.get(counter.name)
            if not furthest or (here and counter.distance(here) >= counter.distance(furthest)):
                continue
            if not counter.grant:
                with database_errors(f"target: sequence {counter.name}"):
                    self._connection.execute("SELECT setval(%s::oid, %s, %s)", [counter.oid, *furthest])
            elif changed:
                raise GateError(
                    f"target: this role may not move sequence {counter.name}. Run: {counter.grant};"
                )
            else:
                warn(f"target: sequence {counter.name} may be behind the source's. Run: {counter.grant};")

    def _local_start(
        self,
        counter: Counter,
        fed: list[Feed],
        known: Place | None,
        taken: list[Place],
        starts: dict[str, int],
    ) -> Place:
        """Where the target's own ids begin. It is chosen once, and again only if the source gets there."""
        sign, start = (1 if counter.step > 0 else -1), starts.get(counter.name)
        if start is None or (known and sign * known.last >= sign * start):
            limits = (TYPE_LIMITS.get(feed.table.column(feed.column).base) for feed in fed)
            end = min([abs(counter.highest if sign > 0 else counter.lowest), *filter(None, limits)])
            start = sign * far_from(max((sign * place.last for place in taken), default=0), end)
            self._connection.execute(LOCAL["save_range"], [counter.name, start])
        return Place(start, is_called=False)

    def _feeds(self) -> dict[int, list[Feed]]:
        tables = {part: table for table in self._catalog.values() for part in table.parts}
        feeds: dict[int, dict[tuple[int, str], Feed]] = defaultdict(dict)
        for part, column, origin in self._connection.execute(SQL["feeds"], [list(tables)]):
            direct = self._dependencies.recorded([origin])
            for sequence in self._dependencies.objects(self._dependencies.likely([origin]), "S"):
                feeds[sequence.oid][tables[part].oid, column] = Feed(
                    tables[part], column, sequence.oid in direct
                )
        return {oid: list(columns.values()) for oid, columns in feeds.items()}

    def _furthest(self, counter: Counter, feed: Feed) -> Iterator[Place]:
        template = "SELECT {0}({1})::numeric::bigint FROM {2} WHERE {1} BETWEEN {3} AND {4}"
        end = sql.SQL("max" if counter.step > 0 else "min")
        for piece in pieces(feed.table):
            parts = end, sql.Identifier(feed.column), rows_of(piece), counter.lowest, counter.highest
            with passing_locks(self._connection):
                last = one(self._connection, sql.SQL(template).format(*parts))
            if last is not None:
                yield Place(last)


def far_from(used: int, end: int) -> int:
    """A number between the two that the source is far from reaching."""
    return next((start for start in LOCAL_STARTS if used * 3 < start * 2 and start < end), (used + end) // 2)


def _places(states: Iterable[SequenceState]) -> dict[str, Place | None]:
    def signed(letters: str) -> int:
        return (unspell(letters) + 2**63) % 2**64 - 2**63

    return {
        state.name: Place(signed(state.last), state.is_called) if state.last else None for state in states
    }
