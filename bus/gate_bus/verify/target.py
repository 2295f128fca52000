"""The copy itself, read as if each of its tables crossed the bus now."""

from collections.abc import Sequence

from gate.errors import GateError
from gate.mask.policy import Policy
from gate.mask.schema import Column, Table
from gate_bus.postgres.catalog import denials, read_catalog
from gate_bus.postgres.connection import Connection
from gate_bus.verify import raw_rows
from gate_bus.verify.judge import Judge
from gate_bus.verify.raw_rows import SQL, Moment, Slice
from gate_bus.verify.strands import Strand


def readable(connection: Connection, policy: Policy | None) -> tuple[list[Table], list[str]]:
    """Its tables and filled materialized views, and the names of those that the role cannot read whole."""
    tables = [table for table in read_catalog(connection).values() if table.columns]
    for oid, schema, name, size, columns, bases in connection.execute(SQL["materialized_views"]).fetchall():
        typed = tuple(Column(column, base=base) for column, base in zip(columns, bases, strict=True))
        tables.append(Table(schema, name, typed, oid=oid, bytes=size))
    if not tables:
        raise GateError("the target has no tables. Check the database's name in --target.")
    closed = {table.label: why for table, why in denials(connection, tables, "SELECT")}
    for name, why in closed.items():
        if not policy or name in policy.synced:
            raise GateError(f"target: {name} {why}")
    return [table for table in tables if table.label not in closed], sorted(closed)


def read_slices(judge: Judge, moment: Moment, slices: Sequence[Slice]) -> None:
    with raw_rows.joining(moment) as connection:
        for piece in slices:
            table = piece.table
            for page in raw_rows.pages(connection, moment.place, piece, [c.name for c in table.columns]):
                judge.read_rows(
                    [
                        Strand(column.name, cells, table.label, column.family + "[]" * column.array)
                        for column, cells in zip(table.columns, page, strict=True)
                    ]
                )
