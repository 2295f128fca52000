"""Finds the SQL in a command line. It parses none of it, so it is cheap to import."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.config.model import Tool

MAX_SQL_BYTES = 16 * 1024 * 1024
UNREADABLE_SQL = "\\i -"  # lineage takes an include that it cannot open for SQL that may select anything


class _Client(NamedTuple):
    sql: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    valued: str = ""  # other one-letter flags with a value, which ends a bundle such as -AtUcarol
    attached: str = ""  # the same, but the value is never a word of its own


_MYSQL = _Client(("-e", "--execute", "--init-command"), valued="DhPSu", attached="p#")
_CLIENTS = {
    "psql": _Client(("-c", "--command"), ("-f", "--file"), ("-v", "--set", "--variable"), "dhpULoFPRT"),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
}
_SQLITE_VALUE_COUNTS = {"lookaside": 2, "pagecache": 2} | dict.fromkeys(
    ("cmd", "init", "escape", "heap", "maxsize", "mmap", "newline", "nonce", "nullvalue", "separator", "vfs"),
    1,
)
_SQLITE_VALUE_COUNTS |= dict.fromkeys(("c", "s", "f", "storage-version"), 1)  # duckdb's shell has these too


def statements(tool: Tool, argv: Sequence[str]) -> list[str]:
    """The SQL that `argv` will run, in order. `argv[0]` is the tool.

    A file that cannot be read ahead of the tool comes back as psql's `\\i FILE`, and a variable as `\\set`.
    """
    name = os.path.basename(argv[0])
    if name in ("sqlite3", "duckdb"):
        return list(_sqlite(argv[1:]))
    client = _CLIENTS.get(name) or _Client(files=("-f", "--file") if tool.sql_arg else ())
    if tool.sql_arg:
        client = client._replace(sql=(*client.sql, tool.sql_arg))
    variables, found = [], []
    for flag, value in _options(client, argv[1:], abbreviated=name in _CLIENTS):
        if flag == tool.sql_arg and tool.json_sql_path:
            found += _in_json(value, tool.json_sql_path)
        elif flag in client.sql:
            found.append(value)
        elif flag in client.variables:
            variables.append("\\set " + value.replace("=", " ", 1).replace("\n", " "))
        elif flag in client.files and (name in _CLIENTS or os.path.isfile(value)):
            found += _in_file(value)
    return variables + found


def read_script(path: str) -> str | None:
    """A file's text, unless reading it would take it from the tool (a pipe) or it is too large."""
    path = os.path.expanduser(path)
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_SQL_BYTES:
            return None
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return None


def _options(client: _Client, args: Sequence[str], *, abbreviated: bool) -> Iterator[tuple[str, str]]:
    flags = (*client.sql, *client.files, *client.variables, *(f"-{letter}" for letter in client.valued))
    words = iter(args)
    for word in words:
        name, equals, value = word.partition("=")
        if abbreviated and name.startswith("--") and len(name) > 4:
            name = next((flag for flag in flags if flag.startswith(name)), name)
        if name in flags:
            yield name, value if equals else next(words, "")
        elif word.startswith("-") and not word.startswith("--"):
            for end, letter in enumerate(word[1:], 2):
                if f"-{letter}" in flags:
                    yield f"-{letter}", word[end:] or next(words, "")
                if f"-{letter}" in flags or letter in client.attached or not letter.isalnum():
                    break


def _sqlite(args: Sequence[str]) -> Iterator[str]:
    positional = []
    words = iter(args)
    for word in words:
        if not word.startswith("-") or "\n" in word:
            positional.append(word)
            continue
        option = word.lstrip("-")
        values = [next(words, "") for _ in range(_SQLITE_VALUE_COUNTS.get(option, 0))]
        if option in ("cmd", "c", "s"):
            yield values[0]
        elif option in ("init", "f"):
            yield from _in_file(values[0])
    yield from positional[1:]  # the first is the database


def _in_file(path: str) -> list[str]:
    if path in ("-", "/dev/stdin", "/dev/null"):
        return []
    text = read_script(path)
    return [f"\\i {path}" if text is None else text]


def _in_json(value: str, path: str) -> list[str]:
    found = []
    for text in _in_file(value[1:]) if value.startswith("@") else [value]:
        try:
            node = json.loads(text, strict=False)
        except (ValueError, RecursionError):
            found.append(text)  # lineage leans to redacting when it cannot read something
            continue
        for key in path.split("."):
            if isinstance(node, list):
                node = {str(index): item for index, item in enumerate(node)}
            node = node.get(key) if isinstance(node, dict) else None
        found += [item for item in (node if isinstance(node, list) else [node]) if isinstance(item, str)]
    return found
