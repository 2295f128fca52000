"""Whether a run that the roster holds means the person.

A large source has somebody called nearly anything, and junk rows besides. So the more ordinary a value's
words are, the more the text itself must show that they are a name.
"""

import re
from itertools import accumulate

from gate.detect import grammar, lexicon
from gate.mask.roster.everyday import (
    Standing,
    inflects,
    is_english_name,
    is_given_name,
    is_mostly_name,
    is_plain_word,
    is_unlisted,
    standing,
)
from gate.mask.roster.letters import fold, is_unspaced, whole_words
from gate.mask.roster.markup import TAG
from gate.mask.roster.numbers import is_number
from gate.mask.roster.parts import name_words, without_particles
from gate.mask.roster.search import SHORTEST_ENCLOSED, SHORTEST_INSIDE
from gate.mask.roster.sighting import Sighting, words_of
from gate.mask.roster.store import Role

_SHORTEST_NUMBER = 8  # digits; a shorter login is as likely to be an amount or a row's id
_SHORTEST_JOINED = 8  # letters, for a name that is joined surname first to be more than an anagram
_LONGEST_GAP = 100  # characters between two words of one value, as indented HTML may have
_INITIALS = 2  # letters that may stand against a name: twisniewski
_ENDINGS = ("e", "s", "es", "d", "ed", "er", "y", "ly")  # these make another word, and are no initials
_CONTEXT = 40  # characters

_FAR_APART = re.compile(rf"[\W_]{{{_LONGEST_GAP}}}")
_STRUCTURE = re.compile(r'[<>"{}\[\]=|\t]')
_PLAIN_NAME = re.compile(rf"[\w\s.+{TAG}-]+")
_ODD_CASE = re.compile("[A-Z]{2}[a-z]|[a-z][A-Z]")
_SENTENCE_BREAK = re.compile(r"\w{3}[.!?;:]\s")
_BEFORE = re.compile(rf"(?:([^\W\d_]+) +)?([^\W\d_]+)(\.?[ ,_\xa0{TAG}-]+)\Z")
_AFTER = re.compile(r"(['’]s\b)|[ _-]([^\W\d_]+)")


def is_person(seen: Sighting) -> bool:
    role = seen.record.role
    if role is Role.DIGEST:
        return seen.written.isalnum() and not seen.turn
    if role is Role.NUMBER:
        return is_number(seen)
    if not _breaks_as_the_value_does(seen) or not _is_set_off(seen):
        return False
    if role is Role.EMAIL and "@" in seen.value:
        return True
    if role in (Role.LOGIN, Role.EMAIL):
        return _is_login(seen)
    if role is Role.STREET:
        return _is_street(seen)
    words = without_particles([word for word in words_of(" ".join(name_words(seen.value))) if len(word) > 1])
    if is_unspaced(seen.letters) or len(words) > 1:
        return is_unspaced(seen.letters) or _is_full_name(seen, words)
    return not seen.letters.isdigit() and _is_lone_name(seen, words[0] if words else seen.letters)


def follows_title(seen: Sighting) -> bool:
    return _before(seen)[1].lower() in grammar.TITLES


def _breaks_as_the_value_does(seen: Sighting) -> bool:
    """`a dam` is not Adam, and `Elena` is not Lena E."""
    if seen.is_exact:
        return True
    if _FAR_APART.search(seen.written):
        return False
    # A name's halves are replaced one by one. Anything else would take the text's own structure with it.
    own_signs = set(seen.value) if seen.is_whole else set()
    if seen.record.role is not Role.NAME and not own_signs.issuperset(_STRUCTURE.findall(seen.written)):
        return False
    if not seen.is_whole and not seen.turn and len(fold(seen.written)) == len(seen.letters):
        return _is_plausible_part(seen)
    breaks = set(accumulate(len(fold(word)) for word in words_of(seen.value)))
    if seen.turn:
        if seen.record.role not in (Role.NAME, Role.STREET):
            return False
        ends = seen.text[seen.turn : seen.end], seen.text[seen.start : seen.turn]
        is_joined = ends[1][-1].isalpha() and ends[0][0].islower()
        if is_joined and len(seen.letters) < _SHORTEST_JOINED and not is_unlisted(seen.written):
            return False
    words = whole_words((" ".join(ends) if seen.turn else seen.written).replace(TAG, ""))
    sizes = [len(fold(word)) for word in words]
    if sum(sizes) > len(seen.letters):
        return seen.record.role is Role.NAME and _has_middle_name(seen, breaks)
    return is_unspaced(seen.letters) or breaks.issuperset(accumulate(sizes))


