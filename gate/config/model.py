"""What a config file says. Named tuples, because importing dataclasses would slow every `gate run`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Tool(NamedTuple):
    sql_arg: str | None = None
    json_sql_path: str | None = None
    json_tool: str | None = None
    extra_args: tuple[str, ...] = ()
    pipe: str | None = None


class Pattern(NamedTuple):
    name: str
    regex: str
    confidence: float


class Pii(NamedTuple):
    column_denylist: frozenset[str] = frozenset()  # lower case, as is the allowlist
    column_allowlist: frozenset[str] = frozenset()
    action: Literal["redact", "warn", "reject"] = "redact"
    wildcard_policy: Literal["warn", "reject"] = "warn"
    patterns: tuple[Pattern, ...] = ()
    confidence_threshold: float = 0.8
    column_name_boost: float = 0.15
    redaction: str = "[PII:{type}]"
    include_summary: bool = True
    hash_values: bool = False
    hash_salt: str = ""


class Mcp(NamedTuple):
    redact_tool_results: bool = True
    max_payload_bytes: int = 5 * 1024 * 1024


class Stats(NamedTuple):
    enabled: bool = True


class Config(NamedTuple):
    enabled: bool = True
    tools: Mapping[str, Tool] = {}
    pii: Pii = Pii()
    mcp: Mcp = Mcp()
    stats: Stats = Stats()
