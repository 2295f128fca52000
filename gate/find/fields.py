"""Decides what a column or key holds: by SQL lineage, the user's lists and its name, in that order."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from gate.config.model import Pii
from gate.detect.names import about_people, classify, holds_things, is_id, is_persons_id, is_role
from gate.detect.vocabulary import THINGS
from gate.lineage.plan import Output, Plan

# These say nothing about what they hold, so the key above them still gives the context.
_WRAPPERS = frozenset(
    ("", "data", "items", "item", "rows", "records", "results", "attributes", "edges", "node", "fields")
)
# A key that is a path or a route, or stands in a list of packages, names no field: "cookie": "^0.4".
_PATH = re.compile(r"(?:[/@]|\.\.?/|node_modules/)|.*\.(?:[cm]?js|tsx?|py|rb|go|rs|java|html|md)$")
_PACKAGE_LISTS = ("dependencies", "requires", "require", "require-dev", "scripts")
_LONGEST_NAME = 200  # a question in a survey's header may be this long; anything longer is data
_REMEMBERED = 8192


class Field(NamedTuple):
    name: str = ""
    type: str | None = None  # None: only what is found inside its values goes
    forced: bool = False  # by lineage, so the look of a value does not matter
    subject: str = ""  # what the keys below it are about
    is_role: bool = False  # such as `manager`: a value that is written like a name is one
    lacks_owner: bool = False  # such as `name`: it would be personal in a person's record
    path: tuple[str, ...] = ()  # the names that lead to it, its own included
    holds_names: bool = False  # it has no heading, and its values show that

    @property
    def may_be_personal(self) -> bool:
        """Whether a whole value of it may go. Any other is only searched."""
        return bool(self.type or self.is_role or self.lacks_owner or self.holds_names)


TEXT = Field()
UNKNOWN = Field(type="unknown", forced=True)  # cannot be told from a personal column
BROKEN_ROW = UNKNOWN._replace(name="a row that does not line up")
NO_HEADER = UNKNOWN._replace(name="a row with no header")
NAMES = Field(holds_names=True)


class Fields:
    def __init__(self, pii: Pii, plan: Plan) -> None:
        self.plan, self._pii = plan, pii
        self._mark = pii.redaction.partition("{type}")[0] or "\0"
        outputs = [output for result in plan.results for output in result]
        named = [(output.name.lower(), output) for output in outputs if output.name]
        self._forced = {name: output.type for name, output in named if output.type}
        self._selected = {name for name, _ in named}
        self._derived = self._selected - {name for name, output in named if not output.is_derived}
        self._roles = {name for name, output in named if output.is_role}
        self.forces = plan.unsure or any(output.type for output in outputs)
        self.has_unnamed = any(output.type and not output.name for output in outputs)
        self._has_one_width = len(set(map(len, plan.results))) == 1
        # A column that may as well hold ids is no reason to give up on results of several widths.
        has_roles = self._has_one_width and any(output.is_role for output in outputs)
        # The output is rows that may be personal, so no line of it can be let through as mere text.
        self.is_strict = self.forces or plan.wildcard or has_roles
        self.named = lru_cache(_REMEMBERED)(self._named)
        self.record = lru_cache(_REMEMBERED // 8)(self._record)

    def _named(self, name: str, above: Field = TEXT, people: bool = False) -> Field:
        """`people` says that the record which has this name in it is a person's."""
        if self._mark in name:  # a key that an earlier pass replaced
            return above
        lower, path = name.lower(), (*above.path, name)
        subject = above.subject if lower in _WRAPPERS or (is_role(above.subject) and is_id(name)) else name
        if type := above.type if above.forced else self._forced.get(lower):
            return Field(name, type, True, subject, path=path)
        if lower in self._pii.column_allowlist or (lower in self._derived and not self.plan.wildcard):
            return Field(name, subject=subject, path=path)
        if len(name) > _LONGEST_NAME or _PATH.match(name) or above.name.lower().endswith(_PACKAGE_LISTS):
            return Field(name, above.type, path=path)
        owners, about = [above.subject], above.subject.lower()
        may_have_owner = lower not in self._selected or self.plan.wildcard  # else lineage knows its table
        owners += self.plan.tables if may_have_owner else ()
        may_have_owner &= THINGS.isdisjoint((about, about[:-1]))
        owners += ["person"] if people and may_have_owner else []
        type = next((found.type for owner in owners if (found := classify(name, owner))), None)
        if not type and lower in self._pii.column_denylist:
            type = re.sub(r"\W+", "_", lower)
        type = type or above.type
        lacks_owner = not type and may_have_owner and classify(name, "person") is not None
        return Field(name, type, False, subject, is_role(name) or lower in self._roles, lacks_owner, path)

    def _record(self, names: tuple[str, ...], above: Field = TEXT, people: bool = False) -> list[Field]:
        """The fields of names that stand together. One may show whose the others are."""
        people = people or about_people(names) or any(map(is_persons_id, names[:1]))
        return [self.named(name, above, people) for name in names]

    def under(self, names: Sequence[str]) -> "Fields":
        """Narrowed to the statements that can have printed this header."""
        # The header of an expression may pass for a row, so its lineage must hold under every header.
        plan = self.plan.under(names)
        plan = self.plan if self.has_unnamed and not plan.is_catalog else plan
        return self if plan == self.plan else Fields(self._pii, plan)

    def result(self, names: Sequence[str], above: Field = TEXT) -> list[Field]:
        """The columns of a query's result. Where lineage cannot be placed among them, any may be personal."""
        fields = self.record(tuple(names), above)
        if self.plan.unsure:
            return [UNKNOWN._replace(name=name) for name in names]
        if self.plan.wildcard:
            return fields
        results = self._headed_by(names) or self._of_width(len(names))
        # The next result's header cannot be counted on to show if it is an expression.
        results += [r for r in self._of_width(len(names)) if any(o.type and not o.name for o in r)]
        if results:
            return [_placed(field, [result[at] for result in results]) for at, field in enumerate(fields)]
        is_shortened = (
            "…" in names and not self.has_unnamed and set(map(str.lower, names)) <= {"…", *self._selected}
        )
        if not self.forces or self.has_all_of_one(names) or is_shortened:
            return fields
        return [field if field.type else UNKNOWN._replace(name=field.name) for field in fields]

    def headless(self, width: int, *, is_first: bool = True) -> list[Field] | None:
        """The columns of rows that come without a header, if the SQL settles them."""
        results = self._of_width(width)
        if self.plan.wildcard or self.plan.unsure or not results:
            return None
        # It may as well be a piece of a wider row, cut at a newline in a cell.
        wider = (result[: width if is_first else None] for result in self.plan.results if len(result) > width)
        if any(output.type or output.is_role for result in wider for output in result):
            return None
        fields = [self.named(output.name or f"column {at + 1}") for at, output in enumerate(results[0])]
        return [_placed(field, [result[at] for result in results]) for at, field in enumerate(fields)]

    def guesses_names_in(self, above: Field) -> bool:
        """Whether columns with no heading, under this field, are judged by the look of their values."""
        is_settled = (
            above.type or above.name.lower() in self._pii.column_allowlist or holds_things(above.name)
        )
        return self._pii.names_in_text and not is_settled

    def selects(self, name: str) -> bool:
        return name.lower() in self._selected

    def is_header(self, names: Sequence[str]) -> bool:
        return bool(self._headed_by(names))

    def has_all_of_one(self, names: Iterable[str]) -> bool:
        """Whether some result's personal columns are all among these names."""
        lower = {name.lower() for name in names}
        return any(_is_among(result, lower) for result in self.plan.results)

    def _of_width(self, width: int) -> list[tuple[Output, ...]]:
        return [result for result in self.plan.results if len(result) == width]

    def _headed_by(self, names: Sequence[str]) -> list[tuple[Output, ...]]:
        return [result for result in self._of_width(len(names)) if all(map(_heads, names, result))]


def _placed(field: Field, outputs: Sequence[Output]) -> Field:
    """The field of a column that is one of these outputs."""
    if type := next((output.type for output in outputs if output.type), None):
        return field._replace(type=type, forced=True)
    if all(output.is_derived for output in outputs):
        return Field(field.name)
    return field._replace(is_role=field.is_role or any(output.is_role for output in outputs))


def _is_among(result: tuple[Output, ...], names: Collection[str]) -> bool:
    personal = [(output.name or "").lower() for output in result if output.type]
    return bool(personal) and all(name and name in names for name in personal)


def _heads(heading: str, output: Output) -> bool:
    """Postgres heads an expression with its function's name; sqlite and mysql with its whole text."""
    if output.name is None:
        is_expression = re.match(r"\w+\(.*\)$|[a-z_.]+ ?(?:\|\||[*+/=<>]) ?\S", heading) is not None
        return heading == "?column?" or is_expression
    name = output.name.lower()
    return (
        heading.lower() == name
        or (name == "trim" and heading[1:] == name)
        or heading.lower().startswith(f"{name}(")
    )
