"""Decides what a column or key holds: by SQL lineage, the user's lists and its name, in that order."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gate.config.model import Pii
from gate.detect.names import about_people, classify, is_id, is_persons_id, is_role
from gate.detect.vocabulary import THINGS
from gate.lineage.plan import Output, Plan
from gate.redact.placeholders import Placeholders

# In a key/value row, one of the first names the field and one of the second holds it.
LABEL_NAMES = frozenset(("key", "name", "field", "attribute", "property", "label", "type", "system", "k"))
VALUE_NAMES = frozenset(("value", "val", "values", "answer", "v"))
# These say nothing about what they hold, so the key above them still gives the context.
_WRAPPERS = frozenset(
    ("", "data", "items", "item", "rows", "records", "results", "attributes", "edges", "node")
)
_CATALOG_HEADINGS = ("Schema", "Column", "QUERY PLAN")  # of \d and EXPLAIN, which no plan describes


class Field(NamedTuple):
    name: str = ""
    type: str | None = None  # None: only matches inside its values go
    forced: bool = False  # by lineage, so even NULL goes
    subject: str = ""  # what the keys below it are about
    is_role: bool = False  # such as `manager`: a value that is written like a name is one


TEXT = Field()
UNKNOWN = Field(type="unknown")  # cannot be told from a personal column


def label_role(name: str) -> str:
    """`key` for meta_key and AttributeName's `name`: the word that tells a label from its value."""
    return re.sub(r"^.*(?:[_ ]|[a-z](?=[A-Z]))", "", name[-40:]).lower()


class Fields:
    def __init__(self, pii: Pii, plan: Plan) -> None:
        self.plan, self._pii, self._placeholders = plan, pii, Placeholders(pii)
        outputs = [output for result in plan.results for output in result]
        self._forced = {output.name.lower(): output.type for output in outputs if output.name and output.type}
        self._selected = {output.name.lower() for output in outputs if output.name}
        self._roles = {(output.name or "").lower() for output in outputs if output.is_role}
        self.forces = plan.unsure or any(output.type for output in outputs)
        self.has_unnamed = any(output.type and not output.name for output in outputs)
        self._has_one_width = len(set(map(len, plan.results))) == 1
        # A column that may as well hold ids is no reason to give up on results of several widths.
        has_roles = bool(self._roles) and self._has_one_width
        # The output is rows that may be personal, so no line of it can be let through as mere text.
        self.strict = self.forces or plan.wildcard or has_roles
        self.has_seen_header = False  # so the client is one that prints them

    def named(self, name: str, parent: Field = TEXT, *, people: bool = False) -> Field:
        """`people` says that the names beside this one show the record to be a person's."""
        if self._placeholders.may_be_in(name):
            return parent
        lower = name.lower()
        subject = parent.subject if lower in _WRAPPERS or (is_role(parent.subject) and is_id(name)) else name
        if type := parent.type if parent.forced else self._forced.get(lower):
            return Field(name, type, True, subject)
        if lower in self._pii.column_allowlist:
            return Field(name, subject=subject)
        contexts, about = [parent.subject], parent.subject.lower()
        if lower not in self._selected or self.plan.wildcard:  # lineage knows which table a column is from
            contexts += self.plan.tables
            contexts += ["person"] if people and THINGS.isdisjoint((about, about[:-1])) else []
        type = next((found.type for context in contexts if (found := classify(name, context))), None)
        if not type and lower in self._pii.column_denylist:
            type = re.sub(r"\W+", "_", lower)
        output = lower if lower in self._selected else ""  # any other name may head an expression
        return Field(name, type or parent.type, False, subject, is_role(name) or output in self._roles)

    def header(self, names: Sequence[str], parent: Field = TEXT) -> list[Field]:
        people, self.has_seen_header = about_people(names) or is_persons_id(names[0]), True
        fields = self._with_roles([self.named(name, parent, people=people) for name in names])
        if self.plan.unsure:
            return [UNKNOWN._replace(name=name) for name in names]
        if self.plan.wildcard or not self.forces or names[0] in _CATALOG_HEADINGS:
            return fields
        results = self._headed_by(names) or self._of_width(len(names))
        # The next result's header cannot be counted on to show if it is an expression.
        results += [r for r in self._of_width(len(names)) if any(o.type and not o.name for o in r)]
        if not results and not self.placed(names):
            return [field if field.type else UNKNOWN._replace(name=field.name) for field in fields]
        return [
            field._replace(type=forced, forced=True) if (forced := _type_at(results, at)) else field
            for at, field in enumerate(fields)
        ]

    def headless(self) -> list[Field] | None:
        """The columns of rows that come without a header, if the SQL settles them."""
        if self.plan.wildcard or self.plan.unsure or not self._has_one_width:
            return None
        fields = self._with_roles([self.named(output.name or "") for output in self.plan.results[0]])
        return [self.at(position) or field for position, field in enumerate(fields)]

    def at(self, position: int) -> Field | None:
        """The column at this position, if lineage forces it in any statement."""
        type = None if self.plan.wildcard else _type_at(self.plan.results, position)
        return Field(f"column {position + 1}", type, True) if type else None

    def selects(self, name: str) -> bool:
        return name.lower() in self._selected

    def is_header(self, names: Sequence[str]) -> bool:
        return bool(self._headed_by(names))

    def placed(self, names: Iterable[str]) -> bool:
        """Whether some result's personal columns are all among these names."""
        lower = {name.lower() for name in names}
        return any(_placed(result, lower) for result in self.plan.results)

    def _with_roles(self, fields: list[Field]) -> list[Field]:
        roles = {
            at for result in self._of_width(len(fields)) for at, output in enumerate(result) if output.is_role
        }
        return [field._replace(is_role=True) if at in roles else field for at, field in enumerate(fields)]

    def _of_width(self, width: int) -> list[tuple[Output, ...]]:
        return [result for result in self.plan.results if len(result) == width]

    def _headed_by(self, names: Sequence[str]) -> list[tuple[Output, ...]]:
        return [result for result in self._of_width(len(names)) if all(map(_heads, names, result))]


def _type_at(results: Iterable[tuple[Output, ...]], position: int) -> str | None:
    return next((output.type for result in results for output in result[position:][:1] if output.type), None)


def _placed(result: tuple[Output, ...], names: Collection[str]) -> bool:
    personal = [(output.name or "").lower() for output in result if output.type]
    return bool(personal) and all(name and name in names for name in personal)


def _heads(heading: str, output: Output) -> bool:
    """Postgres heads an expression with its function's name; sqlite and mysql with its whole text."""
    if output.name is None:
        return (
            heading == "?column?" or re.match(r"\w+\(.*\)$|[a-z_.]+ ?(?:\|\||[*+/]) ?\S", heading) is not None
        )
    name = output.name.lower()
    return (
        heading.lower() == name
        or (name == "trim" and heading[1:] == name)
        or heading.lower().startswith(f"{name}(")
    )
