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
from gate_bus.sync.producer.schema.dump import dump
from gate_bus.sync.producer.schema.offer import SchemaOffer
from gate_bus.sync.producer.source import CheckedSource, open_source
from gate_bus.sync.producer.subset.explain import Share, shares
from gate_bus.sync.producer.subset.search import TRUE
from gate_bus.verify import Report, verify_bodies
from gate_bus.verify.report import DEFINITION

Cells = dict[str, Values]  # by column


class Sample(NamedTuple):
    """A table's first rows."""

    rules: dict[str, Rule]
    masked: Cells
    raw: Cells | None


class Leak(NamedTuple):
    place: str
    types: Counter[str]
    line: str  # of the policy
    table: str = ""  # these two are empty unless it is in a column's cells
    column: str = ""
    rule: Rule | None = None  # that would mend the column
    definition: str = ""  # its name, if it is in one of the schema's


class Preview(NamedTuple):
    samples: dict[str, Sample]
    rows: dict[str, int]  # that would cross, by table
    shares: dict[str, Share]  # empty without a subset
    leaks: list[Leak]
    warnings: list[str]  # that a sync would print
    report: Report


def preview(
    url: str, policy: Policy, key: Key | None, names: Sequence[str], rows: int, with_raw: bool
) -> Preview:
    """Audits every row of the named tables, or else all that would cross. `rows` of each are its sample."""
    with open_source(url, policy, key) as source:
        tables = [_table(source, name) for name in dict.fromkeys(names) or sorted(source.tables)]
        source.try_masks([table.label for table in tables])
        with_schema = policy.sends_schema and not names
        schema = SchemaOffer(source, dump(url, source.snapshot, source.tables)) if with_schema else None
        counts: dict[str, int] = {}

        def bodies() -> Iterator[str]:
            yield from (reply.body() for reply in schema.pages()) if schema else ()
            for table in tables:
                counts[table.label] = 0
                for page in source.rows(table).pages():
                    counts[table.label] += len(page.rows)
                    yield page.body()

        report = verify_bodies(bodies, source=url, policy=policy)
        return Preview(
            {table.label: _sample(source, table, rows, with_raw) for table in tables},
            counts,
            shares(source.subset),
            list(_leaks(report, source)),
            source.warnings + (schema.warnings if schema else []),
            report,
        )


def _table(source: CheckedSource, name: str) -> Table:
    if name not in source.tables:
        why = "The policy skips it." if name in source.policy.tables else suggestion(name, source.tables)
        raise GateError(f"table '{name}' would not cross. {why}")
    return source.tables[name]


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


def _leaks(report: Report, source: CheckedSource) -> Iterator[Leak]:
    policy = source.policy
    columns = {f"{label}.{c.name}": (label, c) for label, t in source.tables.items() for c in t.stored}
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for finding in report.findings:
        types[finding.place][finding.type] += finding.count
    for place, found in sorted(types.items()):
        if place in columns:
            table, column = columns[place]
            paths = report.json_paths.get(place, ())
            rule = mend(column, source.rules[table][column.name], found, paths, report.kept.get(place))
            yield Leak(place, found, policy.place(table, column.name), table, column.name, rule)
        elif place.startswith(DEFINITION):
            yield Leak(place, found, policy.place(), definition=place.removeprefix(DEFINITION))
        else:
            yield Leak("the name of a table or a column", found, policy.place())
