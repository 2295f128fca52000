"""Masks that keep a real fragment. A value too short to spare one is hidden whole."""

import re

REDACTED = "[REDACTED]"

_EMAIL = re.compile(r"([^@\s]+)@([\w.-]+)")
_SIGN = re.compile(r"[^\W_]")
_NOT_DIGIT = re.compile(r"\D")


def name(value: str) -> str:
    value = value.strip()
    return f"{value[0]}***" if len(_SIGN.findall(value)) > 1 else "****"


def ssn(value: str) -> str:
    digits = _NOT_DIGIT.sub("", value)
    return f"***-**-{digits[-4:] if len(digits) >= 9 else '****'}"


def card(value: str) -> str:
    digits = _NOT_DIGIT.sub("", value)
    return f"{digits[:4]} **** **** {digits[-4:]}" if len(digits) >= 13 else "**** **** **** ****"


def email(value: str) -> str:
    match = _EMAIL.fullmatch(value.strip())
    return f"{name(match[1])}@{match[2]}" if match else name(value)


def last_four(value: str) -> str:
    signs = len(_SIGN.findall(value))
    return _SIGN.sub("*", value, count=signs - 4 if signs >= 7 else signs)


def year(value: str) -> str:
    if value.endswith("infinity"):
        return value
    match = re.match(r"(\d{4,})-\d\d-\d\d", value)
    if not match:
        return REDACTED  # text that holds something other than an ISO date
    return f"{match[1]}-01-01{' BC' if value.endswith(' BC') else ''}"
