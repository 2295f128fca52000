"""Addresses under the domains that RFC 2606 keeps for tests and examples. They are nobody's."""

import re

_RESERVED = re.compile(r"(?i)[@.](example\.(com|org|net)|example|test|invalid|localhost)$")
_DOMAIN = re.compile(r"(?<=\w)@(?:[\w-]+\.)+[A-Za-z]{2,}")


def is_reserved(address: str) -> bool:
    return bool(_RESERVED.search(address))


def has_only_reserved(text: str) -> bool:
    """Whether the text has addresses, and all are reserved."""
    domains = set(_DOMAIN.findall(text))
    return bool(domains) and all(map(is_reserved, domains))
