"""Which runs of a text's words are in the roster, in any of the orders that people write them."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from gate.mask.packed import Positions
from gate.mask.roster.hashes import HEAD, RunHasher, Runs
from gate.mask.roster.letters import Letters, Sign, spread
from gate.mask.roster.numbers import FEWEST_DIGITS, MOST_NATIONAL_DIGITS
from gate.mask.roster.store import Refs, Role, Roster

# How many words stand before and after the turn in `Lee Ann`, `Lee Mary Ann` and `Van Dyke Ann`.
_TURNS = ((1, 1), (1, 2), (2, 1))
# Longer ones are tried only where a comma or a house number marks the turn.
_MARKED_TURNS = ((2, 2), (3, 1), (3, 2), (4, 1))
# A word is searched inside if it could be two names, or an initial and a name, and is not just noise.
_JOINED_LETTERS = range(7, 49)
SHORTEST_INSIDE = 6  # letters, at one end of a word; shorter names turn up there by chance
SHORTEST_ENCLOSED = 10  # letters, with others on both sides


def search(roster: Roster, secret: bytes, letters: Letters) -> tuple[Runs, Refs]:
    """Each run that the roster holds, once for each of its records that could give the stand-in."""
    words = _Words(roster, RunHasher(secret, letters), letters)
    sorts = [words.in_order(), *words.turned(), words.around_middle_names(), words.inside()]
    runs = Runs.together([*sorts, *words.ends_of_numbers()])
    which, refs = words.look_up(runs)
    kept = _without_later_origins(roster, which, refs)
    return runs.only(which.take(kept)), refs.take(kept)


def _without_later_origins(roster: Roster, which: Positions, refs: Refs) -> Positions:
    """Fifty columns may hold one name. Their records would be judged alike, and the first would win."""
    distinct, places = np.unique(refs, return_inverse=True)
    records = [roster.record(ref) for ref in distinct.tolist()]
    sorts: dict[tuple[Role, bool, str], int] = {}
    numbers = [sorts.setdefault((role, origin is None, text), len(sorts)) for role, origin, text in records]
    alike = which * len(sorts) + np.array(numbers, np.intp).take(places)
    order = np.array([record.origin or 0 for record in records], np.intp).take(places).argsort(kind="stable")
    return order.take(np.unique(alike.take(order), return_index=True)[1])


class _Words:
    """Each of the methods that give runs gives those of one sort that are worth a look-up."""

    def __init__(self, roster: Roster, hasher: RunHasher, letters: Letters) -> None:
        self._roster, self._hasher, self._letters = roster, hasher, letters
        self._starts = letters.word_starts()
        self._edges = np.append(self._starts, len(letters.codes))
        self._ends = self._edges[1:]
        counts = np.diff(self._starts.searchsorted(letters.text_starts))
        self._limits = np.repeat(letters.text_starts[1:], counts)  # where each word's text ends

    def look_up(self, runs: Runs) -> tuple[Positions, Refs]:
        likely = np.flatnonzero(self._roster.has_heads(self._hasher.heads(runs)))
        which, refs = self._roster.find(self._hasher(runs.only(likely)))
        return likely.take(which), refs

    def in_order(self) -> Runs:
        starts, limits = self._starts, self._limits
        heads = Runs.straight(starts, np.minimum(starts + HEAD, limits))
        goes_on = self._roster.has_heads(self._hasher.heads(heads))
        reach = np.minimum(starts + np.where(goes_on, self._roster.longest, HEAD - 1), limits)
        word, further = spread(self._ends.searchsorted(reach, "right") - np.arange(len(starts)))
        return Runs.straight(starts.take(word), self._ends.take(word + further))

    def turned(self) -> Iterator[Runs]:
        turns = np.arange(1, len(self._starts))
        firsts, lasts = self._starts[1:], self._ends[:-1] - 1
        marked = turns[self._letters.are(Sign.DIGIT, firsts) | self._letters.precede_comma(lasts)]
        for where, sizes in ((turns, _TURNS), (marked, _MARKED_TURNS)):
            for before, after in sizes:
                at = where[(where >= before) & (where + after <= len(self._starts))]
                at = at[self._edges.take(at + after) <= self._limits.take(at - before)]
                start, turn, end = (self._edges.take(at + step) for step in (-before, 0, after))
                yield Runs(turn, end, start, turn)

    def around_middle_names(self) -> Runs:
        could_be = (self._ends - self._starts == 1) | self._letters.are(Sign.UPPER, self._starts)
        at = np.flatnonzero(could_be[1:-1]) + 1
        at = at[self._ends.take(at + 1) <= self._limits.take(at - 1)]
        return Runs(*(self._edges.take(at + step) for step in (-1, 0, 1, 2)))

    def ends_of_numbers(self) -> Iterator[Runs]:
        """A national number need not start a word: a 0 or a country's code may stand against it."""
        is_number = self._letters.are(Sign.DIGIT, self._starts)
        ends = self._ends[is_number]
        texts = self._letters.text_starts
        firsts = texts.take(texts.searchsorted(ends) - 1)
        for size in range(FEWEST_DIGITS, MOST_NATIONAL_DIGITS + 1):
            own = ends[ends - size > firsts]
            own = own[self._letters.are(Sign.DIGIT, own - size - 1)]
            yield Runs.straight(own - size, own)

    def inside(self) -> Runs:
        sizes = self._ends - self._starts
        is_long = (sizes >= _JOINED_LETTERS.start) & (sizes < _JOINED_LETTERS.stop)
        is_long &= ~self._letters.are(Sign.DIGIT, self._starts)
        starts, sizes = self._starts[is_long], sizes[is_long]
        # Most long words repeat, so each is searched once and its finds are copied to all of its places.
        _, first, same = np.unique(self._hasher(Runs.straight(starts, starts + sizes)), True, True)
        cuts, cuts_by_size = _all_cuts()
        word, nth = spread(np.diff(cuts_by_size).take(sizes[first]))
        cut = cuts_by_size.take(sizes[first]).take(word) + nth
        origins = starts[first].take(word)
        hits = np.unique(self.look_up(Runs(*(origins + edge.take(cut) for edge in cuts)))[0])
        word, cut = word[hits], cut[hits]
        places, counts = starts[same.argsort()], np.bincount(same)
        hit, nth = spread(counts[word])
        origins = places[(counts.cumsum() - counts)[word[hit]] + nth]
        return Runs(*(origins + edge[cut[hit]] for edge in cuts))


@cache
def _all_cuts() -> tuple[Runs, Positions]:
    """The cuts of words of every size, and where those of each size begin."""
    cuts = [_cuts(size) for size in range(_JOINED_LETTERS.stop)]
    flat = np.array([cut for own in cuts for cut in own])
    return Runs(*flat.T.copy()), np.cumsum([0, *map(len, cuts)])


def _cuts(size: int) -> list[tuple[int, int, int, int]]:
    """The runs within a word of this size: its ends, its long middles, and itself turned at each letter."""
    ends = [(0, cut) for cut in range(SHORTEST_INSIDE, size)]
    ends += [(size - length, size) for _, length in ends]
    middles = [(start, end) for start in range(1, size) for end in range(start + SHORTEST_ENCLOSED, size)]
    turned = [(cut, size, 0, cut) for cut in range(2, size - 1)]
    return [(start, end, end, end) for start, end in ends + middles] + turned
