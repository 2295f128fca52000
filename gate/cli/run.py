"""`gate run`: a command's output, or stdin, with personal data replaced."""

import gc
import os
import signal
import sys
import time
from itertools import takewhile

from gate import stats
from gate.config.load import load_config
from gate.intercept import pipes
from gate.intercept.command import Command, prepare
from gate.intercept.runner import IGNORED_BY_PYTHON, CannotStart, Run


def run(argv: list[str]) -> int:
    gc.set_threshold(50_000)  # columns are large lists without cycles
    verbose, words = _arguments(argv)
    config = load_config()
    command = prepare(words, config) if words else None
    if not config.enabled:
        _become(command.argv if command else ["cat"], command)
    job = Run(config)
    code = 0
    if command:
        code = job.command(command)
    else:
        job.filter(0)

    summary = job.output.summary
    in_file = summary.redacted and pipes.is_file(1) and not os.path.sameopenfile(1, 2)
    is_told = job.summary_is_in_output and not job.errors.summary.redacted
    summary.add(job.errors.summary)
    notes = job.output.explain() if verbose else []
    if config.pii.include_summary and (summary.redacted or summary.warnings) and not is_told:
        notes.append(str(summary))
    if in_file:
        notes.append("stdout is a file, which now holds redacted output and not the original data")
    for note in notes:
        print(f"gate: {note}", file=sys.stderr)
    stats.record(
        config,
        path="run",
        tool=command.tool if command else "stdin",
        types=summary.counts,
        overhead_us=int(time.process_time() * 1e6),
        low_confidence=summary.low_confidence,
    )
    gc.freeze()  # nothing is worth collecting on the way out
    return code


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
