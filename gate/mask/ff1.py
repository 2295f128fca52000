"""FF1 (NIST SP 800-38G) of a whole column of bit strings, many times as fast as a call for each value.

Only the order of the work is gate's: each AES call takes one round of every value. A test holds the result
equal to the library's own FF1.
"""

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from fastfpe import ff1

from gate.mask.fpe import FLOOR
from gate.mask.key import Numbers

FEW = 24  # up to so many values, the library is quicker
ROUNDS = 10
TWEAK_BYTES = 8  # with the round's number and half of a value, it fills one block

_POWERS_OF_TWO = 2 ** np.arange(63)
_HEADER = int.from_bytes(bytes([1, 2, 1, 0, 0, 2, ROUNDS, 0]))  # of the standard's block P, for radix 2


class ColumnFf1:
    def __init__(self, key: bytes) -> None:
        self._key = key
        self._cipher = Cipher(algorithms.AES(key), modes.ECB())

    def permute(self, numbers: Numbers, sizes: Numbers, tweaks: Numbers) -> Numbers:
        """Each number under the permutation of range(size) that its tweak picks."""
        bits = _POWERS_OF_TWO.searchsorted(np.maximum(sizes, FLOOR))
        results = self.encrypt(numbers, bits, tweaks)
        outside = np.flatnonzero(results >= sizes)
        while len(outside):  # cycle walking: encrypt until the result is back in the domain
            results[outside] = again = self.encrypt(results[outside], bits[outside], tweaks[outside])
            outside = outside[again >= sizes[outside]]
        return results

    def encrypt(self, numbers: Numbers, bits: Numbers, tweaks: Numbers) -> Numbers:
        """Each number is a string of its `bits`, at most 62."""
        if len(numbers) <= FEW:
            return np.array(list(map(self._one, numbers.tolist(), bits.tolist(), tweaks.tolist())), np.int64)
        aes = self._cipher.encryptor().update  # a new one, because threads share this object
        blocks = np.empty((len(numbers), 2), ">i8")

        def encrypted() -> Numbers:
            return np.frombuffer(aes(blocks.view(np.uint8).data), ">i8").reshape(-1, 2)

        left_bits = bits >> 1
        right_bits = bits - left_bits
        blocks[:, 0], blocks[:, 1] = _HEADER | left_bits, bits << 32 | TWEAK_BYTES
        chained, chained_end = encrypted().T.astype(np.int64, order="C")
        blocks[:, 0] = chained ^ tweaks
        masks, round_unit = ((1 << left_bits) - 1, (1 << right_bits) - 1), 1 << ((right_bits + 7) & ~7)
        left: Numbers = numbers >> right_bits
        right: Numbers = numbers & masks[1]
        for number in range(ROUNDS):
            blocks[:, 1] = chained_end ^ (number * round_unit | right)
            left, right = right, (left + encrypted()[:, 0]) & masks[number % 2]
        return left << right_bits | right

    def _one(self, number: int, bits: int, tweak: int) -> int:
        spelt = tweak.to_bytes(TWEAK_BYTES, signed=True).hex()
        return int(ff1.encrypt(self._key.hex(), spelt, "01", f"{number:0{bits}b}"), 2)
