"""A first policy for any database: for each column, the best mask that is known to load."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gate.errors import GateError
from gate.mask.key import Key
from gate.mask.policy import Rule
from gate_bus.draft.built_in import sparing
from gate_bus.draft.candidates import Choice, Style
from gate_bus.draft.evidence import Doubt, Risk
from gate_bus.draft.fitting import fit
from gate_bus.draft.options import Given, options
from gate_bus.draft.survey import survey
from gate_bus.postgres.catalog import Catalog, denials, read_catalog, readable_tables
from gate_bus.postgres.connection import Connection, connect
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.producer.demands import Demands
from gate_bus.sync.producer.subset.links import Link
from gate_bus.sync.producer.trial import UNDECODABLE_TEXT, Trial, decodes, masked_tables
from gate_sql import queries

TRIAL_KEY = Key("only for trying out masks")

Choices = dict[str, dict[str, Choice] | str]  # by table: its columns, or why it is skipped


class Draft(NamedTuple):
    tables: Choices
    links: list[Link]  # likely ones, that the database does not declare


def draft(url: str, style: Style, key: Key | None = None) -> Draft:
    """With the `key` that the producer will use, the masks are tried on the very values that will cross."""
    with open_catalog(url) as (connection, catalog):
        return draft_rest(connection, catalog, Given(), style, key)


@contextmanager
def open_catalog(url: str) -> Iterator[tuple[Connection, Catalog]]:
    with database_errors("source", GateError), connect(url, "source") as connection:
        connection.execute(queries("draft")["begin"])
        catalog = read_catalog(connection)
        if not catalog:
            raise GateError("the source has no tables. Check the database's name in --source.")
        yield connection, catalog


def draft_rest(
    connection: Connection, catalog: Catalog, given: Given, style: Style, key: Key | None
) -> Draft:
    """Every table and column, those that are `given` as they are."""
    skipped = _skipped(connection, catalog, given)
    tables = {name: table for name, table in catalog.items() if name not in skipped}
    found = survey(connection, tables)
    demands = {name: Demands(connection, table) for name, table in tables.items()}
    lists = options(tables, found, demands, style, given)
    for name, table in tables.items():
        for reference in (key for key in table.foreign_keys if key.parent in skipped):
            reason = f"refers to {reference.parent}, which is skipped"
            for place in {(name, column) for column in reference.columns} & lists.keys() - given.rules.keys():
                lists[place] = [Choice(Rule(mask="null"), reason, Doubt(Risk.OVERMASKED, 1))]

    rules = {
        name: {c.name: lists[name, c.name][0].rule for c in table.stored} for name, table in tables.items()
    }
    masked = masked_tables(catalog, rules)
    open_tables = {name for name, column in lists if (name, column) not in given.rules} - found.unread
    trials = {
        name: Trial(connection, tables[name], masked, demands[name]) for name in tables if name in open_tables
    }
    fit(tables, trials, lists, key or TRIAL_KEY)
    for place in found.built_in.keys() - given.rules.keys():
        lists[place] = [sparing(lists[place][0], place[1], found.built_in[place])]
    choices: Choices = {
        name: skipped.get(name)
        or {c.name: _with_untried(lists[name, c.name][0], c.name, trials.get(name)) for c in table.stored}
        for name, table in sorted(catalog.items())
    }
    return Draft(choices, found.links)


def _skipped(connection: Connection, catalog: Catalog, given: Given) -> dict[str, str]:
    closed = [catalog[name] for name in catalog.keys() - readable_tables(connection)]
    skipped = {table.label: reason for table, reason in denials(connection, closed, "SELECT")}
    skipped |= {name: "has no columns" for name, table in catalog.items() if not table.stored}
    skipped |= given.skipped
    for name, table in catalog.items():
        if name not in skipped and not decodes(connection, table):
            skipped[name] = UNDECODABLE_TEXT
    while orphans := {
        name: f"cannot be loaded without {key.parent}, which is skipped"
        for name, table in catalog.items()
        for key in table.foreign_keys
        if name not in skipped
        and key.parent in skipped
        and any(table.column(c).not_null for c in key.columns)
    }:
        skipped |= orphans
    return skipped


def _with_untried(choice: Choice, column: str, trial: Trial | None) -> Choice:
    for demand, why in trial.untried.items() if trial else ():
        if trial and column in trial.demands.inputs(demand) and choice.rule.mask != "keep":
            reason = f"{choice.reason}; " * bool(choice.reason) + f"{demand.name} was not tried: {why}"
            return Choice(
                choice.rule, reason, max(choice.doubt or Doubt(Risk.OVERMASKED), Doubt(Risk.OVERMASKED))
            )
    return choice
