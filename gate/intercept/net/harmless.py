"""What the net leaves alone although it looks personal, because hiding it would get in the way of coding."""

import re
from collections.abc import Iterator
from functools import cached_property

from gate.intercept.net import files
from gate.intercept.net.call import Call
from gate.intercept.net.memory import Memory
from gate.intercept.net.reserved import is_reserved

# Not compiled here: most results hold nothing to spare, and an agent waits for each.
_USES_GIT = r"(?<![\w.-])(git|gh|hg|jj)\s"
_AUTHOR_FORMAT = r"%(<\(\d+[\w,]*\))?%?[ac][nNeE]|%\((author|committer|tagger)"
_AUTHOR_LINE = (
    r"(?i)[\s|*\\/]*((author|commit|committer|tagger|[a-z-]+-by):\s"
    r"|(author|committer|tagger)(-mail)? |user\.\w+=).*"
)
_SHORTLOG_LINE = r"\s*\d+\t.*|\S.* \(\d+\):"
_BLAME = r"\^?[0-9a-f]{7,40} (\S+ +)?\(.*? \d{4}-\d\d-\d\d [^)]*\)"
_DIFF_HEADER = r"diff --(?:git|cc) (?:.* b/)?(.*)"
_IN_A_DIFF = r"[ +@\\-]|index |(new|deleted|old) (file )?mode|similarity|rename |$"
# What tools put before a line of a file: its path or number, a diff's sign, a test runner's mark.
_MARGIN = r"\s*(?:[^\s:]+\.\w+[:-](?=\d+[:-])|[^\s:]+\.\w+:)?(?:L?\d+[:.\t→|-]|\d+ \||[>+-]|Output:)?"
_STAND_IN = r"_PII\d+_\w+"  # of `gate mcp`, which restores it
_TELLING_LENGTH = 8  # a shorter value, or one plain word, may be in a source file by chance


class Harmless:
    """For one result. Nothing is read or worked out until something has been found in it."""

    def __init__(self, call: Call, text: str, known_files: files.Files, memory: Memory) -> None:
        self._call, self._text, self._files, self._memory = call, text, known_files, memory

    def spares(self, type: str, value: str) -> bool:
        if type == "email" and is_reserved(value) and not self._memory.knows_address(value):
            return True
        if value in self._handles or re.fullmatch(_STAND_IN, value):
            return True
        harmless, rest = self._sorted_lines
        if value in harmless and not _stands_in(value, rest):
            return True
        # The agent can read it in that file anyway. A failing test prints such values on lines of its own.
        return value in self._sources and _is_spelt_out(value, self._sources)

    def is_exempt(self, value: str) -> bool:
        """Only the user can let an export through. A name such as docs/report.md does not."""
        return value in self._exempt

    @cached_property
    def _handles(self) -> set[str]:
        if self._call.is_shell or self._call.file:
            return set()
        from gate.intercept.mcp.handles import opaque_handles

        return opaque_handles(self._text)

    @cached_property
    def _named(self) -> list[str]:
        return self._files.named(f"{self._call.places} {self._text}", beside=self._call.places)

    @cached_property
    def _sources(self) -> str:
        return "\n".join(map(files.read, filter(self._files.passes, self._named)))

    @cached_property
    def _exempt(self) -> str:
        return "\n".join(map(files.read, filter(self._files.is_exempt, self._named)))

    @cached_property
    def _sorted_lines(self) -> tuple[str, str]:
        """The result's harmless lines, and the others."""
        sorted_lines: dict[bool, list[str]] = {True: [], False: []}
        for is_harmless, line in self._lines():
            sorted_lines[is_harmless].append(line)
        return "\n".join(sorted_lines[True]), "\n".join(sorted_lines[False])

    def _lines(self) -> Iterator[tuple[bool, str]]:
        source_lines = {line.strip() for line in self._sources.splitlines()}
        uses_git = bool(re.search(_USES_GIT, self._call.command))
        diff_passes: bool | None = None  # None outside a diff
        for line in self._text.splitlines():
            line = line.removeprefix("Output: ")  # Gemini's
            if header := re.match(_DIFF_HEADER, line):
                diff_passes = self._files.passes(header[1])
            elif not re.match(_IN_A_DIFF, line):
                diff_passes = None
            if uses_git and (blame := re.match(_BLAME, line)):
                yield True, blame[0]
                line = line[blame.end() :]
            if diff_passes is not None:
                yield diff_passes, line
            else:
                is_source = bool(source_lines) and not source_lines.isdisjoint(
                    (line.strip(), re.sub(_MARGIN, "", line, count=1).strip())
                )
                yield is_source or (uses_git and self._names_an_author(line)), line

    def _names_an_author(self, line: str) -> bool:
        command = self._call.command
        if re.fullmatch(_AUTHOR_LINE, line) or ("shortlog" in command and re.fullmatch(_SHORTLOG_LINE, line)):
            return True
        # The layout is the agent's own, so only the command can say that there is nothing else in it.
        programs = re.findall(
            r"(?:^|[;&|(\n])\s*([^\s;&|()]+)", re.sub(r"'[^']*'|\"[^\"]*\"|2>&1", "", command)
        )
        is_history = set(programs) <= {"git", "cd", "head", "tail", "sort", "uniq", "grep", "echo"}
        asks_for_authors = re.search(_AUTHOR_FORMAT, command) or re.search(
            r"config .*user\.(name|email)", command
        )
        return is_history and bool(asks_for_authors) and not self._files.named(command, beside=command)


def _stands_in(value: str, text: str) -> bool:
    return value in text and bool(re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text))


def _is_spelt_out(value: str, source: str) -> bool:
    if len(value) >= _TELLING_LENGTH and not value.isalpha():
        return _stands_in(value, source)
    return f'"{value}"' in source or f"'{value}'" in source
