"""Texts reduced to what every spelling of a name shares: its letters and digits, without case or accents."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from unicodedata import category, digit, normalize

import numpy as np
from numpy.typing import NDArray

from gate.mask.packed import Flags, Positions

Codes = NDArray[np.uint32]


class Sign(IntEnum):
    GAP = 0
    MARK = 1  # an accent or an invisible character, which neither counts nor ends a word
    LOWER = 2  # or of a script without case
    UPPER = 3
    DIGIT = 4
    UNSPACED = 5  # of a script without spaces, where a word may start at any character


_MOST_LETTERS = 3  # that one character stands for, as the ligature ffi does
ACCENTS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f"  # also Hebrew and Arabic vowels, which most text omits
_ACCENTS = re.compile(f"[{ACCENTS}]")
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]")
# Letters that Unicode does not take apart, as people type them without their own keyboard.
_TYPED = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h"}
)
# In a shape, these stand for a letter. All else in it is kept as it is.
_SMALL, _CAPITAL = "x", "X"


@lru_cache(maxsize=65536)
def _read(char: str) -> tuple[Sign, str]:
    """What a character is, and the letters that it counts as."""
    group = category(char)
    if group == "Cf" or _ACCENTS.match(char) or "\ufe00" <= char <= "\ufe0f":
        return Sign.MARK, ""
    if group == "Nd":
        return Sign.DIGIT, str(digit(char))
    if group[0] not in "LM" or char in "ʻʼ":
        return Sign.GAP, ""
    bare = normalize("NFC", _ACCENTS.sub("", normalize("NFKD", char.casefold())))
    letters = bare.casefold().translate(_TYPED).replace(" ", "")[:_MOST_LETTERS] or char
    if _UNSPACED.match(char):
        return Sign.UNSPACED, letters
    return Sign.UPPER if char.isupper() else Sign.LOWER, letters


def _shape_of(char: str) -> str:
    sign, letters = _read(char)
    if letters == char:
        return _SMALL
    return _CAPITAL if sign is Sign.UPPER and letters.upper() == char and len(letters) == 1 else char


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _read(chr(code))[1])


_FOLDING = _Folding()


def fold(text: str) -> str:
    """`Wiśniewski-Groß` gives `wisniewskigross`."""
    return text.translate(_FOLDING)


def is_unspaced(text: str) -> bool:
    return _UNSPACED.match(text) is not None


def unfold(letters: str, shape: str) -> str | None:
    """The value that has these letters and this shape, or None if the two differ in length."""
    pieces, size = _pieces(shape)
    if size != len(letters):
        return None
    cases = {_SMALL: letters, _CAPITAL: letters.upper()}
    return "".join([cases[piece[0]][part] if piece[0] in cases else piece for piece, part in pieces])


@lru_cache(maxsize=16384)
def _pieces(shape: str) -> tuple[list[tuple[str, slice]], int]:
    """The stretches of a shape, each with the letters that it stands for, and how many those are in all."""
    pieces: list[tuple[str, slice]] = []
    used = 0
    for piece in re.findall(f"{_SMALL}+|{_CAPITAL}+|[^{_SMALL}{_CAPITAL}]+", shape):
        part = slice(used, used := used + len(fold(piece)))
        pieces.append((piece, part))
    return pieces, used


class Letters:
    """The letters of many texts as one array. Positions count letters, unless they are called places."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._codes = _codes("\0".join([*texts, ""]))
        self._chars = (*range(128), *np.unique(self._codes[self._codes > 127]).tolist())
        signs, sizes, folded = _tables(self._chars)
        self._signs = signs.take(self._codes)
        if sizes.max() == 1:
            self.places: Positions = np.flatnonzero(self._signs >= Sign.LOWER)
            self.codes: Codes = folded[0].take(self._codes.take(self.places))
        else:
            self.places, nth = spread(sizes.take(self._codes).astype(np.intp))
            self.codes = folded[nth, self._codes.take(self.places)]
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        self.text_places: Positions = np.concatenate(([0], (lengths + 1).cumsum()))
        self.text_starts: Positions = np.searchsorted(self.places, self.text_places)  # and the last one's end

    def folded(self) -> str:
        return _text(self.codes)

    def shapes(self) -> list[str]:
        """Each text's capitals, accents and punctuation: `Xxx X'Xxxxx`. No text may hold a NUL."""
        table = np.zeros(self._chars[-1] + 1, np.uint32)
        table[list(self._chars)] = [ord(_shape_of(chr(code))) for code in self._chars]
        return _text(table.take(self._codes)).split("\0")[:-1]

    def word_starts(self) -> Positions:
        """A word starts after a gap, and where the case changes or digits begin or end: CV|Anna|Lee|2."""
        signs = self._signs.take(self.places)
        before, here = signs[:-1], signs[1:]
        capitalised = (before == Sign.UPPER) & (here == Sign.LOWER)
        starts: Flags = ((before != here) & ~capitalised) | (here == Sign.UNSPACED)
        starts[:-1] |= capitalised[1:]
        starts &= np.diff(self.places) > 0
        starts |= np.diff((self._signs == Sign.GAP).cumsum(dtype=np.int32).take(self.places)) > 0
        return np.flatnonzero(np.concatenate(([len(signs) > 0], starts)))

    def are(self, sign: Sign, positions: Positions) -> Flags:
        return np.equal(self._signs.take(self.places.take(positions)), sign)

    def precede_comma(self, positions: Positions) -> Flags:
        return np.equal(self._codes.take(self.places.take(positions) + 1), ord(","))

    def places_after(self, positions: Positions) -> Positions:
        """Where the text goes on after each of these letters and its accents."""
        places = self.places.take(positions) + 1
        while (marked := self._signs.take(places) == Sign.MARK).any():
            places += marked
        return places


def spread(counts: Positions) -> tuple[Positions, Positions]:
    """For the counts 2, 0, 1: the indexes 0, 0, 2 and the ordinals 0, 1, 0."""
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) - (counts.cumsum() - counts).take(which)


@lru_cache(maxsize=2)
def _tables(chars: tuple[int, ...]) -> tuple[NDArray[np.uint8], NDArray[np.uint8], Codes]:
    """By character code: its sign, how many letters it counts as, and each of those."""
    signs, sizes = np.zeros((2, chars[-1] + 1), np.uint8)
    folded = np.zeros((_MOST_LETTERS, chars[-1] + 1), np.uint32)
    rows = np.array(list(map(_row, chars)), np.uint32).T
    codes = list(chars)
    signs[codes], sizes[codes], folded[:, codes] = rows[0], rows[1], rows[2:]
    return signs, sizes, folded


@lru_cache(maxsize=65536)
def _row(code: int) -> tuple[int, ...]:
    sign, letters = _read(chr(code))
    return int(sign), len(letters), *map(ord, letters.ljust(_MOST_LETTERS, "\0"))


def _codes(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _text(codes: Codes) -> str:
    return codes.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")
