"""What the tools share: their setup, their refusals and the arguments that both roles use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gate.errors import GateError
from gate.mask.schema import ROW_CAP
from gate_bus.cli.options import OPTIONS
from gate_bus.mailbox import Mailbox
from gate_bus.messages import Comparison, Query, Scalar, Strict

LONGEST_WAIT = 300  # seconds

Answer = dict[str, Any]
MessageId = Annotated[int, Field(ge=1, le=2**53)]
Text = Annotated[str, Field(min_length=1, max_length=4000)]


class Refusal(GateError):
    """A call that is not allowed. The model gets the reason, and the trace only the cause."""

    def __init__(self, cause: Literal["tool", "arguments", "personal_data", "target"], reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


class MissingOption(GateError):
    """The operator's mistake, not the model's."""


@dataclass(frozen=True)
class Setup:
    role: Literal["producer", "consumer"]
    options: Mapping[str, str] = field(repr=False)
    name: str | None = None
    producer: str = "producer"
    lease: float = 300
    time_limit: float = 10
    trust_target: bool = False

    def option(self, name: str) -> str:
        if name not in self.options:
            raise MissingOption(f"the {self.role} needs --{name}, or ${OPTIONS[name][0]}.")
        return self.options[name]

    def mailbox(self) -> Mailbox:
        return Mailbox(self.option("bus"), self.role, self.name)


class Tool(Strict):
    def run(self, setup: Setup) -> Answer:
        raise NotImplementedError

    @classmethod
    def describe(cls, setup: Setup) -> str:
        return " ".join((cls.__doc__ or "").split())

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        return {key: part for key, part in cls.model_json_schema().items() if key != "description"}


class Wait(Tool):
    timeout: Annotated[float, AfterValidator(lambda seconds: min(seconds, LONGEST_WAIT))] = Field(
        30, ge=0, description=f"Seconds to wait, at most {LONGEST_WAIT}."
    )


class Paging(Strict):
    limit: Annotated[int, AfterValidator(lambda rows: min(rows, ROW_CAP))] = Field(
        ROW_CAP, ge=1, description=f"A page never has more than {ROW_CAP} rows."
    )
    after: Scalar | list[Scalar] | None = Field(
        None, description="Start past this key: the 'after' of the last page, or a table's highest id."
    )
    where: dict[str, Scalar | dict[Comparison, Scalar] | None] = Field(
        {}, description='Unmasked columns only, such as {"status": "open", "id": {"ge": 10, "lt": 20}}.'
    )

    @model_validator(mode="after")
    def _no_nul(self) -> Self:
        tests = [test.values() if isinstance(test, dict) else [test] for test in self.where.values()]
        values = chain(self.after if isinstance(self.after, list) else [self.after], *tests)
        if any("\0" in str(value) for value in values):
            raise ValueError("a value in where or after holds a NUL character, which no column can")
        return self

    def query(self, entity: str) -> Query:
        return Query(entity=entity, limit=self.limit, after=self.after, where=self.where)
