"""Format-preserving encryption with FF1 (NIST SP 800-38G). Unique values stay unique.

The tweak names a value's domain, such as the days of 1984, and never its column, so joins hold. Plain digits
and whole numbers of up to 63 bits take the empty tweak: their length alone already sets their domains apart.
"""

import re
from bisect import bisect_right
from calendar import isleap
from datetime import date, timedelta
from math import prod
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
from fastfpe import ff1
from numpy.typing import NDArray

from gate.errors import JobError
from gate.mask.key import Key

FLOOR = 10**6  # the revision of SP 800-38G allows FF1 on no smaller domain
SMALL = 10**5  # below this, walking down from the floor would take too long
LONGEST = 256

# A number stays in its band, so it keeps its digit count and still fits smallint, integer or bigint.
_TYPE_LIMITS = (2**15, 2**31, 2**63)
_BANDS = sorted([0, 1, *_TYPE_LIMITS, *(10**power for power in range(1, LONGEST + 1))])
_ALPHABETS = {sign: alphabet for alphabet in (digits, ascii_lowercase, ascii_uppercase) for sign in alphabet}
_NUMBER = re.compile(r"(-?)(\d+)(?:\.(\d+))?")
_JSON_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_DATE = re.compile(r"(\d{4}-\d\d-\d\d)([-+:. \d]*)")
_UNENCRYPTABLE = re.compile(r"[^\x00-\x7f]")


class Unmaskable(JobError):
    """A value that its column's mask cannot take."""


class Cipher:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._aes_key = key.derive("fpe").hex()
        self._small: dict[str, NDArray[np.int32]] = {}

    def text(self, value: str) -> str:
        """Digits become digits and letters become letters of the same case. Punctuation stays."""
        if len(value) > LONGEST or _UNENCRYPTABLE.search(value):
            raise Unmaskable(f"mask 'fpe' takes ASCII of up to {LONGEST} characters. Use 'token'.")
        alphabets = [_ALPHABETS.get(sign, sign) for sign in value]
        number = 0
        for sign, alphabet in zip(value, alphabets, strict=True):
            number = number * len(alphabet) + alphabet.index(sign)
        number = self.permute(number, prod(map(len, alphabets)), _form_tweak(alphabets))
        signs = []
        for alphabet in reversed(alphabets):
            number, index = divmod(number, len(alphabet))
            signs.append(alphabet[index])
        return "".join(reversed(signs))

    def number(self, value: str) -> str:
        """An integer or a numeric, with the same sign and as many digits on each side of the point."""
        match = _NUMBER.fullmatch(value)
        if not match:
            return value  # NaN or infinity
        if len(value) > LONGEST:
            raise Unmaskable(f"mask 'fpe' takes numbers of up to {LONGEST} digits. Use 'constant'.")
        sign, whole, fraction = match.groups("")
        if int(whole + fraction) == 0 or (sign and int(whole) in _TYPE_LIMITS):
            return value  # zero has no negative twin, and a type's lowest value has no positive one
        band, scale = bisect_right(_BANDS, int(whole)), 10 ** len(fraction)
        low = max(_BANDS[band - 1] * scale, 1) + (_BANDS[band - 1] in _TYPE_LIMITS and bool(sign)) * scale
        is_plain = not sign and not fraction and int(whole) < _TYPE_LIMITS[-1]
        tweak = "" if is_plain else f"number {sign}{band}.{len(fraction)}"
        result = low + self.permute(int(whole + fraction) - low, _BANDS[band] * scale - low, tweak)
        return f"{sign}{result // scale}" + (f".{result % scale:0{len(fraction)}}" if fraction else "")

    def json_scalar(self, value: str) -> str:
        """As `text`, but what could be a JSON number still could, and nothing else becomes one."""
        result = self.text(value)
        while bool(_JSON_NUMBER.fullmatch(result)) != bool(_JSON_NUMBER.fullmatch(value)):
            result = self.text(result)
        return result

    def date(self, value: str) -> str:
        """Another day of the same year. A timestamp keeps its time."""
        match = _DATE.fullmatch(value)
        if not match:
            return value  # infinity, or a year in which nobody now living was born
        day = date.fromisoformat(match[1])
        new_year = day.replace(month=1, day=1)
        offset = self.permute((day - new_year).days, 365 + isleap(day.year), f"year {day.year}")
        return f"{new_year + timedelta(offset)}{match[2]}"

    def permute(self, number: int, size: int, tweak: str) -> int:
        """A permutation of range(size). Those of two tweaks say nothing about each other."""
        if size < SMALL:
            return int(self._successors(size, tweak)[number])
        width = len(str(size - 1))
        if size == 10**width and size >= FLOOR:
            alphabet, base, form = digits, 10, "d"
        else:
            alphabet, base, form, width = "01", 2, "b", (max(size, FLOOR) - 1).bit_length()
        while True:  # cycle walking: encrypt until the result is back in the domain
            numerals = format(number, f"0{width}{form}")
            number = int(ff1.encrypt(self._aes_key, tweak.encode().hex(), alphabet, numerals), base)
            if number < size:
                return number

    def _successors(self, size: int, tweak: str) -> NDArray[np.int32]:
        """Black and Rogaway's prefix cipher: order the domain by keyed hash. Each number maps to the next."""
        purpose = f"fpe {size} {tweak}".rstrip()
        if purpose not in self._small:
            ranks = self._key.numbers(purpose, list(map(str, range(size))))
            order = ranks.argsort(kind="stable")
            self._small[purpose] = np.roll(order, -1)[order.argsort()].astype(np.int32)
        return self._small[purpose]


def _form_tweak(alphabets: list[str]) -> str:
    """Where the letters and digits stand. Case and punctuation are left out, so that spellings agree."""
    form = "".join("9" if alphabet == digits else "a" for alphabet in alphabets if len(alphabet) > 1)
    is_walked_digits = SMALL <= 10 ** len(form) < FLOOR  # these would share a permutation with integers
    return f"text {form}" if "a" in form or is_walked_digits else ""
