"""Tells what a line starts: a delimited table, a record, or neither."""

import re
from collections.abc import Callable, Sequence

from gate.detect.names import classify
from gate.redact.fields import Fields
from gate.redact.tables import Layout

_DELIMITERS = "|\t,;"
_LABEL = r"[_#?]*[^\W\d_][\w.()/#?%$'-]*+(?: [\w.()/#?%$'&-]++){0,4}"
# Cheap first tests, for a search through many lines.
MAYBE_HEADER = rf"""[\ufeff "|,;\t]*+{_LABEL}"? *+[{_DELIMITERS}]"""
PLAIN_HEADER = rf'"?[a-z_][a-z_\d]*+(?:"?[{_DELIMITERS}]"?[a-z_][a-z_\d]*+)++"?\r?$'


def header(line: str, fields: Fields, *, is_first: bool) -> tuple[Layout, list[str]] | None:
    """The layout and the names, if the line reads as a header. `is_first` allows a single column."""
    delimiters = sorted((sign for sign in _DELIMITERS if sign in line), key=line.count, reverse=True)
    for layout in map(Layout, [*delimiters, ""]):
        names = layout.names(line)
        if fields.is_header(names):
            return layout, names
        if fields.strict and not fields.plan.wildcard:
            continue  # a row taken for a header would be shown
        if len(names) == 1 and not (is_first and re.fullmatch(r"\w+", names[0])):
            continue
        labels = {name for name in names if re.fullmatch(_LABEL, name)}
        others = sum(1 for name in names if name and name not in labels)
        personal = any(fields.named(name).type for name in labels)
        if fields.strict:
            if not others and len(labels) > 1 and _is_column_list(labels, fields):
                return layout, names
        elif (personal and others <= len(labels)) or (len(labels) > 1 and not others):
            return layout, names
    return None


def record_separator(line: str, next_line: Callable[[], str], fields: Fields) -> str | None:
    """The separator, if the line reads as `name|value` and not as a header of two columns."""
    found = re.fullmatch(r" *(\w+|\?column\?|\w+\(.*?\))( = | *\||[,\t])(.*)\n?", line)
    if not found or not _is_column(found[1], fields):
        return None
    name, separator, value = found[1], found[2].lstrip(" ") if found[2] != " = " else " = ", found[3].strip()
    if separator == " = ":
        return separator if fields.strict else None
    names = Layout(separator).names(line)
    if len(names) > 2 or fields.is_header(names) or not (name.islower() or fields.selects(name)):
        return None
    if not re.fullmatch(r"[a-z_][a-z_\d]*", value):
        return None if classify(value) and re.fullmatch(_LABEL, value) else separator
    if classify(value):
        return None
    below = next_line().partition(separator)[0].strip()
    is_record = fields.selects(name) or (below.isidentifier() and _is_column(below, fields))
    return separator if is_record else None


def headless_layout(line: str) -> Layout:
    return Layout(
        next((sign for sign in _DELIMITERS[:2] if sign in line), "," * bool(re.search(r",\S", line)))
    )


def is_sure_header(names: Sequence[str], fields: Fields) -> bool:
    """Whether these can only be column names, and so may end the table above them."""
    plain = all(re.fullmatch(r"[a-z_][a-z_\d]*", name) for name in names)
    if fields.is_header(names):
        return True
    return (
        plain and len(names) > 1 and ("_" in "".join(names) or sum(_is_column(n, fields) for n in names) > 1)
    )


def _is_column(name: str, fields: Fields) -> bool:
    is_key = re.search(r"(?:^|_)(?:id|ID|Id)$|[a-z]I[dD]$", name) is not None
    return (
        is_key or "(" in name or name == "?column?" or fields.selects(name) or bool(fields.named(name).type)
    )


def _is_column_list(names: set[str], fields: Fields) -> bool:
    """Stricter than for other text, because the query's first row must not pass for its header."""
    known = sum(_is_column(name, fields) for name in names)
    return all(name.isidentifier() for name in names) and known > (len({n.islower() for n in names}) > 1)
