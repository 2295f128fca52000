"""Names the JSON values that their key does not: by a column list, a first row, or a label beside them."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from gate.detect.names import classify
from gate.redact.documents.tokens import HEADER_KEYS, ITEM, NOWHERE, Place, Tokens, unquote
from gate.redact.fields import LABEL_NAMES, VALUE_NAMES, label_role

_ROW_KEYS = ("rows", "records", "results", "data", "data_array")
_COLUMN_NAME_KEYS = ("0", "name", "label", "title", "field", "column", "column_name", "columnname")
_ENVELOPE_KEYS = ("manifest", "schema", "meta", "metadata", "resultsetmetadata")


class Link(NamedTuple):
    """Ties labels to the values that they name: the same slot, in the same instance of the holder."""

    holder: Place
    slot: int | str


def position(place: Place) -> Place | None:
    """The cell of a row or header that `place` is in."""
    cells = [step for step in place.path() if isinstance(step.key, int) and step.key != ITEM]
    return cells[-1] if cells else None


class Labels:
    def __init__(self) -> None:
        self._names: dict[Link, dict[int, list[str]]] = {}  # by instance; 0 is the one left open
        self._headers: dict[Place, set[Link]] = {}
        self._last: Place = NOWHERE

    def read(self, tokens: Tokens, columns: dict[Place, Sequence[int]]) -> dict[int, list[str]] | None:
        """The names of values, by index. None if some rows' column names may be yet to come."""
        labels = [(link, place) for place in columns for link in self._gives(place)]
        takers = [(link, place) for place in columns for link in self._takes(place)]
        is_open = tokens.places[-1] is not NOWHERE
        if is_open and any(self._awaits_header(place) for place in columns):
            return None
        starts = self._starts(tokens, {link.holder for link, _ in labels + takers} | self._holders())
        found = {link: dict(instances) for link, instances in self._names.items()}
        for link, place in labels:
            instances = found.setdefault(link, {})
            for at in columns[place]:
                instance, name = bisect_right(starts[link.holder], at), unquote(tokens.values[at])
                if link.slot == "value":
                    instances[instance] = [*instances.get(instance, ()), name]
                else:
                    instances.setdefault(instance, [name])
        names: dict[int, list[str]] = {}
        for link, place in takers:
            instances, bounds = found.get(link, {}), starts[link.holder]
            for at in columns[place]:
                if given := instances.get(bisect_right(bounds, at)):
                    names[at] = names[at] + given if at in names else given
                elif is_open and link.slot == "value" and bounds and at >= bounds[-1]:
                    return None
        self._last = tokens.places[-1]
        self._names = {
            link: {0: instances[last]}
            for link, instances in found.items()
            if is_open and (last := len(starts[link.holder])) in instances
        }
        # A heading is not a value of its own column.
        return {at: given for at, given in names.items() if not _is_heading(tokens.values[at], given)}

    def is_header(self, place: Place) -> bool:
        cell = position(place)
        return cell is not None and str(cell.parent.key).lower() in HEADER_KEYS

    def _holders(self) -> set[Place]:
        return {link.holder for link in self._names}

    def _starts(self, tokens: Tokens, holders: set[Place]) -> dict[Place, list[int]]:
        """For each holder, the indexes at which another object or array can start at its depth."""
        if not holders:
            return {}
        before = [self._last, *tokens.places]
        floors = [place.floors.get(gap, 0) for place, gap in zip(before, tokens.gaps, strict=False)]
        depths = {holder.depth for holder in holders}
        starts = {depth: [at for at, floor in enumerate(floors) if floor <= depth] for depth in depths}
        return {holder: starts[holder.depth] for holder in holders}

    def _gives(self, place: Place) -> list[Link]:
        links = []
        if isinstance(place.key, str) and label_role(place.key) in LABEL_NAMES and _has_value(place.parent):
            links.append(Link(place.parent, "value"))
        if place.key == 0 and self._is_pair(place):
            links.append(Link(place.parent, "pair"))
        cell = position(place)
        if cell is None:
            return links
        if self.is_header(place):
            if place is cell or (place.parent is cell and str(place.key).lower() in _COLUMN_NAME_KEYS):
                holder = cell.parent.parent
                while str(holder.key).lower() in _ENVELOPE_KEYS:
                    holder = holder.parent
                links.append(Link(holder, cell.key))
                self._headers.setdefault(holder, set()).add(links[-1])
        elif place is cell and self._header_above(cell) is None:
            links.append(Link(cell.parent.parent, cell.key))  # the first row may be the header
        return links

    def _takes(self, place: Place) -> list[Link]:
        links = [
            Link(step.parent, "value")
            for step in place.path()
            if isinstance(step.key, str) and label_role(step.key) in VALUE_NAMES and _has_label(step.parent)
        ]
        links += [Link(step.parent, "pair") for step in place.path() if step.key == 1 and self._is_pair(step)]
        cell = position(place)
        if cell is None or self.is_header(place):
            return links
        if (holder := self._header_above(cell)) is not None:
            return [*links, Link(holder, cell.key)]
        return [*links, Link(cell.parent.parent, cell.key)]

    def _is_pair(self, item: Place) -> bool:
        """Whether it is in a list of two, such as ["surname", "Li"], that no header explains."""
        if len(item.parent.children) != 2 or not isinstance(item.parent.key, int):
            return False
        return item.parent.parent.key == "headers" or self._header_above(item) is None

    def _header_above(self, cell: Place) -> Place | None:
        return next((step.parent for step in cell.path() if step.parent in self._headers), None)

    def _awaits_header(self, place: Place) -> bool:
        cell = position(place)
        rows = cell.parent.parent.key if cell is not None else ""
        return cell is not None and str(rows).lower() in _ROW_KEYS and self._header_above(cell) is None


def _has_value(record: Place) -> bool:
    return any(label_role(str(key)) in VALUE_NAMES for key in record.children)


def _has_label(record: Place) -> bool:
    return any(label_role(str(key)) in LABEL_NAMES for key in record.children)


def _is_heading(token: str, names: list[str]) -> bool:
    return token[1:-1] in names and classify(token[1:-1]) is not None
