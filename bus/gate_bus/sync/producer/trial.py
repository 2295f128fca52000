"""Masked rows tried against what the target will ask of them, in the source and without writing to it."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
import psycopg
from psycopg import RawCursor, sql

from gate.mask import copytext
from gate.mask.document import Path, covers, is_document, paths_in
from gate.mask.fpe import LONGEST, Unmaskable
from gate.mask.policy import Rule, path_steps
from gate.mask.schema import Table
from gate.mask.table import TableMask
from gate_bus.postgres.catalog import Catalog, passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.producer import sampling
from gate_bus.sync.producer.demands import SQL, Demand, Demands
from gate_bus.sync.producer.reader import masked_pages

Page = Mapping[str, copytext.Values]

SAMPLE = 500
PAGE_ROWS = 20_000
# Bad data, a broken constraint, a function's own complaint, and an extension's about its type's input.
REFUSALS = ("22", "23", "P0", "2F", "38", "42601", "XX000")
# The trial's own trouble: an object that the role may not use, or something that cannot be done here.
OBSTACLES = ("42", "0A", "25006", "54001")
UNDECODABLE = ("22021", "22P05")
UNDECODABLE_TEXT = "holds text that is not valid UTF-8. Convert it in the source, or skip the table."
OUTGROW_THEIR_TYPE = ("integer", "decimal", "float")  # one masked value can, where most do not
BEYOND_FPE = f"{{0}}::text ~ '[^\\x01-\\x7f]' OR length({{0}}::text) > {LONGEST}"

QUESTIONS = {
    "test": "SELECT bool_and(({}) IS NOT FALSE), NULL FROM {}",
    "type": "SELECT count({}) >= 0, NULL FROM {}",
    "computes": "SELECT count({}) >= 0, NULL FROM {}",
    "unique": "SELECT true, string_agg(int8send(hashtextextended({}, 0)), '') FROM {}",
}


class Failure(NamedTuple):
    columns: tuple[str, ...]  # the masked ones that have a part in it
    why: str  # continues a sentence that begins with a column's name
    demand: Demand | None = None


class Trial:
    """`masked_tables` are the oids of the tables whose rows will differ in the target."""

    def __init__(
        self,
        connection: Connection,
        table: Table,
        masked_tables: Collection[int],
        demands: Demands | None = None,
    ) -> None:
        self._connection, self._table, self._masked_tables = connection, table, list(masked_tables)
        self.demands = demands or Demands(connection, table)
        self.untried: dict[Demand, str] = {}  # what the source cannot answer, and why

    def failures(self, rules: Mapping[str, Rule], mask: TableMask, every_row: bool) -> list[Failure]:
        """Why the masked rows would not load. All rows are read only if a sample of them passes."""
        changed = [column.name for column in self._table.stored if mask.changes(column.name)]
        tried = [name for name in changed if self._can_fail(name, mask)]
        return self._try(self.demands.on(tried), tried, rules, mask, every_row) + [
            Failure((name,), f"has no document with the path '{path}'. Mend the path, or remove it.")
            for name in changed
            for path in rules[name].paths or ()
            if self._lacks_path(mask, name, path_steps(path))
        ]

    def passes(self, demand: Demand, rules: Mapping[str, Rule], mask: TableMask) -> bool:
        changed = [name for name in self.demands.inputs(demand) if mask.changes(name)]
        return not self._try([demand], changed, rules, mask, every_row=True)

    def _try(
        self,
        demands: Sequence[Demand],
        changed: Sequence[str],
        rules: Mapping[str, Rule],
        mask: TableMask,
        every_row: bool,
    ) -> list[Failure]:
        if not changed and not (every_row and demands):
            return []
        demands = [c for c in demands if not self._is_settled(c, mask)]
        past_the_sample = [c for c in demands if self._needs_every_row(c, rules)] if every_row else []
        try:
            sample = self._sample(mask, self._needed(demands, changed, rules), changed)
            broken = [c for c in demands if not self._holds(c, self._with_constant(c, sample, rules))]
            if not broken and every_row:
                broken = self._broken_anywhere(past_the_sample, changed, rules, mask)
        except Unmaskable:
            return list(self._unmaskable(changed, mask))
        failures: list[Failure] = []
        for demand in broken:
            blamed = tuple(name for name in self.demands.inputs(demand) if name in changed)
            refused = {f.columns[0] for f in failures if f.demand and f.demand.kind == "type"}
            if blamed and refused.isdisjoint(blamed):
                failures.append(Failure(blamed, self._why(demand, blamed, rules), demand))
        return failures

    def _can_fail(self, name: str, mask: TableMask) -> bool:
        """Free text is slow to mask, so it is tried only where something could refuse it."""
        return not mask.takes_any_text(name) or any(c.kind != "type" for c in self.demands.on([name]))

    def _is_settled(self, demand: Demand, mask: TableMask) -> bool:
        """The policy's check allows only masks that keep whole values apart under a plain unique index."""
        if demand.kind != "unique" or not demand.is_plain:
            return False
        columns = map(self._table.column, demand.reads)
        # Rows that stay as they are, and values that are made from other columns, are beyond that promise.
        exceptions = {
            *mask.context.conditions,
            *(name for name, rule in mask.rules.items() if rule.reads_row),
        }
        return not any(
            c.generated or c.caseless or c.family == "json" or c.name in exceptions for c in columns
        )

    def _needs_every_row(self, demand: Demand, rules: Mapping[str, Rule]) -> bool:
        if all(rules[name].mask == "keep" for name in self.demands.inputs(demand)):
            return False
        name = demand.reads[0]
        return demand.kind != "type" or (
            self._table.column(name).family in OUTGROW_THEIR_TYPE
            and rules[name].mask not in ("constant", "null")
        )

    def _needed(self, demands: Iterable[Demand], more: Iterable[str], rules: Mapping[str, Rule]) -> list[str]:
        names = {*more, *(name for demand in demands for name in self.demands.inputs(demand))}
        # Free text also loses what the other columns of its row hide.
        reads_row = any(rules[name].mask in ("scrub", "json") for name in names)
        return [c.name for c in self._table.stored if c.name in names or (reads_row and rules[c.name].hides)]

    def _sample(self, mask: TableMask, names: Sequence[str], sought: Sequence[str]) -> Page:
        def read(piece: Table, tail: sql.Composable) -> Iterator[str]:
            return (page.text for page in masked_pages(self._connection, piece, mask, SAMPLE, tail, names))

        return sampling.sample(self._connection, self._table, read, names, SAMPLE, sought) if names else {}

    def _with_constant(self, demand: Demand, sample: Page, rules: Mapping[str, Rule]) -> list[Page]:
        """A constant can be tried before its column has any value."""
        names = self.demands.inputs(demand)
        if len(names) == 1 and rules[names[0]].mask == "constant" and demand.kind != "unique":
            return [sample, {names[0]: [rules[names[0]].value]}]
        return [sample]

    def _broken_anywhere(
        self,
        demands: Sequence[Demand],
        changed: Sequence[str],
        rules: Mapping[str, Rule],
        mask: TableMask,
    ) -> list[Demand]:
        demands = [demand for demand in demands if demand not in self.untried]
        for name in changed:
            if rules[name].mask == "fpe" and self._table.column(name).family == "text":
                self._values(mask, name, BEYOND_FPE, SAMPLE)  # raises Unmaskable
        if not (names := self._needed(demands, (), rules)):
            return []
        # A connection cannot be asked anything while it streams rows, so they wait, masked, in a file.
        with TemporaryFile("w+", encoding="utf-8") as spool:
            spool.writelines(json.dumps(text) + "\n" for text in self._texts(mask, names))

            def pages() -> Iterator[Page]:
                spool.seek(0)
                for line in spool:
                    cells = copytext.columns(json.loads(line), len(names))
                    yield dict(zip(names, map(copytext.decode, cells), strict=True))

            return [demand for demand in demands if not self._holds(demand, pages())]

    def _texts(
        self, mask: TableMask, names: Sequence[str], tail: sql.Composable | None = None
    ) -> Iterator[str]:
        """Masked rows as COPY text. The small pages of many partitions are joined."""
        waiting, rows = [], 0
        for piece in pieces(self._table):
            with passing_locks(self._connection):
                for page in masked_pages(self._connection, piece, mask, PAGE_ROWS, tail, names):
                    waiting.append(page.text)
                    rows += len(page.rows)
                    if rows >= SAMPLE:
                        yield "".join(waiting)
                        waiting, rows = [], 0
        yield "".join(waiting)

    def _holds(self, demand: Demand, pages: Iterable[Page]) -> bool:
        """True also when the source cannot tell, which `untried` then records."""
        query = sql.SQL(QUESTIONS[demand.kind]).format(sql.SQL(demand.expression), self.demands.rows(demand))
        keys = bytearray()
        for page in pages:
            arrays = [copytext.array_literal(page[name]) for name in self.demands.inputs(demand)]
            if not arrays:
                return True
            scans = self._scans(demand)
            state, passed, hashes = self._ask(query, arrays)
            if self._scans(demand) != scans:
                self.untried[demand] = "it reads a table that is masked in the target and raw in the source"
            elif state and not state.startswith(REFUSALS):
                self.untried[demand] = f"the source cannot work it out for this role (SQLSTATE {state})"
            elif state or passed is False:
                return False
            if demand in self.untried:
                return True
            keys += hashes or b""
        found = np.sort(np.frombuffer(keys, np.uint64))
        return not (found[1:] == found[:-1]).any()

    def _ask(self, query: sql.Composed, arrays: Sequence[str]) -> tuple[str, bool | None, bytes | None]:
        """The SQLSTATE with which it failed, or else its answer."""
        with database_errors(f"source: {self._table.label}"):
            try:
                with passing_locks(self._connection):
                    [(passed, hashes)] = RawCursor(self._connection).execute(query, arrays)
            except psycopg.Error as error:
                if not (error.sqlstate or "").startswith(REFUSALS + OBSTACLES):
                    raise
                return str(error.sqlstate), None, None
        return "", passed, hashes

    def _scans(self, demand: Demand) -> int:
        if not demand.calls_user_code:
            return 0
        return int(one(self._connection, SQL["scans"], {"tables": self._masked_tables}))

    def _unmaskable(self, changed: Sequence[str], mask: TableMask) -> Iterator[Failure]:
        for name in changed:
            try:
                for _ in self._texts(mask, [name]):
                    pass
            except Unmaskable as error:
                yield Failure((name,), f"cannot be masked: {str(error).rpartition(f'.{name}: ')[2]}")

    def _lacks_path(self, mask: TableMask, name: str, steps: Path) -> bool:
        """Whether the column has documents, and none has the path. A rare one is sought by its keys."""
        keys = (step for step in steps if step.isascii() and step.isidentifier())
        mentions = " AND ".join(["true", *(f"strpos({{0}}::text, '{key}') > 0" for key in keys)])
        for value in self._values(mask, name, mentions, SAMPLE):
            texts = copytext.array_elements(value) if self._table.column(name).array else [value]
            if any(covers(steps, path) for text in filter(is_document, texts) for path in paths_in(text)):
                return False
        return bool(self._values(mask, name, "{0}::text <> ''", 1))

    def _values(self, mask: TableMask, name: str, where: str, most: int) -> list[str]:
        """Masked values of the rows that pass `where`, in which {0} is the column."""
        tail = sql.SQL(f"WHERE {where} LIMIT {most}").format(sql.Identifier(name))
        lines = "".join(self._texts(mask, [name], tail)).split("\n")[:-1]
        return list(filter(None, copytext.decode(lines)))

    def _why(self, demand: Demand, blamed: Sequence[str], rules: Mapping[str, Rule]) -> str:
        column = self._table.column(blamed[0])
        masks = " and ".join(dict.fromkeys(f"'{rules[name].mask}'" for name in blamed))
        if column.family == "json" and rules[column.name].mask != "constant":
            advice = "Under 'paths', give the fields that it reads 'fpe', 'token' or 'null'."
        elif demand.kind == "unique":
            advice = "Use 'fpe', which keeps values apart in their own format, or 'null'."
        elif column.family == "date":
            advice = "Use 'shift' with the same 'by' on each date that it reads, 'fpe' or 'year'."
        else:
            advice = "Use 'fpe', which keeps the format, or a 'constant' that passes."
        if demand.name.startswith("its type"):
            return f"is {column.type}, which refuses what mask {masks} gives. {advice}"
        return f"fails {demand.name} under mask {masks}. {advice}"


def masked_tables(catalog: Catalog, rules: Mapping[str, Mapping[str, Rule]]) -> list[int]:
    """The oids of the tables that are skipped, or have a column that is hidden."""
    return [
        oid
        for name, table in catalog.items()
        if name not in rules or any(rule.hides for rule in rules[name].values())
        for oid in table.parts
    ]


def decodes(connection: Connection, table: Table) -> bool:
    """Whether every row can be sent as UTF-8. In a UTF-8 database each one can."""
    if connection.info.parameter_status("server_encoding") == "UTF8":
        return True
    try:
        for piece in pieces(table):
            with passing_locks(connection):
                connection.execute(sql.SQL(SQL["decodes"]).format(rows=rows_of(piece)))
    except psycopg.Error as error:
        if error.sqlstate not in UNDECODABLE:
            raise
        return False
    return True
