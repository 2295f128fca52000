"""Whose a value is, judged by the words before its name and by its table."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from gate.detect.spelling import in_english, singular, split
from gate.detect.vocabulary import health, owners, qualifiers

_TELLING_WORD = 7  # letters; a shorter word turns up inside others by chance
_TAG = 3  # letters


def is_owned(kind_of_owner: str, before: Sequence[str], parent: str) -> bool:
    """Whether the word before a phrase, or else its table, is an owner of this kind."""
    wanted = owners.OWNERS[kind_of_owner]
    if kind_of_owner in owners.THROUGHOUT:
        is_there = not wanted.isdisjoint(_compounds(before)) or _is_topic(kind_of_owner, parent)
        return is_there and qualifiers.PERIODS.isdisjoint(before)
    telling = [word for word in before if word not in qualifiers.NEUTRAL_OR_VARIANT]
    if telling:
        return telling[-1] in wanted or _ends_in_compound(before, wanted)
    return subject(parent) in wanted or _ends_in_compound(table_words(parent), wanted)


def is_charted(words: Sequence[str], table: str) -> bool:
    """Whether a column, whatever it is called, is an item of a medical history or an examination."""
    if not _is_chart(table) or words[-1] in qualifiers.TIMES or words[-1].endswith(("id", "date")):
        return False
    is_bookkeeping = not qualifiers.BOOKKEEPING.isdisjoint(words)
    return not is_bookkeeping and words[-1] not in owners.FIRMS and words[-1] not in owners.OWNERS["people"]


def is_paid(words: Sequence[str], table: str) -> bool:
    """Whether a column is one of the sums on a payslip."""
    is_sum = not owners.PAID.isdisjoint(_compounds(words)) or "".join(words[-3:]) in owners.PAID
    is_setting = not qualifiers.NO_SUM.isdisjoint(words) or words[-1] in qualifiers.TIMES
    return is_sum and not is_setting and _is_topic("pay", table)


def is_medical(word: str) -> bool:
    """Whether it has no other sense, or is made as only medical words are."""
    is_long = len(word) >= _TELLING_WORD
    has_form = word.endswith(health.MEDICAL_ENDINGS) or (is_long and word.startswith(health.MEDICAL_STEMS))
    return has_form or word in health.TERMS or word.removesuffix("s") in health.TERMS


def is_lookup(table: str) -> bool:
    return not owners.LOOKUPS.isdisjoint(table_words(table)[-2:])


def is_said_of_thing(before: Sequence[str], parent: str) -> bool:
    if telling := [word for word in before if word not in qualifiers.NEUTRAL]:
        return telling[-1] in owners.THINGS
    return subject(parent) in owners.THINGS and subject(parent) not in owners.ENVELOPES


@lru_cache(maxsize=1024)
def subject(parent: str) -> str:
    """What a table is about: `customer` for public.customer_list, `order` for customer_orders."""
    words = table_words(parent)
    while len(words) > 1 and words[-1] in qualifiers.TABLE_ENDINGS:
        words.pop()
    return words[-1] if words else ""


def table_words(parent: str) -> list[str]:
    words = in_english(split(parent.rpartition(".")[2]))
    if words and (kind := words[-1].removesuffix("address")) not in ("", words[-1], *owners.NO_STREET):
        words[-1:] = kind, "address"  # as a column, billingaddress is one phrase
    # Some tables end in the prefix of their columns: person_per.
    has_tag = len(words) > 1 and len(words[-1]) == _TAG and words[-2].startswith(words[-1])
    return words[:-1] if has_tag else words


def _is_chart(table: str) -> bool:
    """It is called so, or it records something medical: peritonitis_episodes, dialysis_sessions."""
    *topic, last = table_words(table) or [""]
    return _is_topic("charts", table) or (last in owners.RECORDINGS and any(map(is_medical, topic)))


def _ends_in_compound(words: Sequence[str], wanted: frozenset[str]) -> bool:
    """Two or three words can be one owner: `apikey` in user_api_keys, `nextofkin`."""
    return len(words) > 1 and any(singular("".join(words[-count:])) in wanted for count in (2, 3))


def _compounds(words: Sequence[str]) -> set[str]:
    """The words, and each two in a row as one."""
    return {*words, *(singular(first + second) for first, second in pairwise(words))}


@lru_cache(maxsize=1024)
def _is_topic(kind_of_owner: str, table: str) -> bool:
    """Whether such an owner is anywhere in a table's name, also run together: pastmedicalhistory."""
    if is_lookup(table):
        return False
    words, schema = table_words(table), table.rpartition(".")[0].lower()
    if kind_of_owner == "care" and (schema in owners.CARE_SCHEMAS or any(map(is_medical, words))):
        return True
    joined, topics = "".join(words), owners.OWNERS[kind_of_owner]
    return not topics.isdisjoint(_compounds(words)) or any(
        len(topic) >= _TELLING_WORD and topic in joined for topic in topics
    )
