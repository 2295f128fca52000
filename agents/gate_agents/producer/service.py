"""The producer's loop: claim a request, answer it, and never let a consumer hold the source for long."""

import secrets
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass

from gate.errors import ConfigError, GateError, JobError
from gate.mask.key import Key
from gate.policy import Policy
from gate_agents.producer import query
from gate_agents.producer.round import Round
from gate_agents.producer.source import Source, open_source
from gate_bus.connection import Interrupted, Unreachable, database_errors
from gate_bus.mailbox import Delivery, Mailbox
from gate_bus.messages import BadMessage, Close, Compare, Failure, Open, Opened, Query, Read, Reply, spell

WINDOW = 4  # pages that may wait for a consumer


@dataclass(frozen=True)
class Producer:
    source_url: str
    policy: Callable[[], Policy]  # asked for each request, so that an edit needs no restart
    key: Key | None
    patience: float = 60  # seconds that a consumer may stay silent in a round
    round_limit: float = 3600
    log: Callable[[str], None] = lambda _: None

    @contextmanager
    def snapshot(self) -> Iterator[Source]:
        with open_source(self.source_url, self.policy(), self.key, self.round_limit) as source:
            yield source

    def serve(self, mailbox: Mailbox, timeout: float) -> bool:
        """Answer one request, if one comes in time. A failure goes to the consumer as an error reply."""
        if delivery := mailbox.wait(timeout):
            self.handle(mailbox, delivery)
        return delivery is not None

    def handle(self, mailbox: Mailbox, delivery: Delivery) -> None:
        with mailbox.holding(delivery), self._reporting(mailbox, delivery):
            self.answer(mailbox, delivery)

    def answer(self, mailbox: Mailbox, delivery: Delivery) -> None:
        request = delivery.message()
        if not isinstance(request, Query | Open):
            raise BadMessage(f"a producer takes requests of kind query and open, not {request.kind}.")
        with self.snapshot() as source:
            if isinstance(request, Query):
                source.check()
                mailbox.reply(delivery.id, query.answer(source, request))
                return
            round_ = Round(source, request)
            address = f"round-{spell(secrets.randbits(64))}"
            opened = Opened(address=address, source=source.identity, offers=round_.offers)
            mailbox.reply(delivery.id, opened, self.patience)
            # The round dies with its snapshot, so handing the request to another producer would not help.
            mailbox.acknowledge(delivery.id)
            self._converse(mailbox, round_, address)

    def _converse(self, mailbox: Mailbox, round_: Round, address: str) -> None:
        deadline = time.monotonic() + self.round_limit
        while delivery := mailbox.wait(self.patience, address=address):
            over = True
            with mailbox.holding(delivery), self._reporting(mailbox, delivery), database_errors("source"):
                request = delivery.message()
                if isinstance(request, Read | Compare):
                    replies = round_.read(request) if isinstance(request, Read) else round_.compare(request)
                    with closing(replies), closing(_ahead(replies)) as replies:
                        over = not self._send(mailbox, delivery.id, replies, address, deadline)
                elif not isinstance(request, Close):
                    raise BadMessage(
                        f"a round takes requests of kind read, compare and close, not {request.kind}."
                    )
            if over:
                return
        self.log(f"a consumer was silent for {self.patience:g} s, so its round was dropped")

    def _send(
        self, mailbox: Mailbox, request: int, replies: Iterable[Reply], address: str, deadline: float
    ) -> bool:
        """False if the consumer has left the round."""
        for reply in replies:
            if time.monotonic() > deadline:
                raise JobError(
                    f"the round took over {self.round_limit:g} s. Raise the producer's --round-limit."
                )
            ready = mailbox.wait_for(
                lambda: mailbox.unread_replies(request) < WINDOW or mailbox.wait(0, address=address),
                self.patience,
            )
            if isinstance(ready, Delivery):  # only a close can come in the middle of an answer
                mailbox.acknowledge(ready.id)
                return False
            if not ready:
                raise Interrupted(
                    f"the consumer took no page for {self.patience:g} s. See the producer's --patience."
                )
            mailbox.reply(request, reply, self.patience * (WINDOW + 1))
        return True

    @contextmanager
    def _reporting(self, mailbox: Mailbox, delivery: Delivery) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            failure = _failure(error)
            self.log(f"request {delivery.id}: {failure.message}")
            mailbox.reply(delivery.id, failure, lifetime=3600)


def _ahead(replies: Iterator[Reply]) -> Generator[Reply, None, None]:
    """Mask the next page while the bus stores this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, replies, None)
        while reply := coming.result():
            coming = thread.submit(next, replies, None)
            yield reply


def _failure(error: Exception) -> Failure:
    if isinstance(error, BadMessage):
        return Failure(code="bad_request", message=str(error))
    if isinstance(error, ConfigError):
        return Failure(code="policy", message=str(error))
    if isinstance(error, Interrupted):
        return Failure(code="unavailable", message=str(error))
    if isinstance(error, Unreachable):  # its text names the source's host and role
        return Failure(code="unavailable", message="cannot connect to the source.")
    if isinstance(error, GateError):
        return Failure(code="failed", message=str(error))
    return Failure(
        code="failed", message=f"internal error: {type(error).__name__}"
    )  # its text may quote a row
