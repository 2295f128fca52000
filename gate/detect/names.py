"""What a column holds, judged by its name and by the table or key above it."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from gate.detect import vocabulary

_CONFIDENCE = {"anywhere": 0.95, "last": 0.85, "owned": 0.8}
_LONGEST_PHRASE = 4  # words
_LONGEST_WORD = 40  # letters; anything longer is data, and is not cut into words


class Category(NamedTuple):
    kind: str  # picks the mask
    type: str  # names the placeholder
    group: str
    tier: str  # critical, elevated or standard
    confidence: float


class _Phrase(NamedTuple):
    category: Category
    strength: str
    owners: frozenset[str]


@lru_cache(maxsize=16384)
def classify(name: str, parent: str = "") -> Category | None:
    """The personal data that column or key `name` holds, if any. `parent` is its table or parent key."""
    path, _, leaf = name.rpartition(".")
    if path and (category := classify(leaf, path.rpartition(".")[2])):
        return category
    words = _split(name)
    if len(words) > 1 and words[0] in vocabulary.FLAGS and "".join(words) not in _phrases():
        return None
    if words[:2] == ["number", "of"]:
        return None
    if words[:2] == ["name", "of"]:
        words = [*words[2:], "name"]
    above = _subject(parent)
    # English puts the head noun last, so the rightmost phrase decides, and then the longest.
    for end in range(len(words), 0, -1):
        for start in range(max(0, end - _LONGEST_PHRASE), end):
            phrase = _phrases().get(_singular("".join(words[start:end])))
            if phrase and _counts(phrase, words[:start], words[end:], above):
                return phrase.category
    return None


def about_people(columns: Iterable[str]) -> bool:
    """Whether a record with no table name describes a person, so that "person" can stand as its parent."""
    telling = ("email", "phone", "dob", "ssn", "national_id", "passport", "gender", "salary", "last_name")
    own = (column for column in columns if not column.lower().startswith(("author", "maintainer", "owner")))
    return any(category.kind in telling for category in map(classify, own) if category)


def is_role(name: str) -> bool:
    """Whether a key, column or class is called after a person: `manager`, `created_by`, `User`."""
    return _subject(name) in vocabulary.ROLES


def expected_type(name: str) -> str | None:
    """The type that a column of this name would hold if it were about a person."""
    category = classify(name, "person") or classify(name, "address")
    return category.type if category else "name" if is_role(name) or _split(name)[-1:] == ["name"] else None


def holds_things(name: str) -> bool:
    """Whether a column lists places or goods, which are often called after people: `city`, `brand_name`."""
    return _subject(name) in vocabulary.NAMED_THINGS


def is_full_name(text: str) -> bool:
    """Words with a capital at each end: `Ann van Dyke`, `Lee, Ann`, or a list of such."""
    words = text.split()
    is_capitalised = len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()
    return is_capitalised and re.search(r"[^\w .,'’-]|[\d_]", text) is None


def is_heading(text: str) -> bool:
    """Whether it names personal data and says no more: `Customer Phone Number`, but not `Invalid email`."""
    words = _split(text) if classify(text) else []
    telling = [at for at, word in enumerate(words) if word not in vocabulary.BESIDE_A_HEADING]
    return bool(words) and (
        not telling
        or any(
            _singular("".join(words[start:end])) in _phrases()
            for start in range(telling[0] + 1)
            for end in range(telling[-1] + 1, len(words) + 1)
        )
    )


def is_id(key: str) -> bool:
    """A key such as `cus_123`, which says nothing about what is under it."""
    return any(map(str.isdigit, key)) and _subject(key) not in _known()


def is_key_of(name: str, table: str) -> bool:
    """`category_id` is the key of `categories`."""
    *owner, last = _split(name) or [""]
    stem = "".join(owner)
    return last == "id" and "".join(_split(table)) in (stem, stem + "s", stem + "es", stem[:-1] + "ies")


def about_goods(columns: Iterable[str], tables: Iterable[str]) -> bool:
    """Whether these are the columns of something for sale, and none of the tables is about people."""
    is_priced = any(word in vocabulary.OF_GOODS for column in columns for word in _split(column))
    return is_priced and not any(classify("name", table) for table in tables)


def is_persons_id(name: str) -> bool:
    """`employee_id`, which as a record's first column shows whose record it is."""
    owner, last = ["", "", *_split(name)][-2:]
    return last in ("id", "no", "number") and owner in vocabulary.LISTED_PEOPLE


