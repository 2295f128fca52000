"""Reads JSON and its looser kin (NDJSON, Python repr, JavaScript) without losing a character.

Text is cut into values and the gaps between them: `{"id": ` `7` `, "name": ` `"Ann"` `}`. Gaps repeat, so
each place in the document remembers where each gap leads, and following them is one lookup a value.
Nothing here needs the text to be valid, which is why truncated and malformed JSON still gets its keys.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from operator import getitem

from gate.errors import GateError
from gate.redact.source import BLOCK, Source

MAX_DEPTH = 256
MAX_HELD_VALUES = 5_000_000
HEADER_KEYS = frozenset(
    """
    columns cols headers header keys fields meta schema columnmetadata columninfo columnnames column_names
    colnames rowtype
    """.split()  # noqa: SIM905
)
ITEM = -1  # the key of every item in an array whose positions do not matter
STRAY = "\0"  # the key of a value whose own key was lost
_ROW_CELL_KEYS = ("f", "Data", "row")  # BigQuery, Athena and Neo4j put a row's cells under these
_REMEMBERED_GAPS = 2000


def _string(quote: str) -> str:
    """A quote that no delimiter follows was left unescaped. A string never runs past its line."""
    body = rf"[^{quote}\\\n]*+"
    return (
        rf"{quote}{body}(?>(?:(?:\\.?|{quote}(?![ \t\r]*+(?:[,:}}\])\n]|=>|\Z)|\s++{quote})){body})*){quote}?"
    )


_STRING = _string('"') + "|" + _string("'")
_KEY = rf"(?:{_STRING}|[\w$.-]++(?!:[/:]))\s*+(?:=>|[:=])"
_NUMERIC_CALL = r"[\w.]++\((?:\d[\d, ]*+|'[\d.]++')\)"  # datetime.date(1984, 3, 9) is one value
_PUNCTUATION = rf"""[\s,:{{}}\[\]()]++|(?=[A-Za-z])(?!{_NUMERIC_CALL})(?:[\w.]++\(|[bu](?=["']))"""
_GAP = rf"(?>(?:{_PUNCTUATION}|{_KEY}(?=\s*+[\w.]*+[{{\[(]))*)(?:{_KEY}(?>(?:\s++|[bu](?=[\"']))*))?"
_WORD = r"[^\s,\"{}\[\]()]++"
_VALUE = rf"{_STRING}|{_NUMERIC_CALL}|{_WORD}(?>(?: ++(?!\w++[:=]){_WORD})*)|"
_STEP = rf"({_STRING}|[\w$.-]++)\s*+(?:=>|[:=])|[,:{{}}\[\]()]"


class Place(dict[str, "Place"]):
    """A path in a document, such as rows[*].email. As a dict, it maps each gap to the place it leads to."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__
    __slots__ = ("children", "depth", "floors", "key", "parent", "root", "stops")

    def __init__(self, parent: Place | None, key: str | int) -> None:
        self.parent, self.key = self if parent is None else parent, key
        self.root: Root = parent.root if parent is not None else self  # type: ignore[assignment]
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.children: dict[str | int, Place] = {}
        self.floors: dict[str, int] = {}  # by gap: the least depth passed on the way
        self.stops: dict[str, int] = {}  # by gap: how far into it the document ends
        if self.depth > MAX_DEPTH:
            raise GateError(f"output withheld: it is nested more than {MAX_DEPTH} levels deep")

    def __missing__(self, gap: str) -> Place:
        place, floor, keyed = self, self.depth, False
        for step in _steps()(gap):
            sign, at = step[0], step.start()
            if step[1]:
                place, keyed = place.parent.child(self.root.key_name(step[1])), True
            elif sign in "{[(":
                if sign == "{" and gap[at - 1 : at] == "\n" and isinstance(place.key, str) and not keyed:
                    place, floor = self.root, 0  # the line before was cut short
                self.root.several |= place is self.root and self is not self.root
                if sign == "(":
                    self.root.loose = True
                    self.root.classes.update(re.findall(r"\w+$", gap[max(0, at - 40) : at]))
                place = place.child("" if sign == "{" else 0 if place.has_positions() else ITEM)
            elif sign in "}])":
                place, keyed = place.parent, False
                floor = min(floor, place.depth)
                if place is self.root and not gap[at + 1 :].lstrip().startswith("{" if sign == "}" else "["):
                    return self._lead(gap, NOWHERE, floor, at + 1)
            elif sign == ":":
                place = place.parent.child(STRAY)
            elif isinstance(place.key, int) and place.key != ITEM:
                place = place.parent.child(place.key + 1)
        if "\n" in gap and not gap.strip("}]) \t\r\n"):  # a value with no comma before it: other text
            return self._lead(gap, NOWHERE, floor, gap.rindex("\n") + 1)
        return self._lead(gap, place, floor)

    def _lead(self, gap: str, place: Place, floor: int, stop: int = 0) -> Place:
        self.floors[gap] = floor
        if place is NOWHERE:
            self.stops[gap] = stop
        if len(self) < _REMEMBERED_GAPS:
            self[gap] = place
        return place

    def child(self, key: str | int) -> Place:
        if key not in self.children:
            self.children[key] = Place(self, key)
        return self.children[key]

    def has_positions(self) -> bool:
        """Whether an array here is a row or a header."""
        if isinstance(self.key, int):
            return self.key == ITEM or str(self.parent.key).lower() in HEADER_KEYS
        return self.key.lower() in HEADER_KEYS or (self.key in _ROW_CELL_KEYS and self.parent.key == ITEM)

    def path(self) -> Iterator[Place]:
        """From here up to, but without, the root."""
        place = self
        while place.depth:
            yield place
            place = place.parent


class Root(Place):
    def __init__(self) -> None:
        super().__init__(None, "")
        self.several = False  # more than one document
        self.loose = False  # not JSON, so a value may have been cut where JSON would have quoted it
        self.classes: set[str] = set()  # of Python's reprs: User(...)

    def key_name(self, token: str) -> str:
        self.loose |= token[0] != '"'
        name = unquote(token)
        # Row numbers and ids as keys would each be a place of their own, without end.
        return "" if name.isdigit() or re.fullmatch("[0-9a-fA-F-]{16,}", name) else name


class _Nowhere(Place):
    def __missing__(self, gap: str) -> Place:
        return self


NOWHERE = _Nowhere(None, "")


class Tokens:
    """Values, each with the gap before it and its place. A document's last gap has an empty value."""

    def __init__(self) -> None:
        self.gaps: list[str] = []
        self.values: list[str] = []
        self.places: list[Place] = []
        self.period = 0  # if not 0, gaps and places repeat with it

    def extend(self, other: Tokens) -> None:
        self.period = 0 if self.values else other.period
        self.gaps += other.gaps
        self.values += other.values
        self.places += other.places
        if len(self.values) > MAX_HELD_VALUES:
            raise GateError(
                f"output withheld: over {MAX_HELD_VALUES:,} values came before their column names"
            )

    def columns(self) -> dict[Place, Sequence[int]]:
        if self.period:
            return {self.places[at]: range(at, len(self.places), self.period) for at in range(self.period)}
        columns: dict[Place, list[int]] = {place: [] for place in dict.fromkeys(self.places)}
        for at, place in enumerate(self.places):
            columns[place].append(at)
        return {place: indexes for place, indexes in columns.items() if place is not NOWHERE}

    def text(self, start: int = 0, stop: int | None = None) -> str:
        gaps = self.gaps[start:stop]
        pieces = gaps * 2
        pieces[::2], pieces[1::2] = gaps, self.values[start:stop]
        return "".join(pieces)


def read(source: Source, root: Root) -> Iterator[Tokens]:
    """The documents at the source's position, a slice at a time. The last slice ends at NOWHERE."""
    place: Place = root
    size, record = 512, None
    while True:
        if record and (tokens := record.read(source, place)):
            yield tokens
            continue
        window = source.text[source.pos : source.pos + size]
        is_all = source.pos + size >= len(source.text)
        tokens = _tokenise(window, place, is_all=is_all, is_last=is_all and source.ended)
        if not tokens.values:
            size = size if is_all and source.fill(whole_lines=True) else size * 4
            continue
        source.pos += sum(map(len, tokens.gaps)) + sum(map(len, tokens.values))
        place = tokens.places[-1]
        if place is NOWHERE:
            yield tokens
            return
        if record and record.used:
            size, record.used = max(512, 2 * record.size), False  # only enough to get back in step
        else:
            record = _Record.find(tokens, record) if size >= 8192 else None
            size = min(size * 4, BLOCK)
        yield tokens


def _tokenise(window: str, place: Place, *, is_all: bool, is_last: bool) -> Tokens:
    parts = _splitter()(window)
    tokens = Tokens()
    gaps, values = tokens.gaps, tokens.values = parts[1::3], parts[2::3]
    if len(gaps) > 1 and not values[-2]:  # the empty match at the very end
        del gaps[-1], values[-1]
    places = tokens.places = list(accumulate(gaps, getitem, initial=place))[1:]
    count = len(gaps)
    if places[-1] is NOWHERE:
        at = places.index(NOWHERE)
        before = places[at - 1] if at else place
        # What was cut off at the window's edge may yet turn out to be a key, or the next document.
        if is_last or at < count - 2 or (is_all and before.floors[gaps[at]] == 0):
            gaps[at], values[at] = gaps[at][: before.stops[gaps[at]]], ""
            del gaps[at + 1 :], values[at + 1 :], places[at + 1 :]
            return tokens
    if is_last:
        places[-1] = NOWHERE
    else:
        del gaps[-2:], values[-2:], places[-2:]
    return tokens


class _Record:
    """Records of one shape, read by one regex with their gaps spelt out: six times as fast."""

    def __init__(self, gaps: list[str], places: list[Place], size: int) -> None:
        self.gaps, self.places, self.size, self.used = gaps, places, size, False

    @classmethod
    def find(cls, tokens: Tokens, known: _Record | None) -> _Record | None:
        places = tokens.places
        period = next(
            (back for back in range(1, min(len(places) // 4, 200)) if places[~back] is places[-1]), 0
        )
        gaps, cycle = tokens.gaps[-period:], places[-period:]
        if period < 2 or len(set(cycle)) < period or tokens.gaps[-4 * period :] != gaps * 4:
            return known
        if known and set(known.gaps) == set(gaps):
            return known
        return cls(gaps, cycle, sum(map(len, gaps + tokens.values[-period:])))

    def read(self, source: Source, place: Place) -> Tokens | None:
        if place not in self.places:
            return None
        turn = self.places.index(place) + 1
        gaps, places = self.gaps[turn:] + self.gaps[:turn], self.places[turn:] + self.places[:turn]
        window = source.text[source.pos : source.pos + BLOCK]
        string = r'"[^"\\]*+(?>(?:\\.[^"\\]*+)*)"' if '\\"' in window else r'"[^"]*+"'
        value = rf"({string}|[-+.\w]++)"
        # The second branch takes all that is left, so the first record of another shape ends the run.
        parts = re.split(rf"{value.join(map(re.escape, gaps))}{value}(?=[,}}\]\r\n])|((?s:.+))", window)
        stride = len(gaps) + 2
        rest = parts[-2] or "" if len(parts) > 1 else ""
        del parts[-1 - stride * bool(rest) :]
        if not parts:
            return None
        del parts[::stride], parts[stride - 2 :: stride - 1]
        tokens, count = Tokens(), len(parts) // len(gaps)
        tokens.gaps, tokens.values, tokens.places, tokens.period = (
            gaps * count,
            parts,
            places * count,
            len(gaps),
        )
        source.pos += len(window) - len(rest)
        self.used = True
        return tokens


def unquote(token: str) -> str:
    quote = token[:1]
    if quote not in ('"', "'"):
        return token
    body = token[1:].removesuffix(quote)
    if "\\" not in body:
        return body
    try:
        return str(json.loads(f'"{body}"', strict=False))
    except ValueError:
        return re.sub(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[nrt\\'\"/])", _unescaped, body)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[1:] else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)


@cache
def _splitter() -> Callable[[str], list[str]]:
    return re.compile(f"({_GAP})({_VALUE})").split


@cache
def _steps() -> Callable[[str], Iterator[re.Match[str]]]:
    return re.compile(_STEP).finditer
