"""The ways in which a real value may be written, as hashes for the store."""

import hashlib
import re
from collections.abc import Iterator
from enum import StrEnum

import numpy as np
import re2

from gate.detect.vocabulary import TYPES
from gate.mask.copytext import Values
from gate.mask.packed import Flags, Positions, joined
from gate_bus.verify.hashes import Hashes
from gate_bus.verify.letters import DIGIT, UPPER, Letters, Stretches

RUN = 6  # pieces; the search tries every run up to this long, and longer ones only from a known opening
LONGEST = 64  # pieces; a longer value is known by so many
SHORTEST = 4  # letters
DISTINCTIVE = 7  # letters and digits; a shorter code or number is met by chance
NATIONAL = 10  # digits of a phone number without its country code, in most countries
DIGESTS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}  # by their length in hex


class Form(StrEnum):
    """What an entry of the store stands for. Any other value has its placeholder type for a tag."""

    FULL_NAME = "full name"
    NAME_WORD = "one word of a name"
    STREET = "street"
    STREET_NAME = "street without its number"
    STREET_START = "street without its last word"
    LOGIN = "login"
    MASKED = "masked value"  # of a column that has a stand-in, but whose name says nothing
    BLANKED = "blanked value"  # of such a column that is wiped, perhaps only in case
    UNSURE = "name or street by its look"
    DIGEST = "digest of an email"
    OPENING = "opening of a long value"
    CELL = "unmasked cell"
    STAYS = "value of a row that stays"


TAGS: list[str] = [*Form, *TYPES]
Spelt = Iterator[tuple[str, Hashes]]

_TITLES = re.compile(
    rb"(?im)^(?:(?:mrs?|ms|mx|miss|dr|prof|sir|herr|frau|mme)\b\.? +)+"
    rb"|,? +(?:jr|sr|ii|iii|iv|md|phd|dds|dvm)\.?$"
)
_UNITS = re.compile(
    r"(?i)(?:\b(?:apt|apartment|suite|ste|unit|flat|floor|room|building|bldg)\b\.?|#) *#?\w{1,5}\b|\n"
)
_HAS_MORE_THAN_A_STREET = re2.compile(rb"[,\n#]|apt|apartm|suite|ste\b|unit|flat|floor|room|buildi|bldg")
_NUMBER_APART = re.compile(r"^(\d+\w?),|,(?= *\d+\w? *(?:,|$))")
# How slugs and logins spell these letters, where that is not the letter without its accent.
_OTHER_SPELLINGS = (
    str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"}),
    str.maketrans("", "", "ßæøłđıÆØŁĐ"),
)


class _Cut:
    """The values that have any letters, each as a range of pieces and a range of words."""

    def __init__(self, values: Values) -> None:
        self.letters = letters = Letters(values)
        filled = np.diff(letters.bounds) > 0
        self.firsts, self.stops = letters.bounds[:-1][filled], letters.bounds[1:][filled]

    def wholes(self, tag: str, wanted: Flags | bool = True, shortest: int = SHORTEST) -> Spelt:
        stops = np.minimum(self.stops, self.firsts + LONGEST)
        found = self.letters.pieces(self.firsts, stops)
        wanted = wanted & (found.sizes >= shortest)
        yield tag, found.hashes[wanted]
        long = self.firsts[wanted & (stops - self.firsts > RUN)]
        yield Form.OPENING, self.letters.pieces(long, long + RUN).hashes

    def word_counts(self) -> Positions:
        numbers = np.cumsum(self.letters.begins_word)
        return numbers[self.stops] - numbers[self.firsts]

    def ends(self, wanted: Flags) -> tuple[Stretches, Stretches, Stretches]:
        """Of values of several words: the first word, what lies between, and the last word."""
        letters, firsts, stops = self.letters, self.firsts[wanted], self.stops[wanted]
        numbers = np.cumsum(letters.begins_word) - 1
        seconds, lasts = letters.words[numbers[firsts] + 1], letters.words[numbers[stops] - 1]
        return letters.pieces(firsts, seconds), letters.pieces(seconds, lasts), letters.pieces(lasts, stops)


def spellings(tag: str, values: Values) -> Spelt:
    """`tag` says what the values are."""
    if tag in (Form.FULL_NAME, Form.NAME_WORD, Form.STREET):
        spell = {Form.FULL_NAME: _full_names, Form.NAME_WORD: _name_words, Form.STREET: _streets}[Form(tag)]
        for spelling in _transcriptions(values):
            yield from spell(spelling)
        return
    cut = _Cut(values)
    if tag in (Form.MASKED, Form.BLANKED, Form.UNSURE):
        yield from _unsure(cut)
    if tag != Form.UNSURE:
        yield from cut.wholes(tag, shortest=SHORTEST if tag == Form.LOGIN else DISTINCTIVE)
    if tag == "phone":
        ends = cut.letters.offsets[cut.stops]
        ends = ends[ends - cut.letters.offsets[cut.firsts] > NATIONAL]
        yield tag, cut.letters.between(ends - NATIONAL, ends).hashes


