"""Changes one setting by splicing the file's text, so comments, layout and line ends stay as they were."""

import json
import os
import re
from collections.abc import Callable, Iterable
from functools import partial

import yaml

from gate.config.load import config_path, load_config, parse_config
from gate.config.model import MIN_SALT_LENGTH, Config
from gate.errors import ConfigError, GateError
from gate.files import write_atomic
from gate.yaml_file import YamlFile

_ALLOWLIST = ("pii", "column_allowlist")


def ensure_starter() -> bool:
    """Write the starter config if there is no config. Says whether it did."""
    path = config_path()
    if os.path.lexists(path):
        return False
    write_atomic(path, _starter(_new_salt()), mode=0o600)
    return True


def is_starter() -> bool:
    """Whether the config is still as `ensure_starter` wrote it."""
    try:
        return config_text() == _starter(load_config().pii.hash_salt)
    except (GateError, OSError):
        return False


def starter_config() -> Config:
    return parse_config(YamlFile("the starter config", _starter(_new_salt()).encode()))


def upgrade() -> list[str]:
    """Give a config what a new one has, and keep all else that it says. Returns the keys that changed."""
    config, new = load_config(), starter_config()
    pii = config.pii._replace(
        hash_salt=config.pii.hash_salt if len(config.pii.hash_salt) >= MIN_SALT_LENGTH else new.pii.hash_salt,
        value_allowlist=config.pii.value_allowlist | new.pii.value_allowlist,
        stable_placeholders=True,
    )
    wanted = config._replace(
        tools={**new.tools, **config.tools}, pii=pii, net=config.net._replace(enabled=True)
    )
    values: dict[tuple[str, ...], object] = {
        ("tools", name): {key: value for key, value in tool._asdict().items() if value}
        for name, tool in new.tools.items()
        if name not in config.tools
    }
    values |= {
        ("pii", key): value for key, value in pii._asdict().items() if value != getattr(config.pii, key)
    }
    values |= {} if config.net.enabled else {("net", "enabled"): True}
    changes = [partial(_set, keys, json.dumps(value, default=sorted)) for keys, value in values.items()]
    _edit([*changes], wanted)
    if pii.hash_salt != config.pii.hash_salt:
        os.chmod(config_path(), 0o600)
    return [".".join(keys) for keys in values]


def set_enabled(enabled: bool) -> None:
    ensure_starter()
    config = load_config()
    if config.enabled != enabled:
        _edit([partial(_set, ("enabled",), json.dumps(enabled))], config._replace(enabled=enabled))


def allow(columns: Iterable[str]) -> list[str]:
    """Add columns to the allowlist. Returns those that were not on it."""
    ensure_starter()
    config = load_config()
    new = [name for name in _names(columns) if name not in config.pii.column_allowlist]
    _edit([partial(_append, name) for name in new], _toggled(config, new))
    return new


def disallow(columns: Iterable[str]) -> list[str]:
    """Take columns off the allowlist. Returns those that were on it."""
    config = load_config()
    old = [name for name in _names(columns) if name in config.pii.column_allowlist]
    _edit([partial(_remove, name) for name in old], _toggled(config, old))
    return old


def config_text() -> str:
    path = config_path()
    try:
        with open(path, encoding="utf-8", newline="") as file:
            return file.read()
    except UnicodeError:
        raise GateError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from None


def _starter(salt: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "starter.yaml"), encoding="utf-8") as starter:
        return starter.read().replace("@SALT@", salt)


def _new_salt() -> str:
    return os.urandom(32).hex()


def _names(columns: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for name in columns if name.strip()))


def _toggled(config: Config, names: list[str]) -> Config:
    allowlist = config.pii.column_allowlist.symmetric_difference(names)
    return config._replace(pii=config.pii._replace(column_allowlist=allowlist))


def _edit(changes: list[Callable[[str], str]], wanted: Config) -> None:
    if not changes:
        return
    path = config_path()
    text = config_text()
    try:
        for change in changes:
            text = change(text)
        correct = parse_config(YamlFile(path, text.encode())) == wanted
    except (ConfigError, yaml.YAMLError):
        correct = False
    if not correct:
        raise GateError(f"{path}: its layout cannot be edited safely. Change it with 'gate config'.")
    write_atomic(path, text)


def _find(text: str, keys: tuple[str, ...]) -> tuple[yaml.Node | None, tuple[str, ...]]:
    """The deepest node on the way to `keys`, and the keys that are missing below it."""
    node = yaml.compose(text, yaml.BaseLoader)
    while keys and isinstance(node, yaml.MappingNode):
        child = next((value for key, value in node.value if key.value == keys[0]), None)
        if child is None:
            break
        node, keys = child, keys[1:]
    return node, keys


def _set(keys: tuple[str, ...], value: str, text: str) -> str:
    node, missing = _find(text, keys)
    for key in reversed(missing[1:]):
        value = f"{{{key}: {value}}}"
    if node is None:
        gap = "" if text.endswith("\n") or not text else _newline(text)
        return f"{text}{gap}{missing[0]}: {value}{_newline(text)}"
    start, end = node.start_mark.index, node.end_mark.index
    if isinstance(node, yaml.SequenceNode) and not node.flow_style:
        # It ends where the next key starts, and its items may stand as far left as its own key.
        end, value = node.value[-1].end_mark.index, f"  {value}"
    if not isinstance(node, yaml.MappingNode):
        value = f"{{{missing[0]}: {value}}}" if missing else value
        return text[:start] + (" " if start == end else "") + value + text[end:]
    if node.flow_style:
        return f"{text[: start + 1]}{missing[0]}: {value}{', ' if node.value else ''}{text[start + 1 :]}"
    indent = " " * node.start_mark.column
    return f"{text[:start]}{missing[0]}: {value}{_newline(text)}{indent}{text[start:]}"


def _append(name: str, text: str) -> str:
    plain = re.fullmatch(r"[a-z_]\w*", name) and yaml.safe_load(name) == name
    item = name if plain else json.dumps(name, ensure_ascii=False)
    node, missing = _find(text, _ALLOWLIST)
    if missing or not isinstance(node, yaml.SequenceNode) or not node.value:
        return _set(_ALLOWLIST, f"[{item}]", text)
    end = node.value[-1].end_mark.index
    if node.flow_style:
        return f"{text[:end]}, {item}{text[end:]}"
    end += len(text[end:].partition(_newline(text))[0])
    return f"{text[:end]}{_newline(text)}{' ' * node.start_mark.column}- {item}{text[end:]}"


def _remove(name: str, text: str) -> str:
    node, missing = _find(text, _ALLOWLIST)
    if missing or not isinstance(node, yaml.SequenceNode):
        return text
    for item in reversed(node.value):
        if item.value.strip().lower() != name:
            continue
        before, after = text[: item.start_mark.index], text[item.end_mark.index :]
        if not node.flow_style:
            # A comment beside the item stays, on a line of its own.
            before, after = before[: before.rfind("-")], after.lstrip(" \t")
            if not after.startswith("#"):
                before, after = before.rstrip(" "), after.partition("\n")[2]
        elif after.lstrip().startswith(","):
            after = after.lstrip()[1:].lstrip(" ")
        else:
            before = before.rstrip(" ").removesuffix(",")
        text = before + after
    return text


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
