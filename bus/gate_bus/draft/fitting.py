"""Masks that would not load give way to the next in their list, until every table's rows pass their trial."""

from collections.abc import Mapping, Sequence
from itertools import islice, product

from gate.mask.context import Context
from gate.mask.key import Key
from gate.mask.policy import Rule
from gate.mask.row_rules import row_misfits
from gate.mask.rules import misfits
from gate.mask.schema import Table
from gate.mask.table import TableMask
from gate_bus.draft.candidates import Choice
from gate_bus.draft.options import Options
from gate_bus.postgres.catalog import Catalog
from gate_bus.sync.producer.check import reach_problems
from gate_bus.sync.producer.parents import Parents
from gate_bus.sync.producer.trial import Failure, Trial

MOST_TRIES = 200  # combinations of masks for one constraint
MOST_COMBINATIONS = 100_000  # that are put in order


def fit(tables: Catalog, trials: Mapping[str, Trial], options: Options, key: Key) -> None:
    """Afterwards each list in `options` begins with its column's rule. Only tables in `trials` are tried."""
    pending = dict.fromkeys(trials)
    while pending:
        table = tables[pending.popitem()[0]]
        rules = _rules(table, options)
        failures = _unsound(table, rules)
        if not failures and not any(reach_problems(tables, table, rules)):
            mask = _mask(tables, table, rules, key)
            failures = trials[table.label].failures(rules, mask, every_row=True)
        for failure in failures:
            lists = {
                id(choices): choices
                for name in failure.columns
                if (choices := options[table.label, name])[1:]
            }
            if lists:
                steps = _way_out(
                    tables, table, trials[table.label], failure, list(lists.values()), options, key
                )
                for choices, step in zip(lists.values(), steps, strict=True):
                    del choices[:step]
                sharing = (name for (name, _), choices in options.items() if id(choices) in lists)
                pending |= dict.fromkeys(name for name in sharing if name in trials)
                break


def _way_out(
    tables: Catalog,
    table: Table,
    trial: Trial,
    failure: Failure,
    lists: Sequence[list[Choice]],
    options: Options,
    key: Key,
) -> Sequence[int]:
    """How far to go down each list. Under a constraint on several columns, as few steps in all as will do."""
    if not failure.demand or len(lists) == 1:
        return [1] * len(lists)
    combinations = islice(product(*(range(len(choices) - 1) for choices in lists)), MOST_COMBINATIONS)
    for steps in sorted(combinations, key=sum)[1:MOST_TRIES]:
        rules = _rules(
            table, options, {id(choices): step for choices, step in zip(lists, steps, strict=True)}
        )
        if not _unsound(table, rules) and trial.passes(
            failure.demand, rules, _mask(tables, table, rules, key)
        ):
            return steps
    return [len(choices) - 1 for choices in lists]


def _unsound(table: Table, rules: Mapping[str, Rule]) -> list[Failure]:
    """Rules that do not go with the others of their table."""
    return [
        Failure((column.name,), why)
        for column in table.stored
        for why in list(misfits(rules[column.name], column))
        or row_misfits(rules[column.name], column, table, rules)
    ]


def _mask(tables: Catalog, table: Table, rules: Mapping[str, Rule], key: Key) -> TableMask:
    return TableMask(table, rules, key, context=Context(Parents(tables, table, rules).expressions()))


def _rules(table: Table, options: Options, steps: Mapping[int, int] = {}) -> dict[str, Rule]:
    lists = {column.name: options[table.label, column.name] for column in table.stored}
    return {name: choices[steps.get(id(choices), 0)].rule for name, choices in lists.items()}
