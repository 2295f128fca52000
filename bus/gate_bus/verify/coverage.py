"""What an audit checked and what it did not, in words that a reviewer can sign under."""

from collections.abc import Iterator, Mapping, Sequence

from gate_bus.verify.plan import LOOKALIKES, Plan, TablePlan, Watch
from gate_bus.verify.report import ColumnCheck, Report, counted, target_size
from gate_bus.verify.spellings import Form
from gate_bus.verify.tally import Tally

BY_ROW = "each cell was compared with the source's cell in the row with the same key"
BY_RATE = "the key is masked or absent, so it counts as a leak only if most cells are real values"
PUBLIC = "not searched: the policy marks it public"
SEARCHED = "searched for patterns and real values"
NAMED = 5  # places in one sentence


def describe(
    report: Report, plan: Plan | None, seen: Tally, closed_in_target: Sequence[str], safe: Mapping[str, str]
) -> None:
    """Fills in what does not depend on the findings. `safe` gives what may be said of each place."""
    for label, table in sorted(plan.tables.items()) if plan else ():
        for name, watch in table.watches.items():
            place, was_seen, rule = safe[f"{label}.{name}"], f"{label}.{name}" in seen.cells, watch.rule
            report.columns.append(ColumnCheck(place, _mask(watch), _how(table, watch, was_seen)))
            if rule and was_seen and (rule.public or rule.mask in LOOKALIKES):
                method = f"{rule.mask}: {BY_ROW if table.key else BY_RATE}"
                report.methods[place] = PUBLIC if rule.public else method
            if watch.kind and watch.is_kept_against_its_name:
                report.kept[place] = watch.kind.replace("_", " ")
    report.definitions = seen.definitions.total()
    report.kept_definitions = sorted(safe[name] for name in plan.kept_definitions) if plan else []
    report.checked = list(_checked(report, plan))
    lists = _left_out(plan, seen) if plan else {}
    lists["Tables of the target that the role cannot read"] = closed_in_target
    named = (f"{what}: {_some([safe[p] for p in places])}." for what, places in lists.items() if places)
    report.not_checked = [*named, *_not_checked(report, plan, seen)]


def _mask(watch: Watch) -> str:
    if not (rule := watch.rule):
        return "skip"
    notes = {"public": rule.public, "with a pattern": rule.pattern, "with paths": rule.paths}
    notes["except in some rows"] = watch.condition
    name = f"fake {rule.kind}" if rule.mask == "fake" else rule.mask
    return ", ".join([name, *(note for note, holds in notes.items() if holds)])


def _how(table: TablePlan, watch: Watch, was_seen: bool) -> str:
    rule, ways = watch.rule, []
    if rule and rule.public:
        return PUBLIC
    if not was_seen:
        ways.append("none of its cells was there to check")
    elif rule and rule.mask in LOOKALIKES:
        ways.append(BY_ROW if table.key else BY_RATE)
    elif rule and rule.hides and table.key:
        ways += [SEARCHED, "each cell is plainly a stand-in, or was compared with the source's row"]
    else:
        ways.append(SEARCHED)
    if watch.tag == Form.UNSURE:
        ways.append("the names and streets among its real values were looked for everywhere")
    elif watch.tag:
        ways.append("its real values were looked for everywhere")
    elif watch.column.family == "json":
        ways.append("the real values under its personal keys were looked for everywhere")
    return "; ".join(ways)


def _checked(report: Report, plan: Plan | None) -> Iterator[str]:
    if "bus" in report.databases:
        yield f"Every cell, key and field of {counted(report.messages, 'message')}."
    if report.definitions:
        yield f"The text of {counted(report.definitions, 'definition')} of the schema among them."
    if report.target_rows is not None:
        yield f"Every cell of {target_size(report)}."
    yield "Patterns: emails, phone numbers, cards, government ids, keys and the other detectors."
    if plan:
        has_skipped = any(table.is_skipped for table in plan.tables.values())
        yield (
            f"{report.source_values or 0:,} real values from the source's columns and JSON"
            f"{', skipped tables included' * has_skipped}: in any case, order or punctuation, "
            "and emails also as MD5, SHA-1, SHA-256 and SHA-512."
        )


def _left_out(plan: Plan, seen: Tally) -> dict[str, Sequence[str]]:
    watches = list(plan.watches())
    crossed = [(place, watch) for place, watch in watches if seen.cells[place]]
    return {
        "Values of skipped tables that the role cannot read": plan.closed,
        "Columns that the policy marks public": [p for p, w in crossed if w.rule and w.rule.public],
        "Values of kept columns with a personal name": [p for p, w in watches if w.is_kept_against_its_name],
        "Definitions that the policy keeps": sorted(plan.kept_definitions),
        "Values in rows that 'unless' spares": [p for p, w in crossed if w.condition],
        "Bytes that are not UTF-8 text": [p for p, w in crossed if w.is_kept and w.column.family == "bytea"],
    }


def _not_checked(report: Report, plan: Plan | None, seen: Tally) -> Iterator[str]:
    if not seen.rows.total():
        yield "Rows: none was there to read."
    if plan:
        yield "People who appear only in free text, and values that have since changed in the source."
    else:
        yield "Names, streets, logins and all else that has no pattern. Add --source and --policy."
    yield "Base64, compressed or encrypted data."
    if report.skipped:
        yield f"{counted(report.skipped, 'message')} that an earlier audit passed."
    if report.pruned:
        yield f"{counted(report.pruned, 'message')} pruned after an earlier audit."
    if report.target_rows is not None:
        yield "The target's schema, comments and large objects."
        if "bus" not in report.databases:
            yield "What crossed the bus. Add --bus."
    elif "bus" in report.databases:
        yield "What the target holds. Add --target."


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:NAMED]) + (f" and {len(names) - NAMED:,} more" if names[NAMED:] else "")
