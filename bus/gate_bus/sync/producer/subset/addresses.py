"""Sets of rows, by where Postgres stores them. They are kept on disk, so memory does not grow with them.

An address is a row's `tableoid` and `ctid`. It holds no value, and is good for as long as the snapshot
that saw the row.
"""

import sqlite3
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby
from typing import Any, NamedTuple

from gate.errors import JobError
from gate.mask.schema import Column

Address = bytes
ADDRESS_COLUMNS = (Column("tableoid", "oid", "oid"), Column("ctid", "tid", "tid"))
ADDRESS_SQL = "pg_catalog.oidsend(tableoid) || pg_catalog.tidsend(ctid)"
_FIELDS = struct.Struct(">IIH")  # the relation, the block, and the line in the block

# Rows in one statement. A reference without an index costs a scan of its table for each batch.
BATCH = 50_000


class Store:
    """A temporary SQLite file. It has no name, so it is gone when it is closed or the process dies."""

    def __init__(self) -> None:
        # Pages are read ahead by a thread, but never by two at once.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._numbers = count()
        self.read("PRAGMA journal_mode = OFF")

    def new_table(self, definition: str) -> str:
        name = f"t{next(self._numbers)}"
        self.read(f"CREATE TABLE {name} {definition}")
        return name

    def read(self, query: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.OperationalError as error:
            raise _no_room(error) from None

    def write(self, statement: str, rows: Iterable[Sequence[object]]) -> int:
        """Runs once for each of `rows`, and gives the number of rows that changed."""
        try:
            return self._database.executemany(statement, rows).rowcount
        except sqlite3.OperationalError as error:
            raise _no_room(error) from None

    def close(self) -> None:
        self._database.close()


class RowSet:
    """Rows of one table. It remembers the order in which they came, so it is also a queue of work."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._name = store.new_table("(turn INTEGER PRIMARY KEY, address BLOB UNIQUE)")
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, addresses: Iterable[Address]) -> int:
        """How many were new."""
        addresses = sorted(addresses)  # the index is then written a page at a time
        added = self._store.write(f"INSERT OR IGNORE INTO {self._name} (address) VALUES (?)", zip(addresses))
        self._size += added
        return added

    def __contains__(self, address: Address) -> bool:
        return bool(self._size and self._store.read(f"SELECT 1 FROM {self._name} WHERE address = ?", address))

    def after(self, done: int) -> list[Address]:
        """The next batch, for work that has dealt with the first `done` rows to come."""
        query = f"SELECT address FROM {self._name} WHERE turn > ? ORDER BY turn LIMIT ?"
        return [address for (address,) in self._store.read(query, done, BATCH)]

    def batches(self) -> Iterator[list[Address]]:
        """All rows, in the order in which Postgres stores them."""
        query, last = f"SELECT address FROM {self._name} WHERE address > ? ORDER BY address LIMIT ?", b""
        while batch := [address for (address,) in self._store.read(query, last, BATCH)]:
            yield batch
            last = batch[-1]


class Stretch(NamedTuple):
    """Rows of one table or partition."""

    relation: int
    tids: str  # as the text of a tid[]


def stretches(addresses: Iterable[Address]) -> Iterator[Stretch]:
    """One for each run of addresses in the same relation."""
    for relation, run in groupby(map(_FIELDS.unpack, addresses), lambda fields: fields[0]):
        yield Stretch(relation, "{" + ",".join([f'"({block},{line})"' for _, block, line in run]) + "}")


def _no_room(error: sqlite3.Error) -> JobError:
    return JobError(
        f"the producer cannot keep the subset in a temporary file: {error}. "
        "Point TMPDIR at a folder with room."
    )
