"""Which sampled values are also some person's, in a column that is known to be personal."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from gate.detect.names import classify
from gate.mask.roster.people import NUMBERS
from gate.mask.schema import ColumnId
from gate.mask.scrub import scrub
from gate_bus.draft.evidence import Field

# A column that repeats these values is a copy. One that repeats a city or a job title need not be.
IDENTIFYING = (
    *("first_name", "last_name", "full_name", "username", "street", "email", "phone", "dob"),
    *("ssn", "bank_account", "credit_card", "account_id"),
)
# Five colours are five surnames too, and on a large site every word is a login.
_ALIKE_BY_CHANCE = ("first_name", "last_name", "username", "dob")
_BEYOND_CHANCE = 8  # equal values
_NEARLY_ALL = 0.9
_SHORTEST = 4  # characters of a value that can be recognised
_SHORTEST_NUMBER = 7  # small numbers are equal by chance
_SHORTEST_LOGIN = 6  # that is recognised inside other text
_MOST_BIRTHDAYS = 5000  # among more, any date is somebody's
_NUMBERS = ("phone", "ssn", "bank_account", "credit_card")
_NUMBER = re.compile(r"\+?[\d ().-]{9,24}")
_NO_PUNCTUATION = str.maketrans("", "", "+ ().-")
_TELLING_DIGITS = 10  # the last of a number; a phone's are the same with or without its country code
_INSIDE = re.compile(r"(?<![^\W_])(\d{4}-\d\d-\d\d|\d{9,19})(?![^\W_])")
_SPACED = re.compile(r"\d[\d ().-]{7,22}\d")  # on its own it would join numbers that stand side by side
# Of a column's values, more than these hold somebody's number or birthday by chance.
_NUMBERS_BY_CHANCE, _BIRTHDAYS_BY_CHANCE = 0.005, 0.2
_WORD = re.compile(r"[^\W_]+")


class People:
    """Samples of two large tables seldom meet, so each personal column is held against the samples whole."""

    def __init__(self, fields: Iterable[Field]) -> None:
        values = {value for field in fields for value in field.distinct if _is_telling(value)}
        self._sampled = {
            *map(str.lower, values),
            *map(_plain, values),
            *map(_plain, _numbers_in("\n".join(values))),
        }
        self._owners: dict[str, list[ColumnId]] = defaultdict(list)
        self._kinds: dict[ColumnId, str] = {}
        self._marks: set[str] = set()  # by which a person shows inside longer text
        self.name_words: set[str] = set()

    def add_column(self, place: ColumnId, kind: str, pages: Iterable[Sequence[str]]) -> None:
        shared: set[str] = set()
        for page in pages:
            shared |= self._sampled.intersection(map(str.lower, page))
            if kind in _NUMBERS:  # as `_plain`, but a page at a time
                bare = "\n".join(page).translate(_NO_PUNCTUATION).split("\n")
                shared |= self._sampled.intersection(number[-_TELLING_DIGITS:] for number in bare)
        if kind != "dob" or len(shared) < _MOST_BIRTHDAYS:
            self._kinds[place] = kind
            for value in shared:
                self._owners[value].append(place)

    def add_rows(self, samples: Mapping[str, Sequence[str | None]], kinds: Mapping[str, str]) -> None:
        """Learn how the sampled people are written. `kinds` are those of the table's personal columns."""
        for name, kind in kinds.items():
            for value in filter(None, samples.get(name, ())):
                parts = _words(value)
                if kind in ("full_name", "street") and parts[1:]:
                    self._marks.add(" ".join(parts[:2]))
                elif kind == "username" and len(value) >= _SHORTEST_LOGIN and len(parts) <= 2:
                    self._marks.add(" ".join(parts))
                if kind.endswith("_name"):
                    self.name_words.update(parts)
        column = {kind: name for name, kind in kinds.items() if name in samples}
        if {"first_name", "last_name"} <= column.keys():
            for first, last in zip(samples[column["first_name"]], samples[column["last_name"]], strict=True):
                parts = _words(first or "")[-1:] + _words(last or "")[:1]
                if parts[1:]:
                    self._marks |= {" ".join(parts), " ".join(reversed(parts)), "".join(parts)}

    def origin(self, field: Field) -> tuple[ColumnId, str] | None:
        """The personal column that this one repeats, and its kind."""
        equal = Counter(place for value in field.distinct for place in self._owners_of(value))
        for place, count in equal.most_common(1):
            kind, share = self._kinds[place], count / len(field.distinct)
            if (
                (count >= _BEYOND_CHANCE and share >= _NEARLY_ALL)
                if kind in _ALIKE_BY_CHANCE
                else share > 0.5
            ):
                return place, kind
        return None

    def missed_in(self, field: Field) -> str | None:
        """The kind of the people's numbers or birthdays that `scrub` would leave in it, if there are any.

        In its own table they are most likely the row's own, which `scrub` knows.
        """
        holders = [value for value in field.distinct if self._kinds_inside(value, field.table.label)]
        left = (self._kinds_inside(text, field.table.label) for text in scrub(holders, field.name))
        for kind, count in Counter(kind for kinds in left for kind in sorted(kinds)).most_common():
            if count > len(field.distinct) * (_BIRTHDAYS_BY_CHANCE if kind == "dob" else _NUMBERS_BY_CHANCE):
                return kind
        return None

    def named_in(self, value: str) -> bool:
        """Whether the text names some sampled person."""
        parts = _words(value)
        runs = (*parts, *map(" ".join, pairwise(parts)))
        return not self._marks.isdisjoint(runs)

    def are_in(self, field: Field) -> bool:
        """Whether its values are people's, or name one. One value in common is chance, or a junk row."""
        shared = [value for value in field.distinct if self._owners_of(value)]
        telling = [
            v for v in shared if any(self._kinds[p] not in _ALIKE_BY_CHANCE for p in self._owners_of(v))
        ]
        inside = (value for value in field.distinct if value not in shared and len(_words(value)) > 1)
        return (
            len(telling) > 1
            or any(map(str.isdigit, telling))
            or (self.origin(field) is not None and len(shared) > 1)
            or any(map(self.named_in, inside))
        )

    def _owners_of(self, value: str) -> list[ColumnId]:
        return self._owners.get(_plain(value)) or self._owners.get(value.lower(), [])

    def _kinds_inside(self, text: str, table: str) -> set[str]:
        owners = (place for part in _numbers_in(text) for place in self._owners_of(part))
        left = (p for p in owners if p[0] != table and (text.isdigit() or not self._is_in_roster(p)))
        return {self._kinds[place] for place in left} & {*_NUMBERS, "dob"}

    def _is_in_roster(self, place: ColumnId) -> bool:
        """Whether `scrub` knows this column's numbers, wherever they are not a whole value."""
        category = classify(place[1], place[0])
        return self._kinds[place] == "phone" or bool(category and category.kind in NUMBERS)


def _numbers_in(text: str) -> list[str]:
    return [*_INSIDE.findall(text), *_SPACED.findall(text)]


def _plain(value: str) -> str:
    """One spelling of a number, whatever its punctuation."""
    digits = value.translate(_NO_PUNCTUATION) if _NUMBER.fullmatch(value) else ""
    return digits[-_TELLING_DIGITS:] if len(digits) >= _TELLING_DIGITS - 1 else value.lower()


def _is_telling(value: str) -> bool:
    return len(value) >= (_SHORTEST_NUMBER if value.isdigit() else _SHORTEST)


def _words(text: str) -> list[str]:
    return _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
