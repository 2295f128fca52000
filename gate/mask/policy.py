"""The policy file: which column gets which mask."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from gate.errors import ConfigError
from gate.mask.subset import SECTIONS, Entries, References
from gate.yaml_file import Keys, YamlFile, suggestion

VERSION = 1
ROW_CAP = 200


class Rule(BaseModel):
    """A mask and its options. In the file, a bare name stands for a mask without options."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    mask: Annotated[str, BeforeValidator(lambda name: "null" if name is None else name)]
    kind: str | None = None
    value: str | None = None
    length: Annotated[int, Field(ge=2)] | None = None
    paths: dict[str, "Rule"] | None = None
    public: bool | None = None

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
        return [name for name, value in self if name != "mask" and value is not None]

    @property
    def hides(self) -> bool:
        """Whether the whole value is meant to stay in the source."""
        return self.mask not in ("keep", "scrub", "json")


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


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Annotated[Literal[1], BeforeValidator(lambda text: 1 if text == "1" else text)] = 1
    page_rows: Annotated[int, Field(ge=1, le=100_000)] = ROW_CAP
    tables: dict[str, Annotated[dict[str, Rule] | None, BeforeValidator(_skip_as_none)]]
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

    def place(self, *keys: str, section: str = "tables") -> str:
        """`policy.yaml:14`, for a table or one of its columns, or for an entry of another section."""
        return f"{self._file.path}:{self._file.line((section, *keys))}" if self._file else "policy"


def _explain(keys: Keys, kind: str, message: str) -> str:
    if kind == "extra_forbidden":
        known = Policy.model_fields if len(keys) == 1 else SECTIONS.get(str(keys[0]), Rule).model_fields
        return f"unknown key '{keys[-1]}'. {suggestion(str(keys[-1]), known)}"
    if keys == ("version",):
        return f"this gate reads policies of version {VERSION}. Upgrade gate."
    return f"{'.'.join(map(str, keys[1:] or keys))}: {message.removeprefix('Value error, ')}."
