"""Tells a header from a row, a sentence or a line of code, where no rule is drawn under it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.detect.names import is_heading
from gate.find.fields import Fields
from gate.find.readers.grid import Cell, Delimiter, delimiter
from gate.find.readers.lines import is_key, is_label, line_at
from gate.find.readers.listings import piped_hash
from gate.find.reading import Scope

SIGNS = "|\t,;"
_PLAIN = r"[a-z_][a-z_\d]*"
_OF_A_SENTENCE = r"(?<!of )\b(?:the|an?|which|that|this|are|is|was|be|it|we|will|can|and|or|but|with) [a-z]"
_TITLES = 200  # characters that may stand above the heading of a single column


class Header(NamedTuple):
    delimiter: Delimiter
    cells: list[Cell]
    names: list[str]
    end: int
    is_tight: bool  # written as a program writes one: no indent, no spaces at its delimiters, no code

    @property
    def numbers_records(self) -> bool:
        """`,0,1,2` heads a frame that is on its side."""
        return len(self.names) > 1 and self.names == ["", *map(str, range(len(self.names) - 1))]


def header_at(text: str, at: int, scope: Scope) -> Header | None:
    """The line as a header, if it reads as one."""
    line = line_at(text, at)
    if line.count('"') % 2:  # a heading of several lines
        line += line_at(text, at + len(line))
    for sign in (*sorted((sign for sign in SIGNS if sign in line), key=line.count, reverse=True), ""):
        header = cut_header(text, at, sign)
        if (
            _heads_a_result(header, text, scope.fields)
            if scope.is_strict
            else _is_likely(header, text, scope)
        ):
            return header
    return None


def cut_header(text: str, at: int, sign: str) -> Header:
    cutter = delimiter(sign)
    cells, end = cutter.row(text, at)
    if sign == "|" and " || " in text[at:end]:  # sqlite heads a column with its expression
        cells, _ = cutter.row(text[at:end].replace(" || ", " \0\0 "), 0)
        cells = [(at + start, raw.replace("\0", "|")) for start, raw in cells]
    names = cutter.names(cells)
    is_spaced = any(raw[:1] == " " for _, raw in cells) or text[at] == "\t"
    has_code = any(re.search(r"[(){}\[\]=;<>'*]", name) and not is_label(name) for name in names)
    has_code |= any(re.search(r"^[A-Z]+ '", name) for name in names)  # a keyword of SQL, and a string
    # `smtp  25/tcp  mail` among lines like it is one of them.
    is_among_rows = bool(sign) and sign in _line_above(text, at).rstrip(sign + "\r\n")
    has_value = is_among_rows and any(re.match(r"\d+[/.:]\w+$", name) for name in names)
    return Header(cutter, cells, names, end, not (is_spaced or has_code or has_value))


def is_sure(names: Sequence[str], scope: Scope) -> bool:
    """Whether these can only be column names, and so end the table above them."""
    fields = scope.fields
    if scope.is_result and fields.is_header(names):
        return True
    if len(names) < 2 or not all(map(is_label, filter(None, names))):
        return False
    # `Ann|Lee|ID` is someone from Idaho.
    has_key = any(is_key(name) and (name != "ID" or at == 0) for at, name in enumerate(names))
    return has_key or any("_" in name and fields.named(name).type for name in names)


def _heads_a_result(header: Header, text: str, fields: Fields) -> bool:
    """Strict, because a row that is taken for a header is shown."""
    names = header.names
    if fields.is_header(names):
        return True
    if not fields.plan.wildcard or not all(map(is_label, names)):
        return False
    personal = sum(bool(fields.named(name).type) for name in names)
    are_plain = all(re.fullmatch(_PLAIN, name) for name in names)
    if personal and are_plain and len(fields.plan.results) > 1:
        return True  # among several results a header may come at any line, and to miss this one is to leak
    if len(names) < 2 or any(raw[:1] == " " for _, raw in header.cells):
        return False
    is_one_style = len({name[:1].isupper() for name in names}) == 1  # unlike `Lee|email|phone`
    if any(" " in name for name in names) and header.cells[0][0] and len(fields.plan.results) == 1:
        return False  # the one header has been missed, and this is a piece of a row
    if any(is_key(name) and (name != "ID" or not at) for at, name in enumerate(names)):
        return True
    below = header.delimiter.names(header.delimiter.row(text, header.end)[0])
    is_unlike_its_rows = are_plain and any(below) and not all(re.fullmatch(_PLAIN, cell) for cell in below)
    return (is_one_style and personal > 1) or is_unlike_its_rows


def _goes_on(text: str, start: int) -> bool:
    """Whether the line carries on with a list or a sentence, far below where a sheet's titles would be."""
    return start > _TITLES and bool(_line_above(text, start).strip(", \r\n"))


def _line_above(text: str, at: int) -> str:
    return text[text.rfind("\n", 0, max(0, at - 1)) + 1 : at]


def _is_likely(header: Header, text: str, scope: Scope) -> bool:
    names, start = [name.removesuffix(":") for name in header.names], header.cells[0][0]
    if header.numbers_records:
        return True
    if len(names) == 1:
        is_first = start < _TITLES and not scope.above.name and not text[:start].strip().count("\n")
        return is_first and header.is_tight and is_heading(names[0]) and not piped_hash(text)[1:]
    if header.delimiter.sign == ";" and names[1:] == [""] and ("." in names[0] or not is_heading(names[0])):
        return False  # a statement
    if header.delimiter.sign == "," and names[1:] == [""] and _goes_on(text, start):
        return False
    labels = list(filter(is_label, names))
    if text[start] == "\t" == text[header.end : header.end + 1] and (
        header.delimiter.sign != "\t" or not labels[1:]
    ):
        return False  # indented code
    others = sum(map(bool, names)) - len(labels)
    if (
        not labels
        or (header.delimiter.sign != ";" and names[-1].endswith(";"))
        or names[0].startswith("#define")
    ):
        return False
    if any(raw[:1] == " " for _, raw in header.cells):
        is_indented = text[start] == " " and header.delimiter.sign not in "|\t"
        is_sentence = any(re.search(_OF_A_SENTENCE, name) and not is_heading(name) for name in names)
        is_list = not names[-1] and header.delimiter.sign != "|"
        return not (others or is_indented or is_sentence or is_list)
    is_personal = any(scope.fields.named(name).type for name in labels)
    return others <= len(labels) or (is_personal and not start)
