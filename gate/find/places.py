"""Paths in JSON and its kin, and where each gap between two values leads.

In `{"id": 7, "name": "Ann"}` the gaps are `{"id": `, `, "name": ` and `}`. Gaps repeat, so each place
remembers where each one leads, and following them is one lookup a value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from gate.errors import GateError
from gate.find.spellings import JSON_STRING

MAX_DEPTH = 256
HEADER_KEYS = frozenset(
    """
    columns cols headers header keys fields meta schema columnmetadata columninfo columnnames column_names
    colnames rowtype
    """.split()  # noqa: SIM905
)
ITEM = -1  # the key of every item in an array whose positions do not matter
STRAY = "\0"  # the key of a value whose own key was lost
ROW_CELL_KEYS = ("f", "Data", "row")  # BigQuery, Athena and Neo4j put a row's cells under these
_REMEMBERED_GAPS = 2000


def _string(quote: str) -> str:
    """A quote that no delimiter follows was left unescaped. A string never runs past its line."""
    body = rf"[^{quote}\\\n]*+"
    unescaped = rf"{quote}(?![ \t\r]*+(?:[,:}}\])\n]|=>|\Z)|\s++{quote})"
    return rf"{quote}{body}(?>(?:(?:\\.?|{unescaped}){body})*){quote}?"


STRING = _string('"') + "|" + _string("'")
STEP = rf"({STRING}|[\w$.-]++)\s*+(?:=>|[:=])|[,:{{}}\[\]()]"


class Place(dict[str, "Place"]):
    """A path in a document, such as rows[*].email. As a dict, it maps each gap to the place it leads to."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__
    __slots__ = ("children", "depth", "floors", "key", "keys_to_it", "parent", "turns")

    def __init__(self, parent: Place | None = None, key: str | int = "") -> None:
        self.parent, self.key = self if parent is None else parent, key
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.keys_to_it: tuple[str, ...] = () if parent is None else parent.keys_to_it
        self.keys_to_it += (key,) if isinstance(key, str) and key else ()
        self.children: dict[str | int, Place] = {}
        self.floors: dict[str, int] = {}  # by gap: the least depth passed on the way
        self.turns: dict[str, int] = {}  # by gap: how far into it that depth is reached
        if self.depth > MAX_DEPTH:
            raise GateError(f"output withheld: it is nested more than {MAX_DEPTH} levels deep")

    def __bool__(self) -> bool:
        return True

    def __missing__(self, gap: str) -> Place:
        place, floor, turn, is_keyed = self, self.depth, 0, False
        for step in re.finditer(STEP, gap):
            sign, at = step[0], step.start()
            if step[1]:
                place, is_keyed = place.parent.child(self.key_for(unquoted(step[1]))), True
            elif sign in "{[(":
                if sign == "{" and gap[at - 1 : at] == "\n" and isinstance(place.key, str) and not is_keyed:
                    place, floor, turn = place.root(), 0, at  # the line before was cut short
                place = place.child("" if sign == "{" else 0 if place.has_positions() else ITEM)
            elif sign in "}])":
                place, is_keyed = place.parent, False
                if place.depth < floor:
                    floor, turn = place.depth, at + 1
                if not place.depth and not gap[at + 1 :].lstrip().startswith("{" if sign == "}" else "["):
                    return self._leads(gap, NOWHERE, 0, at + 1)
            elif sign == ":":
                place = place.parent.child(STRAY)
            elif isinstance(place.key, int) and place.key != ITEM:
                place = place.parent.child(place.key + 1)
        if "\n" in gap and not gap.strip("}]) \t\r\n"):  # a value with no comma before it: other text
            return self._leads(gap, NOWHERE, floor, gap.rindex("\n") + 1)
        return self._leads(gap, place, floor, turn)

    def _leads(self, gap: str, place: Place, floor: int, turn: int) -> Place:
        self.floors[gap], self.turns[gap] = floor, turn
        if len(self) < _REMEMBERED_GAPS:
            self[gap] = place
        return place

    def child(self, key: str | int) -> Place:
        if key not in self.children:
            self.children[key] = type(self)(self, key)
        return self.children[key]

    def has_positions(self) -> bool:
        """Whether an array here is a row or a header."""
        if isinstance(self.key, int):
            return self.key == ITEM or str(self.parent.key).lower() in HEADER_KEYS
        return self.key.lower() in HEADER_KEYS or (self.key in ROW_CELL_KEYS and self.parent.key == ITEM)

    def path(self) -> Iterator[Place]:
        """From here up to, but without, the root."""
        place = self
        while place.depth:
            yield place
            place = place.parent

    def root(self) -> Place:
        return self.parent.root() if self.depth else self

    def below(self) -> Iterator[Place]:
        for child in self.children.values():
            yield child
            yield from child.below()

    def key_for(self, name: str) -> str:
        """Row numbers and ids as keys would each be a place of their own, without end."""
        return "" if name.isdigit() or re.fullmatch("[0-9a-fA-F-]{16,}", name) else name


class ExactPlace(Place):
    """For a policy's paths, which may name any key."""

    def key_for(self, name: str) -> str:
        return name


class _Nowhere(Place):
    """After the document's end."""

    def __missing__(self, gap: str) -> Place:
        return self


NOWHERE = _Nowhere()


def unquoted(token: str) -> str:
    return JSON_STRING.read([token[1:].removesuffix(token[0])])[0] if token[:1] in ('"', "'") else token
