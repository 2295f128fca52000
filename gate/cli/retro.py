"""`gate retro`: what the stats log adds up to."""

import json
import time
from collections import Counter
from typing import Any

from gate.cli.parsing import command_parser
from gate.stats import read_events, stats_path

_TOP = 10


def retro(argv: list[str]) -> int:
    parser = command_parser("retro", example="gate retro --json")
    parser.json_flag()
    args = parser.parse_args(argv)
    report = _tally()
    print(json.dumps(report, indent=2) if args.json else "\n".join(_lines(report)))
    return 0


def _tally() -> dict[str, Any]:
    types: Counter[str] = Counter()
    columns: Counter[str] = Counter()
    tools: dict[tuple[str, str], Counter[str]] = {}
    overheads, times = [], []
    unreadable = with_pii = 0
    for event in read_events():
        if event is None:
            unreadable += 1
            continue
        redacted = sum(event.types.values())
        with_pii += redacted > 0
        types.update(event.types)
        columns.update(event.low_confidence)
        tools.setdefault((event.tool, event.path), Counter()).update(queries=1, redacted=redacted)
        times.append(event.ts)
        if event.overhead_us:
            overheads.append(event.overhead_us)
    overheads.sort()
    busiest = sorted(tools.items(), key=lambda item: -item[1]["queries"])
    return {
        "since": time.strftime("%Y-%m-%d", time.gmtime(min(times) / 1000)) if times else None,
        "queries": len(times),
        "queries_with_pii": with_pii,
        "redacted": types.total(),
        "types": dict(types.most_common()),
        "tools": [{"tool": tool, "path": path, **counts} for (tool, path), counts in busiest],
        "overhead_us": {f"p{rank}": _percentile(overheads, rank) for rank in (50, 95, 99)},
        "low_confidence": dict(columns.most_common()),
        "unreadable_lines": unreadable,
    }


def _percentile(ordered: list[int], rank: int) -> int | None:
    return ordered[(len(ordered) * rank - 1) // 100] if ordered else None


def _lines(report: dict[str, Any]) -> list[str]:
    lines = [f"Nothing is recorded yet in {stats_path()}."]
    if report["queries"]:
        totals = {
            "queries": f"{report['queries']:,}",
            "with personal data": f"{report['queries_with_pii']:,}",
            "values redacted": f"{report['redacted']:,}",
        }
        sections = {
            f"Since {report['since']}": totals,
            "Types": {kind: f"{count:,}" for kind, count in report["types"].items()},
            "Tools (queries / values redacted)": {
                f"{row['tool']} ({row['path']})": f"{row['queries']:,} / {row['redacted']:,}"
                for row in report["tools"]
            },
            "Overhead a query": {
                rank: f"{us / 1000:,.1f} ms" for rank, us in report["overhead_us"].items() if us
            },
            "Columns with low-confidence matches (queries; * hides a word that could be a value)": {
                column: f"{count:,}" for column, count in report["low_confidence"].items()
            },
        }
        lines = [line for title, rows in sections.items() if rows for line in _section(title, rows)][1:]
    if report["unreadable_lines"]:
        lines += ["", f"Lines of the log that could not be read: {report['unreadable_lines']:,}"]
    return lines


def _section(title: str, rows: dict[str, str]) -> list[str]:
    lines = ["", title, *(f"  {name:<28} {value:>14}" for name, value in list(rows.items())[:_TOP])]
    return [*lines, f"  and {len(rows) - _TOP} more; see --json"] if len(rows) > _TOP else lines
