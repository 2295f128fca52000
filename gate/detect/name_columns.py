"""Which columns of a table with no header hold people's names.

One cell says little: `Mark` and `Baker` are words too. A column of cells says more, and so do its neighbours.
"""

import re
from collections.abc import Sequence

from gate.detect import grammar, lexicon
from gate.detect.lexicon import Kind

_LETTERS = r"(?:[^\W\d_]|['’\\.\u0300-\u036f-])"
_CELL = rf"{grammar.CAPITAL}{_LETTERS}*(?:,? {_LETTERS}+){{0,3}}"
_CODE = r"[A-Z]{1,3}"  # of a state or a currency
_CONTACT = r"\w@[\w-]+\.\w|^\+\d[\d ()-]{8,}$|^\(?\d{3}[). -]+\d{2,3}[. -]\d{4}$"
_ONLY_NAMES = (Kind.GIVEN, Kind.SURNAME)
_GIVEN = (Kind.GIVEN, Kind.GIVEN_OR_WORD)
_ENOUGH = 3  # distinct values, from which on a column speaks for itself


def name_columns(samples: Sequence[Sequence[str]]) -> list[int]:
    """The positions of those with names. A sample is a column's first values, less its nulls."""
    are_contacts = any(re.search(_CONTACT, text) for sample in samples for text in sample)
    columns = [_Column(sample) for sample in samples]
    found = {at for at, column in enumerate(columns) if column.holds_names(are_contacts)}
    for at in (at for at, column in enumerate(columns) if column.may_hold_given_names):
        beside = (other for other in (at + 1, at - 1) if 0 <= other < len(columns))
        other = next((other for other in beside if columns[other].may_hold_surnames), None)
        if other is not None and (are_contacts or columns[at].plain_share or columns[other].plain_share):
            found |= {at, other}
    return sorted(found)


class _Column:
    def __init__(self, sample: Sequence[str]) -> None:
        # A script with no capitals speaks neither for the column nor against it.
        values = {text for text in sample if text.isascii() or text.lower() != text.upper()}
        written = [text for text in values if re.fullmatch(_CELL, text) and not re.fullmatch(_CODE, text)]
        # Many a town is called after someone, but few names are those of towns.
        is_place = lexicon.is_place if len(written) > 1 else lexicon.is_region
        is_likely = _most(len(written), len(values)) and 2 * sum(map(is_place, written)) <= len(written)
        self._cells = [text.replace(",", "").split() for text in written] if is_likely else []

    def holds_names(self, are_contacts: bool) -> bool:
        """Beside an email or a phone number it takes less to show that."""
        if are_contacts:
            return self.plain_share >= 1 / 3 and self.may_hold_surnames
        # Nearly any foreign word is a name somewhere, so over a third must be familiar ones.
        familiar = sum(any(map(lexicon.is_familiar, map(str.lower, words))) for words in self._cells)
        return _ENOUGH <= len(self._cells) < 3 * familiar and self.plain_share > 1 / 2

    @property
    def plain_share(self) -> float:
        """Of the cells that start or end with a name which is little else."""
        kinds = [{lexicon.kind(words[0]), lexicon.kind(words[-1])} for words in self._cells]
        return sum(not own.isdisjoint(_ONLY_NAMES) for own in kinds) / max(len(kinds), 1)

    @property
    def may_hold_given_names(self) -> bool:
        given = [words for words in self._cells if all(lexicon.kind(word) in _GIVEN for word in words)]
        return _most(len(given), len(self._cells))

    @property
    def may_hold_surnames(self) -> bool:
        """The lists lack most surnames, so it is enough that these are no ordinary words."""
        surnames = [words for words in self._cells if lexicon.kind(words[-1]) is not Kind.WORD]
        return _most(len(surnames), len(self._cells))


def _most(some: int, every: int) -> bool:
    return 2 * some >= every > 0
