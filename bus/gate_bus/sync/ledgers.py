"""Migration ledgers: the tables in which a framework records which migrations a database has had."""

from collections.abc import Iterable
from hashlib import blake2b

from gate.mask.schema import Table
from gate_bus.messages import spell
from gate_bus.postgres.catalog import passing_locks
from gate_bus.postgres.connection import Connection
from gate_sql import queries

# Django, Rails, Alembic, Flyway, Liquibase, Prisma, Knex, Entity Framework, Sequelize, goose.
KNOWN = (
    *(
        "django_migrations",
        "schema_migrations",
        "alembic_version",
        "flyway_schema_history",
        "databasechangelog",
    ),
    *("_prisma_migrations", "knex_migrations", "__efmigrationshistory", "__migrationhistory"),
    *("sequelizemeta", "goose_db_version"),
)


def is_ledger(table: Table, named: Iterable[str]) -> bool:
    return table.name.lower() in KNOWN or table.label in named


def structure(connection: Connection, tables: Iterable[Table]) -> list[str]:
    """A hash of each column, constraint, index and trigger. Both ends work it out alike."""
    with passing_locks(connection):
        connection.execute("SET LOCAL search_path = pg_catalog")
        facts = connection.execute(
            queries("schema")["structure"], {"tables": [t.oid for t in tables]}
        ).fetchall()
    return [spell(int.from_bytes(blake2b(fact.encode(), digest_size=8).digest())) for (fact,) in facts]
