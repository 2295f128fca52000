"""The edge itself: it reads a line's stdout and stderr, and passes them on redacted."""

import codecs
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from select import select
from threading import Event, Lock, Thread

from gate.config.model import Config
from gate.errors import GateError
from gate.find.blocks import MAX_HELD, Incoming
from gate.intercept import pipes
from gate.intercept.edge.channel import Inbox
from gate.intercept.edge.lesson import Lesson
from gate.intercept.edge.taught import Taught
from gate.intercept.net.exported_lines import hide_exported
from gate.intercept.net.memory import Memory
from gate.redact.placeholders import Placeholders
from gate.redact.redactor import Redactor
from gate.redact.summary import Summary

_COLOUR = re.compile("\x1b\\[[0-9;]*[mK]")  # grep's would cut a word in two
_PIPE_CAPACITY = 1024 * 1024  # the most that a pipe can hold, so the most that a line can have left in it


class Screen:
    """`streams` maps each descriptor to read to the one to write."""

    def __init__(self, config: Config, streams: Mapping[int, int], notes: int) -> None:
        self._config, self._streams, self._notes = config, streams, notes
        self._summary, self._placeholders = Summary(), Placeholders(config.pii)
        self._taught = Taught(self._placeholders, self._summary)
        self._inbox, self._lock = Inbox(notes), Lock()
        self._line_over, self._end_the_line = os.pipe()
        self.is_closed = Event()
        self.has_withheld = False
        Thread(target=self._listen, daemon=True).start()

    def close(self) -> None:
        """The line is over, although a job that it left in the background may still hold its output."""
        self.is_closed.set()
        os.write(self._end_the_line, b".")

    def pass_the_line(self) -> None:
        self._pass(until=self._line_over)
        if self._config.pii.include_summary and (self._summary.redacted or self._summary.warnings):
            _say(str(self._summary))

    def pass_the_rest(self) -> None:
        self._pass(until=None)

    def _pass(self, until: int | None) -> None:
        threads = [Thread(target=self._copy, args=(*ends, until)) for ends in self._streams.items()]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def _copy(self, source: int, target: int, until: int | None) -> None:
        reader, redactor = _Reader(source, until), Redactor(self._config.pii)

        def read(wait: float | None) -> str | None:
            if not (text := reader.lines(wait)):
                return text
            with self._lock:
                self._study()  # a tap sends its lesson first, so it is here by now
                return self._taught.hide(self._exported(_COLOUR.sub("", text)))

        try:
            pipes.write_text(target, redactor.stream(Incoming(read=read), are_rows=False).redacted())
        except BrokenPipeError:  # nobody is listening, and the line's commands should learn that
            pipes.discard(source)
        except Exception as error:  # its text may quote data
            self.has_withheld = True
            _say(str(error) if isinstance(error, GateError) else f"output withheld: {type(error).__name__}")
            while reader.burst(None):
                pass
        with self._lock:
            self._study()
            self._summary.add(redactor.summary)

    def _exported(self, text: str) -> str:
        """The line may also print an earlier export. Once that is half redacted, the net cannot know it."""
        if not self._config.net.enabled:
            return text
        memory = Memory(self._config)  # a new one each time, since it keeps every answer
        return hide_exported(text, memory, self._placeholders, self._summary)

    def _listen(self) -> None:
        while select([self._notes], [], []):
            with self._lock:
                self._study()

    def _study(self) -> None:
        for note in self._inbox.arrived():
            if note is None:
                self.close()
            else:
                self._taught.learn(Lesson(*note))


class _Reader:
    """Reads to the end of a pipe, or to the end of what is in it once `until` can be read."""

    def __init__(self, source: int, until: int | None) -> None:
        self._source, self._until = source, [] if until is None else [until]
        self._decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        self._partial: list[str] = []
        self._held = 0
        self._has_ended = False

    def lines(self, wait: float | None) -> str | None:
        """Whole lines, so that no word is cut. It gives "" at the end, and None after `wait` seconds."""
        while (data := self.burst(wait)) is not None:
            if b"\0" in data:
                raise GateError(pipes.BINARY)
            lines, line_end, rest = self._decode(data, not data).rpartition("\n")
            if line_end or not data:
                text = "".join([*self._partial, lines, line_end, "" if data else rest])
                self._partial, self._held = [rest] if data else [], len(rest)
                return text
            self._partial.append(rest)
            self._held += len(rest)
            if self._held > MAX_HELD:
                raise GateError(f"output withheld: one line is longer than {MAX_HELD >> 20} MiB")
        return None

    def burst(self, wait: float | None) -> bytes | None:
        if self._has_ended:
            return b""
        if not (ready := select([self._source, *self._until], [], [], wait)[0]):
            return None
        # The line may have written its last just after `select` looked at the source, so look again.
        self._has_ended = ready != [self._source]
        return pipes.burst(self._source, _PIPE_CAPACITY) if select([self._source], [], [], 0)[0] else b""


def _say(message: str) -> None:
    with suppress(OSError):
        pipes.write_text(2, [f"gate: {message}\n"])
