"""Second looks at what a pattern found. Each returns the part that is the identifier, or "" if none is."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from operator import mul

Check = Callable[[str], str]

_NOT_DIGITS = bytes(byte for byte in range(256) if not 48 <= byte <= 57)
_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")
_LETTER_VALUES = {ord("A") + place: str(10 + place) for place in range(26)}

# Endings of `name@something.ending` that are files and systemd units, and no top-level domain.
_FILE_ENDINGS = (
    ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".js", ".mjs", ".ts", ".css", ".json",
    ".yaml", ".yml", ".html", ".txt", ".csv", ".pdf", ".tgz", ".gz", ".lock", ".patch", ".log", ".service",
    ".socket", ".timer", ".slice", ".mount",
)  # fmt: skip
_IBAN_COUNTRIES = {
    15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV", 22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG", 25: "AO CV LY MZ PT ST", 26: "DZ IR IS TR",
    27: "BI CM DJ FR GR IT MC MG MR SM", 28: "AL AZ BJ BY CI CY DO GT HN HU LB MA ML NI PL SN SV",
    29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
}  # fmt: skip
_IBAN_LENGTHS = {code: length for length, codes in _IBAN_COUNTRIES.items() for code in codes.split()}

_ABOUT_A_PASSWORD = frozenset((
    "null", "none", "nil", "true", "false", "yes", "no", "required", "optional", "string", "str", "bytes",
    "bool", "text", "undefined", "redacted",
))  # fmt: skip
_TEMPLATE = r"\$(?:[{(]|[A-Za-z_]+\d?(?:$|[./:])|\d$)|[<\[{(].*[>\]})]$|\[PII:|\*{3}|\*+$|%[s(]"
# The first word of an expression or a sentence.
_OPENERS = ("await", "new", "not", "typeof", "function", "the", "a", "an", "if", "your", "this", "please")
# As programmers spell names, and as a random password seldom starts: getpass, CharField, b64decode.
_NAME = r"_*(?:[a-z]{2,}|[A-Z][a-z]{2,}|[a-z](?=\d\d))(?:[A-Z][a-z]+|\d?_[a-z]+|\d\d[a-z]*)*"
_CALLEE = rf"(?:{_NAME}(?:\.\w+)*|[A-Za-z_]+(?:\.{_NAME})+|[a-z_]+)"
_ARGUMENTS = r"(?:[A-Za-z_*][\w.=*()\[\]:]*|(?:\d\d?\]|\))[\w.()]*)?"
_CODE = (
    rf"{_CALLEE}[(\[]{_ARGUMENTS}"
    r"|(?i:n?(?:var)?(?:char|binary)2?)\(\d+\)"
    r"|[bruEN>]|(?:self|this|args|config|process|settings|options|request|req)\.\S+"
    r"|(?:(?:\w*_)?password|(?:[A-Za-z_]+\.)+\w*(?i:password))[)}\]:]*"
)


def digits(text: str) -> bytes:
    return text.encode("ascii", "ignore").translate(None, _NOT_DIGITS)


def whole(valid: Callable[[str], bool]) -> Check:
    return lambda text: text if valid(text) else ""


def leading(valid: Callable[[str], bool]) -> Check:
    """A pattern for spaced groups also takes the next number or word, so try without the last groups."""

    def check(text: str) -> str:
        while text and not valid(text):
            text = text.rpartition(" ")[0]
        return text

    return check


def stdnum(*modules: str) -> Check:
    """Valid by one of python-stdnum's modules, which are slow to import and so wait for a candidate."""
    return whole(lambda text: any(_validator(module)(text) for module in modules))


@cache
def _validator(module: str) -> Callable[[str], bool]:
    valid: Callable[[str], bool] = import_module(f"stdnum.{module}").is_valid
    return valid


def email(text: str) -> str:
    if not text.isascii():
        local, _, domain = text.partition("@")
        local, domain = _one_word(local[::-1])[::-1], _one_word(domain).rstrip(".")
        if not local or "." not in domain:
            return ""
        text = f"{local}@{domain}"
    if text.endswith(_FILE_ENDINGS):
        name = text.rpartition(".")[0]
        # alice@example.com.pdf is a file, and an address all the same.
        return name if re.search(r"@.*[a-zA-Z]\.[a-zA-Z]{2,}$", name) else ""
    return "" if text.startswith("git@") else text


def _one_word(text: str) -> str:
    """Up to the first foreign punctuation, or to where Latin letters meet a script that has no spaces."""
    from unicodedata import category

    for index, char in enumerate(text):
        unspaced = char >= "\u2e80" and text[0].isascii() and text[index - 1] != "."
        if not char.isascii() and (unspaced or category(char)[0] not in "LMN"):
            return text[:index]
    return text


