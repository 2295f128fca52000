"""The mask key, and the keyed hash that the keyed masks share."""

import struct
from collections.abc import Iterable
from hashlib import blake2b, blake2s

from gate.errors import ConfigError

MIN_LENGTH = 16


class Key:
    def __init__(self, secret: str) -> None:
        if len(secret) < MIN_LENGTH:
            raise ConfigError(
                f"the mask key has fewer than {MIN_LENGTH} characters. Make one with 'openssl rand -hex 32'."
            )
        self._secret = blake2b(secret.encode(errors="surrogateescape")).digest()

    def derive(self, purpose: str) -> bytes:
        """A 256-bit key for one purpose, so that no mask's output says anything about another's."""
        return blake2b(purpose.encode(), key=self._secret, digest_size=32).digest()

    def digests(self, purpose: str, values: Iterable[str], size: int) -> bytes:
        """Each value's keyed BLAKE2s, joined."""
        # Copying a prepared state costs a quarter of an HMAC.
        fresh = blake2s(key=self.derive(purpose), digest_size=size).copy
        found = []
        for value in values:
            state = fresh()
            state.update(value.encode("utf-8", "surrogatepass"))
            found.append(state.digest())
        return b"".join(found)

    def numbers(self, purpose: str, values: Iterable[str]) -> tuple[int, ...]:
        digests = self.digests(purpose, values, 8)
        return struct.unpack(f"<{len(digests) // 8}Q", digests)
