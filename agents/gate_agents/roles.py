"""The roles. A tool that is not listed for a role cannot be called in it."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import NamedTuple

from gate_agents.tools import consumer, insert, local, producer
from gate_agents.tools.base import Setup, Tool


class Role(NamedTuple):
    tools: Mapping[str, type[Tool]]
    options: tuple[str, ...]  # the only ones that its tools are given
    check: Callable[[Setup], None]  # run before a model starts


ROLES = {
    "producer": Role(
        {
            "mailbox_wait": producer.MailboxWait,
            "mailbox_send": producer.MailboxSend,
            "query_masked": producer.QueryMasked,
        },
        ("source", "bus", "policy"),
        producer.check,
    ),
    "consumer": Role(
        {
            "mailbox_wait": consumer.MailboxWait,
            "mailbox_send": consumer.MailboxSend,
            "insert_rows": insert.InsertRows,
            "query_local": local.QueryLocal,
            "watermark": local.Watermark,
        },
        ("target", "bus"),
        consumer.check,
    ),
}


def system_prompt(role: str) -> str:
    """It explains the job. No safeguard depends on it."""
    return files("gate_agents.adapters").joinpath(f"{role}.md").read_text(encoding="utf-8")
