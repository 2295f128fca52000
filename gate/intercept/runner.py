"""Runs a command with its stdout and stderr redacted. Its stdin, signals and exit code pass through."""

import os
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from gate.config.model import Config
from gate.errors import GateError
from gate.intercept import pipes
from gate.intercept.command import Command, with_input
from gate.lineage.arguments import MAX_SQL_BYTES, UNREADABLE_SQL
from gate.lineage.plan import Plan
from gate.redact.redactor import Redactor

if TYPE_CHECKING:
    from threading import Thread

    from gate.intercept.edge.tap import Tap
    from gate.intercept.net.memory import Memory

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)  # and a command would inherit that


class CannotStart(GateError):
    def __init__(self, program: str, error: OSError) -> None:
        super().__init__(f"cannot run {program}: {error.strerror}")
        self.exit_code = 127 if isinstance(error, FileNotFoundError) else 126  # as a shell would


class Outlet:
    """One of a command's two streams. Each has its own redactor, because they are read at the same time."""

    def __init__(self, descriptor: int, config: Config, tap: "Tap | None", memory: "Memory | None") -> None:
        self._descriptor, self.tap = descriptor, tap
        on_found = tap.on_found if tap else memory.remember if memory else None
        self.redactor = Redactor(config.pii, on_found=on_found)
        self.has_summary = False

    def copy(self, source: int, *, with_summary: bool = False, has_our_header: bool = False) -> None:
        are_rows = self._descriptor == 1
        if self.tap:
            self.tap.carry(
                source, self._descriptor, self.redactor, are_rows=are_rows, has_our_header=has_our_header
            )
        else:
            stream = self.redactor.stream(pipes.text_source(source), are_rows=are_rows)
            pipes.write_text(self._descriptor, stream.redacted(with_summary=with_summary))
            self.has_summary = stream.has_summary


