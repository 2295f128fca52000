"""Walks through output, hands each stretch to the reader of its format, and yields it redacted.

Recognising a format only ever adds names. What is not recognised is still redacted as text, and when the
SQL says that the output is personal rows, as rows.
"""

import json
import re
from collections.abc import Iterator
from functools import cache

from gate.redact import headers, messages
from gate.redact.cells import Cells
from gate.redact.fields import TEXT, Field
from gate.redact.json_values import ENVELOPE, Documents
from gate.redact.pairs import Pairs
from gate.redact.prose import OPENER, Prose
from gate.redact.records import MARKER, Records
from gate.redact.rows import Table
from gate.redact.source import BLOCK, Source
from gate.redact.tables import RULE, Layout, Ruled, is_rule

SUMMARY_WAIT = 0.5  # seconds to wait for the end after a JSON object, before taking it for a stream's first

# What SQL clients print around their rows.
_STATUS = (
    r"(?:\(\d+ rows?(?: affected)?\)|\d+ rows? in set[ (),.\w]*|Empty set[ (),.\w]*|Query OK, [ (),.\w]*"
    r"|Time: [\d.]+ ms[ ():.\d]*"
    r"|(?:Timing|Expanded display|Pager usage|Tuples only|Output format) is [a-z ]+\."
    r"|(?:INSERT 0|UPDATE|DELETE|MERGE|SELECT|COPY|MOVE) \d+|BEGIN|COMMIT|ROLLBACK|SET|RESET|DO|CALL|PREPARE"
    r"|(?:CREATE|DROP|ALTER|DECLARE|CLOSE|TRUNCATE) (?:TABLE|VIEW|INDEX|FUNCTION|SCHEMA|CURSOR))\r?$"
)
_DOCUMENT = re.compile(rf"[\ufeff \t]*+(?={OPENER})")
_FIRST_BLOCK = 4096


@cache
def _break_in(within: str) -> re.Pattern[str]:
    """Finds the next line that may be something other than more of the same."""
    signs = {
        "text": f"{RULE}|{MARKER}|{headers.MAYBE_HEADER}|{OPENER}",
        "rows": rf"{RULE}|{MARKER}|{_STATUS}|{headers.PLAIN_HEADER}",
        "ruled rows": rf"{RULE}|{_STATUS}|\r?$",
        "records": rf"{_STATUS}|\r?$",
    }
    return re.compile(rf"(?m)\n(?={signs[within]})")


