"""The cells that a database or a validator quotes in its errors."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import chain

from gate.find.fields import TEXT, Field, Fields
from gate.find.reading import Column, Reading, Scope

SIGNS = (
    ":  ",
    "Failing row",
    ")=(",
    "Duplicate entry",
    "out of range",
    ': "',
    " value: '",
    "XPATH",
    "input_value=",
)
CELL = Field("a database message", "cell", forced=True)
MAX_MESSAGE = 2 * 1024 * 1024  # characters that are held for the end of a quoted cell

_TAGS = "ERROR|FATAL|DETAIL|CONTEXT|HINT|NOTICE|WARNING|INFO|QUERY|LOCATION|STATEMENT"
# A cell may hold newlines, so a message runs to the next one.
_MESSAGE = (
    rf"(?s)\b(?:({_TAGS}):  |(?=Failing row contains|Key \())"
    rf"(.*?)(?=\n(?:psql:\S* )?(?:(?:{_TAGS}|[A-Z]+ NAME):  |LINE \d+: )|\n?\Z)"
)
_RAISED = ("NOTICE", "WARNING", "INFO")  # RAISE prints whatever a function gives it
_UNFINISHED = r"(?s)(?:Failing row contains |\)=)\((?!.*\)(?: [a-z][^\n]*)?\.\r?\n)|: \"(?!.*\"\r?\n)"
_VERDICT = r' (?:already exists|is duplicated|is [a-z ]+ table "[^"\n]*")\.\r?\n(?:\[SQL: |\r?\n)'
_CELLS = (
    rf"(?s)\)=\((.*?)(?:\)(?= conflicts with existing key \(|{_VERDICT})|\)(?=[^)]*\Z)|\Z)",
    r"(?s)\A[A-Z][^\n(\"]* \((?![^\n]*?\)=\()(.*?)(?:\)\.(?=[^)]*\Z)|\Z)",  # Failing row contains (...).
    r"(?s)(?<!SQL statement)(?<!SQL expression): \"(.*)\"(?=\r?\n|\Z)",
    r"JSON data, line \d+: (.*)",
)
# Anything else in quotes may be a cell, unless the word before it says that it is a name.
_QUOTED = r'(?s)(\w*) "(.*?)"(?![^\s.,:;)])'
_NAMING_WORDS = frozenset(
    """
    alias at column constraint database extension file for function host index language near on parameter
    relation role rule schema sequence server socket table trigger type user view
    """.split()  # noqa: SIM905
)
# The same messages as a driver's exception shows them.
_UNTAGGED = (
    r"(?:invalid input (?:syntax|value) for [\w .\"]{1,80}|out of range|malformed \w+ literal): \"([^\n]*?)"
    r"(?:\"(?=[^\"\n]*(?:\n|\Z))|(?=\n))|value \"([^\"\n]*)\" is out of range"
)
_MYSQL = r"(?s)(?:Duplicate entry|ncorrect \w+ value:|XPATH syntax error:) '(.*?)'(?= for |\r?\n|\Z)"
_PYDANTIC = r"(?m)^(\S+)\r?\n  .* \[type=\w+, input_value=\[?['\"]?([^{\n].*?)??['\"]?\]?, input_type="


def read(text: str, scope: Scope) -> Iterator[Reading]:
    for start, end, field in chain(_in_exceptions(text, scope.fields), _in_postgres(text, scope.fields)):
        yield Reading(start, end, [Column(field, [text[start:end]], [start])])
    # The lines of a quoted cell may look like anything, so they wait for its end.
    last = max(text.rfind(tag) for tag in ("ERROR:  ", "DETAIL:  ", "CONTEXT:  "))
    if not scope.is_last and last >= max(0, len(text) - MAX_MESSAGE) and re.search(_UNFINISHED, text[last:]):
        start = text.rfind("\n", 0, last) + 1
        yield Reading(start, start, [], is_waiting=True)


def _in_exceptions(text: str, fields: Fields) -> Iterator[tuple[int, int, Field]]:
    """Spans of `text`, in no order and perhaps overlapping."""
    if "' for " in text or " value: '" in text or "XPATH" in text:
        yield from ((*found.span(1), CELL) for found in re.finditer(_MYSQL, text))
    if ': "' in text or 'value "' in text:
        yield from ((*found.span(found.lastindex or 0), CELL) for found in re.finditer(_UNTAGGED, text))
    for found in re.finditer(_PYDANTIC, text) if "input_value=" in text else ():
        if found[2]:
            yield (
                *found.span(2),
                reduce(lambda above, key: fields.named(key, above), found[1].split("."), TEXT),
            )


def _in_postgres(text: str, fields: Fields) -> Iterator[tuple[int, int, Field]]:
    for message in re.finditer(_MESSAGE, text) if any(sign in text for sign in SIGNS[:3]) else ():
        tag, body, at = message[1], message[2], message.start(2)
        if fields.plan.unsure and (tag in _RAISED or (tag == "ERROR" and " at RAISE" in text)):
            yield *message.span(2), CELL
        is_detail = tag in ("DETAIL", "CONTEXT", None)
        for regex in _CELLS if is_detail else _CELLS[2:]:
            for found in re.finditer(regex, body):
                if not is_detail and body.find("\n\n", 0, found.start()) >= 0:
                    break  # an empty line came before any quote, so this is other text
                field = _key_field(body[max(0, found.start() - 200) : found.start(1)], found[1], fields)
                if field:
                    yield at + found.start(1), at + found.end(1), field
        if tag != "HINT":
            for found in re.finditer(_QUOTED, body):
                if found[1].lower() not in _NAMING_WORDS and body.find("\n", 0, found.start()) < 0:
                    yield at + found.start(2), at + found.end(2), CELL


def _key_field(before: str, value: str, fields: Fields) -> Field | None:
    """In `Key (email)=(...)`, the column gives the type. A surrogate key stays."""
    columns = re.search(r"\(([\w, \"]+)\)=\($", before)
    if not columns:
        return CELL
    named = [fields.named(name.strip(' "')) for name in columns[1].split(",")]
    if personal := next((field for field in named if field.type), None):
        return personal if len(named) == 1 else CELL
    is_surrogate = all(re.search(r"(?i)(?:^|_)id$", field.name) for field in named)
    return None if is_surrogate and re.fullmatch(r"[\da-f, -]+", value) else CELL
