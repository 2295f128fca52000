"""Which definitions cross. None that points back at production does, and none that holds personal data."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.detect.values import Detector
from gate.errors import ConfigError
from gate.mask.policy import Policy
from gate_bus.messages import Definition
from gate_bus.sync.producer.schema.dump import Dump
from gate_bus.verify import shapes

OUTWARD_KINDS = ("FOREIGN DATA WRAPPER", "SERVER", "USER MAPPING", "FOREIGN TABLE")
_OUTWARD_EXTENSION = re.compile(r"(?:.*_)?fdw|dblink")
_OUTWARD_CODE = re.compile(r"(?i)\bdblink\w*\s*\(|\bpostgres(?:ql)?://|\bhost(?:addr)?=\S+.*\bdbname=")


class Selection(NamedTuple):
    definitions: list[Definition]
    warnings: list[str]


def select(dump: Dump, policy: Policy) -> Selection:
    names = {definition.label for definition in dump.definitions}
    reasons = {d.id: reason for d in dump.definitions if (reason := _reason_to_stay(d, dump, policy))}
    by_id = {definition.id: definition for definition in dump.definitions}
    while users := [d for d in dump.definitions if d.id not in reasons and reasons.keys() & set(d.needs)]:
        for user in users:
            reasons[user.id] = f"it needs {next(by_id[need].title for need in user.needs if need in reasons)}"
    left_out = [(by_id[id_], reason) for id_, reason in reasons.items()]
    if problems := [
        f"{policy.place(table.label)}: {table.title} cannot be made in the target: {reason}. "
        "Skip the table, or set 'schema: false'."
        for table, reason in left_out
        if table.kind == "TABLE" and table.label in policy.synced
    ]:
        raise ConfigError(*problems)
    warnings = [
        f"{definition.title} does not cross: {reason}."
        for definition, reason in left_out
        if definition.kind != "USER MAPPING" and policy.definitions.get(definition.label) != "skip"
    ]
    warnings += [
        f"the policy lists the definition {name}, which the source lacks. Remove it."
        for name in policy.definitions.keys() - names
    ]
    return Selection([d for d in dump.definitions if d.id not in reasons], warnings)


def refuse_personal(
    definitions: Sequence[Definition], policy: Policy, known: Callable[[Sequence[str]], Mapping[int, str]]
) -> None:
    """`known` gives, by index, the type of a real person's value that a text holds."""
    unread = [d for d in definitions if policy.definitions.get(d.label) != "keep"]
    found = {**known([d.create for d in unread]), **dict(_detected([d.create for d in unread]))}
    if found:
        raise ConfigError(
            *(
                f"{policy.place()}: {unread[index].title} holds what looks like personal data ({type_}). "
                f"Under 'definitions', write '{unread[index].label}: skip' to leave it out, or "
                "'keep' if you have read it and it may cross."
                for index, type_ in sorted(found.items())
            )
        )


def _reason_to_stay(definition: Definition, dump: Dump, policy: Policy) -> str | None:
    if definition.kind == "EVENT TRIGGER":
        return "it would fire on the sync's own statements"
    if definition.kind in OUTWARD_KINDS or (
        definition.kind == "EXTENSION" and _OUTWARD_EXTENSION.fullmatch(definition.name)
    ):
        return "it leads to another server"
    verdict = policy.definitions.get(definition.label)
    if verdict == "skip":
        return "the policy skips it"
    if verdict != "keep" and _OUTWARD_CODE.search(definition.create):
        return "it connects to another server"
    return dump.closed.get(definition.id)


def _detected(texts: Sequence[str]) -> Iterator[tuple[int, str]]:
    """What the audit would report."""
    for index, hits in Detector().find_column(texts, "").items():
        real = (hit for hit in hits if not shapes.SYNTHETIC.fullmatch(texts[index][hit.start : hit.end]))
        yield from ((index, hit.type) for hit in real)
    for index, text in enumerate(texts):
        yield from ((index, type_) for type_, excuse in shapes.audit_hits([text]) if not excuse)
