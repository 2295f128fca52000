"""Keyed stand-ins that look real.

The words are gate's own, so that an upgrade of a library cannot change a masked value. They are uncommon on
purpose: a fake should seldom be some real customer's name or street.
"""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from itertools import compress, count
from operator import eq

from gate.mask.key import Key


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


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
PLACES = tuple(stem + ending for stem in STEMS for ending in ENDINGS)
ROADS = _words("Avenue Close Court Drive Lane Road Street Way")
STATES = _words("AK AZ CA CO FL GA IL MA MI MN NC NJ NV NY OH OR PA TN TX UT VA VT WA WI")
COUNTRIES = _words("Australia Brazil Canada Chile France Germany India Ireland Japan Kenya Norway Spain")
TRADES = _words("Freight Foods Holdings Labs Partners Supply Systems Works")
FIELDS = _words("Account Data Facilities Finance Logistics Product Quality Support")
RANKS = _words("Adviser Analyst Coordinator Lead Planner Specialist")
AREA_CODES = _words("202 206 212 213 303 305 312 313 404 412 415 503 512 602 617 702")
PHONES = tuple(f"{area}-555-01{line:02}" for area in AREA_CODES for line in range(100))  # kept for fiction
FIRST_DAY = date(1950, 1, 1).toordinal()


@cache
def _day(number: int) -> str:
    return date.fromordinal(FIRST_DAY + number).isoformat()


def _pick(words: Sequence[str], number: int) -> str:
    return words[number % len(words)]


# Each kind makes a value from a keyed 60-bit number. Shifts give its parts independent bits.
KINDS: dict[str, Callable[[int], str]] = {
    "first_name": lambda n: _pick(FIRST, n),
    "last_name": lambda n: _pick(PLACES, n),
    "full_name": lambda n: f"{_pick(FIRST, n)} {_pick(PLACES, n >> 16)}",
    "initials": lambda n: _pick(FIRST, n)[0] + _pick(PLACES, n >> 16)[0],
    "username": lambda n: f"{_pick(FIRST, n)}.{_pick(PLACES, n >> 16)}".lower(),
    "email": lambda n: f"{_pick(FIRST, n)}.{_pick(PLACES, n >> 16)}@fake.example".lower(),
    "phone": lambda n: PHONES[n % 1600],
    "street": lambda n: f"{n % 9999 + 1} {PLACES[(n >> 24) % 512]} {ROADS[(n >> 48) % 8]}",
    "city": lambda n: _pick(PLACES, n),
    "state": lambda n: _pick(STATES, n),
    "postcode": lambda n: str(10_000 + n % 90_000),
    "country": lambda n: _pick(COUNTRIES, n),
    "company": lambda n: f"{_pick(PLACES, n)} {_pick(TRADES, n >> 16)}",
    "job_title": lambda n: f"{_pick(FIELDS, n)} {_pick(RANKS, n >> 16)}",
    "date": lambda n: _day(n % 18_262),
    "number": lambda n: str(18 + n % 62),  # a plausible age, and it fits any numeric type with two digits
}
FAMILIES = {"date": ("text", "date"), "number": ("text", "integer", "decimal", "float")}


def fakes(key: Key, values: Sequence[str], kind: str, room: int | None = None) -> list[str]:
    make = KINDS[kind]
    numbers = key.numbers(f"fake {kind}", values)
    made = [make(number)[:room] for number in numbers]
    for index in compress(count(), map(eq, made, values)):
        made[index] = _other(make, numbers[index], values[index], room)
    return made


def _other(make: Callable[[int], str], number: int, value: str, room: int | None) -> str:
    """A fake that happens to be the real value would be a leak."""
    steps = (make(number + step * 0x9E3779B97F4A7C15)[:room] for step in range(1, 100))
    return next((fake for fake in steps if fake != value), "")
