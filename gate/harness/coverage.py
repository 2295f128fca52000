"""What gate covers in each harness. The limits are the harnesses' own, as their post-tool hooks allow."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gate.config.model import Config
from gate.harness.catalog import HARNESSES
from gate.harness.status import obstacles
from gate.intercept.net import store

GUARDED, SHELL, READS, MCP = "guarded commands", "other commands", "file reads and searches", "MCP results"
FAILED_COMMANDS, FAILED_MCP, PLACEHOLDERS = "failed commands", "failed MCP calls", "refusal of placeholders"
_BY_THE_NET = (SHELL, READS, MCP, FAILED_COMMANDS, FAILED_MCP)
_MENTIONS = "files that you mention in a prompt"

# What the net cannot see there, even when it is on.
_GAPS = {
    "claude-code": ("the page that WebFetch gives to its helper model",),
    "codex": (FAILED_MCP, "output of a command that is still running", "web search", _MENTIONS),
    "gemini": ("a result whose hook times out", _MENTIONS),
    "copilot-cli": (FAILED_MCP, "errors of its own tools", "a result whose hook times out", _MENTIONS),
    "opencode": (_MENTIONS,),
    "pi": (_MENTIONS,),
    "cursor": (SHELL, READS, FAILED_COMMANDS, FAILED_MCP, _MENTIONS),
}


class Coverage(NamedTuple):
    harness: str
    covered: list[str]
    not_covered: list[str]


def coverage(name: str, config: Config, *, has_hook: bool, has_net: bool) -> Coverage:
    is_on = config.enabled and has_hook
    parts = {GUARDED: is_on and bool(config.tools)}
    parts |= dict.fromkeys(_BY_THE_NET, is_on and has_net and config.net.enabled)
    parts |= {PLACEHOLDERS: is_on and has_net and config.pii.stable_placeholders}
    parts |= dict.fromkeys((*_GAPS[name], "images"), False)
    return Coverage(
        name, [part for part in parts if parts[part]], [part for part in parts if not parts[part]]
    )


def expect_real_files(format: str, folder: str, config: Config) -> bool:
    """Whether the net would see a later read of a file in this harness. If so, its memory is made ready."""
    harness = next(harness for harness in HARNESSES.values() if harness.format == format)
    if not config.net.enabled or READS in _GAPS[harness.name]:
        return False
    if harness.net_plugin:  # it says so itself once it has loaded
        return os.environ.get("GATE_NET") == format
    places = [
        ("global", Path(folder)),
        *(("project", each) for each in (Path(folder), *Path(folder).parents)),
    ]
    if all(any(obstacles(harness, scope, project, with_net=True)) for scope, project in places):
        return False
    if harness.name == "codex":  # the hook runs outside its sandbox, and the command inside
        with suppress(OSError):
            os.mkdir(store.folders(config)[1], 0o700)
    return True
