"""The hashes of the keys that the source has, in those buckets of one table whose checksums differ."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from tempfile import TemporaryFile

from psycopg import sql

from gate.mask.schema import Column
from gate_bus.messages import HASHES_A_PAGE, spell, unspell
from gate_bus.postgres.catalog import passing_locks
from gate_bus.postgres.connection import Connection
from gate_bus.sync import checksums
from gate_sql import queries

SQL = queries("listing")
CHUNK_BYTES = 2**20


class Listing:
    """It is a temporary table, which the next listing empties."""

    def __init__(
        self, connection: Connection, columns: Sequence[Column], buckets: int, wanted: list[int]
    ) -> None:
        self._connection = connection
        self._hash = checksums.row_hash(connection, columns)
        self._in_buckets = sql.SQL("{} = ANY ({}::bigint[])").format(
            checksums.bucket(self._hash, buckets), wanted
        )
        connection.execute(SQL["start"])

    def fill(self, pages: Iterable[Sequence[str]]) -> None:
        for hashes in pages:
            with self._connection.cursor().copy(SQL["add"]) as copy:
                copy.write("".join(f"{unspell(letters)}\t1\n" for letters in hashes))
        self._connection.execute(SQL["analyze"])

    def listed(self) -> sql.Composable:
        """True for a row whose hash is listed."""
        return sql.SQL(SQL["listed"]).format(self._hash)

    def unlisted(self) -> sql.Composable:
        """True for a row that the source does not have."""
        return sql.SQL("{} AND NOT {}").format(self._in_buckets, self.listed())

    def strike_off(self, parts: Iterable[checksums.Rows]) -> None:
        """Leave only the hashes that these rows have a different number of times than the source."""
        # By way of a file, since a statement that writes cannot give up its locks on the partitions.
        with TemporaryFile() as spool:
            for part in parts:
                query = sql.SQL(SQL["ours"]).format(self._hash, part.source, self._in_buckets)
                with passing_locks(self._connection), self._connection.cursor().copy(query) as lines:
                    spool.writelines(lines)
            spool.seek(0)
            with self._connection.cursor().copy(SQL["add"]) as copy:
                for chunk in iter(partial(spool.read, CHUNK_BYTES), b""):
                    copy.write(chunk)
        self._connection.execute(SQL["strike_off"])

    def pages(self) -> Iterator[list[str]]:
        with self._connection.cursor("gate_listing") as cursor:
            cursor.execute(SQL["hashes"])
            while rows := cursor.fetchmany(HASHES_A_PAGE):
                yield [spell(number) for (number,) in rows]
