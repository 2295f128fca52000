"""The one judge: which of the cells that the readers found are personal, and what inside the others is."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, count, repeat
from operator import not_
from typing import Protocol

from gate.config.model import Pii
from gate.detect.names import is_full_name
from gate.detect.people import is_persons_name
from gate.detect.values import Detector
from gate.find import readers, talk
from gate.find.fields import TEXT, UNKNOWN, Field, Fields
from gate.find.finding import BY_HINT, BY_NAME, BY_SQL, BY_VALUE, Finder, Finding, in_bulk, merged
from gate.find.known import Known
from gate.find.places import Place
from gate.find.readers.documents import document
from gate.find.reading import Column, Reading, Scope
from gate.find.spellings import COLOURED, KEY, PLAIN
from gate.lineage.plan import Plan

MAX_EMBEDDING = 12  # formats inside the cells of other formats

Found = dict[int, list[Finding]]  # by the index of a text, at that text's own offsets


class Marks(Protocol):
    """Knows the placeholders of an earlier pass, in which there is nothing to find."""

    def may_be_in(self, text: str) -> bool: ...

    def is_one(self, text: str) -> bool: ...

    def blank_out(self, text: str) -> str: ...


class _Open:
    """The cells of one field that are not personal as a whole, and so are searched."""

    def __init__(self) -> None:
        self.columns: list[tuple[Column, list[str]]] = []
        self.texts: dict[str, None] = {}  # each once

    def add(self, column: Column, texts: list[str]) -> None:
        self.columns.append((column, texts))
        self.texts.update(dict.fromkeys(texts))


class Engine:
    """`known` gathers the values that are found, to find them again. `spares` vetoes a type's value."""

    def __init__(
        self,
        pii: Pii,
        marks: Marks,
        *,
        known: Known | None = None,
        finder: Finder | None = None,
        spares: Callable[[str, str], bool] | None = None,
    ) -> None:
        self.fields = Fields(pii, Plan())
        self.detector = Detector.for_settings(pii)
        self._marks, self._known, self._finder = marks, known, finder
        self._guesses_names = pii.names_in_text
        self._vetoes = [spares] if spares else []
        self._vetoes += [self.detector.exempts] if self.detector.has_exemptions else []
        self._tables: dict[str, tuple[str, ...]] = {}

    def scope(self, *, is_result: bool = False, is_last: bool = True) -> Scope:
        return Scope(
            self.fields, Place(), self._tables if self._known else {}, is_result=is_result, is_last=is_last
        )

    def find(self, text: str, scope: Scope) -> list[Finding]:
        """The findings in a whole text of any format, in order and apart."""
        if "\x1b" in text and (plain := COLOURED.read([text])[0]) != text:
            # A colour between a name and its value would hide the one from the other.
            return list(_placed(Column(TEXT, [text], [0], COLOURED), 0, plain, self.find(plain, scope)))
        return self.judge(text, readers.read(text, scope, self._marks.blank_out), scope)

    def find_in_document(self, text: str, scope: Scope) -> list[Finding]:
        """The same, for a text that is known to be JSON."""
        return self.judge(text, [document(text, 0, scope)], scope)

    def find_in_cells(self, field: Field, texts: Sequence[str]) -> Found:
        """The findings in each of a column's cells, in no order."""
        found = self.search(field, texts, self.scope())
        personal = self.personal(Column(field, [], ()), list(texts))
        for at in range(len(texts)) if personal is True else compress(count(), personal or ()):
            found[at] = list(_whole(Column(field, [texts[at]], [0]), [texts[at]]))
        return found

    def read(self, text: str, scope: Scope) -> list[Reading]:
        return readers.read(text, scope, self._marks.blank_out)

    def judge(self, text: str, readings: Sequence[Reading], scope: Scope) -> list[Finding]:
        findings, searched = self._judged(_columns(text, readings, scope.above), scope, 0)
        if self._known:
            self._known.add_findings(findings)
            for field, cells in searched.items():
                texts = list(cells.texts)
                findings += _spread(cells, texts, self._asked(self._known.find, field, texts))
        return merged(findings)

    def search(self, field: Field, texts: Sequence[str], scope: Scope, depth: int = 0) -> Found:
        """What is inside cells that are not personal as a whole. Each may have a format of its own."""
        found: Found = {}
        structured = readers.with_structure(texts)
        if structured:
            found = self._nested(field, {at: texts[at] for at in structured}, scope, depth)
            texts = list(texts)
            for at in structured:
                texts[at] = ""
        for at, findings in self.values(field, texts).items():
            found.setdefault(at, []).extend(findings)
        return found

    def values(self, field: Field, texts: Sequence[str]) -> Found:
        """What is personal by its look alone."""
        found = self._asked(lambda visible: self._detected(field, visible), field, texts)
        for at, findings in self._asked(self._finder, field, texts).items() if self._finder else ():
            found[at] = findings + found.get(at, [])
        return found

    def personal(self, column: Column, texts: list[str]) -> list[bool] | bool:
        """Which of the column's cells are personal as a whole, or one answer for all."""
        field = column.field
        if not field.type:
            is_name = is_full_name if field.is_role else is_persons_name
            if not (field.is_role or (self._guesses_names and _is_bare_name(field))):
                return False
            values = {text for text in set(texts) if " " in text and is_name(text) and not talk.is_firm(text)}
            stay = set(texts) - values
        else:
            stay = talk.harmless(field, texts)
            if column.is_guess and not field.forced:
                stay.update(text for text in set(texts) - stay if not talk.looks_the_part(field, text))
        if self._marks.may_be_in("".join(texts)):
            stay.update(filter(self._marks.is_one, texts))
        for veto in self._vetoes:
            stay.update(text for text in set(texts) - stay if veto(field.type or "name", text))
        return list(map(not_, map(stay.__contains__, texts))) if stay else True

    def _judged(
        self, columns: Iterable[Column], scope: Scope, depth: int
    ) -> tuple[list[Finding], dict[Field, _Open]]:
        findings: list[Finding] = []
        searched: dict[Field, _Open] = {}
        for column in columns:
            texts = column.spelling.read(column.raw)
            personal = False if column.locate else self.personal(column, texts)
            if personal is True:
                findings += _whole(column, texts)
                continue
            if personal:
                findings += compress(_whole(column, texts), personal)
                texts = ["" if goes else text for goes, text in zip(personal, texts, strict=True)]
            field = column.field._replace(type=None, forced=False, path=())
            searched.setdefault(field, _Open()).add(column, texts)
        for field, cells in searched.items():
            texts = list(cells.texts)
            found = self.values(field, texts) if field.subject is _READ else None
            findings += _spread(
                cells, texts, self.search(field, texts, scope, depth) if found is None else found
            )
        return findings, searched

    def _nested(self, field: Field, texts: Mapping[int, str], scope: Scope, depth: int) -> Found:
        """Judges the texts all at once, as if they stood one after another."""
        if depth == MAX_EMBEDDING:
            return {at: list(_whole(Column(UNKNOWN, [text], [0]), [text])) for at, text in texts.items()}
        inner = scope._replace(above=field, is_result=False, is_last=True)
        columns: list[Column] = []
        starts = [0]
        for text in texts.values():
            shift = starts[-1]
            columns += (_shifted(column, shift) for column in _columns(text, self.read(text, inner), field))
            starts.append(shift + len(text) + 1)
        found: Found = {}
        places = zip(texts, starts, starts[1:], strict=False)
        at, start, end = next(places)
        for finding in merged(self._judged(columns, inner, depth + 1)[0]):
            while finding.start >= end:
                at, start, end = next(places)
            found.setdefault(at, []).append(
                finding._replace(start=finding.start - start, end=finding.end - start)
            )
        return found

    def _detected(self, field: Field, texts: Sequence[str]) -> Found:
        return {
            at: [Finding(start, end, type, BY_VALUE, confidence=sure) for start, end, type, sure in matches]
            for at, matches in self.detector.find_column(texts, field.name).items()
        }

    def _asked(self, finder: Finder, field: Field, texts: Sequence[str]) -> Found:
        """What a finder finds outside of placeholders, with its values, and less what is vetoed."""
        visible = texts
        if self._marks.may_be_in("".join(texts)):
            visible = list(map(self._marks.blank_out, texts))
        found: Found = {}
        for at, findings in finder(visible).items():
            for start, end, type, reason, replacement, _, _, _, confidence in findings:
                value = texts[at][start:end]
                if not any(veto(type, value) for veto in self._vetoes):
                    finding = Finding(
                        start, end, type, reason, replacement, value, field.name, (), confidence
                    )
                    found.setdefault(at, []).append(finding)
        return found


