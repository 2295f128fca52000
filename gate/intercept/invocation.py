"""Finds guarded tools in a command's words, looking through variables, paths and wrappers."""

import re
import shlex
from collections.abc import Collection, Sequence
from typing import NamedTuple


class Invocation(NamedTuple):
    name: str
    argv: list[str]
    # Where it starts in the whole command. None inside a script or behind an unknown program,
    # where its words can be read but not safely edited.
    index: int | None  # type: ignore[assignment]


class Wrapper(NamedTuple):
    letters: str = ""  # short options that take a value
    options: str = ""  # long options that take a value
    operands: int = 0  # words before the command: a duration, a container, a host
    script: bool = False  # the remaining words are joined and given to a shell
    elsewhere: bool = False  # the command runs as another user or on another machine


_CONTAINER = Wrapper("euw", "env env-file user workdir detach-keys index", operands=1, elsewhere=True)
_COMPOSE = Wrapper("fp", "file project-name profile env-file project-directory", elsewhere=True)
_KUBECTL = Wrapper("cns", "container namespace context kubeconfig cluster user server as", elsewhere=True)
WRAPPERS = {
    "sudo": Wrapper("CDRTUghprtu", "user group host prompt chdir role type", elsewhere=True),
    "doas": Wrapper("Cu", elsewhere=True),
    "env": Wrapper("Cu", "chdir unset"),
    "time": Wrapper("fo", "format output"),
    "timeout": Wrapper("ks", "kill-after signal", operands=1),
    "nice": Wrapper("n", "adjustment"),
    "nohup": Wrapper(),
    "stdbuf": Wrapper("eio", "error input output"),
    "xargs": Wrapper("EILPadns", "arg-file delimiter max-args max-procs max-chars"),
    "ssh": Wrapper("BDEFIJLOPQRSWbceilmopw", operands=1, script=True, elsewhere=True),
    "docker": Wrapper("Hcl", "host context config log-level", elsewhere=True),
    "docker exec": _CONTAINER,
    "docker compose": _COMPOSE,
    "docker compose exec": _CONTAINER,
    "docker-compose": _COMPOSE,
    "docker-compose exec": _CONTAINER,
    "podman": Wrapper("c", "connection url", elsewhere=True),
    "podman exec": _CONTAINER,
    "kubectl": _KUBECTL,
    "kubectl exec": _KUBECTL._replace(operands=1),
}

# Programs that take a tool's name as mere text. Any other program that is given one may run it.
_MENTIONS = frozenset(
    """
    : [ apt apt-cache apt-get apk awk basename brew cat cd chmod chown cmp cp cut diff dirname dnf dpkg du
    echo egrep false fgrep file gate gh git grep hash head help jq killall ldd less ln ls man mkdir mv pgrep
    pidof pip pip3 pkill popd printf ps pushd read readlink realpath rg rm rmdir rpm sed sort stat tail tee
    test touch tr true type unalias uniq wc whatis whence where whereis which yum
    bg break continue disown exit fg getopts jobs kill return shift sleep ulimit umask wait
    """.split()  # noqa: SIM905
)
# The uses in which one of those does run a command.
_RUNS = re.compile(
    r"(?s)gate (edge )?run |gh (codespace|cs) ssh |git .*(bisect run|submodule foreach) |awk .*system ?\("
)
_LOOKS_UP = (["command", "-v"], ["command", "-V"])
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_ESCAPED_SPACE = re.compile(r"\\[nt]")
_KEYWORDS = ("!", "{", "if", "then", "elif", "else", "while", "until", "do", "exec")
_SEPARATORS = ";&|()`\n"
_MAX_DEPTH = 8


def find_tools(argv: Sequence[str], tools: Collection[str]) -> list[Invocation]:
    """Each use of a guarded tool in a command. One whose words cannot be read has only its name as argv."""
    return _find(list(argv), tools, 0)


