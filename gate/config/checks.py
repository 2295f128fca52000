"""What a setting may be. A config file and a program's `Pii(...)` pass the same checks.

Each check returns the value in its usual form, or raises ValueError with the rest of a sentence about it.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

Number = TypeVar("Number", int, float)


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text. Put it in quotes.")
    return value


def word(value: object) -> str:
    return text(value).strip()


def choice(*choices: str) -> Callable[[object], str]:
    return lambda value: _one_of(word(value).lower(), choices)


def flag(value: object) -> bool:
    if isinstance(value, int):
        return bool(value)
    spelt = str(value).strip().lower()
    if spelt not in ("true", "yes", "on", "false", "no", "off"):
        raise ValueError("must be true or false.")
    return spelt in ("true", "yes", "on")


def number(kind: Callable[[str], Number], low: int, high: int, wanted: str) -> Callable[[object], Number]:
    def check(value: object) -> Number:
        try:
            if low <= (parsed := kind(str(value))) <= high:
                return parsed
        except ValueError:
            pass
        raise ValueError(f"must be {wanted}.")

    return check


fraction = number(float, 0, 1, "a number from 0 to 1, such as 0.8")


def words(value: Any) -> frozenset[str]:
    """In lower case. A lone string is one entry, and not its letters."""
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, Iterable):
        raise ValueError("must be a list, such as [a, b].")
    return frozenset(word(entry).lower() for entry in entries) - {""}


def regex(value: object) -> str:
    import re2

    pattern = text(value)
    if "\b" in pattern:
        raise ValueError(r"holds a backspace, which is what \b means in double quotes. Use single quotes.")
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise ValueError(f"is not a valid RE2 pattern: {reason}.") from None
    except UnicodeError:
        raise ValueError("holds half of a surrogate pair.") from None
    return pattern


def exempt_types(value: object) -> frozenset[str]:
    if types := words(value):
        from gate.detect.vocabulary import TYPES

        for name in sorted(types):
            _one_of(name, TYPES)
    return types


def exempt_values(value: object) -> frozenset[str]:
    if values := words(value):
        from gate.detect.exemptions import networks

        networks(values)
    return values


def _one_of(spelt: str, choices: Collection[str]) -> str:
    if spelt not in choices:
        from gate.yaml_file import suggestion

        raise ValueError(f"cannot be '{spelt}'. {suggestion(spelt, choices)}")
    return spelt
