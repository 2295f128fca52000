"""Texts as hashed words, so that a value is found whatever its letter case and punctuation."""

import re
from collections.abc import Iterator

import numpy as np

from gate.mask.copytext import Values
from gate.mask.packed import Positions, joined, starts_before
from gate_bus.verify.hashes import Hashes, combine, hashes

LONGEST = 8  # words; a longer value is known by its first eight

_TO_SPACES = bytes(
    byte if byte > 127 or byte == 0 or chr(byte).isalnum() else 32 for byte in bytes(range(256)).lower()
)
_WIDE_PUNCTUATION = re.compile(r"[^\w\x00-\x7f]")
_ESCAPE = re.compile(r"\\u0000|\\u([0-9a-f]{4})|%([2-7][0-9a-f])|\\[nrt]")


class Words:
    def __init__(self, texts: Values) -> None:
        data = joined(texts, b"\0")
        if data.count(0) > len(texts):  # decoded JSON and bytea can hold NULs of their own
            data = joined([text and text.replace("\0", " ") for text in texts], b"\0")
        self._text = _normal(data)
        signs = np.frombuffer(b"\0" + self._text, np.uint8)  # shifted, so that an edge's index is its place
        edges = np.flatnonzero(np.diff(signs > ord(" ")))
        self._starts, self._ends = edges[::2].copy(), edges[1::2].copy()
        self._hashes = hashes(self._text, self._starts, self._ends)
        # Text n has the words from _bounds[n] up to _bounds[n + 1].
        self._bounds = self._starts.searchsorted(np.flatnonzero(signs == 0))

    def values(self) -> tuple[set[int], Hashes]:
        """The word counts that occur, and a hash of each text that has any words."""
        counts = np.diff(self._bounds).clip(max=LONGEST)
        firsts, counts = self._bounds[:-1][counts > 0], counts[counts > 0]
        found = self._hashes[firsts]
        for offset in range(1, counts.max(initial=0)):
            following = self._hashes.take(firsts + offset, mode="clip")
            found = np.where(counts > offset, combine(found, following), found)
        return set(np.flatnonzero(np.bincount(counts)).tolist()), found

    def numbers(self, digits: int) -> Hashes:
        """A hash, as of one word, of each text that is at least so many digits and any separators."""
        bare = self._text.translate(None, b" ")
        signs = np.frombuffer(bare, np.uint8)
        ends = np.flatnonzero(signs == 0)
        starts = starts_before(ends)
        wanted = (ends - starts >= digits) & (np.maximum.reduceat(signs, starts) <= ord("9"))
        return hashes(bare, starts[wanted], ends[wanted])

    def phrases(self, longest: int) -> Iterator[tuple[int, Positions, Hashes]]:
        """For each length: the first word and the hash of every run of so many words within one text."""
        limits = np.repeat(self._bounds[1:], np.diff(self._bounds))
        firsts, found = np.arange(len(limits)), self._hashes
        for length in range(1, longest + 1):
            yield length, firsts, found
            goes_on = firsts + length < limits[firsts]
            firsts = firsts[goes_on]
            found = combine(found[goes_on], self._hashes[firsts + length])

    def phrase(self, first: int, length: int) -> tuple[bytes, bool]:
        """The words, and whether they are all that their text holds."""
        words = self._text[self._starts[first] : self._ends[first + length - 1]].split()
        after = self._bounds.searchsorted(first, "right")
        return b" ".join(words), (self._bounds[after - 1], self._bounds[after]) == (first, first + length)


def _normal(data: bytes) -> bytes:
    """Lower-case words with spaces between them."""
    if b"\\" in data or b"%" in data or not data.isascii():
        text = _ESCAPE.sub(
            lambda match: chr(int(match[1] or match[2] or "20", 16)).lower(), data.decode().lower()
        )
        data = _WIDE_PUNCTUATION.sub(" ", text).encode(errors="replace")
    return data.translate(_TO_SPACES)
