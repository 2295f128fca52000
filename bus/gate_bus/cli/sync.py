"""`gate sync`."""

import re
import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from gate.cli.parsing import command_parser
from gate.errors import GateError
from gate_bus.cli import options
from gate_bus.sync.consumer.sync import Consumer, Moved
from gate_bus.sync.retry import keep_trying


def sync(argv: list[str]) -> int:
    parser = command_parser("sync", example="gate sync --target postgresql://app@staging/shop --bus $BUS")
    options.add(parser, "target", "bus")
    parser.add_argument("--follow", action="store_true", help="keep syncing, and reconnect after a failure")
    parser.add_argument("--tables", metavar="A,B", help="only these, named as in the policy")
    parser.add_argument(
        "--replace", action="store_true", help="let a first sync delete the rows that a table has"
    )
    parser.add_argument(
        "--repair", action="store_true", help="compare whole rows, and reload a table that differs"
    )
    parser.add_argument(
        "--producer", default="producer", metavar="NAME", help="the --name of the producer to ask"
    )
    options.add_seconds(parser, "--timeout", 30, "how long to wait for a producer or a lock")
    options.add_seconds(parser, "--interval", 5, "the pause between rounds with --follow")
    parser.json_flag()
    args = parser.parse_args(argv)

    tables = None if args.tables is None else _names(args.tables)
    warn_once = cache(options.note)
    consumer = Consumer(
        args.target,
        args.bus,
        tables,
        args.replace,
        args.repair,
        args.producer,
        args.timeout,
        _progress(),
        warn_once,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _show(keep_trying(consumer.sync, options.note) if args.follow else consumer.sync(), args.json)
    # Both flags were about the target as it stood, not about tables that appear later.
    consumer = replace(consumer, replace=False, repair=False)
    while args.follow:
        time.sleep(args.interval)
        moved = keep_trying(consumer.sync, options.note)
        if changed := {name: counts for name, counts in moved.items() if any(counts)}:
            _show(changed, args.json)
    return 0


def _names(text: str) -> list[str]:
    names = [name.strip().removeprefix("public.") for name in re.findall(r'(?:"[^"]*"|[^,])+', text)]
    if not any(names):
        raise GateError("--tables names no table.")
    return list(filter(None, names))


def _progress() -> Callable[[str, int], None]:
    last = time.monotonic()

    def tell(table: str, rows: int) -> None:
        nonlocal last
        if time.monotonic() - last > 1:
            last = time.monotonic()
            options.note(f"{table}: {rows:,} rows so far")

    return tell


def _show(moved: Mapping[str, Moved], as_json: bool) -> None:
    rows, deleted = (sum(counts[index] for counts in moved.values()) for index in (0, 1))
    width = max(map(len, ["table", *moved]))
    lines = [f"{'table':<{width}} {'rows':>11} {'deleted':>9}"]
    for name, counts in [*moved.items(), ("total", Moved(rows, deleted, False))]:
        lines.append(f"{name:<{width}} {counts.rows:>11,} {counts.deleted:>9,}{'  whole' * counts.reloaded}")
    tables = {name: counts._asdict() for name, counts in moved.items()}
    options.show({"rows": rows, "deleted": deleted, "tables": tables}, lines, as_json)
