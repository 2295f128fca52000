"""The consumer's half of a round: after it, the target mirrors one masked snapshot of the source."""

import secrets
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from gate.errors import GateError
from gate_bus.mailbox import Mailbox
from gate_bus.messages import PROTOCOL, Definitions, Describe, Offer, Open, Opened, spell, unspell
from gate_bus.postgres import migrate
from gate_bus.postgres.identity import refuse_source_as_target
from gate_bus.sync.consumer.after import Script
from gate_bus.sync.consumer.conversation import Conversation
from gate_bus.sync.consumer.load import Load
from gate_bus.sync.consumer.local.orphans import Fate
from gate_bus.sync.consumer.memory import Memory, Standing, TableState
from gate_bus.sync.consumer.own_ledgers import ledgers_to_fill
from gate_bus.sync.consumer.patch import patch
from gate_bus.sync.consumer.schema.migration import Migration, followed_digest, is_empty
from gate_bus.sync.consumer.status import record_failure, record_success
from gate_bus.sync.consumer.target import Target, open_target
from gate_bus.sync.consumer.transfer import Transfer
from gate_bus.sync.consumer.triage import Triage
from gate_bus.sync.consumer.watch import Watch


class Moved(NamedTuple):
    rows: int
    deleted: int
    reloaded: bool


