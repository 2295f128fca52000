"""A run of a text that the roster holds."""

import re
from typing import NamedTuple

from gate.mask.roster.letters import whole_words
from gate.mask.roster.people import BETWEEN_PARTS
from gate.mask.roster.store import Record

_PIECES = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)")


def words_of(text: str) -> list[str]:
    """Also cut where the case changes, and where digits begin or end."""
    return [piece for word in whole_words(text) for piece in _PIECES.split(word)]


class Sighting(NamedTuple):
    text: str
    start: int
    end: int
    turn: int  # where the value begins, if the text has its end first; otherwise 0
    letters: str  # folded, in the value's own order
    record: Record
    value: str  # as the source has it; for a part or a digest, as the text has it

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def is_whole(self) -> bool:
        return self.record.origin is not None

    @property
    def is_exact(self) -> bool:
        """Whether the text has it just as the source does."""
        return self.is_whole and self.written == self.value.replace(BETWEEN_PARTS, " ").strip()