def _split(name: str) -> list[str]:
    """The words of a name, in lower case and in the singular. Digits and accents are dropped."""
    if not name.isascii():
        from unicodedata import normalize

        # Bytes that were not UTF-8 are most often Latin-1 letters.
        name = re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) & 0xFF), name)
        name = re.sub("[\u0300-\u036f]", "", normalize("NFKD", name.replace("ß", "ss")))
    parts = re.findall(r"[A-Z]{2,}s(?![a-z])|IPv|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.replace("'s", "s"))
    return [_singular(word) for part in parts for word in _cut(part.lower())]


def _counts(phrase: _Phrase, before: Sequence[str], after: Sequence[str], above: str) -> bool:
    if phrase.category.group == "Credentials" and not vocabulary.ABOUT_SECRETS.isdisjoint(after):
        return False
    if phrase.strength == "anywhere":
        return vocabulary.ABOUT.isdisjoint(after) and vocabulary.TIMES.isdisjoint(after[-1:])
    if not vocabulary.NEUTRAL.issuperset(after):
        return False
    qualifiers = [word for word in before if word not in vocabulary.NEUTRAL]
    owner = qualifiers[-1] if qualifiers else above
    if phrase.strength == "last":
        is_envelope = not qualifiers and owner in vocabulary.ENVELOPES
        return is_envelope or owner not in vocabulary.THINGS
    return owner in phrase.owners


@lru_cache(maxsize=1024)
def _subject(parent: str) -> str:
    """What a table is about: `customer` for public.customer_list, `order` for customer_orders."""
    words = _split(parent.rpartition(".")[2])
    while len(words) > 1 and words[-1] in vocabulary.TABLE_ENDINGS:
        words.pop()
    return words[-1] if words else ""


def _singular(word: str) -> str:
    if word in _known() or not word.endswith("s"):
        return word
    return next((stem for stem in (word[:-1], word[:-2], word[:-3] + "y") if stem in _known()), word)


@lru_cache(maxsize=16384)
def _cut(word: str) -> tuple[str, ...]:
    """Cut a run-together name into as few known words as it takes; leave it whole if there is no way."""
    if _singular(word) in _known() or len(word) > _LONGEST_WORD:
        return (word,)
    best: dict[int, tuple[str, ...]] = {0: ()}
    for end in range(2, len(word) + 1):
        pieces = ((head, word[at:end]) for at, head in best.items() if end - at > 1)
        if cuts := [(*head, piece) for head, piece in pieces if _singular(piece) in _known()]:
            best[end] = min(cuts, key=len)
    if len(word) in best:
        return best[len(word)]
    # A long and unmistakable phrase also counts after a word that is not known: assistantphone.
    for at in range(1, len(word) - 4):
        phrase = _phrases().get(_singular(word[at:]))
        if phrase and phrase.strength == "anywhere" and word[at + 1 :] != "name":  # not co+lname
            return word[:at], word[at:]
    return (word,)


@cache
def _phrases() -> dict[str, _Phrase]:
    phrases = {}
    for (group, tier), entries in vocabulary.CATEGORIES.items():
        for entry in entries:
            for strength, confidence in _CONFIDENCE.items():
                category = Category(entry.kind, entry.type, group, tier, confidence)
                spellings = getattr(entry, strength).replace("_", "").split()
                phrases.update(
                    dict.fromkeys(spellings, _Phrase(category, strength, vocabulary.OWNERS[entry.owners]))
                )
    return phrases


@cache
def _known() -> frozenset[str]:
    lists = (vocabulary.ABOUT, vocabulary.FLAGS, vocabulary.GLUE, vocabulary.NEUTRAL, vocabulary.THINGS)
    return frozenset(_phrases()).union(*lists, vocabulary.TIMES, *vocabulary.OWNERS.values())
