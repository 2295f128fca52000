"""Where each harness keeps its hooks, MCP servers and permission rules."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gate.intercept.hook.filter_script import PLACE

TIMEOUT_SECONDS = 30
SCOPES = ("global", "project")


class Files(NamedTuple):
    """Global names are relative to the harness's own folder, project names to the project."""

    user: tuple[str, ...]
    project: tuple[str, ...]


class Hook(NamedTuple):
    """One entry in a harness's settings."""

    event: str
    matcher: str | None
    argument: str = ""  # for the filter, which says what each means


class Harness(NamedTuple):
    name: str
    format: str  # of its replies
    folder: str  # under the home folder
    moved_to: str  # the same folder, when this variable is set
    hooks: Files
    servers: Files
    rules: Files
    event: str | None = None  # None: the hook is a plugin file
    matcher: str | None = None  # entries are grouped under it
    entry: Mapping[str, Any] = {}  # what stands beside the command
    command_key: str = "command"
    versioned: bool = False  # its hooks file starts with "version": 1
    tolerates: str = ""  # the one departure from JSON that it accepts in that file
    servers_key: str = "mcpServers"
    server: Mapping[str, Any] = {}  # what a new server has beside its command
    net_hooks: tuple[Hook, ...] = ()
    net_plugin: Mapping[str, str] = {}  # each file, relative to the hook's own, and its source in plugins/

    def registered(self, *, with_net: bool) -> list[Hook]:
        shell = [Hook(self.event, self.matcher)] if self.event else []
        return [*shell, *self.net_hooks] if with_net else shell

    @property
    def command(self) -> str:
        # With $HOME left open, a project's settings work for everyone who has run `gate init`.
        return f'/bin/sh "$HOME/{PLACE}" {self.format}'

    def user_folder(self) -> Path:
        variable, _, below = self.moved_to.partition("/")
        return Path(moved, below) if (moved := os.environ.get(variable)) else Path.home() / self.folder

    def paths(self, files: Files, scope: str, project: Path) -> list[Path]:
        if scope == "project":
            return [project / name for name in files.project]
        # ~/.claude.json lies beside its folder, unless the folder has been moved.
        beside = self.user_folder() if os.environ.get(self.moved_to) else Path.home()
        return [beside / name[2:] if name[:2] == "~/" else self.user_folder() / name for name in files.user]

    def hook_path(self, scope: str, project: Path) -> Path:
        return self.paths(self.hooks, scope, project)[0]


_BLOCKING = {"type": "command", "timeout": TIMEOUT_SECONDS, "onFailure": "block"}
_ALL = (
    Harness(
        "claude-code",
        "claude-code",
        ".claude",
        "CLAUDE_CONFIG_DIR",
        hooks=Files(("settings.json",), (".claude/settings.json",)),
        servers=Files(("~/.claude.json",), (".mcp.json",)),
        rules=Files(("settings.json",), (".claude/settings.json", ".claude/settings.local.json")),
        event="PreToolUse",
        matcher="Bash|Monitor|PowerShell",  # a rewrite of Monitor's command is dropped unless it is named
        entry=_BLOCKING,
        tolerates="a byte order mark",
        server={"type": "stdio"},
        net_plugin={
            "skills/gate/.claude-plugin/plugin.json": "claude-code-manifest.json",
            "skills/gate/hooks/hooks.json": "claude-code-hooks.json",
            "skills/gate/hooks/net.js": "claude-code-net.js",
        },
    ),
    Harness(
        "opencode",
        "opencode",
        ".config/opencode",
        "XDG_CONFIG_HOME/opencode",
        hooks=Files(("plugin/gate.ts",), (".opencode/plugin/gate.ts",)),
        servers=Files(("opencode.json", "opencode.jsonc"), ("opencode.json", "opencode.jsonc")),
        rules=Files(("opencode.json*",), ("opencode.json*",)),
        servers_key="mcp",
        server={"type": "local"},
        net_plugin={"gate-net.ts": "opencode-net.ts"},
    ),
    Harness(
        "cursor",
        "cursor",
        ".cursor",
        "",
        hooks=Files(("hooks.json",), (".cursor/hooks.json",)),
        servers=Files(("mcp.json",), (".cursor/mcp.json",)),
        rules=Files(("cli-config.json",), (".cursor/cli.json",)),
        event="preToolUse",
        entry={"matcher": "Shell", "timeout": TIMEOUT_SECONDS, "failClosed": True},
        net_hooks=(Hook("preToolUse", "Write|MCP:.*", "write"), Hook("postToolUse", "MCP:.*", "result")),
        versioned=True,
    ),
    Harness(
        "copilot-cli",
        "copilot",
        ".copilot",
        "COPILOT_HOME",
        hooks=Files(("hooks/gate.json",), (".github/hooks/gate.json",)),
        servers=Files(("mcp-config.json",), (".mcp.json", ".github/mcp.json")),
        rules=Files(("permissions-config.json",), ()),
        event="preToolUse",
        entry={"type": "command", "timeoutSec": TIMEOUT_SECONDS},
        command_key="bash",
        versioned=True,
        server={"type": "stdio", "tools": ["*"]},
        net_hooks=(Hook("postToolUse", None, "result"),),  # its shell hook is called for every tool
    ),
    Harness(
        "codex",
        "codex",
        ".codex",
        "CODEX_HOME",
        hooks=Files(("hooks.json",), (".codex/hooks.json",)),
        servers=Files(("config.toml",), (".codex/config.toml",)),
        rules=Files(("rules/*.rules",), (".codex/rules/*.rules",)),
        event="PreToolUse",
        matcher="^Bash$",
        entry=_BLOCKING,
        servers_key="mcp_servers",
        net_hooks=(Hook("PreToolUse", "^(apply_patch$|mcp__)", "write"), Hook("PostToolUse", ".*", "result")),
    ),
    Harness(
        "gemini",
        "gemini",
        ".gemini",
        "GEMINI_CLI_HOME/.gemini",
        hooks=Files(("settings.json",), (".gemini/settings.json",)),
        servers=Files(("settings.json",), (".gemini/settings.json",)),
        rules=Files(("settings.json", "policies/*"), (".gemini/settings.json", ".gemini/policies/*")),
        event="BeforeTool",
        matcher="^run_shell_command$",
        entry={"type": "command", "timeout": TIMEOUT_SECONDS * 1000},
        tolerates="a comment",
        net_hooks=(Hook("BeforeTool", "^(?!run_shell_command$)", "write"), Hook("AfterTool", ".*", "result")),
    ),
    Harness(
        "pi",
        "pi",
        ".pi/agent",
        "PI_CODING_AGENT_DIR",
        hooks=Files(("extensions/gate.ts",), (".pi/extensions/gate.ts",)),
        servers=Files(("mcp.json",), (".pi/mcp.json",)),
        rules=Files((), ()),
        net_plugin={"gate-net.ts": "pi-net.ts"},
    ),
)
HARNESSES = {harness.name: harness for harness in _ALL}
