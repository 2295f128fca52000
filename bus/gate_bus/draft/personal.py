"""Whether a field holds one personal value. Its name suggests a kind, and its type and values must agree."""

import re
from collections import Counter
from collections.abc import Iterator

from gate.detect import lexicon
from gate.detect.names import about_people, classify, holds_things, is_full_name, is_role
from gate.detect.people import is_persons_name
from gate_bus.draft import account_ids
from gate_bus.draft.evidence import Content, Doubt, Field, Guess, Risk, snake, spoken, words

SALUTATION = re.compile(r"(?i)(mr|mrs|ms|miss|mx|dr|prof|sir|herr|frau|m|mme|sr|sra)\.?")

# Only these can be told by a yes or a no, or by an enum's label.
TRAITS = (
    *("medical", "health", "ethnicity", "belief", "sexual_orientation", "criminal_record", "gender"),
    *("nationality", "marital_status", "salutation", "immigration_id", "age", "salary", "job_title"),
)
# As a number these are a reference, a count or a setting.
_NEVER_NUMBERS = (
    *("first_name", "middle_name", "last_name", "full_name", "initials", "email"),
    *("city", "state", "country", "photo", "employer", "job_title"),
)
_DATED = ("dob", "death_date", "card_expiry", "medical", "health", "criminal_record")
# No value of these kinds is a bare word.
_NEVER_WORDS = ("email", "phone", "ssn", "credit_card", "iban", "dob", "ip", "gps")
_FEW_SETTINGS = 8  # `daily`, `weekly`, `never`
_SETTING = re.compile(r"[A-Za-z_]{1,20}")
_LOGIN = re.compile(r"[a-z][a-z0-9._-]+|[^\s:/\\]+[:/\\]\S+")  # also @ann:chat.example and CORP\ann
_ONE_WORD = re.compile(r"[^\W\d_]{3,20}([._-][^\W\d_]{1,20})?\d{0,4}|[a-z][._][a-z]{2,20}\d{0,4}")
_CAPITALISED = re.compile(r"[A-Z][^\W\d_A-Z]+")
_SENTENCE = re.compile(r"([^\s@]+\s+){4}[^@]*")
_LONGEST_VALUE = 200  # nothing longer is one name, street or number
_CHECKSUM_LUCK = 3  # one number in ten passes a checksum by chance, and seldom this many

_ALWAYS_PEOPLE = re.compile(r"(user|customer|person|people|employee|patient|student|member|contact|staff)s?$")
_FIRMS = frozenset(("inc", "ltd", "llc", "gmbh", "corp", "plc", "sarl"))
_SECRET_TABLE = re.compile(
    r"token|session|otp|secret|credential|api_?key|confirmation|verification|invit|reset"
)
_PART_OF_A_SECRET = re.compile(r"(token|secret|password|key)_(salt|hint|last_(\d+|four|six|eight))$")
_GENERIC = ("value", "key", "data", "code", "session_data", "session_key")
_SESSION_ID = ("id", "sid", "session_id")
_GUARDING = re.compile(r"(^|_)(auth|security|private|nonce)(_(key|stamp|data|code|hash))?$")
_COORDINATES = re.compile(r".*\d\.\d{3}.*")
_RANDOM = re.compile(r"(?=.*[a-zA-Z])(?=.*\d)(?![0-9a-f]{8}-)[\w+/=:.-]{20,}")  # and no UUID

# Shapes that no detector takes for personal in one value, but that a whole column gives away.
_NUMBERED = re.compile(r"(\d{1,6})\w? ((?:[\w.'-]+ ){1,3}?)(\w+)\.?(?:,.*| (?:Apt|Suite|[NSEW]{1,2})\b.*)?")
_COUNT_OR_YEAR = re.compile(r"(19|20)?\d?\d")
_STREET_SHORTHAND = ("st", "ave", "rd", "dr", "ln", "ct", "blvd", "boulevard")
_LONG_NUMBER = re.compile(r"[2-9]\d{15}")
# An artist's name looks like a customer's, and a tracking number like a card's.
_AMBIGUOUS = {"full_name": "people's names", "long_number": "card numbers"}
_KIND_OF_TYPE = {"name": "full_name", "address": "street"}


def personal(field: Field) -> Guess | None:
    """A name that the values speak against gives TEXT, with a doubt."""
    named, seen = by_name(field), _by_values(field)
    if seen == "full_name" and holds_things(field.name):  # a brand or a town is often called after someone
        seen = None
    if seen and (not named or seen == "email"):
        if seen in _AMBIGUOUS and not is_role(field.name):
            reason = f"{field.label} looks like {_AMBIGUOUS[seen]}. If they are public, use 'keep'"
            return Guess(seen, reason, Doubt(Risk.OVERMASKED))
        return Guess(seen, f"{spoken(seen)}, by its values")
    if named and (objection := _objection(field, named)):
        reason = f"{field.label} is named like a {spoken(named)}, but {objection}. If it is one, use 'token'"
        return Guess(Content.TEXT, reason, Doubt(Risk.UNMASKED))
    if named:
        return Guess(named, f"{spoken(named)}, by its name")
    if is_role(field.name) and any(is_full_name(v) and not _names_a_thing(v) for v in field.distinct):
        return Guess("full_name", "full name, by its name and values")
    return account_ids.by_values(field)


