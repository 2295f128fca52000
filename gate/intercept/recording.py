"""Lets a redactor judge a tool's output, and keeps the output itself, for those who need both."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from select import select

from gate.errors import GateError
from gate.find.blocks import Incoming
from gate.intercept import pipes
from gate.redact.redactor import Redactor

MAX_RECORD = 8 * 1024 * 1024  # characters that may wait to be judged; the time for more would stall a backup

_NOT_TEXT = re.compile("[\udc80-\udcff]")


class Recording:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        self._pieces: deque[str] = deque()
        self._read_count = self._taken_count = 0

    def judged(self, redactor: Redactor, *, are_rows: bool) -> Iterator[tuple[str, str]]:
        """Each stretch as it came, and redacted. It stops at binary data. A limit raises GateError."""
        stream = redactor.stream(Incoming(read=self._read), are_rows=are_rows)
        for redacted in stream.redacted():
            yield self._take(stream.judged), redacted

    def unjudged(self) -> str:
        """What has been read and not given. The rest is still in the descriptor."""
        return "".join(pipes.emptied(self._pieces)) + self._decode(b"", True)

    def _read(self, wait: float | None) -> str | None:
        if self._read_count - self._taken_count > MAX_RECORD:
            raise GateError(f"one line or value is longer than {MAX_RECORD >> 20} MiB")
        while select([self._descriptor], [], [], wait)[0]:
            data = pipes.burst(self._descriptor)
            self._pieces.append(text := self._decode(data, not data))
            self._read_count += len(text)
            if "\0" in text and _NOT_TEXT.search(text):
                return ""
            if text or not data:
                return text.replace("\0", "\n")  # as `psql -0` ends its rows
        return None

    def _take(self, end: int) -> str:
        """All that is left of the first `end` characters."""
        taken = []
        while self._taken_count < end:
            piece, wanted = self._pieces.popleft(), end - self._taken_count
            if len(piece) > wanted:
                self._pieces.appendleft(piece[wanted:])
            taken.append(piece[:wanted])
            self._taken_count += len(taken[-1])
        return "".join(taken)


def changed_lines(raw: str, redacted: str) -> dict[str, str]:
    """Each line that redaction has changed, with what it has become."""
    before, after = raw.split("\n"), redacted.split("\n")
    if len(before) != len(after):  # a value of several lines has become one
        return {}
    return {line: new for line, new in zip(before, after, strict=True) if line != new}
