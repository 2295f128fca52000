"""What the drafter knows of a column, and what it concludes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from gate.config.model import Pii
from gate.detect.values import Detector, Match
from gate.mask.schema import Column, ColumnId, Table

_DETECTOR = Detector.for_settings(Pii())


@dataclass(frozen=True)
class Field:
    """A column, or a key in a column's documents, with a sample of its values. None of them is blank."""

    table: Table
    column: Column
    values: Sequence[str]
    parent: str  # the table's name, or the key above
    siblings: Sequence[str]  # the names of its record's fields

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def place(self) -> ColumnId:
        return self.table.label, self.name

    @property
    def label(self) -> str:
        return ".".join(self.place)

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.values))

    @cached_property
    def found(self) -> dict[str, list[Match]]:
        """What the detector finds in each value that holds anything."""
        hits = _DETECTOR.find_column(self.distinct, self.name)
        return {self.distinct[index]: matches for index, matches in hits.items()}

    def share(self, shape: re.Pattern[str]) -> float:
        """Of its distinct values, the part that has this shape."""
        return sum(bool(shape.fullmatch(value)) for value in self.distinct) / max(len(self.distinct), 1)


class Content(Enum):
    """What a column holds, when that is not one personal value."""

    STRUCTURE = auto()  # what the application reads and no person wrote: statuses, references, ids
    LISTED = auto()  # something about a person, as a foreign key to a list of choices
    TEXT = auto()
    DOCUMENT = auto()
    LABELLED = auto()  # another column says what each value is
    MIXED = auto()  # bare copies of any column
    OPAQUE = auto()  # encoded, or of a type that no mask can look into
    SEARCH = auto()


class Risk(IntEnum):
    """Why a rule needs a person's eye, the least pressing first."""

    OVERMASKED = auto()  # safe, but the application may need what is gone
    UNSEEN = auto()  # people write here, and the sample shows nothing
    PEOPLE = auto()  # people are named here, and only those that gate recognises will go
    UNMASKED = auto()  # it may be personal as a whole, and is not masked as a whole
    INCOMPLETE = auto()  # the copy will lack something, or fail to load


class Doubt(NamedTuple):
    risk: Risk
    weight: float = 0  # decides between equal risks


@dataclass(frozen=True)
class Guess:
    kind: str | Content  # text is a name category's kind, or a detector's type
    reason: str
    doubt: Doubt | None = None
    copy_of: ColumnId | None = None
    paths: Mapping[str, tuple["Field", "Guess"]] = field(default_factory=dict)  # a document's personal keys
    template: str = ""  # that makes it from other columns of its row
    label: str = ""  # for LABELLED, the other column
    sources: Mapping[str, str] = field(default_factory=dict)  # for SEARCH, the columns and their weights
    config: str = ""  # and the text search configuration


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()) or [""]


def snake(name: str) -> str:
    """`providerAccountId` and `PROVIDER_ACCOUNT_ID` are both provider_account_id."""
    return "_".join(words(name))


def spoken(kind: str) -> str:
    return kind.replace("_", " ")
