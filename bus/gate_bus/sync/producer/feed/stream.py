"""A temporary slot's output, by Postgres's streaming replication protocol. The slot ends with the session."""

import secrets
import selectors
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from psycopg import OperationalError, errors, pq, sql
from psycopg.conninfo import make_conninfo

from gate_bus.postgres.connection import Connection, connect
from gate_sql import queries

SQL = queries("feed")
_DATA = struct.Struct(">cQQq")  # w, this output's place in the log, the log's end, the clock; then the output
_KEEPALIVE = struct.Struct(">cQq?")  # k, how far the log is decoded, the clock, whether to answer at once
_STATUS = struct.Struct(">cQQQq?")  # r, how far it is received, flushed and applied, the clock, and the same


class Piece(NamedTuple):
    line: bytes  # empty if only the place has moved
    place: int  # every commit that ends at or before this place in the log has now come
    wants_answer: bool = False


class Stream:
    def __init__(self, connection: Connection, slot: str) -> None:
        self.connection, self._link, self._slot = connection, connection.pgconn, slot

    def start(self) -> None:
        result = self._link.exec_(SQL["start"].format(self._slot).encode())
        if result.status != pq.ExecStatus.COPY_BOTH:
            raise errors.error_from_result(result)

    def next(self) -> Piece | None:
        """None if nothing has arrived."""
        size, data = self._link.get_copy_data(1)
        if not size:
            self._link.consume_input()
            size, data = self._link.get_copy_data(1)
        if size < 0:
            result = self._link.get_result()
            raise errors.error_from_result(result) if result and result.error_message else OperationalError()
        if not size:
            return None
        if data[0] == ord("k"):
            _, place, _, wants_answer = _KEEPALIVE.unpack(data)
            return Piece(b"", place, wants_answer)
        line = bytes(data[_DATA.size :])
        return Piece(line, _DATA.unpack_from(data)[1] if line.startswith(b"COMMIT") else 0)

    def wait(self, seconds: float) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._link.socket, selectors.EVENT_READ)
            selector.select(seconds)

    def confirm(self, place: int) -> None:
        """Let the server recycle its log up to here, and ask how far it has decoded."""
        self._link.put_copy_data(_STATUS.pack(b"r", place, place, place, 0, True))
        self._link.flush()


@contextmanager
def open_stream(url: str, patience: float) -> Iterator[Stream]:
    """Making the slot waits for the transactions that are writing."""
    slot = f"gate_feed_{secrets.token_hex(8)}"
    url = make_conninfo(url, replication="database", application_name="gate_feed")
    connection = connect(url, "source")
    try:
        connection.execute(sql.SQL(SQL["settings"]).format(ms=str(int(patience * 1000))))
        connection.execute(SQL["create"].format(slot))
        yield Stream(connection, slot)
    finally:
        connection.close()
