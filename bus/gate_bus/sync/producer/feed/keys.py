"""From the feed's raw keys to what may cross: the addresses of rows, and the masked keys of those gone."""

from collections.abc import Iterator, Sequence
from typing import Any

from psycopg import DatabaseError, OperationalError, RawCursor, sql

from gate.mask import copytext
from gate.mask.schema import Table
from gate.mask.table import TableMask
from gate_bus.messages import HASHES_A_PAGE, Gone
from gate_bus.postgres.catalog import column_list, passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection
from gate_bus.sync.producer.feed.decoding import Key
from gate_bus.sync.producer.feed.position import Steps
from gate_bus.sync.producer.subset.addresses import ADDRESS_SQL, Address


def addresses(connection: Connection, table: Table, steps: Steps) -> list[Address] | None:
    """Of the written rows that the snapshot has. None if the key's type does not take its own text back."""
    if not (keys := [key for key, step in steps.items() if step >= 0]):
        return []
    given = _given([table.column(name).type for name in table.key])
    template = sql.SQL(f"SELECT {ADDRESS_SQL} FROM {{}} WHERE ({{}}) IN ({{}})")
    queries = (template.format(rows_of(piece), column_list(table.key), given) for piece in pieces(table))
    try:
        return [address for query in queries for (address,) in _ask(connection, query, keys)]
    except OperationalError:
        raise
    except DatabaseError:
        return None


def can_mask_alone(table: Table, mask: TableMask) -> bool:
    """Whether the key of a row that has gone can still be masked."""
    inputs, context = set(mask.inputs(table.key)), mask.context
    return inputs <= set(table.key) and inputs.isdisjoint([*context.expressions, *context.conditions])


def gone_pages(connection: Connection, table: Table, mask: TableMask, steps: Steps) -> Iterator[Gone]:
    """Only keys that the earlier snapshot had: a row that came and went between the two never crosses."""
    keys = [key for key, step in steps.items() if step < 0]
    families = [column.family + "[]" * column.array for column in map(table.column, table.key)]
    for start in range(0, len(keys), HASHES_A_PAGE):
        rows = _ask(connection, _given(["text"] * len(table.key)), keys[start : start + HASHES_A_PAGE])
        raw = dict(zip(table.key, map(list, zip(*rows, strict=True)), strict=True))
        masked = raw | mask.apply({name: raw[name] for name in mask.inputs(table.key)})
        lines = copytext.lines([copytext.encode(masked[name]) for name in table.key])
        yield Gone(entity=table.label, columns=list(table.key), families=families, rows=lines)


def _given(types: Sequence[str]) -> sql.Composed:
    """Keys go as parameters, so no statement's text holds one."""
    numbers = range(1, len(types) + 1)
    return sql.SQL("SELECT {} FROM ROWS FROM ({}) AS given ({})").format(
        sql.SQL(", ").join(
            sql.SQL(f"convert_from(cell{number}, getdatabaseencoding())::{type_}")
            for number, type_ in enumerate(types, 1)
        ),
        sql.SQL(", ".join(f"unnest(${number}::bytea[])" for number in numbers)),
        sql.SQL(", ".join(f"cell{number}" for number in numbers)),
    )


def _ask(connection: Connection, query: sql.Composed, keys: Sequence[Key]) -> list[Any]:
    with passing_locks(connection):
        return RawCursor(connection).execute(query, list(map(list, zip(*keys, strict=True)))).fetchall()
