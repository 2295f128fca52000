"""For a column in which the audit found a leak, the rule that would stop it."""

from collections.abc import Collection, Iterator, Sequence

from gate.mask.policy import Rule
from gate.mask.rules import misfits
from gate.mask.schema import Column

_FAKES = {"full name": "full_name", "address": "street"}  # by the type of a finding


def mend(
    column: Column, rule: Rule, types: Collection[str], paths: Sequence[str], named: str | None
) -> Rule | None:
    """The gentlest rule that hides more than this one.

    `paths` lead to the leaks in the column's documents. `named` is what its name says that it holds.
    """
    stronger = [
        *(_for_a_kept_column(column, types, named) if rule.mask == "keep" else ()),
        *([_with_paths(rule, types, paths)] if paths and not rule.hides else ()),
        *_for_whole_cells(column, rule),
    ]
    return next((other for other in stronger if other != rule and not any(misfits(other, column))), None)


def _for_a_kept_column(column: Column, types: Collection[str], named: str | None) -> Iterator[Rule]:
    if named:
        yield from (Rule(mask="fake", kind=named.replace(" ", "_")), Rule(mask="token"))
    # Scrubbing leaves a surname that stands alone, and a value that only its own column shows to be personal.
    elif {"name", "masked value"}.isdisjoint(types):
        yield Rule(mask="json" if column.family == "json" else "scrub")


def _with_paths(rule: Rule, types: Collection[str], paths: Sequence[str]) -> Rule:
    kind = _FAKES.get(next(iter(types))) if len(types) == 1 else None
    inner = Rule(mask="fake", kind=kind) if kind else Rule(mask="token")
    more = {"mask": "json", "public": None, "paths": (rule.paths or {}) | dict.fromkeys(paths, inner)}
    return rule.model_copy(update=more)


def _for_whole_cells(column: Column, rule: Rule) -> Iterator[Rule]:
    if column.family == "json":
        yield Rule(mask="constant", value="{}")
    if column.family == "tsvector":
        yield Rule(mask="constant", value="")
    if not rule.hides and not column.linked:
        yield Rule(mask="redact")
    yield from (Rule(mask=mask) for mask in ("token", "fpe", "null"))
