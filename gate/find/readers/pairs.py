"""A value with its name beside it: `key: value`, `key=value`, YAML, a query string or an object's repr."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gate.detect.names import is_persons_id, is_role
from gate.find.fields import Field
from gate.find.readers.code import is_code
from gate.find.reading import MAX_DOUBT, Column, Reading, Scope
from gate.find.records import Node, may_explain
from gate.find.spellings import JSON_STRING, PLAIN, Spelling

SIGNS = (":", "=", " <")

_SEPARATOR = re.compile(r"[:=](?<![:=<>!][:=])(?<!\d\d:)(?![:=]|//)>?[ \t]*")
# Matched against the reversed text before a separator, so that it costs nothing where there is none.
_KEY_REVERSED = re.compile(r"""[ \t]*(?:\*\*|\]?["'`]\\*|\])?([\w.'-]*[^\W\d](?: [\w.'-]+){0,4})""")
_QUOTED = r"""[bu]?(\\*["'])((?>(?:(?!\1)[^\\\n]|(?!\1)\\.|\1(?=\w)|''|"")*))"""
_IN_VALUE = r"(?![,;|] *[\"':]?[A-Za-z_][\w -]{0,30}[\"']?(?:: | ?=)|[ &][\w.-]+=|</?\w+/?>| #)[^\r\n\0]"
# A long value also ends at any label, or each pair of a line without commas would be read to its end.
_TO_NEXT_PAIR = rf"(?>(?:{_IN_VALUE}){{0,200}}(?:(?! \w+: ){_IN_VALUE})*)"
_IN_URL = r"[^\s&#\"'<>]*+"
_CLASS = r"(?:<(?=[\w.]+ )|(?=[\w.]+ ?[({\[]))(?:\w+\.)*([A-Z]\w*) ?.:?\w+[=:]"  # User(id=1 and <User id: 1
_REPR = r"<([A-Z]\w+): (?!\w+ object \()([^<>\n]+)>"  # Django's <Customer: Ann Lee>
_BEFORE_ADDRESS = r"(?<=[^\s<]) <[^\s<>@]+@"  # Ann Lee <ann@example.com>
_CAPITALISED = r"[^\W\da-z_][\w.'-]*"
_DISPLAY_NAME = (
    rf"""(?<=")[^"]+(?="\Z)|(?<![\w.'-])(?:{_CAPITALISED},? (?:[dv]\w\w? )*){{0,3}}{_CAPITALISED}\Z"""
)
_SENDER = Field("a sender", "name")
_STATEMENT = r"(?:if|elif|else|while|for|with|def|class|case|except|return|lambda|try|not|and|or)\b"
_BLOCK_SCALARS = ("|", ">", "|-", ">-", "|+", ">+")  # YAML's value is then on the lines below
_UNRULY = ("address", "auth_token", "password")  # these may hold what looks like another pair
_ONE_WORD = {"email": r"\S+@[\w.-]*\w", "ip": r"[\da-fA-F.:]*\w"}  # the rest of a sentence is no part of one
_NUMBER = r"[+(]?\d[\d ().+/-]*\d(?= [a-z]{2}[^\d@]*$|[,.;] [^\d@]*$)"
_STRANGERS = 3  # lines of other text that end a record
_DEEPEST = 64


class _Key(NamedTuple):
    name: str
    start: int
    indent: int | None  # if it is the first thing on its line


class _Block(NamedTuple):
    """A key whose value is the lines indented under it."""

    indent: int
    node: Node
    field: Field
    is_text: bool = False


def read(text: str, scope: Scope) -> Iterator[Reading]:
    if " <" in text and "@" in text:
        yield from _display_names(text)
    for shown in re.finditer(_REPR, text) if ">" in text else ():
        if is_role(shown[1]):
            column = Column(Field(shown[1], "name"), [shown[2]], [shown.start(2)])
            yield Reading(*shown.span(), [column])
    yield from _Records(text, scope).readings()


