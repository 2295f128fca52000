"""Text that the application reads and no person wrote: statuses, types, references and generated ids.

Even `scrub` can harm these: a content type may be somebody's surname, and a barcode may pass for a card.
They are kept only on the evidence of the whole column.
"""

import re
from typing import Protocol

from gate.mask.schema import Table
from gate_bus.draft.evidence import Content, Field, Guess, snake, words
from gate_bus.draft.people import People

MOST_CODES = 300  # a status or a type with more values than this is something else
MOST_NAMES = 10_000  # in a list of countries, currencies or permissions
LONGEST_CODE = 120
REPEATS = 2  # a code with a space in it must be seen this often on average, or it may be a remark

_LEDGER = re.compile(
    r"((^|_)(schema|django|knex|prisma|typeorm|mikro_orm|drizzle|sqlx|gorp|data|directus)_|^|^pg)"
    r"migrations?(_lock|_history)?$"
    r"|^(flyway_schema_history|schema_version|alembic_version|goose_db_version|databasechangelog(lock)?"
    r"|efmigrations_history|sequelize_meta|ar_internal_metadata)$"
)
_LIST = re.compile(
    r"(^|_)(countr(y|ies)|currenc(y|ies)|(language|locale|time_?zone|permission|content_type)s?|states)$"
    r"|^(auth_group|roles?)$"
)
_LISTED = re.compile(r"(^|_)(name|codename|code|label|title|model|symbol|iso|abbr|country|currency)(_|$)")
_CODE_WORDS = """
    status state type kind role level mode format currency locale language lang timezone zone tz action event
    verb method provider scope visibility priority severity stage phase strategy algorithm algo class model
    classname theme unit protocol scheme encoding charset mimetype mime extension color colour engine queue
    driver adapter service tier plan structure direction frequency channel category permission app table
    dtype discriminator"""
_CODES = frozenset(_CODE_WORDS.split())
_CODE_ENDINGS = ("code", "name", "label", "key", "slug")  # status_code, queue_name, app_label
_REFERENCES = ("id", "ids", "pk", "fk", "uid", "uuid", "guid", "sku", "upc", "ean", "gtin", "isbn", "version")

# In the syntax that Python and Postgres share.
_UUID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_SHORT_NUMBER = 8  # digits; no phone, card or government number is as short
_GENERATED = re.compile(r"(?=.*\d)[0-9A-Za-z_-]{16,40}")  # a cuid, ULID or nanoid
_DIGEST = re.compile(r"[0-9a-fA-F]{32}|[0-9a-fA-F]{40}")  # perhaps of an email
_LUCK = 0.2  # of long numbers, about a tenth pass some checksum


class WholeColumn(Protocol):
    def distinct(self, field: Field, most: int) -> list[str] | None:
        """Its values, or None if it has more than `most`."""

    def always_matches(self, field: Field, regex: str) -> bool: ...


def is_ledger(table: Table) -> bool:
    """Whether a framework records its migrations here. It compares every cell with its own files."""
    return bool(_LEDGER.search(snake(table.name))) and not table.foreign_keys


def code(field: Field, whole: WholeColumn, people: People) -> Guess | None:
    is_listed = bool(_LIST.search(snake(field.parent)) and _LISTED.search(snake(field.name)))
    is_listed = is_listed and "user" not in snake(field.name) and "by" not in words(field.name)
    most = MOST_NAMES if is_listed else MOST_CODES
    if not field.values or not (is_listed or _is_named_like_a_code(field.name)) or len(field.distinct) > most:
        return None
    values = whole.distinct(field, most)
    if values is None or max(map(len, values)) > LONGEST_CODE:
        return None
    every = Field(field.table, field.column, values, field.parent, field.siblings)
    # Sierra Leone is nobody, in a list of countries.
    types = {match.type for matches in every.found.values() for match in matches}
    if types - ({"name", "address"} if is_listed else set()) or people.are_in(every):
        return None
    if is_listed:
        return Guess(Content.STRUCTURE, "a reference list")
    spaced = [value for value in field.values if " " in value]
    if len(set(spaced)) > max(len(spaced) // REPEATS, 5):
        return None
    return Guess(
        Content.STRUCTURE, f"a code: the whole column has {len(values)} value{'s' * (len(values) > 1)}"
    )


def reference(field: Field, whole: WholeColumn, people: People) -> Guess | None:
    shape = _shape(field)
    if not shape or field.share(re.compile(shape)) < 1 or people.are_in(field):
        return None
    if len(field.found) > _LUCK * len(field.distinct) + 1 or not whole.always_matches(field, shape):
        return None
    return Guess(Content.STRUCTURE, "an id in every row")


def _is_named_like_a_code(name: str) -> bool:
    *before, last = words(name)
    head = before[-1] if before and last in _CODE_ENDINGS else last
    return head in _CODES or head.removesuffix("s") in _CODES


def _shape(field: Field) -> str | None:
    if not field.values:
        return None
    first, lengths = field.values[0], set(map(len, field.distinct))
    if re.fullmatch(_UUID, first):
        return _UUID
    if words(field.name)[-1] not in _REFERENCES:
        return None
    if first.isdigit() and max(lengths) <= _SHORT_NUMBER:
        return f"[0-9]{{1,{_SHORT_NUMBER}}}"
    if first.isdigit():
        # Among numbers of many lengths, the one that passes for a card may well be one.
        return f"[0-9]{{{min(lengths)},{max(lengths)}}}" if max(lengths) - min(lengths) <= 1 else None
    is_generated = field.share(_GENERATED) > 0.5 and not field.share(_DIGEST)
    return f"[0-9A-Za-z_-]{{{len(first)}}}" if is_generated else None
