"""Back-off for the commands that stay running."""

import time
from collections.abc import Callable
from typing import TypeVar

from gate_bus.postgres.errors import Interrupted, Unreachable

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30.0

Result = TypeVar("Result")


def keep_trying(job: Callable[[], Result], log: Callable[[str], None]) -> Result:
    """Only what may pass by itself is tried again. A wrong policy or schema ends the command."""
    pause = FIRST_PAUSE
    while True:
        started = time.monotonic()
        try:
            return job()
        except (Unreachable, Interrupted) as error:
            if time.monotonic() - started > 4 * LONGEST_PAUSE:  # it had been working
                pause = FIRST_PAUSE
            log(f"{error} Trying again in {pause:g} s.")
        time.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE)