def _has_middle_name(seen: Sighting, breaks: set[int]) -> bool:
    """One that the source does not have, or an initial."""
    words = words_of(seen.written)
    if len(words) != 3 or len(fold(words[0])) not in breaks or not _PLAIN_NAME.fullmatch(seen.written):
        return False
    return len(words[1]) == 1 or (is_given_name(words[1]) and _is_capitalised(seen))


def _is_plausible_part(seen: Sighting) -> bool:
    """The roster does not know where a part breaks, but a given name or a surname is one word."""
    if seen.record.role not in (Role.GIVEN, Role.FAMILY):
        return True
    is_long = len(seen.letters) >= _SHORTEST_JOINED
    return not re.search(r"\s" if is_long else r"[\s.,/_-]", seen.written)


def _is_set_off(seen: Sighting) -> bool:
    """Short runs turn up by chance inside generated ids, and any run inside a longer word."""
    text, start, end = seen.text, seen.start, seen.end
    left, right = text[start - 1 : start] if start else "", text[end : end + 1]
    if is_unspaced(seen.letters) or not (left.isalnum() or right.isalnum()):
        return True
    if is_unspaced(left + right) and not (left + right).isascii():
        return True
    head = re.search(r"[^\W\d_]*\Z", text[max(start - _CONTEXT, 0) : start])
    tail = re.match(r"[^\W\d_]*", text[end : end + _CONTEXT])
    assert head and tail
    before = words_of(head[0] + text[start])[-1][:-1]
    after = words_of(text[end - 1] + tail[0])[0][1:]
    if len(seen.letters) < SHORTEST_INSIDE:
        # Jane85 and JaneCV, but not xQJane7fK.
        around = _whole_word(seen)
        return len(words_of(around)) <= 2 and len(around) > len(seen.written) > 3
    if not before + after or (seen.record.role is Role.NAME and len(seen.letters) >= SHORTEST_ENCLOSED):
        return True
    if after.lower() in _ENDINGS or standing(before + seen.written + after) is not Standing.NAME:
        return False  # `newline` has no Newlin in it, and `Christmas` no Christ
    return not any(is_unlisted(rest) for rest in (before, after) if len(rest) > _INITIALS)


def _is_login(seen: Sighting) -> bool:
    is_exact = seen.written.lower() == seen.value.lower()
    if seen.letters.isdigit():
        return is_exact and len(seen.letters) >= _SHORTEST_NUMBER
    words = words_of(seen.value)
    if words[1:]:
        return is_exact or max(map(standing, words)) is Standing.NAME
    if standing(seen.letters) is Standing.EITHER:
        # As a whole cell it is a reference, and after an @ a mention.
        is_mention = seen.text[seen.start - 1 : seen.start] == "@"
        is_rare = len(seen.letters) > 3 and not lexicon.is_common(seen.letters)
        return is_rare or seen.text == seen.value or is_mention or _is_lone_name(seen, seen.letters)
    return standing(seen.letters) is Standing.NAME


