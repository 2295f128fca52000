"""`gate scan`."""

import json
import sys
from typing import TextIO

from gate.cli.parsing import command_parser
from gate.config.guard import refuse_inside_agent
from gate.errors import GateError
from gate.scan.listing import QUERY, ListedColumn, read_listing
from gate.scan.report import Finding, rate
from gate_bus.cli import options

_MOST_BYTES = 256 << 20


def scan(argv: list[str]) -> int:
    parser = command_parser(
        "scan", example=f'gate scan --source postgresql:///bank\npsql -c "{QUERY}" | gate scan'
    )
    options.add(parser, "source", required=False)
    usual_source = parser.get_default("source")
    parser.set_defaults(source=None)  # piped input goes before the environment's database
    parser.json_flag()
    parser.add_argument("--verbose", action="store_true", help="list every column that was found")
    parser.add_argument("--review", action="store_true", help="ask which findings to put on the allowlist")
    args = parser.parse_args(argv)
    if args.review:
        if args.json:
            parser.error("--review cannot be used with --json")
        refuse_inside_agent("scan --review")

    piped = "" if args.source or not sys.stdin or sys.stdin.isatty() else _read_stdin()
    if not (piped or args.source or usual_source):
        parser.error(f"nothing to scan. Give --source URL, or pipe in the result of: {QUERY}")
    report = rate(read_listing(piped) if piped else _read_database(args.source or usual_source))
    if args.json:
        print(json.dumps(report.as_json(), indent=2))
    else:
        print(*report.lines(verbose=args.verbose or args.review), sep="\n")
    if args.review and report.findings:
        _review(report.findings)
    return 1 if report.findings else 0


def _read_stdin() -> str:
    data = sys.stdin.buffer.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise GateError(f"the input is over {_MOST_BYTES >> 20} MiB. Scan one schema at a time.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise GateError("the input is not UTF-8 text. Save it as UTF-8.") from None


def _read_database(url: str) -> list[ListedColumn]:
    from gate_bus.postgres.connection import connect
    from gate_bus.postgres.errors import database_errors
    from gate_sql import queries

    # Exit code 1 means findings, so a query that fails is "could not check", even on a lost connection.
    try:
        with connect(url, "source") as connection, database_errors("source"):
            return [ListedColumn(*row) for row in connection.execute(queries("scan")["columns"])]
    except GateError as error:
        raise GateError(str(error)) from None


def _review(findings: list[Finding]) -> None:
    from gate.config.edit import allow
    from gate.config.load import load_config

    allowed = load_config().pii.column_allowlist
    places: dict[str, list[str]] = {}
    for finding in findings:
        if finding.column.lower() not in allowed:
            places.setdefault(finding.column.lower(), []).append(finding.label)
    print("\nAn allowlisted name is no longer redacted by name, in any table. Its values are still scanned.")
    with _terminal() as terminal:
        for name, labels in places.items():
            print(f"Allowlist '{name}' ({', '.join(labels)})? [y/N/q] ", end="", flush=True)
            answer = (terminal.readline() or "q").strip().lower()
            if answer in ("q", "quit"):
                break
            if answer in ("y", "yes") and allow([name]):
                print(f"Added '{name}'.")


def _terminal() -> TextIO:
    """Not stdin, which may have carried the schema."""
    try:
        return open("/dev/tty", encoding="utf-8")
    except OSError:
        raise GateError("--review needs a terminal. Without one, use 'gate allowlist add COLUMN'.") from None
