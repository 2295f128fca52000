"""What a column holds, judged by its name and by the table or key above it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from gate.detect import vocabulary

_CONFIDENCE = {"anywhere": 0.95, "last": 0.85, "owned": 0.8}
_OF_HEALTH = ("medical", "health")  # even a yes or a no gives these away: has_diabetes
_LONGEST_PHRASE = 4  # words
_TELLING_WORD = 7  # letters; a shorter word turns up inside others by chance
_LONGEST_PREFIX = 4  # letters
_LONGEST_WORD = 40  # letters; anything longer is data, and is not cut into words


class Category(NamedTuple):
    kind: str  # picks the mask
    type: str  # names the placeholder
    group: str
    tier: str  # critical, elevated or standard
    confidence: float


_ROLE = Category("role", "name", "People by role", "standard", 0.5)


class _Phrase(NamedTuple):
    category: Category
    strength: str
    owners: str  # a key of vocabulary.OWNERS


@lru_cache(maxsize=16384)
def classify(name: str, parent: str = "") -> Category | None:
    """The personal data that column or key `name` holds, if any. `parent` is its table or parent key."""
    path, _, leaf = name.rpartition(".")
    if path and (category := classify(leaf, path.rpartition(".")[2])):
        return category
    words = _split(name)
    return _of_column(words, parent) or _of_column(_after_prefix(words, parent), parent)


def about_people(columns: Iterable[str]) -> bool:
    """Whether a record with no table name describes a person, so that "person" can stand as its parent."""
    telling = ("email", "phone", "dob", "ssn", "national_id", "passport", "gender", "salary", "last_name")
    own = (column for column in columns if not column.lower().startswith(("author", "maintainer", "owner")))
    return any(category.kind in telling for category in map(classify, own) if category)


def is_role(name: str) -> bool:
    """Whether a key, column or class is called after a person: `manager`, `created_by`, `User`."""
    words = _table_words(name)
    if words[-1:] == ["by"] and not vocabulary.ARRANGING.isdisjoint(words[-2:]):
        return False
    if len(words) > 1 and words[0] in vocabulary.FLAGS and words[-1] != "by":
        return False
    if len(words) == 2 and words[1] in vocabulary.DEEDS:
        return words[0] == "user"
    return _subject(name) in vocabulary.ROLES


def rating(name: str, table: str, of_people: bool = False) -> Category | None:
    """As `classify`, for one who cannot see the values: a column called after a person counts too.

    So does a bare `name` if the columns beside it are `about_people`, unless the table lists firms.
    """
    if category := classify(name, table):
        return category
    category = classify(name, "person") if of_people and _subject(table) not in vocabulary.FIRMS else None
    if category and category.group == "Names":
        return category
    # Not `customer_number` or `user_data`, which are only about someone.
    return _ROLE if is_role(name) and _split(name)[-1] not in vocabulary.TABLE_ENDINGS else None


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


def completed(name: str) -> str:
    """The personal name that this one is, if it was cut in the middle of a word: `last_nam`. Else itself."""
    words = re.findall(r"[a-z]+", name.lower())
    for stem in ("".join(words[at:]) for at in range(len(words)) if not classify(name)):
        endings = (phrase[len(stem) :] for phrase in _phrases() if len(stem) > 1 and phrase.startswith(stem))
        ending = min(endings, key=len, default="")
        if ending and ending not in _known() and classify(name + ending):
            return name + ending
    return name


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


def _is_flag_or_count(words: list[str]) -> bool:
    """`has_password`, `number_of_emails`, `reachable_by_phone`, `same_as_home_address`."""
    if len(words) == 1 or "".join(words) in _phrases():
        return False
    verb, link, last = ["", *words][-3:]
    is_channel = link in ("by", "via") and verb in vocabulary.REACHING
    is_channel |= link == "via" and last in vocabulary.CHANNELS
    is_comparison = last == "same" or ("same", "as") in pairwise(words)
    return is_channel or is_comparison or words[0] in vocabulary.FLAGS or words[:2] == ["number", "of"]


def _of_column(words: list[str], parent: str) -> Category | None:
    if not words:
        return None
    if _is_flag_or_count(words):
        return _given_away(words, parent)
    if category := _of_words(words, parent) or _of_words(_owner_first(words), parent):
        return category
    if len(words) == 1 and words[0] in vocabulary.GENERAL:
        return _of_table(words[0], parent)
    return classify("diagnosis") if words[-1].endswith(vocabulary.MEDICAL_ENDINGS) else None


def _given_away(words: list[str], parent: str) -> Category | None:
    """What a flag or a count tells all the same: `has_diabetes`, `total_salary`."""
    if words[0] == "total":
        summed = _of_words(words[1:], parent)
        return summed if summed and summed.kind == "salary" else None
    had = _of_words(words[1:], "") if words[0] in vocabulary.HAVING else None
    return had if had and had.kind in _OF_HEALTH else None


def _of_words(words: list[str], parent: str) -> Category | None:
    # English puts the head noun last, so the rightmost phrase decides, and then the longest.
    for end in range(len(words), 0, -1):
        for start in range(max(0, end - _LONGEST_PHRASE), end):
            for phrase in _phrases().get(_singular("".join(words[start:end])), ()):
                if _counts(phrase, words[:start], words[end:], parent):
                    return phrase.category
    return None


def _after_prefix(words: list[str], table: str) -> list[str]:
    """What follows a short form of the table's name: `name` in customers.cst_name and patients.pname."""
    if not words or not table or _is_flag_or_count(words):
        return []
    if len(words) > 1:
        return words[1:] if _abbreviates(words[0], table) else []
    word = words[0]
    if word in _known():
        return []
    for at in range(1, min(_LONGEST_PREFIX + 1, len(word) - 3)):  # a shorter rest is there by chance: p+ip
        if word[at:] in _phrases() and _abbreviates(word[:at], table):
            return [word[at:]]
    return []


