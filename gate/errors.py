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
