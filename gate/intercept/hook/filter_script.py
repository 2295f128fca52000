"""The `sh` filter that harnesses call. It spares unrelated commands the start of Python."""

import json
import os
import re
import shlex
import sys
import time

from gate.config.load import config_path, load_config
from gate.config.model import Config
from gate.files import write_atomic

PLACE = ".config/gate/hook.sh"  # under the home folder
# Some shells compare file times in whole seconds. A config this new could change again unnoticed.
SETTLE_SECONDS = 2


def filter_path() -> str:
    return os.path.expanduser(f"~/{PLACE}")


def gate_command() -> list[str]:
    """How to start this very gate, whatever is on the PATH."""
    if os.path.basename(sys.argv[0]) == "gate":
        return [os.path.abspath(sys.argv[0])]
    # Without -P, a folder named gate in the agent's project would be run instead.
    return [sys.executable, "-P", "-m", "gate"]


def config_time() -> int | None:
    """Take this before loading the config, so that an edit in between leaves the filter out of date."""
    try:
        return os.stat(config_path()).st_mtime_ns
    except OSError:
        return None


def build(path: str) -> Config:
    modified, config = config_time(), load_config()
    write(path, config, modified)
    return config


def write(path: str, config: Config, modified: int | None) -> None:
    text = _render(config)
    if _read(path) != text:
        write_atomic(path, text)
    if modified is not None:
        settled = abs(time.time_ns() - modified) > SETTLE_SECONDS * 10**9
        stamp = modified if settled else modified - SETTLE_SECONDS * 10**9
        if os.stat(path).st_mtime_ns != stamp:
            os.utime(path, ns=(stamp, stamp))


def is_emptied(path: str) -> bool:
    """Whether a config that guarded something has lost all its text, as by a stray `>` or a full disk."""
    return os.path.getsize(config_path()) == 0 and bool(last_known_tools(path))


def last_known_tools(path: str) -> list[str]:
    listed = re.search(r"^# tools: (\[.*\])$", _read(path), re.MULTILINE)
    return json.loads(listed[1]) if listed else []


def _render(config: Config) -> str:
    bare = (re.sub(r"""['"\\]""", "", tool) for tool in config.tools)
    fields = {
        "TOOLS": json.dumps(list(config.tools)),
        "NET": json.dumps(config.net.enabled),
        "CONFIG": shlex.quote(os.path.realpath(config_path())),
        "PATTERNS": " | ".join(f"*'{name}'*" for name in bare) or "''",
        "GATE": shlex.join(gate_command()),
    }
    with open(os.path.join(os.path.dirname(__file__), "filter.sh"), encoding="utf-8") as template:
        return re.sub(r"@([A-Z]+)@", lambda field: fields[field[1]], template.read())


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except FileNotFoundError:
        return ""
