"""The masks that a draft would give a column, best first. The draft takes the first that loads."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple

from gate.mask.policy import Rule
from gate.mask.rules import misfits
from gate.mask.schema import Column
from gate_bus.draft import forms
from gate_bus.draft.account_ids import ACCOUNT_ID
from gate_bus.draft.evidence import Content, Doubt, Field, Guess, Risk, words
from gate_bus.draft.free_text import FILE_NAME
from gate_bus.draft.personal import by_name

Style = Literal["keyed", "partial"]

KEEP = Rule(mask="keep")
PARTIAL = {
    **dict.fromkeys(("first_name", "middle_name", "last_name", "full_name"), "partial_name"),
    **dict.fromkeys(("phone", "bank_account", "routing_number", "iban"), "last_four"),
    "ssn": "partial_ssn",
    "credit_card": "partial_card",
    "email": "partial_email",
    "dob": "year",
    "street": "redact",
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
# An application accepts only its own few labels for these, and a token would be read off its frequency.
CHOSEN = ("gender", "salutation", "marital_status", "ethnicity", "belief", "sexual_orientation")
# Any application's label that is among these is everybody's, so it can stand in a policy. Best first.
COMMON_LABELS = (
    *("unknown", "unspecified", "undisclosed", "prefer_not_to_say", "other", "none", "u", "x", "mx"),
    *("female", "f", "male", "m", "ms", "ms.", "mr", "mr.", "mrs", "mrs.", "single", "s", "0", "1"),
)
# Well formed, so that a login is refused and does not crash. No password gives them.
UNMATCHED_HASHES = {
    re.compile(r"\$2[abxy]\$.*"): "$2a$10$" + "." * 53,
    re.compile(r"\{bcrypt\}.*"): "{bcrypt}$2a$10$" + "." * 53,
    re.compile(r"\$argon2.*"): "$argon2id$v=19$m=19456,t=2,p=1$" + "A" * 22 + "$" + "A" * 43,
}
# Some type or other takes each of these for a value that says nothing.
BLANKS = {
    "text": ("", "0"),
    "json": ("{}", "[]"),
    "date": ("1970-01-01",),
    **dict.fromkeys(("integer", "decimal", "float", "bool"), ("0", "1")),
    "composite": tuple(f"({',' * commas})" for commas in range(16)),
}
OTHER_BLANKS = (
    *("", "0", "{}", "00:00", "empty", "0/0", "02:00:00:00:00:00"),
    *("(0,0)", "POINT(0 0)", "(0,0),(0,0)", "<(0,0),0>"),
)
MOST_LISTED = 10  # literals of a CHECK that are tried as constants

_LITERAL = re.compile(r"'((?:[^']|'')*)'|\b(\d+(?:\.\d+)?)\b")
_LIST = re.compile(r"[^']* = ANY \(+ARRAY\[.*\][^']*", re.DOTALL)
_URL = re.compile(r"https?://\S+")
_ZIP = re.compile(r"\d{5}(-\d{4})?")
_IP = re.compile(r"[\d.]{7,15}|[\da-fA-F.]*:[\da-fA-F:.]+")
_DIGITS = re.compile(r"[-+() .\d]+")
_YEAR = re.compile(r"(19|20)\d\d")
_DAY_OR_MONTH = re.compile(r"\d\d?")


class Choice(NamedTuple):
    rule: Rule
    reason: str
    doubt: Doubt | None = None


class Setting(NamedTuple):
    """What bears on a column's mask beside its own values."""

    style: Style
    name_words: Container[str]
    checks: Sequence[str] = ()  # the CHECKs on it alone
    expressions: Sequence[str] = ()  # of every constraint and index that reads it


def candidates(field: Field, guess: Guess, setting: Setting) -> Iterator[Choice]:
    best = list(_best(field, guess, setting))
    yield from best
    if best and best[0].rule.mask == "keep":
        return
    reason, doubt = guess.reason, guess.doubt
    if best and not best[0].rule.hides:
        reason = f"a constraint refuses what '{best[0].rule.mask}' makes of {field.label}, so all is replaced"
        doubt = Doubt(Risk.OVERMASKED, 1)
    for rule in replacements(field.column, guess.kind, setting.checks):
        if rule.mask == "year":
            yield Choice(rule, f"{reason}; a constraint needs the year, so it stays", Doubt(Risk.UNMASKED))
        else:
            yield Choice(rule, reason, doubt)
    if guess.kind is Content.OPAQUE:
        yield Choice(
            KEEP, f"{field.label} can hold anything, and no mask fits its type", Doubt(Risk.UNMASKED, 1)
        )


def replacements(column: Column, kind: str | Content, checks: Sequence[str] = ()) -> Iterator[Rule]:
    """Masks that leave nothing of a value, for one whose form is unknown or cannot be kept."""
    if kind in FAKES or column.family == "date":
        yield Rule(mask="fake", kind=FAKES.get(str(kind), "date"))
    yield Rule(mask="token")
    if kind != "gps" or column.unique:  # a permuted latitude is seldom a valid one
        yield Rule(mask="fpe")
    if column.family == "date":
        yield Rule(mask="year")
    yield Rule(mask="null")
    # A CHECK that lists its values takes no others.
    listed = [text.replace("''", "'") or number for text, number in _LITERAL.findall(" ".join(checks))]
    blanks = (*listed[:MOST_LISTED], *BLANKS.get(column.family, OTHER_BLANKS))
    for blank in ("{}",) if column.array else column.labels[:1] or dict.fromkeys(blanks):
        yield Rule(mask="constant", value=blank)


