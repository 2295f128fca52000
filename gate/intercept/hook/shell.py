"""Rewrites a shell line so that each guarded command in it runs under `gate run`, where it stands.

A command whose output goes straight to the harness needs no more. One whose output the line itself takes in
becomes a tap, which passes real data on, and the line gets an edge, which redacts what comes out of it.
"""

import re
import shlex
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from gate.intercept.coders import is_decoder, is_encoder
from gate.intercept.edge import channel
from gate.intercept.hook import syntax, wrapping
from gate.intercept.hook.decision import CannotGuard
from gate.intercept.hook.flow import Flow, Flows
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
_TAP = f"{channel.VARIABLE}="


class Site(NamedTuple):
    """What the harness that will run a line allows."""

    has_net: Callable[[], bool] = lambda: False  # so a file may hold real data; asked only if one is written
    keeps_shell: bool = True  # a `cd` or a variable may outlast the line


class Edits(NamedTuple):
    insertions: list[tuple[int, str]]  # an offset in bytes, and what goes there
    is_enough: bool  # or else the line may start a tool where `gate run` cannot be put

    @property
    def has_taps(self) -> bool:
        return any(_TAP in text for _, text in self.insertions)


class Command(NamedTuple):
    node: Node
    words: list[Node]  # without `exec` and the like
    argv: list[str]


def rewrite(line: str, tools: Collection[str], gate: Sequence[str], site: Site = Site()) -> str:  # noqa: B008
    """`gate` is the argv that starts gate. A line with nothing to guard comes back unchanged."""
    if not _names_a_tool(line, tools):
        return line
    if (inside := wrapping.inside(line, gate)) and rewrite(inside, tools, gate, site) == inside:
        return line
    edge = channel.new_name() if site.keeps_shell else channel.INHERITED
    editor = _Editor(tools, gate, site, edge)
    with suppress(Unclear):
        edits = editor.edits(line.encode())
        edited = _insert(line.encode(), edits.insertions)
        if not edits.insertions or not editor.edits(edited).insertions:
            line = wrapping.wrap(edited.decode(), gate, edge) if edits.has_taps else edited.decode()
            if edits.is_enough:
                return line
    return f"{editor.run}bash -c {shlex.quote(line)}"


def _insert(source: bytes, insertions: list[tuple[int, str]]) -> bytes:
    """Insertions at one offset keep their order."""
    pieces, done = [], 0
    for at, text in sorted(insertions, key=lambda insertion: insertion[0]):
        pieces += [source[done:at], text.encode()]
        done = at
    return b"".join(pieces) + source[done:]


