"""What a tap has learnt about a stretch of its tool's output, and the words that it is told in."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from gate.intercept.edge.channel import Shape

# An escaped letter is part of its word. An escaped space or line break ends it.
_WORD = re.compile(r"\\[nrt]|%[0-7][0-9A-F]|((?:[^\W_]++|\\u[0-9a-fA-F]{4}|%[89A-F][0-9A-F])++)")
_ESCAPED_LETTER = re.compile(r"\\u([0-9a-fA-F]{4})")


class Lesson(NamedTuple):
    shape: Shape
    values: list[tuple[str, list[str]]]  # the personal ones, by type
    twins: dict[str, str]  # lines that hold some, each with its redacted form
    clear: set[str]  # the words that redaction left
    warnings: list[str]
    is_partial: bool = False  # there were more values than an edge can hold


def words_at(text: str) -> list[tuple[str, int, int]]:
    return [(_folded(found[1]), *found.span()) for found in _WORD.finditer(text) if found[1]]


def words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text) if word]


def distinct_words(text: str) -> set[str]:
    return set(map(_folded, set(_WORD.findall(text)) - {""}))


def _folded(word: str) -> str:
    if not word.isalnum():
        word = _ESCAPED_LETTER.sub(lambda escape: chr(int(escape[1], 16)), unquote(word))
    return word.casefold()
