"""People's names in running text.

A run of capitalised words is a candidate. The word lists say how much it looks like a name, and the words
around it make up the rest: `Marisol Quintero` needs nothing more, `Marisol` a sentence, `Wrenfield` a cue.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from gate.detect import escapes, grammar, lexicon, search
from gate.detect.candidates import LONGEST_NAME, RUN, Candidate, Look, candidates_in
from gate.detect.escapes import Span
from gate.detect.lexicon import Kind
from gate.detect.names import is_full_name

FULL_NAME = 0.85  # the confidence in two or more words
ONE_WORD = 0.8

_LONGEST_ABBREVIATION = 3  # letters
_CONTEXT = 48  # characters read on each side of a candidate

# A word with a capital that is not alone in its cell, as most ids, codes and statuses are.
_IN_COMPANY = r"[A-Z\x80][\w\x80'-]*[^\w\x80\x00-]|[^\w\x80\x00-][A-Z\x80]|\x80s\b"
_IS_A_FIRM = r"(?:(?:,| and| &) \w+)* is an? (?:\w+ ){0,2}(?:agency|bank|brand|company|firm|town|city)\b"
_TITLES = "|".join(sorted(grammar.TITLES - {"ms", "miss", "rev", "mx", "dr"}))
# After these comes a name, even if it is an ordinary word or has no capital.
_INTRODUCTION = (
    r"\b(?:(?i:(?:(?:my|his|her) (?:\w+ )?(?:sur)?|(?:first|last|middle|maiden) )name(?: is| was|'s|\x80s)"
    rf"|(?:{_TITLES})\.?)|M[sx]\.?|Miss|Dr\.?|dr\.) "
)
_SURE_INTRODUCTION = r"(?:\bM(?:r|rs|s)\.?|Dr\.| is| was|['’]s) \Z"  # not `Cache Miss Ratio` or `MR Review`
# A line of chat: somebody speaks of people, with no capitals and no code.
_CHAT = r"[a-z\d\x80 ,.:'\"!?-]*"
_CHAT_LINE = rf"[\n\x00](?:{_CHAT}[ \"])?(?:i|i'm|my|me|he|she|his|her|hi|thanks|\w+'s),? {_CHAT}\r?[\n\x00]"

_BEFORE_REVERSED = re.compile(r"([^\w\0]*)(\w*)[ '’-]?(\w*)")  # reversed, to start at the candidate
_AFTER = re.compile(r"([^\w\n\0]*)(\w*)[^\n\0]*")


class _Setting(NamedTuple):
    """What stands on each side of a candidate."""

    before: tuple[str, str]  # two words, in lower case
    left_gap: str  # between the nearer of them and the candidate
    right_gap: str
    after: str  # one word, as it is written
    rest: str  # what follows the candidate on its line
    follows_capital: bool

    @property
    def previous(self) -> str:
        """The word before it, if only a space lies between."""
        return self.before[1] if self.left_gap == " " else ""

    @property
    def following(self) -> str:
        return self.after if self.right_gap == " " else ""


def is_persons_name(text: str) -> bool:
    """Whether a whole value is somebody's name: `Marisol Quintero` or `Lee, Ann`, but not `Blue Widget`."""
    if not is_full_name(text):
        return False
    surname, comma, given = text.strip().partition(", ")
    text = f"{given} {surname}" if comma else surname
    return any(one[:2] == (0, len(text)) and one.look >= Look.SURNAME for one in candidates_in(text))


def spans(text: str) -> list[Span]:
    """The names in `text`. Each line and each cell is judged alone, but for a signature's greeting."""
    text = _with_capitals(text)
    data = escapes.narrow(text)
    found = [span for _, start in search.places(_INTRODUCTION, data) for span in _introduced(text, start)]
    if not any(search.places(_IN_COMPANY, data)):
        return found
    runs, line_end = _compiled(RUN), _compiled(r"[\n\0]|\Z")
    promising = {run: names for run in set(runs.findall(text)) if (names := candidates_in(run))}
    lines: dict[int, list[Candidate]] = {}
    end = -1
    for run in runs.finditer(text) if promising else ():
        if run[0] in promising:
            at = run.start()
            if at > end:
                end = next(line_end.finditer(text, at)).start()
            placed = [
                Candidate(at + one.start, at + one.end, one.look, one.words) for one in promising[run[0]]
            ]
            lines.setdefault(end, []).extend(placed)
    return found + [span for candidates in lines.values() for span in _in_line(text, candidates)]


