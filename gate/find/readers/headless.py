"""What is left of a query's result when every header has been found: rows that only the SQL can name."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gate.find.fields import BROKEN_ROW, NO_HEADER, TEXT, UNKNOWN, Field
from gate.find.readers.grid import Delimiter, Grid, cut, delimiter, named
from gate.find.readers.headers import cut_header
from gate.find.readers.lines import STATUS, is_label, is_rule, is_status, line_at
from gate.find.reading import Reading, Scope, Span

_CHATTER = r"</?[a-z][\w-]*>\s*|```\w*\s*"  # as MCP servers put around a result
_INTRO = r"[^|\t]*:\s*"  # Found 2 rows:


def read(text: str, spans: Sequence[Span], scope: Scope) -> Iterator[Reading]:
    is_beside_result = list(spans) != [(0, len(text))]
    for start, end in spans:
        if not text[start:end].isspace():
            yield _Rows(text, end, scope, is_beside_result=is_beside_result).reading(start)


class _Rows:
    """The lines up to `end`. Rows of each width make a grid of their own."""

    def __init__(self, text: str, end: int, scope: Scope, *, is_beside_result: bool) -> None:
        self._text, self._scope, self._is_beside_result = text[:end], scope, is_beside_result
        self._is_above_result = end < len(text)
        self._widths = {len(result) for result in scope.fields.plan.results}
        self._grids: dict[tuple[Delimiter, int], tuple[Grid, list[Field]]] = {}
        self._header: tuple[Delimiter, list[Field]] | None = None
        self._records: list[int] = []

    def reading(self, start: int) -> Reading:
        text, scope, at = self._text, self._scope, start
        rest = Grid(1, delimiter("").spell)
        if scope.fields.plan.header == "added":
            at, self._header = _under_added_header(text, scope)
            rest.add_other(cut(text[:at], 0, ""))
        while at < len(text):
            line = line_at(text, at)
            if self._is_chatter(line, at):
                rest.add_other(cut(line, at, ""))
                at += len(line)
                continue
            cutter = self._header[0] if self._header else _delimiter(line, self._widths, self._grids)
            if not scope.is_last and not self._is_above_result and cutter.is_unfinished(text, at):
                break
            at = self._take(cutter, at)
        grids = (*self._grids.values(), (rest, [TEXT]))
        columns = [column for grid, fields in grids for column in grid.columns(fields, scope)]
        return Reading.of_records(text, start, at, columns, self._records)._replace(is_waiting=at < len(text))

    def _is_chatter(self, line: str, at: int) -> bool:
        if not line.strip() or is_status(line) or (is_rule(line) and "+" in line):
            return True
        if self._is_above_result and re.fullmatch(_INTRO, line):
            return re.compile(r"\s*").fullmatch(self._text, at + len(line)) is not None
        return self._is_beside_result and re.fullmatch(_CHATTER, line) is not None

    def _take(self, cutter: Delimiter, at: int) -> int:
        """Takes the row here, and those after it if nothing is amiss. Gives their end."""
        text = self._text
        cells, end = cutter.row(text, at)
        if (key := (cutter, len(cells))) not in self._grids:
            self._grids[key] = Grid(len(cells), cutter.spell), self._fields(len(cells))
        if len(self._grids) == 1 and (cutter.sign or self._widths == {1}) and text.count('"', at) % 2 == 0:
            footer = re.compile(rf"(?m)\n(?={STATUS}|[-+]+$)").search(text, at) if len(cells) == 1 else None
            end = max(end, cutter.run(text, at, footer.end() if footer else len(text), len(cells)))
        grid = self._grids[key][0]
        count = len(grid.records)
        grid.add_rows(cutter.cells(text[at:end]), at)
        self._records += grid.records[count:]
        return end

    def _fields(self, width: int) -> list[Field]:
        fields = self._scope.fields
        if self._header:
            placed = self._header[1] if len(self._header[1]) == width else None
        else:
            placed = fields.headless(width, is_first=not self._grids)
        spare = UNKNOWN if fields.plan.unsure else BROKEN_ROW if self._header or self._grids else NO_HEADER
        return placed or [spare] * width


def _under_added_header(text: str, scope: Scope) -> tuple[int, tuple[Delimiter, list[Field]] | None]:
    """gate asked the client for a header, so the first line is one. It may still be cut in the wrong way."""
    header = cut_header(text, 0, _guess(line_at(text, 0)))
    below, sign = line_at(text, header.end), header.delimiter.sign
    is_cut_right = (
        all(map(is_label, header.names)) and (sign in below or not below)
        if sign
        else header.names[0].isidentifier()
    )
    return header.end, (header.delimiter, named(header.names, scope)) if is_cut_right else None


def _delimiter(line: str, widths: set[int], grids: Iterable[tuple[Delimiter, int]]) -> Delimiter:
    """That of the rows above, or else the first that cuts this line as one of the queries would be."""
    if used := next((cutter for cutter, _ in grids if cutter.sign), None):
        return used if used.sign in line or 1 not in widths else delimiter("")
    return delimiter("" if widths == {1} else _guess(line))


def _guess(line: str) -> str:
    return next((sign for sign in "|\t" if sign in line), "," * bool(re.search(r",\S", line)))
