"""Telling a pooler that lends a session for one transaction from one that lends it for good."""

import selectors
from typing import Any

import psycopg

# A pool that lends its last-used session shows at once, and one that rotates them in the second turn.
TURNS = 10
PATIENCE = 5  # seconds


def is_proxied(connection: psycopg.Connection[Any]) -> bool:
    """A pooler greets its client with a process id that it made up."""
    return _backend(connection) != connection.info.backend_pid


def shares_sessions(one: psycopg.Connection[Any], other: psycopg.Connection[Any]) -> bool:
    """Whether either client changes its backend between statements, or both get the same."""
    ours, theirs = {_backend(one)}, set()
    for _ in range(TURNS):
        if not (backend := _backend_if_free(other)):
            break  # the pool is used up, so the first client has kept its session
        theirs.add(backend)
        ours.add(_backend(one))
    return len(ours | {_backend(one)}) > 1 or len(theirs) > 1 or ours == theirs


def _backend(connection: psycopg.Connection[Any]) -> int:
    [(pid,)] = connection.execute("SELECT pg_backend_pid()", prepare=False)
    return int(pid)


def _backend_if_free(connection: psycopg.Connection[Any]) -> int | None:
    link = connection.pgconn
    link.send_query(b"SELECT pg_backend_pid()")
    link.flush()
    with selectors.DefaultSelector() as selector:
        selector.register(link.socket, selectors.EVENT_READ)
        while link.is_busy():
            if not selector.select(PATIENCE):
                connection.close()
                return None
            link.consume_input()
    result, *_ = iter(link.get_result, None)
    return int(result.get_value(0, 0) or 0) if result.ntuples else None
