"""The people in JSON documents: what stands at a ruled path, or under a personal key."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from gate.detect.names import about_people, classify
from gate.find.finding import Finder
from gate.mask.copytext import Values
from gate.mask.document import Path, covers
from gate.mask.roster.people import BETWEEN_PARTS, People, role_of
from gate.mask.roster.store import Role

_OPENING = re.compile(r'\s*[{\["]')
# In {"field": "surname", "value": ...} and {"surname": {"old": ...}}, the keys that say nothing themselves.
_LABEL = re.compile(r"(?i)(name|key|field|column|attribute|type|label)$")
_CONTENT = re.compile(r"(?i)(old|new)?_?(val|values?|answer)|old|new|from|to|before|after|full|formatted")


class Leaf(NamedTuple):
    path: Path
    role: Role | None  # by the keys around it
    text: str  # or a given name and a surname of one object, together


def people_in(
    documents: Iterable[str | None], table: str, column: str, paths: Mapping[Path, int | None], people: People
) -> dict[int, list[str]]:
    """The values by origin. `paths` gives the origin of each ruled path."""
    found: dict[int, list[str]] = defaultdict(list)
    longest_first = sorted(paths, key=len, reverse=True)
    for path, role, text in leaves(documents, table, column):
        if ruled := next((steps for steps in longest_first if covers(steps, path)), None):
            origin = paths[ruled]
        else:
            origin = role and people.usual[role]
        if origin is not None:
            found[people.usual_pair if role is Role.NAME and BETWEEN_PARTS in text else origin].append(text)
    return found


def labelled_people(labels: Values, values: Values, people: People) -> dict[int, list[str]]:
    """The same for a table of keys and values."""
    found: dict[int, list[str]] = defaultdict(list)
    for label, value in zip(labels, values, strict=True):
        if value and (role := role_of(classify(label or ""))):
            found[people.usual[role]].append(value)
    return found


def leaves(documents: Iterable[str | None], table: str, column: str) -> Iterator[Leaf]:
    """The strings of documents, and of documents in those strings. Other text is passed over."""
    outer = role_of(classify(column, table))
    for document in filter(None, documents):
        waiting: list[tuple[Any, Path, Role | None]] = [(_parse(document), (), outer)]
        while waiting:
            node, path, role = waiting.pop()
            if isinstance(node, dict):
                roles = _roles(node, path[-1] if path else column, role, "" if path else table)
                waiting += [(value, (*path, key), roles.get(key)) for key, value in node.items() if value]
                yield from (Leaf(path, Role.NAME, pair) for pair in (_pairs(node, roles) if roles else ()))
            elif isinstance(node, list):
                waiting += [(value, path, role) for value in node]
            elif isinstance(node, str):
                if (inner := _parse(node)) is None:
                    yield Leaf(path, role, node)
                else:
                    waiting.append((inner, path, role))


def stand_ins(documents: Iterable[str], table: str, column: str, finder: Finder) -> dict[str, str]:
    """For the values under personal keys, what the same people become in columns and in prose."""
    values = list({leaf.text for leaf in leaves(documents, table, column) if leaf.role})
    return {
        values[index]: finding.replacement
        for index, findings in finder(values).items()
        for finding in findings
        if finding.replacement and finding.end - finding.start == len(values[index])
    }


def _parse(text: str) -> Any:
    try:
        return json.loads(text, parse_int=float) if _OPENING.match(text) else None
    except (ValueError, RecursionError):
        return None


def _roles(node: dict[str, Any], parent: str, inherited: Role | None, table: str) -> Mapping[str, Role]:
    roles, labels, contents = _keys(tuple(node), parent, table)
    labelled = (role_of(classify(node[key])) for key in labels if isinstance(node[key], str))
    if contents and (role := next(filter(None, labelled), inherited)):
        return dict.fromkeys(contents, role) | {key: own for key, own in roles.items() if key not in labels}
    return roles


@lru_cache(maxsize=4096)
def _keys(keys: tuple[str, ...], parent: str, table: str) -> tuple[dict[str, Role], list[str], list[str]]:
    """The roles that the keys give, the keys that may hold a label, and those that a label would apply to."""
    owners = [parent, table, "person" if about_people(keys) else ""]
    roles = {
        key: role for key in keys for owner in owners if owner and (role := role_of(classify(key, owner)))
    }
    return roles, list(filter(_LABEL.search, keys)), list(filter(_CONTENT.fullmatch, keys))


def _pairs(node: dict[str, Any], roles: Mapping[str, Role]) -> list[str]:
    given, family = (
        [node[key] for key, role in roles.items() if role is half and isinstance(node[key], str)]
        for half in (Role.GIVEN, Role.FAMILY)
    )
    return [one + BETWEEN_PARTS + other for one in given for other in family if one and other]
