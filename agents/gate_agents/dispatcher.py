"""The one way from a model to a tool. Every adapter calls this and nothing else."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pydantic import ValidationError

from gate.errors import GateError
from gate_agents.roles import ROLES
from gate_agents.tools import screen
from gate_agents.tools.base import Answer, MissingOption, Refusal, Setup, Tool
from gate_bus.messages import BadMessage, explain
from gate_bus.postgres.errors import Unreachable

MOST_ARGUMENTS = 2**20  # characters
TRACED = ("id", "reply_to", "kind", "entity", "count", "more", "written", "unchanged")  # gate wrote these


class Result(NamedTuple):
    ok: bool
    text: str  # a JSON object


class Dispatcher:
    def __init__(self, setup: Setup, trace: Callable[[str], None]) -> None:
        self.setup, self._write_trace = setup, trace
        self._tools = ROLES[setup.role].tools

    def tools(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "description": tool.describe(self.setup), "input_schema": tool.input_schema()}
            for name, tool in self._tools.items()
        ]

    def call(self, name: str, arguments: str) -> Result:
        """`arguments` is JSON text. A call that cannot be traced does not run."""
        self._trace("call", name)
        try:
            answer = self._admit(name, arguments).run(self.setup)
        except MissingOption:
            raise
        except Refusal as refusal:
            return self._end("refused", name, {"refused": str(refusal)}, cause=refusal.cause)
        except BadMessage as refusal:
            return self._end("refused", name, {"refused": str(refusal)}, cause="request")
        except Unreachable as error:  # the host and the role are for the operator
            return self._end("failed", name, {"failed": str(error).partition(":")[0]}, cause=str(error))
        except Exception as error:
            kind = type(error).__name__  # the text of an error that is not gate's may quote a row
            reason = str(error) if isinstance(error, GateError) else f"internal error: {kind}"
            return self._end("failed", name, {"failed": reason}, cause=kind)
        return self._end("result", name, answer, **{key: answer[key] for key in TRACED if key in answer})

    def _admit(self, name: str, arguments: str) -> Tool:
        if name not in self._tools:
            allowed = ", ".join(self._tools)
            raise Refusal("tool", f"{_shown(name)} is not a {self.setup.role}'s tool. Allowed: {allowed}.")
        given = _parse(arguments)
        screen.check(given)  # first, because an error about the arguments repeats their keys
        try:
            return self._tools[name].model_validate(given)
        except ValidationError as invalid:
            raise Refusal("arguments", explain(invalid).replace("kind: Value error, ", "")) from None

    def _end(self, event: str, name: str, answer: Answer, **facts: object) -> Result:
        self._trace(event, name, **facts)
        return Result(event == "result", json.dumps(answer, ensure_ascii=False))

    def _trace(self, event: str, name: str, **facts: object) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        line = {"v": 1, "time": now, "role": self.setup.role, "event": event, "tool": _shown(name)}
        self._write_trace(json.dumps(line | facts))


def _parse(arguments: str) -> dict[str, Any]:
    if len(arguments) > MOST_ARGUMENTS:
        raise Refusal("arguments", f"the arguments may hold {MOST_ARGUMENTS:,} characters.")
    try:
        # Decimals stay text, so that none is rounded.
        given = json.loads(arguments.lstrip("\ufeff").strip() or "{}", parse_float=str, parse_constant=str)
        json.dumps(given, ensure_ascii=False).encode()  # fails on half of a surrogate pair
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise Refusal("arguments", "the arguments must be one JSON object.")
    return given


def _shown(name: str) -> str:
    """A model makes up a tool's name too."""
    return name if re.fullmatch(r"[A-Za-z_]{1,40}", name) and not screen.find(name) else "(name withheld)"
