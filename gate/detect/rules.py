r"""What personal data looks like inside a value.

A regex is re2's, runs over `escapes.narrow` text, and captures the identifier as group 1. It has no
lookaround, so it consumes the characters on both sides. An alternative without the group passes over a
look-alike. Cells are joined by \x00, which may be a boundary and nothing more.
"""

from typing import NamedTuple

from gate.detect import checks
from gate.detect.checks import Check, leading, number_of, stdnum, whole


class Rule(NamedTuple):
    type: str
    confidence: float
    regex: str
    check: Check | None = None
    hint: str = ""  # a smaller regex that matches wherever `regex` does, and stands for it in the first pass


class Label(NamedTuple):
    """A shape too common to count, unless one of `words` is next to it or names the column."""

    type: str
    words: str
    shape: str
    check: Check | None = None
    loose_words: str = ""  # these have other meanings, so only a few set words may follow them


_EDGE = r"[^0-9A-Za-z]"
# A number does not start or end inside a decimal, a date or a longer dashed code.
_START = r"(?:[^0-9A-Za-z.-]|[^0-9][.-])"
_END = r"(?:[^0-9A-Za-z.-]|[.-][^0-9])"


def number(shape: str) -> str:
    return f"{_START}({shape}){_END}"


def _word(shape: str) -> str:
    return f"{_EDGE}({shape}){_EDGE}"


def _national(type: str, shape: str, check: Check | None = None) -> Rule:
    return Rule(type, 0.85 if check else 0.7, number(shape), check)


_LOCAL = r"[\w\x80][\w\x80.+-]*"
_EMAIL = (
    r"://[^\s\x00/@:]*:[^\s\x00/@]*@|\w\*\*+\w{1,2}@"  # a URL's password; a partial mask
    rf"|((?:(?:[\w.]+[A-Za-z]|[ODLodl])')?{_LOCAL}@(?:[\w\x80-]+\.)+(?:xn--[a-z0-9-]+|[A-Za-z\x80]{{2,}}))"
)

_EXTENSION = r"(?: ?(?:x|ext\.? ?)\d{1,6})?"
_NORTH_AMERICAN = (
    r"(?:(?:00)?1[-. ]?)?\(\d{3}\)[-. ]{0,2}\d{3}[-. ]?\d{4}"
    r"|(?:(?:00)?1[-. ])?(?:\d{3}-\d{3}-|[2-9]\d\d[-./ ]\d{3}[-. ])\d{4}"
)
_TRUNK_ZERO = (  # Australia, New Zealand, most of Europe, Japan
    r"(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}[ -])\d{3,4}[ -]\d{3,4}|\(0[1-9]\d{0,3}\) ?\d{5,8}"
    r"|0[1-9]\d{1,3} \d{6,8}|0[1-9](?: \d\d){4}|0[1-9](?:\.\d\d){4}|0[1-9]\d \d{3} \d\d \d\d"
    r"|\([1-9]\d\) ?\d{4,5}-\d{4}"
)

_ISSUER = r"(?:[3-6]\d{3}|2[2-7]\d\d|8[12]\d\d)"
_CARD = (
    rf"{_ISSUER}\d{{12}}|(?:4\d|5[06-8]|6\d|35)\d{{17}}|(?:3[47]|1\d|21)\d{{13}}|3[0689]\d{{12}}|4\d{{12}}"
    rf"|{_ISSUER}(?:[ .+-]\d{{4}}[ .+-]\d{{4}}[ .+-](?:\d{{4}}(?: \d{{3}})?|\d{{1,3}})"
    r"|[ -]\d{6}[ -]\d{4,5})"
)

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_QUAD = r"\d+\.\d+\.\d+\.\d+"
_NOT_AN_ADDRESS = (
    rf"(?i:version|\bver|\bbuild|\brelease|\bfirmware|\bsection)[ :=\"'>.]{{1,4}}{_QUAD}"
    rf"|\b[A-Z][A-Za-z]+/\d+\.\d\.\d+\.\d+|(?:[=~<>]=|[a-z]-)\d\.\d+\.\d+\.\d+"
    rf"|{_EDGE}(?:(?:0|127|255)\.\d+\.\d+\.\d+|\d\.\d+\.\d+\.\d+[-+~]\w+[^\w.])"
)
_IPV4 = (
    rf"{_NOT_AN_ADDRESS}|(?:[^0-9A-Za-z.]|[^0-9]\.)({_OCTET}(?:\.{_OCTET}){{3}})"
    r"(?:[^0-9A-Za-z.]|\.[^0-9]|\.\d{2,5}[ :])"  # netstat and tcpdump put the port after a dot
)
_HEX = "[0-9A-Fa-f]"
_GROUP = f"{_HEX}{{1,4}}"
_IPV6 = (
    rf"(?:{_GROUP}:){{6}}{_QUAD}|{_HEX}{{3,4}}(?::{_GROUP}){{7}}|::(?:{_GROUP}:)*{_QUAD}|:(?::{_GROUP}){{3,}}"
    rf"|(?:{_HEX}{{4}}|{_GROUP}:{_GROUP})(?::{_GROUP})*::(?:(?:{_GROUP}:)*(?:{_QUAD}|{_HEX}{{1,5}}))?"
)

