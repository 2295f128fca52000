"""`gate verify-wire`."""

import os
import signal
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from gate.cli.parsing import command_parser
from gate.errors import GateError, JobError
from gate_bus import verify
from gate_bus.cli import options
from gate_bus.verify import Report
from gate_bus.verify.page import html_page
from gate_bus.verify.report import counted, target_size

SHOWN = 50
DOUBTS_SHOWN = 10


def verify_wire(argv: list[str]) -> int:
    parser = command_parser(
        "verify-wire", example="gate verify-wire --bus $BUS --source $SOURCE --policy policy.yaml"
    )
    options.add(parser, "bus", "source", "policy", required=False)
    # The variable alone does not ask for it: it is set wherever a consumer runs.
    parser.add_argument(
        "--target",
        metavar="URL",
        nargs="?",
        const=os.environ.get("GATE_TARGET_URL", ""),
        help="audit the copy too, or alone if there is no bus (without a URL: $GATE_TARGET_URL)",
    )
    parser.add_argument("--report", metavar="FILE.html", type=Path, help="write a page for a reviewer")
    parser.add_argument(
        "--skip-passed", action="store_true", help="leave out messages that passed under this same policy"
    )
    parser.add_argument(
        "--jobs",
        metavar="N",
        type=options.positive(int),
        default=options.cores(),
        help="processes to use (default: the machine's cores)",
    )
    parser.json_flag()
    args = parser.parse_args(argv)
    if args.target is not None and not args.target.strip():
        raise GateError("--target is empty. Give the copy's URL, or set GATE_TARGET_URL.")
    if args.report:
        _check_destination(args.report, args.policy)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files are removed
    try:
        report = verify.verify_wire(
            args.bus,
            source=args.source,
            policy=args.policy,
            target=args.target,
            skip_passed=args.skip_passed,
            jobs=args.jobs,
        )
    except JobError as error:  # its exit code would say that there is a leak
        raise GateError(str(error)) from None
    options.show({"clean": report.clean, **asdict(report)}, audit_lines(report), args.json)
    if args.report:
        args.report.write_text(html_page(report), encoding="utf-8", errors="replace")
    return 0 if report.clean else 1


def audit_summary(report: Report) -> list[str]:
    """Of a clean report."""
    read = f"Audited {report.rows:,} rows against patterns and {report.source_values or 0:,} real values."
    return [*map(options.printable, _warnings(report)), read, "Clean: no leak found."]


def audit_lines(report: Report) -> list[str]:
    lines = [*_what_was_read(report), *remarks(report)]
    for f in report.findings[:SHOWN]:
        where = f"message {f.message}" if f.where == "bus" else "the target"
        lines.append(f"LEAK in {where} at {f.place}: {f.type} x{f.count} ({f.check})")
    if len(report.findings) > SHOWN:
        lines.append(f"... and {len(report.findings) - SHOWN:,} more; --json lists them all.")
    if report.findings and report.source_values is None:
        lines.append("Masks such as fpe and phone look real. To tell them apart, add --source and --policy.")
    return [*map(options.printable, lines), "Clean: no leak found." if report.clean else "Not clean."]


def _what_was_read(report: Report) -> Iterator[str]:
    def found(check: str) -> str:
        return f"{sum(finding.count for finding in report.findings if finding.check == check):,} found"

    if report.target_rows is not None:
        yield f"Read {target_size(report)}."
    if "bus" in report.databases:
        yield f"Read {report.messages:,} messages: {report.bytes:,} bytes, {report.rows:,} rows."
        yield f"  audit query    counts {report.audit_query:,}"
        yield from (f"    innocent: {e.count:,} in {e.place}: {e.reason}" for e in report.excuses[:SHOWN])
    yield f"  detectors      {found('detector')}"
    if report.source_values is None:
        yield "  source values  not looked for (add --source and --policy)"
    else:
        yield f"  source values  {report.source_values:,} looked for, {found('source value')}"
    yield from (f"    {place}: {method}" for place, method in report.methods.items())


def remarks(report: Report) -> Iterator[str]:
    """What qualifies the verdict."""
    yield from _warnings(report)
    yield "Not checked:"
    yield from (f"  {gap}" for gap in report.not_checked)


def _warnings(report: Report) -> Iterator[str]:
    for place, kind in report.kept.items():
        yield f"warning: the policy keeps {place}, whose name says {kind}"
    for name in report.kept_definitions:
        yield f"warning: the policy keeps the definition {name}, so it crosses unsearched"
    for doubt in sorted(report.doubts, key=lambda doubt: -doubt.count)[:DOUBTS_SHOWN]:
        yield f"worth a look: {doubt.place} matches a real {doubt.type} x{doubt.count}, perhaps by chance"
    if len(report.doubts) > DOUBTS_SHOWN:
        yield f"... and {len(report.doubts) - DOUBTS_SHOWN:,} more; --json lists them all."
    if report.pruned:
        yield f"{report.pruned:,} audited messages were pruned, last at {report.last_pruned}."
    for gone in report.removed_leaks:
        places = ", ".join(gone.places[:5])
        yield f"Removed for a leak at {gone.at}: {counted(gone.messages, 'message')}, {places}"
    if "bus" in report.databases and not report.recorded:
        yield "The bus is read-only, so this audit does not count for 'gate bus prune'."


def _check_destination(path: Path, policy: str | None) -> None:
    """Before the audit, which may take minutes."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise GateError(f"--report: {path} cannot be written. Name a file in a folder that exists.")
    if policy and path.resolve() == Path(policy).resolve():
        raise GateError("--report would overwrite the policy. Name another file.")
