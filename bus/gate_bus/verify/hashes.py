"""64-bit hashes of whole cells, byte for byte."""

from collections.abc import Sequence
from functools import reduce
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from gate.mask.packed import Packed, Positions, joined, starts_before

Hashes = NDArray[np.int64]

LONG = 64  # bytes; a longer cell is hashed by itself
_LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(8)] + [-1], np.int64)


def cell_hashes(cells: Sequence[str]) -> Hashes:
    """Two cells with one hash can cause a false finding, but hide none."""
    if isinstance(cells, Packed):
        starts = np.arange(len(cells)) * cells.array.itemsize
        return _hashes(cells.array.tobytes(), starts, starts + np.strings.str_len(cells.array))
    lines = joined(cells)
    ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
    return _hashes(lines, starts_before(ends), ends)


def key_hashes(columns: Sequence[Sequence[str]]) -> Hashes:
    return reduce(_combine, map(cell_hashes, columns))


def placed_hashes(place: str, keys: Hashes, cells: Sequence[str]) -> Hashes:
    """Of cells as they stand in one column, each in the row with its key."""
    return _combine(_combine(keys, cell_hashes(cells)), np.array([_digest(place.encode())]))


def mixed(numbers: Hashes) -> Hashes:
    """A permutation after which each bit depends on all."""
    bits = numbers.view(np.uint64) * np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(31)
    bits *= np.uint64(0x94D049BB133111EB)
    return bits.view(np.int64)


def distinct(members: Hashes) -> Hashes:
    ordered = np.sort(members)  # several times as fast as np.unique
    return np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))


def _hashes(data: bytes, starts: Positions, ends: Positions) -> Hashes:
    eight_at = np.ndarray(len(data) + 1, "<i8", data + bytes(8), strides=1)
    sizes = ends - starts
    result = mixed(eight_at[starts] & _LOW_BYTES.take(sizes, mode="clip"))
    longer = np.flatnonzero(sizes > 8)
    for offset in range(8, LONG, 8):
        if not len(longer):
            break
        left = sizes[longer] - offset
        more = eight_at[starts[longer] + offset] & _LOW_BYTES.take(left, mode="clip")
        result[longer] = mixed(_combine(result[longer], more))
        longer = longer[left > 8]
    spans = zip(starts[longer].tolist(), ends[longer].tolist(), strict=True)
    result[longer] = [_digest(data[start:end]) for start, end in spans]
    return result


def _combine(first: Hashes, second: Hashes) -> Hashes:
    return first * 1_000_003 + second


def _digest(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)  # the same in every process