_API_KEY = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}|(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test|whsec|npm|hf|shpat|dop_v1)_"
    r"[A-Za-z0-9]{16}[\w-]*|(?:github_pat_|glpat-|xox[abeprs]-|xapp-|AIza|ya29\.|pypi-AgE|GOCSPX-)[\w-]{16,}"
    r"|sk-(?:(?:ant|proj|svcacct|or)-[\w-]{16,}|[A-Za-z0-9]{20,})|SG\.[\w-]{16,}\.[\w-]+|dapi[0-9a-f]{32}"
    r"|eyJ[\w-]{8,}\.[\w-]{2,}\.[\w.-]*[\w-]|hooks\.slack\.com/services/[\w/]+"
)
_PRIVATE_KEY = (
    r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s+[A-Za-z-]+: [^\n\x00]*)*(?:\s*[A-Za-z0-9+/=]+)*"
    r"(?:\s*-----END [A-Z ]*-----)?)"
)
_PASSWORD_HASH = r"((?:\$(?:2[abxy]|argon2\w+|scrypt|[156y])|SCRAM-SHA-256|pbkdf2_sha\d+)\$[\w./+=$,:]{20,})"

# gate's own placeholders name a type, and must not be taken for a label.
_PLACEHOLDER = r"PII:[\w:]+|\w:[0-9a-f]{8}[\]>}]"
_PASSWORD = r"(?i:passw(?:or)?d|passphrase|\bpwd)"
_TOKEN = r"(?i:(?:api|access|secret|private|account)[_-]?key|token|secret|sessionid)"
_FIRST = r"[^\s\x00\"'\\*$<\[{(=:,;&|]"  # not a mask, a placeholder or a variable


def _assigned(type: str, name: str, bare: str, quoted: str) -> list[Rule]:
    """`name=value` and `name: value`. A quoted value may hold spaces."""
    lead = rf"{_PLACEHOLDER}|{name}[\"'\]]? ?(?:=>|[:=]) ?"
    values = (f"({bare})", f'"({quoted})"', f"'({quoted.replace(chr(34), chr(39))})'")
    return [Rule(type, 0.85, lead + value, whole(checks.secret), name) for value in values]