_READ = "\0read"  # the subject of text in which the readers have already looked for a format


def _columns(text: str, readings: Sequence[Reading], above: Field) -> Iterator[Column]:
    """The readings' columns, and one for all the text that no reading accounts for."""
    for reading in readings:
        yield from reading.columns
    spans = [span for span in readers.unclaimed(text, readings) if not text[slice(*span)].isspace()]
    if spans:
        raw = [text[start:end] for start, end in spans]
        yield Column(Field(above.name, subject=_READ), raw, [start for start, _ in spans])


def _is_bare_name(field: Field) -> bool:
    return field.lacks_owner and re.search(r"(?i)name$", field.name) is not None


def _whole(column: Column, texts: list[str]) -> Iterator[Finding]:
    field = column.field
    reason = BY_SQL if field.forced else BY_HINT if column.is_guess or not field.type else BY_NAME
    starts, ends = column.spelling.spans(column.raw, column.starts)
    kind = map(repeat, (field.type or "name", reason, None))
    return in_bulk(starts, ends, *kind, texts, repeat(field.name), repeat((column.spelling,)), repeat(1.0))


def _spread(cells: _Open, distinct: Sequence[str], found: Found) -> Iterator[Finding]:
    """What was found in distinct texts, at every place where one of them stands."""
    by_text = {distinct[at]: findings for at, findings in found.items()}
    for column, texts in cells.columns if by_text else ():
        for at in compress(count(), map(by_text.__contains__, texts)):
            yield from _placed(column, at, texts[at], by_text[texts[at]])


def _placed(column: Column, at: int, text: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Findings in the text of a column's cell, at the offsets of the text that the cell stands in."""
    spelling, raw = column.spelling, column.raw[at]
    offsets = spelling.offsets(raw)
    outer = () if spelling is PLAIN else (spelling, KEY) if column.field.name == readers.KEYS else (spelling,)
    for finding in findings:
        start, end = (0, len(raw)) if spelling.is_atom else (offsets[finding.start], offsets[finding.end])
        origin = 0 if column.locate else column.starts[at]
        for first, last in (
            column.locate(at, start, end) if column.locate else [(origin + start, origin + end)]
        ):
            yield Finding(first, last, *finding[2:7], finding.spellings + outer, finding.confidence)


def _shifted(column: Column, shift: int) -> Column:
    if locate := column.locate:
        return column._replace(
            locate=lambda *span: ((start + shift, end + shift) for start, end in locate(*span))
        )
    return column._replace(starts=[start + shift for start in column.starts])
