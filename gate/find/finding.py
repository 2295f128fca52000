"""What the engine finds: a span, a type and a reason."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple


class Finding(NamedTuple):
    start: int
    end: int
    type: str
    reason: str
    replacement: str | None = None  # its own, in place of a placeholder


# A further source of findings. It takes texts, and gives what it finds in each by index.
Finder = Callable[[Sequence[str]], Mapping[int, Iterable[Finding]]]
