"""The top of a sheet as spreadsheets save it: padded titles, wrapped headings and labelled values."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from gate.detect.names import about_people, classify, is_full_name, is_heading, is_role
from gate.redact.cells import Cells
from gate.redact.fields import Field, Fields
from gate.redact.lines import LABEL
from gate.redact.source import Source
from gate.redact.tables.headers import is_key
from gate.redact.tables.layouts import Layout
from gate.redact.tables.rows import Table

_LOOK_AHEAD = 12  # lines


def whole_row(line: str, source: Source, above: str = "") -> str:
    """The line, with those below it that a quoted heading runs on to. `above` is what is still before it."""
    if '"' not in line:
        return line
    row = line
    layouts = [Layout(sign) for sign in ",;"]
    for _ in range(_LOOK_AHEAD):
        if not any(layout.is_unfinished(layout.protect(row)) for layout in layouts):
            return row
        row += source.line_after(above + row)
    return line


def header_below(line: str, layout: Layout, source: Source, fields: Fields) -> list[str] | None:
    """Under a line with empty cells, such as a title or group names: what may be the personal header."""
    names = layout.names(line)
    for below in _rows(line, layout, source) if not all(names[1:]) else ():
        if len(below) != len(names):
            break
        fills_a_gap = any(new and not old for old, new in zip(names, below, strict=True))
        if fills_a_gap and all(re.fullmatch(rf"{LABEL}|\d{{4}}|", name) for name in below):
            people = about_people(below)
            if any(fields.named(name, people=people).type for name in below):
                return below
        if all(below) or (any(below) and any(map(is_heading, names))):  # it may well be a row
            break
    return None


def is_title(names: Sequence[str], below: Sequence[str], fields: Fields) -> bool:
    """Whether nothing is lost by dropping `names`. `Ann,Mobile,Lee` may be a row of `Name,,Surname`."""
    is_lone = sum(map(bool, names)) == 1
    return is_key(below[0]) or all(
        not fields.named(old).type or fields.named(new).type or (is_lone and not is_heading(old))
        for old, new in zip(names, below, strict=True)
    )


def is_above_lone_heading(line: str, source: Source) -> bool:
    """Whether it is the title of a sheet with one column, as far as the sheet has come."""
    below = source.lines(len(line) + 200)[len(line) :].strip().partition("\n")[0].strip('"\r')
    return re.fullmatch(LABEL, below) is not None and is_heading(below)


def labelled_values(cells: Cells, line: str, source: Source, above: Field) -> Table | None:
    """A table for the rows from here on, if they are like `Date of Birth,12/04/1987`."""
    for layout in (Layout(sign) for sign in ",;\t" if sign in line):
        key, value, *rest = [*layout.names(line), ""]
        is_label = re.fullmatch(LABEL, value) is not None
        if any(rest) or not value or not re.fullmatch(LABEL, key.removesuffix(":")):
            continue
        if is_label and (cells.fields.named(value).type or is_role(value)):
            continue
        first = cells.fields.named(key, above, people=is_full_name(value))
        if first.type or first.is_role:
            source.line_after(line)
        # Beyond that, only what has come: to wait would hold back a log's line that has a comma in it.
        rows = _rows(line, layout, Source(source.lines(2048)))
        keys = [row[0] for row in takewhile(lambda row: not any(row[2:]), rows) if any(row)]
        types = [category.type for name in set(keys) if is_heading(name) and (category := classify(name))]
        # Under `Channel,Count`, Email and Phone are rows.
        if types and (not is_label or first.type or first.is_role or set(types) - {"email", "phone"}):
            table = Table(cells, layout, ["key", "value", *rest[1:]], above)
            # It may still be a header such as `Last name,Team`, above someone who is called Street.
            is_sure = len(types) * 2 > len(keys) or (is_full_name(value) and is_heading(keys[0]))
            if not is_sure and (is_label or re.fullmatch(r"\d{4}", value)):
                table.fields[0] = first
            return table
    return None


def _rows(line: str, layout: Layout, source: Source) -> Iterator[list[str]]:
    for _ in range(_LOOK_AHEAD):
        if not (row := whole_row(source.line_after(line), source, line)):
            return
        line += row
        yield layout.names(row)
