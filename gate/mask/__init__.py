"""The masks. They are pure: a column in, a column out."""

from collections.abc import Sequence

from gate.errors import ConfigError
from gate.mask.schema import Column, Table

__all__ = ["mask"]


def mask(
    values: Sequence[str | None],
    name: str,
    *,
    key: str | None = None,
    kind: str | None = None,
    value: str | None = None,
    length: int | None = None,
) -> list[str | None]:
    """Mask a column of text as the producer would. `length` is the most that the column holds."""
    # Not at the top: the audit and the consumer import the policy model from this package, and load no mask.
    from gate.mask.key import Key
    from gate.mask.policy import Rule
    from gate.mask.rules import misfits, needs_key
    from gate.mask.table import TableMask

    rule, column = Rule(mask=name, kind=kind, value=value), Column("values", length=length)
    problems = [f"the column {reason}" for reason in misfits(rule, column)]
    if rule.reads_row:
        problems.append(f"mask '{name}' reads a whole row, so it works only in a policy.")
    if key is None and needs_key(rule, column):
        problems.append(f"mask '{name}' needs a key.")
    if problems:
        raise ConfigError(*problems)
    table = TableMask(Table("public", "", (column,)), {"values": rule}, None if key is None else Key(key))
    return list(table.apply({"values": values})["values"] if table.changes("values") else values)
