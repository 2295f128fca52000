"""The values that stand at one place of a document."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from gate.detect.batch import Batch
from gate.find.offsets import Offsets
from gate.find.places import unquoted


class Cells(NamedTuple):
    raw: list[str]
    starts: Offsets

    def extend(self, raw: list[str], starts: Iterable[int]) -> None:
        self.raw.extend(raw)
        self.starts.promise(starts, len(raw))


class Value(NamedTuple):
    start: int
    text: str


class Values:
    """Strings in double quotes are kept apart from the others, and without their quotes."""

    __slots__ = ("others", "strings")

    def __init__(self) -> None:
        self.strings, self.others = Cells(Batch(), Offsets()), Cells(Batch(), Offsets())

    def add(self, value: str, start: int) -> None:
        if value.startswith('"'):
            self.strings.raw.append(value[1:].removesuffix('"'))
            self.strings.starts.latest.append(start + 1)
        else:
            self.others.raw.append(value)
            self.others.starts.latest.append(start)

    def first_from(self, start: int) -> Value | None:
        both = self.strings, self.others
        nearest = (self._at(cells, bisect_left(cells.starts.all(), start)) for cells in both)
        return min(filter(None, nearest), default=None)

    def sample(self, start: int, end: int, count: int) -> list[str]:
        """The texts of the first strings, and of the first others, that stand between two offsets."""
        found = []
        for cells in (self.strings, self.others):
            first = bisect_left(cells.starts.all(), start) if start else 0
            found += [self._at(cells, at) for at in range(first, first + count)]
        return [value.text for value in found if value and value.start < end]

    def last(self) -> Value:
        both = self.strings, self.others
        return max(filter(None, (self._at(cells, len(cells.raw) - 1) for cells in both)))

    def _at(self, cells: Cells, at: int) -> Value | None:
        if not 0 <= at < len(cells.raw):
            return None
        raw = cells.raw[at]
        return Value(cells.starts[at], unquoted(f'"{raw}"' if cells is self.strings else raw))
