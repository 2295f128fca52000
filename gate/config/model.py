"""What a config file says. Named tuples, because importing dataclasses would slow every `gate run`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, Self

from gate.config import checks
from gate.errors import ConfigError

MIN_SALT_LENGTH = 16  # as for the mask key
NEEDS_SALT = (
    f"needs a secret pii.hash_salt of {MIN_SALT_LENGTH} characters or more. Try 'openssl rand -hex 32'."
)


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


class _PiiFields(NamedTuple):
    column_denylist: frozenset[str] = frozenset()  # lower case, as are the allowlists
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
    names_in_text: bool = True
    type_allowlist: frozenset[str] = frozenset()
    value_allowlist: frozenset[str] = frozenset()
    stable_placeholders: bool = False


def _patterns(given: Any) -> tuple[Pattern, ...]:
    """From (name, regex, confidence) triples, or from a mapping as the config file has it."""
    try:
        if isinstance(given, Mapping):
            given = [Pattern(name, **fields) for name, fields in given.items()]
        patterns = [Pattern(*pattern) for pattern in given]
    except TypeError:
        raise ValueError("must give each pattern a name, a regex and a confidence.") from None
    return tuple(map(_pattern, patterns))


def _pattern(given: Pattern) -> Pattern:
    try:
        return Pattern(checks.text(given.name), checks.regex(given.regex), checks.fraction(given.confidence))
    except ValueError as error:
        raise ValueError(f"entry '{given.name}' {error}") from None


PII_CHECKS: Mapping[str, Callable[[Any], Any]] = {
    "column_denylist": checks.words,
    "column_allowlist": checks.words,
    "action": checks.choice("redact", "warn", "reject"),
    "wildcard_policy": checks.choice("warn", "reject"),
    "patterns": _patterns,
    "confidence_threshold": checks.fraction,
    "column_name_boost": checks.fraction,
    "redaction": checks.text,
    "include_summary": checks.flag,
    "hash_values": checks.flag,
    "hash_salt": checks.text,
    "names_in_text": checks.flag,
    "type_allowlist": checks.exempt_types,
    "value_allowlist": checks.exempt_values,
    "stable_placeholders": checks.flag,
}


def placeholder_conflict(fields: Mapping[str, Any]) -> str:
    """What keeps these `pii` settings from giving the stable placeholders that they ask for, if anything."""
    if not fields.get("stable_placeholders"):
        return ""
    if len(fields.get("hash_salt", "")) < MIN_SALT_LENGTH:
        return NEEDS_SALT
    template = fields.get("redaction", _PiiFields().redaction)
    if "{type}" not in template or template == "{type}":
        return "needs a pii.redaction with {type} and something beside it, such as [PII:{type}]."
    return ""


class Pii(_PiiFields):
    """The config's `pii` section. Arguments are read as the file's entries are, and None is the default.

    Raises ConfigError with every problem.
    """

    __slots__ = ()

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        fields, problems = {}, []
        for key, value in _PiiFields(*args, **keywords)._asdict().items():
            try:
                if value is not None:
                    fields[key] = PII_CHECKS[key](value)
            except ValueError as error:
                problems.append(f"pii.{key} {error}")
        if conflict := placeholder_conflict(fields):
            problems.append(f"pii.stable_placeholders {conflict}")
        if problems:
            raise ConfigError(*problems)
        return super().__new__(cls, **fields)

    @classmethod
    def _make(cls, values: Iterable[Any]) -> Self:  # type: ignore[override]
        """`_replace` builds its result here, and would otherwise skip the checks."""
        return cls(*values)


class Mcp(NamedTuple):
    redact_tool_results: bool = True
    max_payload_bytes: int = 5 * 1024 * 1024


class Net(NamedTuple):
    enabled: bool = False
    exempt_paths: tuple[str, ...] = ()
    memory_hours: float = 7 * 24
    memory_megabytes: int = 64
    standby: bool = True


class Stats(NamedTuple):
    enabled: bool = True


class Config(NamedTuple):
    enabled: bool = True
    tools: Mapping[str, Tool] = {}
    pii: Pii = Pii()
    mcp: Mcp = Mcp()
    stats: Stats = Stats()
    net: Net = Net()

    @property
    def needs_net_hooks(self) -> bool:
        """They also refuse a file write or an MCP call that holds a placeholder."""
        return self.net.enabled or self.pii.stable_placeholders
