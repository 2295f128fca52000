"""From what the judges saw to the report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from gate_bus.verify import coverage
from gate_bus.verify.audit import Audit
from gate_bus.verify.places import safe_paths, safe_places
from gate_bus.verify.report import Doubt, Excuse, Finding, Report
from gate_bus.verify.tally import Tally


def conclude(
    report: Report,
    audit: Audit,
    tallies: Mapping[Literal["bus", "target"], Tally],
    closed_in_target: Sequence[str] = (),
) -> None:
    source, seen, wire = audit.source, Tally(), tallies.get("bus", Tally())
    for tally in tallies.values():
        seen.add(tally)
    if source:
        if any(seen.cells[place] and not watch.is_kept for place, watch in source.plan.watches()):
            source.refuse_if_empty()
        report.source_values = source.counts.total()
    report.messages, report.bytes, report.rows = len(wire.sizes), wire.sizes.total(), wire.rows.total()
    report.audit_query = len(wire.counted)

    found = {where: tally.findings(source.counts if source else {}) for where, tally in tallies.items()}
    leaking = {hit.place for hits in found.values() for hit in hits}
    plan = source.plan if source else None
    places = {*leaking, *closed_in_target, *(place for place, _ in seen.doubts + wire.excuses)}
    with audit.known() as known:
        safe = safe_places(places | (plan.places if plan else set()), known)
        paths = safe_paths(seen.paths, known)
    for place, path in sorted(paths):
        report.json_paths.setdefault(safe[place], []).append(path)
    report.findings = sorted(
        Finding(hit.message, safe[hit.place], hit.type, hit.check, count, where)
        for where, hits in found.items()
        for hit, count in hits.items()
    )
    doubts = Counter[tuple[str, str]]()
    for tally in tallies.values():
        doubts |= tally.doubts  # the target mostly repeats the bus
    report.doubts = sorted(Doubt(safe[p], type_, n) for (p, type_), n in doubts.items() if p not in leaking)
    report.excuses = sorted(Excuse(safe[place], why, n) for (place, why), n in wire.excuses.items())
    coverage.describe(report, plan, seen, closed_in_target, safe)
