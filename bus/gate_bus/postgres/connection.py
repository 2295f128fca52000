"""Connections, and database errors that quote neither a cell nor a password."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from gate.errors import GateError, JobError
from gate_sql import queries

Connection = psycopg.Connection[tuple[Any, ...]]

# Keepalives turn a peer that vanished into an error instead of an endless wait.
DEFAULTS = {"application_name": "gate", "connect_timeout": 10, "keepalives_idle": 30}
REMEDIES = {
    "22021": ". Some text is not valid in the database's encoding. Convert it to UTF-8, or skip the table.",
    "22P05": ". Some text does not fit the database's encoding. Create the database with ENCODING UTF8.",
    "23514": ". If a mask is the cause, 'gate policy check' may name it.",
}

# psycopg logs the text of errors that it meets while cleaning up, and Python would print that.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


class Unreachable(GateError):
    """A server cannot be reached now. Trying again later may work."""


class Interrupted(JobError):
    """The job was cut short from outside. Trying again later may work."""


def connect(url: str, place: str) -> Connection:
    """An autocommit connection to the source, target or bus, as `place` says."""
    options: dict[str, Any] = {**DEFAULTS, **_parse(url, place), "client_encoding": "UTF8"}
    try:
        connection = psycopg.connect(autocommit=True, **options)
    except psycopg.Error as error:
        reason = str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        raise Unreachable(f"cannot connect to the {place}: {reason}. Check --{place}.") from None
    with database_errors(place):
        connection.execute(queries("session")["settings"])
    return connection


@contextmanager
def database_errors(place: str, failure: type[GateError] = JobError) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        # Class 40 is a deadlock or a standby's conflict with recovery; 55P03 is a lock timeout.
        passing = _lost(error) or (error.sqlstate or "").startswith(("40", "55P03"))
        raise (Interrupted if passing else failure)(f"{place}: {describe(error)}") from None


def describe(error: psycopg.Error) -> str:
    """Postgres quotes cells in its messages, so only the SQLSTATE and object names are passed on."""
    if _lost(error):
        return "the connection was lost. Check the server, then run the command again."
    found = error.diag
    if found.sqlstate == "GT001":  # raised by gate's own functions, with fixed text
        return found.message_primary or ""
    objects = {
        "table": found.table_name,
        "column": found.column_name,
        "type": found.datatype_name,
        "constraint": found.constraint_name,
    }
    cause = re.sub(r"(?<=.)(?=[A-Z])", " ", type(error).__name__).lower()
    details = [f"SQLSTATE {error.sqlstate}", *(f"{kind} {name}" for kind, name in objects.items() if name)]
    return f"{cause} ({', '.join(details)}){REMEDIES.get(error.sqlstate or '', '')}"


def one(connection: Connection, query: Any, params: Any = None) -> Any:
    """The first cell of the first row, or None."""
    row = connection.execute(query, params).fetchone()
    return row[0] if row else None


def _lost(error: psycopg.Error) -> bool:
    return isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(("08", "57P"))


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
