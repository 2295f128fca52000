"""Sets of 64-bit hashes that hold tens of millions at 8 bytes each."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.int64]


def hashes(values: Collection[Hashable]) -> Hashes:
    return np.fromiter(map(hash, values), np.int64, len(values))


def combine(first: Hashes, second: Hashes) -> Hashes:
    return first * 1_000_003 + second


def phrase_hashes(words: Hashes, end: int, longest: int) -> tuple[set[int], Hashes]:
    """The word counts that occur, and each phrase's words combined in order. `end` closes a phrase."""
    ends = np.flatnonzero(words == end)
    starts = np.concatenate(([0], ends + 1))[:-1]
    starts, counts = starts[ends > starts], (ends - starts)[ends > starts].clip(max=longest)
    phrases = words[starts]
    for offset in range(1, counts.max(initial=0)):
        longer = counts > offset
        phrases[longer] = combine(phrases[longer], words[starts[longer] + offset])
    return set(np.unique(counts).tolist()), phrases


class HashSets:
    """Named sets. Fill them with `add`, then `seal`, then `find`."""

    def __init__(self) -> None:
        self._parts: dict[str, bytearray] = defaultdict(bytearray)
        self._sets: dict[str, Hashes] = {}
        self._filter, self._shift = np.zeros(1, np.uint8), 61
        self.size = 0

    def add(self, name: str, members: Hashes) -> None:
        if len(members):
            self._parts[name] += members.tobytes()
            self.size += len(members)

    def seal(self) -> None:
        # One look at this table turns most candidates away before any binary search. It goes by a hash's
        # top bits, so that sorted hashes fill it from left to right.
        self._shift = 64 - max((self.size * 24).bit_length(), 8)
        self._filter = np.zeros(1 << (61 - self._shift), np.uint8)
        while self._parts:
            name, members = self._parts.popitem()
            ordered = self._sets[name] = np.frombuffer(members, np.int64)
            ordered.sort()
            for start in range(0, len(ordered), 2**16):
                np.bitwise_or.at(self._filter, *self._place(ordered[start : start + 2**16]))

    def _place(self, members: Hashes) -> tuple[Hashes, NDArray[np.uint8]]:
        bits = members >> self._shift  # a negative index counts from the end
        return bits >> 3, np.uint8(1) << (bits & 7).astype(np.uint8)

    def find(self, candidates: Hashes, only: str | None = None) -> Iterator[tuple[str, int]]:
        """The set's name and the candidate's index, for each candidate that is in a set."""
        byte, bit = self._place(candidates)
        indexes = np.flatnonzero(self._filter[byte] & bit)
        indexes = indexes[candidates[indexes].argsort()]  # searches in order stay in the CPU's cache
        likely = candidates[indexes]
        for name in self._sets if only is None else self._sets.keys() & {only}:
            members = self._sets[name]
            found = members.take(members.searchsorted(likely), mode="clip") == likely
            yield from ((name, index) for index in indexes[found].tolist())