def key_before(text: str, at: int) -> str:
    """The name of what starts here, if `key:` or `key=` stands before it."""
    head = text[max(0, at - 100) : at].rstrip(" \t>")
    key = _key(head, len(head) - 1) if head.endswith((":", "=")) else None
    return key.name if key else ""


class _Records:
    """Lines that start with a pair make one record together. Any other line with pairs is one alone."""

    def __init__(self, text: str, scope: Scope) -> None:
        self._text, self._scope = text, scope
        self._roots: list[tuple[int, Node, Field]] = []
        self._open: list[_Block] = []
        self._end = 0  # of the last line that had a pair
        self._record_end = 0  # of the last line that started with one

    def readings(self) -> Iterator[Reading]:
        text, scope = self._text, self._scope
        line_start, block, done = 0, None, 0
        for sign in _SEPARATOR.finditer(text):
            if sign.start() < done or not (key := _key(text, sign.start())):
                continue
            if key.start >= self._end:
                line_start = text.rfind("\n", self._end, key.start) + 1 or self._end
                self._take_lines(self._end, line_start)
                self._end = text.find("\n", key.start) + 1 or len(text)
                block = self._block_of(key, line_start)
            assert block is not None
            done = self._take_pair(block, key, sign, line_start)
        self._take_lines(self._end, len(text))
        last = self._open[0].node if self._open and not text[self._record_end :].strip(" ") else None
        for start, node, above in self._roots:
            columns = node.columns(above, scope.fields)
            is_in_doubt = node is last and any(column.field.lacks_owner for column in columns)
            if is_in_doubt and not scope.is_last and len(text) - start < MAX_DOUBT:
                yield Reading(start, start, [], is_waiting=True)
            if columns := [column for column in columns if column.field.may_be_personal]:
                yield Reading(start, start, columns)

    def _block_of(self, key: _Key, line_start: int) -> _Block:
        """The record that the pairs of this line belong to."""
        text, above = self._text, self._scope.above
        lead = text[line_start : min(key.start, line_start + 200)]
        indent = len(lead) - len(lead.lstrip(" \t-")) if key.indent is None else key.indent
        self._close(indent)
        if self._open[1:] and self._open[-1].is_text:
            self._take_lines(line_start, self._end)
        if key.indent is None or (self._open[1:] and self._open[-1].is_text):
            shown = re.findall(_CLASS, text[line_start : self._end]) if re.search(r"[(<{\[]", lead) else []
            kind = next(filter(is_role, shown), "")
            return self._new_root(line_start, self._scope.fields.named(kind, above) if kind else above)
        if not self._open or (
            not self._open[1:] and text.count("\n", self._record_end, line_start) > _STRANGERS
        ):
            self._open = [self._new_root(line_start, above)]
        self._record_end = self._end
        if "-" in lead:  # the next item of a list
            self._open[-1].node.begin(key.start)
        return self._open[-1]

    def _new_root(self, start: int, above: Field) -> _Block:
        self._roots.append((start, Node(), above))
        return _Block(-1, self._roots[-1][1], above)

    def _close(self, indent: int) -> None:
        while self._open and self._open[-1].indent >= indent:
            self._open.pop()

    def _take_pair(self, block: _Block, key: _Key, sign: re.Match[str], line_start: int) -> int:
        """Gives the offset up to which no other pair can start."""
        text = self._text
        field = self._scope.fields.named(key.name, block.field, True)
        rest = text[sign.end() : self._end].strip() if self._end - sign.end() < 6 else "value"
        if key.indent is not None and sign[0][0] == ":" and (not rest or rest in _BLOCK_SCALARS):
            if not re.match(_STATEMENT, key.name) and self._open and len(self._open) < _DEEPEST:
                own = self._scope.fields.named(key.name, block.field)
                self._open.append(
                    _Block(key.indent, block.node.child(key.name, key.start), own, bool(rest and own.type))
                )
            return 0
        if not (field.type or field.is_role or may_explain(key.name) or is_persons_id(key.name)):
            return 0
        if text[key.start - 2 : key.start] in (" .", "\t.") and text.startswith(" = ", sign.start() - 1):
            return 0  # a member of a struct in C
        start, end, spelling = _value(text, key, sign, field)
        is_bare = start == sign.end()
        if text.startswith("~~~~", start) or not (
            is_bare and is_code(text, line_start, key.start, sign, end)
        ):
            node = block.node.child(key.name, key.start)
            if start < end and not text.startswith("~~~~", start):
                is_firm = not is_bare and sign[0][0] == ":" and text[sign.start() - 1] == '"'
                node.add(text[start:end], start, spelling, is_guess=not is_firm)
            if field.type == "address" and key.indent is not None and self._open and sign[0][0] == ":":
                self._open.append(_Block(key.indent, node, field))  # its further lines may follow
            return end if field.type and not field.lacks_owner and not is_bare else 0
        return 0

    def _take_lines(self, start: int, end: int) -> None:
        """Lines without a key: the items and further lines of an open block."""
        if not self._open[1:] or start >= end:
            return
        for line in re.compile(r"(?m)^([ \t]*(?:- )?)([^\s\0][^\r\n]*)").finditer(self._text, start, end):
            self._close(len(line[1]))
            if not self._open[1:]:
                return
            self._record_end = line.end() + 1
            block, value = self._open[-1], line[2].rstrip()
            if (
                block.is_text
                or "-" in line[1]
                or (block.field.type in ("address", "name") and not re.search(r"[=(){};]", value))
            ):
                is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
                body = value[1:-1] if is_quoted else value
                block.node.add(body, line.start(2) + is_quoted, is_guess=not block.is_text)


