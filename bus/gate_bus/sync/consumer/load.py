"""Rows going into one table of the target."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from psycopg import errors, sql

from gate.errors import JobError
from gate.mask.schema import ForeignKey, Table
from gate_bus.messages import MOST_BUCKETS, Offer
from gate_bus.postgres.catalog import column_list, name_of, passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.postgres.errors import database_errors
from gate_bus.sync import checksums
from gate_bus.sync.consumer.listing import Listing

BUCKET_BYTES = 32 * 1024


class Site(Protocol):
    """What a load needs of the target around its table."""

    def admit_values(self, table: Table) -> None: ...
    def hold_back(self, table: Table) -> None: ...
    def defer_indexes(self, table: Table) -> None: ...
    def synced_rows(self, table: Table) -> list[checksums.Rows]: ...


class Load:
    """After `clear`, rows go straight in. Otherwise they wait in a stage until `merge`.

    The wait lets deletes go first: a new row may take over a deleted row's unique value.
    """

    def __init__(self, connection: Connection, site: Site, table: Table, offer: Offer | None) -> None:
        """`table` has only the source's columns. Without an `offer`, it is taken to be like the source's."""
        self._connection, self._site, self.table = connection, site, table
        self.key: Sequence[str] = offer.key if offer else table.key
        self.compared = list(map(table.column, (offer and offer.compared) or self.key))
        partitions = set(offer.partitions if offer else ())
        self._absent_partitions = sorted(partitions - {part.label for part in table.partitions})
        self._columns = [column.name for column in table.stored]
        self._stage: sql.Identifier | None = None
        self.whole = False
        self.received = self.deleted = 0

    def is_empty(self) -> bool:
        return not any(self._has_rows(piece, "true") for piece in pieces(self.table))

    def clear(self, large: bool) -> None:
        self._site.admit_values(self.table)
        self._site.hold_back(self.table)
        self._drop_stage()
        self.whole, self.received, self.deleted = True, 0, 0
        # Not TRUNCATE, after which a reader with an older snapshot would find the table empty.
        if not self._delete("true") and large:
            self._site.defer_indexes(self.table)

    def add(self, columns: Sequence[str], text: str, count: int) -> None:
        """`text` is `count` rows of COPY text."""
        if not self.whole and not self._stage:
            self._site.admit_values(self.table)
            self._stage = sql.Identifier("pg_temp", f"gate_stage_{self.table.oid}")
            self._run(
                "CREATE TEMP TABLE {stage} ON COMMIT DROP AS SELECT {columns} FROM ONLY {table} WITH NO DATA"
            )
        copy_in = sql.SQL("COPY {} ({}) FROM STDIN").format(
            self._stage or name_of(self.table), column_list(columns)
        )
        with self._errors(), self._connection.cursor() as cursor:
            with cursor.copy(copy_in) as copy:
                copy.write(text)
            if cursor.rowcount != count:
                raise JobError(f"target: {self.table.label} took {cursor.rowcount} of a page's {count} rows.")
        self.received += count

    def skip_present(self) -> int:
        """Unstage rows that the table has, as many times as it has them, and return how many."""
        # Rows are compared as text because some types, such as json, have no equality.
        same = (
            "({key}) IN (SELECT {key} FROM {stage})" if self.key else "{text} IN (SELECT {text} FROM {stage})"
        )
        return self._run(
            "DELETE FROM {stage} WHERE ctid IN (SELECT place FROM"
            " (SELECT ctid, {text}, row_number() OVER (PARTITION BY {text}) FROM {stage})"
            " new (place, line, nth)"
            f" JOIN (SELECT {{text}}, count(*) FROM {{rows}} WHERE {same} GROUP BY 1) old (line, times)"
            " USING (line) WHERE nth <= times)",
            text=sql.SQL("ROW({})::text").format(column_list(self._columns)),
        )

    def orphans(self, key: ForeignKey, parent: Table) -> int:
        """How many staged rows refer to a row that `parent` lacks."""
        query = self._sql(
            "SELECT count(*) FROM {stage} AS child WHERE ({ours}) IS NOT NULL"
            " AND NOT EXISTS (SELECT FROM {parent} AS parent WHERE ({theirs}) = ({ours}))",
            parent=rows_of(parent),
            ours=sql.SQL(", ").join(sql.Identifier("child", name) for name in key.columns),
            theirs=sql.SQL(", ").join(sql.Identifier("parent", name) for name in key.parent_columns),
        )
        return int(one(self._connection, query))

    def make_room(self) -> None:
        """Delete the old versions of the staged rows."""
        if self._stage and self.key:
            self._site.hold_back(self.table)
            self._run("ANALYZE {stage} ({key})")
            self._delete("({key}) IN (SELECT {key} FROM {stage})")

    @property
    def stage(self) -> sql.Identifier | None:
        return self._stage

    def delete_keys(self, keys: sql.Identifier) -> None:
        """`keys` is a table of them."""
        self._site.hold_back(self.table)
        self.deleted += self._delete("({key}) IN (TABLE {keys})", keys=keys)

    def start_over(self) -> None:
        """Call when nothing that arrived has reached the table."""
        self._drop_stage()
        self.received = self.deleted = 0

    def key_sums(self, buckets: int = 1) -> list[str]:
        """Of the table as it will be after `merge`."""
        return checksums.sums(self._connection, self._rows_after_merge(), self.compared, buckets)

    def row_sum(self) -> str:
        columns = list(map(self.table.column, sorted(self._columns)))
        return checksums.sums(self._connection, self._site.synced_rows(self.table), columns)[0]

    @property
    def buckets(self) -> int:
        return min(self.table.bytes // BUCKET_BYTES + 1, MOST_BUCKETS)

    def listing(self, buckets: list[int]) -> Listing:
        return Listing(self._connection, self.compared, self.buckets, buckets)

    def delete_unlisted(self, listing: Listing) -> None:
        self._site.hold_back(self.table)
        self.deleted += self._delete("{unlisted}", unlisted=listing.unlisted())

    def missing(self, listing: Listing) -> Iterator[list[str]]:
        """Pages of the listed hashes whose rows must be fetched."""
        listing.strike_off(self._rows_after_merge())
        if not self.key:  # equal rows are fetched together, so those of them that are here go first
            self.deleted += self._delete("{listed}", listed=listing.listed())
            if self._stage:
                self._run("DELETE FROM {stage} WHERE {listed}", listed=listing.listed())
        return listing.pages()

    def merge(self) -> None:
        if self._stage:
            self._site.hold_back(self.table)
            self._run("INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE SELECT {columns} FROM {stage}")
            self._drop_stage()

    def _rows_after_merge(self) -> list[checksums.Rows]:
        return self._site.synced_rows(self.table) + ([checksums.Rows(self._stage)] if self._stage else [])

    def _drop_stage(self) -> None:
        if self._stage:
            self._run("DROP TABLE {stage}")
            self._stage = None

    def _delete(self, condition: str, **more: sql.Composable) -> int:
        parts = pieces(self.table, "DELETE")
        if len(parts) > 1:  # a DELETE keeps its locks even if it finds nothing
            parts = [piece for piece in parts if self._has_rows(piece, condition, **more)]
        return sum(
            self._run(f"DELETE FROM {{rows}} WHERE {condition}", rows=rows_of(p), **more) for p in parts
        )

    def _has_rows(self, piece: Table, condition: str, **more: sql.Composable) -> bool:
        query = self._sql(
            f"SELECT EXISTS (SELECT FROM {{rows}} WHERE {condition})", rows=rows_of(piece), **more
        )
        with self._errors(), passing_locks(self._connection):
            return bool(one(self._connection, query))

    def _run(self, template: str, **more: sql.Composable) -> int:
        with self._errors():
            return self._connection.execute(self._sql(template, **more)).rowcount

    def _sql(self, template: str, **more: sql.Composable) -> sql.Composed:
        parts = {
            "table": name_of(self.table),
            "rows": rows_of(self.table),
            "stage": self._stage,
            "columns": column_list(self._columns),
            "key": column_list(self.key),
        }
        return sql.SQL(template).format(**parts | more)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        with database_errors(f"target: {self.table.label}"):
            try:
                yield
            except errors.CheckViolation as error:
                if error.diag.constraint_name or not self.table.partitioned:
                    raise
                absent = ", ".join(self._absent_partitions[:5])
                advice = f"Create the source's {absent} there." if absent else "Give it the source's bounds."
                raise JobError(f"target: {self.table.label} has no partition for a row. {advice}") from None
