"""The keys that changed while one slot lived, each with its transaction. They are only ever in memory."""

from collections import defaultdict
from collections.abc import Iterable
from threading import Condition
from typing import NamedTuple

from gate_bus.sync.producer.feed.decoding import Key, Line

MOST_KEYS = 200_000  # about 35 MiB
MOST_BYTES = 2**24  # of the keys' own text
MOST_A_TRANSACTION = 50_000  # past that, a scan is as quick as reading the rest


class Visible(NamedTuple):
    """The transactions that had ended when a snapshot was taken."""

    xmin: int
    xmax: int
    running: frozenset[int]

    def has(self, xid: int) -> bool:
        return xid < self.xmax and xid not in self.running


class Change(NamedTuple):
    xid: int  # of the whole transaction, never of a savepoint
    key: Key
    step: int


class Journal:
    """Where it lacks a change's key, it keeps only the latest transaction that made such a change."""

    def __init__(self, xid: int, stragglers: Iterable[int]) -> None:
        """`stragglers` were running when the slot was made, so their commits may lie before it."""
        self._xid = xid
        self._stragglers = list(map(self._widened, stragglers))
        self._turn = Condition()
        self._columns: dict[bytes, tuple[bytes, ...]] = {}
        self._changes: dict[bytes, list[Change]] = defaultdict(list)
        self._unkeyed: dict[bytes, int] = defaultdict(int)
        self._latest = self._lines = self._keys = self._bytes = 0
        self._is_closed = False
        self.place = 0  # every commit up to here in the log is in the journal

    def watch(self, relation: bytes, columns: tuple[bytes, ...]) -> None:
        """From now on, keep these columns of the relation's changes."""
        with self._turn:
            if self._columns.get(relation) != columns:
                self._forget(relation, len(self._changes[relation]))
                self._columns[relation] = columns

    def add(self, text: bytes, place: int) -> None:
        with self._turn:
            if text.startswith(b"BEGIN "):
                self._xid, self._lines = self._widened(int(text[6:])), 0
                self._latest = max(self._latest, self._xid)
            elif line := Line.parse(text):
                self._add_row(line)
            if place > self.place:
                self.place = place
                self._turn.notify_all()

    def close(self) -> None:
        with self._turn:
            self._is_closed = True
            self._turn.notify_all()

    def reaches(self, place: int, timeout: float) -> bool:
        with self._turn:
            self._turn.wait_for(lambda: self.place >= place or self._is_closed, timeout)
            return self.place >= place

    def covers(self, since: Visible) -> bool:
        return all(map(since.has, self._stragglers))

    def is_empty(self, since: Visible) -> bool:
        return self._latest < since.xmin

    def changes(self, relation: bytes, columns: tuple[bytes, ...], since: Visible) -> list[Change] | None:
        """None if one of them may have come without these columns."""
        with self._turn:
            found = [c for c in self._changes[relation] if c.xid >= since.xmin and not since.has(c.xid)]
            is_unkeyed = self._unkeyed[relation] >= since.xmin
            return None if is_unkeyed or (found and self._columns.get(relation) != columns) else found

    def _add_row(self, line: Line) -> None:
        self._lines += 1
        columns = self._columns.get(line.relation)
        steps = line.steps(columns) if columns and self._lines <= MOST_A_TRANSACTION else None
        if not steps:
            self._unkeyed[line.relation] = max(self._unkeyed[line.relation], self._xid)
            return
        for key, step in steps:
            self._changes[line.relation].append(Change(self._xid, key, step))
            self._keys += 1
            self._bytes += sum(map(len, key))
        if self._keys > MOST_KEYS or self._bytes > MOST_BYTES:
            busiest = max(self._changes, key=lambda relation: len(self._changes[relation]))
            self._forget(busiest, (len(self._changes[busiest]) + 1) // 2)

    def _forget(self, relation: bytes, count: int) -> None:
        """The relation's oldest changes."""
        old = self._changes[relation][:count]
        del self._changes[relation][:count]
        self._unkeyed[relation] = max([self._unkeyed[relation], *(change.xid for change in old)])
        self._keys -= len(old)
        self._bytes -= sum(len(cell) for change in old for cell in change.key)

    def _widened(self, xid: int) -> int:
        """The feed gives the low 32 bits. The whole id is the one nearest to the last."""
        return self._xid + (xid - self._xid + 2**31) % 2**32 - 2**31
