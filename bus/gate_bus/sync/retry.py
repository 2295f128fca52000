"""Back-off for the commands that stay running."""

import time
from collections.abc import Callable
from typing import TypeVar

from gate.errors import GateError
from gate_bus.postgres.errors import Interrupted, Unreachable

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30.0
MENDING_PAUSE = 5.0  # someone is waiting to see whether the edit helped

Result = TypeVar("Result")


def keep_trying(
    job: Callable[[], Result], log: Callable[[str], None], mendable: tuple[type[GateError], ...] = ()
) -> Result:
    """Tries again after what may pass by itself, and after `mendable` errors, which a person must mend."""
    pause, said = FIRST_PAUSE, ""
    while True:
        started = time.monotonic()
        try:
            return job()
        except (Unreachable, Interrupted) as error:
            if time.monotonic() - started > 4 * LONGEST_PAUSE:  # it had been working
                pause = FIRST_PAUSE
            log(f"{error} Trying again in {pause:g} s.")
        except mendable as error:
            if str(error) != said:
                log(f"{error}\nWaiting for that to be mended.")
            pause, said = min(pause, MENDING_PAUSE), str(error)
        time.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE)
