"""The producer's end of an open round. No consumer can make it hold a snapshot, or fill the bus, for long."""

import secrets
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

from gate.errors import JobError
from gate_bus.mailbox import Delivery, Mailbox
from gate_bus.messages import MaskedPage, Opened, Reply, spell
from gate_bus.postgres.ahead import ahead
from gate_bus.postgres.errors import Interrupted, database_errors
from gate_bus.sync.vitals import Vitals

WINDOW = 4  # pages that may wait for a consumer

Result = TypeVar("Result")


class Conversation:
    def __init__(self, mailbox: Mailbox, patience: float, limit: float, vitals: Vitals) -> None:
        self._mailbox, self._patience, self._limit = mailbox, patience, limit
        self._vitals = vitals
        self._deadline = time.monotonic() + limit
        self.address = f"round-{spell(secrets.randbits(64))}"
        self._opened = 0

    def open(self, request: int, opened: Opened) -> None:
        self._opened = self._mailbox.reply(request, opened, self._patience)
        # The round dies with its snapshot, so handing the request to another producer would not help.
        self._mailbox.acknowledge(request)

    def next_request(self) -> Delivery:
        return self._await(self._claim)

    def send(self, request: int, replies: Generator[Reply, None, None]) -> bool:
        """False if the consumer has left the round."""
        with closing(ahead(replies)) as ready:
            for reply in ready:
                turn = self._await(lambda: self._mailbox.unread_replies(request) < WINDOW or self._claim())
                if isinstance(turn, Delivery):  # only a close can come in the middle of an answer
                    self._mailbox.acknowledge(turn.id)
                    return False
                self._mailbox.reply(request, reply, self._limit)
                if isinstance(reply, MaskedPage):
                    self._vitals.add(rows_total=len(reply.rows))
        return True

    @contextmanager
    def in_time(self) -> Iterator[None]:
        """The source ends a query at the round's limit too, and trying that again would not help."""
        try:
            with database_errors("source"):
                yield
        except Interrupted:
            if time.monotonic() > self._deadline:
                raise self._too_slow() from None
            raise

    def _claim(self) -> Delivery | None:
        return self._mailbox.wait(0, address=self.address)

    def _await(self, attempt: Callable[[], Result | None]) -> Result:
        """A consumer that is busy keeps the lease on the round's first reply. A dead one cannot."""
        while (left := self._deadline - time.monotonic()) > 0:
            if result := self._mailbox.wait_for(attempt, min(self._patience, left)):
                return result
            if self._mailbox.state(self._opened) != "leased":
                raise Interrupted(
                    f"the consumer was silent for {self._patience:g} s, so its round was dropped."
                )
        raise self._too_slow()

    def _too_slow(self) -> JobError:
        return JobError(f"the round took over {self._limit:g} s. Raise the producer's --round-limit.")
