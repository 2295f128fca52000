"""What the engine finds: a span, a type and a reason."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from operator import attrgetter, le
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

_start, _end = attrgetter("start"), attrgetter("end")


def in_bulk(*fields: Iterable[object]) -> Iterator[Finding]:
    """Findings from one iterable for each field, at a third of the constructor's cost."""
    return map(partial(tuple.__new__, Finding), zip(*fields, strict=False))


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """In order and apart. Of those that overlap, the first covers them all, so no part is left showing."""
    ordered = sorted(findings, key=_start)
    if all(map(le, map(_end, ordered), map(_start, islice(ordered, 1, None)))):
        return ordered
    apart: list[Finding] = []
    for finding in sorted(ordered, key=lambda one: (one.start, -one.end, one.replacement is None)):
        if not apart or finding.start >= apart[-1].end:
            apart.append(finding)
        elif finding.end > apart[-1].end:
            apart[-1] = apart[-1]._replace(end=finding.end)
    return apart
