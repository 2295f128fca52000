"""Finds personal data inside values, by the built-in rules and by the user's own patterns."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate, repeat
from operator import add
from typing import TYPE_CHECKING, NamedTuple, Self

import re2

from gate.detect import escapes, labels, names, search
from gate.detect.batch import GAP, Batch
from gate.detect.escapes import Span
from gate.errors import ConfigError

if TYPE_CHECKING:
    from gate.config.model import Pii
    from gate.detect.exemptions import Exemptions

_OVERRIDABLE = frozenset(("email", "ssn", "phone", "credit_card"))


class Match(NamedTuple):
    start: int
    end: int
    type: str
    confidence: float


class Detector:
    """`patterns` are the user's own (name, regex, confidence). `boost` is added when the column agrees."""

    def __init__(self, patterns: Iterable[tuple[str, str, float]] = (), boost: float = 0.15) -> None:
        self._patterns = [_UserPattern(*pattern) for pattern in patterns]
        self._replaced = _OVERRIDABLE.intersection(pattern.name for pattern in self._patterns)
        self._boost = boost
        self._reads_prose = False
        self._allowlist: frozenset[str] = frozenset()
        self._exemptions: Exemptions | None = None

    @classmethod
    def for_settings(cls, pii: "Pii") -> Self:
        """The redactor's detector, which also reads running text and honours the allowlists."""
        detector = cls(pii.patterns, pii.column_name_boost)
        detector._reads_prose, detector._allowlist = pii.names_in_text, pii.column_allowlist
        if pii.type_allowlist or pii.value_allowlist:
            from gate.detect.exemptions import Exemptions

            detector._exemptions = Exemptions(pii.type_allowlist, pii.value_allowlist)
        return detector

    @property
    def has_exemptions(self) -> bool:
        return self._exemptions is not None

    def may_exempt(self, type: str) -> bool:
        return self._exemptions is not None and self._exemptions.concern(type)

    def exempts(self, type: str, value: str) -> bool:
        """Whether the user has declared this type, or this value of it, not to be personal."""
        return self._exemptions is not None and self._exemptions.cover(type, value)

    def heeds(self, column: str) -> bool:
        """Whether a column's name changes what is found in it. All others can be scanned together."""
        return column.lower() in self._allowlist or _is_telling(column)

    def find(self, text: str, column: str = "") -> list[Match]:
        """The matches in `text`, in order and not overlapping. `column` is its column's or key's name."""
        return self.find_column((text,), column).get(0, [])

    def find_column(self, cells: Sequence[str | None], column: str = "") -> dict[int, list[Match]]:
        """What `find` gives for each cell that holds anything, by index, in one scan of them all."""
        texts = cells if isinstance(cells, Batch) else Batch([cell or "" for cell in cells])
        spans = escapes.look_through(texts.joined, partial(self._built_in, column))
        if not spans and not self._patterns:
            return {}
        starts = [0, *accumulate(map(add, map(len, texts), repeat(len(GAP))))]
        for pattern in self._patterns:
            spans += pattern.spans(texts, starts, self._not_exempt)
        category = names.classify(column)
        agreed = category.type if category else None
        hits: dict[int, list[Match]] = {}
        for start, end, type, confidence in _merged(spans):
            index = bisect_right(starts, start) - 1
            if type == agreed:
                confidence = min(1.0, confidence + self._boost)
            match = Match(start - starts[index], end - starts[index], type, confidence)
            hits.setdefault(index, []).append(match)
        return hits

    def _built_in(self, column: str, text: str) -> list[Span]:
        scan = search.Scan(text)
        spans = scan.spans(column, self._replaced)
        if self._reads_prose and scan.has_words:
            spans += self._in_prose(column, escapes.plain(text))
        return self._not_exempt(text, spans)

    def _in_prose(self, column: str, text: str) -> list[Span]:
        from gate.detect import people, streets

        # To allowlist `artist_name` is to ask for the names in it, though not for those in `notes`.
        shown = names.expected_type(column) if column.lower() in self._allowlist else None
        spans = [] if shown == "address" else streets.spans(text)
        return spans if shown == "name" or names.holds_things(column) else spans + people.spans(text)

    def _not_exempt(self, text: str, spans: list[Span]) -> list[Span]:
        """Asked before spans are merged, so that an exempt value shields nothing that overlaps it."""
        if not self.has_exemptions:
            return spans
        return [span for span in spans if not self.exempts(span[2], text[span[0] : span[1]])]


@lru_cache(maxsize=8192)
def _is_telling(column: str) -> bool:
    return bool(names.classify(column) or labels.told_by(column)) or names.holds_things(column)


def _merged(spans: list[Span]) -> list[Span]:
    """Overlapping spans become one that covers them all, so no part of either is left showing."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span[0] < merged[-1][1]:
            last = merged.pop()
            best = max(last, span, key=lambda one: (one[1] - one[0], one[3]))  # longer, then surer
            span = (last[0], max(last[1], span[1]), best[2], best[3])
        merged.append(span)
    return merged


class _UserPattern:
    """A user's regex may match across cells, so the joined column only tells which cells to try."""

    def __init__(self, name: str, regex: str, confidence: float) -> None:
        self.name, self._confidence = name, confidence
        try:
            self._in_cell = re2.compile(regex, search.options())
            self._in_lines = re2.compile(f"(?m){regex}", search.options())
        except re2.error as error:
            reason = error.args[0].decode(errors="replace")
            raise ConfigError(f"pattern '{name}' is not a valid regex: {reason}") from None
        except UnicodeError:
            raise ConfigError(f"pattern '{name}' holds half of a surrogate pair") from None
        self._needs_whole_cell = any(anchor in regex for anchor in (r"\A", r"\z", "-m"))

    def spans(
        self, texts: Sequence[str], starts: Sequence[int], sift: Callable[[str, list[Span]], list[Span]]
    ) -> Iterator[Span]:
        for index in self._likely(texts, starts):
            for start, end, type, confidence in sift(texts[index], self._search(self._in_cell, texts[index])):
                if end > start:
                    yield starts[index] + start, starts[index] + end, type, confidence

    def _likely(self, texts: Sequence[str], starts: Sequence[int]) -> Iterable[int]:
        if self._needs_whole_cell or len(texts) <= 1:
            return range(len(texts))
        spans = self._search(self._in_lines, ("\n" * len(GAP)).join(texts))
        ranges = (range(bisect_right(starts, span[0]) - 1, bisect_right(starts, span[1])) for span in spans)
        return set().union(*ranges)

    def _search(self, regex: "re2._Regexp", text: str) -> list[Span]:
        def scan(view: str) -> list[Span]:
            encodable = view.encode(errors="replace").decode()  # re2 refuses lone surrogates
            return [
                (hit.start(), hit.end(), self.name, self._confidence) for hit in regex.finditer(encodable)
            ]

        return escapes.look_through(text, scan, literally=True)
