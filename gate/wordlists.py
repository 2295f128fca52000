"""The word lists of two packages, zxcvbn and mimesis, each read when it is first needed.

The data files are read directly. Importing either package takes several times as long.
"""

import json
import os
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from typing import Any

from gate.errors import GateError

# Those that write names with capitals and spaces, less the regional variants that repeat their language's.
_LOCALES = (
    "az cs da de de-at de-ch el en en-gb es es-mx et fi fr hr hu is it nl no pl pt pt-br ru sk sv tr uk"
)


@cache
def by_frequency() -> dict[str, list[str]]:
    """zxcvbn's lists of English words and US names, in lower case and commonest first.

    A word is in one list only: the one in which it ranks highest.
    """
    spec = spec_from_file_location("frequency_lists", _path("zxcvbn", "frequency_lists.py"))
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return dict(module.FREQUENCY_LISTS)


@cache
def sources() -> list[str]:
    """Files that change whenever the lists do, or the way in which they are read."""
    return [__file__, _path("zxcvbn", "frequency_lists.py"), _path("mimesis", "__init__.py")]


def english(file: str, *keys: str) -> list[str]:
    """One of mimesis's English lists, such as ("address", "city")."""
    return list(_entries(_dataset("en", file), keys))


def worldwide(file: str, *keys: str) -> list[str]:
    """The same list from every locale that has it."""
    return [entry for locale in _LOCALES.split() for entry in _entries(_dataset(locale, file), keys)]


def _entries(node: Any, keys: tuple[str, ...]) -> Iterator[str]:
    for key in keys:
        node = node.get(key, {})
    if isinstance(node, dict):  # by gender
        for part in node.values():
            yield from part
    else:
        yield from node


@cache
def _dataset(locale: str, file: str) -> Any:
    with open(_path("mimesis", "datasets", locale, f"{file}.json"), "rb") as data:
        return json.load(data)


def _path(package: str, *parts: str) -> str:
    path = os.path.join(_folder(package), *parts)
    if not os.path.isfile(path):
        raise GateError(f"the word list {package}/{'/'.join(parts)} is missing. Install gate again.")
    return path


@cache
def _folder(package: str) -> str:
    spec = find_spec(package)
    if not spec or not spec.origin:
        raise GateError(
            f"the package {package}, whose word lists gate reads, is missing. Install gate again."
        )
    return os.path.dirname(spec.origin)
