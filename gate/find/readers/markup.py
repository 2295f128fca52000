"""XML elements, and HTML's tables, forms and definition lists."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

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
_CONTEXT = 2048  # characters of an open element that are seen again after a cut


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


class _Table(NamedTuple):
    start: int
    rows: list[tuple[int, list[_Cell]]]  # each with its start


def read(text: str, scope: Scope) -> Iterator[Reading]:
    tags = list(re.finditer(_TAG, text, re.DOTALL))
    yield from (_table(text, table, end, scope) for table, end in _tables(tags, len(text)))
    root = Node()
    stack = [_Element("", root, 0)]
    for tag in tags:
        if tag[1]:
            name = tag[2].lower()
            depth = next((at for at in range(len(stack) - 1, 0, -1) if stack[at].tag == name), len(stack))
            del stack[depth:]
        elif (element := _element(tag, stack, text)) and len(stack) < _DEEPEST:
            stack.append(element)
        if (after := _text_after(tag)).raw and (node := stack[-1].node) and node is not root:
            node.add(after.raw, after.start, ENTITIES)
    yield Reading(0, len(text), _personal(root.columns(scope.above, scope.fields)))
    opening = "".join(f"<{element.tag}>" for element in stack[1:] if element.tag not in _LAYOUT)

    def lead_in(cut: int) -> str:
        return opening + text[text.rfind("\n", 0, max(0, cut - _CONTEXT)) + 1 : cut]

    if opening and not any(element.tag in ("table", "dl", "tr") for element in stack):
        yield Reading(stack[1].start, len(text), [], lead_in=lead_in)


def _text_after(tag: re.Match[str]) -> _Text:
    part = 4 if tag[4] is not None else 5
    return _Text(tag.start(part), tag[part].rstrip())


def _tables(tags: list[re.Match[str]], end: int) -> Iterator[tuple[_Table, int]]:
    """The tables and definition lists, each with its end."""
    tables: list[_Table] = []  # those that are open
    for tag in tags:
        opened = "" if tag[1] else tag[2].lower()
        if opened in ("table", "dl") or (opened == "tr" and not tables):  # sqlite prints the rows alone
            tables.append(_Table(tag.start(), []))
        elif tables and tag[2].lower() in ("table", "dl"):
            yield tables.pop(), tag.end()
        rows = tables[-1].rows if tables else []
        if opened in ("tr", "dt"):
            rows.append((tag.start(), []))
        if opened in ("td", "th", "dt", "dd") and rows:
            rows[-1][1].append(_Cell(opened in ("th", "dt"), []))
        if rows and (cells := rows[-1][1]) and (after := _text_after(tag)).raw:
            cells[-1].texts.append(after)
    yield from ((table, end) for table in tables)


def _element(tag: re.Match[str], stack: list[_Element], text: str) -> _Element | None:
    """The element that a tag opens, if it can have content. An input's value is taken on the way."""
    kind, above = tag[2].lower(), next(element.node for element in reversed(stack) if element.node)
    attributes = {found[1].lower(): found for found in re.finditer(_ATTRIBUTE, tag[3])}
    said = {key: found[found.lastindex or 0] for key, found in attributes.items()}
    in_django_admin = re.findall(r"\bfield-(\w+)", said.get("class", ""))
    label = said.get("itemprop") or "".join(in_django_admin[:1])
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


def _table(text: str, table: _Table, end: int, scope: Scope) -> Reading:
    start, rows = table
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
    return [column for column in columns if column.field.may_be_personal]
