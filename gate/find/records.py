"""What the cells of a record say about each other. Every format shares this, so each gives one verdict.

A cell may name its neighbour, as in {"field": "surname", "old": "Li"}. It may say whose record this is, as
in {"type": "customer"}. Or it may show that the record describes a field, as in {"type": "string"}.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from gate.detect.names import about_people, is_role
from gate.find.fields import Field, Fields
from gate.find.reading import Column
from gate.find.spellings import PLAIN, Spelling
from gate.find.talk import NULLS, TYPE

LABELS = frozenset(
    ("key", "name", "field", "attribute", "property", "label", "type", "system", "k", "column")
)
VALUES = frozenset(("value", "val", "values", "answer", "v", "old", "new", "from", "to", "before", "after"))
_STATISTICS = frozenset(("min", "max", "avg", "q25", "q50", "q75", "mode", "top"))  # of a summary's column
_KINDS = frozenset(
    ("type", "kind", "object", "model", "entity", "class", "__typename", "table_name", "table")
)
_SAMPLES = ("example", "examples", "default", "const")  # in a schema, these may be real
_LONGEST_LABEL = 80
SAMPLE = 30  # rows that are looked at to tell what kind of table it is


class Member(NamedTuple):
    """A name in a record, with every column at or under it."""

    field: Field
    columns: list[Column]


class Node:
    """A tree of names that a reader fills one cell at a time. Records of one kind share a node."""

    def __init__(self) -> None:
        self.children: dict[str, Node] = {}
        self._cells: dict[tuple[Spelling, bool], tuple[list[str], list[int]]] = {}
        self._starts: list[int] = []
        self._in_record: set[str] = set()

    def begin(self, start: int) -> None:
        """A record starts here. One also does where a name comes again."""
        self._starts.append(start)
        self._in_record = set()

    def child(self, name: str, start: int) -> "Node":
        if name in self._in_record:
            self.begin(start)
        self._in_record.add(name)
        if name not in self.children:
            self.children[name] = Node()
        self.children[name].begin(start)
        return self.children[name]

    def add(self, raw: str, start: int, spelling: Spelling = PLAIN, *, is_guess: bool = False) -> None:
        cells, starts = self._cells.setdefault((spelling, is_guess), ([], []))
        cells.append(raw)
        starts.append(start)

    def columns(self, field: Field, fields: Fields, named: Sequence[Field] = ()) -> list[Column]:
        """`named` is the fields of its children, if the reader has settled them."""
        own = [Column(field, *cells, *kind) for kind, cells in self._cells.items()]
        if not self.children:
            return own
        named = named or fields.record(tuple(self.children), field)
        children = zip(named, self.children.values(), strict=True)
        members = [Member(name, child.columns(name, fields)) for name, child in children]
        return own + explained(members, field, lambda: self._starts, fields)


def explained(
    members: Sequence[Member], above: Field, starts: Callable[[], Sequence[int]], fields: Fields
) -> list[Column]:
    """The members' columns, each with the field that its record gives it. `starts` gives those of records."""
    if above.type and not above.forced and _is_schema(members):
        return [column for member in members for column in _described(member, above)]
    labels = [member for member in members if role_of(member.field.name) in LABELS]
    kinds = [member for member in members if _is_kind(member.field.name)]
    is_summary = any(member.field.name in ("column_name", "column") for member in labels)
    columns: list[Column] = []
    for member in members:
        role = role_of(member.field.name)
        if labels and (role in VALUES or (is_summary and role in _STATISTICS)):
            columns += _relabelled(member, _said(labels, starts()), _said(kinds, starts()), above, fields)
        elif kinds and member.field.lacks_owner:
            columns += _relabelled(member, None, _said(kinds, starts()), above, fields)
        else:
            columns += member.columns
    return columns


def with_names(samples: Sequence[Sequence[str]]) -> list[int]:
    """Which of these columns, that have no headings, hold names by the look of their first values."""
    samples = [[text[:_LONGEST_LABEL] for text in sample if text not in NULLS] for sample in samples]
    if not any(text[0].isupper() and text[-3:].isalpha() for sample in samples for text in sample):
        return []
    from gate.detect.name_columns import name_columns  # slow to import, and most output never needs it

    return name_columns(samples)


