"""JSON masked inside: by explicit path, else by key name, else by value."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from gate.detect.names import about_people, classify
from gate.find.finding import Finder
from gate.mask.scrub import Secret, scrub

Path = tuple[str, ...]
LeafMask = Callable[[str], str | None]

# Tokens are edited where they stand, so numbers, duplicate keys and spacing survive exactly.
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|[{}\[\]]|-?\d[\d.eE+-]*|true|false')
_FORMS = {'"': "string", "t": "boolean", "f": "boolean"}
_LABELS = ("name", "key", "field", "column", "attribute", "type", "label")
_CONTENTS = re.compile(r"(?i)(old|new)?_?(val|value|values)|old|new|from|to|before|after")


class Leaf(NamedTuple):
    start: int
    end: int
    text: str
    form: str  # key, string, number or boolean
    path: Path  # the keys that lead to it; arrays add nothing
    label: str = ""  # in {"field": "surname", "value": ...}, what the value is
    of_person: bool = False  # its object has keys such as email, so its `name` is a person's


def is_document(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def leaves(document: str) -> Iterator[Leaf]:
    """The keys and scalars of valid JSON. An object's own come when it closes."""
    keys: list[str | None] = []
    held: list[list[Leaf]] = [[]]
    for token in _TOKEN.finditer(document):
        text, (start, end) = token[0], token.span()
        if text in "{[":
            keys.append(None)
            held.append([])
        elif text in "}]":
            keys.pop()
            own = held.pop()
            names = (leaf.text for leaf in own if leaf.form == "string" and _is_label(leaf.path))
            label = next(filter(classify, names), "") if text == "}" else ""
            of_person = about_people(leaf.text for leaf in own if leaf.form == "key")
            for leaf in own:
                yield leaf._replace(label=label if label and _is_content(leaf) else "", of_person=of_person)
        else:
            form = "key" if token[1] else _FORMS.get(text[0], "number")
            end = token.start(1) if token[1] else end
            if text[0] == '"':
                text = json.loads(document[start:end]) if "\\" in text else document[start + 1 : end - 1]
            if form == "key":
                keys[-1] = None
            held[-1].append(Leaf(start, end, text, form, tuple(key for key in keys if key is not None)))
            if form == "key":
                keys[-1] = text
    yield from held[0]


def covers(pattern: Path, path: Path) -> bool:
    steps = zip(pattern, path, strict=False)
    return len(pattern) <= len(path) and all(step in ("*", key) for step, key in steps)


class DocumentMask:
    def __init__(
        self,
        column: str,
        table: str,
        paths: Mapping[Path, LeafMask | None],  # None keeps what is there
        by_name: Callable[[str, str], LeafMask | None],
        rename: Callable[[str], str],
        finder: Finder | None = None,
    ) -> None:
        self._outer = (table, column)
        self._paths = sorted(paths.items(), key=lambda entry: -len(entry[0]))
        self._by_name = by_name
        self._rename = rename
        self._finder = finder

    def __call__(self, document: str, secrets: Iterable[Secret] = ()) -> str:
        edits: list[tuple[Leaf, str | None]] = []
        loose: dict[str, list[Leaf]] = {}
        known = list(secrets)
        for leaf in leaves(document):
            placed, mask = (False, None) if leaf.form == "key" else self._mask_for(leaf)
            if mask:
                edits.append((leaf, mask(leaf.text)))
                category = classify(leaf.label or (leaf.path or self._outer)[-1], "customer")
                known.append((leaf.text, category.type if category else "masked"))
            elif not placed:
                loose.setdefault(leaf.path[-1] if leaf.path and leaf.form != "key" else "", []).append(leaf)
        for name, group in loose.items():
            texts = [leaf.text for leaf in group]
            for leaf, text in zip(group, scrub(texts, name, [known] * len(texts), self._finder), strict=True):
                if leaf.form == "string" and is_document(leaf.text):
                    text = self(leaf.text, known)
                if text != leaf.text:
                    # Two keys that became one placeholder would lose a value.
                    edits.append((leaf, self._rename(leaf.text) if leaf.form == "key" else text))
        return _edit(document, edits)

    def _mask_for(self, leaf: Leaf) -> tuple[bool, LeafMask | None]:
        for pattern, mask in self._paths:
            if covers(pattern, leaf.path):
                return True, mask
        if leaf.form == "boolean":
            return True, None
        # A personal key covers all that is under it, and the innermost one says best what that is.
        names = (*self._outer, *leaf.path, *([leaf.label] if leaf.label else []))
        for index in range(len(names) - 1, 0, -1):
            if mask := self._by_name(names[index], names[index - 1]):
                return True, mask
        mask = self._by_name(leaf.path[-1], "person") if leaf.of_person else None
        return bool(mask), mask


def _is_label(path: Path) -> bool:
    return bool(path) and path[-1].lower().endswith(_LABELS)


def _is_content(leaf: Leaf) -> bool:
    return leaf.form != "key" and bool(_CONTENTS.fullmatch(leaf.path[-1]))


def _edit(document: str, edits: list[tuple[Leaf, str | None]]) -> str:
    pieces, done = [], 0
    for leaf, text in sorted(edits, key=lambda edit: edit[0].start):
        if leaf.form == "number" and text is not None:
            literal = text if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text) else "0"  # a number stays one
        elif leaf.form == "boolean" and text is not None:
            literal = "true" if text == "true" else "false"
        else:
            literal = json.dumps(text, ensure_ascii=False)
        pieces += [document[done : leaf.start], literal]
        done = leaf.end
    return "".join(pieces) + document[done:]
