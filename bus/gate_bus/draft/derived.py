"""Personal columns that the application makes from others in their row, and expects to agree with them."""

from collections.abc import Iterator, Mapping, Sequence

from gate_bus.draft.evidence import words

Samples = Mapping[str, Sequence[str | None]]

NEARLY_ALL = 0.9  # of the rows; some are out of date
_FOLDED = frozenset(("lower", "lowercase", "upper", "normalized", "normalised", "canonical"))


def templates(samples: Samples, kinds: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """By column, a template that makes it, and its kind. `kinds` are those of the personal text columns."""
    found: dict[str, tuple[str, str]] = {}
    for name, cells in samples.items():
        filled = [row for row, cell in enumerate(cells) if cell]
        for template, kind, made in _recipes(name, samples, kinds) if filled else ():
            if sum(made[row] == cells[row] for row in filled) >= NEARLY_ALL * len(filled):
                found.setdefault(name, (template, kind))
    return found


def _recipes(name: str, samples: Samples, kinds: Mapping[str, str]) -> Iterator[tuple[str, str, list[str]]]:
    """A template, the kind of its result, and what it makes of the sample."""
    others = {
        other: [cell or "" for cell in samples[other]]
        for other in kinds
        if other != name and other.isidentifier() and _FOLDED.isdisjoint(words(other))
    }
    if not _FOLDED.isdisjoint(words(name)):
        for other, cells in others.items():
            yield f"{{{other}|lower}}", kinds[other], list(map(str.lower, cells))
            yield f"{{{other}|upper}}", kinds[other], list(map(str.upper, cells))
    for first in (other for other in others if kinds[other] == "first_name"):
        for last in (other for other in others if kinds[other] == "last_name"):
            pairs = zip(others[first], others[last], strict=True)
            yield f"{{{first}}} {{{last}}}", "full_name", list(map(" ".join, pairs))
