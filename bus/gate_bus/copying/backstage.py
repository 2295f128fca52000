"""What a copy needs beside its consumer: a producer and, unless they are given, a bus and a target.

They live in a process of their own. It clears them away when the copy ends, even if the copy is killed.
"""

import multiprocessing
import os
import secrets
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from multiprocessing.connection import Connection as Pipe
from threading import Thread
from typing import NamedTuple

from gate.ending import with_safe_exit
from gate.errors import GateError, unexpected
from gate.mask.key import Key
from gate_bus import upkeep
from gate_bus.mailbox import Mailbox
from gate_bus.messages import spell
from gate_bus.postgres.connection import connect
from gate_bus.postgres.errors import database_errors
from gate_bus.postgres.server import Server, throwaway
from gate_bus.sync.producer.policy_file import policy_file
from gate_bus.sync.producer.service import Producer
from gate_bus.sync.retry import keep_trying

PARTING = 30  # seconds to clear up in


class Order(NamedTuple):
    source: str
    source_version: int  # the major one, which a throwaway server should match
    policy: str
    secret: str
    bus: str | None
    target: str | None
    jobs: int
    feed_log: Callable[[str], None] | None  # None for no feed


class Stage(NamedTuple):
    bus: str
    target: str
    producer: str  # its address


@contextmanager
def backstage(order: Order) -> Iterator[Stage]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=with_safe_exit, args=[partial(_run, order, theirs)])
    process.start()
    theirs.close()
    try:
        try:
            stage = ours.recv()
        except EOFError:
            stage = "the producer's process ended before it was ready."
        if isinstance(stage, str):
            raise GateError(stage)
        yield stage
    finally:
        ours.close()
        process.join(PARTING)
        process.kill()


def _run(order: Order, pipe: Pipe) -> int:
    os.setsid()  # a signal to the copy's group must leave this process to clear up
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack, suppress(EOFError, OSError, KeyboardInterrupt):
        try:
            stage = _set_up(order, stack)
        except Exception as error:
            pipe.send(str(error) if isinstance(error, GateError) else unexpected(error))
            return 1
        Thread(target=_produce, args=(order, stage), daemon=True).start()
        pipe.send(stage)
        pipe.recv()  # nothing comes: it ends when the other end closes
    return 0


def _set_up(order: Order, stack: ExitStack) -> Stage:
    bus, target = order.bus, order.target
    if not bus or not target:
        server = stack.enter_context(throwaway(version=order.source_version))
        bus = bus or stack.enter_context(_database(server))
        target = target or stack.enter_context(_database(server))
    upkeep.initialise_if_empty(bus)
    name = f"copy-{spell(secrets.randbits(64))}"
    Mailbox(bus, "producer", name).close()  # a wrong role is an error now, not a silence later
    return Stage(bus, target, name)


def _produce(order: Order, stage: Stage) -> None:
    producer = Producer(order.source, policy_file(order.policy), Key(order.secret), jobs=order.jobs)
    running = producer.with_feed(order.feed_log) if order.feed_log else nullcontext(producer)
    # The consumer reports every failed request, and meets the same trouble with the bus.
    with suppress(GateError), running as producer:
        keep_trying(partial(producer.work, stage.bus, stage.producer), lambda _: None)


@contextmanager
def _database(server: Server) -> Iterator[str]:
    name = f"gate_copy_{secrets.token_hex(6)}"
    with connect(server.url(), "postgres") as admin, database_errors("the throwaway server"):
        admin.execute(f"CREATE DATABASE {name} TEMPLATE template0")
        try:
            yield server.url(name)
        finally:
            admin.execute(f"DROP DATABASE {name} (FORCE)")
