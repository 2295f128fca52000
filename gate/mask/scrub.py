"""Free text: what the engine finds in it is replaced, and the rest stays."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import re2

from gate.config.model import Pii
from gate.detect.names import is_role
from gate.find.engine import Engine, Found
from gate.find.fields import Field
from gate.find.finding import Finder, Finding, grouped, merged
from gate.find.known import Known, certain_terms, shares_a_word
from gate.redact.placeholders import Placeholders
from gate.redact.writer import Writer

Secret = tuple[str, str]  # a value that is masked elsewhere in the row, and its placeholder type

# What the plain audit query would count as a leak, whether or not a checksum agrees.
_AUDIT_SHAPES = re.compile(
    r"(?<!\d)(?P<ssn>\d{3}-\d{2}-\d{4})(?!\d)|(?<!\w)(?<!\d\.)(?P<credit_card>[2-9]\d{15})(?!\w|\.\d)"
)
_AUDIT_HINT = re2.compile(rb"\d{3}-\d{2}-\d{4}|\d{16}")
_DIVISIBLE = ("name", "address")  # findings of which a finder's own may take a part

WRITER = Writer(lambda type, _: f"[PII:{type}]", is_by_value=True)


@cache
def engine(names_in_text: bool = True) -> Engine:
    """It remembers no value, so that a row is masked the same on whichever page it comes."""
    return Engine(Pii(names_in_text=names_in_text), Placeholders(Pii()))


def scrub(
    values: Sequence[str],
    column: str,
    secrets: Sequence[Iterable[Secret]] | None = None,
    finder: Finder | None = None,
    names_in_text: bool = True,
) -> list[str]:
    """`secrets` holds, for each value, what else to remove from it."""
    scrubbed = list(values)
    field = Field(column, subject=column, is_role=is_role(column))
    for index, findings in find(values, field, secrets, finder, names_in_text).items():
        scrubbed[index] = WRITER.replaced(values[index], grouped(findings))
    return scrubbed


def find(
    values: Sequence[str],
    field: Field,
    secrets: Sequence[Iterable[Secret]] | None,
    finder: Finder | None,
    names_in_text: bool,
) -> Found:
    """The findings in each value that has any, in order and apart."""
    found = engine(names_in_text).find_in_cells(field, values)
    has_shapes = _AUDIT_HINT.search("\n".join(values).encode(errors="replace"))
    for index in range(len(values)) if secrets or has_shapes else list(found):
        if value := values[index]:
            more = _repeats(value, found.get(index, ()), list(secrets[index]) if secrets else [])
            for shape in _AUDIT_SHAPES.finditer(value) if has_shapes else ():
                more.append(Finding(*shape.span(), str(shape.lastgroup), "by its shape"))
            if more:
                found.setdefault(index, []).extend(more)
    for index, findings in finder(values).items() if finder else ():
        if own := merged(findings):
            rest = (part for one in found.get(index, ()) for part in _around(one, own, values[index]))
            found[index] = [*own, *rest]
    return {index: merged(findings) for index, findings in found.items() if findings}


def _repeats(text: str, findings: Sequence[Finding], secrets: Sequence[Secret]) -> list[Finding]:
    """The row's masked values, and the text's own findings where they come again."""
    known, repeats = Known(), []
    if findings:
        known.add_findings(grouped(findings))
        repeats = known.find([text]).get(0, [])
    if secrets and shares_a_word(text, [value for value, _ in secrets]):
        for value, type in secrets:
            known.learn(certain_terms(type, value))
        repeats = known.phrases(text) + repeats
    return repeats


def _around(finding: Finding, own: Sequence[Finding], text: str) -> Iterator[Finding]:
    """What is left of a name or an address beside the findings that bring their own replacement."""
    inside = [one for one in own if one.start < finding.end and finding.start < one.end]
    if not inside or finding.type not in _DIVISIBLE:
        yield finding
        return
    starts, ends = (
        [finding.start, *(one.end for one in inside)],
        [*(one.start for one in inside), finding.end],
    )
    for start, end in zip(starts, ends, strict=True):
        if words := re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL).search(text, start, max(start, end)):
            yield finding._replace(start=words.start(), end=words.end())
