"""The checks that go by shape: the plain query, and the detectors."""

from collections import Counter

from gate.detect.values import Detector
from gate_bus.verify import shapes
from gate_bus.verify.checks.subject import Subject
from gate_bus.verify.tally import Tally

_DETECTOR = Detector()


def explain_plain_query(subject: Subject, tally: Tally) -> int:
    """Each of its hits becomes an excuse or a finding. Returns how many there were."""
    hits = Counter(shapes.audit_hits(subject.strand.cells))
    for (type_, by_shape), count in hits.items():
        excuse = _excuse(subject, by_shape)
        leaks = 0 if excuse else min(count, _unexplained(subject, type_, count))
        if leaks:
            tally.found[subject.hit(type_, "audit query")] += leaks
        if leaks < count:
            tally.excuses[subject.strand.place, excuse or "what the policy makes or spares"] += count - leaks
    return hits.total()


def _excuse(subject: Subject, by_shape: str | None) -> str | None:
    if subject.exemption:
        return subject.exemption
    if subject.has_lookalikes:
        return f"the output of mask {subject.mask}"
    return by_shape or ("a value of a numeric column" if subject.holds_numbers else None)


def _unexplained(subject: Subject, type_: str, count: int) -> int:
    """How many of `count` hits are left without the stand-ins in documents, and the rows that stay."""
    if not subject.known or subject.strand.family == "bytea":  # whose texts are not what the query saw
        return count
    return sum(hit == (type_, None) for hit in shapes.audit_hits(subject.texts.for_patterns))


def detect(subject: Subject, tally: Tally) -> None:
    types = _detected(subject)
    known = subject.known
    if known and known.plan.has_lookalike_emails and subject.mask not in (None, "keep") and "email" in types:
        tally.doubts[subject.strand.place, "email"] += types.count("email")
        types = [type_ for type_ in types if type_ != "email"]  # a real one is still found as a source value
    hits = [subject.hit(type_, "detector") for type_ in types]
    if subject.holds_numbers:
        tally.suspect(hits, len(subject.strand.cells))
    else:
        tally.found.update(hits)


def _detected(subject: Subject) -> list[str]:
    """The type of each match that is no stand-in, and no value of a row that stays."""
    strand, texts = subject.strand, subject.texts.for_patterns
    # A masked column's name would make any stand-in in it look personal.
    heeds_name = strand.prose or (strand.entity and not subject.is_hidden)
    matches = _DETECTOR.find_column(texts, strand.name.rpartition(".")[2] if heeds_name else "")
    found = [(m.type, texts[index][m.start : m.end]) for index, each in matches.items() for m in each]
    found = [(type_, text) for type_, text in found if not shapes.is_synthetic(text)]
    staying = subject.known.staying_values([text for _, text in found]) if subject.known and found else ()
    return [type_ for index, (type_, _) in enumerate(found) if index not in staying]