class _Editor:
    def __init__(self, tools: Collection[str], gate: Sequence[str], site: Site, edge: str) -> None:
        self._tools, self._gate, self._site, self._edge = tools, gate, site, edge
        self.run = shlex.join([*gate, "run", "--"]) + " "

    def edits(self, source: bytes, outer: Flow = Flow()) -> Edits:  # noqa: B008
        """`outer` is where the output of `source` goes, if it is a script inside the line."""
        nodes = syntax.parse(source)
        if any(_names_a_tool(syntax.text(word), self._tools) for word in syntax.stray_words(nodes)):
            raise Unclear
        commands = [
            Command(node, words, [_value(word, self._tools) for word in words])
            for node in nodes
            if node.type == "command" and (words := _without_prefixes(syntax.words(node)))
        ]
        guard, is_enough = self._to_guard(source, nodes, commands)
        flows = Flows(nodes, {each.node: each.argv for each in commands}, {each.node for each in guard})
        functions = {syntax.text(name) for name in syntax.function_names(nodes)}
        edits = []
        for command in guard:
            if _needs_the_shell(command, functions):
                is_enough = False
            else:
                edits += self._guarded(command, flows.of(command.node).then(outer))
        if Edits(edits, is_enough).has_taps:
            for command in commands:
                if command not in guard and not _needs_the_shell(command, functions):
                    edits += self._watched(command, flows.of(command.node).then(outer))
        return Edits(edits, is_enough)

    def _to_guard(
        self, source: bytes, nodes: list[Node], commands: list[Command]
    ) -> tuple[list[Command], bool]:
        """The commands that may start a guarded tool, and whether it is enough to guard those."""
        guard, others = [], []
        explained = [node for node in nodes if node.type == "comment"]
        uncaptured = syntax.uncaptured_commands(nodes[0])
        for command in commands:
            if _is_gate_run(command.argv, self._gate):
                explained += command.words
            elif find_tools(command.argv, self._tools):
                guard.append(command)
                explained += command.words
            else:
                others.append(command)
                if command.argv[0] in _DEAD_ENDS and command.node in uncaptured:
                    explained += [
                        word for word in command.words if syntax.UNKNOWN not in syntax.spelling(word)
                    ]
        # A name that is left over, as in `P=psql` or `echo psql | sh`, may yet be run by another command.
        if not _names_a_tool(syntax.blank(source, explained).decode(), self._tools):
            return guard, True
        # `gate run` has to see the whole line to find the SQL in a script.
        if any(_reads_a_script(command.argv, self._tools) for command in others):
            return guard, False
        return guard + [command for command in others if _may_run_text(command.argv, self._tools)], True

    def _guarded(self, command: Command, flow: Flow) -> list[tuple[int, str]]:
        inner = self._inside_script(command, flow)
        return inner.insertions if inner.is_enough else [*self._in_front(command, flow), *inner.insertions]

    def _watched(self, command: Command, flow: Flow) -> list[tuple[int, str]]:
        """What an encoder or a decoder prints is nothing that the edge has been told of."""
        if is_encoder(command.argv):
            return self._tap(command, channel.Role(self._edge, "encoded"))
        if is_decoder(command.argv) and flow.is_captured and not flow.reaches_file:
            return self._in_front(command, flow)
        return []

    def _in_front(self, command: Command, flow: Flow) -> list[tuple[int, str]]:
        if flow.is_captured and (not flow.reaches_file or self._site.has_net()):
            return self._tap(command, channel.Role(self._edge, flow.shape, flow.reaches_file))
        if flow.reaches_file and flow.reaches_tool:
            raise CannotGuard(
                "without gate's net a file gets redacted output, and this line would pass those placeholders "
                "on to another tool. Leave the file out, or write it in a command of its own."
            )
        return [(command.words[0].start_byte, self.run)]

    def _tap(self, command: Command, role: channel.Role) -> list[tuple[int, str]]:
        # A variable and not a flag, so that a permission rule about `gate run -- psql` still matches.
        first = syntax.words(command.node)[0]
        return [(first.start_byte, f"{_TAP}{role} "), (command.words[0].start_byte, self.run)]

    def _inside_script(self, command: Command, flow: Flow) -> Edits:
        """In `bash -c 'psql > f'`, a `gate run` in front of bash would not see what goes to the file.

        The edits are enough only if they make taps: in front of those, `gate run` would spoil their answer.
        """
        word = _script_word(command, self._tools)
        if word is None or (script := syntax.quoted(word)) is None:
            return Edits([], False)
        try:
            inner = self.edits(script.text, flow)
        except Unclear:
            return Edits([], False)
        # The outer shell may put several commands where it expands something.
        placed = [(at, text) for at, text in inner.insertions if script.text[at:][:1] != b"$"]
        rest = " ".join(syntax.text(other) for other in command.words if other != word)
        is_enough = (
            inner.is_enough
            and (inner.has_taps or _TAP.encode() in script.text)
            and placed == inner.insertions
            and not _names_a_tool(" ".join([rest, *map(syntax.text, syntax.expansions(word))]), self._tools)
        )
        return Edits([(script.offsets[at], script.escape(text)) for at, text in placed], is_enough)


def _script_word(command: Command, tools: Collection[str]) -> Node | None:
    """The script that a command gives to a shell on this machine."""
    argv = command.argv
    start, _ = unwrap(argv, tools)
    wrappers = (WRAPPERS[name] for name in map(program_name, argv[:start]) if name in WRAPPERS)
    if any(wrapper.elsewhere for wrapper in wrappers):
        return None
    if start == len(argv) or program_name(argv[start]) not in ("sh", "bash", "dash", "zsh"):
        return None
    flags = [at for at in range(start, len(argv) - 1) if re.fullmatch(r"-[a-z]*c[a-z]*", argv[at])]
    return command.words[flags[0] + 1] if flags else None


def _needs_the_shell(command: Command, functions: Collection[str]) -> bool:
    name = command.argv[0]
    is_function = name in functions and command.words[0].type == "command_name"  # not after `command`
    return name in _BUILTINS or is_function or (bool(functions) and syntax.UNKNOWN in name)


def _without_prefixes(words: list[Node]) -> list[Node]:
    while words[1:] and syntax.text(words[0]) in _PREFIXES and not syntax.text(words[1]).startswith("-"):
        words = words[1:]
    return words


def _is_gate_run(argv: list[str], gate: Sequence[str]) -> bool:
    ours = [_unquoted(word) for word in gate]
    start, _ = unwrap(argv, ())
    if argv[: len(ours)] == ours:
        return argv[len(ours) :][:1] == ["run"] or argv[len(ours) :][:2] == ["edge", "run"]
    return [program_name(word) for word in argv[start : start + 2]] == ["gate", "run"]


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
