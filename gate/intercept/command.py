"""Works out what `gate run` will start, and which SQL that will run. It starts nothing."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gate.config.model import Config, Pii, Tool
from gate.errors import GateError
from gate.intercept.invocation import Invocation, find_tools, program_name, unwrap
from gate.intercept.subjects import subjects_of
from gate.lineage.arguments import UNREADABLE_SQL, statements
from gate.lineage.plan import Plan
from gate.redact import plan_for

_SQL_CLIENTS = ("psql", "mysql", "mariadb", "sqlite3", "duckdb")
# A shell that is given no script reads one from its stdin.
_BARE_SHELL = r"(?:.* )?(?:\S*/)?(?:ba|da|k|z)?sh(?: -[eilux]+| -o \w+)*(?: -| -\w*s(?: .*)?)?"
_RESHAPED = r"\|\s*(?:[gm]?awk|cut|sed|perl|python3?|paste|while)\b"
# With these, psql prints something other than the CSV that a `pipe` is written for.
_PSQL_OWN_FORMAT = r"-[aAbeEnqsStwWxXH1]*[xtAHV]|--(?:expanded|tuples-only|no-align|html|version|help)"


class Command(NamedTuple):
    argv: list[str]
    variables: dict[str, str]
    tool: str
    sql: list[str]
    stdin: Literal["data", "sql", "script"]
    pipe: str | None
    calls: list[Invocation]  # of guarded tools, as they will run
    is_reshaped: bool  # a script's filter may move the columns about
    subjects: tuple[str, ...]

    def plan(self, pii: Pii) -> tuple[Plan, list[str]]:
        """What to expect of the output, and the arguments to append so that it holds."""
        plan = plan_for(self.sql, pii)
        plan = plan._replace(tables=plan.tables + self.subjects)
        if self.is_reshaped and any(output.type for result in plan.results for output in result):
            warning = "every cell is redacted, because a filter in the script may move the columns"
            plan = plan._replace(unsure=True, statements=(), warnings=(*plan.warnings, warning))
        if not plan.wildcard or self.pipe:
            return plan, []
        from gate.lineage.clients import header_request, omits_header

        if not all(omits_header(call.argv, self.sql) for call in self.calls):
            return plan, []
        is_direct = self.calls[0].index is not None and self.stdin == "data"
        request = header_request(self.calls[0].argv, self.sql) if is_direct else []
        return plan._replace(header="added" if request else "absent"), request


def prepare(words: Sequence[str], config: Config) -> Command:
    start = next((at for at, word in enumerate(words) if not re.match(r"[A-Za-z_]\w*=", word)), None)
    if start is None:
        raise GateError("there are variables but no command. See 'gate run --help'.")
    variables = dict(word.split("=", 1) for word in words[:start])
    argv = list(words[start:])
    if not argv[0]:
        raise GateError("the command's name is empty. See 'gate run --help'.")
    calls = find_tools(argv, {*config.tools, *_SQL_CLIENTS})
    sql, reads_sql, pipe = [], False, None
    for call in calls:
        tool = config.tools.get(call.name, Tool())
        found = statements(tool, call.argv)
        sql += found
        if tool.sql_arg or call.name in _SQL_CLIENTS:
            reads_sql |= _reads_stdin(call, found)
            if _hides_sql(argv, call, found):
                sql.append(UNREADABLE_SQL)
        if call.index is not None and config.enabled:
            argv[call.index :] = _adjusted(call.argv, tool)
            own_format = call.name == "psql" and any(re.match(_PSQL_OWN_FORMAT, word) for word in call.argv)
            pipe = None if own_format else tool.pipe
    return Command(
        argv,
        variables,
        tool=calls[0].name if calls else program_name(argv[0]),
        sql=sql,
        stdin="sql" if reads_sql else "script" if not calls and _reads_script(argv) else "data",
        pipe=pipe,
        calls=[call if call.index is None else call._replace(argv=argv[call.index :]) for call in calls],
        is_reshaped=bool(calls and calls[0].index is None and re.search(_RESHAPED, " ".join(argv))),
        subjects=() if sql else subjects_of(argv[1:]),
    )


def with_input(command: Command, text: str, config: Config) -> Command:
    """The command, with the SQL that it will run because it reads `text`."""
    if command.stdin == "sql" or text == UNREADABLE_SQL:
        return command._replace(sql=[*command.sql, text])
    return prepare(["sh", "-c", text], config)


def _reads_script(argv: Sequence[str]) -> bool:
    start, is_remote = unwrap(argv, ())
    inner = " ".join(argv[start:])
    return re.fullmatch(_BARE_SHELL, inner) is not None if "sh" in inner else is_remote and not inner


def _reads_stdin(call: Invocation, sql: Sequence[str]) -> bool:
    if any(word in ("-", "-f-", "--file=-") or word.endswith("/dev/stdin") for word in call.argv):
        return True
    is_query = any(not statement.startswith("\\set ") for statement in sql)
    is_query &= {"-cmd", "--cmd", "-init", "--init"}.isdisjoint(call.argv)  # sqlite runs these, and reads on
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
    script = " ".join(argv)
    if _reads_stdin(call, sql):
        return re.search(r"(?i)\b(select|returning|table|copy|cat)\b|<|\| ", script) is not None
    # If the script writes the file first, what gate has read is not what will run.
    written = re.findall(r"(?:>|\btee )\s*['\"]?([\w.~/-]+)", script)
    read = re.findall(r"(?: -[a-zA-Z]*?f|--file=?|\\ir?|\.read|source) ?([\w.~/-]+)", " ".join(call.argv))
    return not set(written).isdisjoint(read) or re.search(r"\$[\w{(@*]|\{\}|`", text) is not None


def _adjusted(argv: Sequence[str], tool: Tool) -> list[str]:
    words = [*argv, *tool.extra_args]
    if not tool.json_tool or not any(word.partition("=")[0] == tool.sql_arg for word in argv[1:]):
        return words
    pairs = (word.partition("=") for word in words[1:])
    return [
        tool.json_tool,
        *(("--sql" if flag == tool.sql_arg else flag) + sign + rest for flag, sign, rest in pairs),
    ]
