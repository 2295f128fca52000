"""Rewrites a shell line so that each guarded command in it runs under `gate run`, where it stands."""

import re
import shlex
from collections.abc import Collection, Sequence

from tree_sitter import Node

from gate.intercept.hook import syntax
from gate.intercept.hook.syntax import Unclear
from gate.intercept.invocation import MENTIONS, find_tools, named_tools, program_name, unwrap

# These run text that reaches them some other way than as an argument: by a pipe, a variable or a file.
_SHELL = re.compile(r"(ba|da|k|z|fi|a|.*\.)?sh|su|watch|parallel")
_INTERPRETER = re.compile(r"python[\d.]*|node|perl|ruby|php")
_EVALUATORS = frozenset({"eval", "source", ".", "trap"})
# Only the shell itself can run these, so `gate run` cannot stand in front of them.
_BUILTINS = _EVALUATORS | {"alias", "set", "exec", "command", "builtin", "mapfile", "readarray", "let"}
_PREFIXES = ("exec", "command", "builtin")


def rewrite(line: str, tools: Collection[str], gate: Sequence[str]) -> str:
    """`gate` is the argv that starts gate. A line with nothing to guard comes back unchanged."""
    if not _names_a_tool(line, tools):
        return line
    run = shlex.join([*gate, "run", "--"]) + " "
    source = line.encode()
    try:
        places = sorted(_places(source, tools, gate))
        pieces = [source[start:end] for start, end in zip([0, *places], [*places, None], strict=True)]
        rewritten = run.encode().join(pieces)
        if places and _places(rewritten, tools, gate):
            raise Unclear
    except Unclear:
        return f"{run}bash -c {shlex.quote(line)}"
    return rewritten.decode()


def _places(source: bytes, tools: Collection[str], gate: Sequence[str]) -> list[int]:
    """The offsets at which `gate run` has to be put."""
    nodes = syntax.parse(source)
    if any(_names_a_tool(syntax.text(word), tools) for word in syntax.stray_words(nodes)):
        raise Unclear
    guard: list[list[Node]] = []
    others: list[tuple[list[Node], list[str]]] = []
    explained = [node for node in nodes if node.type == "comment"]
    for command in (node for node in nodes if node.type == "command"):
        words = _without_prefixes(syntax.words(command))
        argv = [_value(word, tools) for word in words]
        if not argv or argv[:2] in (["command", "-v"], ["command", "-V"]):
            continue
        if _is_gate_run(argv, gate):
            explained += words
        elif find_tools(argv, tools):
            guard.append(words)
            explained += words
        else:
            others.append((words, argv))
    # A name that is left over, as in `P=psql` or `echo psql`, may yet be run by another command.
    if _names_a_tool(syntax.blank(source, explained).decode(), tools):
        guard += [words for words, argv in others if _may_run_text(argv, tools)]

    functions = {syntax.text(name) for name in syntax.function_names(nodes)}
    for name in (_value(words[0], tools) for words in guard):
        if name in _BUILTINS or name in functions or (functions and syntax.UNKNOWN in name):
            raise Unclear
    return [words[0].start_byte for words in guard]


def _without_prefixes(words: list[Node]) -> list[Node]:
    while words[1:] and syntax.text(words[0]) in _PREFIXES and not syntax.text(words[1]).startswith("-"):
        words = words[1:]
    return words


def _is_gate_run(argv: list[str], gate: Sequence[str]) -> bool:
    ours = [_unquoted(word) for word in gate]
    start, _ = unwrap(argv, ())
    return argv[: len(ours) + 1] == [*ours, "run"] or (
        [program_name(word) for word in argv[start : start + 2]] == ["gate", "run"]
    )


def _may_run_text(argv: list[str], tools: Collection[str]) -> bool:
    """A shell makes the line unclear: `gate run` has to see all of it to find the SQL in the script."""
    start, is_script = unwrap(argv, tools)
    if is_script or start == len(argv) or argv[start] in _EVALUATORS:
        raise Unclear
    names = [program_name(word) for word in argv[start:]]
    if names[0] in MENTIONS:
        return False
    if any(map(_SHELL.fullmatch, names)):
        raise Unclear
    return syntax.UNKNOWN in argv[start] or "/" in argv[start] or any(map(_INTERPRETER.fullmatch, names))


def _value(word: Node, tools: Collection[str]) -> str:
    """The word without its quotes, unless dropping them would glue a tool's name to its neighbour."""
    spelling = syntax.spelling(word)
    value = _unquoted(spelling)
    return spelling if named_tools(spelling, tools) and not named_tools(value, tools) else value


def _names_a_tool(text: str, tools: Collection[str]) -> bool:
    return bool(named_tools(text, tools) or named_tools(_unquoted(text), tools))


def _unquoted(text: str) -> str:
    # The hook's filter looks through the same characters.
    return re.sub(r"""\\\n|['"\\]""", "", text)
