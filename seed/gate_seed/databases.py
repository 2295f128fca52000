"""The demo's databases and roles, set up on a server and taken away again."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from psycopg import sql

from gate.errors import GateError
from gate_bus.postgres.connection import connect
from gate_bus.postgres.errors import database_errors
from gate_bus.postgres.server import Server
from gate_sql import script

DATABASES = ("fintechP", "fintechT", "bus")
ROLES = ("gate_bank", "gate_bus", "gate_producer", "gate_consumer", "gate_auditor")

Urls = Callable[[str, str], str]  # from a role and a database


@contextmanager
def demo_databases(server: Server) -> Iterator[Urls]:
    passwords = {role: secrets.token_hex(16) for role in ROLES}
    with (
        connect(server.url(), "postgres") as admin,
        database_errors("postgres (a superuser is needed)", GateError),
    ):
        names = "SELECT datname FROM pg_database UNION SELECT rolname FROM pg_roles"
        if taken := [name for (name,) in admin.execute(names) if name in (*DATABASES, *ROLES)]:
            raise GateError(f"this server already has {', '.join(sorted(taken))}. Drop them, or use another.")
        try:
            for statement in script("demo/databases.sql").split(";\n"):  # CREATE DATABASE must come alone
                admin.execute(statement)
            admin.execute("SET password_encryption = 'scram-sha-256'")  # md5 before Postgres 14
            for role, password in passwords.items():
                admin.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(sql.Identifier(role), password))
            yield lambda role, database: server.url(database, user=role, password=passwords[role])
        finally:
            if not server.keep:
                for database in DATABASES:
                    admin.execute(
                        sql.SQL("DROP DATABASE IF EXISTS {} (FORCE)").format(sql.Identifier(database))
                    )
                admin.execute(
                    sql.SQL("DROP ROLE IF EXISTS {}").format(sql.SQL(", ").join(map(sql.Identifier, ROLES)))
                )
