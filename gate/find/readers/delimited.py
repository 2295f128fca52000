"""CSV and its kin: cells between commas, semicolons, tabs or bars, under a header or beside their labels."""

import re
from collections.abc import Container, Sequence

from gate.detect.names import is_full_name, is_heading
from gate.find import talk
from gate.find.fields import BROKEN_ROW, Field
from gate.find.readers.grid import Grid, cut, for_pieces, named
from gate.find.readers.headers import SIGNS, Header, cut_header, header_at, is_sure
from gate.find.readers.lines import LABEL, STATUS, is_label, is_marker, is_rule, is_status, line_at
from gate.find.reading import Column, Reading, Scope, repeating_head
from gate.find.records import has_labelled_values, role_of, with_names

# A label stands at one of the line's ends, or it is sqlite's heading of an expression.
STARTS = (
    rf"""\ufeff?[ "{SIGNS}\d]*+(?:{LABEL}:?"? *+(?:[{SIGNS}]|\r?$)|\w[^\n{SIGNS}]*+[{SIGNS}]"?{LABEL})"""
    r"|'\w+'[,|]'|[,;\t]0[,;\t]1\b|COPY |\w+\(.*\)\r?$|\?column\?"
)
MAX_GAP = 25  # lines that do not fit, after which a table has ended
_COPY = r"COPY (.+?) \((.*)\) FROM stdin;"
# A row with no number in it may be the next header, or a client's footer.
_SUSPECT = rf"\n(?=(?>(?:[^\d\n@]++|(?<=[A-Za-z_])\d++)+)(?:\n|\Z)|{STATUS})"


def read(text: str, at: int, scope: Scope) -> Reading | None:
    if text.startswith("COPY ", at) and (dump := re.match(_COPY, line_at(text, at).replace('"', ""))):
        return _dumped(text, at, dump[1], dump[2].split(", "), scope)
    header = header_at(text, at, scope)
    if not header:
        return None
    table = _Table(text, header, named(header.names, scope), scope)
    table.take_rows()
    columns, tables = table.columns(), [table]
    if columns is None:
        is_due = table.end == len(text) and table.is_personal and not scope.is_last
        return Reading(at, at, [], is_waiting=True) if is_due else None
    # A line that may be a header or a row is read as both.
    while later := tables[-1].next_header:
        tables.append(_Table(text, later, tables[-1].united(later), scope))
        tables[-1].take_rows()
        columns += tables[-1].under_header(guessed=tables[-2].doubted(later))
        columns += tables[-2].as_a_row(later)
    records = [start for one in tables for start in one.grid.records]
    later_headers = "".join(text[one.header.cells[0][0] : one.header.end] for one in tables[1:][-8:])
    lead_in = repeating_head(text, at, records, later_headers)
    reading = Reading.of_records(text, at, tables[-1].end, columns, records)
    return reading._replace(lead_in=lead_in, is_waiting=tables[-1].is_waiting)


def _dumped(text: str, at: int, table: str, names: list[str], scope: Scope) -> Reading:
    header = cut_header(text, at, "\t")
    fields = scope.fields.record(tuple(names), scope.fields.named(table.rpartition(".")[2]))
    end = text.find("\n\\.", header.end - 1) + 1 or len(text)
    grid, start = Grid(len(names), header.delimiter.spell), header.end
    grid.add_other(header.cells)
    rows = text[start:end].removesuffix("\n")
    cells = rows.replace("\t", "\n").split("\n")
    if rows and len(cells) == len(names) * (rows.count("\n") + 1):
        grid.add_rows(cells, start)
    elif rows:
        grid.add_other(cut(rows.replace("\t", "\n"), start, "\n"), for_pieces(fields, scope))
    return Reading.of_records(text, at, end, grid.columns(fields, scope), grid.records)


