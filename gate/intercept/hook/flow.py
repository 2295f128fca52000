"""Follows a command's output through a shell line: to the harness, to other programs, or to a file."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from gate.intercept.edge.channel import Shape
from gate.intercept.hook import syntax
from gate.intercept.invocation import program_name, unwrap

# What these hold may come out anywhere later in the line.
_HOLDERS = ("command_substitution", "process_substitution", "function_definition")
_USES_A_HOLDER = re.compile(r"[$`]|<\(")
_TO_A_FILE = re.compile(
    r"[1&]?>[>|&]?\s*(?![\d-]+$|/dev/(null|stdout|stderr|tty|fd/\d)$|>\()[^\s>|&]", re.DOTALL
)
_SAVES = re.compile(
    r"(tee|sponge) (.* )?(?!/dev/)[^\s-]|c?split\b|dd .*\bof=|sort (.* )?-o|[gm]?awk .*print.*>"
)
_COUNTS = re.compile(r"wc\b|(e|f)?grep (.* )?(-[a-zA-Z]*c[a-zA-Z]*|--count)( |$)|jq (-\w+ )*(.*\| ?)?length$")
_KEEPS_WORDS = re.compile(
    r"(cat|sort|uniq|tac|nl|tee|column|less|more|shuf|gzip)\b|(head|tail)\b(?!.* -(-bytes|-char|\w*[cb]))"
    r"|[ef]?grep\b(?!.* -(-only|\w*o))"
)
# These print nowhere but on their stdout. `tee`, a loop or a script may show what it is given on the way.
_ONLY_FILTERS = re.compile(
    r"(?s)(cat|sort|uniq|head|tail|cut|tr|[ef]?grep|jq|sed|[gm]?awk)\b(?!.*(/dev/|debug|stderr|system|>))"
)


class Flow(NamedTuple):
    is_captured: bool = False  # by a program, a variable or a file
    reaches_file: bool = False
    reaches_tool: bool = False  # a pipe leads it into another guarded tool
    shape: Shape = "whole"

    def then(self, outer: "Flow") -> "Flow":
        """For a command in a script whose own output goes as `outer` says."""
        if not self.is_captured:
            return outer
        if self.reaches_tool or self.shape == "counted":
            return self
        shape: Shape = "cut" if "cut" in (self.shape, outer.shape) else "whole"
        return Flow(True, self.reaches_file or outer.reaches_file, outer.reaches_tool, shape)


class Flows:
    """`commands` has the words of each simple command, and `guarded` those whose output gate will see."""

    def __init__(self, nodes: list[Node], commands: Mapping[Node, Sequence[str]], guarded: Collection[Node]):
        self._commands, self._guarded = commands, guarded
        self._functions = {syntax.text(name) for name in syntax.function_names(nodes)}
        self._parents = {child: node for node in nodes for child in node.children}
        self._redirects: dict[Node, list[Node]] = {}
        for redirect in (node for node in nodes if node.type.endswith("_redirect")):
            self._redirects.setdefault(self._owner(redirect), []).append(redirect)

    def of(self, command: Node) -> Flow:
        flow, holder = self._through_pipes(command)
        if holder is None:
            return flow
        return flow._replace(reaches_file=flow.reaches_file or self._saves_a_holder, shape="cut")

    def _through_pipes(self, command: Node) -> tuple[Flow, Node | None]:
        flow, is_sealed = Flow(), True
        for receiver in self._receivers(command):
            flow, line = flow._replace(is_captured=True), self._line(receiver)
            if receiver.type in _HOLDERS:
                return flow, receiver
            if receiver.type == "file_redirect":
                return flow._replace(reaches_file=True), None
            if receiver in self._guarded:
                is_handed = is_sealed and flow.shape == "whole"
                return flow._replace(reaches_tool=True, shape="handed" if is_handed else flow.shape), None
            if _COUNTS.match(line):
                return flow._replace(shape="counted" if is_sealed else flow.shape), None
            is_sealed = is_sealed and bool(_ONLY_FILTERS.match(line))
            flow = flow._replace(
                reaches_file=flow.reaches_file or self._saves(receiver),
                shape=flow.shape if _KEEPS_WORDS.match(line) else "cut",
            )
        return flow, None

    @cached_property
    def _saves_a_holder(self) -> bool:
        """Whether an unguarded command may write what a variable or a function gives it to a file."""
        for command, argv in self._commands.items():
            inputs = [node for node in self._redirects.get(command, ()) if node.type != "file_redirect"]
            words = " ".join(map(syntax.text, [*syntax.words(command), *inputs]))
            uses_one = argv[0] in self._functions or _USES_A_HOLDER.search(words)
            if not uses_one or command in self._guarded:
                continue
            if self._saves(command) or self._through_pipes(command)[0].reaches_file:
                return True
        return False

    def _receivers(self, node: Node) -> Iterator[Node]:
        """What the output passes, in order: stages of pipelines, a redirection to a file, or a holder."""
        while True:
            redirects = self._redirects.get(node, [])
            yield from filter(_is_to_a_file, redirects)
            for child in (child for redirect in redirects for child in redirect.children):
                # tree-sitter hangs the rest of `psql <<EOF | sort` on the heredoc.
                if child.type == "pipeline" or syntax.text(child).startswith(">("):
                    yield from _stages(child.named_children)
            if (parent := self._parents.get(node)) is None:
                return
            if parent.type in _HOLDERS:
                yield parent
                return
            if parent.type == "pipeline":
                yield from _stages(parent.named_children[parent.named_children.index(node) + 1 :])
            node = parent

    def _saves(self, stage: Node) -> bool:
        nodes = [stage]
        for node in nodes:
            nodes.extend(node.children)
        return any(
            _SAVES.match(self._line(node)) or any(map(_is_to_a_file, self._redirects.get(node, ())))
            for node in nodes
            if node not in self._guarded
        )

    def _owner(self, redirect: Node) -> Node:
        """tree-sitter gives the redirection in `a && b > f` to the whole list. It is b's."""
        owner = self._parents[redirect]
        if owner.type == "heredoc_redirect":
            owner = self._parents[owner]
        while owner.type in ("redirected_statement", "list", "pipeline", "negated_command"):
            body = owner.child_by_field_name("body") if owner.type == "redirected_statement" else None
            owner = body or owner.named_children[-1]
        return owner

    def _line(self, node: Node) -> str:
        argv = self._commands.get(node, [])
        argv = argv[unwrap(argv, ())[0] :]
        return " ".join([*map(program_name, argv[:1]), *argv[1:]])


def _stages(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.type == "pipeline":
            yield from _stages(node.named_children)
        elif node.type == "redirected_statement" and (body := node.child_by_field_name("body")):
            yield from _stages([body])
        elif node.type != "comment":
            yield node


def _is_to_a_file(redirect: Node) -> bool:
    return redirect.type == "file_redirect" and bool(_TO_A_FILE.match(syntax.text(redirect)))
