"""Runs a command with its stdout and stderr redacted. Its stdin, signals and exit code pass through."""

import os
import signal
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Thread

from gate.config.model import Pii
from gate.errors import GateError
from gate.intercept import pipes
from gate.intercept.command import UNREADABLE_SQL, Command
from gate.redact import plan_for
from gate.redact.redactor import Redactor
from gate.redact.sql_source import MAX_SQL_BYTES

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


class CannotStart(GateError):
    def __init__(self, program: str, error: OSError) -> None:
        super().__init__(f"cannot run {program}: {error.strerror}")
        self.exit_code = 127 if isinstance(error, FileNotFoundError) else 126  # as a shell would


class Run:
    """Each of the two streams has a redactor of its own, because they are read at the same time."""

    def __init__(self, pii: Pii, sql: Sequence[str] = ()) -> None:
        self._pii, self._sql = pii, sql
        self._plan = plan_for(sql, pii)
        self.output, self.errors = Redactor(pii, self._plan), Redactor(pii, self._plan)
        self.summary_is_in_output = False
        self._children: list[subprocess.Popen[bytes]] = []
        self._failures: list[Exception] = []

    def filter(self, descriptor: int) -> None:
        stream = self.output.stream(pipes.text_source(descriptor))
        pipes.write_text(1, stream.redacted(with_summary=self._pii.include_summary))
        self.summary_is_in_output = stream.has_summary

    def command(self, command: Command) -> int:
        relays = command.reads_sql and not os.isatty(0) and not pipes.is_file(0)
        if command.reads_sql and pipes.is_file(0):
            self._follow(pipes.peek_file(0))
        elif command.reads_sql and not relays:
            self.output.summary.warn("SQL typed at a terminal is not analysed")
        for number in _SIGNALS:
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                signal.signal(number, lambda number, _: self._signal(number))
        errors, errors_in = os.pipe()
        sql, sql_in = os.pipe() if relays else (0, 0)
        child = self._start(command.argv, command.variables, sql, errors_in)
        if relays:
            os.close(sql)
            self._beside(lambda: self._relay(sql_in))
        stream = self.errors.stream(pipes.text_source(errors), are_rows=False)
        reader = self._beside(lambda: pipes.write_text(2, stream.redacted()))
        assert child.stdout
        try:
            if command.pipe:
                code = self._through_pipe(child, command, errors_in)
            else:
                os.close(errors_in)
                self.filter(child.stdout.fileno())
                code = child.wait()
        except BaseException:
            self._stop()
            raise
        reader.join()
        for warning in self._plan.warnings:
            self.output.summary.warn(warning)
        if self._failures:
            raise self._failures[0]
        return code if code >= 0 else 128 - code

    def _through_pipe(self, child: "subprocess.Popen[bytes]", command: Command, errors: int) -> int:
        """The pipe only reformats. If it or the tool fails, the tool's own output is redacted instead."""
        assert child.stdout and command.pipe
        data = pipes.read_all(child.stdout.fileno())
        if child.wait() == 0:
            pipe = self._start(
                ["sh", "-c", command.pipe], command.variables, self._feed(data), subprocess.DEVNULL
            )
            assert pipe.stdout
            reformatted = pipes.read_all(pipe.stdout.fileno())
            if pipe.wait() == 0:
                data = reformatted
            else:
                self.output.summary.warn(f"the pipe for {command.tool} failed, so it was left out")
        os.close(errors)
        self.filter(self._feed(data))
        return child.returncode

    def _feed(self, data: bytes) -> int:
        """A descriptor to read `data` from. Raw output never touches the disk."""
        out, into = os.pipe()

        def feed() -> None:
            with suppress(BrokenPipeError):
                pipes.write(into, data)
            os.close(into)

        self._beside(feed)
        return out

    def _start(
        self, argv: list[str], variables: dict[str, str], stdin: int, stderr: int
    ) -> "subprocess.Popen[bytes]":
        try:
            # Inherited descriptors stay open, for `psql -f <(...)`.
            child = subprocess.Popen(
                argv,
                env=os.environ | variables,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                close_fds=False,
            )
        except OSError as error:
            raise CannotStart(argv[0], error) from None
        self._children.append(child)
        return child

    def _relay(self, sink: int) -> None:
        with suppress(BrokenPipeError):
            pipes.relay_sql(0, sink, self._follow)
        os.close(sink)

    def _follow(self, script: bytes) -> None:
        text = UNREADABLE_SQL if len(script) > MAX_SQL_BYTES else script.decode("utf-8-sig", "replace")
        self._plan = plan_for([*self._sql, text], self._pii)
        self.output.follow(self._plan)
        self.errors.follow(self._plan)

    def _beside(self, job: Callable[[], None]) -> Thread:
        def guarded() -> None:
            try:
                job()
            except Exception as error:  # the main thread reports it, without its text
                self._failures.append(error)
                self._stop()

        thread = Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _signal(self, number: int) -> None:
        running = [child for child in self._children if child.poll() is None]
        for child in running:
            child.send_signal(number)
        if not running:  # gate is only waiting for something that the child left behind
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    def _stop(self) -> None:
        for child in self._children:
            child.terminate()
