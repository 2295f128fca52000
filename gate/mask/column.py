"""A mask that replaces whole values, applied to a column. NULL and the empty string stay as they are."""

from collections.abc import Callable
from typing import cast

from gate.mask import rules
from gate.mask.copytext import Values
from gate.mask.key import Key
from gate.mask.packed import Packed
from gate.mask.policy import Rule
from gate.mask.schema import Column

# Values that Postgres takes as equal must stay equal, or a foreign key between them would break.
_CANONICAL: dict[str, Callable[[str], str]] = {"bpchar": lambda value: value.rstrip(" "), "citext": str.lower}


class ColumnMask:
    """Unless it can stay packed, each distinct value is masked once, until there are more than `room`."""

    def __init__(self, rule: Rule, column: Column, key: Key | None, room: int = 0) -> None:
        self._transform = rules.transform(rule, column, key)
        self._canonical = _CANONICAL.get(column.base)
        self._packs = rules.is_packed(rule, column)
        self._room = room
        self._known: dict[str | None, str | None] = {None: None, "": ""}

    def __call__(self, values: Values) -> Values:
        if canonical := self._canonical:
            values = [value and canonical(value) for value in values]
        if self._packs and isinstance(values, Packed):
            return values.replaced(cast(Packed, self._transform(values)))
        if not self._room and all(values):
            return self._transform(cast(list[str], values))
        known = self._known
        new = cast(list[str], list(set(values).difference(known)))
        known.update(zip(new, self._transform(new), strict=True))
        if len(known) > self._room:
            self._room, self._known = 0, {None: None, "": ""}
        return list(map(known.__getitem__, values))
