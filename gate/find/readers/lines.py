"""Kinds of line that several readers must know: a client's chatter, a rule, a heading."""

import re

JOINTS = "+|┼├┤┌┐└┘┬┴╞╪╡╟╫╢╠╬╣╔╦╗╚╩╝╤╧╭╮╰╯┏┳┓┡╇┩┣╋┫┗┻┛╒╕╘╛"
BARS = "┆|│║┃"
_DASHES = "-=─━═"
_SIGNS = r"\w\udc80-\udcff./#?%$'-"  # the range stands for bytes that are not UTF-8
# What a heading can be: a few words, and perhaps a unit.
LABEL = rf"[_#?]*(?:[^\W\d_]|[\udcc0-\udcff])[{_SIGNS}]*+(?: [&{_SIGNS}]++){{0,5}}(?: ?\([^()\n]*+\))?"
RULE = rf"[{JOINTS}: ]*+[{_DASHES}][{_DASHES}{JOINTS}: ]++\r?$"
MARKER = r"[+┌├]?[-─]\[ RECORD \d+ \]|\* Record \d+|\*{5,} \d+\. row \*{5,}"
# What SQL clients print around their rows.
STATUS = (
    r"(?:\(\d+ rows?(?: affected)?\)|(?:\d+ rows? in set|Empty set|Query OK, \d)[ (),.\w]*"
    r"|Time: [\d.]+ ms[ ():.\d]*|(?:Timing|Expanded display|Pager usage|Output format) is [a-z ]+\."
    r"|(?:INSERT 0|UPDATE|DELETE|MERGE|SELECT|COPY|MOVE) \d+|BEGIN|COMMIT|ROLLBACK|SET|RESET|DO|CALL|PREPARE"
    r"|\\\."  # the end of a dump's rows
    r"|(?:CREATE|DROP|ALTER|DECLARE|CLOSE|TRUNCATE) (?:TABLE|VIEW|INDEX|FUNCTION|SCHEMA|CURSOR))\r?$"
)


def line_at(text: str, at: int) -> str:
    """The line that starts here, with its newline."""
    return text[at : text.find("\n", at) + 1 or len(text)]


def is_status(line: str) -> bool:
    return line[:1] not in " |{" and re.match(STATUS, line) is not None


def is_marker(line: str) -> bool:
    """The start of a record that is printed a field to a line."""
    return ("RECORD" in line or line.startswith("*")) and re.match(MARKER, line) is not None


def is_rule(line: str) -> bool:
    """Dashes and joints, but not a row whose only text is a cell's own dashes."""
    if not re.match(RULE, line) or re.search(r" \+|^ -+\s*$", line):
        return False
    segments = line.rstrip().removeprefix("|").removesuffix("|").split("|")
    return all(any(dash in segment for dash in _DASHES) for segment in segments)


def is_label(text: str) -> bool:
    return re.fullmatch(LABEL, text) is not None


def is_key(name: str) -> bool:
    return re.search(r"(?:^|_)(?:id|ID|Id)$|[a-z]I[dD]$", name) is not None
