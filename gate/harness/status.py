"""Installed is not the same as active: a harness skips a hook that it does not trust, and says nothing."""

import hashlib
import json
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from gate.config.load import config_path
from gate.errors import GateError
from gate.harness import hooks, jsonc
from gate.harness.catalog import HARNESSES, SCOPES, Harness
from gate.harness.settings import Settings
from gate.intercept.hook.filter_script import filter_path
from gate.intercept.invocation import named_tools


class HookStatus(NamedTuple):
    harness: str
    scope: str
    path: str
    active: bool
    reason: str  # why it is not active, and what to do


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
        reason = next(_obstacles(harness, scope, project), "")
    except GateError as error:
        if b"gate" not in path.read_bytes():
            return None
        reason = str(error)
    return HookStatus(harness.name, scope, str(path), not reason, reason)


def bypassed_rules(harness: Harness, project: Path, tools: Collection[str]) -> Iterator[tuple[str, str]]:
    """The place and tool of each permission rule that will not match a rewritten command."""
    patterns = [pattern for scope in SCOPES for pattern in harness.paths(harness.rules, scope, project)]
    for path in sorted({path for pattern in patterns for path in pattern.parent.glob(pattern.name)}):
        lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
        for number, line in enumerate(lines, 1):
            for tool in named_tools(line, tools):
                if f"run -- {tool}" not in line:
                    yield f"{path}:{number}", tool


def _obstacles(harness: Harness, scope: str, project: Path) -> Iterator[str]:
    path = harness.hook_path(scope, project)
    again = f"Run 'gate init --harness {harness.name} --scope {scope}'."
    if not hooks.is_current(harness, path):
        yield f"It is not registered the way that this gate needs. {again}"
    # An escape sends the filter on to Python, so this tries the whole chain.
    probe = rb'{"tool_input": {"command": "\u003a"}}'
    if subprocess.run(
        ["/bin/sh", filter_path(), harness.format], input=probe, capture_output=True
    ).returncode:
        yield f"{filter_path()} is missing or cannot start gate, so commands are denied. {again}"
    if not Path(config_path()).exists():
        yield f"There is no config at {config_path()}, so guarded commands are denied. {again}"
    if harness.event:
        yield from _unreadable(harness, Settings(path))
    yield from _switched_off(harness, project)
    if scope == "project" and not _trusts(harness, project):
        yield f"{harness.name} does not trust this folder yet. Start it here and accept its trust prompt."
    if harness.name == "codex" and not _codex_trusts_hook(harness, path):
        yield "Codex skips a hook until you trust it. Start codex and approve the hook under /hooks."


def _unreadable(harness: Harness, settings: Settings) -> Iterator[str]:
    departures = {
        "a byte order mark": bool(settings.bom),
        "a comment": jsonc.has_comment(settings.text),
        "a trailing comma": jsonc.has_trailing_comma(settings.text),
    }
    if found := [name for name, present in departures.items() if present and name != harness.tolerates]:
        yield f"{harness.name} cannot read a file with {' or '.join(found)}. Save it as plain JSON."


def _switched_off(harness: Harness, project: Path) -> Iterator[str]:
    names, keys, off = _OFF_SWITCHES.get(harness.name, ((), (), None))
    files = [Settings((project if name[:2] == "./" else harness.user_folder()) / name) for name in names]
    deciding = next((file for file in files if file.get(*keys) is not None), None)
    if deciding and deciding.get(*keys) is off:
        yield f"{deciding.path} turns hooks off with {'.'.join(keys)}. Remove that setting."
    for file in files:
        if harness.command in (file.get("hooksConfig", "disabled") or []):
            yield f"{file.path} lists it under hooksConfig.disabled. Remove it from that list."


def _trusts(harness: Harness, project: Path) -> bool:
    def user_file(name: str) -> Settings:
        return Settings(harness.user_folder() / name)

    folders = [str(folder) for folder in (project, *project.parents)]
    match harness.name:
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


def _codex_trusts_hook(harness: Harness, path: Path) -> bool:
    """Codex stores a hash of each entry that the user approved, under the entry's place in its file."""
    _, _, group, _, at = hooks.entries(harness, Settings(path))[0]
    key = f"{path}:pre_tool_use:{group}:{at}"
    entry = {"event_name": "pre_tool_use", **hooks.registration(harness)}
    entry["hooks"][0]["async"] = False
    digest = hashlib.sha256(json.dumps(entry, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    state = Settings(harness.user_folder() / "config.toml").get("hooks", "state", key) or {}
    return state.get("trusted_hash") == f"sha256:{digest}" and state.get("enabled") is not False
