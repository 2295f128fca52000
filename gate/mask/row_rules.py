"""Rules that read other columns of their row: which columns, and why a table may not suit them."""

from collections.abc import Iterator, Mapping

from gate.mask.policy import Rule
from gate.mask.rules import MASKS
from gate.mask.schema import Column, Table
from gate.mask.template import Field, Template
from gate.yaml_file import suggestion

# They are made last, in this order, from the masked values of the columns before them.
COMPOSED = ("template", "tsvector")


def by_steps(rule: Rule, table: Table) -> list[str]:
    """The columns of `by`. Each but the last is a foreign key to the table of the next."""
    if not rule.by:
        return []
    return [rule.by] if any(column.name == rule.by for column in table.columns) else rule.by.split(".")


def ingredients(rule: Rule) -> list[str]:
    """The columns whose masked values a template or a search vector is made from."""
    if rule.mask == "template":
        return [field.column for field in Template(rule.value or "").fields]
    return list(rule.sources or ())


def row_misfits(rule: Rule, column: Column, table: Table, rules: Mapping[str, Rule]) -> Iterator[str]:
    """For a rule without `misfits`. Each reason continues a sentence that begins with the column's name."""
    if rule.reads_row and column.linked:
        yield f"is in a foreign key, which mask '{rule.mask}' would break. Use 'token' or 'fpe'."
    stored = [other.name for other in table.stored]
    named = [*ingredients(rule), *by_steps(rule, table)[:1], *filter(None, [rule.label])]
    if unknown := [name for name in named if name not in stored]:
        yield f"reads '{unknown[0]}', which is no stored column here. {suggestion(unknown[0], stored)}"
        return
    later = COMPOSED[COMPOSED.index(rule.mask) :] if rule.mask in COMPOSED else ()
    for name in ingredients(rule):
        is_own_token = name == column.name and rule.mask == "template"
        if not is_own_token and name in rules and rules[name].mask in later:
            yield f"reads '{name}', which has mask '{rules[name].mask}'. Name its ingredients instead."
    if column.unique and rule.mask == "template" and not _is_distinct(rule, column, table, rules):
        yield f"is UNIQUE, but its template may repeat itself. Put {{{column.name}}} in it, for a token."
    if column.unique and rule.mask == "shift":
        person = by_steps(rule, table)[0]
        if any(column.name in index and person not in index for index in table.unique_sets):
            yield "is UNIQUE across people, whose shifted dates may meet. Use 'fpe'."


def _is_distinct(rule: Rule, column: Column, table: Table, rules: Mapping[str, Rule]) -> bool:
    fields = Template(rule.value or "").fields
    if any(field.column == column.name and "initial" not in field.filters for field in fields):
        return True
    if len(fields) == 1 and set(fields[0].filters) <= {"lower", "upper"}:  # normalized_email
        source = rules.get(fields[0].column)
        if source and source.mask in ("token", "fpe", "phone"):
            return True
    masks = [MASKS.get(rules[name].mask) if name in rules else None for name in table.key]
    has_key = bool(table.key) and all(Field(name, ()) in fields for name in table.key)
    return has_key and all(mask and mask.distinct for mask in masks)
