"""The last dump, kept until a definition changes, so that an idle round starts no pg_dump."""

from collections.abc import Collection
from threading import Lock

from gate_bus.postgres.connection import one
from gate_bus.sync.producer.schema.dump import SQL, Dump, dump
from gate_bus.sync.producer.snapshot import Snapshot


class DumpCache:
    def __init__(self) -> None:
        self._lock = Lock()
        self._last: tuple[object, Dump] | None = None

    def get(self, url: str, snapshot: Snapshot, synced: Collection[str]) -> Dump:
        moment = (snapshot.life, one(snapshot.connection, SQL["fingerprint"]), sorted(synced))
        with self._lock:
            if not self._last or self._last[0] != moment:
                self._last = (moment, dump(url, snapshot, synced))
            return self._last[1]
