"""Passes a tool's output on as it is, but only once the line's edge has been told what is in it."""

import os
import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from gate.config.model import Config
from gate.errors import GateError
from gate.intercept import pipes
from gate.intercept.edge import channel
from gate.intercept.edge.lesson import Lesson, distinct_words
from gate.intercept.recording import Recording, changed_lines
from gate.redact.placeholders import Placeholders
from gate.redact.redactor import Redactor

if TYPE_CHECKING:
    from gate.intercept.net.memory import Memory

# These keep an edge under about 200 MiB. Past the first, it shows only words that are known to be harmless.
MAX_VALUES = 200_000
MAX_CLEAR_WORDS = 300_000
MAX_LINE_CHARACTERS = 8 * 1024 * 1024


def passes(role: channel.Role, descriptor: int) -> bool:
    """Whether what is written there goes to a program or to a file that may hold it, and not to the edge."""
    if pipes.is_file(descriptor):
        return role.to_file
    return not os.isatty(descriptor) and not channel.leads_to_edge(role.edge, descriptor)


def carry_encoded(source: int, target: int, notes: int) -> None:
    for text in pipes.whole_lines(source):
        channel.send(notes, tuple(Lesson("encoded", [("encoded", text.split("\n"))])))
        pipes.write_text(target, [text])


class Tap:
    """For one of a tool's two streams."""

    def __init__(self, role: channel.Role, notes: int, config: Config, memory: "Memory | None") -> None:
        self._role, self._notes, self._memory = role, notes, memory
        self._placeholders = Placeholders(config.pii)
        self._found: deque[tuple[str, Sequence[str]]] = deque()
        self._values: set[str] = set()
        self._clear: set[str] = set()
        self._line_characters = 0
        self._is_in_our_header = False

    def on_found(self, type: str, values: Sequence[str]) -> None:
        self._found.append((type, values))
        if self._memory:
            self._memory.remember(type, values)

    def carry(
        self, source: int, target: int, redactor: Redactor, *, are_rows: bool, has_our_header: bool
    ) -> None:
        """The redactor's text is only learnt from. What goes on is every byte that the tool wrote."""
        recording, is_all_told = Recording(source), False
        self._is_in_our_header = has_our_header
        with suppress(GateError):  # a limit of the redactor's is no reason to cut a backup short
            for raw, redacted in recording.judged(redactor, are_rows=are_rows):
                raw = self._without_our_header(raw)
                self._teach(raw, redacted)
                pipes.write_text(target, [raw])
                if self._has_learnt_all_it_can:
                    break
            else:
                is_all_told = True
        if not is_all_told:
            self._send(Lesson(self._role.shape, is_partial=True))
            if self._role.to_file:
                self.warn(["part of this output was not read, so the net will know that only by its look"])
        pipes.write_text(target, [self._without_our_header(recording.unjudged())])
        while data := pipes.burst(source):
            pipes.write(target, data)

    def warn(self, warnings: Sequence[str]) -> None:
        """The tool's stderr may be part of the pipe, so the edge says it."""
        self._send(Lesson(self._role.shape, warnings=list(warnings)))

    @property
    def _has_learnt_all_it_can(self) -> bool:
        return len(self._values) >= MAX_VALUES and (not self._memory or self._memory.is_full)

    def _without_our_header(self, raw: str) -> str:
        """gate has asked the tool for a header, and the line's other commands expect none."""
        if not self._is_in_our_header:
            return raw
        _, *rows = re.split("[\n\0]", raw, maxsplit=1)
        self._is_in_our_header = not rows
        return "".join(rows)

    def _teach(self, raw: str, redacted: str) -> None:
        lines = changed_lines(raw, redacted)
        if self._memory and self._role.to_file:
            self._memory.remember_lines(lines)
        if self._role.shape == "counted" or self._line_characters > MAX_LINE_CHARACTERS:
            lines = {}
        self._line_characters += sum(map(len, lines))
        values, clear = self._new_values(), self._new_clear_words(redacted)
        self._send(Lesson(self._role.shape, values, lines, clear, is_partial=len(self._values) >= MAX_VALUES))

    def _new_values(self) -> list[tuple[str, list[str]]]:
        values = []
        for type, found in pipes.emptied(self._found):
            if len(self._values) < MAX_VALUES and (new := set(found) - self._values):
                self._values |= new
                values.append((type, list(new)))
        return values

    def _new_clear_words(self, redacted: str) -> set[str]:
        if len(self._clear) >= MAX_CLEAR_WORDS:
            return set()
        new = distinct_words(self._placeholders.blank_out(redacted)) - self._clear
        self._clear |= new
        return new

    def _send(self, lesson: Lesson) -> None:
        channel.send(self._notes, tuple(lesson))
