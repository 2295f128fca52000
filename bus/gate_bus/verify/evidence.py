"""What a sighting proves. Innocent text holds surnames, short numbers and a customer called Credit Card."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from gate.config.model import Pii
from gate.detect.people import is_persons_name
from gate.detect.values import Detector
from gate_bus.verify import lexicon
from gate_bus.verify.search import DENSE, Sighting
from gate_bus.verify.spellings import DISTINCTIVE, Form

WORD_ALONE = 4  # letters that one word needs to be told from an abbreviation
CODE = 16  # letters; so long a word without digits is no word


class Weight(IntEnum):
    NOTHING = 0
    HINT = 1  # a leak if most of a column is like it
    DOUBT = 2  # that, and worth a look
    NUMBER = 3  # a leak unless there are so many numbers that some meet by chance
    LEAK = 4


class Evidence(NamedTuple):
    weight: Weight
    type: str = ""


NOTHING = Evidence(Weight.NOTHING)

_TITLE = re.compile(r"(?i)(?<![a-z])(?:mrs?|ms|mx|miss|dr|prof|herr|frau|mme)\b\.? $")
_ROAD = re.compile(r"(?i) (?:st|street|ave?|avenue|rd|road|dr|drive|ln|lane|blvd|ct|court|pl|place|sq|way)\b")
_GROUPED_NUMBER = re.compile(r"\d+(?:(?:[ ./-]|\) ?| \(| - )\d+)*")
_DATE = re.compile(r"(?:19|20)\d\d\W\d\d\W\d\d\b|\d\d?\W\d\d?\W(?:19|20)\d\d$")
_HEX_ON_THE_LEFT = re.compile(r"(?i)(?<![g-z])[0-9a-f-]{4,}$")
_HEX_ON_THE_RIGHT = re.compile(r"(?i)[0-9a-f-]{4,}(?![g-z])")
_UUID = re.compile(r"[0-9a-f]{32}")


def weigh(sighting: Sighting, in_prose: bool) -> Evidence:
    """`in_prose` says that a person or a model wrote the text as a message, where no name belongs."""
    if len(sighting.letters) < CODE and _is_inside_hex(sighting):
        return NOTHING
    match sighting.tag:
        case Form.FULL_NAME:
            most = Weight.DOUBT if _spans_two_names(sighting) else Weight.LEAK
            return Evidence(min(_full_name(sighting.pieces, sighting.written), most), "full name")
        case Form.NAME_WORD:
            return Evidence(_name_word(sighting, in_prose), "name")
        case Form.STREET | "address":
            return Evidence(_street(sighting), "address")
        case Form.STREET_START:
            is_street = _ROAD.match(sighting.after) and not sighting.before[-1:].isalnum()
            return Evidence(Weight.LEAK, "address") if is_street else NOTHING
        case Form.STREET_NAME:
            return Evidence(min(_phrase(sighting.pieces), Weight.DOUBT), "address")
        case Form.LOGIN:
            return Evidence(_login(sighting), "username")
        case Form.UNSURE:
            return by_its_look(sighting.pieces)
        case Form.BLANKED:
            is_code = " " not in sighting.written and not _UUID.fullmatch(sighting.letters)
            is_code &= any(map(str.isdigit, sighting.pieces))
            return Evidence(
                min(_value(sighting), Weight.LEAK if is_code else Weight.DOUBT), Form.MASKED.value
            )
        case "gps" | "ip" | "phone" | "credit_card" if not re.search(r"[\d@]", sighting.written):
            return by_its_look(sighting.pieces)  # it is not what its column's name says
        case "ip" if sighting.letters.isdigit() and len(sighting.pieces) != 4:
            return NOTHING  # order 1000123 is not 10.0.0.123
    return Evidence(_value(sighting), str(sighting.tag))


def may_be_an_identifier(sighting: Sighting) -> bool:
    """A column max_price says nothing about Max Price."""
    is_snake_case = "_" in sighting.written and sighting.written.islower()
    return is_snake_case and sighting.letters.isalpha() and any(map(lexicon.is_everyday, sighting.pieces))


def may_be_a_town(sighting: Sighting) -> bool:
    """Among many people, one is called Jordan West, and one signs in as `lynnwood`."""
    if sighting.tag not in (Form.FULL_NAME, Form.LOGIN) or not sighting.written.replace(" ", "").isalpha():
        return False
    words = [piece.lower() for piece in sighting.pieces]
    return sighting.written[0].isupper() and (len(words) == 1 or any(map(lexicon.is_everyday, words)))


@lru_cache(maxsize=2**14)
def _full_name(pieces: tuple[str, ...], written: str) -> Weight:
    words = [piece.lower() for piece in pieces]
    letters = "".join(words)
    if _is_in_ideographs(pieces):
        return Weight.LEAK if len(words) > 2 else Weight.DOUBT  # two ideographs are also a word
    if len(letters) <= WORD_ALONE or letters.isdigit():
        return Weight.NOTHING
    if len(words) == 1:
        return _run_together(letters)
    if not all(map(lexicon.is_everyday, words)):
        has_two_words = sum(len(word) > 1 for word in words) > 1
        return Weight.LEAK if has_two_words and not lexicon.STOCK.intersection(words) else Weight.DOUBT
    if not _could_be_a_name(words):
        return Weight.NOTHING
    is_phrase = " " in written and not all(piece[0].isupper() for piece in pieces)
    return Weight.DOUBT if is_phrase else Weight.LEAK


def _is_in_ideographs(pieces: Sequence[str]) -> bool:
    return all(len(piece) == 1 for piece in pieces) and not "".join(pieces).isascii()


def _spans_two_names(sighting: Sighting) -> bool:
    """The middle of `David Murray, Steve Harris` is not Steve Murray."""
    if not re.search(r"[,;/&|]", sighting.written):
        return False
    left, right = (
        re.search(r"([A-Z][a-z]*)\.? $", sighting.before),
        re.match(r" ([A-Z][a-z]+)", sighting.after),
    )
    words = [match[1].lower() for match in (left, right) if match]
    return sum(lexicon.is_surname(word) or not lexicon.is_everyday(word) for word in words) == 2


def _run_together(letters: str) -> Weight:
    if lexicon.is_listed(letters):  # Chris Tian
        return Weight.NOTHING
    for at in range(2, len(letters) - 1):
        halves = letters[:at], letters[at:]
        is_stock = lexicon.STOCK.intersection(halves) and min(map(len, halves)) >= WORD_ALONE
        if is_stock or (all(map(lexicon.is_everyday, halves)) and not _could_be_a_name(halves)):
            return Weight.NOTHING
    return Weight.LEAK if len(letters) >= DISTINCTIVE else Weight.DOUBT


def _could_be_a_name(words: Sequence[str]) -> bool:
    """Mark Page, but not Credit Card."""
    return any(map(lexicon.is_given_name, words)) and all(map(lexicon.is_surname, words))


def _name_word(sighting: Sighting, in_prose: bool) -> Weight:
    word = sighting.letters
    is_capitalised = not sighting.written[0].islower()
    if word in lexicon.STOCK or not word.isalpha() or (len(sighting.pieces) > 1 and not is_capitalised):
        return Weight.NOTHING
    if is_capitalised and _TITLE.search(sighting.before) and len(word) > 1:
        if lexicon.is_common_name(word):
            return Weight.LEAK if in_prose else Weight.DOUBT
        return Weight.NOTHING if lexicon.is_everyday(word) else Weight.LEAK
    if (len(word) < WORD_ALONE and not sighting.whole) or lexicon.is_everyday(word):
        return Weight.NOTHING
    if lexicon.is_listed(word) and not (sighting.written.istitle() or sighting.whole):
        return Weight.NOTHING
    if len(word) < WORD_ALONE:
        return Weight.HINT
    return Weight.LEAK if in_prose else Weight.HINT if lexicon.is_common_name(word) else Weight.DOUBT


def _street(sighting: Sighting) -> Weight:
    if _is_in_ideographs(sighting.pieces):
        return Weight.LEAK if len(sighting.pieces) > WORD_ALONE else Weight.DOUBT
    if any(map(str.isdigit, sighting.pieces)) or not sighting.letters.isascii():
        return _value(sighting)
    weight = _phrase(sighting.pieces)
    # A later line of an address may be a town.
    is_street = (
        any(lexicon.is_road(piece.lower()) for piece in sighting.pieces[1:]) or "@" in sighting.written
    )
    return weight if is_street else min(weight, Weight.DOUBT)


def _login(sighting: Sighting) -> Weight:
    words = [piece.lower() for piece in sighting.pieces]
    if sighting.letters.isdigit():
        return _value(sighting)
    is_compound = "-" in sighting.written and all(
        word.isalpha() and lexicon.is_listed(word) for word in words
    )
    if is_compound or re.search(r"\s", sighting.written):
        return min(_phrase(sighting.pieces), Weight.DOUBT)
    is_numbered_name = lexicon.is_given_name(words[0]) and words[-1].isdigit()  # listed, as a password
    if lexicon.is_listed(sighting.letters) and not is_numbered_name:
        return Weight.NOTHING if lexicon.is_everyday(sighting.letters) else Weight.DOUBT
    if all(word.isdigit() or lexicon.is_everyday(word) for word in words) and not _could_be_a_name(words):
        return Weight.DOUBT  # page2, first_name
    return Weight.LEAK if len(sighting.letters) > WORD_ALONE else Weight.DOUBT


def _value(sighting: Sighting) -> Weight:
    letters, written = sighting.letters, sighting.written
    if len(letters) < DISTINCTIVE or len(set(letters)) == 1 or _DATE.match(written):
        return Weight.NOTHING
    if letters.isdigit():
        if not _GROUPED_NUMBER.fullmatch(written):
            return Weight.NOTHING
        return Weight.LEAK if len(letters) >= DENSE else Weight.NUMBER
    if any(map(str.isdigit, sighting.pieces)) or "@" in written:
        return Weight.LEAK
    if len(sighting.pieces) == 1:
        return Weight.LEAK if len(letters) >= CODE else min(_phrase(sighting.pieces), Weight.DOUBT)
    return _phrase(sighting.pieces)


def _phrase(pieces: Sequence[str]) -> Weight:
    """`Not provided` and `Our returns policy` are nobody's."""
    return Weight.NOTHING if all(lexicon.is_everyday(piece.lower()) for piece in pieces) else Weight.LEAK


