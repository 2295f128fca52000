"""Cuts a client's script into statements and skims each one, without the cost of a SQL parser.

A script is more than SQL: psql's backslash commands and variables, sqlite's dot commands, COPY data.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.lineage.arguments import read_script

# Atomic groups, because Debian 12's Python 3.11.2 matches possessive ones wrongly.
_TOKEN = r"""(?xs)
    (?P<space> \s+ | --[^\n]* | /\*(?!!).*?\*/ | \#(?:[ ][^\n]*)?(?=\n|\Z) )
  | (?P<string> [eE]'(?>(?:[^'\\]|\\.|'')*)' | '(?>(?:%s|'')*)' | (?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag) )
  | (?P<quoted> "(?>(?:[^"]|"")*)" | `[^`]*` )
  | (?P<word> [^\W\d][\w$]* )
  | (?P<variable> (?<![\w:\])]):(?:\w+|'\w+'|"\w+") )
  | (?P<command> \\[^\W\d][^\n\\]* | \\[!?][^\n]* )
  | (?P<broken> \\?['"`] | /\*(?!!) | \$(?:[^\W\d]\w*)?\$ )
  | (?P<other> \\; | \d[\w.]* | . )
"""
_CLIENT_LINE = re.compile(r"(?i)(?:\.[a-z]|source\s)[^\n]*|(?:go|use\s+\S+)[ \t\r]*(?=\n|\Z)")
_INCLUDES = ("\\i", "\\ir", "\\include", "\\include_relative", ".read", "source")
_SENDERS = ("\\g", "\\gx", "\\G", "\\watch", "go", "GO")
# The result is not printed as its columns.
_RESHAPERS = {name: f"{name} reshapes its result" for name in ("\\gset", "\\gexec", "\\crosstabview")}
CROSSTAB = _RESHAPERS["\\crosstabview"]
_BEFORE_TABLE = {"from", "join", "update", "into", "table", "copy", "using"}
_AFTER_TABLES = {"select", "where", "group", "order", "having", "set", "returning", "values", "window"}
_NOT_ALIASES = {
    *_BEFORE_TABLE,
    *_AFTER_TABLES,
    *("left", "right", "inner", "full", "cross", "natural", "on", "union", "except", "intersect", "limit"),
}
_FROM_FUNCTIONS = ("extract", "substring", "trim", "overlay")
_AFTER_STAR = ("", ",", ")", "from", "into", "except", "exclude", "replace", "rename")
_MAX_INCLUDES = 100
_UNSEEN = "it comes from a variable, a pipe or a file that gate cannot read first"


class Token(NamedTuple):
    kind: str
    text: str


class Statement(NamedTuple):
    text: str = ""
    words: tuple[str, ...] = ()  # keywords and names, in order
    all_words: tuple[str, ...] = ()  # with those inside strings, where JSON keys and dynamic SQL live
    full_tables: tuple[str, ...] = ()  # with the schema, where one is given
    whole_rows: bool = False  # it may read columns that it does not name
    obstacle: str | None = None  # why it cannot be followed, whatever the parser makes of it
    is_command: bool = False  # it is the client's own, such as \dt, and not SQL

    @property
    def tables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(table.rpartition(".")[2] for table in self.full_tables))

    @property
    def verb(self) -> str:
        return self.words[0].lower() if self.words else ""


def split(scripts: Sequence[str]) -> Iterator[Statement]:
    reader = _Reader()
    for script in scripts:
        yield from reader.statements(script)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d]\w*", text)


class _Reader:
    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        self.includes = 0

    def statements(self, script: str) -> Iterator[Statement]:
        pending: list[Token] = []
        for token in _tokens(script.removeprefix("\ufeff")):
            if token.kind == "variable":
                pending += self._substitute(token.text)
            elif token.kind == "end" or (token.kind == "command" and token.text.split()[0] in _SENDERS):
                yield from _skim(pending)
                pending = []
            elif token.kind != "command":
                pending.append(token)
            elif (name := token.text.split()[0]) in _RESHAPERS:
                yield from _skim(pending, _RESHAPERS[name])
                pending = []
            else:
                yield from self._command(name.lower(), token.text[len(name) :].strip())
        yield from _skim(pending)

    def _command(self, name: str, rest: str) -> Iterator[Statement]:
        if name == "\\copy":
            yield from _skim(_tokens(f"copy {rest.rstrip(';')}"))
        elif name == ".dump":
            yield Statement(whole_rows=True, obstacle=".dump prints rows without column names")
        elif name == "\\set" and rest:
            variable, *value = rest.split(maxsplit=1)
            self.variables[variable] = "".join(value).strip("'")
        elif name in _INCLUDES:
            self.includes += 1
            script = read_script(rest.strip("'\";")) if self.includes <= _MAX_INCLUDES else None
            if script is None:
                yield Statement(whole_rows=True, obstacle=_UNSEEN)
            else:
                yield from self.statements(script)
        else:
            yield Statement(f"{name} {rest}".strip(), is_command=True)

    def _substitute(self, reference: str) -> list[Token]:
        value = self.variables.get(reference.strip(":'\""))
        if value is None:
            return [Token("other", "null")]
        quote = reference[-1] if reference[-1] in "'\"" else ""
        return _tokens(quote + (value.replace(quote, quote * 2) if quote else value) + quote)


def _tokens(script: str) -> list[Token]:
    """Standard strings first. If the quotes do not pair up, MySQL's, where a backslash escapes."""
    tokens = list(_lex(script, "[^']"))
    if "\\'" in script and any(token.kind == "broken" for token in tokens):
        return list(_lex(script, r"[^'\\]|\\."))
    return tokens


def _lex(script: str, string_character: str) -> Iterator[Token]:
    pattern = re.compile(_TOKEN % string_character)
    position, start, between = 0, 0, True
    while match := pattern.match(script, position):
        kind, text = match.lastgroup or "other", match[0]
        if between and (line := _CLIENT_LINE.match(script, position)):
            kind, text = "command", line[0]
        elif text in (";", "\\;"):
            kind = "end"
        position += len(text)
        if kind == "broken":
            # From here on there is no telling code from text.
            yield Token("broken", script[match.start() :])
            return
        yield Token(kind, text)
        if kind == "end" and re.match(r"(?is)copy\b[^;]*\bfrom\s+stdin\b", script[start:position]):
            data_end = script.find("\n\\.", position)
            position = position if data_end < 0 else data_end + 3
        if between:
            start = match.start()
        between = kind in ("end", "command") or (between and kind == "space")


def _skim(tokens: list[Token], obstacle: str | None = None) -> Iterator[Statement]:
    code = [token for token in tokens if token.kind != "space"]
    if not code:
        return
    words = tuple(_name(token) for token in code if token.kind in ("word", "quoted"))
    strings = " ".join(token.text for token in code if token.kind in ("string", "broken"))
    tables, whole_rows = _tables(code)
    yield Statement(
        text="".join(" " if token.kind == "space" else token.text for token in tokens).strip(),
        words=words,
        all_words=tuple(word for token in code for word in _words(token)),
        full_tables=tables,
        whole_rows=whole_rows or bool(re.search(r"(?i)select\s+\*", strings)),
        obstacle=obstacle or ("a quote or comment is not closed" if code[-1].kind == "broken" else None),
    )


def _words(token: Token) -> list[str]:
    if token.kind in ("string", "broken"):
        return words_in(token.text)
    return [_name(token)] if token.kind in ("word", "quoted") else []


def _name(token: Token) -> str:
    return token.text[1:-1] if token.kind == "quoted" else token.text


def _tables(code: list[Token]) -> tuple[tuple[str, ...], bool]:
    """The tables that a statement names, and whether it might use whole rows. It errs towards yes."""
    texts = ["", *(_name(token).lower() if token.kind != "string" else "'" for token in code), "", ""]
    tables: list[str] = []
    declared: set[str] = set()
    used: set[str] = set()
    whole_rows = False
    in_from = [False]  # for each open bracket: whether a comma there starts another table
    callers = [""]  # and the word before it
    expect = ""
    for index, token in enumerate(code, 1):
        before, text, after = texts[index - 1 : index + 2]
        if text == "from" and (callers[-1] in _FROM_FUNCTIONS or before == "distinct"):
            expect = ""
        elif token.kind == "word" and before != "." and text in _NOT_ALIASES:
            in_from[-1] = text in ("from", "using") or (in_from[-1] and text not in _AFTER_TABLES)
            expect = "table" if text in _BEFORE_TABLE else ""
            whole_rows |= text in ("table", "copy")
        elif token.kind in ("word", "quoted"):
            if after == "." or text in ("as", "only", "lateral"):
                continue
            if expect == "table":
                tables.append(f"{texts[index - 2]}.{_name(token)}" if before == "." else _name(token))
            (declared if expect else used).add(text)
            whole_rows |= expect == "alias" and after == "("  # users u(a, b) renames by position
            expect = "alias" if expect == "table" else ""
        elif text == "(":
            in_from.append(expect == "table")
            callers.append(before)
            expect = "table" if expect == "table" else ""
        elif text == ")":
            in_from, callers = in_from[:-1] or [False], callers[:-1] or [""]
            expect = "alias" if in_from[-1] else ""
        elif text == "*":
            counted = before == "(" and texts[index - 2] == "count"
            whole_rows |= not counted and (before in (".", ",", "(", "select") or after in _AFTER_STAR)
        elif text not in (".", "[", "]"):
            expect = "table" if text == "," and in_from[-1] else ""
    return tuple(dict.fromkeys(tables)), whole_rows or bool(declared & used)
