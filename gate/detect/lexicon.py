"""What a single word is, by the word lists: a name, an ordinary word, either, or neither."""

from enum import Enum
from functools import lru_cache

from gate import wordlists
from gate.detect import grammar
from gate.word_index import indexed


class Kind(Enum):
    GIVEN = "a given name, and little else"  # Marisol
    SURNAME = "a surname, and little else"  # Quintero
    GIVEN_OR_WORD = "a given name that is also a word or a place"  # Mark, Paris
    SURNAME_OR_WORD = "a surname that is also a word or a place"  # Baker
    UNKNOWN = "in no list"  # Wrenfield, Kubernetes
    WORD = "an ordinary word"


_RUNNING_ENGLISH = ("english_wikipedia", "us_tv_and_film")
# A word that ranks above this in running English is that word, whatever it means as a name elsewhere.
_COMMON_RANK = 1500
# A foreign name that English text uses less often than this is there as a name: Sven, but not Fleet.
_RARE_RANK = 6000
# A list of frequent words has the commonest US names in it, as names. A name that ranks lower is there as a
# word: from the first of these ranks on if it has a plural, as Crystal has, and else from the second.
_FAMILIAR_RANK = 100
_UNUSUAL_RANK = 500
_FREQUENT_RANK = 300
_SHORT_WORD = 4  # letters
_SHORTEST_NAME = 3  # letters; shorter entries are mostly abbreviations, and need a second name beside them

# Only a word has these forms: marked, graceful, pricing.
_DERIVATIONS = ("ed", "ing", "ful", "less", "ish", "ness", "able")
_INFLECTIONS = ("s", "es", "ed", "ing", "er", "ers", "or", "ly", "able", "ion")
_PREFIXES = ("un", "re", "de", "sub", "pre", "non", "multi", "auto")
_COMPOUND_HEADS = ("in", "on", "off", "out", "over", "under", "post", "meta")  # inactive, outpatient
# fmt: off
_SURNAME_ENDINGS = (
    "ov", "ova", "ová", "ev", "eva", "yev", "ski", "sky", "ska", "ský", "ská", "cki", "cka", "wicz", "vich",
    "czyk", "czak", "enko", "chuk", "ić", "ič", "dze", "shvili", "sson", "dsen", "rsen", "nsen", "ssen",
    "dóttir", "dottir", "inen", "onen", "anen", "escu", "oğlu", "oglu", "poulos", "akis", "qvist", "ström",
    "berg", "mann", "stein", "elli", "etti", "ucci", "moto", "mura", "shima", "gawa", "zawa", "guchi",
)
# fmt: on


@lru_cache(maxsize=65536)
def kind(word: str) -> Kind:
    """A double name such as Anne-Marie is what its most telling part is, unless one is an ordinary word."""
    kinds = [_kind(part) for part in word.lower().split("-")]
    return Kind.WORD if Kind.WORD in kinds else min(kinds, key=list(Kind).index)


@lru_cache(maxsize=65536)
def is_common(word: str) -> bool:
    """Whether it is too everyday a word to be taken for a surname that the lists lack."""
    word = word.lower()
    return word in grammar.NEVER_NAMES or word in _web_words() or _rank(word) < _RARE_RANK


@lru_cache(maxsize=65536)
def may_be_proper(word: str) -> bool:
    """Whether a listed word may be a name after all.

    The lists of words come from running text, so they hold names that the lists of names lack: Siddharth, Xu.
    """
    word = word.lower()
    if len(word) < _SHORTEST_NAME:
        return word not in grammar.NEVER_NAMES and _rank(word) > _COMMON_RANK
    return has_one_form(word) and word not in _regions() and (not is_common(word) or word in _given())


def has_one_form(word: str) -> bool:
    """Whether it has no plural, tense or derived word, as a name has none: Wellington, but not Refund."""
    word = word.lower()
    if word in grammar.NEVER_NAMES or word in _web_words():
        return False
    is_compound = any(word.startswith(head) and _is_listed(word[len(head) :]) for head in _COMPOUND_HEADS)
    return word.isalpha() and not (is_compound or _has_forms(word) or _is_listed(word + "s"))


def is_familiar(word: str) -> bool:
    """Whether it is a name so plainly that it needs no capital."""
    if word in _us_given() or word in _us_surnames():
        return kind(word) in (Kind.GIVEN, Kind.SURNAME) and len(word) > _SHORTEST_NAME
    return False


def are_frequent(given: str, surname: str) -> bool:
    """Whether so many people have each that together they are a name, though both are words: Frank Stone."""
    listed = ((given.lower(), _us_given()), (surname.lower(), _us_surnames()))
    return all(name in ranks and ranks[name] < _FREQUENT_RANK for name, ranks in listed)


def is_place(words: str) -> bool:
    """A country, a state or a town."""
    return words.lower() in _regions() or words.lower() in _towns()


def is_region(words: str) -> bool:
    return words.lower() in _regions()


def street_types() -> frozenset[str]:
    """Words that can end a street's name, in the singular: cove, park, trail."""
    return frozenset(
        name.removesuffix("s") for name in _lower(wordlists.english("address", "street", "suffix"))
    )


def is_occupation(word: str) -> bool:
    return word in _occupations()