def _with_capitals(text: str) -> str:
    """The same text, at the same indexes, with the capitals that chat leaves off its names."""
    pieces: list[str] = []
    done = 0
    for start, end in search.places(_CHAT_LINE, escapes.narrow(f"\n{text}\n"), overlap=1):
        words = re.split(r"(\W+)", text[start : end - 2])
        for at in range(0, len(words), 2):
            word = words[at]
            follows_name = at > 0 and words[at - 2].istitle() and words[at - 1] in (" ", ". ")
            is_surname = follows_name and word.isalpha() and lexicon.kind(word) is not Kind.WORD
            is_initial = follows_name and len(word) == 1 and words[at + 1 : at + 2] == [". "]
            if (is_surname or is_initial or lexicon.is_familiar(word)) and len(word.title()) == len(word):
                words[at] = word.title()
        pieces += (text[done:start], *words)
        done = end - 2
    return "".join(pieces) + text[done:]


def _in_line(text: str, candidates: Sequence[Candidate]) -> list[Span]:
    names: list[Candidate] = []
    doubtful: list[Candidate] = []
    for one in candidates:
        setting = _setting(text, one)
        if not _names_a_thing(one, setting):
            (names if _is_name(one, setting) else doubtful).append(one)
    if names and doubtful:
        names = _with_vouched(text, names, doubtful)
    return [(one.start, one.end, "name", FULL_NAME if one.words[1:] else ONE_WORD) for one in names]


def _with_vouched(text: str, found: list[Candidate], doubtful: list[Candidate]) -> list[Candidate]:
    """A name vouches for its own parts, and for the others in a list: Vizirov, Barrett and Jones."""
    known = {word for one in found for word in one.words if len(word) > 1}
    names = {*found, *(one for one in doubtful if not known.isdisjoint(one.words))}
    pairs = list(pairwise(sorted(found + doubtful)))
    for one, other in (*pairs, *(pair[::-1] for pair in reversed(pairs))):
        between = text[min(one.end, other.end) : max(one.start, other.start)]
        is_alike = len(other.words) == len(one.words) or other.look > Look.POSSIBLE
        if one in names and is_alike and between in (", ", " and ", ", and ", " & ", " or "):
            names.add(other)
    return list(names)


def _setting(text: str, candidate: Candidate) -> _Setting:
    start, end = candidate.start, candidate.end
    before = _BEFORE_REVERSED.match(text[max(0, start - _CONTEXT) : start][::-1])
    after = _AFTER.match(text, end, end + _CONTEXT)
    assert before and after
    gap, nearer, farther = before[1][::-1], before[2][::-1].lower(), before[3][::-1].lower()
    if "\n" in gap and not _is_greeting(farther, nearer, gap):
        gap, nearer, farther = gap.rpartition("\n")[2], "", ""
    return _Setting((farther, nearer), gap, after[1], after[2], after[0], before[2][-1:].isupper())


def _names_a_thing(candidate: Candidate, setting: _Setting) -> bool:
    """San Bernardino, Johnson Inc, `class Ada`, Calvin Klein Jeans."""
    previous = setting.before[1] if setting.left_gap in (" ", ". ") else ""
    if " is a" in setting.rest and _compiled(_IS_A_FIRM).match(setting.rest):
        return True
    lead = " ".join(setting.before)
    if (lead in grammar.EMPLOYING or lead in grammar.BY_SOFTWARE) and candidate.look < Look.CERTAIN:
        return True
    if previous in grammar.KEYWORDS and not candidate.words[1:]:
        return True
    if not grammar.PLACE_STARTS.isdisjoint((previous, candidate.words[0].lower())):
        return previous != "new" or not candidate.words[1:]
    if setting.right_gap in (" ", ", ") and setting.after.lower() in grammar.THING_ENDS:
        return setting.after[0].isupper()
    goes_on = setting.right_gap == " " and setting.after.istitle() and len(setting.after) > 1
    if not goes_on or setting.after.lower() in grammar.FUNCTION_WORDS or _is_cued(setting):
        return False
    noun = setting.after.lower()
    is_someones = noun in grammar.PAPERWORK or lexicon.is_occupation(noun)
    is_someones = is_someones or (previous != "" and previous not in grammar.DETERMINERS)
    return candidate.look < Look.CERTAIN or not is_someones


