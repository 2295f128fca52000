"""A column of short texts as one array, so that a page needs no Python object for each cell."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import eq
from typing import Any

import numpy as np
from numpy.typing import NDArray

WIDEST = 128  # bytes; padding every cell to a longer one costs more than it saves

Texts = NDArray[np.bytes_]  # UTF-8, padded with NULs, which Postgres text cannot hold
Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]

_FIRST_BYTES = np.tri(WIDEST + 1, WIDEST, -1, np.uint8) * np.uint8(255)  # row n keeps n bytes


class Packed(Sequence[Any]):
    """Reads like a list of str, in which the text `null` reads as None. No text holds a tab or a newline."""

    def __init__(self, array: Texts, null: bytes | None = None) -> None:
        self.array, self.null = array, null

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        return self._list[index] if self.null or isinstance(index, slice) else self.array[index].decode()

    def __iter__(self) -> Iterator[Any]:
        return iter(self._list)

    def count(self, text: Any) -> int:
        if self.null or not isinstance(text, str):
            return super().count(text)
        return int(np.count_nonzero(self.array == text.encode()))

    @cached_property
    def _list(self) -> Sequence[str | None]:
        texts = list(map(bytes.decode, self.array.tolist()))
        null = self.null and self.null.decode()
        return [None if text == null else text for text in texts] if null else texts

    def replaced(self, others: "Packed") -> "Packed":
        """The others, except that what is NULL or empty here stays so."""
        stays = (self.array == b"") | (self.array == (self.null or b""))
        return Packed(np.where(stays, self.array, others.array), self.null) if stays.any() else others


def starts_before(ends: Positions) -> Positions:
    """Where pieces start, if one byte after each divides them."""
    return np.concatenate(([0], ends + 1))[:-1]


def cut(data: bytes, starts: Positions, ends: Positions) -> Sequence[str]:
    """The texts at these places, packed if all are short. `data` must go on for WIDEST bytes after them."""
    sizes = ends - starts
    width = int(sizes.max(initial=1))
    if width > WIDEST:
        return [data[start:end].decode() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    texts = np.ndarray(len(data) - width + 1, f"S{width}", data, strides=1)[starts]
    matrix(texts)[:] &= _FIRST_BYTES[:, :width].take(sizes, axis=0)
    return Packed(texts)


def side_by_side(columns: Sequence[Packed], end: bytes = b"\n") -> bytes:
    """Each row with tabs between its cells and `end` after them."""
    blank = b"\t".join(bytes(column.array.itemsize) for column in columns) + b"\n"
    rows, start = bytearray(blank * len(columns[0])), 0
    for column in columns if rows else ():
        np.ndarray(len(column), column.array.dtype, rows, start, len(blank))[:] = column.array
        start += column.array.itemsize + 1
    return bytes(rows).translate(bytes.maketrans(b"\n", end), b"\0")


def joined(texts: Sequence[str | None], end: bytes = b"\n") -> bytes:
    """Each text with `end` after it. NULL is empty."""
    if not isinstance(texts, Packed):
        return end.decode().join([*(text or "" for text in texts), ""]).encode(errors="replace")
    filled = Packed(np.where(texts.array == texts.null, b"", texts.array)) if texts.null else texts
    return side_by_side([filled], end)


def matrix(texts: Texts) -> NDArray[np.uint8]:
    return texts.view(np.uint8).reshape(len(texts), texts.itemsize)


def holding(texts: Sequence[str], sign: str) -> Flags:
    if isinstance(texts, Packed):
        return np.strings.find(texts.array, sign.encode()) >= 0
    return np.array([sign in text for text in texts], bool)


def equal(packed: Packed, texts: Sequence[str]) -> Flags:
    if isinstance(texts, Packed):
        return np.equal(packed.array, texts.array)
    return np.array(list(map(eq, packed, texts)), bool)
