"""Finds values in free text by the name beside them: `key: value`, `key=value`, YAML blocks and XML tags."""

import re
from collections.abc import Iterator

from gate.detect.names import about_people, is_full_name, is_role
from gate.redact.cells import Cells
from gate.redact.fields import TEXT, Field

_SEPARATOR = re.compile(r"[:=](?<![:=<>!][:=])(?<!\d\d:)(?![:=]|//)>?[ \t]*")
# Matched against the reversed text before a separator, so that it costs nothing where there is none.
_KEY_REVERSED = re.compile(r"""[ \t]*(?:\*\*|["']\\*|\])?([\w.'-]*[^\W\d](?: [\w.'-]+){0,4})""")
_QUOTED = r"""(\\*["'])((?>(?:(?!\1)[^\\\n]|(?!\1)\\.|\1(?=\w)|''|"")*))"""
_TO_NEXT_PAIR = r"(?>(?:(?![,;|] *[\"']?[A-Za-z_][\w -]{0,30}[\"']?(?:: |=)|[ &][\w.-]+=)[^\r\n])*)"
_IN_URL = r"[^\s&#\"']*+"
_TAG = r"""<([\w:.-]++)(?:[^<>]*? name="([^"<>]*+)")?[^<>]*+>"""
_CLASS = r"(?:<(?=\w+ )|(?=\w+\())([A-Z]\w*).\w+[=:]"  # User(id=1 and <User id: 1
_BEFORE_ADDRESS = r"(?<=[^\s<]) <[^\s<>@]+@"  # Ann Lee <ann@example.com>
_CAPITALISED = r"[^\W\da-z_][\w.'-]*"
_DISPLAY_NAME = (
    rf"""(?<=")[^"]+(?="\Z)|(?<![\w.'-])(?:{_CAPITALISED},? (?:[dv]\w\w? )*){{0,3}}{_CAPITALISED}\Z"""
)
_NAME = Field("a name before an email address", "name")
_BLOCK_STARTS = ("", "|", ">", "|-", ">-")  # YAML's value is then on the lines below
_UNRULY = ("address", "auth_token", "password")  # these may hold what looks like another pair
_SELF_EVIDENT = ("email", "phone", "ssn", "credit_card", "ip", "iban")

Span = tuple[int, int, Field]


