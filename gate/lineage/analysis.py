"""Gate 1: works out from the SQL which output columns will hold personal data, whatever they are called.

Lineage only ever adds redaction. The parser is slow to import, so a skim comes first, and SQL that names
nothing personal and uses no whole rows never reaches it.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import pairwise, product

from gate.config.model import Pii
from gate.detect.names import about_people, classify, is_role
from gate.errors import GateError
from gate.lineage import catalog
from gate.lineage.plain import plain_columns
from gate.lineage.plan import Header, Output, Plan
from gate.lineage.relations import (
    NOTHING,
    PIVOT,
    ROLE,
    WHOLE_ROW,
    Judge,
    Nature,
    Origin,
    Relation,
    TracedColumn,
    Untraceable,
    whole,
)
from gate.lineage.script import CROSSTAB, Statement, split

MAX_PARSED_CHARACTERS = 250_000

# These print a status or a description of the schema, and never a table's cells.
_QUIET_VERBS = {
    *("abort", "alter", "analyze", "begin", "close", "comment", "commit", "deallocate", "desc", "describe"),
    *("drop", "end", "explain", "grant", "lock", "pragma", "refresh", "reindex", "release", "reset"),
    *("revoke", "rollback", "savepoint", "show", "start", "truncate", "use", "vacuum"),
}
_WRITING_VERBS = {"insert", "replace", "delete", "create", "set"}
_READING_WORDS = {"select", "returning", "output", "function", "procedure"}

_Lost = dict[str, set[Origin]]  # for each reason that tracing failed, the personal data that was in play


def analyse(sql: Sequence[str], pii: Pii) -> Plan:
    """Plan the redaction of what `sql` will print. Raises GateError if the config says to reject it."""
    script = list(split(sql))
    statements = [statement for statement in script if _may_read(statement)]
    tables = tuple(dict.fromkeys(table for statement in statements for table in statement.tables))
    results, lost = _trace(statements, _judge(pii, statements, {table.lower() for table in tables}))
    plan = _plan([columns for columns in results if columns], lost, tables, pii)
    descriptions = list(filter(catalog.describes, script))
    if descriptions and all(catalog.is_silent(one) or one in descriptions for one in script):
        return Plan(is_catalog=True)
    # An empty result is that of a statement that prints no rows; None, of one that was not traced.
    parts = [
        _part(statement, columns, pii)
        for statement, columns in zip(statements, results, strict=True)
        if columns != []
    ]
    parts += [Plan(is_catalog=True)] if any(not _may_read(one) for one in descriptions) else []
    return plan._replace(statements=tuple(parts)) if len(parts) > 1 else plan


def _trace(statements: Sequence[Statement], judge: Judge) -> tuple[list[Relation | None], _Lost]:
    """The columns of each statement, and what could not be followed."""
    is_harmless = not any(statement.whole_rows or _mentions(statement, judge) for statement in statements)
    if is_harmless:
        return [None] * len(statements), {}
    results = [plain_columns(statement, judge) for statement in statements]
    if all(results):
        return results, {}

    from gate.lineage.trace import Tracer

    tracer = Tracer(judge)
    results = []
    lost: _Lost = {}
    budget = MAX_PARSED_CHARACTERS
    for statement in statements:
        budget -= len(statement.text)
        try:
            if statement.obstacle or budget < 0:
                raise Untraceable(statement.obstacle or "it is too long")
            results.append(tracer.statement(statement.text))
        except Untraceable as reason:
            results.append(None)
            origins = _mentions(statement, judge) | tracer.stored(statement.words)
            if statement.whole_rows:
                origins.add(WHOLE_ROW)
            lost.setdefault(str(reason), set()).update(origins - {ROLE})
    return results, lost


def _part(statement: Statement, columns: Relation | None, pii: Pii) -> Plan:
    """The plan of one statement among several."""
    # Its shape tells its header from the others', so a plain one is worth having even if it is harmless.
    columns = columns or plain_columns(statement, lambda name, parent: NOTHING)
    plan = _plan([columns] if columns else [], {}, statement.tables, pii)
    # A table that the script has filled stands for those that it was filled from.
    tables = dict.fromkeys((*plan.tables, *(column.star for column in columns or () if column.star)))
    return plan._replace(tables=tuple(tables), warnings=(), is_catalog=catalog.describes(statement))


def _plan(results: list[Relation], lost: _Lost, tables: tuple[str, ...], pii: Pii) -> Plan:
    columns = [column._replace(origins=column.origins - {ROLE}) for result in results for column in result]
    wildcard = any(column.star is not None for column in columns)
    if wildcard and (nameless := [column for column in columns if column.origins and not column.named]):
        lost["beside a *, each expression needs an alias"] = set(whole(nameless))
    selected = {origin for column in columns for origin in column.origins}.union(*lost.values())
    if pii.wildcard_policy == "reject" and (wildcard or WHOLE_ROW in selected):
        raise GateError("query refused: it selects every column (pii.wildcard_policy is reject). Name them.")
    if pii.action == "reject" and selected:
        raise GateError(
            f"query refused: it selects personal data: {', '.join(_types(selected))} (pii.action is reject). "
            "Leave those columns out."
        )

    def redacted(origins: Iterable[Origin]) -> list[str]:
        return _types(origin for origin in origins if origin.column.lower() not in pii.column_allowlist)

    warnings = ["the columns behind * are judged by name and value only"] if wildcard else []
    if pii.action == "warn":
        if kinds := redacted(selected):
            warnings.append(f"the query selects personal data ({', '.join(kinds)}); aliases are not followed")
        return Plan(tables=tables, wildcard=wildcard, warnings=tuple(warnings))
    reasons = [reason for reason, origins in lost.items() if redacted(origins)]
    warnings += [f"every cell is redacted, because the SQL could not be followed: {why}" for why in reasons]
    if any(WHOLE_ROW in column.origins for column in columns):
        warnings.append("a whole row is redacted as one value; select its columns by name")

    def output(column: TracedColumn) -> Output:
        type = next(iter(redacted(column.origins - {ROLE})), None)
        is_derived = column.nature is Nature.MEASURE and not column.origins
        return Output(column.name, type, ROLE in column.origins, is_derived)

    outputs = tuple(tuple(output(column) for column in result if column.star is None) for result in results)
    # The header of a crosstab is made of cells.
    header: Header = "absent" if CROSSTAB in reasons or PIVOT in reasons else "unknown"
    return Plan(outputs, tables, wildcard, bool(reasons), tuple(warnings), header)


def _types(origins: Iterable[Origin]) -> list[str]:
    return sorted({origin.type for origin in origins})


def _may_read(statement: Statement) -> bool:
    words = {word.lower() for word in statement.words}
    if statement.obstacle or statement.is_command:
        return not statement.is_command
    if statement.verb == "copy" and "to" not in words:
        return False
    if statement.verb in _WRITING_VERBS:
        return bool(words & _READING_WORDS) or {"as", "table"} <= words
    return statement.verb not in _QUIET_VERBS


def _mentions(statement: Statement, judge: Judge) -> set[Origin]:
    # The word before can give context too, as in customer.name.
    parents = {(word, parent) for parent, word in pairwise(statement.all_words)}
    parents.update(product(set(statement.all_words), ("", *statement.tables)))
    return {origin for word, parent in parents for origin in judge(word, parent)}


def _judge(pii: Pii, statements: Sequence[Statement], tables: Collection[str]) -> Judge:
    denylist = sorted(pii.column_denylist)
    # Beside an email or a birth date from the same table, a bare `name` is a person's.
    telling = [one for one in statements if len(one.tables) <= 1 and about_people(one.words)]
    of_people = {table.lower() for statement in telling for table in statement.tables}

    @cache
    def judge(name: str, parent: str) -> frozenset[Origin]:
        people = parent.lower() in of_people or (len(tables) == 1 and bool(telling))
        category = classify(name, parent) or (classify(name, "person") if people else None)
        if category and category.type in pii.type_allowlist:
            category = None
        denied = (entry for entry in denylist if entry in name.lower())
        kind = category.type if category else next(denied, None)
        if not kind and is_role(name) and name.lower() not in ("by", *tables, *pii.column_allowlist):
            return frozenset([ROLE])
        return frozenset([Origin(name, kind)] if kind else ())

    return judge
