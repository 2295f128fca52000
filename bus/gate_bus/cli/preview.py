"""`gate policy preview`."""

import argparse
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict
from os.path import commonprefix
from typing import Any

from gate.cli.parsing import Parser
from gate.errors import GateError, JobError
from gate.mask.policy import Policy
from gate_bus.cli import options
from gate_bus.cli.producer import mask_key
from gate_bus.cli.verify_wire import remarks
from gate_bus.draft.draft_text import flow, quoted, rule_data
from gate_bus.draft.preview import Leak, Preview, Sample, preview

ROWS, MOST_ROWS = 3, 200
NARROWEST = 24  # characters of a value
LEAD_IN = 12  # characters shown before the first difference in a long value
WITHHELD = "(withheld: this column leaks)"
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
        found = preview(args.source, Policy.load(args.policy), mask_key(), args.tables, args.rows, with_raw)
    except JobError as error:  # its exit code would say that there is a leak
        raise GateError(str(error)) from None
    if not with_raw:
        found = _withheld(found)
    options.show(_as_json(found), map(options.printable, _lines(found)), args.json)
    return 1 if found.leaks else 0


def _is_a_persons_terminal() -> bool:
    return sys.stdout.isatty() and not any(map(os.environ.get, AGENT_VARIABLES))


def _withheld(found: Preview) -> Preview:
    """A masked value that leaks is a raw value."""
    leaking = {(leak.table, leak.column) for leak in found.leaks}
    is_unplaced = any(not leak.column for leak in found.leaks)
    samples = {
        table: sample._replace(
            masked={
                name: [WITHHELD] * len(cells) if (table, name) in leaking else cells
                for name, cells in sample.masked.items()
            }
        )
        for table, sample in found.samples.items()
    }
    return found._replace(samples={} if is_unplaced else samples)


def _as_json(found: Preview) -> dict[str, Any]:
    tables = {
        table: {"rows": found.rows[table], "masked": {name: list(c) for name, c in sample.masked.items()}}
        for table, sample in found.samples.items()
    }
    leaks = [{**leak._asdict(), "rule": _mended(leak)} for leak in found.leaks]
    facts = {
        name: fact for name, fact in asdict(found.report).items() if name in ("kept", "doubts", "not_checked")
    }
    return {"clean": not leaks, "tables": tables, "leaks": leaks, **facts}


def _lines(found: Preview) -> Iterator[str]:
    for table, sample in found.samples.items():
        yield f"{table}: {found.rows[table]:,} rows"
        yield from _rows(sample)
        yield ""
    yield from remarks(found.report)
    for leak in found.leaks:
        types = ", ".join(f"{type_} x{count:,}" for type_, count in leak.types.most_common())
        yield f"LEAK at {'.'.join(filter(None, (leak.table, leak.column)))}: {types}"
        if mended := _mended(leak):
            yield f"  mend {leak.line} with  {quoted(leak.column)}: {mended}"
        else:
            yield "  no stronger mask fits. Skip the table."
    audited = (
        f"{sum(found.rows.values()):,} rows of {len(found.rows):,} tables were audited, and nothing was sent."
    )
    yield f"{'Not clean' if found.leaks else 'Clean'}: {audited}"


def _rows(sample: Sample) -> Iterator[str]:
    masks = {name: " ".join(filter(None, (rule.mask, rule.kind))) for name, rule in sample.rules.items()}
    name_width, mask_width = (max(map(len, texts), default=0) for texts in (sample.masked, masks.values()))
    room = shutil.get_terminal_size((120, 0)).columns - name_width - mask_width - len("    " + "  ")
    for row, cells in enumerate(zip(*sample.masked.values(), strict=True)):
        if row:
            yield ""
        for name, masked in zip(sample.masked, cells, strict=True):
            raw = sample.raw[name][row] if sample.raw else masked
            yield f"  {name:<{name_width}}  {masks[name]:<{mask_width}}  {_change(raw, masked, room)}".rstrip()


def _change(raw: str | None, masked: str | None, room: int) -> str:
    before, after = ("NULL" if text is None else text for text in (raw, masked))
    if raw == masked:
        return _cut(after, 0, room)
    room = (room - len("  ->  ")) // 2
    same = len(commonprefix([before, after]))
    start = same - LEAD_IN if same > max(room, NARROWEST) - LEAD_IN else 0
    return f"{_cut(before, start, room)}  ->  {_cut(after, start, room)}"


def _cut(text: str, start: int, room: int) -> str:
    room = max(room, NARROWEST)
    shown = "..." * bool(start) + options.printable(text[start : start + room + 1])
    return shown if len(shown) <= room else f"{shown[: room - 3]}..."


def _mended(leak: Leak) -> str | None:
    return flow(rule_data(leak.rule)) if leak.rule else None
