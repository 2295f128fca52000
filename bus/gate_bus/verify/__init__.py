"""The audit. It imports no mask and no part of the sync. docs/audit.md lists what it does share with them.

    What to look for   plan -> source_values, documents -> spellings -> store, known
    Where to look      wire, target -> strands -> judge -> checks/ (with search, shapes and evidence) -> tally
    What to say        conclusion -> places, coverage -> report, page

`audit` runs these in `workers`. letters, hashes, store and search only find; evidence and checks/ decide.
"""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Literal

from gate import __version__
from gate.errors import GateError
from gate.mask.policy import Policy
from gate.mask.schema import Table
from gate_bus.mailbox import open_bus
from gate_bus.postgres.connection import Connection
from gate_bus.verify import raw_rows, wire
from gate_bus.verify import target as copy
from gate_bus.verify.audit import open_audit
from gate_bus.verify.conclusion import conclude
from gate_bus.verify.judge import Judge
from gate_bus.verify.report import Report
from gate_bus.verify.tally import Tally

__all__ = ["Report", "verify_wire"]


def verify_wire(
    bus: str | None,
    *,
    source: str | None = None,
    policy: str | Policy | None = None,
    target: str | None = None,
    messages: range | None = None,
    skip_passed: bool = False,
    jobs: int = 1,
) -> Report:
    """Audit the messages on a bus, the rows of a target, or both.

    With a source's URL and its policy's path, real values are looked for too. `messages` limits the audit to
    those ids. More `jobs` than one start processes, which import the caller's main module.
    """
    if bool(source) != bool(policy):
        raise GateError("--source and --policy go together. Give both, or neither.")
    if not bus and not target:
        raise GateError("there is nothing to check. Give --bus, --target or both.")
    rules = Policy.load(policy) if policy and isinstance(policy, str) else policy or None
    report = _new_report(rules)
    tallies: dict[Literal["bus", "target"], Tally] = {}
    sizes: dict[int, int] = {}
    tables: list[Table] = []
    closed: list[str] = []
    with ExitStack() as stack:
        if bus:
            connection = stack.enter_context(open_bus(bus))
            mailbox = wire.Wire(connection, bus, report)
            report.databases["bus"] = _name(connection)
            sizes = mailbox.sizes(wire.EVERY_ID if messages is None else messages, skip_passed)
            if not sizes and not report.skipped and not target:
                raise GateError(_nothing_there(report, messages))
        if target:
            connection, moment = stack.enter_context(raw_rows.open_moment(target, "target"))
            tables, closed = copy.readable(connection, rules)
            report.databases["target"] = _name(connection)
        size = sum(sizes.values()) + sum(table.bytes for table in tables)
        audit = stack.enter_context(open_audit(source, rules, jobs, size))
        if audit.source:
            report.databases["source"] = _name(audit.source.connection)
        if bus:
            tallies["bus"] = audit.judge(wire.read_messages, mailbox.tasks(sizes))
        if target:
            tasks = [(moment, slices) for slices in raw_rows.tasks(moment, tables)]
            tallies["target"] = audit.judge(copy.read_slices, tasks)
            report.target_tables, report.target_rows = len(tables), tallies["target"].rows.total()
        conclude(report, audit, tallies, closed)
        if bus:
            mailbox.record(tallies["bus"].sizes)
    return report


def verify_bodies(
    bodies: Callable[[], Iterable[str]], *, source: str | None = None, policy: Policy | None = None
) -> Report:
    """Audit messages that are on no bus, numbered from 1. `bodies` may be asked for them more than once."""

    def feed(judge: Judge) -> None:
        for number, body in enumerate(bodies(), 1):
            judge.read(number, body)

    report = _new_report(policy)
    with open_audit(source, policy, jobs=1, size=0) as audit:
        conclude(report, audit, {"bus": audit.judge(feed, [()])})
    return report


def _new_report(policy: Policy | None) -> Report:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return Report(started_at=now, gate_version=__version__, policy_digest=policy.digest if policy else None)


def _name(connection: Connection) -> str:
    return f"{connection.info.dbname} on {connection.info.host}:{connection.info.port}"


def _nothing_there(report: Report, messages: range | None) -> str:
    if messages is not None:
        return f"the bus has no message from {messages.start} to {messages.stop - 1}."
    gone = [f"{report.pruned:,} audited messages were pruned"] * bool(report.pruned)
    if leaks := sum(removal.messages for removal in report.removed_leaks):
        gone.append(f"{leaks:,} with leaks were removed")
    why = f" ({' and '.join(gone)})" if gone else ""
    return f"the bus is empty{why}, so there is nothing to check."
