"""Extensions. The target's server must offer them, and only a superuser can make or move most."""

from collections.abc import Iterable

from psycopg import sql

from gate.errors import ConfigError
from gate_bus.messages import Definition
from gate_bus.postgres.connection import Connection
from gate_bus.sync.consumer.schema.belongings import SQL


def refuse_missing(connection: Connection, definitions: Iterable[Definition]) -> None:
    wanted = [definition.name for definition in definitions if definition.kind == "EXTENSION"]
    if missing := connection.execute(SQL["missing_extensions"], [wanted]).fetchall():
        raise ConfigError(
            *(
                f"target: its server lacks the extension {name}. Install it there, or write "
                f"'{name}: skip' under 'definitions' in the policy."
                for (name,) in missing
            )
        )


def refuse_misplaced(connection: Connection, extension: Definition) -> None:
    """pg_dump says IF NOT EXISTS, which is content with one in another schema. Its users would not be."""
    wanted = extension.create.strip().removesuffix(";").rpartition(" WITH SCHEMA ")[2]
    [(name, actual)] = connection.execute(SQL["extension_schema"], [extension.name])
    if actual != wanted:
        role = sql.Identifier(connection.info.user).as_string()
        raise ConfigError(
            f"target: the extension {name} is in the schema {actual}, but the source has it in {wanted}. "
            f"As a superuser, run there: CREATE SCHEMA IF NOT EXISTS {wanted} AUTHORIZATION {role}; "
            f"ALTER EXTENSION {name} SET SCHEMA {wanted};"
        )
