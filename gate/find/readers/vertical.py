"""Results printed a field to a line: psql's \\x, mysql's \\G and sqlite's line mode."""

import re
from typing import NamedTuple

from gate.find.fields import TEXT, UNKNOWN, Field, Fields
from gate.find.readers.grid import delimiter, joined, part_of
from gate.find.readers.lines import MARKER, STATUS, is_key, is_marker, is_rule, is_status, line_at
from gate.find.reading import MAX_DOUBT, Column, Reading, Scope
from gate.find.records import Node
from gate.find.spellings import PADDED, TRIMMED

_FIRST = r" *(\w+|\?column\?|\w+\(.*?\))( = | *\|(?!\|)|[,\t])(.*)"
STARTS = rf"{MARKER}| *\w+ = |(?:\w+|\?column\?|\w+\([^\n|]*\))(?: *\||[,\t])"
_LOOK_AHEAD = 4096


class _Form(NamedTuple):
    separator: str
    offset: int | None  # where names are padded, a line with its separator elsewhere is the rest of a value
    box: str = ""

    @property
    def is_framed(self) -> bool:
        """Whether even the further lines of a value are laid out."""
        return self.separator == " " or (self.offset is not None and self.separator in "|│")


class _Line(NamedTuple):
    name: str | None  # "" if the line is laid out as more of a value; None if it is not laid out at all
    start: int
    value: str


def read(text: str, at: int, scope: Scope) -> Reading | None:
    form = _form(text, at, scope)
    if not form or (
        scope.is_strict and not is_marker(line_at(text, at)) and not _is_all_vertical(text, scope)
    ):
        return None
    record, others, starts, position = Node(), Node(), [], at
    values: list[tuple[str, list[_Line]]] = []
    while position < len(text):
        whole = line_at(text, position)
        if form.separator == ",":
            whole = text[position : delimiter(",").row(text, position)[1]]
        line = _split(whole, position, form, scope)
        if is_marker(whole) or (form.is_framed and is_rule(whole)) or not whole.strip() or is_status(whole):
            if form.is_framed and not is_marker(whole) and not is_rule(whole) and not whole.startswith(" "):
                break
            others.add(whole, position)
        elif line.name:
            if not values or line.name == values[0][0]:
                starts.append(position)
            others.add(text[position : line.start], position)
            values.append((line.name, [line]))
        elif values and (
            line.name == "" or (not form.is_framed and _goes_on(values[-1][0], text, position, scope))
        ):
            values[-1][1].append(line)
        else:
            break
        position += len(whole)
    if not values:
        return None
    names = tuple(dict.fromkeys(name for name, _ in values))
    fields = dict(zip(names, _fields(names, scope), strict=True))
    columns = _fill(record, values, fields, form, scope)
    columns += record.columns(scope.above, scope.fields, list(fields.values()))
    columns += others.columns(TEXT, scope.fields)
    # A later line may show whose name this is.
    is_unfinished = (
        len(starts) == 1 and position == len(text) and not (scope.is_last or text.endswith("\n\n"))
    )
    if is_unfinished and len(text) - at < MAX_DOUBT and any(field.lacks_owner for field in fields.values()):
        return Reading(at, at, [], is_waiting=True)
    return Reading.of_records(text, at, position, columns, starts)


def _fill(
    record: Node, values: list[tuple[str, list[_Line]]], fields: dict[str, Field], form: _Form, scope: Scope
) -> list[Column]:
    """Puts the values into the record. Gives the columns of those that have several lines."""
    columns = []
    for name, lines in values:
        node, parts = record.child(name, lines[0].start), []
        for number, line in enumerate(lines):
            mark = line.value[-1:] if form.is_framed and number + 1 < len(lines) else ""
            body = line.value[:-1] if mark and mark in "+↵.…" else line.value
            parts.append(part_of(line.start, body, mark))
            if line.name is None and scope.is_strict and not fields[name].type:
                # It may be another result's row.
                columns.append(Column(UNKNOWN, [body], [line.start], TRIMMED))
            elif form.separator == ",":
                for column in delimiter(",").spell(Column(TEXT, [body], [line.start])):
                    node.add(column.raw[0], column.starts[0], column.spelling)
            else:
                node.add(body, line.start, PADDED if form.box and body.endswith(" ") else TRIMMED)
        if parts[1:] and not fields[name].type:
            columns.append(joined(fields[name], [parts]))
    return columns


def _fields(names: tuple[str, ...], scope: Scope) -> list[Field]:
    fields = scope.fields.under(names) if scope.is_result else scope.fields
    named = fields.record(names, scope.above)
    if not scope.is_strict or fields.plan.is_catalog:
        return named
    if fields.is_header(names):
        return fields.result(names, scope.above)
    return [UNKNOWN if _is_unplanned(field.name, fields) or fields.plan.unsure else field for field in named]


