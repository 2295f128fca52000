"""Which runs of a text's words are in the roster, in any of the orders that people write them."""

from collections.abc import Iterator

import numpy as np

from gate.mask.packed import Positions
from gate.mask.roster.hashes import HEAD, RunHasher, Runs
from gate.mask.roster.letters import Letters
from gate.mask.roster.store import Refs, Roster

# How many words stand before and after the turn in `Lee Ann`, `Lee Mary Ann` and `Van Dyke Ann`.
_TURNS = ((1, 1), (1, 2), (2, 1))
# Longer ones are tried only where a comma or a house number marks the turn.
_MARKED_TURNS = ((2, 2), (3, 1), (3, 2), (4, 1))
# A word is searched inside if it could be two names, or an initial and a name, and is not just noise.
_JOINED_LETTERS = range(7, 49)
SHORTEST_INSIDE = 6  # letters, at one end of a word; shorter names turn up there by chance
_SHORTEST_ENCLOSED = 10  # letters, with others on both sides


def search(roster: Roster, secret: bytes, letters: Letters) -> tuple[Runs, Refs]:
    """Each run that the roster holds, once for each of its records."""
    words = _Words(roster, RunHasher(secret, letters), letters)
    parts = [*words.in_order(), *words.turned(), words.around_initials(), *words.inside()]
    runs = Runs.together(parts)
    which, refs = roster.find(words.hasher(runs))
    return runs.only(which), refs


class _Words:
    """Each method gives the runs of one sort that start as some value of the roster does."""

    def __init__(self, roster: Roster, hasher: RunHasher, letters: Letters) -> None:
        self._roster, self.hasher, self._letters = roster, hasher, letters
        self._starts = letters.word_starts()
        self._edges = np.append(self._starts, len(letters.codes))
        self._ends = self._edges[1:]
        counts = np.diff(self._starts.searchsorted(letters.text_starts))
        self._limits = np.repeat(letters.text_starts[1:], counts)  # where each word's text ends

    def in_order(self) -> Iterator[Runs]:
        starts, limits = self._starts, self._limits
        heads = Runs.straight(starts, np.minimum(starts + HEAD, limits))
        goes_on = self._roster.has_heads(self.hasher.heads(heads))
        reach = np.minimum(starts + np.where(goes_on, self._roster.longest, HEAD - 1), limits)
        words, count = np.arange(len(starts)), 1
        while len(words := words[words + count <= len(starts)]):
            words = words[self._edges.take(words + count) <= reach.take(words)]
            yield self._likely(Runs.straight(starts.take(words), self._edges.take(words + count)))
            count += 1

    def turned(self) -> Iterator[Runs]:
        turns = np.arange(1, len(self._starts))
        firsts, lasts = self._starts[1:], self._ends[:-1] - 1
        marked = turns[self._letters.are_digits(firsts) | self._letters.precede_comma(lasts)]
        for where, sizes in ((turns, _TURNS), (marked, _MARKED_TURNS)):
            for before, after in sizes:
                at = where[(where >= before) & (where + after <= len(self._starts))]
                start, turn, end = (self._edges.take(at + step) for step in (-before, 0, after))
                yield self._likely(Runs(turn, end, start, turn).only(end <= self._limits.take(at - before)))

    def around_initials(self) -> Runs:
        at = np.flatnonzero((self._ends - self._starts)[1:-1] == 1) + 1
        at = at[self._ends.take(at + 1) <= self._limits.take(at - 1)]
        return self._likely(Runs(*(self._edges.take(at + step) for step in (-1, 0, 1, 2))))

    def inside(self) -> Iterator[Runs]:
        sizes = self._ends - self._starts
        is_long = (sizes >= _JOINED_LETTERS.start) & (sizes < _JOINED_LETTERS.stop)
        is_long &= ~self._letters.are_digits(self._starts)
        starts, sizes = self._starts[is_long], sizes[is_long]
        # Most long words repeat, so each is searched once and its finds are copied to all of its places.
        _, first, same = np.unique(self.hasher(Runs.straight(starts, starts + sizes)), True, True)
        places, counts = starts[same.argsort()], np.bincount(same)
        offsets = counts.cumsum() - counts
        for size in np.unique(sizes).tolist():
            words, cuts = np.flatnonzero(sizes[first] == size), _cuts(size)
            runs = Runs(*(np.add.outer(starts[first[words]], edge).ravel() for edge in cuts))
            hits = np.flatnonzero(self._roster.has_heads(self.hasher.heads(runs)))
            hits = hits[np.unique(self._roster.find(self.hasher(runs.only(hits)))[0])]
            word, cut = words[hits // len(cuts.start)], hits % len(cuts.start)
            hit, nth = _spread(counts[word])
            yield Runs(*(places[offsets[word[hit]] + nth] + edge[cut[hit]] for edge in cuts))

    def _likely(self, runs: Runs) -> Runs:
        return runs.only(self._roster.has_heads(self.hasher.heads(runs)))


def _cuts(size: int) -> Runs:
    """The runs within a word of this size: its ends, its long middles, and itself turned at each letter."""
    ends = [(0, cut) for cut in range(SHORTEST_INSIDE, size)]
    ends += [(size - length, size) for _, length in ends]
    middles = [(start, end) for start in range(1, size) for end in range(start + _SHORTEST_ENCLOSED, size)]
    turned = [(cut, size, 0, cut) for cut in range(2, size - 1)]
    return Runs(*np.array([(start, end, end, end) for start, end in ends + middles] + turned).T)


def _spread(counts: Positions) -> tuple[Positions, Positions]:
    """For counts 2, 1: the indexes 0, 0, 1 and the ordinals 0, 1, 0."""
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) - (counts.cumsum() - counts).take(which)
