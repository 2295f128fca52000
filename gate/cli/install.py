"""`gate init`, `uninstall`, `protect` and `unprotect`."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

from gate.cli.parsing import command_parser
from gate.config.edit import ensure_starter, is_starter
from gate.config.guard import refuse_inside_agent
from gate.config.load import config_path, load_config
from gate.config.model import Config
from gate.errors import GateError
from gate.harness import hooks, projects, protection, servers
from gate.harness.catalog import HARNESSES, SCOPES, Harness
from gate.harness.status import bypassed_rules, hook_status
from gate.intercept.hook import filter_script
from gate.intercept.net import store
from gate.intercept.standby import client as standby


def init(argv: list[str]) -> int:
    parser = command_parser("init", example="gate init --harness codex\ngate init --wrap-mcp --yes")
    parser.add_argument("--harness", choices=HARNESSES, default="claude-code", type=str.lower)
    parser.add_argument(
        "--scope",
        choices=SCOPES,
        default="global",
        type=lambda word: "global" if word.lower() == "user" else word.lower(),
        help="your own settings (the default), or those of the project in this folder",
    )
    job = parser.add_mutually_exclusive_group()
    job.add_argument("--wrap-mcp", action="store_true", help="put gate in front of existing MCP servers")
    job.add_argument("--mcp", metavar="NAME", help="add an MCP server with gate in front of it")
    parser.add_argument("--mcp-cmd", metavar="CMD", help="the command that starts that server")
    parser.add_argument("--servers", metavar="A,B", help="with --wrap-mcp: only these servers")
    parser.add_argument("--yes", action="store_true", help="with --wrap-mcp: write; without it, only show")
    options = parser.parse_args(argv)
    if (options.mcp is None) != (options.mcp_cmd is None):
        parser.error("--mcp and --mcp-cmd go together")
    if options.servers is not None and not options.wrap_mcp:
        parser.error("--servers needs --wrap-mcp")
    refuse_inside_agent("init")

    harness = HARNESSES[options.harness]
    if options.wrap_mcp:
        _wrap_servers(harness, options.scope, options.servers, options.yes)
        _warn_of_other_servers(harness, options.scope)
    elif options.mcp is not None:
        _add_server(harness, options.scope, options.mcp, options.mcp_cmd)
    else:
        _install_hook(harness, options.scope)
    return 0


def _prepare(scope: str) -> None:
    if ensure_starter():
        print(f"Wrote a starter config to {config_path()}.")
    load_config()
    if scope == "project":
        protection.refuse_if_protected()
        projects.remember(Path.cwd())
    if os.environ.get("GATE_CONFIG"):
        _warn("GATE_CONFIG is set. Start the harness with it too, or gate will not find this config.")


def _install_hook(harness: Harness, scope: str) -> None:
    path = harness.hook_path(scope, Path.cwd())
    hooks.is_installed(harness, path)  # refuses a broken file before anything is written
    _prepare(scope)
    with suppress(PermissionError):  # a protected filter's time stamp
        filter_script.build(filter_script.filter_path())
    config = load_config()
    is_new = hooks.install(harness, path, with_net=config.needs_net_hooks)
    print(f"{'Installed the hook' if is_new else 'The hook is already'} in {path}.")
    if config.net.enabled:
        print("The net is on: other tools' results pass through gate too. 'gate validate' lists the gaps.")
    else:
        print("The net is off, so only guarded tools are covered. 'gate validate' says how to turn it on.")
    if not config.enabled:
        _warn("gate is turned off. Run 'gate enable'.")
    print(f"Guarded tools: {', '.join(config.tools) or 'none'}. Change them with 'gate config'.")
    run = shlex.join([*filter_script.gate_command(), "run", "--"])
    for place, tool in bypassed_rules(harness, Path.cwd(), config.tools):
        _warn(f"{place}: a rule about {tool} will stop matching. Add the same rule for: {run} {tool}")
    if harness.name == "codex":
        print("Codex runs gate inside its sandbox, so a database on the network needs network access there.")
    if (status := hook_status(harness, scope, Path.cwd())) and not status.active:
        print(f"Not active yet: {status.reason}")
    print(f"Restart {harness.name}, then check with 'gate validate'.")


def _wrap_servers(harness: Harness, scope: str, only: str | None, write: bool) -> None:
    found = servers.find(harness, scope, Path.cwd())
    if only is not None:
        names = {name.strip() for name in only.split(",")} - {""}
        if unknown := names - {server.name for server in found}:
            known = ", ".join(server.name for server in found) or "none"
            raise GateError(
                f"no {scope} MCP server is named {', '.join(sorted(unknown))}. There are: {known}."
            )
        found = [server for server in found if server.name in names]
    if not found:
        print(f"{harness.name} has no MCP servers in its {scope} settings.")
    for server in found:
        if not server.argv:
            state = "UNPROTECTED unless the net is on: it has no command to wrap, as with HTTP servers"
        elif server.proxy and shutil.which(server.proxy[0]):  # a gate that has moved is replaced
            state = "already wrapped"
        else:
            server.wrap(filter_script.gate_command())
            state = "wrapped" if write else "would be wrapped"
        print(f"{server.name} ({server.settings.path}): {state}")
    changed = {server.settings for server in found if server.settings.changed}
    if changed and write:
        _prepare(scope)
        for settings in changed:
            settings.save()
        print(f"Restart {harness.name}.")
    elif changed:
        print("Nothing was written. Add --yes to do it.")


def _warn_of_other_servers(harness: Harness, scope: str) -> None:
    (other,) = set(SCOPES) - {scope}
    try:
        found = servers.find(harness, other, Path.cwd())
        names = [server.name for server in found if server.argv and not server.proxy]
    except GateError as error:
        return _warn(str(error))
    if names:
        _warn(f"these {other} servers are not wrapped: {', '.join(names)}. Add --scope {other} for them.")
    return None


def _add_server(harness: Harness, scope: str, name: str, command: str) -> None:
    try:
        argv = shlex.split(command)
    except ValueError:
        raise GateError("--mcp-cmd has a quote that is never closed.") from None
    if not argv or not name:
        raise GateError("--mcp and --mcp-cmd cannot be empty.")
    server = servers.add(harness, scope, Path.cwd(), name, argv, filter_script.gate_command())
    _prepare(scope)
    server.settings.save()
    print(f"{name} runs behind gate in {server.settings.path}. Restart {harness.name}.")


def uninstall(argv: list[str]) -> int:
    parser = command_parser("uninstall", example="gate uninstall")
    parser.add_argument("--yes", action="store_true", help="do not ask before each step")
    options = parser.parse_args(argv)
    refuse_inside_agent("uninstall")
    protection.refuse_if_protected()
    step = partial(_step, is_agreed=options.yes)

    done, unread = [], []
    for (scope, project), harness in product(projects.places(), HARNESSES.values()):
        try:
            for question, action in _removals(harness, scope, project):
                done.append(step(question, action))
        except GateError as error:
            unread.append(str(error))
    # A hook without its filter would deny every command.
    if all(done) and not unread:
        standby.stop_all(filter_script.filter_path())
        memories = _memory_folders()
        own = [*(folder / store.FILE for folder in memories), *_own_files()]
        done += [step(f"Delete {path}", path.unlink) for path in own if path.exists()]
        for folder in (projects.record_path().parent, *memories[1:]):
            with suppress(OSError):
                folder.rmdir()
    if unread:
        raise GateError("\n".join(dict.fromkeys(unread)))
    print("Done." if done and all(done) else "Some of it was kept." if done else "Nothing is installed.")
    if os.path.exists(config_path()):
        print(f"Your config stays in {config_path()}.")
    return 0


def _removals(harness: Harness, scope: str, project: Path) -> Iterator[tuple[str, Callable[[], None]]]:
    path = harness.hook_path(scope, project)
    if hooks.is_installed(harness, path):
        yield f"Remove the hook from {path}", partial(hooks.uninstall, harness, path)
    for server in servers.find(harness, scope, project):
        if server.proxy:
            yield f"Unwrap MCP server {server.name} in {server.settings.path}", partial(_unwrap, server)


def _step(question: str, action: Callable[[], None], *, is_agreed: bool) -> bool:
    """Says whether it was taken."""
    print(f"{question}? [y/N] ", end="yes\n" if is_agreed else "", flush=True)
    answer = "yes" if is_agreed else sys.stdin and sys.stdin.readline()
    if not answer:
        print("no answer (--yes skips the questions)")
    elif answer.strip().lower() in ("y", "yes"):
        action()
        return True
    return False


def _unwrap(server: servers.Server) -> None:
    server.unwrap()
    server.settings.save()


def _own_files() -> list[Path]:
    """A config that the user has edited is theirs."""
    config = [Path(config_path())] if is_starter() else []
    return [Path(filter_script.filter_path()), projects.record_path(), *config]


def _memory_folders() -> list[Path]:
    try:
        return [*map(Path, store.folders(load_config()))]
    except GateError:  # the spare's name comes from the salt
        return [Path(store.folders(Config())[0])]


def protect(argv: list[str]) -> int:
    command_parser("protect", example='sudo "$(command -v gate)" protect').parse_args(argv)
    refuse_inside_agent("protect")
    for path in protection.protect():
        print(f"{path} now belongs to root.")
    if Path.home().stat().st_uid == 0:
        _warn("this home folder is root's own, and an agent that runs as root can still edit these.")
    return 0


def unprotect(argv: list[str]) -> int:
    command_parser("unprotect", example='sudo "$(command -v gate)" unprotect').parse_args(argv)
    refuse_inside_agent("unprotect")
    for path in protection.unprotect():
        print(f"{path} is yours again.")
    return 0


def _warn(message: str) -> None:
    print(f"gate: warning: {message}", file=sys.stderr)
