"""A first policy for any database: for each column, the best mask that is known to load."""

from collections.abc import Mapping

from gate.errors import GateError
from gate.mask import token
from gate.mask.key import Key
from gate.mask.policy import Rule
from gate.mask.rules import misfits
from gate.mask.schema import Column, ColumnId, Table, links, merge_groups
from gate.mask.table import TableMask
from gate_bus.draft.candidates import Choice, Style, candidates
from gate_bus.draft.survey import Guess, survey
from gate_bus.postgres.catalog import Catalog, denials, read_catalog, readable_tables
from gate_bus.postgres.connection import Connection, connect
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.producer import trial
from gate_sql import queries

# Wherever these stand they are the same person's, so all columns of a kind share a mask and still join.
JOINABLE = ("email", "phone", "ssn", "credit_card", "iban")
NOTHING_FITS = "no mask was found that loads here; choose one by hand"
TRIAL_KEY = Key("only for trying out masks")


Draft = dict[str, dict[str, Choice] | str]  # by table: its columns, or why it is skipped


def draft(url: str, style: Style) -> Draft:
    with database_errors("source", GateError), connect(url, "source") as connection:
        # Some rows are enough for a draft. It is the check that refuses a table with hidden rows.
        connection.execute("BEGIN READ ONLY; SET LOCAL row_security = on")
        catalog = read_catalog(connection)
        if not catalog:
            raise GateError("the source has no tables. Check the database's name in --source.")
        closed = [catalog[name] for name in catalog.keys() - readable_tables(connection)]
        skipped = {table.label: reason for table, reason in denials(connection, closed, "SELECT")}
        skipped |= {name: "has no columns" for name, table in catalog.items() if not table.stored}
        tables = {name: table for name, table in catalog.items() if name not in skipped}
        options = _options(connection, tables, survey(connection, tables.values()), style)
        _drop_failing(connection, tables, options)
    return {
        name: skipped.get(name) or {column.name: options[name, column.name][0] for column in table.stored}
        for name, table in sorted(catalog.items())
    }


def _options(
    connection: Connection, tables: Catalog, guesses: Mapping[ColumnId, Guess], style: Style
) -> dict[ColumnId, list[Choice]]:
    """Choices for each column, best first. Columns that must agree share one list."""
    columns = {(name, column.name): column for name, table in tables.items() for column in table.stored}
    pairs = [pair for pair in links(tables.values()) if pair[0] in columns and pair[1] in columns]
    first_of: dict[str, ColumnId] = {}
    for place, guess in guesses.items():
        if guess.copy_of:
            pairs.append((place, guess.copy_of))
        elif guess.kind in JOINABLE and columns[place].family == "text":
            pairs.append((place, first_of.setdefault(guess.kind, place)))
    groups = merge_groups(pairs)
    options: dict[ColumnId, list[Choice]] = {}
    for place, column in columns.items():
        if place not in options:
            group = sorted(groups.get(place, {place}))
            members = [columns[member] for member in group]
            lead = next((member for member in group if member in guesses), place)
            found = guesses.get(lead)
            if found and len(group) > 1:
                found = found._replace(reason=f"{found.kind.replace('_', ' ')}, like {_others(group)}")
            checks = _checks(connection, tables[place[0]], column)
            choices = [_sized(choice, members) for choice in candidates(column, found, style, checks)]
            fitting = [c for c in choices if not any(any(misfits(c.rule, member)) for member in members)]
            fitting.append(Choice(choices[0].rule, NOTHING_FITS, review=True))
            options |= dict.fromkeys(group, fitting)
    return options


def _checks(connection: Connection, table: Table, column: Column) -> list[str]:
    """The text of the CHECKs on this column alone, and on its domain."""
    texts = [check.expression for check in table.checks if check.columns == (column.name,)]
    if "." in column.type:
        texts += [text for (text,) in connection.execute(queries("source")["domain_checks"], [column.type])]
    return texts


def _sized(choice: Choice, members: list[Column]) -> Choice:
    """Tokens are cut to fit their column, so columns that must agree all take the narrowest."""
    lengths = {min(member.length or token.EMAIL_LENGTH, token.EMAIL_LENGTH) for member in members}
    if choice.rule.mask == "token" and len(lengths) > 1:
        return choice._replace(rule=Rule(mask="token", length=max(min(lengths), 2)))
    return choice


def _drop_failing(connection: Connection, tables: Catalog, options: dict[ColumnId, list[Choice]]) -> None:
    pending = list(tables.values())
    while pending:
        table = pending.pop()
        rules = {column.name: options[table.label, column.name][0].rule for column in table.stored}
        if any(any(misfits(rules[column.name], column)) for column in table.stored):
            continue
        failed = (
            name for name, _ in trial.failures(connection, table, rules, TableMask(table, rules, TRIAL_KEY))
        )
        if choices := next((c for name in list(failed) if len(c := options[table.label, name]) > 1), None):
            del choices[0]
            pending += _sharing(choices, tables, options)


def _sharing(choices: list[Choice], tables: Catalog, options: Mapping[ColumnId, list[Choice]]) -> list[Table]:
    return [tables[name] for name in {name for (name, _), theirs in options.items() if theirs is choices}]


def _others(group: list[ColumnId]) -> str:
    return ", ".join(".".join(place) for place in group[:3]) + (" and more" if group[3:] else "")
