"""For a column in which the audit found a leak, the rule that would stop it."""

from collections.abc import Collection, Iterator, Sequence

from gate.mask.policy import Rule
from gate.mask.rules import misfits
from gate.mask.schema import Column

_FAKES = {"full name": "full_name", "address": "street"}


def mend(column: Column, rule: Rule, types: Collection[str], paths: Sequence[str]) -> Rule | None:
    """The gentlest rule that hides more than this one. `paths` lead to the leaks in its documents."""
    stronger = (other for other in _stronger(column, rule, types, paths) if other != rule)
    return next((other for other in stronger if not any(misfits(other, column))), None)


def _stronger(column: Column, rule: Rule, types: Collection[str], paths: Sequence[str]) -> Iterator[Rule]:
    # Scrubbing leaves a surname that stands alone, and a value that only its own column shows to be personal.
    if rule.mask == "keep" and not {"name", "masked value"}.intersection(types):
        yield from (Rule(mask=mask) for mask in ("json", "scrub")[column.family != "json" :])
    if paths and not rule.hides:
        kind = _FAKES.get(next(iter(types))) if len(set(types)) == 1 else None
        inner = Rule(mask="fake", kind=kind) if kind else Rule(mask="token")
        more = {"mask": "json", "public": None, "paths": (rule.paths or {}) | dict.fromkeys(paths, inner)}
        yield rule.model_copy(update=more)
    if column.family == "json":
        yield Rule(mask="constant", value="{}")
    if column.family == "tsvector":
        yield Rule(mask="constant", value="")
    if not rule.hides and not column.linked:
        yield Rule(mask="redact")
    yield from (Rule(mask=mask) for mask in ("token", "fpe", "null"))
