"""Entries of a YAML file renamed, retired and added by splicing its text, so that all else stays."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from gate.yaml_file import NULLS
from gate_bus.draft.draft_text import Line, commented, flow, quoted

Keys = tuple[str, ...]
Entry = Sequence[Line]  # its own line, then those of the entries under it
Splice = tuple[int, int, str]

RETIRED = "# retired: "
_ALIAS = "alias"
_COMMA = re.compile(r"(?:\s|#.*)*(, *)")


class Edits(NamedTuple):
    """Every entry goes by the keys that it has before the edit."""

    renamed: Mapping[Keys, str]
    retired: Collection[Keys]
    added: Mapping[Keys, Sequence[Entry]]  # by the mapping that gets them


class _Composer(yaml.BaseLoader):
    """An alias stays a node of its own, where it is written."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        event = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode(_ALIAS, self.anchors[event.anchor], event.start_mark, event.end_mark)


def edited(text: str, edits: Edits) -> str:
    """The caller proves the result: an edit to what is not there is left out."""
    text = _unshared(text, edits)
    return _spliced(text, list(_splices(text, _root(text), (), edits)))


def _root(text: str) -> yaml.Node:
    root = yaml.compose(text, _Composer)
    assert root
    return root


def _splices(text: str, node: yaml.Node, keys: Keys, edits: Edits) -> Iterator[Splice]:
    if not isinstance(node, yaml.MappingNode):
        return
    gone = [(key, value) for key, value in node.value if (*keys, key.value) in edits.retired]
    staying = [entry for entry in node.value if entry not in gone]
    for key, value in staying:
        if name := edits.renamed.get((*keys, key.value)):
            yield key.start_mark.index, key.end_mark.index, quoted(name)
        if key.value == "<<":
            yield from _splices(text, value, keys, edits._replace(added={}))
        else:
            yield from _splices(text, value, (*keys, key.value), edits)
    added = edits.added.get(keys, ())
    if node.flow_style:
        yield from _in_flow(text, node, staying, gone, added)
        return
    for key, value in gone:
        start, end = key.start_mark.index, _line_end(text, _end(text, value))
        first, *rest = text[start:end].split("\n")
        indent = " " * key.start_mark.column
        yield start, end, "\n".join([RETIRED + first, *(_retired(line, indent) for line in rest)])
    if added:
        indent = " " * node.value[0][0].start_mark.column
        below = (v for _, v in node.value if isinstance(v, yaml.MappingNode) and v.value and not v.flow_style)
        inner = next((" " * value.value[0][0].start_mark.column for value in below), indent + "  ")
        lines = [commented(inner if at else indent, line) for entry in added for at, line in enumerate(entry)]
        end = _line_end(text, _end(text, node))
        yield end, end, "".join(_newline(text) + line for line in lines)


def _retired(line: str, indent: str) -> str:
    return f"{indent}{RETIRED}{line.removeprefix(indent)}" if line.strip() else line


def _in_flow(
    text: str, node: yaml.MappingNode, staying: list[Any], gone: list[Any], added: Sequence[Entry]
) -> Iterator[Splice]:
    """Between braces there is no room for a comment, so a retired entry goes."""
    for key, value in gone:
        yield key.start_mark.index, value.end_mark.index, ""
    for _, value in [*gone, *staying[-1:]] if gone else ():
        if comma := _COMMA.match(text, value.end_mark.index):
            yield *comma.span(1), ""
    if added:
        new = [
            f"{head} {{{', '.join(line for line, _ in rest)}}}" if rest else head
            for (head, _), *rest in added
        ]
        at = staying[-1][1].end_mark.index if staying else text.index("{", node.start_mark.index) + 1
        yield at, at, ", " * bool(staying) + ", ".join(new)


def _unshared(text: str, edits: Edits) -> str:
    """Aliases are written out where an edit would change or orphan them, or must reach into them."""
    nodes = list(_walk(_root(text), ()))
    holders = {*edits.added, *(keys[:-1] for keys in (*edits.renamed, *edits.retired))}
    changed = {id(node) for keys, node in nodes if keys in holders}
    lost = {
        id(node)
        for keys, node in nodes
        if any(keys[:depth] in edits.retired for depth in range(len(keys) + 1))
    }
    aliases = (node for _, node in nodes if node.tag == _ALIAS and id(node) not in lost)
    shared = (node for node in aliases if id(node) in changed or id(node.value) in changed | lost)
    return _spliced(
        text, [(node.start_mark.index, node.end_mark.index, flow(_data(node))) for node in shared]
    )


def _walk(node: yaml.Node, keys: Keys) -> Iterator[tuple[Keys, yaml.Node]]:
    yield keys, node
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _walk(value, keys if key.value == "<<" else (*keys, key.value))
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _walk(item, (*keys, ""))


def _data(node: yaml.Node) -> Any:
    if node.tag == _ALIAS:
        return _data(node.value)
    if isinstance(node, yaml.MappingNode):
        data = {key.value: _data(value) for key, value in node.value}
        return (data.pop("<<", None) or {}) | data
    if isinstance(node, yaml.SequenceNode):
        return list(map(_data, node.value))
    return (
        None if isinstance(node, yaml.ScalarNode) and not node.style and node.value in NULLS else node.value
    )


def _end(text: str, node: yaml.Node) -> int:
    """Where its own text ends. A block's mark lies past the comments and blank lines that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _end(text, last[1] if isinstance(node, yaml.MappingNode) else last)
    return len(text[: node.end_mark.index].rstrip())


def _line_end(text: str, index: int) -> int:
    return index + len(re.split("[\r\n]", text[index:], maxsplit=1)[0])


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _spliced(text: str, splices: list[Splice]) -> str:
    """Of two at one place, the one given first comes first."""
    pieces, done = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]
