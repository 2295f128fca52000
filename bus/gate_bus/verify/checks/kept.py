"""The check of a kept column whose name says that it holds names, streets or logins.

These have no pattern, and the values of a kept column are not among those that are looked for.
"""

import re
from collections.abc import Callable

from gate.detect.people import is_persons_name
from gate_bus.verify import evidence, lexicon
from gate_bus.verify.checks.subject import Subject
from gate_bus.verify.spellings import Form
from gate_bus.verify.tally import Tally

LONGEST = 200  # characters of a name or a street
_NAME_WORD = re.compile(r"[^\W\d_]{2,}(?:[-'’ ][^\W\d_]+){0,2}")
_LOGIN = re.compile(r"(?=.*[g-zG-Z])[\w.-]{4,}")  # with a letter that no id in hex has


def believe_the_name(subject: Subject, tally: Tally) -> None:
    """It is a leak if most of the column's values bear its name out."""
    watch = subject.watch
    if not watch or not watch.is_kept_against_its_name or watch.named_form not in _TESTS:
        return
    type_, fits = _TESTS[watch.named_form]
    texts = subject.texts.for_values
    hits = [subject.hit(type_, "detector") for text in texts if len(text) < LONGEST and fits(text.strip())]
    tally.suspect(hits, len(texts))


def _is_name_word(text: str) -> bool:
    word = text.lower().partition(" ")[0]
    if word in lexicon.STOCK or not _NAME_WORD.fullmatch(text):
        return False
    return lexicon.is_surname(word) or not lexicon.is_everyday(word)


def _is_street(text: str) -> bool:
    return evidence.by_its_look(tuple(re.findall(r"[^\W_]+", text)) or ("",)).type == "address"


def _is_login(text: str) -> bool:
    return bool(_LOGIN.fullmatch(text)) and not all(
        map(lexicon.is_everyday, re.split(r"[_.-]", text.lower()))
    )


_TESTS: dict[Form | None, tuple[str, Callable[[str], bool]]] = {
    Form.NAME_WORD: ("name", _is_name_word),
    Form.FULL_NAME: ("full name", is_persons_name),
    Form.STREET: ("address", _is_street),
    Form.LOGIN: ("username", _is_login),
}
