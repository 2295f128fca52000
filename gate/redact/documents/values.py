"""Redacts the values and keys of JSON-like documents, and leaves every other character as it was."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from json.encoder import encode_basestring, encode_basestring_ascii

from gate.detect.names import about_people, is_persons_id, is_role
from gate.redact.cells import Cells
from gate.redact.documents.labels import Labels, position
from gate.redact.documents.tokens import NOWHERE, STRAY, Place, Root, Tokens, read, unquote
from gate.redact.fields import TEXT, UNKNOWN, Field, Fields
from gate.redact.source import Source

# What a SQL client wraps its rows in.
_ENVELOPE = frozenset(
    """
    statement_id status manifest error errors error_code message code count row_count rowcount truncated
    chunk_index row_offset _gate_summary
    """.split()  # noqa: SIM905
)


class _Quoted:
    def read(self, raw: list[str]) -> list[str]:
        joined = "\0".join(raw)
        if "\\" in joined or "\0'" in joined or joined.startswith("'"):
            return list(map(unquote, raw))
        if '"' not in joined:
            return raw.copy()
        texts = joined.replace('"', "").split("\0")
        return texts if len(texts) == len(raw) else list(map(unquote, raw))

    def write(self, raw: str, text: str) -> str:
        if raw.startswith("'"):
            return repr(text)
        # Non-ASCII stays escaped if it was, and a lone surrogate can be written in no other way.
        is_escaped = "\\u" in raw and (raw.isascii() or "\\ud" in raw.lower())
        return encode_basestring_ascii(text) if is_escaped else encode_basestring(text)

    def write_all(self, raw: list[str], text: str) -> list[str]:
        return [self.write(raw[0], text)] * len(raw)


QUOTED = _Quoted()


class Documents:
    """The documents under one field. With `are_rows`, they are a query's result and lineage must be met."""

    def __init__(self, cells: Cells, field: Field = TEXT, *, are_rows: bool = False) -> None:
        self.root, self.ended = Root(), False
        self._cells, self._field, self._are_rows = cells, field, are_rows
        self._labels = Labels()
        self._fields: dict[Place, Field] = {}
        self._people: dict[Place, bool] = {}
        self._keys: dict[str, str] = {}  # redacted keys, each with what replaces it
        self._uses: dict[str, int] = {}
        self._placed = False

    def redacted(self, source: Source) -> Iterator[str]:
        """The documents at the source's position, a slice at a time."""
        held, wait_for = Tokens(), 0
        for tokens in read(source, self.root):
            held.extend(tokens)
            self.ended = tokens.places[-1] is NOWHERE
            if not self.ended and len(held.values) < wait_for:
                continue
            if self.redact(held):
                yield self.text(held)
                held = Tokens()
            # Very wide records are gathered until the work on each column is worth starting.
            wait_for = 2 * len(held.values) or min(len(self._fields) ** 2 // 10, 400_000)

    def redact(self, tokens: Tokens) -> bool:
        """Edits the tokens. False, and no edit, if more must be read first."""
        columns = tokens.columns()
        names = self._labels.read(tokens, columns)
        if names is None:
            return False
        self._fields, self._people = {self.root: self._field}, {}
        if self._are_rows and not self._placed:
            keys = {str(step.key) for place in columns for step in place.path()}
            self._placed = self._cells.fields.placed(keys) or any(map(self._labels.is_header, columns))
        values, labelled = tokens.values, self._labelled(tokens, names)
        for place, indexes in columns.items():
            field = self._leaf(place)
            if labelled and not labelled.keys().isdisjoint(indexes):
                fields = [labelled.get(at, field) for at in indexes]
                _put(values, indexes, self._cells.mixed(fields, _get(values, indexes), QUOTED))
            else:
                _put(values, indexes, self._cells.column(field, _get(values, indexes), QUOTED))
        self._redact_keys(tokens)
        return True

    def text(self, tokens: Tokens, start: int = 0, stop: int | None = None) -> str:
        text = tokens.text(start, stop)
        return self._cells.scan_text(text) if self.root.loose else text

    def _leaf(self, place: Place) -> Field:
        field, fields = self._field_at(place), self._cells.fields
        if not self._are_rows or field.forced or self._labels.is_header(place):
            return field
        keys = [step.key for step in place.path() if isinstance(step.key, str)]
        if keys and keys[-1] in _ENVELOPE and not fields.selects(keys[-1]):
            return field
        cell = position(place)
        if fields.plan.unsure:
            return UNKNOWN
        if cell is not None and not (keys and fields.selects(keys[0])):
            if fields.plan.wildcard and not self._placed:
                return UNKNOWN
            return fields.at(int(cell.key)) or field
        if field.type or not fields.forces or any(map(fields.selects, keys)):
            return field
        in_row = self.root.several or any(isinstance(step.key, int) for step in place.path())
        return field if self._placed and not (in_row and fields.has_unnamed) else UNKNOWN

    def _field_at(self, place: Place) -> Field:
        if place not in self._fields:
            above = self._field_at(place.parent)
            if place.key == STRAY:
                self._fields[place] = UNKNOWN
            elif isinstance(place.key, int) or not place.key:
                self._fields[place] = above
            else:
                self._fields[place] = self._cells.fields.named(
                    place.key, above, people=self._is_person(place)
                )
        return self._fields[place]

    def _is_person(self, place: Place) -> bool:
        if place.parent not in self._people:
            children = list(place.parent.children.values())[:200]
            contacts = [child for child in children if str(child.key).lower().startswith("contact")]
            keys = [str(step.key) for step in chain(children, *(c.children.values() for c in contacts))]
            self._people[place.parent] = (
                about_people(keys)
                or any(map(is_persons_id, keys[:1]))
                or any(map(is_role, self.root.classes))
            )
        return self._people[place.parent]

    def _labelled(self, tokens: Tokens, names: dict[int, list[str]]) -> dict[int, Field]:
        """The fields of the values that a label names."""
        people = about_people({name for given in names.values() for name in given[:1]})
        known: dict[tuple[Place, tuple[str, ...]], Field] = {}
        labelled = {}
        for at, given in names.items():
            place = tokens.places[at]
            if (key := (place, tuple(given))) not in known:
                leaf = self._leaf(place)
                fields = [self._cells.fields.named(name[:80], leaf, people=people) for name in given]
                # A label that is not a name, such as a first row that is no header, gives no context.
                plain = fields[0] if self._placed or given[0].isidentifier() else leaf
                known[key] = next((field for field in fields if field.type), plain)
            labelled[at] = known[key]
        return labelled

    def _redact_keys(self, tokens: Tokens) -> None:
        gaps = list(dict.fromkeys(tokens.gaps[: tokens.period or None]))
        hits = self._cells.detector.find_column(list(map(self._cells.placeholders.blank_out, gaps)))
        if hits:
            changed = {gaps[at] for at in hits}
            key = re.compile(r""""(?>(?:[^"\\]|\\.)*)"|'(?>(?:[^'\\]|\\.)*)'|[\w.-]++""")
            tokens.gaps = [key.sub(self._new_key, gap) if gap in changed else gap for gap in tokens.gaps]

    def _new_key(self, found: re.Match[str]) -> str:
        """Keys that get the same placeholder are numbered, or a parser would keep only the last."""
        name = unquote(found[0])
        new = self._cells.scan_text(name)
        if new == name:
            return found[0]
        if name not in self._keys:
            count = self._uses[new] = self._uses.get(new, 0) + 1
            self._keys[name] = new if count == 1 else f"{new} #{count}"
        return QUOTED.write(found[0], self._keys[name])


def _get(values: list[str], indexes: Sequence[int]) -> list[str]:
    if isinstance(indexes, range):
        return values[indexes.start :: indexes.step]
    return [values[at] for at in indexes]


def _put(values: list[str], indexes: Sequence[int], column: list[str]) -> None:
    if isinstance(indexes, range):
        values[indexes.start :: indexes.step] = column
    else:
        for at, value in zip(indexes, column, strict=True):
            values[at] = value


def is_result(head: str, fields: Fields) -> bool:
    """Whether JSON that starts so is the query's result, and not the first cell of a row with no header."""
    if fields.plan.wildcard or fields.plan.unsure or re.match(r"\s*\[\s*[\[\]({]", head):
        return True
    keys = re.findall(r"""["']([^"'\n]+)["']\s*:""", head)
    if keys and keys[0] in (*_ENVELOPE, "rows", "columns", "data", "result", "results", "meta"):
        return True
    return any(fields.selects(key) or "(" in key or "||" in key for key in keys)
