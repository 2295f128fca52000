"""What a column holds, judged by its name and by the table or key above it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from gate.detect.affixes import without_affix
from gate.detect.ownership import (
    is_charted,
    is_lookup,
    is_medical,
    is_owned,
    is_paid,
    is_said_of_thing,
    subject,
    table_words,
)
from gate.detect.spelling import LONGEST_PHRASE, Phrase, in_english, known, meanings, phrases, split
from gate.detect.spelling import Category as Category
from gate.detect.vocabulary import health, owners, people, qualifiers

_CODE = r"[A-F\d]*[A-F]\d+[A-F][A-F\d]*"  # hexadecimal, whose letters would spell a word: A7BA

_ROLE = Category("role", "name", "People by role", "standard", 0.5)


@lru_cache(maxsize=16384)
def classify(name: str, parent: str = "") -> Category | None:
    """The personal data that column or key `name` holds, if any. `parent` is its table or parent key."""
    path, _, leaf = name.rpartition(".")
    if path and (category := classify(leaf, path.rpartition(".")[2])):
        return category
    if re.fullmatch(_CODE, name):
        return None
    words = split(name)
    if category := _of_column(in_english(words), parent):
        return category
    if not words or not parent or _is_flag_or_count(words):
        return None
    shorter = (_of_column(in_english(rest), parent) for rest in without_affix(name, parent))
    return next(filter(None, shorter), None)


def about_people(columns: Iterable[str]) -> bool:
    """Whether a record with no table name describes a person, so that "person" can stand as its parent."""
    telling = ("email", "phone", "dob", "ssn", "national_id", "passport", "gender", "salary", "last_name")
    own = (column for column in columns if not column.lower().startswith(("author", "maintainer", "owner")))
    return any(category.kind in telling for category in map(classify, own) if category)


def is_role(name: str) -> bool:
    """Whether a key, column or class is called after a person: `manager`, `created_by`, `User`."""
    words = table_words(name)
    if words[-1:] == ["by"] and not people.ARRANGING.isdisjoint(words[-2:]):
        return False
    if len(words) > 1 and words[0] in qualifiers.FLAGS and words[-1] != "by":
        return False
    if len(words) == 2 and words[1] in people.DEEDS:
        return words[0] == "user"
    return subject(name) in people.ROLES


def rating(name: str, table: str, of_people: bool = False) -> Category | None:
    """As `classify`, for one who cannot see the values: a column called after a person counts too.

    So does a bare `name` if the columns beside it are `about_people`, unless the table lists firms.
    """
    if category := classify(name, table):
        return category
    lists_others = subject(table) in owners.FIRMS or subject(table) in owners.MAILING_THINGS
    category = classify(name, "person") if of_people and not lists_others else None
    if category and category.group == "Names":
        return category
    return _ROLE if is_role(name) and not _is_about_a_role(name) else None


def expected_type(name: str) -> str | None:
    """The type that a column of this name would hold if it were about a person."""
    category = classify(name, "person") or classify(name, "address")
    return category.type if category else "name" if is_role(name) or split(name)[-1:] == ["name"] else None


def holds_things(name: str) -> bool:
    """Whether a column lists places or goods, which are often called after people: `city`, `brand_name`."""
    return subject(name) in owners.NAMED_THINGS


def is_full_name(text: str) -> bool:
    """Words with a capital at each end: `Ann van Dyke`, `Lee, Ann`, or a list of such."""
    words = text.split()
    is_capitalised = len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()
    return is_capitalised and re.search(r"[^\w .,'’-]|[\d_]|(?: [a-z]+){4}", text) is None


def is_heading(text: str) -> bool:
    """Whether it names personal data and says no more: `Customer Phone Number`, but not `Invalid email`."""
    words = in_english(split(text)) if classify(text) else []
    telling = [at for at, word in enumerate(words) if word not in qualifiers.BESIDE_A_HEADING]
    return bool(words) and (
        not telling
        or any(
            meanings(words[start:end])
            for start in range(telling[0] + 1)
            for end in range(telling[-1] + 1, len(words) + 1)
        )
    )


def completed(name: str) -> str:
    """The personal name that this one is, if it was cut in the middle of a word: `last_nam`. Else itself."""
    words = re.findall(r"[a-z]+", name.lower())
    for stem in ("".join(words[at:]) for at in range(len(words)) if not classify(name)):
        endings = (phrase[len(stem) :] for phrase in phrases() if len(stem) > 1 and phrase.startswith(stem))
        ending = min(sorted(endings), key=len, default="")
        if ending and ending not in known() and classify(name + ending):
            return name + ending
    return name


def is_id(key: str) -> bool:
    """A key such as `cus_123`, which says nothing about what is under it."""
    return any(map(str.isdigit, key)) and subject(key) not in known()


def is_key_of(name: str, table: str) -> bool:
    """`category_id` is the key of `categories`."""
    *owner, last = split(name) or [""]
    stem = "".join(owner)
    return last == "id" and "".join(split(table)) in (stem, stem + "s", stem + "es", stem[:-1] + "ies")


def about_goods(columns: Iterable[str], tables: Iterable[str]) -> bool:
    """Whether these are the columns of something for sale, and none of the tables is about people."""
    is_priced = any(word in owners.OF_GOODS for column in columns for word in split(column))
    return is_priced and not any(classify("name", table) for table in tables)


def is_persons_id(name: str) -> bool:
    """`employee_id`, which as a record's first column shows whose record it is."""
    owner, last = ["", "", *split(name)][-2:]
    return last in ("id", "no", "number") and owner in people.LISTED_PEOPLE


