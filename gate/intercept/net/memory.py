"""Remembers what gate has found, as keyed hashes, so that it is known again in a later result.

Three kinds of term are hashed. The words and numbers of a value have its type as their note, and so has a
reserved address, after an `@`. A whole line of an export, after a line break, has where its values stand.
"""

import re
from _thread import allocate_lock  # threading's own Lock, without the time that it takes to load
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from gate.config.model import Config
from gate.find.known import terms
from gate.intercept.net.reserved import is_reserved
from gate.intercept.net.store import Store, weight
from gate.redact.placeholders import Placeholders, keyed_hash

_AWAITED_BYTES = 2**20  # added from a result that an agent is waiting for
_BATCH = 50_000  # entries
_SHORTEST_LINE = 5  # characters; a shorter one, such as a lone age, is in much other output too
_MOST_SPANS = 100  # a line with more is a document, whose keys say what its values are
_ANY_LINE = "\n"  # a term that is there while any line is


class Span(NamedTuple):
    start: int
    end: int
    type: str


class Memory:
    """An export may fill it. Any other output adds only what is quick to add."""

    def __init__(self, config: Config, *, for_export: bool = False) -> None:
        self._store, self._placeholders = Store(config), Placeholders(config.pii)
        self._digits = keyed_hash(config.pii.hash_salt, "memory")
        self._room = self._store.room if for_export else min(self._store.room, _AWAITED_BYTES)
        self._unsaved: dict[str, str] = {}
        self._answers: dict[str, str | None] = {}
        self._lock = allocate_lock()  # a command's two streams share it
        self.is_full = False

    @property
    def is_writable(self) -> bool:
        return self._store.writable_file is not None

    @property
    def has_exports(self) -> bool:
        return bool(self.recall([_ANY_LINE]))

    def remember(self, type: str, values: Sequence[str]) -> None:
        if self.is_full:
            return
        if type == "email":  # any other address is known by its look
            self._add({f"@{value.lower()}": type for value in values if is_reserved(value)})
        self._add(terms(type, values))

    def remember_lines(self, redacted_lines: Mapping[str, str]) -> None:
        """A salary under an alias has no other sign than its place in its line."""
        if self.is_full:
            return
        notes = {
            _line_term(line): " ".join(f"{start}-{end}{type}" for start, end, type in spans)
            for line, redacted in redacted_lines.items()
            if len(line) >= _SHORTEST_LINE and 0 < len(spans := self._spans(line, redacted)) <= _MOST_SPANS
        }
        self._add({_ANY_LINE: "line", **notes} if notes else {})

    def recall(self, asked: Collection[str]) -> dict[str, str]:
        if new := {self._hash(term): term for term in asked if term not in self._answers}:
            self._answers |= dict.fromkeys(new.values())
            for hash, note in self._store.look_up(new):
                self._answers[new[hash]] = note or self._answers[new[hash]] or ""
        return {term: answer for term in asked if (answer := self._answers[term]) is not None}

    def knows_address(self, address: str) -> bool:
        return bool(self.recall([f"@{address.lower()}"]))

    def exported(self, lines: Iterable[str]) -> dict[str, list[Span]]:
        """Those of the lines that a guarded tool has written to a file, with the spans of their values."""
        if not self.has_exports:
            return {}
        asked = {line: _line_term(line) for line in lines if len(line.rstrip()) >= _SHORTEST_LINE}
        notes = self.recall(asked.values())
        return {line: _parsed(notes[term]) for line, term in asked.items() if term in notes}

    def save(self) -> None:
        with self._lock:
            unsaved, self._unsaved = self._unsaved, {}
            if unsaved:
                self._store.add({self._hash(term): note for term, note in unsaved.items()})

    def _add(self, entries: Mapping[str, str]) -> None:
        with self._lock:
            for term, note in entries.items():
                self._room -= 0 if term in self._unsaved else weight([note])
                if self._room < 0:
                    self.is_full = True
                    break
                self._unsaved[term] = note or self._unsaved.get(term, "")
        if len(self._unsaved) >= _BATCH:
            self.save()

    def _hash(self, term: str) -> int:
        return int(self._digits(term), 16) >> 1  # SQLite's integers have a sign

    def _spans(self, line: str, redacted: str) -> list[Span]:
        """Where `line` has what `redacted` has placeholders for. Empty if the two cannot be lined up."""
        first, *kept = (piece.strip(" ") for piece in self._placeholders.split(redacted))
        if first not in line:
            return []
        spans, start = [], line.index(first) + len(first)
        for count, (type, after) in enumerate(
            zip(self._placeholders.types_in(redacted), kept, strict=True), 1
        ):
            end = line.rfind(after) if count == len(kept) else line.find(after or " ", start + 1)
            if end < start:
                return []
            spans.append(Span(start, end, type))
            start = end + len(after)
        return spans


def _line_term(line: str) -> str:
    return f"\n{line.rstrip()}"


def _parsed(note: str) -> list[Span]:
    return [Span(int(start), int(end), type) for start, end, type in re.findall(r"(\d+)-(\d+)(\S+)", note)]
