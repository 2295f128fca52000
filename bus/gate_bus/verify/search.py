"""Finds the source's values in texts, however they are spelt. It does not judge what it finds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gate.mask.packed import Positions
from gate_bus.verify.hashes import Hashes
from gate_bus.verify.letters import BATCH, DIGIT, IDEOGRAPH, LOWER, UPPER, Letters, batches
from gate_bus.verify.spellings import DIGESTS, DISTINCTIVE, LONGEST, RUN, TAGS, Form
from gate_bus.verify.store import Reader

CONTEXT = 16  # characters on each side of a sighting
OVERLAP = 4096  # characters that the parts of a very long text share
HIDDEN = 10  # letters; a shorter name turns up inside other words by chance
RUN_TOGETHER = 40  # letters; a longer word is no name with a word or two stuck to it
DENSE = 13  # digits; among longer numbers, none meets another by chance

# What may stand between the words of a name: a tag, or a field's label in YAML, a form, a URL or PHP.
_MARKUP = re.compile(
    r"""(?ix) </?[a-z][^<>]{0,2000}>
    | \b (?:s:\d+:")? (?:(?:first|last|given|family)[ ])? [\w\[]{0,30}name [\]"' ]{0,3} (?:[:=]|;s:\d+:)"""
)
_IS_HEX = np.isin(np.arange(256), list(b"0123456789abcdef"))
_UUID_WORDS = (8, 4, 4, 4, 12)


class Sighting(NamedTuple):
    tag: str
    text: int  # its index
    pieces: tuple[str, ...]  # as written, without accents; a middle name is left out
    written: str
    before: str
    after: str
    whole: bool  # it is all that the text holds

    @property
    def letters(self) -> str:
        return "".join(self.pieces).lower()


class Found(NamedTuple):
    sightings: list[Sighting]
    numbers: Counter[int]  # how many numbers were tried, by their digits
    digests: list[tuple[str, Hashes]]  # words that may be digests, by algorithm


def search(store: Reader, texts: Sequence[str]) -> Found:
    found = Found([], Counter(), [])
    readings, origins = _readings(texts)
    for start, batch in batches(readings):
        letters = Letters(batch)
        found.sightings.extend(
            sighting._replace(text=origins[start + sighting.text])
            for sighting in _Search(store, letters, found.numbers).sightings()
        )
        found.digests.extend(_digests(letters))
    if readings is not texts:  # two readings of a text show most things twice
        found.sightings[:] = {(s.tag, s.text, s.pieces, s.whole): s for s in found.sightings}.values()
    return found


def _readings(texts: Sequence[str]) -> tuple[Sequence[str], Sequence[int]]:
    """The texts to search, each with the index of the one that it comes from."""
    together = "".join(texts)
    if not _may_have_markup(together) and len(together) < BATCH:
        return texts, range(len(texts))
    readings, origins = [], []
    for index, text in enumerate(texts):
        # With its markup too, since an attribute may hold a name.
        for reading in dict.fromkeys([text, _MARKUP.sub(" ", text)]) if _may_have_markup(text) else [text]:
            for start in range(0, len(reading), BATCH):
                readings.append(reading[start : start + BATCH + OVERLAP])
                origins.append(index)
    return readings, origins


def _may_have_markup(text: str) -> bool:
    return "<" in text or "name" in text.lower()


