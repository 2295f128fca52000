"""The rows of a round: whole tables, changes, and what the checksums show to be amiss."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from gate.errors import JobError
from gate_bus.messages import Done, Fetch, KeyHashes, ListKeys, MaskedPage, Message, Offer, Read, SumKeys
from gate_bus.sync.consumer.conversation import Conversation
from gate_bus.sync.consumer.listing import Listing
from gate_bus.sync.consumer.load import Load


class Transfer:
    def __init__(
        self,
        talk: Conversation,
        offers: Mapping[str, Offer],
        loads: Mapping[str, Load],
        progress: Callable[[str, int], None],
    ) -> None:
        self._talk, self._offers, self._loads, self._progress = talk, offers, loads, progress

    def run(self, repair: bool) -> Mapping[str, str]:
        """Gives the key checksums that the source told."""
        changes = [name for name, offer in self._offers.items() if offer.mode != "whole"]
        check = [name for name in changes if repair or self._offers[name].mode == "check"]
        whole = [name for name in self._offers if name not in changes]
        done = self._read(Read(whole=whole, changes=changes, check=check))
        if astray := [name for name in changes if not self._catch_up(self._loads[name], name, done)]:
            self._read(Read(whole=astray))
        return done.key_sums

    def _read(self, read: Read) -> Done:
        for name in read.whole:
            self._loads[name].clear(self._offers[name].large)
        return self._receive(self._talk.ask(read))

    def _receive(self, replies: Iterable[Message]) -> Done:
        arrived: Counter[str] = Counter()
        for reply in replies:
            if isinstance(reply, MaskedPage):
                self._loads[reply.entity].add(reply.columns, reply.text, len(reply.rows))
                arrived[reply.entity] += len(reply.rows)
                self._progress(reply.entity, self._loads[reply.entity].received)
        assert isinstance(reply, Done)
        for name, sent in reply.sent.items():
            if arrived[name] != sent:
                raise JobError(f"{arrived[name]} of the {sent} rows of {name} arrived. Sync again.")
        return reply

    def _catch_up(self, load: Load, entity: str, done: Done) -> bool:
        """Apply a table's changes and deletes. False if it still differs from the source."""
        load.make_room()
        expected = [done.key_sums[entity]]
        if load.key_sums() != expected and not (load.compared and self._mend(load, entity, expected)):
            return False
        load.merge()
        return entity not in done.row_sums or load.row_sum() == done.row_sums[entity]

    def _mend(self, load: Load, entity: str, expected: list[str]) -> bool:
        """Delete the rows that have gone, and fetch those that are missing though they have not changed."""
        listing = _list_differing(self._talk, load, entity)
        load.delete_unlisted(listing)
        if load.key_sums() == expected:
            return True
        for hashes in load.missing(listing):
            self._receive(self._talk.ask(Fetch(entity=entity, hashes=hashes)))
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
