"""Text put together from a row's masked values: `{first_name|lower}.{id}@example.com`."""

import hashlib
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from unicodedata import normalize

from gate.mask.copytext import Values
from gate.yaml_file import suggestion

_PIECE = re.compile(r"\{\{|\}\}|\{([^{}]+)\}|[{}]|[^{}]+")


def _slug(text: str) -> str:
    plain = normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", plain.lower()))


def _hash(name: str) -> Callable[[str], str]:
    return lambda text: hashlib.new(name, text.encode(), usedforsecurity=False).hexdigest()


FILTERS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "slug": _slug,
    "initial": lambda text: text[:1],
    **{name: _hash(name) for name in ("md5", "sha1", "sha256")},
}


class Field(NamedTuple):
    column: str
    filters: tuple[str, ...]


class BadTemplate(ValueError):
    """Its text continues a sentence that begins with the column's name."""


class Template:
    def __init__(self, text: str) -> None:
        self._pieces = list(map(_piece, _PIECE.finditer(text)))
        self.fields = [piece for piece in self._pieces if isinstance(piece, Field)]
        if not self.fields:
            raise BadTemplate("has a template that names no column. Write one as {name}, or use 'constant'.")

    def fill(self, columns: Mapping[str, Values], row: int) -> str:
        """A NULL is left out."""
        return "".join(
            piece if isinstance(piece, str) else _filtered(columns[piece.column][row] or "", piece.filters)
            for piece in self._pieces
        )


def _piece(match: re.Match[str]) -> str | Field:
    if match[0] in ("{", "}"):
        raise BadTemplate("has a lone brace in its template. Write {name} for a column, and {{ for a brace.")
    if match[1] is None:
        return {"{{": "{", "}}": "}"}.get(match[0], match[0])
    column, *filters = map(str.strip, match[1].split("|"))
    for name in filters:
        if name not in FILTERS:
            raise BadTemplate(f"has the unknown filter '{name}' in its template. {suggestion(name, FILTERS)}")
    return Field(column, tuple(filters))


def _filtered(text: str, filters: tuple[str, ...]) -> str:
    for name in filters:
        text = FILTERS[name](text)
    return text
