"""An application finds its own accounts by their logins. With those masked it fails, or makes them again."""

from collections.abc import Sequence

from gate_bus.draft.candidates import Choice

LOGINS = ("username", "email")  # the kinds of column that can hold one


def sparing(choice: Choice, column: str, logins: Sequence[str]) -> Choice:
    """The choice, except in the cells that hold one of these logins."""
    rule = choice.rule
    if not logins or not rule.hides or rule.reads_row or rule.mask == "null":
        return choice
    name = column.replace('"', '""')
    listed = f""" IN ('{"', '".join(logins)}')"""
    if rule.unless and not rule.unless.endswith(listed):  # the user's own, from before a rename
        return choice
    return choice._replace(
        rule=rule.model_copy(update={"unless": f'"{name}"{listed}'}),
        reason=f"{choice.reason}; " * bool(choice.reason) + "a built-in account keeps its login",
    )
