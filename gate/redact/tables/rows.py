"""Takes a table's rows from the source, and redacts them a column at a time."""

from collections.abc import Sequence

from gate.detect.names import about_people
from gate.redact import lines as kinds
from gate.redact.cells import Cells
from gate.redact.fields import LABEL_NAMES, TEXT, UNKNOWN, VALUE_NAMES, Field, label_role
from gate.redact.source import BLOCK, FIRST_BLOCK, Source
from gate.redact.tables.headers import headless_layout, is_sure
from gate.redact.tables.layouts import Layout, Ruled, Spaced

_LONGEST_CELL = 64 * BLOCK  # of several lines; past it, they count as rows that do not fit
_NO_HEADER = (
    "every cell is redacted, because the rows have no header; print one, or name the columns of one query"
)


class Table:
    """`names` is None for rows that came without a header."""

    def __init__(
        self, cells: Cells, layout: Layout, names: Sequence[str] | None, above: Field = TEXT
    ) -> None:
        self.layout, self.headless = layout, names is None
        self._cells = cells
        self.fields = self._judge(names, above) if names else cells.fields.headless() or []
        roles = [label_role(name) for name in names or ()]
        self._labels = [at for at, role in enumerate(roles) if role in LABEL_NAMES]
        self._values = [at for at, role in enumerate(roles) if role in VALUE_NAMES and self._labels]
        self.has_rows = False
        self.is_mid_row = False  # the last line did not fit, so the next may be more of the same row
        self.is_paused = False  # it may have ended. A cell can look like a footer, so it is kept in mind
        self._size = FIRST_BLOCK

    @property
    def is_personal(self) -> bool:
        return bool(self._values) or self.headless or any(field.type for field in self.fields)

    @property
    def is_in_progress(self) -> bool:
        """Whether mistaking the next line for something else would show personal data."""
        return self.has_rows and self.is_personal and not self.is_paused

    @property
    def may_be_title(self) -> bool:
        """Whether its header may rather be a line above the real one."""
        return not (self.has_rows or self.is_personal or any(field.is_role for field in self.fields))

    def fits(self, source: Source) -> bool:
        line = self._peek(source, 0).partition("\n")[0]
        return self.layout.fits(line, len(self.fields), padded=self.is_paused)

    def may_hold(self, line: str, *, is_mid_row: bool) -> bool:
        """Whether a line that does not fit may be a piece of a row with personal data in it."""
        if self.is_paused or not self.is_personal:
            return False
        if self.headless or isinstance(self.layout, Ruled):
            return True
        if isinstance(self.layout, Spaced):
            return bool(line.strip())
        if self.layout.delimiter in line and not kinds.DOCUMENT.match(line):
            return True
        if line.startswith('"') and line.count('"') % 2:  # spreadsheets quote a newline in TSV too
            return True
        # It can then only continue the last cell of a row, or start the first cell of the next.
        if self.layout.quotes_newlines and not self._cells.fields.strict:
            return bool(self.fields[0].type and line.strip()) and not kinds.DOCUMENT.match(line)
        return is_mid_row or any(field.type for field in (self.fields[0], self.fields[-1]))

    def also(self, other: "Table") -> bool:
        """Takes on a second header, which may itself be a row. True if it is safe to show even then."""
        pairs = list(zip(self.fields, other.fields, strict=True))
        self.fields = [new if new.type else old for old, new in pairs]
        self._labels, self._values = self._labels + other._labels, self._values + other._values
        return all(new.type or not old.type for old, new in pairs)

    def inherit(self, above: "Table") -> None:
        """Its rows may be more of the table above, so what is personal there stays so."""
        if len(above.fields) == len(self.fields):
            self.also(above)
        else:
            self.fields = [field if field.type else UNKNOWN for field in self.fields]

    def take(self, source: Source) -> str:
        """The next line and the rows after it, up to a line that needs a closer look."""
        layout = self.layout
        text = self._peek(source, self._size)
        end = kinds.next_break(text, "rows", is_ruled=isinstance(layout, Ruled))
        if not isinstance(layout, Ruled):  # a second result may follow with nothing in between
            end = kinds.after_blank_row(text, end)
            wordy = kinds.wordy_lines(text, end)
            end = next((line.start(1) for line in wordy if self._is_header(line[1])), end)
        if self.headless and layout.is_undivided and self._cells.fields.plan.header == "unknown":
            end = kinds.next_records(text, end)  # what came so far may have been a banner
        lines = text[:end].removesuffix("\n").split("\n")
        if self.headless and not self.has_rows and layout.misfits(lines[:1], len(self.fields)):
            self.fields = []  # the delimiter was a guess, and a wrong one
        misfits = layout.misfits(lines, len(self.fields))
        if count := self._first_stranger(lines, misfits):
            lines, misfits = lines[:count], [at for at in misfits if at < count]
            end = sum(map(len, lines)) + count
        # Enough rows at once that the work on each column is worth starting.
        most = max(BLOCK, 2048 * len(self.fields))
        self._size = 2 * end if end < len(text) else min(self._size * 4, most)
        self.has_rows, self.is_paused, self.is_mid_row = True, False, len(lines) - 1 in misfits[-1:]
        source.take(layout.restore(text[:end]))
        return layout.restore(self._redact(lines, misfits)) + "\n" * text.endswith("\n", 0, end)

    def _is_header(self, line: str) -> bool:
        # Any line fits a single column, even the header of several.
        layout = headless_layout(line) if self.layout.is_undivided else self.layout
        return is_sure(layout.names(line), self._cells.fields)

    def _peek(self, source: Source, size: int) -> str:
        """Protected lines that do not stop inside a cell."""
        protected = self.layout.protect(text := source.lines(size))
        while self.layout.is_unfinished(protected) and len(text) < _LONGEST_CELL:
            if not (more := source.line_after(text)):
                break
            protected = self.layout.protect(text := source.lines(2 * len(text) + len(more)))
        return protected

    def _first_stranger(self, lines: list[str], misfits: list[int]) -> int:
        odd = set(misfits)
        for at in filter(None, misfits):
            if not self.is_personal or not self.may_hold(lines[at], is_mid_row=at - 1 in odd):
                return at
        return 0

    def _judge(self, names: Sequence[str], above: Field) -> list[Field]:
        # A box's sides leave an empty cell at each end, which is no column of the query.
        if len(names) > 2 and not names[0] and not names[-1]:
            return [TEXT, *self._cells.fields.header(names[1:-1], above), TEXT]
        return self._cells.fields.header(names, above)

    def _redact(self, lines: list[str], misfits: Sequence[int]) -> str:
        if not misfits:
            return self._rows(lines)
        odd = set(misfits)
        fitting = [line for at, line in enumerate(lines) if at not in odd]
        done = iter(self._rows(fitting).split("\n") if fitting else ())
        pieces = iter(self._misfits([lines[at] for at in misfits]))
        return "\n".join(next(pieces if at in odd else done) for at in range(len(lines)))

    def _rows(self, lines: list[str]) -> str:
        layout, width = self.layout, len(self.fields)
        flat = layout.delimiter.join(lines).split(layout.delimiter)
        columns = [flat[position::width] for position in range(width)]
        labels = [layout.read(columns[position]) for position in self._labels] if self._values else []
        labelled = list(zip(*labels, strict=True))
        people = about_people({name[:80] for names in labelled[:200] for name in names})
        for position, field in enumerate(self.fields):
            if position in self._values and not field.type:
                fields = {names: self._labelled(names, field, people) for names in set(labelled)}
                by_row = [fields[names] for names in labelled]
                columns[position] = self._cells.mixed(by_row, columns[position], layout)
            else:
                column = layout.join_lines(columns[position], position)
                columns[position] = layout.split_lines(self._cells.column(field, column, layout))
        return "\n".join(map(layout.delimiter.join, zip(*columns, strict=True)))

    def _labelled(self, names: Sequence[str], plain: Field, people: bool) -> Field:
        fields = [self._cells.fields.named(name[:80], people=people) for name in names]
        is_role = plain.is_role or any(field.is_role for field in fields)
        return next((field for field in fields if field.type), plain._replace(is_role=is_role))

    def _misfits(self, lines: list[str]) -> list[str]:
        """A cell with a delimiter or a newline in it has shifted the rest, so any may be personal."""
        if not self.fields:
            if not self._cells.fields.plan.unsure:  # which has a warning of its own
                self._cells.summary.warn(_NO_HEADER)
        elif self.is_personal and any(map(str.strip, lines)):
            self._cells.summary.warn("some rows do not line up with their header and are redacted whole")
        rows = [line.split(self.layout.delimiter) for line in lines]
        fields = [UNKNOWN if self.is_personal else TEXT] * sum(map(len, rows))
        done = iter(self._cells.mixed(fields, [cell for row in rows for cell in row], self.layout))
        return [self.layout.delimiter.join(next(done) for _ in row) for row in rows]
