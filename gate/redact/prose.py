"""Redacts text that is no table: the documents inside it, its named values, and then all that is left."""

import re
from collections.abc import Iterable

from gate.redact import messages
from gate.redact.cells import Cells
from gate.redact.documents.tokens import Tokens, read
from gate.redact.documents.values import QUOTED, Documents
from gate.redact.fields import Field
from gate.redact.lines import OPENER
from gate.redact.pairs import Pairs, Span
from gate.redact.source import Source

_ENCODED = r'"(?<!\\")(?=[{\[ ]*+\\")(?>(?:[^"\\\n]|\\.)*)"'  # JSON inside a JSON string
_OPENER = re.compile(f"{OPENER}|{_ENCODED}")


class Prose:
    """Collects text, and redacts it all at once: a call to the detector costs as much as a page of text."""

    def __init__(self, cells: Cells, field: Field) -> None:
        self._cells, self._field = cells, field
        self._pieces: list[str] = []
        self._plain: list[int] = []  # the pieces still to be scanned
        self._documents: dict[Field, tuple[Documents, Tokens]] = {}
        self._slices: list[tuple[int, Field, int, int]] = []  # piece, field, first and last token
        self._ends: list[int] = []

    def read(self, source: Source, text: str, pairs: Pairs) -> None:
        """Takes `text`, which is next in the source, and more if a document in it runs on."""
        buffer, offset = source.text, source.pos
        quoted = list(messages.quoted_cells(text, self._cells.fields))
        at, past_quotes = 0, max((end for _, end, _ in quoted), default=0)
        while opener := _OPENER.search(text, max(at, past_quotes)):
            self._add(text[at : opener.start()], pairs, () if at else quoted)
            source.pos = offset + opener.start()
            field = pairs.field_before(text[at : opener.start()])
            if opener[0].startswith('"'):
                self._pieces += self._cells.column(field, [source.take(opener[0])], QUOTED)
            else:
                self._add_document(source, field)
            at = source.pos - offset
            if source.text is not buffer or at >= len(text):
                break
        else:
            self._add(text[at:], pairs, () if at else quoted)
            source.pos = offset
            source.take(text)
        self._ends.append(len(self._pieces))

    def finish(self) -> list[str]:
        """What each `read` took, redacted."""
        pieces = self._pieces
        for at, text in self._cells.scan(self._field, [pieces[at] for at in self._plain]).items():
            pieces[self._plain[at]] = text
        for documents, tokens in self._documents.values():
            documents.redact(tokens)
        for at, field, start, stop in self._slices:
            documents, tokens = self._documents[field]
            pieces[at] = documents.text(tokens, start, stop)
        return ["".join(pieces[start:end]) for start, end in zip([0, *self._ends], self._ends, strict=False)]

    def _add(self, text: str, pairs: Pairs, quoted: Iterable[Span] = ()) -> None:
        done = 0
        for start, end, field in _merged([*quoted, *pairs.spans(text)]) if text else ():
            self._plain.append(len(self._pieces))
            self._pieces += (text[done:start], self._cells.one(field, text[start:end]))
            done = end
        self._plain.append(len(self._pieces))
        self._pieces.append(text[done:])

    def _add_document(self, source: Source, field: Field) -> None:
        if field not in self._documents:
            self._documents[field] = Documents(self._cells, field), Tokens()
        documents, tokens = self._documents[field]
        start = len(tokens.values)
        for more in read(source, documents.root):
            tokens.extend(more)
        self._slices.append((len(self._pieces), field, start, len(tokens.values)))
        self._pieces.append("")


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end, field in sorted(spans, key=lambda span: (span[0], -span[1])):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1]), merged[-1][2]
        elif start < end:
            merged.append((start, end, field))
    return merged
