"""The mask key, and the keyed hash that the keyed masks share."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from gate.errors import ConfigError
from gate.mask.cmac import ColumnMac
from gate.mask.packed import Packed

MIN_LENGTH = 16

Numbers = NDArray[np.int64]


class Key:
    def __init__(self, secret: str) -> None:
        if len(secret) < MIN_LENGTH:
            raise ConfigError(
                f"the mask key has fewer than {MIN_LENGTH} characters. Make one with 'openssl rand -hex 32'."
            )
        self._secret = blake2b(secret.encode(errors="surrogateescape")).digest()
        self._macs: dict[str, ColumnMac] = {}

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