def _is_about_a_role(name: str) -> bool:
    """`customer_number`, `dots_per_person` and `maximum_participants` hold nobody."""
    *before, last = split(name)
    is_clause = last != "by" and not qualifiers.BEFORE_NO_ROLE.isdisjoint(before)
    return is_clause or last in qualifiers.TABLE_ENDINGS or "_".join([*before, last]) in people.OF_PROGRAMS


def _is_flag_or_count(words: list[str]) -> bool:
    """`has_password`, `number_of_emails`, `reachable_by_phone`, `same_as_home_address`."""
    if len(words) == 1 or meanings(words):
        return False
    verb, link, last = ["", *words][-3:]
    is_channel = link in ("by", "via") and verb in qualifiers.REACHING
    is_channel |= link == "via" and last in qualifiers.CHANNELS
    is_comparison = last == "same" or ("same", "as") in pairwise(words)
    return is_channel or is_comparison or words[0] in qualifiers.FLAGS or words[:2] == ["number", "of"]


def _of_column(words: list[str], parent: str) -> Category | None:
    if not words:
        return None
    if _is_flag_or_count(words):
        return _given_away(words, parent)
    if category := _of_words(words, parent) or _of_words(_owner_first(words), parent):
        return category
    if len(words) == 1 and words[0] in owners.GENERAL and (category := _of_table(words[0], parent)):
        return category
    return _of_head(words, parent) or _of_unlisted(words, parent)


def _of_head(words: list[str], parent: str) -> Category | None:
    """What stands before a preposition: `age` in age_at_entry, `advice` in advice_on_discharge."""
    end = next((at for at, word in enumerate(words[:-1]) if word in qualifiers.PREPOSITIONS), 0)
    category = _of_words(words[:end], parent)
    is_version = words[:end][-1:] == ["name"] and words[end] in ("in", "as", "on")  # name_in_arabic
    return category if category and (category.kind in qualifiers.QUALIFIED or is_version) else None


def _of_unlisted(words: list[str], parent: str) -> Category | None:
    """No list could hold every medical word or item of a payslip, so their form or their table tells."""
    telling = [at for at, word in enumerate(words) if is_medical(word)]
    is_described = not telling or _is_about(words[telling[-1] + 1 :]) or is_lookup(parent)
    if not is_described or is_charted(words, parent):
        return classify("diagnosis")
    if words[0] == "demographic" and len(words) > 1 and not _is_about(words[1:]):
        return classify("ethnicity")
    return classify("salary") if is_paid(words, parent) else None


