"""Rows that outlive their table in a migration, so that they need not cross again."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from psycopg import sql

from gate.mask.schema import Table
from gate_bus.messages import Offer
from gate_bus.postgres.catalog import Catalog, rows_of
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.consumer.local.registry import NONE
from gate_bus.sync.consumer.local.rows import LocalRows
from gate_bus.sync.consumer.local.shelf import Shelf
from gate_bus.sync.consumer.schema.migration import Migration


def shelve_rows(
    connection: Connection,
    catalog: Catalog,
    migration: Migration,
    local: LocalRows,
    offers: Mapping[str, Offer],
) -> list[Shelf]:
    """Gives the source's rows that are still good. The target's own stay with `local`."""
    carried = []
    for table in catalog.values():
        heir = migration.successors.of(table)
        offer = offers.get(heir.label) if heir else None
        is_current = heir and heir.label in local.synced and not (offer and offer.mode == "whole")
        for piece in _dropped_pieces(table, migration):
            is_local, rows = local.is_local(table), rows_of(piece)
            with database_errors(f"target: {table.label}"):
                connection.execute(sql.SQL("LOCK {} IN ACCESS EXCLUSIVE MODE").format(rows))
                shelves = [] if is_local is NONE else [local.shelve(table, rows)]
                if is_current and (
                    not piece.only_partition or piece.only_partition.label in migration.successors.partitions
                ):
                    carried.append(Shelf.fill(connection, table, rows, sql.SQL("NOT ({})").format(is_local)))
                    shelves.append(carried[-1])
            if heir:
                for shelf in shelves:
                    shelf.redirect(*heir)
    return carried


def _dropped_pieces(table: Table, migration: Migration) -> Iterator[Table]:
    if not table.partitions:
        yield from [table] * migration.drops(table.schema, table.name)
    for partition in table.partitions:
        if migration.drops(partition.schema, partition.name):
            yield replace(table, only_partition=partition)
