"""How far a word that is somebody's name is also just a word."""

from enum import IntEnum
from functools import cache, lru_cache

from gate import wordlists
from gate.detect import grammar, lexicon
from gate.detect.lexicon import Kind


class Standing(IntEnum):
    WORD = 0  # credit, pending
    EITHER = 1  # page, baker
    NAME = 2  # wisniewski, and whatever no list knows


_SHORTEST_NAME = 3  # letters


@lru_cache(maxsize=65536)
def standing(word: str) -> Standing:
    word = word.lower()
    if word in grammar.NEVER_NAMES or word.isdigit():
        return Standing.WORD
    if len(word) < _SHORTEST_NAME and word.isascii():
        return Standing.EITHER
    kind = lexicon.kind(word)
    if kind is Kind.WORD:
        return Standing.WORD if lexicon.is_common(word) and word not in _names() else Standing.EITHER
    if kind is Kind.UNKNOWN:
        return Standing.NAME
    return Standing.NAME if kind in (Kind.GIVEN, Kind.SURNAME) and not inflects(word) else Standing.EITHER


def is_given_name(word: str) -> bool:
    return lexicon.kind(word) in (Kind.GIVEN, Kind.GIVEN_OR_WORD) or word.lower() in _given_names()


def is_mostly_name(word: str) -> bool:
    """Smith and Baker, which are words too, but not Page."""
    return lexicon.kind(word) in (Kind.GIVEN, Kind.SURNAME)


def is_english_name(word: str) -> bool:
    """Such a name may well have begun as a trade or a thing."""
    return word.lower() in _names()


def is_plain_word(word: str) -> bool:
    """Credit and Cash, but not Jones, nor Aidan, whom the lists know only from how often he is mentioned."""
    word = word.lower()
    is_participle = word.endswith(("ed", "ing")) and word in _english()
    is_english = word in grammar.NEVER_NAMES or word in _vocabulary() or is_participle or inflects(word)
    return is_english and not is_mostly_name(word)


def is_unlisted(word: str) -> bool:
    return lexicon.kind(word) is Kind.UNKNOWN


def inflects(word: str) -> bool:
    """Names have no plural and no comparative: roses, younger. Nor do they come from a verb: gates, baker."""
    forms = [word + "s", word + "ed", word + "est", word[:-1] + "ies" if word.endswith("y") else word + "es"]
    if word.endswith("er"):
        forms.append(word[:-2] + "ing")
    if word.endswith("s"):
        forms += [word[:-1] + "ed", word[:-1] + "d"]
    return not _english().isdisjoint(forms)


@cache
def _english() -> frozenset[str]:
    lists = wordlists.by_frequency()
    return frozenset(lists["english_wikipedia"] + lists["us_tv_and_film"])


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(wordlists.english("text", "words")) - _names()


@cache
def _given_names() -> frozenset[str]:
    return frozenset(name.lower() for name in wordlists.english("person", "names"))


@cache
def _names() -> frozenset[str]:
    english = wordlists.english("person", "names") + wordlists.english("person", "surnames")
    return frozenset(name.lower() for name in english)
