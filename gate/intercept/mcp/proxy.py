"""Runs a stdio MCP server and relays its three streams. What a line means is the session's business."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

from gate.config.model import Config
from gate.errors import GateError
from gate.intercept import pipes
from gate.intercept.mcp.session import Session
from gate.intercept.runner import CannotStart
from gate.redact.redactor import Redactor

_GRACE = 1.0  # seconds to exit, after the end of input and again after SIGTERM
_LAST_ANSWERS = 30.0  # seconds to finish the requests that were in flight when input ended
_EDGE = 1024  # bytes kept from each end of an oversized line, where its id is

# It leads the server's process group, and its input closes when gate dies, even by SIGKILL.
_WATCHDOG = "trap '' TERM INT HUP; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0"


def serve(command: Sequence[str], config: Config, name: str) -> int:
    """Relay until either side ends. Returns the server's exit code, once all of its processes are gone."""
    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG], stdin=pipe, stdout=nothing, stderr=nothing, process_group=0
    ) as watchdog:
        try:
            server = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, process_group=watchdog.pid
            )
        except OSError as error:
            watchdog.kill()
            raise CannotStart(command[0], error) from None
        return _Proxy(server, config, name).run(group=watchdog.pid)


class _Proxy:
    def __init__(self, server: "subprocess.Popen[bytes]", config: Config, name: str) -> None:
        assert server.stdin and server.stdout and server.stderr
        self._server, self._config = server, config
        self._input, self._output, self._log = server.stdin.fileno(), server.stdout, server.stderr.fileno()
        self._to_log = _sender(2)
        self._session = Session(
            config, name, to_server=_sender(self._input), to_client=_sender(1), to_log=self._to_log
        )
        # Why to stop: a signal, a failure, or None when a side has ended. Signal handlers may use it.
        self._stop: SimpleQueue[int | Exception | None] = SimpleQueue()
        self._exited = threading.Event()

    def run(self, group: int) -> int:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda number, _: self._stop.put(number))
        self._start(self._wait_for_server)
        self._start(self._relay_client)
        readers = [self._start(self._relay_server), self._start(self._relay_log)]

        reason = self._stop.get()
        self._end_input()  # some servers ignore signals while their input is open
        os.killpg(group, reason if isinstance(reason, int) else signal.SIGTERM)
        self._exited.wait(_GRACE)
        with suppress(ProcessLookupError, PermissionError):  # nothing is left of the group
            os.killpg(group, signal.SIGKILL)
        code = self._server.wait()
        for reader in readers:
            reader.join(_LAST_ANSWERS if reason is None else _GRACE)
        if isinstance(reason, Exception):
            raise reason
        return code if code >= 0 else 128 - code

    def _start(self, job: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                job()
            except Exception as error:  # the main thread reports it, without its text
                self._stop.put(error)

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _end_input(self) -> None:
        # Closing the descriptor would free its number while another thread may be writing to it.
        with open(os.devnull, "wb") as nothing:
            os.dup2(nothing.fileno(), self._input)

    def _wait_for_server(self) -> None:
        self._server.wait()
        self._exited.set()
        self._stop.put(None)

    def _relay_client(self) -> None:
        # Not sys.stdin: at exit, Python would wait for the lock that this thread holds on it.
        with open(0, "rb", closefd=False) as lines:
            for line in lines:
                self._session.from_client(line)
        self._end_input()
        deadline = time.monotonic() + _LAST_ANSWERS
        while not self._exited.wait(_GRACE) and self._session.busy and time.monotonic() < deadline:
            pass
        self._stop.put(None)

    def _relay_server(self) -> None:
        limit = self._config.mcp.max_payload_bytes
        for line, is_whole in _bounded_lines(self._output, limit):
            if is_whole:
                self._session.from_server(line)
            else:
                self._session.refuse(line, f"it is over {limit} bytes (mcp.max_payload_bytes)")
        self._exited.wait(_GRACE)
        self._stop.put(None)

    def _relay_log(self) -> None:
        while True:
            try:
                for text in (
                    Redactor(self._config.pii).stream(pipes.text_source(self._log), are_rows=False).redacted()
                ):
                    self._to_log(text.encode(errors="surrogateescape"))
                return
            except GateError as error:  # a log that cannot be redacted is no reason to stop the server
                self._to_log(f"gate: {error}\n".encode())


def _bounded_lines(stream: IO[bytes], limit: int) -> Iterator[tuple[bytes, bool]]:
    """Each line, and whether it is whole. Of one that is too long, only the two ends are kept."""
    while line := stream.readline(limit + 1):
        if len(line) <= limit or line.endswith(b"\n"):
            yield line, True
            continue
        head, tail = line[:_EDGE], line[-_EDGE:]
        while not tail.endswith(b"\n") and (more := stream.readline(1 << 16)):
            tail = (tail + more)[-_EDGE:]
        yield head + b"..." + tail, False


def _sender(descriptor: int) -> Callable[[bytes], None]:
    lock = threading.Lock()

    def send(line: bytes) -> None:
        # A side that has gone needs no report here: its own reader sees the end.
        with lock, suppress(ConnectionError):
            pipes.write(descriptor, line)

    return send
