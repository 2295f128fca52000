"""One party's end of the bus. Delivery is at least once: a message comes back until it is acknowledged."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal, NamedTuple, Self, TypeVar

import psycopg

from gate.errors import GateError
from gate_bus import messages
from gate_bus.postgres import heap, migrate
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.errors import database_errors
from gate_sql import queries

__all__ = ["Delivery", "Mailbox"]

LEASE = 10.0  # seconds
POLL = 0.5  # NOTIFY only wakes a waiter, and a pooler may drop it
LARGE_PAGE = 2**16  # bytes; from here on, rows travel to and from the server as lines and not as JSON

SQL = queries("mailbox")
Result = TypeVar("Result")


class Delivery(NamedTuple):
    id: int
    reply_to: int | None
    attempt: int
    body: str

    def message(self) -> messages.Request | messages.Reply:
        return messages.parse(self.body)


class PageDelivery(Delivery):
    """A large page. Its `body` has no rows: they came apart from it, and `message` puts them back."""

    lines: str

    def message(self) -> messages.Request | messages.Reply:
        return super().message().model_copy(update={"rows": self.lines.split("\n")})


def open_bus(url: str) -> Connection:
    """A connection to a bus of any version so far. What needs a later one asks for it by itself."""
    connection = connect(url, "bus")
    with database_errors("bus", GateError):
        connection.execute("SET row_security = on")  # here it is what keeps consumers apart
        try:
            problem = "is not set up" if not migrate.version(connection, "mq") else ""
        except psycopg.errors.InsufficientPrivilege:
            problem = f"does not know role {connection.info.user}"
    if problem:
        connection.close()
        raise GateError(f"the bus {problem}. As its owner, run 'gate bus init' (see its --help).")
    return connection


class Mailbox:
    """Messages to `address` arrive here. It defaults to the name of the side."""

    def __init__(self, url: str, side: Literal["producer", "consumer"], address: str | None = None) -> None:
        self.address = address or side
        self._connection = open_bus(url)
        self._large_pages = 0
        with database_errors("bus", GateError):
            self._connection.execute(SQL["require"], [side])
            self._connection.execute(
                "LISTEN gate_producers" if side == "producer" else "LISTEN gate_consumers"
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def request(self, message: messages.Request, to: str = "producer", lifetime: float | None = None) -> int:
        """Send a request and return its id. Unclaimed after `lifetime` seconds, it is dead."""
        return int(self._one("request", to, self.address, message.body(), lifetime))

    def reply(self, request: int, message: messages.Reply, lifetime: float | None = None) -> int:
        rows = message.rows if isinstance(message, messages.MaskedPage) else []
        if len(lines := "\n".join(rows)) > LARGE_PAGE and lines.count("\n") == len(rows) - 1:
            self._count_large_page()
            rest = message.model_copy(update={"rows": []})
            return int(self._one("reply_with_rows", request, rest.body(), lines, lifetime))
        return int(self._one("reply", request, message.body(), lifetime))

    def wait(self, timeout: float, *, lease: float = LEASE, address: str | None = None) -> Delivery | None:
        """Claim the oldest message for `lease` seconds, waiting up to `timeout` for one."""
        return self.wait_for(lambda: self._delivery("claim", address or self.address, lease), timeout)

    def wait_in_round(self, timeout: float) -> Delivery | None:
        """As `wait`, but faster for a caller that wants only the `message` of a large page."""
        return self.wait_for(self._claim_with_rows, timeout)

    def acknowledge(self, message: int) -> None:
        self._one("acknowledge", message)

    def fetch(self, message: int) -> Delivery | None:
        """Read again a message that this party has claimed."""
        return self._delivery("fetch", message)

    def state(self, message: int) -> Literal["ready", "leased", "done", "dead"] | None:
        return self._one("state", message)  # type: ignore[no-any-return]

    def unread_replies(self, request: int) -> int:
        return int(self._one("unread", request))

    @contextmanager
    def holding(self, delivery: Delivery, lease: float = LEASE) -> Iterator[None]:
        """Keep the lease while the block runs, which tells the sender that work goes on, then acknowledge."""
        finished = threading.Event()

        def renew() -> None:
            with suppress(GateError):  # the block meets the same error
                while not finished.wait(lease / 3):
                    self._one("renew", delivery.id, lease)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            finished.set()
        self.acknowledge(delivery.id)

    def wait_for(self, attempt: Callable[[], Result], timeout: float) -> Result:
        """Try until the result is true or the time is up, and again whenever the bus stirs."""
        deadline = time.monotonic() + timeout
        while True:
            self._sleep(0)  # what was notified before this attempt is no reason for another
            if (result := attempt()) or (left := deadline - time.monotonic()) <= 0:
                return result
            self._sleep(min(left, POLL), stop_after=1)

    def _claim_with_rows(self) -> Delivery | None:
        with database_errors("bus"):
            row = self._connection.execute(
                SQL["claim_with_rows"], [self.address, LEASE, LARGE_PAGE]
            ).fetchone()
        if not row or row[-1] is None:
            return Delivery(*row[:-1]) if row else None
        self._count_large_page()
        delivery = PageDelivery(*row[:-1])
        delivery.lines = row[-1]
        return delivery

    def _count_large_page(self) -> None:
        self._large_pages += 1
        if self._large_pages == 2:  # it costs more than a round of one page would gain
            heap.keep_here()
            with database_errors("bus"):
                heap.keep_in_server(self._connection)

    def _sleep(self, seconds: float, stop_after: int | None = None) -> None:
        with database_errors("bus"):
            list(self._connection.notifies(timeout=seconds, stop_after=stop_after))

    def _one(self, query: str, *params: Any) -> Any:
        with database_errors("bus"):
            return one(self._connection, SQL[query], params)

    def _delivery(self, query: str, *params: Any) -> Delivery | None:
        with database_errors("bus"):
            row = self._connection.execute(SQL[query], params).fetchone()
        return Delivery(*row) if row else None
