"""A mask on only some parts of a value: the groups of a pattern such as `acct:(.+)/\\w+`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import re2

from gate.mask.copytext import Values
from gate.mask.schema import Column

Transform = Callable[[Sequence[str]], Values]


def problem(pattern: str) -> str | None:
    """It continues a sentence that begins with the column's name."""
    try:
        count = _compiled(pattern, True).groups
    except re2.error as error:
        return f"has a pattern that is not valid RE2: {error.args[0].decode(errors='replace')}."
    return None if count else "has a pattern without a group. Put what is to be masked in parentheses."


def in_groups(pattern: str, column: Column, narrowest: int, make: Callable[[Column], Transform]) -> Transform:
    """A value is masked whole if it does not match, or if its groups have less room than `narrowest` each."""
    matcher = _compiled(pattern, column.base != "citext")
    within = cache(lambda room: make(replace(column, length=room)))

    def masked(value: str) -> str | None:
        spans = _outermost(matcher.fullmatch(value))
        fixed = len(value) - sum(end - start for start, end in spans)
        room = column.length and (column.length - fixed) // max(len(spans), 1)
        if not spans or (room is not None and room < narrowest):
            return within(column.length)([value])[0]
        parts = within(room)([value[start:end] for start, end in spans])
        for (start, end), part in reversed(list(zip(spans, parts, strict=True))):
            value = f"{value[:start]}{part}{value[end:]}"
        return value

    return lambda values: list(map(masked, values))


def groups(pattern: str, values: Iterable[str]) -> list[str]:
    """What the pattern would have masked in these values."""
    matcher = _compiled(pattern, True)
    return [value[start:end] for value in values for start, end in _outermost(matcher.fullmatch(value))]


def _compiled(pattern: str, minds_case: bool) -> Any:
    options = re2.Options()
    options.log_errors, options.case_sensitive = False, minds_case
    return re2.compile(pattern, options)


def _outermost(match: Any) -> list[tuple[int, int]]:
    """The spans of the groups that hold something and are in no other."""
    spans: list[tuple[int, int]] = []
    every = [match.span(group + 1) for group in range(match.re.groups)] if match else []
    for start, end in sorted(every, key=lambda span: (span[0], -span[1])):
        if start < end and (not spans or start >= spans[-1][1]):
            spans.append((start, end))
    return spans
