"""Decides what becomes of a harness's tool call: left alone, rewritten or denied."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from gate.config.model import Config, Mcp, Net, Pattern, Pii, Tool
from gate.errors import GateError
from gate.intercept.net.call import Call
from gate.intercept.refusal import refusal
from gate.redact.placeholders import Placeholders

Json = dict[str, Any]

_SETTINGS = {field for model in (Config, Tool, Pattern, Pii, Mcp, Net) for field in model._fields}
_USUAL_TOOLS = {"psql", "mysql", "sqlite3", "sqlcmd"}
_STABLE_SUFFIX = re.compile(r":[0-9a-f]{16}\W")


class Decision(NamedTuple):
    arguments: Json | None = None  # the call's new arguments
    denial: str | None = None


class CannotGuard(GateError):
    """A line that guarding would spoil."""


def decide(call: Call, pii: Pii, rewrite: Callable[[str], str], fault: str = "") -> Decision:
    """With a `fault`, such as a broken config, whatever would have been guarded is denied for that reason."""
    if not call.is_talk:
        given = call.command if call.is_shell else json.dumps(call.arguments, ensure_ascii=False)
        if placeholder := Placeholders(pii).issued_in(given):
            return Decision(denial=f"gate: {refusal(placeholder)}")
        if fault and _STABLE_SUFFIX.search(given):
            return Decision(denial=f"gate could not check this call for placeholders: {fault}")
    try:
        if not call.is_shell or (guarded := rewrite(call.command)) == call.command:
            return Decision()
        if call.tool.lower() == "powershell":
            fault = "gate can only guard commands in a POSIX shell."
    except CannotGuard as error:
        fault = fault or str(error)
    if fault:
        return Decision(denial=f"gate did not let this command run, as it could not be guarded: {fault}")
    return Decision(arguments={**call.arguments, "command": guarded})


def possible_tools(broken_config: str) -> set[str]:
    """Every word of a config that cannot be loaded that may have been meant as a tool's name."""
    text = re.sub(r"(?m)(^|\s)#.*", "", broken_config)
    name = r"\w[\w.+-]*"
    words = re.findall(rf"(?m)^\W*({name})", text) + re.findall(rf"""(?<![\w.+-])({name})["' ]*:""", text)
    for line in re.findall(r"(?im)^\W*tools?\b.*", text):
        words += re.findall(name, line)
    return (set(words) - _SETTINGS - {"version"}) | _USUAL_TOOLS


def read_call(payload: bytes) -> tuple[Call, Json]:
    """The call in a hook's input, and the whole input."""
    try:
        fields = json.loads(payload)
        arguments = fields["toolArgs"] if "toolArgs" in fields else fields["tool_input"]
        if isinstance(arguments, str):
            with suppress(ValueError):  # Copilot may send JSON as text. Its patch tool sends plain text.
                arguments = json.loads(arguments)
        tool = str(fields.get("tool_name") or fields.get("toolName") or "")
        call = Call(tool, arguments, str(fields.get("cwd") or os.getcwd()))
        if call.is_shell:
            arguments.get("command", "").encode()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise GateError("stdin is not a tool call with a command in it, so the call is denied.") from None
    return call, fields
