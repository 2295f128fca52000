"""What a table's masks need to know beyond its own rules and cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Context:
    # SQL for an input that is no plain cell: a `by` in another table, or a key as its parent spells it.
    expressions: Mapping[str, str] = field(default_factory=dict)
    # By column, SQL that is true of the rows in which it stays as it is.
    conditions: Mapping[str, str] = field(default_factory=dict)
    # By column, the values that stay as they are, for a column in which one value must get one result.
    spared: Mapping[str, frozenset[str]] = field(default_factory=dict)
