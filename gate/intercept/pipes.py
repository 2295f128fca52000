"""Carries bytes between file descriptors: output through a redactor, and SQL past lineage."""

import codecs
import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from select import select
from typing import TypeVar

from gate.errors import GateError
from gate.find.blocks import BLOCK, MAX_HELD, Incoming
from gate.lineage.arguments import MAX_SQL_BYTES

_COLOUR = "\x1b\\[[0-9;]*m"
BINARY = "output withheld: it is binary, and gate can only redact text"

Item = TypeVar("Item")

_SQL_PAUSE = 0.05  # seconds of quiet after which the SQL so far is passed on


def text_source(descriptor: int) -> Incoming:
    # Bytes that are not UTF-8 come out as they went in.
    decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode

    def read(wait: float | None) -> str | None:
        while select([descriptor], [], [], wait)[0]:
            data = burst(descriptor)
            if b"\0" in data:
                raise GateError(BINARY)
            text = decode(data, not data)
            if "\x1b" in text:  # a colour between a name and its value would hide the one from the other
                text = re.sub(_COLOUR, "", text)
            if text or not data:
                return text
        return None

    return Incoming(read=read)


def whole_lines(descriptor: int) -> Iterator[str]:
    """The text as it comes, in pieces that end with a line, or else are long."""
    held = b""
    while data := burst(descriptor):
        held += data
        if end := len(held) if len(held) >= BLOCK else held.rfind(b"\n") + 1:
            yield held[:end].decode(errors="surrogateescape")
            held = held[end:]
    yield held.decode(errors="surrogateescape")


def emptied(queue: deque[Item]) -> Iterator[Item]:
    while queue:
        yield queue.popleft()


def read_all(descriptor: int) -> bytes:
    with open(descriptor, "rb", closefd=False) as pipe:
        data = pipe.read(MAX_HELD + 1)
    if len(data) > MAX_HELD:
        raise GateError(f"output withheld: over {MAX_HELD >> 20} MiB cannot go through a tool's pipe setting")
    return data


def write_text(descriptor: int, pieces: Iterable[str]) -> None:
    for piece in pieces:
        write(descriptor, piece.encode(errors="surrogateescape"))


def write(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:  # Node.js leaves the pipes that it shares non-blocking
            select([], [descriptor], [])


def discard(descriptor: int) -> None:
    """Stops reading a pipe. Closing it would free its number while other code still uses that."""
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), descriptor)


def is_file(descriptor: int) -> bool:
    return stat.S_ISREG(os.fstat(descriptor).st_mode)


def peek_file(descriptor: int) -> bytes:
    """What is left of a file, which stays there for the child to read."""
    return os.pread(descriptor, MAX_SQL_BYTES + 1, os.lseek(descriptor, 0, os.SEEK_CUR))


def relay_sql(source: int, sink: int, check: Callable[[bytes], None]) -> None:
    """Copy input, showing `check` all of it so far before the child sees any more."""
    seen = b""
    while select([source], [], [])[0] and (data := burst(source, MAX_SQL_BYTES + 1, _SQL_PAUSE)):
        if len(seen) <= MAX_SQL_BYTES:
            check(seen := seen + data)
        write(sink, data)


def burst(descriptor: int, size: int = BLOCK, pause: float = 0) -> bytes:
    """What can be read with no longer wait than `pause`, up to `size`."""
    pieces = [os.read(descriptor, size)]
    while pieces[-1] and (size := size - len(pieces[-1])) and select([descriptor], [], [], pause)[0]:
        pieces.append(os.read(descriptor, size))
    return b"".join(pieces)
