"""AES-CMAC (NIST SP 800-38B) of a whole column, many times as fast as a call for each value.

Only the order of the work is gate's: each AES call takes one block of every value. A test holds the result
equal to the library's own CMAC.
"""

from collections.abc import Sequence

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.cmac import CMAC
from numpy.typing import NDArray

from gate.mask.packed import WIDEST, Packed, Positions, Texts

BLOCK = 16
FEW = 32


class ColumnMac:
    def __init__(self, key: bytes) -> None:
        self._single = CMAC(algorithms.AES(key))
        self._cipher = Cipher(algorithms.AES(key), modes.ECB())
        subkey = _doubled(self._cipher.encryptor().update(bytes(BLOCK)))
        self._endings = np.array([_ending(size, subkey) for size in range(WIDEST + 1)], f"S{WIDEST}")

    def __call__(self, messages: Sequence[bytes] | Packed) -> bytes:
        """The 16-byte tags, joined."""
        if isinstance(messages, Packed):
            return self._together(messages.array, np.strings.str_len(messages.array))
        sizes = list(map(len, messages))
        if len(sizes) < FEW or max(sizes) > WIDEST:
            return b"".join(map(self._one, messages))
        return self._together(np.array(messages), np.array(sizes))

    def _together(self, messages: Texts, sizes: Positions) -> bytes:
        count = (int(sizes.max(initial=1)) - 1) // BLOCK + 1
        blocks = _blocks(messages, count) ^ _blocks(self._endings, count).take(sizes, axis=0)
        blocks = blocks.view(f"V{BLOCK}")[:, :, 0]
        encrypt = self._cipher.encryptor().update  # a new one, because threads share this object
        tags = np.frombuffer(encrypt(blocks[:, 0].tobytes()), blocks.dtype)
        for index in range(1, count):
            chained = tags.view(np.uint64) ^ blocks[:, index].copy().view(np.uint64)
            tags = np.where(
                sizes > index * BLOCK, np.frombuffer(encrypt(chained.tobytes()), tags.dtype), tags
            )
        return tags.tobytes()

    def _one(self, message: bytes) -> bytes:
        state = self._single.copy()
        state.update(message)
        return state.finalize()


def _blocks(messages: Texts, count: int) -> NDArray[np.uint64]:
    return messages.astype(f"S{count * BLOCK}").view(np.uint64).reshape(len(messages), count, 2)


def _ending(size: int, subkey: bytes) -> bytes:
    """What CMAC adds to a message of this size: a subkey in its last block, and padding if that is short."""
    if size and size % BLOCK == 0:
        return bytes(size - BLOCK) + subkey
    block = bytearray(_doubled(subkey))
    block[size % BLOCK] ^= 0x80
    return bytes(size - size % BLOCK) + block


def _doubled(block: bytes) -> bytes:
    number = int.from_bytes(block) << 1
    return (number ^ (number >> 128) * (1 << 128 | 0x87)).to_bytes(BLOCK)
