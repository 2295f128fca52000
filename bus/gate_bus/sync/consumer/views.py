"""The target's materialized views, refreshed from the masked rows."""

from collections.abc import Set

from psycopg import sql

from gate.errors import ConfigError, GateError
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.consumer import routes
from gate_bus.sync.consumer.dependencies import TABLES, Dependencies
from gate_sql import queries

SQL = queries("target")
CANNOT_REFRESH = (
    "It cannot be refreshed from the masked rows. Choose masks whose values it can read, or drop it. "
    "If the schema crosses, skip it under 'definitions' in the policy."
)


def refresh_views(connection: Connection, dependencies: Dependencies, written: Set[int]) -> None:
    """`written` holds the tables and partitions whose rows have changed."""
    views = {oid: facts for oid, *facts in connection.execute(SQL["materialized_views"])}
    changed = set(written)

    def depth(oid: int) -> tuple[bool, int]:
        """A view reads fewer views than any that reads it. One that runs unseen code may read any."""
        return dependencies.runs_unseen_code(oid), len(dependencies.likely([oid]) & views.keys())

    for oid in sorted(views, key=depth):
        name, is_populated, grant = views[oid]
        used = dependencies.likely([oid])
        is_stale = not changed.isdisjoint(used)
        is_unpredictable = dependencies.runs_unseen_code(oid) or not dependencies.objects(used, *TABLES)
        may_be_stale = not is_populated or (bool(written) and is_unpredictable)
        route = routes.route_from(dependencies, [oid])
        if is_stale and route:
            raise ConfigError(
                f"target: view {name} leads to another server through {route}. {routes.WAY_OUT}"
            )
        if is_stale and grant:
            raise GateError(f"target: this role may not refresh the materialized view {name}. Run: {grant};")
        if is_stale or (may_be_stale and not route and not grant):
            with database_errors(f"target: materialized view {name}", remedy=CANNOT_REFRESH):
                connection.execute(sql.SQL("REFRESH MATERIALIZED VIEW {}").format(sql.SQL(name)))
            routes.refuse_if_taken(connection, f"view {name}")
            changed.add(oid)
