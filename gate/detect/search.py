"""Runs the built-in rules. One pass tells which of them occur at all, and only those then look closer."""

import re
from collections.abc import Callable, Container, Iterator
from functools import cache, partial
from typing import Any

import re2

from gate.detect import escapes, labels
from gate.detect.escapes import Span
from gate.detect.rules import RULES, Rule
from gate.errors import GateError

_MARGIN = 2  # the most that a rule consumes on either side of an identifier
# Every name or street in running text has this much. Ids, numbers and one-word statuses do not.
_TWO_WORDS = r"[A-Za-z\x80][.:]?[\s,'!]+[\w\x80]|[A-Z\x80]\.[A-Z\x80]|\x80s"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


class Scan:
    """One pass over a text, which shows what is worth a closer look."""

    def __init__(self, text: str) -> None:
        self._text = "\0" * _MARGIN + escapes.plain(text) + "\0" * _MARGIN
        self._data = escapes.narrow(self._text)
        self._hints = occurring((*_rules_by_hint(), _TWO_WORDS), self._data)

    @property
    def has_words(self) -> bool:
        return _TWO_WORDS in self._hints

    def spans(self, column: str, without: Container[str]) -> list[Span]:
        """Every rule's matches, but for the types in `without`. They come in no order and may overlap."""
        hinted = [rule for hint in self._hints for rule in _rules_by_hint().get(hint, ())]
        found: list[Span] = []
        for rule in (*hinted, *labels.told_by(column)):
            if rule.type not in without:
                found += _matches(rule, self._text, self._data)
        return found


def places(regex: str, data: bytes, *, overlap: int = 0) -> Iterator[tuple[int, int]]:
    """Where `regex` matches in narrow text. Two matches may share `overlap` bytes."""
    search, position = _searcher(regex), 0
    while (span := search(data, position, len(data))[0])[0] >= 0:
        yield span
        position = span[1] - overlap


def occurring(regexes: tuple[str, ...], data: bytes) -> list[str]:
    """Those of `regexes` that match anywhere in narrow text, found in one pass."""
    indexes = _set_of(regexes).Match(data)
    if not indexes:  # re2 reports its own failure as "no match", which is why the last one always matches
        raise GateError("the scan for personal data ran out of memory")
    return [regexes[index] for index in indexes if index < len(regexes)]


def options() -> Any:
    chosen = re2.Options()
    chosen.log_errors = False
    return chosen


def _matches(rule: Rule, text: str, data: bytes) -> Iterator[Span]:
    type, confidence, regex, check, _ = rule
    search, position, size = _searcher(regex), 0, len(data)
    while True:
        (_, consumed), (start, position) = search(data, position, size)
        if consumed < 0:
            return
        if start < 0:  # a look-alike, whose last character may be the next match's boundary
            position = consumed - 1
            continue
        if "-" in (text[start - 1], text[position]) and _in_uuid(text, start, position):
            continue
        if check:
            candidate = text[start:position]
            part = check(candidate)
            if not part:
                if " " in candidate:  # the identifier may start at a later group
                    position = start + candidate.index(" ")
                continue
            start += candidate.find(part)
            position = start + len(part)
        yield start - _MARGIN, position - _MARGIN, type, confidence


def _in_uuid(text: str, start: int, end: int) -> bool:
    """A few UUIDs in a million hold a run of digits that would pass for a phone or card number."""
    return re.search(_UUID, text[max(0, end - 36) : start + 36]) is not None


@cache
def _rules_by_hint() -> dict[str, list[Rule]]:
    by_hint: dict[str, list[Rule]] = {}
    for rule in (*RULES, *labels.rules()):
        by_hint.setdefault(rule.hint or rule.regex, []).append(rule)
    return by_hint


@cache
def _set_of(regexes: tuple[str, ...]) -> Any:
    compiled = re2.Set.SearchSet(_byte_options())
    for regex in (*regexes, r"\A"):
        compiled.Add(regex.encode())
    compiled.Compile()
    return compiled


@cache
def _searcher(regex: str) -> Callable[[bytes, int, int], list[tuple[int, int]]]:
    # The binding's own method gives bare spans. Its Python wrapper would double the cost of each hit.
    # It is private, but the same since 1.1; if it goes, every scan fails and nothing is let through.
    return partial(re2.compile(regex.encode(), _byte_options())._regexp.Match, re2._Anchor.UNANCHORED)


def _byte_options() -> Any:
    chosen = options()
    chosen.encoding = re2.Options.Encoding.LATIN1
    return chosen
