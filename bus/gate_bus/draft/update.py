"""A policy brought in step with its source's tables and columns. The rest of the file stays as it was."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import yaml

from gate.errors import ConfigError, GateError
from gate.files import write_atomic
from gate.mask.key import Key
from gate.mask.policy import Policy, Rule
from gate.yaml_file import YamlFile
from gate_bus.draft import renames
from gate_bus.draft.candidates import Choice, Style
from gate_bus.draft.draft import Choices, draft_rest, open_catalog
from gate_bus.draft.draft_text import table_lines
from gate_bus.draft.options import Given
from gate_bus.draft.renames import Heir
from gate_bus.draft.review import Review, review
from gate_bus.draft.splice import Edits, Entry, Keys, edited
from gate_bus.postgres.catalog import Catalog
from gate_bus.sync.producer import check
from gate_bus.sync.producer.subset.check import entry_problems
from gate_bus.sync.producer.subset.links import References

Tables = dict[str, dict[str, Rule] | None]

SAME_DATABASE = 3  # a source that has none of this many tables is taken for the wrong one


@dataclass
class Update:
    """Tables are named as in the policy, and columns as `table.column`."""

    review: Review
    added: dict[str, str] = field(default_factory=dict)  # with the mask, or "skip"
    renamed: dict[str, str] = field(default_factory=dict)  # old name: new name
    retired: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what is left for a person to mend


def update(url: str, path: str, style: Style = "keyed", key: Key | None = None) -> Update:
    file = YamlFile.read(path)
    policy, text = Policy.parse(file), _text(path)
    with open_catalog(url) as (connection, catalog):
        lost = {name: rules for name, rules in policy.synced.items() if name not in catalog}
        formers = renames.renamed_tables(lost, {n: t for n, t in catalog.items() if n not in policy.tables})
        if len(policy.tables) >= SAME_DATABASE and policy.tables.keys().isdisjoint(catalog):
            raise GateError(
                f"{path}: the source has none of its tables. Check --source, or draft a new policy."
            )
        given = _given(policy, catalog, formers)
        places = [
            (name, c.name) for name, t in catalog.items() if name not in given.skipped for c in t.stored
        ]
        is_covered = policy.tables.keys() >= catalog.keys() and given.rules.keys() >= set(places)
        linked = References(policy, catalog).linked_catalog()
        drafted = {} if is_covered else draft_rest(connection, linked, given, style, key).tables

    plan = _Plan(policy, catalog, formers, given, drafted)
    if plan.edits.renamed or plan.edits.retired or plan.edits.added:
        new_text, policy = _proven(file, text, plan)
        if _text(path) != text:
            raise GateError(f"{path}: was changed while the source was being read. Run the command again.")
        write_atomic(path, new_text)
    plan.report.problems = _problems(policy, catalog)
    return plan.report


def _problems(policy: Policy, catalog: Catalog) -> list[str]:
    """A subset's entry or a reference is never retired for its owner: more rows could then cross."""
    references = References(policy, catalog)
    return [
        *check.problems(policy, references.linked_catalog(), has_key=True, more_links=references.pairs),
        *entry_problems(policy, catalog, has_key=True),
        *references.problems,
    ]


def _given(policy: Policy, catalog: Catalog, formers: Mapping[str, str]) -> Given:
    synced = policy.synced
    columns = {(name, column.name) for name, table in catalog.items() for column in table.stored}
    listed = {(name, column): rule for name, rules in synced.items() for column, rule in rules.items()}
    # A column may also have moved to another table.
    moved = {
        place[1]: Heir(place, rule, False)
        for place, rule in listed.items()
        if place not in columns and rule.hides
    }
    heirs = {place: moved[place[1]] for place in columns - listed.keys() if place[1] in moved}
    for name, table in catalog.items():
        if (former := formers.get(name, name)) in synced:
            found = renames.heirs(former, synced[former], table)
            heirs |= {(name, column): heir for column, heir in found.items()}

    skipped = {name: "is skipped" for name, rules in policy.tables.items() if rules is None}
    gone = sorted(skipped.keys() - catalog.keys())
    known = {name: table for name, table in catalog.items() if name in policy.tables}
    new = {name: table for name, table in catalog.items() if name not in known}
    why = f"may be {' or '.join(gone)}, which was skipped. If it is not, remove this line and update again"
    skipped |= dict.fromkeys(renames.maybe_skipped_before(new, known, len(gone)), why)
    staying = {place: rule for place, rule in listed.items() if place in columns and place not in heirs}
    return Given(staying, heirs, skipped)


