"""What has changed since a bookmark, as far as can be told without reading a table."""

from collections.abc import Iterable
from functools import cached_property

from gate.mask.schema import Table
from gate_bus.sync.producer.bookmark import Bookmark
from gate_bus.sync.producer.feed.keys import can_mask_alone
from gate_bus.sync.producer.feed.position import FeedView, Position, Steps
from gate_bus.sync.producer.reach import Reach, reach
from gate_bus.sync.producer.source import CheckedSource


class News:
    def __init__(self, source: CheckedSource, since: Bookmark, position: Position | None) -> None:
        """The bookmark must be of the same setting. `position` is where it stood in the feed."""
        self._source, feed = source, source.snapshot.feed
        self._is_unwritten = source.snapshot.is_unwritten_since(since.ended, since.writes)
        self._span: tuple[FeedView, Position] | None = None
        if not self._is_unwritten and feed and position and feed.follows(position):
            self._span, self._is_unwritten = (feed, position), feed.is_unwritten(position)

    @cached_property
    def is_none(self) -> bool:
        """Then no row, no definition and no offer has changed."""
        return self._is_unwritten and max(self._subset_reach, self._source.unless.reach) < Reach.WORLD

    def steps(self, table: Table) -> Steps | None:
        """The keys that were written, of a table whose cursor still holds. None if only a scan can tell."""
        source = self._source
        if source.subset.involves(table) and not self._has_same_subset:
            return None
        if self._is_unwritten:
            return {}
        # A row also changes with a parent that its masks read, and a scrubbed key with the roster.
        is_scrubbed = any(source.rules[table.label][name].mask in ("scrub", "json") for name in table.key)
        if is_scrubbed or not self._are_quiet(source.parents(table).tables()):
            return None
        steps = self._written(table)
        if steps and min(steps.values()) < 0 and not can_mask_alone(table, source.mask(table)):
            return None
        return steps

    def _written(self, table: Table) -> Steps | None:
        return self._span[0].steps(table, self._span[1]) if self._span else None

    def _are_quiet(self, tables: Iterable[Table]) -> bool:
        return all(self._written(table) == {} for table in tables)

    @cached_property
    def _has_same_subset(self) -> bool:
        """A write to one row can bring others into a subset, or take them out."""
        if self._is_unwritten:
            return self._subset_reach < Reach.WORLD
        if not self._span or self._subset_reach > Reach.ROW:
            return False
        feed, since = self._span
        involved = map(self._source.table, self._source.subset.plan.involved)
        return feed.has_same_definitions(since) and self._are_quiet(involved)

    @cached_property
    def _subset_reach(self) -> Reach:
        conditions = (pick.where for pick in self._source.subset.plan.picks.values() if pick.where)
        return max((reach(self._source.connection, text) for text in conditions), default=Reach.ROW)
