r"""What personal data looks like inside a value.

A regex runs over `escapes.narrow` text and captures the identifier as its one group. re2 has no lookaround,
so it consumes the characters on both sides. An alternative without the group passes over a look-alike.
Cells are joined by \x00, which may be a boundary and nothing more.
"""

from collections.abc import Callable
from typing import NamedTuple

from gate.detect import checks
from gate.detect.checks import Check, leading, stdnum, whole


class Rule(NamedTuple):
    type: str
    confidence: float
    regex: str
    check: Check | None = None
    hint: str = ""  # a smaller regex that matches wherever `regex` does, and stands for it in the first pass


_EDGE = r"[^0-9A-Za-z]"
# A number does not start or end inside a word, a decimal, a date or a longer dashed code.
START = r"(?:[^0-9A-Za-z.-]|[^0-9][.-])"
END = r"(?:[^0-9A-Za-z.-]|[.-][^0-9])"
# gate's own placeholders name a type, and must not be taken for a label.
PLACEHOLDER = r"PII:[\w:]{1,80}\]|(?:\w:|\W)[a-z_]+:[0-9a-f]{8}[\]>]"
# An access log's status, size and duration.
_ACCESS_LOG = r'(?: /[^\s\x00]*|HTTP/[\d.]+"?) [1-5]\d\d \d+ \d+ ?'


def _number(type: str, confidence: float, shape: str, check: Check | None = None) -> Rule:
    regex = f"{START}({shape}){END}"
    return Rule(type, confidence, f"{_ACCESS_LOG}|{regex}" if " " in shape else regex, check, regex)


_EMAIL = (
    r"://[^\s\x00/@:\"',]*:[^\s\x00/@\"',]*@|\w\*{3,}\w{1,2}@"  # a URL's password; a partial mask
    r"|((?:(?:[\w.]+[A-Za-z]|[ODLodl])')?[\w\x80][\w\x80.+-]*"
    r"@(?:[\w\x80-]+\.)+(?:xn--[a-z0-9-]+|[A-Za-z\x80]{2,}))"
)

EXTENSION = r"(?: ?(?:x|ext\.? ?)\d{1,6})?"
_INTERNATIONAL = rf"(?:\(\+|\+\(?)[1-9](?:(?:[ .+/-]|\)[ -]?|[ -]?\(| - )?\d){{7,17}}{EXTENSION}"
_NORTH_AMERICAN = (
    r"(?:(?:00)?1[-. ]?)?\(\d{3}\)[-. ]{0,2}\d{3}[-. ]?\d{4}"
    r"|(?:(?:00)?1[-. ])?(?:\d{3}-\d{3}-|[2-9]\d\d[-./ ]\d{3}[-. ])\d{4}"
)
_TRUNK_ZERO = (  # Australia, New Zealand, most of Europe, Japan
    r"(?:\(0\d{1,4}\)[ -]?|0[1-9]\d{0,3}[ /-])(?:\d{2,4}[ -]\d{3,4}|\d{3}[ -]\d\d[ -]\d\d|\d{6,8})"
    r"|\(0\d{1,4}\) ?\d{5}|0[1-9]\d[ -]\d{3}[ -]\d{5}|0[1-9](?:[ .]\d\d){4}|0[1-9]\d\d?(?: \d\d){3}"
    r"|(?:0[1-9]\d?|\(0\d\d?\))\.\d{3,4}\.\d{4}|\([1-9]\d\) ?\d{4,5}[ -]\d{4}"
)

_ISSUER = r"(?:[3-6]\d{3}|2[2-7]\d\d|8[12]\d\d)"
_CARD = (
    rf"{_ISSUER}\d{{12}}|(?:4\d|35|6[0257])\d{{17}}|(?:3[47]|1\d|21)\d{{13}}|3[0689]\d{{12}}|4\d{{12}}"
    rf"|{_ISSUER}(?:(?:[ .+-]\d{{4}}){{2}}[ .+-](?:\d{{4}}(?:[ -]\d{{3}})?|\d{{1,3}})"
    r"|[ .+-]\d{6}[ .+-]\d{4,5})"
    r"|(?:5018|5020|5038|5893|6304|6390|6759|676[1-3])\d{8}"
)
_AADHAAR = r"[2-9]\d{3}[ -]\d{4}[ -]\d{4}"

