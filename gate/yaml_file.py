"""Reads a YAML file into plain data, and remembers the line that each part came from.

Every scalar stays text, apart from null. YAML would turn the column names `no` and `007` into False and 7.
"""

from __future__ import annotations

from collections.abc import Iterable

import yaml

from gate.errors import ConfigError

Data = str | list["Data"] | dict[str, "Data"] | None
Keys = tuple[str | int, ...]

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
NULLS = ("", "~", "null", "Null", "NULL")
_MAX_NODES = 1_000_000  # aliases can multiply a small file


class YamlFile:
    """`data` is the content. Note each problem with `complain`, then call `check` to raise them all."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.content = path, content
        self._lines: dict[Keys, int] = {(): 1}
        self._problems: list[tuple[int, str]] = []
        try:
            root = yaml.compose(content, _LOADER)
            self.data = None if root is None else self._plain(root, ())
        except yaml.reader.ReaderError as error:
            line = content.count(b"\n", 0, error.position) + 1
            raise ConfigError(f"{path}:{line}: {error.reason}. Save the file as UTF-8 text.") from None
        except yaml.MarkedYAMLError as error:
            raise ConfigError(_syntax_problem(path, error, content)) from None
        except RecursionError:
            raise ConfigError(f"{path}:1: nested too deeply, or an alias contains itself.") from None

    @classmethod
    def read(cls, path: str) -> YamlFile:
        try:
            with open(path, "rb") as file:
                return cls(path, file.read())
        except OSError as error:
            raise ConfigError(f"{path}: cannot be read: {error.strerror}.") from None

    def line(self, keys: Keys) -> int:
        """The line of the entry at `keys`, or of its nearest ancestor that exists."""
        while keys not in self._lines:
            keys = keys[:-1]
        return self._lines[keys]

    def complain(self, keys: Keys, problem: str) -> None:
        self._problems.append((self.line(keys), problem))

    def check(self) -> None:
        if self._problems:
            raise ConfigError(*(f"{self.path}:{line}: {text}" for line, text in sorted(self._problems)))

    def _plain(self, node: yaml.Node, keys: Keys) -> Data:
        if len(self._lines) > _MAX_NODES:
            raise ConfigError(f"{self.path}:1: holds more than {_MAX_NODES:,} entries.")
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in NULLS else str(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self._entry(item, item, (*keys, index)) for index, item in enumerate(node.value)]
        own: dict[str, Data] = {}
        merged: dict[str, Data] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                self._problems.append((line, "a key must be plain text. Put it in quotes."))
            elif key.value in own:
                first = self.line((*keys, key.value))
                self._problems.append((line, f"'{key.value}' is already set on line {first}. Keep one."))
            elif key.value == "<<" and isinstance(base := self._plain(value, (*keys, "<<")), dict):
                merged |= base
            else:
                own[key.value] = self._entry(key, value, (*keys, key.value))
        return merged | own

    def _entry(self, start: yaml.Node, value: yaml.Node, keys: Keys) -> Data:
        self._lines[keys] = start.start_mark.line + 1
        return self._plain(value, keys)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a misspelt word: the nearest choice, or else all of them."""
    from difflib import get_close_matches

    choices = list(choices)
    close = get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(choices)}."


def _syntax_problem(path: str, error: yaml.MarkedYAMLError, content: bytes) -> str:
    # The error's own text quotes the line, which may hold a secret such as the hash salt.
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    problem = f"{path}:{line}: not valid YAML: {error.problem}"
    if error.context and error.context_mark:
        problem += f" ({error.context} on line {error.context_mark.line + 1})"
    if (at := content.find("\N{NO-BREAK SPACE}".encode())) >= 0:  # pasted from a web page
        spaced = content.count(b"\n", 0, at) + 1
        return f"{problem}. Line {spaced} has a no-break space: type a plain one."
    if "cannot start any token" in problem or "tab character" in problem:
        return f"{problem}. Indent with spaces, not tabs, and quote text that starts with @, % or `."
    if "unknown escape" in problem:
        return f"{problem}. Put text with backslashes in single quotes."
    return f"{problem}."