def _abbreviates(prefix: str, table: str) -> bool:
    """Whether these letters are short for a table: `cst` for customers, `fm` for family_members."""
    if len(prefix) > _LONGEST_PREFIX:
        return False
    initials = "".join(word[0] for word in _table_words(table))
    return initials.endswith(prefix) or re.match(".*".join(prefix), _subject(table)) is not None


def _owner_first(words: list[str]) -> list[str]:
    """`name_of_patient` and `name_patient` as `patient name`. Nothing, if no owner comes last."""
    if words[-1] not in vocabulary.TRAILING_OWNERS and words[:2] != ["name", "of"]:
        return []
    for at, word in enumerate(words):
        if word in ("of", "for"):
            return words[at + 1 :] + words[:at]
    return words[-1:] + words[:-1]


def _counts(phrase: _Phrase, before: Sequence[str], after: Sequence[str], parent: str) -> bool:
    if phrase.category.group == "Credentials" and not vocabulary.ABOUT_SECRETS.isdisjoint(after):
        return False
    if not vocabulary.ASKING.isdisjoint(before[-1:]) and phrase.category.kind not in _OF_HEALTH:
        return False
    if phrase.strength == "anywhere":
        is_graded = phrase.category.kind in vocabulary.GRADED and vocabulary.GRADES.issuperset(after)
        return is_graded or not _is_about(after)
    if not vocabulary.NEUTRAL_OR_VARIANT.issuperset(after):
        return False
    if phrase.strength == "last":
        return not _is_said_of_thing(before, parent)
    return _is_owned(phrase.owners, before, parent)


def _is_said_of_thing(before: Sequence[str], parent: str) -> bool:
    if qualifiers := [word for word in before if word not in vocabulary.NEUTRAL]:
        return qualifiers[-1] in vocabulary.THINGS
    return _subject(parent) in vocabulary.THINGS and _subject(parent) not in vocabulary.ENVELOPES


def _is_owned(kind_of_owner: str, before: Sequence[str], parent: str) -> bool:
    """Whether the word before a phrase, or else its table, is an owner of this kind."""
    owners = vocabulary.OWNERS[kind_of_owner]
    if kind_of_owner in vocabulary.THROUGHOUT:
        is_owned = not owners.isdisjoint(_compounds(before)) or _is_topic(kind_of_owner, parent)
        return is_owned and vocabulary.PERIODS.isdisjoint(before)
    qualifiers = [word for word in before if word not in vocabulary.NEUTRAL_OR_VARIANT]
    if qualifiers:
        return qualifiers[-1] in owners
    # Two words can be one owner: `apikey` in user_api_keys.
    return _subject(parent) in owners or _singular("".join(_table_words(parent)[-2:])) in owners


