"""What the engine finds: a span, a type and a reason."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import le
from typing import NamedTuple

from gate.find.spellings import Spelling

BY_SQL = "by SQL"
BY_NAME = "by name"  # of its column or key
BY_HINT = "by a hint and its look"  # a label in text, or a column that may as well hold something else
BY_VALUE = "by value"


class Finding(NamedTuple):
    start: int
    end: int
    type: str
    reason: str
    replacement: str | None = None  # its own, in place of a placeholder
    value: str = ""  # without the escapes of the formats around it
    column: str = ""
    spellings: tuple[Spelling, ...] = ()  # those formats, from the inside out
    confidence: float = 1.0


# A further source of findings. It takes texts, and gives what it finds in each by index.
Finder = Callable[[Sequence[str]], Mapping[int, Iterable[Finding]]]


class Group(NamedTuple):
    """Findings that differ only in where they are and in their values. A column may have a million."""

    like: Finding
    starts: Sequence[int]  # in order
    ends: Sequence[int]
    values: Sequence[str]

    def each(self) -> Iterator[Finding]:
        kind, setting = self.like[2:5], self.like[6:]
        return (
            Finding(start, end, *kind, value, *setting) for start, end, value in zip(*self[1:], strict=True)
        )

    def between(self, start: int, end: int) -> "Group":
        """Those in `text[start:end]`, cut off at its edges."""
        if self.starts and start <= self.starts[0] and self.ends[-1] <= end:
            return self
        part = slice(bisect_right(self.ends, start), bisect_left(self.starts, end))
        starts, ends = list(self.starts[part]), list(self.ends[part])
        if starts:
            starts[0], ends[-1] = max(starts[0], start), min(ends[-1], end)
        return Group(self.like, starts, ends, self.values[part])


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """In order and apart. Of those that overlap, the first covers them all, so no part is left showing."""
    apart: list[Finding] = []
    for finding in sorted(findings, key=lambda one: (one.start, -one.end, one.replacement is None)):
        if not apart or finding.start >= apart[-1].end:
            apart.append(finding)
        elif finding.end > apart[-1].end:
            apart[-1] = apart[-1]._replace(end=finding.end)
    return apart


def grouped(findings: Iterable[Finding]) -> list[Group]:
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        alike.setdefault(finding[2:5] + finding[6:], []).append(finding)
    return [
        Group(some[0], [one.start for one in some], [one.end for one in some], [one.value for one in some])
        for some in alike.values()
    ]


def united(groups: Sequence[Group], others: Iterable[Finding]) -> list[Group]:
    """All of these findings, with none overlapping another."""
    every = [*groups, *grouped(merged(others))]
    starts: list[int] = []
    ends: list[int] = []
    for group in every:
        starts += group.starts
        ends += group.ends
    starts.sort()
    ends.sort()
    if all(map(le, ends, islice(starts, 1, None))):
        return every
    return grouped(merged(finding for group in every for finding in group.each()))