def joined_names(givens: Values, surnames: Values) -> Spelt:
    """Of two columns of the same rows."""
    for first_names in _transcriptions(givens):
        letters = Letters(first_names)
        firsts, stops = letters.bounds[:-1], letters.bounds[1:]
        numbers = np.cumsum(letters.begins_word)
        seconds = np.minimum(letters.words.take(numbers[firsts], mode="clip"), stops)
        # Mary Jane Watson is also Mary Watson.
        for given in [letters.wholes(), letters.pieces(firsts, seconds)][: 1 + bool((seconds < stops).any())]:
            for last_names in _transcriptions(surnames):
                surname = Letters(last_names).wholes()
                both = (given.sizes > 0) & (surname.sizes > 0)
                yield Form.FULL_NAME, (given[both] + surname[both]).hashes
                yield Form.FULL_NAME, (surname[both] + given[both]).hashes


def digests(emails: Values, algorithm: str) -> Spelt:
    spelt = {form.encode() for email in emails if email and "@" in email for form in (email, email.lower())}
    digest = getattr(hashlib, algorithm)
    hexed = [digest(email.strip(), usedforsecurity=False).hexdigest() for email in spelt]
    yield Form.DIGEST, Letters(hexed).wholes().hashes


def _transcriptions(values: Values) -> Iterator[Values]:
    yield values
    if not (data := joined(values)).isascii():
        text = data.decode()
        for table in _OTHER_SPELLINGS:
            if any(chr(code) in text for code in table):
                yield [value and value.translate(table) for value in values]


def _name_words(values: Values) -> Spelt:
    cut = _Cut(values)
    yield from cut.wholes(Form.NAME_WORD, shortest=2)


def _full_names(values: Values) -> Spelt:
    cut = _Cut(_TITLES.sub(b"", joined(values)).decode().split("\n"))
    several = cut.word_counts() > 1
    # A name in ideographs is one word of several pieces.
    yield from cut.wholes(Form.FULL_NAME, cut.stops - cut.firsts > 1)
    yield from cut.wholes(Form.NAME_WORD, ~several)
    first, middle, last = cut.ends(several)
    for order in (last + first + middle, middle + last + first, first + last, last + first):
        yield Form.FULL_NAME, order.hashes
    for word in (first, last):
        yield Form.NAME_WORD, word.hashes[word.sizes >= 2]


def _streets(values: Values) -> Spelt:
    if _HAS_MORE_THAN_A_STREET.search(joined(values, b"\0").lower()):
        yield from _Cut(values).wholes("address", shortest=DISTINCTIVE)
        values = [_street_alone(value) for value in set(values) if value]
    cut = _Cut(values)
    several = cut.word_counts() > 1
    yield from cut.wholes(Form.STREET, shortest=DISTINCTIVE)
    first, middle, last = cut.ends(several)
    leads = cut.letters.classes[cut.firsts[several]] == DIGIT
    name = (middle + last)[leads]
    yield Form.STREET, (name + first[leads]).hashes
    yield Form.STREET_NAME, name.hashes[name.sizes >= DISTINCTIVE]
    yield Form.STREET_START, (first + middle).hashes[leads & (middle.sizes > 0)]
    name = (first + middle)[~leads]
    yield Form.STREET, (last[~leads] + name).hashes


def _street_alone(address: str) -> str:
    """`12 Juniper Hollow`, of `Flat 3, 12 Juniper Hollow, Leeds`."""
    parts = _NUMBER_APART.sub(r"\1 ", _UNITS.sub(",", address)).split(",")
    parts = [part for part in parts if len(part.split()) > 1] or [""]
    return next((part for part in parts[:2] if re.search(r"\d", part)), parts[0])


def _unsure(cut: _Cut) -> Spelt:
    """Values with the shape of a name or a street. The word lists judge those that are sighted."""
    counts, classes = cut.word_counts(), cut.letters.classes
    shaped = (counts > 1) & (cut.stops - cut.firsts <= RUN) & (classes[cut.stops - 1] <= UPPER)
    shaped &= classes[cut.firsts] <= UPPER
    shaped &= ~cut.letters.digits_only(cut.firsts, cut.stops)
    first, middle, last = cut.ends(shaped)
    for order in (first + middle + last, last + first + middle):
        yield Form.UNSURE, order.hashes
