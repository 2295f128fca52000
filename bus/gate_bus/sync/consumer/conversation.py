"""The consumer's requests in a round, and the replies to each."""

import time
from collections.abc import Iterator
from contextlib import ExitStack

from gate.errors import GateError, JobError
from gate_bus.mailbox import Delivery, Mailbox
from gate_bus.messages import PROTOCOL, Close, Done, Failure, Message, Open, Opened, Remind, Request
from gate_bus.postgres.errors import Interrupted


class PolicyRefused(JobError):
    """The producer's policy does not cover the source. It reads the file again for each round."""


_ERRORS = {"bad_request": GateError, "unavailable": Interrupted, "policy": PolicyRefused}
_FIRST_RELEASE = "protocol: Extra inputs"  # its producer knows no such field


class Conversation:
    def __init__(self, mailbox: Mailbox, producer: str, timeout: float) -> None:
        self._mailbox, self._timeout = mailbox, timeout
        self._producer = self._address = producer
        self._held = ExitStack()
        self._first = self._open = self._last = 0

    @property
    def messages(self) -> range:
        return range(self._first, self._last + 1)

    def ask(self, request: Request) -> Iterator[Message]:
        """Send now. The result gives the replies, up to and including the one that ends the answer."""
        sent = self._mailbox.request(request, self._address, self._timeout)
        self._first = self._first or sent
        if isinstance(request, Open):
            self._open = sent
        return self._replies(request, sent)

    def _replies(self, request: Request, sent: int) -> Iterator[Message]:
        deadline = time.monotonic() + self._timeout
        while True:
            delivery = self._mailbox.wait_in_round(min(1, self._timeout))
            if delivery and (delivery.reply_to == sent or self._is_dropped(delivery)):
                yield (reply := self._take(delivery))
                if isinstance(reply, Opened | Remind | Done):
                    return
            elif self._mailbox.state(sent) != "leased":
                if time.monotonic() > deadline:
                    raise Interrupted(self._silence(request))
                continue
            deadline = time.monotonic() + self._timeout

    def _is_dropped(self, delivery: Delivery) -> bool:
        """A producer that gives up between two requests says so in a second reply to the first."""
        return delivery.reply_to == self._open and isinstance(delivery.message(), Failure)

    def _take(self, delivery: Delivery) -> Message:
        reply, self._last = delivery.message(), delivery.id
        if isinstance(reply, Opened):
            # Its lease tells the producer that this end is alive, however long the target keeps it busy.
            self._held.enter_context(self._mailbox.holding(delivery))
            self._address = reply.address
            return reply
        # A failed round is redone from the target's cursors, so no page is ever wanted twice.
        self._mailbox.acknowledge(delivery.id)
        if isinstance(reply, Failure):
            if _FIRST_RELEASE in reply.message:
                raise GateError(
                    f"the producer's protocol is 1, and this consumer needs {PROTOCOL}. Upgrade the producer."
                )
            lines = (f"producer: {line}" for line in reply.message.splitlines())
            raise _ERRORS.get(reply.code, JobError)("\n".join(lines))
        return reply

    def close(self) -> None:
        """Let the producer give up its snapshot."""
        if self._address != self._producer:
            address, self._address = self._address, self._producer
            with self._held:
                self._mailbox.request(Close(), address, self._timeout)

    def _silence(self, request: Request) -> str:
        if isinstance(request, Open):
            return (
                f"no producer answered at '{self._producer}' within {self._timeout:g} s. "
                "Start 'gate producer' on this bus, or raise --timeout."
            )
        return (
            "the producer stopped answering in the middle of the round. The target is unchanged; sync again."
        )