def person_in_a_word(field: Field) -> Guess | None:
    """A `seen_by` or an `author` that holds a login or a first name, of someone in no other column."""
    if not is_role(words(field.name)[-1]) or field.column.linked or field.share(_ONE_WORD) <= 0.5:
        return None
    kinds = [{lexicon.kind(word) for word in words(value) if word.isalpha()} for value in field.distinct]
    named = sum(not {lexicon.Kind.GIVEN, lexicon.Kind.SURNAME}.isdisjoint(own) for own in kinds)
    unusual = sum(own != {lexicon.Kind.WORD} for own in kinds)
    if named * 2 > len(kinds) or (len(kinds) > _FEW_SETTINGS and unusual * 2 > len(kinds)):
        kind = "first_name" if field.share(_CAPITALISED) > 0.5 else "username"
        return Guess(kind, f"{spoken(kind)}, by its name and values")
    return None


def is_setting(field: Field) -> bool:
    """Whether it only sounds personal, as `email_digest: weekly` does."""
    return by_name(field) in _NEVER_WORDS and _are_settings(field)


def _are_settings(field: Field) -> bool:
    are_few = len(field.distinct) <= min(_FEW_SETTINGS, len(field.values) // 2)
    return are_few and field.share(_SETTING) == 1


def by_name(field: Field) -> str | None:
    kind = account_ids.ACCOUNT_ID if account_ids.is_named_so(field) else _named_kind(field)
    if kind == "job_title" and words(field.name) == ["title"]:
        kind = _kind_of_title(field)
    if kind == "full_name" and field.share(_LOGIN) > 0.5:
        kind = "username"
    return kind if kind and _can_hold(field.column.family, kind) else None


def _named_kind(field: Field) -> str | None:
    name, parent = snake(field.name), snake(field.parent)
    category = classify(field.name, field.parent)
    if not category and about_people(field.siblings):
        category = classify(field.name, "address" if name in ("city", "state", "country") else "person")
    if name == "location" and field.values and not is_role(field.parent) and not field.share(_COORDINATES):
        return None  # a booking's is as often a room or a video call, so its values must tell
    is_secret = name in _GENERIC and field.column.family in ("text", "bytea") and _SECRET_TABLE.search(parent)
    if not category and (is_secret or _PART_OF_A_SECRET.search(name)):
        return "auth_token"
    is_session = name in _SESSION_ID and words(parent)[-1] in ("session", "sessions")
    if (is_session or (not category and _GUARDING.search(name))) and field.share(_RANDOM) > 0.5:
        return "auth_token"
    return category.kind if category else None


def _kind_of_title(field: Field) -> str | None:
    """Beside an email, a `title` is as often a review's or a ticket's."""
    kinds = {category.kind for category in map(classify, field.siblings) if category}
    if field.share(SALUTATION) > 0.5 or "address" in snake(field.parent):
        return "salutation"
    return "job_title" if classify(field.name, field.parent) or "last_name" in kinds else None


def _can_hold(family: str, kind: str) -> bool:
    if family in ("bool", "enum"):
        return kind in TRAITS
    if family in ("integer", "decimal", "float"):
        return kind not in _NEVER_NUMBERS
    return kind in _DATED if family in ("date", "interval") else True


def _objection(field: Field, kind: str) -> str | None:
    values = field.distinct
    if field.column.family != "text" or not values:
        return None
    if kind in _NEVER_WORDS and _are_settings(field):
        return f"its {len(values)} values are settings"
    if kind == "email" and field.share(_SENTENCE) > 0.5:
        return "its values are sentences"
    is_arguable = kind == "full_name" and not _ALWAYS_PEOPLE.search(snake(field.parent))
    if is_arguable and not any(map(is_persons_name, values)):
        things = sum(map(_names_a_thing, values))
        return "its values are made of everyday words" if things * 2 > len(values) else None
    return None


def _names_a_thing(value: str) -> bool:
    """`Main Warehouse`. A name that no list has is not made of words that one does."""
    parts = [word for word in re.findall(r"[^\W\d_]+", value.lower()) if len(word) > 2]
    kinds = list(map(lexicon.kind, parts))
    is_plain = lexicon.Kind.WORD in kinds and {lexicon.Kind.GIVEN, lexicon.Kind.UNKNOWN}.isdisjoint(kinds)
    return is_plain or not _FIRMS.isdisjoint(parts)


def _by_values(field: Field) -> str | None:
    is_text = field.column.family == "text"
    whole: Counter[str] = Counter()
    for value in field.distinct:
        if len(value) <= _LONGEST_VALUE:
            types = {m.type for m in field.found.get(value, ()) if m.end - m.start == len(value)}
            kinds = {_KIND_OF_TYPE.get(type_, type_) for type_ in types}
            whole.update(sorted(kinds.union(_looks(value) if is_text else ())))
    for kind, count in whole.most_common(1):
        if count * 2 > len(field.distinct) and (is_text or count >= min(_CHECKSUM_LUCK, len(field.distinct))):
            return kind
    return None


def _looks(value: str) -> Iterator[str]:
    if is_street(value):
        yield "street"
    if _LONG_NUMBER.fullmatch(value):
        yield "long_number"
    if is_persons_name(value):
        yield "full_name"


def is_street(value: str) -> bool:
    """`12 Elm Cove` by its last word, and `767 Justin Mountain` by its name. Not `2019 Honda Civic`."""
    if not (numbered := _NUMBERED.fullmatch(value)):
        return False
    number, name, last = (part.lower() for part in numbered.groups())
    if last in _STREET_SHORTHAND or last.removesuffix("s") in lexicon.street_types():
        return True
    names = (lexicon.Kind.GIVEN, lexicon.Kind.SURNAME)
    return not _COUNT_OR_YEAR.fullmatch(number) and any(lexicon.kind(w) in names for w in name.split())
