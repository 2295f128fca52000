"""Names and values that take turns: Redis's replies, PHP's serialised arrays, Series and NumPy's records."""

import re
from collections.abc import Iterable, Iterator

from gate.find.readers.lines import is_label
from gate.find.reading import Column, Reading, Scope
from gate.find.records import Node
from gate.find.spellings import JSON_STRING, PLAIN, SINGLE_QUOTED, Spelling

SIGNS = (') "', '# "', ";s:", "dtype", "\n", '","')

_REPLY = r'(?m)^[ \d)]*?(\d+)[)#] "(.*?)"(?: => |\r?\n *\d+\) )"(.*)"\r?$'
_PHP = r's:\d+:"(?:\W\w*\W)?(\w+)";(?:s:\d+:"(.*?)";(?=[sia]:|}|$)|[id]:([\d.]+);)'
_SERIES_FOOTER = r"(?m)^(?:Name: ([^,\n]*), )?(?:Length: \d+, )?dtype: \w+"
_SERIES_LINE = r"(\S+(?: \S+)*?) {3,}(\S.*?) *\r?"
_NAME = r"[a-z_][\w.:-]{0,40}"
_QUOTED = r'"((?>(?:[^"\\]++|\\.)*))"'
_DTYPE = r"dtype=(?:\(numpy\.record, )?\[(\('[^\]]*+(?>(?:\]'[^\]]*+)*))"
_ITEM = rf"""b?'((?>(?:[^'\\]++|\\.)*))'|b?{_QUOTED}|((?>(?:[^\s,'"()]|\([^()]*+\))+))"""
_TUPLE = rf"\(((?>(?:{_ITEM}|[\s,])*))\)"
_LONGEST_HASH = 100_000  # characters

Pair = tuple[re.Match[str], re.Match[str]]  # a name and its value, each in group 1


def read(text: str, scope: Scope) -> Iterator[Reading]:
    for sign, reader in (
        (') "', _redis),
        ('# "', _redis),
        (";s:", _php),
        ("dtype: ", _series),
        ("dtype=", _numpy),
        ("", _hash),
    ):
        for node in reader(text, scope) if sign in text else ():
            yield Reading(0, 0, node.columns(scope.above, scope.fields))


def _redis(text: str, scope: Scope) -> Iterator[Node]:
    node = Node()
    for pair in re.finditer(_REPLY, text):
        node.child(pair[2], pair.start()).add(pair[3], pair.start(3), JSON_STRING)
    yield node


def piped_hash(text: str) -> list[Pair]:
    """Into a pipe, redis-cli prints a hash as bare lines, one line of CSV, or with -3 a pair to a line."""
    if len(text) > _LONGEST_HASH:
        return []
    text = text.removesuffix("\n") + "\n"
    if text.startswith('"') and "\n" not in text.rstrip():
        item = _QUOTED
    elif re.fullmatch(rf"(?:{_NAME} (?! )[^\n]*+\n){{2,}}", text):
        item = r"(?m)(^\S+|(?<= )[^\r\n]*)"
    else:
        item = r"(?m)^([^\r\n]*)\r?\n"
    return _paired(re.finditer(item, text))


def in_arrays(text: str, start: int, end: int, scope: Scope) -> list[Column]:
    """The hashes that a document holds as flat arrays, as in ["surname", "Li", "plan", "gold"]."""
    arrays = re.compile(rf"\[\s*+{_QUOTED}(?>(?:,\s*+{_QUOTED})+)\s*+\]").finditer(text, start, end)
    pairs = (pair for array in arrays for pair in _paired(re.compile(_QUOTED).finditer(text, *array.span())))
    columns = _record(pairs, JSON_STRING).columns(scope.above, scope.fields)
    return [column for column in columns if column.field.may_be_personal]


def _paired(items: Iterator[re.Match[str]]) -> list[Pair]:
    """Every other item is a name, or else these are no hash."""
    pairs = []
    for name in items:
        if re.fullmatch(r"[\d-]+", name[1]):  # a cursor or an entry's id
            continue
        if not re.fullmatch(_NAME, name[1]) or not (value := next(items, None)):
            return []
        pairs.append((name, value))
    is_list = all(re.fullmatch(r"[a-z_][a-z_\d.-]*", value[1]) for _, value in pairs)  # of names or files
    return [] if is_list else pairs


def _record(pairs: Iterable[Pair], spelling: Spelling) -> Node:
    node = Node()
    for name, value in pairs:
        node.child(name[1], value.start()).add(value[1], value.start(1), spelling, is_guess=True)
    return node


def _hash(text: str, scope: Scope) -> Iterator[Node]:
    yield _record(piped_hash(text), PLAIN)


def _numpy(text: str, scope: Scope) -> Iterator[Node]:
    """The repr of an array of records has their names after the last of them."""
    done = 0
    for dtype in re.finditer(_DTYPE, text):
        node, names = Node(), re.findall(r"\('([^']*)', ", dtype[1])
        start, done = text.rfind("array([", done, dtype.start()), dtype.end()
        if start < 0:
            continue
        for row in re.compile(_TUPLE).finditer(text, start + len("array(["), dtype.start()):
            for name, value in zip(names, re.compile(_ITEM).finditer(text, *row.span(1)), strict=False):
                part = value.lastindex or 0
                node.child(name, value.start()).add(value[part], value.start(part), SINGLE_QUOTED)
        yield node


def _php(text: str, scope: Scope) -> Iterator[Node]:
    node = Node()
    for pair in re.finditer(_PHP, text):
        part = pair.lastindex or 0
        node.child(pair[1], pair.start()).add(pair[part], pair.start(part))
    yield node


def _series(text: str, scope: Scope) -> Iterator[Node]:
    """A row of a frame has labels for an index. A column has its name in the footer."""
    for footer in re.finditer(_SERIES_FOOTER, text):
        node, end = Node(), footer.start() - 1
        while end > 0 and (
            line := re.compile(_SERIES_LINE).fullmatch(text, start := text.rfind("\n", 0, end) + 1, end)
        ):
            column = footer[1] if footer[1] and scope.fields.named(footer[1]).type else ""
            name = column or (line[1] if is_label(line[1]) else footer[1] or "")
            node.child(name, start).add(line[2], line.start(2), is_guess=not column)
            end = start - 1
        yield node
