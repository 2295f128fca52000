"""Numbered migrations, for the bus and for the consumer's state."""

from psycopg import sql

from gate.errors import GateError
from gate_bus.postgres.connection import Connection, one
from gate_sql import migrations

FOLDERS = {"mq": "bus", "gate": "state"}


def version(connection: Connection, schema: str) -> int:
    """How many migrations the schema has had. One from a later gate is refused."""
    if not one(
        connection, "SELECT count(*) FROM pg_tables WHERE (schemaname, tablename) = (%s, 'version')", [schema]
    ):
        return 0
    found: int = one(connection, sql.SQL("SELECT version FROM {}").format(sql.Identifier(schema, "version")))
    if found > latest(schema):
        raise GateError(f"schema {schema} has version {found}, which a later gate wrote. Upgrade gate.")
    return found


def latest(schema: str) -> int:
    return len(migrations(FOLDERS[schema]))


def migrate(connection: Connection, schema: str) -> int:
    """Apply what is missing, all or nothing, and return how many scripts that was."""
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"gate migrate {schema}"])
        missing = migrations(FOLDERS[schema])[version(connection, schema) :]
        for script in missing:
            connection.execute(script)
        if missing:
            update = sql.SQL("UPDATE {} SET version = %s").format(sql.Identifier(schema, "version"))
            connection.execute(update, [latest(schema)])
    return len(missing)
