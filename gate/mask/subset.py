"""The policy's `subset` and `references`, as they are written."""

from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    field_validator,
    model_validator,
)

# Entries of one word. Neither picks rows, so no other table's rows belong to theirs.
WHOLE = "whole"
NEEDED = "needed"


class Pick(BaseModel):
    """The rows of one table that a subset starts from. With both `where` and `percent`, a row meets both."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    where: str | None = None
    percent: Annotated[Decimal, Field(ge=0, le=100)] | None = None
    strict: bool = False

    @field_validator("percent", mode="before")
    @classmethod
    def _without_sign(cls, text: Any) -> Any:
        return text.removesuffix("%").strip() if isinstance(text, str) else text

    @field_validator("where", "percent", mode="before")
    @classmethod
    def _not_blank(cls, text: Any) -> Any:
        if text is None or not str(text).strip():
            raise ValueError("it is empty. Fill it in, or remove it")
        return text

    @model_validator(mode="after")
    def _picks(self) -> Self:
        if self.where is None and self.percent is None:
            raise ValueError("an entry needs 'where' or 'percent'")
        return self


class Reference(BaseModel):
    """What a column refers to. With `by`, that column's value in each row says which of `to` it is."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    by: str | None
    to: Annotated[dict[str, str], Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        if isinstance(data, str):
            return {"by": None, "to": {"": data}}
        if not isinstance(data, dict) or not data.get("by") or not isinstance(data.get("to"), dict):
            raise ValueError("write table.column, or {by: TYPE_COLUMN, to: {TYPE: table.column}}")
        return data


def _entry(data: Any) -> Pick | str:
    if isinstance(data, str) and data.lower() in (WHOLE, NEEDED):
        return data.lower()
    if not isinstance(data, dict):
        raise ValueError(f'write {{where: "CONDITION"}}, {{percent: NUMBER}}, {WHOLE} or {NEEDED}')
    if "where" in data and any(data[key] is None for key in data.keys() - Pick.model_fields.keys()):
        raise ValueError("YAML ends the condition at its first comma. Put it in double quotes")
    return Pick.model_validate(data)


def _section(data: Any) -> Any:
    """A section whose lines are all comments is an empty one."""
    return {} if data is None else data


Entries = Annotated[dict[str, Annotated[Pick | str, PlainValidator(_entry)]], BeforeValidator(_section)]
References = Annotated[dict[str, Reference], BeforeValidator(_section)]

SECTIONS: dict[str, type[BaseModel]] = {"subset": Pick, "references": Reference}