@lru_cache(maxsize=4096)
def role_of(name: str) -> str:
    """`key` for meta_key and `name` for AttributeName: the word that tells a label from its value."""
    return re.sub(r"^.*(?:[_ ]|[a-z](?=[A-Z]))", "", name[-40:]).lower()


def has_labelled_values(names: Sequence[str]) -> bool:
    """Whether one of these columns may say what another holds."""
    roles = set(map(role_of, names))
    is_summary = "column_name" in names and not roles.isdisjoint(_STATISTICS)
    return is_summary or not (roles.isdisjoint(LABELS) or roles.isdisjoint(VALUES))


def may_explain(name: str) -> bool:
    return role_of(name) in LABELS or role_of(name) in VALUES or _is_kind(name) or name == "$ref"


class _Said(NamedTuple):
    """The texts that some members hold, record by record."""

    starts: Sequence[int]
    texts: dict[int, tuple[str, ...]]

    def at(self, start: int) -> tuple[str, ...]:
        return self.texts.get(bisect_right(self.starts, start), ())


def _said(members: Sequence[Member], starts: Sequence[int]) -> _Said:
    texts: dict[int, tuple[str, ...]] = {}
    for member in members:
        for start, text in _own_cells(member):
            record = bisect_right(starts, start)
            texts[record] = (*texts.get(record, ())[-8:], text[:_LONGEST_LABEL])
    return _Said(starts, texts)


def _own_cells(member: Member) -> Iterator[tuple[int, str]]:
    for column in member.columns:
        if column.field.path == member.field.path:
            yield from zip(column.starts, column.spelling.read(column.raw), strict=True)


def _relabelled(
    member: Member, labels: _Said | None, kinds: _Said, above: Field, fields: Fields
) -> Iterator[Column]:
    """The member's columns, split by what the records say. Without `labels` it keeps its own name."""
    people = labels is not None and about_people({name for names in labels.texts.values() for name in names})
    for column in member.columns:
        if column.field.type:
            yield column
            continue
        groups: dict[tuple[tuple[str, ...], bool], list[int]] = {}
        for at, start in enumerate(column.starts):
            names = labels.at(start) if labels else (member.field.name,)
            groups.setdefault((names, people or any(map(is_role, kinds.at(start)))), []).append(at)
        by_field: dict[Field, list[int]] = {}
        below = column.field.path[len(member.field.path) :]
        for (names, is_person), indexes in groups.items():
            renamed = [_followed(fields.named(name, above, is_person), below, fields) for name in names]
            best = max(renamed, key=lambda one: (bool(one.type), one.is_role), default=column.field)
            best = best._replace(path=column.field.path) if best.type or best.is_role else column.field
            by_field.setdefault(best, []).extend(indexes)
        yield from (column.only(sorted(indexes))._replace(field=field) for field, indexes in by_field.items())


def _followed(field: Field, path: Sequence[str], fields: Fields) -> Field:
    for name in path:
        field = fields.named(name, field)
    return field


@lru_cache(maxsize=4096)
def _is_kind(name: str) -> bool:
    return name.lower() in _KINDS or role_of(name) == "type"


def _is_schema(members: Sequence[Member]) -> bool:
    kinds = (member for member in members if member.field.name in ("type", "$ref"))
    texts = [text for member in kinds for _, text in _own_cells(member)]
    return bool(texts) and all(re.fullmatch(rf"{TYPE}|null|\S*#/\S+", text) for text in texts)


def _described(member: Member, above: Field) -> Iterator[Column]:
    """In a schema, what stands under `email` describes an email. Only a value or a sample may be one."""
    holds_value = member.field.name in _SAMPLES or role_of(member.field.name) in VALUES
    for column in member.columns:
        is_inherited = column.field.type == above.type and column.field.path == member.field.path
        yield (
            column._replace(field=column.field._replace(type=None))
            if is_inherited and not holds_value
            else column
        )
