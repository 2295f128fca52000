"""`gate run`: a command's output, or stdin, with personal data replaced."""

import os
import signal
import sys
import time
from itertools import takewhile
from typing import TYPE_CHECKING

from gate import stats
from gate.config.load import load_config
from gate.config.model import Config
from gate.errors import GateError
from gate.intercept import pipes
from gate.intercept.command import Command, prepare
from gate.intercept.edge import channel
from gate.intercept.runner import IGNORED_BY_PYTHON, CannotStart, Run
from gate.redact.summary import Summary

if TYPE_CHECKING:
    from gate.intercept.edge.tap import Tap
    from gate.intercept.net.memory import Memory


def run(argv: list[str]) -> int:
    verbose, words = _arguments(argv)
    config = load_config()
    command = prepare(words, config) if words else None
    role = channel.Role.parse(os.environ.pop(channel.VARIABLE, ""))
    if not config.enabled:
        _become(command.argv if command else ["cat"], command)
    notes = channel.connect(role.edge) if role and command else None
    if role and command and notes is not None and role.shape == "encoded":
        from gate.intercept.edge.tap import carry_encoded

        return Run(config, {}, None).command(command, lambda output: carry_encoded(output, 1, notes))

    memory = _memory(config, role)
    # A function that an earlier line defined has outlived its edge, and is then a plain filter.
    taps = _taps(role, notes, config, memory) if role and notes is not None else {}
    job, code = Run(config, taps, memory), 0
    try:
        if command:
            code = job.command(command._replace(pipe=None) if 1 in taps else command)
        else:
            job.filter(0)
    finally:
        try:
            if memory:
                memory.save()
        except GateError as error:  # the command has done its work
            job.output.summary.warn(str(error))

    summary = job.output.summary
    if memory and memory.is_full and role and role.to_file:
        summary.warn(
            "the net's memory is full, so later values in this file will be known only by their look"
        )
    _report(job, config, verbose=verbose, is_forgetful=bool(role and role.to_file and not memory))
    summary.add(job.errors.summary)
    stats.record(
        config,
        path="run",
        tool=command.tool if command else "stdin",
        types=summary.counts,
        overhead_us=int(time.process_time() * 1e6),
        low_confidence=summary.low_confidence,
    )
    return code


def _memory(config: Config, role: channel.Role | None) -> "Memory | None":
    if not config.net.enabled:
        return None
    from gate.intercept.net.memory import Memory

    memory = Memory(config, for_export=bool(role and role.to_file))
    return memory if memory.is_writable else None


def _taps(role: channel.Role, notes: int, config: Config, memory: "Memory | None") -> "dict[int, Tap]":
    from gate.intercept.edge.tap import Tap, passes

    if role.to_file and not memory:  # the net would not know the file's values again
        return {}
    return {number: Tap(role, notes, config, memory) for number in (1, 2) if passes(role, number)}


def _report(job: Run, config: Config, *, verbose: bool, is_forgetful: bool) -> None:
    notes = job.output.explain() if verbose else []
    if job.stdout.tap:  # nothing has been redacted yet, and stderr may be part of the pipe
        job.stdout.tap.warn(job.output.summary.warnings)
    else:
        summary = Summary()
        for outlet in (job.stdout, job.stderr):
            if not outlet.tap:
                summary.add(outlet.redactor.summary)
        is_told = job.stdout.has_summary and not job.errors.summary.redacted
        if config.pii.include_summary and (summary.redacted or summary.warnings) and not is_told:
            notes.append(str(summary))
        if job.output.summary.redacted and pipes.is_file(1) and not os.path.sameopenfile(1, 2):
            notes.append("stdout is a file, which now holds redacted output and not the original data")
        if job.output.summary.redacted and is_forgetful:
            notes.append(
                "the file gets redacted output, because the net's memory cannot be written from here"
            )
    for note in notes:
        print(f"gate: {note}", file=sys.stderr)


def _arguments(argv: list[str]) -> tuple[bool, list[str]]:
    options = list(takewhile(lambda word: word.startswith("-") and word != "--", argv))
    words = argv[len(options) :]
    words = words[words[:1] == ["--"] :]
    if not options and (words or not os.isatty(0)):  # what the hook writes: argparse would add a tenth
        return False, words

    from gate.cli.parsing import command_parser

    parser = command_parser(
        "run", example='gate run -- psql -c "select * from users"\ncurl -s localhost:8000/users | gate run'
    )
    parser.usage = "gate run [--verbose] [--] [K=V...] [COMMAND...]"
    parser.add_argument("-v", "--verbose", action="store_true", help="explain each decision on stderr")
    verbose: bool = parser.parse_args(options).verbose
    if not words and os.isatty(0):
        parser.error("give a command, or pipe some output in")
    return verbose, words


def _become(argv: list[str], command: Command | None) -> None:
    for number in IGNORED_BY_PYTHON:
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(argv[0], argv, os.environ | (command.variables if command else {}))
    except OSError as error:
        raise CannotStart(argv[0], error) from None
