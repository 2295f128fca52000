"""The policy file: which column gets which mask."""

import re
from decimal import Decimal
from hashlib import sha256
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from gate.errors import ConfigError
from gate.mask.schema import ROW_CAP
from gate.mask.subset import SECTIONS, Entries, References
from gate.yaml_file import Keys, YamlFile, suggestion

VERSION = 1

# A real password hash never crosses, and a search vector always agrees with the text that did.
NEVER_SPARED = ("password", "tsvector")


def _as_list(data: Any) -> Any:
    return [data] if isinstance(data, str) else data


def _as_weights(data: Any) -> Any:
    """Columns without weights get D, as in Postgres."""
    data = _as_list(data)
    is_names = isinstance(data, list) and all(isinstance(name, str) for name in data)
    return dict.fromkeys(data, "D") if is_names else data


Condition = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Weights = Annotated[dict[str, Literal["A", "B", "C", "D"]], BeforeValidator(_as_weights)]


class Rule(BaseModel):
    """A mask and its options. In the file, a bare name stands for a mask without options."""

    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)

    mask: Annotated[str, BeforeValidator(lambda name: "null" if name is None else name)]
    kind: str | None = None
    value: str | None = None
    length: Annotated[int, Field(ge=2)] | None = None
    paths: dict[str, "Rule"] | None = None
    like: Annotated[tuple[str, ...], BeforeValidator(_as_list)] | None = None
    label: str | None = None
    names_in_text: bool | None = None
    public: bool | None = None
    pattern: str | None = None
    by: str | None = None
    days: Annotated[int, Field(ge=1, le=36_500)] | None = None
    percent: Annotated[Decimal, Field(gt=0, le=100)] | None = None
    amount: Annotated[Decimal, Field(gt=0, max_digits=30)] | None = None
    min: Annotated[Decimal, Field(max_digits=30)] | None = None
    max: Annotated[Decimal, Field(max_digits=30)] | None = None
    sources: Weights | None = Field(default=None, alias="from")
    config: str | None = None
    unless: Condition | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        return data if isinstance(data, dict | Rule) else {"mask": data}

    @field_validator("mask", "kind")
    @classmethod
    def _any_case(cls, name: str | None) -> str | None:
        return name and name.strip().lower()

    @property
    def options(self) -> list[str]:
        """The options that are set, as the file spells them."""
        return list(self.model_dump(by_alias=True, exclude_none=True, exclude={"mask"}))

    @property
    def hides(self) -> bool:
        """Whether the whole value is meant to stay in the source."""
        return self.mask not in ("keep", "scrub", "json", "tsvector")

    @property
    def reads_row(self) -> bool:
        """Whether a result depends on other columns too, so that equal values may get different ones."""
        return self.mask in ("template", "tsvector") or self.by is not None


def path_steps(path: str) -> tuple[str, ...]:
    """The keys of a JSON path. `contacts[*].email` and `$.contacts.email` are the same path."""
    return tuple(
        re.sub(r"^\$(?:\.|(?=\[))|\[\*?\]", "", path).removeprefix("." * (path[:2] != "$.")).split(".")
    )


def _skip_as_none(data: Any) -> Any:
    if isinstance(data, str) and data.lower() == "skip":
        return None
    if not isinstance(data, dict):
        raise ValueError("a table needs one 'column: mask' line for each column, or the word skip")
    return data


def _lowered(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Annotated[Literal[1], BeforeValidator(lambda text: 1 if text == "1" else text)] = 1
    page_rows: Annotated[int, Field(ge=1, le=100_000)] = ROW_CAP
    tables: dict[str, Annotated[dict[str, Rule] | None, BeforeValidator(_skip_as_none)]]
    unless: dict[str, Condition] = {}
    sends_schema: bool = Field(False, alias="schema")
    definitions: dict[str, Annotated[Literal["keep", "skip"], BeforeValidator(_lowered)]] = {}
    new_columns: Annotated[Literal["stop", "hide"], BeforeValidator(_lowered)] = "stop"
    ledgers: list[str] = []
    subset: Entries = {}
    references: References = {}
    _file: YamlFile | None = PrivateAttr(None)

    @classmethod
    def load(cls, path: str) -> Self:
        return cls.parse(YamlFile.read(path))

    @classmethod
    def parse(cls, file: YamlFile) -> Self:
        if not isinstance(file.data, dict):
            raise ConfigError(f"{file.path}:1: not a policy. Draft one with 'gate policy init'.")
        try:
            policy = cls.model_validate(file.data)
        except ValidationError as invalid:
            for error in invalid.errors():
                file.complain(error["loc"], _explain(error["loc"], error["type"], error["msg"]))
        file.check()
        policy._file = file
        return policy

    @property
    def synced(self) -> dict[str, dict[str, Rule]]:
        return {table: rules for table, rules in self.tables.items() if rules is not None}

    @property
    def digest(self) -> str:
        """What `sha256sum` prints for its file."""
        return sha256(self._file.content if self._file else self.model_dump_json().encode()).hexdigest()

    def condition(self, table: str, column: str) -> str | None:
        """SQL that is true of the rows in which a masked column stays as it is."""
        rule = (self.tables.get(table) or {}).get(column)
        if not rule or rule.mask in ("keep", *NEVER_SPARED):
            return None
        # The newline ends a comment.
        return " OR ".join(f"({text}\n)" for text in (self.unless.get(table), rule.unless) if text) or None

    def place(self, *keys: str, section: str = "tables") -> str:
        """`policy.yaml:14`, for a table or one of its columns, or for an entry of another section."""
        return f"{self._file.path}:{self._file.line((section, *keys))}" if self._file else "policy"


def _explain(keys: Keys, kind: str, message: str) -> str:
    if kind == "extra_forbidden":
        model = Policy if len(keys) == 1 else SECTIONS.get(str(keys[0]), Rule)
        known = [field.alias or name for name, field in model.model_fields.items()]
        return f"unknown key '{keys[-1]}'. {suggestion(str(keys[-1]), known)}"
    if keys == ("version",):
        return f"this gate reads policies of version {VERSION}. Upgrade gate."
    return f"{'.'.join(map(str, keys[1:] or keys))}: {message.removeprefix('Value error, ')}."