class Run:
    """A stream that has a tap passes on as it is. Any other is redacted."""

    def __init__(self, config: Config, taps: "Mapping[int, Tap]", memory: "Memory | None") -> None:
        self._config, self._plan = config, Plan()
        self.stdout, self.stderr = (Outlet(number, config, taps.get(number), memory) for number in (1, 2))
        self.output, self.errors = self.stdout.redactor, self.stderr.redactor
        self._running: set[int] = set()  # process ids
        self._failures: list[Exception] = []
        self._sql: Sequence[str] = ()

    def filter(self, descriptor: int) -> None:
        is_added = self._plan.header == "added"
        self.stdout.copy(descriptor, with_summary=self._config.pii.include_summary, has_our_header=is_added)

    def command(self, command: Command, copy: Callable[[int], None] | None = None) -> int:
        """`copy` takes the place of redaction for its stdout."""
        plan, request = command.plan(self._config.pii)
        self._sql, started = command.sql, time.time()
        self._follow(plan)
        self._pass_on_warnings()
        relays = self._watch_stdin(command)
        for number in _SIGNALS:
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                signal.signal(number, lambda number, _: self._signal(number))
        errors, errors_in = os.pipe()
        sql, sql_in = os.pipe() if relays else (0, 0)
        child, output = self._start(command.argv + request, command.variables, sql, errors_in)
        os.close(errors_in)
        if relays:
            os.close(sql)
            self._beside(lambda: self._relay(command, sql_in))
        reader = self._beside(lambda: self.stderr.copy(errors))
        try:
            if command.pipe:
                code = self._through_pipe(child, output, command)
            else:
                codes = []
                waiter = self._beside(lambda: codes.append(self._wait(child)))
                (copy or self.filter)(output)
                waiter.join()
                code = codes[0]
        except BaseException:
            self._send()
            raise
        reader.join()
        self._pass_on_warnings()  # again, for the SQL that came on stdin
        if self._failures:
            raise self._failures[0]
        if self._config.net.enabled:
            self._remember_exports(command, started)
        return code

    def _remember_exports(self, command: Command, started: float) -> None:
        from gate.intercept.net.exports import remember_written

        if warning := remember_written(command.argv, self._sql, started, self._config, self._plan):
            self.output.summary.warn(warning)

    def _watch_stdin(self, command: Command) -> bool:
        """Reads ahead if stdin is a file. True if it has to be relayed instead."""
        if command.stdin == "data":
            return False
        if pipes.is_file(0):
            self._follow_input(command, pipes.peek_file(0))
            return False
        if os.isatty(0) and command.tool != "sqlite3":  # a relay would take what is typed for a password
            self.output.summary.warn("SQL typed at a terminal is not analysed")
            return False
        return True

    def _through_pipe(self, child: int, output: int, command: Command) -> int:
        """The pipe only reformats. If it or the tool fails, the tool's own output is redacted instead."""
        data = pipes.read_all(output)
        if (code := self._wait(child)) == 0:
            # Its errors would quote the data in ways that no rule knows.
            pipe = ["sh", "-c", f"exec 2>/dev/null; {command.pipe}"]
            child, output = self._start(pipe, command.variables, self._feed(data), 2)
            reformatted = pipes.read_all(output)
            if self._wait(child) == 0:
                data = reformatted
            else:
                self.output.summary.warn(f"the pipe for {command.tool} failed, so it was left out")
        self.filter(self._feed(data))
        return code

    def _feed(self, data: bytes) -> int:
        """A descriptor to read `data` from. Raw output never touches the disk."""
        out, into = os.pipe()

        def feed() -> None:
            with suppress(BrokenPipeError):
                pipes.write(into, data)
            os.close(into)

        self._beside(feed)
        return out

    def _start(self, argv: list[str], variables: dict[str, str], stdin: int, stderr: int) -> tuple[int, int]:
        """Its process id and its output. Importing subprocess would add a tenth to a short run."""
        output, stdout = os.pipe()
        streams = [(os.POSIX_SPAWN_DUP2, old, new) for new, old in enumerate((stdin, stdout, stderr))]
        if "PATH" in variables:
            os.environ["PATH"] = variables["PATH"]  # where the command is looked for
        try:
            child = os.posix_spawnp(
                argv[0], argv, os.environ | variables, file_actions=streams, setsigdef=IGNORED_BY_PYTHON
            )
        except OSError as error:
            raise CannotStart(argv[0], error) from None
        os.close(stdout)
        self._running.add(child)
        return child, output

    def _wait(self, child: int) -> int:
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        self._running.discard(child)
        return code if code >= 0 else 128 - code

    def _relay(self, command: Command, sink: int) -> None:
        with suppress(BrokenPipeError):
            pipes.relay_sql(0, sink, lambda script: self._follow_input(command, script))
        os.close(sink)

    def _follow_input(self, command: Command, script: bytes) -> None:
        text = UNREADABLE_SQL if len(script) > MAX_SQL_BYTES else script.decode("utf-8-sig", "replace")
        command = with_input(command, text, self._config)
        self._sql = command.sql
        self._follow(command.plan(self._config.pii)[0])

    def _follow(self, plan: Plan) -> None:
        self._plan = plan
        self.output.follow(plan)
        self.errors.follow(plan)

    def _pass_on_warnings(self) -> None:
        for warning in self._plan.warnings:
            self.output.summary.warn(warning)

    def _beside(self, job: Callable[[], None]) -> "Thread":
        from threading import Thread  # a filter needs none

        def guarded() -> None:
            try:
                job()
            except Exception as error:  # the main thread reports it, without its text
                self._failures.append(error)
                self._send()

        thread = Thread(target=guarded, daemon=True)
        # A new thread inherits the mask. A signal that it took would not wake the main thread.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
        thread.start()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return thread

    def _signal(self, number: int) -> None:
        if not self._running:  # only something that the child left behind still holds its output
            os._exit(128 + number)
        self._send(number)

    def _send(self, number: int = signal.SIGTERM) -> None:
        for child in list(self._running):
            with suppress(ProcessLookupError, PermissionError):  # it has just ended, or is under sudo
                os.kill(child, number)
