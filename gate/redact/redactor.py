"""One response's redaction: any number of texts, and one summary of them all."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from gate.config.model import Pii
from gate.find.blocks import Block, Incoming
from gate.find.engine import Engine
from gate.find.fields import BROKEN_ROW, NO_HEADER, Fields
from gate.find.finding import Finder, Finding, united
from gate.find.known import Known
from gate.lineage.plan import Plan
from gate.redact.placeholders import Placeholders
from gate.redact.stream import Stream
from gate.redact.summary import Summary
from gate.redact.writer import Writer

_LONGEST_COLUMN = 64  # characters; a longer name is more likely to be data
_WARNINGS = {
    BROKEN_ROW.name: "some rows do not line up with their header and are redacted whole",
    NO_HEADER.name: "every cell is redacted, because the rows have no header; "
    "print one, or name the columns of one query",
}


class Redactor:
    """`known` may be shared. `spares` vetoes a type's value, and `on_found` is told of all that go."""

    def __init__(
        self,
        pii: Pii = Pii(),  # noqa: B008 (immutable)
        plan: Plan = Plan(),  # noqa: B008
        *,
        known: Known | None = None,
        placeholders: Placeholders | None = None,
        finder: Finder | None = None,
        spares: Callable[[str, str], bool] | None = None,
        on_found: Callable[[str, Sequence[str]], None] | None = None,
    ) -> None:
        self._pii, self._on_found = pii, on_found
        self._placeholders = placeholders or Placeholders(pii)
        self._engine = Engine(pii, self._placeholders, known=known or Known(), finder=finder, spares=spares)
        self._writer = Writer(self._placeholders.make, is_by_value=self._placeholders.hashed)
        self.summary = Summary(plan.warnings)
        self.follow(plan)

    @property
    def fields(self) -> Fields:
        return self._engine.fields

    def follow(self, plan: Plan) -> None:
        """Change the plan, when more SQL has come to light."""
        self._engine.fields = Fields(self._pii, plan)

    def stream(self, incoming: Incoming, *, are_rows: bool = True) -> Stream:
        return Stream(self._engine, incoming, self._replaced, self.summary, are_rows=are_rows)

    def text(self, text: str, *, are_rows: bool = True) -> str:
        """Redact a text in any format. `are_rows=False` is for a message, which is not the query's result."""
        return "".join(self.stream(Incoming(text), are_rows=are_rows).redacted())

    def values_in(self, text: str) -> str:
        """Redact only what is personal by its look, in a text whose labels are no labels."""
        findings = united((), self._engine.values("", [text]).get(0, ()))
        return self._replaced(Block(text, 0, len(text), findings))

    def value(self, value: Any, *, are_rows: bool = True) -> Any:
        """Redact parsed JSON. Numbers may be `orjson.Fragment`s, which keep their spelling."""
        import orjson

        if isinstance(value, str):
            return self.text(value, are_rows=are_rows)
        text = orjson.dumps(value if isinstance(value, dict | list) else [value]).decode()
        findings = self._engine.find_in_document(text, self._engine.scope(is_result=are_rows))
        if not findings:
            return value
        exact = orjson.Fragment
        parsed = json.loads(
            self._replaced(Block(text, 0, len(text), findings)),
            parse_float=exact,
            parse_int=lambda digits: int(digits) if len(digits) < 19 else exact(digits),
        )
        return parsed if isinstance(value, dict | list) else parsed[0]

    def explain(self) -> list[str]:
        """Each decision, without values."""
        return [
            f"{self._describe(column)}: {reason} ({cells:,})"
            for (column, reason), cells in self.summary.decisions.items()
        ]

    def _replaced(self, block: Block) -> str:
        for like, _, _, values in block.findings:
            self._count(like, len(values))
            if self._on_found:
                self._on_found(like.type, values)
        return self._writer.replaced(block.text, block.findings, block.start, block.end)

    def _count(self, like: Finding, cells: int) -> None:
        summary, column = self.summary, like.column
        how = f"{like.reason}, confidence {like.confidence:.2f}" if like.confidence < 1 else like.reason
        summary.count(column, f"{like.type} {how}", like.type, cells)
        if column in _WARNINGS:
            summary.warn(_WARNINGS[column])
        if like.confidence < self._pii.confidence_threshold and column not in summary.low_confidence:
            summary.low_confidence.add(column)
            summary.warn(f"low confidence for {like.type} in {self._describe(column)}")
        if self._placeholders.hashed and not self._pii.hash_salt:
            summary.warn("pii.hash_salt is empty, so a suffix can be checked against a guess")

    def _describe(self, column: str) -> str:
        """A column's name for a report. A JSON key may itself be a value."""
        if not column:
            return "the text"
        is_value = len(column) > _LONGEST_COLUMN or self._engine.detector.find(column)
        return "an unnamed column" if is_value else f"'{column}'"
