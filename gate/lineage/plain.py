"""The commonest query, plain columns from one table, traced without the parser and its slow import."""

import re

from gate.lineage.relations import Judge, Relation, TracedColumn
from gate.lineage.script import Statement

_SELECT = r"""(?aisx) select \s+ (?:distinct \s+)? (?P<items>[\w\s.,*]{1,5000}?) \s from \s+
    (?:\w+\.)* (?P<table>\w+) (?:\s+ (?:as\s+)? (?!where\b|order\b|limit\b) (?P<alias>\w+))?
    (?:\s+ (?:where|order|limit) \b .*)?"""
_ITEM = r"(?aix) \s* (?:(?P<owner>\w+)\.)? (?: \* | (?P<name>[a-z_]\w*) (?:\s+as\s+(?P<alias>\w+))? ) \s*"
_COMPLICATIONS = {"union", "intersect", "except", "minus", "into"}


def plain_columns(statement: Statement, judge: Judge) -> Relation | None:
    """None if the statement is anything more than that."""
    query = re.fullmatch(_SELECT, statement.text)
    if not query or statement.obstacle or _COMPLICATIONS.intersection(map(str.lower, statement.words)):
        return None
    row = (query["alias"] or query["table"]).lower()
    not_columns = {row}
    columns = []
    for text in query["items"].split(","):
        item = re.fullmatch(_ITEM, text)
        if not item or (item["owner"] or row).lower() != row or (item["name"] or "").lower() in not_columns:
            return None
        if name := item["name"]:
            columns.append(TracedColumn(item["alias"] or name, judge(name, query["table"]), named=True))
        else:
            columns.append(TracedColumn(star=query["table"]))
        if item["alias"]:
            not_columns.add(item["alias"].lower())
    return columns
