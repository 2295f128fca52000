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
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def spans(column: str, without: Container[str], text: str) -> list[Span]:
    """Every rule's matches, but for the types in `without`. They come in no order and may overlap."""
    text = "\0" * _MARGIN + escapes.plain(text) + "\0" * _MARGIN
    data = escapes.narrow(text)
    found: list[Span] = []
    for rule in (*_occurring(data), *labels.told_by(column)):
        if rule.type not in without:
            found += _matches(rule, text, data)
    return found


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


def _occurring(data: bytes) -> list[Rule]:
    hints, rules = _first_pass()
    indexes = hints.Match(data)
    if not indexes:  # re2 reports its own failure as "no match", which is why one hint always matches
        raise GateError("the scan for personal data ran out of memory")
    return [rule for index in indexes for rule in rules[index]]


@cache
def _first_pass() -> tuple[Any, list[list[Rule]]]:
    by_hint: dict[str, list[Rule]] = {r"\A": []}
    for rule in (*RULES, *labels.rules()):
        by_hint.setdefault(rule.hint or rule.regex, []).append(rule)
    hints = re2.Set.SearchSet(_byte_options())
    for hint in by_hint:
        hints.Add(hint.encode())
    hints.Compile()
    return hints, list(by_hint.values())


@cache
def _searcher(regex: str) -> Callable[[bytes, int, int], list[tuple[int, int]]]:
    # The binding's own method gives bare spans. Its Python wrapper would double the cost of each hit.
    # It is private, but the same since 1.1; if it goes, every scan fails and nothing is let through.
    return partial(re2.compile(regex.encode(), _byte_options())._regexp.Match, re2._Anchor.UNANCHORED)


def _byte_options() -> Any:
    chosen = options()
    chosen.encoding = re2.Options.Encoding.LATIN1
    return chosen
