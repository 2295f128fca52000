"""Where a source keeps its people, and the masks that they get there."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from gate.detect.names import Category, classify
from gate.mask.column import ColumnMask
from gate.mask.copytext import Values
from gate.mask.key import Key
from gate.mask.policy import Policy, Rule, path_steps
from gate.mask.roster.store import Role
from gate.mask.row_masks import from_template
from gate.mask.rules import MASKS, describe, misfits, needs_key
from gate.mask.schema import Column, Table
from gate.mask.template import Template

REVISION = 2  # raise it when the roster finds or writes anything differently, so that targets are reloaded
BETWEEN_PARTS = "\x1f"  # in a value that is made of two columns

_ROLES = {  # by the kind of a fake, or of a column's name
    "first_name": Role.GIVEN,
    "middle_name": Role.GIVEN,
    "last_name": Role.FAMILY,
    "full_name": Role.NAME,
    "next_of_kin": Role.NAME,
    "emergency_contact": Role.NAME,
    "street": Role.STREET,
    "username": Role.LOGIN,
    "social_profile": Role.LOGIN,
    "email": Role.EMAIL,
}
# For a value that no column's rule hides: one in a skipped table, or under a personal key in a document.
_USUAL = {
    Role.NAME: Rule(mask="fake", kind="full_name"),
    Role.GIVEN: Rule(mask="fake", kind="first_name"),
    Role.FAMILY: Rule(mask="fake", kind="last_name"),
    Role.STREET: Rule(mask="fake", kind="street"),
    Role.LOGIN: Rule(mask="token"),
    Role.EMAIL: Rule(mask="token"),
}
# A masked number in prose could not be told from a real one, so these become placeholders.
NUMBERS = ("phone", "ssn", "national_id", "tax_id", "bank_account", "credit_card")
_NO_STAND_IN = Rule(mask="null")


class Part(NamedTuple):
    rule: Rule
    column: Column

    def mask(self, values: Values, key: Key | None) -> Values:
        return values if self.rule.mask == "keep" else ColumnMask(self.rule, self.column, key)(values)


class Origin(NamedTuple):
    """What some values are, and how they are masked. A given name and a surname together have two parts."""

    role: Role
    parts: tuple[Part, ...]
    fields: tuple[Part, ...] | None = None  # under `template`, the other columns that it is filled from
    pattern: str | None = None  # the values are then what its groups find in the column's

    def fill(self, row: Mapping[str, Values], key: Key | None) -> Values:
        """The stand-ins under `template`, which no value gives without its row."""
        [(rule, column)] = self.parts
        masked = {part.column.name: part.mask(row[part.column.name], key) for part in self.fields or ()}
        return from_template(rule, column, key, row[column.name], masked)

    def mask(self, values: Sequence[str], key: Key | None) -> list[str | None]:
        if len(self.parts) == 1:
            return list(self.parts[0].mask(values, key))
        halves = [value.partition(BETWEEN_PARTS) for value in values]
        given = self.parts[0].mask([half[0] for half in halves], key)
        family = self.parts[1].mask([half[2] for half in halves], key)
        return [
            one and other and one + BETWEEN_PARTS + other for one, other in zip(given, family, strict=True)
        ]

    @property
    def is_one_to_one(self) -> bool:
        return all(part.rule.mask != "null" and MASKS[part.rule.mask].distinct for part in self.parts)

    @property
    def columns(self) -> list[str]:
        return [part.column.name for part in self.parts]

    @property
    def inputs(self) -> list[str]:
        return self.columns + [part.column.name for part in self.fields or ()]


class Holding(NamedTuple):
    """What one table gives to the roster. The numbers are those of origins."""

    table: Table
    is_synced: bool
    listed: list[int]
    documents: dict[str, dict[tuple[str, ...], int | None]]  # by column, then path; None is no person
    labelled: dict[str, str]  # in a table of keys and values, the column of keys for each of values
    scrubbed: list[str]  # the columns in which people are looked for


class People:
    """The origins are in order of precedence: where two hold the same value, the first gives its stand-in."""

    def __init__(self, policy: Policy, tables: Sequence[Table], has_key: bool) -> None:
        self._has_key = has_key
        self.origins: list[Origin] = []
        self.facts: list[object] = [REVISION]  # all that decides the stand-ins, but for the key and the rows
        ruled = [(table, policy.tables.get(table.label) or {}) for table in tables]
        ruled.sort(key=lambda entry: (not entry[1], entry[0].label))
        listed: dict[str, list[int]] = {table.label: [] for table in tables}
        origins = [(table, origin) for table, rules in ruled for origin in self._origins(table, rules)]
        # Names that come in two columns go first, because then each half also agrees when it stands alone.
        for table, origin in sorted(origins, key=lambda entry: _precedence(policy, *entry)):
            listed[table.label].append(self._add(origin, table.label))
        self.holdings = [
            Holding(
                table,
                bool(rules),
                listed[table.label],
                self._documents(table, rules),
                _labelled(table, rules),
                scrubbed_columns(table, rules),
            )
            for table, rules in ruled
        ]
        usual = {role: self._part(role, None, Column("")) for role in _USUAL}
        self.usual = {role: self._add(Origin(role, (part,))) for role, part in usual.items()}
        self.usual_pair = self._add(Origin(Role.NAME, (usual[Role.GIVEN], usual[Role.FAMILY])))

    def _add(self, origin: Origin, *place: str) -> int:
        masks = [[part.column.name, describe(*part)] for part in (*origin.parts, *(origin.fields or ()))]
        self.facts.append([*place, origin.role.value, masks])
        self.origins.append(origin)
        return len(self.origins) - 1

    def _origins(self, table: Table, rules: Mapping[str, Rule]) -> Iterator[Origin]:
        halves: dict[Role, list[Part]] = {Role.GIVEN: [], Role.FAMILY: []}
        for column in table.stored:
            rule, category = rules.get(column.name), classify(column.name, table.name)
            if kind := _kind_of_number(column, rule, category):
                yield Origin(Role.NUMBER, (Part(Rule(mask="constant", value=f"[PII:{kind}]"), column),))
            if column.family == "text" and (role := _role(rule, category)):
                part = self._part(role, rule, column)
                if rule and (fields := self._fields(table, column, rules)) is not None:
                    yield Origin(role, (Part(rule, column),), fields)
                elif part.rule.mask != "keep":
                    yield Origin(role, (part,))
                    # `ann`, of `acct:ann/emea`
                    if role is Role.LOGIN and part.rule.pattern and part.rule.mask == "token":
                        bare = Part(part.rule.model_copy(update={"pattern": None}), column)
                        yield Origin(role, (bare,), pattern=part.rule.pattern)
                if role in halves and not column.array and not (category and category.kind == "middle_name"):
                    halves[role].append(part)
        given, family = halves.values()
        for pair in zip(given, family, strict=True) if len(given) == len(family) else product(given, family):
            if any(part.rule.mask != "keep" for part in pair):
                yield Origin(Role.NAME, pair)

    def _fields(self, table: Table, column: Column, rules: Mapping[str, Rule]) -> tuple[Part, ...] | None:
        """None unless the column has a template that can be filled from plain masks."""
        rule = rules[column.name]
        if rule.mask != "template" or column.array or not self._can_mask(rule, column):
            return None
        names = {field.column for field in Template(rule.value or "").fields} - {column.name}
        parts = tuple(Part(rules[c.name], c) for c in table.stored if c.name in names & rules.keys())
        is_plain = all(self._is_plain(*part) and not part.column.array for part in parts)
        return parts if is_plain and len(parts) == len(names) else None

    def _documents(
        self, table: Table, rules: Mapping[str, Rule]
    ) -> dict[str, dict[tuple[str, ...], int | None]]:
        """Whatever its rule, a JSON column may name people. So may text, if it can hold a document."""
        documents = {}
        for column in table.stored:
            rule = rules.get(column.name)
            is_open = not rule or rule.mask in ("scrub", "json", "null", "constant", "redact")
            if is_open and column.family in ("json", "text"):
                paths = (rule and rule.paths) or {}
                documents[column.name] = {
                    path_steps(path): self._path(table, column, path, inner) for path, inner in paths.items()
                }
        return documents

    def _path(self, table: Table, column: Column, path: str, rule: Rule) -> int | None:
        *_, parent, name = (column.name, *path_steps(path))
        role = _role(rule, classify(name, parent) or classify(name, "person"))
        if not role or rule.mask == "keep":
            return None
        return self._add(Origin(role, (self._part(role, rule, Column("")),)), table.label, column.name, path)

    def _part(self, role: Role, rule: Rule | None, column: Column) -> Part:
        if rule and self._is_plain(rule, column):
            return Part(rule, column)
        return Part(_USUAL[role] if self._has_key else _NO_STAND_IN, Column(column.name, array=column.array))

    def _is_plain(self, rule: Rule, column: Column) -> bool:
        """Whether a value alone gives its stand-in."""
        return rule.mask == "keep" or (rule.hides and not rule.reads_row and self._can_mask(rule, column))

    def _can_mask(self, rule: Rule, column: Column) -> bool:
        """Masks are also tried under a policy that has faults, so that all can be listed at once."""
        return not any(misfits(rule, column)) and (self._has_key or not needs_key(rule, column))


def role_of(category: Category | None) -> Role | None:
    return _ROLES.get(category.kind) if category else None


def _role(rule: Rule | None, category: Category | None) -> Role | None:
    if rule and rule.mask == "fake":
        return _ROLES.get(rule.kind or "")
    if role := role_of(category):
        # A name has no fixed parts.
        return Role.LOGIN if role is Role.NAME and rule and rule.pattern else role
    if not rule or not rule.hides or rule.reads_row or (category and category.type != "id"):
        return None
    if rule.mask in ("partial_name", "partial_email"):
        return Role.NAME if rule.mask == "partial_name" else Role.EMAIL
    # A column that the user keeps distinct under a key identifies somebody, whatever it is called.
    mask = MASKS.get(rule.mask)
    return Role.LOGIN if mask and mask.keyed and mask.distinct else None


def _kind_of_number(column: Column, rule: Rule | None, category: Category | None) -> str | None:
    if column.family not in ("text", "integer", "decimal") or (rule and not rule.hides):
        return None
    kind = "phone" if rule and "phone" in (rule.mask, rule.kind) else category and category.kind
    return kind if kind in NUMBERS else None


def _precedence(policy: Policy, table: Table, origin: Origin) -> tuple[bool, bool, bool]:
    has_no_stand_in = any(part.rule.mask in ("null", "constant", "redact") for part in origin.parts)
    return policy.tables.get(table.label) is None, has_no_stand_in, len(origin.parts) == 1


def _labelled(table: Table, rules: Mapping[str, Rule]) -> dict[str, str]:
    texts = [column.name for column in table.stored if column.family in ("text", "enum") and not column.array]
    return {
        name: rule.label
        for name, rule in rules.items()
        if name in texts and rule.label in texts and rule.label
    }


def scrubbed_columns(table: Table, rules: Mapping[str, Rule]) -> list[str]:
    return [c.name for c in table.stored if c.name in rules and rules[c.name].mask in ("scrub", "json")]
