"""A table's rules applied to a page of its columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from gate.detect.names import classify
from gate.errors import ConfigError
from gate.find.finding import Finder
from gate.mask import password, row_masks
from gate.mask.column import ColumnMask, canonical
from gate.mask.context import Context
from gate.mask.copies import Copies, subject_column
from gate.mask.copytext import Values, array_elements, with_array_elements
from gate.mask.fpe import Unmaskable
from gate.mask.free_text import FreeTextMask, Secrets
from gate.mask.key import Key
from gate.mask.policy import Rule
from gate.mask.row_rules import COMPOSED
from gate.mask.schema import Column, Table
from gate.mask.scrub import Secret

Fact = TypeVar("Fact")

MEMORY = 50_000  # masked values that a table remembers from page to page


class Recipe(NamedTuple):
    """The arguments of a TableMask. Unlike the mask, they can be pickled."""

    table: Table
    rules: Mapping[str, Rule]
    key: Key | None
    copies: Copies
    finder: Finder | None
    context: Context


class TableMask:
    def __init__(
        self,
        table: Table,
        table_rules: Mapping[str, Rule],
        key: Key | None,
        copies: Copies | None = None,
        finder: Finder | None = None,
        context: Context | None = None,
    ) -> None:
        if unruled := [column.name for column in table.stored if column.name not in table_rules]:
            raise ConfigError(*(f"{table.label}.{name} has no rule. Add one." for name in unruled))
        self._table, self._key = table, key
        self.context = context or Context()
        self.rules = {name: rule for name, rule in table_rules.items() if rule.mask != "keep"}
        room = MEMORY // max(len(self.rules), 10)
        self._whole = {
            name: ColumnMask(rule, table.column(name), key, room, self.context.spared.get(name, ()))
            for name, rule in self.rules.items()
            if rule.hides and not rule.reads_row
        }
        self._free = {
            name: FreeTextMask(table, table.column(name), rule, key, copies, finder)
            for name, rule in self.rules.items()
            if rule.mask in ("scrub", "json")
        }
        self._subject = subject_column(table) if copies else None

    def changes(self, column: str) -> bool:
        return column in self.rules

    def takes_any_text(self, column: str) -> bool:
        """Whether it is free text whose mask refuses no value, and gives one of the column's type."""
        return column in self._free and not self.rules[column].paths and self._key is not None

    def inputs(self, columns: Iterable[str]) -> list[str]:
        """What `apply` needs in order to mask these columns: themselves, and what their rules read."""
        needed = dict.fromkeys(filter(self.changes, columns))
        for name, rule in [(name, self.rules[name]) for name in needed]:
            if rule.mask in COMPOSED:
                stored = [column.name for column in self._table.stored]
                plain = [other for other in self.rules if self.rules[other].mask not in COMPOSED]
                return list(dict.fromkeys([*stored, *self.inputs(plain)]))
            read = (
                [rule.by, *self._table.key] if rule.by else [rule.label, name in self._free and self._subject]
            )
            needed |= {other: None for other in read if isinstance(other, str)}
        return list(needed)

    def apply(self, raw: Mapping[str, Values], stays: Mapping[str, Sequence[bool]] = {}) -> dict[str, Values]:
        """Mask each column of `raw` that `changes`. `stays` holds the answers to the context's conditions.

        A search vector comes out empty, because only Postgres can make one.
        """
        stays = {**stays, **self._spared(raw)}
        hidden = {name: raw[name] for name in raw if self.changes(name)}
        for name in hidden.keys() & stays.keys():
            hidden[name] = [
                None if kept else value for value, kept in zip(raw[name], stays[name], strict=True)
            ]
        secrets = self._secrets(hidden) if self._free.keys() & hidden.keys() else []
        masked = dict(raw)
        for name in sorted(hidden, key=lambda name: self.rules[name].mask in COMPOSED):
            try:
                masked[name] = self._column(self._table.column(name), hidden[name], raw, masked, secrets)
            except Unmaskable as error:
                raise Unmaskable(f"{self._table.label}.{name}: {error}") from None
            if name in stays:
                rows = zip(raw[name], masked[name], stays[name], strict=True)
                masked[name] = [old if kept else new for old, new, kept in rows]
        return {name: masked[name] for name in hidden}

    def _spared(self, raw: Mapping[str, Values]) -> dict[str, list[bool]]:
        found = {}
        for name in raw.keys() & self.context.spared.keys():
            spelt, spared = canonical(self._table.column(name)), self.context.spared[name]
            found[name] = [value is not None and spelt(value) in spared for value in raw[name]]
        return found

    def _column(
        self,
        column: Column,
        values: Values,
        raw: Mapping[str, Values],
        masked: Mapping[str, Values],
        secrets: Secrets,
    ) -> Values:
        rule = self.rules[column.name]
        if rule.mask in ("null", "constant"):
            return [None if value is None else rule.value for value in values]
        if rule.mask == "tsvector":
            return [value and "" for value in values]
        if rule.mask == "template":
            return row_masks.from_template(rule, column, self._key, values, masked)
        if rule.mask == "password" and rule.kind:  # an account with an empty hash gets one too
            values = [password.KINDS[rule.kind] if value == "" else value for value in values]
        if not column.array:
            return self._scalars(column, values, raw, secrets)
        arrays = [array_elements(value or "") for value in values]
        rows = [row for row, array in enumerate(arrays) for _ in array]
        facts = {name: _spread(raw[name], rows) for name in self.inputs([column.name]) if name in raw}
        flat = [element for array in arrays for element in array]
        elements = iter(self._scalars(column, flat, facts, _spread(secrets, rows)))
        return [
            value and with_array_elements(value, [next(elements) for _ in array])
            for value, array in zip(values, arrays, strict=True)
        ]

    def _scalars(self, column: Column, values: Values, raw: Mapping[str, Values], secrets: Secrets) -> Values:
        rule = self.rules[column.name]
        if rule.by:
            assert self._key
            owners = row_masks.persons(self._table, rule.by, raw)
            return row_masks.by_person(rule, column, self._key, values, owners)
        if column.name in self._whole:
            return self._whole[column.name](values)
        labels = raw[rule.label] if rule.label else []
        return self._free[column.name](values, secrets, labels, raw.get(self._subject or "", []))

    def _secrets(self, hidden: Mapping[str, Values]) -> Secrets:
        """For each row, the values that its other columns hide."""
        columns = []
        for column in self._table.stored:  # the order decides between two types of one value
            is_telling = column.family not in ("bytea", "tsvector", "enum", "bool")
            if column.name in hidden and self.rules[column.name].hides and is_telling:
                category = classify(column.name, self._table.name)
                columns.append((hidden[column.name], category.type if category else "masked", column.array))
        rows: list[list[Secret]] = [[] for _ in columns[0][0]] if columns else []
        for values, type_, array in columns:
            for row, value in zip(rows, values, strict=True):
                if value:
                    row += [(part, type_) for part in array_elements(value)] if array else [(value, type_)]
        return rows


def _spread(facts: Sequence[Fact], rows: Sequence[int]) -> list[Fact]:
    """For each element of a column of arrays, the fact of its row."""
    return [facts[row] for row in rows] if facts else []
