"""What is left of a query's result when every header has been found: rows that only the SQL can name."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gate.find.fields import BROKEN_ROW, NO_HEADER, UNKNOWN, Field
from gate.find.readers.grid import Delimiter, Grid, cut, delimiter, named
from gate.find.readers.headers import cut_header
from gate.find.readers.lines import STATUS, is_label, is_rule, is_status, line_at
from gate.find.reading import Reading, Scope, Span, repeating_head

_CHATTER = r"</?[a-z][\w-]*>\s*|```\w*\s*"  # as MCP servers put around a result
_INTRO = r"[^|\t]*:\s*"  # Found 2 rows:
_MAX_CELL = 8 * 1024 * 1024


def read(text: str, spans: Sequence[Span], scope: Scope) -> Iterator[Reading]:
    has_result = list(spans) != [(0, len(text))]
    for start, end in spans:
        if not text[start:end].isspace():
            yield _rows(text, start, end, scope, is_beside_result=has_result)


def _rows(text: str, start: int, end: int, scope: Scope, *, is_beside_result: bool) -> Reading:
    widths = {len(result) for result in scope.fields.plan.results}
    grids: dict[tuple[Delimiter, int], tuple[Grid, list[Field]]] = {}
    rest, at, known = Grid(1, delimiter("").spell), start, None
    if scope.fields.plan.header == "added":
        at, known = _under_added_header(text, scope)
        rest.add_other(cut(text[:at], 0, ""))
    records = []
    while at < end:
        line = line_at(text, at)[: end - at]
        is_intro = re.fullmatch(_INTRO, line) and end < len(text) and not text[at + len(line) : end].strip()
        is_chatter = is_beside_result and (is_intro or re.fullmatch(_CHATTER, line))
        if not line.strip() or is_status(line) or is_chatter or (is_rule(line) and "+" in line):
            rest.add_other(cut(line, at, ""))
            at += len(line)
            continue
        cutter = known[0] if known else _delimiter(text, at, widths, grids)
        if (
            not scope.is_last
            and len(text) - at < _MAX_CELL
            and '"' in line
            and cutter.is_unfinished(text, at)
        ):
            end = at
            break
        cells, row_end = cutter.row(text[:end], at) if end < len(text) else cutter.row(text, at)
        key = cutter, len(cells)
        if key not in grids:
            if known:
                fields = known[1] if len(known[1]) == len(cells) else None
            else:
                fields = scope.fields.headless(len(cells), is_first=not grids)
            spare = UNKNOWN if scope.fields.plan.unsure else BROKEN_ROW if known or grids else NO_HEADER
            grids[key] = Grid(len(cells), cutter.spell), fields or [spare] * len(cells)
        footer = (
            re.compile(rf"\n(?={STATUS}|[-+]+$)", re.MULTILINE).search(text, at, end)
            if len(cells) == 1
            else None
        )
        if len(grids) == 1 and (cutter.sign or widths == {1}) and text.count('"', at, end) % 2 == 0:
            row_end = max(row_end, cutter.run(text, at, footer.end() if footer else end, len(cells)))
        grid = grids[key][0]
        count = len(grid.records)
        grid.add_rows(cutter.cells(text[at:row_end]), at)
        records += grid.records[count:]
        at = row_end
    columns = [
        column
        for grid, fields in (*grids.values(), (rest, [Field()]))
        for column in grid.columns(fields, scope)
    ]
    is_waiting = (
        not scope.is_last and at < len(text) and '"' in line and end == at and cutter.is_unfinished(text, at)
        if grids or known
        else False
    )
    return Reading(start, end, columns, True, True, repeating_head(text, start, records), is_waiting)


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


def _delimiter(text: str, at: int, widths: set[int], grids: Iterable[tuple[Delimiter, int]]) -> Delimiter:
    """That of the rows above, or else the first that cuts this line as one of the queries would be."""
    if used := next((cutter for cutter, _ in grids if cutter.sign), None):
        return used if used.sign in line_at(text, at) or 1 not in widths else delimiter("")
    if widths == {1}:
        return delimiter("")
    return delimiter(_guess(line_at(text, at)))


def _guess(line: str) -> str:
    return next((sign for sign in "|\t" if sign in line), "," * bool(re.search(r",\S", line)))