class _Table:
    """The rows under one header, up to where they stop fitting."""

    def __init__(self, text: str, header: Header, fields: list[Field], scope: Scope) -> None:
        self._text, self._scope, self._cutter = text, scope, header.delimiter
        self.header, self.fields, self.end = header, fields, header.end
        self.grid = Grid(len(fields), header.delimiter.spell)
        self.next_header: Header | None = None  # a line that may as well be a row
        self.is_waiting = False
        self._has_labels = has_labelled_values(header.names)
        self.is_personal = self._has_labels or any(field.type for field in fields)
        self.is_firm = scope.is_strict or (header.is_tight and len(fields) > 1 and self._has_heading())

    def take_rows(self) -> None:
        text, at = self._text, self.header.end
        gap: list[tuple[int, str]] = []  # the lines since the last row
        while at < len(text) and len(gap) <= MAX_GAP:
            line = line_at(text, at)
            if not self._scope.is_last and self._cutter.is_unfinished(text, at):
                self._take_gap(gap, to=at)
                self.end, self.is_waiting = at, True
                return
            fits = bool(line.strip()) and not is_status(line) and self._width_at(at) == self.grid.width
            if not fits and not gap and self._is_short_row(at):
                cells, at = self._cutter.row(text, at)
                self.grid.add_row(cells + [(at - 1, "")] * (self.grid.width - len(cells)))
                self.end = at
                continue
            if self._ends_at(at, line, fits=fits, gap=gap):
                break
            if not fits:
                gap.append((at, line))
                at += len(line)
                continue
            self._take_gap(gap, to=at)
            gap = []
            at = self.end = self._take_run(at)
        self._take_gap(gap, to=at if self.next_header else self.end)

    def columns(self) -> list[Column] | None:
        """Those of every reading that fits these rows, or None if none does."""
        header, grid = self.header, self.grid
        labels = [] if self._scope.is_strict else grid.labels(header.names)
        rows = sum(map(bool, grid.sample(0)))
        is_alone = not rows and not self.next_header and not self._text[header.end : header.end + 2].strip()
        value = header.names[1] if labels else ""
        starts_with_value = is_full_name(value) or not re.fullmatch(rf"{LABEL}|\d{{4}}|.*\?|", value)
        is_sideways = len(labels) > 1 or (bool(labels) and (is_alone or labels[0] != header.names[0]))
        # Under `Last name,Team` may stand someone who is called Street.
        is_only_sideways = is_sideways and (len(labels) * 2 > rows + 1 or starts_with_value)
        is_sideways |= starts_with_value and not is_label(value)
        if is_sideways and is_alone and (not self._scope.is_last or re.fullmatch(r"\w+", header.names[1])):
            return None
        if is_only_sideways:
            grid.add_other(header.cells)
            self.fields = [Field()] * grid.width
            return self.under_header() + grid.sideways(header.cells, self._scope)
        if not (self._fits() or is_sideways):
            return None
        grid.add_other(header.cells)
        columns = self.under_header(guessed=() if self.is_firm else range(grid.width))
        columns += self._without_header()
        return columns + grid.sideways(header.cells, self._scope) if is_sideways else columns

    def _without_header(self) -> list[Column]:
        """`7,Ann,Lee` reads as a header too. If the first line may be a row, names are told by their look."""
        names, fields = self.header.names, self._scope.fields
        if self.is_personal or self._scope.is_strict or not fields.guesses_names_in(self._scope.above):
            return []
        is_title = 2 * sum(map(bool, names)) < len(names)
        if (
            not is_title
            and all(map(is_label, filter(None, names)))
            and not with_names([[name] for name in names])
        ):
            return []
        found = self.grid.nameless(self.header.cells)
        unheaded = (
            at for at in found if not names[at].islower() and fields.guesses_names_in(self.fields[at])
        )
        return [column for at in unheaded for column in found[at]]

    def under_header(self, *, guessed: Container[int] = ()) -> list[Column]:
        return self.grid.columns(self.fields, self._scope, guessed=guessed)

    def doubted(self, later: Header) -> list[int]:
        """The columns that only a later header makes personal, if that stands in the midst of rows."""
        above = self._text[: later.cells[0][0]].removesuffix("\n").rpartition("\n")[2]
        is_title = not all(self.header.names) and not self.grid.records
        is_apart = is_title or not above.strip(SIGNS + " \r") or is_status(above)
        is_trusted = self._scope.is_strict or (is_apart and later.is_tight)
        return [
            at for at, field in enumerate(self.fields) if not is_trusted and not (field.type and self.is_firm)
        ]

    def united(self, later: Header) -> list[Field]:
        pairs = zip(self.fields, named(later.names, self._scope), strict=True)
        return [new if new.type or not old.type else old for old, new in pairs]

    def as_a_row(self, later: Header) -> list[Column]:
        """The cells of a later header under this one, but for those that are headings themselves."""
        is_surely_heading = sum(map(is_heading, later.names)) > 1 or not self.grid.records
        return [
            column
            for field, name, (start, raw) in zip(self.fields, later.names, later.cells, strict=True)
            for column in self._cutter.spell(
                Column(Field() if is_surely_heading and is_heading(name) else field, [raw], [start])
            )
        ]

    def _is_sideways(self) -> bool:
        """Whether a row such as `last_name,Li` is a label with its value, and so no header."""
        names = self.header.names
        return self.header.numbers_records or (
            not self._scope.is_strict
            and len(names) > 1
            and bool(names[1])
            and not any(names[2:])
            and not self.fields[1].type
        )

    def _has_heading(self) -> bool:
        """Whether a personal column is named as a column is, and not just mentioned: `Invalid email`."""
        personal = [field.name for field in self.fields if field.type]
        return not personal or any(" " not in name or is_heading(name) for name in personal)

    def _fits(self) -> bool:
        if self._scope.is_strict or self.next_header:
            return True
        if self.end == self.header.end:
            return False
        if self.is_firm:
            return True
        if len(self.fields) > 1 and sum(map(bool, self.header.names)) == 1 and not self._has_heading():
            return False
        if not self.header.is_tight and not all(
            is_heading(field.name) for field in self.fields if field.type
        ):
            return False
        verdicts = [
            talk.looks_the_part(field, cell) and not talk.harmless(field, [cell])
            for at, field in enumerate(self.fields)
            for cell in (self.grid.sample(at) if field.type else ())
            if cell not in talk.NULLS
        ]
        return sum(verdicts) * 2 > len(verdicts) or (self._has_labels and not verdicts)

    def _width_at(self, at: int) -> int:
        return len(self._cutter.row(self._text, at)[0])

    def _is_short_row(self, at: int) -> bool:
        """Whether the line lacks only its last cells. In a firm table it counts as broken, and all goes."""
        return (
            self.is_personal
            and not self.is_firm
            and self.grid.width / 2 < self._width_at(at) < self.grid.width
        )

    def _ends_at(self, at: int, line: str, *, fits: bool, gap: Sequence[tuple[int, str]]) -> bool:
        text, scope = self._text, self._scope
        if not line.strip() or is_status(line):
            return not self._cutter.sign and not scope.is_strict
        is_mid_row = not self._cutter.quotes_newlines and any(self._cutter.sign in above for _, above in gap)
        if not self.is_firm and (gap or not fits):
            return True
        if not fits or not self._cutter.sign:
            starts_other = is_marker(line) or re.match(r'\s*(?:\[\s*)?\{\s*"|COPY ', line)
            is_ruled = is_rule(line) or is_rule(line_at(text, at + len(line)))
            if (starts_other or is_ruled) and not (is_mid_row or self._may_be_piece(line, gap) or fits):
                return True
        header = None if "@" in line or is_mid_row else header_at(text, at, scope)
        if not header or (fits and self._describes_a_column(header.names)):
            return not fits and not (self.is_personal or scope.is_strict)
        if is_sure(header.names, scope) and not (fits and self._is_sideways()):
            return True
        is_personal = any(field.type for field in scope.fields.record(tuple(header.names)))
        if not (is_personal and all(len(name) < 40 for name in header.names)):
            return not fits and not (self.is_personal or scope.is_strict)
        if fits and self._is_sideways() and not is_heading(header.names[1]):
            return False
        if fits and header.delimiter is self._cutter:
            is_news = any(
                new.type and not old.type for old, new in zip(self.fields, self.united(header), strict=True)
            )
            is_worded = all(re.fullmatch(rf"{LABEL}|\d{{4}}|", name) for name in header.names)
            self.next_header = header if is_news and is_worded else None
            return self.next_header is not None
        # Of another width: a header if it stands apart or has rows, and otherwise the piece of a broken row.
        has_rows = len(header.delimiter.row(text, header.end)[0]) == len(header.names)
        return (
            has_rows
            and (header.is_tight or not self.grid.records)
            and len(header.names) > 1
            and not self._is_piece(header)
        )

    def _describes_a_column(self, row: Sequence[str]) -> bool:
        """`email, varchar(60)` under `Field, Type` is a row."""
        cells = zip(self.header.names, row, strict=False)
        return any(role_of(name) == "type" and re.fullmatch(talk.TYPE, cell) for name, cell in cells)

    def _is_piece(self, header: Header) -> bool:
        is_shorter = header.delimiter is self._cutter and len(header.names) < self.grid.width
        return is_shorter and not self._cutter.quotes_newlines and self.is_personal

    def _take_run(self, at: int) -> int:
        """Takes the row here and those after it, up to a line that needs a closer look."""
        text = self._text
        first_end = self._cutter.row(text, at)[1]
        limit = first_end
        while limit < len(text):
            suspect = re.compile(_SUSPECT, re.MULTILINE).search(text, limit - 1)
            limit = suspect.end() if suspect else len(text)
            if not suspect or text.count('"', at, limit) % 2 == 0 or not self._cutter.quotes_newlines:
                break
            limit += 1  # it is a line of a quoted cell
        end = max(first_end, self._cutter.run(text, at, limit, self.grid.width))
        if not self._scope.is_last and text.count('"', at, end) % 2:
            last = text.rfind("\n", at, text.rfind('"', at, end)) + 1
            end = last if last > at and self._cutter.is_unfinished(text, last) else end
        self.grid.add_rows(self._cutter.cells(text[at:end]), at)
        return end

    def _may_be_piece(self, line: str, above: Sequence[tuple[int, str]]) -> bool:
        """Whether a line that does not fit may be a piece of a row with personal data in it."""
        cutter = self._cutter
        if not self.is_personal or not self.is_firm or any(is_status(one) for _, one in above):
            return False
        if cutter.quotes_newlines:
            is_apart = any(not one.strip() for _, one in above) or re.match(r"\s*[\[{]", line)
            return not is_apart and (cutter.sign in line or self.fields[0].type is not None)
        is_mid_row = any(cutter.sign in one for _, one in (*above, (0, line))) or line.startswith('"')
        return is_mid_row or any(field.type for field in (self.fields[0], self.fields[-1]))

    def _take_gap(self, gap: Sequence[tuple[int, str]], *, to: int) -> None:
        """Takes the lines that stand before `to`, and beyond it those that may be pieces of rows."""
        is_piece = [
            bool(line.strip()) and not is_status(line) and self._may_be_piece(line, gap[:number])
            for number, (_, line) in enumerate(gap)
        ]
        end = max([to, *(at + len(line) for (at, line), piece in zip(gap, is_piece, strict=True) if piece)])
        for (at, line), piece in zip(gap, is_piece, strict=True):
            if at < end and (piece or (self._scope.is_strict and not is_status(line))):
                self.grid.add_other(cut(line, at, self._cutter.sign), BROKEN_ROW)
            elif at < end:
                self.grid.add_other(cut(line, at, ""))
        self.end = max(self.end, end)
