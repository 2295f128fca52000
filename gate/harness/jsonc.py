"""Edits JSON with comments and trailing commas by splicing its text, so every other byte stays."""

import json
import re
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

Keys = tuple[str | int, ...]

_DECODER = json.JSONDecoder()
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf'(?P<skip>\s+|{_COMMENT})|"(?>(?:[^"\\]+|\\.)*)"|[\w.+-]+|.|\Z', re.DOTALL)


class Node(NamedTuple):
    value: Any
    start: int
    end: int
    children: tuple["Child", ...] = ()


class Child(NamedTuple):
    key: str | int
    start: int  # of the key, if there is one
    node: Node
    comma: int | None


def parse(text: str, keys: Keys | None = None) -> Node:
    """Only the nodes on the way to `keys` are sure to have their children. Raises json.JSONDecodeError."""
    root = _node(_token(text, 0), keys)
    if (extra := _token(text, root.end))[0]:
        raise _unexpected(extra)
    return root


def is_blank(text: str) -> bool:
    return not _token(text, 0)[0]


def has_comment(text: str) -> bool:
    return any((token["skip"] or "").startswith("/") for token in _TOKEN.finditer(text))


def has_trailing_comma(text: str) -> bool:
    tokens = (token[0] for token in _TOKEN.finditer(text) if not token["skip"])
    return any(left == "," and right in ("]", "}") for left, right in pairwise(tokens))


def replace(text: str, keys: Keys, value: Any) -> str:
    node = _find(text, keys)
    return text[: node.start] + _render(text, value, _indent(text, node.start)) + text[node.end :]


def add(text: str, keys: Keys, value: Any) -> str:
    """Add a new key to an object, or an item before the given index of an array."""
    parent, key = _find(text, keys[:-1]), keys[-1]
    label = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
    children, newline = parent.children, _newline(text)
    if not children:
        outer = _indent(text, parent.start)
        inner = outer + _step(text)
        at = len(text[: parent.end - 1].rstrip())
        closing = "" if "\n" in text[at : parent.end] else newline + outer
        return f"{text[:at]}{newline}{inner}{label}{_render(text, value, inner)}{closing}{text[at:]}"

    goes_last = isinstance(key, str) or key >= len(children)
    neighbour = children[-1 if goes_last else int(key)]
    indent = _indent(text, neighbour.start)
    on_own_line = text[: neighbour.start].endswith(f"\n{indent}")
    gap = newline + indent if on_own_line else " "
    item = label + _render(text, value, indent if on_own_line else None)
    if not goes_last:
        return f"{text[: neighbour.start]}{item},{gap}{text[neighbour.start :]}"
    end = neighbour.node.end if neighbour.comma is None else neighbour.comma + 1
    # A comment at the end of the line stays with the item that it is about.
    remark = re.match(r"[ \t]*//[^\r\n]*", text[end:]) if on_own_line else None
    at = end + (remark.end() if remark else 0)
    before, after = (",", "") if neighbour.comma is None else ("", ",")
    return f"{text[:end]}{before}{text[end:at]}{gap}{item}{after}{text[at:]}"


def remove(text: str, keys: Keys) -> str:
    """The reverse of `add`."""
    parent = _find(text, keys[:-1])
    place = max(at for at, child in enumerate(parent.children) if child.key == keys[-1])
    child = parent.children[place]
    before, after = text[: child.start], text[child.node.end if child.comma is None else child.comma + 1 :]
    if place < len(parent.children) - 1:
        return before + after.lstrip()
    if re.match(r"[ \t]*[\r\n]", after) or "//" not in before.rstrip().rpartition("\n")[2]:
        before = before.rstrip()  # unless that would draw what follows into a comment
    if place and child.comma is None and (comma := parent.children[place - 1].comma):
        before = before[:comma] + before[comma + 1 :]
    return before + (after.lstrip() if len(before) == parent.start + 1 else after)


def _token(text: str, at: int) -> re.Match[str]:
    return next(token for token in _TOKEN.finditer(text, at) if not token["skip"])


def _node(token: re.Match[str], keys: Keys | None) -> Node:
    text, closer = token.string, {"{": "}", "[": "]"}.get(token[0])
    if closer is None or keys is None:
        # ~/.claude.json grows to megabytes, so json reads whatever is plain and not on the way to an edit.
        with suppress(json.JSONDecodeError):
            value, end = _DECODER.raw_decode(text, token.start())
            return Node(value, token.start(), end)
    if closer is None:
        raise _unexpected(token)
    children: list[Child] = []
    current = _token(text, token.end())
    while current[0] != closer:
        start, key = current.start(), len(children)
        if closer == "}":
            if not current[0].startswith('"'):
                raise _unexpected(current)
            key = _node(current, None).value
            if (colon := _token(text, current.end()))[0] != ":":
                raise _unexpected(colon)
            current = _token(text, colon.end())
        node = _node(current, keys[1:] if keys and keys[0] == key else None)
        current = _token(text, node.end)
        children.append(Child(key, start, node, current.start() if current[0] == "," else None))
        if current[0] == ",":
            current = _token(text, current.end())
        elif current[0] != closer:
            raise _unexpected(current)
    values = {child.key: child.node.value for child in children}
    value = values if closer == "}" else list(values.values())
    return Node(value, token.start(), current.end(), tuple(children))


def _unexpected(token: re.Match[str]) -> json.JSONDecodeError:
    return json.JSONDecodeError("not valid JSON", token.string, token.start())


def _find(text: str, keys: Keys) -> Node:
    node = parse(text, keys)
    for key in keys:
        node = {child.key: child.node for child in node.children}[key]
    return node


def _render(text: str, value: Any, indent: str | None) -> str:
    is_flat_list = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if indent is None or is_flat_list:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=_step(text)).replace("\n", _newline(text) + indent)


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    first = re.search(r'\n([ \t]+)"', text)
    return first[1] if first else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
