"""The `gate` command: one table of names, of which only the called one is imported."""

import gc
import io
import os
import sys
from importlib import import_module

from gate.ending import with_safe_exit
from gate.errors import GateError, unexpected

# name: ("module:function", summary). The function takes the remaining arguments and returns the exit code.
COMMANDS = {
    "demo": ("gate_seed.cli:demo", "Sync a made-up bank through a throwaway Postgres and audit the wire"),
    "copy": ("gate_bus.cli.copy:copy", "Make a masked, audited copy of a database, in a database or a file"),
    "seed": ("gate_seed.cli:seed", "Create the made-up bank in a database"),
    "bus": ("gate_bus.cli.bus:bus", "Set up, inspect or prune the mailbox"),
    "policy": ("gate_bus.cli.policy:policy", "Draft, update, check or preview a masking policy"),
    "producer": ("gate_bus.cli.producer:producer", "Answer requests on the bus with masked rows"),
    "sync": ("gate_bus.cli.sync:sync", "Bring a target database in step with masked production"),
    "status": ("gate_bus.cli.status:status", "Tell how fresh a target is, and its sync's last error"),
    "verify-wire": ("gate_bus.cli.verify_wire:verify_wire", "Audit every message that crossed the bus"),
    "agent": ("gate_agents.cli:agent", "Give an AI agent one role's tools and nothing else"),
    "run": ("gate.cli.run:run", "Run a command, or filter stdin, and redact the output"),
    "hook": ("gate.cli.hook:hook", "Check a tool call, or redact its result (the harness runs this)"),
    "edge": ("gate.cli.edge:edge", "Redact what leaves a shell line (the hook writes this)"),
    "mcp": ("gate.cli.mcp:mcp", "Proxy a stdio MCP server and redact what it sends"),
    "init": ("gate.cli.install:init", "Install the hook in a harness, or wrap its MCP servers"),
    "uninstall": ("gate.cli.install:uninstall", "Undo what init did"),
    "protect": ("gate.cli.install:protect", "Hand the config and the hook's filter to root"),
    "unprotect": ("gate.cli.install:unprotect", "Hand the config and the hook's filter back"),
    "config": ("gate.cli.config:config", "Edit, print or create the config file"),
    "validate": ("gate.cli.config:validate", "Check the config and the installed hooks"),
    "list": ("gate.cli.config:list_tools", "List the guarded tools"),
    "allowlist": ("gate.cli.config:allowlist", "Exempt columns from redaction by name"),
    "enable": ("gate.cli.config:enable", "Turn redaction on"),
    "disable": ("gate.cli.config:disable", "Turn redaction off"),
    "scan": ("gate_bus.cli.scan:scan", "Report which columns of a schema hold personal data"),
    "retro": ("gate.cli.retro:retro", "Tally what has been redacted so far"),
    "version": ("gate.cli:version", "Print gate's version"),
}
_AWAITED = ("run", "hook", "edge")  # an agent waits for one of these at every step


def program() -> int:
    """`main`, as all that this process does."""
    return with_safe_exit(main, at_once=any(name in _AWAITED for name in sys.argv[1:2]))


def main() -> int:
    if not (sys.stdin and sys.stdout):
        return _fail("stdin or stdout is closed. Redirect it to /dev/null instead.", 2)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8", errors=sys.stdout.errors
        )  # whatever the locale, as files are
    try:
        code = _dispatch(sys.argv[1:])
        sys.stdout.flush()
        return code
    except GateError as error:
        return _fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except OSError as error:
        # Python flushes stdout once more at exit, which may fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            return 141
        return _fail(f"{error.filename or 'system error'}: {error.strerror or type(error).__name__}", 2)
    except Exception as error:
        return _fail(unexpected(error), 2)


def version(argv: list[str]) -> int:
    from gate import __version__
    from gate.cli.parsing import command_parser

    command_parser("version", example="gate version").parse_args(argv)
    print(f"gate {__version__}")
    return 0


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0] in ("-h", "--help", "help"):
        print(_usage(), file=sys.stdout if argv else sys.stderr)
        return 0 if argv else 2
    name = "version" if argv[0] in ("-V", "--version") else argv[0]
    if name not in COMMANDS:
        from difflib import get_close_matches

        hint = "".join(f" Did you mean '{close}'?" for close in get_close_matches(name, COMMANDS, n=1))
        shown = f" '{name}'" if name.replace("-", "").isalnum() else " comes first"  # it may be a URL
        raise GateError(f"no command{shown}.{hint} See 'gate --help'.")
    module, function = COMMANDS[name][0].split(":")
    gc.disable()  # what imports make stays for good, so the collector need never look at it
    if name in _AWAITED and name != "hook":  # which may get its answer with no regex at all
        import_module("gate.cli.regexes").use_prepared()
    command = getattr(import_module(module), function)
    gc.freeze()
    gc.set_threshold(50_000)  # pages and columns are large lists without cycles
    gc.enable()
    code: int = command(argv[1:])
    return code


def _usage() -> str:
    commands = "\n".join(f"  {name:<13}{summary}" for name, (_, summary) in COMMANDS.items())
    return f"usage: gate COMMAND [--help] ...\n\n{commands}\n\nexample:\n  gate demo"


def _fail(message: str, code: int) -> int:
    for line in message.splitlines():
        print(f"gate: {line}", file=sys.stderr)
    return code
