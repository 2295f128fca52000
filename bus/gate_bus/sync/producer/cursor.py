"""A table's cursor: how far the last round saw, and what must still be true for that to mean anything."""

import re
from typing import Literal, NamedTuple

from gate_bus.messages import spell, unspell

# age() compares ids that are less than 2^31 apart.
OLDEST = 2**30

_FORM = re.compile(r"a-([a-p]{16})-([a-p]{16})-([a-p]{16})")  # the first letter is the version


class Cursor(NamedTuple):
    xmin: int  # of the snapshot, with its epoch
    shape: int  # a digest of the table's columns, their rules and the key
    history: int  # a digest of the server's start and the table's partitions

    def __str__(self) -> str:
        return "-".join(["a", *map(spell, self)])

    @classmethod
    def parse(cls, text: str) -> "Cursor | None":
        match = _FORM.fullmatch(text)
        return cls(*map(unspell, match.groups())) if match else None


def mode(old: Cursor | None, new: Cursor, xmax: int) -> Literal["whole", "changes", "check"]:
    if not old or old.shape != new.shape or not xmax - OLDEST < old.xmin <= xmax:
        return "whole"
    # A restore from files, or an attached partition, changes rows without a new transaction id.
    return "changes" if old.history == new.history else "check"
