"""Street addresses in running text.

A street is found by its form: a number, some words and a word such as Avenue, in the order of one country or
another. It then grows over the flat, town, postcode and country that follow it.

The patterns see `escapes.unaccented` text, so `Straße` is spelt `Strase` here.
"""

import re
from collections.abc import Iterator
from functools import cache

from gate.detect import escapes, grammar, lexicon, search
from gate.detect.escapes import Span
from gate.detect.lexicon import Kind

_CONFIDENCE = 0.85
_MOST_LINES = 6  # of an address, below its street
_LONGEST_FLAT = 20  # characters

# Words that mean a street and little else. Those with other uses, such as Park, come from a word list.
_AFTER = (
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Dr|Terrace|Crescent|Hwy|Parkway|Pkwy|Ct|Pl|Sq|Cir"
    "|Turnpike|Tpke|Expressway|Freeway|Cres|Tce|Pde|Gdns|Esplanade"
)
_AFTER_IN_LOWER_CASE = "street|avenue|ave|road|boulevard|blvd|crescent|pkwy|parkway|hwy"
_AFTER_OR_GOODS = "Drive|Way|Close|Court|Place|Square|Circle|Highway|Quay|Parade"  # 3 Flash Drive
_NUMBERED_ROADS = r"Highway|Hwy|(?:State|County|US|U\.S\.) (?:Route|Road)"  # `Route 53` alone is a service
_BEFORE = (
    "[Rr]ue|Rua|Avenue|Avenida|Avda|Av|Boulevard|Calle|Carrer|Paseo|Plaza|Praca|Travessa|Alameda|Viale|Via"
    "|Piazza|Piazzetta|Corso|Strada|Vicolo|Largo|[Cc]hemin|Allee|Impasse|Quai|[Uu]l|[Uu]lica|Jalan|Jl|C/"
)
_ENDINGS = (
    r"stras?se|str\.|gasse|weg|platz|allee|damm|straat|laan|plein|gracht|vej|gade|veien|vegen|gata|gatan|vagen"
    "|katu|ntie|kuja|braut|vegur|strxti|utca|utja|ulica|cesta|tanav"
)
_ENDING_WORDS = "ut|vag|vei"  # too short to be told at the end of a word
_CUES = (
    r"(?i:address(?: is| was| to|:|\? it is)|(?:live[sd]?|living|reside[sd]?|located|staying) (?:at|on|in)"
    r"|(?:moved?|moving|ship|shipped|deliver|delivered|mail|mailed|sent|send)(?: it)? to"
    r"|(?:me|you|us) (?:up )?at):?\s{1,3}"
)

_NUMBER = r"\d+(?:[A-Za-z]|[-/]\d+)?"
_NUMBERS = rf"(?:{_NUMBER},? ){{1,2}}"
_LINK = r"(?:(?:d[aeiou]s?|del|dell[aeo]|de[gi]li|l[aeo]s?|of|am|der|den|van|nad|upon|sur) |[dl]')"
_WORD = r"(?:[A-Z][A-Za-z]*(?:['-][A-Za-z]+)*|\d+(?i:st|nd|rd|th))"
_WORDS = rf"(?:[A-Z][a-z]?\. )?{_LINK}*{_WORD}(?: {_LINK}*{_WORD}){{0,3}}"
_UNIT = r"(?:#?(?i:apt|apartment|suite|ste|flat|unit|bldg)\.? #?|#)(?:\d{1,6}[A-Za-z]?|[A-Z]\d*)\b"
_POSTCODE = r"(?:\d{4,6}(?:-\d{3,4})?|\d{3} \d\d|\d\d-\d{3}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d])\b"
_US_TOWN = rf"{_WORDS},? [A-Z]{{2}} \d{{5}}\b"

