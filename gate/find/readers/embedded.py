"""A document in the middle of a line: `body={"id": 7}`, or a literal in source code."""

import re

from gate.find.readers.documents import OPENER, document
from gate.find.readers.pairs import key_before
from gate.find.reading import Column, Reading, Scope
from gate.find.spellings import JSON_STRING

STARTS = r"[^\n{\[]*+[{\[]"
_ENCODED = r'"(?<!\\")((?=(?:[{\[][^"\\\n]*+)?\\")(?>(?:[^"\\\n]++|\\.)*))"'  # JSON inside a JSON string


def read(text: str, at: int, scope: Scope) -> Reading | None:
    if scope.is_strict:
        return None  # it is a cell of a row
    line_end = text.find("\n", at) + 1 or len(text)
    for found in re.compile(rf"[{{\[]|{_ENCODED}").finditer(text, at, line_end):
        start = found.start()
        is_index = found[0] == "[" and re.match(r"[\w\])]", text[start - 1 : start])
        if found[1] or (not is_index and re.compile(OPENER).match(text, start)):
            key = key_before(text, start)
            above = scope.fields.named(key, scope.above) if key else scope.above
            if found[1]:
                column = Column(above, [found[1]], [start + 1], JSON_STRING)
                return Reading(*found.span(), [column], is_complete=True, is_sure=True)
            # The text around it may say more about it, so it is read as part of that text too.
            return document(text, start, scope._replace(above=above))._replace(is_complete=False)
    return None
