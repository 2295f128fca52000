"""Parses a shell line with tree-sitter, and gives up wherever tree-sitter is known to differ from bash."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

UNKNOWN = "$"  # stands for what an expansion will give

_PARSER = Parser(Language(tree_sitter_bash.language()))
_EXPANSIONS = ("expansion", "simple_expansion", "command_substitution", "process_substitution")
_TEXT = ("word", "regex", "extglob_pattern", "string_content", "heredoc_content", "heredoc_body")
_RESERVED = re.compile(r"[{}!]|coproc|if|then|elif|else|fi|for|while|until|do|done|case|esac|function")
_SUBSTITUTION = re.compile(rb"`|\$\(")
_ESCAPED = re.compile(rb"\\.", re.DOTALL)
_WORD_GAP = re.compile(rb"(\\\n)*[ \t]([ \t]|\\\n)*")
_HEREDOC_REDIRECTS = re.compile(rb"""(<<-? ?['"]?\w+['"]?)((?: +\d?>>?&? ?[\w./-]+)+)(?= *\|)""")
_HEREDOC_BACKSLASH = re.compile(rb"((?<!<)<<(?!<)[^\n]*\n\s*)\\(?=[A-Za-z!?])")
_STATEMENTS = ("program", "list", "if_statement", "elif_clause", "else_clause", "negated_command")
_DISCARD = re.compile(r"[\d&]?> ?/dev/null|\d?>&\d")


class Quoted(NamedTuple):
    """What a word in quotes gives to its program, with a made-up variable in place of each expansion."""

    text: bytes
    offsets: list[int]  # where each byte of it is spelt in the line
    quote: str

    def escape(self, text: str) -> str:
        """`text` as it has to be spelt inside these quotes."""
        return text.replace("'", "'\\''") if self.quote == "'" else re.sub(r'[$`"\\]', r"\\\g<0>", text)


class Unclear(Exception):
    """The line cannot be taken apart with certainty."""


def parse(source: bytes) -> list[Node]:
    """Every node of the line's tree."""
    nodes = _nodes(source)
    # A heredoc that starts with a backslash, as in `\x`, has its first line taken for arguments.
    if _HEREDOC_BACKSLASH.search(source) and any(node.type == "heredoc_start" for node in nodes):
        source = _HEREDOC_BACKSLASH.sub(rb"\1 ", source)
        nodes = _nodes(source)
    if nodes[0].has_error:  # as it has on `psql <<EOF 2>&1 | tail`
        source = _HEREDOC_REDIRECTS.sub(lambda found: found[1].ljust(len(found[0])), source)
        nodes = _nodes(source)
    # tree-sitter takes the keyword `time` for a program and loses what follows it.
    if timers := [word for node in nodes if node.type == "command" for word in _timer(node)]:
        source = blank(source, timers)
        nodes = _nodes(source)
    if nodes[0].has_error or any(_misread(node, source) for node in nodes):
        raise Unclear
    return nodes


def words(command: Node) -> list[Node]:
    return command.children_by_field_name("name") + command.children_by_field_name("argument")


def stray_words(nodes: list[Node]) -> Iterator[Node]:
    """Words after a redirection, as in `sudo 2>&1 psql`. They hang on the redirection, not the command."""
    for node in nodes:
        if node.type.endswith("_redirect"):
            closes = any(child.type in (">&-", "<&-") for child in node.children)
            yield from node.children_by_field_name("destination")[0 if closes else 1 :]
            yield from node.children_by_field_name("argument")


def uncaptured_commands(root: Node) -> set[Node]:
    """Commands whose output surely goes to no pipe, file or variable."""
    nodes = [root]
    for node in nodes:
        if node.type in _STATEMENTS or (node.type == "redirected_statement" and _keeps_nothing(node)):
            nodes.extend(node.children)
    return {node for node in nodes if node.type == "command" and _keeps_nothing(node)}


def quoted(word: Node) -> Quoted | None:
    """None unless the word is one pair of plain quotes."""
    if word.type not in ("raw_string", "string"):
        return None
    written, start = bytearray(word.text or b""), word.start_byte
    for child in word.children:
        if child.type in _EXPANSIONS:
            length = child.end_byte - child.start_byte
            written[child.start_byte - start : child.end_byte - start] = b"$".ljust(length, b"_")
    unit = rb'\\\n|\\[$`"\\]|.' if word.type == "string" else rb"."
    units = [found for found in re.finditer(unit, bytes(written), re.DOTALL) if found[0] != b"\\\n"][1:-1]
    given = b"".join(found[0][-1:] for found in units)
    return Quoted(given, [start + found.start() for found in units], chr(written[-1]))


def expansions(word: Node) -> list[Node]:
    return [child for child in word.children if child.type in _EXPANSIONS]


def function_names(nodes: list[Node]) -> list[Node]:
    definitions = (node for node in nodes if node.type == "function_definition")
    return [name for node in definitions for name in node.children_by_field_name("name")]


def text(node: Node) -> str:
    return (node.text or b"").decode()


def spelling(word: Node) -> str:
    """The word as written, with UNKNOWN in place of each expansion."""
    if word.type in _EXPANSIONS:
        return UNKNOWN
    written, spelt, at = word.text or b"", "", 0
    for child in word.children:
        spelt += written[at : child.start_byte - word.start_byte].decode() + spelling(child)
        at = child.end_byte - word.start_byte
    return spelt + written[at:].decode()


def blank(source: bytes, nodes: Iterable[Node], offset: int = 0) -> bytes:
    """The source with spaces in place of these nodes, so that every other byte keeps its position."""
    blanked = bytearray(source)
    for node in nodes:
        blanked[node.start_byte - offset : node.end_byte - offset] = b" " * (node.end_byte - node.start_byte)
    return bytes(blanked)


def _nodes(source: bytes) -> list[Node]:
    nodes = [_PARSER.parse(source).root_node]
    for node in nodes:
        nodes.extend(node.children)
    return nodes


def _keeps_nothing(node: Node) -> bool:
    return all(_DISCARD.fullmatch(text(child)) for child in node.children if child.type.endswith("_redirect"))


def _timer(command: Node) -> list[Node]:
    first = [text(child) for child in command.children[:3]]
    length = 2 if first[:2] == ["time", "-p"] else 1
    is_keyword = first[0] == "time" and len(first) > length and not first[length].startswith("-")
    return command.children[:length] if is_keyword else []


def _misread(node: Node, source: bytes) -> bool:
    written = source[node.start_byte : node.end_byte] if node.type in _TEXT else b""
    match node.type:
        case "command_name":
            return bool(_RESERVED.fullmatch(text(node)))
        case "command" | "file_redirect" | "declaration_command" | "unset_command":
            return any(_misjoined(left, right, source) for left, right in pairwise(node.children))
        case "comment":
            return source[max(node.start_byte - 1, 0) : node.start_byte] not in b" \t\n;&|("
        case "command_substitution":  # bash reads the text between backticks twice
            return text(node).lstrip()[0] == "`" and bool(re.search(r"[`\\]", text(node).lstrip()[1:-1]))
        case "heredoc_redirect" if _is_in_heredoc(node):  # bash may end the outer one at the inner one's end
            return True
        case "``":
            return True
        case "heredoc_body" | "heredoc_content" if _is_quoted_heredoc(node):
            return False
        case "word" if b"\n" in _ESCAPED.sub(b"", written):
            return True
    unparsed = blank(written, node.children, node.start_byte) if written else b""
    return bool(_SUBSTITUTION.search(_ESCAPED.sub(b"", unparsed)))


def _misjoined(left: Node, right: Node, source: bytes) -> bool:
    """tree-sitter sometimes joins two lines into one command, or cuts a word in two at a backslash."""
    gap = source[left.end_byte : right.start_byte]
    may_touch = not (left.is_named and right.is_named) or right.type.endswith("_redirect")
    return right.type == "subshell" or not (_WORD_GAP.fullmatch(gap) if gap else may_touch)


def _is_in_heredoc(node: Node) -> bool:
    parent = node.parent
    while parent and parent.type != "heredoc_body":
        parent = parent.parent
    return parent is not None


def _is_quoted_heredoc(body: Node) -> bool:
    siblings = body.parent.children if body.parent else []
    return any(node.type == "heredoc_start" and re.search(r"""['"\\]""", text(node)) for node in siblings)
