"""The types and values that a user has declared not to be personal."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # slow to import, and most output holds no IP address
    from ipaddress import IPv4Network, IPv6Network

PRIVATE_IPS = "private_ips"

# Spelt out, because what `ipaddress` calls private changes between Python releases.
_PRIVATE_RANGES = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "fc00::/7", "fe80::/10")
_RANGE = r"(?:\d+(?:\.\d+){1,3}|[0-9a-f]*:[0-9a-f:.]*)/\d+"
_EMAIL = re.compile(r"[\w.+'-]+(@[\w.-]+)")


class Exemptions:
    """`values` are in lower case: whole values, `@domain`s, address ranges or `private_ips`."""

    def __init__(self, types: Collection[str], values: Collection[str]) -> None:
        self._types, self._values = types, values
        self._has_plain_values = any(
            value != PRIVATE_IPS and not re.fullmatch(_RANGE, value) for value in values
        )

    def concern(self, type: str) -> bool:
        """Whether any value of this type can be exempt."""
        return type in self._types or self._has_plain_values or type in ("ip", "address")

    def cover(self, type: str, value: str) -> bool:
        value = value.strip().lower()
        if type in self._types or value in self._values:
            return True
        if type == "email" and (email := _EMAIL.fullmatch(value)):
            return email[1] in self._values
        return type in ("ip", "address") and self._in_range(value)

    @cached_property
    def _networks(self) -> "list[IPv4Network | IPv6Network]":
        private = _PRIVATE_RANGES if PRIVATE_IPS in self._values else ()
        return networks([*private, *self._values])

    def _in_range(self, value: str) -> bool:
        if " " in value or not self._networks:
            return False
        from ipaddress import ip_interface

        try:
            address = ip_interface(value).ip  # Postgres prints an inet with its prefix length
        except ValueError:
            return False
        address = getattr(address, "ipv4_mapped", None) or address
        return any(address in network for network in self._networks)


def networks(values: Iterable[str]) -> "list[IPv4Network | IPv6Network]":
    """The ranges spelt out in `values`. Raises ValueError, with the rest of a sentence, for a bad one."""
    ranges = []
    for value in values:
        if value != PRIVATE_IPS and re.fullmatch(r"private[\W_]?ips?", value):
            raise ValueError(f"has '{value}'. Did you mean '{PRIVATE_IPS}'?")
        if re.fullmatch(_RANGE, value):
            ranges.append(_network(value))
    return ranges


def _network(text: str) -> "IPv4Network | IPv6Network":
    from ipaddress import ip_network

    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise ValueError("has an address range that is not valid. Write it as in 10.0.0.0/8.") from None
