"""`gate mcp`: a stdio MCP server, with what it sends redacted."""

import argparse
import os
import sys

from gate.cli.parsing import command_parser
from gate.config.load import load_config
from gate.intercept.mcp.proxy import serve
from gate.intercept.runner import CannotStart


def mcp(argv: list[str]) -> int:
    parser = command_parser("mcp", example="gate mcp --name postgres -- uvx postgres-mcp")
    parser.usage = "gate mcp [--name NAME] [--] COMMAND..."
    parser.add_argument("--name", help="the server's name in 'gate retro' (default: the program's)")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the server and its arguments")
    args = parser.parse_args(argv)
    command = args.command[args.command[:1] == ["--"] :]
    if not command:
        parser.error("give the command that starts the server")
    config = load_config()
    if config.enabled and config.mcp.redact_tool_results:
        return serve(command, config, args.name or command[0])
    print("gate: redaction is off in the config, so this server is not guarded", file=sys.stderr, flush=True)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        raise CannotStart(command[0], error) from None
