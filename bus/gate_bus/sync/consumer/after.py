"""`--after`: the user's own SQL, run at the end of each round's transaction."""

from pathlib import Path
from typing import NamedTuple

import psycopg
from psycopg import sql

from gate.errors import GateError, JobError
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import PASSING, describe

# Inside a block, a COMMIT in the file is an error. Sent as it is, it would commit a round that may yet fail.
_BLOCK = "BEGIN EXECUTE current_setting('gate.after'); END"


class Script(NamedTuple):
    path: str
    text: str

    @classmethod
    def read(cls, path: str) -> "Script":
        try:
            text = Path(path).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise GateError(f"{path}: the SQL must be UTF-8 text. Save it as UTF-8.")
        return cls(path, text)

    def run(self, connection: Connection) -> None:
        try:
            connection.execute("SELECT set_config('gate.after', %s, true)", [self.text])
            connection.execute(sql.SQL("DO {}").format(_BLOCK))
            connection.execute("SET CONSTRAINTS ALL IMMEDIATE")
        except psycopg.Error as error:
            if isinstance(error, psycopg.OperationalError) or (error.sqlstate or "").startswith(PASSING):
                raise
            raise JobError(f"{self._place(error)}: {_cause(error)} The target is unchanged.") from None

    def _place(self, error: psycopg.Error) -> str:
        if error.diag.internal_query != self.text or not error.diag.internal_position:
            return self.path
        line = self.text.count("\n", 0, int(error.diag.internal_position)) + 1
        return f"{self.path}:{line}"


def _cause(error: psycopg.Error) -> str:
    if "transaction commands" in (error.diag.message_primary or ""):
        return "it runs inside the round's transaction. Remove its BEGIN and COMMIT."
    if isinstance(error, psycopg.errors.UniqueViolation):
        name = error.diag.constraint_name
        return f"it runs in every round, and {name} refuses a row. Add ON CONFLICT DO NOTHING."
    # Such a message quotes the user's own statement, and no row.
    return (
        f"{error.diag.message_primary}." if isinstance(error, psycopg.ProgrammingError) else describe(error)
    )
