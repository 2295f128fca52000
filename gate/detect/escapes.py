"""Text as the rules need it: escapes undone, look-alikes made plain, and one byte to a character."""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import accumulate

# Several backslashes are one escape written into JSON more than once.
BACKSLASH = r"""\\\\{0,7}(?:u[0-9a-fA-F]{4}|xa0|[nrtbf"'/])"""
WEB = r"%(?:25){0,2}[0-9a-fA-F]{2}|&#[0-9]{2,4};|&#[xX][0-9a-fA-F]{2,4};|&nbsp;"

_SPACES = "\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000"
_DASHES = "\u2010\u2011\u2012\u2013\u2212"
_ZEROS = (0x660, 0x6F0, 0x966)  # Arabic, Persian and Devanagari digits
_FULL_WIDTH = 0xFEE0  # from an ASCII character to its East Asian twin
_FOREIGN = bytes.maketrans(b"?\x1a", b"\x80?")


class Unescaped:
    """A text with each escape turned into one character, and the way back to the original's indexes."""

    def __init__(self, text: str, escape: str) -> None:
        self._parts = re.split(f"({escape})", text)
        self.changed = len(self._parts) > 1
        parts = self._parts.copy()
        parts[1::2] = map(_character, parts[1::2])
        self.text = "".join(parts)

    def original(self, index: int) -> int:
        places, extra = self._shifts
        return index + extra[bisect_left(places, index)]

    @cached_property
    def _shifts(self) -> tuple[list[int], list[int]]:
        """Where each escape now stands, and how many characters were lost before it."""
        places = [end - 1 for end in accumulate(len(part) + 1 for part in self._parts[:-1:2])]
        return places, [0, *accumulate(len(part) - 1 for part in self._parts[1::2])]


def plain(text: str) -> str:
    """The same text, at the same indexes, with typographic spaces, dashes and digits in ASCII."""
    if text.isascii():
        return text
    twins = dict.fromkeys(_SPACES, " ") | dict.fromkeys(_DASHES, "-")
    twins |= {chr(zero + digit): str(digit) for zero in _ZEROS for digit in range(10)}
    twins |= {chr(ord(char) + _FULL_WIDTH): char for char in "0123456789@.+-():"}
    for twin, char in twins.items():
        text = text.replace(twin, char)
    return text


def narrow(text: str) -> bytes:
    """One byte a character, so that re2's offsets are the text's own. All that is not ASCII is \\x80."""
    if text.isascii():
        return text.encode()
    return text.replace("?", "\x1a").encode("ascii", "replace").translate(_FOREIGN)


@lru_cache(maxsize=8192)
def _character(escape: str) -> str:
    if escape[0] == "%":
        return chr(int(escape[-2:], 16))
    if escape == "&nbsp;":
        return " "
    code = escape.lstrip("\\&#").rstrip(";")
    if code[0] in "uxX":
        return chr(int(code[1:], 16))
    return chr(int(code)) if code.isdigit() else {"t": "\t"}.get(code, "\n" if code.isalpha() else code)
