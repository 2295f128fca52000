"""A plan carried out in the round's transaction: changed objects are dropped, and made anew."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psycopg
from psycopg import errors, sql
from pydantic import TypeAdapter

from gate.errors import ConfigError
from gate_bus.messages import Definition
from gate_bus.postgres import migrate
from gate_bus.postgres.connection import Connection, one
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.consumer.schema import extensions
from gate_bus.sync.consumer.schema.belongings import SQL, Belongings
from gate_bus.sync.consumer.schema.plan import Phase, Plan
from gate_bus.sync.consumer.schema.successors import Successors

_DEFINITIONS = TypeAdapter(list[Definition])
# These may hold more than the source put there, so they are made if missing, and dropped only if unused.
CONTAINERS = ("SCHEMA", "EXTENSION")
RELATIONS = ("TABLE", "VIEW", "MATERIALIZED VIEW")
_ABSENT = (
    errors.UndefinedTable,
    errors.UndefinedObject,
    errors.UndefinedFunction,
    errors.UndefinedColumn,
    errors.InvalidSchemaName,
)
_HELD = (errors.DependentObjectsStillExist, errors.InvalidTableDefinition, errors.SyntaxError)


def followed_digest(connection: Connection) -> str | None:
    """Of the definitions that the target has, if it follows the source's schema."""
    return one(connection, SQL["followed_digest"]) if migrate.version(connection, "gate") >= 2 else None


def is_empty(connection: Connection) -> bool:
    return bool(one(connection, SQL["is_empty"]))


class Migration:
    def __init__(self, connection: Connection, digest: str, new: Sequence[Definition], anew: bool) -> None:
        self._connection, self._digest, self._new, self._anew = connection, digest, list(new), anew
        self._old = _DEFINITIONS.validate_json(one(connection, SQL["followed"]) or "[]")
        self.plan = Plan(self._old, new, anew=anew)
        self.successors = Successors(self._old, new)
        self._oids = {(namespace, name): oid for namespace, name, oid in connection.execute(SQL["relations"])}
        self._dropped = self._present([d for d in self.plan.stale if d.kind in RELATIONS])
        self.dropped = 0  # definitions
        extensions.refuse_missing(connection, self.plan.fresh)
        with self._as_pg_restore():
            self._belongings = Belongings(connection)

    def drops(self, namespace: str, name: str) -> bool:
        return self._oids.get((namespace, name)) in self._dropped

    def drop(self) -> None:
        replaced = self._present([d for d in self._new if d.kind in RELATIONS]) if self._anew else []
        with self._as_pg_restore():
            altered = self._present(self.plan.altered())
            self._belongings.set_aside([*self._old, *self.plan.stale], self._dropped, altered, replaced)
            waiting = [d for d in reversed(self.plan.stale) if d.drop and d.kind not in CONTAINERS]
            while waiting:
                # A partition's index goes with its parent's, whichever pg_dump lists first.
                held = [(definition, why) for definition in waiting if (why := self._drop(definition))]
                if len(held) == len(waiting):
                    definition, why = held[0]
                    raise ConfigError(
                        f"target: {definition.title} must be made anew, but {why}. Drop that in the target."
                    )
                waiting = [definition for definition, _ in held]
            self._drop_unused("EXTENSION")

    def create(self, *phases: Phase) -> None:
        with self._as_pg_restore():
            for definition in (definition for phase in phases for definition in self.plan.phase(phase)):
                if not self._is_needless(definition):
                    with self._errors(definition):
                        self._connection.execute(definition.create)
                if definition.kind == "EXTENSION":
                    extensions.refuse_misplaced(self._connection, definition)

    def finish(self) -> None:
        self.create(Phase.TRIGGERS)
        renamed = {
            oid: one(
                self._connection, "SELECT format('%%I.%%I', %s::text, %s::text)", [new.namespace, new.name]
            )
            for old, new in self.successors.renamed()
            for oid in self._present([old])
        }
        kept = {definition.label for definition in self._new}
        gone = {d.label for d in self._old if d.kind in RELATIONS} - kept
        with self._as_pg_restore():
            self._belongings.put_back(gone, renamed)
            self._drop_unused("SCHEMA")
        items = _DEFINITIONS.dump_json(self._new).decode()
        self._connection.execute(SQL["follow"], {"digest": self._digest, "items": items})

    def _drop_unused(self, kind: str) -> None:
        """Containers that the source no longer has. One stays if the target owns it or something in it."""
        current = {definition.id for definition in self._new}
        for definition in reversed(self._old):
            if definition.kind == kind and definition.drop and definition.id not in current:
                with suppress(ConfigError):
                    self._drop(definition)

    def _drop(self, definition: Definition) -> str | None:
        """Why it cannot go yet."""
        with self._errors(definition):
            try:
                with self._connection.transaction():
                    self._connection.execute(definition.drop)
                self.dropped += 1
            except _ABSENT:
                pass
            except _HELD as error:
                return (error.diag.message_detail or error.diag.message_primary or "").partition("\n")[0]
        return None

    def _is_needless(self, definition: Definition) -> bool:
        """Asked first, since Postgres wants the privilege to make a schema even if it exists."""
        exists = "SELECT FROM pg_namespace WHERE nspname = %s"
        return definition.kind == "SCHEMA" and bool(
            self._connection.execute(exists, [definition.name]).rowcount
        )

    def _present(self, relations: Sequence[Definition]) -> list[int]:
        return [self._oids[d.namespace, d.name] for d in relations if (d.namespace, d.name) in self._oids]

    @contextmanager
    def _errors(self, definition: Definition) -> Iterator[None]:
        """A complaint about a definition can be quoted: it is about text that has already crossed the bus."""
        with database_errors(f"target: {definition.title}"):
            try:
                yield
            except psycopg.ProgrammingError as error:
                cause = error.diag.message_primary
                raise ConfigError(
                    f"target: {definition.title}: {cause}. {self._remedy(definition, error)}"
                ) from None

    def _remedy(self, definition: Definition, error: psycopg.Error) -> str:
        info = self._connection.info
        role, cause = sql.Identifier(info.user).as_string(), error.diag.message_primary or ""
        if not isinstance(error, errors.InsufficientPrivilege):
            skip = f"write '{definition.label}: skip' under 'definitions' in the policy"
            if isinstance(error, errors.DuplicateTable | errors.DuplicateObject | errors.DuplicateFunction):
                return "Drop the target's own, or have the source's replace it with --schema --repair."
            return f"Create what it needs in the target, or {skip}."
        if definition.kind == "EXTENSION":
            return f"As a superuser, run there: {definition.create.strip()}"
        if "for database" in cause:
            return f"Run: GRANT CREATE ON DATABASE {sql.Identifier(info.dbname).as_string()} TO {role};"
        if "for schema" in cause:
            return f"Run: GRANT ALL ON SCHEMA {sql.Identifier(definition.namespace).as_string()} TO {role};"
        return "Connect as the owner of the target's tables, or as a superuser."

    @contextmanager
    def _as_pg_restore(self) -> Iterator[None]:
        """pg_dump's text names everything in full, and makes a function before the tables in its body."""
        path = one(self._connection, "SHOW search_path")
        self._connection.execute("SET LOCAL search_path = ''; SET LOCAL check_function_bodies = off")
        yield
        self._connection.execute("SELECT set_config('search_path', %s, true)", [path])
        self._connection.execute("SET LOCAL check_function_bodies = DEFAULT")