RULES = (
    Rule("email", 0.95, _EMAIL, checks.email, r"[\w\x80.+-]@[\w\x80-]+\."),
    Rule(
        "phone",
        0.9,
        r"(?:[^0-9A-Za-z+]|[a-z]{3})"
        rf"(\(?\+ ?\(?[1-9](?:(?:[ .+/-]|\) ?|\)-| ?\(| - )?\d){{7,17}}{_EXTENSION})"
        r"[^0-9A-Za-z]",
        leading(checks.international_phone),
        r"\+[ (]*[1-9][\d ().+/-]{7}",
    ),
    Rule("phone", 0.8, number(r"00[1-9]\d{0,2}(?:[ -]\d{1,8}){2,5}"), leading(checks.international_phone)),
    Rule("phone", 0.8, number(f"(?:{_NORTH_AMERICAN}){_EXTENSION}")),
    Rule("phone", 0.7, number(_TRUNK_ZERO), number_of(9, 12)),
    Rule("ssn", 0.9, number(r"\d{3}-\d\d-\d{4}|\d{3} \d\d \d{4}|\d{3}\.\d\d\.\d{4}")),
    # A spreadsheet or a data frame writes a long number with ".0".
    Rule("credit_card", 0.95, rf"{_START}({_CARD})(?:\.0)?{_END}", leading(checks.card)),
    # Maestro's twelve digits, but not as the tail of a UUID.
    Rule(
        "credit_card", 0.7, rf"[^\w.-]((?:50[123]8|5020|5893|6304|67[56]\d)\d{{8}}){_END}", whole(checks.card)
    ),
    Rule(
        "iban",
        0.95,
        _word(r"[A-Za-z]{2}\d\d(?:[A-Za-z0-9]{11,29}|(?: [A-Za-z0-9]{1,24}){2,9}|(?:-[A-Z0-9]{1,4}){3,8})"),
        leading(checks.iban),
    ),
    Rule("ip", 0.85, _IPV4, hint=r"\d\.\d+\.\d+\.\d"),
    Rule("ip", 0.85, _word(_IPV6), checks.ipv6, rf"::|(?::{_HEX}+){{6}}"),
    Rule("mac_address", 0.8, rf"(?:[^\w:]|[G-Zg-z]:)((?:{_HEX}{{2}}:){{5}}{_HEX}{{2}})(?:[^\w:]|:\W)"),
    Rule("auth_token", 0.95, f"{_EDGE}({_API_KEY})"),
    Rule("auth_token", 0.99, _PRIVATE_KEY, hint="PRIVATE KEY"),
    Rule(
        "auth_token",
        0.9,
        r"(?:[Bb]earer|(?i:authorization)\W{1,4}\w+) ([\w.~+/-]{12,}=*)",
        hint="(?i:bearer|authorization)",
    ),
    *_assigned("auth_token", _TOKEN, r"[\w+/.~-]{16,}=*", r"[\w+/.~-]{16,}=*"),
    Rule("password", 0.96, r"://[^\s\x00/:\"']*:([^\s\x00/*$<\[{\"][^\s\x00/\"]*)@[\w\[]", hint="://"),
    Rule("password", 0.95, _PASSWORD_HASH),
    *_assigned("password", _PASSWORD, rf"{_FIRST}[^\s\x00\"',;&(\[]*[(\[]?", rf'{_FIRST}[^\n\x00"]*'),
    _national("tax_id", r"\d\d \d{3} \d{3} \d{3}", stdnum("au.abn")),
    _national("tax_id", r"\d{2,3} \d{3} \d{3}|\d{2,3}-\d{3}-\d{3}", stdnum("au.tfn", "nz.ird")),
    _national("tax_id", r"\d{3}\.\d{3}\.\d{3}-\d\d", stdnum("br.cpf")),
    _national("tax_id", r"[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]", stdnum("in_.pan")),
    _national("tax_id", r"[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]", stdnum("it.codicefiscale")),
    _national("health", r"[2-6]\d{3}[ -]\d{5}[ -]\d(?:[ /-]?\d)?", whole(checks.medicare)),
    _national("health", r"[A-HJ-NP-Z]{3}\d\d(?:\d\d|[A-HJ-NP-Z]{2})", whole(checks.nhi)),
    _national("bank_account", r"\d\d-\d{4}-\d{7}-\d{2,3}|\d\d \d{4} \d{7} \d{2,3}"),  # New Zealand
    _national("national_id", r"\d{3} \d{3} \d{3}|\d{3}-\d{3}-\d{3}", stdnum("ca.sin")),
    _national("national_id", r"[2-9]\d{3} \d{4} \d{4}(?: \d{4})*", stdnum("in_.aadhaar")),
    _national("national_id", r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]"),  # United Kingdom
    _national("national_id", r"(?:\d{8}|[XYZ]-?\d{7})-?[A-Z]", stdnum("es.dni", "es.nie")),
    _national("national_id", r"[0-3]\d[01]\d{3}[-+A-FU-Y]\d{3}[0-9A-Y]", stdnum("fi.hetu")),
    _national("national_id", r"\d\d[01]\d[0-3]\d[-+]\d{4}", stdnum("se.personnummer")),
    _national("national_id", r"\d\d[01]\d[0-3]\d-[1-8]\d{6}", stdnum("kr.rrn")),
    _national("national_id", r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d", stdnum("fr.nir")),
    _national("national_id", r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", stdnum("be.nn")),
    _national("national_id", r"756\.\d{4}\.\d{4}\.\d\d", stdnum("ch.ssn")),
    _national("national_id", r"\d\d?\.\d{3}\.\d{3}-[\dKk]", stdnum("cl.rut")),
    _national("national_id", r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]", stdnum("cn.ric")),
    _national("national_id", r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d", stdnum("mx.curp")),
    _national("national_id", r"\d{7}[A-W][A-IW]", stdnum("ie.pps")),
    _national("national_id", r"[STFG]\d{7}[A-Z]"),  # Singapore
)

_DIGITS = r"\(?\d(?:(?:[ ./-]|\) ?)?\d){5,22}"
_CODE = r"(?:[A-Z]{1,2} )?[A-Za-z]{0,6}-?\d[A-Za-z\d]*(?:[ ./+-]\d[A-Za-z\d]*){0,6}(?:-[A-Za-z])?"
_DATE = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|(?:\d\d?(?:st|nd|rd|th)? [A-Za-z]{3,9}|[A-Za-z]{3,9}\.? \d\d?\w{0,2}),? \d{4}"
)

# In `words`, a space also stands for an underscore, a dash or nothing.
LABELS = (
    Label(
        "phone",
        "(?:tele|cell )?phone|tel|telefon[eo]?|fax|whatsapp|msisdn",
        _DIGITS + _EXTENSION,
        number_of(7, 15),
        "call(?:ed)?|text|sms|dial|ring|reach(?:ed)?|contact|cell|mobile|mob|ph",
    ),
    Label("ssn", "ssn|social security|itin", _DIGITS, number_of(9, 9), "ss|social"),
    Label(
        "credit_card",
        "(?:credit|debit) card|mastercard|amex",
        _DIGITS,
        leading(checks.card),
        "card|cc|pan|visa",
    ),
    Label("cvv", "cv[vc]2?", r"\d{3,4}"),
    Label(
        "bank_account",
        "bank account|(?:account|acct|routing) (?:number|no)|sort code|bsb|iban",
        _CODE,
        number_of(6, 32),
        "acct|routing|aba",
    ),
    Label(
        "tax_id",
        "tax (?:id|file|number)|taxpayer|tfn|ird|abn|cpf|steuer (?:id|nummer)|codice fiscale|nif",
        _CODE,
        number_of(7, 14),
        "tin|ein|utr|vat",
    ),
    Label(
        "health",
        "nhs|nhi|medicare|medicaid|mrn|medical record|health (?:card|insurance)",
        _CODE,
        number_of(4, 14),
    ),
    Label("passport", "passport|passeport|pasaporte|reisepass", _CODE, number_of(4, 10)),
    Label("license", "driv(?:er'?s?|ing) licen[cs]e", _CODE, number_of(5, 16)),
    Label(
        "national_id",
        "national (?:id|identity|insurance)|social insurance|identity (?:card|code|number)|id card|aadhaa?r"
        "|personalausweis|personnummer|pesel|bsn|nric|dni|hetu|nino|ppsn?",
        _CODE,
        number_of(4, 18),
        "sin|nin|nie|nir|cpr",
    ),
    Label("dob", "dob|date of birth|birth (?:date|day)", _DATE, loose_words="born"),
)

_LINKS = "(?i:number|num|no|nr|is|was|me|us|him|her|them|back|at|on|to|in)"
_PUNCTUATION = r"(?:[ \t:=#\"'.(>\]_-]{0,8}|:\s{1,8})"


def label_words(label: Label) -> str:
    return _spelt("|".join(filter(None, (label.words, label.loose_words))))


def labelled(label: Label) -> list[Rule]:
    """The rules for "SSN is 219099999" and for "219099999 (SSN)"."""
    words = label_words(label)
    lead = rf"(?:{words}(?:[ _.:-]{{0,2}}{_LINKS}){{0,3}}|{_spelt(label.words)}(?: [A-Za-z']{{1,12}}){{1,3}})"
    before = rf"{_PLACEHOLDER}|[^A-Za-z]{lead}{_PUNCTUATION}({label.shape}){_END}"
    after = rf"{_START}({label.shape}) (?:\(|is (?:my|his|her|their|the) ){words}[^A-Za-z]"
    return [
        Rule(label.type, 0.88, before, label.check, f"[^A-Za-z]{words}"),
        Rule(label.type, 0.88, after, label.check, rf"\w (?:\(|is \w+ ){words}"),
    ]


def _spelt(words: str) -> str:
    return f"(?i:{words.replace(' ', '[ _-]?')})"
