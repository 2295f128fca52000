"""The source's people, read into the next edition of the roster. Only hashes and masked values are kept."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from psycopg import sql

from gate.errors import JobError
from gate.mask import copytext
from gate.mask.roster.documents import labelled_people, people_in
from gate.mask.roster.enrol import DIGESTS, Enrolment
from gate.mask.roster.finder import RosterFinder
from gate.mask.roster.people import Holding, People
from gate.mask.schema import Table
from gate_bus.postgres.catalog import column_list, passing_locks, pieces, rows_of
from gate_bus.postgres.connection import one
from gate_bus.postgres.copy_out import copy_out
from gate_bus.postgres.errors import Interrupted, database_errors
from gate_bus.sync.producer.cursor import Cursor, digest, mode
from gate_bus.sync.producer.feed.keys import addresses
from gate_bus.sync.producer.feed.position import Position
from gate_bus.sync.producer.snapshot import SQL as SOURCE_SQL
from gate_bus.sync.producer.snapshot import Snapshot
from gate_bus.sync.producer.subset.addresses import Address, stretches
from gate_bus.sync.producer.unless import Unless
from gate_sql import queries

SQL = queries("roster")
PAGE_ROWS = 10_000
EVERY_ROW = sql.SQL("WHERE true")


@dataclass(frozen=True)
class Edition:
    """A roster that has everybody whom one snapshot sees, and whoever it had before."""

    finder: RosterFinder
    made_for: int  # a digest of the origins and the key
    xmax: int = 0  # of the snapshot
    cursors: Mapping[str, Cursor] = field(default_factory=dict)
    digests: frozenset[int] = frozenset()
    stamp: int = 0  # changes whenever the roster does
    position: Position | None = None  # of the snapshot in the change feed


class Census:
    """One pass over the rows that an earlier edition has not seen."""

    def __init__(self, snapshot: Snapshot, people: People, unless: Unless) -> None:
        self.snapshot, self._connection = snapshot, snapshot.connection
        self.people, self._unless = people, unless
        self._cursors = {holding.table.label: self._cursor(holding) for holding in people.holdings}

    def edition(self, base: Edition) -> Edition:
        old = base.finder
        if feed := self.snapshot.feed:
            feed.watch(h.table for h in self.people.holdings if h.listed or h.documents)
        unseen = {holding.table.label: self._unseen(holding, base) for holding in self.people.holdings}
        changed = [h for h in self.people.holdings if self._has_news(h, unseen[h.table.label])]
        digests = base.digests.union(*(self._hex_lengths(h, unseen[h.table.label]) for h in changed))
        enrolment = Enrolment(old.roster, old.origins, old.secret, old.key, digests)
        # A new kind of digest is wanted of the emails that were read before, too.
        reads_all = digests != base.digests
        for holding in self.people.holdings if reads_all else changed:
            rows = EVERY_ROW if reads_all else unseen[holding.table.label]
            try:
                self._enrol_columns(enrolment, holding, rows)
                self._enrol_labelled(enrolment, holding, rows)
                self._enrol_documents(enrolment, holding, rows)
            except JobError as error:
                if holding.is_synced or isinstance(error, Interrupted):
                    raise
                raise JobError(
                    f"{error} The table is skipped, but its people are looked for in other tables' text. "
                    "To do without that, revoke the role's SELECT on it."
                ) from None
        self._check_skipped_tables()
        roster = enrolment.roster()
        stamp = base.stamp if roster is old.roster else secrets.randbits(64)
        finder = RosterFinder(roster, old.origins, old.secret, old.key)
        position = feed.position if feed else None
        return Edition(finder, base.made_for, self.snapshot.xmax, self._cursors, digests, stamp, position)

    def _cursor(self, holding: Holding) -> Cursor:
        table = holding.table
        shape = [table.oid, [[c.name, c.type, c.position] for c in table.stored], holding.scrubbed]
        shape += [
            list(holding.documents),
            holding.labelled,
            self._unless.facts(table) if holding.is_synced else [],
        ]
        return Cursor(self.snapshot.xmin, digest(shape), digest(self.snapshot.history(table)))

    def _unseen(self, holding: Holding, base: Edition) -> sql.Composable:
        old = base.cursors.get(label := holding.table.label)
        if not old or mode(old, self._cursors[label], self.snapshot.xmax) != "changes":
            return EVERY_ROW
        if (holding.listed or holding.documents) and (rows := self._written(holding.table, base)) is not None:
            # In another partition an address means another row, which does no harm here.
            tests = [sql.SQL("ctid = ANY ({}::tid[])").format(tids) for _, tids in stretches(sorted(rows))]
            return sql.SQL("WHERE ({})").format(sql.SQL(" OR ").join([sql.SQL("false"), *tests]))
        return sql.SQL("WHERE " + SOURCE_SQL["changed"]).format(xid=str(old.xmin % 2**32))

    def _written(self, table: Table, base: Edition) -> list[Address] | None:
        """The rows that the change feed names, if it vouches for the table."""
        feed, since = self.snapshot.feed, base.position
        if not (feed and since and feed.follows(since)) or (steps := feed.steps(table, since)) is None:
            return None
        return addresses(self._connection, table, steps)

    def _has_news(self, holding: Holding, unseen: sql.Composable) -> bool:
        """One scan, which spares a table without changes the three that would follow."""
        if not holding.listed and not holding.documents:
            return False
        for piece in pieces(holding.table):
            query = sql.SQL(SQL["any_row"]).format(rows=rows_of(piece), tail=unseen)
            with database_errors(f"source: {piece.label}"), passing_locks(self._connection):
                if one(self._connection, query):
                    return True
        return False

    def _hex_lengths(self, holding: Holding, unseen: sql.Composable) -> Iterator[int]:
        if not holding.scrubbed:
            return
        cells = sql.SQL("ROW({})").format(column_list(holding.scrubbed))
        for piece in pieces(holding.table):
            query = sql.SQL(SQL["hex_lengths"]).format(column=cells, rows=rows_of(piece), tail=unseen)
            with database_errors(f"source: {piece.label}"), passing_locks(self._connection):
                lengths = self._connection.execute(query).fetchall()
            yield from (length for (length,) in lengths if length in DIGESTS)

    def _enrol_columns(self, enrolment: Enrolment, holding: Holding, unseen: sql.Composable) -> None:
        names = [name for number in holding.listed for name in self.people.origins[number].inputs]
        for page in self._pages(holding, names, unseen):
            for number in holding.listed:
                enrolment.add_rows(number, page)

    def _enrol_labelled(self, enrolment: Enrolment, holding: Holding, unseen: sql.Composable) -> None:
        for page in self._pages(holding, [*holding.labelled, *holding.labelled.values()], unseen):
            for name, labels in holding.labelled.items():
                for number, values in labelled_people(page[labels], page[name], self.people).items():
                    enrolment.add(number, values)

    def _enrol_documents(self, enrolment: Enrolment, holding: Holding, unseen: sql.Composable) -> None:
        names, table = list(holding.documents), holding.table
        tests = (sql.SQL(SQL["is_document"]).format(column=sql.Identifier(name)) for name in names)
        tail = sql.SQL("{} AND ({})").format(unseen, sql.SQL(" OR ").join(tests))
        for page in self._pages(holding, names, tail):
            for name, paths in holding.documents.items():
                for number, values in people_in(page[name], table.name, name, paths, self.people).items():
                    enrolment.add(number, values)

    def _pages(
        self, holding: Holding, names: Sequence[str], tail: sql.Composable
    ) -> Iterator[dict[str, copytext.Values]]:
        """By column. That of an array has the elements of all its rows."""
        table, names = holding.table, list(dict.fromkeys(names))
        spared = self._unless.conditions(table)
        # Whom the policy lets through in their own row, the roster leaves alone.
        selected = [
            sql.SQL(SQL["unless"]).format(spared=sql.SQL(spared[name]), column=sql.Identifier(name))
            if name in spared
            else name
            for name in names
        ]
        for piece in pieces(table) if names else ():
            pages = copy_out(self._connection, piece, selected, PAGE_ROWS, tail)
            with passing_locks(self._connection), closing(pages):
                for text in filter(None, pages):
                    columns = zip(names, copytext.columns(text, len(names)), strict=True)
                    yield {name: _values(cells, table.column(name).array) for name, cells in columns}

    def _check_skipped_tables(self) -> None:
        """Only synced tables were locked before the snapshot."""
        skipped = [h.table for h in self.people.holdings if not h.is_synced and (h.listed or h.documents)]
        labels = {part: table.label for table in skipped for part in table.parts}
        if labels and (part := one(self._connection, SQL["rewritten"], [list(labels)])):
            raise Interrupted(f"source: {labels[part]} was rewritten during the round. Try again.")


def _values(cells: Sequence[str], is_array: bool) -> copytext.Values:
    values = copytext.decode(cells)
    if not is_array:
        return values
    return [element for value in values for element in copytext.array_elements(value or "")]
