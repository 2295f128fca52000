"""`gate hook`. Any failure ends in exit 2 with a reason, which the filter turns into a denial."""

import json
import os
import signal
import sys
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from gate.config.load import config_path, load_config
from gate.config.model import Config, Tool
from gate.errors import GateError
from gate.harness.replies import REPLIES
from gate.harness.results import RESULTS
from gate.intercept.hook import filter_script
from gate.intercept.hook.decision import Json, decide, possible_tools, read_call
from gate.intercept.net.call import Call

# Gemini and Copilot go on unguarded when a hook times out, so gate gives up first.
DEADLINE_SECONDS = 20


class Options(NamedTuple):
    format: str
    filter: str | None
    result: bool


def hook(argv: list[str]) -> int:
    options = _options(argv)
    if options.filter:
        signal.alarm(DEADLINE_SECONDS)  # kills even a stuck parser; the filter then denies the call
    config, fault = _config(options.filter)
    call, fields = read_call(sys.stdin.buffer.read())
    if options.result:
        reply = _after(call, fields, options.format, config, fault)
    else:
        reply = _before(call, fields, options.format, config, fault)
    if reply:
        print(json.dumps(reply))
    return 0


def _before(call: Call, fields: Json, format: str, config: Config, fault: str) -> Json | None:
    @cache
    def has_net() -> bool:
        from gate.harness.coverage import expect_real_files

        # Cursor also runs Claude Code's hooks.
        return "cursor_version" not in fields and expect_real_files(format, call.folder, config)

    def guarded(line: str) -> str:
        from gate.intercept.hook.shell import Site, rewrite

        # Codex starts a new shell for each command, in a sandbox that may allow no named pipe.
        site = Site(has_net, keeps_shell=format != "codex")
        return rewrite(line, config.tools, filter_script.gate_command(), site)

    return REPLIES[format].to(decide(call, config.pii, guarded, fault))


def _after(call: Call, fields: Json, format: str, config: Config, fault: str) -> Json | None:
    results = RESULTS[format]
    try:
        if fault:
            raise GateError(fault)
        if not config.net.enabled:
            return None
        from gate.intercept.net.sorting import through_the_net

        texts = results.texts(fields)
        redacted = through_the_net(call, texts, config)
    except GateError as error:
        return results.withhold(f"gate withheld this result, although the call was made: {error}")
    return results.replace(redacted) if redacted != texts else None


def _options(argv: list[str]) -> Options:
    match argv:
        case ["--format", format, "--filter", path, *rest] if format in REPLIES and rest in (
            [],
            ["--result"],
        ):
            return Options(format, path, bool(rest))  # what the filter writes: argparse would add a tenth

    from gate.cli.parsing import command_parser

    parser = command_parser("hook", example="""echo '{"tool_input": {"command": "psql -l"}}' | gate hook""")
    parser.add_argument("--format", choices=REPLIES, default="claude-code", help="the harness that is asking")
    parser.add_argument("--filter", metavar="FILE", help="the filter that called, to be kept up to date")
    parser.add_argument("--result", action="store_true", help="the call has been made: redact its result")
    return Options(**vars(parser.parse_args(argv)))


def _config(filter_path: str | None) -> tuple[Config, str]:
    """The config in force. If it cannot be loaded: one with the tools that it may have meant, and why."""
    modified = filter_script.config_time()
    try:
        if filter_path and not os.path.lexists(config_path()):  # a typo in GATE_CONFIG must not turn gate off
            raise GateError(f"there is no config at {config_path()}. A person can run 'gate init'.")
        if filter_path and filter_script.is_emptied(filter_path):
            raise GateError(f"{config_path()} is empty. A person can delete it and run 'gate init'.")
        config = load_config()
    except Exception as error:
        tools = set(filter_script.last_known_tools(filter_path or filter_script.filter_path()))
        text = ""
        with suppress(OSError), open(config_path(), encoding="utf-8", errors="replace") as file:
            text = file.read()
        fault = str(error) if isinstance(error, GateError) else f"{config_path()}: {type(error).__name__}."
        return Config(tools=dict.fromkeys(tools | possible_tools(text), Tool())), fault
    if filter_path:
        # A filter that cannot be updated, as under `gate protect`, is only slower.
        with suppress(GateError, OSError):
            filter_script.write(filter_path, config, modified)
    return config if config.enabled else Config(), ""
