"""`gate hook`. Any failure ends in exit 2 with a reason, which every harness takes as a denial."""

import json
import os
import signal
import sys
from contextlib import suppress

from gate.cli.parsing import command_parser
from gate.config.load import config_path, load_config
from gate.errors import GateError
from gate.harness.replies import REPLIES
from gate.intercept.hook import filter_script
from gate.intercept.hook.decision import decide, possible_tools

# Gemini and Copilot run the raw command when a hook times out, so gate gives up first.
DEADLINE_SECONDS = 20


def hook(argv: list[str]) -> int:
    parser = command_parser("hook", example="""echo '{"tool_input": {"command": "psql -l"}}' | gate hook""")
    parser.add_argument("--format", choices=REPLIES, default="claude-code", help="the harness that is asking")
    parser.add_argument("--filter", metavar="FILE", help="the filter that called, to be kept up to date")
    options = parser.parse_args(argv)
    if options.filter:
        signal.alarm(DEADLINE_SECONDS)  # kills even a stuck parser; the filter then denies the call

    tools, fault = _guarded_tools(options.filter)
    decision = decide(sys.stdin.buffer.read(), tools, filter_script.gate_command(), fault)
    if reply := REPLIES[options.format].to(decision):
        print(json.dumps(reply))
    return 0


def _guarded_tools(filter_path: str | None) -> tuple[set[str], str]:
    modified = filter_script.config_time()
    try:
        if filter_path and not os.path.lexists(config_path()):  # a typo in GATE_CONFIG must not turn gate off
            raise GateError(f"there is no config at {config_path()}. A person can run 'gate init'.")
        config = load_config()
    except Exception as error:
        tools = set(filter_script.last_known_tools(filter_path or filter_script.filter_path()))
        text = ""
        with suppress(OSError), open(config_path(), encoding="utf-8", errors="replace") as file:
            text = file.read()
        fault = str(error) if isinstance(error, GateError) else f"{config_path()}: {type(error).__name__}."
        return tools | possible_tools(text), fault
    if filter_path:
        # A filter that cannot be updated, as under `gate protect`, is only slower.
        with suppress(GateError, OSError):
            filter_script.write(filter_path, config.tools, modified)
    return set(config.tools if config.enabled else ()), ""