def _is_street(seen: Sighting) -> bool:
    words = words_of(seen.value)
    names = [word for word in words if not word.isdigit() and len(word) > 1]
    if not names:
        return False
    most = max(map(standing, names))
    if any(map(str.isdigit, words)):
        # Not `Floor 2`, the second line of many addresses.
        return len(names) > 1 or most is Standing.NAME or (words[0].isdigit() and not seen.turn)
    if seen.turn:
        return False
    if len(names) == 1:
        return most is Standing.NAME and (len(seen.letters) >= SHORTEST_INSIDE or is_unspaced(seen.letters))
    is_numbered = re.search(r"\d\w?[ ,_-]+\Z", seen.text[max(seen.start - 6, 0) : seen.start])
    has_type = names[-1].lower().removesuffix("s") in lexicon.street_types()
    if most is Standing.WORD and not has_type:
        return False  # Same As Billing
    return most is Standing.NAME or bool(is_numbered) or _is_capitalised(seen)


def _is_full_name(seen: Sighting, words: list[str]) -> bool:
    if Standing.NAME in map(standing, words) or follows_title(seen):
        return True
    if _SENTENCE_BREAK.search(seen.written):
        return False
    has_word = Standing.WORD in map(standing, words)
    has_function_word = not grammar.FUNCTION_WORDS.isdisjoint(map(str.lower, words))
    # The lists take many a famous name for a word, so only a name of plain words alone can be a junk row.
    is_doubtful = has_word and all(map(is_plain_word, words))
    if is_doubtful and not is_given_name(words[0]):
        return False  # Credit Card, Cash Sale
    if _is_capitalised(seen):
        return True
    if has_function_word and (has_word or " " in seen.written):
        return False  # we will page you
    if len(seen.letters) < SHORTEST_INSIDE and seen.written.isalpha():
        return False
    return not (is_doubtful and inflects(words[0].lower()))  # grace-period


def _is_lone_name(seen: Sighting, word: str) -> bool:
    earlier, last, gap = _before(seen)
    if len(word) < SHORTEST_INSIDE and not seen.is_exact and _ODD_CASE.search(seen.written):
        return False  # a piece of a generated id: SAm
    if standing(word) is Standing.NAME:
        is_noun = seen.written.islower() and gap == " " and last.lower() in ("a", "an", "the")
        return not (is_noun and is_english_name(word))  # the mason
    if not seen.written[0].isupper():
        return last.lower() in ("mr", "mrs") and word.lower() not in grammar.NEVER_NAMES
    if last.lower() in grammar.TITLES:
        return word.lower() not in grammar.NEVER_NAMES
    if standing(word) is Standing.WORD or not seen.written.istitle():
        return False
    after = _AFTER.match(seen.text, seen.end)
    following = (after and after[2]) or ""
    if last.lower() in grammar.GREETINGS | grammar.ADDRESSING or following in grammar.ACTING:
        return True
    if f"{earlier} {last}".lower() in grammar.ADDRESSING_PAIRS or (after and after[1]):
        return True
    neighbours = [other for other in (last if "," not in gap else "", following) if other.istitle()]
    if any(standing(other) is Standing.NAME and not is_unlisted(other) for other in neighbours):
        return True  # a relative: Anna Baker
    if word.lower() in grammar.ALSO_NAMES or following.istitle():
        return False  # in May; Rose Garden Tours
    is_mid_sentence = last.islower() and "." not in gap
    return is_mid_sentence or is_mostly_name(word)


def _before(seen: Sighting) -> tuple[str, str, str]:
    """The two words before it, and the gap after them."""
    match = _BEFORE.search(seen.text, max(seen.start - _CONTEXT, 0), seen.start)
    return (match[1] or "", match[2], match[3]) if match else ("", "", "")


def _is_capitalised(seen: Sighting) -> bool:
    words = words_of(seen.written)
    return words[0][0].isupper() and not words[-1][0].islower()


def _whole_word(seen: Sighting) -> str:
    before = seen.text[max(seen.start - _CONTEXT, 0) : seen.start + 1]
    after = seen.text[seen.end - 1 : seen.end + _CONTEXT]
    return whole_words(before)[-1][:-1] + "".join(whole_words(seen.written)) + whole_words(after)[0][1:]
