"""Tables with a rule under their header: psql, mysql, sqlite, DuckDB, Polars, Markdown and the like."""

import re
from collections.abc import Sequence
from itertools import pairwise
from unicodedata import category, east_asian_width

from gate.detect.names import completed
from gate.find.fields import TEXT, Field
from gate.find.readers.grid import Cell, Grid, Part, cut, for_pieces, joined, named, part_of
from gate.find.readers.lines import BARS, JOINTS, RULE, is_label, is_marker, is_rule, is_status, line_at
from gate.find.reading import Column, Reading, Scope
from gate.find.spellings import PADDED, SPACE, TRIMMED
from gate.lineage.catalog import heads_description

STARTS = rf"[┌╭┏╔╒+]|[^\n]++\n(?:{RULE}| +List of )| +(?:List of |\w+(?: \w+)? \")"
_RUNS_ON = "+↵.…"  # psql ends a line of a longer cell so, in place of the padding: a newline, then a wrap
_NARROWEST_WRAP = 6  # a shorter heading starts some personal name by chance
_TITLE = r' +(?:List of \w[\w ]*|(?:[A-Z]\w+(?: \w+)?) "[^"\n]+") *\r?\n'  # of psql's \d commands
# What DuckDB prints under its box.
_COUNT = r"(?:(?: *(?:\d+ (?:rows?|columns?)|\(\d+ shown\)|use \.last to show entire result))+ *\r?\n)+"


def read(text: str, at: int, scope: Scope) -> Reading | None:
    title = re.compile(_TITLE).match(text, at)
    top = line_at(text, start := title.end() if title else at)
    has_top = top[:1] in JOINTS.replace("|", "") and is_rule(top)
    lines: list[tuple[int, str]] = []  # DuckDB and Polars put a line of types under the names
    position = start + len(top) * has_top
    while (
        len(lines) < (4 if has_top else 1) and (line := line_at(text, position)).strip() and not is_rule(line)
    ):
        lines.append((position, line))
        position += len(line)
    rule = line_at(text, position)
    if not lines or not is_rule(rule) or is_status(lines[0][1]):
        return None
    layout = _Layout(lines[0][1], rule)
    header = layout.cells(*lines[0])
    names = [raw.strip(SPACE + "*`") for _, raw in header]
    if not _is_header(names, layout, line_at(text, position + len(rule)), scope):
        return None
    names = names if scope.is_result and scope.fields.is_header(names) else layout.uncut(names)
    fields = [TEXT] * len(names) if title and heads_description(names) else named(names, scope)
    grid = Grid(len(names), layout.spell)
    grid.add_other(
        [cell for start, line in lines for cell in cut(line, start, layout.bar)] + cut(text[at:start], at, "")
    )
    end, more = _take_rows(text, position + len(rule), layout, grid, fields, scope)
    is_catalog = title is not None or (scope.is_result and scope.fields.under(names).plan.is_catalog)
    if is_catalog and title:  # its indexes and constraints follow
        footer_end = text.find("\n\n", end - 1) + 1 or len(text)
        grid.add_other(cut(text[end:footer_end], end, ""))
        end = footer_end
    elif layout.is_boxed and (count := re.compile(_COUNT).match(text, end)):
        end = count.end()
    # A title with a line under it is a column only if what follows looks the part.
    is_title = len(names) == 1 and not scope.is_strict and not layout.is_psql and not layout.bar
    is_guess = is_title or (not layout.bar and "=" in rule)
    columns = grid.columns(fields, scope, guessed=range(grid.width * is_guess)) + more
    if not is_catalog and not scope.is_strict and len(grid.labels(names)) > 1:
        columns += grid.sideways(header, scope)
    return Reading.of_records(text, at, end, columns, grid.records)._replace(is_complete=not is_title)


def _is_header(names: Sequence[str], layout: "_Layout", below: str, scope: Scope) -> bool:
    filled = [name for name in names if name]
    if scope.is_strict and scope.fields.is_header(filled):
        return True
    if layout.is_boxed and not (layout.bar and below.startswith(tuple(BARS))):
        return False  # mysql -N draws its box around a lone row too
    if len(names) != layout.width:
        return False
    if len(names) > 1 or layout.is_psql:
        return True
    if scope.is_strict:
        return names[0].isidentifier() and scope.fields.plan.wildcard
    return is_label(names[0]) and scope.fields.named(names[0]).type is not None


