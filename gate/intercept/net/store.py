"""The file behind the net's memory: hashes with a note each, a lifetime and a size cap."""

import os
import stat
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from gate.config.model import Config
from gate.errors import GateError
from gate.redact.placeholders import keyed_hash

if TYPE_CHECKING:
    from sqlite3 import Connection

FILE = "memory-1.sqlite"

_ROW_BYTES = 20  # without its note
_SLACK = 2  # a tree of random keys may be half empty
_KEPT_SHARE = 0.9  # of the cap, after a tidying, so that the next call need not tidy again
_TIDY_SECONDS = 3600
_LOCK_SECONDS = 10

_WEIGHT = f"{_SLACK} * ({_ROW_BYTES} + length(note))"
_SCHEMA = """
    PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS known (hash INTEGER PRIMARY KEY, note TEXT NOT NULL, seen INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS tidying (at INTEGER NOT NULL, used INTEGER NOT NULL)
"""
# A word that only starts a phrase has an empty note, and must not blank that of the same word as a value.
_ADD = """
    INSERT INTO known VALUES (?1, ?2, ?3)
    ON CONFLICT DO UPDATE SET note = CASE WHEN ?2 = '' AND seen > ?4 THEN note ELSE ?2 END, seen = ?3
"""
_KEEP_NEWEST = f"""
    DELETE FROM known WHERE hash IN (
        SELECT hash FROM (SELECT hash, sum({_WEIGHT}) OVER (ORDER BY seen DESC, hash) AS bytes FROM known)
        WHERE bytes > ?
    )
"""


def folders(config: Config) -> tuple[str, str]:
    """The usual one, and a spare for commands in a sandbox, which can write to /tmp but not to the home."""
    usual = os.path.expanduser("~/.local/state/gate")
    return usual, f"/tmp/gate-memory-{keyed_hash(config.pii.hash_salt, 'folder')(usual)}"


def weight(notes: Collection[str]) -> int:
    """The most bytes that entries with these notes take in the file."""
    return _SLACK * (_ROW_BYTES * len(notes) + sum(map(len, notes)))


class Store:
    def __init__(self, config: Config) -> None:
        self._usual, self._spare = folders(config)
        self._lifetime = config.net.memory_hours * 3600
        self._cap = config.net.memory_megabytes * 2**20
        self.room = int(self._cap * _KEPT_SHARE)

    def look_up(self, hashes: Collection[int]) -> Iterator[tuple[int, str]]:
        query = f"SELECT hash, note FROM known WHERE seen > ? AND hash IN ({','.join(map(str, hashes))})"
        for path in self._files():
            if os.path.exists(path) and os.path.getsize(path):
                with _opened(path) as database:
                    yield from database.execute(query, [time.time() - self._lifetime])

    def add(self, notes: Mapping[int, str]) -> None:
        if not self.writable_file:
            return
        now = int(time.time())
        rows = ((hash, notes[hash], now, now - self._lifetime) for hash in sorted(notes))
        with _opened(self.writable_file) as database:
            database.execute("BEGIN IMMEDIATE")
            self._make_room(database, weight(notes.values()), now)
            database.executemany(_ADD, rows)

    @cached_property
    def writable_file(self) -> str | None:
        """Only trying tells: a sandbox refuses what the permissions allow."""
        with suppress(OSError):
            os.makedirs(self._usual, 0o700, exist_ok=True)
        for path in self._files():
            with suppress(OSError):
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
                return path
        return None

    def _make_room(self, database: "Connection", wanted: int, now: int) -> None:
        """Tidying reads the whole file, so between times a running total stands in for its size."""
        tidied, used = database.execute("SELECT at, used FROM tidying").fetchone() or (0, 0)
        if now - tidied >= _TIDY_SECONDS or used + wanted > self._cap:
            database.execute("DELETE FROM known WHERE seen <= ?", [now - self._lifetime])
            tidied, (used,) = now, database.execute(f"SELECT total({_WEIGHT}) FROM known").fetchone()
            if used + wanted > self.room:
                used = max(self.room - wanted, 0)
                database.execute(_KEEP_NEWEST, [used])
        database.execute("DELETE FROM tidying")
        database.execute("INSERT INTO tidying VALUES (?, ?)", [tidied, used + wanted])

    def _files(self) -> Iterator[str]:
        """Anyone can make a folder in /tmp, so the spare counts only if it is this user's own."""
        yield os.path.join(self._usual, FILE)
        with suppress(OSError):
            if stat.S_ISDIR((found := os.lstat(self._spare)).st_mode) and found.st_uid == os.geteuid():
                yield os.path.join(self._spare, FILE)


@contextmanager
def _opened(path: str) -> Iterator["Connection"]:
    import sqlite3  # only now: many a call finds nothing and has nothing to look up

    try:
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS)) as database, database:
            database.executescript(_SCHEMA)
            yield database
    except sqlite3.Error as error:
        raise GateError(f"the net's memory cannot be used: {error}. Delete {path} if that lasts.") from None
