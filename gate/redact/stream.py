"""Walks through output, hands each stretch to the reader of its format, and yields it redacted.

Recognising a format only ever adds names. What is not recognised is still redacted as text, and when the
SQL says that the output is personal rows, as rows.
"""

import json
import re
from collections.abc import Iterator

from gate.redact import messages
from gate.redact.cells import Cells
from gate.redact.documents.values import Documents, is_result
from gate.redact.fields import TEXT, Field
from gate.redact.lines import DOCUMENT, is_blank, is_marker, is_rule, is_status, next_break
from gate.redact.pairs import Pairs
from gate.redact.prose import Prose
from gate.redact.source import BLOCK, FIRST_BLOCK, Source
from gate.redact.tables import headers, sheets
from gate.redact.tables.layouts import Ruled
from gate.redact.tables.records import Records
from gate.redact.tables.rows import Table

SUMMARY_WAIT = 0.5  # seconds to wait for the end after a JSON object, before taking it for a stream's first


class Stream:
    """With `are_rows`, the text is what the query printed, and not a message or the inside of a cell."""

    def __init__(self, cells: Cells, source: Source, field: Field = TEXT, *, are_rows: bool = False) -> None:
        self._cells, self._source, self._field, self._are_rows = cells, source, field, are_rows
        self._pairs = Pairs(cells, field)
        self._table: Table | None = None
        self._records: Records | None = None
        self._boxed = ""  # the first line of a box that has just opened
        self._is_first = True
        self._size = FIRST_BLOCK
        self.has_summary = False

    def redacted(self, *, with_summary: bool = False) -> Iterator[str]:
        while self._source.more():
            if self._records and (text := self._records.take(self._source)):
                yield text
                continue
            self._records = None
            if self._at_document():
                yield from self._documents(with_summary and self._is_first)
                self._is_first = False
            else:
                line = self._source.lines()
                is_title = self._is_first and sheets.is_above_lone_heading(line, self._source)
                yield self._from(line, is_title=is_title)
                self._is_first &= not line.strip() or (is_title and not self._table)

    @property
    def _strict(self) -> bool:
        return self._are_rows and self._cells.fields.strict

    def _from(self, line: str, *, is_title: bool) -> str:
        """Takes the line, and what follows it of the same kind."""
        source, table = self._source, self._table
        if "\n" not in line and "\r" in line.strip():  # lines that end as on an old Mac
            stream = Stream(
                self._cells, Source(line.replace("\r", "\n")), self._field, are_rows=self._are_rows
            )
            source.take(line)
            return "".join(stream.redacted()).replace("\n", "\r")
        if is_status(line) or not line.strip("\r\n"):
            return self._between(line)
        if self._are_rows and self._cells.fields.plan.header != "unknown":
            return self._only_rows(line)
        if table and table.is_in_progress and table.layout.quotes_newlines:
            # CSV quotes its newlines, so a line that it cannot hold is the start of something else.
            table.is_paused = not (table.fits(source) or self._holds(table, line))
        if is_marker(line) and not (table and table.is_in_progress):
            self._table, self._records = None, Records.under(self._cells, line, source.line_after(line))
            return self._records.take(source)
        if is_rule(line) and self._follow_rule(line):
            return source.take(line)
        is_ruled = table and isinstance(table.layout, Ruled) and not table.is_paused
        if not is_ruled and (text := self._from_header(line)):
            return text
        if table and (is_ruled or table.fits(source) or self._holds(table, line)):
            return table.take(source)
        if self._strict and not table and self._is_intro(line):
            return self._cells.scan_text(source.take(line))
        if self._strict:
            self._table = Table(self._cells, headers.headless_layout(line), None)
            return self._table.take(source)
        if table and table.is_personal and table.has_rows:
            table.is_paused |= table.layout.quotes_newlines
            return (
                self._prose(line)
                if table.is_paused
                else self._cells.nested(self._field, [source.take(line)])[0]
            )
        self._table = None
        return self._prose(line if is_title else self._text_block())

    def _is_intro(self, line: str) -> bool:
        """`Found 2 rows:` or a tag, as MCP servers put around a query's result."""
        if len(self._cells.fields.headless() or ()) == 1:
            return False  # it may be a cell
        if re.fullmatch(r"</?[a-z][\w-]*>\s*", line):
            return True
        if not re.fullmatch(r"[^|\t]*:\s*", line):
            return False
        below = self._source.line_after(line)
        below = below if below.strip() else self._source.line_after(line + below)
        return bool(DOCUMENT.match(below)) or below.startswith("|")

    def _only_rows(self, line: str) -> str:
        """The command line has settled it, so no row is taken for a header, whatever it looks like."""
        if self._table:
            return self._table.take(self._source)
        layout = headers.headless_layout(line)
        if self._cells.fields.plan.header == "absent":
            self._table = Table(self._cells, layout, None)
            return self._table.take(self._source)
        self._table = Table(self._cells, layout, headers.names_above_rows(line, layout, self._source))
        self._source.take(line)
        return ""

    def _between(self, line: str) -> str:
        """A footer or an empty line, which ends a table unless it may be part of a cell."""
        table = self._table
        if not table or table.is_paused:
            return self._source.take(line)
        if line.strip():
            table.is_paused = not table.is_mid_row
        elif isinstance(table.layout, Ruled):
            table.is_paused = not table.is_mid_row  # mysql prints a cell's empty lines as they are
        elif table.headless and len(table.fields) == 1:
            return table.take(self._source)  # a NULL
        elif table.layout.quotes_newlines or table.layout.is_undivided or not table.is_personal:
            table.is_paused = not table.may_hold(line, is_mid_row=table.is_mid_row)
        return self._source.take(line)

    def _holds(self, table: Table, line: str) -> bool:
        is_sentence = not table.has_rows and not self._strict and _is_sentence(self._source.previous)
        return not is_sentence and table.may_hold(line, is_mid_row=table.is_mid_row)

    def _follow_rule(self, rule: str) -> bool:
        """Starts or ends a ruled table. False if the line is rather part of a cell."""
        table, above = self._table, self._source.previous
        ruled = table.layout if table and not table.is_paused and isinstance(table.layout, Ruled) else None
        if table and ruled and ruled.boxed:
            if not table.is_mid_row:
                table.is_paused = not self._source.line_after(rule).startswith(ruled.delimiter)
            return True
        if rule.startswith(" ") if ruled else table and table.is_in_progress:
            return False
        if rule[0] in "┌╭" or (rule[0] == "+" and not above.startswith("|")):  # the top of a box
            self._boxed = self._source.line_after(rule) if rule[0] != "+" else ""
            if table and ruled:
                table.is_paused = True
        elif above.strip() and not is_rule(above) and not is_status(above):
            layout = Ruled(above, rule)
            # DuckDB and Polars put a line of types under their names.
            names = layout.names(self._boxed if layout.boxed and self._boxed else above)
            new = Table(self._cells, layout, names, self._field)
            # sqlite prints one result right under another, but the rule may also be a row of dashes.
            if table and table.is_in_progress and not self._is_sure(names):
                new.inherit(table)
            is_title = len(names) == 1 and not above.startswith(" ") and not new.is_personal
            self._table, self._boxed = None if is_title and not self._strict else new, ""
        return True

    def _is_sure(self, names: list[str]) -> bool:
        return headers.is_sure([name for name in names if name], self._cells.fields)

    def _from_header(self, line: str) -> str:
        """Takes the line if it is a header, or starts records."""
        fields, table, source = self._cells.fields, self._table, self._source
        # What came before a query's first header, such as a banner, was taken for rows with no delimiter.
        is_free = not table or not table.is_in_progress or (table.headless and table.layout.is_undivided)
        if is_free and (self._strict or (table and table.is_paused)) and self._is_above_rule(line):
            self._table = None
            return self._cells.scan_text(source.take(line))
        is_new = not table or (table.is_paused and not table.is_personal)
        if is_new and (text := self._from_labels(line)):
            return text
        row = sheets.whole_row(line, source)
        if row != line and table and table.is_personal and not table.is_paused:
            return ""  # a cell of several lines
        found = headers.header(row, source, fields, is_first=self._is_first and not self._field.name)
        if not found:
            return ""
        layout, names = found
        new = Table(self._cells, layout, names, self._field)
        if is_new and not self._strict and (below := sheets.header_below(row, layout, source, fields)):
            if sheets.is_title(names, below, fields):
                self._table = None
                return self._prose(row)
            new.also(Table(self._cells, layout, below, self._field))
        if not table or fields.is_header(names):
            self._table = new
            return self._prose(row)
        return self._under(table, new, row, names, is_free=is_free)

    def _from_labels(self, line: str) -> str:
        """Takes the line if it starts a stretch with a name and a value on each line."""
        cells, source = self._cells, self._source
        if separator := headers.record_separator(line, source, cells.fields):
            doubt = headers.may_be_table(line, separator, source, cells.fields)
            self._table, self._records = None, Records(cells, line, separator, may_be_table=doubt)
            return self._records.take(source)
        if not self._strict and (table := sheets.labelled_values(cells, line, source, self._field)):
            self._table = table
            return table.take(source)
        return ""

    def _under(self, table: Table, new: Table, line: str, names: list[str], *, is_free: bool) -> str:
        """Under another table, what reads as a header may be a row or a piece of one."""
        fields, source, layout = self._cells.fields, self._source, new.layout
        is_apart = table.is_paused or is_blank(source.previous)
        is_sure = headers.is_sure(names, fields) and (is_free or layout.delimiter == table.layout.delimiter)
        if table.is_personal and not (is_sure or (new.is_personal and (is_free or is_apart))):
            return ""
        if len(new.fields) != len(table.fields) or not table.fits(source):
            is_title = not table.has_rows and len(new.fields) > len(table.fields)
            if table.is_personal and not (
                is_title or is_apart or table.has_rows or _is_sentence(source.previous)
            ):
                return ""
            self._table = new
        elif not new.is_personal or not (is_sure or is_apart or table.may_be_title):
            return ""
        elif not table.also(new) and (table.has_rows or not _is_sentence(source.previous)):
            return table.take(source)
        return self._prose(line)

    def _is_above_rule(self, line: str) -> bool:
        rule = self._source.line_after(line)
        if not is_rule(rule):
            return False
        layout, fields = Ruled(line, rule), self._cells.fields
        if fields.is_header([name for name in layout.names(line) if name]):
            return True
        if re.match(r"\S[^|]* \| ", line) and rule[0] == "-":  # psql -xt draws one between its records
            return False
        if layout.boxed:  # mysql -N draws its box around a lone row too
            return self._source.line_after(line + rule).startswith(layout.delimiter)
        return self._table is None or not self._table.headless or line.startswith(" ") or "|" in rule

    def _text_block(self) -> str:
        text = self._source.lines(self._size)
        end = next_break(text, "text")
        self._size = 2 * end if end < len(text) else min(self._size * 4, BLOCK)
        return text[:end]

    def _prose(self, text: str) -> str:
        source = self._source
        # The lines of a cell that an error quotes may look like anything.
        while messages.is_unfinished(text) and len(text) < 16 * BLOCK and (more := source.line_after(text)):
            # Taking more than the message would hide the header of a table below it.
            text = text + more if len(text) < FIRST_BLOCK else source.lines(2 * len(text) + len(more))
        prose = Prose(self._cells, self._field)
        prose.read(source, text, self._pairs)
        return prose.finish()[0]

    def _at_document(self) -> bool:
        source, table = self._source, self._table
        # One line of JSON can be the whole output, so it is not waited for unless too little has come.
        if len(source.text) - source.pos < FIRST_BLOCK or self._strict or table:
            source.lines()
        start = DOCUMENT.match(source.text, source.pos)
        if not start or (self._are_rows and self._cells.fields.plan.header == "added"):
            return False
        is_banner = table and table.headless and table.layout.is_undivided and len(table.fields) != 1
        if table and not is_banner and table.is_in_progress and not table.layout.quotes_newlines:
            return False
        if table and not is_banner and (table.fits(source) or self._holds(table, source.lines())):
            return False
        if not self._strict:
            return True
        if len(first := source.lines()) < 8:
            source.line_after(first)
        return is_result(source.text[source.pos : source.pos + BLOCK], self._cells.fields)

    def _documents(self, with_summary: bool) -> Iterator[str]:
        source, cells = self._source, self._cells
        start = DOCUMENT.match(source.text, source.pos)
        yield (indent := source.take(start[0] if start else ""))
        self._pairs.close(len(indent))
        is_object = source.text.startswith("{", source.pos)
        documents = Documents(cells, self._pairs.above(), are_rows=self._strict)
        for text in documents.redacted(source):
            is_alone = documents.ended and not documents.root.several and not documents.root.loose
            if with_summary and is_object and is_alone and cells.summary.redacted and text.endswith("}"):
                self.has_summary = self._is_at_end()
            yield _with_summary(text, cells.summary.as_dict()) if self.has_summary else text
        source.previous = ""

    def _is_at_end(self) -> bool:
        source = self._source
        while not source.text[source.pos :].strip() and source.fill(wait=SUMMARY_WAIT):
            pass
        return source.ended and not source.text[source.pos :].strip()


def _is_sentence(header: str) -> bool:
    return ", " in header


def _with_summary(end_of_object: str, summary: object) -> str:
    body = re.sub(r',\s*"_gate_summary": ?\{[^{}]*\}(?=\s*$)', "", end_of_object[:-1])
    members = body.rstrip()
    closing = body[len(members) :]
    indent = closing + "  " if "\n" in closing else ""
    return f'{members},{indent}"_gate_summary":{json.dumps(summary, separators=(",", ":"))}{closing}}}'
