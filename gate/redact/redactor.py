"""One response's redaction: any number of texts, and one summary of them all."""

import json
from typing import Any

from gate.config.model import Pii
from gate.lineage.plan import Plan
from gate.redact.cells import Cells
from gate.redact.documents.values import Documents
from gate.redact.fields import UNKNOWN, Field, Fields
from gate.redact.pairs import Pairs
from gate.redact.prose import Prose
from gate.redact.source import Source
from gate.redact.stream import Stream

MAX_EMBEDDING = 12  # formats inside the cells of other formats


class Redactor:
    def __init__(self, pii: Pii = Pii(), plan: Plan = Plan()) -> None:  # noqa: B008 (both are immutable)
        self._pii = pii
        self._cells = Cells(pii, plan, self._nested)
        self._depth = 0
        self.summary = self._cells.summary

    def text(self, text: str, *, are_rows: bool = True) -> str:
        """Redact a text in any format. `are_rows=False` is for a message, which is not the query's result."""
        return "".join(self.stream(Source(text), are_rows=are_rows).redacted())

    def value(self, value: Any, *, are_rows: bool = True) -> Any:
        """Redact parsed JSON. Numbers may be `orjson.Fragment`s, which keep their spelling."""
        import orjson

        if isinstance(value, str):
            return self.text(value, are_rows=are_rows)
        text = orjson.dumps(value if isinstance(value, dict | list) else [value]).decode()
        documents = Documents(self._cells, are_rows=are_rows and self._cells.fields.strict)
        redacted = "".join(documents.redacted(Source(text)))
        if redacted == text:
            return value
        exact = orjson.Fragment
        parsed = json.loads(
            redacted, parse_float=exact, parse_int=lambda n: int(n) if len(n) < 19 else exact(n)
        )
        return parsed if isinstance(value, dict | list) else parsed[0]

    def stream(self, source: Source, *, are_rows: bool = True) -> Stream:
        return Stream(self._cells, source, are_rows=are_rows)

    def follow(self, plan: Plan) -> None:
        """Change the plan, when more SQL has come to light."""
        self._cells.fields = Fields(self._pii, plan)

    def explain(self) -> list[str]:
        """Each decision, without values."""
        return [
            f"{self._cells.describe(column)}: {reason} ({cells:,})"
            for (column, reason), cells in self.summary.decisions.items()
        ]

    def _nested(self, field: Field, texts: list[str]) -> list[str]:
        cells = self._cells
        if self._depth == MAX_EMBEDDING:
            return [cells.one(UNKNOWN, text) for text in texts]
        self._depth += 1
        try:
            prose = Prose(cells, field)
            tabular = {}
            for at, text in enumerate(texts):
                if (
                    "\n" in text.strip()
                    and not text.startswith("{")
                    and any(sign in text for sign in "|\t,;-─")
                ):
                    tabular[at] = "".join(Stream(cells, Source(text), field).redacted())
                    text = ""
                prose.read(Source(text), text, Pairs(cells, field))
            return [tabular.get(at, text) for at, text in enumerate(prose.finish())]
        finally:
            self._depth -= 1
