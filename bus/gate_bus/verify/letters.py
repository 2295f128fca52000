"""Texts reduced to their letters and digits, so that every spelling of a value has one hash.

`Tomasz Wiśniewski`, `tomasz-wisniewski` and `TomaszWisniewski` are all `tomaszwisniewski` here. The hash is a
polynomial, so that of any stretch, or of two stretches joined, takes a few multiplications and no text.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from gate.mask.copytext import Values
from gate.mask.packed import Flags, Packed, Positions, joined
from gate_bus.verify.hashes import Hashes

BATCH = 2**18  # characters; the arrays for so many stay in the processor's cache

_BASE = 0x9E3779B97F4A7C15  # odd, so that it has an inverse
GAP, DIGIT, UPPER, LOWER, IDEOGRAPH, FOLLOWER = range(6)  # a follower is a later byte of a wide letter

_WIDE = re.compile(r"[^\x00-\x7f]+")
_UNICODE_ESCAPE = re.compile(r"\\u(?!0000)([0-9a-fA-F]{4})")
_BLANK_ESCAPE = re.compile(r"\\u0000|(\\[nrt])")
# One sign of UTF-8, as a URL, quoted-printable mail or a program's literal escapes its bytes.
_BYTE_ESCAPES = re.compile(
    r"(?i)%[2-7][0-9a-f]|(%|=|\\x)(?:[cd][0-9a-f]|e[0-9a-f]\1[89ab][0-9a-f])\1[89ab][0-9a-f]"
)
_FOLDED_LINE = re.compile(r"=\r?\n")  # of quoted-printable mail
# Latin letters that Unicode does not split into a base and an accent.
_WHOLE_LETTERS = dict(zip("ßæœøłđðþı", ["ss", "ae", "oe", "o", "l", "d", "d", "th", "i"], strict=True))


def _class_of(byte: int) -> int:
    if byte > 127:  # from U+3000 on, scripts put no spaces between words
        return FOLLOWER if byte < 0xC0 else LOWER if byte < 0xE3 else IDEOGRAPH
    sign = chr(byte)
    return DIGIT if sign.isdigit() else UPPER if sign.isupper() else LOWER if sign.islower() else GAP


def _is_cut(before: int, after: int) -> bool:
    if GAP in (before, after) or after == IDEOGRAPH:
        return before != GAP or after != GAP
    if after == FOLLOWER:
        return False
    return (before == DIGIT) != (after == DIGIT) or (after == UPPER and before != UPPER)


_CLASSES = bytes(map(_class_of, range(256)))
_GAPS = bytes(byte for byte in range(256) if _CLASSES[byte] == GAP)
_LOWERED = bytes(range(256)).lower()
_CUTS = bytes(_is_cut(*divmod(pair, 8)) for pair in range(256))


@dataclass(frozen=True)
class Stretches:
    """Runs of letters, each as its hash and its size in bytes."""

    hashes: Hashes
    sizes: Positions

    def __getitem__(self, which: Flags | Positions) -> "Stretches":
        return Stretches(self.hashes[which], self.sizes[which])

    def __add__(self, following: "Stretches") -> "Stretches":
        shifts = _powers(_BASE, int(self.sizes.max(initial=0)).bit_length())[self.sizes]
        return Stretches(self.hashes + shifts * following.hashes, self.sizes + following.sizes)


class Letters:
    """Texts cut into pieces at punctuation, at changes of letter case, and between letters and digits.

    Pieces are numbered through all the texts. Those with nothing between them make up a word.
    """

    def __init__(self, texts: Values) -> None:
        data = joined(texts, b"\0")
        if data.count(0) > len(texts):  # decoded JSON and bytea can hold NULs of their own
            data = joined([text and text.replace("\0", " ") for text in texts], b"\0")
        self.data = b"\0" + _plain(data)
        classes = np.frombuffer(self.data.translate(_CLASSES), np.uint8)
        is_cut = np.frombuffer(bytearray(classes[:-1] * 8 + classes[1:]).translate(_CUTS), bool)
        if UPPER in classes:  # CVTomasz
            is_cut[:-1] |= (classes[1:-1] == UPPER) & (classes[2:] == LOWER)
        cuts = np.flatnonzero(is_cut) + 1
        begins = np.flatnonzero(classes[cuts])
        self.starts, self.ends = cuts[begins], cuts[begins + 1]  # of the pieces, in `data`
        self.classes = classes[self.starts]
        self.offsets = np.concatenate(([0], np.cumsum(self.ends - self.starts)))  # the same, in `letters`
        self.letters = self.data.translate(_LOWERED, _GAPS)
        # Text n has the pieces from bounds[n] up to bounds[n + 1].
        self.bounds = self.starts.searchsorted(np.flatnonzero(np.frombuffer(self.data, np.uint8) == 0))
        bits = len(self.letters).bit_length()
        self._inverses = _powers(pow(_BASE, -1, 2**64), bits)
        self._sums = np.zeros(len(self.letters) + 1, np.int64)
        terms = np.frombuffer(self.letters, np.uint8) * _powers(_BASE, bits)[: len(self.letters)]
        np.cumsum(terms, out=self._sums[1:])

    def __len__(self) -> int:
        return len(self.starts)

    def between(self, starts: Positions, ends: Positions) -> Stretches:
        """By places in `letters`."""
        return Stretches((self._sums[ends] - self._sums[starts]) * self._inverses[starts], ends - starts)

    def pieces(self, firsts: Positions, stops: Positions) -> Stretches:
        return self.between(self.offsets[firsts], self.offsets[stops])

    def wholes(self) -> Stretches:
        return self.pieces(self.bounds[:-1], self.bounds[1:])

    def runs(self, longest: int) -> Iterator[tuple[int, Stretches]]:
        """For each length up to `longest`, the run of so many pieces that starts at each piece."""
        sums, inverses = self._sums[self.offsets], self._inverses[self.offsets]
        for length in range(1, min(longest, len(self)) + 1):
            hashes = (sums[length:] - sums[:-length]) * inverses[:-length]
            yield length, Stretches(hashes, self.offsets[length:] - self.offsets[:-length])

    @cached_property
    def begins_word(self) -> Flags:
        """For each piece, and for the end of the last."""
        return np.concatenate(([True], self.starts[1:] > self.ends[:-1], [True]))[: len(self) + 1]

    @cached_property
    def words(self) -> Positions:
        """The first piece of each word, and the end of the last."""
        return np.flatnonzero(self.begins_word)

    @cached_property
    def text_of(self) -> Positions:
        """For each piece."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def digits_only(self, firsts: Positions, stops: Positions) -> Flags:
        return np.equal(self._lettered[firsts], self._lettered[stops])

    @cached_property
    def _lettered(self) -> Positions:
        return np.concatenate(([0], np.cumsum(self.classes != DIGIT)))


