"""The one writer: puts replacements where the findings are, and leaves every other character as it was."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat
from operator import sub

from gate.find.finding import Finding, Group
from gate.find.spellings import IN_PADDED, KEY, PADDED

MAX_KEYS = 100_000  # that are remembered, so that the same key gets the same number again

_PADDING = r"[^|│┆║┃\n]*?( ++)(?=[|│┆║┃]|(?<=  )\S)"  # at the end of the cell

Make = Callable[[str, str], str]  # from a type and a value to what stands in for it


class Writer:
    """`is_by_value` says that `make` looks at the value, and not only at its type."""

    def __init__(self, make: Make, *, is_by_value: bool = False) -> None:
        self._make, self._is_by_value = make, is_by_value
        self._keys: dict[str, str] = {}
        self._uses: dict[str, int] = {}

    def replaced(self, text: str, groups: Sequence[Group], start: int = 0, end: int | None = None) -> str:
        """`text[start:end]`. The findings are within it, and apart."""
        starts: list[int] = []
        ends: list[int] = []
        news: list[str] = []
        for group in groups:
            starts += group.starts
            ends += group.ends
            news += self._replacements(group)
        for (first, last), padding in _paddings(text, groups, zip(starts, news, strict=True)).items():
            starts.append(first)
            ends.append(last)
            news.append(padding)
        news.sort(key=partial(next, iter(starts)))  # by their starts, with no pair to be made for each
        pieces = [""] * (2 * len(starts) + 1)
        kept = zip([start, *sorted(ends)], [*sorted(starts), end], strict=True)
        pieces[::2] = [text[first:last] for first, last in kept]
        pieces[1::2] = news
        return "".join(pieces)

    def _replacements(self, group: Group) -> Iterator[str]:
        like = group.like
        texts: Iterator[str]
        if like.replacement is not None:
            texts = repeat(_spelt([like.replacement], like)[0], len(group.starts))
        elif self._is_by_value or KEY in like.spellings:
            values = list(dict.fromkeys(group.values))
            made = list(map(self._make, repeat(like.type), values))
            made = _spelt(made if self._is_by_value else list(map(self._numbered, made, values)), like)
            is_distinct = len(values) == len(group.values)
            texts = (
                iter(made)
                if is_distinct
                else map(dict(zip(values, made, strict=True)).__getitem__, group.values)
            )
        else:
            texts = repeat(_spelt([self._make(like.type, "")], like)[0], len(group.starts))
        return (
            map(str.ljust, texts, map(sub, group.ends, group.starts)) if PADDED in like.spellings else texts
        )

    def _numbered(self, placeholder: str, key: str) -> str:
        """Keys that get the same placeholder are numbered, or a parser would keep only the last."""
        if key not in self._keys:
            if len(self._keys) >= MAX_KEYS:
                self._keys.clear()
            count = self._uses[placeholder] = self._uses.get(placeholder, 0) + 1
            self._keys[key] = placeholder if count == 1 else f"{placeholder} #{count}"
        return self._keys[key]


def _spelt(texts: list[str], like: Finding) -> list[str]:
    """As the formats around them must write them. Most need no escape, which one look at them all shows."""
    for spelling in like.spellings:
        if spelling.write(joined := "".join(texts)) != joined:
            texts = list(map(spelling.write, texts))
    return texts


def _paddings(
    text: str, groups: Sequence[Group], news: Iterable[tuple[int, str]]
) -> dict[tuple[int, int], str]:
    """What keeps a table's columns in line, where only a part of a cell is replaced. `news` are by start."""
    padded = [group for group in groups if IN_PADDED in group.like.spellings]
    new_at = dict(news) if padded else {}
    widths: dict[tuple[int, int], int] = {}
    for group in padded:
        for start, end in zip(group.starts, group.ends, strict=True):
            if (padding := re.compile(_PADDING).match(text, end)) and _is_free(padding.start(1), groups):
                width = widths.get(padding.span(1), len(padding[1]))
                widths[padding.span(1)] = width + end - start - len(new_at[start])
    return {span: " " * max(width, 1) for span, width in widths.items()}


def _is_free(at: int, groups: Sequence[Group]) -> bool:
    return all(bisect_right(group.starts, at) == bisect_right(group.ends, at) for group in groups)
