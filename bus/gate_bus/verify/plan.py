"""What the audit makes of the source's catalog and the policy: which values to look for, and where."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from gate.detect.names import Category, about_people, classify, is_role
from gate.errors import ConfigError
from gate.mask.policy import Policy, Rule
from gate.mask.schema import Column, Table
from gate_bus.postgres.catalog import Catalog, denials, read_catalog
from gate_bus.postgres.connection import Connection, one
from gate_bus.verify.raw_rows import SQL
from gate_bus.verify.spellings import Form

SEARCHED = ("text", "integer", "decimal", "uuid", "inet", "macaddr", "bytea")
PLACES = ("city", "state", "country")
# Many people share these, so finding one in some text says nothing about anyone.
SHARED = (
    *PLACES,
    *("employer", "company", "job_title", "gender", "salutation", "nationality", "birthplace", "initials"),
    *("dob", "death_date", "date", "number"),
)
# Their results look real, and may be some other row's real value.
LOOKALIKES = ("fpe", "phone", "shift", "noise", "password", "template")
WIPES = ("null", "constant", "redact")

_FORMS = {
    **dict.fromkeys(("first_name", "middle_name", "last_name"), Form.NAME_WORD),
    **dict.fromkeys(("full_name", "next_of_kin", "emergency_contact"), Form.FULL_NAME),
    "street": Form.STREET,
    "username": Form.LOGIN,
}
_FAKE_TYPES = {"email": "email", "phone": "phone", "postcode": "address"}
_MASK_TYPES = {
    "partial_name": Form.FULL_NAME,
    "partial_email": "email",
    "phone": "phone",
    "password": "password",
}
_WORDY_FAKES = ("first_name", "last_name", "full_name", "street", "city", "username", "email")
_HISTORY = re.compile(r"(?i)audit|histor|log|version|revision|change|event|trail")
_REFERENCE = re.compile(r"(?:^|_)(?:id|pk|uuid)$|[a-z]Id$")


@dataclass(frozen=True)
class Watch:
    """One column of the source."""

    column: Column
    rule: Rule | None  # none if its table is skipped
    kind: str | None  # what its mask or its name says that it holds
    tag: str | None  # as what its values are looked for, if they are
    condition: str | None  # true of the rows in which it stays as it is

    @property
    def is_kept(self) -> bool:
        return self.rule is not None and self.rule.mask == "keep"

    @property
    def is_kept_against_its_name(self) -> bool:
        """Its name says that it is personal, and the policy neither masks it nor calls it public."""
        is_personal = self.kind not in (None, *PLACES) and self.column.family != "bool"
        return self.is_kept and is_personal and not (self.rule and self.rule.public)

    @property
    def named_form(self) -> Form | None:
        """What it holds by its mask or its name, if that is a name, a street or a login."""
        return _FORMS.get(self.kind or "")

    @property
    def may_hold_documents(self) -> bool:
        if self.rule and self.rule.public:
            return False
        is_text = self.column.family == "text" and not self.column.array
        return self.column.family == "json" or (is_text and (self.kind is None or self.tag is None))

    @property
    def has_plain_stand_ins(self) -> bool:
        """Whether its results are known by their shape, so that the source's cells are seldom needed."""
        if not self.rule or self.rule.pattern:
            return False
        is_wordy = self.rule.mask == "token" or (self.rule.mask == "fake" and self.rule.kind in _WORDY_FAKES)
        return self.rule.mask in WIPES or (
            is_wordy and self.column.family == "text" and not self.column.array
        )


@dataclass(frozen=True)
class TablePlan:
    table: Table
    key: tuple[str, ...]  # empty unless it crosses unmasked
    watches: Mapping[str, Watch]

    @property
    def is_skipped(self) -> bool:
        return all(watch.rule is None for watch in self.watches.values())

    @property
    def name_pairs(self) -> list[tuple[Watch, Watch]]:
        """The columns that together hold a person's name, unless both are kept."""
        texts = [w for w in self.watches.values() if w.column.family == "text" and not w.column.array]
        givens, surnames, fulls = (
            [watch for watch in texts if watch.kind == kind]
            for kind in ("first_name", "last_name", "full_name")
        )
        givens = givens or fulls[:1]  # name and surname
        pairs = list(zip(givens, surnames, strict=False))
        if len(givens) > 1 or len(surnames) > 1:
            pairs = list(product(givens, surnames))
            pairs = [pair for pair in pairs if _owner(pair[0]) == _owner(pair[1])] or pairs
        return [pair for pair in pairs if not all(watch.is_kept for watch in pair)]


