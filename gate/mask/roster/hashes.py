"""Keyed hashes of runs of letters, millions at a time.

A polynomial with a secret base gives any run's sum from two running totals, and AES turns the sum into the
hash. A hash's leading bits depend only on the run's first letters, so that one look-up can tell that no value
starts that way, and no longer run need be tried.
"""

from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple, Self

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import NDArray

from gate.mask.packed import Flags, Positions
from gate.mask.roster.letters import Letters

Hashes = NDArray[np.uint64]

HEAD = 10  # letters; with fewer, many places in ordinary text would start like somebody's name
HEAD_BITS = 28
_USUAL_BITS = 19  # powers for this many letters serve nearly every batch, so they are made once
TAIL_MASK = np.uint64(2 ** (64 - HEAD_BITS) - 1)


class Runs(NamedTuple):
    """Each run is the letters from `start` to `end`, followed by those from `more` to `more_end`."""

    start: Positions
    end: Positions
    more: Positions
    more_end: Positions

    @classmethod
    def straight(cls, start: Positions, end: Positions) -> Self:
        return cls(start, end, end, end)

    @classmethod
    def together(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    def only(self, which: Flags | Positions) -> Self:
        return type(self)(*(array[which] for array in self))

    def heads(self) -> Self:
        end = np.minimum(self.end, self.start + HEAD)
        more_end = np.minimum(self.more_end, self.more + HEAD - (end - self.start))
        return type(self)(self.start, end, self.more, more_end)


class RunHasher:
    def __init__(self, secret: bytes, letters: Letters) -> None:
        material = blake2b(b"runs", key=secret, digest_size=40).digest()
        self._encrypt = Cipher(algorithms.AES(material[:32]), modes.ECB()).encryptor().update
        base, size = int.from_bytes(material[32:]) | 1, len(letters.codes)
        self._powers, self._inverses = _powers(base, max(size.bit_length(), _USUAL_BITS))
        self._totals = np.zeros(size + 1, np.uint64)
        np.cumsum(letters.codes * self._powers[:size], out=self._totals[1:])

    def heads(self, runs: Runs) -> Hashes:
        """The leading bits of each run's hash, and zeros."""
        return self._encrypted(runs.heads()) & ~TAIL_MASK

    def __call__(self, runs: Runs) -> Hashes:
        return self.heads(runs) | self._encrypted(runs) & TAIL_MASK

    def _encrypted(self, runs: Runs) -> Hashes:
        size, more = runs.end - runs.start, runs.more_end - runs.more
        blocks = np.empty((len(size), 2), "<u8")
        blocks[:, 0], blocks[:, 1] = self._sums(runs.start, runs.end), size + more
        if more.any():
            blocks[:, 0] += self._sums(runs.more, runs.more_end) * self._powers.take(size)
        return np.frombuffer(self._encrypt(blocks.tobytes()), "<u8")[::2]

    def _sums(self, start: Positions, end: Positions) -> Hashes:
        return (self._totals.take(end) - self._totals.take(start)) * self._inverses.take(start)


@lru_cache(maxsize=1)
def _powers(base: int, bits: int) -> tuple[Hashes, Hashes]:
    """Of the base and of its inverse, with exponents of this many bits."""
    factors = np.empty((2, 2**bits), np.uint64)
    factors[0], factors[1], factors[:, 0] = base, pow(base, -1, 2**64), 1
    powers, inverses = factors.cumprod(axis=1)
    return powers, inverses
