"""The mask key, and the keyed hash that the keyed masks share."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from math import log2

import numpy as np
from numpy.typing import NDArray

from gate.errors import ConfigError
from gate.mask.cmac import ColumnMac
from gate.mask.packed import Packed

MIN_LENGTH = 16
RANDOM_BITS = 120  # a random UUID has 122
WORD_SHARE = 0.7  # of random base64, about a third reads as words
FRESH_SHARE = 0.75  # of a random key's runs of four characters, nearly all differ

_ALPHABETS = {r"[0-9-]+": 10, r"[0-9a-fA-F-]+": 16, r"(?s).+": 64}
_WORD = re.compile(r"[A-Za-z][a-z]{2,}|[A-Z]{4,}|[^\x00-\x7f]")

Numbers = NDArray[np.int64]


class Key:
    def __init__(self, secret: str) -> None:
        if len(secret) < MIN_LENGTH:
            raise ConfigError(
                f"the mask key has fewer than {MIN_LENGTH} characters. Make one with 'openssl rand -hex 32'."
            )
        self._secret = blake2b(secret.encode(errors="surrogateescape")).digest()
        self._macs: dict[str, ColumnMac] = {}

    def __getstate__(self) -> dict[str, object]:
        return {"_secret": self._secret, "_macs": {}}  # a cipher cannot be pickled

    def derive(self, purpose: str) -> bytes:
        """A 256-bit key for one purpose, so that no mask's output says anything about another's."""
        return blake2b(purpose.encode(), key=self._secret, digest_size=32).digest()

    def digests(self, purpose: str, values: Sequence[str]) -> bytes:
        """16 keyed bytes for each value, joined."""
        if purpose not in self._macs:
            self._macs[purpose] = ColumnMac(self.derive(purpose))
        if isinstance(values, Packed):
            return self._macs[purpose](values)
        return self._macs[purpose]([value.encode("utf-8", "surrogatepass") for value in values])

    def numbers(self, purpose: str, values: Sequence[str]) -> Numbers:
        """A keyed 60-bit number for each value."""
        numbers: Numbers = (np.frombuffer(self.digests(purpose, values), "<u8")[::2] >> 4).astype(np.int64)
        return numbers


def looks_like_passphrase(secret: str) -> bool:
    """Whether a person seems to have made it up: it has spaces or words, repeats itself, or is short."""
    alphabet = next(size for form, size in _ALPHABETS.items() if re.fullmatch(form, secret))
    runs = [secret[start : start + 4] for start in range(len(secret) - 3)]
    return (
        " " in secret
        or len(secret) * log2(alphabet) < RANDOM_BITS
        or len(set(runs)) < FRESH_SHARE * len(runs)
        or len("".join(_WORD.findall(secret))) > WORD_SHARE * len(secret)
    )
