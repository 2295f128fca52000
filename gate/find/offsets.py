"""Where a column's cells stand in a text, worked out only when asked. In most columns nothing is found."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import iadd
from typing import overload


class Offsets(Sequence[int]):
    def __init__(self) -> None:
        self.latest: list[int] = []  # those after the last promise; more may be appended
        self._earlier: list[Iterable[int]] = []
        self._count = 0  # of the earlier ones

    def promise(self, offsets: Iterable[int], count: int) -> None:
        """Adds that many, without going through them yet."""
        self._earlier += (self.latest, offsets)
        self._count += len(self.latest) + count
        self.latest = []

    def __len__(self) -> int:
        return self._count + len(self.latest)

    def __iter__(self) -> Iterator[int]:
        return iter(self.all())

    @overload
    def __getitem__(self, at: int) -> int: ...

    @overload
    def __getitem__(self, at: slice) -> list[int]: ...

    def __getitem__(self, at: int | slice) -> int | list[int]:
        if isinstance(at, int) and at >= self._count:
            return self.latest[at - self._count]
        return self.all()[at]

    def all(self) -> list[int]:
        if self._earlier:
            self.latest = reduce(iadd, (*self._earlier, self.latest), [])
            self._earlier, self._count = [], 0
        return self.latest
