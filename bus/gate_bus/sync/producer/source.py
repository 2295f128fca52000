"""One snapshot of the source, with a policy that is known to cover it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import blake2b

from psycopg import sql

from gate.errors import ConfigError
from gate.mask.key import Key
from gate.mask.policy import Policy, Rule
from gate.mask.rules import misfits, needs_key
from gate.mask.schema import Column, Table
from gate.mask.table import TableMask
from gate_bus.messages import BadMessage, MaskedPage
from gate_bus.postgres.catalog import Catalog, denials, identity, read_catalog, readable_tables
from gate_bus.postgres.connection import Connection, connect, database_errors
from gate_bus.sync.producer import check, reader, trial
from gate_bus.sync.producer.cursor import Cursor
from gate_sql import queries

SQL = queries("source")


class Source:
    def __init__(self, connection: Connection, policy: Policy, key: Key | None) -> None:
        self.connection, self.policy, self._key = connection, policy, key
        [(self.xmin, self.xmax)] = connection.execute(SQL["snapshot"])
        self.identity = identity(connection)
        self._catalog = read_catalog(connection)
        self.rules = policy.synced
        self.tables: Catalog = {name: table for name, table in self._catalog.items() if name in self.rules}
        self._namesakes = namesakes(self.rules, key is not None)

    def check(self, sampled: Iterable[str] = ()) -> None:
        """Raise every problem of the policy at once. The `sampled` tables also have their masks tried."""
        found = list(check.problems(self.policy, self._catalog, self._key is not None))
        closed = list(denials(self.connection, self.tables.values(), "SELECT"))
        found += [f"{self.policy.place(table.label)}: {table.label} {reason}" for table, reason in closed]
        for name in sampled:
            table, rules = self.tables[name], self.rules[name]
            if check.can_mask(table, rules, self._key is not None) and table not in dict(closed):
                failures = trial.failures(self.connection, table, rules, self.mask(table))
                found += [
                    f"{self.policy.place(name, column)}: {name}.{column} {why}" for column, why in failures
                ]
        if found:
            raise ConfigError(*found)

    def table(self, name: str) -> Table:
        if name not in self.tables:
            known = ", ".join(sorted(self.tables)[:50])
            raise BadMessage(f"the policy offers no table '{name[:130]}'. It offers: {known}.")
        return self.tables[name]

    def mask(self, table: Table) -> TableMask:
        return TableMask(table, self.rules[table.label], self._key, self._namesakes)

    def pages(
        self, table: Table, tail: sql.Composable | None = None, only: Sequence[str] = (), rows: int = 0
    ) -> Iterator[MaskedPage]:
        return reader.masked_pages(
            self.connection, table, self.mask(table), rows or self.policy.page_rows, tail, only
        )

    def cursor(self, table: Table) -> Cursor:
        rules = self.rules[table.label]
        shape = [table.oid, table.key, [(column, rules[column.name].model_dump()) for column in table.stored]]
        if any(rule.mask in ("scrub", "json") for rule in rules.values()):
            shape.append(sorted((name, rule.model_dump_json()) for name, rule in self._namesakes.items()))
        keyed = any(rule.mask != "keep" for rule in rules.values())
        secret = self._key.derive("cursor") if self._key and keyed else b""
        return Cursor(self.xmin, _digest(shape, secret), _digest([self.identity, table.parts]))


@contextmanager
def open_source(url: str, policy: Policy, key: Key | None, time_limit: float = 3600) -> Iterator[Source]:
    """Call `check` on the result before reading from it."""
    with database_errors("source"), connect(url, "source") as connection:
        locked = [name for label, name in readable_tables(connection).items() if label in policy.synced]
        connection.execute(SQL["begin"])
        if locked:
            # Before the snapshot: a TRUNCATE or a rewrite after it would make a table look empty.
            connection.execute(sql.SQL("LOCK {} IN ACCESS SHARE MODE").format(sql.SQL(", ").join(locked)))
        connection.execute(SQL["limit_time"], {"ms": str(min(int(time_limit * 1000), 2**31 - 1))})
        yield Source(connection, policy, key)


def namesakes(tables: Mapping[str, Mapping[str, Rule]], has_key: bool) -> dict[str, Rule]:
    """By column name, a rule that hides it somewhere. A row that was copied into JSON is masked by these."""
    leaf = Column("")
    return {
        name: rule
        for _, rules in sorted(tables.items())
        for name, rule in rules.items()
        if rule.hides and not any(misfits(rule, leaf)) and (has_key or not needs_key(rule, leaf))
    }


def _digest(facts: object, secret: bytes = b"") -> int:
    return int.from_bytes(blake2b(repr(facts).encode(), key=secret, digest_size=8).digest())
