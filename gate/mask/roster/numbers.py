"""Phone, government and account numbers, known by their digits whatever their punctuation."""

import re
from collections.abc import Iterable

from gate.mask.roster.sighting import Sighting

FEWEST_DIGITS = 9  # a shorter number is too often some other thing's id
MOST_NATIONAL_DIGITS = 12  # of a phone number

# These read a page of values at once, each after a NUL.
_EXTENSION = re.compile(r"(?:[xX#]|[eE]xt\.?) *\d+ *(?=\0)")
_COUNTRY_CODE = r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}"
_PREFIX = re.compile(rf"\0[ (]*(?:(?:\+|00) ?(?:{_COUNTRY_CODE})|1(?=[ .(-]+\d{{3}}\D))?[ ().0-]*")
_NO_PUNCTUATION = str.maketrans("", "", " ()./+-")
# What people type to get past a form, and what an integer column makes of a number that is too large.
_JUNK = {"123456789", "1234567890", "987654321", "9876543210", "2147483647"}
_JUNK |= {digit * size for digit in "0123456789" for size in range(FEWEST_DIGITS, 20)}

_GROUPS = re.compile(r"\d+(?:[ ()./\xa0-]{1,3}\d+)*")
_OTHER_MEANING = re.compile(r"\d+\.\d+\Z|(?:19|20)\d\d[/-][01]\d[/-][0-3]\d ")  # a decimal, a time
_DIALLED = re.compile(r"(?:\+\d{0,4}|00\d{0,4}|(?<![\w.])\d{0,2}|(?<=\D\.)\d{0,2})\Z")
_GOES_ON = re.compile(r"[.:]\d|[^\W\dxX]")
_LONGEST_PREFIX = 6


def national(values: Iterable[str], are_phones: bool) -> list[str]:
    """The digits of each that stay the same when it is dialled from abroad or from next door."""
    page = "\0".join(["", *values, ""])
    if are_phones:
        page = _PREFIX.sub("\0", _EXTENSION.sub("", page))
    numbers = filter(str.isdecimal, page.translate(_NO_PUNCTUATION).split("\0"))
    return [digits for digits in numbers if len(digits) >= FEWEST_DIGITS and digits not in _JUNK]


def is_number(seen: Sighting) -> bool:
    """Bare digits that are a whole value are far more often an id or a time."""
    if seen.turn or seen.text.isdigit() or not _GROUPS.fullmatch(seen.written):
        return False
    if sum(map(str.isdigit, seen.written)) != len(seen.letters) or _OTHER_MEANING.match(seen.written):
        return False
    return bool(_dialled_before(seen)) and not _GOES_ON.match(seen.text, seen.end)


def start_of(seen: Sighting) -> int:
    """Where the number begins, with its 0 or its country's code."""
    dialled = _dialled_before(seen)
    return dialled.start() if dialled else seen.start


def _dialled_before(seen: Sighting) -> re.Match[str] | None:
    """None if the digits are the end of something else."""
    return _DIALLED.search(seen.text, max(seen.start - _LONGEST_PREFIX, 0), seen.start)
