"""Follows each output column of a parsed statement back to the stored columns that it comes from.

sqlglot only parses here. Its own lineage needs a schema, and misses whole-row references and RETURNING.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, zip_longest

import sqlglot
from sqlglot import exp

from gate.detect.names import holds_things
from gate.lineage import harmless
from gate.lineage.relations import (
    NOTHING,
    PIVOT,
    Judge,
    Nature,
    Origins,
    Relation,
    Scope,
    TracedColumn,
    Untraceable,
    is_stored,
    lookup,
    rename,
    stack,
    union,
    whole,
)
from gate.lineage.script import words_in

logging.getLogger("sqlglot").disabled = True  # its warnings quote the SQL

_DIALECTS = ("postgres", "mysql", "sqlite", "databricks", "tsql")
_MAX_COLUMNS = 10_000  # each * over a self-join doubles them
_QUERY = re.compile(r"(?is)\s*(select|with)\b.*\bfrom\b")
_KEY_READERS = re.compile(
    r"(?i)extract|jsonb?_?(value|query|path|table)|get_?(json|path)|xpath|bracket|lambda"
)


class Tracer:
    """Traces the statements of one session in order, since one can store data that the next reads."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._written: dict[str, Relation] = {}
        self._sql = ""

    def statement(self, sql: str) -> Relation:
        """The columns that `sql` prints, if any."""
        self._sql = sql
        try:
            return self._query(_parse(sql), Scope({}, []))
        except RecursionError:
            raise Untraceable("it is nested too deeply") from None
        except (AttributeError, TypeError):  # the parser accepts fragments that lack their usual parts
            raise Untraceable("it is not a plain query") from None

    def stored(self, tables: Iterable[str]) -> Origins:
        """What earlier statements have put into any of `tables`."""
        return union(c.origins for table in tables for c in self._written.get(table.lower(), ()))

    # Statements and queries

    def _query(self, node: exp.Expr, scope: Scope) -> Relation:
        scope = self._with(node, scope)
        if isinstance(node, exp.Subquery | exp.Paren):
            return self._query(node.this, scope)
        if isinstance(node, exp.SetOperation):
            left = self._query(node.this, scope)
            if isinstance(node, exp.Except):
                return left
            if node.args.get("by_name"):
                raise Untraceable("it unites by name")
            return stack(left, self._query(node.expression, scope), self._judge)
        if isinstance(node, exp.Values):
            rows = ([self._origins(cell, scope) for cell in row.expressions] for row in node.expressions)
            cells = zip_longest(*rows, fillvalue=NOTHING)
            return [TracedColumn(f"column{number}", union(column)) for number, column in enumerate(cells, 1)]
        if isinstance(node, exp.Select):
            return self._select(node, scope.inner())
        if isinstance(node, exp.Insert | exp.Update | exp.Delete | exp.Merge):
            return self._write(node, scope.inner())
        if isinstance(node, exp.Create) and node.kind in ("TABLE", "VIEW"):
            if node.expression:
                self._store(node.this, self._query(node.expression, scope), created=True)
            return []
        if isinstance(node, exp.Copy) and isinstance(node.this, exp.Schema):
            table = node.this.this.name
            return [
                TracedColumn(name.name, lookup(name.name, self._table(table, scope), self._judge), named=True)
                for name in node.this.expressions
            ]
        if isinstance(node, exp.Copy):
            is_table = isinstance(node.this, exp.Table)
            return self._table(node.this.name, scope) if is_table else self._query(node.this, scope)
        raise Untraceable("it is not a plain query")

    def _with(self, node: exp.Expr, scope: Scope) -> Scope:
        clause = node.args.get("with_")
        for cte in clause.expressions if clause else ():
            name = cte.alias.lower()
            columns = self._renamed(self._query(cte.this, scope), cte)
            # A recursive query can pass a value along to another column on each round.
            recursive = isinstance(cte.this, exp.SetOperation) and any(
                table.name.lower() == name for table in cte.this.expression.find_all(exp.Table)
            )
            while recursive:
                again = self._query(cte.this, scope._replace(ctes={**scope.ctes, name: columns}))
                before, columns = columns, stack(columns, again, self._judge)
                recursive = set(before) != set(columns)
            scope = scope._replace(ctes={**scope.ctes, name: columns})
        return scope

    def _select(self, node: exp.Select, scope: Scope) -> Relation:
        self._bring_in(node, ("from_", "joins", "laterals"), scope)
        merges = any(join.args.get("using") or join.method for join in node.args.get("joins") or ())
        columns = self._project(node.expressions, scope)
        if len(columns) > _MAX_COLUMNS:
            raise Untraceable("it has too many columns")
        if merges and any(isinstance(item, exp.Star) for item in node.expressions):
            columns.append(TracedColumn(star=""))  # USING moves columns, so positions are unknown
        if into := node.args.get("into"):
            if not into.this or not isinstance(into.this.this, exp.Identifier):
                raise Untraceable("it fills a variable")
            self._store(into.this, columns, created=True)
            return []
        return columns

    def _write(self, node: exp.Expr, scope: Scope) -> Relation:
        target = node.this.this if isinstance(node.this, exp.Schema) else node.this
        if not isinstance(target, exp.Table):
            raise Untraceable("it is not a plain query")
        if isinstance(node, exp.Insert) and node.expression:
            self._store(node.this, self._query(node.expression, scope), created=False)
        self._bring_in(node, ("from_", "using"), scope)
        self._relation(target, scope)
        for change in node.find_all(exp.Update, exp.OnConflict):
            for assignment in change.expressions:
                origins = self._origins(assignment.expression or assignment, scope)
                names = [column.name for column in assignment.this.find_all(exp.Column)]
                self._store(target, [TracedColumn(name, origins, named=True) for name in names], created=True)
        if not (returning := node.args.get("returning")):
            return []
        if isinstance(node, exp.Merge):
            raise Untraceable("it returns rows from MERGE")
        written = self._table(target.name, scope)
        scope.relations[-1] = (target.alias_or_name.lower(), written)
        aliases = [(alias, written) for alias in ("old", "new", "inserted", "deleted")]
        return self._project(
            returning.expressions, scope._replace(outer=Scope(scope.ctes, aliases, scope.outer))
        )

    def _store(self, target: exp.Expr, columns: Relation, *, created: bool) -> None:
        if isinstance(target, exp.Schema):
            columns = rename(columns, [column.name for column in target.expressions], self._judge)
            target = target.this
        elif not created:
            columns = [TracedColumn(origins=whole(columns), star="")]
        kept = [column for column in columns if column.origins or column.star]
        self._written.setdefault(target.name.lower(), []).extend(kept)

    # FROM

    def _bring_in(self, node: exp.Expr, clauses: Iterable[str], scope: Scope) -> None:
        for clause in clauses:
            items = node.args.get(clause) or []
            for item in items if isinstance(items, list) else [items]:
                self._relation(item.this if isinstance(item, exp.From | exp.Join) else item, scope)

    def _relation(self, node: exp.Expr, scope: Scope) -> None:
        body = node.this if isinstance(node, exp.Table | exp.Lateral | exp.Subquery) and node.this else node
        name = node.alias or body.name
        if isinstance(body, exp.Identifier):
            columns = self._table(body.name, scope)
        elif body is not node and (isinstance(body, exp.Table) or body.alias):
            start = len(scope.relations)  # a join in brackets
            self._relation(body, scope)
            columns = [column for _, relation in scope.relations[start:] for column in relation]
            if not node.alias:
                return self._bring_in(node, ("joins",), scope)
            del scope.relations[start:]
        elif isinstance(body, exp.Query | exp.Values):
            columns = self._query(body, scope)
        else:
            # A function's columns come from its arguments. One without any may return a table's rows.
            origins = union(self._origins(child, scope) for child in _operands(body))
            opaque = isinstance(body, exp.Anonymous) and not body.find(exp.Column, exp.Literal)
            columns = [TracedColumn(origins=origins, star=body.name if opaque else "")]
        scope.relations.append((name.lower(), self._renamed(columns, node)))
        return self._bring_in(node, ("joins",), scope)

    def _table(self, name: str, scope: Scope) -> Relation:
        if name.lower() in scope.ctes:
            return scope.ctes[name.lower()]
        nature = Nature.COMPUTED if name.lower() in self._written else Nature.STORED
        return [TracedColumn(star=name, nature=nature), *self._written.get(name.lower(), ())]

    def _renamed(self, columns: Relation, node: exp.Expr) -> Relation:
        return rename(columns, node.alias_column_names, self._judge)

    # Expressions

    def _project(self, items: list[exp.Expr], scope: Scope) -> Relation:
        columns: Relation = []
        for item in map(_bare_star, items):
            star = item.this if isinstance(item, exp.Column) else item
            if isinstance(star, exp.Star):
                if star.args.get("replace") or star.args.get("rename"):
                    raise Untraceable("it renames the columns of a *")
                columns += self._starred(item, scope)
                columns += [TracedColumn(star="")] if any(star.args.values()) else []
                continue
            # MySQL and Databricks let an expression use an alias to its left.
            used = {column.name.lower() for column in item.find_all(exp.Column) if not column.table}
            used = {name for name in used if not scope.declares(name)}
            aliases = [left for left in columns if left.named and str(left.name).lower() in used]
            origins = self._origins(item, scope).union(*(left.origins for left in aliases))
            if aliases:  # it passes for a stored column, and may be a guess to compare with
                pairs = filter(None, map(harmless.compared_columns, item.walk()))
                origins = origins.union(*(self._column(side, scope) for pair in pairs for side in pair))
            if item.is_star and not isinstance(item, exp.Subquery):
                columns.append(TracedColumn(origins=origins, star=""))
            else:
                named = isinstance(item, exp.Alias | exp.Column)
                columns.append(TracedColumn(self._heading(item), origins, None, named, _nature(item, scope)))
        return columns

    def _heading(self, node: exp.Expr) -> str | None:
        if isinstance(node, exp.Alias | exp.Column | exp.Dot) and not node.is_star:
            return node.alias_or_name
        if isinstance(node, exp.Cast | exp.Paren | exp.Window | exp.Filter | exp.WithinGroup):
            return self._heading(node.this)
        if isinstance(node, exp.Func) and "start" in node.meta:
            return self._sql[node.meta["start"] : node.meta["end"] + 1].lower()
        return None

    def _starred(self, node: exp.Expr, scope: Scope) -> Relation:
        if not (table := node.text("table").lower()):
            return [column for _, relation in scope.relations for column in relation]
        found = next((relation for alias, relation in scope.visible() if alias == table), None)
        return [TracedColumn(origins=self._name(table, scope), star="")] if found is None else found

    def _origins(self, node: exp.Expr, scope: Scope, *, summed: bool = False) -> Origins:
        """Where a value comes from. Under `summed`, a test of a personal value only feeds a total."""
        if harmless.gives_nothing(node) or (summed and isinstance(node, exp.Predicate)):
            return NOTHING
        if (sides := harmless.compared_columns(node)) and self._are_peers(*sides, scope):
            return NOTHING
        if isinstance(node, exp.Query):
            return whole(self._query(node, scope))
        if isinstance(node, exp.Star) or isinstance(node.this, exp.Star):
            return whole(self._starred(node, scope))
        if isinstance(node, exp.Column):
            return self._column(node, scope)
        if isinstance(node, exp.Identifier):
            return self._name(node.name, scope)
        summed = summed or (isinstance(node, exp.Sum | exp.Avg) and not node.find_ancestor(exp.Window))
        origins = union(self._origins(child, scope, summed=summed) for child in _operands(node))
        return origins | self._in_strings(node, scope)

    def _are_peers(self, left: exp.Column, right: exp.Column, scope: Scope) -> bool:
        """Whether two columns compare without a value showing: both are stored, so neither is a guess."""
        if _nature(left, scope) is not Nature.STORED or _nature(right, scope) is not Nature.STORED:
            return False
        owners = [relation for alias, relation in scope.visible() if left.table.lower() in ("", alias)]
        is_one_row = left.table.lower() == right.table.lower() and sum(map(len, owners)) == 1
        return is_one_row or harmless.are_comparable(self._column(left, scope), self._column(right, scope))

    def _column(self, node: exp.Column, scope: Scope) -> Origins:
        parts = [part.name for part in node.parts]
        for index, part in enumerate(parts[:-1]):
            for alias, relation in scope.visible():
                if alias == part.lower():
                    return lookup(parts[index + 1], relation, self._judge) | self._path(parts[index + 1 :])
        return self._name(parts[0], scope) | self._path(parts)

    def _name(self, name: str, scope: Scope) -> Origins:
        """A bare name is a column of any relation in sight or, in Postgres, a relation's whole row."""
        relations = scope.visible()
        if not relations:
            return self._judge(name, "")
        origins = union(lookup(name, relation, self._judge) for _, relation in relations)
        # `select city from city` means the column, and the row of such a table would be nobody's anyway.
        stars = [column.star for alias, relation in relations if alias == name.lower() for column in relation]
        is_namesake = holds_things(name) and stars == [name]
        if scope.declares(name) or is_namesake:
            return origins
        return origins.union(*(whole(relation) for alias, relation in relations if alias == name.lower()))

    def _path(self, keys: list[str]) -> Origins:
        return union(self._judge(key, parent) for parent, key in pairwise(keys))

    def _in_strings(self, node: exp.Expr, scope: Scope) -> Origins:
        """Names that a function takes as text: JSON keys, and queries that it runs."""
        name = node.name if isinstance(node, exp.Anonymous) else node.key
        if _KEY_READERS.search(name):
            parts = node.find_all(exp.Identifier, exp.JSONPathKey, exp.Literal, bfs=False)
            words = [(word, part) for part in parts for word in words_in(part.name)]
            keys = [word for word, part in words if not isinstance(part, exp.Identifier)]
            tables = {column.star or "" for _, relation in scope.visible() for column in relation} or {""}
            in_tables = (self._judge(key, table) for key in keys for table in tables)
            return self._path([word for word, _ in words]).union(*in_tables)
        texts = node.expressions if isinstance(node, exp.Anonymous) else ()
        queries = (_parse(text.name) for text in texts if _QUERY.match(text.name))
        return union(whole(self._query(query, scope)) for query in queries)


