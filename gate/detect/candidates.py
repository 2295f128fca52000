"""The runs of capitalised words in a text, and how much each looks like a name by the word lists alone."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from gate.detect import grammar, lexicon
from gate.detect.lexicon import Kind

LONGEST_NAME = 4  # words, apart from initials and particles
_LONGEST_ACRONYM = 4  # letters

_LETTERS = r"[^\W\d_]*(?:(?:-|(?<=\b[OD])['’])[^\W\d_]{2,})*"
_WORD = grammar.CAPITAL + _LETTERS
_JOIN = rf"(?:(?<=\b\w)\. ?| (?:(?:{'|'.join(sorted(grammar.PARTICLES))})[ -]){{0,2}})"
# Not a part of an identifier, a path, an address or a call. The capital comes first, which `re` skips to.
RUN = (
    rf"{grammar.CAPITAL}(?<![\w/\\$@#%&<-].)(?<![a-z\d)]\..)(?<!::.){_LETTERS}(?:{_JOIN}{_WORD}){{0,9}}"
    r"(?![\w(\\@=]|[./-]\w|::)"
)
_PREFIXED = r"(?:[A-Z]\w+-)?(?:Ma?c|D[aeiu]|L[ae])[A-Z][a-z]+|[A-Z][a-z]+-[a-z]{2,4}"  # McDonald, Ji-woo


class Look(IntEnum):
    """How much some words look like a name, with no regard to what is around them."""

    NOT = 0
    POSSIBLE = 1  # Wrenfield, Mark, Wolters Kluwer: it takes a cue
    SURNAME = 2  # Quintero, Bill Gates: it takes a sentence that treats it as someone
    GIVEN = 3  # Marisol: it takes a sentence
    CERTAIN = 4  # Marisol Quintero


class Candidate(NamedTuple):
    start: int
    end: int
    look: Look
    words: tuple[str, ...]


@lru_cache(maxsize=65536)
def candidates_in(run: str) -> tuple[Candidate, ...]:
    """The stretches of a run that may be names: `Ann Lee` in `Dear Ann Lee`."""
    words = run.replace(".", " ").split(" ")
    if len(words) == 1 and run.isupper():
        return ()  # an acronym or a keyword
    if not any(_may_be_name(word) or _may_be_proper(word) for word in words) or (
        len(words) > 1 and lexicon.is_region(run)
    ):
        return ()
    found: list[Candidate] = []
    parts: list[str] = []
    start = at = 0
    for word in (*words, "."):
        if word and not _continues(parts, word):
            found += _trimmed(run, start, parts)
            parts = []
        if word and (parts or _continues((), word)):
            start = start if parts else at
            parts.append(word)
        at += len(word) + 1
    return tuple(found)


def _trimmed(run: str, start: int, parts: list[str]) -> list[Candidate]:
    """The candidate that `parts` make, if any, less the small words at their end."""
    while parts and (parts[-1].islower() or parts[-1] in ("I", "A")):
        parts = parts[:-1]
    if not parts or not (look := _look(parts)):
        return []
    end = start
    for part in parts:
        end = run.index(part, end) + len(part)
    return [Candidate(start, end, look, tuple(parts))]


@lru_cache(maxsize=65536)
def _may_be_name(word: str) -> bool:
    is_identifier = not (word.istitle() or word.isupper() or re.fullmatch(_PREFIXED, word))
    return len(word) > 1 and not is_identifier and lexicon.kind(word) is not Kind.WORD


def _may_be_proper(word: str) -> bool:
    return len(word) > 1 and word.istitle() and lexicon.may_be_proper(word)


def _continues(name: Sequence[str], word: str) -> bool:
    """Whether `word` can be the next part of a name."""
    if word.lower() in grammar.PARTICLES and name:
        return True
    if not word[0].isupper() or (name and word.lower() in grammar.THING_ENDS):
        return False
    if len(word) == 1:
        return bool(name) or word not in "AI"
    if name and len(name[0]) > 1 and name[0].isupper() != word.isupper():
        return _is_surname_in_capitals(name[0], word)  # and not an acronym beside a word
    return _may_be_name(word) or (len(name) < 2 and _may_be_proper(word)) or _is_word_as_surname(name, word)


def _is_surname_in_capitals(given: str, word: str) -> bool:
    """Mamoru TASAKA."""
    is_long = word.isupper() and len(word) > _LONGEST_ACRONYM
    return is_long and lexicon.kind(given) is Kind.GIVEN and _may_be_name(word)


def _is_word_as_surname(name: Sequence[str], word: str) -> bool:
    """The lists lack most surnames, and some of those are words too: Moira Pagan, Ann B. Day."""
    if not name or not word.istitle() or lexicon.kind(name[0]) is not Kind.GIVEN:
        return False
    if len(name[-1]) == 1:
        return word.lower() not in grammar.NEVER_NAMES
    return len(name) == 1 and (not lexicon.is_common(word) or lexicon.has_one_form(word))


def _look(parts: Sequence[str]) -> Look:
    words = [part for part in parts if len(part) > 1 and part.lower() not in grammar.PARTICLES]
    if not 0 < len(words) <= LONGEST_NAME:
        return Look.NOT
    kinds = [lexicon.kind(word) for word in words]
    first, rest = kinds[0], set(kinds[1:])
    if words[0].isupper():
        return _look_in_capitals(first, rest)
    if first is Kind.WORD:  # it may be proper, but adds little to the look of the rest: Rustam Aliyev
        least = Look.SURNAME if rest == {Kind.UNKNOWN} else Look.POSSIBLE
        return max(_look(parts[parts.index(words[0]) + 1 :]), least)
    if not rest:
        if first is Kind.GIVEN or (first is Kind.SURNAME and len(parts[0]) == 1):
            return Look.GIVEN
        return Look.SURNAME if first is Kind.SURNAME else Look.POSSIBLE
    if lexicon.is_region(" ".join(parts)):
        return Look.NOT
    has_initial = any(len(part) == 1 for part in parts) and len(parts[-1]) > 1
    if first is Kind.GIVEN or has_initial or lexicon.are_frequent(*words[:2]):
        return Look.CERTAIN
    return _look_without_given_name(first, rest)


def _look_in_capitals(first: Kind, rest: set[Kind]) -> Look:
    """Capitals are mostly keywords, so both halves must be listed."""
    is_listed = first is Kind.GIVEN and rest and rest.isdisjoint((Kind.WORD, Kind.UNKNOWN))
    is_listed = is_listed or (first is Kind.GIVEN_OR_WORD and Kind.SURNAME in rest)
    return Look.CERTAIN if is_listed else Look.NOT


def _look_without_given_name(first: Kind, rest: set[Kind]) -> Look:
    if Kind.WORD in rest:
        return Look.POSSIBLE
    if not rest.isdisjoint((Kind.GIVEN, Kind.SURNAME)):
        return Look.GIVEN if first is Kind.SURNAME_OR_WORD else Look.CERTAIN
    if first in (Kind.GIVEN_OR_WORD, Kind.SURNAME):
        return Look.GIVEN if Kind.UNKNOWN in rest else Look.SURNAME
    return Look.SURNAME if {first, *rest} == {Kind.UNKNOWN} else Look.POSSIBLE
