"""Redacts results printed a field to a line: psql's \\x, mysql's \\G and sqlite's line mode."""

import re
from typing import NamedTuple

from gate.detect.names import about_people
from gate.redact.cells import Cells
from gate.redact.fields import TEXT, UNKNOWN, Field
from gate.redact.lines import is_marker, is_rule, is_status
from gate.redact.source import BLOCK, FIRST_BLOCK, Source
from gate.redact.tables.layouts import Layout


class _Line(NamedTuple):
    name: str | None  # "" if the line is laid out as more of a value; None if it is not laid out at all
    head: str
    value: str = ""
    tail: str = ""


class Records:
    def __init__(self, cells: Cells, first: str, separator: str, *, may_be_table: bool = False) -> None:
        """`login,Status` may be a record's first line or a header, and then `ann,ok` below it is a row."""
        self._may_be_table = may_be_table
        self._cells, self._separator = cells, separator
        self._box = first[0] if first[0] in "|│" else ""
        is_padded = separator in (":", " = ") or f" {separator}" in first
        # Where names are padded, a line with its separator anywhere else is the rest of a value.
        self._offset = first.find(separator, len(self._box)) if is_padded and separator != " " else None
        self._is_framed = separator == " " or (is_padded and separator in "|│")  # values have no bare lines
        self._layout = Layout("," if separator == "," else "")
        self._field = UNKNOWN
        self._people = self._is_personal = False
        self._size = FIRST_BLOCK

    @classmethod
    def under(cls, cells: Cells, marker: str, first: str) -> "Records":
        separator = ":" if "row *" in marker else next((bar for bar in "|│" if bar in first), " ")
        return cls(cells, first or " ", separator)

    def take(self, source: Source) -> str:
        """The next lines that belong to the records, redacted. Empty if there are none."""
        text = self._layout.protect(raw := source.lines(self._size))
        while self._layout.is_unfinished(text) and len(raw) < 64 * BLOCK and (more := source.line_after(raw)):
            text = self._layout.protect(raw := source.lines(2 * len(raw) + len(more)))
        self._size = min(self._size * 4, BLOCK)
        lines = [self._split(line) for line in re.findall(r"[^\n]*\n|[^\n]+", text)]
        self._people = self._people or about_people({line.name for line in lines if line.name})
        fields: list[Field] = []
        for line in lines:
            if line.name is None and self._is_framed:
                break
            if line.name == "" and line.head.endswith((".", "…")) and not self._field.type:
                self._field = UNKNOWN  # psql has wrapped a value, maybe in the middle of an address
                fields[-1:] = [UNKNOWN] * bool(fields)
            fields.append(self._field_of(line))
        lines = lines[: len(fields)]
        source.take(self._layout.restore("".join(line.head + line.value + line.tail for line in lines)))
        values = self._cells.mixed(fields, [line.value for line in lines], self._layout)
        heads = self._cells.scan(TEXT, [line.head for line in lines])
        pieces = (heads.get(at, line.head) + values[at] + line.tail for at, line in enumerate(lines))
        return self._layout.restore("".join(pieces))

    def _split(self, whole: str) -> _Line:
        line = whole.rstrip("\r\n")
        if is_marker(line) or (self._is_framed and is_rule(line)):
            return _Line("", whole)
        if self._separator == " " and line.startswith(" "):
            return _Line("", "", line, whole[len(line) :])
        at = line.find(self._separator, len(self._box))
        name = line[len(self._box) : max(at, 0)].strip()
        if self._offset is None:
            # Nothing lines up here, so a name that the SQL does not give may be a value.
            is_field = bool(re.fullmatch(r"[^\W\d]\w*", name)) and not self._is_unplanned(name)
            is_field &= not self._may_be_table or self._cells.fields.named(name).type is not None
        else:
            is_field = at == self._offset or (self._is_framed and at > 0)
        if not is_field:
            return _Line(None, "", line, whole[len(line) :])
        start, end = at + len(self._separator), len(line.removesuffix(self._box))
        start += not name and line[start : start + 1] in (".", "…")
        return _Line(name, line[:start], line[start:end], whole[max(start, end) :])

    def _field_of(self, line: _Line) -> Field:
        if line.name:
            self._field = self._named(line.name)
            self._is_personal |= self._field.type is not None
        elif not line.value.strip() or (line.name is None and is_status(line.value)):
            return TEXT
        elif line.name is None and not self._field.type:
            # It may be more of a value, or as well a row of the next result.
            is_row = re.search(r"\t|^[|{]", line.value)
            return UNKNOWN if is_row or self._is_personal or self._cells.fields.strict else self._field
        return self._field

    def _named(self, name: str) -> Field:
        fields = self._cells.fields
        if self._is_unplanned(name) or fields.plan.unsure:
            return UNKNOWN
        return fields.named(name, people=self._people)

    def _is_unplanned(self, name: str) -> bool:
        fields = self._cells.fields
        return fields.forces and not fields.selects(name) and (fields.plan.unsure or not fields.plan.wildcard)
