"""Which table's row a JSON document copies, so that its keys are masked like that table's columns.

A shared name is not enough: a review's `title` says nothing about a page's.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from gate.mask.document import is_document
from gate.mask.policy import Rule, path_steps
from gate.mask.rules import describe
from gate.mask.schema import Column, Table

TELLING_KEYS = 3  # so many of a table's columns in one object are no chance, ids and timestamps apart
MOST_COLUMNS = 2 / 3  # an object with this share of a table's columns holds its row, whatever else it holds

_LOG = re.compile(
    r"(?i)(?<![a-z])logs?(?![a-z])|logentr|logged|audit|histor|version|revision|change|outbox|snapshot"
    r"|archiv|journal|event(?!_?type)"
)
_SUBJECT = re.compile(
    r"(?i)(^|_)(table|tbl|model|entity|relation)(_?(name|type))?$|(item|able|object)_?type$"
)
_ANY_CONTENT = frozenset(("value", "data", "key"))  # beside keys that a table lacks, these do not point to it
_COMMONPLACE = re.compile(r"(.*id|type|name|status|(created|updated|modified|deleted)(at|on)?)")


class Original(NamedTuple):
    """The column that a key is a copy of."""

    table: str
    column: str
    path: str = ""  # for a key inside a JSON column, the entry of its rule's `paths`

    def key(self, outer: str) -> str:
        """The key that holds the value, in a copy in which the column's own is `outer`."""
        return next((step for step in reversed(path_steps(self.path)) if step not in ("", "*")), outer)


Originals = frozenset[tuple[str, Original]]  # by key


