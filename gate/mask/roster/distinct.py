"""Scrubbed values that stay distinct, for a unique column or a foreign key."""

import re

from gate.find.finding import Finder
from gate.mask.copytext import Values

# The reason of a finding whose stand-in no other value has, as with a login under `token`.
ONE_TO_ONE = "the source holds it, and masks it one to one"

_TOKEN = re.compile(r"tok_([a-z]{12})")  # 56 bits, as in the narrowest token for a unique column
_ENDING = re.compile(r"(?:\.[A-Za-z][A-Za-z0-9]{1,4}|/)?\Z")


def keep_distinct(
    values: Values, scrubbed: Values, tokens: Values, room: int | None, finder: Finder | None
) -> Values:
    """Two people may have one stand-in, so a changed value gets a tag: `adair-larkmere-qhzkwfjdusma`.

    One with a placeholder in it, or with no room for the tag, is replaced by its token.
    """
    result = list(values)
    changed = [index for index, old in enumerate(values) if old and old != scrubbed[index]]
    found = finder([values[index] or "" for index in changed]) if finder else {}
    for nth, index in enumerate(changed):
        old, new, token = values[index] or "", scrubbed[index] or "", tokens[index] or ""
        reasons = {finding.reason for finding in found.get(nth, ())}
        tag = _TOKEN.match(token)
        if not reasons or not tag or "[PII:" in new or old.lstrip().startswith(("{", "[")):
            new = token
        elif reasons != {ONE_TO_ONE}:
            new = _tagged(new, tag[1])
        result[index] = new if len(new) <= (room or len(new)) else token
    return result


def _tagged(text: str, tag: str) -> str:
    gap = next((sign for sign in " -_" if sign in text), "")
    return _ENDING.sub(lambda ending: gap + tag + ending[0], text, count=1)
