"""The bus, as the audit reads it and leaves its verdicts there."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress

import psycopg
from psycopg.types.json import Jsonb

from gate.errors import GateError
from gate_bus.mailbox import open_bus
from gate_bus.postgres import migrate
from gate_bus.postgres.connection import Connection, one
from gate_bus.postgres.errors import database_errors
from gate_bus.upkeep import KEEPS_VERDICTS
from gate_bus.verify.judge import Judge
from gate_bus.verify.raw_rows import SQL
from gate_bus.verify.report import RemovedLeaks, Report
from gate_bus.verify.workers import TASK_BYTES

REVISION = 3  # raise it when the audit learns to see more, so that what it passed before is read again
EVERY_ID = range(-(2**63), 2**63 - 1)


class Wire:
    def __init__(self, connection: Connection, url: str, report: Report) -> None:
        self._connection, self._url, self._report = connection, url, report
        with database_errors("bus", GateError):
            connection.execute("SELECT mq.require('auditor')")  # any other role sees only a part
            self._keeps_verdicts = migrate.version(connection, "mq") >= KEEPS_VERDICTS
            [(report.pruned, report.last_pruned)] = connection.execute(SQL["pruned"])
            if self._keeps_verdicts:
                report.removed_leaks = [
                    RemovedLeaks(*row) for row in connection.execute(SQL["removed_leaks"])
                ]
        # What a message was passed by. Without a policy, it is the start of every other mark.
        self._mark = f"{REVISION}:{report.policy_digest or ''}"

    def sizes(self, ids: range, skip_passed: bool) -> dict[int, int]:
        """Of the messages to read."""
        if skip_passed and not self._keeps_verdicts:
            raise GateError(
                "this bus does not know which audit passed what. As its owner, run 'gate bus init'."
            )
        query = SQL["sizes_and_marks" if skip_passed else "sizes"]
        with database_errors("bus", GateError):
            rows = self._connection.execute(query, [ids.start, ids.stop]).fetchall()
        sizes = {message: size for message, size, mark in rows if not (mark or "").startswith(self._mark)}
        self._report.skipped = len(rows) - len(sizes)
        return sizes

    def tasks(self, sizes: dict[int, int]) -> list[tuple[str, list[int]]]:
        groups, total = defaultdict(list), 0
        for message, size in sizes.items():
            groups[total // TASK_BYTES].append(message)
            total += size
        return [(self._url, ids) for ids in groups.values()]

    def record(self, read: Iterable[int]) -> None:
        flagged = defaultdict(list)
        for finding in self._report.findings:
            if finding.where == "bus":
                flagged[finding.message].append(f"{finding.place} ({finding.type})")
        passed = [message for message in read if message not in flagged]
        with database_errors("bus", GateError), suppress(psycopg.errors.ReadOnlySqlTransaction):
            if self._keeps_verdicts:
                with_source = self._report.policy_digest is not None
                one(
                    self._connection,
                    SQL["record_verdicts"],
                    [passed, Jsonb(flagged), self._mark, with_source],
                )
            else:
                one(self._connection, SQL["record"], [passed, list(flagged)])
            self._report.recorded = True


def read_messages(judge: Judge, url: str, ids: Sequence[int]) -> None:
    """Bodies never change, so no snapshot is needed."""
    with open_bus(url) as connection, database_errors("bus", GateError):
        connection.execute("SELECT mq.require('auditor')")
        # A stream that is left open holds its connection's lock.
        with closing(connection.cursor().stream(SQL["bodies"], [ids])) as bodies:  # type: ignore[type-var]
            for message, body in bodies:
                judge.read(message, body)
