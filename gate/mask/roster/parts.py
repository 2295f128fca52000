"""The parts of a name or a street that people write without the rest."""

import re
from functools import lru_cache

from gate.detect.grammar import PARTICLES, TITLES
from gate.mask.roster.people import BETWEEN_PARTS

_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "md", "phd", "dds", "dvm", "esq"})
_NOT_NAMES = TITLES | _SUFFIXES
_NAME_WORD = re.compile(r"[^\s,()\"/\x1f]+")

_UNIT = r"(?:apt|apartment|suite|ste|unit|flat|floor|fl|room|rm|bldg|building|no|nr)\b"
_STREET_WORD = rf"(?!{_UNIT})(?:[^\W\d_][^\s\d,;#]*|\d+(?:st|nd|rd|th)\b)"
# The first words without a digit, after any flat and house number.
_STREET = re.compile(
    rf"(?i)(?>(?:(?:{_UNIT}\.? ?\w*|\d+[a-z]?\b)[\s,/-]*)*)({_STREET_WORD}(?: +{_STREET_WORD})*)"
)


def name_words(name: str) -> list[str]:
    """Given names first, without titles: `Lee, Dr. Ann Jr` gives Ann and Lee."""
    family, comma, given = name.partition(",")
    words = _NAME_WORD.findall(f"{given} {family}" if comma else name)
    return [word for word in words if word.rstrip(".").lower() not in _NOT_NAMES] or words


def halves(name: str) -> tuple[str, str]:
    """The given names and the surname. A single word has no given names."""
    if BETWEEN_PARTS in name:
        given, _, family = name.partition(BETWEEN_PARTS)
        return given, family
    words = name_words(name)
    return " ".join(words[:-1]), "".join(words[-1:])


def without_particles(words: list[str]) -> list[str]:
    """`van der` is no name. At either end such a word is one, though: Della Stone, Crystal Le."""
    first = words[:1] if words[1:] and words[0].istitle() else []
    return first + [word for word in words[len(first) : -1] if word.lower() not in PARTICLES] + words[-1:]


def street_name(street: str) -> str:
    """`Flat 2, 518 Hayden Drive, Leeds` gives `Hayden Drive`."""
    number, _, rest = street.partition(" ")
    return _street_name(rest if number.isdigit() else street)


@lru_cache(maxsize=4096)
def _street_name(street: str) -> str:
    match = _STREET.match(street)
    return match[1] if match else ""
