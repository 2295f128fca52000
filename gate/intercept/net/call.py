"""A tool call, in the terms that every harness's comes down to."""

import re
from typing import Any, NamedTuple

_SHELLS = re.compile(r"(?i)bash|powershell|monitor|shell|run_shell_command")
# A harness's own file tools, and those of MCP servers, whose names start with the server's.
_FILE_TOOLS = re.compile(
    r"(?i)read|view|(multi)?edit|write|create|replace|grep|grep_search|search_file_content|rg"
    r"|(.*[_-])?((read|write|edit)_(text_)?file|get_file_contents)"
)
# These only carry the model's own words to itself, to another agent or to the user.
_TALK = re.compile(
    r"(?i)agent|task(create|update)?|todo_?write|write_todos|update_(plan|todo)|(exit|enter)_?plan_?mode"
    r"|ask_?user(question)?|question|report_?(intent|findings)|send_?message|task_complete"
)
_PRINTS_FILES = re.compile(
    r"""(?x) (?: cat(?:\ -[nbA])? | nl(?:\ -ba)? | (?:head|tail)(?:\ -n)?(?:\ [+-]?\d+)?
      | sed\ -n\ (['"]?)[\d,]+p\1 | git\ blame(?:\ -L\ ?[\d,]+)?(?:\ HEAD)? | git\ show(?=\ \S+:\S+$) )
    (?P<files>(?:\ (?:[\w~^-]+:)?[\w./][\w./@+-]*)*)"""
)
_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path")


class Call(NamedTuple):
    tool: str
    arguments: Any
    folder: str

    @property
    def is_shell(self) -> bool:
        """The first release's OpenCode plugin sends shell calls only, and does not name the tool."""
        return not self.tool or bool(_SHELLS.fullmatch(self.tool))

    @property
    def is_talk(self) -> bool:
        return bool(_TALK.fullmatch(self.tool))

    @property
    def command(self) -> str:
        return self._text("command") if self.is_shell else ""

    @property
    def file(self) -> str:
        """The path, if all that the tool does is read or change what is there."""
        return next(filter(None, map(self._text, _PATH_KEYS)), "") if _FILE_TOOLS.fullmatch(self.tool) else ""

    @property
    def shown_files(self) -> list[str]:
        """The files, if the result can hold nothing but their text."""
        return [self.file] if self.file else _printed_files(self.command)

    @property
    def places(self) -> str:
        """The arguments that may name files."""
        return " ".join([self.command, *map(self._text, (*_PATH_KEYS, "dir_path"))])

    def _text(self, key: str) -> str:
        value = self.arguments.get(key) if isinstance(self.arguments, dict) else None
        return value if isinstance(value, str) else ""


def _printed_files(command: str) -> list[str]:
    files = []
    for part in re.split(r"&&|[|;\n]", command.strip()):
        if not (found := _PRINTS_FILES.fullmatch(part.strip())):
            return []
        files += [word.rpartition(":")[2] for word in found["files"].split()]
    return files
