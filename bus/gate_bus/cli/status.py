"""`gate status`."""

from datetime import datetime

from gate.cli.parsing import command_parser
from gate_bus.cli import ages, options
from gate_bus.sync.consumer.status import Status, read_status


def status(argv: list[str]) -> int:
    parser = command_parser("status", example="gate status --target postgresql:///staging --max-lag 15m")
    options.add(parser, "target")
    parser.add_argument(
        "--max-lag", metavar="AGE", help="exit 1 if the copy is older, such as 90s, 15m or 2h"
    )
    parser.json_flag()
    args = parser.parse_args(argv)
    most = None if args.max_lag is None else ages.seconds(args.max_lag, "--max-lag")

    found = read_status(args.target)
    is_stale = found.lag is None or (most is not None and found.lag > most)
    report = {
        "stale": is_stale,
        "lag_seconds": found.lag and round(found.lag, 3),
        "last_success": found.succeeded_at and found.succeeded_at.isoformat(),
        "failing": found.is_failing,
        "last_error": found.failed_at and {"at": found.failed_at.isoformat(), "message": found.error},
    }
    options.show(report, _lines(found, is_stale), args.json)
    return int(is_stale)


def _lines(found: Status, is_stale: bool) -> list[str]:
    def when(moment: datetime | None) -> str:
        if not moment:
            return "none"
        return f"{moment:%Y-%m-%d %H:%M:%S} UTC, {ages.spell((found.now - moment).total_seconds())} ago"

    if found.lag is None:
        return ["No round has finished in this target. Check --target, or see the log of 'gate sync'."]
    is_mended = found.failed_at and not found.is_failing
    return [
        f"last success  {when(found.succeeded_at)}",
        f"lag           {ages.spell(found.lag)}{', which is past --max-lag' if is_stale else ''}",
        f"last error    {when(found.failed_at)}{', before the last success' if is_mended else ''}",
        *(f"  {options.printable(line)}" for line in (found.error or "").splitlines()),
    ]
