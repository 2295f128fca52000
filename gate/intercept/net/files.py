"""Which files the net lets an agent read as they are: source, fixtures, and the paths that are exempt."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from gate.intercept.net.reserved import has_only_reserved

# No .sql, .json, .yaml, .xml, .html, .ipynb or .txt: dumps, exports and secrets come as those too.
_SOURCE = r"""(?xi)
    .*\.(py|pyi|pyx|[cm]?[jt]sx?|vue|svelte|astro|go|rs|java|kts?|scala|groovy|gradle|cs|fs|vb|rb|rake|gemspec
      |erb|php|pl|pm|lua|r|jl|dart|swift|mm?|c|h|cc|cpp|cxx|hpp|zig|exs?|heex|erl|hs|ml|clj[sc]?|el|nim|sol
      |sh|bash|zsh|ps1|bat|css|s[ac]ss|less|j2|jinja2?|hbs|proto|graphql|prisma|tf|nix|cmake|mk)
    | (.*/)?( (gnu)?makefile|dockerfile(\..*)?|containerfile|gemfile|rakefile|justfile|cmakelists\.txt
      |\.mailmap|(readme|licen[sc]e|copying|notice|authors|contributors|maintainers|codeowners|changelog
        |changes|contributing|security|code_of_conduct|agents|claude|gemini|skill)(\.(md|rst|txt))?
      |package(-lock)?\.json|composer\.(json|lock)|pyproject\.toml|setup\.cfg|cargo\.(toml|lock)|pom\.xml
      |go\.(mod|sum)|(yarn|uv|poetry|gemfile)\.lock|pnpm-lock\.yaml|requirements[\w-]*\.txt )
    | (.*/)?docs?/.*\.(mdx?|rst|adoc)"""
_FIXTURE = r"(?i)(^|[/._-])(tests?|specs?|fixtures?|testdata|seeds?|mocks?|examples?|samples?)[/._-]"
_PATH = re.compile(r"[\w.@~*?/+-]+")
_FILE = re.compile(r"(?![^/]+@[^/]*$)(?:.*[.*]\w|.*[a-z]file$|[A-Z]+$)")  # and no email address
_MAX_BYTES = 2 * 1024 * 1024
_MAX_FILES = 200
_MAX_FOLDERS = 8


class Files:
    """`folder` is where the agent works."""

    def __init__(self, folder: str, exempt: Sequence[str]) -> None:
        self._folder = os.path.realpath(folder)
        self._root = _project(self._folder)
        self._exempt = [os.path.expanduser(pattern).removeprefix("./").rstrip("/") for pattern in exempt]

    def passes(self, path: str, shown: str = "") -> bool:
        """`shown` is what a tool gave as the file's text, for when it cannot be read here."""
        real = self._real(path)
        name = real.removeprefix(self._root + os.sep)
        if re.fullmatch(_SOURCE, name) or self.is_exempt(real):
            return True
        # Far above a file of another project there may be any folder at all.
        nearby = name if name != real else "/".join(real.split(os.sep)[-3:])
        return bool(re.search(_FIXTURE, nearby)) and has_only_reserved(f"{read(real)}\n{shown}")

    def is_exempt(self, path: str) -> bool:
        """As in .gitignore: a pattern takes in what is below it, and one with no slash fits at any depth."""
        real = self._real(path)
        name = real.removeprefix(self._root + os.sep)
        for pattern in self._exempt:
            subject = real if os.path.isabs(pattern) else name
            forms = [pattern.removeprefix("**/")]
            if name != real and ("/" not in pattern or pattern.startswith("**/")):
                forms.append(f"*/{forms[0]}")
            if any(fnmatchcase(subject, form) or fnmatchcase(subject, f"{form}/*") for form in forms):
                return True
        return False

    def named(self, text: str, *, beside: str = "") -> list[str]:
        """The files that a text names. A command `beside` it may have changed its folder, or searched one."""
        words = list(filter(_FILE.match, dict.fromkeys(_PATH.findall(text))))
        places = map(self._real, dict.fromkeys(["", *_PATH.findall(beside)]) if words else ())
        folders = list(islice(filter(os.path.isdir, places), _MAX_FOLDERS))
        return list(dict.fromkeys(islice(_existing(words, folders), _MAX_FILES)))

    def _real(self, path: str) -> str:
        return os.path.realpath(os.path.join(self._folder, os.path.expanduser(path)))


def read(path: str) -> str:
    """The start of a regular file, or nothing."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_BYTES)
    except OSError:
        return ""


def _existing(words: Iterable[str], folders: Sequence[str]) -> Iterator[str]:
    for word in words:
        for folder in folders:
            path = os.path.normpath(os.path.join(folder, os.path.expanduser(word.rstrip("."))))
            if "*" in word and "*" not in os.path.dirname(word):  # a deeper pattern may take long
                from glob import iglob

                yield from filter(os.path.isfile, islice(iglob(path), _MAX_FILES))
            elif os.path.isfile(path):
                yield path


def _project(folder: str) -> str:
    root = folder
    while not os.path.exists(os.path.join(root, ".git")):
        if root == (root := os.path.dirname(root)):
            return folder
    return root
