"""Whether a policy's subset and references fit the source. Each problem has its line, and no value."""

from collections.abc import Collection, Iterator, Mapping

from psycopg import sql

from gate.mask.policy import Policy
from gate.mask.subset import WHOLE, Pick
from gate_bus.postgres.catalog import Catalog, pieces
from gate_bus.sync.producer.conditions import condition_problem, failure
from gate_bus.sync.producer.subset.links import Link, References, no_such_table, spell_end
from gate_bus.sync.producer.subset.search import SQL, TRUE, is_spelt_as_text, named_rows
from gate_bus.sync.producer.subset.subset import Subset

# The masks whose result is the same whatever the column's type.
ALIKE_IN_ANY_TYPE = ("keep", "null")


def entry_problems(policy: Policy, catalog: Catalog, has_key: bool) -> Iterator[str]:
    for name, entry in policy.subset.items():
        place = policy.place(name, section="subset")
        if name not in catalog:
            yield f"{place}: {no_such_table(name, catalog)}"
        elif name in policy.tables and name not in policy.synced:
            yield f"{place}: {name} is skipped, so none of its rows cross. Sync it, or remove the entry."
        elif isinstance(entry, Pick) and entry.percent is not None and not has_key:
            yield f"{place}: 'percent' needs the mask key. Set GATE_MASK_KEY or GATE_MASK_KEY_FILE."


def problems(
    subset: Subset, references: References, readable: Collection[str], every_row: bool
) -> Iterator[str]:
    """With `every_row` each condition is also run, since some fail only on certain values."""
    yield from references.problems
    yield from _reference_problems(subset, references.links, readable)
    yield from _heir_problems(subset)
    yield from _severed_problems(subset)
    yield from _condition_problems(subset, readable, every_row)


def _heir_problems(subset: Subset) -> Iterator[str]:
    """An inheritance child is a table of its own, but its rows also show in its parent."""
    plan, policy = subset.plan, subset.policy
    if not plan.partial:
        return
    names = {table.oid: name for name, table in plan.tables.items()}
    for heir, parent in subset.connection.execute(SQL["heirs"], [list(names)]):
        if names.get(parent) in plan.partial and names[heir] not in plan.partial | policy.subset.keys():
            yield (
                f"{policy.place(names[heir])}: {names[heir]} inherits from {names[parent]}, which the subset "
                f"cuts, but would cross whole. Give it a reference or an entry; '{WHOLE}' lets it cross."
            )


def _severed_problems(subset: Subset) -> Iterator[str]:
    for link in subset.plan.severed:
        yield (
            f"{subset.policy.place(link.child)}: {link.child} descends from a picked table only through "
            f"{link.parent}, which is skipped, so it would cross whole. Skip it too, or give it an entry."
        )


def _condition_problems(subset: Subset, readable: Collection[str], every_row: bool) -> Iterator[str]:
    for name, pick in subset.plan.picks.items():
        if pick.where is None or name not in readable:
            continue
        place, table = subset.policy.place(name, "where", section="subset"), subset.plan.tables[name]
        rows = list(map(named_rows, pieces(table)))
        if problem := condition_problem(subset.connection, pick.where, rows, every_row):
            yield f"{place}: the condition on {name} {problem}"


def _reference_problems(
    subset: Subset, links: Mapping[Link, str], readable: Collection[str]
) -> Iterator[str]:
    tables, rules = subset.plan.tables, subset.policy.synced
    for link, place in links.items():
        if link.child not in readable or link.parent not in readable:
            continue
        child, parent = tables[link.child], tables[link.parent]
        start = f"{place}: {link} refers to {spell_end(link.parent, link.parent_columns)}"
        join = subset.search.join(link, (pieces(child)[0], TRUE), (pieces(parent)[0], TRUE), "child")
        ends = [(child.column(ours), parent.column(theirs)) for (_, ours), (_, theirs) in link.pairs]
        types = " and ".join(", ".join(column.type for column in end) for end in zip(*ends, strict=True))
        masks = {
            rule.mask for c, p in ends if is_spelt_as_text(c, p) and (rule := rules[link.child].get(c.name))
        }
        if failure(subset.connection, sql.SQL("{} LIMIT 0").format(join)):
            yield f"{start}, but their types ({types}) cannot be compared. Name the right columns."
        elif link.type_column and any(
            _stays_at_times(subset.policy, *end) for pair in link.pairs for end in pair
        ):
            yield f"{start}, but 'unless' would spare one end and not the other. Mask it in every row."
        elif masks.difference(ALIKE_IN_ANY_TYPE):
            yield (
                f"{start}, but a mask treats their types ({types}) differently. "
                "Use 'keep' for both if neither is personal, or else remove the reference."
            )


def _stays_at_times(policy: Policy, table: str, column: str) -> bool:
    rule = policy.synced[table].get(column)
    return bool(rule and rule.mask not in ALIKE_IN_ANY_TYPE and policy.condition(table, column))
