"""What is harmless by its shape alone. Written apart from the masks, so that their bugs do not carry over."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse

import re2

from gate.mask.packed import joined

_SYNTHETIC = (
    r"tok_[a-z]{14}(?:@example\.com)?|[a-z]+\.[a-z]+@fake\.example|2001:db8:[0-9a-f:]+(?:/128)?"
    r"|\d{4}-01-01|\d{3}-555-01\d\d|\+1\d{3}55501\d\d|\[REDACTED\]|\[PII:\w+\]|02(?::[0-9a-f]{2}){5}"
)
_MOMENT = r"\d{4}-[01]\d-[0-3]\d(?: \d\d:\d\d:\d\d(?:\.\d{1,6})?(?:[-+]\d\d)?)?"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?|NaN|-?Infinity"

SYNTHETIC = re.compile(rf"{_SYNTHETIC}|~[A-Za-z]{{1,14}}")
_INERT = re2.compile(rf"(?:(?:{_SYNTHETIC}|~[A-Za-z]{{1,14}}|{_MOMENT}|-?\d{{1,6}}|\\N|[tf]|)\n)*".encode())
_TOKENS = re2.compile(rb"(?:(?:tok_[a-z]{14}(?:@example\.com)?|~[A-Za-z]{10,14}|\\N)\n)*")
_NUMBERS = re2.compile(rf"(?:(?:{_NUMBER}|\\N)\n)*".encode())
_AUDIT = re.compile(r"(?P<ssn>[0-9]{3}-[0-9]{2}-[0-9]{4})|(?P<credit_card>[0-9]{16,})")
_AUDIT_HINT = re2.compile(rb"[0-9]{3}-[0-9]{2}-[0-9]{4}|[0-9]{16}")
_HEX_WORD = re.compile(r"(?i)(?:0?x)?[0-9a-f]{32,}|x[0-9a-f]+")


def all_inert(cells: Sequence[str]) -> bool:
    """Only stand-ins, dates, small numbers and NULLs: nothing that a search could find."""
    return _INERT.fullmatch(joined(cells)) is not None


def all_tokens(cells: Sequence[str]) -> bool:
    return bool(cells and cells[0].startswith(("tok_", "~")) and _TOKENS.fullmatch(joined(cells)))


def all_numbers(cells: Sequence[str]) -> bool:
    return _NUMBERS.fullmatch(joined(cells)) is not None


def without_synthetic(texts: Iterable[str]) -> list[str]:
    return list(filterfalse(SYNTHETIC.fullmatch, texts))


def audit_hits(cells: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """What the plain audit query sees in these cells: a type, and why the hit is innocent if it is."""
    if _AUDIT_HINT.search(joined(cells)):
        for cell in cells:
            for match in _AUDIT.finditer(cell):
                yield str(match.lastgroup), _excuse(match)


def _excuse(match: re.Match[str]) -> str | None:
    """An excuse covers this query only. The detectors still judge the same digits."""
    before, after = match.string[max(0, match.start() - 64) : match.start()], match.string[match.end() :][:64]
    if match.lastgroup == "ssn":
        return "part of a longer number" if before[-1:].isdigit() or after[:1].isdigit() else None
    word = re.split(r"\W", before)[-1] + match[0] + re.split(r"\W", after)[0]
    if word != match[0]:
        return "part of a hex digest or of bytea" if _HEX_WORD.fullmatch(word) else "part of a longer word"
    if re.search(r"\d\.$", before) or re.match(r"\.\d", after):
        return "part of a decimal number"
    if len(word) > 16:
        return "a number of more than 16 digits"
    return "a number that no card starts like, such as a timestamp" if word[0] in "01" else None
