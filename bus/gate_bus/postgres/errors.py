"""Database errors as gate reports them: with the object and the way out, and never a cell or a password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg

from gate.errors import GateError, JobError

# By SQLSTATE, or by its class. The longest match counts.
REMEDIES = {
    "0A": "Skip the table, or change the object.",
    "22": "A value does not fit its type. Run 'gate policy check', and make the type alike at both ends.",
    "22021": "Some text is not valid in the database's encoding. Convert it to UTF-8, or skip the table.",
    "22P05": "Some text does not fit the database's encoding. Create the database with ENCODING UTF8.",
    "23": "Run 'gate policy check' to see if a mask is the cause, or make both ends' constraints alike.",
    "25006": "The server is read-only: a standby, or in the middle of a failover. Connect to the primary.",
    "40": "Try again. On a standby, turn on hot_standby_feedback.",
    "42501": "Grant that to the role.",
    "53": "Give the server more room, then try again.",
    "53200": "If the server's log says shared memory, raise max_locks_per_transaction and restart it.",
    "55P03": "Another session holds a lock. Try again when it has finished.",
    "57014": "Try again.",
}
SEE_LOG = "The server's log has the full message, which may quote data."
# A deadlock or conflict, a lock timeout, a cancelled query, a failover, a full disk, too many clients.
PASSING = ("40", "55P03", "57014", "25006", "53100", "53300")
# The connection's own failures, a shutdown, and the timeouts that end a session.
LOST = ("08", "57P", "25P03", "25P04")
# Postgres's own messages in these classes name objects. In others they may quote a cell.
QUOTABLE = ("0A", "25", "2B", "42501", "53", "54", "55", "57")


class Unreachable(GateError):
    """A server cannot be reached now. Trying again later may work."""


class Interrupted(JobError):
    """The job was cut short from outside. Trying again later may work."""


@contextmanager
def database_errors(place: str, failure: type[GateError] = JobError, remedy: str = "") -> Iterator[None]:
    """A `remedy` replaces the general one, unless the trouble is of a kind that passes."""
    try:
        yield
    except psycopg.Error as error:
        if _is_lost(error) or (error.sqlstate or "").startswith(PASSING):
            raise Interrupted(f"{place}: {describe(error)}") from None
        raise failure(f"{place}: {describe(error, remedy)}") from None


def describe(error: psycopg.Error, remedy: str = "") -> str:
    if _is_lost(error):
        return "the connection was lost. Check the server, then run the command again."
    found, state = error.diag, error.sqlstate or ""
    if state == "GT001":  # raised by gate's own functions, with fixed text
        return found.message_primary or ""
    cause = re.sub(r"(?<=.)(?=[A-Z])", " ", type(error).__name__).lower()
    if state.startswith(QUOTABLE) and found.message_primary and found.source_function != "exec_stmt_raise":
        cause = found.message_primary
    objects = {
        "table": found.table_name,
        "column": found.column_name,
        "type": found.datatype_name,
        "constraint": found.constraint_name,
    }
    details = [f"SQLSTATE {state}", *(f"{kind} {name}" for kind, name in objects.items() if name)]
    remedy = remedy or REMEDIES.get(state) or REMEDIES.get(state[:2], SEE_LOG)
    return f"{cause} ({', '.join(details)}). {remedy}"


def _is_lost(error: psycopg.Error) -> bool:
    return error.sqlstate.startswith(LOST) if error.sqlstate else isinstance(error, psycopg.OperationalError)
