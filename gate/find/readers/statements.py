"""SQL with its values: INSERT statements, and the statements in an ORM's log with their parameters."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.detect.names import is_role
from gate.find.fields import UNKNOWN
from gate.find.reading import Reading, Scope, repeating_head
from gate.find.records import Node
from gate.find.spellings import JSON_LITERAL, JSON_STRING, SQL_LITERAL, SQL_STRING, Spelling

SIGNS = ("INTO ", "into ", "CREATE TABLE", "UPDATE ", "WHERE ", " Col (", "Filter: (", "Cond: (")
MAX_TABLES = 5000  # definitions that are kept for a dump's INSERT statements, which name no columns

_NAME = r"""(?:[`"\[][^`"\]\n]++[`"\]]|\w++)"""
_TABLE = rf"(?:{_NAME}\.){{0,2}}({_NAME})"
_CREATE = rf"CREATE TABLE (?:IF NOT EXISTS )?{_TABLE} ?\("
_INSERT = (
    rf"(?i:\b(?:insert|replace)(?: \w+){{0,2}} into) {_TABLE}\s*+(?:\(([^()]*+)\)\s*+)?"
    r"(?:OVERRIDING \w+ VALUE )?(?i:values)\s*+(?=\()"
)
_QUERY = rf"\b(?:UPDATE|FROM) {_TABLE}[^;]{{0,2000}}?(?=\s(?:SET|WHERE)\s)|\b(?:Filter|Cond):(?= \()"
_SLOT = r"\?|%s|\$\d++|%\(\w++\)s|(?<![:\w])[:@]\w++"
# A backslash escapes in MySQL alone. A statement whose own quotes are escaped is read once it is decoded.
_STRING = r"(?<!\\)'(?:\\'(?= [A-Z])|(?>(?:[^'\\]++|\\(?!'[,)])(?s:.)|\\|'')*)')"
_NUMBER = r"[\w.]++\(\d[\d, ]*+\)|-?\d[\d.]*+"  # datetime.date(1984, 3, 9) is one too
_ITEM = rf"""[NE]?({_STRING})|"((?>(?:[^"\\\n]++|\\.)*))"|({_SLOT})|({_NUMBER})|[A-Za-z_]\w*+|[(),\[\]]"""
_END = r"(?m); args=|;\s*$|\n(?!\s|(?:WHERE|AND|OR|SET|LIMIT|ORDER)\b)|\] *\n|  \[\[|', \[| -- |\Z"
_COMPARED = rf"""({_NAME})\)?(?:::\w+)?\s*+(?:[=<>!~*]++|(?i:i?like|in))\s*+(?:\w*+\()?\s*+$"""
# How SQLAlchemy, Django, Prisma, TypeORM and others bring in a statement's parameters, and how Postgres does.
_PARAMETERS = (
    r"(?i:args=|param(?:eter)?s: |bindings: |s(?: ago)?\] |\) ?\] |sql\] )(?=[\[(])|(?<=[?s)]'), (?=\[)"
    r"|[Pp]arameters: (?=\$1 )"
)
_BOUND = r"binding parameter [\[(](\d+)[^\n]*? <?- \[([^\n]*)\]"  # Hibernate
_REACH = 4096  # characters after a statement in which its parameters may come
_CONSTRAINT = r"(?i:constraint|primary|unique|key|foreign|check|index|fulltext|spatial|exclude|like)\b"


class _Value(NamedTuple):
    position: int
    start: int
    raw: str
    spelling: Spelling | None  # None for a slot that a parameter fills


def read(text: str, scope: Scope) -> Iterator[Reading]:
    yield from _fetched(text, scope)
    definitions = {found.start(): found for found in re.finditer(_CREATE, text)}
    nodes: dict[str, Node] = {}
    statements = [*re.finditer(_INSERT, text), *re.finditer(_QUERY, text), *definitions.values()]
    statements.sort(key=re.Match.start)
    for statement, limit in zip(statements, [*(s.start() for s in statements[1:]), len(text)], strict=False):
        table = _bare(statement[1] or "")
        if statement.start() in definitions:
            if len(scope.tables) < MAX_TABLES:
                scope.tables[table] = tuple(_defined(text, statement.end()))
            continue
        node = nodes.setdefault(table, Node())
        if statement.re.pattern == _QUERY:
            slots, end = _compared(text, statement.end(), limit, node)
        else:
            names = list(map(_bare, statement[2].split(","))) if statement[2] else scope.tables.get(table, ())
            slots, end, rows = _inserted(text, statement.end(), names, node)
            yield Reading(statement.start(), end, [], lead_in=repeating_head(text, statement.start(), rows))
        for position, value in (
            _parameters(text, end, limit, len(slots)) if slots or " args=" in text[end : end + 9] else ()
        ):
            node.child(slots[position], value.start).add(value.raw, value.start, value.spelling or SQL_STRING)
    for table, node in nodes.items():
        above = scope.fields.named(table)
        fields = scope.fields.record(tuple(node.children), above)
        # With no names to go by, any value in a table of people may be personal.
        fields = [UNKNOWN if not field.name and is_role(table) else field for field in fields]
        yield Reading(0, 0, node.columns(above, scope.fields, fields))