@dataclass(frozen=True)
class Plan:
    tables: Mapping[str, TablePlan]
    closed: tuple[str, ...]  # skipped tables that the role cannot read whole
    kept_definitions: frozenset[str]
    sql_words: frozenset[str]  # which definitions are made of. Somebody signs in as `btree`.

    def watch(self, entity: str, column: str) -> Watch | None:
        return self.tables[entity].watches.get(column) if entity in self.tables else None

    def may_copy_lookalikes(self, entity: str, column: str) -> bool:
        """Of a column that has no rule: one that the target generates, or one of a view."""
        plan = self.tables.get(entity)
        if plan and any(each.generated and each.name == column for each in plan.table.columns):
            return not self.lookalike_keys.isdisjoint(plan.watches)
        return column in self.lookalike_keys

    def watches(self) -> Iterator[tuple[str, Watch]]:
        for label, table in self.tables.items():
            yield from ((f"{label}.{name}", watch) for name, watch in table.watches.items())

    @property
    def places(self) -> set[str]:
        """All that a report may name."""
        return {*dict(self.watches()), *self.closed, *self.kept_definitions}

    @cached_property
    def own_names(self) -> frozenset[str]:
        """The letters of the names of tables and columns, which gate's own messages are full of."""
        names = (name for label, table in self.tables.items() for name in (label, *table.watches))
        return frozenset(re.sub(r"[\W_]", "", name.lower()) for name in names)

    @cached_property
    def lookalike_keys(self) -> frozenset[str]:
        """A row that is copied into JSON has real-looking stand-ins under these keys."""
        return frozenset(w.column.name for _, w in self.watches() if w.rule and w.rule.mask in LOOKALIKES)

    @cached_property
    def has_lookalike_emails(self) -> bool:
        """If so, they also stand for their owners in scrubbed text."""
        rules = (watch.rule for _, watch in self.watches() if watch.rule and watch.tag == "email")
        return any(rule.mask in LOOKALIKES or rule.pattern for rule in rules)

    @cached_property
    def has_rows_that_stay(self) -> bool:
        return any(watch.condition for _, watch in self.watches())


def make_plan(connection: Connection, policy: Policy) -> Plan:
    catalog = read_catalog(connection)
    problems = list(_mismatches(catalog, policy))
    closed = {table.label: why for table, why in denials(connection, catalog.values(), "SELECT")}
    problems += [f"source: {name} {why}" for name, why in closed.items() if name in policy.synced]
    if problems:
        raise ConfigError(*problems)
    tables = {name: _table_plan(table, policy) for name, table in catalog.items() if name not in closed}
    kept = frozenset(name for name, verdict in policy.definitions.items() if verdict == "keep")
    return Plan(tables, tuple(sorted(closed)), kept, frozenset(one(connection, SQL["sql_words"])))


def tag_for(rule: Rule | None, category: Category | None) -> str | None:
    """As what to look for the values under a rule, or a name, that says what they are."""
    if rule and rule.kind in (*_FORMS, *_FAKE_TYPES):
        return _FORMS.get(rule.kind) or _FAKE_TYPES[rule.kind]
    if category:
        return _FORMS.get(category.kind) or (category.type if category.type != "cell" else Form.MASKED)
    return _MASK_TYPES.get(rule.mask) if rule else None


def kind_for(rule: Rule | None, category: Category | None) -> str | None:
    return rule.kind if rule and rule.mask == "fake" else category.kind if category else None


def _mismatches(catalog: Catalog, policy: Policy) -> Iterator[str]:
    if policy.new_columns == "hide" and policy.synced.keys() & catalog.keys():
        return  # such a policy stays in use after a migration has dropped or renamed something
    for name, rules in policy.synced.items():
        columns = {column.name for column in catalog[name].columns} if name in catalog else set()
        for what in [f"{name}.{column}" for column in rules if column not in columns] if columns else [name]:
            yield f"{policy.place(name)}: the source has no {what}. Is this its policy?"


def _table_plan(table: Table, policy: Policy) -> TablePlan:
    rules = policy.tables.get(table.label) or {}
    references = {name for key in table.foreign_keys for name in key.columns}
    of_people = about_people(column.name for column in table.columns)
    watches = {}
    for column in table.stored:
        rule = rules.get(column.name)
        category = classify(column.name, table.name)
        if not category and of_people and (not rule or rule.hides):
            category = classify(column.name, "address" if column.name.lower() in PLACES else "person")
        kind = kind_for(rule, category)
        is_sought = column.family in SEARCHED and kind not in SHARED and not (rule and rule.mask == "keep")
        is_sought &= rule is not None or column.name not in references or column.family == "text"
        tag = (tag_for(rule, category) or _unnamed_tag(table, column, rule)) if is_sought else None
        # A reference stays when what it refers to stays, whatever its own row is.
        condition = None if column.name in references else policy.condition(table.label, column.name)
        watches[column.name] = Watch(column, rule, kind, tag, condition)
    is_plain = all(watches[name].is_kept for name in table.key)
    return TablePlan(table, table.key if is_plain else (), watches)


def _unnamed_tag(table: Table, column: Column, rule: Rule | None) -> str | None:
    if not rule or not rule.hides:
        return Form.UNSURE if column.family == "text" and is_role(column.name) else None
    if rule.mask not in WIPES:
        return None if rule.mask in ("shift", "noise") else Form.MASKED
    # These are wiped because they may copy any column. Mostly they copy titles and ids, which are kept.
    is_copy = _HISTORY.search(table.name) or _REFERENCE.search(column.name)
    return Form.UNSURE if is_copy else Form.BLANKED


def _owner(watch: Watch) -> str:
    """`billing`, of billing_first_name."""
    return re.sub(r"first|given|fore|last|family|sur|[fl]?name|_", "", watch.column.name.lower())
