"""What each column seems to hold, from its name, its type and samples. No sampled value leaves here."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from psycopg import sql

from gate import copytext
from gate.detect.names import about_people, classify
from gate.detect.values import Detector
from gate.mask.document import is_document
from gate.schema import Column, ColumnId, Table, links
from gate_bus.connection import Connection
from gate_bus.copy_out import copy_out

SAMPLE = 1000
# A column that repeats these values is a copy. One that repeats a city or a job title need not be.
IDENTIFYING = ("first_name", "last_name", "full_name", "street", "email", "phone", "ssn", "username")

_HISTORY = re.compile(r"(?i)audit|histor|log|version|revision|change|event|trail")
_PAST_VALUE = re.compile(
    r"(?i)(^|_)(old|new|before|after|previous|prev)|(old|new)$|^(value|row|record|object)|change|diff|query"
)
_WORD = re.compile(r"\w+")


class Guess(NamedTuple):
    kind: str  # a name category's kind, a detector's type, or: json, mixed
    reason: str
    copy_of: ColumnId | None = None


def survey(connection: Connection, tables: Iterable[Table]) -> dict[ColumnId, Guess]:
    """Columns with no sign of personal data are left out."""
    tables = list(tables)
    references = {child for child, _ in links(tables)}
    guesses, unplaced = {}, {}
    owners: dict[str, ColumnId] = {}
    for table in tables:
        samples = _samples(connection, table)
        for column in table.stored:
            place, values = (table.label, column.name), samples.get(column.name, [])
            # A `country` that refers to countries.id holds an id.
            is_reference = place in references and column.family in ("integer", "uuid")
            if guess := None if is_reference else _guess(table, column, values):
                guesses[place] = guess
                if guess.kind in IDENTIFYING and column.family == "text":
                    owners |= {
                        mark: place for value in values for mark in _marks(value, 1) if mark not in owners
                    }
            elif column.family == "text":
                unplaced[place] = values
        owners |= _full_names(table, samples, guesses)
    for place, values in unplaced.items():
        if guess := _copy(set(values), owners, guesses):
            guesses[place] = guess
    return guesses


def _samples(connection: Connection, table: Table) -> dict[str, list[str]]:
    columns = [column for column in table.stored if column.family in ("text", "integer", "decimal")]
    if not columns:
        return {}
    pages = copy_out(
        connection, table, [column.name for column in columns], SAMPLE, sql.SQL(f"LIMIT {SAMPLE}")
    )
    first = "".join(page for index, page in enumerate(pages) if index == 0)
    samples = {}
    for column, cells in zip(columns, copytext.columns(first, len(columns)), strict=True):
        values = [(value or "").strip() for value in copytext.decode(cells)]
        samples[column.name] = (
            [e for v in values for e in copytext.array_elements(v)] if column.array else values
        )
    return samples


def _guess(table: Table, column: Column, sampled: list[str]) -> Guess | None:
    values = list(filter(None, sampled))
    named, seen = _by_name(table, column), _by_samples(column, values)
    if seen and (not named or seen == "email"):
        return Guess(seen, f"{seen.replace('_', ' ')}, by its samples")
    if named:
        return Guess(named, f"{named.replace('_', ' ')}, by its name")
    if values and all(map(is_document, values)):
        return Guess("json", "samples are JSON")
    if column.family == "text" and _HISTORY.search(table.name) and _PAST_VALUE.search(column.name):
        return Guess("mixed", "may hold copies of any column")
    return None


def _by_name(table: Table, column: Column) -> str | None:
    category = classify(column.name, table.name)
    if not category and about_people(other.name for other in table.columns):
        is_place = column.name.lower() in ("city", "state", "country")
        category = classify(column.name, "address" if is_place else "person")
    return category.kind if category else None


def _by_samples(column: Column, values: list[str]) -> str | None:
    hits = Detector().find_column(values, column.name)
    whole = Counter(m.type for i, found in hits.items() for m in found if m.end - m.start == len(values[i]))
    for type_, count in whole.most_common(1):
        # One number in ten passes a checksum by chance.
        if count * 2 > len(values) and (column.family == "text" or count >= 3):
            return type_
    return None


def _marks(value: str, most: int | None = None) -> list[str]:
    """The value itself, and pairs of its words by which it shows inside longer text."""
    words = _WORD.findall(value[:1000].lower())
    pairs = [f" {first} {second}" for first, second in pairwise(words)]
    return [value.lower(), *(pair for pair in pairs[:most] if len(pair) > 8)] if len(value) >= 4 else []


def _full_names(
    table: Table, samples: Mapping[str, list[str]], guesses: Mapping[ColumnId, Guess]
) -> dict[str, ColumnId]:
    names = {guesses[table.label, name].kind: name for name in samples if (table.label, name) in guesses}
    if not {"first_name", "last_name"} <= names.keys():
        return {}
    pairs = zip(samples[names["first_name"]], samples[names["last_name"]], strict=False)
    return {f" {first} {last}".lower(): (table.label, names["last_name"]) for first, last in pairs}


def _copy(
    values: set[str], owners: Mapping[str, ColumnId], guesses: Mapping[ColumnId, Guess]
) -> Guess | None:
    values -= {""}
    equal = Counter(owners[value.lower()] for value in values if value.lower() in owners)
    for origin, count in equal.most_common(1):
        if count * 2 > len(values):
            return Guess(guesses[origin].kind, f"samples repeat {'.'.join(origin)}", origin)
    # Scrubbing finds emails and numbers anywhere, but another row's name or street nowhere.
    held = (next((owners[mark] for mark in _marks(value) if mark in owners), None) for value in values)
    origins = Counter(o for o in held if o and guesses[o].kind not in ("email", "phone", "ssn"))
    if origins.total() >= max(2, len(values) // 5):
        return Guess("mixed", f"samples hold values of {'.'.join(origins.most_common(1)[0][0])}")
    return None
