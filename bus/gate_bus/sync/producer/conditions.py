"""A policy's SQL conditions, tried on the source. A problem quotes neither a cell nor the condition."""

from collections.abc import Sequence

import psycopg
from psycopg import RawServerCursor, sql

from gate_bus.postgres.catalog import passing_locks
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import database_errors

# By SQLSTATE, or by its class.
CAUSES = {
    "22": "meets a value that it cannot work with, in itself or in a row. Check its casts and divisions.",
    "25006": "calls a function that writes, and gate only reads. Remove the call.",
    "42501": "reads something that the producer's role may not. Grant SELECT on it.",
    "42601": "is not valid SQL. Write one expression, as it would follow WHERE.",
    "42703": "names a column that does not exist. Text takes single quotes, and a mixed-case name double.",
    "42804": "is not true or false. Write a comparison.",
    "42883": "uses a function or an operator that does not fit its types. Check them, or add a cast.",
    "42P01": "names a table that does not exist. Write it with its schema.",
}


def condition_problem(
    connection: Connection, condition: str, pieces: Sequence[sql.Composable], every_row: bool
) -> str | None:
    """`pieces` are a table's, for FROM. The problem continues a sentence that begins with the condition."""
    # Within brackets of two kinds, only a whole expression parses: not "a) OR (b", nor "a LIMIT 5".
    template = sql.SQL("SELECT count(ARRAY[{0}\n]) FROM {1} WHERE ({0}\n) AND {2}")
    for piece in pieces if every_row else pieces[:1]:
        if error := failure(connection, template.format(sql.SQL(condition), piece, every_row)):
            return _explain(error, condition)
    return None


def failure(connection: Connection, query: sql.Composed) -> psycopg.Error | None:
    with database_errors("source"):
        try:
            with passing_locks(connection), RawServerCursor(connection, "gate_trial") as cursor:
                cursor.execute(query).fetchall()
        except psycopg.OperationalError:  # the server's trouble, not the policy's
            raise
        except psycopg.Error as error:
            return error
    return None


def _explain(error: psycopg.Error, condition: str) -> str:
    """Postgres's own message may quote a cell, or a value in the condition, and a consumer may read this."""
    state = error.sqlstate or ""
    cause = CAUSES.get(state) or CAUSES.get(state[:2]) or "cannot be worked out. Try it in psql."
    if state == "42703" and (hint := error.diag.message_hint or "").startswith("Perhaps you meant"):
        cause = f"names a column that does not exist. {hint}"
    if condition.rstrip().endswith(";") or condition.lower().split()[0] == "where":
        cause = "must be only what follows WHERE. Leave out that word, and the semicolon."
    return f"{cause} (SQLSTATE {state})"