def _take_rows(
    text: str, at: int, layout: "_Layout", grid: Grid, fields: Sequence[Field], scope: Scope
) -> tuple[int, list[Column]]:
    """Where the rows end, and the cells that run over several lines."""
    parts: list[list[list[Part]]] = [[] for _ in fields]
    runs_on = [False] * grid.width
    is_mid_row = False
    while at < len(text):
        if not any(runs_on) and (rows := layout.plain_rows(text, at)):
            grid.add_rows(rows.removesuffix("\n").replace(layout.bar, "\n").split("\n"), at)
            at, is_mid_row = at + len(rows), False
            continue
        line = line_at(text, at)
        below = line_at(text, at + len(line))
        if layout.is_between_rows(line, below, line_at(text, at + len(line) + len(below))):
            at += len(line)
            continue
        cells = layout.cells(at, line)
        if not any(runs_on) and not is_mid_row and layout.ends_at(line, below, fits=len(cells) == grid.width):
            if layout.is_boxed and is_rule(line):
                at += len(line)
                if below.startswith(layout.bar):  # a line between two rows
                    continue
            break
        if len(cells) == grid.width:
            marks = [layout.mark(raw, position) for position, (_, raw) in enumerate(cells)]
            for position, ((start, raw), mark) in enumerate(zip(cells, marks, strict=True)):
                if mark or runs_on[position]:
                    parts[position] += [] if runs_on[position] else [[]]
                    parts[position][-1].append(_part(start, raw, mark))
            unmarked = [
                (start, raw.rstrip("\r")[:-1] + " " if mark else raw)
                for (start, raw), mark in zip(cells, marks, strict=True)
            ]
            grid.add_row(unmarked, is_more=any(runs_on))
            runs_on, is_mid_row = list(map(bool, marks)), False
        else:
            is_footer = layout.is_boxed and re.fullmatch(r"[│|] +\d+ rows? .*columns?.*[│|]\s*", line)
            grid.add_other(cut(line, at, layout.bar), Field() if is_footer else for_pieces(fields, scope))
            # mysql prints a cell's newlines as they are.
            is_mid_row = layout.is_boxed and not line.rstrip().endswith(layout.bar)
            runs_on = [False] * grid.width
        at += len(line)
    return at, [joined(f, cells) for f, cells in zip(fields, parts, strict=True) if cells and not f.type]


def _part(start: int, raw: str, mark: str) -> Part:
    return part_of(start + 1, raw.rstrip("\r")[1:-1] if mark else raw[1:], mark)


