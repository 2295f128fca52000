"""Keyed stand-ins that look real.

The words are gate's own, so that an upgrade of a library cannot change a masked value. They are uncommon on
purpose: a fake should seldom be some real customer's name or street.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from gate.mask.key import Key, Numbers
from gate.mask.packed import Flags, Packed, Texts, equal, holding


def _words(text: str) -> Texts:
    return np.array(text.encode().split())


FIRST = _words("""
    Adair Alden Amias Anika Arden Ansel Astrid Basia Bram Briony Calla Caspian Cleo Corin Dara Delphine
    Eamon Elowen Emeric Esme Evander Fenna Fintan Galen Greer Hollis Idris Ilse Imogen Isolde Joren
    Junia Keir Kezia Lachlan Leda Linnea Lorcan Maren Mirela Nerys Niall Odile Orrin Osric Perrin Petra
    Quill Rafe Romy Sable Senan Signe Soren Tamsin Tavish Thea Torin Ulla Vesna Wren Xanthe Yara Zeno""")
STEMS = _words("""
    Alder Amber Aspen Barrow Birch Bracken Briar Cinder Clover Copper Dapple Elder Ember Fallow Fennel
    Gorse Harrow Hazel Heron Juniper Kestrel Lark Linden Marl Nettle Otter Plover Quarry Rowan Sorrel
    Teasel Yarrow""")
ENDINGS = _words("beck brook combe croft dale fell garth haven holme hurst mere moor stead thorpe vale wick")
PLACES = np.strings.add(STEMS[:, None], ENDINGS).ravel()
ROADS = _words("Avenue Close Court Drive Lane Road Street Way")
STATES = _words("AK AZ CA CO FL GA IL MA MI MN NC NJ NV NY OH OR PA TN TX UT VA VT WA WI")
COUNTRIES = _words("Australia Brazil Canada Chile France Germany India Ireland Japan Kenya Norway Spain")
TRADES = _words("Freight Foods Holdings Labs Partners Supply Systems Works")
FIELDS = _words("Account Data Facilities Finance Logistics Product Quality Support")
RANKS = _words("Adviser Analyst Coordinator Lead Planner Specialist")
AREA_CODES = _words("202 206 212 213 303 305 312 313 404 412 415 503 512 602 617 702")
LINES = np.array([b"-555-01%02d" % line for line in range(100)])  # kept for fiction
PHONES = np.strings.add(AREA_CODES[:, None], LINES).ravel()
E164_PHONES = np.strings.add(b"+1", np.strings.replace(PHONES, b"-", b"")).astype(PHONES.dtype)


def _pick(words: Texts, numbers: Numbers) -> Texts:
    return words.take(numbers % len(words))


def _join(first: Texts, gap: bytes, second: Texts) -> Texts:
    return np.strings.add(np.strings.add(first, gap), second)


@cache
def _numerals(low: int, high: int) -> Texts:
    return np.arange(low, high).astype(f"S{len(str(high))}")


@cache
def _days() -> Texts:
    return np.arange("1950", "2000", dtype="datetime64[D]").astype("S10")


def _username(numbers: Numbers) -> Texts:
    return np.strings.lower(_join(_pick(FIRST, numbers), b".", _pick(PLACES, numbers >> 16)))


def _street(numbers: Numbers) -> Texts:
    road = _join(_pick(PLACES, numbers >> 24), b" ", _pick(ROADS, numbers >> 48))
    return _join(_pick(_numerals(1, 10_000), numbers), b" ", road)


# Each kind makes values from keyed 60-bit numbers. Shifts give a value's parts independent bits.
KINDS: dict[str, Callable[[Numbers], Texts]] = {
    "first_name": lambda n: _pick(FIRST, n),
    "last_name": lambda n: _pick(PLACES, n),
    "full_name": lambda n: _join(_pick(FIRST, n), b" ", _pick(PLACES, n >> 16)),
    "initials": lambda n: _join(_pick(FIRST, n).astype("S1"), b"", _pick(PLACES, n >> 16).astype("S1")),
    "username": _username,
    "email": lambda n: np.strings.add(_username(n), b"@fake.example"),
    "phone": lambda n: _pick(PHONES, n),
    "street": _street,
    "city": lambda n: _pick(PLACES, n),
    "state": lambda n: _pick(STATES, n),
    "postcode": lambda n: _pick(_numerals(10_000, 100_000), n),
    "country": lambda n: _pick(COUNTRIES, n),
    "company": lambda n: _join(_pick(PLACES, n), b" ", _pick(TRADES, n >> 16)),
    "job_title": lambda n: _join(_pick(FIELDS, n), b" ", _pick(RANKS, n >> 16)),
    "date": lambda n: _pick(_days(), n),
    "number": lambda n: _pick(_numerals(18, 80), n),  # a plausible age, and it fits any type with two digits
}
FAMILIES = {"date": ("text", "date"), "number": ("text", "integer", "decimal", "float")}


def fakes(key: Key, values: Sequence[str], kind: str, room: int | None = None) -> Packed:
    numbers = key.numbers(f"fake {kind}", values)
    has_plus = holding(values, "+") if kind == "phone" else np.zeros(len(values), bool)
    made = _make(kind, numbers, has_plus, room)
    # A fake that happens to be the real value would be a leak.
    for index in equal(Packed(made), values).nonzero()[0]:
        others = _make(kind, numbers[index] + np.arange(1, 100) * 0x9E3779B97F4A7, has_plus[[index]], room)
        made[index] = next(iter(others[others != made[index]]), b"")
    return Packed(made)


def _make(kind: str, numbers: Numbers, has_plus: Flags, room: int | None) -> Texts:
    made = KINDS[kind](numbers)
    if has_plus.any():  # programs parse such a phone number without knowing its country
        made = np.where(has_plus, _pick(E164_PHONES, numbers), made)
    return made.astype(f"S{room}") if room and room < made.itemsize else made
