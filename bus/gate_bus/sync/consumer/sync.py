"""The consumer's half of a round: after it, the target mirrors one masked snapshot of the source."""

import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from gate.errors import GateError, JobError
from gate_bus.mailbox import Mailbox
from gate_bus.messages import (
    PROTOCOL,
    Done,
    KeyHashes,
    ListKeys,
    MaskedPage,
    Offer,
    Open,
    Opened,
    Read,
    SumKeys,
    spell,
)
from gate_bus.sync.consumer.conversation import Conversation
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
        loads = {name: target.load(name, offer.key, offer.partitions) for name, offer in offers.items()}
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
        if astray := [name for name in changes if not _catch_up(talk, loads[name], offers[name], done)]:
            self._read(talk, Read(whole=astray), loads, offers)
        target.save_cursors({name: offer.cursor for name, offer in offers.items()})
        return loads

    def _read(
        self, talk: Conversation, read: Read, loads: Mapping[str, Load], offers: Mapping[str, Offer]
    ) -> Done:
        for name in read.whole:
            loads[name].clear(offers[name].large)
        for reply in talk.ask(read):
            if isinstance(reply, MaskedPage):
                loads[reply.entity].add(reply.columns, reply.text, len(reply.rows))
                self.progress(reply.entity, loads[reply.entity].received)
        assert isinstance(reply, Done)
        for name, sent in reply.sent.items():
            if loads[name].received != sent:
                raise JobError(f"{loads[name].received} of the {sent} rows of {name} arrived. Sync again.")
        return reply


def _catch_up(talk: Conversation, load: Load, offer: Offer, done: Done) -> bool:
    """Apply a table's changes and deletes. False if it still differs from the source."""
    load.make_room()
    expected = [done.key_sums[offer.entity]]
    if load.key_sums() != expected:
        if not load.key:
            return False
        _delete_gone(talk, load, offer.entity)
        if load.key_sums() != expected:
            return False
    load.merge()
    return offer.entity not in done.row_sums or load.row_sum() == done.row_sums[offer.entity]


def _delete_gone(talk: Conversation, load: Load, entity: str) -> None:
    answer = talk.ask(SumKeys(entity=entity, buckets=load.buckets))
    ours = load.key_sums(load.buckets)  # while the producer works out its own
    *_, done = answer
    assert isinstance(done, Done)
    differing = [index for index, theirs in enumerate(done.bucket_sums) if theirs != ours[index]]
    for reply in talk.ask(ListKeys(entity=entity, buckets=load.buckets, wanted=differing)):
        if isinstance(reply, KeyHashes):
            load.keep_keys(reply.hashes)
    load.delete_others(differing)
