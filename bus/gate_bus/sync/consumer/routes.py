"""Ways from the target to another server. A write could reach production, and a read bring raw rows."""

from collections.abc import Iterable, Iterator, Sequence

from gate.errors import ConfigError
from gate.mask.schema import Table
from gate_bus.postgres.connection import Connection
from gate_bus.sync.consumer.dependencies import SQL, Dependencies

WAY_OUT = "Drop it in the target, or skip the table."


def routes(connection: Connection, dependencies: Dependencies, tables: Sequence[Table]) -> Iterator[str]:
    """Each way in which writing to the tables would touch another server."""
    subscriptions: dict[int, str] = dict(connection.execute(SQL["subscriptions"]).fetchall())
    evaluated = dependencies.on_write(tables)
    for table in tables:
        roots = [table.oid, *(oid for part in table.parts for oid in evaluated.get(part, ()))]
        if route := route_from(dependencies, roots):
            yield f"{table.label} leads to another server through {route}. {WAY_OUT}"
        for name in {subscriptions[part] for part in table.parts if part in subscriptions}:
            yield f"{table.label} gets rows from another server through subscription {name}. {WAY_OUT}"


def route_from(dependencies: Dependencies, roots: Iterable[int]) -> str | None:
    # A name in a function's body may mean a local table of that name, so `refuse_if_taken` judges those.
    for table in dependencies.objects(dependencies.recorded(roots), "f"):
        return f"the foreign table {table.label}"
    for function in dependencies.objects(dependencies.likely(roots), "dblink"):
        return f"the function {function.label}"
    return None


def refuse_if_taken(connection: Connection, by: str) -> None:
    """For routes that no catalog shows: a foreign table that this transaction has used is still locked."""
    for (name,) in connection.execute(SQL["foreign_tables_used"]):
        raise ConfigError(f"target: {by} leads to another server through the foreign table {name}. {WAY_OUT}")
