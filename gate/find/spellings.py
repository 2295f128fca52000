"""How formats write a value: with escapes, with padding, or bare."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from operator import add, sub

from gate.detect.batch import Batch

SPACE = " \t\r\ufeff"

_BACKSLASHED = r"\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[bfnrt\\'\"/])"


class Spelling:
    """A cell that is written as it is. Subclasses say how theirs differ."""

    is_atom = False  # it cannot be edited in part, as a JSON number cannot

    def read(self, raw: list[str]) -> list[str]:
        return raw

    def spans(self, raw: list[str], starts: Sequence[int]) -> tuple[Iterable[int], Iterable[int]]:
        """The starts and the ends of what goes, when whole cells do."""
        return starts, map(add, starts, map(len, raw))

    def offsets(self, raw: str) -> Sequence[int]:
        """Where each character that `read` gives stands in `raw`, and then where the last one ends."""
        return range(len(raw) + 1)

    def write(self, text: str) -> str:
        return text


class Escaped(Spelling):
    """`escape` matches what starts with `sign`, `decode` undoes one match, and `encode` writes a text."""

    def __init__(
        self, sign: str, escape: str, decode: Callable[[str], str], encode: Callable[[str], str]
    ) -> None:
        self._sign, self._escape, self._decode, self._encode = sign, escape, decode, encode

    def read(self, raw: list[str]) -> list[str]:
        if self._sign not in (batch := Batch.of(raw)).joined:
            return batch
        undo = re.compile(self._escape).sub
        return [undo(self._decoded, cell) if self._sign in cell else cell for cell in raw]

    def offsets(self, raw: str) -> Sequence[int]:
        if self._sign not in raw:
            return super().offsets(raw)
        offsets: list[int] = []
        done = 0
        for escape in re.finditer(self._escape, raw):
            offsets += range(done, escape.start())
            offsets += repeat(escape.start(), len(self._decoded(escape)))
            done = escape.end()
        return [*offsets, *range(done, len(raw) + 1)]

    def write(self, text: str) -> str:
        return self._encode(text)

    def _decoded(self, escape: re.Match[str]) -> str:
        return self._decode(escape[0])


class Trimmed(Spelling):
    """A cell of a table, whose spaces are no part of it. It cannot hold its `delimiter`."""

    def __init__(self, delimiter: str = "\n") -> None:
        self._delimiter = delimiter

    def read(self, raw: list[str]) -> list[str]:
        return list(map(str.strip, raw))

    def spans(self, raw: list[str], starts: Sequence[int]) -> tuple[Iterable[int], Iterable[int]]:
        lengths = list(map(len, self.read(raw)))
        if sum(lengths) == sum(map(len, raw)):
            return starts, map(add, starts, lengths)
        ends = list(map(add, starts, map(len, map(str.rstrip, raw))))
        return map(sub, ends, lengths), ends

    def offsets(self, raw: str) -> Sequence[int]:
        return range(len(raw) - len(raw.lstrip()), len(raw) + 1)

    def write(self, text: str) -> str:
        return text.replace(self._delimiter, " ")


class Padded(Trimmed):
    """A cell of a table whose columns line up. All but one space at each side is room for a placeholder."""

    def spans(self, raw: list[str], starts: Sequence[int]) -> tuple[Iterable[int], Iterable[int]]:
        ends = map(add, starts, map(len, raw))
        return map(add, starts, [cell[:1] == " " for cell in raw]), map(sub, ends, repeat(1))


class _Literal(Spelling):
    """A number or a bare word in a document, which a string replaces."""

    is_atom = True

    def __init__(self, quote: str, inside: Spelling) -> None:
        self._quote, self._inside = quote, inside

    def write(self, text: str) -> str:
        return self._quote + self._inside.write(text) + self._quote


def _unbackslashed(escape: str) -> str:
    if escape[1] == "x":
        return chr(int(escape[2:], 16))
    try:
        return str(json.loads(f'"{escape}"'))
    except ValueError:
        return escape[1:]


def _for_json(text: str) -> str:
    # Half of a surrogate pair can be written in no other way than as an escape.
    return json.dumps(text, ensure_ascii=False)[1:-1].encode(errors="backslashreplace").decode()


def _doubling(quote: str) -> Escaped:
    return Escaped(quote, quote * 2, lambda _: quote, lambda text: text.replace(quote, quote * 2))


PLAIN = Spelling()
TRIMMED = Trimmed()
PADDED = Padded()
IN_PADDED = Trimmed()  # a part of such a cell
KEY = Spelling()  # it must stay different from its neighbours
JSON_STRING = Escaped("\\", _BACKSLASHED, _unbackslashed, _for_json)
SINGLE_QUOTED = Escaped("\\", _BACKSLASHED, _unbackslashed, lambda text: re.sub(r"(['\\])", r"\\\1", text))
JSON_LITERAL = _Literal('"', JSON_STRING)
CSV_QUOTED = _doubling('"')
SQL_STRING = _doubling("'")
SQL_LITERAL = _Literal("'", SQL_STRING)
COLOURED = Escaped("\x1b", "\x1b\\[[0-9;]*[mK]", lambda _: "", str)
