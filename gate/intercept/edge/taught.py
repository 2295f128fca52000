"""Hides what the taps of one line have found, down to single words and pieces of them.

This is far stricter than the search for repeats elsewhere. It can be, since it lasts for one line, whose
output is known to come from those very values.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.intercept.edge.lesson import Lesson, words, words_at
from gate.intercept.encoded import encoded_runs
from gate.redact.placeholders import Placeholders
from gate.redact.summary import Summary

ENCODED, UNKNOWN = "encoded", "unknown"
REASON = "found earlier in this line"

_LONGEST_PHRASE = 12  # words; a longer value is hidden word by word
# A number of up to so many digits is not learnt: a count that happens to equal an age is still the answer.
_LONGEST_COUNT = {"counted": 9, "handed": 3}
_SHORTEST_PIECE, _SHORTEST_NUMBER = 3, 4  # anything shorter is a piece of almost any value
_SEARCH_BUDGET = 2 * 10**9  # characters searched for pieces, about a second's work
_LONE_LETTERS = re.compile(r"(?<![^\W_])[^\W_](?:[\W_]{1,8}[^\W_](?![^\W_])){3,}")
_MOST_LETTERS = 1000  # of such a run that are searched
_INSIDE_A_VALUE = re.compile(r"[ .@'’_+-]{0,2}")

Word = tuple[str, int, int]


class Span(NamedTuple):
    start: int
    end: int
    type: str
    value: str | None = None  # if it is one whole value, which then gets its usual placeholder


class Taught:
    def __init__(self, placeholders: Placeholders, summary: Summary) -> None:
        self._placeholders, self._summary = placeholders, summary
        self._lines: dict[str, str] = {}  # as a tool printed them, and redacted
        self._values: dict[str, tuple[str, str]] = {}  # by their words: the type and the spelling
        self._parts: dict[str, str] = {}  # each word of a value, with its type
        self._encoded: set[str] = set()  # an encoder's words, which are hidden however short they are
        self._clear: set[str] = set()
        self._unspaced: list[str] = []  # the values that a command may cut in pieces or run together
        self._searched = 0
        self._is_partial = False

    def learn(self, lesson: Lesson) -> None:
        if lesson.shape == ENCODED and self._has_nothing_to_hide:
            return  # nothing personal has gone into the encoder
        self._lines.update(lesson.lines)
        self._clear.update(lesson.clear)
        self._is_partial |= lesson.is_partial
        for warning in lesson.warnings:
            self._summary.warn(warning)
        for type, values in lesson.values:
            for value in values:
                self._learn_value(type, value, lesson)

    def hide(self, text: str) -> str:
        if self._has_nothing_to_hide:
            return text
        for run, decoded in encoded_runs(text):
            if any(self._type_alone(word) for word in words(decoded) if len(word) >= _SHORTEST_PIECE):
                text = text.replace(run, self._placeholder(ENCODED, run))
        if self._unspaced:
            text = _LONE_LETTERS.sub(self._unless_spelt_out, text)
        return "\n".join(map(self._line, text.split("\n")))

    @property
    def _has_nothing_to_hide(self) -> bool:
        return not self._parts and not self._is_partial

    def _learn_value(self, type: str, value: str, lesson: Lesson) -> None:
        longest_count = _LONGEST_COUNT.get(lesson.shape, 0)
        parts = [word for word in words(value) if not word.isdigit() or len(word) > longest_count]
        if not parts:
            return
        self._values.setdefault(" ".join(parts), (type, value))
        if type == ENCODED:
            self._encoded.update(parts)
        if type == "name":
            self._parts.update(dict.fromkeys(parts, type))
        else:
            for word in parts:
                self._parts.setdefault(word, type)
        if lesson.shape in ("cut", ENCODED):
            self._unspaced.append("".join(parts))

    def _unless_spelt_out(self, run: re.Match[str]) -> str:
        letters = words(run[0])[:_MOST_LETTERS]
        pieces = re.findall(
            r"\D{4,}|\d{5,}", "".join(letters)
        )  # fewer digits are as likely a column of counts
        if self._clear.issuperset(letters) or not any(map(self._is_made_of_values, pieces)):
            return run[0]
        return self._placeholder(ENCODED, run[0])

    def _line(self, line: str) -> str:
        if (redacted := self._lines.get(line)) is not None:
            for type in self._placeholders.types_in(redacted):
                self._summary.count("", REASON, type, 1)
            return redacted
        pieces, done = [], 0
        for start, end, type, value in _joined(self._spans(line), line):
            pieces += [line[done : max(start, done)], self._placeholder(type, value or line[start:end])]
            done = end
        return "".join(pieces) + line[done:]

    def _spans(self, line: str) -> Iterator[Span]:
        found, at = words_at(self._placeholders.blank_out(line)), 0
        while at < len(found):
            word, start, end = found[at]
            if phrase := word in self._parts and self._phrase(found[at : at + _LONGEST_PHRASE]):
                type, value = self._values[" ".join(word for word, _, _ in phrase)]
                yield Span(*_with_its_signs(value, line, start, phrase[-1][2]), type, value)
                at += len(phrase)
                continue
            if alone := self._type_alone(word):
                yield Span(start, end, alone)
            at += 1

    def _phrase(self, found: Sequence[Word]) -> Sequence[Word]:
        """The most of these words, from the first, that make up a value."""
        run = next((at for at, (word, _, _) in enumerate(found) if word not in self._parts), len(found))
        for length in range(run, 0, -1):
            if " ".join(word for word, _, _ in found[:length]) in self._values:
                return found[:length]
        return []

    def _type_alone(self, word: str) -> str | None:
        if self._is_personal(word):
            return self._parts[word]
        if word in self._clear or len(word) < (_SHORTEST_NUMBER if word.isdigit() else _SHORTEST_PIECE):
            return None
        return UNKNOWN if self._is_partial or self._is_made_of_values(word) else None

    def _is_personal(self, word: str) -> bool:
        """A word that the tool also printed in the clear stays, such as a house number that is an id."""
        type = self._parts.get(word)
        if type is None or word in self._encoded:
            return type is not None
        if type == "name":
            return len(word) > 1 or not word.isascii()  # a lone letter is as likely a key or an option
        if word.isdigit():  # a short one is as likely a count or a line's number
            shortest = 2 if self._unspaced else _SHORTEST_NUMBER
        else:
            shortest = _SHORTEST_PIECE if word.isascii() else 1
        return len(word) >= shortest and word not in self._clear

    def _is_made_of_values(self, word: str) -> bool:
        """For a word that no tool printed: whether it is a piece of a value, or has one inside."""
        if not self._unspaced:
            return False
        if len(self._unspaced) > 1:
            self._unspaced = ["\n".join(self._unspaced)]
        self._searched += len(self._unspaced[0])
        if self._searched > _SEARCH_BUDGET or word in self._unspaced[0]:
            return True
        return any(map(self._is_personal, self._parts.keys() & _insides(word)))

    def _placeholder(self, type: str, value: str) -> str:
        self._summary.count("", REASON, type, 1)
        if type == ENCODED:
            self._summary.warn("encoded output was withheld, because personal data went into it")
        return self._placeholders.make(type, value)


def _insides(word: str, longest: int = 40) -> Iterator[str]:
    for start in range(len(word)):
        ends = range(start + _SHORTEST_NUMBER, min(len(word), start + longest) + 1)
        yield from (word[start:end] for end in ends)


def _with_its_signs(value: str, line: str, start: int, end: int) -> tuple[int, int]:
    """The span of a value's words, widened to take in its own `+(` or `==`."""
    spans = words_at(value)
    before, after = value[: spans[0][1]], value[spans[-1][2] :]
    start -= len(before) if line.endswith(before, 0, start) else 0
    end += len(after) if line.startswith(after, end) else 0
    return start, end


def _joined(spans: Iterator[Span], line: str) -> list[Span]:
    """Neighbouring words of one value get one placeholder, and so does a line of an encoder's."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        are_parts = (
            last and not (last.value or span.value) and _INSIDE_A_VALUE.fullmatch(line, last.end, span.start)
        )
        if last and (are_parts or last.type == span.type == ENCODED):
            joined[-1] = Span(last.start, span.end, last.type)
        else:
            joined.append(span)
    return joined