class _Plan:
    """The edits to the file, the tables that it should then hold, and what to tell its owner."""

    def __init__(
        self, policy: Policy, catalog: Catalog, formers: Mapping[str, str], given: Given, drafted: Choices
    ) -> None:
        self._given = given
        self._renamed: dict[Keys, str] = {}
        self._retired: set[Keys] = set()
        self._added: dict[Keys, list[Entry]] = defaultdict(list)
        self.edits = Edits(self._renamed, self._retired, self._added)
        self.tables: Tables = {name: rules for name, rules in policy.tables.items() if name in catalog}
        self._new = {name: new for name, choices in drafted.items() if (new := self._unruled(name, choices))}
        self.report = Update(review=review(self._new, sum(len(table.stored) for table in catalog.values())))

        formers = {
            name: old
            for name, old in formers.items()
            if isinstance(self._new.get(name), dict) and renames.is_alike(policy.synced[old], catalog[name])
        }
        for name in sorted(policy.tables.keys() - catalog.keys() - set(formers.values())):
            self._retire(name)
        for name in sorted(catalog):
            former = formers.get(name, name)
            if former not in policy.tables:
                self._add_table(name)
            elif (rules := policy.tables[former]) is not None:
                generated = {column.name for column in catalog[name].columns if column.generated}
                self._edit_table(former, name, rules, generated)
        # A condition that lets rows through is not carried over to a table on a guess.
        self.unless = {name: condition for name, condition in policy.unless.items() if name in catalog}
        if self.unless != policy.unless:
            stale = sorted(policy.unless.keys() - self.unless.keys())
            self._retired.update([("unless", name) for name in stale] if self.unless else [("unless",)])
            self.report.retired += [f"unless: {name}" for name in stale]

    def _unruled(self, table: str, choices: str | dict[str, Choice]) -> str | dict[str, Choice]:
        if isinstance(choices, str):
            return "" if table in self.tables else choices
        return {name: choice for name, choice in choices.items() if (table, name) not in self._given.rules}

    def _add_table(self, name: str) -> None:
        choices = self._new[name]
        self._added["tables",].append(table_lines(self._new, name, self.report.review))
        if isinstance(choices, str):
            self.tables[name], self.report.added[name] = None, "skip"
        else:
            self.tables[name] = {column: choice.rule for column, choice in choices.items()}
            self.report.added |= {f"{name}.{column}": choice.rule.mask for column, choice in choices.items()}

    def _edit_table(self, former: str, name: str, rules: Mapping[str, Rule], generated: set[str]) -> None:
        if former != name:
            self._renamed["tables", former] = self.report.renamed[former] = name
        now = {
            column: rule
            for column, rule in rules.items()
            if (name, column) in self._given.rules or (column in generated and rule.mask == "keep")
        }
        obsolete = dict.fromkeys(column for column in rules if column not in now)
        if isinstance(choices := self._new.get(name), dict):
            lines = table_lines(self._new, name, self.report.review)[1:]
            for (column, choice), line in zip(choices.items(), lines, strict=True):
                now[column] = choice.rule
                heir = self._given.heirs.get((name, column))
                if (
                    heir
                    and heir.is_sure
                    and heir.former[1] in obsolete
                    and rules[heir.former[1]] == choice.rule
                ):
                    del obsolete[was := heir.former[1]]
                    if was != column:
                        self._renamed["tables", former, was] = column
                        self.report.renamed[f"{former}.{was}"] = f"{name}.{column}"
                else:
                    self._added["tables", former].append([line])
                    self.report.added[f"{name}.{column}"] = choice.rule.mask
        if now:  # a table that can no longer be read keeps its rules, and the check says what to do
            self.tables[name] = now
            for column in obsolete:
                self._retire(former, column)

    def _retire(self, *keys: str) -> None:
        self._retired.add(("tables", *keys))
        self.report.retired.append(".".join(keys))


def _proven(old: YamlFile, text: str, plan: _Plan) -> tuple[str, Policy]:
    """The edited text, once it is known to hold the planned rules and every other key as it was."""
    try:
        new_text = edited(text, plan.edits)
        new = YamlFile(old.path, new_text.encode())
        policy = Policy.parse(new)
        if (policy.tables, policy.unless, _other_keys(new)) == (plan.tables, plan.unless, _other_keys(old)):
            return new_text, policy
    except (ConfigError, yaml.YAMLError):
        pass
    raise GateError(
        f"{old.path}: its layout cannot be edited safely, so it is unchanged. "
        "'gate policy check' lists what to change by hand."
    )


def _other_keys(file: YamlFile) -> object:
    assert isinstance(file.data, dict)
    return {key: value for key, value in file.data.items() if key not in ("tables", "unless")}


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", newline="") as file:
            return file.read()
    except UnicodeError:
        raise GateError(f"{path}: is not UTF-8 text, so it cannot be edited. Save it as UTF-8.") from None
