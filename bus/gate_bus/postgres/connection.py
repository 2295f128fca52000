"""Connections that read and write values alike at every end."""

import errno
import logging
import os
import re
from contextlib import ExitStack
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from gate.errors import GateError
from gate_bus.postgres.errors import Unreachable, database_errors
from gate_bus.postgres.pooler import is_proxied, shares_sessions
from gate_sql import queries

Connection = psycopg.Connection[tuple[Any, ...]]

# Keepalives turn a peer that vanished into an error instead of an endless wait.
DEFAULTS = {"application_name": "gate", "connect_timeout": 10, "keepalives_idle": 30}
_POOLED = (
    "is behind a pooler in transaction mode, such as PgBouncer's, where gate's session settings would reach "
    "other clients. Connect to Postgres directly, or through a pool in session mode."
)

# psycopg logs the text of errors that it meets while cleaning up, and Python would print that.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


def connect(url: str, place: str) -> Connection:
    """An autocommit connection to the source, target or bus, as `place` says."""
    options: dict[str, Any] = {**DEFAULTS, **_parse(url, place), "client_encoding": "UTF8"}
    with ExitStack() as on_failure, database_errors(place):
        connection = on_failure.enter_context(_open(options, place))
        if is_proxied(connection):
            with _open(options, place) as other:
                if shares_sessions(connection, other):
                    raise GateError(f"the {place} {_POOLED}")
        connection.execute(queries("session")["settings"])
        on_failure.pop_all()
    return connection


def one(connection: Connection, query: Any, params: Any = None) -> Any:
    """The first cell of the first row, or None."""
    row = connection.execute(query, params).fetchone()
    return row[0] if row else None


def _open(options: dict[str, Any], place: str) -> Connection:
    try:
        return psycopg.connect(autocommit=True, **options)
    except psycopg.Error as error:
        reason = str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        if reason == os.strerror(errno.ENOENT):
            reason = "no server is listening on that socket"
        raise Unreachable(f"cannot connect to the {place}: {reason}. Check --{place}.") from None


def _parse(url: str, place: str) -> dict[str, Any]:
    advice = f"--{place} is not a libpq URL or conninfo, such as postgresql://user:password@host/database."
    try:
        options = conninfo_to_dict(url)
    except psycopg.Error:
        raise GateError(advice) from None  # libpq's own message quotes the text, password included
    # A bare @ or / in a password moves the rest of it into fields that error messages show.
    host, port, database = (str(options.get(name, "")) for name in ("host", "port", "dbname"))
    if "@" in host[1:] or ("@" in database and "@" in url) or not re.fullmatch(r"[\d,]*", port):
        raise GateError(f"{advice} In a password, write @ as %40 and / as %2F.")
    return options
