"""A worker's process. It joins the producer's snapshot, reads what it is told to, and gives masked pages."""

import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain, islice
from multiprocessing.connection import Connection as Pipe
from queue import SimpleQueue
from threading import Condition, Event, Thread

from psycopg import sql

from gate.errors import GateError, JobError, unexpected
from gate_bus.messages import MaskedPage
from gate_bus.postgres import heap
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.errors import Interrupted, database_errors
from gate_bus.sync.producer.jobs.orders import Briefing, Order, Word, spared_rows
from gate_bus.sync.producer.jobs.shares import SQL
from gate_bus.sync.producer.reader import Reader, Reading

OUTBOX_BYTES = 48 * 2**20  # of pages that wait for their turn


class Outbox:
    def __init__(self) -> None:
        self._waiting: deque[bytes] = deque()
        self._size = 0
        self._changed = Condition()

    def put(self, said: MaskedPage | Word | Exception) -> None:
        data = pickle.dumps(said)
        with self._changed:
            self._changed.wait_for(lambda: self._size < OUTBOX_BYTES)
            self._waiting.append(data)
            self._size += len(data)
            self._changed.notify()

    def get(self) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            self._size -= len(data := self._waiting.popleft())
            self._changed.notify()
        return data


def main() -> None:
    heap.keep_here()
    gc.set_threshold(50_000)  # as in the producer: pages are large lists without cycles
    pipe, outbox = Pipe(sys.stdin.fileno()), Outbox()
    inbox: SimpleQueue[bytes] = SimpleQueue()
    _while_pipe_lasts(lambda: inbox.put(pipe.recv_bytes()))
    _while_pipe_lasts(lambda: pipe.send_bytes(outbox.get()))
    try:
        briefing: Briefing = pickle.loads(inbox.get())
        with database_errors("source"), closing(_join(briefing)) as connection:
            reader = Reader(connection)
            outbox.put(Word.READY)
            while True:
                order: Order = pickle.loads(inbox.get())
                for said in _answer(connection, reader, briefing.readings[order.reading], order):
                    outbox.put(said)
    except (GateError, OSError) as error:
        outbox.put(error)
    except Exception as error:
        outbox.put(JobError(unexpected(error)))
    Event().wait()  # until the producer has read why


def _while_pipe_lasts(step: Callable[[], None]) -> None:
    """In a thread. The pipe closes when the producer ends, however it does, and so does this process."""

    def repeat() -> None:
        try:
            while True:
                step()
        finally:
            os._exit(0)

    Thread(target=repeat, daemon=True).start()


def _join(briefing: Briefing) -> Connection:
    connection = connect(briefing.source_url, "source")
    connection.execute(sql.SQL(SQL["join"]).format(snapshot=briefing.snapshot, ms=briefing.time_limit))
    if one(connection, SQL["view"]) != briefing.view:
        raise JobError("the source's address leads to more than one server.")
    return connection


def _answer(
    connection: Connection, reader: Reader, reading: Reading, order: Order
) -> Iterator[MaskedPage | Word]:
    with closing(reader.pages(reading, order.piece)) as pages:
        try:
            agrees = spared_rows(connection, reading, order.piece) == order.spared
            first = list(islice(pages, 1)) if agrees else []
        except Interrupted:  # most likely by a lock that the producer's session holds already
            if connection.broken:
                raise
            agrees, first = False, []
        if agrees:
            yield from chain(first, pages)
        yield Word.DONE if agrees else Word.DECLINED


if __name__ == "__main__":
    main()