def _given_away(words: list[str], parent: str) -> Category | None:
    """What a flag or a count tells all the same: `has_diabetes`, `total_salary`."""
    if words[0] == "total":
        summed = _of_words(words[1:], parent)
        return summed if summed and summed.kind == "salary" else None
    if words[0] in qualifiers.ALSO_SERVICES:
        key = _of_words(words[1:], "")
        return key if key and key.kind == "auth_token" else None
    if words[0] not in qualifiers.HAVING:
        return None
    table = "" if words[-1] in health.FREE_TEXT.split() else parent  # that a patient has_notes tells nothing
    had = _of_words(words[1:], table) or _of_unlisted(words[1:], table)
    return had if had and had.kind in qualifiers.TOLD_BY_A_FLAG else None


def _of_words(words: list[str], parent: str) -> Category | None:
    # English puts the head noun last, so the rightmost phrase decides, and then the longest.
    for end in range(len(words), 0, -1):
        for start in range(max(0, end - LONGEST_PHRASE), end):
            for phrase in meanings(words[start:end]):
                if _counts(phrase, words[:start], words[end:], parent):
                    return phrase.category
    return None


def _owner_first(words: list[str]) -> list[str]:
    """`name_of_patient` and `name_patient` as `patient name`. Nothing, if no owner comes last."""
    if words[-1] not in owners.TRAILING_OWNERS and words[:2] != ["name", "of"]:
        return []
    if words[-2:-1] == ["to"]:  # sent_to_organizer
        return []
    for at, word in enumerate(words):
        if word in ("of", "for"):
            return words[at + 1 :] + words[:at]
    return words[-1:] + words[:-1]


def _counts(phrase: Phrase, before: Sequence[str], after: Sequence[str], parent: str) -> bool:
    kind, is_secret = phrase.category.kind, phrase.category.group == "Credentials"
    if is_secret and not qualifiers.ABOUT_SECRETS.isdisjoint(after):
        return False
    if not is_secret and _is_setting(kind, before, after):
        return False
    if not qualifiers.ASKING.isdisjoint(before[-1:]) and kind not in qualifiers.TOLD_BY_A_FLAG:
        return False
    if phrase.strength != "owned" and kind in qualifiers.GRADED and qualifiers.GRADES.issuperset(after):
        after = ()
    if kind in qualifiers.ISSUED and list(after) == ["id"]:  # medicaid_id is no key
        after = ()
    if phrase.strength == "anywhere":
        return not _is_about(after)
    if not qualifiers.NEUTRAL_OR_VARIANT.issuperset(after):
        return False
    if phrase.strength == "last":
        return not is_said_of_thing(before, parent) or (
            kind == "ip" and not qualifiers.ACTS.isdisjoint(before)
        )
    return is_owned(phrase.owners, before, parent)


def _of_table(general: str, table: str) -> Category | None:
    """What the table is called after, for a column that only says `number` or `value`."""
    words = table_words(table)
    for start in range(max(0, len(words) - LONGEST_PHRASE), len(words)):
        for phrase in meanings(words[start:]):
            kind = phrase.category.kind
            fits = kind not in owners.CHOICES and (general not in owners.SUMS or kind == "salary")
            if fits and phrase.strength != "owned" and _counts(phrase, words[:start], (), ""):
                return phrase.category
    return _of_table(general, " ".join(words[:-1])) if words[-1:] == ["number"] else None


def _is_setting(kind: str, before: Sequence[str], after: Sequence[str]) -> bool:
    """`share_birthday`, `do_not_phone`, `dob_unknown`, `email_mentions`."""
    verb = [word for word in before if word not in qualifiers.NEUTRAL_OR_VARIANT][-1:]
    if not qualifiers.SETTING_VERBS.isdisjoint(verb):
        return True
    if kind == "email" and not qualifiers.MAILINGS.isdisjoint(after):
        return True
    return kind not in qualifiers.SELDOM_SETTINGS and not qualifiers.SETTING_NOUNS.isdisjoint(after)


def _is_about(after: Sequence[str]) -> bool:
    """Whether the words after a telling phrase make it a count, a time or a setting: email_on_reply."""
    is_trigger = len(after) > 1 and after[0] == "on" and after[1] not in qualifiers.KEPT_ON
    is_clause = len(after) > 1 and not qualifiers.CLAUSE_WORDS.isdisjoint(after)
    is_described = not qualifiers.ABOUT.isdisjoint(after) or not qualifiers.TIMES.isdisjoint(after[-1:])
    return is_trigger or is_clause or is_described
