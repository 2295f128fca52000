"""Where a round left off. The consumer hands it back, and is spared all that has not changed since."""

import re
from typing import NamedTuple

from gate_bus.messages import spell, unspell


class Bookmark(NamedTuple):
    """All but `xmin` and `position` are digests. The producer keeps nothing, so one outlasts a restart."""

    xmin: int
    setting: int  # the policy, the key, the server's life, and what the consumer asked for
    offers: int
    sequences: int
    ended: int  # which transactions had ended
    writes: int  # the source's counts of written rows
    position: int  # in the change feed, or 0

    def __str__(self) -> str:
        return "-".join(map(spell, self))

    @classmethod
    def parse(cls, text: str) -> "Bookmark | None":
        parts = text.split("-")
        if len(parts) != len(cls._fields) or not all(re.fullmatch("[a-p]{16}", part) for part in parts):
            return None
        return cls._make(map(unspell, parts))