# Each form comes after its hint: a part of it that is quick to compile.
# fmt: off
_SURE_FORMS = (
    (rf"\w (?:{_AFTER}|{_AFTER.upper()}|st|rd)\b",
     rf"{_NUMBERS}{_WORDS} (?:{_AFTER}|{_AFTER.upper()}|st|rd)"),  # 418 Larkspur Ave
    (rf"\b(?:{_BEFORE})\.? (?:[A-Z]|[dl])",
     rf"(?:{_NUMBERS})?(?:{_BEFORE})\.? {_WORDS}(?: [a-z]+)?,? {_NUMBER}"  # Via Roma 131
     rf"|{_NUMBERS}(?:{_BEFORE})\.? {_WORDS}|(?:{_NUMBERS})?rue {_LINK}+[A-Za-z]+(?: {_NUMBER})?"),
    (rf"(?:[a-z](?:{_ENDINGS})|[ -](?i:{_ENDINGS}|{_ENDING_WORDS})) \d",
     rf"(?:{_NUMBERS})?(?:{_WORD} )?[A-Za-z]{{2,}}"
     rf"(?:{_ENDINGS}|[ -](?i:{_ENDINGS}|{_ENDING_WORDS})) {_NUMBER}"),  # Sludevej 13
    (r"\d\W+(?:[Aa]pt|Suite)\.? \d",
     rf"(?:{_NUMBERS})?(?:[a-z]+|{_WORDS}) {_NUMBER}[^\w\0]{{1,6}}(?:[Aa]pt|Suite)\.? \d+"),  # Aasa 43 Apt. 6
    (rf"(?:{_NUMBERED_ROADS}) \d",
     rf"{_NUMBERS}(?:{_WORD} )?(?:{_NUMBERED_ROADS}) {_NUMBER}"),  # 2802 US Highway 98
    (r"\w Broadway", rf"{_NUMBERS}(?:[NSEW]\.? |North |South |East |West )?Broadway"),
    (r" [A-Z][A-Z] \d{5}\b", rf"{_NUMBERS}{_WORDS}(?: {_NUMBER})?[,\n] ?{_US_TOWN}"),
    (r"(?i:box|postfach|postbus) \d", r"(?i:p\.? ?o\.? box|postfach|postbus) \d+"),
    (r"(?i:[adf]po a[aep]) \d",  # the US forces
     r"(?i:(?:(?:psc|unit) \d+,? box \d+|us(?:s|ns|nv|cgc) \w+)\s[adf]po a[aep]) \d{5}"),
    ("corner of [A-Z]",
     rf"(?:the )?corner of {_WORDS}(?: {_NUMBER})?(?: St\.)? and {_WORDS}(?: {_NUMBER})?"),
)
_LOWER_CASE = (rf"\w (?:{_AFTER_IN_LOWER_CASE})\b",
               rf"{_NUMBERS}(?:[A-Za-z\d]+ ){{1,3}}(?:{_AFTER_IN_LOWER_CASE})")
_UNNUMBERED = (r"\w (?:Street|Avenue|Road|Boulevard|St\.|street)",
               rf"(?:{_NUMBERS})?{_WORDS}(?: {_NUMBER})? (?:Street|Avenue|Road|Boulevard|St|street)")
_AFTER_CUE = (rf"{_CUES}(?:\d+\w?,? [A-Z\d]|(?:[A-Z]\S* )+\d)",
              rf"{_CUES}(?:(?:{_NUMBERS})?{_WORDS} {_NUMBER}|{_NUMBERS}{_WORDS})")
_NUMBERED_HINT = r"\d\w?,? (?:[A-Z]\w*\.? )*[A-Z][a-z]+ [A-Z][a-z]"
# fmt: on

_FLAT_BEFORE = r"\b(?:Apt|Apartment|Suite|Flat|Unit)\.? (?:(?:\d+\w?|[A-Z]\d*),? )?\Z"
_PIECE = rf"(?:{_UNIT}|{_POSTCODE}(?![-.:/]\d)|{_LINK}?(?!I\b){_WORD}\b(?![:']))"
_GAP = rf"(?:,? |\., |\. (?={_UNIT}|{_US_TOWN})|,(?=\d))"
_REST_OF_LINE = rf"(?:(?<=Apt)\. \d+)?(?:{_GAP}(?:{_PIECE}|(?<=, )[a-z]+ \d{{5}}\b)){{0,10}}"
_NEXT_LINE = r",?\r?\n(?:\r?\n)?[^\w\n\0]{0,8}"


def spans(text: str) -> list[Span]:
    """The addresses in `text`, a span for each line of one."""
    seen = escapes.unaccented(text)
    found: list[Span] = []
    for start, end in _streets(text, seen):
        if seen[start - 1 : start] not in (".", ":", "/", "$", "-") or not seen[start].isdigit():
            lines = re.compile(r"\w[^\r\n]*").finditer(seen, _with_flat(seen, start), _grown(text, seen, end))
            found += ((*line.span(), "address", _CONFIDENCE) for line in lines)
    return found


