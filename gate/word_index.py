"""A word list that is ready at once. Making sets of all the lists would take longer than a short run."""

from binascii import crc32
from collections.abc import Callable, Mapping
from functools import cache
from typing import Protocol

from gate import wordlists
from gate.prepared import prepared

_WORDS_IN_A_BUCKET = 32


class Words(Protocol):
    """Words, each with its rank."""

    def __contains__(self, word: str, /) -> bool: ...

    def __getitem__(self, word: str, /) -> int: ...


class _Buckets:
    """Each is one string with a line for each of its words, which loads far faster than as many strings."""

    def __init__(self, buckets: list[str]) -> None:
        self._buckets = buckets

    def __contains__(self, word: str) -> bool:
        return f"\n{word}\t" in self._buckets[_number(word, len(self._buckets))]

    def __getitem__(self, word: str) -> int:
        _, found, rest = self._buckets[_number(word, len(self._buckets))].partition(f"\n{word}\t")
        if not found:
            raise KeyError
        return int(rest.partition("\n")[0])


def indexed(make: Callable[[], Mapping[str, int]]) -> Callable[[], Words]:
    """Keeps what `make` draws from the word lists, until they or its own file change."""

    @cache
    def words() -> Words:
        sources = [__file__, make.__code__.co_filename, *wordlists.sources()]
        buckets = prepared(f"words{make.__name__}", sources, lambda: _bucketed(make()))
        return _Buckets(buckets) if buckets else make()

    return words


def _bucketed(ranks: Mapping[str, int]) -> list[str]:
    buckets: list[list[str]] = [[] for _ in range(len(ranks) // _WORDS_IN_A_BUCKET + 1)]
    for word, rank in ranks.items():
        buckets[_number(word, len(buckets))].append(f"\n{word}\t{rank}")
    return list(map("".join, buckets))


def _number(word: str, buckets: int) -> int:
    return crc32(word.encode("utf-8", "surrogatepass")) % buckets
