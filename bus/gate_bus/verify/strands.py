"""A body taken apart into strands of decoded values. Every part of every body lands in one."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gate.mask import copytext
from gate_bus.messages import BadMessage, MaskedPage, Note, parse


class Strand(NamedTuple):
    """A column of a page of rows, or all the values at one path of any other JSON."""

    name: str
    cells: Sequence[str]  # as COPY text, in a page
    entity: str = ""  # empty outside pages
    family: str = "text"
    prose: bool = False  # not written by gate's own protocol

    @property
    def place(self) -> str:
        return f"{self.entity}.{self.name}" if self.entity else f"body.{self.name}".rstrip(".")

    def texts(self) -> list[str]:
        values = [value or "" for value in (copytext.decode(self.cells) if self.entity else self.cells)]
        return list(map(_unhex, values)) if self.family == "bytea" else values


def strands(body: str) -> list[Strand]:
    try:
        message = parse(body)
    except BadMessage:
        message = None
    if isinstance(message, MaskedPage) and (columns := _columns(message)):
        return [*_json_strands(message.model_dump(exclude={"rows"}), prose=False), *columns]
    document = json.loads(body, parse_int=str, parse_float=str)
    return list(_json_strands(document, prose=message is None or isinstance(message, Note | MaskedPage)))


def json_values(document: Any) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string, with the keys above it. A key counts as a value of its object."""
    pending: list[tuple[tuple[str, ...], Any]] = [((), document)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict):
            yield from (((*path, ""), key) for key in value)
            pending += [((*path, key), inner) for key, inner in value.items()]
        elif isinstance(value, list):
            pending += [(path, inner) for inner in value]
        elif isinstance(value, str):
            yield path, value


def _columns(page: MaskedPage) -> list[Strand]:
    """Nothing if the page is not the table that it claims to be."""
    width, text = len(page.columns), page.text
    if not page.entity or not width or len(page.families) != width or text.count("\n") != len(page.rows):
        return []
    try:
        columns = zip(page.columns, copytext.columns(text, width), page.families, strict=True)
    except ValueError:
        return []
    return [Strand(name, cells, page.entity, family) for name, cells, family in columns]


def _json_strands(document: Any, prose: bool) -> Iterator[Strand]:
    groups = defaultdict(list)
    for path, value in json_values(document):
        # Keys that gate wrote are table and column names, which say nothing about the values under them.
        groups[".".join(filter(None, path)) if prose else path[0]].append(value)
    return (Strand(name, values, prose=prose) for name, values in groups.items())


def _unhex(value: str) -> str:
    with suppress(ValueError):
        return bytes.fromhex(value.removeprefix("\\x")).decode()
    return value