_COUNTRY = "(?i:[a-z][g-z]|[g-z][a-z]|ad|ae|ba|be|de|ee)"  # most hexadecimal starts are no country
_IBAN = rf"{_COUNTRY} ?\d\d(?:[A-Za-z0-9]{{11,29}}|(?: [A-Za-z0-9]+){{1,9}}|(?:-[A-Z0-9]{{1,4}}){{3,8}})"

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_QUAD = r"\d+\.\d+\.\d+\.\d+"
_VERSION = (
    rf"(?i:version|\bver|\bbuild|\brelease|\bfirmware|\bsection)[ :=\"'>.]{{1,4}}{_QUAD}"
    r"|\b[A-Z][A-Za-z]+/\d+\.\d\.\d+\.\d+|(?:[=~<>]=|[a-z][_-]|[ (]\d:)\d\.\d+\.\d+\.\d+"
    r"|[^\w.]\d\.\d+\.\d+\.\d+[-+~]\w+[^\w.]"
)
_IPV4 = (
    rf"{_VERSION}|[^\w.](?:0|127|255)\.\d+\.\d+\.\d+"  # "any", loopback and netmasks are nobody's
    rf"|(?:[^0-9A-Za-z.]|[^0-9]\.)({_OCTET}(?:\.{_OCTET}){{3}})"
    r"(?:[^0-9A-Za-z.]|\.[^0-9]|\.\d{2,5}[ :])"  # netstat and tcpdump put the port after a dot
)
_HEX = "[0-9A-Fa-f]"
_GROUP = f"{_HEX}{{1,4}}"
_IPV6 = (
    rf"(?:{_GROUP}:){{6}}{_QUAD}|{_HEX}{{3,4}}(?::{_GROUP}){{7}}|{_GROUP}(?::{_GROUP}){{6}}:{_HEX}{{3,4}}"
    rf"|::(?:{_GROUP}:)*{_QUAD}|:(?::{_GROUP}){{3,}}"
    rf"|(?:{_HEX}{{4}}|{_GROUP}:{_GROUP})(?::{_GROUP})*::(?:(?:{_GROUP}:)*(?:{_QUAD}|{_HEX}{{1,5}}))?"
)
_MAC = rf"(?:[^\w:]|[G-Zg-z]:)((?:{_HEX}{{2}}:){{5}}{_HEX}{{2}})(?:[^\w:]|:\W)"

# Each vendor's prefix, and what follows it.
_API_KEYS = {
    "AKIA|ASIA": r"[A-Z0-9]{16}",
    "gh[pousr]_|[sr]k_live_|[sr]k_test_|whsec_|npm_|hf_|shpat_|dop_v1_|sk-": r"[A-Za-z0-9]{16}[\w-]*",
    r"github_pat_|glpat-|xox[abeprs]-|xapp-|AIza|pypi-AgE|GOCSPX-|sk-(?:ant|proj|svcacct|or)-": r"[\w-]{16,}",
    r"SG\.|ya29\.": r"[\w.-]{16,}[\w-]",
    "dapi": "[0-9a-f]{32}",
    r"hooks\.slack\.com/services/": r"[\w/]+",
}
_API_KEY = "|".join(f"(?:{prefix}){rest}" for prefix, rest in _API_KEYS.items())
_JWT = r"eyJ[\w-]{8,}\.[\w-]{2,}\.(?:[\w.-]*[\w-])?"
_PRIVATE_KEY = (
    r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s+[A-Za-z-]+: [^\n\x00]*)*(?:\s*[A-Za-z0-9+/=]+)*"
    r"(?:\s*-----END [A-Z ]*-----)?)"
)
_BEARER = r"(?:[Bb]earer|(?i:authorization)[\"']?[:=] ?[\"']?\w+) ([\w.~+/-]{12,}=*)"
_URL_PASSWORD = r"://[^\s\x00/:\"']*:([^\s\x00/*$<\[{\"][^\s\x00/\"]*)@[\w\[/]"
_HASH_SCHEME = r"(?:\$(?:2[abxy]|argon2\w+|scrypt|[156y])|SCRAM-SHA-256|pbkdf2_sha\d+)\$"
_PASSWORD_HASH = rf"({_HASH_SCHEME}(?:v=\d+\$m=\d+,t=\d+,)?[\w./+=$:]{{20,}})"
_PASSWORD = r"(?i:passw(?:or)?d|passphrase)"
_TOKEN = r"(?i:(?:api|access|secret|private|account)[_-]?key|token|secret|sessionid)"
_FIRST = r"[^\s\x00\"'`\\*$<\[{(=:,;&|)]"  # not a mask, a placeholder or a variable
_FIRST_IN_QUOTES = r"[^\s\x00\"'`\\:,;|)]"  # not what follows a prompt: input("Password:"), "x"
_PREFIX = "[bruEN]?"  # of a string in Python or SQL
_STOPS = r"\s\x00\"',;&"
_SET_TO = r"[\"'\]]? ?(?:=>|[:=]) ?"