def _parse(sql: str) -> exp.Expr:
    for dialect in _DIALECTS:
        try:
            tree = sqlglot.parse_one(sql, read=dialect)
        except Exception:  # odd input gets more than ParseError out of the parser
            continue
        if tree.find(exp.Pivot, exp.MatchRecognize):
            raise Untraceable(PIVOT)
        return tree
    raise Untraceable("it does not parse")


def _nature(item: exp.Expr, scope: Scope) -> Nature:
    node = item.unalias()
    if not isinstance(node, exp.Column):
        return Nature.MEASURE if harmless.is_measure(node) else Nature.COMPUTED
    relations = [relation for alias, relation in scope.visible() if node.table.lower() in ("", alias)]
    return (
        Nature.STORED
        if relations and all(is_stored(node.name, one) for one in relations)
        else Nature.COMPUTED
    )


def _bare_star(item: exp.Expr) -> exp.Expr:
    """Postgres expands `(u.*)` and `u.* AS x` just as it does `u.*`."""
    inner = item
    while isinstance(inner, exp.Alias | exp.Paren):
        inner = inner.this
    return inner if isinstance(inner, exp.Column | exp.Dot) and inner.is_star else item


def _operands(node: exp.Expr) -> Iterator[exp.Expr]:
    """The parts of an expression that its value is made from, as opposed to picked or sorted by."""
    if isinstance(node, exp.Alias | exp.Window | exp.Filter | exp.Cast | exp.Order) and node.this:
        yield node.this
    else:
        yield from (child for child in node.iter_expressions() if not isinstance(child, exp.TableAlias))
