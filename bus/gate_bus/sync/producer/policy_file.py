"""A policy file that is read again when it changes."""

import os
from collections.abc import Callable
from functools import lru_cache

from gate.mask.policy import Policy


def policy_file(path: str) -> Callable[[], Policy]:
    """The policy as the file has it now. It is parsed again only after a change."""
    load = lru_cache(1)(lambda _: Policy.load(path))

    def current() -> Policy:
        found = os.stat(path) if os.path.isfile(path) else None
        return load(found and (found.st_ino, found.st_mtime_ns, found.st_size))

    return current