def _with_flat(seen: str, start: int) -> int:
    """Where the address starts whose street starts here: Flat 3, 27 Oak Road."""
    flat = re.compile(_FLAT_BEFORE).search(seen, max(0, start - _LONGEST_FLAT), start)
    return flat.start() if flat else start


def _streets(text: str, seen: str) -> Iterator[tuple[int, int]]:
    data = escapes.narrow(seen)
    hints = (*(hint for hint, _ in (*_SURE_FORMS, _LOWER_CASE, _UNNUMBERED, _AFTER_CUE)), _NUMBERED_HINT)
    hinted = search.occurring(hints, data)

    def places(hint: str, form: str) -> Iterator[tuple[int, int]]:
        return search.places(rf"\b(?:{form})\b", data) if hint in hinted else iter(())

    for hint, form in _SURE_FORMS:
        yield from places(hint, form)
    for start, end in places(*_LOWER_CASE):
        if grammar.FUNCTION_WORDS.isdisjoint(text[start:end].split()):  # not: 2 miles of road
            yield start, end
    for start, end in places(*_UNNUMBERED):
        *name, type = text[start:end].split()
        if (type != "St" or name[-1].isdigit()) and not all(map(_is_everyday, name)):  # not: Wall Street
            yield start, end
    for start, end in places(*_AFTER_CUE):
        cue = re.match(_CUES, seen[start:end])
        assert cue
        words = [word for word in text[start + cue.end() : end].split() if not word[0].isdigit()]
        if len(words) != 1 or not _is_everyday(words[0]):  # not: sent to Room 4
            yield start + cue.end(), end
    if _NUMBERED_HINT in hinted:
        yield from filter(lambda span: _is_numbered_street(text, *span), places(_NUMBERED_HINT, _numbered()))


@cache
def _numbered() -> str:
    """A number and capitalised words, up to a word that may mean a street, or up to a flat."""
    listed = "|".join(sorted(map(str.title, lexicon.street_types())))
    return (
        rf"{_NUMBERS}{_WORDS}(?: (?:{_AFTER_OR_GOODS}|{listed})s?|,? (?:Apt|Apartment|Flat|Suite)\.? #?\d+)"
    )


def _is_numbered_street(text: str, start: int, end: int) -> bool:
    """`9 Hernandez Coves` is one, and `2 TB Hard Drive` is not."""
    *name, last = (word for word in text[start:end].replace(",", "").split() if not word[0].isdigit())
    rest = re.match(r" ([A-Z][a-z]{2,})", text[end : end + 20])
    if rest and lexicon.is_common(rest[1]) and not re.match(_UNIT, text[end + 1 : end + 20]):
        return False  # a title that goes on
    if re.search(r"(?i)\b(?:[kmgt]b|\w*byte|inch|pack|piece)\b", text[start:end]):
        return False
    if last.startswith("Ap") or any(word.istitle() and lexicon.kind(word) is not Kind.WORD for word in name):
        return True
    ends_title = re.search(r"\b[A-Z]\w* \Z", text[max(0, start - 20) : start])
    return last in _AFTER_OR_GOODS.split("|") and not ends_title


def _is_everyday(word: str) -> bool:
    return word.isupper() or lexicon.is_common(word)


def _grown(text: str, seen: str, street_end: int) -> int:
    """Where the address ends whose street ends here."""
    rest, next_line, sure_sign = _growth()
    line = rest.match(seen, street_end)
    assert line
    end = line.end()
    for _ in range(_MOST_LINES):
        if not (line := next_line.match(seen, line.end())):
            break
        # Any short line of capitals could be a town, so it counts only above a surer sign.
        if sure_sign.search(line[1]) or lexicon.is_place(text[line.start(1) : line.end()]):
            end = line.end()
    return end


@cache
def _growth() -> tuple[re.Pattern[str], ...]:
    next_line = rf"{_NEXT_LINE}((?:{_PIECE}|[a-z]+(?=\n)){_REST_OF_LINE})(?=[.,]?(?:\s|\0|\Z))"
    return tuple(
        re.compile(regex, re.ASCII) for regex in (_REST_OF_LINE, next_line, rf"{_UNIT}|\b{_POSTCODE}")
    )
