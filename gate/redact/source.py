"""A window on text that may still be arriving. Readers take what they understand and leave the rest."""

from collections.abc import Callable

from gate.errors import GateError

MAX_HELD = 512 * 1024 * 1024  # characters of one line, cell or string
BLOCK = 128 * 1024  # worked on at a time: large enough to spread fixed costs, small enough to stay in cache
FIRST_BLOCK = 4096  # a reader starts small, in case its stretch is short

# Takes the seconds to wait, or None for as long as it takes. Gives "" at the end and None on a timeout.
Reader = Callable[[float | None], str | None]


class Source:
    def __init__(self, text: str = "", read: Reader | None = None) -> None:
        self.text, self.pos = text, 0
        self.previous = ""  # the last line taken
        self._read = read

    @property
    def ended(self) -> bool:
        """Whether `text` is all there will be."""
        return self._read is None

    def fill(self, *, whole_lines: bool = False, wait: float | None = None) -> bool:
        """Read on until the unread text has doubled or, if `whole_lines`, a line has ended."""
        pieces = [self.text[self.pos :]] if self._read else []
        held, added = len(self.text) - self.pos, 0
        while self._read and (piece := self._read(wait)) is not None:
            if not piece:
                self._read = None
            pieces.append(piece)
            added += len(piece)
            if held + added > MAX_HELD:
                raise GateError(f"output withheld: one line or value is longer than {MAX_HELD >> 20} MiB")
            if added > held or (whole_lines and "\n" in piece):
                break
        if added:
            self.text, self.pos = "".join(pieces), 0
        return added > 0

    def more(self) -> bool:
        return self.pos < len(self.text) or self.fill()

    def lines(self, size: int = 0) -> str:
        """The next whole lines, about `size` characters of them. It waits for one line and no more."""
        while (first := self.text.find("\n", self.pos) + 1) == 0:
            if not self.fill(whole_lines=True):
                return self.text[self.pos :]
        if self.ended and self.pos + size >= len(self.text):
            return self.text[self.pos :]
        return self.text[self.pos : self.text.rfind("\n", first, self.pos + size) + 1 or first]

    def line_after(self, lines: str) -> str:
        """The line that follows `lines`, which are the next ones. It waits for it."""
        while (end := self.text.find("\n", self.pos + len(lines)) + 1) == 0 and self.fill(whole_lines=True):
            pass
        return self.text[self.pos + len(lines) : end or None]

    def take(self, text: str) -> str:
        self.pos += len(text)
        self.previous = text[text.rfind("\n", 0, len(text) - 1) + 1 :]
        return text
