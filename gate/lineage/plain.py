"""The commonest queries, traced without the parser, which takes longer to import than all of gate.

They select columns, counts and one function of a column, from tables that are joined on equal columns.
"""

import re

from gate.lineage.relations import Judge, Nature, Relation, TracedColumn, union
from gate.lineage.script import Statement

_SELECT = r"""(?aisx) select \s+ (?:distinct \s+)? ([\w\s.,*()]{1,5000}?) \s from \s+ (.{1,500}?)
    (?:\s (?:where|group|order|limit) \b .*)?"""
_JOIN = r"(?aix) \s+ (?:inner \s+ | left \s+)? join \s+"
_TABLE = r"""(?aix) (?:\w+\.)* (\w+) (?:\s+ (?:as\s+)? (?!on\b) (\w+))?
    (?:\s+ (?:on|and) \s+ [\w.]+ \s*=\s* [\w.]+)* \s*"""
_ITEM = r"""(?aix) \s* (?:(?P<function> count | upper | lower | initcap | min | max | sum | avg | md5 ) \( )?
    (?:(?P<owner>\w+)\.)? (?: \* | (?P<name>[a-z_]\w*) ) (?(function) \) )
    (?:\s+ as \s+ (?P<alias>\w+))? \s*"""
_COMPLICATIONS = {"union", "intersect", "except", "minus", "into", "natural", "cross", "right", "full"}


def plain_columns(statement: Statement, judge: Judge) -> Relation | None:
    """None if the statement is anything more than that."""
    query = re.fullmatch(_SELECT, statement.text)
    if not query or statement.obstacle or _COMPLICATIONS.intersection(map(str.lower, statement.words)):
        return None
    joined = [re.fullmatch(_TABLE, text) for text in re.split(_JOIN, query[2])]
    tables = {(table[2] or table[1]).lower(): table[1] for table in joined if table}
    if len(tables) != len(joined):
        return None
    not_columns = set(tables)  # these stand for a whole row, or for an item to the left
    columns: Relation = []
    for text in query[1].split(","):
        item = re.fullmatch(_ITEM, text)
        if (
            not item
            or (item["name"] or "").lower() in not_columns
            or not (own := _columns(item, tables, judge))
        ):
            return None
        columns += own
        not_columns.update([item["alias"].lower()] if item["alias"] else [])
    return columns


def _columns(item: re.Match[str], tables: dict[str, str], judge: Judge) -> Relation:
    """Those of one item of the list. None at all, if it needs the parser."""
    function, owner = (item["function"] or "").lower(), (item["owner"] or "").lower()
    name, alias = item["name"], item["alias"]
    if not (sources := [table for own, table in tables.items() if owner in ("", own)]):
        return []
    if function == "count":
        return [TracedColumn(alias or function, named=bool(alias), nature=Nature.MEASURE)]
    if not name:
        return [] if function or alias else [TracedColumn(star=table) for table in sources]
    origins = union(judge(name, table) for table in sources)
    return [TracedColumn(alias or function or name, origins, named=bool(alias or not function))]