def _of_table(general: str, table: str) -> Category | None:
    """What the table is called after, for a column that only says `number` or `value`."""
    words = _table_words(table)
    for start in range(max(0, len(words) - _LONGEST_PHRASE), len(words)):
        for phrase in _phrases().get(_singular("".join(words[start:])), ()):
            kind = phrase.category.kind
            fits = kind not in vocabulary.CHOICES and (general not in vocabulary.SUMS or kind == "salary")
            if fits and phrase.strength != "owned" and _counts(phrase, words[:start], (), ""):
                return phrase.category
    return _of_table(general, " ".join(words[:-1])) if words[-1:] == ["number"] else None


def _is_about(after: Sequence[str]) -> bool:
    """Whether the words after a telling phrase make it a count, a time or a setting: email_on_reply."""
    is_trigger = len(after) > 1 and after[0] == "on" and after[1] not in vocabulary.KEPT_ON
    is_clause = len(after) > 1 and not vocabulary.CLAUSE_WORDS.isdisjoint(after)
    is_described = not vocabulary.ABOUT.isdisjoint(after) or not vocabulary.TIMES.isdisjoint(after[-1:])
    return is_trigger or is_clause or is_described


def _table_words(parent: str) -> list[str]:
    return _split(parent.rpartition(".")[2])


def _compounds(words: Sequence[str]) -> set[str]:
    """The words, and each two in a row as one."""
    return {*words, *(_singular(first + second) for first, second in pairwise(words))}


@lru_cache(maxsize=1024)
def _is_topic(owners: str, table: str) -> bool:
    """Whether such an owner is anywhere in a table's name, also run together: pastmedicalhistory."""
    words = _table_words(table)
    if not vocabulary.LOOKUPS.isdisjoint(words[-2:]):
        return False
    if owners == "care" and table.rpartition(".")[0].lower() in vocabulary.CARE_SCHEMAS:
        return True
    joined, topics = "".join(words), vocabulary.OWNERS[owners]
    return not topics.isdisjoint(_compounds(words)) or any(
        len(topic) >= _TELLING_WORD and topic in joined for topic in topics
    )


@lru_cache(maxsize=1024)
def _subject(parent: str) -> str:
    """What a table is about: `customer` for public.customer_list, `order` for customer_orders."""
    words = _table_words(parent)
    while len(words) > 1 and words[-1] in vocabulary.TABLE_ENDINGS:
        words.pop()
    return words[-1] if words else ""


def _singular(word: str) -> str:
    if word in _known() or not word.endswith("s"):
        return word
    stems = (word[:-1], word[:-2], word[:-3] + "y" if word.endswith("ies") else word)
    return next((stem for stem in stems if stem and stem in _known()), word)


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
    # A long and unmistakable phrase or subject also counts after a word that is not known: assistantphone.
    for at in range(1, len(word) - 3):
        ending = _singular(word[at:])
        is_sure = len(word) - at > 4 and any(one.strength == "anywhere" for one in _phrases().get(ending, ()))
        if (at > 2 and ending in vocabulary.SUBJECTS) or (
            is_sure and word[at + 1 :] != "name"
        ):  # not co+lname
            return word[:at], word[at:]
    return (word,)


@cache
def _phrases() -> dict[str, list[_Phrase]]:
    """Each spelling's meanings. One that needs an owner comes first: an email's `address` is no street."""
    phrases: dict[str, list[_Phrase]] = {}
    for strength, confidence in _CONFIDENCE.items():
        for (group, tier), entries in vocabulary.CATEGORIES.items():
            for entry in entries:
                category = Category(entry.kind, entry.type, group, tier, confidence)
                phrase = _Phrase(category, strength, entry.owners)
                for spelling in _spellings(getattr(entry, strength)):
                    phrases.setdefault(spelling, []).insert(0, phrase)
    return phrases


def _spellings(phrases: str) -> Iterator[str]:
    """Each phrase run together, in full and abbreviated."""
    for phrase in phrases.split():
        if "_" not in phrase:
            yield phrase
            continue
        forms = ([word, *vocabulary.ABBREVIATIONS.get(word, "").split()] for word in phrase.split("_"))
        yield from map("".join, product(*forms))


@cache
def _known() -> frozenset[str]:
    lists = (vocabulary.ABOUT, vocabulary.FLAGS, vocabulary.GLUE, vocabulary.NEUTRAL, vocabulary.THINGS)
    return frozenset(_phrases()).union(
        *lists, vocabulary.FIRMS, vocabulary.TIMES, vocabulary.TABLE_ENDINGS, *vocabulary.OWNERS.values()
    )
