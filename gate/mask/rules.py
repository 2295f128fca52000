"""The masks by name, and what each one needs of its column."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from gate.mask import fake, filename, noise, partial, password, pattern, phone, shift, token
from gate.mask.fpe import Cipher, Unmaskable
from gate.mask.key import Key
from gate.mask.pattern import Transform as Transform
from gate.mask.policy import NEVER_SPARED, Rule, path_steps
from gate.mask.schema import Column
from gate.mask.template import BadTemplate, Template
from gate.yaml_file import suggestion


class Mask(NamedTuple):
    families: tuple[str, ...] = ()  # none means any type
    options: tuple[str, ...] = ()
    length: int = 0  # the narrowest column that it fits
    keyed: bool = False
    distinct: bool = False  # different values give different results
    revision: int = 1  # raise it when any result changes, so that targets replace what they hold


TEXT = ("text",)
NUMBERS = ("integer", "decimal", "float")
MASKS = {
    "keep": Mask(options=("public",), distinct=True),
    "null": Mask(distinct=True),  # NULLs do not collide in a unique index
    "constant": Mask(options=("value",)),
    "redact": Mask(TEXT, ("pattern",), length=len(partial.REDACTED)),
    "scrub": Mask(("text", "json"), ("label", "like", "names_in_text"), distinct=True, revision=2),
    "json": Mask(("text", "json"), ("paths", "label", "like", "names_in_text"), distinct=True, revision=2),
    "token": Mask(("text", *token.OTHER_TYPES), ("length", "pattern"), length=2, keyed=True, distinct=True),
    "fake": Mask(("text", "date", *NUMBERS), ("kind", "pattern"), keyed=True, revision=2),
    "fpe": Mask(("text", "integer", "decimal", "date"), ("pattern",), keyed=True, distinct=True, revision=2),
    "phone": Mask(TEXT, ("pattern",), keyed=True, distinct=True),
    "filename": Mask(TEXT, ("pattern",), length=filename.LENGTH, keyed=True, distinct=True),
    # Whether these two keep a column unique depends on its table: see row_rules.py.
    "template": Mask(TEXT, ("value",), distinct=True),
    "shift": Mask(("text", "date", "range"), ("by", "days"), length=10, keyed=True, distinct=True),
    "noise": Mask(NUMBERS, ("percent", "amount", "min", "max", "by"), keyed=True),
    "password": Mask(("text", "bytea"), ("value", "kind")),
    "tsvector": Mask(("tsvector",), ("from", "config")),
    "partial_name": Mask(TEXT, length=4),
    "partial_ssn": Mask(TEXT, length=11),
    "partial_card": Mask(TEXT, length=19),
    "partial_email": Mask(TEXT, length=6),
    "last_four": Mask(TEXT),
    "year": Mask(("text", "date"), length=10),
}
PERMUTATIONS = ("fpe", "phone")  # their results look like real values, and may be some other row's

# The option that a mask cannot do without, as a rule would write it.
_REQUIRED = {
    "constant": "value: TEXT",
    "template": 'value: "{first_name} {last_name}"',
    "shift": "by: COLUMN",
    "password": "value: TEXT",
    "tsvector": "from: [COLUMN]",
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
    if rule.pattern:
        bare = rule.model_copy(update={"pattern": None})
        narrowest = token.UNIQUE_CASELESS_LENGTH if rule.mask == "token" else max(MASKS[rule.mask].length, 1)
        if rule.mask in PERMUTATIONS:  # they keep the length, and the other end of a key may be wider
            narrowest = 0
        return pattern.in_groups(rule.pattern, column, narrowest, lambda part: transform(bare, part, key))
    if rule.mask == "password":
        return lambda values: [_password(rule, column, value) for value in values]
    if each := _PARTIAL.get(rule.mask):
        return lambda values: [each(value)[: column.length] for value in values]
    assert key
    return _keyed(rule, column, key)


def _keyed(rule: Rule, column: Column, key: Key) -> Transform:
    if rule.mask == "fake":
        return lambda values: fake.fakes(key, values, rule.kind or "", column.length)
    if rule.mask == "noise":
        return lambda values: noise.noisy(key, values, values, rule, column)
    if rule.mask == "phone":
        return phone.Phones(key, column.length)
    if rule.mask == "filename":
        return lambda values: filename.filenames(key, values, column.length)
    if rule.mask == "fpe":
        cipher = Cipher(key)
        encrypt = {"text": cipher.text, "date": cipher.date}.get(column.family, cipher.number)
        return lambda values: list(map(encrypt, values))
    if column.family == "text":
        return lambda values: token.text_tokens(key, values, _room(rule, column))
    return lambda values: token.other_tokens(key, values, column.family)


def is_packed(rule: Rule, column: Column) -> bool:
    """Whether its transform reads a packed column as one array, and gives another."""
    packs = rule.mask in ("fake", "phone") or (rule.mask == "token" and column.family == "text")
    return packs and not rule.pattern


def describe(rule: Rule, column: Column) -> dict[str, object]:
    """All that decides the rule's results for the column, but for the key. An unset option is left out."""
    facts = rule.model_dump(mode="json", exclude_none=True, exclude={"paths", "public"})
    if rule.mask == "keep":
        return facts
    paths = {path: describe(inner, Column("")) for path, inner in (rule.paths or {}).items()}
    fit = {"room": column.length, "unique": column.unique, "linked": column.linked, "paths": paths}
    facts["revision"] = MASKS[rule.mask].revision
    if rule.mask == "phone":
        facts["plans"] = phone.PLANS
    return facts | {name: fact for name, fact in fit.items() if fact}


