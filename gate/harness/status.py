"""Installed is not the same as active: a harness skips a hook that it does not trust, and says nothing."""

import hashlib
import json
import re
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from gate.config.load import config_path, load_config
from gate.errors import GateError
from gate.harness import hooks, jsonc
from gate.harness.catalog import HARNESSES, SCOPES, Harness, Hook
from gate.harness.settings import Settings
from gate.intercept.hook.filter_script import filter_path, is_emptied
from gate.intercept.invocation import named_tools


class HookStatus(NamedTuple):
    harness: str
    scope: str
    path: str
    active: bool
    reason: str  # why it is not active, and what to do
    guards_commands: bool = False  # it may, although the net beside it is not active


# harness: its settings files (a leading ./ is the project), the keys, and the value that turns hooks off
_OFF_SWITCHES = {
    "claude-code": (
        ("./.claude/settings.local.json", "./.claude/settings.json", "settings.json"),
        ("disableAllHooks",),
        True,
    ),
    "copilot-cli": (("./.github/copilot/settings.json", "settings.json"), ("disableAllHooks",), True),
    "codex": (("./.codex/config.toml", "config.toml"), ("features", "hooks"), False),
    "gemini": (("./.gemini/settings.json", "settings.json"), ("hooksConfig", "enabled"), False),
}


def installed_hooks() -> list[HookStatus]:
    """The user's hooks, and those of the project in the current folder."""
    found: dict[Path, HookStatus] = {}
    for harness in HARNESSES.values():
        for scope in SCOPES:
            if status := hook_status(harness, scope, Path.cwd()):
                found.setdefault(Path(status.path), status)
    return list(found.values())


def hook_status(harness: Harness, scope: str, project: Path) -> HookStatus | None:
    path = harness.hook_path(scope, project)
    try:
        if not hooks.is_installed(harness, path):
            return None
        reason = _first_obstacle(harness, scope, project)
        if not reason and _wants_net():
            reason = next(obstacles(harness, scope, project, with_net=True), "")
            return HookStatus(harness.name, scope, str(path), not reason, reason, guards_commands=True)
    except GateError as error:
        if not path.exists() or b"gate" not in path.read_bytes():
            return None
        reason = str(error)
    return HookStatus(harness.name, scope, str(path), not reason, reason, guards_commands=not reason)


def bypassed_rules(harness: Harness, project: Path, tools: Collection[str]) -> Iterator[tuple[str, str]]:
    """The place and tool of each permission rule that will not match a rewritten command."""
    patterns = [pattern for scope in SCOPES for pattern in harness.paths(harness.rules, scope, project)]
    for path in sorted({path for pattern in patterns for path in pattern.parent.glob(pattern.name)}):
        lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
        for number, line in enumerate(lines, 1):
            for tool in named_tools(line, tools):
                if f"run -- {tool}" not in line:
                    yield f"{path}:{number}", tool


def obstacles(harness: Harness, scope: str, project: Path, *, with_net: bool) -> Iterator[str]:
    """Whatever in the harness's own settings keeps it from calling gate."""
    path = harness.hook_path(scope, project)
    if not hooks.is_current(harness, path, with_net=with_net):
        part = "The net beside it" if with_net else "It"
        yield f"{part} is not registered the way that this gate needs. {_again(harness, scope)}"
    if harness.event:
        yield from _unreadable(harness, Settings(path))
    yield from _switched_off(harness, project)
    if with_net and harness.name == "claude-code":
        yield from _mod_switched_off(harness, project)
    needs_trust = harness.name != "claude-code" or with_net  # it runs a project's hooks, but not its mods
    if scope == "project" and needs_trust and not _trusts(harness, project):
        yield f"{harness.name} does not trust this folder yet. Start it here and accept its trust prompt."
    registered = harness.registered(with_net=with_net)
    if harness.name == "codex" and not all(_codex_trusts(harness, hook, path) for hook in registered):
        yield "Codex skips a hook until you trust it. Start codex and approve each of gate's under /hooks."


