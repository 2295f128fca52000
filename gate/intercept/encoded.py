"""Text in base64, in hexadecimal or in a dump of bytes, where no rule would see what it holds."""

import re
from binascii import a2b_base64
from collections.abc import Iterator
from itertools import groupby

# Encoders wrap their output at 60 columns or more.
_RUN = re.compile(r"(?<![\w+/-])(?:[\w+/-]{60,}+\r?\n)*[\w+/-]{2,}+={0,2}", re.ASCII)
# A line of xxd, hexdump -C, od -tx1 or od -c: an offset, the bytes, and perhaps those again as text.
_DUMP_LINE = re.compile(
    r"(?:[0-9a-f]{6,8}:? ?)?(?P<hex>(?: ?(?: [0-9a-f]{2}(?:[0-9a-f]{2})?)){4,16})(?:  .*)?"
    r"|(?:[0-9a-f]{6,8})?(?P<cells>(?:   .|  \\.| [0-3][0-7]{2}){4,16})"
)
_HEX = re.compile("(?:[0-9a-fA-F]{2})+")
_SHORTEST = 8
_URL_SAFE = str.maketrans("-_", "+/", "\r\n")
_CONTROL = re.compile("[\0-\b\x0e-\x1f\x7f]")


def encoded_runs(text: str) -> Iterator[tuple[str, str]]:
    """Each run that decodes to text, and that text. A word, a path or a hash decodes to noise."""
    for is_dump, lines in groupby(map(_DUMP_LINE.fullmatch, text.split("\n")), bool):
        if is_dump and (dump := list(filter(None, lines))):
            yield "\n".join(line[0] for line in dump), b"".join(map(_dumped, dump)).decode(errors="replace")
    for run in dict.fromkeys(run for run in _RUN.findall(text) if len(run) >= _SHORTEST):
        if run.islower() and not run.isalnum() and "\n" not in run:  # a path, or a name in code
            continue
        # The line after a wrapped run may be its end, or something else.
        for candidate in dict.fromkeys([run, run.rpartition("\n")[0]]):
            if decoded := _decoded(candidate.translate(_URL_SAFE)):
                yield candidate, decoded
                break


def _dumped(line: re.Match[str]) -> bytes:
    if line["hex"]:
        return bytes.fromhex(line["hex"])
    cells = (cell.strip() or " " for cell in re.findall("....", line["cells"]))
    return b"".join(
        bytes([int(cell, 8)])
        if len(cell) == 3
        else b"\n"
        if len(cell) == 2
        else cell.encode(errors="replace")
        for cell in cells
    )


def _decoded(run: str) -> str:
    try:
        is_hex = _HEX.fullmatch(run)
        text = (bytes.fromhex(run) if is_hex else a2b_base64(run + "==")).decode()
    except ValueError:
        return ""
    return "" if _CONTROL.search(text) else text
