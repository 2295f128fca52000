"""The check that looks for the source's own values."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from gate_bus.verify import lexicon, shapes
from gate_bus.verify.checks.subject import Subject
from gate_bus.verify.evidence import NOTHING, Evidence, Weight, may_be_a_town, may_be_an_identifier, weigh
from gate_bus.verify.hashes import Hashes
from gate_bus.verify.known import Known
from gate_bus.verify.plan import PLACES, SHARED
from gate_bus.verify.search import Sighting
from gate_bus.verify.spellings import Form
from gate_bus.verify.tally import ENOUGH, Tally

# No mask that makes real-looking values makes one of these that is real.
NEVER_BY_CHANCE = ("full name", "address", "password")
LEAKS_COMPARED = 20  # of one text, to tell which sightings are parts of them; more would only refine a count

Weighed = list[tuple[Sighting, Evidence]]


def look_up(subject: Subject, known: Known, tally: Tally) -> None:
    if texts := list(subject.texts.for_values):
        found = known.search(texts)
        tally.numbers_tried.update(
            {(subject.strand.place, size): n for size, n in found.numbers.items() if n}
        )
        _look_up_digests(subject, known, found.digests, tally)
        weighed = _weighed(subject, known, found.sightings)
        if subject.is_numeric:
            tally.suspect((subject.hit(e.type) for _, e in weighed if e.weight > Weight.DOUBT), len(texts))
        else:
            _count_leaks(subject, texts, weighed, tally)
            _count_doubts(subject, len(texts), weighed, tally)
    _look_up_lookalikes(subject, known, tally)


def _look_up_digests(
    subject: Subject, known: Known, digests: Iterable[tuple[str, Hashes]], tally: Tally
) -> None:
    for algorithm, hashes in digests:
        if algorithm not in known.parts:
            tally.wanted[algorithm] += 1
        elif real := known.which(Form.DIGEST, hashes):
            tally.found[subject.hit(f"{algorithm} of an email")] += len(real)


def _count_leaks(subject: Subject, texts: Sequence[str], weighed: Weighed, tally: Tally) -> None:
    for sighting, (weight, type_) in weighed:
        if weight == Weight.LEAK:
            tally.found[subject.hit(type_)] += 1
            if path := subject.texts.for_values[texts[sighting.text]]:
                tally.paths[subject.strand.place, path] += 1


def _count_doubts(subject: Subject, among: int, weighed: Weighed, tally: Tally) -> None:
    """What may be chance. Whether it is depends on how much of the column is like it."""
    is_shared = subject.named_kind in SHARED  # towns and firms are called after people
    may_be_a_copy = subject.strand.entity and among >= ENOUGH and not is_shared
    suspected = []
    for sighting, (weight, type_) in weighed:
        if weight in (Weight.DOUBT, Weight.NUMBER) and (type_ == "full name" or not is_shared):
            tally.doubts[subject.strand.place, type_] += 1
        if weight == Weight.NUMBER:
            tally.numbers_met[subject.hit(type_), len(sighting.letters)] += 1
        elif weight < Weight.LEAK and may_be_a_copy and sighting.whole and sighting.tag != Form.BLANKED:
            suspected.append(subject.hit(type_))
    tally.suspect(suspected, among)


def _look_up_lookalikes(subject: Subject, known: Known, tally: Tally) -> None:
    """A stand-in that looks real may be another row's real value, but most will not be."""
    texts = subject.texts.lookalikes
    if not texts:
        return
    suspected = []
    for _, (weight, type_) in _weighed(subject, known, known.search(texts).sightings):
        if weight == Weight.LEAK and type_ in NEVER_BY_CHANCE and subject.mask != "fpe":
            tally.found[subject.hit(type_)] += 1
        elif weight > Weight.DOUBT and not subject.is_compared_by_row:
            suspected.append(subject.hit(type_))
    tally.suspect(suspected, len(texts))


def _weighed(subject: Subject, known: Known, sightings: Iterable[Sighting]) -> Weighed:
    """For each value in each text, the weightiest of its readings. Parts of a leak do not count again."""
    best: dict[tuple[int, str], tuple[Sighting, Evidence]] = {}
    for sighting in sightings:
        if (evidence := _weigh_here(subject, known, sighting)).weight:
            value = sighting.text, sighting.letters
            if value not in best or evidence.weight > best[value][1].weight:
                best[value] = sighting, evidence
    leaks = defaultdict(list)
    for (text, letters), (_, evidence) in best.items():
        if evidence.weight == Weight.LEAK:
            leaks[text].append(letters)
    return [
        weighed
        for (text, letters), weighed in best.items()
        if not any(letters in leak and letters != leak for leak in leaks[text][:LEAKS_COMPARED])
    ]


def _weigh_here(subject: Subject, known: Known, sighting: Sighting) -> Evidence:
    evidence = weigh(sighting, subject.strand.prose)
    if not evidence.weight or _is_of_the_schema(subject, known, sighting):
        return NOTHING
    if subject.named_kind in PLACES and may_be_a_town(sighting):
        evidence = evidence._replace(weight=min(evidence.weight, Weight.DOUBT))
    if subject.mask == "keep" or not shapes.may_be_fake(sighting.letters):
        return evidence
    # Somebody is called what mask fake calls somebody else.
    is_unsure = evidence.weight == Weight.LEAK and not subject.is_hidden
    return evidence._replace(weight=Weight.DOUBT) if is_unsure else NOTHING


def _is_of_the_schema(subject: Subject, known: Known, sighting: Sighting) -> bool:
    """A column's name, a header that was imported as a row, or an account called after the application."""
    letters, own_names = sighting.letters, known.plan.own_names
    if may_be_an_identifier(sighting):
        return letters in own_names or not (subject.strand.entity or subject.strand.prose)
    if sighting.tag == Form.LOGIN and letters.isalpha() and len(sighting.pieces) == 1:
        is_known = letters in own_names or letters in known.plan.sql_words
        return is_known or sum(name.startswith(letters) for name in own_names) > 1
    return letters in own_names and not any(lexicon.is_given_name(piece.lower()) for piece in sighting.pieces)
