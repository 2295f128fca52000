"""Text as the rules need it: escapes undone, look-alikes made plain, and one byte to a character."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, lru_cache

Span = tuple[int, int, str, float]  # start, end, type, confidence

# Several backslashes are one escape that was written into JSON more than once.
_BACKSLASH = r"""\\\\{0,7}(?:u[0-9a-fA-F]{4}|xa0|[nrtbf"'/])"""
_COLOUR = r"(?:\x1b|\\u001[bB])\[[0-9;]{0,40}[mK]"
_WEB = (
    r"%(?:25){0,2}[0-7][0-9a-fA-F]|%[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3}"
    r"|&#[0-9]{2,4};|&#[xX][0-9a-fA-F]{2,4};|&nbsp;"
)

_SPACES = "\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000"
_DASHES = "\u2010\u2011\u2012\u2013\u2212"
_ZEROS = (0x660, 0x6F0, 0x966, 0x9E6)  # Arabic, Persian, Devanagari and Bengali digits
_FULL_WIDTH = 0xFEE0  # from an ASCII character to its East Asian twin
_FOREIGN = bytes.maketrans(b"?\x1a", b"\x80?")


def look_through(text: str, scan: Callable[[str], list[Span]], *, literally: bool = False) -> list[Span]:
    """What `scan` finds once escapes are undone, at the indexes of `text` itself.

    A percent sign may be just that, as in LIKE '%219-09-9999', so such text is read both ways.
    `literally` does the same for backslashes.
    """
    backslash = [_COLOUR, _BACKSLASH] if "\\" in text or "\x1b" in text else []
    web = [_WEB] if ("%" in text or "&" in text) and re.search(_WEB, text) else []
    spans = _scan_unescaped(text, backslash + web, scan)
    if web or (literally and backslash):
        ends = {span[1] for span in spans}
        for span in _scan_unescaped(text, [] if literally else backslash, scan):
            if span[1] not in ends or not text.endswith(("%", "\\"), 0, span[0]):
                spans.append(span)
    return spans


def _scan_unescaped(text: str, escapes: list[str], scan: Callable[[str], list[Span]]) -> list[Span]:
    if not escapes:
        return scan(text)
    escape = re.compile("|".join(escapes))
    spans = scan(escape.sub(lambda found: _character(found[0]), text))
    if not spans:
        return spans
    # Where each escape now ends, and how many characters were lost up to there. A colour leaves nothing,
    # and counts as half a place later so that it stays outside a span that it touches.
    ends, lost = array("d"), array("q", [0])
    for found in escape.finditer(text):
        left = len(_character(found[0]))
        lost.append(lost[-1] + len(found[0]) - left)
        ends.append(found.end() - lost[-1] + (0 if left else 0.5))
    return [
        (start + lost[bisect_right(ends, start + 0.5)], end + lost[bisect_right(ends, end)], type, confidence)
        for start, end, type, confidence in spans
    ]


def plain(text: str) -> str:
    """The same text, at the same indexes, with typographic spaces, dashes and digits in ASCII."""
    if text.isascii():
        return text
    for twin, char in _twins().items():
        if twin in text:
            text = text.replace(twin, char)
    return text


@cache
def _twins() -> dict[str, str]:
    return {
        **dict.fromkeys(_SPACES, " "),
        **dict.fromkeys(_DASHES, "-"),
        **{chr(zero + digit): str(digit) for zero in _ZEROS for digit in range(10)},
        **{chr(ord(char) + _FULL_WIDTH): char for char in "0123456789@.+-():"},
    }


def unaccented(text: str) -> str:
    """The same text, at the same indexes, in ASCII letters of the same case. A foreign letter is X or x."""
    return text if text.isascii() else re.sub(r"[\xc0-\u052f\u1e00-\u1eff’]", lambda c: _letter(c[0]), text)


@cache
def _letter(char: str) -> str:
    from unicodedata import normalize

    base = {"ß": "s", "’": "'"}.get(char) or normalize("NFD", char)[0]
    return base if base.isascii() or not char.isalpha() else "X" if char.isupper() else "x"


def narrow(text: str) -> bytes:
    """One byte a character, so that re2's offsets are the text's own. All that is not ASCII is \\x80."""
    if text.isascii():
        return text.encode()
    return text.replace("?", "\x1a").encode("ascii", "replace").translate(_FOREIGN)


@lru_cache(maxsize=8192)
def _character(escape: str) -> str:
    if "[" in escape:
        return ""
    if escape[0] == "%":
        pairs = escape[-2:] if escape.count("%") == 1 else escape.replace("%", "")
        return bytes.fromhex(pairs).decode(errors="replace")[0]
    if escape == "&nbsp;":
        return " "
    code = escape.lstrip("\\&#").rstrip(";")
    if code[0] in "uxX":
        return chr(int(code[1:], 16))
    return chr(int(code)) if code.isdigit() else {"t": "\t"}.get(code, "\n" if code.isalpha() else code)
