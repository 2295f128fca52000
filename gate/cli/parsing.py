"""Argument parsers that look alike: every --help ends in an example, every mistake is one line."""

from __future__ import annotations

import argparse
import re
from typing import Any, NoReturn

from gate.cli import COMMANDS
from gate.errors import GateError

_CONNECTION = r"\s*(postgres(ql)?(\+\w+)?://|(\w+\s*=.*\s)?password\s*=)"


class Parser(argparse.ArgumentParser):
    _actions_by_name: argparse._SubParsersAction[Parser] | None = None

    def error(self, message: str) -> NoReturn:
        # argparse quotes what it cannot use, and that may be a URL with its password.
        message = re.sub(
            r"""(invalid \w+(?: value)?|explicit argument):? (['"]).*?(?= \(choose|$)""",
            r"\1",
            message,
            flags=re.S,
        )
        raise GateError(f"{message}. See '{self.prog} --help'.")

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        parsed, unknown = self.parse_known_args(args, namespace)
        if unknown:
            words = (word.partition("=")[0] if word.startswith("-") else word for word in unknown)
            flags = [word for word in words if re.fullmatch(r"--[A-Za-z-]+|-[A-Za-z]", word)]
            self.error(f"unrecognized arguments: {' '.join(flags) or 'a value without a flag'}")
        return parsed

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """A URL in the wrong place would be shown in some later message, or sent over the bus."""
        parsed, unknown = super().parse_known_args(args, namespace)
        for action in self._actions:
            value = getattr(parsed, action.dest, None)
            texts = [
                text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)
            ]
            takes_any = action.metavar == "URL" or not action.option_strings
            if not takes_any and any(re.match(_CONNECTION, text) for text in texts):
                self.error(f"argument {action.option_strings[0]}: takes no database URL")
        return parsed, unknown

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
