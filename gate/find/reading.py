"""What a reader gives: the cells of a stretch of text, under their names."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gate.find.fields import TEXT, Field, Fields
from gate.find.places import Place
from gate.find.spellings import PLAIN, Spelling

Span = tuple[int, int]

MAX_DOUBT = 4 * 1024 * 1024  # characters of one record that are held to see whose it is
_HEAD_RECORDS = 8  # enough to show again that a header fits
_HEAD_CHARACTERS = 8192


class Column(NamedTuple):
    """Cells that share a name and a spelling. `raw[n]` stands in the text at `starts[n]`."""

    field: Field
    raw: list[str]
    starts: Sequence[int]
    spelling: Spelling = PLAIN
    is_guess: bool = False  # the format is in doubt, so a cell counts only if it looks the part
    # For cells that do not stand in one place: where a span of cell n is in the text.
    locate: Callable[[int, int, int], Iterator[Span]] | None = None
    is_read: bool = False  # the readers have already looked for a format in it
    keys: tuple[str, ...] = ()  # that lead to it in a document

    def spans_of(self, at: int, start: int, end: int) -> Iterable[Span]:
        """Where `raw[at][start:end]` is in the text."""
        if self.locate:
            return self.locate(at, start, end)
        origin = self.starts[at]
        return [(origin + start, origin + end)]

    def shifted(self, shift: int) -> "Column":
        """As it stands in a text that has `shift` more characters at its start."""
        if not (locate := self.locate):
            return self._replace(starts=[start + shift for start in self.starts])
        return self._replace(locate=lambda *span: ((a + shift, b + shift) for a, b in locate(*span)))

    def only(self, indexes: Sequence[int]) -> "Column":
        return self._replace(raw=[self.raw[at] for at in indexes], starts=[self.starts[at] for at in indexes])

    def between(self, start: int, end: int) -> "Column":
        part = slice(bisect_left(self.starts, start), bisect_left(self.starts, end))
        return self._replace(raw=self.raw[part], starts=self.starts[part])


class Reading(NamedTuple):
    """One interpretation of `text[start:end]`."""

    start: int
    end: int
    columns: list[Column]
    is_complete: bool = False  # every value is in a column, so it need not be read as plain text as well
    is_sure: bool = False  # no other reader need try this stretch
    # Given where the text is cut: what to put before the rest, so that it is read the same way.
    lead_in: Callable[[int], str] | None = None
    is_waiting: bool = False  # what follows `end` cannot be judged until more has come
    is_one_object: bool = False  # of JSON

    @classmethod
    def of_records(
        cls, text: str, start: int, end: int, columns: list[Column], records: Sequence[int]
    ) -> "Reading":
        """The usual kind: it accounts for its whole stretch. `records` is where each of them starts."""
        lead_in = repeating_head(text, start, records)
        return cls(start, end, columns, is_complete=True, is_sure=True, lead_in=lead_in)


class Scope(NamedTuple):
    """What a reader knows besides the text."""

    fields: Fields
    places: Place  # the paths of the documents that were read so far
    tables: dict[str, tuple[str, ...]]  # the columns of the tables whose definitions were read so far
    above: Field = TEXT  # of the cell that the text is in
    is_result: bool = False  # it is what the query printed, and not a message or the inside of a cell
    is_last: bool = True  # no more text follows

    @property
    def is_strict(self) -> bool:
        return self.is_result and self.fields.is_strict


def repeating_head(text: str, start: int, records: Sequence[int], also: str = "") -> Callable[[int], str]:
    """A lead-in for records under a header: the header, the first records, `also`, and the last record."""

    def lead_in(cut: int) -> str:
        count = bisect_left(records, cut)
        if count <= _HEAD_RECORDS:
            return text[start:cut]
        first = max(1, min(_HEAD_RECORDS, bisect_left(records, records[0] + _HEAD_CHARACTERS) - 1))
        return text[start : records[first]] + also + text[records[count - 1] : cut]

    return lead_in