def _value(text: str, key: _Key, sign: re.Match[str], field: Field) -> tuple[int, int, Spelling]:
    start = sign.end()
    if quoted := re.compile(_QUOTED).match(text, start):
        return *quoted.span(2), JSON_STRING if quoted[1] == '"' and "\\" in quoted[2] else PLAIN
    if key.indent is not None and field.type in _UNRULY and sign[0].startswith(":"):
        return start, start + len(re.compile(r"[^\r\n\0]*").match(text, start)[0].rstrip()), PLAIN  # type: ignore[index]
    found = re.compile(_IN_URL if text[key.start - 1 : key.start] in ("?", "&") else _TO_NEXT_PAIR).match(
        text, start
    )
    value = found[0].rstrip(" \t,;") if found else ""
    for opener, closer in ("()", "{}", "[]", "<>", '""') if key.indent is None else ():
        if closer in value and opener not in value[: value.index(closer)]:  # it ends with what it stands in
            value = value[: value.index(closer)].rstrip()
    if " " in value and field.type and (own := re.match(_ONE_WORD.get(field.type, _NUMBER), value)):
        is_number = field.type in ("phone", "ssn", "credit_card", "dob")
        if (field.type in _ONE_WORD and not re.search(r"[\d@<]", value[own.end() :])) or is_number:
            value = own[0]
    return start, start + len(value), PLAIN


def _display_names(text: str) -> Iterator[Reading]:
    for address in re.finditer(_BEFORE_ADDRESS, text):
        start = max(address.start() - 80, text.rfind("\n", max(0, address.start() - 80), address.start()) + 1)
        if name := re.compile(_DISPLAY_NAME).search(text, start, address.start()):
            column = Column(_SENDER, [name[0]], [name.start()], is_guess=True)
            yield Reading(*name.span(), [column])


def _key(text: str, end: int) -> _Key | None:
    """The name that ends at `end`."""
    before = text[max(0, end - 100) : end].rpartition("\n")[2]
    found = _KEY_REVERSED.match(before[::-1])
    if not found:
        return None
    name, start = found[1][::-1], end - found.end()
    lead = before[: -found.end()]
    if name.startswith("- "):
        name, start, lead = name[2:], start + 2, lead + "- "
    if not lead.strip(" \t-*<>\"'\ufeff") and (" " not in name or text[end] == ":") and len(before) < 100:
        return _Key(name, start, len(lead.rstrip("\"'")))
    last = " ".join(name.split(" ")[-2 if text[end] == ":" else -1 :])
    return _Key(last, start + len(name) - len(last), None)
