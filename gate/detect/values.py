"""Finds personal data inside values. One pass tells which rules occur at all, and only those then run."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import re2

from gate.detect import escapes, names
from gate.detect.rules import LABELS, RULES, Rule, labelled, number
from gate.errors import ConfigError, GateError

__all__ = ["Detector", "Match"]

_OVERRIDABLE = ("email", "ssn", "phone", "credit_card")
_MARGIN = b"\0\0"  # the most that a rule consumes beside an identifier, and what parts two cells


class Match(NamedTuple):
    start: int
    end: int
    type: str
    confidence: float


class Detector:
    """`patterns` are the user's own (name, regex, confidence). `boost` is added when the column agrees."""

    def __init__(self, patterns: Iterable[tuple[str, str, float]] = (), boost: float = 0.15) -> None:
        self._patterns = [_UserPattern(*pattern) for pattern in patterns]
        self._replaced = {pattern.name for pattern in self._patterns}.intersection(_OVERRIDABLE)
        self._boost = boost

    def find(self, text: str, column: str = "") -> list[Match]:
        """The matches in `text`, in order and not overlapping. `column` is its column's or key's name."""
        return self.find_column((text,), column).get(0, [])

    def find_column(self, cells: Sequence[str | None], column: str = "") -> dict[int, list[Match]]:
        """What `find` gives for each cell that holds anything, by index, in one scan of them all."""
        texts = [cell or "" for cell in cells]
        text = "\0\0".join(texts)
        found = self._built_in(text, column)
        starts = [0, *accumulate(map((2).__add__, map(len, texts)))] if found or self._patterns else []
        for pattern in self._patterns:
            found += pattern.find(texts, starts)
        category = names.classify(column) if found else None
        agreed = category.type if category else None
        hits: dict[int, list[Match]] = {}
        for start, end, type, confidence in _merged(found):
            index = bisect_right(starts, start) - 1
            if type == agreed:
                confidence = min(1.0, confidence + self._boost)
            match = Match(start - starts[index], end - starts[index], type, confidence)
            hits.setdefault(index, []).append(match)
        return hits

    def _built_in(self, text: str, column: str) -> list[Match]:
        found = self._unescaped(text, column, escapes.BACKSLASH if "\\" in text else "")
        if "%" in text or "&" in text:
            found += self._unescaped(text, column, f"{escapes.BACKSLASH}|{escapes.WEB}")
        return found

    def _unescaped(self, text: str, column: str, escape: str) -> list[Match]:
        if not escape:
            return self._scan(text, column)
        view = escapes.Unescaped(text, escape)
        return [
            Match(view.original(start), view.original(end), type, confidence)
            for start, end, type, confidence in self._scan(view.text, column)
        ]

    def _scan(self, text: str, column: str) -> list[Match]:
        text = escapes.plain(text)
        data = b"".join((_MARGIN, escapes.narrow(text), _MARGIN))
        rules = [rule for rule in (*_occurring(data), *_told_by(column)) if rule.type not in self._replaced]
        return [match for rule in rules for match in _matches(rule, text, data)]


def _matches(rule: Rule, text: str, data: bytes) -> Iterator[Match]:
    search, position = _compiled(rule.regex).search, 0
    while found := search(data, position):
        start, position = found.span(1)
        if start < 0:
            position = found.end()
            continue
        start -= len(_MARGIN)
        candidate = text[start : position - len(_MARGIN)]
        if part := rule.check(candidate) if rule.check else candidate:
            start += candidate.find(part)
            position = start + len(part) + len(_MARGIN)
            yield Match(start, start + len(part), rule.type, rule.confidence)
        elif " " in candidate:  # the identifier may start at a later group
            position = start + candidate.index(" ") + len(_MARGIN)


def _merged(found: list[Match]) -> list[Match]:
    """Overlapping matches become one that covers them all, so no part of either is left showing."""
    merged: list[Match] = []
    for match in sorted(found):
        if merged and match.start < merged[-1].end:
            last = merged.pop()
            best = max(last, match, key=lambda one: (one.end - one.start, one.confidence))
            match = Match(last.start, max(last.end, match.end), best.type, best.confidence)
        merged.append(match)
    return merged


def _occurring(data: bytes) -> list[Rule]:
    hints, rules = _first_pass()
    indexes = hints.Match(data)
    if not indexes:  # re2 reports its own failure as "no match", which is why one hint always matches
        raise GateError("the scan for personal data ran out of memory")
    return [rule for index in sorted(indexes) for rule in rules[index]]


@cache
def _first_pass() -> tuple[Any, list[list[Rule]]]:
    by_hint: dict[str, list[Rule]] = {r"\A": []}
    for rule in (*RULES, *(rule for label in LABELS for rule in labelled(label))):
        by_hint.setdefault(rule.hint or rule.regex, []).append(rule)
    hints = re2.Set.SearchSet(_options(latin1=True))
    for hint in by_hint:
        hints.Add(hint.encode())
    hints.Compile()
    return hints, list(by_hint.values())


@lru_cache(maxsize=4096)
def _told_by(column: str) -> list[Rule]:
    """Rules for bare numbers, which count in a column whose name says what they are."""
    words = names.split(column)
    if not words:
        return []
    category = names.classify(column)
    return [
        Rule(label.type, 0.7, number(label.shape), label.check)
        for label in LABELS
        if label.check and category and category.type == label.type
    ]


@cache
def _compiled(regex: str) -> Any:
    return re2.compile(regex.encode(), _options(latin1=True))


def _options(*, latin1: bool) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 32 << 20
    if latin1:
        options.encoding = re2.Options.Encoding.LATIN1
    return options


class _UserPattern:
    def __init__(self, name: str, regex: str, confidence: float) -> None:
        self.name, self._confidence = name, confidence
        try:
            self._regex = re2.compile(regex, _options(latin1=False))
        except re2.error as error:
            raise ConfigError(f"pattern '{name}' is not a valid regex: {error.args[0].decode()}") from None

    def find(self, texts: Sequence[str], starts: Sequence[int]) -> Iterator[Match]:
        for text, base in zip(texts, starts, strict=False):
            for found in self._regex.finditer(text.encode(errors="replace").decode()):
                if found.end() > found.start():
                    yield Match(base + found.start(), base + found.end(), self.name, self._confidence)
