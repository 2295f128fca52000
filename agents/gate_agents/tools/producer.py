"""The producer's tools. Rows come from the masking reader every time, and never from the model."""

import time
from functools import cache
from typing import Self

from pydantic import Field, model_validator

from gate.mask.schema import ROW_CAP
from gate_agents.tools import screen
from gate_agents.tools.base import Answer, MessageId, Paging, Refusal, Setup, Text, Tool, Wait
from gate_agents.tools.records import page_records
from gate_bus.cli.key import mask_key
from gate_bus.mailbox import Delivery, Mailbox
from gate_bus.messages import BadMessage, Failure, MaskedPage, Note, Query, Reply
from gate_bus.sync.producer import query
from gate_bus.sync.producer.policy_file import policy_file
from gate_bus.sync.producer.roster import RosterKeeper
from gate_bus.sync.producer.service import Producer


def check(setup: Setup) -> None:
    with _producer(setup).source(try_masks=True):
        setup.mailbox().close()


class Reference(Paging):
    """The 'ref' of a query_masked result, unchanged."""

    entity: str

    def page(self, setup: Setup) -> MaskedPage:
        with _producer(setup).source() as source:
            return query.answer(source, self.query(self.entity))


class QueryMasked(Reference, Tool):
    """Read one page of one table, with personal data masked. 'more' says that rows follow, and 'after'
    continues there. To send the rows, give the result's 'ref' to mailbox_send."""

    def run(self, setup: Setup) -> Answer:
        return {"ref": self.model_dump(exclude_defaults=True)} | page_records(self.page(setup))

    @classmethod
    def describe(cls, setup: Setup) -> str:
        lines = [super().describe(setup)]
        if "policy" in setup.options:
            lines.append("The entities and their columns (* is masked, so it cannot be filtered by):")
            for entity, rules in policy_file(setup.option("policy"))().synced.items():
                columns = (name + "*" * (rule.mask != "keep") for name, rule in rules.items())
                lines.append(f"{entity}: {', '.join(columns)}")
        return "\n".join(lines)


class MailboxWait(Wait):
    """Wait for a consumer's request. Answer it with mailbox_send, or it comes back later."""

    def run(self, setup: Setup) -> Answer:
        producer, deadline = _producer(setup), time.monotonic() + self.timeout
        with setup.mailbox() as mailbox:
            while delivery := mailbox.wait(deadline - time.monotonic(), lease=setup.lease):
                if request := _sort_out(producer, mailbox, delivery):
                    asked = request.model_dump(exclude_defaults=True)
                    return {"id": delivery.id, "kind": request.kind, "request": asked}
                if time.monotonic() > deadline:
                    break
        return {"kind": "timeout"}


class MailboxSend(Tool):
    """Reply to a request, once, with exactly one of: 'ref' to send masked rows, 'text', or 'error'.
    Rows cannot be typed in."""

    reply_to: MessageId = Field(description="The 'id' that mailbox_wait gave.")
    ref: Reference | None = None
    text: Text | None = None
    error: Text | None = Field(None, description="Why the request cannot be met.")

    @model_validator(mode="after")
    def _one_content(self) -> Self:
        if [self.ref, self.text, self.error].count(None) != 2:
            raise ValueError("give exactly one of ref, text and error")
        return self

    def run(self, setup: Setup) -> Answer:
        with setup.mailbox() as mailbox:
            delivery = mailbox.fetch(self.reply_to)
            if not delivery or delivery.reply_to or mailbox.state(delivery.id) == "done":
                raise Refusal("arguments", "reply_to is no open request. Use an id from mailbox_wait, once.")
            reply = self._reply(setup)
            sent = mailbox.reply(delivery.id, reply)
            mailbox.acknowledge(delivery.id)
        rows = {"count": len(reply.rows), "more": reply.more} if isinstance(reply, MaskedPage) else {}
        return {"id": sent, "reply_to": delivery.id, "kind": reply.kind} | rows

    def _reply(self, setup: Setup) -> Reply:
        if self.ref:
            return self.ref.page(setup)
        return Note(text=self.text) if self.text else Failure(code="bad_request", message=self.error or "")


def _sort_out(producer: Producer, mailbox: Mailbox, delivery: Delivery) -> Query | Note | None:
    """The request, if it is one for the model. Any other is answered here."""
    try:
        request = delivery.message()
        if isinstance(request, Note | Query):
            screen.check_message(request)
            capped = isinstance(request, Query) and request.limit > ROW_CAP
            return request.model_copy(update={"limit": ROW_CAP}) if capped else request
    except (BadMessage, Refusal) as refusal:
        reason = "malformed message." if screen.find(str(refusal)) else str(refusal)  # it may repeat a key
        mailbox.reply(delivery.id, Failure(code="bad_request", message=reason))
        mailbox.acknowledge(delivery.id)
    else:
        producer.handle(mailbox, delivery)  # a sync's round, as `gate producer` answers it
    return None


def _producer(setup: Setup) -> Producer:
    source, policy = setup.option("source"), setup.option("policy")
    return Producer(source, policy_file(policy), mask_key(policy), keeper=_keeper(source))


@cache
def _keeper(source: str) -> RosterKeeper:
    """One for each source, so that a tool call does not read everybody again."""
    return RosterKeeper()