class _Layout:
    """Where the rule shows the columns to be."""

    def __init__(self, header: str, rule: str) -> None:
        self._rule = rule = rule.rstrip()
        self.bar = next((bar for bar in BARS if bar in header), "") if set(rule) & set(JOINTS) else ""
        self.bar = "│" if rule[0] == "┡" else self.bar  # Rich draws only its header in bold
        self._is_markdown = "|" in rule
        self.is_boxed = rule[0] in JOINTS and not self._is_markdown
        self._sides = {bar: self.bar for bar in BARS if bar in header and bar != self.bar} if self.bar else {}
        self.is_psql = not self._is_markdown and (bool(self.bar) or header.startswith(" "))
        if self.bar:
            self._edges = [at for at, sign in enumerate(rule) if sign in JOINTS]
        else:
            self._edges = [gap.end() - 1 for gap in re.finditer(r"(?<=\S) +", rule)]
        self._sizes = [end - start - 1 for start, end in pairwise([-1, *self._edges, len(rule)])]
        self.width = len(self._sizes)

    def uncut(self, names: list[str]) -> list[str]:
        """sqlite's --wrap cuts headings to the width that it gives all wide columns. DuckDB marks its cut."""
        rooms = [size - 2 for size in self._sizes] if self.bar else list(map(len, self._rule.split()))
        is_capped = rooms.count(room := max(rooms)) > 1 and room >= _NARROWEST_WRAP
        is_cut = [name.endswith("…") or (is_capped and len(name) == room) for name in names]
        return [
            completed(name.rstrip("…")) if cut and name[1:] else name
            for name, cut in zip(names, is_cut, strict=True)
        ]

    def plain_rows(self, text: str, at: int) -> str:
        """The rows from here on that need no closer look."""
        if not self.bar or self._sides:
            return ""
        cell = rf"[^{self.bar}\n]*+(?<![{_RUNS_ON}\\])"
        row = (
            rf"(?!{RULE}){cell}(?:[{self.bar}]{cell}){{{self.width - 1}}}(?<![{_RUNS_ON}]\r)\n(?![|]? ?:?--)"
        )
        rows = re.compile(f"(?>(?:{row})*)", re.MULTILINE).match(text, at)
        return rows[0] if rows else ""

    def cells(self, start: int, line: str) -> list[Cell]:
        line = line.removesuffix("\n")
        for side in self._sides:  # Polars draws its sides with another bar
            line = line.replace(side, self.bar)
        if self.bar:
            cells = cut(line.replace("\\|", "\\\0") if self._is_markdown else line, start, self.bar)
            if len(cells) == self.width or self._is_markdown:
                return [(at, raw.replace("\0", "|")) for at, raw in cells]
        # Clients differ on whether a wide character takes one place or two.
        ways = {tuple(self._edges), tuple(_indexes(line, self._edges))}
        signs = (self.bar,) if self.bar else ("", " ", "\r", *_RUNS_ON * self.is_psql)
        ways = {way for way in ways if all(line[at : at + 1] in signs for at in way)}
        keep = not self.bar  # the space at an edge is the end of its cell
        cuts = [
            [(start + a + 1, line[a + 1 : b + keep]) for a, b in pairwise([-1, *way, len(line)])]
            for way in ways
        ]
        if len({tuple(raw.strip() for _, raw in cells) for cells in cuts}) == 1:
            return cuts[0]
        return [] if self.width == 1 else [(start, line)]

    def mark(self, raw: str, position: int) -> str:
        """The sign that a cell goes on in the next line, if it has one."""
        raw = raw.rstrip("\r")
        size = self._sizes[position] + (not self.bar)
        return (
            raw[-1]
            if self.is_psql and raw.endswith(tuple(_RUNS_ON)) and _width(raw) in (size, self._sizes[position])
            else ""
        )

    def is_between_rows(self, line: str, below: str, further: str) -> bool:
        """If any cell has several lines, sqlite's column mode puts an empty line after each row."""
        if self.bar or line.strip("\r\n") or is_rule(further):
            return False
        row = below.rstrip("\r\n")
        return len(self._rule) in (len(row), _width(row)) and len(self.cells(0, row)) == self.width

    def ends_at(self, line: str, below: str, *, fits: bool) -> bool:
        if not line.strip("\r\n") or is_status(line) or is_marker(line) or line.startswith("==="):
            return True
        if self.is_boxed:
            return is_rule(line) or line[0] not in BARS
        if self.bar and self.bar not in line:
            return True
        if below.rstrip() == self._rule and "=" in below:  # reStructuredText closes a table so
            return False
        # sqlite prints one result right under another, but a rule may also be a row of dashes.
        return (
            is_rule(below)
            and ("---" in below or not fits or not self._is_markdown)
            and not below.startswith(" ")
        )

    def spell(self, column: Column) -> list[Column]:
        joined = "\n".join(column.raw) + "\n"
        is_padded = joined.count(" \n") == len(column.raw)
        return [column._replace(spelling=PADDED if is_padded else TRIMMED)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if category(char) in ("Mn", "Me", "Cf") else 1 + (east_asian_width(char) in "WF") for char in text
    )


def _indexes(line: str, places: Sequence[int]) -> Sequence[int]:
    """The indexes of the characters that a terminal shows at these places."""
    if line.isascii():
        return places
    index_at, place = {}, 0
    for index, char in enumerate(line):
        index_at[place] = index
        place += _width(char)
    return [index_at.get(at, len(line) + max(0, at - place)) for at in places]
