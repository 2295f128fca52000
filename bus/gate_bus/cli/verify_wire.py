"""`gate verify-wire`."""

from dataclasses import asdict

from gate.cli.parsing import command_parser
from gate_bus import verify
from gate_bus.cli import options
from gate_bus.verify import Report

SHOWN = 50


def verify_wire(argv: list[str]) -> int:
    parser = command_parser(
        "verify-wire", example="gate verify-wire --bus $BUS --source $SOURCE --policy policy.yaml"
    )
    options.add(parser, "bus")
    options.add(parser, "source", "policy", required=False)
    parser.json_flag()
    args = parser.parse_args(argv)

    report = verify.verify_wire(args.bus, source=args.source, policy=args.policy)
    options.show({"clean": report.clean, **asdict(report)}, audit_lines(report), args.json)
    return 0 if report.clean else 1


def audit_lines(report: Report) -> list[str]:
    def found(check: str) -> str:
        return f"{sum(finding.count for finding in report.findings if finding.check == check):,} found"

    searched = f"{report.source_values or 0:,} looked for, {found('source value')}"
    if report.source_values is None:
        searched = "not looked for (add --source and --policy)"
    lines = [
        f"Read {report.messages:,} messages: {report.bytes:,} bytes, {report.rows:,} rows.",
        f"  audit query    counts {report.audit_query:,}",
        *(f"    innocent: {e.count:,} in {e.place}: {e.reason}" for e in report.excuses[:SHOWN]),
        f"  detectors      {found('detector')}",
        f"  source values  {searched}",
        *(f"    {place}: {method}" for place, method in report.methods.items()),
        *(
            f"warning: the policy keeps {place}, whose name says {kind}"
            for place, kind in report.kept.items()
        ),
    ]
    if report.pruned:
        lines.append(f"{report.pruned:,} audited messages were pruned, last at {report.last_pruned}.")
    if not report.recorded:
        lines.append("The bus is read-only, so this audit does not count for 'gate bus prune'.")
    for f in report.findings[:SHOWN]:
        lines.append(f"LEAK in message {f.message} at {f.place}: {f.type} x{f.count} ({f.check})")
    if len(report.findings) > SHOWN:
        lines.append(f"... and {len(report.findings) - SHOWN:,} more; --json lists them all.")
    if report.findings and report.source_values is None:
        lines.append("The output of mask fpe looks real. To tell it apart, add --source and --policy.")
    return [*lines, "Clean: no leak found." if report.clean else "Not clean."]
