"""A word list that is ready at once. Making sets of all the lists would take longer than a short run."""

from array import array
from binascii import crc32
from collections.abc import Callable, Mapping
from functools import cache
from itertools import accumulate
from typing import Final, Protocol

from gate import wordlists
from gate.prepared import prepared

_WORDS_IN_A_BUCKET = 32
_EDGE: Final = "I"  # the array type of an offset


class Words(Protocol):
    """Words, each with its rank."""

    def __contains__(self, word: str, /) -> bool: ...

    def __getitem__(self, word: str, /) -> int: ...


class _Buckets:
    """One line for each word, sorted into buckets. As a single text it loads far faster than as many."""

    def __init__(self, lines: bytes, edges: bytes) -> None:
        self._lines, self._edges = lines, memoryview(edges).cast(_EDGE)

    def __contains__(self, word: str) -> bool:
        return self._rank_at(word) is not None

    def __getitem__(self, word: str) -> int:
        if (at := self._rank_at(word)) is None:
            raise KeyError
        return int(self._lines[at : self._lines.index(b"\n", at)])

    def _rank_at(self, word: str) -> int | None:
        start = _line_start(word)
        bucket = crc32(start) % (len(self._edges) - 1)
        at = self._lines.find(start, self._edges[bucket], self._edges[bucket + 1])
        return at + len(start) if at >= 0 else None


def indexed(make: Callable[[], Mapping[str, int]]) -> Callable[[], Words]:
    """Keeps what `make` draws from the word lists, until they or its own file change."""

    @cache
    def words() -> Words:
        sources = [__file__, make.__code__.co_filename, *wordlists.sources()]
        buckets = prepared(f"words{make.__name__}", sources, lambda: _bucketed(make()))
        return _Buckets(*buckets) if buckets else make()

    return words


def _bucketed(ranks: Mapping[str, int]) -> tuple[bytes, bytes]:
    """The lines, and where each bucket of them starts and the last one ends."""
    buckets = [b""] * (len(ranks) // _WORDS_IN_A_BUCKET + 1)
    for word, rank in ranks.items():
        start = _line_start(word)
        buckets[crc32(start) % len(buckets)] += b"%b%d" % (start, rank)
    return b"".join([*buckets, b"\n"]), array(_EDGE, accumulate(map(len, buckets), initial=0)).tobytes()


def _line_start(word: str) -> bytes:
    return f"\n{word}\t".encode("utf-8", "surrogatepass")
