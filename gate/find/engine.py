"""The one judge: which of the cells that the readers found are personal, and what inside the others is."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import accumulate, chain, compress, count, filterfalse
from operator import not_
from typing import Protocol

from gate.config.model import Pii
from gate.detect.batch import Batch
from gate.detect.names import is_full_name
from gate.detect.values import Detector
from gate.find import readers, talk
from gate.find.fields import TEXT, UNKNOWN, Field, Fields
from gate.find.finding import (
    BY_HINT,
    BY_NAME,
    BY_SQL,
    BY_VALUE,
    Finder,
    Finding,
    Group,
    grouped,
    merged,
    united,
)
from gate.find.known import Known
from gate.find.places import Place
from gate.find.reading import Column, Reading, Scope
from gate.find.spellings import COLOURED, IN_PADDED, KEY, PADDED
from gate.lineage.plan import Plan

MAX_EMBEDDING = 12  # formats inside the cells of other formats
_OWN_POOL = 500  # cells. Shorter columns share the fixed cost of a search; longer ones would share its hits
_SAMPLE = 200  # cells
_VARIED = 0.75  # of a sample is distinct, as ids are. Weeding out repeats then costs more than it saves

Found = dict[int, list[Finding]]  # by the index of a text, at that text's own offsets


class Marks(Protocol):
    """Knows the placeholders of an earlier pass, in which there is nothing to find."""

    def may_be_in(self, text: str) -> bool: ...

    def is_one(self, text: str) -> bool: ...

    def blank_out(self, text: str) -> str: ...


class _Pool:
    """Cells that are not personal as a whole, and so are searched. Equal texts are searched once."""

    def __init__(self) -> None:
        self.columns: list[tuple[Column, list[str]]] = []

    def add(self, column: Column, texts: list[str]) -> None:
        self.columns.append((column, texts))

    @cached_property
    def texts(self) -> Batch:
        """Ask once every column has been added."""
        columns = [texts for _, texts in self.columns]
        every = columns[0] if len(columns) == 1 else Batch(chain.from_iterable(columns))
        sample = every[:: len(every) // _SAMPLE + 1]
        is_varied = len(every) >= _OWN_POOL and len(set(sample)) > len(sample) * _VARIED
        return Batch.of(every if is_varied else dict.fromkeys(every))

    def placed(self, found: Mapping[str, list[Finding]]) -> Iterator[Finding]:
        """What was found in some texts, at every place where one of them stands."""
        for column, texts in self.columns if found else ():
            for at in compress(count(), map(found.__contains__, texts)):
                yield from _placed(column, at, found[texts[at]])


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
        self._marks, self._known, self._finder, self._spares = marks, known, finder, spares
        self._guesses_names = pii.names_in_text
        self._tables: dict[str, tuple[str, ...]] = {}
        self._vetoes = cache(self._vetoes_of)

    def scope(self, *, is_result: bool = False, is_last: bool = True) -> Scope:
        return Scope(
            self.fields, Place(), self._tables if self._known else {}, is_result=is_result, is_last=is_last
        )

    def read(self, text: str, scope: Scope) -> list[Reading]:
        return readers.read(text, scope, self._marks.blank_out)

    def find(self, text: str, scope: Scope) -> list[Group]:
        """The findings in a whole text of any format."""
        if "\x1b" in text and (plain := COLOURED.read([text])[0]) != text:
            # A colour between a name and its value would hide the one from the other.
            findings = (finding for group in self.find(plain, scope) for finding in group.each())
            return grouped(_placed(Column(TEXT, [text], [0], COLOURED), 0, findings))
        return self.judge(text, self.read(text, scope), scope)

    def find_in_document(self, text: str, scope: Scope) -> list[Group]:
        return self.judge(text, [readers.read_document(text, scope)], scope)

    def find_in_cells(self, field: Field, texts: Sequence[str]) -> Found:
        """The findings in each of a column's cells."""
        return self._apart(texts, None, field, self.scope(), 0)

    def judge(self, text: str, readings: Sequence[Reading], scope: Scope) -> list[Group]:
        whole, inside, pools = self._judged(_columns(text, readings, scope.above), scope, 0)
        if self._known:
            self._known.add_findings([*whole, *grouped(inside)])
            for pool in pools:
                inside += pool.placed(_by_text(pool.texts, self._asked(self._known.find, pool.texts)))
        return united(whole, inside)

    def values(self, column: str, texts: Sequence[str]) -> Found:
        """What is personal by its look alone."""
        found = self._asked(lambda visible: self._detected(column, visible), texts)
        for at, findings in self._asked(self._finder, texts).items() if self._finder else ():
            found[at] = findings + found.get(at, [])
        return found

    def personal(self, column: Column, texts: list[str]) -> list[bool] | bool:
        """Which of the column's cells are personal as a whole, or one answer for all."""
        field = column.field
        if field.holds_names and not field.type:
            stay = set(filterfalse(talk.may_be_name, texts))
        elif not field.type:
            is_name = is_full_name if field.is_role else _is_persons_name
            if not (field.is_role or (self._guesses_names and _is_bare_name(field))):
                return False
            values = {text for text in set(texts) if " " in text and is_name(text) and not talk.is_firm(text)}
            stay = set(texts) - values
        else:
            stay = talk.harmless(field, texts)
            if column.is_guess and not field.forced:
                stay.update(text for text in set(texts) - stay if not talk.looks_the_part(field, text))
        if self._marks.may_be_in(Batch.of(texts).joined):
            stay.update(filter(self._marks.is_one, texts))
        for veto in self._vetoes(field.type or "name"):
            stay.update(text for text in set(texts) - stay if veto(field.type or "name", text))
        return list(map(not_, map(stay.__contains__, texts))) if stay else True

    def _judged(
        self, columns: Iterable[Column], scope: Scope, depth: int
    ) -> tuple[list[Group], list[Finding], list[_Pool]]:
        """The cells that are personal as a whole, what is inside the others, and those others."""
        whole: list[Group] = []
        pools: dict[tuple[str, bool], _Pool] = {}
        for column in columns:
            texts = Batch.of(column.spelling.read(column.raw))
            if personal := not column.locate and self.personal(column, texts):
                whole.append(_whole(column, texts, personal))
                if personal is True:
                    continue
                texts = Batch("" if goes else text for goes, text in zip(personal, texts, strict=True))
            name = column.field.name
            key = name if len(texts) >= _OWN_POOL or self.detector.heeds(name) else "", column.is_read
            pools.setdefault(key, _Pool()).add(column, texts)
        inside: list[Finding] = []
        for (name, is_read), pool in pools.items():
            texts = pool.texts
            structured = set() if is_read else readers.with_structure(texts)
            texts = Batch(filterfalse(structured.__contains__, texts)) if structured else texts
            inside += pool.placed(_by_text(texts, self.values(name, texts)))
            inside += self._nested(pool, structured, scope, depth + 1) if structured else ()
        return [group for group in whole if group.starts], inside, list(pools.values())

    def _nested(self, pool: _Pool, structured: set[str], scope: Scope, depth: int) -> Iterator[Finding]:
        """What is in the cells that have a format of their own."""
        by_field: dict[Field, _Pool] = {}
        for column, texts in pool.columns:
            if not structured.isdisjoint(texts):
                by_field.setdefault(column.field._replace(type=None, forced=False), _Pool()).add(
                    column, texts
                )
        for field, own in by_field.items():
            inner = scope._replace(above=field, is_result=False, is_last=True)
            texts = list(filter(structured.__contains__, own.texts))
            if depth > MAX_EMBEDDING:
                found = self._apart(texts, None, UNKNOWN, inner, depth)
            else:
                found = self._apart(texts, partial(self.read, scope=inner), field, inner, depth)
            yield from own.placed(_by_text(texts, found))

    def _apart(
        self,
        texts: Sequence[str],
        read: Callable[[str], list[Reading]] | None,
        field: Field,
        scope: Scope,
        depth: int,
    ) -> Found:
        """Judges texts all at once, as if they stood one after another. Without `read`, each is one cell."""
        starts = list(accumulate(map((1).__add__, map(len, texts)), initial=0))
        columns = [] if read else [Column(field, list(texts), starts[:-1])]
        for text, start in zip(texts, starts, strict=False) if read else ():
            columns += (column.shifted(start) for column in _columns(text, read(text) if read else [], field))
        whole, inside, _ = self._judged(columns, scope, depth)
        found: Found = {}
        for finding in merged([*(one for group in whole for one in group.each()), *inside]):
            at = bisect_right(starts, finding.start) - 1
            found.setdefault(at, []).append(
                Finding(finding.start - starts[at], finding.end - starts[at], *finding[2:])
            )
        return found

    def _vetoes_of(self, type: str) -> list[Callable[[str, str], bool]]:
        exempts = self.detector.exempts if self.detector.may_exempt(type) else None
        return [veto for veto in (self._spares, exempts) if veto]

    def _detected(self, column: str, texts: Sequence[str]) -> Found:
        return {
            at: [Finding(start, end, type, BY_VALUE, confidence=sure) for start, end, type, sure in matches]
            for at, matches in self.detector.find_column(texts, column).items()
        }

    def _asked(self, finder: Finder, texts: Sequence[str]) -> Found:
        """What a finder finds outside of placeholders, with its values, and less what is vetoed."""
        visible = texts
        if self._marks.may_be_in(Batch.of(texts).joined):
            visible = list(map(self._marks.blank_out, texts))
        found: Found = {}
        for at, findings in finder(visible).items():
            for finding in findings:
                value = texts[at][finding.start : finding.end]
                if not any(veto(finding.type, value) for veto in self._vetoes(finding.type)):
                    found.setdefault(at, []).append(Finding(*finding[:5], value, *finding[6:]))
        return found


