"""Whether the target can take what is offered. It may be ahead of the source, by tables and by columns."""

from collections.abc import Iterator

from gate.mask.schema import Table
from gate_bus.messages import Offer

NO_TABLE = "does not exist. Migrate the target, or set 'schema: true' in the policy and pass --schema."


def differences(offer: Offer, table: Table, unfillable: list[str]) -> Iterator[str]:
    """`unfillable` names columns that only the target has, and that a new row cannot leave out."""
    ours = {column.name: column for column in table.columns}
    for name, type_ in offer.columns.items():
        place, column = f"{offer.entity}.{name}", ours.get(name)
        if not column:
            yield f"{place} is missing. Add it as {type_}."
        elif column.type != type_:
            yield f"{place} is {column.type}, but {type_} in the source. Change its type."
        elif column.generated != (name in offer.generated):
            yield f"{place} is generated at one end only. Make both alike."
        elif column.not_null and name not in offer.not_null:
            yield f"{place} is NOT NULL, but not in the source. Drop the constraint."
    for name in unfillable:
        yield f"{offer.entity}.{name} is not in the source, and is NOT NULL. Give it a default, or drop it."
