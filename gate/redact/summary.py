"""What was redacted: counts, types and warnings. Never a value."""

from collections import Counter
from collections.abc import Iterable

MAX_WARNINGS = 20
MAX_DECISIONS = 5000


class Summary:
    def __init__(self, warnings: Iterable[str] = ()) -> None:
        self.counts: Counter[str] = Counter()  # by type
        self.decisions: Counter[tuple[str, str]] = Counter()  # by column and reason
        self.low_confidence: set[str] = set()  # columns
        self.warnings: list[str] = []
        for warning in warnings:
            self.warn(warning)

    @property
    def redacted(self) -> int:
        return self.counts.total()

    @property
    def types(self) -> list[str]:
        return sorted(self.counts)

    def count(self, column: str, reason: str, type: str | None, cells: int) -> None:
        if type and cells:
            self.counts[type] += cells
        if len(self.decisions) < MAX_DECISIONS or (column, reason) in self.decisions:
            self.decisions[column, reason] += cells

    def warn(self, warning: str) -> None:
        if warning not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(warning)

    def add(self, other: "Summary") -> None:
        self.counts.update(other.counts)
        self.decisions.update(other.decisions)
        self.low_confidence |= other.low_confidence
        for warning in other.warnings:
            self.warn(warning)

    def as_dict(self) -> dict[str, object]:
        """The value of `_gate_summary`."""
        return {"redacted": self.redacted, "types": self.types, "warnings": list(self.warnings)}

    def __str__(self) -> str:
        types = f" ({', '.join(self.types)})" if self.counts else ""
        count = f"redacted {self.redacted} value{'' if self.redacted == 1 else 's'}{types}"
        return "; ".join([count, *self.warnings])
