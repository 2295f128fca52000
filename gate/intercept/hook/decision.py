"""Decides what becomes of a harness's shell call: left alone, rewritten or denied."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from gate.config.model import Config, Mcp, Pattern, Pii, Tool
from gate.errors import GateError
from gate.intercept.hook.shell import rewrite

Json = dict[str, Any]

_SETTINGS = {field for model in (Config, Tool, Pattern, Pii, Mcp) for field in model._fields}
_USUAL_TOOLS = {"psql", "mysql", "sqlite3", "sqlcmd"}


class Decision(NamedTuple):
    arguments: Json | None = None  # the call's new arguments
    denial: str | None = None


def decide(payload: bytes, tools: Collection[str], gate: Sequence[str], fault: str = "") -> Decision:
    """With a `fault`, such as a broken config, whatever would have been guarded is denied for that reason."""
    tool, arguments = _call(payload)
    command = arguments.get("command", "")
    guarded = rewrite(command, tools, gate)
    if guarded == command:
        return Decision()
    if tool.lower() == "powershell":
        fault = "gate can only guard commands in a POSIX shell."
    if fault:
        return Decision(denial=f"gate did not let this command run, as it could not be guarded: {fault}")
    return Decision(arguments={**arguments, "command": guarded})


def possible_tools(broken_config: str) -> set[str]:
    """Every word of a config that cannot be loaded that may have been meant as a tool's name."""
    text = re.sub(r"(?m)(^|\s)#.*", "", broken_config)
    name = r"\w[\w.+-]*"
    words = re.findall(rf"(?m)^\W*({name})", text) + re.findall(rf"""(?<![\w.+-])({name})["' ]*:""", text)
    for line in re.findall(r"(?im)^\W*tools?\b.*", text):
        words += re.findall(name, line)
    return (set(words) - _SETTINGS - {"version"}) | _USUAL_TOOLS


def _call(payload: bytes) -> tuple[str, Json]:
    try:
        call = json.loads(payload)
        arguments = call["toolArgs"] if "toolArgs" in call else call["tool_input"]
        tool = str(call.get("tool_name") or call.get("toolName"))
        if isinstance(arguments, str):
            # Copilot's patch tool sends plain text here; its shell tool may send JSON as text.
            arguments = json.loads(arguments) if tool.lower() in ("bash", "powershell") else {}
        arguments.get("command", "").encode()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise GateError("stdin is not a tool call with a command in it, so the call is denied.") from None
    return tool, arguments
