"""Phone numbers permuted among those of their own country and kind, so that a valid one stays valid."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import phonenumbers

from gate.mask import token
from gate.mask.ff1 import ColumnFf1
from gate.mask.fpe import SMALL, Cipher
from gate.mask.key import Key, Numbers
from gate.mask.numbering import Places, plan
from gate.mask.packed import Flags, Packed, Texts, matrix

PLANS = phonenumbers.__version__  # what is valid changes with the library, and the results with it
FEWEST_DIGITS = 7  # a shorter number cannot spare its first digit
MOST_DIGITS = 18  # E.164 has 15, and these still fit an int64
LONGEST = 40  # characters, without an extension

_WRITTEN = re.compile(
    rf"(?P<number>\+?[\d ()./-]{{1,{LONGEST}}}?)(?P<mark> ?(?:x|ext\.?|;ext=|#) ?(?P<line>\d{{1,9}}))?", re.A
)
_UNDIALLED = re.compile(r"(?:(?<=\d\()|(?<=\d \())0(?=\))")  # the 0 in +44 (0)20
_PLAIN_SIGNS = b"0123456789 ()./-\0"
_IS_ODD_SIGN = bytes(sign not in _PLAIN_SIGNS for sign in range(256))
_ZERO = np.uint8(ord("0"))
_TENS = 10 ** np.arange(MOST_DIGITS + 1)


class Phones:
    def __init__(self, key: Key, room: int | None) -> None:
        self._key, self._room = key, room
        self._cipher, self._ff1 = Cipher(key), ColumnFf1(key.derive("phone"))

    def __call__(self, values: Sequence[str]) -> Packed:
        texts = _texts(values)
        odd = np.flatnonzero(~_is_plain(texts))
        others = self._written_otherwise([values[index] for index in odd.tolist()]) if len(odd) else texts[:0]
        texts[odd] = b""
        results = self._numbers(texts).astype(np.result_type(texts, others))
        results[odd] = others
        return Packed(results)

    def _written_otherwise(self, values: list[str]) -> Texts:
        """Numbers with an extension or a (0), and text that is no number."""
        found = list(map(_WRITTEN.fullmatch, values))
        numbers = [_UNDIALLED.sub("o", written["number"]) if written else "" for written in found]
        masked = Packed(self._numbers(np.array(numbers, "S")))
        tokens = token.text_tokens(self._key, values, self._room)
        results = [
            number.replace("o", "0") + self._extension(written) if written else stand_in
            for written, number, stand_in in zip(found, masked, tokens, strict=True)
        ]
        return np.array(results, "S")

    def _extension(self, written: re.Match[str]) -> str:
        line = written["line"]
        return written["mark"].removesuffix(line) + self._cipher.text(line) if line else ""

    def _numbers(self, texts: Texts) -> Texts:
        """Other digits in the same places."""
        numbers, counts = _read_digits(texts)
        fit = np.flatnonzero((counts >= FEWEST_DIGITS) & (counts <= MOST_DIGITS))
        others = numbers.copy()
        if len(fit):
            others[fit] = self._others(numbers[fit], counts[fit], matrix(texts)[fit, 0] == ord("+"))
        results = _with_digits(texts, others)
        # Too short or too long for a plan, or alone in its range.
        for index in np.flatnonzero((others == numbers) & (counts > 0)):
            text = texts[index].decode()
            digits = iter(self._cipher.text(re.sub(r"\D", "", text)))
            results[index] = "".join(next(digits) if sign.isdigit() else sign for sign in text)
        return results

    def _others(self, numbers: Numbers, counts: Numbers, has_plus: Flags) -> Numbers:
        codes, lengths = _countries(numbers, counts, has_plus)
        nationals = numbers % _TENS[lengths]
        kinds = codes * len(_TENS) + lengths
        groups = [
            (plan(*divmod(kind, len(_TENS))), np.flatnonzero(kinds == kind))
            for kind in np.flatnonzero(np.bincount(kinds)).tolist()
        ]
        facts = np.empty((len(Places._fields), len(numbers)), np.int64)
        for own, rows in groups:
            facts[:, rows] = own.places(nationals[rows])
        places = Places(*facts)
        ranks, others = self._other_ranks(places), numbers - nationals
        for own, rows in groups:
            others[rows] += own.numbers(places.starts[rows], ranks[rows])
        return others

    def _other_ranks(self, places: Places) -> Numbers:
        ranks, sizes, names = places.ranks.copy(), places.sizes, places.names
        large = np.flatnonzero(sizes >= SMALL)
        ranks[large] = self._ff1.permute(ranks[large], sizes[large], names[large])
        for row in np.flatnonzero(sizes < SMALL):
            ranks[row] = self._cipher.permute(int(ranks[row]), int(sizes[row]), f"phone {names[row]}")
        stayed = np.flatnonzero(ranks == places.ranks)  # about one in each range, and it would be a leak
        ranks[stayed] = (ranks[stayed] + 1) % sizes[stayed]
        return ranks


def _texts(values: Sequence[str]) -> Texts:
    """A new array, in which NULL is empty, and a text that is too long for a number is cut but still so."""
    if isinstance(values, Packed):
        return np.where(values.array == (values.null or b""), b"", values.array)
    return np.array([value[: LONGEST + 1].encode("ascii", "replace") for value in values], "S")


def _is_plain(texts: Texts) -> Flags:
    """Whether each is only digits and punctuation, all of them dialled."""
    data = texts.tobytes()
    is_odd = np.frombuffer(bytearray(data.translate(_IS_ODD_SIGN)), bool).reshape(-1, texts.itemsize)
    is_odd[:, 0] &= matrix(texts)[:, 0] != ord("+")
    is_odd[:, LONGEST:] = matrix(texts)[:, LONGEST:] > 0
    plain = np.strings.find(texts, b"(0)") < 0 if b"(0)" in data else np.ones(len(texts), bool)
    plain[np.flatnonzero(is_odd) // texts.itemsize] = False
    return plain


def _read_digits(texts: Texts) -> tuple[Numbers, Numbers]:
    """Each text's digits as one number, and how many they are."""
    digits = np.ascontiguousarray(matrix(texts).T) - _ZERO
    is_digit, numbers = digits < 10, np.zeros(len(texts), np.int64)
    for factors, added in zip(is_digit * np.uint8(9) + np.uint8(1), digits * is_digit, strict=True):
        numbers *= factors
        numbers += added
    return numbers, is_digit.sum(axis=0, dtype=np.uint8).astype(np.int64)


