"""`gate agent`."""

import argparse
import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from gate.cli.parsing import Parser, command_parser
from gate.errors import GateError
from gate.stats import stats_path
from gate_agents.dispatcher import Dispatcher
from gate_agents.roles import ROLES
from gate_agents.tools.base import Setup
from gate_bus.cli import options

EXTRAS = {"serve": ("mcp", "mcp"), "run": ("pydantic_ai", "agent")}  # action: (module, extra)


def agent(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    module, extra = EXTRAS.get(args.action, ("gate", ""))
    if not find_spec(module):
        raise GateError(
            f"'gate agent {args.action}' needs an extra. "
            f"In gate's clone, run: pip install '.[{extra}]' (or uv tool install '.[{extra}]')"
        )
    if args.action == "pi" and not args.trace and sys.stderr.isatty():  # Pi draws on that terminal
        args.trace = Path(stats_path()).with_name("agent-trace.jsonl")
        args.trace.parent.mkdir(parents=True, exist_ok=True)
        options.note(f"tracing to {args.trace}")
    code: int = args.act(Dispatcher(_setup(args), _tracer(args.trace)), args)
    return code


def _tools(dispatcher: Dispatcher, args: argparse.Namespace) -> int:
    tools = dispatcher.tools()
    lines = []
    for tool in tools:
        lines.append(f"{tool['name']}({', '.join(tool['input_schema']['properties'])})")
        lines += [f"    {line}" for line in tool["description"].splitlines()]
    options.show(tools, lines, args.json)
    return 0


def _call(dispatcher: Dispatcher, args: argparse.Namespace) -> int:
    piped = args.arguments == "-"
    text = sys.stdin.buffer.read().decode(errors="surrogateescape") if piped else args.arguments
    result = dispatcher.call(args.tool, text)
    print(result.text)
    return 0 if result.ok else 1


def _serve(dispatcher: Dispatcher, args: argparse.Namespace) -> int:
    from gate_agents.adapters.mcp_server import serve

    ROLES[args.role].check(dispatcher.setup)
    serve(dispatcher)
    return 0


def _run(dispatcher: Dispatcher, args: argparse.Namespace) -> int:
    from gate_agents.adapters import loop

    model = loop.find_model(args.model, args.base_url)
    ROLES[args.role].check(dispatcher.setup)
    text, steps = loop.run(dispatcher, model, args.prompt, args.max_steps)
    options.show({"text": text, "steps": steps}, [text], args.json)
    return 0


def _pi(dispatcher: Dispatcher, args: argparse.Namespace) -> int:
    from gate_agents.adapters import pi

    program = pi.find_pi()
    ROLES[args.role].check(dispatcher.setup)
    # The same secret often sits in a variable of the user's own, such as DATABASE_URL.
    secrets = [args.source, args.target, args.bus, os.environ.get("GATE_MASK_KEY", "").strip()]
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GATE_", "PG")) and not any(secret and secret in value for secret in secrets)
    }
    return pi.run_pi(program, dispatcher, args.pi_arguments, environment)


def _parser() -> Parser:
    parser = command_parser(
        "agent", example="gate agent run --role consumer --model openai:gpt-5 'Fetch 5 customers'"
    )

    def action(name: str, act: Callable[..., int], summary: str, example: str) -> Parser:
        one = parser.action(name, summary, example=f"gate agent {name} {example}")
        one.set_defaults(act=act)
        one.add_argument(
            "--role", default=os.environ.get("PI_DB_ROLE"), help="producer or consumer (default: $PI_DB_ROLE)"
        )
        options.add(one, *options.OPTIONS, required=False)
        one.add_argument("--name", help="this agent's address on the bus (default: its role)")
        one.add_argument(
            "--producer", default="producer", metavar="NAME", help="the --name of the producer to ask"
        )
        options.add_seconds(one, "--lease", Setup.lease, "an unfinished message comes back after this long")
        options.add_seconds(one, "--time-limit", Setup.time_limit, "for a query on the target")
        one.add_argument(
            "--trust-target", action="store_true", help="use a target with rows that gate did not put there"
        )
        one.add_argument("--trace", metavar="FILE", help="append the trace here (default: stderr)")
        return one

    action("tools", _tools, "List the role's tools", "--role consumer --json").json_flag()

    call = action(
        "call", _call, "Call one tool", """--role producer query_masked '{"entity": "customers"}'"""
    )
    call.add_argument("tool", metavar="TOOL")
    call.add_argument("arguments", metavar="JSON", nargs="?", default="{}", help="an object, or - for stdin")
    call.add_argument("--json", action="store_true", help="the result is JSON with or without this")

    action("serve", _serve, "Offer the role's tools over MCP stdio", "--role consumer")

    run = action("run", _run, "Let a model use the role's tools", "--role producer --model openai:gpt-5")
    run.add_argument("--model", required=True, metavar="NAME", help="PROVIDER:NAME, or a name at --base-url")
    run.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server")
    run.add_argument(
        "--max-steps",
        type=options.positive(int),
        default=100,
        metavar="N",
        help="model requests (default: 100)",
    )
    run.add_argument("prompt", metavar="PROMPT", nargs="?", default="Do your job, for every table.")
    run.json_flag()

    pi = action("pi", _pi, "Start Pi with the role's tools only", "--role consumer -- -p 'Fetch 5 customers'")
    pi.add_argument("pi_arguments", metavar="ARGUMENT", nargs="*", help="for Pi, after --")
    return parser


def _setup(args: argparse.Namespace) -> Setup:
    args.role = (args.role or "").strip().lower()
    if args.role not in ROLES:
        raise GateError(f"name a role with --role or PI_DB_ROLE: {' or '.join(ROLES)}.")
    given = {name: value for name in options.OPTIONS if (value := getattr(args, name))}
    own = {name: value for name, value in given.items() if name in ROLES[args.role].options}
    for name in given.keys() - own.keys():
        if (
            given[name] != os.environ.get(options.OPTIONS[name][0], "").strip()
        ):  # a shared shell is no mistake
            raise GateError(f"a {args.role} takes no --{name}. Leave it out.")
    return Setup(args.role, own, args.name, args.producer, args.lease, args.time_limit, args.trust_target)


def _tracer(path: str | None) -> Callable[[str], None]:
    file = open(path, "a", encoding="utf-8") if path else sys.stderr  # noqa: SIM115 (open until exit)

    def write(line: str) -> None:
        file.write(f"{line}\n")
        file.flush()

    return write
