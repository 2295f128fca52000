"""A table's cursor: how far the last round saw, and what must still be true for that to mean anything."""

import json
import re
from hashlib import blake2b
from typing import Literal, NamedTuple

from gate_bus.messages import spell, unspell

# age() compares ids that are less than 2^31 apart.
OLDEST = 2**30

VERSION = "b"
_FORM = re.compile(r"([ab])-([a-p]{16})-([a-p]{16})-([a-p]{16})")


class Cursor(NamedTuple):
    xmin: int  # of the snapshot, with its epoch
    shape: int  # a digest of the table's columns, their masks and the key: with it, every row changes
    history: int  # a digest of what may change a row without giving it a new transaction id
    version: str = VERSION

    def __str__(self) -> str:
        return "-".join([self.version, spell(self.xmin), spell(self.shape), spell(self.history)])

    @classmethod
    def parse(cls, text: str) -> "Cursor | None":
        match = _FORM.fullmatch(text)
        return cls(unspell(match[2]), unspell(match[3]), unspell(match[4]), match[1]) if match else None


def is_recent(xmin: int, xmax: int) -> bool:
    return xmax - OLDEST < xmin <= xmax


def mode(old: Cursor | None, new: Cursor, xmax: int) -> Literal["whole", "changes", "check"]:
    if not old or not is_recent(old.xmin, xmax):
        return "whole"
    if old.version != new.version:  # its digests are of other facts, so the rows themselves are compared
        return "check"
    if old.shape != new.shape:
        return "whole"
    return "changes" if old.history == new.history else "check"


def digest(facts: object, secret: bytes = b"") -> int:
    """`facts` is plain JSON data, so that only a change of the facts can change it."""
    text = json.dumps(facts, sort_keys=True)
    return int.from_bytes(blake2b(text.encode(), key=secret, digest_size=8).digest())