class Outcome(dict[str, Moved]):
    """What moved, by table, and what else the round did."""

    created = dropped = 0  # definitions
    local: Mapping[str, Mapping[Fate, int]] = {}  # by table, the target's own rows that gave way
    messages = range(0)  # the ids on the bus that the round's messages lie among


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
    follow: bool = False  # another round comes soon
    schema: bool = False
    keep_local: bool = False
    after: Script | None = None
    before_commit: Callable[[Outcome], None] = lambda outcome: None  # may raise, and then nothing commits

    def sync(self) -> Outcome:
        try:
            return self._sync()
        except Exception as error:
            record_failure(self.target_url, error)
            raise

    def _sync(self) -> Outcome:
        address, outcome = f"sync-{spell(secrets.randbits(64))}", Outcome()
        with (
            Mailbox(self.bus_url, "consumer", address) as bus,
            open_target(self.target_url, self.timeout) as target,
        ):
            talk = Conversation(bus, self.producer, self.timeout)
            memory = Memory(target.connection, self.tables)
            if not (self.replace or self.repair or self.schema):
                memory.recall(target.cursors)
            try:
                opened = self._open(talk, target, memory)
                self._round(talk, target, memory, opened, outcome)
            finally:
                with suppress(GateError):  # the producer also gives up by itself
                    talk.close()
            target.settle(opened.sequences, self.warn, self.after)
            outcome.local, outcome.messages = dict(target.local.fates), talk.messages
            self.before_commit(outcome)
            record_success(target.connection, of_all_tables=self.tables is None)
        return outcome

    def _open(self, talk: Conversation, target: Target, memory: Memory) -> Opened:
        follows = followed_digest(target.connection) is not None
        wants_schema = self.schema or follows or is_empty(target.connection)
        request = Open(
            protocol=PROTOCOL, entities=self.tables, wants_schema=wants_schema, since=memory.last.bookmark
        )
        *_, reply = talk.ask(request) if request.since else [None]
        if not (was_brief := isinstance(reply, Opened)):
            *_, reply = talk.ask(request.model_copy(update={"cursors": target.cursors}))
        assert isinstance(reply, Opened)
        opened = memory.complete(reply, was_brief)
        refuse_source_as_target(target.connection, opened.source, unspell(opened.xmax))
        if self.schema and not opened.definitions:
            raise GateError("--schema needs a policy that lets definitions cross. Set 'schema: true' in it.")
        if follows and not opened.definitions:
            self.warn("the policy no longer lets definitions cross, so the target's schema stays as it is.")
        for warning in opened.warnings:
            self.warn(warning)
        return opened

    def _round(
        self, talk: Conversation, target: Target, memory: Memory, opened: Opened, outcome: Outcome
    ) -> None:
        watch, verdict = Watch(target.connection), None
        offers = {offer.entity: offer for offer in opened.offers}
        cursors = {name: offer.cursor for name, offer in offers.items()}
        target.refuse_routes(offers)
        if not opened.definitions:
            cursors |= {name: "" for name, offer in offers.items() if offer.is_ledger}
            ledgers, verdict = ledgers_to_fill(talk, target, opened, memory.last.ledgers, self.warn)
            offers = {name: offer for name, offer in offers.items() if not offer.is_ledger} | dict(ledgers)
            target.check(offers.values())
        self._refuse_to_lose_rows(target, offers)
        migrate.migrate(target.connection, "gate")
        target.local.begin(target.catalog, offers.keys(), self.keep_local)
        if opened.definitions:
            if migration := self._migration(talk, target, opened.definitions):
                target.migrate(migration, offers)
                outcome.created, outcome.dropped = len(migration.plan.fresh), migration.dropped
            target.check(offers.values())
        self._warn_of_leftovers(target, cursors.keys())
        loads = {name: target.load(name, offer) for name, offer in offers.items()}
        for load in loads.values() if self.keep_local else ():
            if target.local.track(load.table, list(map(load.table.column, load.key)) or load.table.stored):
                target.hold_back(load.table)
        key_sums = self._move(
            talk, target, offers, loads, Triage(opened, memory.last.tables, watch, self.follow)
        )
        target.save_cursors(cursors)
        watch.take_own_writes()
        tables = {
            name: TableState(key_sum=key_sums[name], seal=watch.left(load.table, load.compared))
            for name, load in loads.items()
            if cursors[name]
        }
        is_filled = any(load.received for name, load in loads.items() if offers[name].is_ledger)
        memory.save(
            Standing(
                bookmark=opened.bookmark if cursors else "",
                cursors=cursors,
                sequences=opened.sequences,
                tables=tables,
                ledgers=None if is_filled else verdict,
            )
        )
        outcome.update({name: Moved(load.received, load.deleted, load.whole) for name, load in loads.items()})

    def _move(
        self,
        talk: Conversation,
        target: Target,
        offers: Mapping[str, Offer],
        loads: Mapping[str, Load],
        triage: Triage,
    ) -> dict[str, str]:
        """Bring the rows in step, and give each table's key checksum."""
        key_sums = triage.quiet(loads)
        if patchable := triage.patchable(loads):
            key_sums |= patch(talk, target, loads, patchable)
        if rest := {name: offer for name, offer in offers.items() if name not in key_sums}:
            key_sums |= Transfer(talk, rest, loads, self.progress).run(self.repair)
        return key_sums | {name: load.key_sums()[0] for name, load in loads.items() if load.whole}

    def _migration(self, talk: Conversation, target: Target, digest: str) -> Migration | None:
        followed = followed_digest(target.connection)
        anew = not followed or (self.schema and self.repair)
        if followed == digest and not anew:
            return None
        replies = talk.ask(Describe(what="definitions"))
        definitions = [item for reply in replies if isinstance(reply, Definitions) for item in reply.items]
        return Migration(target.connection, digest, definitions, anew)

    def _warn_of_leftovers(self, target: Target, offered: Set[str]) -> None:
        if self.tables is None:
            for name in target.cursors.keys() & target.catalog.keys() - offered:
                if not target.load(name).is_empty():
                    self.warn(
                        f"{name} is no longer synced, but still has rows in the target. Delete them there."
                    )

    def _refuse_to_lose_rows(self, target: Target, offers: Mapping[str, Offer]) -> None:
        if self.replace:
            return
        present = [name for name, offer in offers.items() if name in target.catalog and not offer.is_ledger]
        if occupied := [n for n in present if n not in target.cursors and not target.load(n).is_empty()]:
            raise GateError(
                f"target: there are rows that no sync put there, in {', '.join(occupied)}. "
                "The target becomes a mirror, so they would be lost. To allow that, pass --replace."
            )
        if not self.keep_local and (
            own := [n for n in present if target.local.registry.count_local(target.catalog[n])]
        ):
            raise GateError(
                f"target: --keep-local has kept rows in {', '.join(own)}. "
                "Pass it again, or pass --replace to delete them."
            )
