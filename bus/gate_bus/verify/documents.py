"""JSON taken apart: its values with the keys above them, and which of those are personal."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from gate.detect.names import Category, about_people, classify, is_role
from gate.mask.policy import Rule, path_steps
from gate_bus.verify.plan import SHARED, WIPES, kind_for, tag_for
from gate_bus.verify.spellings import Form

Path = tuple[str, ...]

_LABELS = ("name", "key", "field", "column", "attribute", "label")
_CONTENTS = ("value", "old", "new", "old_value", "new_value", "before", "after")


class Members(list[tuple[str, Any]]):
    """An object. A list, because the json type may hold one key twice."""


class Leaf(NamedTuple):
    path: Path  # arrays add no step
    text: str


class Record(NamedTuple):
    """One object's keys and its own values. Those of an array of scalars count as the object's."""

    keys: tuple[str, ...]
    leaves: list[Leaf]


_DECODER = json.JSONDecoder(object_pairs_hook=Members, parse_int=str, parse_float=str, strict=False)


def parse(text: str) -> Any:
    """An object or an array, with its numbers as text, or else None."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def records(document: Any) -> Iterator[Record]:
    """Also those of documents that are stored as text inside it."""
    pending: list[tuple[Path, Any]] = [((), document)]
    while pending:
        path, value = pending.pop()
        is_object = isinstance(value, Members)
        record = Record(tuple(key for key, _ in value) if is_object else (), [])
        members = [((*path, key), inner) for key, inner in value] if is_object else [(path, value)]
        for place, inner in members:  # arrays make it grow
            if isinstance(inner, str) and (nested := parse(inner)) is not None:
                pending.append((place, nested))
            elif isinstance(inner, str):
                record.leaves.append(Leaf(place, inner))
            elif isinstance(inner, Members):
                pending.append((place, inner))
            elif isinstance(inner, list):
                members += [(place, element) for element in inner]
        yield record


class Meaning(NamedTuple):
    rule: Rule | None  # of the path that covers it
    kind: str | None
    tag: str | None


class Reading:
    """What the values in one column's documents are, by the rule's paths or else by their keys."""

    def __init__(self, table: str, column: str, rule: Rule | None) -> None:
        self._outer = (table, column)
        paths = rule.paths if rule and rule.paths else {}
        steps = {path_steps(path): inner for path, inner in paths.items()}
        self._paths = sorted(steps.items(), key=lambda entry: -len(entry[0]))
        self.meaning = lru_cache(4096)(self._meaning)

    def personal(self, record: Record) -> Iterator[tuple[str, str]]:
        """Each personal value with its tag."""
        of_person = _is_about_a_person(record.keys)
        labels = (leaf.text[:64] for leaf in record.leaves if leaf.path and leaf.path[-1].endswith(_LABELS))
        label = next(filter(classify, labels), "") if set(_CONTENTS).intersection(record.keys) else ""
        names: dict[str | None, list[str]] = {}
        for path, text in record.leaves:
            is_labelled = label and path[-1] in _CONTENTS
            meaning = self.meaning(path, of_person, label if is_labelled else "")
            if meaning.tag and text != label:
                yield meaning.tag, text
                names.setdefault(meaning.kind, []).append(text)
        # Lists pair up by place: {"first_name": [old, new], "last_name": [old, new]}.
        for given, surname in zip(names.get("first_name", ()), names.get("last_name", ()), strict=False):
            yield Form.FULL_NAME, f"{given} {surname}"

    def _meaning(self, path: Path, of_person: bool = False, label: str = "") -> Meaning:
        rule = next((rule for steps, rule in self._paths if _covers(steps, path)), None)
        if rule and rule.mask == "keep":
            return Meaning(rule, None, None)
        names = (*self._outer, *path, *filter(None, [label]))
        category = classify(names[-1], names[-2]) or (classify(names[-1], "person") if of_person else None)
        kind = kind_for(rule, category)
        if kind in SHARED:
            return Meaning(rule, kind, None)
        if tag := tag_for(rule, category):
            return Meaning(rule, kind, tag)
        if rule and rule.hides:
            return Meaning(rule, kind, Form.BLANKED if rule.mask in WIPES else Form.MASKED)
        if above := _personal_above(names):
            return Meaning(rule, kind, Form.UNSURE if above.type in ("name", "address") else Form.BLANKED)
        return Meaning(rule, kind, Form.UNSURE if of_person or is_role(names[-1]) else None)


def _covers(steps: Path, path: Path) -> bool:
    return len(steps) <= len(path) and all(step in ("*", key) for step, key in zip(steps, path, strict=False))


def _personal_above(names: Path) -> Category | None:
    categories = (classify(name, parent) for parent, name in pairwise(names[:-1]))
    return next((category for category in categories if category and category.kind not in SHARED), None)


_is_about_a_person = lru_cache(4096)(about_people)
