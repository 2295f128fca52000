"""The searches for rows that a round would leave without their parent."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from psycopg import sql

from gate.mask.schema import Table
from gate_bus.postgres.catalog import column_list


class Touched(NamedTuple):
    """All that a round did to a table, as temporary tables of keys."""

    table: Table
    key: list[str]
    written: sql.Identifier | None
    gone: sql.Identifier | None


class Reference(NamedTuple):
    """A foreign key of the target. Its SQL calls the child c, and the parent p."""

    name: str
    child: str
    parent: str
    orphans: str  # what follows SELECT
    child_oid: int
    parent_oid: int
    equal: str
    referenced: list[str]

    def searches(self, written: Container[int], touched: Mapping[int, Touched]) -> list[sql.Composed]:
        """Queries that are true if there is an orphan. Where the keys are known, no other row is read."""
        child, parent = touched.get(self.child_oid), touched.get(self.parent_oid)
        # Anything but a key can leave a table, or a partition, while its row's key stays.
        if parent and (parent.table.oid != self.parent_oid or not set(self.referenced) <= set(parent.key)):
            parent = None
        if (self.child_oid in written and not child) or (self.parent_oid in written and not parent):
            return [sql.SQL("SELECT EXISTS (SELECT {})").format(sql.SQL(self.orphans))]
        tests = []
        if child and child.written:
            tests.append(sql.SQL("({}) IN (TABLE {})").format(column_list(child.key), child.written))
        if parent and parent.gone:
            tests.append(
                sql.SQL("EXISTS (SELECT FROM {} p WHERE {})").format(parent.gone, sql.SQL(self.equal))
            )
        # Not EXISTS, for which Postgres would start a scan in the hope of an early find.
        return [
            sql.SQL("SELECT count(*) > 0 {} AND {}").format(sql.SQL(self.orphans), test) for test in tests
        ]
