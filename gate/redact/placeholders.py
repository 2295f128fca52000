"""What stands in for a value, and how to know one again.

A stable placeholder ends in a keyed digest of its value and a keyed check of that digest. The check lets gate
tell one that it issued from one in a manual or a test, with no record of either.
"""

import re
from collections.abc import Callable

from gate.config.model import Pii

DIGEST_DIGITS = 13  # 52 bits: two of a million values share a digest once in 9,000 such sets
CHECK_DIGITS = 3
SUFFIX_DIGITS = DIGEST_DIGITS + CHECK_DIGITS
_SHORT_DIGITS = 8  # of `hash_values`


def keyed_hash(salt: str, purpose: str) -> Callable[[str], str]:
    """A function from a text to 16 hexadecimal digits. Those of one purpose say nothing about another's."""
    from _blake2 import blake2b  # the same as hashlib's, without the time that it takes to load OpenSSL

    key = blake2b(salt.encode(errors="surrogatepass")).digest()
    keyed = blake2b(key=key, person=purpose.encode(), digest_size=8)

    def digits(text: str) -> str:
        state = keyed.copy()
        state.update(text.encode("utf-8", "surrogatepass"))
        return state.hexdigest()

    return digits


class Placeholders:
    def __init__(self, pii: Pii) -> None:
        self._template, self._salt = pii.redaction, pii.hash_salt
        self._is_stable = pii.stable_placeholders
        self.hashed = pii.hash_values or pii.stable_placeholders
        if self._is_stable:
            self._digest, self._check = keyed_hash(self._salt, "value"), keyed_hash(self._salt, "check")
        before, slot, after = pii.redaction.partition("{type}")
        # Any word would pass for a bare {type}, so then nothing counts as already redacted.
        self._mark = before or after
        suffix = rf"(?::[0-9a-f]{{{SUFFIX_DIGITS}}}|:[0-9a-f]{{{_SHORT_DIGITS}}})?"
        self._regex = re.escape(before) + (rf"[\w-]+{suffix}" if slot else "") + re.escape(after)

    def make(self, type: str, value: str = "") -> str:
        if self._is_stable:
            digest = self._digest(value)[:DIGEST_DIGITS]
            type = f"{type}:{digest}{self._check(digest)[:CHECK_DIGITS]}"
        elif self.hashed:
            import hmac

            mac = hmac.digest(self._salt.encode(), value.encode(errors="surrogatepass"), "sha256")
            type += ":" + mac.hex()[:_SHORT_DIGITS]
        return self._template.replace("{type}", type)

    def may_be_in(self, text: str) -> bool:
        return bool(self._mark) and self._mark in text

    def is_one(self, text: str) -> bool:
        return self.may_be_in(text) and re.fullmatch(self._regex, text) is not None

    def all_in(self, text: str) -> list[str]:
        """Whatever has the form of one, whoever wrote it."""
        return re.findall(self._regex, text) if self.may_be_in(text) else []

    def types_in(self, text: str) -> list[str]:
        before, _, after = self._template.partition("{type}")
        inner = (each.removeprefix(before).removesuffix(after) for each in self.all_in(text))
        return [each.partition(":")[0] or "unknown" for each in inner]

    def split(self, text: str) -> list[str]:
        """The text before, between and after them."""
        return re.split(self._regex, text) if self.may_be_in(text) else [text]

    def blank_out(self, text: str) -> str:
        """The same text, at the same indexes, with nothing to find where the placeholders are."""
        return re.sub(self._regex, lambda found: "~" * len(found[0]), text) if self.may_be_in(text) else text

    def issued_in(self, text: str) -> str | None:
        """The first stable placeholder made with this salt, even escaped or without its brackets."""
        if not self._is_stable:
            return None
        word = re.sub(r"^\W+", "", self._template.partition("{type}")[0])
        plain = re.sub("(?i)%3A", ":", text.replace("\\", ""))
        for kind, suffix in re.findall(
            rf"{re.escape(word)}([\w-]{{1,80}}):([0-9a-f]{{{SUFFIX_DIGITS}}})", plain
        ):
            if self._check(suffix[:DIGEST_DIGITS]).startswith(suffix[DIGEST_DIGITS:]):
                return self._template.replace("{type}", f"{kind}:{suffix}")
        return None
