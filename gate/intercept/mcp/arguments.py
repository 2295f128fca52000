"""Finds the SQL and the table names in a request, which say what the answer's columns hold."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gate.config.model import Config
from gate.find.fields import Fields
from gate.intercept.invocation import find_tools
from gate.intercept.mcp import wire
from gate.intercept.subjects import subjects_of
from gate.lineage.arguments import statements
from gate.lineage.plan import Output, Plan
from gate.redact import plan_for

_SQL_KEY = re.compile(r"(?i).*sql(?!ite).*|statements?|stmt")
_TABLE_KEY = re.compile(r"(?i)(table|collection)_?(name)?")
_PLACE_KEY = re.compile(r"(?i).*(path|file|ur[il]|endpoint)(_?name)?")
_SHELL_KEY = re.compile(r"(?i)command|cmd|script")
_WRAPPING = re.compile(r"\A\ufeff|\A\s*```\w*|```\s*\Z")  # servers take these off
_LOOKS_LIKE_SQL = re.compile(
    r"(?is)(?>(?:\s|\(|(?:--|#)[^\n]*\n|/\*.*?\*/)*)"
    r"(?:table\s+\S+\s*$|copy\s.*\bto\s+stdout|values\s*\(|from\s.*\bselect\s"
    r"|(?:select|with|insert|update|delete|merge|begin|set|use|create|declare|prepare|do)\b.*\b(?:from|returning)\b"
    r"|(?>.*?;\s*(?:select|with)\s).*\bfrom\b)"
)


def request_plan(params: dict[str, Any], config: Config) -> Plan:
    """Raises GateError for a query that the config rejects."""
    pii = config.pii
    if isinstance(completing := params.get("argument"), dict):
        # Completions are the values of an argument, so its name is their column's.
        kind = Fields(pii, Plan()).named(str(completing.get("name"))).type
        return Plan(results=((Output("values", kind),),))
    texts = list(texts_in("", params.get("arguments")))
    sql = [found for key, text in texts for found in _sql(key, _WRAPPING.sub("", text), config)]
    is_query = any(is_certain for _, is_certain in sql)
    # Under another key it may be a sentence, or a file to save: never refused, and ignored unless it parses.
    lenient = pii._replace(action="redact", wildcard_policy="warn")
    plan = plan_for([text for text, _ in sql], pii if is_query else lenient)
    if plan.unsure and not is_query:
        plan = Plan()
    tables = [text for key, text in texts if _TABLE_KEY.fullmatch(key)]
    if not sql:
        uri = str(params.get("uri", "")).replace("://", "://host/")  # db://customers/1 has no host
        places = [uri, *(text for key, text in texts if _PLACE_KEY.fullmatch(key))]
        tables += [str(params.get("name", ""))[:128], *subjects_of(places)]
    return plan._replace(tables=(*plan.tables, *filter(None, tables)))


def _sql(key: str, text: str, config: Config) -> Iterator[tuple[str, bool]]:
    """The statements in one argument, and whether each is surely going to be run."""
    if _SQL_KEY.fullmatch(key):
        yield text, True
    elif _LOOKS_LIKE_SQL.match(text):
        yield text, "quer" in key.lower()
    elif _SHELL_KEY.fullmatch(key):
        for call in find_tools(["sh", "-c", text], config.tools):
            yield from ((found, True) for found in statements(config.tools[call.name], call.argv))


def texts_in(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each string in a tool's arguments, with the nearest key above it."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):  # a gateway takes another tool's arguments as JSON text
            value = wire.loads(value.encode())
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from texts_in(name, item)
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(key, item)
