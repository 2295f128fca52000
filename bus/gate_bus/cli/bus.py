"""`gate bus`."""

import math
from typing import Any

from gate.cli.parsing import command_parser
from gate.errors import GateError
from gate_bus import upkeep
from gate_bus.cli import ages, options

SIDES = ("producer", "consumer", "auditor")


def bus(argv: list[str]) -> int:
    parser = command_parser("bus", example="gate bus init --bus postgresql://owner@db/bus")
    init = parser.action(
        "init",
        "Create or upgrade the mailbox, and admit roles. Safe to repeat",
        example="gate bus init --bus $URL --producer masker --consumer staging --auditor security",
    )
    for side in SIDES:
        init.add_argument(
            f"--{side}", action="append", default=[], metavar="ROLE", help=f"admit a login as {side}"
        )
    init.add_argument(
        "--retention", metavar="AGE", help="how long messages stay, such as 12h or forever (a new bus: 7d)"
    )
    status = parser.action(
        "status", "Show the backlog and dead messages", example="gate bus status --bus $URL"
    )
    prune = parser.action(
        "prune", "Delete settled messages that an audit has passed", example="gate bus prune --older-than 7d"
    )
    prune.add_argument("--older-than", default="0s", metavar="AGE", help="such as 30m, 12h or 7d")
    prune.add_argument(
        "--leaks", action="store_true", help="delete instead the messages in which an audit found a leak"
    )
    for action in (init, status, prune):
        options.add(action, "bus")
        action.json_flag()
    args = parser.parse_args(argv)

    if args.action == "init":
        logins = [(login, side) for side in SIDES for login in getattr(args, side)]
        if len(dict(logins)) < len(set(logins)):
            raise GateError("a role can be on one side only. Give each side its own.")
        report = upkeep.initialise(args.bus, dict(logins), _retention(args.retention))
        lines = [f"The bus is at version {report['version']} ({report['applied']} migrations applied)."]
        lines += [f"{login} is admitted as {side}." for login, side in logins]
        lines.append(_retention_line(report["retention_seconds"]))
    elif args.action == "status":
        report = upkeep.status(args.bus)
        lines = _status_lines(report)
    else:
        report = upkeep.prune(args.bus, ages.seconds(args.older_than, "--older-than"), args.leaks)
        pruned = report["pruned"]
        lines = [f"Pruned {pruned:,} message{'s' * (pruned != 1)} and kept {report['kept']:,}."]
        lines += _leak_lines(report["leaks"]) if args.leaks else []
        lines += [f"{report['unaudited']:,} have not passed 'gate verify-wire'."] * bool(report["unaudited"])
    options.show(report, lines, args.json)
    return 0


def _status_lines(report: dict[str, Any]) -> list[str]:
    counts = ", ".join(f"{count:,} {state}" for state, count in report["messages"].items())
    scope = "" if report["sees_all"] else " (of those that this role may see)"
    waiting = "waiting for {recipient!r}: {messages:,}, the oldest for {oldest_seconds:,} s"
    dead = "dead: message {id} for {recipient!r}, {reason} ({attempts} attempts)"
    return [
        f"{counts}{scope}; {report['bytes'] >> 10:,} KiB",
        *map(waiting.format_map, report["backlog"]),
        *map(dead.format_map, report["dead"]),
        _retention_line(report["retention_seconds"]),
    ]


def _leak_lines(places: list[str]) -> list[str]:
    if not places:
        return ["No message is flagged. 'gate verify-wire' flags those with a leak."]
    return [
        *(f"  leaked: {options.printable(place)}" for place in places),
        "Later audits will report this. Once the policy is mended, sync and run 'gate verify-wire --target'.",
    ]


def _retention_line(seconds: int | None) -> str:
    if seconds is None:
        return "Messages stay until they are pruned. To bound the bus, run 'gate bus init --retention 7d'."
    return f"Messages go after {ages.spell(seconds)}, but none with rows before an audit has passed it."


def _retention(text: str | None) -> float | None:
    if text is None:
        return None
    return math.inf if text.strip().lower() == "forever" else ages.seconds(text, "--retention")
