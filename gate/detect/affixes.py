"""Takes off a column's name what only repeats its table's: cst_name, ptdob, nom_adh."""

import re
from collections.abc import Iterator

from gate.detect.ownership import subject, table_words
from gate.detect.spelling import known, phrases, split

_LONGEST_TAG = 4  # letters
_SUFFIX = 3  # letters
_SHORTEST_REST = 3  # letters; a shorter one is there by chance: p+ip


def without_affix(name: str, table: str) -> Iterator[list[str]]:
    """The words that are left, for each way in which that can be done."""
    first, *rest = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name) or [""]
    first, after = first.lower(), split("_".join(rest))
    if rest and (_stands_for(first, table) or (len(first) == 2 and first[0] == subject(table)[:1])):
        yield after
    if rest and len(last := rest[-1].lower()) == _SUFFIX and _words_of(table)[-1].startswith(last):
        yield split("_".join([first, *rest[:-1]]))
    for at in range(1, len(first) - _SHORTEST_REST + 1) if first not in known() else ():
        if _stands_for(first[:at], table):
            words = split(first[at:])
            is_sure = first[at:] in phrases() and len(first) - at > _SHORTEST_REST
            if is_sure or (at > 1 and known().issuperset(words)):
                yield words + after


def _stands_for(tag: str, table: str) -> bool:
    """`cst` for customers, `fm` for family_members, or the table's own name."""
    words = _words_of(table)
    if len(tag) > _LONGEST_TAG:
        return tag in (words[-1], "".join(words))
    initials = "".join(word[0] for word in table_words(table))
    shortened = [subject(table), words[0]] if len(tag) < _LONGEST_TAG else [subject(table)]
    is_short = any(_is_short_for(tag, word) for word in shortened if word != tag)
    return is_short or initials.endswith(tag) or tag == subject(table)


def _is_short_for(tag: str, word: str) -> bool:
    letters = iter(word)
    return word.startswith(tag[0]) and all(letter in letters for letter in tag)


def _words_of(table: str) -> list[str]:
    """As they are written, and not translated."""
    return re.findall(r"[a-z]+", table.rpartition(".")[2].lower()) or [""]
