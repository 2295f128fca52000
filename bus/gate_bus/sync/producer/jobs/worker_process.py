"""A worker as the producer sees it: a process, and a pipe to it."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing import Pipe
from threading import Thread

from gate_bus.messages import MaskedPage
from gate_bus.postgres.errors import Interrupted
from gate_bus.sync.producer.jobs.orders import Order, Word

# Not a fork, since the producer has threads. -P keeps the working folder's files from being imported.
COMMAND = [sys.executable, "-P", "-m", "gate_bus.sync.producer.jobs.worker"]
_DIED = (
    "a worker of the producer died, perhaps for want of memory. Try again, or lower the producer's --jobs."
)


class Declined(Exception):
    """The worker has sent no page of this order, and will not."""


class WorkerProcess:
    def __init__(self, briefing: bytes, patience: float, log: Callable[[str], None]) -> None:
        self._patience, self._log = patience, log
        self._pipe, theirs = Pipe()
        with theirs:  # In a session of its own it gets no Ctrl-C. It ends when the pipe closes.
            self._process = subprocess.Popen(
                COMMAND, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, start_new_session=True
            )
        # The worker reads nothing until it has started, and the producer has its own shares to get on with.
        self._briefer = Thread(target=self._brief, args=[briefing], daemon=True)
        self._briefer.start()

    def has_spoken(self) -> bool:
        return self._pipe.poll()

    def joins(self) -> bool:
        """Call once it has spoken. A source that takes no more sessions is no reason to fail a round."""
        if (said := self._receive()) is not Word.READY:
            self._log(f"reading with one process fewer: {said}")
        return said is Word.READY

    def give(self, order: Order) -> None:
        try:
            self._pipe.send(order)
        except OSError:
            raise Interrupted(_DIED) from None

    def pages(self) -> Iterator[MaskedPage]:
        """Of its oldest order."""
        while isinstance(said := self._receive(), MaskedPage):
            yield said
        if said is Word.DECLINED:
            raise Declined
        if isinstance(said, Exception):
            raise said

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._briefer.join()
        self._pipe.close()

    def _brief(self, briefing: bytes) -> None:
        with suppress(OSError):  # the next look at the pipe tells that it has died
            self._pipe.send_bytes(briefing)

    def _receive(self) -> MaskedPage | Word | Exception:
        try:
            if not self._pipe.poll(self._patience):
                raise Interrupted("a worker of the producer stopped answering. Try again.")
            said: MaskedPage | Word | Exception = self._pipe.recv()
        except (EOFError, OSError):
            raise Interrupted(_DIED) from None
        return said
