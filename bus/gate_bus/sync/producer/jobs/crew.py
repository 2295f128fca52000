"""The producer's end of a read that it shares with workers. The pages come out as if it had read alone."""

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from gate_bus.messages import MaskedPage
from gate_bus.postgres.connection import Connection, one
from gate_bus.sync.producer.jobs.orders import Briefing, Order, spared_rows
from gate_bus.sync.producer.jobs.shares import SHARE, SQL, Division, Share, Wanted
from gate_bus.sync.producer.jobs.worker_process import Declined, WorkerProcess
from gate_bus.sync.producer.reader import Reader, Reading
from gate_bus.sync.producer.subset.subset import Subset

AHEAD = 6 * SHARE  # handed out for each worker, so that none runs dry while the others' pages are sent


@dataclass(frozen=True, repr=False)
class Crew:
    """Workers are started for one read, if it is large enough, and end with it."""

    source_url: str
    jobs: int  # the producer's own process is one of them
    log: Callable[[str], None]

    def pages(self, subset: Subset, wanted: Sequence[Wanted]) -> Generator[MaskedPage, None, None]:
        connection, readings = subset.connection, [each.reading for each in wanted]
        division = Division(subset, wanted, self.jobs)
        with ExitStack() as stack:
            workers = self._hire(connection, readings, division.processes - 1, stack)
            yield from Rota(connection, readings, workers).pages(division.shares())
        if workers:
            # They relied on this session's locks: without them, a TRUNCATE would have emptied their tables.
            connection.execute("SELECT")

    def _hire(
        self, connection: Connection, readings: list[Reading], count: int, stack: ExitStack
    ) -> list[WorkerProcess]:
        if not count:
            return []
        if not one(connection, SQL["may_export"]):
            self.log("reading in one process, since the role may not call pg_export_snapshot().")
            return []
        [(snapshot, time_limit)] = connection.execute(SQL["export"])
        view = one(connection, SQL["view"])
        briefing = pickle.dumps(Briefing(self.source_url, snapshot, view, time_limit, readings))
        return [
            stack.enter_context(closing(WorkerProcess(briefing, time_limit / 1000, self.log)))
            for _ in range(count)
        ]


ALONE = Crew("", 1, lambda _: None)


class Rota:
    """Gives each share to whoever has had least. This process reads its own when their turn comes."""

    def __init__(self, connection: Connection, readings: list[Reading], workers: list[WorkerProcess]) -> None:
        self._connection, self._readings, self._reader = connection, readings, Reader(connection)
        self._starting = list(workers)
        self._given: dict[WorkerProcess | None, float] = {None: 0}  # effort; None is this process
        self._turns: deque[tuple[Share, WorkerProcess | None]] = deque()

    def pages(self, shares: Iterator[Share]) -> Iterator[MaskedPage]:
        for share in shares:
            self._admit_ready()
            self._hand_out(share)
            while sum(share.effort for share, _ in self._turns) > AHEAD * (len(self._given) - 1):
                yield from self._next_turn()
        while self._turns:
            yield from self._next_turn()

    def _admit_ready(self) -> None:
        for worker in [worker for worker in self._starting if worker.has_spoken()]:
            self._starting.remove(worker)
            if worker.joins():
                self._given[worker] = min(self._given.values())

    def _hand_out(self, share: Share) -> None:
        worker = min(self._given, key=self._given.__getitem__)
        self._given[worker] += share.effort
        self._turns.append((share, worker))
        if worker:
            spared = spared_rows(self._connection, self._readings[share.reading], share.piece)
            worker.give(Order(share.reading, share.piece, spared))

    def _next_turn(self) -> Iterator[MaskedPage]:
        share, worker = self._turns.popleft()
        if worker:
            with suppress(Declined):
                yield from worker.pages()
                return
        yield from self._reader.pages(self._readings[share.reading], share.piece)
