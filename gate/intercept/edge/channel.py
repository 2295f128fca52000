"""The pipes of one line: its stdout, its stderr, and the notes that taps send to its edge.

They are named pipes in a private folder, or, where a sandbox may allow no file, inherited descriptors.
"""

import marshal
import os
import re
import stat
import struct
from collections.abc import Iterator
from select import PIPE_BUF
from typing import Any, Literal, NamedTuple, cast, get_args

VARIABLE = "GATE_EDGE"
NAME = "[0-9a-f]{12}"
FOLDER_IN_SHELL = "${TMPDIR:-/tmp}/gate-"
INHERITED = "inherited"
DESCRIPTORS = {"notes": 101, "out": 102, "err": 103}  # above any that a shell line uses

# What the line does to a tap's output: keeps its words whole, may cut them, only counts, or only hands it to
# another guarded tool. Or else the tap is at an encoder.
Shape = Literal["whole", "cut", "counted", "handed", "encoded"]

# A write of up to PIPE_BUF bytes is never mixed with another process's, so a note travels in such packets.
_HEAD = struct.Struct("8sH?")  # the note's id, the packet's length, and whether it is the last
_PACKET = PIPE_BUF - _HEAD.size


class Role(NamedTuple):
    """What the hook tells a tap."""

    edge: str
    shape: Shape
    to_file: bool = False

    def __str__(self) -> str:
        return f"{self.edge},{self.shape}{',file' if self.to_file else ''}"

    @classmethod
    def parse(cls, text: str) -> "Role | None":
        found = re.fullmatch(rf"({NAME}|{INHERITED}),({'|'.join(get_args(Shape))})(,file)?", text)
        return cls(found[1], cast(Shape, found[2]), bool(found[3])) if found else None


def new_name() -> str:
    return os.urandom(6).hex()


def path(name: str, pipe: str = "") -> str:
    return os.path.join(os.environ.get("TMPDIR") or "/tmp", f"gate-{name}", pipe)


def connect(name: str) -> int | None:
    """Where to send notes, or None if that edge is no longer there."""
    try:
        if name == INHERITED:
            notes = DESCRIPTORS["notes"]
        else:
            notes = os.open(path(name, "notes"), os.O_WRONLY | os.O_NONBLOCK)
            os.set_blocking(notes, True)
        found = os.fstat(notes)
    except OSError:
        return None
    return notes if stat.S_ISFIFO(found.st_mode) and found.st_uid == os.geteuid() else None


def leads_to_edge(name: str, descriptor: int) -> bool:
    places = [DESCRIPTORS[pipe] if name == INHERITED else path(name, pipe) for pipe in ("out", "err")]
    return any(os.path.samestat(os.fstat(descriptor), os.stat(place)) for place in places)


def send(notes: int, note: Any) -> None:
    data, note_id = marshal.dumps(note), os.urandom(8)
    for start in range(0, len(data), _PACKET):
        packet = data[start : start + _PACKET]
        os.write(notes, _HEAD.pack(note_id, len(packet), start + _PACKET >= len(data)) + packet)


class Inbox:
    def __init__(self, notes: int) -> None:
        os.set_blocking(notes, False)
        self._notes = notes
        self._unfinished: dict[bytes, list[bytes]] = {}

    def arrived(self) -> Iterator[Any]:
        """Each note that has been sent in full. It does not wait."""
        while head := self._next_head():
            note_id, length, is_last = _HEAD.unpack(head)
            self._unfinished.setdefault(note_id, []).append(os.read(self._notes, length))
            if is_last:
                yield marshal.loads(b"".join(self._unfinished.pop(note_id)))

    def _next_head(self) -> bytes:
        try:
            return os.read(self._notes, _HEAD.size)
        except BlockingIOError:
            return b""
