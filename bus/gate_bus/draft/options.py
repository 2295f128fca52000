"""For each column, the masks that fit it. Columns that must agree share one list."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from gate.mask import token
from gate.mask.policy import Rule
from gate.mask.rules import misfits
from gate.mask.schema import Column, ColumnId, links, merge_groups
from gate_bus.draft.candidates import KEEP, Choice, Setting, Style, candidates, replacements
from gate_bus.draft.evidence import Content, Doubt, Guess, Risk, spoken
from gate_bus.draft.renames import Heir
from gate_bus.draft.survey import Survey
from gate_bus.postgres.catalog import Catalog
from gate_bus.sync.producer.demands import Demands

Options = dict[ColumnId, list[Choice]]

# Wherever these stand they are the same person's, so all columns of a kind share a mask and still join.
JOINABLE = ("email", "phone", "ssn", "credit_card", "iban")
NOTHING_FITS = "no mask was found that loads here; choose one by hand"


class Given(NamedTuple):
    """What an existing policy has decided."""

    rules: Mapping[ColumnId, Rule] = {}  # these stay as they are
    heirs: Mapping[ColumnId, Heir] = {}  # new columns that may be old ones under another name
    skipped: Mapping[str, str] = {}  # tables, and why


def options(
    tables: Catalog, found: Survey, demands: Mapping[str, Demands], style: Style, given: Given
) -> Options:
    columns = {place: _as_constrained(f.column, demands[place[0]]) for place, f in found.fields.items()}
    parents = {child: parent for child, parent in links(tables.values()) if {child, parent} <= columns.keys()}
    groups = merge_groups([*parents.items(), *_same_people(found), *_likely_keys(found)])
    result: Options = {place: [Choice(rule, "")] for place, rule in given.rules.items() if place in columns}
    for place in columns:
        if place in result:
            continue
        group = sorted(groups.get(place, {place}))
        new = [member for member in group if member not in given.rules]
        lead = min(new, key=lambda member: (_caution(found.guesses[member]), member in parents))
        field, guess = found.fields[lead], found.guesses[lead]
        if group[1:] and isinstance(guess.kind, str):
            field = replace(
                field, values=[value for member in group for value in found.fields[member].values]
            )
            guess = replace(guess, reason=f"{spoken(guess.kind)}, masked alike in {_listed(group)}")
        guess = replace(guess, template="") if group[1:] else guess  # it could not join the others
        own = demands[lead[0]]
        setting = Setting(style, found.name_words, own.listing(lead[1]), own.reading(lead[1]))
        choices = [*_precedents(new, group, parents, given), *candidates(field, guess, setting)]
        if heirs := [given.heirs[member] for member in new if member in given.heirs]:
            strictest = max(heirs, key=lambda heir: (heir.rule.hides, heir.rule.mask != "keep"))
            choices = _inheriting(strictest, choices, field.column)
        members = [columns[member] for member in new]
        choices = [_sized(choice, [columns[member] for member in group]) for choice in choices]
        fitting = [c for c in choices if not any(any(misfits(c.rule, member)) for member in members)]
        last_resort = next((c.rule for c in (*fitting, *choices) if c.rule != KEEP), KEEP)
        fitting.append(Choice(last_resort, NOTHING_FITS, Doubt(Risk.INCOMPLETE)))
        result |= dict.fromkeys(new, fitting)
    return result


def _as_constrained(column: Column, demands: Demands) -> Column:
    """What a UNIQUE generated column is made of must stay distinct too, in rows that are yet to come."""
    unique = (c for c in demands.on([column.name]) if c.kind == "unique" and column.name not in c.reads)
    return replace(column, unique=True) if column.family != "json" and any(unique) else column


def _same_people(found: Survey) -> Iterator[tuple[ColumnId, ColumnId]]:
    first_of: dict[str | Content, ColumnId] = {}
    for place, guess in found.guesses.items():
        if guess.template:
            continue
        if guess.copy_of:
            yield place, guess.copy_of
        elif guess.kind in JOINABLE and found.fields[place].column.family == "text":
            yield place, first_of.setdefault(guess.kind, place)


def _likely_keys(found: Survey) -> Iterator[tuple[ColumnId, ColumnId]]:
    """A column that seems to refer to a masked one must still join it."""
    for child, parent in (pair for link in found.links if not link.type_column for pair in link.pairs):
        if isinstance(found.guesses[parent].kind, str):
            yield child, parent


def _caution(guess: Guess) -> int:
    """Of columns that must agree, the one that needs most masking decides. Lowest first."""
    if isinstance(guess.kind, str):
        return 1 if guess.copy_of else 0
    if guess.kind is Content.STRUCTURE:
        return 3
    return 4 if guess.kind is Content.TEXT and not guess.reason else 2


def _precedents(
    new: Iterable[ColumnId], group: Iterable[ColumnId], parents: Mapping[ColumnId, ColumnId], given: Given
) -> Iterator[Choice]:
    """A foreign key takes its parent's rule, whatever that is. Another copy takes only one that hides."""
    referred = [parents[member] for member in new if parents.get(member) in given.rules]
    for place in (*referred, *(member for member in group if member in given.rules)):
        rule = given.rules[place]
        if (place in referred or rule.hides) and not rule.reads_row:
            reason = f"as {'.'.join(place)}" if rule.mask != "keep" else ""
            yield Choice(rule.model_copy(update={"unless": None, "public": None}), reason)


def _inheriting(heir: Heir, own: list[Choice], column: Column) -> list[Choice]:
    """A column that is, or may be, an old one under a new name is masked no less than it was."""
    former, best = ".".join(heir.former), own[0]
    if heir.rule.mask == "keep":
        has_people = best.rule.hides or (best.rule != KEEP and best.reason)
        return [Choice(heir.rule, ""), *own] if heir.is_sure and not has_people else own
    if heir.is_sure:
        inherited = Choice(heir.rule, "" if heir.former[1] == column.name else f"was {former}")
    else:
        reason = f"may be {former} under a new name. If it is not, use '{best.rule.mask}'"
        rule = heir.rule.model_copy(update={"unless": None})
        inherited = Choice(rule, reason, Doubt(Risk.INCOMPLETE) if rule.hides else None)
    enough = [c for c in own if c.rule.hides or (c.rule != KEEP and not heir.rule.hides)]
    if not heir.is_sure and enough[:1] == [best] and not heir.rule.paths:
        return enough
    others = (inherited._replace(rule=rule) for rule in replacements(column, ""))
    return [inherited, *(enough if enough[:1] == [best] else others)]


def _sized(choice: Choice, members: list[Column]) -> Choice:
    """Tokens are cut to fit their column, so columns that must agree all take the narrowest."""
    lengths = {min(member.length or token.EMAIL_LENGTH, token.EMAIL_LENGTH) for member in members}
    if choice.rule == Rule(mask="token") and len(lengths) > 1:
        return choice._replace(rule=Rule(mask="token", length=max(min(lengths), 2)))
    return choice


def _listed(group: list[ColumnId]) -> str:
    return ", ".join(".".join(place) for place in group[:3]) + (" and more" if group[3:] else "")
