"""Relations as lineage sees them: columns that know their origins, and stars that stand for unknown ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import NamedTuple


class Untraceable(Exception):
    """The text says why, and quotes none of the SQL."""


PIVOT = "it pivots"


class Origin(NamedTuple):
    """A stored column, or a JSON key, that holds personal data."""

    column: str
    type: str


Origins = frozenset[Origin]
NOTHING: Origins = frozenset()
WHOLE_ROW = Origin("", "row")
ROLE = Origin("", "role")  # a column such as `patient`: only the values that are written like names go

# From a column's name and its table or parent key to its origin: none, or one if it is personal.
Judge = Callable[[str, str], Origins]


class Nature(Enum):
    STORED = "a table's column, unchanged"
    MEASURE = "a count, a test or a length"
    COMPUTED = "anything else"


class TracedColumn(NamedTuple):
    name: str | None = None
    origins: Origins = NOTHING
    star: str | None = None  # set when this stands for all of a table's columns; "" if it has no name
    named: bool = False  # every client prints `name` as the heading; otherwise only Postgres does
    nature: Nature = Nature.COMPUTED


Relation = list[TracedColumn]


class Scope(NamedTuple):
    ctes: Mapping[str, Relation]
    relations: list[tuple[str, Relation]]  # what FROM has brought in so far, by alias
    outer: Scope | None = None

    def inner(self) -> Scope:
        return Scope(self.ctes, [], self)

    def declares(self, name: str) -> bool:
        """Whether this query's own FROM is known to have such a column."""
        return any(_called(name, relation) for _, relation in self.relations)

    def visible(self) -> list[tuple[str, Relation]]:
        return self.relations + (self.outer.visible() if self.outer else [])


def union(sets: Iterable[Origins]) -> Origins:
    return NOTHING.union(*sets)


def has_star(relation: Relation) -> bool:
    return any(column.star is not None for column in relation)


def _called(name: str, relation: Relation) -> Relation:
    return [column for column in relation if column.named and str(column.name).lower() == name.lower()]


def whole(relation: Relation) -> Origins:
    """The origins of a value that is made from every column."""
    return union(column.origins | {WHOLE_ROW} if column.star else column.origins for column in relation)


def lookup(name: str, relation: Relation, judge: Judge) -> Origins:
    # An expression without an alias goes by a different name in each database.
    columns = _called(name, relation) or [column for column in relation if not column.named]
    stars = (column.origins | judge(name, column.star) for column in relation if column.star is not None)
    return union(column.origins for column in columns).union(*stars)


def is_stored(name: str, relation: Relation) -> bool:
    """Whether the column of this name is a table's own, and not one that the query has made up."""
    columns = _called(name, relation) or [column for column in relation if not column.named]
    return all(column.nature is Nature.STORED for column in columns)


def rename(relation: Relation, names: list[str], judge: Judge) -> Relation:
    """Name columns by position, as in `users u(a, b)`."""
    if names and has_star(relation):
        renamed = [TracedColumn(name, whole(relation) | judge(name, ""), named=True) for name in names]
        return renamed + relation
    pairs = zip(names, relation, strict=False)
    renamed = [TracedColumn(name, old.origins, named=True) for name, old in pairs]
    return renamed + relation[len(names) :]


def stack(top: Relation, below: Relation, judge: Judge) -> Relation:
    """The columns of a UNION: the first query's names, and the origins of both."""
    stars_line_up = len(top) == len(below) and all(
        (first.star is None) == (other.star is None)
        # A table of people under a table of things would lend its columns harmless names.
        and judge("name", first.star or "") >= judge("name", other.star or "")
        for first, other in zip(top, below, strict=True)
    )
    if not stars_line_up:
        return [
            column._replace(origins=column.origins | whole(below), nature=Nature.COMPUTED) for column in top
        ]
    return [
        first._replace(
            origins=first.origins | other.origins,
            nature=first.nature if first.nature is other.nature else Nature.COMPUTED,
        )
        for first, other in zip(top, below, strict=True)
    ]
