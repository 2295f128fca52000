"""Starts a line's edge and waits for it: beside the harness's own shell, or as the parent of a new one."""

import os
import signal
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from gate.errors import GateError
from gate.intercept.edge import channel

if TYPE_CHECKING:
    from gate.config.model import Config
    from gate.intercept.edge.screen import Screen

WITHHELD = 2  # the exit code of a line that succeeded, but whose output could not be shown
_PIPES = ("out", "err", "notes", "done")
_PATIENCE = 30  # seconds for the shell to open the pipes, and to say that the line is over
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


def open_edge(name: str, config: "Config") -> None:
    """Leaves a process behind that reads the named pipes until the last writer has gone."""
    is_one_stream = os.path.sameopenfile(1, 2)  # then its lines should stay in their order
    try:
        os.mkdir(channel.path(name), 0o700)
        for pipe in _PIPES:
            if pipe == "err" and is_one_stream:
                os.symlink("out", channel.path(name, pipe))
            else:
                os.mkfifo(channel.path(name, pipe), 0o600)
    except OSError as error:
        raise GateError(
            f"this line was not run, as its pipes cannot be made in {channel.path(name)}: {error.strerror}. "
            "Set TMPDIR to a folder that can be written."
        ) from None
    notes, done = (os.open(channel.path(name, pipe), os.O_RDWR) for pipe in ("notes", "done"))
    if os.fork():
        return
    try:
        _serve(name, config, {"out": 1} if is_one_stream else {"out": 1, "err": 2}, notes, done)
    finally:
        _remove(name)
        os._exit(0)


def close_edge(name: str) -> int:
    """Waits until the line's output has been passed on."""
    try:
        done = os.open(channel.path(name, "done"), os.O_RDONLY | os.O_NONBLOCK)
    except OSError:  # it was never opened, or has been closed already
        return 0
    os.set_blocking(done, True)
    if (notes := channel.connect(name)) is not None:
        channel.send(notes, None)
    return sum(os.read(done, 1))


def run_inside_edge(argv: list[str], config: "Config") -> int:
    from threading import Thread

    from gate.intercept.runner import IGNORED_BY_PYTHON, CannotStart

    ends = {pipe: os.pipe() for pipe in channel.DESCRIPTORS}
    if os.path.sameopenfile(1, 2):
        ends["err"] = ends["out"]
    given = {1: "out", 2: "err"} | {number: pipe for pipe, number in channel.DESCRIPTORS.items()}
    actions = [(os.POSIX_SPAWN_DUP2, ends[pipe][1], number) for number, pipe in given.items()]
    try:
        child = os.posix_spawnp(argv[0], argv, os.environ, file_actions=actions, setsigdef=IGNORED_BY_PYTHON)
    except OSError as error:
        raise CannotStart(argv[0], error) from None
    for number in _SIGNALS:
        signal.signal(number, lambda number, _: os.kill(child, number))
    for descriptor in {ends["out"][1], ends["err"][1]}:
        os.close(descriptor)
    screen = _screen(config, {ends["err"][0]: 2, ends["out"][0]: 1}, ends["notes"][0])
    passing = Thread(target=screen.pass_the_line)
    passing.start()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    screen.close()
    passing.join()
    if not os.fork():  # for the jobs that the line has left in the background, if any
        screen.pass_the_rest()
        os._exit(0)
    return (code if code >= 0 else 128 - code) or WITHHELD * screen.has_withheld


def _serve(name: str, config: "Config", targets: Mapping[str, int], notes: int, done: int) -> None:
    for number in _SIGNALS:  # they end the line's commands, and that ends this
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(_PATIENCE)
    streams = {os.open(channel.path(name, pipe), os.O_RDONLY): target for pipe, target in targets.items()}
    signal.alarm(0)
    screen = _screen(config, streams, notes)
    screen.pass_the_line()
    if not screen.is_closed.is_set():  # every writer has gone, and the shell may have gone too
        _let_go_of_the_harness()
        screen.is_closed.wait(_PATIENCE)
    if all(map(_has_ended, streams)):
        _remove(name)  # now, so that the same line can be run again at once
    os.write(done, bytes([WITHHELD * screen.has_withheld]))
    os.close(done)
    screen.pass_the_rest()


def _screen(config: "Config", streams: Mapping[int, int], notes: int) -> "Screen":
    from gate.intercept.edge.screen import Screen  # only now, while the line's commands are starting

    return Screen(config, streams, notes)


def _has_ended(source: int) -> bool:
    from select import POLLHUP, poll

    poller = poll()
    poller.register(source)
    return any(events & POLLHUP for _, events in poller.poll(0))


def _let_go_of_the_harness() -> None:
    """It waits for its pipes to close."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)


def _remove(name: str) -> None:
    with suppress(OSError):
        for pipe in _PIPES:
            os.unlink(channel.path(name, pipe))
        os.rmdir(channel.path(name))