def _best(field: Field, guess: Guess, setting: Setting) -> Iterator[Choice]:
    kind, reason = guess.kind, guess.reason
    if kind in COARSE or (kind == "city" and setting.style == "partial"):
        yield Choice(KEEP, f"{reason}; too coarse to single anyone out")
    elif kind is Content.TEXT and any(_LIST.fullmatch(c) and " OR " not in c for c in setting.checks):
        yield Choice(KEEP, "a CHECK lists its values")
    elif isinstance(kind, Content):
        yield from (Choice(rule, reason, guess.doubt) for rule in _for_content(field, guess, setting))
    else:
        if guess.template:
            yield Choice(Rule(mask="template", value=guess.template), reason)
        if kind == "password":
            reason += "; to log in, use {mask: password, value: ...}"
        yield from (Choice(rule, reason, guess.doubt) for rule in _in_its_form(field, kind, setting))


def _for_content(field: Field, guess: Guess, setting: Setting) -> Iterator[Rule]:
    match guess.kind:
        case Content.STRUCTURE:
            yield KEEP
        case Content.LISTED:
            yield Rule(mask="keep", public=True)
        case Content.TEXT:
            yield Rule(mask="scrub")
        case Content.LABELLED:
            yield Rule(mask="scrub", label=guess.label)
        case Content.MIXED:
            yield Rule(mask="redact")
        case Content.DOCUMENT:
            yield from (Rule(mask="json", paths=paths or None) for paths in _paths(guess, setting))
            yield Rule(mask="scrub")
        case Content.SEARCH:
            if guess.sources:
                yield Rule.model_validate({"mask": "tsvector", "from": guess.sources, "config": guess.config})
            yield Rule(mask="constant", value="{}" if field.column.array else "")


def _in_its_form(field: Field, kind: str, setting: Setting) -> Iterator[Rule]:
    """Masks whose results a program can still parse."""
    if setting.style == "partial" and kind in PARTIAL:
        yield Rule(mask=PARTIAL[kind])
    if not {"encrypted", "ciphertext"}.isdisjoint(words(field.name)) and kind != "password":
        yield Rule(mask="null")  # nothing else would decrypt
    if kind == "phone":
        yield Rule(mask="phone")
    elif kind == "username" and (pattern := forms.login_pattern(field.distinct, setting.name_words)):
        yield Rule(mask="token", pattern=pattern)
    elif kind == ACCOUNT_ID and all(value.isascii() and "@" not in value for value in field.distinct):
        yield Rule(mask="fpe", pattern=forms.id_pattern(field.distinct, setting.name_words))
    elif kind == "file_name" or (kind in ("photo", "social_profile") and _holds_paths(field, kind)):
        yield Rule(mask="filename")
    elif kind == "postcode" and field.values and field.share(_ZIP) < 0.5:
        yield Rule(mask="fpe")
    elif not field.column.array:
        yield from (
            Rule(mask="null" if v is None else "constant", value=v) for v in _nobodys_values(field, kind)
        )


def _nobodys_values(field: Field, kind: str) -> list[str | None]:
    """What the application would accept in every row."""
    if kind == "ip" and field.column.family == "text" and (field.share(_IP) > 0.5 or not field.values):
        return ["192.0.2.1"]  # reserved for documentation
    if kind == "password":
        return [unmatched for shape, unmatched in UNMATCHED_HASHES.items() if field.share(shape) > 0.5]
    if kind in CHOSEN:
        own = {value.lower(): value for value in field.distinct}
        return [*[own[label] for label in COMMON_LABELS if label in own][:1], None, ""]
    if kind in ("dob", "card_expiry") and field.share(_YEAR) == 1:
        return ["1970" if kind == "dob" else "2099"]
    return ["1"] if kind in ("dob", "card_expiry") and field.share(_DAY_OR_MONTH) == 1 else []


def _holds_paths(field: Field, kind: str) -> bool:
    if not field.values:
        return kind == "photo" or not {"url", "website", "homepage"}.isdisjoint(words(field.name))
    return field.share(_URL) > 0.5 or (kind == "photo" and field.share(FILE_NAME) > 0.5)


def _paths(guess: Guess, setting: Setting) -> Iterator[dict[str, Rule]]:
    """First the keys that `json` alone would get wrong. Then those under a constraint."""
    paths = {}
    for path, (field, inner) in guess.paths.items():
        if inner.kind is Content.TEXT:
            paths[path] = Rule(mask="scrub")
        elif inner.kind in COARSE:
            paths[path] = KEEP
        elif path == "*" or inner.kind in ("phone", ACCOUNT_ID) or not by_name(field):
            rules = (*_in_its_form(field, str(inner.kind), setting), *replacements(Column(""), inner.kind))
            paths[path] = next(filter(_fits_a_path, rules))
    yield paths
    literals = {
        word for text in setting.expressions for word in re.findall(r"(?<=['{,])[\w-]+(?=['},])", text)
    }
    read = {path: field for path, (field, _) in guess.paths.items() if field.name in literals}
    if read:
        by_form = {
            p: Rule(mask="fpe" if field.share(_DIGITS) > 0.5 else "token") for p, field in read.items()
        }
        yield paths | by_form
        yield from (paths | dict.fromkeys(read, Rule(mask=mask)) for mask in ("fpe", "null"))


def _fits_a_path(rule: Rule) -> bool:
    return not any(misfits(Rule(mask="json", paths={"key": rule}), Column("", base="jsonb")))
