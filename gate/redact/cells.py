"""Replaces values, a column at a time. Every format ends here."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol

from gate.config.model import Pii
from gate.detect.names import is_full_name
from gate.detect.values import Detector
from gate.lineage.plan import Plan
from gate.redact.fields import TEXT, Field, Fields
from gate.redact.messages import quotes_cells
from gate.redact.placeholders import Placeholders
from gate.redact.summary import Summary

_EMPTY = frozenset(("", "null", "NULL", "None", "\\N", "true", "false", "True", "False", "TRUE", "FALSE"))
_EMPTY_OR_FLAG = _EMPTY | {"t", "f"}
# Signs that a cell has names of its own inside: JSON, key=value, a tag, or several lines.
_STRUCTURE = re.compile(r"[:=>\n](?:(?<=[^\d:][:=>])(?!//)|(?<=\n)|(?<=[a-z]\d[:=>]))")


class Spelling(Protocol):
    """How a format writes its cells: quotes, escapes, padding."""

    def read(self, raw: list[str]) -> list[str]: ...

    def write(self, raw: str, text: str) -> str:
        """`text`, written the way that `raw` was."""

    def write_all(self, raw: list[str], text: str) -> list[str]: ...


class Cells:
    """`nested` redacts cells that have a format of their own."""

    def __init__(self, pii: Pii, plan: Plan, nested: Callable[[Field, list[str]], list[str]]) -> None:
        self.fields = Fields(pii, plan)
        self.summary = Summary(plan.warnings)
        self.placeholders = Placeholders(pii)
        self.detector = Detector(pii.patterns, pii.column_name_boost)
        self._pii, self.nested = pii, nested

    def column(self, field: Field, raw: list[str], spelling: Spelling) -> list[str]:
        texts = spelling.read(raw)
        if field.type:
            return self._replace(field, field.type, raw, texts, spelling)
        self.summary.count(field.name, "kept, and scanned for values", None, len(raw))
        structured = _structured(texts)
        inner = self.nested(field, [texts[at] for at in structured]) if structured else []
        changes = {at: text for at, text in zip(structured, inner, strict=True) if text != texts[at]}
        for at in structured:
            texts[at] = ""
        if field.is_role and " " in "".join(texts):
            for at in [at for at, text in enumerate(texts) if " " in text and is_full_name(text)]:
                changes[at], texts[at] = self.one(field._replace(type="name"), texts[at]), ""
        changes.update(self.scan(field, texts))
        for at, text in changes.items():
            raw[at] = spelling.write(raw[at], text)
        return raw

    def mixed(self, fields: Sequence[Field], raw: list[str], spelling: Spelling) -> list[str]:
        """Cells that each have a field of their own."""
        places: dict[Field, list[int]] = {}
        for at, field in enumerate(fields):
            places.setdefault(field, []).append(at)
        for field, indexes in places.items():
            done = self.column(field, [raw[at] for at in indexes], spelling)
            for at, cell in zip(indexes, done, strict=True):
                raw[at] = cell
        return raw

    def one(self, field: Field, text: str) -> str:
        """What replaces one value of a personal field."""
        if not field.type or self._stays(field, text):
            return text
        self._count(field, 1)
        return self.placeholders.make(field.type, text)

    def scan(self, field: Field, texts: Sequence[str]) -> dict[int, str]:
        """The texts that hold a match, by index, with only the matches replaced."""
        visible = texts
        if self.placeholders.may_be_in("".join(texts)):
            visible = list(map(self.placeholders.blank_out, texts))
        changes = {}
        found: Counter[tuple[str, float]] = Counter()
        for at, matches in self.detector.find_column(visible, field.name).items():
            text, done = texts[at], 0
            pieces: list[str] = []
            for start, end, type, confidence in matches:
                pieces += (text[done:start], self.placeholders.make(type, text[start:end]))
                found[type, confidence] += 1
                done = end
            changes[at] = "".join(pieces) + text[done:]
        for (type, confidence), count in found.items():
            self.summary.count(field.name, f"{type} by value, confidence {confidence:.2f}", type, count)
            if confidence < self._pii.confidence_threshold and field.name not in self.summary.low_confidence:
                self.summary.low_confidence.add(field.name)
                self.summary.warn(f"low confidence for {type} in {self.describe(field.name)}")
        return changes

    def scan_text(self, text: str) -> str:
        return self.scan(TEXT, [text]).get(0, text)

    def describe(self, column: str) -> str:
        """A column's name for a report. A JSON key may itself be a value."""
        if not column:
            return "the text"
        return "an unnamed column" if len(column) > 64 or self.detector.find(column) else f"'{column}'"

    def _replace(
        self, field: Field, type: str, raw: list[str], texts: list[str], spelling: Spelling
    ) -> list[str]:
        make = self.placeholders.make
        if self.placeholders.hashed:
            new = [spelling.write(cell, make(type, text)) for cell, text in zip(raw, texts, strict=True)]
        else:
            new = spelling.write_all(raw, make(type))
        kept = []
        if not _EMPTY_OR_FLAG.isdisjoint(texts) or self.placeholders.may_be_in("".join(texts)):
            kept = [at for at, text in enumerate(texts) if self._stays(field, text)]
        for at in kept:
            new[at] = raw[at]
        self._count(field, len(raw) - len(kept))
        return new

    def _stays(self, field: Field, text: str) -> bool:
        empty = _EMPTY if field.type in ("gender", "unknown") else _EMPTY_OR_FLAG  # f is also a sex
        return (text in empty and not field.forced) or self.placeholders.is_one(text)

    def _count(self, field: Field, cells: int) -> None:
        self.summary.count(
            field.name, f"{field.type} by {'SQL' if field.forced else 'name'}", field.type, cells
        )
        if cells and self.placeholders.hashed and not self._pii.hash_salt:
            self.summary.warn("pii.hash_salt is empty, so a suffix can be checked against a guess")


def _structured(texts: list[str]) -> list[int]:
    joined = "\0".join(texts)
    found = [at for at, text in enumerate(texts) if quotes_cells(text)] if quotes_cells(joined) else []
    if any(sign in joined for sign in ":=>\n") and _STRUCTURE.search(joined):
        return sorted({*found, *(at for at, text in enumerate(texts) if _STRUCTURE.search(text))})
    return found
