"""What the judges of one audit have seen, and the findings that follow from all of it together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from gate_bus.verify.report import Check

ENOUGH = 5  # values in one page for a majority to mean something
UNLIKELY = 0.01  # chance meetings of numbers that are expected in a column; below it, one meeting is a leak
FAR_MORE = 20  # times the expected meetings


class Hit(NamedTuple):
    message: int
    place: str
    type: str
    check: Check


@dataclass
class Tally:
    """Some hits prove nothing alone: one number in ten passes a checksum, and a word may be someone's name.

    Those are suspicions, and they become findings when they make up most of a page or of a column.
    """

    found: Counter[Hit] = field(default_factory=Counter)
    suspected: Counter[Hit] = field(default_factory=Counter)
    numbers_met: Counter[tuple[Hit, int]] = field(default_factory=Counter)  # with their digits
    numbers_tried: Counter[tuple[str, int]] = field(default_factory=Counter)  # by place and digits
    doubts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by place and type
    paths: Counter[tuple[str, tuple[str, ...]]] = field(default_factory=Counter)  # to leaks in documents
    excuses: Counter[tuple[str, str]] = field(default_factory=Counter)  # by place and reason
    cells: Counter[str] = field(default_factory=Counter)  # by place, without NULLs
    rows: Counter[str] = field(default_factory=Counter)  # by table
    definitions: Counter[int] = field(default_factory=Counter)  # by message
    sizes: Counter[int] = field(default_factory=Counter)  # by message
    counted: Counter[int] = field(default_factory=Counter)  # the messages that the plain query hits
    wanted: Counter[str] = field(default_factory=Counter)  # parts of the source that a check went without

    @property
    def hits(self) -> int:
        """It grows with anything that may become a finding of some message."""
        return len(self.found) + len(self.suspected) + len(self.numbers_met)

    def add(self, other: "Tally") -> None:
        for each in fields(self):
            getattr(self, each.name).update(getattr(other, each.name))

    def suspect(self, hits: Iterable[Hit], among: int) -> None:
        """`among` is the number of values in the page."""
        for hit, count in Counter(hits).items():
            (self.found if count >= ENOUGH and count * 2 > among else self.suspected)[hit] += count

    def findings(self, known: Mapping[str, int]) -> Counter[Hit]:
        """`known` counts the source's values by type."""
        totals = Counter[Hit]()
        for hit, count in self.suspected.items():
            totals[_anywhere(hit)] += count
        most = {hit for hit, count in totals.items() if count * 2 > self.cells[hit.place]}
        by_rate = Counter({hit: count for hit, count in self.suspected.items() if _anywhere(hit) in most})
        return self.found + by_rate + Counter(self._unlikely_numbers(known))

    def _unlikely_numbers(self, known: Mapping[str, int]) -> Iterator[Hit]:
        totals = Counter[tuple[Hit, int]]()
        for (hit, digits), count in self.numbers_met.items():
            totals[_anywhere(hit), digits] += count
        for (hit, digits), count in self.numbers_met.items():
            real = known.get(hit.type) or max(known.values(), default=0)
            expected = self.numbers_tried[hit.place, digits] * real / 10**digits
            if expected < UNLIKELY or totals[_anywhere(hit), digits] > max(expected * FAR_MORE, 2):
                yield from [hit] * count


def _anywhere(hit: Hit) -> Hit:
    return hit._replace(message=0)
