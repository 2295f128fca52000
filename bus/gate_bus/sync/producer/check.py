"""Whether a policy covers a catalog. Every problem is listed, each with its line."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from gate.mask.policy import Policy, Rule
from gate.mask.row_rules import by_steps, row_misfits
from gate.mask.rules import misfits, needs_key
from gate.mask.schema import ColumnId, Table, links
from gate_bus.postgres.catalog import Catalog
from gate_bus.sync.producer.parents import NoRoute, by_route

Pairs = Sequence[tuple[ColumnId, ColumnId]]


def problems(policy: Policy, catalog: Catalog, has_key: bool, more_links: Pairs = ()) -> Iterator[str]:
    """`more_links` are columns that refer to others without a foreign key."""
    for name in policy.tables:
        if name not in catalog:
            advice = _nearest(name, catalog) or "Remove it; views and partitions need no rules."
            yield f"{policy.place(name)}: the source has no table {name}. {advice}"
    for name in sorted(policy.unless.keys() - policy.synced.keys()):
        advice = _nearest(name, policy.synced) or "Remove it."
        place = policy.place(name, section="unless")
        yield f"{place}: 'unless' names {name}, which is no synced table. {advice}"
    keyed = []
    for name, table in catalog.items():
        if name not in policy.tables:
            yield f"{policy.place()}: table {name} has no rules. Add one for each column, or '{name}: skip'."
        elif (rules := policy.tables[name]) is not None:
            for column, reason in _table_problems(table, rules):
                yield f"{policy.place(name, column)}: {name}.{column} {reason}"
            keyed += [(name, c.name) for c in table.stored if c.name in rules and needs_key(rules[c.name], c)]
    yield from _link_problems(policy, [*links(catalog.values()), *more_links])
    if keyed and not has_key:
        others = f" and {len(keyed) - 1} more columns need" if keyed[1:] else " needs"
        yield (
            f"{policy.place(*keyed[0])}: {'.'.join(keyed[0])}{others} the mask key. "
            "Set GATE_MASK_KEY or GATE_MASK_KEY_FILE; 'openssl rand -hex 32' makes one."
        )


def can_mask(table: Table, rules: Mapping[str, Rule], has_key: bool) -> bool:
    """Whether the table's own rules are sound enough to be tried on samples."""
    if any(_table_problems(table, rules)):
        return False
    return has_key or not any(needs_key(rules[column.name], column) for column in table.stored)


def _table_problems(table: Table, rules: Mapping[str, Rule]) -> Iterator[tuple[str, str]]:
    columns = {column.name: column for column in table.columns}
    if not table.stored:
        yield "*", "matches no column, so there is nothing to sync. Skip the table."
    for name in rules:
        if name == "unless" and name not in columns:
            yield name, f"is no column. Put '{table.label}: CONDITION' under an 'unless' beside 'tables'."
        elif name not in columns:
            yield name, f"is not in the source. {_nearest(name, columns) or 'Remove the rule.'}"
    for name, column in columns.items():
        rule = rules.get(name)
        if column.generated:
            if rule and rule.mask != "keep":
                yield name, "is generated, so the target computes it from masked values. Remove the rule."
        elif not rule:
            yield name, "has no rule. Add one, or run 'gate policy update'."
        else:
            reasons = list(misfits(rule, column)) or row_misfits(rule, column, table, rules)
            yield from ((name, reason) for reason in reasons)
            if column.family == "tsvector" and rule.mask == "keep" and any(r.hides for r in rules.values()):
                yield (
                    name,
                    "is a tsvector, which keeps masked words. Use {mask: tsvector, from: [COLUMN]}, "
                    "or {mask: constant, value: ''}.",
                )


def reach_problems(synced: Catalog, table: Table, rules: Mapping[str, Rule]) -> Iterator[tuple[str, str]]:
    """Of the options that name other tables."""
    for name, rule in rules.items():
        for other in rule.like or ():
            if other not in synced:
                advice = _nearest(other, synced) or "Remove it."
                yield name, f"is like {other}, which is no synced table. {advice}"
        try:
            if by_steps(rule, table)[1:]:
                by_route(synced, table, rule)
        except NoRoute as problem:
            yield name, str(problem)


def _link_problems(policy: Policy, pairs: Pairs) -> Iterator[str]:
    synced = policy.synced
    for child, parent in pairs:
        rule, other = (synced.get(table, {}).get(column) for table, column in (child, parent))
        if not rule or rule.mask == "null":
            continue
        start = f"{policy.place(*child)}: {'.'.join(child)} refers to {'.'.join(parent)}"
        if parent[0] in policy.tables and parent[0] not in synced:
            yield f"{start}, whose table is skipped. Sync that table, skip this one, or use 'null'."
        elif other and (rule.mask, rule.length, rule.pattern) != (other.mask, other.length, other.pattern):
            yield f"{start}, but their masks differ ('{rule.mask}', '{other.mask}'). Give both the same."
        elif other and rule.unless not in (None, other.unless):
            yield f"{start}, and stays exactly where that does. Move its 'unless' there."


def _nearest(name: str, known: Mapping[str, object]) -> str:
    spellings = {other.lower(): other for other in known}
    close = get_close_matches(name.lower().removeprefix("public."), spellings, n=1, cutoff=0.75)
    return f"Did you mean '{spellings[close[0]]}'?" if close else ""
