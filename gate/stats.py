"""The local log behind `gate retro`: one JSON line a query, with counts and timings and no values."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Literal, NamedTuple

from gate.config.model import Config

VERSION = 1

# A JSON key can be someone's name, and no shape tells it from a column. So a logged column keeps
# only the words that are ordinary in column names.
_COLUMN_WORDS = """
    account acct actor addr address agent alt amount answer attr author bank billing bio birth body business
    buyer card cell city client code col column comment company contact content context country created cust
    customer data date day desc description detail device display doc document email employee entry error
    event expiry external extra fax field file first from full gender group handle home host id identifier
    info input internal ip item key label last lat legal license line link location log login lon mail main
    member memo message meta metadata middle mobile msg name narrative new no note num number old order
    other output owner parent patient payee payer payload payment person phone post postal primary profile
    raw reason recipient record ref reference region remark request response result row secondary secret
    sender session shipping source state status street subject summary support tag target tax tel text
    ticket title to token transaction txn type updated url user value work zip
"""


class Event(NamedTuple):
    ts: int  # milliseconds since 1970
    path: str
    tool: str
    types: dict[str, int]
    overhead_us: int  # 0 when it was not measured
    low_confidence: list[str]


def stats_path() -> str:
    default = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser(default)
    return os.environ.get("GATE_STATS_PATH") or os.path.join(state, "gate", "stats.jsonl")


def record(
    config: Config,
    *,
    path: Literal["run", "mcp", "net"],
    tool: str,
    types: Mapping[str, int],
    overhead_us: int,
    low_confidence: Iterable[str] = (),
) -> None:
    """Log one query. `tool` is a program or server name. A log that cannot be written is not an error."""
    if not config.stats.enabled:
        return
    name = os.path.basename(tool)
    event = Event(
        ts=time.time_ns() // 1_000_000,
        path=path,
        tool=name if len(name) <= 64 and not set(name) & set("@:= ") else "other",
        types=dict(types),
        overhead_us=overhead_us,
        low_confidence=sorted({_without_values(column) for column in low_confidence})[:50],
    )
    line = json.dumps({"v": VERSION, **event._asdict()}, separators=(",", ":")) + "\n"
    try:
        _append(stats_path(), line.encode())
    except OSError:
        return


def read_events() -> Iterator[Event | None]:
    """Each line of the log, the Rust gate's included. None stands for one that cannot be understood."""
    try:
        with open(stats_path(), encoding="utf-8-sig", errors="replace") as log:
            yield from (_event(line) for line in log if line.strip())
    except FileNotFoundError:
        return


def _append(path: str, line: bytes) -> None:
    # One write in append mode keeps parallel runs from mixing their lines. A pipe must not block a run.
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK
    try:
        descriptor = os.open(path, flags, 0o600)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        descriptor = os.open(path, flags, 0o600)
    try:
        os.write(descriptor, line)
    finally:
        os.close(descriptor)


def _without_values(column: str) -> str:
    known = _COLUMN_WORDS.split()
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]", column[:64])]
    kept = (word if word in known or word.removesuffix("s") in known else "*" for word in words)
    return "_".join(word for word, _ in groupby(kept)) or "*"


def _event(line: str) -> Event | None:
    try:
        fields = json.loads(line)
        if fields.get("v", VERSION) != VERSION:
            return None
        time.gmtime(fields["ts"] / 1000)  # raises if it is no date
        rust_columns = re.findall(r"key=(.*?) pattern=", "\n".join(fields.get("warnings", ())))
        return Event(
            ts=int(fields["ts"]),
            path="run" if fields["path"] == "bash" else str(fields["path"]),
            tool=str(fields["tool"]),
            types={kind: int(count) for kind, count in fields["types"].items()},
            overhead_us=int(fields.get("overhead_us", 0)),
            low_confidence=[str(column) for column in fields.get("low_confidence", {*rust_columns})],
        )
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, OSError):
        return None
