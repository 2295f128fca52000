"""One audit: it reads the source's values, and has them looked for."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from gate.errors import GateError
from gate.mask.policy import Policy
from gate_bus.postgres.catalog import passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.verify import raw_rows
from gate_bus.verify.judge import Judge
from gate_bus.verify.known import Known, Stored
from gate_bus.verify.plan import Plan, make_plan
from gate_bus.verify.raw_rows import Moment
from gate_bus.verify.source_values import CELLS, VALUES, collect
from gate_bus.verify.store import Store
from gate_bus.verify.tally import Tally
from gate_bus.verify.workers import Workers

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

    def known(self) -> AbstractContextManager[Known | None]:
        return self.source.stored.open() if self.source else nullcontext()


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


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GateError(
            f"the audit's hashes cannot be kept in {tempfile.gettempdir()}: {error.strerror}. Set TMPDIR."
        ) from None
