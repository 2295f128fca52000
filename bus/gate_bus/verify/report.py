"""What an audit found. It names places and types, and never a value."""

from dataclasses import dataclass, field
from typing import Literal

Check = Literal["audit query", "detector", "source value"]


@dataclass(frozen=True, order=True)
class Finding:
    message: int
    place: str
    type: str
    check: Check
    count: int


@dataclass(frozen=True, order=True)
class Excuse:
    """Hits of the plain audit query that are innocent."""

    place: str
    reason: str
    count: int


@dataclass
class Report:
    messages: int = 0
    bytes: int = 0
    rows: int = 0
    audit_query: int = 0  # what the plain query counts
    excuses: list[Excuse] = field(default_factory=list)
    source_values: int | None = None  # how many were looked for; None without a source
    methods: dict[str, str] = field(default_factory=dict)  # for columns that patterns cannot judge
    kept: dict[str, str] = field(default_factory=dict)  # personal by name, and let through by the policy
    findings: list[Finding] = field(default_factory=list)
    pruned: int = 0
    last_pruned: str | None = None
    recorded: bool = False  # whether the bus now knows which messages passed

    @property
    def clean(self) -> bool:
        return not self.findings
