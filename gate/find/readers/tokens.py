"""Scans JSON and its looser kin (NDJSON, Python repr, JavaScript) into values and the gaps between them.

Nothing here needs the text to be valid, which is why truncated and malformed JSON still gets its keys.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, compress, repeat
from operator import add, getitem, not_
from typing import NamedTuple

from gate.find.offsets import Offsets
from gate.find.places import NOWHERE, STRING, Place
from gate.find.readers.cells import Values

_KEY = rf"(?:{STRING}|[\w$.-]++(?!:[/:]))\s*+(?:=>|[:=])"
_NUMERIC_CALL = r"[\w.]++\((?:\d[\d, ]*+|'[\d.]++')\)"  # datetime.date(1984, 3, 9) is one value
_PUNCTUATION = rf"""[\s,:{{}}\[\]()]++|(?=[A-Za-z])(?!{_NUMERIC_CALL})(?:[\w.]++\(|[bu](?=["']))"""
_GAP = rf"(?>(?:{_PUNCTUATION}|{_KEY}(?=\s*+[\w.]*+[{{\[(]))*)(?:{_KEY}(?>(?:\s++|[bu](?=[\"']))*))?"
_WORD = r"[^\s,\"{}\[\]()]++"
_VALUE = rf"{STRING}|{_NUMERIC_CALL}|{_WORD}(?>(?: ++(?!\w++[:=]){_WORD})*)|"
_FIRST_WINDOW = 512  # most documents in a log or in code are short
_LARGEST_WINDOW = 128 * 1024
_WORTH_A_SHAPE = 2048  # characters that a document must have before a regex is compiled for its records
_MOST_FIELDS = 200


class Tokens:
    """Values, each with the gap before it, its place and its offset. A last gap has an empty value."""

    def __init__(self, start: int, root: Place) -> None:
        self.end, self.root = start, root
        self.gaps: list[str] = []
        self.places: list[Place] = []
        self.starts = Offsets()
        self.cells: dict[Place, Values] = {}
        self.distinct_gaps: set[str] = set()

    @property
    def place(self) -> Place:
        return self.places[-1] if self.places else self.root

    def floors(self, start: int = 0) -> list[int]:
        """For each gap from `start` on, the least depth that it passes."""
        before = chain(self.places[start - 1 : start] if start else [self.root], self.places[start:])
        return [place.floors.get(gap, 0) for place, gap in zip(before, self.gaps[start:], strict=False)]

    def last_start(self, depth: int) -> int:
        """Where the last object or array that starts at this depth does."""
        for at in range(len(self.gaps) - 1, 0, -1):
            if self.places[at - 1].floors[self.gaps[at]] <= depth:
                return self.starts[at]
        return self.starts[0]

    def add(self, gaps: list[str], values: list[str], places: list[Place]) -> None:
        lengths = map(add, map(len, values), map(len, [*gaps[1:], ""]))
        *starts, self.end = accumulate(lengths, initial=self.end + len(gaps[0]))
        self.gaps += gaps
        self.places += places
        self.starts.latest += starts
        self.distinct_gaps.update(gaps)
        self.cells |= {place: Values() for place in dict.fromkeys(places) if place not in self.cells}
        for value, place, start in zip(values, places, starts, strict=True):
            self.cells[place].add(value, start)

    def add_records(self, shape: "_Shape", records: list[re.Match[str]]) -> None:
        """A match has two groups for each place: one for the inside of a string, and one for a bare value."""
        self.gaps += shape.gaps * len(records)
        self.places += shape.places * len(records)
        self.end = records[-1].end()
        starts = []
        for at, place in enumerate(shape.places):
            string, bare = 2 * at + 1, 2 * at + 2
            _add_column(self.cells[place], records, string, bare)
            quotes = map((-1).__add__, _starts(records, string))
            starts.append(map(max, quotes, _starts(records, bare)))  # an unused group starts at -1
        self.starts.promise(chain.from_iterable(zip(*starts, strict=True)), len(records) * len(starts))


def _add_column(values: Values, records: list[re.Match[str]], string: int, bare: int) -> None:
    if records[0][bare] is None and all(bodies := _texts(records, string)):
        values.strings.extend(bodies, _starts(records, string))
        return
    if all(words := _texts(records, bare)):
        values.others.extend(words, _starts(records, bare))
        return
    values.others.extend(list(filter(None, words)), _starts(compress(records, words), bare))
    with_strings = list(compress(records, map(not_, words)))
    values.strings.extend(_texts(with_strings, string), _starts(with_strings, string))


def _texts(records: list[re.Match[str]], group: int) -> list[str]:
    return [record[group] for record in records]


def _starts(records: Iterable[re.Match[str]], group: int) -> Iterator[int]:
    return map(re.Match.start, records, repeat(group))


def scan(text: str, start: int, root: Place, *, is_last: bool) -> Tokens:
    """The documents at `start`. Their last place is NOWHERE, unless more of them is still to come."""
    tokens, size, shape = Tokens(start, root), _FIRST_WINDOW, None
    while tokens.place is not NOWHERE:
        if shape and shape.read(text, tokens):
            size = _FIRST_WINDOW  # only enough to get back in step
        reached, is_all = tokens.end, tokens.end + size >= len(text)
        _tokenise(text[tokens.end : tokens.end + size], tokens, is_all=is_all, is_last=is_all and is_last)
        if is_all:
            break
        shape = _Shape.find(tokens, shape) if tokens.end - start >= _WORTH_A_SHAPE else None
        size = size * 4 if tokens.end == reached else min(size * 4, _LARGEST_WINDOW)
    return tokens


def _tokenise(window: str, tokens: Tokens, *, is_all: bool, is_last: bool) -> None:
    parts = re.split(f"({_GAP})({_VALUE})", window)
    gaps, values = parts[1::3], parts[2::3]
    if len(gaps) > 1 and not values[-2]:  # the empty match at the very end
        del gaps[-1], values[-1]
    before, *places = accumulate(gaps, getitem, initial=tokens.place)
    # What was cut off at the window's edge may yet turn out to be a key, or the next document.
    count = len(gaps) if is_last else max(0, len(gaps) - 2)
    if places[-1] is NOWHERE:
        at = places.index(NOWHERE)
        before = places[at - 1] if at else before
        if at < count or (is_all and before.floors[gaps[at]] == 0):
            gaps[at], values[at], count = gaps[at][: before.turns[gaps[at]]], "", at + 1
    elif is_last and values[-1]:
        gaps, values, places, count = [*gaps, ""], [*values, ""], [*places, NOWHERE], count + 1
    elif is_last:
        places[-1] = NOWHERE
    if count:
        tokens.add(gaps[:count], values[:count], places[:count])


class _Shape(NamedTuple):
    """Records of one shape, read by one regex with their gaps spelt out: six times as fast."""

    gaps: list[str]
    places: list[Place]

    @classmethod
    def find(cls, tokens: Tokens, known: "_Shape | None") -> "_Shape | None":
        """The shape of the last four records, if they have one."""
        places = tokens.places
        backs = range(1, min(len(places) // 4, _MOST_FIELDS))
        width = next((back for back in backs if places[~back] is places[-1]), 0)
        gaps, record = tokens.gaps[-width:], places[-width:]
        if width < 2 or len(set(record)) < width or tokens.gaps[-4 * width :] != gaps * 4:
            return known
        return known if known and set(known.gaps) == set(gaps) else cls(gaps, record)

    def read(self, text: str, tokens: Tokens) -> bool:
        """Adds the records of this shape that come next. False if there are none."""
        if tokens.place not in self.places:
            return False
        turn = self.places.index(tokens.place) + 1
        shape = _Shape(self.gaps[turn:] + self.gaps[:turn], self.places[turn:] + self.places[:turn])
        has_escapes = text.find("\\", tokens.end) >= 0 and text.find('\\"', tokens.end) >= 0
        body = r'[^"\\\n]*+(?>(?:\\.[^"\\\n]*+)*)' if has_escapes else r'[^"]*+'
        value = rf'(?:"({body})"|([-+.0-9A-Za-z_]++))'
        # The second branch takes all that is left, so the first record of another shape ends the run.
        regex = rf"{value.join(map(re.escape, shape.gaps))}{value}(?=[,}}\]\r\n])|(?s:.*)"
        records = list(re.compile(regex).finditer(text, tokens.end))
        while records and not records[-1].lastindex:
            records.pop()
        # The last one is left over, so that a cut after it needs the offsets of no other.
        if len(records) > 1:
            tokens.add_records(shape, records[:-1])
        return len(records) > 1