def named_tools(text: str, tools: Collection[str]) -> list[str]:
    """The tools that stand in the text as a word of their own, or at the end of a path."""
    text = f"{text} {_ESCAPED_SPACE.sub(' ', text)}"
    return [
        tool
        for tool in tools
        if tool in text and re.search(rf"(?<![\w.]){re.escape(tool)}(\.exe)?(?![\w./-])", text)
    ]


def only_mentions(argv: Sequence[str]) -> bool:
    """Whether this command runs none of its arguments."""
    words = [*map(program_name, argv[:1]), *argv[1:]]
    return words[:2] in _LOOKS_UP or (
        bool(words) and words[0] in _MENTIONS and not _RUNS.match(" ".join(words))
    )


def program_name(word: str) -> str:
    return word.rpartition("/")[2].removesuffix(".exe")


def unwrap(argv: Sequence[str], tools: Collection[str]) -> tuple[int, bool]:
    """Where the innermost command starts, and whether a shell reads it from there on."""
    at = 0
    while at < len(argv):
        if _ASSIGNMENT.match(argv[at]):
            at += 1
            continue
        name, start = program_name(argv[at]), at
        if name in tools or name not in WRAPPERS:
            break
        at = _skip_options(argv, at + 1, WRAPPERS[name])
        while at < len(argv) and f"{name} {argv[at]}" in WRAPPERS:
            name = f"{name} {argv[at]}"
            at = _skip_options(argv, at + 1, WRAPPERS[name])
        if f"{name} exec" in WRAPPERS:  # some other subcommand, such as `docker run`
            return start, False
        for _ in range(WRAPPERS[name].operands):
            at = _skip_options(argv, at + 1, WRAPPERS[name])
        if any(program_name(word) in tools for word in argv[start:at]) and not any(
            program_name(word) in tools for word in argv[at : at + 1]
        ):  # the tool was taken for an option's value, so the options may have been misread
            return start, False
        if WRAPPERS[name].script:
            return min(at, len(argv)), True
    return min(at, len(argv)), False


def _skip_options(argv: Sequence[str], at: int, wrapper: Wrapper) -> int:
    while at < len(argv) and (word := argv[at]).startswith("-"):
        at += 1
        if word == "--":
            break
        if word.startswith("--"):
            at += word[2:] in wrapper.options.split()
        else:
            valued = [place for place, letter in enumerate(word) if letter in wrapper.letters]
            at += valued[:1] == [len(word) - 1]
    return at


def _find(argv: list[str], tools: Collection[str], depth: int) -> list[Invocation]:
    start, is_script = unwrap(argv, tools)
    if is_script:
        return _in_script(" ".join(argv[start:]), tools, depth)
    name = program_name(argv[start]) if start < len(argv) else ""
    if name in tools:
        return [Invocation(name, argv[start:], None if depth else start)]
    if only_mentions(argv[start:]):
        return []
    found: list[Invocation] = []
    for at, word in enumerate(argv[start:], start):
        if program_name(word) in tools and not re.search(r"\s", word):
            return [*found, Invocation(program_name(word), argv[at:], None)]
        found += _in_script(word, tools, depth)
    return found


def _in_script(script: str, tools: Collection[str], depth: int) -> list[Invocation]:
    named = named_tools(script, tools)
    if not named:
        return []
    commands = commands_in(script) if depth < _MAX_DEPTH else []
    found = [each for words in commands if words != [script] for each in _find(words, tools, depth + 1)]
    for word in (word for words in commands for word in words if word != script):
        if substitution := re.search(r"(\$\(|`).*", word, re.DOTALL):
            found += _in_script(substitution[0], tools, depth + 1)
    return found or [Invocation(name, [name], None) for name in named]


def commands_in(script: str) -> list[list[str]]:
    """A rough split that is enough to find SQL. What gets guarded is decided with a real parser."""
    lexer = shlex.shlex(script.replace("\\\n", ""), posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(_SEPARATORS):
                commands.append([])
            elif commands[-1] or word not in _KEYWORDS:
                commands[-1].append(word)
    except ValueError:  # an open quote, as in a heredoc
        commands.pop()
    return commands
