"""Texts that are searched together. What several searches need of them is worked out once."""

from collections.abc import Iterable
from functools import cached_property

GAP = "\0\0"  # between two texts: one character to end a match, and one to start the next
NUMBER_SIGNS = b"+()./ -"
_MANY = 500  # texts. Fewer are as quickly searched as sorted by shape
_GLANCE = 50  # characters, which mostly show that they are no numbers
_ZEROED = bytes.maketrans(b"123456789", b"000000000")


class Batch(list[str]):
    """It must not be changed once it has been asked anything."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Batch":
        return texts if isinstance(texts, cls) else cls(texts)

    @cached_property
    def joined(self) -> str:
        return GAP.join(self)

    @cached_property
    def separated(self) -> str:
        """As `joined`, with no NUL but in the gaps, so that it splits into as many texts again."""
        if self.joined.count("\0") == len(GAP) * (len(self) - 1):
            return self.joined
        return GAP.join(text.replace("\0", " ") for text in self)

    @cached_property
    def zeroed(self) -> bytes:
        """As `separated`, with a 0 for every digit."""
        return self.separated.encode(errors="surrogatepass").translate(_ZEROED)

    @property
    def are_numbers(self) -> bool:
        """Whether they hold only digits, and the signs that numbers are written with."""
        has_letter = any(map(str.isalpha, self.joined[:_GLANCE]))
        return not has_letter and not self.zeroed.translate(None, b"0\0" + NUMBER_SIGNS)

    @cached_property
    def shapes(self) -> list[bytes]:
        """Each text as it is in `zeroed`. A column of ids, dates or amounts has only a few distinct ones."""
        return self.zeroed.split(GAP.encode())

    @cached_property
    def distinct_shapes(self) -> set[bytes]:
        return set(self.shapes)

    @cached_property
    def outline(self) -> str:
        """Stands in for `joined` in a search for words or syntax, and is often far shorter."""
        if len(self) < _MANY:
            return self.joined
        if self.are_numbers:
            return ""
        return GAP.encode().join(self.distinct_shapes).decode(errors="surrogatepass")
