"""The roster as a finder for `scrub` and `json`: each real person in a text, with their own masked value."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from gate.find.finding import Finding
from gate.mask.key import Key
from gate.mask.roster import judge, numbers, writing
from gate.mask.roster.distinct import ONE_TO_ONE
from gate.mask.roster.letters import Letters, fold, unfold, whole_words
from gate.mask.roster.markup import Reading, readings
from gate.mask.roster.parts import halves
from gate.mask.roster.people import Origin
from gate.mask.roster.search import search
from gate.mask.roster.sighting import Sighting
from gate.mask.roster.store import Record, Role, Roster

_BATCH = 2**17  # characters; the search's arrays then stay in the processor's cache
_OVERLAP = 2**12  # between the windows of a longer text: more than any value with its tags and its context
_TYPES = {
    Role.STREET: "address",
    Role.LOGIN: "username",
    Role.EMAIL: "email",
    Role.DIGEST: "email",
    Role.NUMBER: "number",
}
_ROLE_ORDER = {role: order for order, role in enumerate(Role)}


class Window(NamedTuple):
    """One reading of a text, or of a stretch of a long one."""

    text: int  # which one
    offset: int
    own: range  # of the stretch; what starts outside it is left to a neighbour
    reading: Reading


class Hit(NamedTuple):
    """A run that the roster holds, at its place in the original. Hits sort leftmost first, then longest."""

    text: int
    start: int
    before_end: int  # the end, negated
    window: int
    run: tuple[int, int, int]  # its start, end and turn in the window's reading
    letters: str
    ref: int


class Person(NamedTuple):
    hit: Hit
    seen: Sighting


@dataclass(frozen=True)
class RosterFinder:
    roster: Roster
    origins: Sequence[Origin] = field(repr=False)
    secret: bytes = field(repr=False)
    key: Key | None = field(repr=False)

    def __call__(self, texts: Sequence[str]) -> dict[int, list[Finding]]:
        if not len(self.roster.hashes) or not any(texts):
            return {}
        found: dict[str, list[Finding]] = {}
        for batch in _batches(list(dict.fromkeys(filter(None, texts)))):
            windows = [window for index, text in enumerate(batch) for window in _windows(index, text)]
            people = list(self._people(windows))
            for (hit, seen), masked in zip(people, self._masked(people), strict=True):
                reading = windows[hit.window].reading
                own = reading.encode(writing.write(seen, masked), seen.start, seen.end) if masked else None
                type_ = _TYPES.get(seen.record.role, "name")
                reason = ONE_TO_ONE if self._is_one_to_one(seen) else "the source holds it"
                finding = Finding(hit.start, -hit.before_end, type_, reason, own)
                found.setdefault(batch[hit.text], []).append(finding)
        return {index: found[text] for index, text in enumerate(texts) if text in found} if found else {}

    def _is_one_to_one(self, seen: Sighting) -> bool:
        if seen.record.origin is None:
            # A unique digest is of a unique email, whose mask is so too.
            return seen.record.role is Role.DIGEST
        return seen.is_exact and self.origins[seen.record.origin].is_one_to_one

    def _people(self, windows: Sequence[Window]) -> Iterator[Person]:
        hits: list[Hit] = []
        first = 0
        for batch in _batches([window.reading.text for window in windows]):
            hits += self._hits(windows, first, batch)
            first += len(batch)
        records = {ref: self.roster.record(ref) for ref in {hit.ref for hit in hits}}
        done = (0, 0)
        for (text, start, _), alike in groupby(sorted(hits), lambda hit: hit[:3]):
            if (text, start) < done:
                continue
            seen = (_sight(hit, windows[hit.window].reading.text, records[hit.ref]) for hit in alike)
            if people := [person for person in seen if person and judge.is_person(person.seen)]:
                earliest = done[1] if done[0] == text else 0
                people = [_widened(person, windows[person.hit.window], earliest) for person in people]
                person = min(people, key=_precedence) if people[1:] else people[0]
                yield person
                done = (text, -person.hit.before_end)

    def _hits(self, windows: Sequence[Window], first: int, texts: Sequence[str]) -> Iterator[Hit]:
        letters = Letters(texts)
        runs, refs = search(self.roster, self.secret, letters)
        if not len(refs):
            return
        is_turned = runs.more < runs.start
        which = letters.text_starts.searchsorted(runs.start, "right") - 1
        origin = letters.text_places.take(which)
        starts = letters.places.take(np.minimum(runs.start, runs.more)) - origin
        ends = letters.places_after(np.maximum(runs.end, runs.more_end) - 1) - origin
        turns = np.where(is_turned, letters.places.take(runs.start) - origin, 0)
        folded = letters.folded()
        columns = (array.tolist() for array in (which + first, starts, ends, turns, refs, *runs))
        for number, start, end, turn, ref, a, b, c, d in zip(*columns, strict=True):
            text, offset, own, reading = windows[number]
            left, right = reading.span(start, end)
            if left in own:
                run = (start, end, turn)
                yield Hit(text, offset + left, -offset - right, number, run, folded[a:b] + folded[c:d], ref)

    def _masked(self, people: Sequence[Person]) -> list[str | None]:
        values: dict[int, dict[str, str | None]] = defaultdict(dict)
        for _, seen in people:
            if seen.record.origin is not None:
                values[seen.record.origin][seen.value] = None
        for number, stand_ins in values.items():
            stand_ins.update(
                zip(stand_ins, self.origins[number].mask(list(stand_ins), self.key), strict=True)
            )
        masked = [
            seen.record.text if seen.record.origin is None else values[seen.record.origin][seen.value]
            for _, seen in people
        ]
        return _with_own_halves(people, masked)


def _with_own_halves(people: Sequence[Person], masked: list[str | None]) -> list[str | None]:
    """Many people share a surname. One that stands alone is that of the person whom the same text names."""
    own: dict[tuple[int, str], str] = {}
    lone = [index for index, (_, seen) in enumerate(people) if seen.record.role in (Role.GIVEN, Role.FAMILY)]
    texts = {people[index].hit.text for index in lone}
    for (hit, seen), name in zip(people, masked, strict=True):
        if name and hit.text in texts and seen.record.role is Role.NAME:
            for real, half in zip(halves(seen.value), halves(name), strict=True):
                own.setdefault((hit.text, fold(real)), half or name)
    for index in lone:
        masked[index] = own.get((people[index].hit.text, people[index].seen.letters), masked[index])
    return masked


def _sight(hit: Hit, text: str, record: Record) -> Person | None:
    start, end, turn = hit.run
    if record.origin is not None:
        value = unfold(hit.letters, record.text)
    else:
        value = f"{text[turn:end]} {text[start:turn].rstrip(', ')}" if turn else text[start:end]
    return Person(hit, Sighting(text, start, end, turn, hit.letters, record, value)) if value else None


def _widened(person: Person, window: Window, earliest: int) -> Person:
    """With what belongs to the value though it is outside the run, unless another finding has taken that."""
    hit, seen = person
    if seen.record.role is Role.NUMBER:
        start, end = numbers.start_of(seen), seen.end
    elif seen.record.role is Role.LOGIN and not seen.turn:
        start, end = _with_own_signs(seen)
    else:
        return person
    left, right = (window.offset + place for place in window.reading.span(start, end))
    if left < earliest:
        return person
    return Person(hit._replace(start=left, before_end=-right), seen._replace(start=start, end=end))


def _with_own_signs(seen: Sighting) -> tuple[int, int]:
    """A run starts and ends with a letter, but `@ann:chat.example` and `_ann_` do not."""
    words, login = whole_words(seen.value), seen.value.strip()
    before, after = login[: login.index(words[0])], login[login.rindex(words[-1]) + len(words[-1]) :]
    start = seen.start - len(before) * seen.text.endswith(before, 0, seen.start)
    return start, seen.end + len(after) * seen.text.startswith(after, seen.end)


def _precedence(person: Person) -> tuple[object, ...]:
    """It depends on the values alone, and not on the order in which they were read."""
    seen = person.seen
    role, origin, text = seen.record
    is_given_after_title = role is Role.GIVEN and judge.follows_title(seen)
    return (
        (person.hit.start, person.hit.before_end),
        not seen.is_exact,
        is_given_after_title,
        bool(seen.turn),
        not seen.is_whole,
        _ROLE_ORDER[role],
        origin,
        text,
    )


def _windows(index: int, text: str) -> Iterator[Window]:
    for start in range(0, len(text), _BATCH):
        offset = max(start - _OVERLAP, 0)
        own = range(start - offset, start - offset + _BATCH)
        for reading in readings(text[offset : start + _BATCH + _OVERLAP]):
            yield Window(index, offset, own, reading)


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BATCH or end == len(texts):
            yield texts[start:end]
            start, size = end, 0
