"""What each column seems to hold, from its name, its type and samples. No sampled value leaves here."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from gate.detect.names import about_people, classify, is_full_name, is_role
from gate.detect.values import Detector
from gate.mask import copytext
from gate.mask.document import is_document
from gate.mask.schema import Column, ColumnId, Table, links
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.copy_out import copy_out
from gate_bus.sync.producer.sampling import sample

SAMPLE = 1000
# A column that repeats these values is a copy. One that repeats a city or a job title need not be.
IDENTIFYING = (
    *("first_name", "last_name", "full_name", "username", "street", "email", "phone", "dob"),
    *("ssn", "bank_account", "credit_card"),
)

_ALIKE_BY_CHANCE = ("first_name", "last_name", "dob")
_HISTORY = re.compile(r"(?i)audit|histor|log|version|revision|change|event|trail")
_PAST_VALUE = re.compile(
    r"(?i)(^|_)(old|new|before|after|previous|prev)|(old|new)$|^(value|row|record|object)|change|diff|query"
)
_SECRETS = re.compile(r"(?i)token|session|otp|secret|credential")
_GENERIC = ("amount", "value", "number", "key", "data", "code", "session_data", "session_key")
_NAMES_A_FIELD = re.compile(r"(?i)(key|name|field|attribute|column|type|label|question)$")
_HOLDS_A_FIELD = re.compile(r"(?i)val(ue)?s?(_|$)|data$|content$|answer$")
# Shapes that no detector takes for personal in one value, but that a whole column gives away.
_SHAPES = {
    "street": re.compile(
        r"(?i)\d+\w? .*\b(street|st|avenue|ave|road|rd|drive|dr|lane|way|boulevard|blvd|court|apt|suite)\b.*"
    ),
    "long_number": re.compile(r"[2-9]\d{15}"),
}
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
            if guess := None if is_reference else _guess(table, column, samples):
                guesses[place] = guess
                if guess.kind in IDENTIFYING:
                    owners |= {
                        mark: place for value in values for mark in _marks(value, 1) if mark not in owners
                    }
            elif column.family == "text" or not column.linked:
                # Small numbers are equal by chance.
                unplaced[place] = [value for value in values if column.family == "text" or len(value) >= 7]
        owners |= _full_names(table, samples, guesses)
    for place, values in unplaced.items():
        if guess := _copy(set(values), owners, guesses):
            guesses[place] = guess
    return guesses


def _samples(connection: Connection, table: Table) -> dict[str, list[str]]:
    columns = [column for column in table.stored if column.family in ("text", "integer", "decimal", "date")]
    if not columns:
        return {}
    names = [column.name for column in columns]
    found = sample(lambda tail: copy_out(connection, table, names, SAMPLE, tail), names, SAMPLE)
    samples = {}
    for column in columns:
        values = [(value or "").strip() for value in found[column.name]]
        samples[column.name] = (
            [e for v in values for e in copytext.array_elements(v)] if column.array else values
        )
    return samples


def _guess(table: Table, column: Column, samples: Mapping[str, list[str]]) -> Guess | None:
    values = list(filter(None, samples.get(column.name, ())))
    named, seen = _by_name(table, column), _by_samples(column, values)
    if seen and (not named or seen == "email"):
        return Guess(seen, f"{seen.replace('_', ' ')}, by its samples")
    if named:
        return Guess(named, f"{named.replace('_', ' ')}, by its name")
    if is_role(column.name) and any(map(is_full_name, values)):
        return Guess("full_name", "full name, by its name and samples")
    if values and all(map(is_document, values)):
        return Guess("json", "samples are JSON")
    if column.family == "text" and _HISTORY.search(table.name) and _PAST_VALUE.search(column.name):
        return Guess("mixed", "may hold copies of any column")
    if column.family == "text" and _HOLDS_A_FIELD.search(column.name):
        for name in filter(_NAMES_A_FIELD.search, samples):
            if name != column.name and any(
                classify(field) for field in set(samples[name]) if len(field) < 64
            ):
                return Guess("mixed", f"{name} says that some rows hold personal fields")
    return None


def _by_name(table: Table, column: Column) -> str | None:
    category = classify(column.name, table.name)
    if not category and about_people(other.name for other in table.columns):
        is_place = column.name.lower() in ("city", "state", "country")
        category = classify(column.name, "address" if is_place else "person")
    if not category and column.name.lower() in _GENERIC:
        if column.family in ("text", "bytea") and _SECRETS.search(table.name):
            return "auth_token"
        category = classify(f"{table.name}_{column.name}")  # salaries.amount
    return category.kind if category else None


def _by_samples(column: Column, values: list[str]) -> str | None:
    hits = Detector().find_column(values, column.name)
    whole = Counter(m.type for i, found in hits.items() for m in found if m.end - m.start == len(values[i]))
    if column.family == "text":
        whole += Counter(kind for kind, shape in _SHAPES.items() for v in values if shape.fullmatch(v[:200]))
    for type_, count in whole.most_common(1):
        # One number in ten passes a checksum by chance.
        if count * 2 > len(values) and (column.family == "text" or count >= min(3, len(values))):
            return type_
    return None


def _marks(value: str, most: int | None = None) -> list[str]:
    """The value itself, and the words and pairs of words by which it shows inside longer text."""
    words = _WORD.findall(value[:1000].lower())
    pairs = [f" {first} {second}" for first, second in pairwise(words)]
    inner = [] if most else [word for word in words if len(word) >= 8]  # a username in a path
    return (
        [value.lower(), *(pair for pair in pairs[:most] if len(pair) > 8), *inner] if len(value) >= 4 else []
    )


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
        # Five colours are five surnames too.
        if count * 2 > len(values) and (count >= 8 or guesses[origin].kind not in _ALIKE_BY_CHANCE):
            return Guess(guesses[origin].kind, f"samples repeat {'.'.join(origin)}", origin)
    # Scrubbing finds emails and numbers anywhere, but another row's name or street nowhere.
    held = (next((owners[mark] for mark in _marks(value) if mark in owners), None) for value in values)
    origins = Counter(
        o for o in held if o and guesses[o].kind in ("street", "full_name", "last_name", "username")
    )
    if origins.total() >= max(2, len(values) // 5) and (len(values) > 8 or not equal):
        return Guess("mixed", f"samples hold values of {'.'.join(origins.most_common(1)[0][0])}")
    return None
