"""The columns in which only what is personal is replaced: text under `scrub`, and documents under `json`."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from gate.detect.names import classify
from gate.find.finding import Finder
from gate.mask import rules
from gate.mask.column import ColumnMask
from gate.mask.copies import Copies, Originals
from gate.mask.copytext import Values
from gate.mask.document import DocumentMask, LeafMask, is_document
from gate.mask.fpe import Cipher, Unmaskable
from gate.mask.key import Key
from gate.mask.policy import Rule, path_steps
from gate.mask.roster.distinct import keep_distinct
from gate.mask.roster.documents import stand_ins
from gate.mask.schema import Column, Table
from gate.mask.scrub import Secret, scrub

Secrets = Sequence[Sequence[Secret]]

TOKEN = Rule(mask="token")
REDACT = Rule(mask="redact")
# Inside JSON the audit could not tell a fake birth date from a real one.
NO_DATE = Rule(mask="constant", value="1970-01-01")
# What a copy gets whose column's mask needs the real row, or gives what the audit could not tell from a leak.
FOR_COPIES = {
    "fpe": TOKEN,
    "template": TOKEN,
    "shift": NO_DATE,
    "password": REDACT,
    "tsvector": Rule(mask="constant", value=""),
}


class FreeTextMask:
    def __init__(
        self,
        table: Table,
        column: Column,
        rule: Rule,
        key: Key | None,
        copies: Copies | None,
        finder: Finder | None,
    ) -> None:
        self._table, self._column, self._rule, self._key, self._finder = table, column, rule, key, finder
        self._names_in_text = rule.names_in_text is not False
        # The two ends of a foreign key differ in name and in table.
        self._copies = None if column.linked else copies
        self._document_mask = lru_cache(256)(self._new_document_mask)
        self._stand_ins: dict[str, str] = {}  # of the people in the page's documents

    def __call__(self, values: Values, secrets: Secrets, labels: Values, subjects: Values) -> Values:
        """The other arguments are empty, or hold for each value what its row says."""
        column = self._column
        # The two ends of a foreign key differ in their rows, and a key is also read without its row.
        if column.linked or column.name in self._table.key:
            secrets = []
        texts = [value or "" for value in values]
        if labels:
            masked = self._labelled(texts, secrets, labels, subjects)
        elif column.family == "json":
            masked = self._documents(texts, secrets, subjects)
        else:
            masked = scrub(
                texts, "" if column.linked else column.name, secrets, self._finder, self._names_in_text
            )
            documents = self._documents(
                [text if is_document(text) else "" for text in texts], secrets, subjects
            )
            masked = [document or text for document, text in zip(documents, masked, strict=True)]
        if column.family == "text" and (column.unique or column.linked):
            # Placeholders would make different values equal.
            tokens = ColumnMask(TOKEN, column, self._key)(values)
            return keep_distinct(values, masked, tokens, column.length, self._finder)
        return [value and text[: column.length] for value, text in zip(values, masked, strict=True)]

    def _labelled(self, texts: list[str], secrets: Secrets, labels: Values, subjects: Values) -> list[str]:
        """Each value is masked as it would be under its label in a document."""
        is_json = self._column.family == "json"
        documents = [
            text and f"{{{json.dumps(label or '')}:{text if is_json else json.dumps(text)}}}"
            for text, label in zip(texts, labels, strict=True)
        ]
        masked = []
        for document in self._documents(documents, secrets, subjects):
            content = document and document[json.JSONDecoder().raw_decode(document, 1)[1] + 1 : -1]
            masked.append(content if is_json or not content else json.loads(content) or "")
        return masked

    def _documents(self, texts: list[str], secrets: Secrets, subjects: Values) -> list[str]:
        """An empty text stays so."""
        if self._finder:
            self._stand_ins = stand_ins(texts, self._table.name, self._column.name, self._finder)
        alike: dict[Originals, list[int]] = defaultdict(list)
        for index, text in enumerate(texts):
            if text:
                alike[self._originals(text, subjects[index] if subjects else None)].append(index)
        masked = list(texts)
        for originals, indexes in alike.items():
            own = [secrets[index] for index in indexes] if secrets else ()
            page = self._document_mask(originals).page([texts[index] for index in indexes], own)
            for index, document in zip(indexes, page, strict=True):
                masked[index] = document
        return masked

    def _originals(self, document: str, subject: str | None) -> Originals:
        if not self._copies:
            return frozenset()
        return self._copies.find(document, self._table, self._column.name, subject)

    def _new_document_mask(self, originals: Originals) -> DocumentMask:
        paths = {path_steps(path): self._path_mask(rule) for path, rule in (self._rule.paths or {}).items()}
        copies = self._copies
        copied = {name: self._copy_mask(*copies.rule(original)) for name, original in originals if copies}
        by_name = lru_cache(4096)(lambda name, parent: copied.get(name) or self._personal_mask(name, parent))
        return DocumentMask(
            self._column.name,
            self._table.name,
            paths,
            by_name,
            self._rename,
            self._finder,
            self._names_in_text,
        )

    def _path_mask(self, rule: Rule) -> LeafMask | None:
        if not rule.hides:
            return (
                None
                if rule.mask == "keep"
                else lambda text: scrub([text], "", None, self._finder, self._names_in_text)[0]
            )
        if rule.mask == "fpe" and self._key and not rule.pattern:
            return Cipher(self._key).json_scalar
        return self._leaf_mask(rule, Column(""))

    def _copy_mask(self, rule: Rule, column: Column) -> LeafMask:
        if rule.mask not in FOR_COPIES:
            return self._leaf_mask(rule, column)
        return self._leaf_mask(NO_DATE if column.family == "date" else FOR_COPIES[rule.mask], Column(""))

    def _personal_mask(self, name: str, parent: str) -> LeafMask | None:
        if not (category := classify(name, parent)):
            return None
        mask = self._leaf_mask(NO_DATE if category.kind == "dob" else TOKEN, Column(""))
        return lambda text: self._stand_ins.get(text) or mask(text)

    def _leaf_mask(self, rule: Rule, column: Column) -> LeafMask:
        if rule.kind == "date":
            rule = NO_DATE
        if not self._key and rules.needs_key(rule, column):
            rule = REDACT
        mask = ColumnMask(rule, column, self._key)
        return lambda text: mask([text])[0]

    def _rename(self, key: str) -> str:
        if not self._key:
            raise Unmaskable("a JSON key holds personal data, which needs a token. Set GATE_MASK_KEY.")
        return self._leaf_mask(TOKEN, Column(""))(key) or ""