def _kind(word: str) -> Kind:
    if word in grammar.NEVER_NAMES:
        return Kind.WORD
    if word in _us_given():
        return Kind.GIVEN_OR_WORD if _is_also_word(word, _us_given()[word]) else Kind.GIVEN
    if word in grammar.ALSO_NAMES:
        return Kind.GIVEN_OR_WORD
    if word in _us_surnames():
        if _is_also_word(word, _us_surnames()[word]):
            return Kind.SURNAME_OR_WORD
        is_given = _us_surnames()[word] > _UNUSUAL_RANK and word in _given()  # Anders, but not Clark
        return Kind.GIVEN if is_given else Kind.SURNAME
    if word in _commonest():
        return Kind.SURNAME_OR_WORD if word in _english_surnames() else Kind.WORD  # Park, Day
    return Kind.WORD if _is_plain_english(word) else _kind_worldwide(word)


def _is_plain_english(word: str) -> bool:
    if word in _english_given() or word in _english_surnames():
        return False
    return word in _web_words() or (word in _dictionary() and _has_forms(word))


def _kind_worldwide(word: str) -> Kind:
    is_word = _has_forms(word) or _rank(word) < _RARE_RANK or len(word) < _SHORTEST_NAME or word in _regions()
    # So many languages have so many short names that most short words are one somewhere: Git, Coda.
    is_word = is_word or (len(word) <= _SHORT_WORD and _is_listed(word) and word not in _english_given())
    if word in _given():
        return Kind.GIVEN_OR_WORD if is_word else Kind.GIVEN
    if word in _surnames():
        return Kind.SURNAME_OR_WORD if is_word else Kind.SURNAME
    if not is_word and word[2:].endswith(_SURNAME_ENDINGS):
        return Kind.SURNAME
    if word.startswith(("mc", "o'", "o’")) and len(word) > 5:
        return Kind.SURNAME
    return Kind.WORD if is_word or _is_listed(word) else Kind.UNKNOWN


def _is_also_word(name: str, rank: int) -> bool:
    if len(name) < _SHORTEST_NAME or name in grammar.ALSO_NAMES or name in _regions():
        return True
    if name in _web_words() and rank > (_FAMILIAR_RANK if _is_listed(name + "s") else _UNUSUAL_RANK):
        return True
    return _has_derivations(name)


def _has_forms(word: str) -> bool:
    return _has_derivations(word) or _is_inflected(word)


def _has_derivations(word: str) -> bool:
    stems = (word, word.removesuffix("e"), word + word[-1:])
    forms = (stem + ending for stem in stems for ending in _DERIVATIONS)
    return any(form in _dictionary() for form in forms)


def _is_inflected(word: str) -> bool:
    """Retries, Serializer, Unlinks: forms of a known word that the lists do not spell out."""
    stems = [word.removesuffix(ending) for ending in _INFLECTIONS if word.endswith(ending)]
    stems += [stem + "e" for stem in stems] + [stem[:-1] + "y" for stem in stems if stem.endswith("i")]
    stems += [stem[len(start) :] for stem in (word, *stems) for start in _PREFIXES if stem.startswith(start)]
    return any(len(stem) > 3 and stem in _dictionary() for stem in stems)


def _is_listed(word: str) -> bool:
    return word in _dictionary() or word in _password_words()


def _rank(word: str) -> int:
    """In running English. All the rare words have one rank."""
    ranks = _ranks()
    return ranks[word] if word in ranks else _RARE_RANK  # noqa: SIM401 (no dict)


def _ranked(*lists: str, limit: int | None = None) -> dict[str, int]:
    ranks: dict[str, int] = {}
    for name in lists:
        words = wordlists.by_frequency()[name][:limit]
        ranks.update(zip(words, range(len(words)), strict=True))
    return ranks


def _lower(entries: list[str]) -> dict[str, int]:
    """In no order, so all have one rank."""
    return dict.fromkeys("\n".join(entries).lower().split("\n"), 0)


@indexed
def _dictionary() -> dict[str, int]:
    return _ranked(*_RUNNING_ENGLISH)


@indexed
def _ranks() -> dict[str, int]:
    return _ranked(*_RUNNING_ENGLISH, limit=_RARE_RANK)


@indexed
def _commonest() -> dict[str, int]:
    return _ranked(*_RUNNING_ENGLISH, limit=_COMMON_RANK)


@indexed
def _password_words() -> dict[str, int]:
    """Words that rank higher as passwords, such as `dragon`. Further down that list, most are names."""
    return _ranked("passwords", limit=_RARE_RANK)


@indexed
def _us_given() -> dict[str, int]:
    return _ranked("female_names", "male_names")


@indexed
def _us_surnames() -> dict[str, int]:
    return _ranked("surnames")


@indexed
def _web_words() -> dict[str, int]:
    return _lower(wordlists.english("text", "words"))


@indexed
def _english_given() -> dict[str, int]:
    return _lower(wordlists.english("person", "names"))


@indexed
def _english_surnames() -> dict[str, int]:
    return _lower(wordlists.english("person", "surnames"))


@indexed
def _given() -> dict[str, int]:
    return _lower(wordlists.worldwide("person", "names"))


@indexed
def _surnames() -> dict[str, int]:
    return _lower(wordlists.worldwide("person", "surnames"))


@indexed
def _occupations() -> dict[str, int]:
    return _lower([title.split()[-1] for title in wordlists.english("person", "occupation")])


@indexed
def _regions() -> dict[str, int]:
    lists = (("country", "name"), ("state", "name"), ("continent",))
    return _lower([name for keys in lists for name in wordlists.english("address", *keys)])


@indexed
def _towns() -> dict[str, int]:
    return _lower(wordlists.worldwide("address", "city"))
