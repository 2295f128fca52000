"""gate's exception tree. A message names the place, the cause and the way out, and never a value."""

__all__ = ["ConfigError", "GateError", "JobError"]


class GateError(Exception):
    """Bad usage, bad input or "could not check"."""

    exit_code = 2


class ConfigError(GateError):
    """A config or policy that cannot be used. Holds every problem, not just the first."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class JobError(GateError):
    """The job was understood, and failed."""

    exit_code = 1


def unexpected(error: Exception) -> str:
    """An unexpected error's own text may quote data, so only its type and place are shown."""
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return f"internal error: {type(error).__name__} at {frame.filename}:{frame.lineno}. Please report it."
