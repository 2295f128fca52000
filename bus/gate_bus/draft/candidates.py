"""The masks that a draft would give a column, best first. The draft takes the first that loads."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from gate.mask.policy import Rule
from gate.mask.schema import Column
from gate_bus.draft.survey import Guess

Style = Literal["keyed", "partial"]

PARTIAL = {
    **dict.fromkeys(("first_name", "middle_name", "last_name", "full_name"), "partial_name"),
    **dict.fromkeys(("phone", "bank_account", "routing_number", "iban"), "last_four"),
    "ssn": "partial_ssn",
    "credit_card": "partial_card",
    "email": "partial_email",
    "dob": "year",
    "street": "redact",
    "city": "keep",
}
FAKES = {
    **{kind: kind for kind in ("first_name", "last_name", "full_name", "initials", "job_title")},
    **{kind: kind for kind in ("street", "city", "postcode", "phone")},
    "middle_name": "first_name",
    "birthplace": "city",
    "employer": "company",
    "dob": "date",
    "age": "number",
}
COARSE = ("state", "country")
# Types in which a value cannot hide a name or an address.
PLAIN = (
    *("integer", "decimal", "float", "date", "time", "timetz", "interval", "money", "range"),
    *("bool", "enum", "uuid", "bit", "varbit", "oid", "char"),
)
# Some type or other takes each of these for a value that says nothing.
BLANKS = (
    *("", "0", "{}", "1970-01-01", "00:00", "empty", "0/0", "02:00:00:00:00:00"),
    *("(0,0)", "POINT(0 0)", "(0,0),(0,0)", "<(0,0),0>"),
    *(f"({',' * commas})" for commas in range(16)),
)

_LITERAL = re.compile(r"'((?:[^']|'')*)'|\b(\d+(?:\.\d+)?)\b")
_LIST = re.compile(r"[^']* = ANY \(+ARRAY\[.*\][^']*", re.DOTALL)


class Choice(NamedTuple):
    rule: Rule
    reason: str
    review: bool = False


def candidates(column: Column, guess: Guess | None, style: Style, checks: Sequence[str]) -> Iterator[Choice]:
    yield from _in_place(column, guess, style, checks)
    if guess:
        yield from _replacing(column, guess.kind, style, checks, guess.reason, review=bool(guess.copy_of))
    elif column.family in ("inet", "macaddr"):
        yield from _replacing(column, "", style, checks, "a network address", review=False)
    else:
        reason = f"{column.type} can hold anything"
        yield from _replacing(column, "", style, checks, reason, review=True)
        yield Choice(Rule(mask="keep"), f"{reason}, and no mask fits it", review=True)


def _in_place(column: Column, guess: Guess | None, style: Style, checks: Sequence[str]) -> Iterator[Choice]:
    """For a column that is not one personal value."""
    kind, reason = guess[:2] if guess else ("", "")
    if column.family == "json" or kind == "json":
        for mask in ("json", "scrub"):  # only the second serves a UNIQUE column
            yield Choice(Rule(mask=mask), "masked inside, by key name and by value", review=True)
    elif column.family == "tsvector":
        yield Choice(Rule(mask="constant", value=""), "a search index keeps the words of other columns")
    elif kind in COARSE or (style == "partial" and PARTIAL.get(kind) == "keep"):
        yield Choice(Rule(mask="keep"), f"{reason}; too coarse to single anyone out")
    elif kind == "mixed":
        yield Choice(Rule(mask="redact"), reason, review=True)
    elif not guess and column.family in PLAIN:
        yield Choice(Rule(mask="keep"), "")
    elif not guess and any(_LIST.fullmatch(check) and " OR " not in check for check in checks):
        yield Choice(Rule(mask="keep"), "a CHECK lists its values")
    elif not guess and column.family == "text":
        yield Choice(Rule(mask="scrub"), "free text; only detected identifiers are replaced", review=True)


def _replacing(
    column: Column, kind: str, style: Style, checks: Sequence[str], reason: str, review: bool
) -> Iterator[Choice]:
    if style == "partial" and PARTIAL.get(kind, "keep") != "keep":
        yield Choice(Rule(mask=PARTIAL[kind]), reason, review)
    if kind in FAKES or column.family == "date":
        yield Choice(Rule(mask="fake", kind=FAKES.get(kind, "date")), reason, review)
    yield Choice(Rule(mask="token"), reason, review)
    if kind != "gps" or column.unique:  # a permuted latitude is seldom a valid one
        yield Choice(Rule(mask="fpe"), f"{reason}; the format must stay", review)
    if column.family == "date":
        yield Choice(Rule(mask="year"), f"{reason}; the year must stay", review=True)
    yield Choice(Rule(mask="null"), reason, review)
    # A CHECK that lists its values takes no others.
    listed = [text.replace("''", "'") or number for text, number in _LITERAL.findall(" ".join(checks))[:10]]
    for blank in ("{}",) if column.array else column.labels[:1] or (*listed, *BLANKS):
        yield Choice(Rule(mask="constant", value=blank), reason, review)
