"""One audit: it reads the source's values, has them looked for, and concludes."""

import re
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from gate.detect.values import Detector
from gate.errors import GateError
from gate.mask.policy import Policy
from gate_bus.postgres.catalog import passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.verify import raw_rows, shapes
from gate_bus.verify.evidence import Weight, weigh
from gate_bus.verify.judge import Judge
from gate_bus.verify.known import Known, Stored
from gate_bus.verify.plan import Plan, make_plan
from gate_bus.verify.raw_rows import Moment
from gate_bus.verify.source_values import CELLS, VALUES, collect
from gate_bus.verify.store import Store
from gate_bus.verify.tally import Tally
from gate_bus.verify.workers import Workers

WITHHELD = "body.(a key that is withheld)"
_KEY = re.compile(r"[^\W\d][\w -]*")

Feed = Callable[..., None]  # gives a judge, its first argument, something to read


class Source:
    """The source's real values. They are read as they come to be needed."""

    def __init__(self, connection: Connection, moment: Moment, policy: Policy, folder: Path) -> None:
        self.connection, self._moment, self._folder = connection, moment, folder
        self.plan: Plan = make_plan(connection, policy)
        self.stored = Stored(self.plan, frozenset(), ())
        self.counts = Counter[str]()  # of the values, by tag

    @property
    def bytes(self) -> int:
        return sum(plan.table.bytes for plan in self.plan.tables.values())

    def read(self, parts: frozenset[str], workers: Workers) -> None:
        store = Store.create(self._folder / str(len(self.stored.stores)))
        slices = raw_rows.tasks(self._moment, (plan.table for plan in self.plan.tables.values()))
        tasks = [[(self.plan.tables[piece.table.label], piece) for piece in task] for task in slices]
        for counts in workers.map(collect, [(self._moment, task, parts, store) for task in tasks]):
            self.counts += counts
        store.seal(workers)
        self.stored = Stored(self.plan, self.stored.parts | parts, (*self.stored.stores, store))

    def refuse_if_empty(self) -> None:
        """An empty database with the right schema would pass anything."""
        plans = self.plan.tables.values()
        hiding = [plan.table for plan in plans if not all(w.is_kept for w in plan.watches.values())]
        for part in (part for table in hiding for part in pieces(table)):
            with passing_locks(self.connection):
                if one(self.connection, raw_rows.has_rows(rows_of(part))):
                    return
        raise GateError("masked rows crossed, but their tables are empty in the source. Check --source.")


class Audit:
    def __init__(self, source: Source | None, workers: Workers) -> None:
        self.source, self._workers = source, workers
        if source:
            source.read(frozenset((VALUES, CELLS)), workers)

    def judge(self, feed: Feed, tasks: Sequence[tuple[Any, ...]]) -> Tally:
        """A task that went without some part of the source is done again with it."""
        total = Tally()
        while tasks:
            stored = self.source and self.source.stored
            again, wanted = [], set[str]()
            arguments = [(stored, feed, task) for task in tasks]
            for task, tally in zip(tasks, self._workers.map(_judge, arguments), strict=True):
                if tally.wanted:
                    again.append(task)
                    wanted |= tally.wanted.keys()
                else:
                    total.add(tally)
            if self.source and wanted:
                self.source.read(frozenset(wanted), self._workers)
            tasks = again
        return total

    def safe_places(self, places: set[str]) -> dict[str, str]:
        """A place may be made of JSON keys, and a key can be the leak."""
        with self.source.stored.open() if self.source else nullcontext() as known:
            return {place: WITHHELD if _is_personal(place, known) else place[:200] for place in places}

    def safe_paths(self, paths: Collection[tuple[str, tuple[str, ...]]]) -> set[tuple[str, str]]:
        """As a policy spells them, each with its place. A key that is personal, or no plain word, is `*`."""
        safe = self.safe_places({f"body.{key}" for _, path in paths for key in path})
        is_fit = {place[5:]: told == place and _KEY.fullmatch(place[5:]) for place, told in safe.items()}
        return {(place, ".".join(key if is_fit[key] else "*" for key in path)) for place, path in paths}


@contextmanager
def open_audit(source: str | None, policy: Policy | None, jobs: int, size: int) -> Iterator[Audit]:
    """`size` is the bytes that there are to judge."""
    with ExitStack() as stack:
        values = None
        if source and policy:
            connection, moment = stack.enter_context(raw_rows.open_moment(source, "source"))
            stack.enter_context(_disk_errors())
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gate-audit-"))
            values = Source(connection, moment, policy, Path(folder))
        workers = stack.enter_context(closing(Workers(jobs, size + (values.bytes if values else 0))))
        yield Audit(values, workers)


def _judge(stored: Stored | None, feed: Feed, task: tuple[Any, ...]) -> Tally:
    with stored.open() if stored else nullcontext() as known:
        judge = Judge(known)
        feed(judge, *task)
    return judge.tally


def _is_personal(place: str, known: Known | None) -> bool:
    if Detector().find(place) or any(shapes.audit_hits([place])):
        return True
    is_key = place.startswith("body.")
    sightings = known.search([place]).sightings if known else []
    return any(weigh(sighting, in_prose=is_key).weight > Weight.DOUBT for sighting in sightings)


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GateError(
            f"the audit's hashes cannot be kept in {tempfile.gettempdir()}: {error.strerror}. Set TMPDIR."
        ) from None
