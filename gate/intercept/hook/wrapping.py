"""The shell text that puts an edge round a line. It is POSIX, with no $(...), which Gemini refuses."""

import re
import shlex
from collections.abc import Sequence

from gate.intercept.edge.channel import FOLDER_IN_SHELL, INHERITED, NAME

# These may end the shell before it gets to the end of the line.
_LEAVES_EARLY = re.compile(r"\b(exit|logout|errexit|nounset|set +-\w*[eu]|source)\b|\$\{\w+:?\?")


def wrap(line: str, gate: Sequence[str], name: str) -> str:
    if name == INHERITED:
        return shlex.join([*gate, "edge", "run", "--", "bash", "-c", line])
    before, after = _braces(gate, name, leaves_early=bool(_LEAVES_EARLY.search(line)))
    return before + line + after


def inside(line: str, gate: Sequence[str]) -> str | None:
    """What `wrap` put braces round, if it made this line. Some harnesses show a model the rewritten text."""
    if name := re.search(rf" edge open ({NAME}) ", line):
        for leaves_early in (False, True):
            before, after = _braces(gate, name[1], leaves_early=leaves_early)
            if line.startswith(before) and line.endswith(after):
                return line[len(before) : -len(after)]
    return None


def _braces(gate: Sequence[str], name: str, *, leaves_early: bool) -> tuple[str, str]:
    """Braces keep the line in the harness's own shell, so `cd` lasts and its rules still see each command."""
    edge, folder = shlex.join([*gate, "edge"]), FOLDER_IN_SHELL + name
    trap = f"trap {shlex.quote(f'{edge} close {name}')} EXIT; " if leaves_early else ""
    return (
        f"{trap}{edge} open {name} && {{ ",
        f'\n}} >"{folder}/out" 2>"{folder}/err"; {edge} close {name} $?',
    )
