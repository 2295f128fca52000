"""Cuts a name into English words, and looks a run of words up in the vocabulary."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from gate.detect.vocabulary import CATEGORIES, languages, owners, people, qualifiers

LONGEST_PHRASE = 4  # words

_CONFIDENCE = {"anywhere": 0.95, "last": 0.85, "owned": 0.8}
_LONG_FOREIGN_WORD = 7  # letters; a shorter one may be the end of an English word
_LONGEST_WORD = 40  # letters; anything longer is data, and is not cut into words


class Category(NamedTuple):
    kind: str  # picks the mask
    type: str  # names the placeholder
    group: str
    tier: str  # critical, elevated or standard
    confidence: float


class Phrase(NamedTuple):
    category: Category
    strength: str
    owners: str  # a key of OWNERS


def split(name: str) -> list[str]:
    """The words of a name, in lower case and in the singular. Digits and accents are dropped."""
    if not name.isascii():
        from unicodedata import normalize

        # Bytes that were not UTF-8 are most often Latin-1 letters.
        name = re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) & 0xFF), name)
        name = re.sub("[\u0300-\u036f]", "", normalize("NFKD", name.replace("ß", "ss")))
    parts = re.findall(r"[A-Z]{2,}s(?![a-z])|IPv|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.replace("'s", "s"))
    return [singular(word) for part in parts for word in _cut(part.lower())]


def in_english(words: list[str]) -> list[str]:
    """The words translated, with the head noun last: `birth date` for fecha_de_nacimiento."""
    if _english().keys().isdisjoint(words):
        return words
    start = next((at for at, word in enumerate(words) if word in _head_first()), len(words))
    while 0 < start < len(words) and words[start - 1] in (*languages.HEADS, *languages.LINKS):
        start -= 1
    before = [_english().get(word, word) for word in words[:start]]
    rest = [
        _english().get(word) or languages.HEADS.get(word, word)
        for word in words[start:]
        if word not in languages.LINKS
    ]
    # Programmers also use the English order, as in cliente_nombre and telefono_tipo.
    is_in_order = not rest or rest[0] in people.PERSONS or rest[-1] in qualifiers.ABOUT
    return before + (rest if is_in_order else rest[::-1])


def singular(word: str) -> str:
    if word in known() or not word.endswith("s"):
        return word
    stems = (word[:-1], word.removesuffix("es"), word[:-3] + "y" if word.endswith("ies") else word)
    return next((stem for stem in stems if stem and stem in known()), word)


def meanings(words: Sequence[str]) -> list[Phrase]:
    """What these words can mean together. In a phrase of several, any may be abbreviated."""
    spelt = [singular("".join(words))]
    if 1 < len(words) <= LONGEST_PHRASE and not _in_full().keys().isdisjoint(words):
        spelt += map("".join, product(*({word, _in_full().get(word, word)} for word in words)))
    found = sorted(phrases().intersection(spelt))
    return [phrase for spelling in found for phrase in _meanings_of(spelling)]


@cache
def phrases() -> frozenset[str]:
    """Every phrase, run together."""
    return frozenset("".join(text for text, _ in _lists()).split())


@cache
def known() -> frozenset[str]:
    """The words that a run-together name is cut into."""
    return phrases().union(
        *(qualifiers.ABOUT, qualifiers.FLAGS, qualifiers.GLUE, qualifiers.NEUTRAL, qualifiers.TIMES),
        *(qualifiers.TABLE_ENDINGS, owners.THINGS, owners.FIRMS, owners.LOOKUPS, *owners.OWNERS.values()),
        owners.RECORDINGS,
        *(qualifiers.SETTING_NOUNS, qualifiers.SETTING_VERBS, qualifiers.VARIANTS, _english(), _in_full()),
    )


@lru_cache(maxsize=16384)
def _cut(word: str) -> tuple[str, ...]:
    """Cut a run-together name into as few known words as it takes; leave it whole if there is no way."""
    if singular(word) in known() or len(word) > _LONGEST_WORD:
        return (word,)
    for halves in ((word[:at], word[at:]) for at in range(2, len(word) - 1)):
        if not _in_full().keys().isdisjoint(halves) and meanings(halves):  # mac+addr
            return halves
    best: dict[int, tuple[str, ...]] = {0: ()}
    for end in range(2, len(word) + 1):
        if cuts := [(*head, word[at:end]) for at, head in best.items() if _is_piece(word[at:end])]:
            # Of two as short, the English one: mobile+num, not mobil+enum.
            best[end] = min(cuts, key=lambda cut: (len(cut), sum(piece in _english() for piece in cut)))
    if len(word) in best:
        return best[len(word)]
    # A long and unmistakable phrase or subject also counts after a word that is not known: assistantphone.
    for at in range(1, len(word) - 3):
        ending = singular(word[at:])
        if (at > 2 and ending in owners.SUBJECTS) or (len(word) - at > 4 and _is_unmistakable(ending)):
            return word[:at], word[at:]
    return (word,)


def _is_unmistakable(word: str) -> bool:
    if word in _english():
        return len(word) >= _LONG_FOREIGN_WORD
    is_listed = word in phrases() and word[1:] != "name"  # not co+lname
    return is_listed and any(phrase.strength == "anywhere" for phrase in _meanings_of(word))


def _is_piece(letters: str) -> bool:
    stem = singular(letters)
    return stem in known() if len(stem) > 2 else letters in qualifiers.SHORT_PIECES


@cache
def _meanings_of(spelling: str) -> list[Phrase]:
    """One that needs an owner comes first: an email's `address` is no street."""
    return [phrase for text, phrase in reversed(_lists()) if f" {spelling} " in text]


@cache
def _lists() -> list[tuple[str, Phrase]]:
    """Each list of phrases as one text. A run looks up too few of them to repay an index."""
    return [
        (
            f" {text.replace('_', '')} ",
            Phrase(Category(entry.kind, entry.type, group, tier, confidence), strength, entry.owners),
        )
        for strength, confidence in _CONFIDENCE.items()
        for (group, tier), entries in CATEGORIES.items()
        for entry in entries
        if (text := getattr(entry, strength))
    ]


@cache
def _in_full() -> dict[str, str]:
    return _inverted(qualifiers.ABBREVIATIONS)


@cache
def _head_first() -> dict[str, str]:
    return _inverted(languages.HEAD_FIRST)


@cache
def _english() -> dict[str, str]:
    return _head_first() | _inverted(languages.HEAD_LAST)


def _inverted(lists: dict[str, str]) -> dict[str, str]:
    return {listed: word for word, text in lists.items() for listed in text.split()}
