"""A country's phone numbers of one length, sorted into ranges whose members may stand in for each other.

A range's numbers share their first digit, any zeros before it, and the patterns of libphonenumber that they
match. So they are of one region and kind, or all invalid.
"""

import re
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from phonenumbers import COUNTRY_CODE_TO_REGION_CODE, PhoneMetadata

from gate.mask.key import Numbers

FEWEST_CHANGED = 3  # digits at the end that never stay for being the first

_KINDS = (
    "mobile",
    "fixed_line",
    "toll_free",
    "premium_rate",
    "shared_cost",
    "voip",
    "personal_number",
    "pager",
    "uan",
    "voicemail",
)
_ATOM = re.compile(r"\{[\d,]+\}|(\\d)|\[([^]]+)\]|(\d)")
# Stand-ins for the digits after a prefix: one matches wherever some digit would, the other where any would.
_SOME, _ANY = "s", "a"


class Form(NamedTuple):
    pattern: re.Pattern[str]
    is_kind: bool  # a number that matches no kind is invalid, whatever else it matches


class Places(NamedTuple):
    """For each of some numbers, its rank in its range, and what that range is."""

    ranks: Numbers
    starts: Numbers  # of the range, with the plan's ranges laid end to end
    sizes: Numbers
    names: Numbers  # no other range of any plan has the same


class Plan:
    """The ranges, each as stretches of consecutive numbers. Code 0 is an unknown country."""

    def __init__(self, code: int, length: int) -> None:
        ranges: dict[object, int] = {}
        stretches = _stretches("", length, list(_forms(code)), ())
        merged = (next(alike) for _, alike in groupby(stretches, itemgetter(1)))
        lows, owners = np.array([(low, ranges.setdefault(kin, len(ranges))) for low, kin in merged]).T
        widths, order = np.diff(lows, append=10**length), owners.argsort(kind="stable")
        self._lows, self._laid_lows = lows, lows[order]
        self._laid_starts = widths[order].cumsum() - widths[order]
        firsts = owners[order].searchsorted(range(len(ranges)))
        starts = self._laid_starts[firsts]
        names = np.array([_name(code, length, low) for low in self._laid_lows[firsts]])
        before = self._laid_starts[order.argsort()] - starts[owners]
        sizes = np.diff(starts, append=10**length)
        self._facts = np.array([before - lows, starts[owners], sizes[owners], names[owners]])

    def places(self, numbers: Numbers) -> Places:
        shifts, starts, sizes, names = self._facts.take(self._lows.searchsorted(numbers, "right") - 1, axis=1)
        return Places(numbers + shifts, starts, sizes, names)

    def numbers(self, starts: Numbers, ranks: Numbers) -> Numbers:
        stretches = self._laid_starts.searchsorted(starts + ranks, "right") - 1
        numbers: Numbers = self._laid_lows[stretches] + starts + ranks - self._laid_starts[stretches]
        return numbers


plan = cache(Plan)


def _stretches(
    prefix: str, length: int, unsure: list[Form], matched: tuple[Form, ...]
) -> Iterator[tuple[int, object]]:
    """In order, the lowest number of each stretch under a prefix, and what its range's numbers share."""
    some, every = prefix.ljust(length, _SOME), prefix.ljust(length, _ANY)
    possible = [form for form in unsure if form.pattern.fullmatch(some)]
    unsure = [form for form in possible if not form.pattern.fullmatch(every)]
    matched += tuple(form for form in possible if form not in unsure)
    if not any(form.is_kind for form in (*unsure, *matched)):
        unsure, matched = [], ()
    kept = min(len(prefix) - len(prefix.lstrip("0")) + 1, max(length - FEWEST_CHANGED, 0))
    if unsure or len(prefix) < kept:
        for digit in "0123456789":
            yield from _stretches(prefix + digit, length, unsure, matched)
    else:
        yield int(prefix.ljust(length, "0")), (prefix[:kept], frozenset(matched))


@cache
def _forms(code: int) -> tuple[Form, ...]:
    """All that the library judges a number by, also one that has its trunk prefix, as +44 020 has."""
    patterns: dict[str, bool] = {}
    for region in COUNTRY_CODE_TO_REGION_CODE.get(code, ()):
        facts = PhoneMetadata.metadata_for_region_or_calling_code(code, region)
        assert facts and facts.general_desc
        kinds = (own.national_number_pattern for kind in _KINDS if (own := getattr(facts, kind)))
        others = [facts.general_desc.national_number_pattern, rf"(?:{facts.leading_digits or ''})\d*"]
        for pattern, is_kind in (dict.fromkeys(others, False) | dict.fromkeys(kinds, True)).items():
            for trunk in ("", facts.national_prefix or "") if pattern else ():
                text = f"{trunk}(?:{pattern})"
                patterns[text] = is_kind or patterns.get(text, False)
    return tuple(Form(re.compile(_ATOM.sub(_widened, text)), is_kind) for text, is_kind in patterns.items())


def _widened(atom: re.Match[str]) -> str:
    any_digit, signs = atom[1], atom[2] or atom[3]
    return rf"[\d{_SOME}{_ANY}]" if any_digit else f"[{signs}{_SOME}]" if signs else atom[0]


def _name(code: int, length: int, lowest: int) -> int:
    return int.from_bytes(blake2b(f"{code} {length} {lowest}".encode(), digest_size=8).digest(), signed=True)
