"""Shapes too common to count on their own, such as nine bare digits, and the words that make them count."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gate.detect import checks, names
from gate.detect.checks import Check, leading, number_of
from gate.detect.rules import END, EXTENSION, PLACEHOLDER, START, Rule


class Label(NamedTuple):
    type: str
    shape: str
    check: Check | None
    words: str  # a regex, in which a space also stands for an underscore, a dash or nothing
    loose_words: str = ""  # these have other meanings too, so only `_LINKS` may follow them
    columns: tuple[str, ...] = ()  # telling column names, beside those that `classify` gives this type


_DIGITS = r"(?:\+ ?)?\(?\d(?:(?:[ ./-]|\)[ ./-]?| ?\()?\d){5,22}"
_CODE = r"(?:[A-Z]{1,2} )?[A-Za-z]{0,6}-?\d[A-Za-z\d]*(?:[ ./+-]\d[A-Za-z\d]*){0,6}(?:-[A-Za-z])?"
_DATE = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|(?:\d\d?(?:st|nd|rd|th)?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?),?[ -]\d{4}"
)

# fmt: off
LABELS = (
    Label("phone", _DIGITS + EXTENSION, number_of(7, 15),
          "(?:tele|cell )?phone|tel|telefon[eo]?|fax|whatsapp|msisdn",
          "call(?:ed)?|text me|sms|dial|ring|reach(?:ed)?|contact|cell|mobile|mob|ph"
          "|(?:my|his|her|their|your) (?:[a-z]+ )?number",
          ("contact", "cell", "sms", "caller", "callee")),
    Label("ssn", _DIGITS, number_of(9, 9), "ssn|social security|itin", "ss|social", ("social",)),
    Label("credit_card", _DIGITS, leading(checks.card), "(?:credit|debit) card|mastercard|maestro|amex",
          "card|cc|pan|visa", ("card", "cc")),
    Label("cvv", r"\d{3,4}", None, "cv[vc]2?"),
    Label("bank_account", _CODE, number_of(6, 32),
          "bank account|(?:account|routing) (?:number|no)|sort code|bsb|iban", "acct|routing|aba"),
    Label("tax_id", _CODE, number_of(7, 14),
          "tax (?:id|file|number)|taxpayer|tfn|ird|abn|cpf|steuer (?:id|nummer)|codice fiscale|nif",
          "tin|ein|utr"),
    Label("health", _CODE, number_of(4, 14), "nhs|nhi|medicare|medicaid|health (?:card|insurance)"),
    Label("medical", _CODE, number_of(4, 14), "mrn|medical record"),
    Label("passport", _CODE, number_of(4, 10), "passport|passeport|pasaporte|reisepass"),
    Label("license", _CODE, number_of(5, 16), "driv(?:er'?s?|ing) licen[cs]e"),
    Label("national_id", _CODE, number_of(4, 18),
          "national (?:id|identity|insurance)|social insurance|identity (?:card|code|number)|id card"
          "|aadhaa?r|personalausweis|personnummer|pesel|bsn|nric|dni|hetu|nino|ppsn",
          "sin|nin|nie|nir|cpr|pps"),
    Label("dob", _DATE, None, "dob|date of birth|birth (?:date|day)", "born"),
)
# fmt: on

_LINKS = (
    "(?i:number|num|no|nr)?(?i:[ _.:-]{1,2}(?:number|num|no|nr|is|was|me|us|him|her|them|back|at|on|to)){0,3}"
)
_BREAK = r"(?:[^A-Za-z\d\x00]|[Nn][UuOoRr])"  # what can come first after a label
_PUNCTUATION = r"(?:\*\*)?(?:[ \t:=#\"'`.>\]_-]{1,8}\(?|:\*\* |:\s+| +\| +)"
_WORD_START = r"(?:[^0-9A-Za-z:]|[^I]:|[^I]I:)"  # but not after "PII:"


def rules() -> Iterator[Rule]:
    """For each label, the rules for "SSN is 219099999" and for "219099999 (SSN)"."""
    for type, shape, check, sure, loose, _ in LABELS:
        words = _spelt(f"{sure}|{loose}" if loose else sure)
        phrase = rf"(?:{words}|{_spelt(sure)}(?: [A-Za-z']{{1,12}}){{1,3}}){_LINKS}"
        glued = f"|{_spelt(sure)}" if shape.startswith(_DIGITS) else ""
        before = rf"{PLACEHOLDER}|{_WORD_START}(?:{phrase}{_PUNCTUATION}{glued})({shape}){END}"
        hint = rf"{_WORD_START}(?:{words}{_BREAK}[^\d\x00]*{glued})\d"
        yield Rule(type, 0.88, before, check, hint)
        after = rf" (?:\(|is (?:my|his|her|their|the) ){_spelt(sure)}[^A-Za-z]"
        yield Rule(type, 0.88, f"{START}({shape}){after}", check, after)


@lru_cache(maxsize=4096)
def told_by(column: str) -> tuple[Rule, ...]:
    """Rules for the bare shapes, in a column whose name says what they are."""
    category = names.classify(column)
    return tuple(
        # Not the digits that a partial mask leaves.
        Rule(label.type, 0.7, rf"\*[ -]?\w+\W|{START}({label.shape})(?:\.0)?{END}", label.check)
        for label in LABELS
        if label.check and (column.lower() in label.columns or (category and category.type == label.type))
    )


def _spelt(words: str) -> str:
    return f"(?i:{words.replace(' ', '[ _-]?')})"