class Copies:
    def __init__(self, tables: Iterable[Table], rules: Mapping[str, Mapping[str, Rule]]) -> None:
        self._tables = {table.label: table for table in tables if table.label in rules}
        self._rules = rules
        self._having: dict[str, list[str]] = defaultdict(list)  # tables, by a column's plain name
        self._hidden: dict[str, dict[str, list[Original]]] = defaultdict(dict)  # by plain name, then by table
        self._named: dict[str, list[str]] = defaultdict(list)  # tables, by what a program may call them
        for label, table in sorted(self._tables.items()):
            for name in {noun(table.name), noun(table.name.partition("_")[2])} - {""}:
                self._named[name].append(label)
            for name in {_plain(column.name) for column in table.columns}:
                self._having[name].append(label)
            for original in _hidden(table, rules[label]):
                self._hidden[_plain(original.column)].setdefault(label, []).append(original)
        self._fit = lru_cache(4096)(self._originals)

    def __reduce__(self) -> tuple[Any, ...]:
        return Copies, (list(self._tables.values()), self._rules)

    def rule(self, original: Original) -> tuple[Rule, Column]:
        rule = self._rules[original.table][original.column]
        if original.path:
            return (rule.paths or {})[original.path], Column("")
        return rule, self._tables[original.table].column(original.column)

    def describe(self) -> list[object]:
        """All that decides how a copy is masked."""
        originals = [one for tables in self._hidden.values() for some in tables.values() for one in some]
        return [self._having, [[*original, describe(*self.rule(original))] for original in originals]]

    def find(self, document: str, holder: Table, column: str, subject: str | None = None) -> Originals:
        """`subject` is what the holder's row calls the table that it is about."""
        found: set[tuple[str, Original]] = set()
        about = (*self._tables_named(subject or ""), *(self._rules[holder.label][column].like or ()))
        waiting = [(column, _parsed(document))] if self._hidden else []
        while waiting:
            above, node = waiting.pop()
            if isinstance(node, str) and is_document(node):
                waiting.append((above, _parsed(node)))
            elif isinstance(node, list):
                waiting += [(above, item) for item in node]
            elif isinstance(node, tuple):
                keys = frozenset(key for key, _ in node)
                texts = [(key, value) for key, value in node if isinstance(value, str)]
                said = [t for key, text in texts if _SUBJECT.search(key) for t in self._tables_named(text)]
                named = frozenset([*about, *said, *self._tables_named(above)])
                originals, is_row = self._fit(holder.label, column, keys, named)
                found |= originals
                for label in (text for _, text in texts if _plain(text) in self._hidden and not is_row):
                    found |= self._fit(holder.label, column, frozenset([label]), named)[0]
                # What stands under a column of a copied row is that column's content, and no row.
                waiting += [
                    (key, value) for key, value in node if not is_row or _plain(key) not in self._having
                ]
        return frozenset(dict(sorted(found)).items())

    def _tables_named(self, name: str) -> list[str]:
        return self._named.get(noun(re.split(r"[.:\\]", name[:200])[-1]), [])

    def _originals(
        self, holder: str, column: str, keys: frozenset[str], named: frozenset[str]
    ) -> tuple[Originals, bool]:
        """The hidden columns that an object's keys copy, and whether it is plainly a row."""
        names = {_plain(key) for key in keys}
        shared = Counter(table for name in names for table in self._having.get(name, ()))
        telling = Counter(t for n in names if not _COMMONPLACE.fullmatch(n) for t in self._having.get(n, ()))
        fitting = {
            table
            for table, count in shared.items()
            if 2 * count >= len(names) or count >= MOST_COLUMNS * len(self._tables[table].columns)
        }
        rows = {table for table in fitting if telling[table] >= TELLING_KEYS}
        if named & shared.keys():
            likely = rows | named
        elif _LOG.search(f"{holder} {column}") or subject_column(self._tables[holder]):
            likely = fitting or set(shared)
            if others := names - _ANY_CONTENT:
                likely &= {table for name in others for table in self._having.get(name, ())}
        else:
            likely = rows | (fitting & {key.parent for key in self._tables[holder].foreign_keys})
        found = set()
        for key in keys:
            hidden = self._hidden.get(_plain(key), {})
            rivals = [table for table in self._having.get(_plain(key), ()) if table in likely]
            best = max((shared[table] for table in rivals), default=0)
            # Where two tables fit alike, the one that hides the column wins.
            tables = [table for table in rivals if shared[table] == best] or [holder]
            found |= {(one.key(key), one) for table in tables for one in hidden.get(table, ())}
        # A search index calls its vectors after the text that they were made from: title, body.
        sure = {*rows, *named, holder}
        found = {(key, one) for key, one in found if one.table in sure or not self._is_vector(one)}
        return frozenset(found), bool(rows)

    def _is_vector(self, original: Original) -> bool:
        return self._tables[original.table].column(original.column).family == "tsvector"


def subject_column(table: Table) -> str | None:
    """The column in which an audit table says which table a row is about."""
    return next((c.name for c in table.stored if c.family == "text" and _SUBJECT.search(c.name)), None)


def _hidden(table: Table, rules: Mapping[str, Rule]) -> Iterator[Original]:
    for name, rule in ((column.name, rules[column.name]) for column in table.stored if column.name in rules):
        if rule.hides or rule.mask == "tsvector":
            yield Original(table.label, name)
        yield from (
            Original(table.label, name, path) for path, inner in (rule.paths or {}).items() if inner.hides
        )


def _parsed(document: str) -> Any:
    """Objects are tuples of pairs, so that a repeated key is not lost."""
    try:
        return json.loads(document, object_pairs_hook=tuple, parse_int=len)
    except RecursionError:
        return tuple((key, None) for key in re.findall(r'"([^"\\]*)"\s*:', document))


def _plain(name: str) -> str:
    """`first_name` and `firstName` are one name."""
    return name.lower().replace("_", "")


def noun(name: str) -> str:
    """`users` and `User` are one noun, and so are `companies` and `Company`."""
    return re.sub(r"(ies|y|s?e?s|e)$", "", _plain(name).replace("people", "person"))
