"""Looks for personal data in what a model wrote, or is about to read from the other side."""

from collections.abc import Iterator, Mapping
from typing import Any

from gate.detect import names
from gate.detect.values import Detector
from gate_agents.tools.base import Refusal
from gate_bus.messages import Message, Query
from gate_bus.verify import shapes

_DETECTOR = Detector()


def find(text: str, key: str = "") -> str | None:
    """The type of the first thing in `text` that the audit would report. gate's own stand-ins pass."""
    for match in _DETECTOR.find(text, key):
        if not shapes.SYNTHETIC.fullmatch(text[match.start : match.end]):
            return match.type
    return next((type_ for type_, excuse in shapes.audit_hits([text]) if not excuse), None)


def check(document: Mapping[str, Any]) -> None:
    # A model may ask for any number of rows. That number is capped before it goes anywhere.
    written = {key: value for key, value in document.items() if key != "limit"}
    for text, key in dict.fromkeys(_texts(written)):
        if found := find(text, key):
            raise Refusal(
                "personal_data",
                f"this looks like personal data ({found}). Leave it out, and pass rows by reference.",
            )


def check_message(message: Message) -> None:
    check(message.model_dump())
    # No pattern finds a name or a birthday, but the column gives it away.
    for column in message.where if isinstance(message, Query) else ():
        if (category := names.classify(column)) and category.tier != "standard":
            raise Refusal(
                "personal_data",
                f"a filter on a personal column ({category.kind}) would reveal it. Filter by another column.",
            )


def _texts(document: Any) -> Iterator[tuple[str, str]]:
    """Every key, string and number, each with the column or argument that it belongs to."""
    pending = [(document, "")]
    while pending:
        value, key = pending.pop()
        if isinstance(value, dict):
            yield from ((name, "") for name in value)
            pending += [(inner, key if names.classify(key) else name) for name, inner in value.items()]
        elif isinstance(value, list):
            pending += [(inner, key) for inner in value]
        elif value is not None:
            yield str(value), key
