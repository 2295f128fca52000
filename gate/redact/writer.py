"""The one writer: puts replacements where the findings are, and leaves every other character as it was."""

import re
from collections.abc import Callable, Sequence

from gate.find.finding import Finding
from gate.find.spellings import KEY, Spelling

MAX_KEYS = 100_000  # that are remembered, so that the same key gets the same number again

_PADDING = re.compile(r" +(?=[|│┆║┃]| \S)| *$", re.MULTILINE)

Make = Callable[[str, str], str]  # from a type and a value to what stands in for it


class Writer:
    """`is_by_value` says that `make` looks at the value, and not only at its type."""

    def __init__(self, make: Make, *, is_by_value: bool = False) -> None:
        self._make, self._is_by_value = make, is_by_value
        self._written: dict[tuple[str, tuple[Spelling, ...]], str] = {}
        self._keys: dict[str, str] = {}
        self._uses: dict[str, int] = {}

    def replaced(self, text: str, findings: Sequence[Finding], start: int = 0, end: int | None = None) -> str:
        """`text[start:end]`. The findings are within it, in order and apart."""
        pieces: list[str] = []
        done, owed, written = start, 0, self._written
        for first, last, type, _, own, value, _, spellings, _ in findings:
            new = written.get((type, spellings)) if own is None else None
            if new is None:
                new = self._new(type, own, value, spellings)
            between = text[done:first]
            if owed:
                between, owed = _repaid(between, owed, is_last=False)
            if spellings and spellings[-1].keeps_width:
                if text[last - 1] == " " or text[first] == " ":  # the whole cell, with its padding
                    new = new.ljust(last - first)
                else:
                    owed += last - first - len(new)
            pieces += (between, new)
            done = last
        rest = text[done:end]
        return "".join(pieces) + (_repaid(rest, owed, is_last=True)[0] if owed else rest)

    def _new(self, type: str, own: str | None, value: str, spellings: tuple[Spelling, ...]) -> str:
        new = self._make(type, value) if own is None else own
        is_shared = own is None and not self._is_by_value
        if is_shared and KEY in spellings:
            new, is_shared = self._numbered(new, value), False
        for spelling in spellings:
            new = spelling.write(new)
        if is_shared:
            self._written[type, spellings] = new
        return new

    def _numbered(self, placeholder: str, key: str) -> str:
        """Keys that get the same placeholder are numbered, or a parser would keep only the last."""
        if key not in self._keys:
            if len(self._keys) >= MAX_KEYS:
                self._keys.clear()
            count = self._uses[placeholder] = self._uses.get(placeholder, 0) + 1
            self._keys[key] = placeholder if count == 1 else f"{placeholder} #{count}"
        return self._keys[key]


def _repaid(text: str, owed: int, *, is_last: bool) -> tuple[str, int]:
    """The text after a replacement, with its cell's padding made longer or shorter by `owed`."""
    padding = _PADDING.search(text)
    if not padding or (padding.end() == len(text) and not is_last):
        return text, owed
    width = max(len(padding[0]) + owed, 1) if padding[0] else 0
    return text[: padding.start()] + " " * width + text[padding.end() :], 0
