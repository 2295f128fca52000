"""Learns from the files that a guarded tool writes by itself, for the net to know them later."""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from gate.config.model import Config
from gate.errors import GateError
from gate.intercept.net.memory import Memory
from gate.intercept.recording import Recording, changed_lines
from gate.lineage.plan import Plan
from gate.redact.redactor import Redactor

_CLOCK_SLACK = 0.02  # seconds; a file's time comes from a coarser clock
_NAMED_IN_SQL = re.compile(
    r"""(?i)(?:\bto|\\[og]|\\out|\.once|\.output|\btee)\s+(?:'([^']+)'|"([^"]+)"|([^\s;]+))"""
)
_MAX_NAMES = 200


def remember_written(
    argv: Sequence[str], sql: Sequence[str], started: float, config: Config, plan: Plan
) -> str | None:
    """Learns from each file that the command names and that has changed since it started.

    What `psql -o`, `\\copy` or `curl -o` writes never passes through gate, so it is read afterwards. The
    command has done its work by then, so what goes wrong is returned as a warning.
    """
    for path in _changed(_names(argv, sql), started):
        try:
            _remember(path, config, plan)
        except (OSError, GateError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            return f"the net will know the rest of a written file only by its look: {cause}"
    return None


def _remember(path: str, config: Config, plan: Plan) -> None:
    memory = Memory(config, for_export=True)
    redactor = Redactor(config.pii, plan, on_found=memory.remember)
    try:
        with open(path, "rb") as file:
            for raw, redacted in Recording(file.fileno()).judged(redactor, are_rows=True):
                memory.remember_lines(changed_lines(raw, redacted))
                if memory.is_full:
                    raise GateError("its memory is full")
    finally:
        memory.save()


def _changed(names: Iterable[str], since: float) -> Iterator[str]:
    for path in map(os.path.expanduser, islice(dict.fromkeys(names), _MAX_NAMES)):
        try:
            found = os.stat(path)
        except (OSError, ValueError):
            continue
        if stat.S_ISREG(found.st_mode) and found.st_mtime >= since - _CLOCK_SLACK:
            yield path


def _names(argv: Sequence[str], sql: Sequence[str]) -> Iterator[str]:
    for word in argv[1:]:
        yield re.sub(r"^(--[\w-]+=|-\w)", "", word)
        if "://" in word:  # `curl -O` saves it under its last step
            yield word.partition("?")[0].rpartition("/")[2]
    yield from map("".join, _NAMED_IN_SQL.findall("\n".join(sql)))
