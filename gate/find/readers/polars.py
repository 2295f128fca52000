"""Polars' Series, and what its `glimpse` prints. Its frames are ruled tables."""

import re

from gate.find.reading import Reading, Scope, repeating_head
from gate.find.records import Node

STARTS = r"Series: '|\$ \w+ +<\w"

_SERIES = r"Series: '(.*)' \[.*\]\n\[?\n?((?:\t.*\n?)*)"
_GLIMPSE = r"\$ (\w+) +<\w.*?> (.*)\n?"
_VALUE = r"""(?m)"(.*)"$|'(.*?)'(?=, |$)|([^\s,…][^,\n]*)"""


def read(text: str, at: int, scope: Scope) -> Reading | None:
    record, end, starts = Node(), at, []
    while column := re.compile(_SERIES).match(text, end) or re.compile(_GLIMPSE).match(text, end):
        node = record.child(column[1], column.start())
        for value in re.compile(_VALUE).finditer(text, *column.span(2)):
            part = value.lastindex or 0
            node.add(value[part], value.start(part))
            starts.append(text.rfind("\n", 0, value.start()) + 1)
        end = column.end()
    if end == at:
        return None
    columns = record.columns(scope.above, scope.fields)
    is_waiting = not starts and not scope.is_last  # or the bracket below would pass for JSON
    lead_in = repeating_head(text, at, starts)
    return Reading(
        at, at if is_waiting else end, columns, is_sure=True, lead_in=lead_in, is_waiting=is_waiting
    )
