"""Handles: what an answer gives a client for getting more of it, such as a cursor or a link to the result."""

import re
from collections.abc import Iterable, Iterator

import re2

from gate.lineage.plan import Plan

_PAGING_KEY = (
    r"(?:next|prev|previous|page|paging|pagination|continuation|resume)[_ -]?"
    r"(?:page[_ -]?)?(?:token|key|marker)"
    r"|[a-z_]*cursor|next[_-]?(?:page|link|ur[il])(?:[_-]?(?:link|ur[il]))?"
)
_RESULT_KEY = r"(?:result|query|statement|job|execution|export|scroll)(?:_?set)?_?(?:id|handle|token)|handle"
# A key and its value, in JSON, in JSON inside a JSON string, or in a sentence.
_VALUE = r"""[\\"'`]*(?: ?[:=] ?| )[\\"'`]*([^\s\\"'`,;)\]}]+)"""
_PAGING = re2.compile(rf"(?i)\b(?:{_PAGING_KEY}){_VALUE}")
_ANY = re2.compile(rf"(?i)\b(?:{_PAGING_KEY}|{_RESULT_KEY}|uri){_VALUE}".encode())
_HANDLE_KEY = re.compile(rf"(?i){_PAGING_KEY}|{_RESULT_KEY}|token|page|after")
_READS_ON = re.compile(r"(?i).*(next|more|continue)[_-]?(page|rows|results?|batch)?")

_MAX_HANDLES = 10_000
_TELLING_LENGTH = 6  # a shorter handle, such as 2, may turn up in any argument


def paging_handles(text: str) -> set[str]:
    return set(_PAGING.findall(text))


class Origins:
    """The plan behind each handle, so that a later page is redacted as the first one was."""

    def __init__(self) -> None:
        self._plans: dict[str, Plan] = {}
        self._last_query: Plan | None = None

    def note(self, answer: bytes, plan: Plan) -> None:
        if _has_sql(plan):
            self._last_query = plan
        for handle in {found.decode() for found in _ANY.findall(answer)} - {"null"}:
            for key in (handle.partition("?")[0], handle):
                # A listing that shows the link again says less about it than the query that made it.
                if _has_sql(plan) or not _has_sql(self._plans.get(key, Plan())):
                    self._plans.pop(key, None)
                    self._plans[key] = plan
        while len(self._plans) > _MAX_HANDLES:
            del self._plans[next(iter(self._plans))]

    def plan(self, own: Plan, tool: str, arguments: Iterable[tuple[str, str]]) -> Plan:
        """For a request that, taken alone, has the plan `own`."""
        if _has_sql(own):
            return own
        origins = [plan for handle in _handles(arguments) if (plan := self._plans.get(handle))]
        if not origins and self._last_query and _READS_ON.fullmatch(tool):
            origins = [self._last_query]
        origin = next(filter(_has_sql, origins), origins[0] if origins else own)
        return origin._replace(tables=tuple(dict.fromkeys(origin.tables + own.tables)))


def _handles(arguments: Iterable[tuple[str, str]]) -> Iterator[str]:
    for key, text in arguments:
        if len(text) >= _TELLING_LENGTH or _HANDLE_KEY.fullmatch(key):
            yield text
        if "://" in text:  # a page of a link: ?page=2, /2 or /page/2
            path = text.partition("?")[0]
            yield from (path, re.sub(r"/(pages?/)?\d+$", "", path))


def _has_sql(plan: Plan) -> bool:
    return bool(plan.results or plan.wildcard or plan.unsure)
