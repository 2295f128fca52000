"""Ends a process without Python's own shutdown, where that would be unsafe or would keep an agent waiting."""

import atexit
import os
import sys
from collections.abc import Callable
from contextlib import suppress


def with_safe_exit(job: Callable[[], int], *, at_once: bool = False) -> int:
    """Runs a process's whole job, which gives its exit code.

    Python's shutdown stops a daemon thread where it stands, and inside re2 that aborts the process.
    So if such a thread is left, the process ends before that step. With `at_once` it does in any case:
    taking every module apart is a tenth of a short run.
    """
    codes: list[int] = []
    atexit.register(_leave, codes, at_once)  # the first to be registered is the last to run
    codes.append(job())
    return codes[0]


def _leave(codes: list[int], at_once: bool) -> None:
    threading = sys.modules.get("threading")  # many commands never load it
    if codes and (at_once or (threading and threading.active_count() > 1)):
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError):
                stream.flush()
        os._exit(codes[0])
