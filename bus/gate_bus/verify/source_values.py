"""Reads the source's real values into a store, as hashes."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress

from psycopg import sql

from gate.mask import copytext
from gate.mask.copytext import NULL, Values
from gate.mask.packed import Packed
from gate_bus.verify import documents, raw_rows, spellings
from gate_bus.verify.hashes import cell_hashes, key_hashes, placed_hashes
from gate_bus.verify.letters import batches
from gate_bus.verify.plan import TablePlan, Watch
from gate_bus.verify.raw_rows import SQL, Moment, Slice
from gate_bus.verify.spellings import DIGESTS, TAGS, Form, Spelt
from gate_bus.verify.store import Store, Writer

# What can be read. The first two always are. The others cost much and are seldom needed, so they are read
# only once something has crossed that calls for them. Each digest's algorithm is such a part too.
VALUES, CELLS, CELLS_OF_STAND_INS = "values", "cells", "cells of stand-ins"

KEPT_OF_A_VALUE = 1000  # characters
LONGEST_BYTEA = 130  # in hex. Longer ones are files, and files of one format begin alike.
MAY_BE_EMAILS = ("email", Form.LOGIN, Form.MASKED, Form.BLANKED, Form.STREET)

Page = Mapping[str, Sequence[str]]


def collect(
    moment: Moment, task: Sequence[tuple[TablePlan, Slice]], parts: Collection[str], store: Store
) -> Counter[str]:
    """Returns how many values of each tag were read."""
    writer, counts = Writer(store), Counter[str]()
    with raw_rows.joining(moment) as connection:
        for plan, piece in task:
            table = _Table(plan, parts, counts)
            if fields := table.fields():
                for cells in raw_rows.pages(
                    connection, moment.place, piece, [*fields.values()], table.filter()
                ):
                    for tag, hashes in table.entries(dict(zip(fields, cells, strict=True))):
                        writer.add(TAGS.index(tag), hashes)
    writer.flush()
    return counts


class _Table:
    def __init__(self, plan: TablePlan, parts: Collection[str], counts: Counter[str]) -> None:
        self._plan, self._counts = plan, counts
        self._spells = VALUES in parts
        self._algorithms = [algorithm for algorithm in DIGESTS.values() if algorithm in parts]
        watches = list(plan.watches.values())
        wants_values = self._spells or bool(self._algorithms)
        self._sought = [
            w for w in watches if w.tag and (self._spells or w.tag in MAY_BE_EMAILS) and wants_values
        ]
        self._pairs = plan.name_pairs if self._spells else []
        self._staying = [watch for watch in watches if watch.condition and self._spells]
        self._compared = [
            watch
            for watch in watches
            if plan.key and watch.rule and watch.rule.hides
            if (CELLS_OF_STAND_INS if watch.has_plain_stand_ins else CELLS) in parts
        ]
        self._readings = {
            w.column.name: documents.Reading(plan.table.name, w.column.name, w.rule)
            for w in watches
            if w.may_hold_documents and wants_values
        }
        whole = [*self._sought, *self._staying, *self._compared, *(w for pair in self._pairs for w in pair)]
        self._labels = {
            w.column.name: w.rule.label for w in watches if w.rule and w.rule.label and wants_values
        }
        self._whole = [*(plan.key if self._compared else ()), *(watch.column.name for watch in whole)]
        self._whole += [*self._labels, *self._labels.values()]

    def fields(self) -> dict[str, str | sql.Composable]:
        """By the column's name, or by the condition's text after a NUL, which no name holds."""
        fields: dict[str, str | sql.Composable] = {
            name: sql.SQL("CASE WHEN {} THEN {} END").format(_is_document(name), sql.Identifier(name))
            for name in self._readings
        }
        fields |= {name: name for name in self._whole}
        conditions = filter(None, (self._plan.watches[name].condition for name in list(fields)))
        return fields | {f"\0{text}": sql.SQL(f"({text}) IS TRUE") for text in conditions}

    def filter(self) -> sql.Composable | None:
        return None if self._whole else sql.SQL(" OR ").join(map(_is_document, self._readings))

    def entries(self, page: Page) -> Spelt:
        for watch in self._plan.watches.values():
            if watch.column.name in page:
                cells = page[watch.column.name]
                if label := self._labels.get(watch.column.name):
                    cells = _under_labels(cells, page[label], watch.column.family == "json")
                hidden, staying = _parted(cells, _stays(watch, page))
                yield from self._of_values(watch, hidden)
                if watch.condition and self._spells:
                    yield Form.STAYS, cell_hashes(staying)
                    yield from _as_staying(self._of_values(watch, staying))
        for pair in self._pairs:
            yield from self._of_pair(pair, page)
        if self._compared:
            keys = key_hashes([page[name] for name in self._plan.key])
            for watch in self._compared:
                place = f"{self._plan.table.label}.{watch.column.name}"
                placed = placed_hashes(place, keys, page[watch.column.name])
                stays = _stays(watch, page)
                yield Form.CELL, placed[[not each for each in stays]] if stays else placed

    def _of_values(self, watch: Watch, cells: Sequence[str]) -> Spelt:
        for tag, values in self._values(watch, cells):
            if self._spells:
                self._counts[tag] += _filled(values)
            for _, batch in batches(values):
                if self._spells:
                    yield from spellings.spellings(tag, batch)
                for algorithm in self._algorithms if tag in MAY_BE_EMAILS else ():
                    yield from spellings.digests(batch, algorithm)

    def _values(self, watch: Watch, cells: Sequence[str]) -> Iterator[tuple[str, Values]]:
        reading = self._readings.get(watch.column.name)
        if (not reading and watch not in self._sought) or cells.count(NULL) == len(cells):
            return
        values = copytext.decode(cells)
        if watch.column.array:
            values = [element for value in values for element in copytext.array_elements(value or "")]
        if watch.column.family == "bytea":
            values = [value for value in values if value and len(value) <= LONGEST_BYTEA]
        if watch.tag and watch in self._sought:
            yield watch.tag, _shortened(values)
        found = defaultdict(set)
        for value in filter(None, set(values)) if reading else ():
            for record in documents.records(documents.parse(value)):
                for tag, text in reading.personal(record) if reading else ():
                    found[tag].add(text)
        yield from ((tag, _shortened(list(texts))) for tag, texts in found.items())

    def _of_pair(self, pair: tuple[Watch, Watch], page: Page) -> Spelt:
        flags = [_stays(watch, page) for watch in pair if not watch.is_kept]
        stays = list(map(all, zip(*flags, strict=True))) if all(flags) else []
        (givens, staying_givens), (surnames, staying_surnames) = (
            [_shortened(copytext.decode(part)) for part in _parted(page[watch.column.name], stays)]
            for watch in pair
        )
        yield from spellings.joined_names(givens, surnames)
        if any(stays):
            yield from _as_staying(spellings.joined_names(staying_givens, staying_surnames))


def _is_document(column: str) -> sql.Composable:
    return sql.SQL(SQL["is_document"]).format(sql.Identifier(column))


def _under_labels(cells: Sequence[str], labels: Sequence[str], is_json: bool) -> Sequence[str]:
    """The rows of a table of keys and values, as documents."""
    rows = zip(copytext.decode(labels), copytext.decode(cells), strict=True)
    return copytext.encode(
        [
            text and f"{{{json.dumps(key or '')}: {text if is_json else json.dumps(text)}}}"
            for key, text in rows
        ]
    )


def _stays(watch: Watch, page: Page) -> list[bool]:
    """For each row, or empty if there is no condition."""
    return [cell == "t" for cell in page[f"\0{watch.condition}"]] if watch.condition else []


def _parted(cells: Sequence[str], stays: Sequence[bool]) -> tuple[Sequence[str], Sequence[str]]:
    if not any(stays):
        return cells, []
    return list(compress(cells, (not each for each in stays))), list(compress(cells, stays))


def _as_staying(entries: Spelt) -> Spelt:
    return ((tag if tag == Form.OPENING else Form.STAYS, hashes) for tag, hashes in entries)


def _filled(values: Values) -> int:
    if isinstance(values, Packed):  # asking it for None would make an object of each cell
        return len(values) - (Packed(values.array).count(NULL) if values.null else 0)
    return len(values) - values.count(None)


def _shortened(values: Values) -> Values:
    return values if isinstance(values, Packed) else [value and value[:KEPT_OF_A_VALUE] for value in values]
