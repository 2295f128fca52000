"""Names and values that take turns: Redis's replies, PHP's serialised arrays and pandas' Series."""

import re
from collections.abc import Iterator

from gate.find.readers.lines import is_label
from gate.find.reading import Reading, Scope
from gate.find.records import Node
from gate.find.spellings import JSON_STRING

SIGNS = (') "', '# "', ";s:", "dtype: ", "\n", '","')

_REPLY = r'(?m)^[ \d)]*?(\d+)[)#] "(.*?)"(?: => |\r?\n *\d+\) )"(.*)"\r?$'
_PHP = r's:\d+:"(?:\W\w*\W)?(\w+)";(?:s:\d+:"(.*?)";(?=[sia]:|}|$)|[id]:([\d.]+);)'
_SERIES_FOOTER = r"(?m)^(?:Name: ([^,\n]*), )?(?:Length: \d+, )?dtype: \w+"
_SERIES_LINE = r"(\S+(?: \S+)*?) {3,}(\S.*?) *\r?"
_LONGEST_HASH = 100_000  # characters


def read(text: str, scope: Scope) -> Iterator[Reading]:
    for sign, reader in (
        (') "', _redis),
        ('# "', _redis),
        (";s:", _php),
        ("dtype: ", _series),
        ("", _hash),
    ):
        for node in reader(text, scope) if sign in text else ():
            yield Reading(0, 0, node.columns(scope.above, scope.fields))


def _redis(text: str, scope: Scope) -> Iterator[Node]:
    node = Node()
    for pair in re.finditer(_REPLY, text):
        node.child(pair[2], pair.start()).add(pair[3], pair.start(3), JSON_STRING)
    yield node


def piped_hash(text: str) -> list[tuple[re.Match[str], re.Match[str]]]:
    """Into a pipe, redis-cli prints a hash as bare lines or one line of CSV. Every other item is a name."""
    if len(text) > _LONGEST_HASH:
        return []
    is_csv = text.startswith('"') and "\n" not in text.rstrip()
    item = r'"((?:[^"\\]|\\.)*)"' if is_csv else r"(?m)^([^\r\n]*)\r?\n"
    items = list(re.finditer(item, text.removesuffix("\n") + "\n"))
    if len(items) % 2 and not re.fullmatch(r"[\d-]+", items.pop(0)[1]):  # a cursor or an entry's id
        return []
    names, values = items[::2], items[1::2]
    is_list = all(re.fullmatch(r"[a-z_][a-z_\d.-]*", value[1]) for value in values)  # of names or files
    if is_list or not all(re.fullmatch(r"[a-z_][\w.:-]{0,40}", name[1]) for name in names):
        return []
    return list(zip(names, values, strict=True))


def _hash(text: str, scope: Scope) -> Iterator[Node]:
    node = Node()
    for name, value in piped_hash(text):
        node.child(name[1], value.start()).add(value[1], value.start(1), is_guess=True)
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
