"""Dates moved by a keyed number of days, the same for all of one person's dates."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from gate.mask.key import Key
from gate.mask.partial import REDACTED

DAYS = 365
RANGES = ("daterange", "tsrange", "tstzrange", "datemultirange", "tsmultirange", "tstzmultirange")

# Programs write 0001-01-01 and 9999-12-31 for "never". Those are nobody's dates, and they stay.
_DAY = re.compile(r"(?<!\d)[1-8]\d{3}-\d\d-\d\d")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[-+][\d:]+)?)?")


def offsets(key: Key, persons: Sequence[str], days: int) -> list[int]:
    """For each person, up to `days` either way, and never 0."""
    steps = (key.numbers(f"shift {days}", persons) % (2 * days) - days).tolist()
    return [step + (step >= 0) for step in steps]


def typed(value: str, offset: int) -> str:
    """A date, a timestamp or a range of them, as Postgres writes it."""
    return _DAY.sub(lambda day: str(date.fromisoformat(day[0]) + timedelta(offset)), value)


def text(value: str, offset: int) -> str:
    try:
        return typed(value, offset) if _ISO.fullmatch(value) else REDACTED
    except ValueError:  # no such day
        return REDACTED
