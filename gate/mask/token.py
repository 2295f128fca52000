"""Keyed stand-ins that are unique and plainly synthetic. They hold no digits, so none looks like a number."""

from collections.abc import Callable, Sequence
from ipaddress import IPv6Address
from string import ascii_letters, ascii_lowercase
from uuid import UUID

import numpy as np

from gate.mask.cmac import BLOCK
from gate.mask.key import Key
from gate.mask.packed import Packed, Texts, holding

LETTERS = 14  # 65 bits: one chance in 70 million of a collision among a million values
LENGTH = len("tok_") + LETTERS
DOMAIN = b"@example.com"
EMAIL_LENGTH = LENGTH + len(DOMAIN)

# The narrowest columns in which a token still has 56 bits, with and without letter case.
UNIQUE_LENGTH = 11
UNIQUE_CASELESS_LENGTH = 14

_LOWER = (ascii_lowercase * 10).encode()[:256]
_MIXED = (ascii_letters * 5).encode()[:256]

OTHER_TYPES: dict[str, Callable[[bytes], str]] = {
    "uuid": lambda digest: str(UUID(bytes=digest, version=4)),
    "bytea": lambda digest: "\\x" + (b"tok_" + digest[:LETTERS].translate(_LOWER)).hex(),
    "inet": lambda digest: str(IPv6Address(b"\x20\x01\x0d\xb8" + digest[:12])),  # reserved for documentation
    "macaddr": lambda digest: (b"\x02" + digest[:5]).hex(":"),  # locally administered
}


def text_tokens(key: Key, values: Sequence[str], room: int | None = None) -> Packed:
    digests = key.digests("token", values)
    if room and room < LENGTH:
        return Packed(_spell(b"~", digests.translate(_MIXED), min(room - 1, LETTERS)))
    tokens = _spell(b"tok_", digests.translate(_LOWER), LETTERS)
    if (not room or room >= EMAIL_LENGTH) and (emails := holding(values, "@")).any():
        tokens = np.strings.add(tokens, np.where(emails, DOMAIN, b""))
    return Packed(tokens)


def other_tokens(key: Key, values: Sequence[str], family: str) -> list[str]:
    digests = key.digests("token", values)
    return [OTHER_TYPES[family](digests[start : start + BLOCK]) for start in range(0, len(digests), BLOCK)]


def _spell(prefix: bytes, letters: bytes, size: int) -> Texts:
    """The prefix and the first `size` of each value's letters."""
    return np.strings.add(prefix, np.frombuffer(letters, f"S{BLOCK}").astype(f"S{size}"))
