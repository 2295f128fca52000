"""The connection, policy and key options that the database commands share."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from gate.cli.parsing import Parser

OPTIONS = {
    "source": ("GATE_SOURCE_URL", "URL", "the production database"),
    "target": ("GATE_TARGET_URL", "URL", "the database that gets the masked copy"),
    "bus": ("GATE_BUS_URL", "URL", "the database that holds the mailbox"),
    "policy": ("GATE_POLICY", "FILE", "the masking policy"),
}
USUAL_JOBS = 8  # at most; each is a session on production, and one consumer cannot keep up with more


def add(parser: Parser, *names: str, required: bool = True) -> None:
    for name in names:
        variable, metavar, summary = OPTIONS[name]
        default = os.environ.get(variable) or None
        parser.add_argument(
            f"--{name}",
            metavar=metavar,
            type=_filled,
            default=default,
            required=required and not default,
            help=f"{summary} (default: ${variable})",
        )


def add_seconds(parser: Parser, flag: str, default: float, summary: str) -> None:
    help_ = f"{summary} (default: {default})"
    parser.add_argument(flag, type=positive(float), default=default, metavar="SECONDS", help=help_)


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < (value := kind(text)) < 10**9:
            raise argparse.ArgumentTypeError("must be a number above 0")
        return value

    return number


def add_jobs(parser: Parser) -> None:
    parser.add_argument(
        "--jobs",
        type=positive(int),
        default=os.environ.get("GATE_JOBS") or min(cores(), USUAL_JOBS),
        metavar="N",
        help=f"processes that read and mask (default: $GATE_JOBS, or the cores, up to {USUAL_JOBS})",
    )


def add_feed(parser: Parser) -> None:
    parser.add_argument(
        "--feed",
        action="store_true",
        help="learn from logical decoding which rows changed, instead of scanning",
    )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def show(report: Any, lines: Iterable[str], as_json: bool) -> None:
    print(json.dumps(report, ensure_ascii=False) if as_json else "\n".join(lines), flush=True)


def printable(text: str) -> str:
    """Users' text with nothing that a terminal would obey."""
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def note(text: str) -> None:
    """Progress and warnings, which stay off stdout."""
    with suppress(OSError):  # a log on a full disk is no reason to stop a service
        print("\n".join(f"gate: {line}" for line in text.splitlines()), file=sys.stderr, flush=True)


def _filled(text: str) -> str:
    if not text.strip():  # an unset shell variable; libpq would connect to its default database
        raise argparse.ArgumentTypeError("is empty")
    return text.strip()
