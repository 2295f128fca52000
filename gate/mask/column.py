"""A mask that replaces whole values, applied to a column. NULL and the empty string stay as they are."""

from collections.abc import Callable, Collection, Sequence
from typing import cast

from gate.mask import rules
from gate.mask.copytext import Values
from gate.mask.key import Key
from gate.mask.packed import Packed
from gate.mask.policy import Rule
from gate.mask.schema import Column

# Values that Postgres takes as equal must stay equal, or a foreign key between them would break.
_CANONICAL: dict[str, Callable[[str], str]] = {"bpchar": lambda value: value.rstrip(" "), "citext": str.lower}


def canonical(column: Column) -> Callable[[str], str]:
    return _CANONICAL.get(column.base, str)


class ColumnMask:
    """Unless it can stay packed, each distinct value is masked once, until there are more than `room`.

    `taken` are values that stay in the column as they are, which a permutation must give to no other row.
    """

    def __init__(
        self, rule: Rule, column: Column, key: Key | None, room: int = 0, taken: Collection[str] = ()
    ) -> None:
        self._transform = rules.transform(rule, column, key)
        if taken and rule.mask in rules.PERMUTATIONS:
            self._transform = _avoiding(taken, self._transform)
        self._canonical = _CANONICAL.get(column.base)
        self._packs = rules.is_packed(rule, column)
        self._room = room
        self._known: dict[str | None, str | None] = {None: None, "": ""}

    def __call__(self, values: Values) -> Values:
        if spelt := self._canonical:
            values = [value and spelt(value) for value in values]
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


def _avoiding(taken: Collection[str], permute: rules.Transform) -> rules.Transform:
    """Cycle walking: a result that is taken is permuted again, so the other values still get one each."""
    folded = {value.lower() for value in taken}  # the index may ignore case

    def walked(values: Sequence[str]) -> Values:
        results = list(permute(values))
        for index, (value, result) in enumerate(zip(values, results, strict=True)):
            while result and result != value and result.lower() in folded:
                [result] = permute([result])
            results[index] = result
        return results

    return walked
