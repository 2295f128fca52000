"""Works out what `gate run` will start, and which SQL that will run. It starts nothing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.config.model import Config, Tool
from gate.errors import GateError
from gate.intercept.invocation import Invocation, find_tools, program_name
from gate.redact.sql.arguments import statements

UNREADABLE_SQL = "\\i -"  # lineage takes an include that it cannot open for SQL that may select anything
_SQL_CLIENTS = ("psql", "mysql", "mariadb", "sqlite3")
# With these, psql prints something other than the CSV that a `pipe` is written for.
_PSQL_OWN_FORMAT = r"-[aAbeEnqsStwWxXH1]*[xtAHV]|--(?:expanded|tuples-only|no-align|html|version|help)"


class Command(NamedTuple):
    argv: list[str]
    variables: dict[str, str]
    tool: str
    sql: list[str]
    reads_sql: bool  # from its stdin
    pipe: str | None


def prepare(words: Sequence[str], config: Config) -> Command:
    start = next((at for at, word in enumerate(words) if not re.match(r"[A-Za-z_]\w*=", word)), None)
    if start is None:
        raise GateError("there are variables but no command. See 'gate run --help'.")
    variables = dict(word.split("=", 1) for word in words[:start])
    argv = list(words[start:])
    calls = find_tools(argv, {*config.tools, *_SQL_CLIENTS})
    sql, reads_sql, pipe = [], False, None
    for call in calls:
        tool = config.tools.get(call.name, Tool())
        found = statements(tool, call.argv)
        sql += found
        if tool.sql_arg or call.name in _SQL_CLIENTS:
            reads_sql |= _reads_stdin(call, found)
            sql += [UNREADABLE_SQL] * _hides_sql(argv, call, found)
        if call.index is not None and config.enabled:
            argv[call.index :] = _adjusted(call.argv, tool)
            own_format = call.name == "psql" and any(re.match(_PSQL_OWN_FORMAT, word) for word in call.argv)
            pipe = None if own_format else tool.pipe
    return Command(argv, variables, calls[0].name if calls else program_name(argv[0]), sql, reads_sql, pipe)


def _reads_stdin(call: Invocation, sql: Sequence[str]) -> bool:
    if any(word in ("-", "-f-", "--file=-") or word.endswith("/dev/stdin") for word in call.argv):
        return True
    is_query = any(not statement.startswith(("\\set ", ".")) for statement in sql) and "-cmd" not in call.argv
    return not is_query and {"--version", "-V", "--help", "--list", "-l"}.isdisjoint(call.argv)


def _hides_sql(argv: Sequence[str], call: Invocation, sql: Sequence[str]) -> bool:
    """Whether a script or xargs gives the tool SQL that is not in its words."""
    text = "\n".join(sql)
    if any(program_name(word) in ("xargs", "parallel", "find") for word in argv[: call.index]):
        slots = re.findall(r" (?:-[IJ] ?|-i|--replace=)(\S+)", " ".join(argv[: call.index]))
        if not text or any(slot in text for slot in ("{}", *slots)):
            return True
    if call.index is not None:
        return False
    if _reads_stdin(call, sql):
        return re.search(r"(?i)\b(select|returning|table|copy|cat)\b|<|\| ", " ".join(argv)) is not None
    return re.search(r"\$[\w{(@*]|\{\}|`", text) is not None


def _adjusted(argv: Sequence[str], tool: Tool) -> list[str]:
    words = [*argv, *tool.extra_args]
    if not tool.json_tool or not any(word.partition("=")[0] == tool.sql_arg for word in argv[1:]):
        return words
    pairs = (word.partition("=") for word in words[1:])
    return [
        tool.json_tool,
        *(("--sql" if flag == tool.sql_arg else flag) + sign + rest for flag, sign, rest in pairs),
    ]
