"""The wire audit. It imports none of the masks, so one bug cannot both cause a leak and hide it."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import cast

import psycopg

from gate.errors import GateError
from gate.mask.policy import Policy
from gate_bus.mailbox import open_bus
from gate_bus.postgres.ahead import ahead
from gate_bus.postgres.errors import database_errors
from gate_bus.verify.judge import Judge
from gate_bus.verify.report import Report
from gate_bus.verify.source_values import SourceValues
from gate_sql import queries

__all__ = ["Report", "verify_wire"]

SQL = queries("audit")


def verify_wire(bus: str, *, source: str | None = None, policy: str | None = None) -> Report:
    """Audit every message on a bus. With a source's URL and its policy's path, look for real values too."""
    if bool(source) != bool(policy):
        raise GateError("--source and --policy go together. Give both, or neither.")
    rules, report, ids = Policy.load(policy) if policy else None, Report(), []
    with open_bus(bus) as connection, database_errors("bus", GateError):
        connection.execute("SELECT mq.require('auditor')")  # any other role sees only a part
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        [(report.pruned, report.last_pruned)] = connection.execute(SQL["pruned"])
        with ThreadPoolExecutor(1) as background:
            audit = background.submit(connection.execute, SQL["plain_audit"])
            values = SourceValues(source, rules) if source and rules else None
        counted = {message for (message,) in audit.result()}
        judge = Judge(values)
        stream = cast(Generator[tuple[int, str], None, None], connection.cursor().stream(SQL["bodies"]))
        with closing(ahead(stream)) as bodies:
            for message, body in bodies:
                judge.read(message, body, message in counted)
                report.bytes += len(body) if body.isascii() else len(body.encode())
                ids.append(message)
        connection.execute("COMMIT")
        if not ids:
            pruned = f" ({report.pruned:,} audited messages were pruned)" if report.pruned else ""
            raise GateError(f"the bus is empty{pruned}, so there is nothing to check.")
        judge.conclude(report)
        report.messages, report.audit_query = len(ids), len(counted)
        report.source_values = values.size if values else None
        failed = {finding.message for finding in report.findings}
        with suppress(psycopg.errors.ReadOnlySqlTransaction):
            connection.execute(SQL["record"], [list(set(ids) - failed), list(failed)])
            report.recorded = True
    return report