class Stream:
    """With `are_rows`, the text is what the query printed, and not a message or the inside of a cell."""

    def __init__(self, cells: Cells, source: Source, field: Field = TEXT, *, are_rows: bool = False) -> None:
        self._cells, self._source, self._field, self._are_rows = cells, source, field, are_rows
        self._pairs = Pairs(cells, field)
        self._table: Table | None = None
        self._records: Records | None = None
        self._previous = ""  # the last line taken
        self._is_first = True
        self._paused = False  # a footer or an empty line has come since the table's last row
        self._size = _FIRST_BLOCK
        self.has_summary = False

    @property
    def _strict(self) -> bool:
        return self._are_rows and self._cells.fields.strict

    def redacted(self, *, with_summary: bool = False) -> Iterator[str]:
        source = self._source
        while source.more():
            if self._at_document():
                yield from self._documents(with_summary and self._is_first)
                self._previous = ""
                self._is_first = False
            else:
                line = source.lines()
                if not self._at_document():  # the rest of its opening may only now have arrived
                    yield self._lines(line)
                    self._is_first &= not line.strip()

    def _lines(self, line: str) -> str:
        table = self._table
        if re.match(_STATUS, line):
            # After a broken row, this may be one more line of a cell.
            self._paused = not (table and table.has_rows and self._is_mid_row(table))
            self._records = None
            self._table = None if table and isinstance(table.layout, Ruled) else table
            return self._take(line)
        if re.match(MARKER, line):
            first = self._source.line_after(line)
            self._table, self._records = None, Records.under(self._cells, line, first or " ")
        if not line.strip("\r\n"):
            return self._empty(line)
        if self._records:
            return self._records.redact(self._take(self._block("records", keep_empty=True)))
        if is_rule(line) and self._under_rule(line):
            return self._take(line)
        if table and isinstance(table.layout, Ruled):
            return self._rows(table, "ruled rows")
        if (done := self._start(line)) is not None:
            return done
        if table and table.fits(line):
            return self._rows(table, "rows")
        if table and not self._paused and self._holds(table, line):
            return self._rows(table, "rows")
        if self._strict:
            self._table = Table(self._cells, headers.headless_layout(line), None)
            return self._rows(self._table, "rows")
        # A cell may hold what looks like a footer, so a personal table is kept in mind.
        self._table = table if table and table.is_personal and table.has_rows else None
        self._paused = True
        return self._prose(line if self._table else self._block("text"))

    def _empty(self, line: str) -> str:
        table = self._table
        if self._records and self._records.is_aligned and "|" in self._previous[:80]:
            self._records = None
        if table and isinstance(table.layout, Ruled):
            # mysql prints a cell's empty lines as they are, but it closes its box.
            self._table = table if table.layout.boxed and not table.fits(self._previous) else None
        elif table and not self._strict and table.layout.delimiter != "|":
            self._paused = True
            self._table = table if len(table.fields) > 1 else None
        elif table and table.headless and len(table.fields) == 1 and self._previous:
            return self._rows(table, "rows")  # a NULL
        return self._take(line)

    def _is_mid_row(self, table: Table) -> bool:
        return not self._paused and not table.fits(self._previous)

    def _holds(self, table: Table, line: str) -> bool:
        """Whether a line that does not fit may be a piece of one of the table's rows."""
        is_sentence = not table.has_rows and not self._strict and ", " in self._previous
        return table.is_personal and not is_sentence and not self._is_remark(table, line)

    def _is_remark(self, table: Table, line: str) -> bool:
        """CSV quotes its newlines, so a line without a delimiter is no part of a row."""
        delimiter = table.layout.delimiter
        return not self._strict and delimiter in ",;" and delimiter not in line and not table.fields[0].type

    def _under_rule(self, rule: str) -> bool:
        """Starts or ends a ruled table. False if the line is rather part of a cell."""
        table, above = self._table, self._previous
        if table and isinstance(table.layout, Ruled):
            if not table.layout.boxed:
                return False
            below = self._source.line_after(rule)
            if table.fits(above) and not below.startswith(table.layout.delimiter):
                self._table = None
            return True
        if table and table.is_personal and table.has_rows and not self._paused:
            return False
        if above.strip() and not is_rule(above) and not re.match(_STATUS, above):
            layout = Ruled(above, rule)
            self._set(Table(self._cells, layout, layout.names(above), self._field))
        return not self._strict or len(rule) > 2

    def _start(self, line: str) -> str | None:
        """Takes the line if it is a header, or starts records."""
        fields, table, source = self._cells.fields, self._table, self._source
        is_free = not table or self._paused or not (table.has_rows and table.is_personal)
        if self._strict and is_rule(below := source.line_after(line)) and self._heads(line, below, is_free):
            self._table = None
            return self._cells.scan_text(self._take(line))
        is_new = not table or (self._paused and not table.is_personal)
        if is_new and (separator := headers.record_separator(line, lambda: source.line_after(line), fields)):
            self._table, self._records = None, Records(self._cells, line, separator)
            return ""
        found = headers.header(line, fields, is_first=self._is_first and self._field is TEXT)
        if not found or not (is_free or headers.is_sure_header(found[1], fields)):
            return None
        new = Table(self._cells, *found, self._field)
        if table and table.fits(line):
            if not new.is_personal and not fields.is_header(found[1]):
                return None
            if table.has_rows and not fields.is_header(found[1]):
                if not self._paused and not headers.is_sure_header(found[1], fields):
                    return None
                table.also(new)
                return self._rows(table, "rows") if table.headless else self._prose(line)
            if table.is_personal and not table.headless and not fields.is_header(found[1]):
                return None
        elif table and table.is_personal and not self._paused and not new.is_personal:
            return None
        self._set(new)
        return self._prose(line)

    def _heads(self, line: str, rule: str, is_free: bool) -> bool:
        """Whether the line above a rule is a header: mysql -N draws its box around a lone row too."""
        layout = Ruled(line, rule)
        names = [name for name in layout.names(line) if name]
        if self._cells.fields.is_header(names):
            return True
        if layout.boxed and "|" not in rule:
            return self._source.line_after(line + rule).startswith(layout.delimiter)
        return is_free or (line.startswith(" ") and self._table is not None and self._table.headless)

    def _set(self, table: Table) -> None:
        self._table, self._paused, self._size = table, False, _FIRST_BLOCK

    def _rows(self, table: Table, within: str) -> str:
        layout, source = table.layout, self._source
        text = source.lines(self._size if table.has_rows or table.is_personal else 0)
        protected = layout.protect(text)
        while layout.is_unfinished(protected) and (
            len(text) < len(source.text) - source.pos or source.fill()
        ):
            if len(text) == len(text := source.lines(2 * len(text) + _FIRST_BLOCK)) and not source.fill():
                break
            protected = layout.protect(text := source.lines(2 * len(text)))
        if stop := _break_in(within).search(protected, 0, len(protected) - 1):
            end = stop.end()
            if within == "rows" and is_rule(protected[end : end + 200].partition("\n")[0]):
                end = protected.rfind("\n", 0, end - 1) + 1 or end  # leave its header too
            protected = protected[:end]
        lines = protected.removesuffix("\n").split("\n")
        misfits = layout.misfits(lines, len(table.fields))
        if count := self._table_end(table, lines, misfits):
            lines, misfits = lines[:count], [at for at in misfits if at < count]
            protected = "\n".join(lines) + "\n"
        self._size = _FIRST_BLOCK if stop or count else min(self._size * 4, BLOCK)
        self._paused = False
        self._take(layout.restore(protected))
        return layout.restore("\n".join(table.redact(lines, misfits))) + "\n" * protected.endswith("\n")

    def _table_end(self, table: Table, lines: list[str], misfits: list[int]) -> int | None:
        if isinstance(table.layout, Ruled):
            return None
        if len(table.fields) == 1 and not table.headless and "" in lines[1:]:
            return lines.index("", 1)
        for at in misfits:
            if at and (not table.is_personal or not lines[at].strip() or _DOCUMENT.match(lines[at])):
                return at
            if at and self._is_remark(table, lines[at]):
                return at
            if at and self._strict and self._cells.fields.selects(re.split(r"\W", lines[at], maxsplit=1)[0]):
                return at
        return None

    def _block(self, within: str, *, keep_empty: bool = False) -> str:
        text = self._source.lines(self._size)
        stop = _break_in(within).search(text, 0, len(text) - 1)
        while stop and self._is_false_stop(within, text, stop.end()):
            stop = _break_in(within).search(text, stop.end(), len(text) - 1)
        self._size = _FIRST_BLOCK if stop else min(self._size * 4, BLOCK)
        return text[: stop.end()] if stop else text

    def _is_false_stop(self, within: str, text: str, at: int) -> bool:
        line = text[at : text.find("\n", at) + 1 or None]
        if within == "records":
            return not line.strip() and self._records is not None and not self._records.is_aligned
        # The lines of a cell that an error quotes.
        return (
            "DETAIL:  " in text[max(0, at - _FIRST_BLOCK) : at] or "ERROR:  " in text[max(0, at - 200) : at]
        )

    def _prose(self, text: str) -> str:
        source = self._source
        while messages.is_unfinished(text) and len(text) < 16 * BLOCK and (more := source.line_after(text)):
            text = source.lines(2 * len(text + more))
        self._previous = _last_line(text)
        prose = Prose(self._cells, self._field)
        prose.read(source, text, self._pairs)
        return prose.finish()[0]

    def _take(self, text: str) -> str:
        self._previous = _last_line(text)
        return self._source.take(text)

    def _at_document(self) -> bool:
        source, table = self._source, self._table
        start = _DOCUMENT.match(source.text, source.pos)
        if not start or self._records:
            return False
        if table and not (self._paused or (table.headless and self._strict)):
            is_quoted = type(table.layout) is Layout and table.layout.delimiter in ",;"
            if (table.is_personal and not is_quoted) or table.fits(source.lines()):
                return False
        if len(source.text) - source.pos < (_FIRST_BLOCK if self._strict else 8):
            source.lines()
        start = _DOCUMENT.match(source.text, source.pos)
        return start is not None and (not self._strict or self._is_result(start.end()))

    def _is_result(self, at: int) -> bool:
        """Whether JSON here is the query's result, and not the first cell of a row that has no header."""
        fields, head = self._cells.fields, self._source.text[at : at + BLOCK]
        if self._table and self._table.headless and self._table.fields and self._table.fits(self._previous):
            return False
        if "\n" not in head.rstrip() and len(head) < 8 and not self._source.ended:
            head += self._source.line_after(head)
        keys = re.findall(r"""["']([^"'\n]+)["']\s*:""", head)
        if fields.plan.wildcard or fields.plan.unsure or re.match(r"\[\s*[\[\]]", head):
            return True
        wraps = bool(keys) and keys[0] in (*ENVELOPE, "rows", "columns", "data", "result", "results", "meta")
        return (
            wraps
            or fields.placed(keys)
            or any(fields.selects(key.partition("(")[0]) or "(" in key for key in keys)
        )

    def _documents(self, with_summary: bool) -> Iterator[str]:
        source, cells = self._source, self._cells
        start = _DOCUMENT.match(source.text, source.pos)
        yield source.take(start[0] if start else "")
        is_object = source.text.startswith("{", source.pos)
        self._pairs.close(len(start[0]) if start else 0)
        documents = Documents(cells, self._pairs.above(), are_rows=self._strict)
        for text in documents.redacted(source):
            is_alone = (
                documents.ended and is_object and not documents.root.several and not documents.root.loose
            )
            yield self._with_summary(text) if with_summary and is_alone and cells.summary.redacted else text

    def _with_summary(self, text: str) -> str:
        source = self._source
        while not source.text[source.pos : source.pos + BLOCK].strip() and source.fill(wait=SUMMARY_WAIT):
            pass
        if not text.endswith("}") or not source.ended or source.text[source.pos :].strip():
            return text
        self.has_summary = True
        body = re.sub(r',\s*"_gate_summary": ?\{[^{}]*\}(?=\s*$)', "", text[:-1])
        members = body.rstrip()
        indent = re.findall(r'\n[ \t]+(?=")', text[:200])[:1] if members != body else []
        summary = json.dumps(self._cells.summary.as_dict(), separators=(",", ":"))
        return f'{members},{"".join(indent)}"_gate_summary":{summary}{body[len(members) :]}}}'


def _last_line(text: str) -> str:
    return text[text.rfind("\n", 0, len(text) - 1) + 1 :]