def _password(value: str, valid: Callable[[str], bool] = checks.bare_password) -> Rule:
    return Rule("password", 0.85, f"{PLACEHOLDER}|{_PASSWORD}{value}", whole(valid), _PASSWORD)


# fmt: off
RULES = (
    Rule("email", 0.95, _EMAIL, checks.email, r"[\w\x80.+-]@[\w\x80-]+\."),

    Rule("phone", 0.9, rf"(?:{_EDGE}|[A-Za-z]{{3}})({_INTERNATIONAL}){_EDGE}",
         leading(checks.international_phone), r"\+\(?[1-9][\d ().+/-]{7}"),
    _number("phone", 0.8, r"00[1-9]\d{0,2}(?:[ -]\d{1,10}){1,5}", leading(checks.international_phone)),
    _number("phone", 0.8, f"(?:{_NORTH_AMERICAN}){EXTENSION}"),
    _number("phone", 0.7, _TRUNK_ZERO, whole(checks.national_phone)),

    _number("ssn", 0.9, r"\d{3}-\d\d-\d{4}|\d{3}[ +]\d\d[ +]\d{4}|\d{3}\.\d\d\.\d{4}"),

    # A spreadsheet or a data frame writes a long number with ".0".
    Rule("credit_card", 0.95, rf"{START}({_CARD})(?:\.0)?{END}", leading(checks.card)),
    Rule("iban", 0.95, f"{_EDGE}({_IBAN}){_EDGE}", leading(checks.iban)),

    Rule("ip", 0.85, _IPV4, hint=r"\d\.\d+\.\d+\.\d"),
    Rule("ip", 0.85, rf"(?:[^0-9A-Za-z:]|[^0-9A-Fa-f:]:|[G-Zg-z]\w:)({_IPV6}){_EDGE}", checks.ipv6,
         rf"::|(?::{_HEX}+){{6}}"),
    Rule("mac_address", 0.8, _MAC, whole(checks.device), rf"(?::{_HEX}{{2}}){{5}}"),

    Rule("auth_token", 0.95, f"{_EDGE}({_API_KEY})", hint=f"{_EDGE}(?:{'|'.join(_API_KEYS)})"),
    Rule("auth_token", 0.95, f"{_EDGE}({_JWT})", hint="eyJ"),
    Rule("auth_token", 0.99, _PRIVATE_KEY, hint="PRIVATE KEY"),
    Rule("auth_token", 0.9, _BEARER, whole(checks.token), "(?i:bearer|authorization)"),
    Rule("auth_token", 0.85, rf"{_TOKEN}{_SET_TO}[\"']?([\w+/.~-]{{16,}}=*)", whole(checks.token), _TOKEN),
    Rule("password", 0.96, _URL_PASSWORD, hint=r"://[^\s\x00/]*@"),
    Rule("password", 0.95, _PASSWORD_HASH, hint=_HASH_SCHEME),
    # An ampersand ends it only before another parameter: password=a&b&page=2.
    _password(rf"{_SET_TO}({_FIRST}[^{_STOPS}]*(?:&[^{_STOPS}=]+)*)[{_STOPS}]"),
    _password(rf'{_SET_TO}{_PREFIX}"({_FIRST_IN_QUOTES}[^\n\x00"]*)"', checks.quoted_password),
    _password(rf"(?: is| was)?:? ({_FIRST}[^\s\x00\"',;\d]{{3,}}\d[^\s\x00\"',;]*)"),  # a word with a digit
    _password(rf"(?:{_SET_TO}| ){_PREFIX}'({_FIRST_IN_QUOTES}[^\n\x00']*)'", checks.quoted_password),

    _number("tax_id", 0.85, r"\d\d \d{3} \d{3} \d{3}|\d\d-\d{3}-\d{3}-\d{3}", stdnum("au.abn")),
    _number("tax_id", 0.8, r"\d{2,3} \d{3} \d{3}|\d{2,3}-\d{3}-\d{3}", stdnum("au.tfn", "nz.ird")),
    _number("tax_id", 0.85, r"\d{3}\.\d{3}\.\d{3}-\d\d", stdnum("br.cpf")),
    _number("tax_id", 0.8, r"[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]"),  # India
    _number("tax_id", 0.85, r"[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]"),  # Italy
    _number("health", 0.85, r"[2-6]\d{3}[ -]\d{5}[ -]\d(?:[ /-]?\d)?", whole(checks.medicare)),
    _number("health", 0.7, r"[A-HJ-NP-Z]{3}\d\d(?:\d\d|[A-HJ-NP-Z]{2})", whole(checks.nhi)),
    _number("bank_account", 0.85, r"\d\d[ -]\d{4}[ -]\d{7}[ -]\d{2,3}"),  # New Zealand
    _number("national_id", 0.75, r"\d{3} \d{3} \d{3}|\d{3}-\d{3}-\d{3}", whole(checks.luhn)),  # Canada
    Rule("national_id", 0.8, rf"{START}(?:\d{{4}}(?: \d{{4}}){{3,}}|({_AADHAAR})){END}",
         stdnum("in_.aadhaar"), START + _AADHAAR + END),
    _number("national_id", 0.75, r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]"),  # Britain
    _number("national_id", 0.8, r"(?:\d{8}|[XYZxyz]-?\d{7})-?[A-Zg-z]", stdnum("es.dni", "es.nie")),
    _number("national_id", 0.85, r"[0-3]\d[01]\d{3}[-+A-FU-Y]\d{3}[0-9A-Y]", stdnum("fi.hetu")),
    _number("national_id", 0.8, r"\d\d[01]\d[0-3]\d[-+]\d{4}", stdnum("se.personnummer")),
    _number("national_id", 0.7, r"[0-3]\d[01]\d{3}-\d{4}", stdnum("dk.cpr")),
    _number("national_id", 0.8, r"\d\d[0156]\d[0-3]\d/\d{4}", stdnum("cz.rc")),
    _number("national_id", 0.8, r"[0-7]\d[01]\d{3} \d{5}", stdnum("no.fodselsnummer")),
    _number("national_id", 0.8, r"\d\d[01]\d[0-3]\d-[1-8]\d{6}"),  # South Korea
    _number("national_id", 0.85, r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d", stdnum("fr.nir")),
    _number("national_id", 0.85, r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d"),  # Belgium
    _number("national_id", 0.85, r"756\.\d{4}\.\d{4}\.\d\d"),  # Switzerland
    _number("national_id", 0.85, r"\d\d?\.\d{3}\.\d{3}-[\dKk]", stdnum("cl.rut")),
    _number("national_id", 0.8, r"[1-6][1-7]\d{4}(?:19|20)\d\d(?:0\d|1[012])[0-3]\d{4}[\dX]",
            stdnum("iso7064.mod_11_2")),  # China
    _number("national_id", 0.85, r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"),  # Mexico
    _number("national_id", 0.8, r"\d{7}[A-W][HW]|\d{7}[G-W]A", stdnum("ie.pps")),
    _number("national_id", 0.7, r"[STG]\d{7}[A-Z]"),  # Singapore
)
# fmt: on
