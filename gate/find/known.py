"""Values that were found once, to be found again wherever else they stand."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress, count
from operator import not_
from unicodedata import normalize

from gate.detect.batch import GAP, NUMBER_SIGNS, Batch
from gate.find.finding import BY_NAME, BY_SQL, BY_VALUE, Finding, Group

MAX_TERMS = 100_000  # in each of two generations, so about 25 MiB in all
REASON = "as a repeat"

Recall = Callable[[Collection[str]], Mapping[str, str]]

_UNSPACED = "\u0e00-\u1dff\u2e80-\ud7ff"  # scripts that put no space between words
_LETTER_WORD = rf"[^\W\d_{_UNSPACED}]+|[^\W\d_]"
_WORD = rf"{_LETTER_WORD}|\d+"
_SHORTEST_NUMBER = 7  # digits that _NUMBER asks for
_NUMBER = r"(?<![\w.])\+?\(?\d(?>(?:[()./ -]{0,2}\d){6,16})(?![\w:]|[.-]\d)"
_WHOLE_NUMBER = r"[\d+()./ -]{7,24}+"
_ASCII_WORD = r"[a-z]+|\d+"  # the same for plain text, and much quicker to compile
_LONGEST_VALUE = 200
_LONGEST_PHRASE = 8  # words; a longer value is known by its start
_GAP = re.compile(r"[\s,._'’+/#()=:&-]{0,8}")  # between two words of a phrase
_OWN_NUMBER = 9  # digits; a shorter number or a date is often someone else's id or another event's day
_NATIONAL_NUMBER = 10  # digits, so that a phone number matches without its country code
# Many people share these, or they are found by their look anyway.
_NOT_REPEATED = frozenset(
    """
    unknown cell gender salary job_title employer demographic nationality salutation expiry cvv gps email
    """.split()  # noqa: SIM905
)
_SECRETS = ("password", "auth_token")  # one with no digit may be an everyday word
# What stands in a name's or a login's place when there is no person.
_NOBODY = frozenset(
    """
    admin administrator root user users test guest postgres mysql system service default anonymous unknown
    example demo support customer client account name first last full none null the and for von van der del
    mrs miss prof deleted staff team bot app api dev card credit street secret password token
    """.split()  # noqa: SIM905
)
_LETTERS = bytes(byte | 32 if chr(byte).isalpha() else 32 * bool(byte) for byte in range(128)).ljust(256)


class Known:
    """Holds terms, each with its type. `recall` gives those that are known elsewhere."""

    def __init__(self, recall: Recall | None = None) -> None:
        self._recall = recall
        self._new: dict[str, str] = {}
        self._old: dict[str, str] = {}
        self._has_numbers = recall is not None
        # By type. Their terms are made once a text has a long number to look up, which most never have.
        self._unread_numbers: dict[str, set[str]] = {}

    def add(self, type: str, values: Iterable[str]) -> None:
        if type not in _NOT_REPEATED and (values := Batch.of(values)).are_numbers:
            self._unread_numbers.setdefault(type, set()).update(values)
            if sum(map(len, self._unread_numbers.values())) >= MAX_TERMS:
                self._read_numbers()
        else:
            self.learn(terms(type, values))

    def add_findings(self, groups: Iterable[Group]) -> None:
        """A guess is only as good elsewhere as it is rare, or one wrong guess would become many."""
        for like, _, _, values in groups:
            type, reason = like.type, like.reason
            if reason in (BY_NAME, BY_SQL) or type not in ("name", "username"):
                self.add(type, values)
                continue
            for value in set(values):
                if " " in value or reason != BY_VALUE:
                    self.learn(_guessed_terms(type, value))

    def learn(self, more: Mapping[str, str]) -> None:
        if len(self._new) >= MAX_TERMS:
            self._old, self._new = self._new, {}
        # A word that starts a phrase may also be a value on its own.
        shared = more.keys() & self._new.keys() if "" in more.values() else ()
        own = {term: self._new[term] for term in shared if self._new[term]}
        self._new.update(more)
        self._new.update(own)
        self._has_numbers = self._has_numbers or any(term[0] == "#" for term in more)

    def find(self, texts: Sequence[str]) -> dict[int, list[Finding]]:
        """A Finder. Most columns hold no known word, which one look at all their words shows."""
        if not (self._new or self._old or self._recall or self._unread_numbers):
            return {}
        batch = Batch.of(texts)
        found: dict[int, list[Finding]] = {}
        if anchors := set(self._types(set(_letter_words(batch.outline).replace("\0", " ").split()))):
            words = map(str.split, _letter_words(batch.separated).split(GAP))
            found = {
                at: self.phrases(texts[at])
                for at in compress(count(), map(not_, map(anchors.isdisjoint, words)))
            }
        for at in _with_numbers(batch) if self._has_numbers or self._unread_numbers else ():
            found.setdefault(at, []).extend(self._numbers(texts[at]))
        return {at: findings for at, findings in found.items() if findings}

    def phrases(self, text: str) -> list[Finding]:
        """The known runs of words, whatever their letter case, accents and punctuation."""
        words = list(re.finditer(_ASCII_WORD if text.isascii() else _WORD, _fold(text)))
        anchors = self._types({word[0] for word in words})
        candidates = [
            candidate
            for at, word in enumerate(words)
            if word[0] in anchors
            for first in _firsts(words, at)
            for candidate in _candidates(text, words[first : first + _LONGEST_PHRASE])
        ]
        types = self._types({term for term, _, _ in candidates})
        return [
            Finding(start, end, types[term], REASON) for term, start, end in candidates if types.get(term)
        ]

    def _read_numbers(self) -> None:
        unread, self._unread_numbers = self._unread_numbers, {}
        for type, numbers in unread.items():
            self.learn(terms(type, numbers))

    def _numbers(self, text: str) -> Iterator[Finding]:
        self._read_numbers()
        for number in re.finditer(_NUMBER, text):
            term = _number_term(number[0])
            is_telling = term[1:].isdigit() or number[0] != text
            if is_telling and (type := self._types([term]).get(term)):
                yield Finding(*number.span(), type, REASON)

    def _types(self, asked: Collection[str]) -> dict[str, str]:
        types = dict(self._recall(asked)) if self._recall and asked else {}
        for terms in filter(None, (self._old, self._new)):
            for term in filter(terms.__contains__, asked):
                types[term] = terms[term] or types.get(term, "")
        return types


def terms(type: str, values: Iterable[str]) -> dict[str, str]:
    """What to look for, with its type, to find these values again without wiping everyday words.

    A term is a phrase in lower case, a capitalised word that counts only so, a word as it is written after a
    `=`, or a number after a `#`. A word with no type is where a phrase may start.
    """
    if type in _NOT_REPEATED:
        return {}
    distinct = set(values)
    joined = "\0".join(["", *distinct, ""])
    if re.fullmatch(rf"(?>(?:\0{_WHOLE_NUMBER})*)\0", joined):  # phone numbers alone need no sorting out
        return dict.fromkeys(_number_terms(distinct), type)
    numbers = set(re.findall(rf"\0({_WHOLE_NUMBER})(?=\0)", joined))
    names = _plain_names(joined) if type == "name" else set()
    found = dict.fromkeys(_number_terms(numbers), type) | _plain_name_terms(names)
    for value in distinct - numbers - names:
        words = _words(value) if len(value) <= _LONGEST_VALUE else []
        telling = [word for word in words if word not in _NOBODY and not word.isdigit()]
        if not telling or (type in _SECRETS and not re.fullmatch(r"(?=.*\d)\S{6,}", value)):
            continue
        found.setdefault(next(word for word in words if not word.isdigit()), "")
        if len(words) > 1 and len(value) > 5 and (type != "name" or len(telling) > 1):
            found.update(dict.fromkeys(_phrases(words, type), type))
        elif type == "username" and len(value) > 4:
            found[words[0]] = type
        if type == "name" and len(words) <= 5 and not re.search(r"[(){}=#_]|^[A-Z]{3}$", value):
            for word in filter(lambda word: len(word) > 2, telling):
                found.setdefault(word, "")
                found[word.capitalize()] = type
    return found


def _plain_names(joined: str) -> set[str]:
    names = set(re.findall(r"\0([A-Z][a-z]{2,40} [A-Z][a-z]{2,40})(?=\0)", joined))
    return {name for name in names if _NOBODY.isdisjoint(name.lower().split())}


def _plain_name_terms(names: Collection[str]) -> dict[str, str]:
    """What `terms` would make of each `Ann Lee`, for a whole column at once."""
    words = " ".join(names).lower().split()
    firsts, lasts, distinct = words[::2], words[1::2], set(words)
    phrases = map(" ".join, chain(zip(firsts, lasts, strict=True), zip(lasts, firsts, strict=True)))
    return dict.fromkeys(distinct, "") | dict.fromkeys(chain(phrases, map(str.capitalize, distinct)), "name")


def _guessed_terms(type: str, value: str) -> dict[str, str]:
    """One word of a guess counts alone only as it is written, if it is rare and the lists know the name."""
    from gate.detect.lexicon import Kind, has_one_form, is_common, kind

    if type == "name" and all(kind(word) is Kind.WORD for word in value.split()):
        return {}
    found = {term: own if " " in term else "" for term, own in terms(type, [value]).items()}
    if type == "name" and any(kind(word) not in (Kind.WORD, Kind.UNKNOWN) for word in value.split()):
        words = (word for word in re.findall(r"[^\W\d_]{3,}", value) if _fold(word).capitalize() in found)
        rare = (
            word
            for word in words
            if not is_common(_fold(word)) and (kind(word) is not Kind.WORD or has_one_form(word))
        )
        found.update({f"={word}": type for word in rare})
    return found


@lru_cache(maxsize=1024)
def certain_terms(type: str, value: str) -> dict[str, str]:
    """The terms of a value that is surely personal and is looked for in its own record only."""
    words = _words(value[:1000])
    whole = "".join(words)
    if len(whole) < 3 and whole.isascii():
        # Two letters are a name only in their own case: Li, but not "in" for the state IN.
        return {whole: "", f"={value.strip()}": type} if len(whole) == 2 and whole.isalpha() else {}
    # People write one part of a name without the other.
    parts = [word for word in words if len(word) > 2 or not word.isascii()] if type == "name" else []
    return {words[0]: "", **dict.fromkeys([*_phrases(words, type), *parts], type)}


def shares_a_word(text: str, values: Iterable[str]) -> bool:
    """A quick test for whether `text` may repeat one of the values."""
    return not set(_words(text)).isdisjoint(_words(" ".join(values)))


def _phrases(words: Sequence[str], type: str) -> Iterator[str]:
    yield " ".join(words[:_LONGEST_PHRASE])
    if type == "address":  # people shorten one from its end
        yield from (" ".join(words[:count]) for count in range(3, min(len(words), _LONGEST_PHRASE)))
    if type == "name" and len(words) == 2:
        yield f"{words[1]} {words[0]}"


def _firsts(words: Sequence[re.Match[str]], anchor: int) -> Iterator[int]:
    """A phrase starts at its anchor, or at the numbers before it."""
    yield anchor
    for first in range(anchor - 1, max(anchor - _LONGEST_PHRASE, -1), -1):
        if not words[first][0].isdigit():
            return
        yield first


def _candidates(text: str, words: Sequence[re.Match[str]]) -> Iterator[tuple[str, int, int]]:
    """The terms that these words could be, from the first one on, with their spans."""
    phrase, (start, end) = words[0][0], words[0].span()
    yield from ((term, start, end) for term in (phrase, f"={text[start:end]}"))
    if not text[start].islower():
        yield phrase.capitalize(), start, end
    for length, word in enumerate(words[1:], 2):
        if not _GAP.fullmatch(text, end, word.start()):
            return
        phrase, end = f"{phrase} {word[0]}", word.end()
        if length == _LONGEST_PHRASE and (rest := re.compile(r"[\w+/=.-]*\w").match(text, end)):
            end = rest.end()
        yield phrase, start, end


def _number_terms(numbers: Collection[str]) -> Iterable[str]:
    digits = "\0".join(numbers).translate(dict.fromkeys(NUMBER_SIGNS)).split("\0")
    if numbers and min(map(len, digits)) >= _OWN_NUMBER:
        return [f"#{number[-_NATIONAL_NUMBER:]}" for number in digits]
    return map(_number_term, numbers)


def _number_term(number: str) -> str:
    digits = re.sub(r"\D", "", number)
    return f"#{digits[-_NATIONAL_NUMBER:]}" if len(digits) >= _OWN_NUMBER else f"#={number}"


def _with_numbers(texts: Batch) -> Iterable[int]:
    """The indexes of the texts that hold a long number."""
    if b"0" * _SHORTEST_NUMBER not in texts.zeroed.translate(None, NUMBER_SIGNS):
        return ()
    telling = set(filter(re.compile(_NUMBER.encode()).search, texts.distinct_shapes))
    return compress(count(), map(telling.__contains__, texts.shapes)) if telling else ()


def _words(text: str) -> list[str]:
    return re.findall(_ASCII_WORD if text.isascii() else _WORD, _fold(text))


def _letter_words(joined: str) -> str:
    """The folded words of letters with spaces between them, and the gaps between texts."""
    if joined.isascii():
        return joined.encode().translate(_LETTERS).decode()
    return " ".join(re.findall(rf"{_LETTER_WORD}|{GAP}", _fold(joined)))


def _fold(text: str) -> str:
    """Lower case without accents. It has the same length, so spans carry over."""
    return text.lower() if text.isascii() else text.translate({ord(sign): _plain(sign) for sign in set(text)})


@lru_cache(maxsize=8192)
def _plain(sign: str) -> str:
    return (normalize("NFD", sign) if sign < "\u0e00" else sign).lower()[0]
