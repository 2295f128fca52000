"""Rewrites a shell line so that each guarded command in it runs under `gate run`, where it stands."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from gate.intercept.hook import syntax
from gate.intercept.hook.syntax import Unclear
from gate.intercept.invocation import WRAPPERS, find_tools, named_tools, only_mentions, program_name, unwrap

# These run text that reaches them some other way than as an argument: by a pipe, a variable or a file.
_SHELL = re.compile(r"(ba|da|k|z|fi|a|.*\.)?sh|su|watch|parallel")
_INTERPRETER = re.compile(r"python[\d.]*|node|perl|ruby|php|bun|deno|npx|tsx|uv|make|just")
_EVALUATORS = frozenset({"eval", "source", ".", "trap"})
# Only the shell itself can run these, so `gate run` cannot stand in front of them.
_BUILTINS = _EVALUATORS | {"alias", "set", "exec", "command", "builtin", "mapfile", "readarray", "let"}
_PREFIXES = ("exec", "command", "builtin")
# Unless their output is captured, these hand their arguments to no later command.
_DEAD_ENDS = frozenset({"cd", "command", "echo", "git", "grep", "ls", "rg", "type", "which"})


class Edits(NamedTuple):
    insertions: list[tuple[int, str]]  # an offset in bytes, and what goes there
    is_enough: bool  # or else the line may start a tool where `gate run` cannot be put


def rewrite(line: str, tools: Collection[str], gate: Sequence[str]) -> str:
    """`gate` is the argv that starts gate. A line with nothing to guard comes back unchanged."""
    if not _names_a_tool(line, tools):
        return line
    with suppress(Unclear):
        edits = _edits(line.encode(), tools, gate)
        edited = _insert(line.encode(), edits.insertions)
        if not edits.insertions or not _edits(edited, tools, gate).insertions:
            line = edited.decode()
            if edits.is_enough:
                return line
    return f"{_run(gate)}bash -c {shlex.quote(line)}"


def _run(gate: Sequence[str]) -> str:
    return shlex.join([*gate, "run", "--"]) + " "


def _insert(source: bytes, insertions: list[tuple[int, str]]) -> bytes:
    for at, text in sorted(insertions, reverse=True):
        source = source[:at] + text.encode() + source[at:]
    return source


def _edits(source: bytes, tools: Collection[str], gate: Sequence[str]) -> Edits:
    nodes = syntax.parse(source)
    if any(_names_a_tool(syntax.text(word), tools) for word in syntax.stray_words(nodes)):
        raise Unclear
    guard: list[tuple[list[Node], list[str]]] = []
    others: list[tuple[list[Node], list[str]]] = []
    explained = [node for node in nodes if node.type == "comment"]
    uncaptured = syntax.uncaptured_commands(nodes[0])
    for command in (node for node in nodes if node.type == "command"):
        words = _without_prefixes(syntax.words(command))
        if not (argv := [_value(word, tools) for word in words]):
            continue
        if _is_gate_run(argv, gate):
            explained += words
        elif find_tools(argv, tools):
            guard.append((words, argv))
            explained += words
        else:
            others.append((words, argv))
            if argv[0] in _DEAD_ENDS and command in uncaptured:
                explained += [word for word in words if syntax.UNKNOWN not in syntax.spelling(word)]

    is_enough = True
    # A name that is left over, as in `P=psql` or `echo psql | sh`, may yet be run by another command.
    if _names_a_tool(syntax.blank(source, explained).decode(), tools):
        # `gate run` has to see the whole line to find the SQL in a script.
        is_enough = not any(_reads_a_script(argv, tools) for _, argv in others)
        guard += [(words, argv) for words, argv in others if is_enough and _may_run_text(argv, tools)]

    functions = {syntax.text(name) for name in syntax.function_names(nodes)}
    insertions = []
    for words, argv in guard:
        is_function = argv[0] in functions and words[0].type == "command_name"  # not after `command`
        if argv[0] in _BUILTINS or is_function or (functions and syntax.UNKNOWN in argv[0]):
            is_enough = False
        else:
            insertions += [(words[0].start_byte, _run(gate)), *_inside_script(words, argv, tools, gate)]
    return Edits(insertions, is_enough)


def _inside_script(
    words: list[Node], argv: list[str], tools: Collection[str], gate: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """In `bash -c 'psql > f'`, a `gate run` in front of bash would not see what goes to the file."""
    start, _ = unwrap(argv, tools)
    wrappers = (WRAPPERS[name] for name in map(program_name, argv[:start]) if name in WRAPPERS)
    if any(wrapper.elsewhere for wrapper in wrappers):
        return
    if start == len(argv) or program_name(argv[start]) not in ("sh", "bash", "dash", "zsh"):
        return
    flags = [at for at in range(start, len(argv) - 1) if re.fullmatch(r"-[a-z]*c[a-z]*", argv[at])]
    if flags and (script := syntax.quoted(words[flags[0] + 1])):
        with suppress(Unclear):
            for at, text in _edits(script.text, tools, gate).insertions:
                if script.text[at:][:1] != b"$":  # the outer shell may put several commands there
                    yield script.offsets[at], script.escape(text)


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


def _reads_a_script(argv: list[str], tools: Collection[str]) -> bool:
    start, is_script = unwrap(argv, tools)
    if is_script or start == len(argv) or argv[start] in _EVALUATORS:
        return True
    return not only_mentions(argv[start:]) and any(map(_SHELL.fullmatch, map(program_name, argv[start:])))


def _may_run_text(argv: list[str], tools: Collection[str]) -> bool:
    command = argv[unwrap(argv, tools)[0] :]
    return not only_mentions(command) and (
        "/" in command[0]
        or syntax.UNKNOWN in command[0]
        or syntax.UNKNOWN in command  # as in `doppler run -- $PSQL`
        or any(map(_INTERPRETER.fullmatch, map(program_name, command)))
    )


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
