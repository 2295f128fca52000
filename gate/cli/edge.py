"""`gate edge`, which the hook writes round a line whose commands pass a guarded tool's output on."""

import re

from gate.intercept.edge import lifetime
from gate.intercept.edge.channel import NAME

_USAGE = "gate edge open NAME | close NAME [CODE] | run -- COMMAND..."


def edge(argv: list[str]) -> int:
    # The line waits for each of these, so the config and argparse are loaded only when they are needed.
    match argv:
        case ["close", name, *code] if re.fullmatch(rf"{NAME}( \d+)?", " ".join(argv[1:])):
            withheld = lifetime.close_edge(name)
            return sum(map(int, code)) or withheld
        case ["open", name] if re.fullmatch(NAME, name):
            from gate.config.load import load_config

            lifetime.open_edge(name, load_config())
            return 0
        case ["run", "--", _, *_]:
            from gate.config.load import load_config

            return lifetime.run_inside_edge(argv[2:], load_config())

    from gate.cli.parsing import command_parser

    parser = command_parser("edge", example="gate edge run -- sh -c 'echo ann@corp.example'")
    parser.usage = _USAGE
    parser.parse_known_args(argv)
    return parser.error("these are not the arguments that the hook writes")
