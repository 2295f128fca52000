"""`gate policy preview`."""

import argparse
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import takewhile
from operator import eq
from typing import Any

from gate.cli.parsing import Parser
from gate.errors import GateError, JobError
from gate.mask.policy import Policy
from gate_bus.cli import options
from gate_bus.cli.key import mask_key
from gate_bus.cli.verify_wire import remarks
from gate_bus.draft.draft_text import flow, quoted, rule_data
from gate_bus.draft.preview import Leak, Preview, Sample, preview
from gate_bus.verify.report import counted

ROWS, MOST_ROWS = 3, 200
NARROWEST = 24  # characters of a value
LEAD_IN = 12  # characters shown before the first difference in a long value
LEAKS = "(withheld: this column leaks)"
KEPT = "(withheld: kept, but personal by its name)"
AUDIT_FACTS = ("kept", "kept_definitions", "doubts", "not_checked")
# Some harnesses give an agent's commands a terminal. They say so in the environment.
AGENT_VARIABLES = (
    *("AI_AGENT", "CLAUDECODE", "CODEX_SANDBOX", "CODEX_THREAD_ID", "COPILOT_CLI", "CURSOR_AGENT"),
    *("GEMINI_CLI", "OPENCODE", "PI_CODING_AGENT"),
)


def add_action(parser: Parser) -> None:
    action = parser.action(
        "preview",
        "Show masked rows, and audit all that would cross, without sending any",
        example="gate policy preview --source $URL --policy policy.yaml customers",
    )
    action.add_argument("tables", nargs="*", metavar="TABLE", help="only these (default: all)")
    options.add(action, "source", "policy")
    action.add_argument(
        "--rows", type=options.positive(int), default=ROWS, metavar="N", help=f"to show (default: {ROWS})"
    )
    action.add_argument("--no-raw", action="store_true", help="show no raw value, even on a terminal")
    action.json_flag()


def run(args: argparse.Namespace) -> int:
    if args.rows > MOST_ROWS:
        raise GateError(f"--rows can be {MOST_ROWS} at most. Every row is audited, however many are shown.")
    with_raw = _is_a_persons_terminal() and not (args.no_raw or args.json)
    try:
        found = preview(
            args.source, Policy.load(args.policy), mask_key(args.policy), args.tables, args.rows, with_raw
        )
    except JobError as error:  # its exit code would say that there is a leak
        raise GateError(str(error)) from None
    if not with_raw:
        found = _withheld(found)
    options.show(_as_json(found), map(options.printable, _lines(found)), args.json)
    return 1 if found.leaks else 0


def _is_a_persons_terminal() -> bool:
    return sys.stdout.isatty() and not any(map(os.environ.get, AGENT_VARIABLES))


def _withheld(found: Preview) -> Preview:
    """What leaks is a raw value, and so is what the policy keeps under a personal name."""
    if any(not leak.column and not leak.definition for leak in found.leaks):
        return found._replace(samples={})  # their names are the leak
    reasons = dict.fromkeys(found.report.kept, KEPT) | {leak.place: LEAKS for leak in found.leaks}
    samples = {}
    for table, sample in found.samples.items():
        masked = {
            name: [reason] * len(cells) if (reason := reasons.get(f"{table}.{name}")) else cells
            for name, cells in sample.masked.items()
        }
        samples[table] = sample._replace(masked=masked)
    return found._replace(samples=samples)


def _as_json(found: Preview) -> dict[str, Any]:
    tables = {
        table: {
            "rows": found.rows[table],
            "total": found.shares[table].total if found.shares else found.rows[table],
            "why": found.shares[table].why if found.shares else None,
            "masked": sample.masked,
        }
        for table, sample in found.samples.items()
    }
    leaks = [{**leak._asdict(), "rule": leak.rule and flow(rule_data(leak.rule))} for leak in found.leaks]
    facts = {name: fact for name, fact in asdict(found.report).items() if name in AUDIT_FACTS}
    return {"clean": not leaks, "tables": tables, "leaks": leaks, "warnings": found.warnings, **facts}


def _lines(found: Preview) -> Iterator[str]:
    for table, sample in found.samples.items():
        if share := found.shares.get(table):
            yield f"{table}: {share.kept:,} of {counted(share.total, 'row')}. {share.why}"
        else:
            yield f"{table}: {counted(found.rows[table], 'row')}"
        yield from _rows(sample)
        yield ""
    yield from (f"warning: {warning}" for warning in found.warnings)
    yield from remarks(found.report)
    for leak in found.leaks:
        types = ", ".join(f"{type_} x{count:,}" for type_, count in leak.types.most_common())
        yield f"LEAK at {leak.place}: {types}"
        yield f"  {_remedy(leak)}"
    audited = f"{counted(sum(found.rows.values()), 'row')} of {counted(len(found.rows), 'table')}"
    yield f"{'Not clean' if found.leaks else 'Clean'}: audited {audited}, and sent nothing."


def _remedy(leak: Leak) -> str:
    if leak.rule:
        return f"mend {leak.line} with  {quoted(leak.column)}: {flow(rule_data(leak.rule))}"
    if leak.definition:
        return f"mend {leak.line} with  definitions: {{{quoted(leak.definition)}: skip}}"
    return "no stronger mask fits. Skip the table."


def _rows(sample: Sample) -> Iterator[str]:
    masks = {name: " ".join(filter(None, (rule.mask, rule.kind))) for name, rule in sample.rules.items()}
    name_width, mask_width = (max(map(len, texts), default=0) for texts in (sample.masked, masks.values()))
    room = shutil.get_terminal_size((120, 0)).columns - name_width - mask_width - len("    " + "  ")
    for row, cells in enumerate(zip(*sample.masked.values(), strict=True)):
        if row:
            yield ""
        for name, masked in zip(sample.masked, cells, strict=True):
            raw = sample.raw[name][row] if sample.raw else masked
            shown = _change(raw, masked, room)
            yield f"  {name:<{name_width}}  {masks[name]:<{mask_width}}  {shown}".rstrip()


def _change(raw: str | None, masked: str | None, room: int) -> str:
    before, after = ("NULL" if text is None else text for text in (raw, masked))
    if raw == masked:
        return _cut(after, 0, room)
    room = (room - len("  ->  ")) // 2
    same = sum(takewhile(bool, map(eq, before, after)))
    start = same - LEAD_IN if same > max(room, NARROWEST) - LEAD_IN else 0
    return f"{_cut(before, start, room)}  ->  {_cut(after, start, room)}"


def _cut(text: str, start: int, room: int) -> str:
    room = max(room, NARROWEST)
    shown = "..." * bool(start) + options.printable(text[start : start + room + 1])
    return shown if len(shown) <= room else f"{shown[: room - 3]}..."