class _Search:
    def __init__(self, store: Reader, letters: Letters, numbers: Counter[int]) -> None:
        self._store, self._letters, self._numbers = store, letters, numbers
        self._limits = letters.bounds[1:][letters.text_of]  # for each piece, where its text ends
        self._sizes = np.diff(letters.offsets)

    def sightings(self) -> Iterator[Sighting]:
        openings = []
        for tag, first, stop in self._runs():
            if tag != Form.OPENING:
                yield self._sighting(tag, range(first, stop))
            elif stop - first == RUN:
                openings.append(first)
        yield from self._long_values(np.array(openings, np.intp))
        yield from self._around_middle_names()
        yield from self._inside_words()

    def _runs(self) -> Iterator[tuple[str, int, int]]:
        letters, room = self._letters, self._limits - np.arange(len(self._letters))
        candidates, firsts, lengths = [], [], []
        for length, runs in letters.runs(RUN):
            fitting = np.flatnonzero((room[: len(runs.sizes)] >= length) & (runs.sizes > 1))
            sizes = runs.sizes[fitting]
            numbers = sizes[letters.digits_only(fitting, fitting + length) & (sizes < DENSE)]
            self._numbers.update(dict(enumerate(np.bincount(numbers)[DISTINCTIVE:].tolist(), DISTINCTIVE)))
            candidates.append(runs.hashes[fitting])
            firsts.append(fitting)
            lengths.append(np.full(len(fitting), length, np.uint8))
        if candidates:
            first, length_of = np.concatenate(firsts), np.concatenate(lengths)
            for index, tag in self._store.find(np.concatenate(candidates)):
                yield TAGS[tag], int(first[index]), int(first[index]) + int(length_of[index])

    def _long_values(self, openings: Positions) -> Iterator[Sighting]:
        lengths = np.arange(RUN + 1, LONGEST + 1)
        which, longer = np.nonzero(openings[:, None] + lengths <= self._limits[openings, None])
        firsts = openings[which]
        stops = firsts + lengths[longer]
        for index, tag in self._store.find(self._letters.pieces(firsts, stops).hashes):
            if TAGS[tag] != Form.OPENING:
                yield self._sighting(TAGS[tag], range(firsts[index], stops[index]))

    def _around_middle_names(self) -> Iterator[Sighting]:
        classes, sizes = self._letters.classes, self._sizes
        three_capitals = (classes[:-2] == UPPER) & (classes[1:-1] == UPPER) & (classes[2:] == UPPER)
        firsts = np.flatnonzero(three_capitals | ((sizes[1:-1] == 1) & (classes[1:-1] != DIGIT)))
        firsts = firsts[(firsts + 3 <= self._limits[firsts]) & (classes[firsts] != IDEOGRAPH)]
        pairs = self._letters.pieces(firsts, firsts + 1) + self._letters.pieces(firsts + 2, firsts + 3)
        for index, tag in self._store.find(pairs.hashes):
            if TAGS[tag] in (Form.FULL_NAME, Form.STAYS):
                yield self._sighting(TAGS[tag], [firsts[index], firsts[index] + 2])

    def _inside_words(self) -> Iterator[Sighting]:
        """`cvtomaszwisniewski`"""
        letters, sizes = self._letters, self._sizes
        is_long = (
            (sizes > HIDDEN)
            & (sizes <= RUN_TOGETHER)
            & ((letters.classes == UPPER) | (letters.classes == LOWER))
        )
        for size in np.unique(sizes[is_long]).tolist():
            pieces = np.flatnonzero(is_long & (sizes == size))
            lefts, rights = np.triu_indices(size + 1, HIDDEN)
            is_part = rights - lefts < size
            starts = (letters.offsets[pieces, None] + lefts[is_part]).ravel()
            ends = (letters.offsets[pieces, None] + rights[is_part]).ravel()
            for index, tag in self._store.find(letters.between(starts, ends).hashes):
                if TAGS[tag] in (Form.FULL_NAME, Form.STAYS):
                    name = letters.letters[starts[index] : ends[index]].decode(errors="replace")
                    around = self._sighting(TAGS[tag], [pieces[index // is_part.sum()]])
                    yield around._replace(pieces=(name,), whole=False)

    def _sighting(self, tag: str, pieces: Sequence[int]) -> Sighting:
        letters, data = self._letters, self._letters.data
        start, end, index = letters.starts[pieces[0]], letters.ends[pieces[-1]], letters.text_of[pieces[0]]
        return Sighting(
            tag,
            int(index),
            tuple(data[letters.starts[at] : letters.ends[at]].decode(errors="replace") for at in pieces),
            data[start:end].decode(errors="replace"),
            data[max(start - CONTEXT, 0) : start].rpartition(b"\0")[2].decode(errors="replace"),
            data[end : end + CONTEXT].partition(b"\0")[0].decode(errors="replace"),
            bool(letters.bounds[index] == pieces[0] and letters.bounds[index + 1] == pieces[-1] + 1),
        )


def _digests(letters: Letters) -> Iterator[tuple[str, Hashes]]:
    signs = np.frombuffer(letters.letters, np.uint8)
    edges = letters.offsets[letters.words]
    sizes = np.diff(edges)
    places = [(size, edges[:-1][sizes == size]) for size in DIGESTS]
    for size, starts in [*places, (sum(_UUID_WORDS), _cast_to_uuids(signs, edges, sizes))]:
        if len(starts := starts[_IS_HEX[signs[starts[:, None] + np.arange(size)]].all(axis=1)]):
            yield DIGESTS[size], letters.between(starts, starts + size).hashes


def _cast_to_uuids(signs: NDArray[np.uint8], edges: Positions, sizes: Positions) -> Positions:
    """Where `md5(email)::uuid` may start. Random and time-based UUIDs say what they are in two digits."""
    firsts = np.flatnonzero(sizes[: 1 - len(_UUID_WORDS)] == _UUID_WORDS[0])
    starts = edges[firsts[(sizes[firsts[:, None] + np.arange(len(_UUID_WORDS))] == _UUID_WORDS).all(axis=1)]]
    is_generated = np.isin(signs[starts + 12], list(b"147")) & np.isin(signs[starts + 16], list(b"89ab"))
    return np.compress(~is_generated, starts)
