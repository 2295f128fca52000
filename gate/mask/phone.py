"""Phone numbers permuted among those of their own country and kind, so that a valid one stays valid."""

import re
from collections.abc import Callable

import phonenumbers
from phonenumbers import NumberParseException, PhoneMetadata

from gate.mask import token
from gate.mask.fpe import Cipher
from gate.mask.key import Key

PLANS = phonenumbers.__version__  # what is valid changes with the library, and the results with it
FEWEST_DIGITS = 7  # a shorter number cannot spare its first digit
FEWEST_CHANGED = 3
MOST_STEPS = 20_000  # a range too sparse to be found in so many, as a small island's is, keeps more digits

_WRITTEN = re.compile(
    r"(?P<number>\+?[\d ()./-]{1,40}?)(?P<mark> ?(?:x|ext\.?|;ext=|#) ?(?P<line>\d{1,9}))?", re.A
)
_DIGIT = re.compile(r"(?!(?<=\d\()0\)|(?<=\d \()0\))\d")  # the 0 in +44 (0)20 is not dialled
_KINDS = (
    "mobile",
    "fixed_line",
    "toll_free",
    "premium_rate",
    "shared_cost",
    "voip",
    "personal_number",
    "pager",
    "uan",
    "voicemail",
)

Range = tuple[str, str]  # a region, and the pattern of one kind of its numbers


class Phones:
    def __init__(self, key: Key, room: int | None) -> None:
        self._key, self._cipher, self._room = key, Cipher(key), room

    def __call__(self, value: str) -> str:
        written = _WRITTEN.fullmatch(value)
        if not written:
            return str(token.text_tokens(self._key, [value], self._room)[0])
        digits = "".join(_DIGIT.findall(written["number"]))
        if len(digits) < FEWEST_DIGITS:
            number = self._cipher.text(written["number"])
        else:
            others = iter(self._other(digits, value.startswith("+")))
            number = _DIGIT.sub(lambda _: next(others), written["number"])
        line = written["line"] or ""
        return number + (written["mark"] or "").removesuffix(line) + self._cipher.text(line)

    def _other(self, digits: str, has_plus: bool) -> str:
        """The country code, leading zeros and the first digit after them stay."""
        code, start = _country(digits, has_plus)
        belongs = _same_range(code, digits[start:])
        most = len(digits) - FEWEST_CHANGED
        for kept in range(min(len(digits) - len(digits[start:].lstrip("0")) + 1, most), most + 1):
            head, width, number = digits[:kept], len(digits) - kept, int(digits[kept:])
            for _ in range(MOST_STEPS):  # cycle walking makes it a permutation of the range
                number = self._cipher.permute(number, 10**width, f"phone {code} {head[start:]}")
                other = f"{head}{number:0{width}}"
                if other != digits and belongs(other[start:]):
                    return other
        return digits[:start] + self._cipher.text(digits[start:])  # no other number is like it


def _country(digits: str, has_plus: bool) -> tuple[int, int]:
    """The country code, or 0, and where the national number starts. Ten bare digits may be American."""
    if has_plus or digits.startswith("00"):
        start = 0 if has_plus else 2
        for end in range(start + 1, start + 4):
            if digits[start] != "0" and int(digits[start:end]) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
                return int(digits[start:end]), end
    elif re.fullmatch(r"[2-9]\d{9}|1\d{10}", digits):
        return 1, len(digits) - 10
    return 0, 0


def _same_range(code: int, national: str) -> Callable[[str], bool]:
    own = _range(code, national)
    could_be = re.compile(own[1] if own else r"\d+").fullmatch  # many times quicker than the library
    return lambda other: bool(could_be(other)) and _range(code, other) == own


def _range(code: int, national: str) -> Range | None:
    """None if the number is not valid."""
    try:
        number = phonenumbers.parse(f"+{code}{national}")
    except NumberParseException:
        return None
    region = phonenumbers.region_code_for_number(number)
    if not region or not phonenumbers.is_valid_number_for_region(number, region):
        return None
    plan = PhoneMetadata.metadata_for_region_or_calling_code(code, region)
    patterns = (own.national_number_pattern for kind in _KINDS if (own := getattr(plan, kind)))
    # A number that is valid only once the library has dropped a trunk prefix matches none of them.
    return region, next((form for form in patterns if form and re.fullmatch(form, national)), r"\d+")
