"""One page of one table, for a request that names no SQL."""

import re
from collections.abc import Collection, Iterable, Iterator

from psycopg import errors, sql

from gate.errors import JobError
from gate.mask import copytext
from gate.mask.schema import ROW_CAP, Table
from gate_bus.messages import PAGE_BYTES, BadMessage, MaskedPage, Query, Scalar
from gate_bus.postgres.catalog import column_list
from gate_bus.sync.producer.reader import empty_page
from gate_bus.sync.producer.source import CheckedSource
from gate_bus.sync.producer.subset.search import all_of

OPERATORS = {"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_MISFITS = (
    errors.InvalidTextRepresentation,
    errors.InvalidDatetimeFormat,
    errors.DatetimeFieldOverflow,
    errors.NumericValueOutOfRange,
    errors.UndefinedFunction,  # a type without that comparison
)


def answer(source: CheckedSource, query: Query) -> MaskedPage:
    table, limit = source.table(query.entity), min(query.limit, ROW_CAP)
    _refuse_masked_filters(source, table, query)
    # Ordering by a masked key would reveal it bit by bit, so such a table is paged by position.
    by_key = bool(table.key) and not any(map(source.mask(table).changes, table.key))
    skipped = 0 if by_key else _position(table, query.after)
    past = [_past(table, query.after)] if by_key and query.after is not None else []

    def test(cleared: Collection[str]) -> sql.Composable:
        return all_of([*_filters(query, cleared), *past])

    try:
        rows, more = _first(source.rows(table).window(test, table.key * by_key, skipped, limit + 1), limit)
    except JobError as error:
        used = dict.fromkeys([*query.where, *(table.key if query.after is not None else ())])
        if not used or not isinstance(error.__context__, _MISFITS):
            raise
        types = ", ".join(f"{name} is {table.column(name).type}" for name in used)
        raise BadMessage(f"a value or a test does not fit its column: {types}.") from None
    page = empty_page(table).model_copy(
        update={"rows": rows, "more": more, "source": source.snapshot.identity}
    )
    if not rows:
        return page
    return page.model_copy(update={"after": _last_key(page) if by_key else f"row:{skipped + len(rows)}"})


def _first(pages: Iterable[MaskedPage], limit: int) -> tuple[list[str], bool]:
    """The rows of one answer, and whether there are more."""
    rows: list[str] = []
    size, more = 0, False
    for row in (row for page in pages for row in page.rows):
        if len(rows) < limit and size < PAGE_BYTES:
            rows.append(row)
            size += len(row)
        else:
            more = True
    return rows, more


def _refuse_masked_filters(source: CheckedSource, table: Table, query: Query) -> None:
    plain = [column.name for column in table.stored if source.rules[table.label][column.name].mask == "keep"]
    for name in query.where:
        if name not in plain:
            cause = (
                "is masked, and a filter would reveal it"
                if name in source.rules[table.label]
                else "is unknown"
            )
            raise BadMessage(f"{table.label}.{name[:63]} {cause}. Filter by: {', '.join(plain)}.")


def _filters(query: Query, cleared: Collection[str]) -> Iterator[sql.Composable]:
    """A filter sees a cleared reference as the NULL that crosses, or it would reveal it."""
    for name, test in query.where.items():
        column = sql.SQL("NULL") if name in cleared else sql.Identifier(name)
        if test is None:
            yield sql.SQL("{} IS NULL").format(column)
            continue
        for operator, value in test.items() if isinstance(test, dict) else [("eq", test)]:
            yield sql.SQL("{} {} {}").format(column, sql.SQL(OPERATORS[operator]), _text(value))


def _past(table: Table, after: Scalar | list[Scalar]) -> sql.Composable:
    values = after if isinstance(after, list) else [after]
    if len(values) != len(table.key):
        raise BadMessage(f"'after' for {table.label} takes the last row's {', '.join(table.key)}.")
    return sql.SQL("({}) > ({})").format(column_list(table.key), sql.SQL(", ").join(map(_text, values)))


def _position(table: Table, after: Scalar | list[Scalar] | None) -> int:
    if after is None:
        return 0
    if match := re.fullmatch(r"row:([0-9]{1,15})", str(after)):
        return int(match[1])
    raise BadMessage(f"{table.label} has no unmasked key, so 'after' takes only what the last page gave.")


def _last_key(page: MaskedPage) -> str | list[str]:
    cells = dict(zip(page.columns, copytext.decode(page.rows[-1].split("\t")), strict=True))
    values = [cells[name] or "" for name in page.key]
    return values if values[1:] else values[0]


def _text(value: Scalar) -> sql.Literal:
    """Untyped text, which Postgres reads as the column's type."""
    return sql.Literal(str(value).lower() if isinstance(value, bool) else str(value))
