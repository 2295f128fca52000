"""64-bit hashes of many texts at once, and sets that hold tens of millions at 8 bytes each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gate.mask.packed import Packed, Positions, joined, starts_before

Hashes = NDArray[np.int64]

LONG = 64  # bytes; a longer piece is hashed by itself
_LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(8)] + [-1], np.int64)


def hashes(data: bytes, starts: Positions, ends: Positions) -> Hashes:
    """Of the pieces at these places. Two pieces with one hash can cause a false finding, but hide none."""
    eight_at = np.ndarray(len(data) + 1, "<i8", data + bytes(8), strides=1)
    sizes = ends - starts
    result = _mixed(eight_at[starts] & _LOW_BYTES.take(sizes, mode="clip"))
    longer = np.flatnonzero(sizes > 8)
    for offset in range(8, LONG, 8):
        if not len(longer):
            break
        left = sizes[longer] - offset
        more = eight_at[starts[longer] + offset] & _LOW_BYTES.take(left, mode="clip")
        result[longer] = _mixed(combine(result[longer], more))
        longer = longer[left > 8]
    spans = zip(starts[longer].tolist(), ends[longer].tolist(), strict=True)
    result[longer] = [hash(data[start:end]) for start, end in spans]
    return result


def cell_hashes(cells: Sequence[str]) -> Hashes:
    if isinstance(cells, Packed):
        starts = np.arange(len(cells)) * cells.array.itemsize
        return hashes(cells.array.tobytes(), starts, starts + np.strings.str_len(cells.array))
    lines = joined(cells)
    ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
    return hashes(lines, starts_before(ends), ends)


def combine(first: Hashes, second: Hashes) -> Hashes:
    return first * 1_000_003 + second


def distinct(members: Hashes) -> Hashes:
    ordered = np.sort(members)  # several times as fast as np.unique
    return np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))


def _mixed(numbers: Hashes) -> Hashes:
    bits = numbers.view(np.uint64) * np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(31)
    return (bits * np.uint64(0x94D049BB133111EB)).view(np.int64)


class HashSets:
    """Named sets. Fill them with `add` before the first `find`."""

    def __init__(self) -> None:
        self._parts: dict[str, bytearray] = defaultdict(bytearray)
        self._sets: dict[str, Hashes] = {}
        self._filter, self._shift = np.zeros(1, np.uint8), 61
        self.size = 0

    def add(self, name: str, members: Hashes) -> None:
        if len(members):
            self._parts[name] += members.tobytes()
            self.size += len(members)

    def _seal(self) -> None:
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

    def find(self, candidates: Hashes) -> Iterator[tuple[str, int]]:
        """The set's name and the candidate's index, for each candidate that is in a set."""
        if self._parts:
            self._seal()
        byte, bit = self._place(candidates)
        indexes = np.flatnonzero(self._filter[byte] & bit)
        indexes = indexes[candidates[indexes].argsort()]  # searches in order stay in the CPU's cache
        likely = candidates[indexes]
        for name, members in self._sets.items() if len(likely) else ():
            found = members.take(members.searchsorted(likely), mode="clip") == likely
            yield from ((name, index) for index in indexes[found].tolist())
