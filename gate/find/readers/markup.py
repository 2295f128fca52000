"""XML elements, and HTML's tables, forms and definition lists."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from gate.find.fields import Field
from gate.find.reading import Column, Reading, Scope, repeating_head
from gate.find.records import Node
from gate.find.spellings import Escaped

SIGNS = ("</", "<input")
ENTITIES = Escaped("&", r"&#?\w{1,10};", html.unescape, html.escape)

_TAG = r"<(/?)([A-Za-z][\w:.-]*+)([^<>]*+)>\s*+(?:<!\[CDATA\[(.*?)\]\]>|([^<\0]*+))"
_ATTRIBUTE = r"""\s([\w:-]++)=(?:"([^"]*+)"|'([^']*+)'|([^\s"'/]++))"""
# These lay a page out and name nothing.
_LAYOUT = frozenset(
    """
    a abbr article b body button code dd div dl dt em font footer form h1 h2 h3 h4 h5 h6 head header html i
    label li main nav ol option p pre script section small span strong style svg table tbody td tfoot th thead
    time tr tt u ul
    """.split()  # noqa: SIM905
)
_EMPTY = frozenset(("input", "br", "hr", "img", "meta", "link", "col", "wbr"))
_NO_DATA = ("submit", "button", "checkbox", "reset", "image")  # kinds of input
_DEEPEST = 64


class _Element(NamedTuple):
    tag: str
    node: Node | None  # where its text goes
    start: int


class _Text(NamedTuple):
    start: int
    raw: str


class _Cell(NamedTuple):
    is_heading: bool
    texts: list[_Text]

    @property
    def name(self) -> str:
        return " ".join(html.unescape(" ".join(text.raw for text in self.texts)).split()).removesuffix(":")


def read(text: str, scope: Scope) -> Iterator[Reading]:
    root = Node()
    stack = [_Element("", root, 0)]
    tables: list[tuple[int, list[tuple[int, list[_Cell]]]]] = []  # those that are open, with their rows
    for tag in re.finditer(_TAG, text, re.DOTALL):
        name, is_end = tag[2].lower(), bool(tag[1])
        if name in ("table", "dl") and not is_end:
            tables.append((tag.start(), []))
        elif name in ("table", "dl") and tables:
            yield _table(text, *tables.pop(), tag.end(), scope)
        elif (tables or name == "tr") and not is_end:
            tables = tables or [(tag.start(), [])]  # sqlite prints the rows alone
            rows = tables[-1][1]
            if name in ("tr", "dt"):
                rows.append((tag.start(), []))
            if name in ("td", "th", "dt", "dd") and rows:
                rows[-1][1].append(_Cell(name in ("th", "dt"), []))
        if is_end:
            depth = next((at for at in range(len(stack) - 1, 0, -1) if stack[at].tag == name), len(stack))
            del stack[depth:]
        elif (element := _element(tag, stack, text)) and len(stack) < _DEEPEST:
            stack.append(element)
        part = 4 if tag[4] is not None else 5
        if raw := tag[part].rstrip():
            if (node := stack[-1].node) is not None and node is not root:
                node.add(raw, tag.start(part), ENTITIES)
            if tables and tables[-1][1] and (cells := tables[-1][1][-1][1]):
                cells[-1].texts.append(_Text(tag.start(part), raw))
    yield from (_table(text, *table, len(text), scope) for table in tables)
    opening = "".join(f"<{element.tag}>" for element in stack[1:] if element.tag not in _LAYOUT)
    columns = _personal(root.columns(scope.above, scope.fields))
    yield Reading(0, len(text), columns)
    if opening and not tables:
        yield Reading(
            stack[1].start,
            len(text),
            [],
            lead_in=lambda cut: opening + text[text.rfind("\n", 0, max(0, cut - 2048)) + 1 : cut],
        )


def _element(tag: re.Match[str], stack: list[_Element], text: str) -> _Element | None:
    """The element that a tag opens, if it can have content. An input's value is taken on the way."""
    kind, above = tag[2].lower(), next(element.node for element in reversed(stack) if element.node)
    attributes = {found[1].lower(): found for found in re.finditer(_ATTRIBUTE, tag[3])}
    said = {key: found[found.lastindex or 0] for key, found in attributes.items()}
    label = said.get("itemprop") or "".join(
        re.findall(r"\bfield-(\w+)", said.get("class", ""))[:1]
    )  # Django's admin
    if kind not in _LAYOUT and not label:
        label = (
            said.get("name")
            or said.get("key")
            or (said.get("id", "") if kind in ("input", "textarea") else "")
        )
        label = label.replace("[", ".").replace("]", "") or (
            "" if kind in _EMPTY else tag[2].rpartition(":")[2]
        )
    node = above.child(label, tag.start()) if label else stack[-1].node
    if label and node and "value" in attributes and said.get("type") not in _NO_DATA:
        value = attributes["value"]
        node.add(said["value"], tag.start(3) + value.start(value.lastindex or 0), ENTITIES)
    is_closed = kind in _LAYOUT or f"</{tag[2]}>" in text[tag.start() : tag.end() + 4096] or not tag[5]
    if kind in _EMPTY or tag[3].endswith("/") or not is_closed:
        return None
    is_unchosen = kind == "option" and "selected" not in tag[3]
    return _Element(kind, None if is_unchosen or kind in ("label", "button") else node, tag.start())


def _table(text: str, start: int, rows: list[tuple[int, list[_Cell]]], end: int, scope: Scope) -> Reading:
    under_header, beside_label = Node(), Node()
    header: list[str] = []
    for number, (row_start, cells) in enumerate(rows):
        if cells and (all(cell.is_heading for cell in cells) or not (number or cells[0].is_heading)):
            names = [cell.name for cell in cells]
            header = names if any(names[1:]) or not header else header  # pandas names its index below
        else:
            under_header.begin(row_start)
            for name, cell in zip(header, cells, strict=False):
                _add(under_header.child(name, row_start), cell, is_guess=False)
        if len(cells) == 2 and not cells[1].is_heading and not (header and rows[0][1][-1].is_heading):
            _add(
                beside_label.child(cells[0].name, row_start),
                cells[1],
                is_guess=not cells[0].is_heading or text[start + 1] == "d",
            )
    columns = [c for node in (under_header, beside_label) for c in node.columns(scope.above, scope.fields)]
    return Reading(
        start, end, _personal(columns), lead_in=repeating_head(text, start, [at for at, _ in rows])
    )


def _add(node: Node, cell: _Cell, *, is_guess: bool) -> None:
    for start, raw in cell.texts:
        node.add(raw, start, ENTITIES, is_guess=is_guess)


def _personal(columns: list[Column]) -> list[Column]:
    """The others are searched with the rest of the text."""
    return [column for column in columns if _may_be_personal(column.field)]


def _may_be_personal(field: Field) -> bool:
    return bool(field.type or field.is_role or field.lacks_owner)
