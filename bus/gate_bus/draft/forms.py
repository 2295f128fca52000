"""The fixed parts of structured values, as a pattern whose groups are what must be masked."""

import re
from collections.abc import Container, Sequence

from gate.detect import lexicon

_LOGIN_SEPARATORS = re.compile(r"([:/|\\=,;@]+)")
_ID_SEPARATORS = re.compile(r"([:/|\\=,;@]+|(?<=[a-z])_(?=[A-Za-z0-9]{8,}$))")  # also cus_NffrFeUfNV2Hib
_EMAIL = re.compile(r"[^:/|\\=,;@]+@[^:/|\\=,;@]+")
_FIXED = re.compile(r"[A-Za-z][A-Za-z0-9.-]{0,40}|")

MOST_SPELLINGS = 12  # of one fixed part: emea, apac, amer
PEOPLE_PER_SPELLING = 4  # a part that fewer people share may be their own
EVERYBODY = 8  # a part that so many people share, and nobody lacks, is their server's or their firm's
LONGEST_TAG = 6  # with too few values to compare, only a part as short as this is taken for a fixed one
NEARLY_ALL = 0.8  # of the values have the same separators; the others are masked whole


def login_pattern(values: Sequence[str], name_words: Container[str]) -> str | None:
    """`acct:([^/]+)/(?:apac|emea)`. The values are distinct, and `name_words` are people's, in lower case."""
    return _pattern([value for value in values if not _EMAIL.fullmatch(value)], _LOGIN_SEPARATORS, name_words)


def id_pattern(values: Sequence[str], name_words: Container[str]) -> str | None:
    return _pattern([value for value in values if not _EMAIL.fullmatch(value)], _ID_SEPARATORS, name_words)


def _pattern(values: Sequence[str], separators: re.Pattern[str], name_words: Container[str]) -> str | None:
    layouts: dict[tuple[str, ...], list[list[str]]] = {}
    for parts in map(separators.split, values):
        layouts.setdefault(tuple(parts[1::2]), []).append(parts[::2])
    gaps, rows = max(layouts.items(), key=lambda layout: len(layout[1]), default=((), []))
    if not gaps or len(rows) < NEARLY_ALL * len(values):
        return None
    parts = [_part(sorted(set(spellings)), len(rows), name_words) for spellings in zip(*rows, strict=True)]
    if "(.+?)" not in parts:
        return None
    return "".join(part + _literal(gap) for part, gap in zip(parts, (*gaps, ""), strict=True))


def _part(spellings: Sequence[str], people: int, name_words: Container[str]) -> str:
    if len(spellings) == 1 and people >= EVERYBODY and _FIXED.fullmatch(spellings[0]):
        return _literal(spellings[0])
    is_shared = len(spellings) <= min(MOST_SPELLINGS, people // PEOPLE_PER_SPELLING)
    is_tag = len(spellings) == 1 and len(spellings[0]) <= LONGEST_TAG
    if (is_shared or is_tag) and all(_is_nobodys(spelling, name_words) for spelling in spellings):
        return _literal(spellings[0]) if len(spellings) == 1 else f"(?:{'|'.join(map(_literal, spellings))})"
    return "(.+?)"


def _is_nobodys(part: str, name_words: Container[str]) -> bool:
    names = (lexicon.Kind.GIVEN, lexicon.Kind.SURNAME)
    parts = re.findall("[a-z]{3,}", part.lower())
    return bool(_FIXED.fullmatch(part)) and not any(
        w in name_words or lexicon.kind(w) in names for w in parts
    )


def _literal(text: str) -> str:
    return re.sub(r"[.|\\]", r"\\\g<0>", text)
