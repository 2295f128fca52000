"""Lengths of time as flags take them and reports print them."""

import re

from gate.errors import GateError

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def seconds(age: str, flag: str) -> int:
    if not (match := re.fullmatch(r"([0-9]{1,6}) ?([smhd])", age.strip().lower())):
        raise GateError(f"{flag} takes a number and a unit, such as 30m, 12h or 7d.")
    return int(match[1]) * UNITS[match[2]]


def spell(length: float) -> str:
    """In its two largest units, such as 2h 5m."""
    left, parts = max(int(length), 0), list[str]()
    for unit, size in UNITS.items():
        count, left = divmod(left, size)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return " ".join(parts[:2]).strip() or "0s"
