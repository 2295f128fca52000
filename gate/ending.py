"""Ends a process whose daemon threads may still be at work."""

import atexit
import os
import sys
from collections.abc import Callable
from contextlib import suppress


def with_safe_exit(job: Callable[[], int]) -> int:
    """Runs a process's whole job, which gives its exit code.

    Python's shutdown stops a daemon thread where it stands, and inside re2 that aborts the process.
    So if such a thread is left, the process ends before that step.
    """
    codes: list[int] = []
    atexit.register(_leave_before_threads, codes)  # the first to be registered is the last to run
    codes.append(job())
    return codes[0]


def _leave_before_threads(codes: list[int]) -> None:
    threading = sys.modules.get("threading")  # many commands never load it
    if codes and threading and threading.active_count() > 1:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError):
                stream.flush()
        os._exit(codes[0])
