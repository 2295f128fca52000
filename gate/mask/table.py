"""A table's rules applied to a page of its columns."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from gate.detect.names import classify
from gate.errors import ConfigError
from gate.find.finding import Finder
from gate.mask import rules
from gate.mask.column import ColumnMask
from gate.mask.copytext import Values, array_elements, with_array_elements
from gate.mask.document import DocumentMask, LeafMask, is_document
from gate.mask.fpe import Unmaskable
from gate.mask.key import Key
from gate.mask.policy import Rule, path_steps
from gate.mask.roster.distinct import keep_distinct
from gate.mask.schema import Column, Table
from gate.mask.scrub import Secret, scrub

Secrets = Sequence[Sequence[Secret]]

MEMORY = 50_000  # masked values that a table remembers from page to page

# Inside JSON the audit could not tell a fake birth date from a real one.
NO_DATE = Rule(mask="constant", value="1970-01-01")


class TableMask:
    """`namesakes` gives the rule for a JSON key that is named like a masked column, as in an audit table."""

    def __init__(
        self,
        table: Table,
        table_rules: Mapping[str, Rule],
        key: Key | None,
        namesakes: Mapping[str, Rule] | None = None,
        finder: Finder | None = None,
    ) -> None:
        if unruled := [column.name for column in table.stored if column.name not in table_rules]:
            raise ConfigError(*(f"{table.label}.{name} has no rule. Add one." for name in unruled))
        self._table = table
        self._key = key
        self._finder = finder
        self._namesakes = namesakes or {}
        self._rules = {name: rule for name, rule in table_rules.items() if rule.mask != "keep"}
        self._columns = {column.name: column for column in table.stored}
        room = MEMORY // max(len(self._rules), 10)
        self._transforms = {
            name: ColumnMask(rule, self._columns[name], key, room)
            for name, rule in self._rules.items()
            if rule.hides
        }
        self._by_name = lru_cache(4096)(self._mask_by_name)

    def changes(self, column: str) -> bool:
        return column in self._rules

    def apply(self, raw: Mapping[str, Values]) -> dict[str, Values]:
        """Mask columns of equal length. Each must be one that `changes`."""
        wants_secrets = any(name not in self._transforms for name in raw)
        secrets = self._secrets(raw) if wants_secrets else []
        masked = {}
        for name, values in raw.items():
            try:
                masked[name] = self._column(self._columns[name], values, secrets)
            except Unmaskable as error:
                raise Unmaskable(f"{self._table.label}.{name}: {error}") from None
        return masked

    def _column(self, column: Column, values: Values, secrets: Secrets) -> Values:
        rule = self._rules[column.name]
        if rule.mask in ("null", "constant"):
            return [None if value is None else rule.value for value in values]
        if not column.array:
            return self._scalars(column, values, secrets)
        arrays = [array_elements(value or "") for value in values]
        flat = [element for array in arrays for element in array]
        spread = [row for row, array in zip(secrets, arrays, strict=False) for _ in array]
        masked = iter(self._scalars(column, flat, spread))
        return [
            value and with_array_elements(value, [next(masked) for _ in array])
            for value, array in zip(values, arrays, strict=True)
        ]

    def _scalars(self, column: Column, values: Values, secrets: Secrets) -> Values:
        if column.name not in self._transforms:
            return self._free_text(column, values, secrets)
        return self._transforms[column.name](values)

    def _free_text(self, column: Column, values: Values, secrets: Secrets) -> Values:
        texts = [value or "" for value in values]
        # The two ends of a foreign key differ in name and in row, and a key is also read without its row.
        if column.linked or column.name in self._table.key:
            secrets = []
        if column.family == "json":
            masked, documents = texts, [index for index, text in enumerate(texts) if text]
        else:
            masked = scrub(texts, "" if column.linked else column.name, secrets, self._finder)
            documents = [index for index, text in enumerate(texts) if is_document(text)]
        if documents:
            mask = self._document_mask(column)
            for index in documents:
                masked[index] = mask(texts[index], secrets[index] if secrets else ())
        if column.family == "text" and (column.unique or column.linked):
            # Placeholders would make different values equal.
            tokens = ColumnMask(Rule(mask="token"), column, self._key)(values)
            return keep_distinct(values, masked, tokens, column.length, self._finder)
        return [value and text[: column.length] for value, text in zip(values, masked, strict=True)]

    def _secrets(self, raw: Mapping[str, Values]) -> Secrets:
        """For each row, the values that its other columns hide."""
        columns = []
        for name, column in self._columns.items():  # the order decides between two types of one value
            is_telling = column.family not in ("bytea", "tsvector", "enum", "bool")
            if name in raw and name in self._transforms and is_telling:
                category = classify(name, self._table.name)
                columns.append((raw[name], category.type if category else "masked", column.array))
        rows: list[list[Secret]] = [[] for _ in columns[0][0]] if columns else []
        for values, type_, array in columns:
            for row, value in zip(rows, values, strict=True):
                if value:
                    row += [(part, type_) for part in array_elements(value)] if array else [(value, type_)]
        return rows

    def _document_mask(self, column: Column) -> DocumentMask:
        explicit = self._rules[column.name].paths or {}
        paths = {path_steps(path): self._leaf_mask(rule) for path, rule in explicit.items()}
        return DocumentMask(column.name, self._table.name, paths, self._by_name, self._rename, self._finder)

    def _mask_by_name(self, name: str, parent: str) -> LeafMask | None:
        rule, category = self._namesakes.get(name), classify(name, parent)
        # Inside JSON the audit could not tell fpe's output from a leak.
        if rule and rule.mask != "fpe":
            return self._leaf_mask(rule)
        if not rule and not category:
            return None
        if category and category.kind == "dob":
            return self._leaf_mask(NO_DATE)
        return self._leaf_mask(Rule(mask="token" if self._key else "redact"))

    def _leaf_mask(self, rule: Rule) -> LeafMask | None:
        if not rule.hides:
            return None if rule.mask == "keep" else lambda text: scrub([text], "")[0]
        transform = rules.transform(NO_DATE if rule.kind == "date" else rule, Column(""), self._key)
        return lambda text: text and transform([text])[0]

    def _rename(self, key: str) -> str:
        if not self._key:
            raise Unmaskable("a JSON key holds personal data, which needs a token. Set GATE_MASK_KEY.")
        return rules.transform(Rule(mask="token"), Column(""), self._key)([key])[0] or ""
