"""Tells data from talk about data. Under `email` may stand an address, or `text NOT NULL`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from gate.detect import escapes, search
from gate.detect.batch import Batch
from gate.find.fields import Field

NULLS = frozenset(("", "null", "NULL", "None", "\\N", "<null>", "NaN", "<NA>", "NaT", "nil", "(nil)"))
_BOOLEANS = frozenset(("true", "false", "True", "False", "TRUE", "FALSE", "undefined", "..."))
_FLAGS = _BOOLEANS | {"t", "f"}

# None of these is also a surname, as Long, Short and Money are.
_TYPE_NAMES = (
    "string|str|text|n?varchar2?|character varying|character|bpchar|citext|integer|int[2468]{0,2}|bigint"
    "|smallint|numeric|number|decimal|float[2468]{0,2}|boolean|bool|date|datetime|timestamp(?:tz)?|uuid|inet"
    "|jsonb?|bytea|bytes|blob|object|array|any|keyword"
)
TYPE = (
    rf"(?:{_TYPE_NAMES}|{_TYPE_NAMES.upper()}|String|Boolean|Number|Integer|Date|DateTime|Object)"
    r"(?: ?\([\d, ]+\))?(?:\[\]|[?!])?(?: (?i:not null|null|default|primary|unique|with|references)\b[^\0]*)?"
)
_REFERENCE = (
    r"#/[\w/.~-]+|\$\{[\w.:-]+\}|\$\([a-z][^\0]*\)|\$[A-Z]+_[A-Z_]+|(?:#\{[^{}\0]+\})+|<%=[^%\0]+%>"
    r"|\$?\{\{ ?[\w. |]+ ?\}\}|<[a-zA-Z_ -]+>|%\(\w+\)s|%s|\{\}|\[\]|-+|\*{3,}"
)
_VERSION = r"(?:[\^~]|[<>=]=? ?)\d+\.[\dx][\w.*|<>=^~ -]*"
# What a validator says. A capital or a long number in the rest of it may be the value that it refused.
_COMPLAINT = (
    r"(?:is (?:too|not|invalid|required|already|missing|reserved)|[Mm]ust |[Cc]an(?:'t|not) be|has already"
    r"|should |does(?: not|n't)|may not|This (?:field|value)|Enter a|Ensure |[Ii]nvalid\b|Not a valid"
    r"|Please (?:enter|provide)|The [a-z_ ]{3,30} (?:field|must|has already)|(?:[Ff]ield )?[Rr]equired\b"
    r"|(?:A |This )?\w+ (?:[a-z]+ ){0,5}(?:is (?:required|invalid|too)|already exists|must be))"
    r"\d{0,3}(?:[a-z .,'()/-]+\d{0,3})*"
)
_CONDITIONS = ("medical", "health")  # "is not pregnant" complains of nothing

_SENTENCE_WORDS = frozenset(
    """
    the an to of is are was be been for if or and in on that this which with when will not no it its as by
    from should must can may your used use only
    """.split()  # noqa: SIM905
)
_WORDY = ("medical", "health", "job_title", "employer", "demographic", "emergency_contact", "next_of_kin")
_PLACES_AND_PEOPLE = ("name", "address", "lob", "nationality", "salutation")
_SECRETS = ("password", "auth_token", "username", "photo", "swift", "biometric")
_DIGITS = {"phone": 5, "ssn": 4, "credit_card": 4, "dob": 2, "gps": 3, "ip": 4, "cvv": 3, "salary": 2}
_DIGITS |= dict.fromkeys(("bank_account", "tax_id", "national_id", "passport", "license", "iban", "id"), 3)
_DIGITS |= dict.fromkeys(("visa", "resident_id", "expiry", "npi", "mac_address", "financial"), 2)
_AMOUNTS = ("salary", "gps", "cvv", "financial")
_FIRM = (
    r"\b(?:Inc|LLC|Ltd|GmbH|Corp|Corporation|Company|Foundation|Team|Group|Contributors|Developers|Project)\b"
)
_NAME = r"[^\W\d_][^\d_@:=<>{}]{0,60}"
# A path, a qualified name, a constant, a subscript, or the code after a prompt such as 'Password: '.
_SYMBOL = (
    r"""^(?:/[A-Za-z_.-]+){2,}$|^[A-Za-z]+(?:::[A-Z][a-z]\w+)+$|^[A-Z]+(?:_[A-Z]+\d?)+$|^\w+\[["']"""
    r"|^(?:[a-z][a-z\d_]*\.){2,}[A-Z]\w+(?:\.\w+)*$|^(?:\)*, | [+%] |\.\$[a-z])"
)
_PAGE = r"https?://[a-z.-]+(?:[/#.-][A-Za-z_]{0,20}\d{0,4})*"  # a link of words, with no secret in it
_NO_VALUE = (
    r"(?i)none|null|nil|true|false|yes|no|on|off|n/a|optional|required|default|unknown|self|this|-?[01]"
)


def harmless(field: Field, texts: Sequence[str]) -> set[str]:
    """Those of a personal column's texts that hold no value: nulls, flags, types, complaints and the like."""
    if field.forced:
        return set(NULLS.intersection(texts))
    empty = NULLS | (_BOOLEANS if field.type == "gender" else _FLAGS)  # f is also a sex
    found = set(empty.union(*map(_echoes, (field.name, *field.path[-2:-1]))).intersection(texts))
    joined = f"\0{Batch.of(texts).joined}\0"
    kinds = [TYPE, _REFERENCE, _VERSION] + ([] if field.type in _CONDITIONS else [_COMPLAINT])
    kinds += [other] if (other := _other_meaning(field)) else []
    for start, end in search.places(rf"\0(?:{'|'.join(kinds)})\0", escapes.narrow(joined), overlap=1):
        found.add(joined[start + 1 : end - 1])
    return found


def _other_meaning(field: Field) -> str:
    """What is no value of this field: `lat` may be a latency, `lng` a language, and `emails` a count."""
    if field.name in ("PWD", "OLDPWD", "MAIL"):  # a shell's variables
        return r"/[^\0@]*"
    if field.name.lower().endswith("tokens"):
        return r"\d+"
    others = {"gps": r"\d{1,5}|[a-z]{2}(?:[-_][A-Z]{2})?", "email": r"\d{1,3}", "password": "[01]"}
    others["address"] = r"0x[\da-fA-F]{1,16}"  # in memory
    others["photo"] = r"\d{1,3}"  # a size, or who may change it
    return others.get(field.type or "", "")


def looks_the_part(field: Field, text: str) -> bool:
    """Whether a text could be a value of this field. It is asked only where the format is in doubt."""
    if re.fullmatch(_NO_VALUE, text) or not any(map(str.isalnum, text)):
        return False
    if re.search(_SYMBOL, text) and field.type not in ("photo", *_WORDY):
        return False
    if re.fullmatch(r"[\w$.]+", text) and text.rpartition(".")[2] in _echoes(field.name):
        return False  # `email: user.email`
    words = text.split()
    if field.type == "email":
        return "@" in text or (" at " in text and " dot " in text)
    if field.type in _WORDY:
        return not _mentions(field, text)
    if _is_sentence(words) or (len(words) > 1 and _mentions(field, text) and field.type != "address"):
        return field.type == "address" and re.match(r"\d[\d/-]*\w?,? \w", text) is not None
    if field.type in _DIGITS:
        return _may_be_number(field.type, text)
    if field.type in _PLACES_AND_PEOPLE:
        return _may_be_proper(field, text)
    return field.type not in _SECRETS or _may_be_secret(field, text)


def _may_be_number(type: str, text: str) -> bool:
    if text.startswith("0x") or (type in _AMOUNTS and re.match(r"[^\W\d]{4}", text)):
        return False
    return sum(map(str.isdigit, text)) >= _DIGITS[type] and (len(text.split()) < 4 or not text.islower())


def _may_be_proper(field: Field, text: str) -> bool:
    if re.search(r"[_=<>{}\[\]*$%\\]|^0x|^[a-z]+[A-Z]|^[-.:/]|^IPv", text):
        return False
    if text[0].islower() and text.islower() and len(text.split()) > 3:
        return False
    if field.type != "address":
        return any(map(str.isalpha, text)) and not (field.type == "name" and is_firm(text))
    if re.search(r"(?i)zip|post(?:al)?_?code", field.name):
        return len(text) > 2 and any(map(str.isdigit, text))
    is_count = len(text) < 3 and text.isdigit() and field.name.lower().endswith(("street", "address", "city"))
    return not is_count


def may_be_name(text: str) -> bool:
    """For a cell in a column of names."""
    is_word = text in NULLS or re.fullmatch(_NO_VALUE, text) is not None
    return not is_word and not is_firm(text) and re.fullmatch(_NAME, text) is not None


def is_firm(text: str) -> bool:
    return re.search(_FIRM, text) is not None


def _may_be_secret(field: Field, text: str) -> bool:
    if len(text) < 3 or re.search(r"\\|%[srd(]|\{\w*\}|^#[\da-fA-F]{3,6}$|\s$|\.\.\.|^(?i:x+)$", text):
        return False
    if field.type == "auth_token" and re.fullmatch(_PAGE, text):
        return False
    if re.fullmatch(r"[A-Z][a-z]+(?: [a-z,'()-]+){2,}\.?", text):  # a caption
        return False
    # Lexers and parsers have tokens too, which are words and signs.
    is_random = re.search(r"\d.*[A-Za-z]|[A-Za-z].*\d|\d{5}|[A-Za-z]{16}|^(?:Bearer|Basic) \w|\w=\w", text)
    return field.type != "auth_token" or "key" in field.name.lower() or is_random is not None


def _is_sentence(words: Sequence[str]) -> bool:
    small = sum(word in _SENTENCE_WORDS for word in words) + (words[0] in ("The", "A", "An", "If", "This"))
    capitals = sum(not word[0].islower() for word in words)
    return small > 0 and len(words) > 1 and capitals * 2 <= len(words)


def _mentions(field: Field, text: str) -> bool:
    """`username: Proxy username` describes the field."""
    own = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", field.name)
    words = re.findall(r"[a-z]+", text.lower())
    return (bool(own) and own[-1].lower() in words) or (field.type == "password" and "password" in words)


@lru_cache(maxsize=4096)
def _echoes(name: str) -> frozenset[str]:
    """The ways to write a name again, as a repeated header, a caption or a constant does."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)]
    if words in (["street"], []):  # also a surname
        return frozenset([name])
    spaced = " ".join(words)
    camel = words[0] + "".join(map(str.title, words[1:]))
    joined = (
        "_".join(words),
        "-".join(words),
        "_".join(words).upper(),
        camel,
        spaced.title().replace(" ", ""),
    )
    return frozenset((name, f"{{{name}}}", spaced, spaced.title(), spaced.capitalize(), *joined))
