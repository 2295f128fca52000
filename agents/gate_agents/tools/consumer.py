"""The consumer's end of the mailbox."""

from typing import Self

from pydantic import Field, model_validator

from gate_agents.tools import screen
from gate_agents.tools.base import Answer, Paging, Refusal, Setup, Text, Tool, Wait
from gate_agents.tools.local import reading
from gate_agents.tools.records import page_records
from gate_bus.messages import Failure, MaskedPage, Note


def check(setup: Setup) -> None:
    with reading(setup):
        setup.mailbox().close()


class MailboxSend(Paging, Tool):
    """Ask the producer for one page of masked rows, such as {"entity": "customers", "limit": 5}, or send it
    a 'text'. The answer comes through mailbox_wait."""

    entity: Text | None = Field(None, description="A table, as watermark names it.")
    text: Text | None = None

    @model_validator(mode="after")
    def _one_content(self) -> Self:
        if bool(self.entity) == bool(self.text) or (self.text and (self.where or self.after is not None)):
            raise ValueError("give either entity, with its limit, after and where, or text")
        return self

    def run(self, setup: Setup) -> Answer:
        request = Note(text=self.text) if self.text else self.query(self.entity or "")
        screen.check_message(request)
        with setup.mailbox() as mailbox:
            return {"id": mailbox.request(request, setup.producer), "kind": request.kind}


class MailboxWait(Wait):
    """Wait for the producer's reply. Store rows by giving the reply's 'id' to insert_rows as 'message', or
    they come back later. If 'more' is true, ask again with the reply's 'after'."""

    def run(self, setup: Setup) -> Answer:
        with setup.mailbox() as mailbox:
            if not (delivery := mailbox.wait(self.timeout, lease=setup.lease)):
                return {"kind": "timeout"}
            reply = delivery.message()
            if not (isinstance(reply, MaskedPage) and reply.rows):
                mailbox.acknowledge(delivery.id)
        head = {"id": delivery.id, "reply_to": delivery.reply_to, "kind": reply.kind}
        if isinstance(reply, MaskedPage):
            return head | page_records(reply)
        if not isinstance(reply, Note | Failure):
            raise Refusal("arguments", f"a reply of kind {reply.kind} is not for an agent. Wait again.")
        screen.check_message(reply)
        return head | {"text": reply.text if isinstance(reply, Note) else reply.message}
