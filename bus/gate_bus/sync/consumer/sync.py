"""The consumer's half of a round: after it, the target mirrors one masked snapshot of the source."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from gate.errors import GateError, JobError
from gate_bus.mailbox import Mailbox
from gate_bus.messages import (
    PROTOCOL,
    Done,
    Fetch,
    KeyHashes,
    ListKeys,
    MaskedPage,
    Message,
    Offer,
    Open,
    Opened,
    Read,
    SumKeys,
    spell,
)
from gate_bus.sync.consumer.conversation import Conversation
from gate_bus.sync.consumer.listing import Listing
from gate_bus.sync.consumer.load import Load
from gate_bus.sync.consumer.target import Target, open_target


class Moved(NamedTuple):
    rows: int
    deleted: int
    reloaded: bool


@dataclass(frozen=True)
class Consumer:
    target_url: str
    bus_url: str
    tables: list[str] | None = None
    replace: bool = False
    repair: bool = False
    producer: str = "producer"
    timeout: float = 30
    progress: Callable[[str, int], None] = lambda table, rows: None
    warn: Callable[[str], object] = lambda text: None

    def sync(self) -> dict[str, Moved]:
        address = f"sync-{spell(secrets.randbits(64))}"
        with (
            Mailbox(self.bus_url, "consumer", address) as bus,
            open_target(self.target_url, self.timeout, self.warn) as target,
        ):
            talk = Conversation(bus, self.producer, self.timeout)
            try:
                loads = self._round(talk, target)
            finally:
                with suppress(GateError):  # the producer also gives up by itself
                    talk.close()
        return {name: Moved(load.received, load.deleted, load.whole) for name, load in loads.items()}

    def _round(self, talk: Conversation, target: Target) -> dict[str, Load]:
        cursors = target.cursors()
        *_, opened = talk.ask(Open(protocol=PROTOCOL, entities=self.tables, cursors=cursors))
        assert isinstance(opened, Opened)
        target.check(opened)
        offers = {offer.entity: offer for offer in opened.offers}
        for name in cursors.keys() & target.catalog.keys() - offers.keys() if self.tables is None else ():
            if not target.load(name).is_empty():
                self.warn(f"{name} is no longer synced, but still has rows in the target. Delete them there.")
        loads = {
            name: target.load(name, offer.key, offer.partitions, offer.compared)
            for name, offer in offers.items()
        }
        occupied = [name for name, load in loads.items() if name not in cursors and not load.is_empty()]
        if occupied and not self.replace:
            raise GateError(
                f"target: there are rows that no sync put there, in {', '.join(occupied)}. "
                "The target becomes a mirror, so they would be lost. To allow that, pass --replace."
            )
        changes = [name for name, offer in offers.items() if offer.mode != "whole"]
        check = [name for name in changes if self.repair or offers[name].mode == "check"]
        whole = [name for name in offers if name not in changes]
        done = self._read(talk, Read(whole=whole, changes=changes, check=check), loads, offers)
        if astray := [name for name in changes if not self._catch_up(talk, loads[name], name, done)]:
            self._read(talk, Read(whole=astray), loads, offers)
        target.save_cursors({name: offer.cursor for name, offer in offers.items()})
        return loads

    def _read(
        self, talk: Conversation, read: Read, loads: Mapping[str, Load], offers: Mapping[str, Offer]
    ) -> Done:
        for name in read.whole:
            loads[name].clear(offers[name].large)
        return self._receive(talk.ask(read), loads)

    def _receive(self, replies: Iterable[Message], loads: Mapping[str, Load]) -> Done:
        arrived: Counter[str] = Counter()
        for reply in replies:
            if isinstance(reply, MaskedPage):
                loads[reply.entity].add(reply.columns, reply.text, len(reply.rows))
                arrived[reply.entity] += len(reply.rows)
                self.progress(reply.entity, loads[reply.entity].received)
        assert isinstance(reply, Done)
        for name, sent in reply.sent.items():
            if arrived[name] != sent:
                raise JobError(f"{arrived[name]} of the {sent} rows of {name} arrived. Sync again.")
        return reply

    def _catch_up(self, talk: Conversation, load: Load, entity: str, done: Done) -> bool:
        """Apply a table's changes and deletes. False if it still differs from the source."""
        load.make_room()
        expected = [done.key_sums[entity]]
        if load.key_sums() != expected and not (load.compared and self._mend(talk, load, entity, expected)):
            return False
        load.merge()
        return entity not in done.row_sums or load.row_sum() == done.row_sums[entity]

    def _mend(self, talk: Conversation, load: Load, entity: str, expected: list[str]) -> bool:
        """Delete the rows that have gone, and fetch those that are missing though they have not changed."""
        listing = _list_differing(talk, load, entity)
        load.delete_unlisted(listing)
        if load.key_sums() == expected:
            return True
        for hashes in load.missing(listing):
            self._receive(talk.ask(Fetch(entity=entity, hashes=hashes)), {entity: load})
        return load.key_sums() == expected


def _list_differing(talk: Conversation, load: Load, entity: str) -> Listing:
    answer = talk.ask(SumKeys(entity=entity, buckets=load.buckets))
    ours = load.key_sums(load.buckets)  # while the producer works out its own
    *_, done = answer
    assert isinstance(done, Done)
    differing = [index for index, theirs in enumerate(done.bucket_sums) if theirs != ours[index]]
    listing = load.listing(differing)
    replies = talk.ask(ListKeys(entity=entity, buckets=load.buckets, wanted=differing))
    listing.fill(reply.hashes for reply in replies if isinstance(reply, KeyHashes))
    return listing
