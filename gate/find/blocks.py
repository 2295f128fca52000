"""Cuts text that may still be arriving into blocks of whole records, and judges each.

No reader keeps a state. Each block is read with a lead-in before it, such as its table's header, and so is
read as it would have been in one piece.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gate.errors import GateError
from gate.find.engine import Engine
from gate.find.finding import Group
from gate.find.reading import Reading

MAX_HELD = 512 * 1024 * 1024  # characters of one line, cell or string
BLOCK = 1024 * 1024  # judged at a time: large enough to spread fixed costs, small enough to keep memory flat
PAUSE = 0.05  # seconds of quiet after which what has come is judged
PATIENCE = 20  # reads, after which a trickle is judged although it never pauses
CONTEXT = 4096  # characters of plain text that are seen on either side of a cut
HEADER_LINES = 6  # a boxed header has up to this many, with its rules and types
MAX_HEADER = 256 * 1024  # characters in those lines

# Takes the seconds to wait, or None for as long as it takes. Gives "" at the end and None on a timeout.
Read = Callable[[float | None], str | None]


class Incoming:
    """A text that is all there, or one that `read` gives piece by piece."""

    def __init__(self, text: str = "", read: Read | None = None) -> None:
        self._text, self._at, self._read = text, 0, read

    @property
    def is_all_there(self) -> bool:
        return self._read is None

    @property
    def ended(self) -> bool:
        return self.is_all_there and self._at >= len(self._text)

    def take(self, size: int) -> str:
        """About `size` characters, or those that come before a pause."""
        if self._at >= len(self._text):
            self.peek(size, None)
        # Only a whole text can be read through its colours.
        end = self._at + size if self._at or "\x1b" not in self._text else len(self._text)
        taken, self._at = self._text[self._at : end], end
        return taken

    def peek(self, size: int, wait: float | None) -> str:
        """What has come and is not yet taken. It waits `wait` seconds for more."""
        pieces = [self._text[self._at :]]
        length = len(pieces[0])
        while (
            self._read and length < size and (piece := self._read(PAUSE if pieces[1:] else wait)) is not None
        ):
            self._read = self._read if piece else None
            pieces.append(piece)
            length += len(piece)
            if len(pieces) > PATIENCE and "\n" in piece:
                break
        self._text, self._at = "".join(pieces), 0
        return self._text


class Block(NamedTuple):
    """`text[start:end]` is settled. Before it stands its lead-in, and after it what must wait."""

    text: str
    start: int
    end: int
    findings: list[Group]
    is_one_object: bool = False  # it and all before it are parts of one JSON object
    is_open: bool = False  # it stops inside a record or a document


def blocks(engine: Engine, incoming: Incoming, *, is_result: bool) -> Iterator[Block]:
    lead_in, held, is_one_object, is_open = "", "", True, True
    while not incoming.ended:
        held += incoming.take(max(BLOCK, len(held)))
        if len(held) > MAX_HELD:
            raise GateError(f"output withheld: one line or value is longer than {MAX_HELD >> 20} MiB")
        text, scope = lead_in + held, engine.scope(is_result=is_result, is_last=incoming.ended)
        if not scope.is_last and "\n" not in held and len(held) < BLOCK:
            continue
        if scope.is_last and not lead_in and "\x1b" in text:
            yield Block(text, 0, len(text), engine.find(text, scope))
            return
        readings = engine.read(text, scope) if scope.is_last or _has_long_last_line(text) else []
        if not scope.is_last and not _ends_in_document(text, readings):
            text = text[: max(text.rfind("\n") + 1, len(lead_in))]
            readings = engine.read(text, scope)
        cut = len(text) if scope.is_last else _cut(text, readings, is_full=len(held) >= BLOCK)
        if cut <= len(lead_in):
            continue
        inside = (group.between(len(lead_in), cut) for group in engine.judge(text, readings, scope))
        findings = [group for group in inside if group.starts]
        if re.compile(r"\S").search(text, len(lead_in), cut):
            is_one_object = is_one_object and is_open and _is_one_object(text, cut, readings)
            is_open = any(reading.is_waiting for reading in readings)
        yield Block(text, len(lead_in), cut, findings, is_one_object, is_open)
        lead_in, held = _lead_in(text, readings, cut), held[cut - len(lead_in) :]


def _has_long_last_line(text: str) -> bool:
    return len(text) - text.rfind("\n") > BLOCK // 2


def _ends_in_document(text: str, readings: Sequence[Reading]) -> bool:
    """Only a document can be cut in the middle of a line."""
    last_line = text.rfind("\n") + 1
    return any(r.is_waiting and r.is_sure and r.end > last_line for r in readings)


def _cut(text: str, readings: Sequence[Reading], *, is_full: bool) -> int:
    """How much of the text is settled."""
    cut = min((reading.end for reading in readings if reading.is_waiting), default=len(text))
    if not is_full:
        return cut
    claimed = max((r.end for r in readings if r.is_complete or r.is_sure), default=0)
    return min(cut, max(claimed, text.rfind("\n", 0, len(text) - CONTEXT) + 1) or cut)


def _lead_in(text: str, readings: Sequence[Reading], cut: int) -> str:
    near = [r for r in readings if r.lead_in and r.start < cut <= r.end + CONTEXT]
    # Of those that go on past the cut the outermost counts, and otherwise the last one that ended.
    if (best := max(near, key=lambda r: (min(r.end, cut), -r.start), default=None)) and best.lead_in:
        return best.lead_in(cut)
    claimed = max((r.end for r in readings if r.is_sure and r.end <= cut), default=0)
    start = max(claimed, _context_start(text, cut))
    return _outline(text, start) + text[start:cut]


def _context_start(text: str, cut: int) -> int:
    """Where the lines start that are seen again. However wide a table is, all of its header is among them."""
    start, lines = cut, 0
    while start:
        above, lines = text.rfind("\n", 0, start - 1) + 1, lines + 1
        if cut - above > (MAX_HEADER if lines <= HEADER_LINES else CONTEXT):
            break
        start = above
    return start


def _outline(text: str, start: int) -> str:
    """The lines above `start` that its line is indented under."""
    lines: list[str] = []
    indent = len(re.compile(r"[ -]*").match(text, start)[0])  # type: ignore[index]
    for line in reversed(text[:start].split("\n")) if indent else ():
        own = len(line) - len(line.lstrip(" -"))
        if own < indent and line.rstrip().endswith((":", "|", ">", "-")):
            lines.insert(0, line[-CONTEXT:] + "\n")
            if not (indent := own):
                break
    return "".join(lines)


def _is_one_object(text: str, cut: int, readings: Sequence[Reading]) -> bool:
    return any(
        reading.is_one_object and not (text[: reading.start] + text[reading.end : cut]).strip("\ufeff \t\r\n")
        for reading in readings[:1]
    )
