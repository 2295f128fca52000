"""A round's outcome, as `gate sync` and `gate copy` print it."""

from collections.abc import Mapping, Sequence

from gate_bus.cli import options
from gate_bus.sync.consumer.sync import Moved, Outcome

FATES = {
    "displaced": "deleted, because the source took a key or unique value, or its schema no longer takes them",
    "orphaned": "deleted with their parent",
    "detached": "now NULL where they referred to a parent that has gone",
}


def show(
    outcome: Outcome,
    as_json: bool,
    only_news: bool,
    facts: Mapping[str, object] | None = None,
    more: Sequence[str] = (),
) -> None:
    """`facts` are added to the JSON, and `more` lines to the text."""
    moved = {name: counts for name, counts in outcome.items() if any(counts) or not only_news}
    if only_news and not (moved or outcome.created or outcome.dropped or outcome.local):
        return
    rows, deleted = (sum(counts[index] for counts in moved.values()) for index in (0, 1))
    width = max(map(len, ["table", *moved]))
    lines = [f"{'table':<{width}} {'rows':>11} {'deleted':>9}"]
    for name, counts in [*moved.items(), ("total", Moved(rows, deleted, False))]:
        lines.append(f"{name:<{width}} {counts.rows:>11,} {counts.deleted:>9,}{'  whole' * counts.reloaded}")
    if outcome.created or outcome.dropped:
        lines.append(f"schema: {outcome.created:,} definitions made, {outcome.dropped:,} dropped")
    for name, fates in outcome.local.items():
        lines += [f"local rows of {name}: {count:,} {FATES[fate]}" for fate, count in fates.items()]
    report = {
        "rows": rows,
        "deleted": deleted,
        "tables": {name: counts._asdict() for name, counts in moved.items()},
        "schema": {"created": outcome.created, "dropped": outcome.dropped},
        "local": outcome.local,
    }
    options.show({**report, **(facts or {})}, [*lines, *more], as_json)
