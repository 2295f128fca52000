"""What is harmless by its shape alone. Written apart from the masks, so that their bugs do not carry over."""

import re
from collections.abc import Iterator, Sequence

import re2

from gate.mask.packed import joined

# The words of mask fake. A test holds them against what it makes.
_GIVEN = (
    "Adair|Alden|Amias|Anika|Arden|Ansel|Astrid|Basia|Bram|Briony|Calla|Caspian|Cleo|Corin|Dara|Delphine|"
    "Eamon|Elowen|Emeric|Esme|Evander|Fenna|Fintan|Galen|Greer|Hollis|Idris|Ilse|Imogen|Isolde|Joren|Junia|"
    "Keir|Kezia|Lachlan|Leda|Linnea|Lorcan|Maren|Mirela|Nerys|Niall|Odile|Orrin|Osric|Perrin|Petra|Quill|"
    "Rafe|Romy|Sable|Senan|Signe|Soren|Tamsin|Tavish|Thea|Torin|Ulla|Vesna|Wren|Xanthe|Yara|Zeno"
)
_PLACE = (
    "(?:Alder|Amber|Aspen|Barrow|Birch|Bracken|Briar|Cinder|Clover|Copper|Dapple|Elder|Ember|Fallow|Fennel|"
    "Gorse|Harrow|Hazel|Heron|Juniper|Kestrel|Lark|Linden|Marl|Nettle|Otter|Plover|Quarry|Rowan|Sorrel|"
    "Teasel|Yarrow)(?:beck|brook|combe|croft|dale|fell|garth|haven|holme|hurst|mere|moor|stead|thorpe|vale|wick)"
)
_ROAD = "Avenue|Close|Court|Drive|Lane|Road|Street|Way"
_FAKE_WORDS = (
    rf"{_GIVEN}|(?:(?:{_GIVEN}) )?{_PLACE}|\d{{1,4}} {_PLACE} (?:{_ROAD})|"
    + rf"(?:{_GIVEN})\.{_PLACE}(?:@fake\.example)?".lower()
)
_FAKE_PHONE = r"\d{3}-555-01\d\d|\+1\d{3}55501\d\d"
_TOKEN = r"tok_[a-z]{14}(?:@example\.com)?"
_SYNTHETIC = (
    rf"{_TOKEN}|~[A-Za-z]{{1,14}}|2001:db8:[0-9a-f:]+(?:/128)?|\d{{4}}-01-01|\[REDACTED\]|\[PII:\w+\]"
    r"|02(?::[0-9a-f]{2}){5}"
)
_MOMENT = r"\d{4}-[01]\d-[0-3]\d(?: \d\d:\d\d:\d\d(?:\.\d{1,6})?(?:[-+]\d\d)?)?"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?|NaN|-?Infinity"
_HARMLESS = rf"{_SYNTHETIC}|{_MOMENT}|-?\d{{1,6}}|\\N|[tf]|"


def _each_line(pattern: str) -> "re2._Regexp":
    return re2.compile(rf"(?:(?:{pattern})\n)*".encode())


SYNTHETIC = re.compile(rf"{_SYNTHETIC}|{_FAKE_PHONE}|[a-z]+\.[a-z]+@fake\.example")
_TOKEN_AT_ANY_DOMAIN = re.compile(r"tok_[a-z]{14}@[\w.-]+")
_MAY_BE_FAKE = re.compile(rf"^(?:{_GIVEN})$|{_PLACE}|^1?\d{{3}}55501\d\d$".lower())
_INERT = {False: _each_line(_HARMLESS), True: _each_line(f"{_FAKE_WORDS}|{_FAKE_PHONE}|{_HARMLESS}")}
_STAND_INS = _each_line(rf"{_TOKEN}|~[A-Za-z]{{10,14}}|{_FAKE_WORDS}|\[REDACTED\]|\\N|")
_NUMBERS = _each_line(rf"{_NUMBER}|\\N")
_WORD = re2.compile(rb"[A-Za-z]{2}|[^[:ascii:]]")
_AUDIT = re.compile(r"(?P<ssn>[0-9]{3}-[0-9]{2}-[0-9]{4})|(?P<credit_card>[0-9]{16,})")
_AUDIT_QUERY = re2.compile(rb"[0-9]{3}-[0-9]{2}-[0-9]{4}|[0-9]{16}")
_HEX_WORD = re.compile(r"(?i)(?:0?x)?[0-9a-f]{32,}|x[0-9a-f]+")


def is_synthetic(text: str) -> bool:
    text = text.replace("%40", "@")  # a stand-in is written as the URL wrote the real one
    return bool(SYNTHETIC.fullmatch(text) or _TOKEN_AT_ANY_DOMAIN.fullmatch(text))


def may_be_fake(letters: str) -> bool:
    """Whether mask fake could have made a value with these letters and digits."""
    return _MAY_BE_FAKE.search(letters) is not None


def all_inert(cells: Sequence[str], stand_ins: bool) -> bool:
    """Only tokens, dates, small numbers, NULLs and perhaps fakes: nothing that a search could find."""
    return _INERT[stand_ins].fullmatch(joined(cells)) is not None


def all_stand_ins(cells: Sequence[str]) -> bool:
    return _STAND_INS.fullmatch(joined(cells)) is not None


def all_wordless(texts: Sequence[str]) -> bool:
    return _WORD.search(joined(texts)) is None


def all_numbers(cells: Sequence[str]) -> bool:
    return _NUMBERS.fullmatch(joined(cells)) is not None


def hits_audit_query(body: bytes) -> bool:
    return _AUDIT_QUERY.search(body) is not None


def audit_hits(cells: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """What the plain audit query sees in these cells: a type, and why the hit is innocent if it is."""
    if hits_audit_query(joined(cells)):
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