def _is_inside_hex(sighting: Sighting) -> bool:
    """Digests and UUIDs hold every short run of digits somewhere."""
    is_hex = re.fullmatch(r"(?i)[0-9a-f-]+", sighting.written)
    beside = _HEX_ON_THE_LEFT.search(sighting.before) or _HEX_ON_THE_RIGHT.match(sighting.after)
    return bool(is_hex and beside)


@lru_cache(maxsize=2**14)
def by_its_look(pieces: tuple[str, ...]) -> Evidence:
    words = [piece.capitalize() for piece in pieces]
    for text in (" ".join(words), " ".join([*words[1:], words[0]])):
        if is_persons_name(text) and _full_name(pieces, "") == Weight.LEAK:
            return Evidence(Weight.LEAK, "full name")
        if _is_street(text.lower().split()) or any(m.type == "address" for m in _prose_detector().find(text)):
            return Evidence(Weight.LEAK, "address")
    return NOTHING


def _is_street(words: Sequence[str]) -> bool:
    """`76742 Justin Mountain`, but not `10 Best Walks`."""
    if len(words) < 3 or not words[0].isdigit() or not any(map(lexicon.is_road, words[2:])):
        return False
    return len(words[0]) > 2 or lexicon.is_surname(words[1]) or not lexicon.is_everyday(words[1])


@cache
def _prose_detector() -> Detector:
    return Detector.for_settings(Pii())
