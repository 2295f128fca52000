"""`gate sync`."""

import argparse
import re
import signal
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from gate.cli.parsing import Parser, command_parser
from gate.errors import ConfigError, GateError
from gate_bus.cli import metrics, options
from gate_bus.cli.outcome import show
from gate_bus.sync.consumer.after import Script
from gate_bus.sync.consumer.conversation import PolicyRefused
from gate_bus.sync.consumer.sync import Consumer, Outcome
from gate_bus.sync.retry import keep_trying
from gate_bus.sync.vitals import CONSUMER, Vitals

WORTH_TELLING = 1000  # rows; fewer are done before anybody wonders


def sync(argv: list[str]) -> int:
    parser = command_parser("sync", example="gate sync --target postgresql://app@staging/shop --bus $BUS")
    options.add(parser, "target", "bus")
    parser.add_argument(
        "--producer", default="producer", metavar="NAME", help="the --name of the producer to ask"
    )
    add_sync_flags(parser)
    args = parser.parse_args(argv)
    consumer = replace(consumer_of(args), producer=args.producer)
    run_rounds(consumer, args, lambda outcome, only_news: show(outcome, args.json, only_news))
    return 0


def add_sync_flags(parser: Parser) -> None:
    def switch(flag: str, summary: str) -> None:
        parser.add_argument(flag, action="store_true", help=summary)

    switch("--follow", "keep syncing, and reconnect after a failure")
    parser.add_argument("--tables", metavar="A,B", help="only these, named as in the policy")
    switch("--replace", "let a first sync delete the rows that a table has")
    switch("--repair", "compare whole rows, and reload a table that differs")
    switch("--schema", "replace the target's definitions with the source's, and follow them from then on")
    switch("--keep-local", "keep the rows that testers add to the target")
    parser.add_argument("--after", metavar="FILE.sql", help="run this at the end of each round's transaction")
    options.add_seconds(parser, "--timeout", 30, "how long to wait for a producer or a lock")
    options.add_seconds(parser, "--interval", 5, "the pause between rounds with --follow")
    metrics.add_flag(parser)
    parser.json_flag()


def consumer_of(args: argparse.Namespace) -> Consumer:
    return Consumer(
        args.target,
        args.bus,
        tables=None if args.tables is None else _names(args.tables),
        replace=args.replace,
        repair=args.repair,
        timeout=args.timeout,
        progress=_progress(),
        warn=cache(options.note),
        follow=args.follow,
        schema=args.schema,
        keep_local=args.keep_local,
        after=None if args.after is None else Script.read(args.after),
    )


def run_rounds(consumer: Consumer, args: argparse.Namespace, finish: Callable[[Outcome, bool], None]) -> None:
    """`finish` gets each round's outcome, and whether only news is worth showing."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    vitals = Vitals(CONSUMER)
    if args.metrics:
        metrics.serve(args.metrics, "gate_sync", vitals)
    first = partial(_counted_round, consumer, vitals)
    finish(keep_trying(first, options.note, (PolicyRefused,)) if args.follow else first(), False)
    # These flags were about the target as it stood, not about tables that appear later.
    later = partial(_counted_round, replace(consumer, replace=False, repair=False, schema=False), vitals)
    while args.follow:
        time.sleep(args.interval)
        # A target that fitted a moment ago is waiting for its own migration.
        finish(keep_trying(later, options.note, (PolicyRefused, ConfigError)), True)


def _counted_round(consumer: Consumer, vitals: Vitals) -> Outcome:
    began, stopwatch = time.time(), time.monotonic()
    try:
        outcome = consumer.sync()
    except Exception:
        vitals.add(failures_total=1)
        vitals.set(up=0)
        raise
    for moved in outcome.values():
        vitals.add(rows_total=moved.rows, deleted_rows_total=moved.deleted, reloads_total=moved.reloaded)
    vitals.add(rounds_total=1)
    vitals.set(up=1, as_of_timestamp_seconds=began, round_seconds=time.monotonic() - stopwatch)
    return outcome


def _names(text: str) -> list[str]:
    names = [name.strip().removeprefix("public.") for name in re.findall(r'(?:"[^"]*"|[^,])+', text)]
    if not any(names):
        raise GateError("--tables names no table.")
    return list(filter(None, names))


def _progress() -> Callable[[str, int], None]:
    last = time.monotonic()

    def tell(table: str, rows: int) -> None:
        nonlocal last
        if rows >= WORTH_TELLING and time.monotonic() - last > 1:
            last = time.monotonic()
            options.note(f"{table}: {rows:,} rows so far")

    return tell
