"""What stands in for a value, and how to know one again."""

import re

from gate.config.model import Pii


class Placeholders:
    def __init__(self, pii: Pii) -> None:
        self._template, self._salt = pii.redaction, pii.hash_salt.encode()
        self.hashed = pii.hash_values
        before, slot, after = pii.redaction.partition("{type}")
        # Any word would pass for a bare {type}, so then nothing counts as already redacted.
        self._mark = before or after
        self._regex = re.escape(before) + (r"[\w-]+(?::[0-9a-f]{8})?" if slot else "") + re.escape(after)

    def make(self, type: str, value: str = "") -> str:
        if self.hashed:
            from hmac import digest

            type += ":" + digest(self._salt, value.encode(errors="surrogatepass"), "sha256")[:4].hex()
        return self._template.replace("{type}", type)

    def may_be_in(self, text: str) -> bool:
        return bool(self._mark) and self._mark in text

    def is_one(self, text: str) -> bool:
        return self.may_be_in(text) and re.fullmatch(self._regex, text) is not None

    def blank_out(self, text: str) -> str:
        """The same text, at the same indexes, with nothing to find where the placeholders are."""
        return re.sub(self._regex, lambda found: "~" * len(found[0]), text) if self.may_be_in(text) else text
