"""The thread that keeps a slot and its journal. When either fails, rounds scan until there is a new one."""

import time
from collections.abc import Callable
from contextlib import closing
from threading import Event, Thread
from typing import Self

from gate.errors import GateError, JobError, unexpected
from gate_bus.postgres.connection import connect
from gate_bus.postgres.errors import Unreachable, database_errors
from gate_bus.sync.producer.feed.journal import Journal
from gate_bus.sync.producer.feed.stream import SQL, Stream, open_stream
from gate_bus.sync.vitals import Vitals

PATIENCE = 30.0  # seconds of the producer's silence after which the server drops the slot
MOST_LAG = 2**30  # bytes of log that the feed may have yet to decode
CONFIRM_EVERY = 0.5  # seconds, like the rest
CHECK_EVERY = 10
GATHERING = 0.01  # a busy server would otherwise wake the thread for each commit
FIRST_PAUSE, LONGEST_PAUSE = 1, 60
START_WAIT = 5  # for the first slot, which a long transaction holds up
FLUSH_WAIT = 0.25  # a little over the default wal_writer_delay
CATCH_UP_WAIT = 5


class Feed:
    """It runs for the length of a `with` block."""

    def __init__(
        self, url: str, log: Callable[[str], None], vitals: Vitals, patience: float = PATIENCE
    ) -> None:
        self._url, self._log, self._vitals, self._patience = url, log, vitals, patience
        self.journal: Journal | None = None
        self._tried, self._stopping = Event(), Event()
        self._thread = Thread(target=self._run, daemon=True)
        self._trouble = ""

    def __enter__(self) -> Self:
        self._thread.start()
        if not self._tried.wait(START_WAIT):
            self._report("it is waiting for the source's open transactions to end.")
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join(START_WAIT)

    def catch_up(self, journal: Journal, place: int) -> bool:
        """Wait until the journal has every commit up to this place in the log. False if it does not in time.

        Only flushed log is decoded, and with synchronous_commit off a commit is visible before it is flushed.
        """
        if journal.reaches(place, FLUSH_WAIT):
            return True
        with connect(self._url, "source") as connection:  # the end of an open transaction's log may never be
            connection.execute(SQL["nudge"])
        return journal.reaches(place, CATCH_UP_WAIT)

    def _run(self) -> None:
        pause = FIRST_PAUSE
        while not self._stopping.is_set():
            try:
                with database_errors("source"):
                    self._follow()
            except Exception as error:  # the text of one that is not gate's may quote a row
                self._report(str(error) if isinstance(error, GateError) else unexpected(error))
            pause = FIRST_PAUSE if self.journal else min(pause * 2, LONGEST_PAUSE)
            self.journal = None
            self._vitals.set(feed_up=0)
            self._tried.set()
            self._stopping.wait(pause)

    def _report(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._log(f"the feed is off, so rounds scan: {trouble}")
        self._trouble = trouble

    def _follow(self) -> None:
        self._check_source(0)
        try:
            with open_stream(self._url, self._patience) as stream:
                [(xid, stragglers)] = stream.connection.execute(SQL["first_xid"])
                stream.start()
                with closing(Journal(xid, stragglers)) as self.journal:
                    if self._trouble:
                        self._log("the feed is on.")
                    self._trouble = ""
                    self._vitals.set(feed_up=1)
                    self._tried.set()
                    self._record(stream, self.journal)
        except Unreachable as error:
            if self.journal:
                raise
            advice = "The role needs REPLICATION (on RDS, rds_replication), and a free WAL sender."
            raise JobError(f"{str(error).removesuffix(' Check --source.')} {advice}") from None

    def _record(self, stream: Stream, journal: Journal) -> None:
        confirmed = checked = time.monotonic()
        while not self._stopping.is_set():
            if piece := stream.next():
                journal.add(piece.line, piece.place)
            else:
                stream.wait(CONFIRM_EVERY)
                time.sleep(GATHERING)
            now = time.monotonic()
            if now - confirmed > CONFIRM_EVERY or (piece and piece.wants_answer):
                stream.confirm(journal.place)
                confirmed = now
            if now - checked > CHECK_EVERY:
                self._check_source(journal.place)
                checked = now

    def _check_source(self, place: int) -> None:
        with connect(self._url, "source") as connection:
            [(is_logical, is_standby, takes_any_standby, end)] = connection.execute(SQL["fitness"])
        if is_standby:
            raise JobError("the source is a standby. Read the primary, or leave out --feed.")
        if not is_logical:
            raise JobError("the source's wal_level is not logical. Set that, and restart the server.")
        if takes_any_standby:
            raise JobError(
                "the source would take it for a synchronous standby. List those by name in "
                "synchronous_standby_names."
            )
        if place and end - place > MOST_LAG:
            raise JobError(f"it fell {MOST_LAG >> 20:,} MiB behind the source, and gave up its slot.")