class Pairs:
    """Keeps, from one stretch of text to the next, the indented blocks that are still open."""

    def __init__(self, cells: Cells, field: Field = TEXT) -> None:
        self._cells, self._field = cells, field
        self._open: list[tuple[int, Field]] = []  # indent, field
        self._people = False

    def spans(self, text: str) -> Iterator[Span]:
        """The values of personal fields, in no order and perhaps overlapping."""
        visible = self._cells.placeholders.blank_out(text)
        pairs = [(key, sign) for sign in _SEPARATOR.finditer(visible) if (key := _key(visible, sign.start()))]
        names = {key[0] for key, _ in pairs}
        self._people = self._people or about_people(names)
        if "name" in names and not self._people:
            self._people = any(map(is_role, re.findall(_CLASS, text)))
        if " <" in text and "@" in text:
            yield from _display_names(text)
        if "</" in text:
            yield from self._in_tags(text)
        line_end, done, above = 0, 0, self._field
        for (name, start, indent), sign in pairs:
            if start < done:
                continue
            if start >= line_end:
                yield from self._in_blocks(text, line_end, text.rfind("\n", line_end, start) + 1)
                line_end = text.find("\n", start) + 1 or len(text)
                lead = text[text.rfind("\n", 0, start) + 1 : start]
                self.close(len(lead) - len(lead.lstrip(" \t-")) if indent is None else indent)
                above = self.above()
            field = self._cells.fields.named(name, above, people=self._people)
            is_bare = line_end - sign.end() < 5 and text[sign.end() : line_end].strip() in _BLOCK_STARTS
            if indent is not None and (is_bare or field.type) and sign[0].startswith(":"):
                self._open.append((indent, field))
            if field.type and not is_bare:
                begin, done = self._value(text, start, sign, field, whole_line=indent is not None)
                yield begin, done, field
            elif field.is_role and not is_bare and not text[sign.end() : sign.end() + 2].islower():
                begin, end = self._value(text, start, sign, field, whole_line=False)
                if is_full_name(text[begin:end]):
                    yield begin, end, field._replace(type="name")
        yield from self._in_blocks(text, line_end, len(text))

    def above(self) -> Field:
        return self._open[-1][1] if self._open else self._field

    def field_before(self, text: str) -> Field:
        """The field of what comes next, if the text ends in `key:` or `key=`."""
        head = text[-100:].rstrip(" \t")
        key = _key(head, len(head) - 1) if head.endswith((":", "=")) else None
        return self._cells.fields.named(key[0], self.above()) if key else self.above()

    def close(self, indent: int) -> None:
        while self._open and self._open[-1][0] >= indent:
            self._open.pop()

    def _in_blocks(self, text: str, start: int, end: int) -> Iterator[Span]:
        """Lines without a key: the items and further lines of an open block."""
        if not self._open or start >= end:
            return
        for line in re.compile(r"(?m)^([ \t]*(?:- )?)(\S[^\r\n]*)").finditer(text, start, end):
            self.close(len(line[1]))
            if not self._open:
                return
            if self.above().type and line[2].strip("{}[](), "):
                yield *line.span(2), self.above()

    def _value(
        self, text: str, key: int, sign: re.Match[str], field: Field, whole_line: bool
    ) -> tuple[int, int]:
        start = sign.end()
        if quoted := re.compile(_QUOTED).match(text, start):
            return quoted.span(2)
        if whole_line and field.type in _UNRULY and sign[0].startswith(":"):
            return start, start + len(text[start : text.find("\n", start) + 1 or None].rstrip())
        found = re.compile(_IN_URL if text[key - 1 : key] in ("?", "&") else _TO_NEXT_PAIR).match(text, start)
        value = found[0].rstrip(" \t,;") if found else ""
        if field.type in _SELF_EVIDENT and " " in value:  # the rest of a sentence is not part of an address
            matches = self._cells.detector.find(self._cells.placeholders.blank_out(value), field.name)
            first = value.split(" ")[0].rstrip(".,;")
            end = matches[0].end if matches and matches[0].start == 0 else 0
            end = len(first) if self._cells.placeholders.is_one(first) else end
            if end and not re.search(r"[\d@<]", value[end:]):
                return start, start + end
        return start, start + len(value)

    def _in_tags(self, text: str) -> Iterator[Span]:
        stack: list[tuple[str, Field]] = []
        for tag in re.finditer(rf"(?:</([\w:.-]++)>|{_TAG})\s*+(<!\[CDATA\[.*?\]\]>|[^<]*+)", text):
            if tag[1] and any(name == tag[1] for name, _ in stack):
                while stack.pop()[0] != tag[1]:
                    pass
            elif tag[2] and not text.endswith("/>", 0, text.index(">", tag.start()) + 1):
                above = stack[-1][1] if stack else self._field
                name = tag[3] or tag[2].rpartition(":")[2]
                stack = [*stack[-32:], (tag[2], self._cells.fields.named(name, above, people=self._people))]
            if stack and stack[-1][1].type and tag[4] and f"</{stack[-1][0]}>" in text:
                yield tag.start(4), tag.start(4) + len(tag[4].rstrip()), stack[-1][1]


def _display_names(text: str) -> Iterator[Span]:
    for address in re.finditer(_BEFORE_ADDRESS, text):
        start = max(address.start() - 80, text.rfind("\n", 0, address.start()) + 1)
        if name := re.compile(_DISPLAY_NAME).search(text, start, address.start()):
            yield *name.span(), _NAME


def _key(text: str, end: int) -> tuple[str, int, int | None] | None:
    """The name that ends at `end`, where it starts, and its indent if it is the first thing on its line."""
    before = text[max(0, end - 100) : end].rpartition("\n")[2]
    found = _KEY_REVERSED.match(before[::-1])
    if not found:
        return None
    name, start = found[1][::-1], end - found.end()
    lead = before[: -found.end()]
    if name.startswith("- "):
        name, start, lead = name[2:], start + 2, lead + "- "
    if not lead.strip(" \t-*<>\"'\ufeff") and (" " not in name or text[end] == ":"):
        return name, start, len(lead.rstrip("\"'"))
    last = " ".join(name.split(" ")[-2 if text[end] == ":" else -1 :])
    return last, start + len(name) - len(last), None
