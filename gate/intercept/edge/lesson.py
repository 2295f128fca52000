"""What a tap has learnt about a stretch of its tool's output, and the words that it is told in."""

import re
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple
from unicodedata import combining, normalize
from urllib.parse import unquote

from gate.intercept.edge.channel import Shape

# A letter beyond ASCII as JSON, a URL, Python's bytes or C writes it. It is part of its word.
_ESCAPED_LETTER = r"\\u[0-9a-fA-F]{4}|%[89A-F][0-9A-F]|\\x[89a-f][0-9a-f]|\\[23][0-7]{2}|[\u0300-\u036f]"
_ESCAPED_GAP = r"\\[nrt]|%[0-7][0-9A-F]"
_WORD = re.compile(rf"{_ESCAPED_GAP}|((?>(?:[^\W_]++|{_ESCAPED_LETTER})+))")


class Lesson(NamedTuple):
    shape: Shape
    values: Sequence[tuple[str, list[str]]] = ()  # the personal ones, by type
    lines: Mapping[str, str] = {}  # those that hold some, each with its redacted form
    clear: Set[str] = frozenset()  # the words that redaction left
    warnings: Sequence[str] = ()
    is_partial: bool = False  # there are, or will be, values that the edge is not told of


def words_at(text: str) -> list[tuple[str, int, int]]:
    return [(_folded(found[1]), *found.span()) for found in _WORD.finditer(text) if found[1]]


def words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text) if word]


def distinct_words(text: str) -> set[str]:
    return set(map(_folded, set(_WORD.findall(text)) - {""}))


def _folded(word: str) -> str:
    """Without escapes, accents or capitals."""
    if not word.isalnum():
        word = unquote(re.sub(_ESCAPED_LETTER, _unescaped, word))
    if not word.isascii():
        word = "".join(sign for sign in normalize("NFKD", word) if not combining(sign)) or word
    return word.casefold()


def _unescaped(escape: re.Match[str]) -> str:
    """A byte comes out as in a URL, since several make one letter."""
    text = escape[0]
    if not text.startswith("\\"):
        return text
    if text[1] == "u":
        return chr(int(text[2:], 16))
    return f"%{text[2:]}" if text[1] == "x" else f"%{int(text[1:], 8):x}"
