"""Texts reduced to what every spelling of a name shares: its letters and digits, without case or accents."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache
from unicodedata import category, digit, normalize

import numpy as np
from numpy.typing import NDArray

from gate.mask.packed import Flags, Positions

Codes = NDArray[np.uint8] | NDArray[np.uint32]
Signs = NDArray[np.uint8]


class Sign(IntEnum):
    GAP = 0
    MARK = 1  # an accent or an invisible character, which neither counts nor ends a word
    LOWER = 2  # or of a script without case
    UPPER = 3
    DIGIT = 4
    UNSPACED = 5  # of a script without spaces, where a word may start at any character


_ACCENTS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u065f]")  # with Hebrew and Arabic vowels
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]")
# Letters that Unicode does not take apart, as people type them without their own keyboard.
_TYPED = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h"}
)
# In a shape, these stand for a letter. All else in it is kept as it is.
_SMALL, _CAPITAL = "x", "X"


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
    letters = bare.casefold().translate(_TYPED).replace(" ", "") or char
    if _UNSPACED.match(char):
        return Sign.UNSPACED, letters
    return Sign.UPPER if char.isupper() else Sign.LOWER, letters


def _shape_of(char: str) -> str:
    sign, letters = _read(char)
    if letters == char:
        return _SMALL
    return _CAPITAL if sign is Sign.UPPER and letters.upper() == char and len(letters) == 1 else char


class _Table(dict[int, str | None]):
    """For str.translate. It is filled as characters are met."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str | None:
        return self.setdefault(code, self._translate(chr(code)) or None)


_FOLDING = _Table(lambda char: _read(char)[1])
_SIGNS = _Table(lambda char: chr(_read(char)[0]))
_SIZES = _Table(lambda char: chr(len(_read(char)[1])))
_SHAPES = _Table(_shape_of)
_SPACING = _Table(lambda char: " " if _read(char)[0] is Sign.GAP else char)


def fold(text: str) -> str:
    """`Wiśniewski-Groß` gives `wisniewskigross`."""
    return text.translate(_FOLDING)


def whole_words(text: str) -> list[str]:
    """Python's own idea of a word would break at the vowel signs of many scripts."""
    return text.translate(_SPACING).split()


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
        self._joined = "\0".join([*texts, ""])
        self._signs, self.places, self.codes = (_read_ascii if self._joined.isascii() else _read_any)(
            self._joined
        )
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        self.text_places: Positions = np.concatenate(([0], (lengths + 1).cumsum()))
        self.text_starts: Positions = np.searchsorted(self.places, self.text_places)  # and the last one's end

    def folded(self) -> str:
        return self._joined.translate(_FOLDING)

    def shapes(self) -> list[str]:
        """Each text's capitals, accents and punctuation: `Xxx X'Xxxxx`. No text may hold a NUL."""
        return self._joined.translate(_SHAPES).split("\0")[:-1]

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
        chars = np.frombuffer(self._joined.encode("ascii", "replace"), np.uint8)
        return np.equal(chars.take(self.places.take(positions) + 1), ord(","))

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


def _read_ascii(text: str) -> tuple[Signs, Positions, Codes]:
    """What `_read_any` gives, several times as fast."""
    signs = np.frombuffer(text.translate(_SIGNS).encode(), np.uint8)
    return signs, np.flatnonzero(signs >= Sign.LOWER), np.frombuffer(fold(text).encode(), np.uint8)


def _read_any(text: str) -> tuple[Signs, Positions, Codes]:
    """Each character's sign, and each letter's place and code."""
    signs = np.frombuffer(text.translate(_SIGNS).encode(), np.uint8)
    sizes = np.frombuffer(text.translate(_SIZES).encode(), np.uint8)
    return signs, np.repeat(np.arange(len(text)), sizes), np.frombuffer(fold(text).encode("utf-32-le"), "<u4")
