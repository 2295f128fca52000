"""Redacts results printed a field to a line: psql's \\x, mysql's \\G and sqlite's line mode."""

import re

from gate.detect.names import about_people
from gate.redact.cells import Cells
from gate.redact.fields import TEXT, UNKNOWN, Field
from gate.redact.tables import Layout, is_rule

MARKER = r"(?:[+┌├]?[-─]\[ RECORD \d+ \]|\* Record \d+|\*{5,} \d+\. row \*{5,})"


class Records:
    def __init__(self, cells: Cells, first: str, separator: str) -> None:
        self._cells, self._separator = cells, separator
        self.is_aligned = separator not in ("|", ",", "\t") or " | " in first
        self._box = first[0] if first[0] in "|│" else ""
        # Where names are padded, a line with its separator anywhere else is the rest of a value.
        self._offset = first.find(separator, len(self._box)) if self.is_aligned else None
        self._layout = Layout("," if separator == "," else "")
        self._field, self._position, self._first, self._people = UNKNOWN, -1, "", False

    @classmethod
    def under(cls, cells: Cells, marker: str, first: str) -> "Records":
        separator = ":" if "row *" in marker else next((bar for bar in "|│" if bar in first), " ")
        return cls(cells, first, separator)

    def redact(self, text: str) -> str:
        lines = self._layout.protect(text).split("\n")
        parts = [self._split(line) for line in lines]
        self._people = self._people or about_people({name for name, _, _ in parts if name})
        fields: list[Field] = []
        for at, (name, start, end) in enumerate(parts):
            if name is None and start == end:
                self._position = -1 if lines[at].strip() else self._position
            elif name:
                self._field = self._next_field(name)
            # psql's wrapped format may cut a value in two, where no rule would know it.
            is_cut = not name and lines[at][start : start + 1] in (".", "…") and at and self.is_aligned
            if is_cut and not self._field.type:
                fields[-1] = self._field = UNKNOWN
            fields.append(self._field if start < end or name else TEXT)
        raw = [line[start:end] for line, (_, start, end) in zip(lines, parts, strict=True)]
        done = self._cells.mixed(fields, raw, self._layout)
        heads = [line[:start] for line, (_, start, _) in zip(lines, parts, strict=True)]
        scanned = self._cells.scan(TEXT, heads)
        lines = [
            scanned.get(at, heads[at]) + done[at] + line[parts[at][2] :] for at, line in enumerate(lines)
        ]
        return self._layout.restore("\n".join(lines))

    def _split(self, line: str) -> tuple[str | None, int, int]:
        """The field's name, if the line starts one, and the span of the value."""
        if re.match(MARKER, line) or not line.strip() or (self.is_aligned and is_rule(line)):
            return None, len(line), len(line)
        at = line.find(self._separator, len(self._box)) if self._separator != " " else line.find(" ")
        name = line[len(self._box) : max(at, 0)].strip()
        if self.is_aligned and self._separator != " ":
            is_field = at == self._offset or (not line.isascii() and at > 0 and not name.isascii())
        else:
            is_field = re.fullmatch(r"[^\W\d]\w*|\?column\?", name) is not None or self._cells.fields.selects(
                name
            )
        end = len(line.rstrip().removesuffix(self._box)) if self._box else len(line)
        return (name, at + len(self._separator), end) if is_field else (None, 0, len(line))

    def _next_field(self, name: str) -> Field:
        self._first = self._first or name
        self._position = 0 if name == self._first and self._position != 0 else self._position + 1
        fields = self._cells.fields
        field = fields.named(name, people=self._people)
        if field.forced or fields.selects(name):
            return field
        if fields.plan.unsure:
            return UNKNOWN
        return fields.at(self._position) or field