def _fetched(text: str, scope: Scope) -> Iterator[Reading]:
    """SQLAlchemy logs a result as one `Col (...)` line and a `Row (...)` line for each row."""
    for result in re.finditer(r" Col (\(.*)\n?((?:.* Row \(.*\n?)*)", text):
        names = [value.raw for value in _list(text, result.start(1))[0]]
        node, rows = Node(), []
        for row in re.compile(r"(?m)^.*? Row (?=\()").finditer(text, *result.span(2)):
            rows.append(row.start())
            for value in _list(text, row.end())[0]:
                if value.spelling and value.position < len(names):
                    node.child(names[value.position], value.start).add(value.raw, value.start, value.spelling)
        columns = node.columns(scope.above, scope.fields)
        yield Reading(*result.span(), columns, lead_in=repeating_head(text, result.start(), rows))


def _inserted(text: str, at: int, names: Sequence[str], node: Node) -> tuple[list[str], int, list[int]]:
    """Takes the rows. Gives the names of the slots among them, their end, and where each starts."""
    slots: list[str] = []
    rows: list[int] = []
    while opening := re.compile(r"\s*+,?\s*+(?=\()" if rows else r"(?=\()").match(text, at):
        values, at = _list(text, opening.end())
        rows.append(opening.end())
        node.begin(opening.end())
        for value in values:
            name = names[value.position] if value.position < len(names) else ""
            if value.spelling is None:
                slots.append(name)
            elif name or not _is_bookkeeping(value):
                node.child(name, value.start).add(value.raw, value.start, value.spelling)
    return slots, at, rows


def _is_bookkeeping(value: _Value) -> bool:
    """A leading id or a timestamp. In a row without names, any other value may be personal."""
    is_id = value.spelling is SQL_LITERAL and not value.position
    return is_id or re.fullmatch(r"[\d-]+[ T][\d:.+Z-]+", value.raw) is not None


def _compared(text: str, at: int, limit: int, node: Node) -> tuple[list[str], int]:
    """Takes the values that columns are set to or compared with. Gives the slots and the end."""
    end = re.compile(_END).search(text, at + 1, min(limit, at + _REACH))
    stop = end.start() if end else at
    slots: list[str] = []
    name, done = "", at
    node.begin(at)
    for found in re.compile(rf"({_STRING})|{_SLOT}").finditer(text, at, stop):
        between = text[done : found.start()]
        if between.strip() != ",":  # else more of a list after IN
            name = _bare(column[1]) if (column := re.search(_COMPARED, between[-200:])) else "?"
        if found[1]:
            node.child(name, found.start()).add(found[1][1:-1], found.start() + 1, SQL_STRING)
        else:
            slots.append(name)
        done = found.end()
    return slots, stop


def _parameters(text: str, at: int, limit: int, count: int) -> Iterator[tuple[int, _Value]]:
    """The values that follow a statement, each with the number of its slot."""
    limit = min(limit, at + _REACH)
    for bound in re.compile(_BOUND).finditer(text, at, limit):
        if 0 < int(bound[1]) <= count:
            yield int(bound[1]) - 1, _Value(0, bound.start(2), bound[2], SQL_STRING)
    intro = re.compile(_PARAMETERS).search(text, at, limit)
    if not intro or not count:
        return
    if text[intro.end()] == "$":
        line_end = text.find("\n", intro.end()) + 1 or len(text)
        for found in re.compile(rf"\$(\d+) = ({_STRING})").finditer(text, intro.end(), line_end):
            if 0 < int(found[1]) <= count:
                yield int(found[1]) - 1, _Value(0, found.start(2) + 1, found[2][1:-1], SQL_STRING)
        return
    rows = [intro.end()]
    if re.match(r"[\[(]{2}", text[intro.end() : intro.end() + 2]):  # one statement, run with many rows
        rows = [
            row.start()
            for row in re.compile(r"(?<=[\[ ])\(").finditer(text, intro.end(), _list(text, intro.end())[1])
        ]
    for row in rows:
        for value in _list(text, row)[0]:
            yield (
                value.position % count,
                value._replace(spelling=JSON_LITERAL) if value.spelling is SQL_LITERAL else value,
            )


def _list(text: str, at: int) -> tuple[list[_Value], int]:
    """The values in the brackets that open here, and where those close."""
    values, depth, position = [], 0, 0
    for item in re.compile(_ITEM).finditer(text, at):
        if item[1]:
            values.append(_Value(position, item.start(1) + 1, item[1][1:-1], SQL_STRING))
        elif item.lastindex:
            spelling = {2: JSON_STRING, 3: None, 4: SQL_LITERAL}[item.lastindex]
            values.append(_Value(position, item.start(item.lastindex), item[item.lastindex], spelling))
        elif item[0] in ("INSERT", "insert"):  # the statement was cut short, and this is the next
            return values, item.start()
        elif item[0] in "([":
            depth += 1
        elif item[0] in ")]" and not (depth := depth - 1):
            return values, item.end()
        elif item[0] == "," and depth == 1:
            position += 1
    return values, len(text)


def _defined(text: str, at: int) -> Iterator[str]:
    """The names of the columns in the definition whose bracket opened just before here."""
    depth, is_first = 1, True
    for token in re.compile(rf"--[^\n]*|{_STRING}|{_NAME}|[(),]").finditer(text, at):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth or token[0] == "CREATE":
            return
        if is_first and not token[0].startswith("--"):
            if not re.match(_CONSTRAINT, token[0]) or token[0] == "key":
                yield _bare(token[0])
            is_first = False
        is_first |= token[0] == "," and depth == 1


def _bare(name: str) -> str:
    return name.strip().strip('`"[]')
