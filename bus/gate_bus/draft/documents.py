"""The keys of a column's JSON documents, judged as if each were a column."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gate.mask.document import Path, is_document
from gate.mask.schema import Column
from gate_bus.draft import free_text
from gate_bus.draft.evidence import Content, Field, Guess
from gate_bus.draft.people import People
from gate_bus.draft.personal import is_setting, personal

MOST_PATHS = 500  # a column with more has data for keys
# A key goes into the policy, so it must be a programmer's word and not data.
_PROGRAMMERS = re.compile(r"[A-Za-z_][A-Za-z_-]{0,40}\d{0,3}")  # line1 and q12, but no id


def holds_documents(field: Field) -> bool:
    return field.column.family == "json" or sum(map(is_document, field.distinct)) * 2 > len(field.distinct)


def document(field: Field, people: People) -> Guess:
    paths: dict[str, tuple[Field, Guess]] = {}
    loose: list[str] = []
    for path, inner in _keys(field):
        is_spelt = all(_PROGRAMMERS.fullmatch(k) and not people.named_in(k) for k in path)
        guess = personal(inner) if path and is_spelt else None
        if (guess and isinstance(guess.kind, str) and not guess.doubt) or (guess and is_setting(inner)):
            paths[".".join(path)] = inner, guess
        elif path and is_spelt and not guess and (kind := people.missed_in(inner)):
            paths[".".join(path)] = inner, Guess(kind, "")
        else:
            loose += inner.distinct
    rest = Field(field.table, field.column, loose, field.parent, field.siblings)
    guess = free_text.scrubbed(rest, people, Content.DOCUMENT)
    return replace(guess, paths=paths)


def _keys(field: Field) -> Iterator[tuple[Path, Field]]:
    values: dict[Path, list[str]] = defaultdict(list)
    keys: dict[Path, dict[str, None]] = defaultdict(dict)
    for path, value in _nodes(field.values):
        if isinstance(value, dict):
            keys[path] |= dict.fromkeys(value)
        elif isinstance(value, str) and value.strip():
            values[path if path in values or len(values) < MOST_PATHS else ()].append(value)
    for path, texts in values.items():
        *_, parent, name = field.parent, field.name, *path
        base = "numeric" if all(isinstance(text, _Number) for text in texts) else "text"
        siblings = list(keys[path[:-1]])[:MOST_PATHS]
        yield path, Field(field.table, Column(name, base=base), list(map(str.strip, texts)), parent, siblings)


class _Number(str):
    """A JSON number, as it is written."""


def _nodes(texts: Iterable[str]) -> Iterator[tuple[Path, object]]:
    """Every object and value. An array adds no step to a path."""
    documents = (
        json.loads(text, parse_int=_Number, parse_float=_Number) for text in texts if is_document(text)
    )
    waiting: deque[tuple[Path, object]] = deque(((), document) for document in documents)
    while waiting:
        path, value = waiting.popleft()
        yield path, value
        if isinstance(value, dict):
            waiting += (((*path, key), inner) for key, inner in value.items())
        elif isinstance(value, list):
            waiting += ((path, inner) for inner in value)