def _with_digits(texts: Texts, numbers: Numbers) -> Texts:
    signs = matrix(texts).T.copy()
    for place in signs[::-1]:
        if (is_digit := place - _ZERO < 10).any():
            tenths = numbers // 10
            np.copyto(place, (numbers - tenths * 10).astype(np.uint8) + _ZERO, where=is_digit)
            numbers = tenths if is_digit.all() else np.where(is_digit, tenths, numbers)
    return np.frombuffer(bytearray(signs.T.tobytes()), texts.dtype)


def _countries(numbers: Numbers, counts: Numbers, has_plus: Flags) -> tuple[Numbers, Numbers]:
    """Each country code, or 0, and the length of the national number. Ten bare digits may be American."""
    has_zeros = ~has_plus & (numbers < _TENS[counts - 2])
    is_foreign, after_zeros = has_plus | has_zeros, counts - 2 * has_zeros
    starts = numbers // _TENS[after_zeros - 3]
    codes, widths = _codes_by_start().take(starts * is_foreign, axis=1)
    is_american = ~is_foreign & (((counts == 10) & (starts >= 200)) | ((counts == 11) & (starts // 100 == 1)))
    lengths = np.where(codes > 0, after_zeros - widths, counts)
    return np.where(is_american, 1, codes), np.where(is_american, 10, lengths)


@cache
def _codes_by_start() -> Numbers:
    """By a number's first three digits, its country code and that code's length."""
    table = np.zeros((2, 1000), np.int64)
    for code in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
        width = len(str(code))
        table[:, code * 10 ** (3 - width) : (code + 1) * 10 ** (3 - width)] = [[code], [width]]
    return table
