"""JSON, NDJSON, and the reprs of Python, JavaScript and Ruby: whole, cut short or malformed."""

import json
import re
from collections.abc import Iterator
from itertools import compress, count

from gate.errors import GateError
from gate.find.fields import Field, Fields
from gate.find.places import ITEM, NOWHERE, STEP, Place
from gate.find.readers import KEYS
from gate.find.readers.tokens import Tokens, scan
from gate.find.readers.trees import ENVELOPE, Tree
from gate.find.reading import MAX_DOUBT, Column, Reading, Scope, Span
from gate.find.spellings import JSON_STRING

OPENER = r"""(?:\{\s*+(?:["'}]|:?[\w$]++ ?[:=]|\Z)|\[\s*+(?:["'{\[(\]]|\w++\(|-?[\d.]++\s*+[,\]]|null|\Z))"""
STARTS = rf"\ufeff?[ \t]*+{OPENER}"

MAX_UNNAMED = 32 * 1024 * 1024  # characters of rows that are held for their column names
_LONGEST_NAME = 60  # characters
_LAST_VALUES = 2000  # among which a cut is looked for
_JSON_GAP = r'(?>(?:[\s,{}\[\]]++|"(?>(?:[^"\\]++|\\.)*)"\s*+:)*)'
_RESULT_KEYS = (*ENVELOPE, "rows", "columns", "data", "result", "results", "meta")


def read(text: str, at: int, scope: Scope) -> Reading | None:
    start = re.compile(r"[\ufeff \t]*").match(text, at).end()  # type: ignore[union-attr]
    if scope.is_strict and not _is_result(text[start : start + 65536], scope.fields):
        return None
    return document(text, start, scope)


def document(text: str, start: int, scope: Scope) -> Reading:
    tokens = scan(text, start, scope.places, is_last=scope.is_last)
    is_json = all(map(re.compile(_JSON_GAP).fullmatch, tokens.distinct_gaps))
    tree = Tree(tokens, scope, is_json=is_json, is_assigned=text.endswith(" = ", 0, start))
    end, place = (tokens.end, None) if tokens.place is NOWHERE else _cut(tokens, tree, start, len(text))
    columns = [*tree.columns(), _keys(tokens)]
    is_complete = is_json and not any(column.is_guess for column in columns)
    columns += _flat_hashes(text, start, end, tokens, scope)
    columns += _flat_rows(text, start, end, tree)
    is_object = is_json and text[start] == "{" and tree.is_single
    reading = Reading(start, end, columns, is_complete=is_complete, is_sure=True)
    if place is None:
        return reading._replace(is_one_object=is_object and text[end - 1] == "}")
    lead_in = _opening(place, tree)
    return reading._replace(lead_in=lambda _: lead_in, is_waiting=True, is_one_object=is_object)


def _flat_hashes(text: str, start: int, end: int, tokens: Tokens, scope: Scope) -> list[Column]:
    """They are looked for only if a personal name is among the first items of some array."""
    arrays = (values for place, values in tokens.cells.items() if isinstance(place.key, int))
    items = {raw for values in arrays for raw in values.strings.raw[:64]}
    if not any(re.fullmatch(r"[a-z][\w.-]{1,40}", raw) and scope.fields.named(raw).type for raw in items):
        return []
    from gate.find.readers.listings import in_arrays

    return in_arrays(text, start, end, scope)


def _flat_rows(text: str, start: int, end: int, tree: Tree) -> list[Column]:
    if not any(item[:1].isupper() and len(item) < _LONGEST_NAME for item in tree.lone_items):
        return []
    from gate.find.readers.nameless import in_lists

    return in_lists(text, start, end)


def _is_result(head: str, fields: Fields) -> bool:
    """Whether JSON that starts so is the query's result, and not the first cell of a row with no header."""
    if fields.plan.unsure or re.match(r"\s*\[\s*[\[\]({]", head):
        return True
    keys = re.findall(r"""["']([^"'\n]+)["']\s*:""", head)
    if fields.plan.wildcard:
        return bool(keys) or not head.strip("[{ \r\n")
    return (bool(keys) and keys[0] in _RESULT_KEYS) or any(
        fields.selects(key) or "(" in key or "||" in key for key in keys
    )


def _keys(tokens: Tokens) -> Column:
    """A key may be a value too. Each is searched once, and located only if something is found in it."""
    homes: dict[str, list[tuple[str, int]]] = {}
    for gap in tokens.distinct_gaps:
        for step in re.finditer(STEP, gap):
            if (key := step[1]) and key[0] in "\"'":
                homes.setdefault(key[1:].removesuffix(key[0]), []).append((gap, step.start() + 1))
    keys = sorted(homes)
    ends: dict[str, list[int]] = {}

    def locate(at: int, start: int, end: int) -> Iterator[Span]:
        for gap, gap_end in zip(tokens.gaps, tokens.starts, strict=True) if not ends else ():
            ends.setdefault(gap, []).append(gap_end)
        for gap, offset in homes[keys[at]]:
            origins = (gap_end - len(gap) + offset for gap_end in ends[gap])
            yield from ((origin + start, origin + end) for origin in origins)

    return Column(Field(KEYS), keys, (), JSON_STRING, locate=locate)


def _cut(tokens: Tokens, tree: Tree, start: int, length: int) -> tuple[int, Place]:
    """Where the last whole record ends, and the place that it stands at."""
    first = max(0, len(tokens.gaps) - _LAST_VALUES)
    floors = tokens.floors(first)
    depth = min(floors, default=0)
    for step in reversed([step for step in tokens.place.path() if step.depth <= depth]):
        if tree.lacks_header(step) and length - start > MAX_UNNAMED:
            raise GateError(f"output withheld: over {MAX_UNNAMED >> 20} MiB came before their column names")
        if tree.lacks_header(step) or (tree.is_in_doubt(step.parent) and length - start < MAX_DOUBT):
            first, floors, depth = 0, tokens.floors(), step.depth - 1
            break
        tree.assume_the_worst(step.parent)
    at = first + max(compress(count(), map(depth.__ge__, floors)), default=0)
    if not at:
        return start, tokens.root
    place, gap = tokens.places[at - 1], tokens.gaps[at]
    end = tokens.starts[at] - len(gap) + place.turns[gap]
    return end, next((step for step in place.path() if step.depth == place.floors[gap]), tokens.root)


def _opening(place: Place, tree: Tree) -> str:
    """A document that leads to just after a value at `place`, with what the records there are named by."""
    pieces = []
    for step in reversed(list(place.path())):
        if isinstance(step.key, str):
            members = (f"{json.dumps(key)}:{value}," for key, value in tree.context(step))
            pieces.append("{" + "".join(members) + json.dumps(step.key) + ":")
        elif step.key == ITEM:
            header = tree.last_header(step.parent)
            pieces.append("[" + (f"{json.dumps(header)}," if header and not step.parent.key else ""))
        else:
            pieces.append("[" + "null," * step.key)
    return "".join(pieces) + '""' * bool(pieces)
