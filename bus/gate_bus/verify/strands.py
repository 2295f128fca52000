"""A body taken apart into strands of decoded values. Every part of every body lands in one."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from gate.mask import copytext
from gate_bus.messages import BadMessage, Definitions, Note, parse
from gate_bus.verify.report import DEFINITION

_LEXEME = re.compile(r"'((?:[^']|'')*)'(?::([\dA-D,]+))?")


class Strand(NamedTuple):
    """A column of a page of rows, a definition of the schema, or the values at one path of other JSON."""

    name: str
    cells: Sequence[str]  # as COPY text, in a page
    entity: str = ""  # empty outside pages
    family: str = "text"
    prose: bool = False  # not written by gate's own protocol
    labels: Sequence[str] = ()  # in a table of keys and values, each cell's key
    is_definition: bool = False  # of the schema; `name` is then its name in a policy

    @property
    def place(self) -> str:
        if self.is_definition:
            return DEFINITION + self.name
        return f"{self.entity}.{self.name}" if self.entity else f"body.{self.name}".rstrip(".")

    @property
    def is_protocol(self) -> bool:
        """Whether it is a field that gate wrote itself."""
        return not (self.entity or self.prose or self.is_definition)

    def texts(self) -> list[str]:
        values = [value or "" for value in (copytext.decode(self.cells) if self.entity else self.cells)]
        reading = {"bytea": _unhex, "tsvector": _in_order}.get(self.family)
        return list(map(reading, values)) if reading else values


def strands(body: str) -> list[Strand]:
    with suppress(orjson.JSONDecodeError):
        page = orjson.loads(body)
        if columns := _columns(page):
            del page["rows"]
            return [*_json_strands(page, prose=False), *columns]
    document = json.loads(body, parse_int=str, parse_float=str)
    try:
        message = parse(body)
    except BadMessage:
        return list(_json_strands(document, prose=True))
    if isinstance(message, Definitions):
        items = zip(message.items, document.pop("items"), strict=True)
        definitions = [
            Strand(item.label, [value for _, value in _json_values(fields)], is_definition=True)
            for item, fields in items
        ]
        return [*_json_strands(document, prose=False), *definitions]
    return list(_json_strands(document, prose=isinstance(message, Note) or message.kind == "rows"))


def _columns(page: Any) -> list[Strand]:
    """Nothing if the body is not the table that it claims to be."""
    match page:
        case {"entity": str(entity), "columns": [*names], "families": [*families], "rows": list(rows)}:
            if not entity or not names or not all(isinstance(name, str) for name in [*names, *families]):
                return []
            with suppress(TypeError, ValueError):
                cells = copytext.columns("\n".join([*rows, ""]), len(names))
                columns = zip(names, cells, families, strict=True)
                if len(cells[0]) == len(rows):
                    return [Strand(name, column, entity, family) for name, column, family in columns]
    return []


def _json_strands(document: Any, prose: bool) -> Iterator[Strand]:
    groups = defaultdict(list)
    for path, value in _json_values(document):
        # Keys that gate wrote are table and column names, which say nothing about the values under them.
        groups[".".join(filter(None, path)) if prose else path[0]].append(value)
    return (Strand(name, values, prose=prose) for name, values in groups.items())


def _json_values(document: Any) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string and number, with the keys above it. A key counts as a value of its object."""
    pending: list[tuple[tuple[str, ...], Any]] = [((), document)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict):
            yield from (((*path, ""), key) for key in value)
            pending += [((*path, key), inner) for key, inner in value.items()]
        elif isinstance(value, list):
            pending += [(path, inner) for inner in value]
        elif value is not None and not isinstance(value, bool):
            yield path, str(value)


def _unhex(value: str) -> str:
    with suppress(ValueError):
        return bytes.fromhex(value.removeprefix("\\x")).decode()
    return value


def _in_order(vector: str) -> str:
    """A search vector's words in the text's order. English stems end in i where names end in y or ie."""
    placed = [
        (int(place.rstrip("ABCD") or 0), word)
        for word, places in _LEXEME.findall(vector)
        for place in places.split(",")
        if place.rstrip("ABCD").isdigit() or not place
    ]
    text = " ".join(word for _, word in sorted(placed)) or vector
    return "\n".join(dict.fromkeys(re.sub(r"i(?!\S)", ending, text) for ending in ("i", "y", "ie")))
