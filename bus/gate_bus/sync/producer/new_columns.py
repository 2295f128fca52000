"""`new_columns: hide`: a policy stretched over what a migration has added or dropped since it was written."""

from collections.abc import Iterator

from gate.mask.policy import Policy, Rule
from gate.mask.rules import misfits
from gate.mask.schema import Column, Table
from gate_bus.postgres.catalog import Catalog

UPDATE = "Run 'gate policy update'."


def covering(policy: Policy, catalog: Catalog) -> tuple[Policy, list[str]]:
    """The policy to go by, and a warning for each gap. A column that cannot be emptied gets no rule."""
    if policy.new_columns == "stop":
        return policy, []
    warnings = [f"the source has no table {name}. {UPDATE}" for name in policy.tables if name not in catalog]
    tables: dict[str, dict[str, Rule] | None] = {}
    for name, table in catalog.items():
        if name not in policy.tables:
            warnings.append(f"table {name} has no rules, so none of its rows cross. {UPDATE}")
        if (rules := policy.tables.get(name)) is None:
            tables[name] = None
            continue
        present = {column.name for column in table.columns}
        hidden = dict(_hidden(table, rules))
        warnings += [f"{name}.{column} is not in the source. {UPDATE}" for column in rules.keys() - present]
        warnings += [f"{name}.{column} has no rule, so it crosses empty. {UPDATE}" for column in hidden]
        tables[name] = {column: rule for column, rule in rules.items() if column in present} | hidden
    return policy.model_copy(update={"tables": tables}), warnings


def _hidden(table: Table, rules: dict[str, Rule]) -> Iterator[tuple[str, Rule]]:
    for column in table.stored:
        if column.name not in rules and (rule := next(_emptying(column), None)):
            yield column.name, rule


def _emptying(column: Column) -> Iterator[Rule]:
    rules = [Rule(mask="null")]
    if not column.linked:  # no stand-in would find its parent
        rules += [Rule(mask="constant", value=column.blank)] if column.blank is not None else []
        rules += [Rule(mask="token"), Rule(mask="fpe")]  # for a UNIQUE column
    return (rule for rule in rules if not any(misfits(rule, column)))
