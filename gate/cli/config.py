"""The commands that show, check and change the config."""

import json
import os
import shlex
import subprocess
import sys

from gate.cli.parsing import command_parser
from gate.config import edit
from gate.config.advice import advice
from gate.config.guard import refuse_inside_agent
from gate.config.load import config_path, load_config
from gate.config.model import Config
from gate.errors import ConfigError, GateError
from gate.harness.coverage import Coverage, coverage
from gate.harness.status import HookStatus, installed_hooks


def config(argv: list[str]) -> int:
    parser = command_parser("config", example="EDITOR=nano gate config\ngate config --print")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--path", action="store_true", help="print the file's path")
    mode.add_argument("--print", action="store_true", help="print the file")
    mode.add_argument("--init-only", action="store_true", help="create a starter file if there is none")
    mode.add_argument("--upgrade", action="store_true", help="add what a new config has, such as the net")
    args = parser.parse_args(argv)
    path = config_path()
    if args.path:
        print(path)
    elif args.print:
        if not os.path.lexists(path):
            raise GateError(f"there is no config at {path}. Create one with 'gate config --init-only'.")
        sys.stdout.write(edit.config_text())
    elif args.init_only:
        print(f"Created {path}" if edit.ensure_starter() else f"{path} already exists")
    elif args.upgrade:
        refuse_inside_agent("config --upgrade")
        changed = [] if edit.ensure_starter() else edit.upgrade()
        print(f"Set {', '.join(changed)} in {path}." if changed else f"{path} has all that a new config has.")
        print("Run 'gate init' for each harness, and restart it.")
    else:
        refuse_inside_agent("config")
        edit.ensure_starter()
        _open_editor(path)
        load_config()  # a mistake is better named now than at the agent's next query
    return 0


def _open_editor(path: str) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    # Through a shell, as git does, since the variable may hold arguments.
    if status := subprocess.call(["sh", "-c", f'{editor} "$1"', "sh", path]):
        raise GateError(f"the editor ({editor}) ended with status {status}. Set EDITOR, or edit {path}.")


def validate(argv: list[str]) -> int:
    parser = command_parser("validate", example="gate validate --json")
    parser.json_flag()
    args = parser.parse_args(argv)
    problems: tuple[str, ...] = ()
    warnings: list[str] = []
    loaded = Config(enabled=False)
    try:
        warnings = advice(loaded := load_config())
    except ConfigError as error:
        problems = error.problems
    hooks = installed_hooks()
    if not hooks:
        warnings.append("no hook is installed for this user or folder. Run 'gate init'.")
    path, covered = config_path(), _coverage(hooks, loaded)
    if args.json:
        report = {"config": path, "valid": not problems, "problems": problems, "warnings": warnings}
        report |= {
            "hooks": [hook._asdict() for hook in hooks],
            "coverage": [each._asdict() for each in covered],
        }
        print(json.dumps(report, indent=2))
    else:
        print("\n".join(problems) or f"{path} {'is valid' if os.path.lexists(path) else 'does not exist'}.")
        for hook in hooks:
            state = "active." if hook.active else f"NOT active. {hook.reason}"
            print(f"{hook.harness} hook ({hook.scope}, {hook.path}): {state}")
        for each in covered:
            print(f"{each.harness} covered: {', '.join(each.covered) or 'nothing'}.")
            print(f"{each.harness} NOT covered: {', '.join(each.not_covered)}.")
        for warning in warnings:
            print(f"warning: {warning}")
    return 2 if problems else int(not all(hook.active for hook in hooks))


def _coverage(hooks: list[HookStatus], loaded: Config) -> list[Coverage]:
    """For each harness with a hook, by the better of its two scopes."""
    return [
        coverage(
            name,
            loaded,
            has_hook=any(hook.guards_commands for hook in hooks if hook.harness == name),
            has_net=any(hook.active for hook in hooks if hook.harness == name),
        )
        for name in dict.fromkeys(hook.harness for hook in hooks)
    ]


def list_tools(argv: list[str]) -> int:
    parser = command_parser("list", example="gate list")
    parser.json_flag()
    args = parser.parse_args(argv)
    loaded = load_config()
    if args.json:
        tools = {name: tool._asdict() for name, tool in loaded.tools.items()}
        print(json.dumps({"enabled": loaded.enabled, "tools": tools}, indent=2))
        return 0
    width = max(map(len, loaded.tools), default=0)
    for name, tool in loaded.tools.items():
        settings = (
            f"{key}: {value if isinstance(value, str) else shlex.join(value)}"
            for key, value in tool._asdict().items()
            if value
        )
        print(f"{name:<{width}}  {'  '.join(settings)}".rstrip())
    if not loaded.tools:
        print("No tool is guarded. Add one with 'gate config'.", file=sys.stderr)
    if not loaded.enabled:
        print("gate is off. Turn it on with 'gate enable'.", file=sys.stderr)
    return 0


def allowlist(argv: list[str]) -> int:
    parser = command_parser("allowlist", example="gate allowlist add city employee_id")
    add = parser.action("add", "Stop redacting columns for their name", example="gate allowlist add city")
    remove = parser.action("remove", "Redact columns by name again", example="gate allowlist remove city")
    for action in (add, remove):
        action.add_argument("columns", nargs="+", metavar="COLUMN")
    parser.action("list", "Print the allowlist", example="gate allowlist list").json_flag()
    args = parser.parse_args(argv)
    if args.action == "list":
        columns = sorted(load_config().pii.column_allowlist)
        print(
            json.dumps({"columns": columns}) if args.json else "\n".join(columns) or "The allowlist is empty."
        )
    elif args.action == "add":
        refuse_inside_agent("allowlist add")
        added = ", ".join(edit.allow(args.columns))
        print(f"Added {added}. Values are still scanned." if added else "Already on the allowlist.")
    else:
        removed = ", ".join(edit.disallow(args.columns))
        print(f"Removed {removed}." if removed else "Not on the allowlist.")
    return 0


def enable(argv: list[str]) -> int:
    command_parser("enable", example="gate enable").parse_args(argv)
    edit.set_enabled(True)
    print("gate is on.")
    return 0


def disable(argv: list[str]) -> int:
    command_parser("disable", example="gate disable").parse_args(argv)
    refuse_inside_agent("disable")
    edit.set_enabled(False)
    print("gate is off: agents see raw output until you run 'gate enable'.")
    return 0
