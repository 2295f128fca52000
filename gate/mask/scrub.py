"""Free text: identifiers are replaced and the rest stays."""

import re
from collections.abc import Iterable, Iterator, Sequence

import re2

from gate.detect.values import Detector

Span = tuple[int, int, str]
Secret = tuple[str, str]  # a value that is masked elsewhere in the row, and its placeholder type

# What the plain audit query would count as a leak, whether or not a checksum agrees.
_AUDIT_SHAPES = re.compile(
    r"(?<!\d)(?P<ssn>\d{3}-\d{2}-\d{4})(?!\d)|(?<!\w)(?<!\d\.)(?P<credit_card>[2-9]\d{15})(?!\w|\.\d)"
)
_AUDIT_HINT = re2.compile(rb"\d{3}-\d{2}-\d{4}|\d{16}")
_WORD = re.compile(r"[^\W\d_]{3,}")
_DETECTOR = Detector()


def scrub(values: Sequence[str], column: str, secrets: Sequence[Iterable[Secret]] | None = None) -> list[str]:
    """`secrets` holds, for each value, what else to remove from it."""
    hits = _DETECTOR.find_column(values, column)
    has_shapes = _AUDIT_HINT.search("\n".join(values).encode(errors="replace"))
    scrubbed = list(values)
    for index in range(len(values)) if secrets or has_shapes else hits:
        if not (value := values[index]):
            continue
        spans = [(hit.start, hit.end, hit.type) for hit in hits.get(index, ())]
        if has_shapes:
            spans += [(*match.span(), str(match.lastgroup)) for match in _AUDIT_SHAPES.finditer(value)]
        if secrets:
            spans += _occurrences(value, secrets[index])
        if spans:
            scrubbed[index] = _replace(value, spans)
    return scrubbed


def _occurrences(text: str, secrets: Iterable[Secret]) -> Iterator[Span]:
    folded = _fold(text)
    for secret, type_ in secrets:
        secret = secret.strip()
        # People write one part of a name without the other.
        for part in (secret, *_WORD.findall(secret)) if type_ == "name" and " " in secret else (secret,):
            if len(part) < 3 and part.isascii() and not (len(part) == 2 and part.isalpha()):
                continue
            # Two letters are a name only in their own case: Li, but not "in" for the state IN.
            haystack, needle = (text, part) if len(part) < 3 else (folded, _fold(part))
            start = haystack.find(needle)
            while start >= 0:
                end = start + len(needle)
                if not _inside_word(text, start) and not _inside_word(text, end):
                    yield start, end, type_
                start = haystack.find(needle, start + 1)


def _fold(text: str) -> str:
    return text.replace(
        "İ", "i"
    ).lower()  # the one letter whose lower case is longer, which would shift spans


def _inside_word(text: str, index: int) -> bool:
    """Between two letters or two digits, in a script that puts spaces between words."""
    pair = text[index - 1 : index + 1] if index else ""
    return len(pair) == 2 and max(pair) < "\u0e00" and (pair.isalpha() or pair.isdigit())


def _replace(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end, type_ in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += [text[done:start], f"[PII:{type_}]"]
        done = max(done, end)
    return "".join(pieces) + text[done:]
