"""Pairs each answer with its request, so that it is redacted with that request's SQL, and fails closed."""

import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from gate import stats
from gate.config.model import Config
from gate.errors import GateError
from gate.intercept.mcp import wire
from gate.intercept.mcp.arguments import request_plan
from gate.intercept.mcp.fields import Message
from gate.intercept.mcp.handles import HandleKeeper, Origins
from gate.intercept.mcp.stand_ins import StandIns
from gate.intercept.net.memory import Memory
from gate.intercept.refusal import refusal
from gate.lineage.plan import Plan
from gate.redact.placeholders import Placeholders
from gate.redact.redactor import Redactor

PARSE_ERROR, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32602, -32603

_MAX_TASKS = 10_000
_MAX_ISSUED = 100_000
_ENDLESS = "subscriptions/listen"  # answered only when the subscription ends
_QUERIES = ("tools/call", "tasks/result", "resources/read", "prompts/get")

Send = Callable[[bytes], None]


class Request(NamedTuple):
    id: Any = None
    method: str = ""
    plan: Plan = Plan()
    seconds: float = 0  # spent on the plan


class Session:
    """`from_client` runs in one thread and `from_server` in another."""

    def __init__(self, config: Config, name: str, *, to_server: Send, to_client: Send, to_log: Send) -> None:
        self._config, self._name = config, name
        self._to_server, self._to_client, self._to_log = to_server, to_client, to_log
        self._requests: dict[Any, Request] = {}
        self._awaited: set[Any] = set()
        self._tasks: dict[str, Plan] = {}
        self._stand_ins, self._origins = StandIns(config.pii), Origins()
        self._placeholders = Placeholders(config.pii)
        self._issued: set[str] = set()  # placeholders of the older kinds, which do not show who made them

    @property
    def busy(self) -> bool:
        """Whether an answer is still to come."""
        return bool(self._pending())

    def from_client(self, line: bytes) -> None:
        if not line.strip():
            return
        try:
            parsed = wire.loads(line)
        except (ValueError, RecursionError):
            self._to_client(wire.error_line(wire.id_of_broken(line), PARSE_ERROR, "the request is not JSON"))
            return
        messages = parsed if isinstance(parsed, list) else [parsed]
        admitted = [message for message in messages if self._admit(message)]
        restored = self._stand_ins.restore(admitted) if b"_PII" in line else admitted
        if restored == messages:
            self._to_server(line if line.endswith(b"\n") else line + b"\n")
        elif admitted:
            self._to_server(wire.dumps(restored if isinstance(parsed, list) else restored[0]) + b"\n")

    def from_server(self, line: bytes) -> None:
        try:
            parsed = wire.loads(line)
        except (ValueError, RecursionError):
            parsed = None
        messages = parsed if isinstance(parsed, list) else [parsed]
        if not all(map(_is_message, messages)):
            if b'"jsonrpc"' in line or re.match(rb'\s*\{\s*"(id|result|error)"', line):
                self.refuse(line, "it is not valid JSON-RPC")
            else:  # a stray print, which belongs with the server's log
                text = Redactor(self._config.pii).text(line.decode(errors="replace"), are_rows=False)
                self._to_log(text.encode(errors="replace"))
            return
        if body := b",".join(filter(None, map(self._redact, messages))):
            self._to_client(b"[%b]\n" % body if isinstance(parsed, list) else body + b"\n")

    def refuse(self, line: bytes, reason: str) -> None:
        """Drop a line from the server, and send an error to whoever would otherwise wait for ever."""
        text = f"a message from the server was withheld, because {reason}"
        self._to_log(f"gate: {text}\n".encode())
        message_id = wire.id_of_broken(line)
        if wire.is_call(line):
            if message_id is not None:
                self._to_server(wire.error_line(message_id, INTERNAL_ERROR, text))
            return
        # Without an id it may answer any request. Their plans stay, in case the real answers still come.
        for request_id in [message_id] if message_id in self._requests else self._pending():
            self._awaited.discard(request_id)
            self._to_client(wire.error_line(request_id, INTERNAL_ERROR, text))

    def _pending(self) -> list[Any]:
        awaited = [self._requests.get(request_id) for request_id in list(self._awaited)]
        return [request.id for request in awaited if request and request.method != _ENDLESS]

    def _admit(self, message: Any) -> bool:
        """Notes a request and its plan. False if it was refused."""
        if not isinstance(message, dict) or not isinstance(method := message.get("method"), str):
            return True
        params = message["params"] if isinstance(message.get("params"), dict) else {}
        request_id, start = message.get("id"), time.perf_counter()
        if method == "notifications/cancelled" and isinstance(params.get("requestId"), str | int):
            self._awaited.discard(params["requestId"])
        if request_id is None:
            return True
        try:
            if not isinstance(request_id, str | int) or request_id in self._awaited:
                raise GateError("a request needs a string or integer id that is not in use")
            if method in _QUERIES and (placeholder := self._issued_in(params)):
                raise GateError(refusal(placeholder))
            plan = self._tasks.get(_task_id(params)) or self._plan(method, params)
        except (GateError, RecursionError) as error:
            self._to_client(wire.error_line(request_id, INVALID_PARAMS, str(error)))
            return False
        self._requests[request_id] = Request(request_id, method, plan, time.perf_counter() - start)
        self._awaited.add(request_id)
        return True

    def _issued_in(self, params: dict[str, Any]) -> str | None:
        text = wire.dumps(params).decode()
        seen = (each for each in self._placeholders.all_in(text) if each in self._issued)
        return self._placeholders.issued_in(text) or next(seen, None)

    def _plan(self, method: str, params: dict[str, Any]) -> Plan:
        own = request_plan(params, self._config)
        if method not in _QUERIES:
            return own
        return self._origins.plan(own, params)

    def _request_of(self, message: dict[str, Any]) -> Request:
        """The request that a message answers, or a stand-in with the plan of the task that it is about."""
        if "method" in message:
            return Request(plan=self._tasks.get(_task_id(message.get("params")), Plan()))
        # Clients accept "7" as the answer to 7.
        spelt = wire.dumps(message.get("id")).strip(b'"').decode()
        for key in (message.get("id"), spelt, int(spelt) if re.fullmatch(r"-?[0-9]{1,18}", spelt) else None):
            if isinstance(key, str | int) and (request := self._requests.pop(key, None)):
                self._awaited.discard(key)
                if task := _task_id(message.get("result")):
                    self._tasks.setdefault(task, request.plan)
                    if len(self._tasks) > _MAX_TASKS:
                        del self._tasks[next(iter(self._tasks))]
                return request
        return Request()

    def _redact(self, message: dict[str, Any]) -> bytes | None:
        request, start = self._request_of(message), time.perf_counter()
        pii, memory = self._config.pii, Memory(self._config) if self._config.net.enabled else None
        try:
            keeper = HandleKeeper(pii, self._stand_ins, wire.dumps(message).decode(), request.plan)
            redactor = Redactor(
                pii,
                request.plan,
                placeholders=keeper,
                spares=keeper.spares if keeper.has_handles else None,
                on_found=memory.remember if memory else None,
            )
            redaction = Message(pii, request.plan, self._stand_ins, redactor)
            line = wire.dumps(redaction.redact(message))
            if memory:
                memory.save()
        except Exception as error:  # whatever went wrong, its text may quote the data
            cause = str(error) if isinstance(error, GateError) else type(error).__name__
            envelope = {
                key: message[key] for key in ("method", "id") if isinstance(message.get(key), str | int)
            }
            if request.id is not None:
                self._requests[request.id] = request
                envelope = {"id": request.id}
            self.refuse(wire.dumps(envelope), f"it could not be redacted ({cause})")
            return None
        if request.plan != Plan():
            self._origins.note(line, request.plan)
        if redaction.summary.redacted:
            self._note_issued(line)
        if request.method in _QUERIES or redaction.summary.redacted:
            stats.record(
                self._config,
                path="mcp",
                tool=self._name,
                types=redaction.summary.counts,
                overhead_us=round((request.seconds + time.perf_counter() - start) * 1e6),
                low_confidence=redaction.summary.low_confidence,
            )
        return line

    def _note_issued(self, line: bytes) -> None:
        pii = self._config.pii
        # A fixed text such as *** is in many a file that gate has never touched.
        if not pii.stable_placeholders and "{type}" in pii.redaction and len(self._issued) < _MAX_ISSUED:
            self._issued.update(self._placeholders.all_in(line.decode()))


def _is_message(message: Any) -> bool:
    if not isinstance(message, dict):
        return False
    return (
        "method" in message
        or ("id" in message and "result" in message)
        or ("error" in message and not {"id", "jsonrpc"}.isdisjoint(message))
    )


def _task_id(body: Any) -> str:
    task = body.get("task", body) if isinstance(body, dict) else None
    return str(task.get("taskId", "")) if isinstance(task, dict) else ""
