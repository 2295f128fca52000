"""A masked value, spelt the way that a text spelt the real one."""

import hashlib
import re
from collections import Counter

from gate.mask.roster.enrol import DIGESTS
from gate.mask.roster.letters import fold
from gate.mask.roster.markup import TAG
from gate.mask.roster.parts import halves
from gate.mask.roster.people import BETWEEN_PARTS
from gate.mask.roster.sighting import Sighting, words_of
from gate.mask.roster.store import Role

_GAP = re.compile(r"[\W_]+")


def write(seen: Sighting, masked: str) -> str:
    written, role = seen.written, seen.record.role
    if role is Role.NUMBER:
        return masked
    if role is Role.DIGEST:
        digest = hashlib.new(DIGESTS[len(written)], masked.encode(), usedforsecurity=False).hexdigest()
        return digest.upper() if written.isupper() else digest
    if seen.is_exact:
        return masked.replace(BETWEEN_PARTS, " ")  # to the letter, so that a copy of the column still joins
    if role in (Role.LOGIN, Role.EMAIL):
        return _account(seen, masked)
    if role is Role.NAME and all(halves(masked)):
        return _name(seen, *halves(masked))
    words = masked.split()
    if role is Role.STREET and seen.turn and words:
        words = [*words[1:], words[0]] if words[0].isdigit() and written[-1].isdigit() else words
    return _cased(_spacer(written, seen.value).join(words), written)


def _sides(seen: Sighting) -> tuple[str, str, str]:
    """A full name as the text has it: its first half, the gap, and its second half."""
    written = seen.written
    if seen.turn:
        cut = seen.turn - seen.start
    else:
        given, family = halves(seen.value)
        size = len(fold(family if given and "," not in seen.value else words_of(seen.value)[-1]))
        cut = next((at for at in range(len(written) - 1, 0, -1) if len(fold(written[at:])) >= size), 0)
    left = re.sub(r"[\W_]+\Z", "", written[:cut])
    gap = written[len(left) : cut]
    if len(fold(written)) > len(seen.letters) and (first := _GAP.search(left)):  # a middle name is dropped
        left, gap = left[: first.start()], first[0]
    return left, gap, written[cut:]


def _has_family_first(seen: Sighting) -> bool:
    return bool(seen.turn) != ("," in seen.value and BETWEEN_PARTS not in seen.value)


def _name(seen: Sighting, given: str, family: str) -> str:
    left, gap, right = _sides(seen)
    first, second = (family, given) if _has_family_first(seen) else (given, family)
    inner = " " if any(map(str.isspace, gap)) else gap.replace(TAG, "")
    return _cased(inner.join(first.split()), left or right) + gap + _cased(inner.join(second.split()), right)


def _account(seen: Sighting, masked: str) -> str:
    if "@" in seen.value and "@" not in seen.written:  # in a file name or a slug
        masked = re.sub("[@.]", _spacer(seen.written, seen.value), masked)
    return masked.upper() if seen.written.isupper() and not seen.value.isupper() else masked


def _spacer(written: str, value: str) -> str:
    """What this text puts between words."""
    if any(map(str.isspace, written.replace(TAG, ""))):
        return "\xa0" if "\xa0" in written and " " not in written else " "
    if gaps := Counter(_GAP.findall(written.replace(TAG, ""))):
        return str(gaps.most_common(1)[0][0])
    return "" if _GAP.search(value.strip()) else " "


def _cased(masked: str, written: str) -> str:
    if written.islower():
        return masked.lower()
    return masked.upper() if written.isupper() and len(fold(written)) > 1 else masked
