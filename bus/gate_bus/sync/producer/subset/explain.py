"""How much of each table the subset keeps, and why. Only counts and names are told."""

from collections.abc import Iterator
from typing import NamedTuple

from psycopg import sql

from gate.mask.schema import Table
from gate.mask.subset import NEEDED, WHOLE
from gate_bus.postgres.catalog import passing_locks, pieces
from gate_bus.postgres.connection import one
from gate_bus.sync.producer.subset.choice import Cause
from gate_bus.sync.producer.subset.search import TRUE, all_of, is_unset, named_rows
from gate_bus.sync.producer.subset.subset import Subset

NEARLY_WHOLE = 0.9  # of a table's rows: with more, cutting it has gained little


class Share(NamedTuple):
    kept: int
    total: int
    why: str


def shares(subset: Subset) -> dict[str, Share]:
    """By table. It is empty if the policy has no subset."""
    return {name: _share(subset, table) for name, table in subset.plan.tables.items() if subset.policy.subset}


def _share(subset: Subset, table: Table) -> Share:
    name, plan = table.label, subset.plan
    total = _count(subset, table, TRUE)
    kept = len(subset.choice.kept.of[name]) if subset.involves(table) else total
    if not total:
        return Share(0, 0, "It is empty in the source.")
    if name not in plan.partial:
        reasons = [_why_whole(subset, name)]
    elif not kept:
        reasons = [f"Empty: {_why_empty(subset, table)}."]
    else:
        causes = +subset.choice.kept.causes[name]
        counted = ", ".join(
            f"{count:,} {_came(subset, name, cause)}" for cause, count in causes.most_common()
        )
        reasons = [f"Nearly whole: {counted}." if kept >= NEARLY_WHOLE * total else f"{counted}."]
        if kept >= NEARLY_WHOLE * total:
            reasons.append(_way_to_fewer(causes.most_common()[0][0]))
    if subset.involves(table):
        reasons += _strictness(subset, name)
    return Share(kept, total, " ".join(filter(None, reasons)))


def _why_whole(subset: Subset, name: str) -> str:
    if subset.policy.subset.get(name) == WHOLE:
        return "Whole, as its entry says."
    is_parent = any(link.parent == name and link.child in subset.plan.cut for link in subset.plan.links)
    advice = f" The entry '{NEEDED}' would keep only the rows that others need." if is_parent else ""
    return f"Whole: it descends from no picked table.{advice}"


def _why_empty(subset: Subset, table: Table) -> str:
    name, plan = table.label, subset.plan
    owners = plan.owners(name)
    links = " or ".join(dict.fromkeys(map(str, owners)))
    if name in plan.picks:
        picked = _count(subset, table, subset.condition(name))
        if not picked:
            return "no row meets its entry, and no kept row needs one"
        if owners:
            return f"{picked:,} meet its entry, but none belongs to a chosen row by {links}"
    if subset.choice.barred.of[name]:
        return "'strict' keeps out every row that it would have had"
    if not owners:
        return "no kept row needs one of its rows"
    if not _count(subset, table, sql.SQL("NOT ({})").format(all_of(map(is_unset, owners)))):
        return f"no row refers to anything by {links}. The entry '{WHOLE}' would keep them all"
    return f"no row belongs to a chosen row by {links}"


def _came(subset: Subset, name: str, cause: Cause) -> str:
    if not cause.link:
        return "picked" if name in subset.plan.picks else "about tables that are not cut"
    if cause.kind == "parent":
        return f"needed by {cause.link}"
    return f"belonging to {cause.link.parent} by {', '.join(cause.link.columns)}"


def _way_to_fewer(cause: Cause) -> str:
    if not cause.link:
        return ""
    if cause.kind == "parent":
        return f"To keep fewer, narrow {cause.link.child} with an entry, or use 'strict'."
    return f"To keep fewer, pick fewer of {cause.link.parent}, or narrow {cause.link.child} with an entry."


def _strictness(subset: Subset, name: str) -> Iterator[str]:
    for cause, count in (+subset.choice.barred.causes[name]).items():
        reason = f"{cause.link} cannot be NULL" if cause.link else "they are outside its condition"
        yield f"'strict' keeps {count:,} more out, as {reason}."
    for link, rows in subset.choice.cleared.items():
        if link.child == name and rows:
            yield f"'strict' sets {link} to NULL in {len(rows):,}."


def _count(subset: Subset, table: Table, condition: sql.Composable) -> int:
    total = 0
    for piece in pieces(table):
        query = sql.SQL("SELECT count(*) FROM {} WHERE {}").format(named_rows(piece), condition)
        with subset.errors_of(table.label), passing_locks(subset.connection):
            total += one(subset.connection, query)
    return total
