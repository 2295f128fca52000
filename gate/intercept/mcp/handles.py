"""Handles: what an answer gives a client for getting more of it, such as a cursor or a link to the result."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import re2

from gate.config.model import Pii
from gate.intercept.mcp.arguments import texts_in
from gate.intercept.mcp.stand_ins import StandIns
from gate.lineage.plan import Plan
from gate.redact.placeholders import Placeholders

_PAGING_KEY = (
    r"(?:next|prev|previous|page|paging|pagination|continuation|resume)[_ -]?"
    r"(?:page[_ -]?)?(?:token|key|marker)"
    r"|[a-z_]*cursor|next[_-]?(?:page|link|ur[il])(?:[_-]?(?:link|ur[il]))?"
)
_RESULT_KEY = r"(?:result|query|statement|job|execution|export|scroll)(?:_?set)?_?(?:id|handle|token)|handle"
# A key and its value, in JSON, in JSON inside a JSON string, or in a sentence.
_VALUE = r"""[\\"'`]*(?: ?[:=] ?| )[\\"'`]*([^\s\\"'`,;)\]}]+)"""
_PAGING = re2.compile(rf"(?i)\b({_PAGING_KEY}){_VALUE}")
_KEPT = re2.compile(rf"(?i)\b({_PAGING_KEY}|{_RESULT_KEY}){_VALUE}")
# A bare `token` is mostly a secret, so it counts only where more is to come, and is never shown.
_BARE_TOKEN = re2.compile(rf"(?i)\b(token){_VALUE}")
_HAS_MORE = re2.compile(r"""(?i)\b(?:has_?)?(?:more|next|truncated)\w*[\\"']*: ?true""")
_ANY = re2.compile(rf"(?i)\b(?:{_PAGING_KEY}|{_RESULT_KEY}|uri){_VALUE}".encode())
_OPAQUE = re.compile(r"\d{1,4}|(?=.*[A-Za-z])(?=.*[\d=])[\w=+/~-]{8,}")
_HANDLE = re.compile(r"(?=.*[\d/=])\S{6,2000}")
_HANDLE_KEY = re.compile(rf"(?i){_PAGING_KEY}|{_RESULT_KEY}|token|page|after")
_POSITION_KEY = re.compile(r"(?i)(next[_-]?)?(offset|page|skip|chunk|partition)[_-]?(number|index)?")
# The name of a tool that gives more of the last result says so, or has no subject of its own.
_READS_ON = re.compile(
    r"(?i).*(next|more|continue)[_-]?(page|rows|results?|batch)?"
    r"|((get|fetch|read|last|query|statement|page|rows|results?|batch|chunk)[_-]?)+"
)

_MAX_HANDLES = 10_000
_TELLING_LENGTH = 6  # a shorter handle, such as 2, may turn up in any argument


def opaque_handles(text: str) -> set[str]:
    """Paging handles that say nothing about anyone, although their key may make them look like secrets."""
    return set(filter(_OPAQUE.fullmatch, _only_values(_PAGING.findall(text))))


class HandleKeeper(Placeholders):
    """For one answer. A handle that has to be hidden gets a stand-in, which the client can send back."""

    def __init__(self, pii: Pii, stand_ins: StandIns, answer: str, plan: Plan) -> None:
        super().__init__(pii)
        columns = _columns(plan)
        pairs = _KEPT.findall(answer) + (_BARE_TOKEN.findall(answer) if _HAS_MORE.search(answer) else [])
        self._handles = _only_values(found for found in pairs if found[0] not in columns)
        self._opaque = opaque_handles(answer) & self._handles if self._handles else set()
        self._stand_ins = stand_ins
        self.has_handles = bool(self._handles)
        self.hashed |= self.has_handles

    def spares(self, type: str, value: str) -> bool:
        return value in self._opaque

    def make(self, type: str, value: str = "") -> str:
        is_part = value and any(
            value == handle or ("://" in handle and value in handle) for handle in self._handles
        )
        return self._stand_ins.of(type, value) if is_part else super().make(type, value)


class Origins:
    """The plan behind each handle, so that a later page is redacted as the first one was."""

    def __init__(self) -> None:
        self._plans: dict[str, Plan] = {}
        self._last_query: Plan | None = None
        self._query_tools: set[str] = set()

    def note(self, answer: bytes, plan: Plan) -> None:
        handles = {found.decode() for found in _ANY.findall(answer)} - {"null"}
        if _has_sql(plan):
            self._last_query = plan
            handles.update(_beside_rows("", answer.decode(), _columns(plan)))
        for handle in handles:
            for key in (handle.partition("?")[0], handle):
                # A listing that shows the link again says less about it than the query that made it.
                if _has_sql(plan) or not _has_sql(self._plans.get(key, Plan())):
                    self._plans.pop(key, None)
                    self._plans[key] = plan
        while len(self._plans) > _MAX_HANDLES:
            del self._plans[next(iter(self._plans))]

    def plan(self, own: Plan, params: dict[str, Any]) -> Plan:
        """For a request that, taken alone, has the plan `own`."""
        tool, arguments = str(params.get("name", "")), params.get("arguments")
        if _has_sql(own):
            self._query_tools.add(tool)
            return own
        origins = [plan for handle in _handles(texts_in("", params)) if (plan := self._plans.get(handle))]
        has_position = isinstance(arguments, dict) and any(map(_POSITION_KEY.fullmatch, arguments))
        reads_on = _READS_ON.fullmatch(tool) or (has_position and tool in self._query_tools)
        if not origins and self._last_query and reads_on:
            origins = [self._last_query]
        origin = next(filter(_has_sql, origins), origins[0] if origins else own)
        return origin._replace(tables=tuple(dict.fromkeys(origin.tables + own.tables)))


def _only_values(pairs: Iterable[tuple[str, str]]) -> set[str]:
    """A key with several values in one answer is a column."""
    values: dict[str, set[str]] = {}
    for key, value in pairs:
        values.setdefault(key, set()).add(value)
    return {value for found in values.values() if len(found) == 1 for value in found}


def _handles(arguments: Iterable[tuple[str, str]]) -> Iterator[str]:
    for key, text in arguments:
        if len(text) >= _TELLING_LENGTH or _HANDLE_KEY.fullmatch(key):
            yield text
        if "://" in text:  # a part of a link: ?page=2, #rows=5-9, /2 or /chunks/2
            path = re.split("[?#]", text)[0]
            yield from (path, re.sub(r"/\d+$", "", path), re.sub(r"/[a-z]+/\d+$", "", path))


def _beside_rows(key: str, value: Any, columns: set[str | None]) -> Iterator[str]:
    """Whatever may be a handle, under any key. Rows stand in lists, or have all the columns."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict) and not (columns and columns <= value.keys()):
        for name, item in value.items():
            yield from _beside_rows(name, item, columns)
    elif isinstance(value, list) and key in ("content", "contents"):
        for item in value:
            yield from _beside_rows(key, item, columns)
    elif isinstance(value, str) and key != "mimeType" and _HANDLE.fullmatch(value):
        yield value


def _columns(plan: Plan) -> set[str | None]:
    return {output.name for result in plan.results for output in result}


def _has_sql(plan: Plan) -> bool:
    return bool(plan.results or plan.wildcard or plan.unsure)
