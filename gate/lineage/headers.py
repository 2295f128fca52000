"""Which of a command's statements can have printed a header.

Their order is no guide, since a statement that fails or finds no rows may print nothing.
"""

from collections.abc import Sequence

from gate.detect.names import about_goods, about_people, is_key_of
from gate.lineage.catalog import heads_description
from gate.lineage.plan import Output, Plan


def printers(header: Sequence[str], statements: Sequence[Plan]) -> list[Plan]:
    """Where there is doubt, more of them. None, if the header fits no statement."""
    known = [plan for plan in statements if plan.results and not plan.wildcard]
    fitting = [plan for plan in known if _fits(header, plan.results[0])]
    if not fitting and heads_description(header) and any(plan.is_catalog for plan in statements):
        return [Plan(is_catalog=True)]
    # A `*` can print any header.
    chosen = fitting + [plan for plan in statements if plan not in known and not plan.is_catalog]
    chosen = _by_subject(header, chosen)
    # Clients head an expression in many ways, and the next result's may pass for a row of this one.
    is_certain = any(all(output.name for output in plan.results[0]) for plan in fitting)
    rivals = [plan for plan in known if plan not in chosen and len(plan.results[0]) == len(header)]
    return chosen and chosen + [
        plan
        for plan in rivals
        if any(output.type and not (is_certain and output.name) for output in plan.results[0])
    ]


def _fits(header: Sequence[str], result: Sequence[Output]) -> bool:
    return len(header) == len(result) and all(map(_heads, header, result))


def _heads(heading: str, output: Output) -> bool:
    """Postgres heads an expression with its function's name; sqlite and mysql with its whole text."""
    return output.name is None or output.name.lower() in heading.lower()


def _by_subject(header: Sequence[str], plans: list[Plan]) -> list[Plan]:
    """Less each `select *` whose table the header speaks against, as `category_id` or `sku` does."""
    if about_people(header):
        return plans
    keyed = [plan for plan in plans if any(is_key_of(header[0], table) for table in plan.tables)]
    goods = [plan for plan in plans if about_goods(header, plan.tables)]
    if not (owners := keyed or goods):
        return plans
    return [plan for plan in plans if plan in owners or any(plan.results) or len(plan.tables) != 1]
