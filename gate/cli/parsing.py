"""Argument parsers that look alike: every --help ends in an example, every mistake is one line."""

from __future__ import annotations

import argparse
from typing import NoReturn

from gate.cli import COMMANDS
from gate.errors import GateError


class Parser(argparse.ArgumentParser):
    _actions_by_name: argparse._SubParsersAction[Parser] | None = None

    def error(self, message: str) -> NoReturn:
        raise GateError(f"{message}. See '{self.prog} --help'.")

    def action(self, name: str, summary: str, *, example: str) -> Parser:
        """Add a subcommand, such as `init` in `gate bus init`. Its name is parsed into `action`."""
        if self._actions_by_name is None:
            self._actions_by_name = self.add_subparsers(dest="action", metavar="ACTION", required=True)
        return self._actions_by_name.add_parser(
            name,
            help=summary,
            description=f"{summary}.",
            epilog=_epilog(example),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def json_flag(self) -> None:
        self.add_argument("--json", action="store_true", help="print the report as JSON")


def command_parser(name: str, *, example: str) -> Parser:
    return Parser(
        prog=f"gate {name}",
        description=f"{COMMANDS[name][1]}.",
        epilog=_epilog(example),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def _epilog(example: str) -> str:
    return "example:\n  " + example.replace("\n", "\n  ")
