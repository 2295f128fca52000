"""Puts `gate mcp` in front of the MCP servers in a harness's settings, and takes it away again."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gate.errors import GateError
from gate.harness.catalog import Harness
from gate.harness.jsonc import Keys
from gate.harness.settings import Settings
from gate.intercept.invocation import program_name


class Server(NamedTuple):
    settings: Settings
    keys: Keys

    @property
    def name(self) -> str:
        return str(self.keys[-1])

    @property
    def argv(self) -> list[str]:
        """Empty for a server that is reached over HTTP."""
        command, args = self.settings.get(*self.keys, "command"), self.settings.get(*self.keys, "args") or []
        if isinstance(command, list):
            return command
        if not isinstance(args, list):
            raise GateError(f"{self.settings.path}: the args of server '{self.name}' must be a list.")
        return [command, *args] if command else []

    @property
    def proxy(self) -> list[str]:
        """The words at the start of its command that are gate's."""
        argv = [str(word) for word in self.argv]
        at = 4 if argv[1:4] == ["-P", "-m", "gate"] else 1
        if [program_name(word) for word in argv[at - 1 : at + 1]] != ["gate", "mcp"]:
            return []
        at += 1
        for option, length in (("--name", 2), ("--", 1)):
            if argv[at:] and argv[at].partition("=")[0] == option:
                at += 1 if "=" in argv[at] else length
        return argv[:at]

    def wrap(self, gate: Sequence[str]) -> None:
        self._change_start(len(self.proxy), _proxy(gate, self.name))

    def unwrap(self) -> None:
        self._change_start(len(self.proxy), [])

    def _change_start(self, length: int, words: list[str]) -> None:
        """Replace the first `length` words. The rest of the list keeps its layout and comments."""
        settings, command = self.settings, (*self.keys, "command")
        items = command
        if not isinstance(settings.get(*command), list):
            items = (*self.keys, "args")
            first, *words = [*words, *self.argv[length : length + 1]]
            settings.put(command, first)
        for _ in range(length):
            settings.remove((*items, 0))
        if words and not settings.get(*items):
            settings.put(items, words)
        else:
            for word in reversed(words):
                settings.insert(items, 0, word)
        if not settings.get(*items):
            settings.remove(items)


def find(harness: Harness, scope: str, project: Path) -> list[Server]:
    found = []
    for settings in map(Settings, harness.paths(harness.servers, scope, project)):
        # `claude mcp add` files a server under its project, but in the user's own file.
        projects = _names(settings, ("projects",))
        for table in [(), *projects]:
            found += [Server(settings, keys) for keys in _names(settings, (*table, harness.servers_key))]
    return found


def add(harness: Harness, scope: str, project: Path, name: str, argv: list[str], gate: list[str]) -> Server:
    paths = harness.paths(harness.servers, scope, project)
    settings = Settings(next((path for path in paths if path.exists()), paths[0]))
    server = Server(settings, (harness.servers_key, name))
    if settings.get(*server.keys) is None:
        words = [*_proxy(gate, name), *argv]
        start = {"command": words} if harness.name == "opencode" else {"command": words[0], "args": words[1:]}
        settings.put(server.keys, {**harness.server, **start})
    elif server.argv[len(server.proxy) :] == argv:
        server.wrap(gate)
    else:
        raise GateError(
            f"{settings.path}: already has another server named '{name}'. Wrap it with --wrap-mcp."
        )
    return server


def _proxy(gate: Sequence[str], name: str) -> list[str]:
    return [*gate, "mcp", *([f"--name={name}"] if name.startswith("-") else ["--name", name]), "--"]


def _names(settings: Settings, keys: Keys) -> list[Keys]:
    table = settings.get(*keys)
    return [(*keys, name) for name in table] if isinstance(table, dict) else []
