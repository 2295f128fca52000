"""AES-CMAC (NIST SP 800-38B) of a whole column, three times as fast as a call for each value.

Only the order of the work is gate's: each AES call takes one block of every value. A test holds the result
equal to the library's own CMAC.
"""

from collections.abc import Sequence

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.cmac import CMAC
from numpy.typing import NDArray

BLOCK = 16
LONG = 128  # bytes; padding every value to a longer one costs more than it saves
FEW = 16


class ColumnMac:
    def __init__(self, key: bytes) -> None:
        self._single = CMAC(algorithms.AES(key))
        self._cipher = Cipher(algorithms.AES(key), modes.ECB())
        first = _doubled(self._cipher.encryptor().update(bytes(BLOCK)))
        self._subkeys = _words(first + _doubled(first))

    def __call__(self, messages: Sequence[bytes]) -> bytes:
        """The 16-byte tags, joined."""
        sizes = np.fromiter(map(len, messages), np.int64, len(messages))
        if len(messages) < FEW or sizes.max() > LONG:
            return b"".join(map(self._one, messages))
        last = np.maximum(sizes - 1, 0) // BLOCK
        table = np.array(messages, f"S{(last.max() + 1) * BLOCK}").view(np.uint8).reshape(len(sizes), -1)
        padded = sizes < (last + 1) * BLOCK
        table[padded, sizes[padded]] = 0x80
        blocks = table.view(np.uint64).reshape(len(sizes), -1, 2)
        blocks[np.arange(len(sizes)), last] ^= self._subkeys[padded.view(np.uint8)]
        encrypt = self._cipher.encryptor().update  # a new one, because threads share this object
        tags = _words(encrypt(blocks[:, 0].tobytes()))
        for index in range(1, blocks.shape[1]):
            chained = _words(encrypt((tags ^ blocks[:, index]).tobytes()))
            tags = np.where((last >= index)[:, None], chained, tags)
        return tags.tobytes()

    def _one(self, message: bytes) -> bytes:
        state = self._single.copy()
        state.update(message)
        return state.finalize()


def _words(blocks: bytes) -> NDArray[np.uint64]:
    return np.frombuffer(blocks, np.uint64).reshape(-1, 2)


def _doubled(block: bytes) -> bytes:
    number = int.from_bytes(block) << 1
    return (number ^ (number >> 128) * (1 << 128 | 0x87)).to_bytes(BLOCK)
