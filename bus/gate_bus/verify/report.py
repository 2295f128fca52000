"""What an audit found. It names places and types, and never a value."""

from dataclasses import dataclass, field
from typing import Literal

Check = Literal["audit query", "detector", "source value"]
DEFINITION = "definition "  # how the place of one of the schema's definitions begins


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True, order=True)
class Finding:
    message: int  # 0 in the target
    place: str
    type: str
    check: Check
    count: int
    where: Literal["bus", "target"] = "bus"


@dataclass(frozen=True, order=True)
class Doubt:
    """Matches with real values that innocent text has too, such as a surname by itself."""

    place: str
    type: str
    count: int


@dataclass(frozen=True)
class ColumnCheck:
    place: str
    mask: str  # without any option that could hold a value
    checked: str


@dataclass(frozen=True)
class RemovedLeaks:
    """The record of one `gate bus prune --leaks`."""

    at: str
    by: str
    messages: int
    places: list[str]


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
    started_at: str = ""
    gate_version: str = ""
    databases: dict[str, str] = field(default_factory=dict)  # the bus, the source and the target, if read
    policy_digest: str | None = None  # SHA-256 of the file
    skipped: int = 0  # messages that were not read again
    target_tables: int | None = None
    target_rows: int | None = None
    definitions: int = 0  # of the schema, read on the bus
    kept_definitions: list[str] = field(default_factory=list)  # that the policy lets cross unsearched
    columns: list[ColumnCheck] = field(default_factory=list)
    json_paths: dict[str, list[str]] = field(default_factory=dict)  # to the findings in a column's documents
    doubts: list[Doubt] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    removed_leaks: list[RemovedLeaks] = field(default_factory=list)

    @property
    def clean(self) -> bool:
        return not self.findings


def target_size(report: Report) -> str:
    rows, tables = counted(report.target_rows or 0, "row"), counted(report.target_tables or 0, "table")
    return f"{rows} in {tables} of the target"