def _is_name(candidate: Candidate, setting: _Setting) -> bool:
    words, look = " ".join(candidate.words), candidate.look
    previous, following = setting.previous, setting.following
    if look is Look.CERTAIN:
        return previous not in ("in", "near") or not lexicon.is_place(words)
    if _is_cued(setting):
        return look > Look.POSSIBLE or not lexicon.is_region(words)
    if previous in grammar.DETERMINERS or previous in grammar.PLACE_LEADS:
        return False
    is_subject = following in grammar.AUXILIARIES or (following.islower() and following.endswith("ed"))
    if look is Look.POSSIBLE:  # Quionia had lost her card
        return is_subject and _compiled(r"\b(?:s?he|his|her)\b").search(setting.rest) is not None
    if previous in ("to", "from", "of") and lexicon.is_place(words):
        return False
    is_owner = setting.right_gap in ("'", "’") and setting.after == "s"
    if is_owner or is_subject or (len(candidate.words) > 1 and _is_credited(setting)):
        return True
    if look is Look.SURNAME:
        ends_phrase = not following or following in grammar.FUNCTION_WORDS
        return ends_phrase and (
            previous in ("by", "with") or (previous.isalpha() and len(candidate.words) > 1)
        )
    return _is_in_sentence(setting)


def _is_credited(setting: _Setting) -> bool:
    """Fix the planner (Masahiko Sawada)."""
    return setting.left_gap.endswith((" (", " [")) and setting.right_gap.startswith((")", "]", ", "))


def _is_in_sentence(setting: _Setting) -> bool:
    """Whether a sentence goes on around it, as it does not around a cell, a heading or a list's item."""
    previous, following = setting.previous, setting.following
    is_speaker = not setting.before[1] and setting.right_gap.startswith(": ") and setting.after[:1].isupper()
    is_addressed = setting.right_gap == ", " and setting.after.islower()
    is_addressed = is_addressed or (setting.left_gap == ", " and setting.right_gap[:1] in ("?", "!"))
    # Called Mary, but not Queen Mary.
    is_object = previous.isalpha() and not setting.follows_capital
    is_object = is_object or previous in grammar.FUNCTION_WORDS or previous.endswith("ed")
    return is_object or following.islower() or is_speaker or is_addressed


def _is_cued(setting: _Setting) -> bool:
    """Whether the words beside it are ones that go with a person."""
    farther, nearer = setting.before
    if setting.right_gap in (" ", ", ") and setting.after in grammar.ACTING:
        return nearer not in grammar.DETERMINERS
    job = setting.right_gap == ", " and _compiled(r", (?:the|an?|our) (?:\w+ )?(\w+),").match(setting.rest)
    if job and lexicon.is_occupation(job[1].lower()):
        return True
    if _is_greeting(farther, nearer, setting.left_gap):
        return setting.left_gap.strip() in ("", ",", "!")
    if nearer.removesuffix("s") in grammar.PEOPLE or nearer in grammar.PEOPLE:
        return setting.left_gap in (" ", ", ", ": ", " (")
    if f"{farther} {nearer}" in grammar.ADDRESSING_PAIRS:
        return setting.left_gap in (" ", ": ")
    return setting.left_gap == " " and nearer in grammar.ADDRESSING


def _is_greeting(farther: str, nearer: str, gap: str) -> bool:
    if nearer in grammar.SIGN_OFFS:
        return gap.startswith((",\n", ",\r\n"))
    return nearer in grammar.GREETINGS or (farther == "good" and nearer in grammar.TIMES_OF_DAY)


def _introduced(text: str, start: int) -> list[Span]:
    """The name, if any, that follows a title or `my name is`."""
    words = _compiled(r"[^\W\d_]+(?:['’-][^\W\d_]{2,})*(?!\w)(?:(?<=\b\w)\.)?( ?)")
    is_sure = _compiled(_SURE_INTRODUCTION).search(text, max(0, start - _CONTEXT), start) is not None
    name: list[re.Match[str]] = []
    while len(name) < LONGEST_NAME and (word := words.match(text, name[-1].end() if name else start)):
        if not _is_introduced(word[0].strip(" ."), is_sure=is_sure and not name):
            break
        name.append(word)
    return [(start, name[-1].start(1), "name", FULL_NAME if name[1:] else ONE_WORD)] if name else []


def _is_introduced(word: str, *, is_sure: bool) -> bool:
    if word.lower() in grammar.NEVER_NAMES:
        return False
    if len(word) == 1 or word.lower() in grammar.PARTICLES or (is_sure and word.istitle()):
        return True
    kind = lexicon.kind(word)
    if word.istitle():
        return kind is not Kind.WORD or not lexicon.is_common(word)
    return kind is not Kind.WORD and (kind is not Kind.UNKNOWN or len(word) > _LONGEST_ABBREVIATION)


@cache
def _compiled(regex: str) -> re.Pattern[str]:
    return re.compile(regex)
