"""What SQL lineage tells the redactor. Kept apart so that reading a plan does not import sqlglot."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Header = Literal["unknown", "absent", "added"]  # added: gate asked the client for it, so it is not shown


class Output(NamedTuple):
    name: str | None  # as the client will print it, if that is known
    type: str | None  # the placeholder type when the column comes from PII
    is_role: bool = False  # it comes from a column such as `patient`, which may hold names or ids
    is_derived: bool = False  # a count, a null test or the like, which is harmless whatever its heading says


class Plan(NamedTuple):
    """It holds for all that a command prints. `under` narrows it to one table of that output."""

    results: tuple[tuple[Output, ...], ...] = ()  # the output columns of each statement that returns rows
    tables: tuple[str, ...] = ()  # context for names: `name` is PII in customers, not in products
    wildcard: bool = False  # a `*` was not expanded, so positions are unknown
    unsure: bool = False  # PII is mentioned but could not be followed: redact every cell
    warnings: tuple[str, ...] = ()
    header: Header = "unknown"
    is_catalog: bool = False  # all that it prints describes the schema, so no word in it labels a value
    statements: tuple["Plan", ...] = ()  # where several statements print, the plan of each

    def under(self, header: Sequence[str]) -> "Plan":
        """The plan for the rows below `header`: that of the statements which can have printed it."""
        # What was not followed may have passed a value to any other statement, as through a variable.
        if self.unsure or not self.statements or not header:
            return self
        from gate.lineage.headers import printers

        chosen = printers(header, self.statements)
        if not chosen:
            return self
        excluded = {table for plan in self.statements for table in plan.tables}
        excluded -= {table for plan in chosen for table in plan.tables}
        return self._replace(
            results=tuple(result for plan in chosen for result in plan.results),
            tables=tuple(table for table in self.tables if table not in excluded),
            wildcard=any(plan.wildcard for plan in chosen),
            is_catalog=all(plan.is_catalog for plan in chosen),
            statements=(),
        )
