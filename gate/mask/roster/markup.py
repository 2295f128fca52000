"""The ways to read a text: as it stands, with its escapes undone, and without its tags."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from html import unescape
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

TAG = "\x1e"  # what a tag reads as

_HEX = "[0-9a-fA-F]"
_ESCAPES = (
    r"&(?:amp;){0,2}(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
    rf"|%(?:25){{0,2}}(?:[0-7]{_HEX}|[c-fC-F]{_HEX}(?:%(?:25){{0,2}}[89abAB]{_HEX}){{0,3}})"
    rf"|\\{{1,4}}(?:u{_HEX}{{4}}|[nrt])|\\x[c-fC-F]{_HEX}(?:\\x[89abAB]{_HEX}){{0,3}}"
    # Korean and Japanese syllables in pieces, as in a file name from a Mac.
    r"|[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[\u3041-\u30fe][\u3099\u309a]"
)
_ESCAPE = re.compile(_ESCAPES)
# Quoted-printable, as in a stored email. It has readings of its own, because ?page=20 is no space.
_MAIL_ESCAPE = re.compile(r"=(?:[C-F][0-9A-F](?:=[89AB][0-9A-F]){0,3}|20|40|\r?\n)")
_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9:-]*(?:\s[^<>]{0,2000})?/?>|<!-- ?-->")

# The source may have `Hayden Drive` where a note has `Hayden Dr`, or the other way round.
_SHORT_FORMS = {
    "street": "st", "road": "rd", "avenue": "ave", "drive": "dr", "lane": "ln", "court": "ct", "place": "pl",
    "boulevard": "blvd", "square": "sq", "terrace": "ter", "crescent": "cres", "highway": "hwy",
    "parkway": "pkwy", "circle": "cir", "trail": "trl",
}  # fmt: skip
_OTHER_FORM = _SHORT_FORMS | {short: long for long, short in _SHORT_FORMS.items()}
_OTHER_FORM |= {"str": "strasse", "strasse": "str", "straße": "str"}
_TYPES = "|".join(form for word in _OTHER_FORM for form in (word.title(), word.upper()))
_STREET_TYPE = re.compile(rf"(?<= )(?:{_TYPES})\b|str(?:aße|asse)?(?=\.? \d)")
_STREET_HINT = re.compile(rf" (?=[A-Z])(?:{_TYPES})\b")  # several times as quick to rule out
_MARKUP_HINT = re.compile(r"[<&%=\\\u1100-\u1112\u3099\u309a]")


class Swap(NamedTuple):
    """A piece of the original, and where and how it reads."""

    start: int
    end: int
    written: str
    read: str
    lost: int  # characters, by this swap and all before it


class Reading:
    def __init__(
        self, original: str, pattern: re.Pattern[str] | None = None, read: Callable[[str], str] = str
    ):
        self._original, self._pattern, self._read = original, pattern, read
        self.text = pattern.sub(lambda match: read(match[0]), original) if pattern else original

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the reading stands in the original."""
        if not self._pattern:
            return start, end
        before = bisect_right(self._swaps, start, key=lambda swap: swap.end)
        within = bisect_left(self._swaps, end, key=lambda swap: swap.start)
        first, last = (self._swaps[count - 1].lost if count else 0 for count in (before, within))
        return start + first, end + last

    def encode(self, text: str, start: int, end: int) -> str:
        """A replacement for this stretch, with the stretch's own escapes and every one of its tags."""
        if not self._pattern:
            return text
        first = bisect_left(self._swaps, start, key=lambda swap: swap.start)
        swaps = self._swaps[first : bisect_left(self._swaps, end, key=lambda swap: swap.start)]
        escapes = {swap.read: swap.written for swap in swaps if not swap.read.isalnum()}
        tags = [swap.written for swap in reversed(swaps) if swap.read == TAG]
        signs = [tags.pop() if sign == TAG and tags else escapes.get(sign, sign) for sign in text]
        return "".join([*signs, *reversed(tags)])

    @cached_property
    def _swaps(self) -> list[Swap]:
        assert self._pattern
        swaps, lost = [], 0
        for match in self._pattern.finditer(self._original):
            start, read = match.start() - lost, self._read(match[0])
            lost += len(match[0]) - len(read)
            swaps.append(Swap(start, start + len(read), match[0], read, lost))
        return swaps


def readings(text: str) -> Iterator[Reading]:
    """All of them count: `C:\\tom` has no tab, and a name may stand inside a tag."""
    yield Reading(text)
    if _MARKUP_HINT.search(text):
        kinds = tuple(kind for kind in (_ESCAPE, _MAIL_ESCAPE, _TAG) if kind.search(text))
        for count in range(1, len(kinds) + 1):
            yield Reading(text, _any_of(kinds[:count]), _decode)
        if _MAIL_ESCAPE in kinds and _TAG in kinds:
            yield Reading(text, _any_of((_ESCAPE, _TAG)), _decode)
    if _STREET_HINT.search(text) or ("str" in text and _STREET_TYPE.search(text)):
        yield Reading(text, _STREET_TYPE, _other_form)


@cache
def _any_of(kinds: tuple[re.Pattern[str], ...]) -> re.Pattern[str]:
    return re.compile("|".join(kind.pattern for kind in kinds))


@lru_cache(maxsize=8192)
def _decode(written: str) -> str:
    if written[0] == "<":
        return TAG
    if not written.isascii():
        return normalize("NFC", written)
    if written[0] == "&":
        return unescape(re.sub("^&(?:amp;)+(?=.)", "&", written))
    code = written.lstrip("\\")
    if code in ("n", "r", "t") or code[0] == "u":
        return chr(int(code[1:], 16)) if code[1:] else "\n"
    if written[-1] == "\n":
        return ""
    escaped = re.sub(rf"(?:%(?:25)*|=|\\x)({_HEX}{{2}})", r"%\1", written)
    return unquote(escaped, "utf-8" if escaped.count("%") > 1 else "latin-1")


def _other_form(word: str) -> str:
    other = _OTHER_FORM[word.lower()]
    return other if word.islower() else other.upper() if word.isupper() else other.title()
