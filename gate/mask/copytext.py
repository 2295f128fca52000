"""Postgres's COPY text format, a column at a time. Values stay text, so none is rounded or reformatted."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from gate.mask.packed import WIDEST, Packed, cut, matrix, side_by_side, starts_before

Values = Sequence[str | None]

NULL = r"\N"
_ESCAPES = {"\\": "\\", "t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f", "v": "\v"}
_ESCAPED = re.compile(r"\\(.)")
_SPECIAL = "\\\t\n\r"
_TO_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
_ARRAY_ELEMENT = re.compile(r'^\[[-\d:\[\]]+=|"((?:[^"\\]|\\.)*)"|([^{},"]+)', re.DOTALL)


def columns(text: str, width: int) -> list[Sequence[str]]:
    """The still escaped cells of newline-terminated rows. A row of another width is a ValueError."""
    data = text.encode() + bytes(WIDEST)
    signs = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(signs - np.uint8(ord("\t")) < 2)  # a tab or a newline
    last_cells = np.flatnonzero(signs[ends] == ord("\n"))
    if len(ends) % width or not np.array_equal(last_cells, np.arange(width - 1, len(ends), width)):
        raise ValueError("a row has too few or too many cells")
    starts = starts_before(ends)
    return [cut(data, starts[index::width], ends[index::width]) for index in range(width)]


def lines(cells: Sequence[Sequence[str]]) -> list[str]:
    parts: list[Sequence[str]] = []
    for kind, run in groupby(cells, type):
        alike: list[Any] = list(run)
        parts += [side_by_side(alike).decode().split("\n")[:-1]] if kind is Packed else alike
    return list(map("\t".join, zip(*parts, strict=True)) if parts[1:] else parts[0])


def decode(cells: Sequence[str]) -> Values:
    if isinstance(cells, Packed):
        escapes = np.count_nonzero(matrix(cells.array) == ord("\\"))
        if not escapes:
            return cells
        if escapes == cells.count(NULL):
            return Packed(cells.array, NULL.encode())
    elif "\\" not in "".join(cells):
        return cells
    return [cell if "\\" not in cell else None if cell == NULL else _unescape(cell) for cell in cells]


def encode(values: Values) -> Sequence[str]:
    if isinstance(values, Packed):  # it has no escapes, and its NULLs are spelt out already
        return Packed(values.array)
    filled = list(filter(None, values))
    joined = "".join(filled)
    if any(special in joined for special in _SPECIAL):
        return [NULL if value is None else value.translate(_TO_ESCAPES) for value in values]
    return filled if len(filled) == len(values) else [NULL if value is None else value for value in values]


def array_elements(literal: str) -> list[str]:
    """The elements of an array of any dimension, without its NULLs."""
    found = map(_element, _ARRAY_ELEMENT.finditer(literal))
    return [element for element in found if element is not None]


def with_array_elements(literal: str, elements: Values) -> str:
    """The same array with other elements. Dimensions and NULLs stay where they are."""
    remaining = iter(elements)

    def swap(match: re.Match[str]) -> str:
        if _element(match) is None:
            return match[0]
        return _quote(next(remaining))

    return _ARRAY_ELEMENT.sub(swap, literal)


def array_literal(values: Values) -> str:
    return "{" + ",".join(map(_quote, values)) + "}"


def _quote(element: str | None) -> str:
    return "NULL" if element is None else '"' + element.replace("\\", r"\\").replace('"', r"\"") + '"'


def _unescape(cell: str) -> str:
    return _ESCAPED.sub(lambda match: _ESCAPES.get(match[1], match[1]), cell)


def _element(match: re.Match[str]) -> str | None:
    if match[1] is not None:
        return _ESCAPED.sub(r"\1", match[1])
    return None if match[2] == "NULL" else match[2]