def _first_obstacle(harness: Harness, scope: str, project: Path) -> str:
    again = _again(harness, scope)
    # An escape sends the filter on to Python, so this tries the whole chain.
    probe = rb'{"tool_input": {"command": "\u003a"}}'
    if subprocess.run(
        ["/bin/sh", filter_path(), harness.format], input=probe, capture_output=True
    ).returncode:
        return f"{filter_path()} is missing or cannot start gate, so commands are denied. {again}"
    if not Path(config_path()).exists():
        return f"There is no config at {config_path()}, so guarded commands are denied. {again}"
    if is_emptied(filter_path()):
        return f"{config_path()} is empty, so guarded commands are denied. Delete it. {again}"
    return next(obstacles(harness, scope, project, with_net=False), "")


def _again(harness: Harness, scope: str) -> str:
    return f"Run 'gate init --harness {harness.name} --scope {scope}'."


def _wants_net() -> bool:
    try:
        return load_config().needs_net_hooks
    except GateError:  # which is reported on its own
        return False


def _mod_switched_off(harness: Harness, project: Path) -> Iterator[str]:
    for file in _switch_files(harness, project):
        if file.get("enabledPlugins", "gate@skills-dir") is False:
            yield f"{file.path} turns the net's mod off under enabledPlugins. Remove that setting."


def _switch_files(harness: Harness, project: Path) -> list[Settings]:
    names = _OFF_SWITCHES[harness.name][0] if harness.name in _OFF_SWITCHES else ()
    return [Settings((project if name[:2] == "./" else harness.user_folder()) / name) for name in names]


def _unreadable(harness: Harness, settings: Settings) -> Iterator[str]:
    departures = {
        "a byte order mark": bool(settings.bom),
        "a comment": jsonc.has_comment(settings.text),
        "a trailing comma": jsonc.has_trailing_comma(settings.text),
    }
    if found := [name for name, present in departures.items() if present and name != harness.tolerates]:
        yield f"{harness.name} cannot read a file with {' or '.join(found)}. Save it as plain JSON."


def _switched_off(harness: Harness, project: Path) -> Iterator[str]:
    _, keys, off = _OFF_SWITCHES.get(harness.name, ((), (), None))
    files = _switch_files(harness, project)
    deciding = next((file for file in files if file.get(*keys) is not None), None)
    if deciding and deciding.get(*keys) is off:
        yield f"{deciding.path} turns hooks off with {'.'.join(keys)}. Remove that setting."
    for file in files:
        if any(str(name).startswith(harness.command) for name in file.get("hooksConfig", "disabled") or []):
            yield f"{file.path} lists it under hooksConfig.disabled. Remove it from that list."


def _trusts(harness: Harness, project: Path) -> bool:
    def user_file(name: str) -> Settings:
        return Settings(harness.user_folder() / name)

    folders = [str(folder) for folder in (project, *project.parents)]
    match harness.name:
        case "claude-code":
            state = Settings(harness.paths(harness.servers, "global", project)[0])
            return any(state.get("projects", folder, "hasTrustDialogAccepted") for folder in folders)
        case "codex":
            return bool(user_file("config.toml").get("projects", str(project), "trust_level") == "trusted")
        case "copilot-cli":
            return any(folder in folders for folder in user_file("config.json").get("trustedFolders") or [])
        case "gemini" if user_file("settings.json").get("security", "folderTrust", "enabled") is not False:
            rules = {
                str(Path(folder).parent) if rule == "TRUST_PARENT" else folder: rule != "DO_NOT_TRUST"
                for folder, rule in user_file("trustedFolders.json").get().items()
            }
            return next((rules[folder] for folder in folders if folder in rules), False)
        case "pi":
            saved = (user_file("trust.json").get(folder) for folder in folders)
            default = user_file("settings.json").get("defaultProjectTrust") == "always"
            return bool(next((decision for decision in saved if decision is not None), default))
    return True


def _codex_trusts(harness: Harness, hook: Hook, path: Path) -> bool:
    """Codex stores a hash of each entry that the user approved, under the entry's place in its file."""
    if not (place := hooks.place_of(harness, hook, Settings(path))):
        return False
    event = re.sub(r"\B(?=[A-Z])", "_", hook.event).lower()
    key = f"{path}:{event}:{place[2]}:{place[4]}"
    entry = {"event_name": event, **hooks.registration(harness, hook)}
    entry["hooks"][0]["async"] = False
    digest = hashlib.sha256(json.dumps(entry, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    state = Settings(harness.user_folder() / "config.toml").get("hooks", "state", key) or {}
    return state.get("trusted_hash") == f"sha256:{digest}" and state.get("enabled") is not False
