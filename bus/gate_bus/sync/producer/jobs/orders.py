"""What a producer and its workers tell each other. It is pickled, and passes only through their own pipe."""

from enum import Enum, auto
from typing import NamedTuple

from psycopg import sql

from gate_bus.postgres.catalog import passing_locks, rows_of
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.producer.jobs.shares import SQL
from gate_bus.sync.producer.reader import Reading
from gate_bus.sync.producer.subset.subset import Piece


class Briefing(NamedTuple):
    """The first message. It holds the source's password, the mask key and the roster."""

    source_url: str
    snapshot: str
    view: str  # what the producer's session sees, for the worker to compare with its own
    time_limit: int  # milliseconds
    readings: list[Reading]


class Order(NamedTuple):
    reading: int
    piece: Piece
    spared: object  # the producer's answer from `spared_rows`


class Word(Enum):
    """What a worker says, other than pages and errors."""

    READY = auto()
    DONE = auto()  # after an order's last page
    DECLINED = auto()  # in place of its first: the producer must read this one itself


def spared_rows(connection: Connection, reading: Reading, piece: Piece) -> object:
    """A checksum of the rows for which each `unless` holds.

    Sessions that share a snapshot still differ in `now()`, and the round's cursors go by the producer's.
    """
    conditions = sorted(set(reading.recipe.context.conditions.values()))
    if not conditions:
        return None
    sums = sql.SQL(", ").join(sql.SQL(SQL["spared"]).format(condition=sql.SQL(text)) for text in conditions)
    query = sql.SQL("SELECT {} FROM {} WHERE {}").format(sums, rows_of(piece.table), piece.where)
    with database_errors(f"source: {piece.table.label}"), passing_locks(connection):
        return connection.execute(query).fetchone()
