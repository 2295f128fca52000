"""Numbers moved by a keyed amount. Each keeps its sign and its decimal places, and still fits its type."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor

from gate.mask.key import Key
from gate.mask.partial import REDACTED
from gate.mask.policy import Rule
from gate.mask.schema import Column

FLOAT_DIGITS = 6  # Postgres writes the float 100.0 as 100, which would leave little room to move
_INTEGER_LIMITS = {"int2": 2**15, "int4": 2**31, "int8": 2**63}
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d{1,3})?")
_DRAWS = 2**60  # as many as Key.numbers gives


def noisy(key: Key, values: Sequence[str], seeds: Sequence[str], rule: Rule, column: Column) -> list[str]:
    """Values with one seed move the same way, by the same share of their reach."""
    draws = key.numbers("noise", seeds).tolist()
    return [_moved(value, draw, rule, column) for value, draw in zip(values, draws, strict=True)]


def _moved(text: str, draw: int, rule: Rule, column: Column) -> str:
    if not _NUMBER.fullmatch(text):
        return text if text in ("NaN", "Infinity", "-Infinity") else REDACTED
    number = Decimal(text)
    if not number and rule.percent:
        return text
    exponent = int(number.as_tuple().exponent)
    if column.family == "float":
        exponent = min(exponent, number.adjusted() + 1 - FLOAT_DIGITS)
    unit = Fraction(10) ** exponent  # all that follows counts in the last decimal place
    value = int(Fraction(number) / unit)
    reach = abs(value) * Fraction(rule.percent) / 100 if rule.percent else Fraction(rule.amount or 0) / unit
    step = (1 + floor(reach) * draw // _DRAWS) * (1 if draw % 2 else -1)
    low, high = _bounds(value, reach, unit, rule, column)
    moved = value + step if low <= value + step <= high else value - step
    return format(Decimal(f"{min(max(moved, low), high)}e{exponent}"), "f")


def _bounds(value: int, reach: Fraction, unit: Fraction, rule: Rule, column: Column) -> tuple[int, int]:
    farthest = abs(value) + ceil(reach) + 1
    limit = _INTEGER_LIMITS.get(column.base) if column.digits is None else Fraction(10) ** column.digits
    if limit:
        farthest = min(farthest, ceil(limit / unit) - 1)
    low, high = (-farthest, -1) if value < 0 else (min(value, 1), farthest)
    if rule.min is not None:
        low = max(low, ceil(Fraction(rule.min) / unit))
        high = max(high, low)
    if rule.max is not None:
        high = min(high, floor(Fraction(rule.max) / unit))
    return low, high
