"""What a policy would let cross, audited without sending any of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from psycopg import sql

from gate.errors import GateError
from gate.mask import copytext
from gate.mask.copytext import Values
from gate.mask.key import Key
from gate.mask.policy import Policy, Rule
from gate.mask.schema import Table
from gate.yaml_file import suggestion
from gate_bus.draft.mend import mend
from gate_bus.postgres.catalog import column_list, passing_locks
from gate_bus.postgres.copy_out import copy_out
from gate_bus.sync.producer.source import CheckedSource, open_source
from gate_bus.sync.producer.subset.search import TRUE
from gate_bus.verify import Report, verify_bodies

Cells = dict[str, Values]  # by column


class Sample(NamedTuple):
    """A table's first rows."""

    rules: dict[str, Rule]
    masked: Cells
    raw: Cells | None


class Leak(NamedTuple):
    table: str
    column: str  # empty if it is in a name, not in a cell
    line: str  # of the policy
    types: Counter[str]
    rule: Rule | None  # that would mend it


class Preview(NamedTuple):
    samples: dict[str, Sample]
    rows: dict[str, int]  # that would cross, by table
    leaks: list[Leak]
    report: Report


def preview(
    url: str, policy: Policy, key: Key | None, names: Sequence[str], rows: int, with_raw: bool
) -> Preview:
    """Every row of the named tables, or of all, is audited. `rows` of each are kept as its sample."""
    for name in names:
        if name not in policy.synced:
            why = "The policy skips it." if name in policy.tables else suggestion(name, policy.synced)
            raise GateError(f"table '{name}' would not cross. {why}")
    with open_source(url, policy, key) as source:
        tables = [source.tables[name] for name in dict.fromkeys(names) or sorted(source.tables)]
        source.try_masks([table.label for table in tables])
        counts = {table.label: 0 for table in tables}

        def bodies() -> Iterator[str]:
            for table in tables:
                counts[table.label] = 0
                for page in source.rows(table).pages():
                    counts[table.label] += len(page.rows)
                    yield page.model_dump_json()

        report = verify_bodies(bodies, source=url, policy=policy)
        samples = {table.label: _sample(source, table, rows, with_raw) for table in tables}
    return Preview(samples, counts, list(_leaks(report, tables, policy)), report)


def _sample(source: CheckedSource, table: Table, rows: int, with_raw: bool) -> Sample:
    names = [column.name for column in table.stored]
    masked = "".join(page.text for page in source.rows(table).window(lambda _: TRUE, table.key, 0, rows))
    raw = _cells(names, "".join(_raw_pages(source, table, names, rows))) if with_raw else None
    return Sample(dict(source.rules[table.label]), _cells(names, masked), raw)


def _raw_pages(source: CheckedSource, table: Table, names: Sequence[str], rows: int) -> Iterator[str]:
    """The rows that `window` masks, in its order."""
    order = sql.SQL("ORDER BY {} LIMIT {}").format(column_list(table.key or ("tableoid", "ctid")), rows)
    tails = [(table, order)]
    if source.subset.involves(table):
        pieces = source.subset.window(table, lambda _: TRUE, table.key, 0, rows)
        tails = [(piece.table, sql.SQL("WHERE {} {}").format(piece.where, order)) for piece in pieces]
    for part, tail in tails:
        with passing_locks(source.connection):
            yield from copy_out(source.connection, part, names, rows, tail)


def _cells(names: Sequence[str], text: str) -> Cells:
    columns = copytext.columns(text, len(names)) if names else []
    return {name: list(copytext.decode(cells)) for name, cells in zip(names, columns, strict=True)}


def _leaks(report: Report, tables: Sequence[Table], policy: Policy) -> Iterator[Leak]:
    columns = {f"{table.label}.{c.name}": (table.label, c) for table in tables for c in table.stored}
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for finding in report.findings:
        types[finding.place][finding.type] += finding.count
    for place, found in sorted(types.items()):
        if place not in columns:
            yield Leak("the name of a table or a column", "", policy.place(), found, None)
            continue
        label, column = columns[place]
        rule = mend(column, policy.synced[label][column.name], found, report.json_paths.get(place, ()))
        yield Leak(label, column.name, policy.place(label, column.name), found, rule)
