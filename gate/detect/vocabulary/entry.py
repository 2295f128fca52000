"""The form in which words are listed. Phrases are separated by spaces, and their words by underscores."""

from typing import NamedTuple


class Entry(NamedTuple):
    kind: str
    type: str
    anywhere: str  # counts beside any other word
    last: str = ""  # counts as the last word, unless it is said of a thing: `address`, not `bind_address`
    owned: str = ""  # counts only when said of one of `owners`: `customer.name`, not `product.name`
    owners: str = "people"


def each(firsts: str, seconds: str) -> str:
    return " ".join(f"{first}_{second}" for first in firsts.split() for second in seconds.split())


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def joined(firsts: str, seconds: str) -> frozenset[str]:
    return words(each(firsts, seconds).replace("_", ""))
