"""The masks that give equal values different results, by what else their rows hold."""

from collections.abc import Mapping, Sequence

from gate.mask import noise, shift, token
from gate.mask.column import ColumnMask
from gate.mask.copytext import Values
from gate.mask.fpe import Unmaskable
from gate.mask.key import Key
from gate.mask.policy import Rule
from gate.mask.schema import Column, Table
from gate.mask.template import Template


def persons(table: Table, by: str, raw: Mapping[str, Values]) -> list[str]:
    """Whose each row is. A row that is nobody's stands for itself, so that such rows share no secret."""
    return [
        person.strip().casefold() if person else repr([table.label, *(raw[name][row] for name in table.key)])
        for row, person in enumerate(raw[by])
    ]


def by_person(rule: Rule, column: Column, key: Key, values: Values, owners: Sequence[str]) -> Values:
    if rule.mask == "noise":
        moved = noise.noisy(key, [value or "" for value in values], owners, rule, column)
        return [value and new for value, new in zip(values, moved, strict=True)]
    move = shift.text if column.family == "text" else shift.typed
    offsets = shift.offsets(key, owners, rule.days or shift.DAYS)
    return [value and move(value, days)[: column.length] for value, days in zip(values, offsets, strict=True)]


def from_template(
    rule: Rule, column: Column, key: Key | None, values: Values, masked: Mapping[str, Values]
) -> Values:
    template = Template(rule.value or "")
    if any(field.column == column.name for field in template.fields):
        own = ColumnMask(Rule(mask="token", length=token.LENGTH), column, key)
        masked = {**masked, column.name: own(values)}
    filled = [value and template.fill(masked, row) for row, value in enumerate(values)]
    if column.unique and column.length and any(len(text or "") > column.length for text in filled):
        raise Unmaskable(
            f"its template gives over {column.length} characters, and a cut one may repeat. Shorten it."
        )
    return [text and text[: column.length] for text in filled]