def _is_all_vertical(text: str, scope: Scope) -> bool:
    """A client keeps to one format, so among rows, `id,7` is a piece of a row and starts no record."""
    first = re.compile(rf"(?>(?:(?:{STATUS})?\r?\n)*)", re.MULTILINE).match(text)
    return first is not None and _form(text, first.end(), scope) is not None


def _form(text: str, at: int, scope: Scope) -> _Form | None:
    line = line_at(text, at)
    if is_marker(line):
        first = line_at(text, at + len(line)) or " "
        separator = ":" if "row *" in line else next((bar for bar in "|│" if bar in first), " ")
        box = first[0] if first[0] in "|│" else ""
        return _Form(separator, None if separator == " " else first.find(separator, len(box)), box)
    found = re.fullmatch(_FIRST, line.rstrip("\r\n"))
    if not found:
        return None
    name, separator = found[1], found[2].lstrip(" ") if "|" in found[2] else found[2]
    if separator == " = ":  # sqlite aligns its names to the right, which no settings file does
        if not scope.is_strict and not (
            name.islower() and (line[0] == " " or line_at(text, at + len(line))[:1] == " ")
        ):
            return None
        lines = text[at : at + _LOOK_AHEAD].partition("\n\n")[0].split("\n")
        aligned = [
            one for one in lines if one[found.end(1) :].startswith(" = ") and re.match(r" *\w+ = ", one)
        ]
        indents = {len(one) - len(one.lstrip()) for one in aligned}
        is_aligned = len(indents) > 1 and 0 in indents and len(aligned) * 2 >= len(lines)
        return _Form(separator, found.end(1)) if scope.is_strict or is_aligned else None
    if (
        not scope.is_strict
        or line.startswith(" ")
        or not _starts_a_record(name, separator, text, at, scope.fields)
    ):
        return None
    return _Form(separator, line.index(separator) if found[2] != separator or found[3][:1] == " " else None)


def _starts_a_record(name: str, separator: str, text: str, at: int, fields: Fields) -> bool:
    """Whether a line of a query's result is `name|value`, and neither a header nor a row."""
    line = line_at(text, at)
    cells = [cell.strip() for cell in line.split(separator)]
    below = line_at(text, at + len(line))
    if fields.is_header(cells) or (is_rule(below) and cells[1].isidentifier() and cells[1].islower()):
        return False
    if not fields.plan.wildcard:
        return fields.selects(name) or "(" in name or name == "?column?"
    keys = re.findall(rf"(?m)^([a-z_]\w*) *[{separator}]", text[at : at + _LOOK_AHEAD])
    is_column = is_key(name) or any(fields.named(key).type for key in keys)
    is_header = all(re.fullmatch(r"[a-z_][a-z_\d]*", cell) for cell in cells) and (
        len(cells) > 2 or not keys[1:] or bool(fields.named(cells[1]).type)
    )
    return name.islower() and is_column and not is_header and (len(cells) == 2 or " |" in line)


def _split(whole: str, position: int, form: _Form, scope: Scope) -> _Line:
    line = whole.removesuffix("\n").removesuffix("\r")
    if form.separator == " " and line.startswith(" "):
        return _Line("", position + len(line) - len(line.lstrip(" ")), line.lstrip(" "))
    at = line.find(form.separator, len(form.box))
    name = line[len(form.box) : max(at, 0)].strip()
    if form.offset is None:
        # Nothing lines up here, so a name that the SQL does not give may be a value.
        is_name = re.fullmatch(r"[^\W\d]\w*|\?column\?", name) is not None
        is_name &= (
            form.separator == " "
            or not name.istitle()
            or scope.fields.selects(name)
            or _is_column(name, scope.fields)
        )
        is_field = is_name and (form.separator == " " or not _is_unplanned(name, scope.fields))
    else:
        is_field = at == form.offset or (form.is_framed and at > 0)
    if not is_field:
        return _Line(None, position, line)
    start, end = at + len(form.separator), len(line.removesuffix(form.box))
    start += not name and line[start : start + 1] in (".", "…")
    return _Line(name, position + start, line[start:end])


def _goes_on(name: str, text: str, at: int, scope: Scope) -> bool:
    """Whether a line that is not laid out may be more of the value above it."""
    is_apart = text.endswith("\n\n", 0, at) and text[at] in "[{+|"
    return scope.is_strict or (scope.fields.named(name).type is not None and not is_apart)


def _is_column(name: str, fields: Fields) -> bool:
    return is_key(name) or fields.named(name, TEXT, True).type is not None


def _is_unplanned(name: str, fields: Fields) -> bool:
    return fields.forces and not fields.selects(name) and (fields.plan.unsure or not fields.plan.wildcard)
