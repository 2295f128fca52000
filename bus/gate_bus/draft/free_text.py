"""Text that is neither one personal value nor structure, and how far `scrub` can be trusted with it."""

import base64
import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from gate.detect import lexicon
from gate.detect.names import about_people, classify, is_heading, is_role
from gate.detect.people import is_persons_name
from gate_bus.draft.evidence import Content, Doubt, Field, Guess, Risk, snake, spoken, words
from gate_bus.draft.people import People
from gate_bus.draft.personal import is_street

FILE_NAME = re.compile(r"[^\n]{1,300}\.(?!(?:com|org|net|io)$)[A-Za-z][A-Za-z0-9]{1,4}")

_HISTORY = re.compile(r"audit|histor|log|version|revision|change|event|trail|journal|track")
_PAST_VALUE = re.compile(
    r"((old|new|before|after|previous|prev|from|to)_?(value|val|data|text|string|row|record)s?(_[a-z]+)?"
    r"|(value|data)_(old|new|before|after)|old|new|before|after|value|row|row_data|record|object|diff|query"
    r"|(object_|audited_)?changes)"
)
_NAMES_A_FIELD = re.compile(r"(key|name|field|attribute|column|type|label|question|var|setting|property)$")
_HOLDS_A_FIELD = re.compile(r"(^|_)(val|value|data|content|answer|old|new)s?(_|$)|(old|new|meta)val")
_TRANSLATIONS = re.compile(r"translation|i_18_n|locali[sz]|language|phrase")
_FIELD_ID = re.compile(r"(field|question|attribute|concept)_id$")
_LONGEST_LABEL = 64
# YAML, PHP or XML, in which scrub reads the labels.
_SERIALISED = re.compile(r"(?s)---.*|a:\d+:\{.*|<\?xml.*")
_POSITIONAL = re.compile(r"(?s)(MSH\||ISA\*|UN[AB][:+]).*")  # HL7, X12 and EDIFACT
_ENCODED = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/_.:=\n-]{120,}")
_BASE64 = re.compile(r"([A-Za-z0-9+/]{4}){4,}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_STRANGERS = 0.1  # of the files; fewer pairs of words may pass for names by chance
_MEANT_TO_BE_SEEN = re.compile(r"public|cert|signature|checksum|digest|hash|path|url|class")
_WRITTEN = re.compile(
    r"(^|_)(note|comment|message|remark|memo|bio|about|feedback|reason|reply|instruction)s?$"
)
_PROSE = re.compile(r"(?s)(\S+\s+){4}.*")


def text(field: Field, neighbours: Mapping[str, Field], people: People) -> Guess:
    """`neighbours` are the table's columns."""
    name = snake(field.name)
    is_past = bool(_HISTORY.search(snake(field.parent)) and _PAST_VALUE.fullmatch(name))
    if label := _label(field, neighbours, is_past):
        return Guess(Content.LABELLED, f"each value is masked by what {label} calls it", label=label)
    if is_past and field.share(_SERIALISED) <= 0.5:
        reason = f"{field.label} can hold any column's past value, and nothing says which"
        return Guess(Content.MIXED, reason, Doubt(Risk.OVERMASKED, 1) if field.values else None)
    if field.share(_POSITIONAL) > 0.5:
        reason = f"{field.label} holds messages whose fields have no names, so 'scrub' cannot read them"
        return Guess(Content.MIXED, reason, Doubt(Risk.OVERMASKED, 1))
    if _is_encoded(field) and not _MEANT_TO_BE_SEEN.search(name):
        reason = (
            f"{field.label} is encoded, so no mask can look inside. If it holds nobody's data, use 'keep'"
        )
        return Guess(Content.OPAQUE, reason, Doubt(Risk.OVERMASKED, 1))
    if _is_named_after_strangers(field, people):
        return Guess("file_name", "some of these files are named after people whom no other column holds")
    if kind := people.missed_in(field) or _missed_street(field):
        reason = f"some values of {field.label} hold a {spoken(kind)} that 'scrub' would leave"
        if field.share(FILE_NAME) > 0.5:
            return Guess("file_name", reason)
        return Guess(Content.MIXED, f"{reason}, so all are replaced", Doubt(Risk.OVERMASKED, 1))
    if _is_labelled_by_an_id(field):
        reason = f"only an id says what each value of {field.label} is, so a bare surname or date would stay"
        return Guess(Content.TEXT, f"{reason}. If there are any, use 'redact'", Doubt(Risk.UNMASKED))
    return scrubbed(field, people)


def scrubbed(field: Field, people: People, content: Content = Content.TEXT) -> Guess:
    named = {value for value in field.distinct if people.named_in(value)}
    holders, total = len(named | field.found.keys()), len(field.distinct)
    if holders:
        types = Counter(match.type for matches in field.found.values() for match in matches)
        held = ", ".join(spoken(type_) for type_, _ in types.most_common(3)) or "name"
        reason = f"{holders} of {total} sampled values of {field.label} hold personal data ({held})"
        # A slug or a file name has no room for more than the name that is replaced.
        if not field.share(_PROSE):
            return Guess(content, f"{reason}, which is replaced")
        return Guess(content, f"{reason}; what else they tell stays", Doubt(Risk.PEOPLE, holders / total))
    is_written = field.share(_PROSE) > 0.5 or (content is Content.TEXT and _WRITTEN.search(snake(field.name)))
    if field.values and is_written and _is_about_people(tuple(field.siblings)):
        reason = f"people write in {field.label}, though its sample names nobody"
        return Guess(content, reason, Doubt(Risk.UNSEEN, field.share(_PROSE)))
    return Guess(content, "")


@lru_cache(maxsize=1)  # each column of a wide table asks
def _is_about_people(columns: tuple[str, ...]) -> bool:
    return about_people(columns) or any(is_role(snake(name).removesuffix("_id")) for name in columns)


def _label(field: Field, neighbours: Mapping[str, Field], is_past: bool) -> str | None:
    """In a key and value table, or an audit table, the column that says what this one holds in each row."""
    if not _HOLDS_A_FIELD.search(snake(field.name)) or _holds_captions(field):
        return None
    keys = [
        other
        for other in sorted(neighbours.values(), key=lambda other: other.name != "key")
        if other is not field
        and other.column.family in ("text", "enum")
        and _NAMES_A_FIELD.search(snake(other.name))
    ]
    for other in keys:
        if other.name == "key" or any(classify(key) for key in other.distinct if len(key) < _LONGEST_LABEL):
            return other.name
    # The personal keys may be rare, or yet to come.
    plain = (other.name for other in keys if not {"type", "question", "label"} & set(words(other.name)))
    return next(plain, None) if is_past or words(field.name)[-1] == "value" else None


def _is_labelled_by_an_id(field: Field) -> bool:
    if not field.values or not _HOLDS_A_FIELD.search(snake(field.name)) or "product" in field.parent.lower():
        return False
    return any(_FIELD_ID.search(snake(name)) for name in field.siblings)


def _holds_captions(field: Field) -> bool:
    """In a table of translations, the value under `form.password` is `Password`."""
    captions = sum(len(value) < _LONGEST_LABEL and is_heading(value) for value in field.distinct)
    return captions > 1 and bool(_TRANSLATIONS.search(snake(field.parent)))


def _is_encoded(field: Field) -> bool:
    short = (base64.b64decode(value) for value in field.distinct if _BASE64.fullmatch(value))
    readable = sum(text.isascii() and bool(re.search(rb'[ @"]', text)) for text in short)
    return field.share(_ENCODED) > 0.5 or readable * 2 > len(field.distinct)


def _missed_street(field: Field) -> str | None:
    """Where whole values are streets, the detector does not know them all."""
    found = [value in field.found for value in field.distinct if is_street(value)]
    return "street" if sum(found) > 1 and not all(found) else None


def _is_named_after_strangers(field: Field, people: People) -> bool:
    """`scrub` finds in a file's name only the people that the source holds."""
    if field.share(FILE_NAME) <= 0.5:
        return False
    strangers = sum(_has_a_name(value) for value in field.distinct if not people.named_in(value))
    return strangers > _STRANGERS * len(field.distinct)


def _has_a_name(path: str) -> bool:
    given = (lexicon.Kind.GIVEN, lexicon.Kind.GIVEN_OR_WORD)
    parts = words(path)
    pairs = (pair for pair in (*pairwise(parts), *pairwise(parts[::-1])) if lexicon.kind(pair[0]) in given)
    return any(is_persons_name(" ".join(pair).title()) for pair in pairs)
