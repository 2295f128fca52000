"""Output that is redacted as it arrives."""

import json
import re
from collections.abc import Callable, Iterator

from gate.find.blocks import BLOCK, Block, Incoming, blocks
from gate.find.engine import Engine
from gate.redact.summary import Summary

SUMMARY_WAIT = 0.5  # seconds to wait for the end after a JSON object, before taking it for a stream's first


class Stream:
    """With `are_rows`, the text is what the query printed, and not a message."""

    def __init__(
        self,
        engine: Engine,
        incoming: Incoming,
        replace: Callable[[Block], str],
        summary: Summary,
        *,
        are_rows: bool,
    ) -> None:
        self._engine, self._incoming, self._replace, self._summary = engine, incoming, replace, summary
        self._are_rows = are_rows
        self.judged = 0  # characters of input behind what has been yielded
        self.has_summary = False

    def redacted(self, *, with_summary: bool = False) -> Iterator[str]:
        for block in blocks(self._engine, self._incoming, is_result=self._are_rows):
            text = self._replace(block)
            if not self.judged and self._are_rows and self._engine.fields.plan.header == "added":
                text = text.partition("\n")[2]  # gate asked for the header, and the user did not
            is_whole_object = block.is_one_object and not block.is_open and text.rstrip().endswith("}")
            if with_summary and is_whole_object and self._summary.redacted and self._is_at_end():
                text, self.has_summary = _with_summary(text, self._summary.as_dict()), True
            self.judged += block.end - block.start
            yield text

    def _is_at_end(self) -> bool:
        rest = self._incoming.peek(BLOCK, SUMMARY_WAIT)
        return not rest.strip() and self._incoming.is_all_there


def _with_summary(text: str, summary: object) -> str:
    end = text.rindex("}")
    body = re.sub(r',\s*"_gate_summary": ?\{[^{}]*\}(?=\s*$)', "", text[:end])
    members = body.rstrip()
    closing = body[len(members) :]
    indent = closing + "  " if "\n" in closing else ""
    return (
        f'{members},{indent}"_gate_summary":{json.dumps(summary, separators=(",", ":"))}{closing}{text[end:]}'
    )
