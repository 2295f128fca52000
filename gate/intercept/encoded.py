"""Text that has been written as base64 or in hexadecimal, where no rule would see what it holds."""

import re
from binascii import a2b_base64
from collections.abc import Iterator

# Encoders wrap their output at 60 columns or more.
_RUN = re.compile(r"(?<![\w+/-])(?:[\w+/-]{60,}+\r?\n)*[\w+/-]{2,}+={0,2}", re.ASCII)
_SHORTEST = 8
_URL_SAFE = str.maketrans("-_", "+/", "\r\n")
_CONTROL = re.compile("[\0-\b\x0e-\x1f\x7f]")


def encoded_runs(text: str) -> Iterator[tuple[str, str]]:
    """Each run that decodes to text, and that text. A word, a path or a hash decodes to noise."""
    for run in dict.fromkeys(run for run in _RUN.findall(text) if len(run) >= _SHORTEST):
        # The line after a wrapped run may be its end, or something else.
        for candidate in dict.fromkeys([run, run.rpartition("\n")[0]]):
            if decoded := _decoded(candidate.translate(_URL_SAFE)):
                yield candidate, decoded
                break


def _decoded(run: str) -> str:
    try:
        is_hex = re.fullmatch("(?:[0-9a-fA-F]{2})+", run)
        text = (bytes.fromhex(run) if is_hex else a2b_base64(run + "==")).decode()
    except ValueError:
        return ""
    return "" if _CONTROL.search(text) else text
