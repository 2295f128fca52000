"""Passes a tool's output on as it is, but only once the line's edge has been told what is in it."""

import codecs
import os
import re
from collections import deque
from collections.abc import Sequence
from select import select
from typing import TYPE_CHECKING

from gate.config.model import Config
from gate.find.blocks import Incoming
from gate.intercept import pipes
from gate.intercept.edge import channel
from gate.intercept.edge.lesson import Lesson, distinct_words
from gate.redact.placeholders import Placeholders
from gate.redact.redactor import Redactor

if TYPE_CHECKING:
    from gate.intercept.net.memory import Memory

# These keep an edge under about 200 MiB. Past the first, it shows only words that are known to be harmless.
MAX_VALUES = 200_000
MAX_CLEAR_WORDS = 300_000
MAX_TWIN_CHARACTERS = 8 * 1024 * 1024

_NOT_TEXT = re.compile("[\udc80-\udcff]")


def passes(role: channel.Role, descriptor: int) -> bool:
    """Whether what is written there goes to a program or to a file that may hold it, and not to the edge."""
    if pipes.is_file(descriptor):
        return role.to_file
    return not os.isatty(descriptor) and not channel.leads_to_edge(role.edge, descriptor)


def carry_encoded(source: int, target: int, notes: int) -> None:
    for text in pipes.whole_lines(source):
        channel.send(notes, tuple(Lesson("encoded", [("encoded", text.split("\n"))], {}, set(), [])))
        pipes.write_text(target, [text])


class Tap:
    """For one of a tool's two streams."""

    def __init__(self, role: channel.Role, notes: int, config: Config, memory: "Memory | None") -> None:
        self._role, self._notes, self._memory = role, notes, memory
        self._placeholders = Placeholders(config.pii)
        self._found: deque[tuple[str, Sequence[str]]] = deque()
        self._values: set[str] = set()
        self._clear: set[str] = set()
        self._twin_characters = 0

    def on_found(self, type: str, values: Sequence[str]) -> None:
        self._found.append((type, values))
        if self._memory:
            self._memory.remember(type, values)

    def carry(
        self, source: int, target: int, redactor: Redactor, *, are_rows: bool, has_our_header: bool
    ) -> None:
        """The redactor's text is only learnt from. What goes on is the bytes that it has judged."""
        unjudged = _Unjudged(source)
        stream = redactor.stream(Incoming(read=unjudged.read), are_rows=are_rows)
        for redacted in stream.redacted():
            raw = unjudged.take(stream.judged)
            if has_our_header:
                _, line_end, raw = raw.partition("\n")
                has_our_header = not line_end
            self._teach(raw, redacted)
            pipes.write_text(target, [raw])
        if not has_our_header:
            pipes.write_text(target, [unjudged.take_the_rest()])
        while data := pipes.burst(source):  # an archive or an image
            pipes.write(target, data)

    def warn(self, warnings: Sequence[str]) -> None:
        """The tool's stderr may be part of the pipe, so the edge says it."""
        channel.send(self._notes, tuple(Lesson(self._role.shape, [], {}, set(), list(warnings))))

    def _teach(self, raw: str, redacted: str) -> None:
        values, is_partial = [], False
        for type, found in pipes.emptied(self._found):
            if len(self._values) >= MAX_VALUES:
                is_partial = True
            elif new := set(found) - self._values:
                self._values |= new
                values.append((type, list(new)))
        clear: set[str] = set()
        if len(self._clear) < MAX_CLEAR_WORDS:
            clear = distinct_words(self._placeholders.blank_out(redacted)) - self._clear
            self._clear |= clear
        twins = _twins(raw, redacted)
        if self._memory and self._role.to_file:
            self._memory.remember_lines(twins)
        if self._role.shape == "counted" or self._twin_characters > MAX_TWIN_CHARACTERS:
            twins = {}
        self._twin_characters += sum(map(len, twins))
        channel.send(self._notes, tuple(Lesson(self._role.shape, values, twins, clear, [], is_partial)))


class _Unjudged:
    """Reads for a redactor, and keeps what it has read until that is asked for."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        self._pieces: deque[str] = deque()
        self._taken = 0

    def read(self, wait: float | None) -> str | None:
        while select([self._descriptor], [], [], wait)[0]:
            data = pipes.burst(self._descriptor)
            self._pieces.append(text := self._decode(data, not data))
            if "\0" in text and _NOT_TEXT.search(text):
                return ""
            if text or not data:
                return text.replace("\0", "\n")  # as `psql -0` ends its rows
        return None

    def take(self, end: int) -> str:
        """All that is left of the first `end` characters."""
        taken = []
        while self._taken < end:
            piece, wanted = self._pieces.popleft(), end - self._taken
            if len(piece) > wanted:
                self._pieces.appendleft(piece[wanted:])
            taken.append(piece[:wanted])
            self._taken += len(taken[-1])
        return "".join(taken)

    def take_the_rest(self) -> str:
        return "".join(pipes.emptied(self._pieces)) + self._decode(b"", True)


def _twins(raw: str, redacted: str) -> dict[str, str]:
    lines, twins = raw.split("\n"), redacted.split("\n")
    if len(lines) != len(twins):  # a value of several lines has become one
        return {}
    return {line: twin for line, twin in zip(lines, twins, strict=True) if line != twin}
