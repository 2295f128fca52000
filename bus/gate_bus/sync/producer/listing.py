"""The hashes that a consumer was last sent for a table, each with its row. It may ask for no other rows."""

from collections.abc import Iterable, Iterator, Sequence

from gate_bus.sync.producer.subset.addresses import BATCH, Address, Store


class Listing:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._name = store.new_table("(hash INTEGER, address BLOB)")
        self.entity: str | None = None

    def start(self, entity: str) -> None:
        self.entity = entity
        self._store.read(f"DROP INDEX IF EXISTS {self._name}_hashes")
        self._store.read(f"DELETE FROM {self._name}")

    def add(self, rows: Iterable[tuple[int, Address]]) -> None:
        self._store.write(f"INSERT INTO {self._name} VALUES (?, ?)", rows)

    def addresses(self, hashes: Sequence[int]) -> Iterator[list[Address]]:
        # Most listings only serve deletes, so the index waits until it is needed.
        self._store.read(f"CREATE INDEX IF NOT EXISTS {self._name}_hashes ON {self._name} (hash)")
        wanted = f"hash IN ({', '.join(map(str, hashes))})"
        query = (
            f"SELECT rowid, address FROM {self._name} WHERE {wanted} AND +rowid > ? ORDER BY +rowid LIMIT ?"
        )
        last = 0
        while rows := self._store.read(query, last, BATCH):
            yield [address for _, address in rows]
            last = rows[-1][0]
