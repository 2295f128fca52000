"""Which statements only describe the schema. They print talk about data: `email | text` is no record."""

import re
from collections.abc import Sequence

from gate.lineage.script import Statement

# Those that are missing hold samples, queries or passwords: pg_stats, pg_stat_activity, pg_authid.
_CATALOG_TABLE = r"""(?xi)
    information_schema\.(?: tables | columns | views | schemata | sequences | routines | parameters | triggers
        | statistics | (?:table|check|referential)_constraints | (?:key|constraint|view)_column_usage )
  | (?:pg_catalog\.)? pg_(?: class | attribute | attrdef | namespace | type | enum | constraint | index
        | indexes | tables | views | matviews | sequences | proc | trigger | inherits | depend | description
        | extension | am | stat(?:io)?_(?:user|all)_(?:tables|indexes) )
  | (?:main\.)? (?: sqlite_master | sqlite_schema | pragma_(?:table|index|foreign_key)_\w+ )
  | sys\.(?: tables | columns | views | types | indexes | objects | schemas )
"""
# Any other function might read a table, as query_to_xml does.
_BEFORE_BRACKET = r"""(?xi)
    select | from | join | on | where | and | or | not | in | as | any | exists | using | over | filter | by
  | count | sum | min | max | lower | upper | coalesce | cast | concat | format | quote_ident | round | array
  | (?:string|array|json)_agg | group_concat | format_type | (?:obj|col)_description | to_regclass
  | current_(?:schema|database) | database | pg_get_\w+def | pg_get_expr | pg_\w*size\w* | pragma_\w+
"""
_DESCRIBING = r"""(?xis)
    \\(?:d(?!eu)[a-z]*|s[fv]|l|list|z)\+?(?:\s.*)? | \.(?:schema|fullschema|tables|indexes|indices)\b.*
  | desc(?:ribe)? \s+ [\w.`"]+ | pragma \s+ (?:\w+\.)? (?:table|index|foreign_key)_.*
  | show \s+ (?:full\s+)? (?:create\s+(?:table|view)|tables|columns|fields|index|indexes|keys|databases)\b.*
"""
_SILENT = r"""(?xis)
    (?: \\(?:[acxt]|connect|pset|timing) | \.(?:mode|headers?|separator|width|nullvalue)
      | use | set | begin | commit | rollback | create\s+(?:temp\w*\s+)?table ) \b (?!.*\b(?:select|as)\b) .*
"""
# How the tables begin that psql, mysql and sqlite print for such a command.
_HEADERS = (
    *(("Schema", "Name"), ("Column", "Type"), ("Name", "Owner"), ("Name", "Version"), ("Role name",)),
    *(("Field", "Type"), ("Table", "Create Table"), ("Table", "Non_unique"), ("cid", "name")),
)


def describes(statement: Statement) -> bool:
    """Whether it is a client's command such as `\\d`, or a query of the catalog alone."""
    if statement.obstacle:
        return False
    if statement.verb != "select":
        return re.fullmatch(_DESCRIBING, statement.text) is not None
    return (
        bool(statement.full_tables)
        and all(re.fullmatch(_CATALOG_TABLE, table) for table in statement.full_tables)
        and all(re.fullmatch(_BEFORE_BRACKET, word) for word in re.findall(r'\b(\w+)"?\s*\(', statement.text))
    )


def is_silent(statement: Statement) -> bool:
    """Whether it can print no stored value, not even in an error."""
    return not statement.obstacle and re.fullmatch(_SILENT, statement.text) is not None


def heads_description(header: Sequence[str]) -> bool:
    return any(tuple(header[: len(start)]) == start for start in _HEADERS)
