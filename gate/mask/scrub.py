"""Free text: identifiers are replaced and the rest stays."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from unicodedata import normalize

import re2

from gate.detect.names import classify, is_full_name, is_role
from gate.detect.values import Detector
from gate.find.finding import Finder, Finding

Span = tuple[int, int, str]
Secret = tuple[str, str]  # a value that is masked elsewhere in the row, and its placeholder type

# What the plain audit query would count as a leak, whether or not a checksum agrees.
_AUDIT_SHAPES = re.compile(
    r"(?<!\d)(?P<ssn>\d{3}-\d{2}-\d{4})(?!\d)|(?<!\w)(?<!\d\.)(?P<credit_card>[2-9]\d{15})(?!\w|\.\d)"
)
_AUDIT_HINT = re2.compile(rb"\d{3}-\d{2}-\d{4}|\d{16}")
_WORD = re.compile(r"[^\W_]+")
_GAP = re.compile(r"[\W_]{1,8}")
_LABEL = re.compile(r"""(?<![\w/-])([A-Za-z][\w-]{1,40})\\*["']?(?:;s:\d+:| ?(?:=>|[:=])[ \t]*|>)""")
_LABELLED = re.compile(r"""\\*"([^"\n]*[^"\n\\])|'((?:[^'\n]|'(?=\w))+)|([^\s"'\\<&;{\[][^\r\n<&;]*)""")
_NOTHING = ("null", "none", "nil", "true", "false")
_DETECTOR = Detector()


def scrub(
    values: Sequence[str],
    column: str,
    secrets: Sequence[Iterable[Secret]] | None = None,
    finder: Finder | None = None,
) -> list[str]:
    """`secrets` holds, for each value, what else to remove from it."""
    hits = _DETECTOR.find_column(values, column)
    joined = "\n".join(values)
    has_shapes = _AUDIT_HINT.search(joined.encode(errors="replace"))
    has_labels = any(sign in joined for sign in ":=>")
    has_names = is_role(column)
    scrubbed = list(values)
    extra = finder(values) if finder else {}
    for index in range(len(values)) if secrets or extra or has_shapes or has_labels or has_names else hits:
        if not (value := values[index]):
            continue
        spans = [(hit.start, hit.end, hit.type) for hit in hits.get(index, ())]
        if has_shapes:
            spans += [(*match.span(), str(match.lastgroup)) for match in _AUDIT_SHAPES.finditer(value)]
        if has_names and is_full_name(value):
            spans.append((0, len(value), "name"))
        if has_labels:
            spans += _labelled(value)
        if secrets:
            spans += _occurrences(value, secrets[index])
        if found := [*extra.get(index, ()), *(Finding(*span, "") for span in spans)]:
            scrubbed[index] = _replace(value, found)
    return scrubbed


def _labelled(text: str) -> Iterator[Span]:
    """What follows a personal key in YAML, XML, a query string, a repr or broken JSON."""
    for label in _LABEL.finditer(text):
        if (category := classify(label[1])) and (value := _LABELLED.match(text, label.end())):
            start, end = value.span(value.lastindex or 0)
            if not text.startswith("[PII:", start) and text[start:end].lower() not in _NOTHING:
                yield start, end, category.type


def _occurrences(text: str, secrets: Iterable[Secret]) -> Iterator[Span]:
    """Each secret, whatever its letter case, accents and punctuation."""
    folded = _fold(text)
    for secret, type_ in secrets:
        for words in _phrases(secret, type_):
            # Two letters are a name only in their own case: Li, but not "in" for the state IN.
            exact = len(words) == 1 and len(words[0]) < 3
            start = folded.find(words[0])
            while start >= 0:
                matched, end = _follow(folded, start, words)
                # People shorten an address from its end.
                enough = matched >= min(len(words), 3 if type_ == "address" else 8)
                if enough and not _inside_word(text, start) and (not exact or text[start:end] in secret):
                    yield start, end, type_
                start = folded.find(words[0], start + 1)


@lru_cache(maxsize=1024)
def _phrases(secret: str, type_: str) -> list[list[str]]:
    words = _WORD.findall(_fold(secret[:1000]))
    whole = "".join(words)
    if len(whole) < 3 and whole.isascii() and not (len(whole) == 2 and whole.isalpha()):
        return []
    # People write one part of a name without the other.
    parts = [word for word in words if len(word) > 2 or not word.isascii()] if type_ == "name" else []
    return [words, *([part] for part in parts if words[1:])]


def _follow(text: str, end: int, words: Sequence[str]) -> tuple[int, int]:
    """How many of the words stand in a row from here, and where the last one ends."""
    for matched, word in enumerate(words):
        gap = _GAP.match(text, end)
        start = gap.end() if gap and matched else end
        if not text.startswith(word, start) or _inside_word(text, start + len(word)):
            return matched, end
        end = start + len(word)
    return len(words), end


def _fold(text: str) -> str:
    """Lower case without accents. It has the same length, so spans carry over."""
    return text.lower() if text.isascii() else text.translate({ord(sign): _plain(sign) for sign in set(text)})


@lru_cache(maxsize=8192)
def _plain(sign: str) -> str:
    return (normalize("NFD", sign) if sign < "\u0e00" else sign).lower()[0]


def _inside_word(text: str, index: int) -> bool:
    """Between two letters or two digits, in a script that puts spaces between words."""
    pair = text[index - 1 : index + 1] if index else ""
    return len(pair) == 2 and max(pair) < "\u0e00" and (pair.isalpha() or pair.isdigit())


def _replace(text: str, found: list[Finding]) -> str:
    pieces, done = [], 0
    for start, end, type_, _, own in sorted(found, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += [text[done:start], f"[PII:{type_}]" if own is None else own]
        done = max(done, end)
    return "".join(pieces) + text[done:]
