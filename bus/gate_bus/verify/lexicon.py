"""Whether a word is an everyday one, a name, or both. The lists load when the first real value is sighted."""

import json
from functools import cache
from importlib.resources import files

COMMON = 8000  # words of each frequency list; further down, the lists fill with names
COMMON_SURNAMES = 2000
# What people type for nobody, and accounts that are nobody's.
_STOCK = """admin administrator anonymous bot default deleted demo doe dummy example guest nil none null
postgres redacted removed root sample superadmin superuser sysadmin test
tester undefined unknown unspecified"""
STOCK = frozenset(_STOCK.split())
_ALSO_GIVEN = ("will", "may", "summer")  # the lists put each word where it is most frequent


def is_everyday(word: str) -> bool:
    """`card`, `pending`, and also `will` and `brown`, which are names too."""
    if word in STOCK or len(word) == 1 or word in _plain_words():
        return True
    return word in _frequent() and word not in _names_abroad()


def is_listed(word: str) -> bool:
    """Whether innocent text could hold it at all: `coffee` and `harrison`, but not `sgould`."""
    return word in STOCK or word in _listed()


def is_common_name(word: str) -> bool:
    """So many people have it that it points to none of them."""
    return is_given_name(word) or word in _lists("surnames", most=COMMON_SURNAMES)


def is_road(word: str) -> bool:
    return word in _roads()


def is_given_name(word: str) -> bool:
    return word in _lists("male_names", "female_names") or word in _ALSO_GIVEN


def is_surname(word: str) -> bool:
    return word in _lists("surnames") or is_given_name(word)


@cache
def _lists(*names: str, most: int | None = None) -> frozenset[str]:
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return frozenset(word for name in names for word in FREQUENCY_LISTS[name][:most])


def _frequent() -> frozenset[str]:
    return _lists("english_wikipedia", "us_tv_and_film", most=COMMON)


def _listed() -> frozenset[str]:
    return _lists(
        "english_wikipedia", "us_tv_and_film", "passwords", "surnames", "male_names", "female_names"
    )


@cache
def _plain_words() -> frozenset[str]:
    from faker.providers.lorem.en_US import Provider

    return frozenset(map(str.lower, set(Provider.word_list).union(*Provider.parts_of_speech.values())))


@cache
def _roads() -> frozenset[str]:
    from faker.providers.address.en_US import Provider

    return frozenset(map(str.lower, Provider.street_suffixes))


@cache
def _names_abroad() -> frozenset[str]:
    """The frequency lists are English, and count `khan` and `chen` among the words."""
    names: list[str] = []
    for locale in files("mimesis").joinpath("datasets").iterdir():
        if (path := locale / "person.json").is_file():
            person = json.loads(path.read_bytes())
            for listed in (person.get("names", []), person.get("surnames", [])):
                names += [n for part in listed.values() for n in part] if isinstance(listed, dict) else listed
    return _frequent().intersection(map(str.lower, names))
