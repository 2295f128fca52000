"""Which lines of a draft a person must read. A mark on every line would be read on none."""

from typing import NamedTuple

from gate_bus.draft.draft import Choices
from gate_bus.draft.evidence import Doubt, Risk

SHARE = 0.08  # of the columns, at most. A lesser doubt keeps its comment and loses the mark.


class Item(NamedTuple):
    table: str
    column: str | None  # None for a skipped table
    reason: str
    doubt: Doubt

    @property
    def name(self) -> str:
        return self.table if self.column is None else f"{self.table}.{self.column}"


class Review(NamedTuple):
    marked: list[Item]  # the riskiest first
    unmarked: int


def review(draft: Choices, columns: int | None = None) -> Review:
    """`columns` is the size of the whole policy, if the draft is a part of it."""
    items = []
    for table, choices in draft.items():
        if isinstance(choices, str):
            items.append(Item(table, None, choices, Doubt(Risk.INCOMPLETE)))
        else:
            items += [Item(table, name, c.reason, c.doubt) for name, c in choices.items() if c.doubt]
    # Columns that must agree share a reason, and it is read once, beside the column that it speaks of.
    told = {item.reason for item in items if item.name in item.reason}
    items = [item for item in items if item.name in item.reason or item.reason not in told or not item.column]
    items.sort(key=lambda item: item.doubt, reverse=True)
    columns = columns or sum(len(choices) for choices in draft.values() if isinstance(choices, dict))
    blocking = sum(item.doubt.risk == Risk.INCOMPLETE for item in items)
    marked = items[: max(int(SHARE * columns), blocking, 1)]
    return Review(marked, len(items) - len(marked))
