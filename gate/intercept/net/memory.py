"""Remembers what gate has found, as keyed hashes, so that it is known again in a later result."""

import os
import re
import sqlite3
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import islice
from threading import Lock

from gate.config.model import Config
from gate.errors import GateError
from gate.find.known import terms
from gate.intercept.net.reserved import is_reserved
from gate.redact.placeholders import Placeholders, keyed_hash

FILE = "memory-1.sqlite"
MAX_AT_ONCE = 20_000  # entries from a result that an agent is waiting for

_BYTES_AN_ENTRY = 100  # with the room that the tree leaves free
_BATCH = 50_000
_SHORTEST_LINE = 5  # characters; a shorter one, such as a lone age, is in much other output too
_LONGEST_NOTE = 60  # characters; a line with more spans than that holds is known by its words alone
_LOCK_SECONDS = 10
_SCHEMA = """
    PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS known (hash INTEGER PRIMARY KEY, type TEXT NOT NULL, seen INTEGER NOT NULL)
"""
# A word that only starts a phrase has no type, and must not blank that of the same word as a value.
_ADD = """
    INSERT INTO known VALUES (?1, ?2, ?3)
    ON CONFLICT DO UPDATE SET type = iif(?2 = '' AND seen > ?4, type, ?2), seen = ?3
"""
_DROP_OLDEST = "DELETE FROM known WHERE hash IN (SELECT hash FROM known ORDER BY seen LIMIT ?)"

Span = tuple[int, int, str]


def folders(config: Config) -> list[str]:
    """The usual one, and a spare for commands in a sandbox, which can write to /tmp but not to the home."""
    usual = os.path.expanduser("~/.local/state/gate")
    return [usual, f"/tmp/gate-memory-{keyed_hash(config.pii.hash_salt, 'folder')(usual)}"]


class Memory:
    """`limit` is the most entries that this process adds."""

    def __init__(self, config: Config, limit: int | None = None) -> None:
        self._folders, self._placeholders = folders(config), Placeholders(config.pii)
        self._hash = keyed_hash(config.pii.hash_salt, "memory")
        self._lifetime = config.net.memory_hours * 3600
        self._capacity = config.net.memory_megabytes * 2**20 // _BYTES_AN_ENTRY
        self._room = min(limit or self._capacity, self._capacity)
        self._unsaved: dict[str, str] = {}
        self._answers: dict[str, str | None] = {}
        self._lock = Lock()

    @property
    def is_full(self) -> bool:
        return self._room <= 0

    def remember(self, type: str, values: Sequence[str]) -> None:
        if self.is_full:
            return
        if type == "email":  # any other address is known by its look
            self._add({f"@{value.lower()}": type for value in values if is_reserved(value)})
        self._add(terms(type, values))

    def remember_lines(self, twins: Mapping[str, str]) -> None:
        """Where the values stand in each line of an export. A salary under an alias has no other sign."""
        if self.is_full:
            return
        notes = (
            (line, self._note(line, twin)) for line, twin in twins.items() if len(line) >= _SHORTEST_LINE
        )
        self._add({f"\n{line.rstrip()}": note for line, note in notes if 0 < len(note) <= _LONGEST_NOTE})

    def recall(self, asked: Collection[str]) -> dict[str, str]:
        if hashes := {self._key(term): term for term in asked if term not in self._answers}:
            self._answers |= dict.fromkeys(hashes.values())
            for key, type in self._look_up(hashes):
                self._answers[hashes[key]] = type or self._answers[hashes[key]] or ""
        return {term: found for term in asked if (found := self._answers[term]) is not None}

    def knows_address(self, address: str) -> bool:
        return bool(self.recall([f"@{address.lower()}"]))

    def spans(self, lines: Iterable[str]) -> dict[str, list[Span]]:
        asked = {line: f"\n{line.rstrip()}" for line in lines if len(line) >= _SHORTEST_LINE}
        notes = self.recall(asked.values())
        return {line: _spans(notes[term]) for line, term in asked.items() if term in notes}

    def save(self) -> None:
        with self._lock:
            unsaved, self._unsaved = self._unsaved, {}
            if not unsaved or not self.writable_file:
                return
            now = int(time.time())
            expired = now - self._lifetime
            rows = sorted((self._key(term), type, now, expired) for term, type in unsaved.items())
            with _opened(self.writable_file) as database:
                self._make_room(database, len(rows), now)
                database.executemany(_ADD, rows)

    @cached_property
    def writable_file(self) -> str | None:
        """Only trying tells: a sandbox refuses what the permissions allow."""
        with suppress(OSError):
            os.makedirs(self._folders[0], 0o700, exist_ok=True)
        for path in self._files():
            with suppress(OSError):
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
                return path
        return None

    def _add(self, entries: Mapping[str, str]) -> None:
        with self._lock:
            before = len(self._unsaved)
            new = ((term, type) for term, type in entries.items() if type or term not in self._unsaved)
            self._unsaved.update(islice(new, self._room))
            self._room -= len(self._unsaved) - before
        if len(self._unsaved) >= _BATCH:
            self.save()

    def _make_room(self, database: sqlite3.Connection, wanted: int, now: int) -> None:
        # Each of these reads the whole file, so neither is done on every call.
        if database.execute("PRAGMA user_version").fetchone()[0] != (hour := now // 3600):
            database.execute("DELETE FROM known WHERE seen <= ?", [now - self._lifetime])
            database.execute(f"PRAGMA user_version = {hour}")
        # No entry takes under a quarter of its allowance.
        if os.path.getsize(self.writable_file or "") * 4 // _BYTES_AN_ENTRY + wanted > self._capacity:
            excess = database.execute("SELECT count(*) FROM known").fetchone()[0] + wanted - self._capacity
            if excess > 0:
                database.execute(_DROP_OLDEST, [excess + self._capacity // 10])

    def _look_up(self, keys: Collection[int]) -> Iterator[tuple[int, str]]:
        query = f"SELECT hash, type FROM known WHERE seen > ? AND hash IN ({','.join(map(str, keys))})"
        for path in filter(os.path.exists, self._files()):
            with _opened(path) as database:
                yield from database.execute(query, [time.time() - self._lifetime])

    def _files(self) -> Iterator[str]:
        """Anyone can make a folder in /tmp, so the spare counts only if it is this user's own."""
        usual, spare = self._folders
        yield os.path.join(usual, FILE)
        with suppress(OSError):
            if stat.S_ISDIR((found := os.lstat(spare)).st_mode) and found.st_uid == os.geteuid():
                yield os.path.join(spare, FILE)

    def _key(self, term: str) -> int:
        return int(self._hash(term), 16) >> 1

    def _note(self, line: str, twin: str) -> str:
        """The spans of `line` that `twin` has placeholders for, as "3-16name 17-34email"."""
        kept = [piece.strip() for piece in self._placeholders.split(twin)]
        spans, start = [], line.find(kept[0]) + len(kept[0])
        for at, type in enumerate(self._placeholders.types_in(twin), 1):
            is_last = at == len(kept) - 1
            end = line.rfind(kept[at]) if is_last else line.find(kept[at] or " ", start + 1)
            if end < start:
                return ""
            spans.append(f"{start}-{end}{type}")
            start = end + len(kept[at])
        return " ".join(spans)


def _spans(note: str) -> list[Span]:
    return [(int(start), int(end), type) for start, end, type in re.findall(r"(\d+)-(\d+)(\S+)", note)]


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS)) as database, database:
            database.executescript(_SCHEMA)
            yield database
    except sqlite3.Error as error:
        raise GateError(f"the net's memory cannot be used: {error}. Delete {path} if that lasts.") from None
