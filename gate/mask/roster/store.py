"""The roster itself: sorted hashes, each with a reference to the record of how to mask its value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gate.errors import JobError
from gate.mask.packed import Flags, Positions
from gate.mask.roster.hashes import HEAD_BITS, TAIL_MASK, Hashes
from gate.mask.roster.letters import spread

Refs = NDArray[np.uint32]

READY = 2**31  # a reference with this bit is to a record that holds its masked value
_FILTER_BITS = 8  # for each hash, at least; then at most one miss in eight goes on to the binary search
_BATCH = 2**20  # hashes to work on at once, where a copy of them all would double the roster


class Role(Enum):
    """What a value is. Where a text fits several equally well, the first wins."""

    NAME = "n"  # with more than one part
    GIVEN = "g"
    FAMILY = "f"
    STREET = "s"
    LOGIN = "l"
    EMAIL = "e"
    DIGEST = "d"  # of an email
    NUMBER = "p"  # a phone's, a government's or an account's


class Record(NamedTuple):
    """What the roster keeps beside a hash. Values with equal records share one.

    For a whole value, `text` is its shape. With the letters that a text supplies, that gives the value back,
    and the masks of `origin` make its stand-in. A part or a digest does not give the whole value back, so it
    has no origin, and `text` is its stand-in.
    """

    role: Role
    origin: int | None
    text: str

    @classmethod
    def parse(cls, stored: bytes) -> "Record":
        head, _, text = stored.decode(errors="surrogatepass").partition(":")
        return cls(Role(head[0]), int(head[1:]) if head[1:] else None, text)

    def stored(self) -> bytes:
        origin = "" if self.origin is None else self.origin
        return f"{self.role.value}{origin}:{self.text}".encode(errors="surrogatepass")


@dataclass(frozen=True, eq=False, repr=False)
class Roster:
    """A plain value that never changes, so that threads and child processes can share it."""

    hashes: Hashes = field(default_factory=lambda: np.empty(0, np.uint64))
    refs: Refs = field(default_factory=lambda: np.empty(0, np.uint32))
    records: bytes = b""  # each ends in a NUL
    longest: int = 0  # letters
    filter: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(1, np.uint8))

    @property
    def size(self) -> int:
        """In bytes."""
        return self.hashes.nbytes + self.refs.nbytes + len(self.records) + self.filter.nbytes

    def has_heads(self, heads: Hashes) -> Flags:
        bits = _filter_bits(heads, len(self.filter))
        found = (self.filter.take(bits >> 3) >> (bits & 7).astype(np.uint8) & 1).astype(bool)
        passed = heads[found]
        found[found] = self.hashes.take(self.hashes.searchsorted(passed), mode="clip") & ~TAIL_MASK == passed
        return found

    def find(self, hashes: Hashes) -> tuple[Positions, Refs]:
        """Every entry that has one of these hashes: which one it has, and its reference."""
        first = self.hashes.searchsorted(hashes)
        which, nth = spread(self.hashes.searchsorted(hashes, "right") - first)
        return which, self.refs.take(first.take(which) + nth)

    def record(self, ref: int) -> Record:
        start = ref % READY
        return Record.parse(self.records[start : self.records.index(0, start)])


class Additions:
    """Entries on their way into a copy of a roster."""

    def __init__(self, base: Roster) -> None:
        self._base, self._longest = base, base.longest
        self._records = bytearray()
        self._shared: dict[tuple[Role, int | None], dict[str, int]] = {}
        self._hashes: list[Hashes] = []
        self._refs: list[Refs] = []

    def add(self, hashes: Hashes, longest: int, role: Role, origin: int | None, texts: Sequence[str]) -> None:
        """`texts` are those of each hash's record."""
        if known := self._known(hashes, role, origin, texts):
            hashes = np.delete(hashes, list(known))
            texts = [text for index, text in enumerate(texts) if index not in known]
        if not texts:
            return
        shared = self._shared.setdefault((role, origin), {})
        for text in set(texts).difference(shared):
            shared[text] = self._store(Record(role, origin, text))
        self._hashes.append(hashes)
        self._refs.append(np.fromiter(map(shared.__getitem__, texts), np.uint32, len(texts)))
        self._longest = max(self._longest, longest)
        if len(shared) > _BATCH // 16:  # then they are not the kind that repeats
            shared.clear()
        if sum(map(len, self._hashes[1:])) > max(len(self._hashes[0]), _BATCH):
            self._compact()

    def roster(self) -> Roster:
        """The base itself, if nothing was new."""
        if not self._hashes:
            return self._base
        self._compact()
        base, [hashes], [refs] = self._base, self._hashes, self._refs
        if len(base.hashes):
            places = base.hashes.searchsorted(hashes, "right")
            hashes, refs = np.insert(base.hashes, places, hashes), np.insert(base.refs, places, refs)
        size = min(1 << (len(hashes) * _FILTER_BITS).bit_length(), 2**HEAD_BITS) // 8
        keeps_filter = size == len(base.filter)
        bits = base.filter.copy() if keeps_filter else np.zeros(size, np.uint8)
        _set_bits(bits, self._hashes[0] if keeps_filter else hashes)
        return Roster(hashes, refs, base.records + self._records, self._longest, bits)

    def _known(self, hashes: Hashes, role: Role, origin: int | None, texts: Sequence[str]) -> set[int]:
        which, refs = self._base.find(hashes)
        if origin is None:  # the first person to have a part decides its stand-in
            return set(which[refs >= READY].tolist())
        records = {ref: self._base.record(ref) for ref in set(refs.tolist())}
        entries = zip(which.tolist(), refs.tolist(), strict=True)
        return {index for index, ref in entries if records[ref] == (role, origin, texts[index])}

    def _store(self, record: Record) -> int:
        start = len(self._base.records) + len(self._records)
        if start >= READY:
            raise JobError("the roster is full. Mask the columns that hold digests of emails with 'token'.")
        self._records += record.stored() + b"\0"
        return start + READY * (record.origin is None)

    def _compact(self) -> None:
        """Sort by hash, and keep the first of the entries that say the same."""
        hashes, refs = np.concatenate(self._hashes), np.concatenate(self._refs)
        self._hashes, self._refs = [], []
        order = hashes.argsort()
        hashes, refs = hashes.take(order), refs.take(order)
        equals_next = hashes[1:] == hashes[:-1]
        tied = np.flatnonzero(np.append(equals_next, False) | np.append(False, equals_next))
        meaning = np.minimum(refs[tied], READY)
        ranking = np.lexsort((order[tied], meaning, hashes[tied]))
        refs[tied], meaning = refs[tied][ranking], meaning[ranking]
        repeats = tied[1:][(hashes[tied[1:]] == hashes[tied[:-1]]) & (meaning[1:] == meaning[:-1])]
        self._hashes, self._refs = [np.delete(hashes, repeats)], [np.delete(refs, repeats)]


def _filter_bits(hashes: Hashes, filter_bytes: int) -> Positions:
    return (hashes >> np.uint64(65 - (filter_bytes * 8).bit_length())).astype(np.intp)


def _set_bits(filter_: NDArray[np.uint8], hashes: Hashes) -> None:
    for start in range(0, len(hashes), _BATCH):
        bits = _filter_bits(hashes[start : start + _BATCH], len(filter_))
        np.bitwise_or.at(filter_, bits >> 3, (1 << (bits & 7)).astype(np.uint8))