def batches(texts: Values) -> Iterator[tuple[int, Values]]:
    """The texts in parts of about BATCH characters, each with the index of its first."""
    if isinstance(texts, Packed):
        step = BATCH // texts.array.itemsize * 2
        for start in range(0, len(texts), step):
            yield start, Packed(texts.array[start : start + step], texts.null)
        return
    totals = np.cumsum([len(text or "") + 1 for text in texts]) // BATCH
    starts = np.flatnonzero(np.diff(totals, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], len(texts)], strict=False):
        yield start, texts[start:end]


@cache
def _powers(base: int, bits: int) -> NDArray[np.int64]:
    powers = np.full(2**bits, base, np.uint64)
    powers[0] = 1
    return np.cumprod(powers).view(np.int64)


def _plain(data: bytes) -> bytes:
    """Without escapes and accents. Latin letters keep their case."""
    if data.isascii() and not any(sign in data for sign in b"\\%&="):
        return data
    text = _UNICODE_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), data.decode())
    text = _BLANK_ESCAPE.sub(r"\1 ", text)  # the letter stays, for CORP\tomasz
    text = _FOLDED_LINE.sub("", text)
    for _ in range(2):  # what is stored escaped is often escaped again
        text = html.unescape(_BYTE_ESCAPES.sub(_unescaped, text))
    return _WIDE.sub(lambda run: "".join(map(_plain_sign, run[0])), text).encode()


def _unescaped(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub(r"[%=\\xX]", "", escapes[0])).decode(errors="replace")


@lru_cache(maxsize=2**14)
def _plain_sign(sign: str) -> str:
    parts = (part for part in unicodedata.normalize("NFKD", sign) if unicodedata.category(part) != "Mn")
    return "".join(map(_plain_letter, unicodedata.normalize("NFC", "".join(parts))))


def _plain_letter(sign: str) -> str:
    if latin := _WHOLE_LETTERS.get(sign.lower()):
        return latin.capitalize() if sign.isupper() else latin
    if sign.isascii():
        return sign
    return sign.casefold() if unicodedata.category(sign)[0] in "LMN" else " "
