"""Runs the audit's tasks, in this process or in several others."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import starmap
from typing import Any, TypeVar

from gate.errors import GateError

Result = TypeVar("Result")

TASK_BYTES = 8 * 2**20  # of a table or of messages; starting a process takes about as long as auditing this


class Workers:
    def __init__(self, jobs: int, size: int) -> None:
        """`size` is the bytes that there are to read."""
        jobs = min(jobs, size // (2 * TASK_BYTES))
        # Not fork: the caller may have threads, and libpq does not survive it on macOS.
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(jobs, context, _follow_parent) if jobs > 1 else None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, task: Callable[..., Result], arguments: Sequence[tuple[Any, ...]]) -> Iterator[Result]:
        if not self._pool:
            yield from starmap(task, arguments)
            return
        try:
            yield from self._pool.map(task, *zip(*arguments, strict=True))
        except BrokenProcessPool:
            raise GateError(
                "a process of the audit died, perhaps for want of memory. Lower --jobs."
            ) from None


def _follow_parent() -> None:
    """The parent answers Ctrl-C. If it is killed, its workers must not live on."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