def needs_key(rule: Rule, column: Column) -> bool:
    if rule.mask in ("scrub", "json") and column.family == "text" and (column.unique or column.linked):
        return True
    if rule.mask == "template" and not any(_bad_template(rule)):
        return any(field.column == column.name for field in Template(rule.value or "").fields)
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
    if not _takes(rule.mask, families, column):
        fitting = [name for name, other in MASKS.items() if _takes(name, other.families, column)]
        name = f"fake {rule.kind}" if rule.kind else rule.mask
        yield f"is {column.type}, which mask '{name}' does not fit. Use one of: {', '.join(fitting)}."
    elif rule.pattern and column.family != "text":
        yield f"is {column.type}, and 'pattern' is for text. Remove it."
    needed = len(rule.value or "") if rule.mask == "constant" and not column.array else mask.length
    if column.length and column.length < needed:
        yield f"holds {column.length} characters, but mask '{rule.mask}' needs {needed}. Use 'fake' or 'fpe'."
    if rule.mask == "null" and column.not_null:
        yield "is NOT NULL, so mask 'null' cannot be loaded. Use 'constant' or 'token'."
    if column.unique:
        yield from _collisions(rule, mask, column)


def _takes(name: str, families: tuple[str, ...], column: Column) -> bool:
    if column.array and name in ("template", "tsvector"):
        return False
    if column.family == "range" and name == "shift":
        return column.type.removesuffix("[]") in shift.RANGES
    return not families or column.family in families


def _bad_options(rule: Rule, mask: Mask) -> Iterator[str]:
    for option in rule.options:
        if option not in mask.options and (option != "unless" or rule.mask in ("keep", *NEVER_SPARED)):
            yield f"has the option '{option}', which mask '{rule.mask}' does not take. Remove it."
    required = _REQUIRED.get(rule.mask, "")
    option = required.partition(":")[0]
    if option and (option not in rule.options or rule.sources == {} or rule.by == ""):
        wanted = "a value" if option == "value" else f"'{option}'"
        yield f"has mask '{rule.mask}' without {wanted}. Write {{mask: {rule.mask}, {required}}}."
    elif rule.mask == "template":
        yield from _bad_template(rule)
    elif rule.mask == "password":
        yield from _bad_password(rule)
    yield from _bad_values(rule)
    yield from _bad_paths(rule)


def _bad_values(rule: Rule) -> Iterator[str]:
    if rule.mask == "noise" and (rule.percent is None) == (rule.amount is None):
        yield "needs either 'percent' or 'amount'. Write {mask: noise, percent: 10}."
    if rule.min is not None and rule.max is not None and rule.min > rule.max:
        yield "has a 'min' above its 'max'. Swap them."
    if rule.pattern is not None and (problem := pattern.problem(rule.pattern)):
        yield problem
    if rule.label and rule.paths:
        yield "has both 'label' and 'paths'. Keep one."
    if rule.mask == "fake" and rule.kind not in fake.KINDS:
        yield f"needs {{mask: fake, kind: KIND}}. {suggestion(rule.kind or '', fake.KINDS)}"


def _bad_paths(rule: Rule) -> Iterator[str]:
    for path, inner in (rule.paths or {}).items():
        if any(not step or "[" in step for step in path_steps(path)):
            yield f"has the path '{path}', which is not keys joined by dots. Write it like contacts[*].email."
        elif inner.mask == "json" or inner.reads_row:
            yield f"has mask '{inner.mask}' at path '{path}', which works on whole columns only. Use 'token'."
        elif inner.unless or inner.label or inner.like:
            yield f"has an option at path '{path}' that is for whole columns only. Move it to the column."
        else:
            leaf = Column(path, base="numeric" if inner.mask == "noise" else "text")
            yield from (f"at path '{path}' {reason}" for reason in misfits(inner, leaf))


def _bad_template(rule: Rule) -> Iterator[str]:
    try:
        Template(rule.value or "")
    except BadTemplate as problem:
        yield str(problem)


def _bad_password(rule: Rule) -> Iterator[str]:
    if not 0 < len((rule.value or "").encode()) <= password.LONGEST or "\0" in (rule.value or ""):
        yield f"needs a password of 1 to {password.LONGEST} bytes of text as its 'value'."
    if rule.kind is not None and rule.kind not in password.KINDS:
        yield f"has an unknown kind of hash, '{rule.kind}'. {suggestion(rule.kind, password.KINDS)}"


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


def _password(rule: Rule, column: Column, stored: str) -> str:
    is_bytes = column.family == "bytea"
    if is_bytes and not rule.kind:
        stored = bytes.fromhex(stored.removeprefix("\\x")).decode(errors="replace")
    hashed = password.like(stored, rule.value or "", rule.kind)
    if column.length and len(hashed) > column.length:
        raise Unmaskable(f"the password's hash needs {len(hashed)} characters. Choose a shorter 'kind'.")
    return "\\x" + hashed.encode().hex() if is_bytes else hashed
