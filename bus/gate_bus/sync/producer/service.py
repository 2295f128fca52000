"""The producer's loop: claim a request and answer it, with an error if need be."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NoReturn

from gate.errors import ConfigError, GateError, unexpected
from gate.mask.key import Key
from gate.mask.policy import Policy
from gate_bus.mailbox import Delivery, Mailbox
from gate_bus.messages import (
    BadMessage,
    Close,
    Describe,
    Failure,
    Fetch,
    ListKeys,
    Open,
    Query,
    Read,
    Remind,
    SumKeys,
)
from gate_bus.postgres.errors import Interrupted, Unreachable
from gate_bus.sync.producer import query
from gate_bus.sync.producer.conversation import Conversation
from gate_bus.sync.producer.feed.feed import Feed
from gate_bus.sync.producer.feed.position import Positions
from gate_bus.sync.producer.jobs.crew import Crew
from gate_bus.sync.producer.opening import Opening
from gate_bus.sync.producer.roster import RosterKeeper
from gate_bus.sync.producer.round import Round
from gate_bus.sync.producer.schema.cache import DumpCache
from gate_bus.sync.producer.source import CheckedSource, open_source
from gate_bus.sync.vitals import PRODUCER, Vitals


@dataclass(frozen=True)
class Producer:
    source_url: str
    policy: Callable[[], Policy]  # asked for each request, so that an edit needs no restart
    key: Key | None
    patience: float = 10  # seconds that a consumer may stay silent in a round
    round_limit: float = 3600
    log: Callable[[str], None] = lambda _: None
    feed: Feed | None = None
    positions: Positions = field(default_factory=Positions)
    keeper: RosterKeeper = field(default_factory=RosterKeeper)
    dumps: DumpCache = field(default_factory=DumpCache)
    jobs: int = 1  # processes that may read and mask for one request
    vitals: Vitals = field(default_factory=lambda: Vitals(PRODUCER))

    @contextmanager
    def source(self, try_masks: bool = False) -> Iterator[CheckedSource]:
        crew = Crew(self.source_url, self.jobs, self.log)
        with ExitStack() as stack:
            try:
                opening = open_source(
                    self.source_url,
                    self.policy(),
                    self.key,
                    self.round_limit,
                    try_masks,
                    self.keeper,
                    self.feed,
                    crew,
                )
                source = stack.enter_context(opening)
            except Exception:
                self.vitals.set(source_up=0)
                raise
            self.vitals.set(source_up=1)
            yield source

    @contextmanager
    def with_feed(self, log: Callable[[str], None]) -> Iterator["Producer"]:
        with Feed(self.source_url, log, self.vitals) as feed:
            yield replace(self, feed=feed)

    def work(self, bus_url: str, name: str) -> NoReturn:
        """Answer the requests to this address, one at a time, until the bus fails."""
        with Mailbox(bus_url, "producer", name) as mailbox:
            self.vitals.add(bus_sessions=1)
            try:
                while True:
                    self.serve(mailbox, 60)
            finally:
                self.vitals.add(bus_sessions=-1)

    def serve(self, mailbox: Mailbox, timeout: float) -> bool:
        """Answer one request, if one comes in time. A failure goes to the consumer as an error reply."""
        if delivery := mailbox.wait(timeout):
            self.handle(mailbox, delivery)
        return delivery is not None

    def handle(self, mailbox: Mailbox, delivery: Delivery) -> None:
        with mailbox.holding(delivery), self._reporting(mailbox, delivery):
            self.answer(mailbox, delivery)

    def answer(self, mailbox: Mailbox, delivery: Delivery) -> None:
        self.vitals.add(requests_total=1)
        request = delivery.message()
        if not isinstance(request, Query | Open):
            raise BadMessage(f"a producer takes requests of kind query and open, not {request.kind}.")
        with self.source() as source:
            if isinstance(request, Open):
                self._hold_round(mailbox, delivery.id, request, source)
            else:
                mailbox.reply(delivery.id, page := query.answer(source, request))
                self.vitals.add(rows_total=len(page.rows))

    def _hold_round(self, mailbox: Mailbox, request_id: int, request: Open, source: CheckedSource) -> None:
        dump = partial(self.dumps.get, self.source_url, source.snapshot, source.tables)
        opening = Opening(source, request, self.positions, dump)
        talk = Conversation(mailbox, self.patience, self.round_limit, self.vitals)
        with talk.in_time():
            reply = opening.reply(talk.address)
        self.vitals.add(scans_total=opening.scans)
        if isinstance(reply, Remind):
            mailbox.reply(request_id, reply, self.patience)
            return
        talk.open(request_id, reply)
        round_ = Round(source, opening)
        while self._follow_up(mailbox, talk, round_):
            pass

    def _follow_up(self, mailbox: Mailbox, talk: Conversation, round_: Round) -> bool:
        """Answer the round's next request. False when the round is over."""
        delivery, goes_on = talk.next_request(), False
        with mailbox.holding(delivery), self._reporting(mailbox, delivery), talk.in_time():
            match request := delivery.message():
                case Read():
                    goes_on = talk.send(delivery.id, round_.read(request))
                case SumKeys():
                    goes_on = talk.send(delivery.id, round_.sum_keys(request))
                case ListKeys():
                    goes_on = talk.send(delivery.id, round_.list_keys(request))
                case Fetch():
                    goes_on = talk.send(delivery.id, round_.fetch(request))
                case Describe():
                    goes_on = talk.send(delivery.id, round_.describe(request))
                case Close():
                    pass
                case _:
                    raise BadMessage(
                        f"a round takes read, sum, list, fetch, describe and close, not {request.kind}."
                    )
        return goes_on

    @contextmanager
    def _reporting(self, mailbox: Mailbox, delivery: Delivery) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            failure = _failure(error)
            self.vitals.add(failures_total=1)
            self.log(f"request {delivery.id}: {failure.message}")
            mailbox.reply(delivery.id, failure, lifetime=3600)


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
    if isinstance(error, OSError):  # of the producer's own files
        message = f"the producer's machine: {error.strerror}. Check its disk and its temporary folder."
        return Failure(code="unavailable", message=message)
    return Failure(code="failed", message=unexpected(error))
