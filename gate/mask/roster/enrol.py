"""Real values going into a roster: each whole, and the parts and digests that stand for it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple, TypeVar

import numpy as np

from gate.detect.accounts import BUILT_IN
from gate.mask.copytext import Values
from gate.mask.key import Key
from gate.mask.pattern import groups
from gate.mask.roster.hashes import RunHasher, Runs
from gate.mask.roster.letters import Letters
from gate.mask.roster.numbers import national
from gate.mask.roster.parts import halves, name_words, street_name, without_particles
from gate.mask.roster.people import BETWEEN_PARTS, Origin
from gate.mask.roster.store import Additions, Role, Roster

DIGESTS = {32: "md5", 40: "sha1", 56: "sha224", 64: "sha256", 96: "sha384", 128: "sha512"}  # by hex digits

_LONGEST = 254  # characters, as an email may have; a longer value is a note in the wrong column
_SHORTEST = 2  # letters
_MOST_NAME_WORDS = 6
_MOST_REMEMBERED = 20_000  # values of one origin, while the roster is being built
_UNSTORABLE = re.compile("[\\0\\ud800-\\udfff]")  # JSON can spell these, though no column can hold them
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})

Value = TypeVar("Value", bound=str | None)
Pick = Callable[[str], str]  # from a whole masked value, the part that stands for a part of the real one


class _Masks(NamedTuple):
    """What the parts of a value need to know of its origin."""

    role: Role
    columns: int
    mask: Callable[[Sequence[str]], Values]


class Enrolment:
    """Builds the next roster. `digests` are the lengths, in hex digits, of the email digests to include."""

    def __init__(
        self,
        base: Roster,
        origins: Sequence[Origin],
        secret: bytes,
        key: Key | None,
        digests: Collection[int],
    ) -> None:
        self._additions = Additions(base)
        self._entered: dict[int | None, set[str | None]] = defaultdict(set)  # by origin
        self._origins, self._secret, self._key = origins, secret, key
        self._digests = [getattr(hashlib, DIGESTS[length]) for length in digests]

    def roster(self) -> Roster:
        return self._additions.roster()

    def add_rows(self, number: int, columns: Mapping[str, Values]) -> None:
        """`number` is that of an origin, and `columns` hold its inputs."""
        origin = self._origins[number]
        values, *family = (columns[name] for name in origin.columns)
        if origin.fields is not None:
            stand_ins = dict(zip(values, origin.fill(columns, self._key), strict=True))
            filled = _Masks(origin.role, len(origin.parts), lambda wholes: [stand_ins[w] for w in wholes])
            distinct = _usable(stand_ins)
            self._add_parts(filled, origin.role, dict(zip(distinct, distinct, strict=True)), str)
            self._add_derived(filled, distinct)
        elif origin.role is Role.NUMBER:
            placeholder = origin.parts[0].rule.value or ""
            digits = national(filter(None, values), are_phones=placeholder == "[PII:phone]")
            self._enter(Letters(digits), Role.NUMBER, None, [placeholder] * len(digits))
        elif origin.pattern:
            self.add(number, groups(origin.pattern, filter(None, values)))
        elif family:
            pairs = zip(values, *family, strict=True)
            self.add(number, (one + BETWEEN_PARTS + other for one, other in pairs if one and other))
        else:
            self.add(number, values)

    def add(self, number: int, values: Iterable[str | None]) -> None:
        origin, distinct = self._origins[number], _usable(self._new(number, values))
        if origin.role in (Role.LOGIN, Role.EMAIL):
            distinct = [value for value in distinct if value.lower() not in BUILT_IN]
        letters = Letters(distinct)
        self._enter(letters, origin.role, number, letters.shapes())
        self._add_derived(
            _Masks(origin.role, len(origin.parts), partial(origin.mask, key=self._key)), distinct
        )

    def _new(self, number: int | None, values: Iterable[Value]) -> list[Value]:
        """Given names, surnames and the names of streets come again on every page, and are entered once."""
        entered = self._entered[number]
        new = list(filterfalse(entered.__contains__, dict.fromkeys(values)))
        if len(entered) < _MOST_REMEMBERED:
            entered.update(new)
        return new

    def _add_derived(self, origin: _Masks, distinct: Sequence[str]) -> None:
        if origin.role is Role.EMAIL:
            self._add_digests(origin, distinct)
        elif origin.role is Role.STREET:
            streets = dict(zip(map(street_name, reversed(distinct)), reversed(distinct), strict=True))
            names = {name: streets[name] for name in self._new(None, streets) if name != streets[name]}
            self._add_parts(origin, Role.STREET, names, _road)
        elif origin.role is not Role.LOGIN:
            self._add_name_parts(origin, distinct)
        if origin.role not in (Role.LOGIN, Role.EMAIL) and not "".join(distinct).isascii():
            spelt = {_spelt_out(value): value for value in reversed(distinct)}
            self._add_parts(origin, origin.role, {s: v for s, v in spelt.items() if s != v.lower()}, str)

    def _add_name_parts(self, origin: _Masks, names: Sequence[str]) -> None:
        given: dict[str, str] = {}
        family: dict[str, str] = {}
        short: dict[str, str] = {}
        for name in filterfalse(str.isalpha, names):
            words = name.split()
            is_plain = len(words) == 2 and "".join(words).isalpha()
            if is_plain and origin.columns == 2:  # each half is entered from its own column
                continue
            if not is_plain:
                words = without_particles(name_words(name.replace("-", " ")))
            if 1 < len(words) <= _MOST_NAME_WORDS or (words and words != [name] and not words[1:]):
                (family if origin.role is Role.FAMILY else given).setdefault(words[0], name)
                for word in words[1:]:
                    (given if origin.role is Role.GIVEN else family).setdefault(word, name)
                if origin.role is Role.NAME and not is_plain and words[1:]:
                    # Without the title, the middle name or the second surname.
                    short.setdefault(f"{words[0]} {words[-1]}", name)
                    short.setdefault(f"{words[0]} {words[max(len(words) - 2, 1)]}", name)
        if origin.role is Role.NAME:
            self._add_parts(origin, Role.GIVEN, given, lambda masked: halves(masked)[0] or masked)
            self._add_parts(origin, Role.FAMILY, family, lambda masked: halves(masked)[1])
            self._add_parts(origin, Role.NAME, short, str)
        else:
            self._add_parts(origin, origin.role, given | family, str)

    def _add_parts(self, origin: _Masks, role: Role, wholes: Mapping[str, str], pick: Pick) -> None:
        """`wholes` gives, for each part, the value that it is a part of."""
        if wholes:
            masked = origin.mask(list(wholes.values()))
            self._enter(Letters(list(wholes)), role, None, [pick(value) if value else "" for value in masked])

    def _add_digests(self, origin: _Masks, emails: Sequence[str]) -> None:
        if not self._digests:
            return
        masked = [value or "" for value in origin.mask(emails)]
        # Avatar and advertising services hash the address in lower case; a plain md5(email) does not.
        spellings = {email.strip().lower(): new.lower() for email, new in zip(emails, masked, strict=True)}
        spellings.update(zip(emails, masked, strict=True))
        encoded = [email.encode(errors="replace") for email in spellings]
        for digest in self._digests:
            texts = [digest(email, usedforsecurity=False).hexdigest() for email in encoded]
            self._enter(Letters(texts), Role.DIGEST, None, list(spellings.values()))

    def _enter(self, letters: Letters, role: Role, origin: int | None, texts: Sequence[str]) -> None:
        sizes = np.diff(letters.text_starts)
        runs = Runs.straight(letters.text_starts[:-1], letters.text_starts[1:])
        if not (usable := sizes >= _SHORTEST).all():
            runs, texts = runs.only(usable), [texts[index] for index in np.flatnonzero(usable).tolist()]
        hashes = RunHasher(self._secret, letters)(runs)
        self._additions.add(hashes, int(sizes.max(initial=0)), role, origin, texts)


def _usable(values: Iterable[str | None]) -> list[str]:
    distinct = [value for value in values if value and len(value) <= _LONGEST]
    joined = "".join(distinct)
    if "\0" in joined or (not joined.isascii() and _UNSTORABLE.search(joined)):
        return [_UNSTORABLE.sub(" ", value) for value in distinct]
    return distinct


def _road(masked: str) -> str:
    return street_name(masked) or masked


def _spelt_out(value: str) -> str:
    """Müller as Mueller."""
    return value.lower().translate(_SPELT_OUT)
