"""The masks by name, and what each one needs of its column."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gate.mask import fake, partial, token
from gate.mask.copytext import Values
from gate.mask.fpe import Cipher
from gate.mask.key import Key
from gate.mask.policy import Rule, path_steps
from gate.mask.schema import Column
from gate.yaml_file import suggestion

Transform = Callable[[Sequence[str]], Values]


class Mask(NamedTuple):
    families: tuple[str, ...] = ()  # none means any type
    options: tuple[str, ...] = ()
    length: int = 0  # the narrowest column that it fits
    keyed: bool = False
    distinct: bool = False  # different values give different results
    revision: int = 1  # raise it when any result changes, so that targets replace what they hold


TEXT = ("text",)
MASKS = {
    "keep": Mask(options=("public",), distinct=True),
    "null": Mask(distinct=True),  # NULLs do not collide in a unique index
    "constant": Mask(options=("value",)),
    "redact": Mask(TEXT, length=len(partial.REDACTED)),
    "scrub": Mask(("text", "json"), distinct=True),
    "json": Mask(("text", "json"), ("paths",)),
    "token": Mask(("text", *token.OTHER_TYPES), ("length",), length=2, keyed=True, distinct=True),
    "fake": Mask(("text", "date", "integer", "decimal", "float"), ("kind",), keyed=True),
    "fpe": Mask(("text", "integer", "decimal", "date"), keyed=True, distinct=True, revision=2),
    "partial_name": Mask(TEXT, length=4),
    "partial_ssn": Mask(TEXT, length=11),
    "partial_card": Mask(TEXT, length=19),
    "partial_email": Mask(TEXT, length=6),
    "last_four": Mask(TEXT),
    "year": Mask(("text", "date"), length=10),
}

_PARTIAL: dict[str, Callable[[str], str]] = {
    "redact": lambda _: partial.REDACTED,
    "partial_name": partial.name,
    "partial_ssn": partial.ssn,
    "partial_card": partial.card,
    "partial_email": partial.email,
    "last_four": partial.last_four,
    "year": partial.year,
}


def transform(rule: Rule, column: Column, key: Key | None) -> Transform:
    """A mask that replaces whole values, for a rule that has no misfits. The caller keeps NULLs."""
    if rule.mask in ("null", "constant"):
        return lambda values: [rule.value] * len(values)
    if each := _PARTIAL.get(rule.mask):
        return lambda values: [each(value)[: column.length] for value in values]
    assert key
    if rule.mask == "fake":
        return lambda values: fake.fakes(key, values, rule.kind or "", column.length)
    if rule.mask == "fpe":
        cipher = Cipher(key)
        encrypt = {"text": cipher.text, "date": cipher.date}.get(column.family, cipher.number)
        return lambda values: list(map(encrypt, values))
    if column.family == "text":
        return lambda values: token.text_tokens(key, values, _room(rule, column))
    return lambda values: token.other_tokens(key, values, column.family)


def is_packed(rule: Rule, column: Column) -> bool:
    """Whether its transform reads a packed column as one array, and gives another."""
    return rule.mask == "fake" or (rule.mask == "token" and column.family == "text")


def describe(rule: Rule, column: Column) -> dict[str, object]:
    """All that decides the rule's results for the column, but for the key. An unset option is left out."""
    facts = rule.model_dump(mode="json", exclude_none=True, exclude={"paths", "public"})
    if rule.mask == "keep":
        return facts
    paths = {path: describe(inner, Column("")) for path, inner in (rule.paths or {}).items()}
    fit = {"room": column.length, "unique": column.unique, "linked": column.linked, "paths": paths}
    facts["revision"] = MASKS[rule.mask].revision
    return facts | {name: fact for name, fact in fit.items() if fact}


def needs_key(rule: Rule, column: Column) -> bool:
    if rule.mask == "scrub":
        return column.unique or column.linked
    inner = (rule.paths or {}).values()
    return (rule.mask in MASKS and MASKS[rule.mask].keyed) or any(needs_key(r, Column("")) for r in inner)


def misfits(rule: Rule, column: Column) -> Iterator[str]:
    """Why the rule cannot serve the column. Each reason continues a sentence that begins with its name."""
    mask = MASKS.get(rule.mask)
    if not mask:
        yield f"has an unknown mask '{rule.mask}'. {suggestion(rule.mask, MASKS)}"
        return
    yield from _bad_options(rule, mask)
    families = fake.FAMILIES.get(rule.kind or "", TEXT) if rule.mask == "fake" else mask.families
    if families and column.family not in families:
        fitting = [
            name for name, other in MASKS.items() if column.family in (other.families or [column.family])
        ]
        name = f"fake {rule.kind}" if rule.kind else rule.mask
        yield f"is {column.type}, which mask '{name}' does not fit. Use one of: {', '.join(fitting)}."
    needed = len(rule.value or "") if rule.mask == "constant" and not column.array else mask.length
    if column.length and column.length < needed:
        yield f"holds {column.length} characters, but mask '{rule.mask}' needs {needed}. Use 'fake' or 'fpe'."
    if rule.mask == "null" and column.not_null:
        yield "is NOT NULL, so mask 'null' cannot be loaded. Use 'constant' or 'token'."
    if column.unique:
        yield from _collisions(rule, mask, column)


def _bad_options(rule: Rule, mask: Mask) -> Iterator[str]:
    for option in rule.options:
        if option not in mask.options:
            yield f"has the option '{option}', which mask '{rule.mask}' does not take. Remove it."
    if rule.mask == "constant" and rule.value is None:
        yield "has mask 'constant' without a value. Write {mask: constant, value: TEXT}."
    if rule.mask == "fake" and rule.kind not in fake.KINDS:
        yield f"needs {{mask: fake, kind: KIND}}. {suggestion(rule.kind or '', fake.KINDS)}"
    for path, inner in (rule.paths or {}).items():
        if any(not step or "[" in step for step in path_steps(path)):
            yield f"has the path '{path}', which is not keys joined by dots. Write it like contacts[*].email."
        elif inner.mask in ("fpe", "json"):
            yield f"has mask '{inner.mask}' at path '{path}', which works on whole columns only. Use 'token'."
        else:
            yield from (f"at path '{path}' {reason}" for reason in misfits(inner, Column(path)))


def _collisions(rule: Rule, mask: Mask, column: Column) -> Iterator[str]:
    if not mask.distinct or (rule.mask == "null" and column.nulls_collide):
        better = "token" if column.family in MASKS["token"].families else "fpe"
        way_out = (
            f"Use '{better}'."
            if column.family in MASKS[better].families
            else "Use 'null', or skip the table."
        )
        yield f"is UNIQUE, but mask '{rule.mask}' gives equal results for different rows. {way_out}"
    needed = token.UNIQUE_CASELESS_LENGTH if column.caseless else token.UNIQUE_LENGTH
    if rule.mask == "token" and (_room(rule, column) or needed) < needed:
        yield f"is UNIQUE, but tokens of under {needed} characters would collide. Use 'fpe'."


def _room(rule: Rule, column: Column) -> int | None:
    return min(filter(None, (rule.length, column.length)), default=None)