def _columns(text: str, readings: Sequence[Reading], above: Field) -> Iterator[Column]:
    """The readings' columns, and one for all the text that no reading accounts for."""
    for reading in readings:
        yield from reading.columns
    if spans := [(start, end) for start, end in readers.unclaimed(text, readings) if text[start:end].strip()]:
        raw = [text[start:end] for start, end in spans]
        yield Column(Field(above.name), raw, [start for start, _ in spans], is_read=True)


def _is_persons_name(text: str) -> bool:
    from gate.detect.people import is_persons_name  # slow to import, and most output never needs it

    return is_persons_name(text)


def _is_bare_name(field: Field) -> bool:
    return field.lacks_owner and field.name.lower().endswith("name")


def _by_text(texts: Sequence[str], found: Found) -> dict[str, list[Finding]]:
    return {texts[at]: findings for at, findings in found.items()}


def _whole(column: Column, texts: list[str], which: list[bool] | bool) -> Group:
    field = column.field
    reason = BY_SQL if field.forced else BY_HINT if column.is_guess or not field.type else BY_NAME
    like = Finding(0, 0, field.type or "name", reason, column=field.name, spellings=(column.spelling,))
    starts, ends = column.spelling.spans(column.raw, column.starts)
    if isinstance(which, bool):
        return Group(like, list(starts), list(ends), texts)
    return Group(
        like, list(compress(starts, which)), list(compress(ends, which)), list(compress(texts, which))
    )


def _placed(column: Column, at: int, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Findings in the text of a column's cell, at the offsets of the text that the cell stands in."""
    spelling, raw, name = column.spelling, column.raw[at], column.field.name
    offsets = spelling.offsets(raw)
    outer = (KEY, spelling) if name == readers.KEYS else (IN_PADDED if spelling is PADDED else spelling,)
    for finding in findings:
        start, end = (0, len(raw)) if spelling.is_atom else (offsets[finding.start], offsets[finding.end])
        column_name, spellings = finding.column or name, finding.spellings + outer
        for first, last in column.spans_of(at, start, end):
            yield finding._replace(start=first, end=last, column=column_name, spellings=spellings)
