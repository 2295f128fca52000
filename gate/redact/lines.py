"""The kinds of line that start or end a stretch of output, and a quick search for the next one."""

import re
from collections.abc import Iterator
from functools import cache

DELIMITERS = "|\t,;"
JOINTS = "+|┼├┤┌┐└┘┬┴╞╪╡╟╫╢╠╬╣╔╦╗╚╩╝╤╧╭╮╰╯┏┳┓┡╇┩"
_SIGNS = r"\w\udc80-\udcff.()/#?%$'-"  # the range stands for bytes that are not UTF-8
LABEL = rf"[_#?]*(?:[^\W\d_]|[\udcc0-\udcff])[{_SIGNS}]*+(?: [&{_SIGNS}]++){{0,4}}"  # what a heading can be
OPENER = r"""(?:\{\s*+(?:["'}]|[\w$]++ ?[:=]|\Z)|\[\s*+(?:["'{\[(\]]|\w++\(|-?[\d.]++\s*+[,\]]|null|\Z))"""
DOCUMENT = re.compile(rf"\ufeff?[ \t]*+(?={OPENER})")

_MARKER = r"[+┌├]?[-─]\[ RECORD \d+ \]|\* Record \d+|\*{5,} \d+\. row \*{5,}"
_STATUS = (
    r"(?:\(\d+ rows?(?: affected)?\)|(?:\d+ rows? in set|Empty set|Query OK, \d)[ (),.\w]*"
    r"|Time: [\d.]+ ms[ ():.\d]*|(?:Timing|Expanded display|Pager usage|Output format) is [a-z ]+\."
    r"|(?:INSERT 0|UPDATE|DELETE|MERGE|SELECT|COPY|MOVE) \d+|BEGIN|COMMIT|ROLLBACK|SET|RESET|DO|CALL|PREPARE"
    r"|\\\."  # the end of a dump's rows
    r"|(?:CREATE|DROP|ALTER|DECLARE|CLOSE|TRUNCATE) (?:TABLE|VIEW|INDEX|FUNCTION|SCHEMA|CURSOR))\r?$"
)
_DASHES = frozenset("-=─━═")
_RULE_SIGNS = _DASHES.union(JOINTS, ": \r\n")

# Looser and quicker than the tests below: stopping at a line for nothing only costs time.
_NO_WORDS = r"[^\w\n]*[-=─━═][^\w\n]*$"
_STATUS_OR_MARKER = r"\\\.|\(\d+ row|\d+ rows? in|[A-Z][A-Z \d]+\r?$|Time: |\S?\S\[ RECORD|\*+ (?:Record|\d)"
_UNNAMED = r"""(?>(?:[ "|,;\t]|\d{4}[,;\t])*)"""  # headings that are empty, or years
_HEADER = rf"""{_UNNAMED}(?:{LABEL}"? *+[{DELIMITERS}]|(?<=[",;\t]){LABEL} ?\r?$|\w++  ++\w)"""
_BREAKS = {
    "text": rf"{_NO_WORDS}|\W{{0,2}}\[ RECORD|\*+ (?:Record|\d)|COPY |{_HEADER}|{OPENER}",
    "rows": rf"{_NO_WORDS}|{_STATUS_OR_MARKER}|\r?$",
}


def is_status(line: str) -> bool:
    """What SQL clients print around their rows."""
    return line[:1] not in " |{" and re.match(_STATUS, line) is not None


def is_marker(line: str) -> bool:
    """The start of a record that is printed a field to a line."""
    return ("RECORD" in line or line.startswith("*")) and re.match(_MARKER, line) is not None


def is_rule(line: str) -> bool:
    """Dashes and joints, but not a row whose only text is a cell's own dashes."""
    if not _RULE_SIGNS.issuperset(line) or re.search(r" \+|^ -+\s*$", line):
        return False
    segments = line.rstrip().removeprefix("|").removesuffix("|").split("|")
    return all(_DASHES.intersection(segment) for segment in segments) and len(line.strip()) > 1


def is_blank(line: str) -> bool:
    """Empty, or an empty row as a spreadsheet saves it."""
    return not line.strip(",; \t\r\n")


def after_blank_row(text: str, end: int) -> int:
    """Where the first line under an empty row starts, or else `end`."""
    found = re.compile(r"\n[,;]+\r?\n(?![,;]+\r?\n)").search(f"\n{text}", 0, end + 1)
    return found.end() - 1 if found else end


def next_records(text: str, end: int) -> int:
    """Where the first line starts, after the first, that opens a list of JSON objects, or else `end`."""
    found = re.compile(r"\n(?=\[\s*\{)").search(text, 0, end)
    return found.end() if found else end


def wordy_lines(text: str, end: int) -> Iterator[re.Match[str]]:
    """The lines, after the first, that hold no number and so may be a header."""
    return re.compile(r"\n((?>(?:[^\d\n]++|(?<=[A-Za-z_])\d++)+))(?=\n)").finditer(text, 0, end)


def next_break(text: str, within: str, *, is_ruled: bool = False) -> int:
    """Where the first line starts, after the first, that may be other than more of the same."""
    found = _breaks(within).search(text, 0, len(text) - 1)
    if not found:
        return len(text)
    end = found.end()
    if within == "rows" and not is_ruled and is_rule(text[end : text.find("\n", end) + 1]):
        return text.rfind("\n", 0, end - 1) + 1 or end  # the line above it may be a header
    return end


@cache
def _breaks(within: str) -> re.Pattern[str]:
    return re.compile(rf"(?m)\n(?={_BREAKS[within]})")