def luhn(text: str) -> bool:
    number = digits(text)
    total = sum(number[::-2]) + sum(number[-2::-2].translate(_DOUBLED)) - 48 * len(number)
    return total % 10 == 0


def card(text: str) -> bool:
    return 12 <= len(digits(text)) <= 19 and luhn(text)


def iban(text: str) -> bool:
    code = text.replace(" ", "").replace("-", "").upper()
    # The length shows where a spaced IBAN ends. One in a single piece may be from a country new to IBANs.
    if len(code) != _IBAN_LENGTHS.get(code[:2]) and text != code:
        return False
    # One random token in 97 passes the checksum. An IBAN is mostly digits, and is not hexadecimal.
    if not code[2:].isdigit() and not code.strip("0123456789ABCDEF"):
        return False
    if len(digits(code)) * 3 < len(code):
        return False
    return int((code[4:] + code[:4]).translate(_LETTER_VALUES)) % 97 == 1


def international_phone(text: str) -> bool:
    text = text.partition("x")[0].removesuffix("e")  # the extension
    number = digits(text)
    if text.startswith("00"):
        return 11 <= len(number) <= 16 and _assigned(number[2:])
    if number.startswith(b"1") and (text[1:].isdigit() or (" " in text and len(number) > 11)):
        return len(number) == 11
    if not 8 <= len(number) <= 15 or _dated(text[1:]):
        return False
    # A signed number or a line of a diff looks much the same, so only then is the numbering plan loaded.
    if text.count(".") == 1 and text[1:].replace(".", "").isdigit():
        return text.index(".") <= 4 and len(number) >= 11 and _assigned(number)
    return 11 <= len(number) <= 13 or not text[1:].isdigit() or _assigned(number, exactly=False)


def _assigned(number: bytes, *, exactly: bool = True) -> bool:
    """In a range that its country uses or, if not `exactly`, at least of the right length."""
    import phonenumbers

    try:
        parsed = phonenumbers.parse(f"+{number.decode()}")
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_valid_number(parsed) if exactly else phonenumbers.is_possible_number(parsed)


def national_phone(text: str) -> bool:
    return 9 <= len(digits(text)) <= 12 and not _dated(text)


def _dated(text: str) -> bool:
    return _date().match(text) is not None


@cache
def _date() -> re.Pattern[str]:
    return re.compile(r"(?:(?:19|20)\d\d[-/.][01]\d[-/.][0-3]\d|(?:[0-3]\d[-/.]){2}(?:19|20)\d\d)(?!\d)")


def number_of(fewest: int, most: int) -> Check:
    """So many digits, and neither a date nor a decimal."""

    def valid(text: str) -> bool:
        if text.isdigit():
            return fewest <= len(text) <= most
        decimal = text.count(".") == 1 and text.replace(".", "").isdigit()
        return fewest <= len(digits(text)) <= most and not decimal and not _dated(text)

    return leading(valid)


def ipv6(text: str) -> str:
    from ipaddress import IPv6Address

    for address in (text, text.rpartition(":")[0]):  # logs append the port without brackets
        try:
            IPv6Address(address)
        except ValueError:
            continue
        return "" if address.endswith(":127.0.0.1") else address
    return ""


def medicare(text: str) -> bool:
    number = [digit - 48 for digit in digits(text)]
    return sum(map(mul, number, (1, 3, 7, 9, 1, 3, 7, 9))) % 10 == number[8]


def nhi(text: str) -> bool:
    """New Zealand's health number: AAA1234 ends in a digit modulo 11, AAA12AB in a letter modulo 23."""
    if text.startswith("RFC"):
        return False
    letters = "ABCDEFGHJKLMNPQRSTUVWXYZ"
    values = [int(char) if char.isdigit() else letters.index(char) + 1 for char in text]
    total = sum(map(mul, values, range(7, 1, -1)))
    if text[-1].isdigit():
        return total % 11 != 0 and (11 - total % 11) % 10 == values[-1]
    return 23 - total % 23 == values[-1]


def quoted_password(text: str) -> bool:
    """Not a type, a state, a mask or a variable, as in `"password": "required"` or `"${SECRET}"`."""
    return text.lower().rstrip(".):}]") not in _ABOUT_A_PASSWORD and not re.match(_TEMPLATE, text)


def bare_password(text: str) -> bool:
    """Without quotes it must not be code either. A lone word may be a variable, and is hidden even so."""
    return quoted_password(text) and text.lower() not in _OPENERS and not re.fullmatch(_CODE, text)


def token(text: str) -> bool:
    """Random, and so not a word or a name from a program: it has a digit, or changes case often."""
    if text.islower() and re.fullmatch(rf"{_NAME}\d?(?:\.{_NAME}\d?)+", text):
        return False
    return bool(digits(text)) or len(re.findall("[a-z][A-Z]", text)) > 3 or text.endswith("=")


def device(text: str) -> bool:
    return text.lower() not in ("00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff")
