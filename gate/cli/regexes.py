"""Spares a short command the compiling of its regexes, which would take a quarter of its time.

`re` has no way to save one. So this notes what `re` hands to its matching engine during a rehearsal, and
later hands over the same. The rehearsal comes before any input is read, so no regex made from data is kept.
"""

import marshal
import re
import sys
from contextlib import suppress
from typing import Any

import gate
from gate.prepared import prepared

_COMPILER: Any = sys.modules["re._compiler"]
_ENGINE: Any = sys.modules["_sre"]

Programs = dict[tuple[str | bytes, int], bytes]  # by regex and flags


def use_prepared() -> None:
    """For gate's own process only, never a program that imports it. Any other regex is compiled as usual."""
    programs = prepared("regexes", [gate.__file__, __file__], _rehearsed) or {}
    usual = _COMPILER.compile

    def compile(regex: str | bytes, flags: int = 0) -> Any:
        program = programs.get((regex, flags))
        return _ENGINE.compile(regex, *marshal.loads(program)) if program else usual(regex, flags)

    _COMPILER.compile = compile


def _rehearsed() -> Programs:
    from gate.cli.rehearsal import rehearse

    programs: Programs = {}
    usual = _COMPILER.compile

    def compile(regex: str | bytes, flags: int = 0) -> Any:
        compiled = usual(regex, flags)
        with suppress(AttributeError, TypeError, ValueError):  # a later Python may do this in another way
            program = _program(compiled, flags)
            if _ENGINE.compile(regex, *marshal.loads(program)) == compiled:
                programs[regex, int(flags)] = program
        return compiled

    re.purge()
    _COMPILER.compile = compile
    try:
        rehearse()
    finally:
        _COMPILER.compile = usual
    return programs


def _program(compiled: re.Pattern[Any], flags: int) -> bytes:
    code = list(map(int, _COMPILER._code(_COMPILER._parser.parse(compiled.pattern, flags), flags)))
    names = {number: name for name, number in compiled.groupindex.items()}
    by_number = tuple(map(names.get, range(compiled.groups + 1)))
    return marshal.dumps((compiled.flags, code, compiled.groups, dict(compiled.groupindex), by_number))
