"""Finds the config file and checks every entry in it. This runs on each `gate run` and `gate hook`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from gate.config import checks
from gate.config.model import (
    MIN_SALT_LENGTH,
    NEEDS_SALT,
    PII_CHECKS,
    Config,
    Mcp,
    Net,
    Pattern,
    Pii,
    Stats,
    Tool,
    placeholder_conflict,
)

if TYPE_CHECKING:  # PyYAML is slow to load, and is needed only if there is a file
    from gate.yaml_file import Data, Keys, YamlFile

    # Turns one entry into its value, or raises ValueError with the rest of a sentence about it.
    Reader = Callable[[YamlFile, Keys, Data], Any]

VERSION = 1


def config_path() -> str:
    return os.environ.get("GATE_CONFIG") or os.path.expanduser("~/.config/gate/config.yaml")


def load_config() -> Config:
    """The config in force. A missing file means the defaults, which guard no tools."""
    path = config_path()
    try:
        # Only absence counts: a dangling link or a closed folder must not switch gate off.
        os.lstat(path)
    except FileNotFoundError:
        return Config()
    except OSError:
        pass
    from gate.yaml_file import YamlFile

    return parse_config(YamlFile.read(path))


def parse_config(file: YamlFile) -> Config:
    fields = _read(_CONFIG, file, (), file.data) or {}
    file.check()
    config = Config(**{key: value for key, value in fields.items() if key in Config._fields})
    if config.net.enabled and len(config.pii.hash_salt) < MIN_SALT_LENGTH:
        file.complain(("net", "enabled"), f"net.enabled {NEEDS_SALT}")
        file.check()
    return config


def _read(reader: Reader, file: YamlFile, keys: Keys, data: Data) -> Any:
    try:
        return None if data is None else reader(file, keys, data)
    except ValueError as error:
        file.complain(keys, f"{_label(keys)} {error}")
        return None


def _label(keys: Keys) -> str:
    return ".".join(key for key in keys if isinstance(key, str)) or "the file"


def _entries(data: Data) -> dict[str, Data]:
    if not isinstance(data, dict):
        raise ValueError("must hold 'key: value' lines, with a space after each colon.")
    return data


def _section(readers: Mapping[str, Reader], build: Callable[..., Any] = dict) -> Reader:
    def read(file: YamlFile, keys: Keys, data: Data) -> Any:
        fields = {}
        for key, entry in _entries(data).items():
            if key not in readers:
                file.complain((*keys, key), f"unknown key '{_label((*keys, key))}'. {_hint(key, readers)}")
            elif (value := _read(readers[key], file, (*keys, key), entry)) is not None:
                fields[key] = value
        return build(**fields)

    return read


def _hint(key: str, readers: Mapping[str, Reader]) -> str:
    from gate.yaml_file import suggestion

    homes = {"pii": Pii._fields, "mcp": Mcp._fields, "net": Net._fields[1:], "tools.NAME": Tool._fields}
    for home, fields in homes.items():
        if key in fields:
            return f"It belongs under '{home}'; check the indentation."
    return suggestion(key, readers)


def _scalar(check: Callable[[Data], Any]) -> Reader:
    return lambda file, keys, data: check(data)


def _list(check: Callable[[tuple[str, ...]], Any]) -> Reader:
    return lambda file, keys, data: check(_texts(file, keys, data))


_text, _word, _flag = _scalar(checks.text), _scalar(checks.word), _scalar(checks.flag)


def _texts(file: YamlFile, keys: Keys, data: Data) -> tuple[str, ...]:
    if not isinstance(data, list):
        raise ValueError("must be a list, such as [a, b].")
    items = (_read(_text, file, (*keys, index), item) for index, item in enumerate(data))
    return tuple(item for item in items if item is not None)


def _tools(file: YamlFile, keys: Keys, data: Data) -> dict[str, Tool]:
    tools = {}
    for name, entry in _entries(data).items():
        where = (*keys, name)
        if name.split() != [name] or "/" in name:
            file.complain(where, f"tool '{name}' would never match. Use the program's bare name, as in psql.")
        tools[name] = tool = _read(_TOOL, file, where, entry) or Tool()
        for key in ("json_tool", "json_sql_path"):
            if getattr(tool, key) and not tool.sql_arg:
                file.complain((*where, key), f"{_label((*where, key))} needs sql_arg beside it.")
    return tools


def _patterns(file: YamlFile, keys: Keys, data: Data) -> tuple[Pattern, ...]:
    patterns = []
    for name, entry in _entries(data).items():
        fields = _read(_PATTERN, file, (*keys, name), entry) or {}
        if len(fields) == 2:
            patterns.append(Pattern(name, **fields))
        for key in ("regex", "confidence"):
            if entry is None or (isinstance(entry, dict) and entry.get(key) is None):
                file.complain((*keys, name), f"{_label((*keys, name))} needs a {key}.")
    return tuple(patterns)


def _pii(**fields: Any) -> Pii:
    if "column_names" in fields:
        if "column_denylist" in fields:
            raise ValueError("has both column_denylist and its old name, column_names. Merge them.")
        fields["column_denylist"] = fields.pop("column_names")
    if conflict := placeholder_conflict(fields):
        raise ValueError(f"has stable_placeholders, which {conflict}")
    return Pii(**fields)


_PATTERN = _section({"regex": _scalar(checks.regex), "confidence": _scalar(checks.fraction)})
_TOOL = _section(
    {"sql_arg": _word, "json_sql_path": _word, "json_tool": _word, "extra_args": _texts, "pipe": _text}, Tool
)
_PII = {
    **{key: (_list if key.endswith("list") else _scalar)(check) for key, check in PII_CHECKS.items()},
    "column_names": _list(checks.words),
    "patterns": _patterns,
}
_MCP = {
    "redact_tool_results": _flag,
    "max_payload_bytes": _scalar(checks.number(int, 1, 2**62, "a whole number of bytes, such as 5242880")),
}
_NET = {
    "enabled": _flag,
    "exempt_paths": _texts,
    "standby": _flag,
    "memory_hours": _scalar(checks.number(float, 0, 100_000, "a number of hours, such as 168")),
    "memory_megabytes": _scalar(checks.number(int, 1, 100_000, "a whole number from 1, such as 64")),
}
_CONFIG = _section(
    {
        "version": _scalar(
            checks.number(int, VERSION, VERSION, f"{VERSION}. A later format needs a later gate")
        ),
        "min_gate_version": _text,  # names a release of the Rust gate, so it has no effect here
        "enabled": _flag,
        "tools": _tools,
        "pii": _section(_PII, _pii),
        "mcp": _section(_MCP, Mcp),
        "net": _section(_NET, Net),
        "stats": _section({"enabled": _flag}, Stats),
    }
)
