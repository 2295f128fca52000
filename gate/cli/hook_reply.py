"""What `gate hook` answers a harness, before a call or after it."""

import json
import os
from contextlib import suppress
from functools import cache

from gate.config.load import config_path, load_config
from gate.config.model import Config, Tool
from gate.errors import GateError
from gate.harness.replies import REPLIES
from gate.harness.results import RESULTS
from gate.intercept.hook import filter_script
from gate.intercept.hook.decision import Json, decide, possible_tools, read_call
from gate.intercept.net.call import Call
from gate.intercept.standby import client as standby


def reply_to(
    format: str, payload: bytes, filter_path: str | None, *, is_result: bool, starts_standby: bool = False
) -> str:
    if format not in REPLIES:
        raise GateError(f"--format must be one of: {', '.join(REPLIES)}.")
    config, fault = _config(filter_path)
    call, fields = read_call(payload)
    reply = (_after if is_result else _before)(call, fields, format, config, fault)
    if filter_path and is_result:
        if not (config.net.enabled and config.net.standby):
            standby.stop(filter_path)
        elif starts_standby:
            standby.start(
                filter_path, [*filter_script.gate_command(), "hook", "--filter", filter_path, "--standby"]
            )
    return f"{json.dumps(reply)}\n" if reply else ""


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
