"""`gate hook`. Any failure ends in exit 2 with a reason, which the filter turns into a denial."""

import signal
import sys
from functools import partial
from types import SimpleNamespace

from gate.intercept.standby import client

# Gemini and Copilot go on unguarded when a hook times out, so gate gives up first.
DEADLINE_SECONDS = 20


def hook(argv: list[str]) -> int:
    options = _options(argv)
    if options.standby:
        return _stand_by(options.filter)
    if options.filter:
        signal.alarm(DEADLINE_SECONDS)  # kills even a stuck parser; the filter then denies the call
    payload = sys.stdin.buffer.read()
    reply = client.ask(options.filter, options.format, payload) if options.filter and options.result else None
    if reply is None:
        from gate.cli.regexes import use_prepared

        use_prepared()
        from gate.cli.hook_reply import reply_to

        reply = reply_to(
            options.format, payload, options.filter, is_result=options.result, starts_standby=True
        )
    sys.stdout.write(reply)
    return 0


def _stand_by(filter_path: str) -> int:
    from gate.cli.regexes import use_prepared

    use_prepared()
    from gate.cli.hook_reply import reply_to
    from gate.cli.rehearsal import rehearse
    from gate.intercept.standby.server import serve

    rehearse()
    serve(filter_path, partial(reply_to, filter_path=filter_path, is_result=True), DEADLINE_SECONDS)
    return 0


def _options(argv: list[str]) -> SimpleNamespace:
    match argv:
        case ["--format", format, "--filter", path, *rest] if rest in ([], ["--result"]):
            # What the filter writes: argparse would add a tenth.
            return SimpleNamespace(format=format, filter=path, result=bool(rest), standby=False)

    from gate.cli.parsing import command_parser
    from gate.harness.replies import REPLIES

    parser = command_parser("hook", example="""echo '{"tool_input": {"command": "psql -l"}}' | gate hook""")
    parser.add_argument("--format", choices=REPLIES, default="claude-code", help="the harness that is asking")
    parser.add_argument("--filter", metavar="FILE", help="the filter that called, to be kept up to date")
    parser.add_argument("--result", action="store_true", help="the call has been made: redact its result")
    parser.add_argument("--standby", action="store_true", help="wait for the filter's next results")
    options = SimpleNamespace(**vars(parser.parse_args(argv)))
    if options.standby and not options.filter:
        parser.error("--standby needs --filter")
    return options
