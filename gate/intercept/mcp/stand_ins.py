"""Stand-ins for personal values that the client has to send back: in a URI, a choice or a paging handle.

A stand-in is valid in a URI. Its value stays in the proxy's memory, and only ever goes to the server.
"""

import re
from typing import Any
from urllib.parse import unquote_plus

from gate.config.model import Pii
from gate.detect.values import Detector
from gate.redact.redactor import Redactor

STAND_IN = re.compile(r"_PII\d+_")
_PARAMETER = re.compile(r"(?<=[?&#])([^=&#]+)=([^&#{}]+)")


class StandIns:
    def __init__(self, pii: Pii) -> None:
        self._pii, self._detector = pii, Detector.for_settings(pii)
        self._by_value: dict[str, str] = {}
        self._by_number: dict[str, tuple[str, str]] = {}  # `_PII7_` to the whole stand-in and its value

    def of(self, type: str, value: str) -> str:
        if value not in self._by_value:
            number = f"_PII{len(self._by_value) + 1}_"
            self._by_value[value] = f"{number}{type}_"
            self._by_number[number] = self._by_value[value], value
        return self._by_value[value]

    def in_text(self, text: str) -> str:
        pieces: list[str] = []
        done = 0
        for start, end, type, _ in self._detector.find(text):
            if text[start - 1 : start] + text[end : end + 1] == "[]":  # an IPv6 host
                start, end = start - 1, end + 1
            pieces += (text[done:start], self.of(type, text[start:end]))
            done = end
        return "".join(pieces) + text[done:]

    def in_uri(self, uri: str) -> str:
        """Only its query has labels: in `email://inbox`, the word before the colon is none."""
        pieces = _PARAMETER.split(uri)
        for at in range(1, len(pieces), 3):
            name, value = pieces[at : at + 2]
            type = self._type_of(name, unquote_plus(value))
            pieces[at : at + 2] = self.in_text(name) + "=", self.of(type, value) if type else value
        pieces[::3] = map(self.in_text, pieces[::3])
        return "".join(pieces)

    def in_field(self, name: str, text: str) -> str:
        type = self._type_of(name, text)
        return self.of(type, text) if type else text

    def restore(self, value: Any) -> Any:
        """A client's message with the real values in it."""
        if isinstance(value, dict):
            return {key: self.restore(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.restore(item) for item in value]
        if isinstance(value, str):
            for number in set(STAND_IN.findall(value)) & self._by_number.keys():
                value = value.replace(*self._by_number[number])
        return value

    def _type_of(self, name: str, text: str) -> str | None:
        redactor = Redactor(self._pii)
        redactor.value({name: text}, are_rows=False)
        return next(iter(redactor.summary.types), None)
