"""Keeps what is slow to work out and the same in every run, so that the next process starts with it.

It lies among gate's compiled Python files and is trusted as they are. Nothing of a user's goes in.
"""

import marshal
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar, cast

from gate.errors import GateError
from gate.files import write_atomic

FOLDER = os.path.join(os.path.dirname(__file__), "__pycache__")

Value = TypeVar("Value")


def prepared(name: str, sources: Iterable[str], make: Callable[[], Value]) -> Value | None:
    """What `make` gave, while the files in `sources` are unchanged. None where it cannot be kept."""
    path = os.path.join(FOLDER, f"{name}.{sys.implementation.cache_tag}.prepared")
    stamp = [sys.version, *((file.st_mtime_ns, file.st_size) for file in map(os.stat, sources))]
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as file:
        stamped, value = marshal.loads(file.read())
        if stamped == stamp:
            return cast(Value, value)
    try:
        write_atomic(path, b"")  # only trying tells: a sandbox refuses what the permissions allow
    except GateError:
        return None
    value = make()
    with suppress(GateError):
        write_atomic(path, marshal.dumps(cast(Any, (stamp, value))))
    return value


def python_files(folder: str) -> list[str]:
    return sorted(os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".py"))
