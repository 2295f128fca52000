"""pg_dump, run in the round's snapshot, and its archive read as a list of definitions."""

from collections.abc import Container
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pgdumplib
from pgdumplib.models import Entry

from gate.errors import ConfigError, GateError, JobError
from gate.mask.schema import Table
from gate_bus.messages import Definition, Link, TableFacts, spell
from gate_bus.postgres.connection import one
from gate_bus.postgres.errors import Interrupted
from gate_bus.postgres.programs import find_pg_dump, run_pg_dump
from gate_bus.sync.producer.cursor import digest
from gate_bus.sync.producer.schema.attachments import with_separate_attachments
from gate_bus.sync.producer.snapshot import Snapshot
from gate_sql import queries

SQL = queries("schema")
FLAGS = (
    *("--schema-only", "--format=custom", "--compress=0", "--no-owner", "--no-privileges", "--no-comments"),
    *("--no-publications", "--no-subscriptions", "--no-security-labels", "--no-tablespaces"),
    # pg_dump may queue behind a migration that waits for the round's own locks. No server sees that cycle.
    "--lock-wait-timeout=1s",
)
NOT_OBJECTS = ("ENCODING", "STDSTRINGS", "SEARCHPATH", "DATABASE", "DATABASE PROPERTIES", "COMMENT", "ACL")
# What pg_dump says when a migration or the network got in its way.
PASSING = ("timeout", "does not exist", "cache lookup failed", "could not open relation", "connection")


class Dump(NamedTuple):
    definitions: list[Definition]  # each after those that it needs
    closed: dict[
        str, str
    ]  # by id, why a definition cannot be made: it uses a table that pg_dump may not read


def dump(url: str, snapshot: Snapshot, synced: Container[str]) -> Dump:
    connection = snapshot.connection
    excluded = _closed_tables(snapshot, synced)
    arguments = [
        *FLAGS,
        f"--snapshot={one(connection, 'SELECT pg_export_snapshot()')}",
        *(f"--exclude-schema={name}" for (name,) in connection.execute(SQL["own_schemas"])),
        *(f"--exclude-table={pattern}" for patterns in excluded.values() for pattern in patterns),
    ]
    entries = [entry for entry in _archive(url, snapshot, arguments) if entry.desc not in NOT_OBJECTS]
    ids = {
        entry.dump_id: spell(digest([entry.desc, entry.namespace, entry.tag, entry.defn]))
        for entry in entries
    }
    tables = {table.oid: table for table in snapshot.catalog.values()}
    definitions = [
        Definition(
            id=ids[entry.dump_id],
            kind=entry.desc,
            namespace=entry.namespace or "",
            name=entry.tag or "",
            create=entry.defn or "",
            drop=entry.drop_stmt or "",
            needs=sorted({ids[other] for other in entry.dependencies if other in ids}),
            table=_facts(tables[oid])
            if entry.desc == "TABLE" and (oid := int(entry.oid)) in tables
            else None,
        )
        for entry in entries
    ]
    closed: dict[str, str] = {}
    for name in excluded:
        users = {oid for (oid,) in connection.execute(SQL["users_of"], [list(snapshot.catalog[name].parts)])}
        reason = f"it uses {name}, which the producer's role may not read"
        closed |= {ids[entry.dump_id]: reason for entry in entries if int(entry.oid) in users}
    return Dump(definitions, closed)


def _closed_tables(snapshot: Snapshot, synced: Container[str]) -> dict[str, list[str]]:
    """Skipped tables that pg_dump would fail to lock, each with the patterns that leave it out."""
    roots = {part: table for table in snapshot.catalog.values() for part in table.parts}
    parts = snapshot.connection.execute(SQL["closed_parts"], [list(roots)]).fetchall()
    closed = [(roots[oid].label, grant) for oid, _, is_closed, grant in parts if is_closed]
    if problems := [
        f"pg_dump must read each partition of {n}. Run: {grant};" for n, grant in closed if n in synced
    ]:
        raise ConfigError(*problems)
    return {name: [pattern for oid, pattern, *_ in parts if roots[oid].label == name] for name, _ in closed}


def _archive(url: str, snapshot: Snapshot, arguments: list[str]) -> list[Entry]:
    program = find_pg_dump(snapshot.connection.info.server_version)
    with TemporaryDirectory() as folder:
        path = Path(folder, "schema")
        done = run_pg_dump(program, url, [*arguments, f"--file={path}"])
        if done.returncode:
            cause = done.stderr.partition("\n")[0].removeprefix("pg_dump: error: ")
            if any(sign in cause for sign in PASSING):  # its words may name the source's host
                raise Interrupted("pg_dump was cut short, by a migration or by the network. Try again.")
            raise JobError(f"pg_dump failed: {cause}. Mend that, or set 'schema: false' in the policy.")
        try:
            return list(with_separate_attachments(pgdumplib.load(path).entries))
        except ValueError:
            raise GateError(f"{program} writes a format that gate cannot read yet. Upgrade gate.") from None


def _facts(table: Table) -> TableFacts:
    return TableFacts(
        origin=spell(table.oid),
        positions={column.name: column.position for column in table.stored},
        links=[
            Link(columns=list(key.columns), parent=key.parent, parent_columns=list(key.parent_columns))
            for key in table.foreign_keys
        ],
    )
