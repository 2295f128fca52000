"""A set of tagged hashes that is larger than memory, and that several processes fill and read.

Entries go to one of 64 files by their top six bits, which frees six bits for the tag. The files are then
sorted. A Bloom filter of bounded size turns most candidates away, and each other costs one read of a block.
"""

import os
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gate.mask.packed import Positions
from gate_bus.verify.hashes import Hashes, distinct, mixed
from gate_bus.verify.workers import Workers

TAG_BITS = 6
PARTS = 2**TAG_BITS
BLOCK = 256  # entries
FILTER_BYTES = 96 * 2**20  # past 25 million entries the filter lets more through, instead of growing
HELD = 2**19  # entries that a writer gathers before it appends them
READ_AT_ONCE = 2048  # candidates, whose blocks take 4 MiB

Unsigned = NDArray[np.uint64]
_REST = 64 - TAG_BITS
_BIT_TRIPLES = np.bitwise_or.reduce(1 << np.random.default_rng(0).integers(0, 64, (3, 4096), np.uint64))


@dataclass(frozen=True)
class Store:
    """Fill it through writers, seal it, and then open it."""

    folder: Path
    secret: int  # never written, so that files that a crash leaves behind cannot be tried against a name

    @classmethod
    def create(cls, folder: Path) -> Self:
        folder.mkdir()
        for part in range(PARTS):
            (folder / str(part)).touch()
        return cls(folder, secrets.randbits(63) | 1)

    def seal(self, workers: Workers) -> None:
        size = sum((self.folder / str(part)).stat().st_size for part in range(PARTS))
        words = min(size // 2, FILTER_BYTES) // 8 // PARTS + 1
        firsts = []
        with open(self.folder / "filter", "wb") as file:
            for bits, fences in workers.map(
                _sort_part, [(self.folder, part, words) for part in range(PARTS)]
            ):
                file.write(bits.data)
                firsts.append(fences)
        np.save(self.folder / "fences.npy", np.concatenate(firsts))

    def keyed(self, hashes: Hashes) -> Unsigned:
        return mixed((hashes ^ self.secret) * self.secret).view(np.uint64)


class Writer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._held: list[tuple[Hashes, int]] = []
        self._count = 0

    def add(self, tag: int, hashes: Hashes) -> None:
        hashes = distinct(hashes)
        self._held.append((hashes, tag))
        self._count += len(hashes)
        if self._count >= HELD:
            self.flush()

    def flush(self) -> None:
        if not self._count:
            return
        keyed = self._store.keyed(np.concatenate([hashes for hashes, _ in self._held]))
        tags = np.concatenate([np.full(len(hashes), tag, np.uint8) for hashes, tag in self._held])
        parts = (keyed >> _REST).astype(np.uint8)
        entries = (keyed << TAG_BITS | tags)[parts.argsort(kind="stable")]
        for part, members in enumerate(np.split(entries, np.bincount(parts, minlength=PARTS).cumsum()[:-1])):
            with open(self._store.folder / str(part), "ab") as file:  # one append, so writers do not mix
                file.write(members.data)
        self._held, self._count = [], 0


class Reader:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._filter = np.asarray(np.memmap(store.folder / "filter", np.uint64, "r"))
        self._fences: Unsigned = np.asarray(np.load(store.folder / "fences.npy", "r"))
        self._first_blocks = self._fences.searchsorted(np.arange(PARTS, dtype=np.uint64) << _REST).tolist()
        self._files = [os.open(store.folder / str(part), os.O_RDONLY) for part in range(PARTS)]

    def close(self) -> None:
        for file in self._files:
            os.close(file)

    def find(self, candidates: Hashes) -> Iterator[tuple[int, int]]:
        """The index of each candidate that is in the set, once with each of its tags."""
        keyed = self._store.keyed(candidates)
        bits = _bits(keyed)
        likely = np.flatnonzero(self._filter.take(_word(keyed, len(self._filter) // PARTS)) & bits == bits)
        likely = likely[keyed[likely].argsort()]
        for start in range(0, len(likely), READ_AT_ONCE):
            some = likely[start : start + READ_AT_ONCE]
            yield from self._confirm(some, keyed[some])

    def _confirm(self, indexes: Positions, keyed: Unsigned) -> Iterator[tuple[int, int]]:
        last = self._fences.searchsorted(keyed, "right") - 1
        begun_earlier = last[self._fences[last] == keyed] - 1  # one hash's tags may lie in two blocks
        blocks = distinct(np.concatenate((last, begun_earlier)).clip(0))
        parts = self._fences[blocks] >> _REST
        data = b"".join(
            os.pread(self._files[part], BLOCK * 8, (block - self._first_blocks[part]) * BLOCK * 8)
            for block, part in zip(blocks.tolist(), parts.tolist(), strict=True)
        )
        entries = np.frombuffer(data, np.uint64)
        hashes = (entries.reshape(-1, BLOCK) >> TAG_BITS | parts[:, None] << _REST).ravel()
        lows, highs = hashes.searchsorted(keyed), hashes.searchsorted(keyed, "right")
        found = lows < highs
        for index, low, high in zip(*(each[found].tolist() for each in (indexes, lows, highs)), strict=True):
            for entry in dict.fromkeys(entries[low:high].tolist()):
                yield index, entry % PARTS


def _sort_part(folder: Path, part: int, words: int) -> tuple[Unsigned, Unsigned]:
    """Sorts one file. Returns its share of the filter, and the first hash of each of its blocks."""
    entries = distinct(np.fromfile(folder / str(part), np.uint64)).view(np.uint64)
    np.append(entries, entries[-1:].repeat(-len(entries) % BLOCK)).tofile(folder / str(part))
    bits = np.zeros(words, np.uint64)
    for start in range(0, len(entries), 2**16):
        keyed = entries[start : start + 2**16] >> np.uint64(TAG_BITS)
        np.bitwise_or.at(bits, _word(keyed, words), _bits(keyed))
    return bits, entries[::BLOCK] >> np.uint64(TAG_BITS) | np.uint64(part << _REST)


def _word(keyed: Unsigned, words_a_part: int) -> Positions:
    """It rises with the hash, so each file fills its own stretch of the filter."""
    return ((keyed >> 32) * np.uint64(words_a_part) >> (_REST - 32)).view(np.intp)


def _bits(keyed: Unsigned) -> Unsigned:
    bits: Unsigned = _BIT_TRIPLES.take((keyed >> 20 & 4095).view(np.intp))
    return bits
