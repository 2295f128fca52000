"""Postgres's COPY text format, a column at a time. Values stay text, so none is rounded or reformatted."""

import re
from collections.abc import Iterator, Sequence

Values = Sequence[str | None]

NULL = r"\N"
_ESCAPES = {"\\": "\\", "t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f", "v": "\v"}
_ESCAPED = re.compile(r"\\(.)")
_SPECIAL = "\\\t\n\r"
_TO_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
_ARRAY_ELEMENT = re.compile(r'^\[[-\d:\[\]]+=|"((?:[^"\\]|\\.)*)"|([^{},"]+)', re.DOTALL)


def slices(text: str, rows: int = 700) -> Iterator[str]:
    """Whole rows, about so many at a time. Their cells then fit in the CPU's cache, which a page's do not."""
    size, start = len(text) * rows // (text.count("\n") or 1), 0
    while start < len(text):
        end = text.find("\n", start + size) + 1 or len(text)
        yield text[start:end]
        start = end


def columns(text: str, width: int) -> list[list[str]]:
    """The still escaped cells of newline-terminated rows."""
    cells = text.replace("\n", "\t").split("\t")
    cells.pop()
    return [cells[index::width] for index in range(width)]


def lines(cells: Sequence[Sequence[str]]) -> list[str]:
    return list(map("\t".join, zip(*cells, strict=True)))


def decode(cells: Sequence[str]) -> Values:
    if "\\" not in "".join(cells):
        return cells
    return [cell if "\\" not in cell else None if cell == NULL else _unescape(cell) for cell in cells]


def encode(values: Values) -> list[str]:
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
