"""Which new tables and columns may be old ones renamed. A policy records only names and their order."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from gate.mask.policy import Rule
from gate.mask.rules import misfits
from gate.mask.schema import Column, ColumnId, Table
from gate_bus.postgres.catalog import Catalog

Rules = Mapping[str, Rule]

_TEMPLATE_FIELD = re.compile(r"\{\{|\{\s*([^{}|]+?)\s*(?=[|}])")


class Heir(NamedTuple):
    former: ColumnId
    rule: Rule
    is_sure: bool


def renamed_tables(lost: Mapping[str, Rules], new: Catalog) -> dict[str, str]:
    """For a new table, the lost one most like it: with half of its column names, or as many columns."""
    pairs = [
        (_overlap(rules, table), _likeness(old, name), name, old)
        for old, rules in lost.items()
        for name, table in new.items()
        if is_alike(rules, table) or len(rules) == len(table.stored)
    ]
    formers: dict[str, str] = {}
    for _, _, name, old in sorted(pairs, reverse=True):
        if name not in formers and old not in formers.values():
            formers[name] = old
    return formers


def is_alike(rules: Rules, table: Table) -> bool:
    """Whether the table has half of the column names that the rules were written for."""
    return _overlap(rules, table) >= 0.5


def heirs(former: str, rules: Rules, table: Table) -> dict[str, Heir]:
    """The columns that may take over one of `rules`, which were written for the table called `former`."""
    names = {column.name for column in table.columns}
    lost = {name: rule for name, rule in rules.items() if name not in names}
    new = [column for column in table.stored if column.name not in rules]
    is_same_table = former == table.label or is_alike(rules, table)
    in_place = _in_place(rules, table) if is_same_table else None
    found = {}
    for column in new:
        was = (in_place or {}).get(column.name)
        if in_place is not None and not was:
            continue  # every lost column is accounted for
        fitting = [name for name, rule in lost.items() if rule.mask != "keep" and _fits(rule, column)]
        suspect = max(
            fitting, key=lambda name: (lost[name].hides, _likeness(name, column.name)), default=None
        )
        # The file may list the columns in another order than the table does.
        if was and (lost[was].hides or not suspect or not _is_likelier(suspect, was, column.name, lost)):
            found[column.name] = Heir((former, was), lost[was], is_sure=_fits(lost[was], column))
        elif suspect:
            found[column.name] = Heir((former, suspect), lost[suspect], is_sure=False)
    if former != table.label:
        same = (column.name for column in table.stored if column.name in rules)
        found |= {name: Heir((former, name), rules[name], is_same_table) for name in same}
    # A rule that reads a lost column must change too, though its own column has not.
    found |= {
        column.name: Heir((former, column.name), rules[column.name], is_same_table)
        for column in table.stored
        if column.name in rules
        and _reading(rules[column.name], dict.fromkeys(lost, "")) != rules[column.name]
    }
    renamed = {heir.former[1]: name for name, heir in found.items() if heir.is_sure}
    return {name: heir._replace(rule=_reading(heir.rule, renamed)) for name, heir in found.items()}


def _reading(rule: Rule, renamed: Mapping[str, str]) -> Rule:
    """The rule, with the new names of the columns that it reads."""

    def field(match: re.Match[str]) -> str:
        return "{" + renamed[match[1]] if match[1] in renamed else match[0]

    first, dot, route = (rule.by or "").partition(".")
    changes = {
        "value": _TEMPLATE_FIELD.sub(field, rule.value or "") if rule.mask == "template" else rule.value,
        "by": rule.by and renamed.get(first, first) + dot + route,
        "label": rule.label and renamed.get(rule.label, rule.label),
        "sources": rule.sources
        and {renamed.get(name, name): weight for name, weight in rule.sources.items()},
    }
    return rule.model_copy(update=changes)


def maybe_skipped_before(new: Catalog, known: Catalog, lost: int) -> list[str]:
    """The new tables that may be the `lost` skipped ones, of which the policy tells nothing but the name."""
    newest_known = max((table.oid for table in known.values()), default=0)
    older = [name for name, table in new.items() if table.oid < newest_known]
    return [] if not lost else older if len(older) >= lost else list(new)


def _in_place(rules: Rules, table: Table) -> dict[str, str] | None:
    """Each renamed column's old name, if places account for every lost one: a rename moves no column."""
    stored = [column.name for column in table.stored]
    listed = [name for name in rules if name in stored or all(name != c.name for c in table.columns)]
    staying = [name for name in stored if name in rules]
    if staying != [name for name in listed if name in stored]:
        return None
    lost, new = _runs(listed, staying), _runs(stored, staying)
    taken = {column.position for column in table.columns}
    for after, names in lost.items():
        if len(new[after]) < len(names):
            return None
        if after == (staying[-1] if staying else None):
            # At the end stand the added columns too. Only a dropped one leaves its place empty.
            start = table.column(after).position if after else 1
            if not taken.issuperset(range(start, table.column(new[after][len(names) - 1]).position)):
                return None
        elif len(new[after]) > len(names):
            return None
    return {name: was for after, names in lost.items() for name, was in zip(new[after], names, strict=False)}


def _runs(names: Sequence[str], staying: Collection[str]) -> defaultdict[str | None, list[str]]:
    """The other names, by the staying one that they follow."""
    runs: defaultdict[str | None, list[str]] = defaultdict(list)
    after = None
    for name in names:
        if name in staying:
            after = name
        else:
            runs[after].append(name)
    return runs


def _is_likelier(suspect: str, was: str, name: str, lost: Rules) -> bool:
    is_stricter = lost[suspect].hides or lost[was].mask == "keep"
    return is_stricter and _likeness(was, name) <= max(_likeness(suspect, name), 0.5)


def _fits(rule: Rule, column: Column) -> bool:
    """By type alone. A rule that a length or an index refuses gives way to another mask."""
    return not any(misfits(rule, Column(column.name, base=column.base, labels=column.labels)))


def _overlap(rules: Rules, table: Table) -> float:
    names = {column.name for column in table.stored}
    return len(names & rules.keys()) / max(len(names), len(rules), 1)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()
