"""Whoever migrates the target keeps its ledger. An empty one is filled if the schema bears it out."""

from collections.abc import Callable, Mapping
from hashlib import blake2b

from gate_bus.messages import Describe, KeyHashes, Offer, Opened
from gate_bus.sync.consumer.conversation import Conversation
from gate_bus.sync.consumer.memory import LedgerVerdict
from gate_bus.sync.consumer.target import Target
from gate_bus.sync.ledgers import structure


def ledgers_to_fill(
    talk: Conversation,
    target: Target,
    opened: Opened,
    last: LedgerVerdict | None,
    warn: Callable[[str], object],
) -> tuple[Mapping[str, Offer], LedgerVerdict | None]:
    """Also gives the verdict to remember if no row comes, which spares the next round the question."""
    ledgers = {o.entity: o for o in opened.offers if o.is_ledger and o.entity in target.catalog}
    if not (empty := sorted(name for name in ledgers if target.load(name).is_empty())):
        return {}, None
    ours = structure(target.connection, target.catalog.values())
    facts = blake2b(repr([empty, opened.structure, sorted(ours)]).encode(), digest_size=8).hexdigest()
    if is_known := last is not None and last.facts == facts:
        verdict = last
    else:
        replies = talk.ask(Describe(what="structure"))
        theirs = {part for reply in replies if isinstance(reply, KeyHashes) for part in reply.hashes}
        verdict = LedgerVerdict(facts=facts, lacks_schema=not theirs <= set(ours))
    if verdict and verdict.lacks_schema:
        warn(
            f"{', '.join(empty)} stays empty, since the target lacks part of the source's schema. "
            "Copy the schema again, or pass --schema."
        )
        return {}, verdict
    if is_known and opened.news is not None and opened.news.keys().isdisjoint(empty):
        return {}, verdict
    return {name: ledgers[name].model_copy(update={"mode": "whole"}) for name in empty}, verdict
