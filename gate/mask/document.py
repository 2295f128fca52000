"""JSON masked inside: by explicit path, else by key name, else by value.

Values are edited where they stand, so numbers, duplicate keys and spacing survive exactly.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.detect.names import classify
from gate.find import talk
from gate.find.fields import Field
from gate.find.finding import Finder, Finding, grouped, united
from gate.find.places import ExactPlace
from gate.find.readers import KEYS
from gate.find.readers.documents import document as read_document
from gate.find.readers.tokens import scan
from gate.find.reading import Column
from gate.find.spellings import JSON_STRING
from gate.mask.scrub import WRITER, Secret, engine, find

Path = tuple[str, ...]  # the keys that lead to a value; arrays add nothing
LeafMask = Callable[[str], str | None]

_NUMBER = r"-?(0|[1-9]\d*)(\.\d+)?"
_BOOLEANS = ("true", "false")


class _Document(NamedTuple):
    edits: list[Finding]
    secrets: list[Secret]  # its row's, and what is masked in it


class _Leaf(NamedTuple):
    """A key, or a value that no mask replaces whole."""

    document: _Document
    column: Column
    at: int
    text: str


def is_document(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def paths_in(document: str) -> set[Path]:
    """The paths of its values, and of its empty objects and arrays."""
    root = ExactPlace()
    scan(document, 0, root, is_last=True)
    return {place.keys_to_it for place in root.below()}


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
        names_in_text: bool = True,
    ) -> None:
        self._outer = (table, column)
        self._paths = sorted(paths.items(), key=lambda entry: -len(entry[0]))
        self._by_name = by_name
        self._rename = rename
        self._finder = finder
        self._names_in_text = names_in_text

    def __call__(self, document: str, secrets: Iterable[Secret] = ()) -> str:
        return self.page([document], [secrets])[0]

    def page(self, texts: Sequence[str], secrets: Sequence[Iterable[Secret]] = ()) -> list[str]:
        """Each text masked as it would be alone, at a fraction of the cost."""
        fields = engine().fields
        above = fields.named(self._outer[1], fields.named(self._outer[0])._replace(type=None))
        scope = engine().scope()._replace(places=ExactPlace(), above=above._replace(path=()))
        documents = [_Document([], list(secrets[at]) if secrets else []) for at in range(len(texts))]
        leaves: dict[Field, list[_Leaf]] = {}
        for text, document in zip(texts, documents, strict=True):
            for column in read_document(text, len(text) - len(text.lstrip()), scope).columns:
                field = Field(column.field.name, None, False, *column.field[3:6])
                leaves.setdefault(field, []).extend(self._mask(column, document))
        self._search(leaves)
        return [
            WRITER.replaced(text, united((), one.edits)) for text, one in zip(texts, documents, strict=True)
        ]

    def _mask(self, column: Column, document: _Document) -> Iterator[_Leaf]:
        """Masks the cells that their path or name says to mask, and gives those that are to be searched."""
        texts = column.spelling.read(column.raw)
        rule = [mask for pattern, mask in self._paths if covers(pattern, column.keys) and not column.locate]
        mask = rule[0] if rule else None if column.locate else self._mask_by_name(column)
        type = column.field.type or "masked"
        stay = talk.harmless(column.field._replace(type=type), texts) if mask and not rule else ()
        for at, text in enumerate(texts):
            is_literal = column.spelling.is_atom
            if is_literal and (text in ("null", "") or (text in _BOOLEANS and not rule)):
                continue
            if mask and text not in stay:
                # Half of a surrogate pair is valid in a json column, but no mask can encode it.
                document.edits.extend(_edits(column, at, mask(re.sub("[\ud800-\udfff]", "\ufffd", text))))
                document.secrets.append((text, type))
            elif not rule:
                yield _Leaf(document, column, at, text)

    def _mask_by_name(self, column: Column) -> LeafMask | None:
        """A personal key covers all that is under it, and the innermost one says best what that is."""
        field, names = column.field, [*self._outer, *column.keys]
        names += [field.name] if field.name != names[-1] and field.type else []  # a label beside it
        for name, parent in zip(names[:0:-1], names[-2::-1], strict=True):
            # The engine may have seen that a personal name stands over no value here, as in a schema.
            if (field.type or not classify(name, parent)) and (mask := self._by_name(name, parent)):
                return mask
        if not field.type:
            return None
        return self._by_name(field.name, "person") or (lambda _: f"[PII:{field.type}]")

    def _search(self, leaves: Mapping[Field, list[_Leaf]]) -> None:
        texts = list(dict.fromkeys(leaf.text for group in leaves.values() for leaf in group))
        own = {texts[at]: list(found) for at, found in self._finder(texts).items()} if self._finder else {}

        def finder(texts: Sequence[str]) -> dict[int, list[Finding]]:
            return {at: own[text] for at, text in enumerate(texts) if text in own}

        inner: list[_Leaf] = []  # strings that hold a document
        for field, group in leaves.items():
            inner += [leaf for leaf in group if field.name != KEYS and is_document(leaf.text)]
            group = [leaf for leaf in group if field.name == KEYS or not is_document(leaf.text)]
            secrets = [leaf.document.secrets for leaf in group]
            found = find([leaf.text for leaf in group], field, secrets, finder, self._names_in_text)
            for at, findings in found.items():
                document, column, cell, text = group[at]
                # Two keys that became one placeholder would lose a value.
                is_lost = field.name == KEYS and any(finding.replacement is None for finding in findings)
                new = self._rename(text) if is_lost else WRITER.replaced(text, grouped(findings))
                document.edits.extend(_edits(column, cell, new))
        masked = (
            self.page([leaf.text for leaf in inner], [leaf.document.secrets for leaf in inner])
            if inner
            else []
        )
        for leaf, text in zip(inner, masked, strict=True):
            if text != leaf.text:
                leaf.document.edits.extend(_edits(leaf.column, leaf.at, text))


def _edits(column: Column, at: int, text: str | None) -> Iterator[Finding]:
    """What puts `text` in a cell's place. A number stays a number, and a boolean a boolean."""
    raw, quote = column.raw[at], int(not column.spelling.is_atom)
    if text is None:
        literal = "null"
    elif quote:
        literal = f'"{JSON_STRING.write(text)}"'
    elif raw in _BOOLEANS:
        literal = "true" if text == "true" else "false"
    else:
        literal = text if re.fullmatch(_NUMBER, text) else "0"
    spans = column.spans_of(at, 0, len(raw))
    return (Finding(start - quote, end + quote, "masked", "by a mask", literal) for start, end in spans)
