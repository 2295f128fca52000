"""Cuts the lines of a table into cells and puts them together again. It knows nothing of personal data."""

import re
from collections.abc import Sequence
from itertools import pairwise, repeat
from operator import itemgetter
from unicodedata import category, east_asian_width

from gate.redact.lines import JOINTS

# Decoded text never holds these, so they can stand for a delimiter or a newline that is inside a cell.
_DELIMITER, _NEWLINE, _CUT, _NEXT_LINE = "\ud800", "\ud801", "\ud802", "\ud803"
_BARS = "┆|│║┃"
_SPACE = " \t\r\ufeff"


class Layout:
    """Cells between delimiters, perhaps padded or in CSV's quotes."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter, self.is_undivided = delimiter or _CUT, not delimiter
        self.quotes_newlines = delimiter in (",", ";")

    def protect(self, text: str) -> str:
        """The text with no delimiter or newline left inside a cell, as far as they can be told apart."""
        if '"' not in text or self.is_undivided:
            return text
        # psql -A and mysql never quote, so there a stray quote must not swallow the rows below it.
        inside = '[^"]*+' if self.quotes_newlines else r'[^"\n]*+'
        edge = rf"[^{self.delimiter}\r\n\ufeff ]"
        parts = re.split(rf'("(?<!{edge}"){inside}(?>(?:""{inside})*)"(?!{edge}))', text)
        quoted = _CUT.join(parts[1::2]).replace(self.delimiter, _DELIMITER).replace("\n", _NEWLINE)
        parts[1::2] = quoted.split(_CUT) if quoted else []
        return "".join(parts)

    def restore(self, text: str) -> str:
        if text.isascii():
            return text
        return text.replace(_DELIMITER, self.delimiter).replace(_NEWLINE, "\n").replace(_CUT, "")

    def is_unfinished(self, protected: str) -> bool:
        """Whether the text stops inside a cell."""
        if not self.quotes_newlines or protected.count('"') % 2 == 0:
            return False
        opening = rf'"(?<![^{self.delimiter}\n\ufeff]")'
        return re.search(rf'{opening}[^"]*+(?>(?:""[^"]*+)*)\Z', protected) is not None

    def names(self, line: str) -> list[str]:
        if self.delimiter == "|":  # sqlite heads a column with its expression
            line = line.replace(" || ", f" {_DELIMITER * 2} ")
        names = self.read(self.protect(line.rstrip("\n")).split(self.delimiter))
        return [" ".join(name.split()) if "\n" in name else name for name in names]

    def fits(self, line: str, width: int, *, padded: bool) -> bool:
        return line.count(self.delimiter) == width - 1 and not (padded and self.is_undivided)

    def misfits(self, lines: list[str], width: int) -> list[int]:
        counts = list(map(str.count, lines, repeat(self.delimiter)))
        if counts.count(width - 1) == len(counts):
            return []
        return [at for at, count in enumerate(counts) if count != width - 1]

    def join_lines(self, column: list[str], position: int) -> list[str]:
        """The column with each cell that runs over several lines made one."""
        return column

    def split_lines(self, column: list[str]) -> list[str]:
        return column

    def read(self, raw: list[str]) -> list[str]:
        texts = list(map(str.strip, raw, repeat(_SPACE)))
        joined = "".join(texts)
        if '"' in joined:
            texts = [text[1:-1].replace('""', '"') if _is_quoted(text) else text for text in texts]
        return list(map(self.restore, texts)) if _DELIMITER in joined or _NEWLINE in joined else texts

    def write(self, raw: str, text: str) -> str:
        body = raw.strip(_SPACE)
        lead = raw[: raw.index(body)] if body else raw[: raw.startswith(" ")]
        tail = raw[len(lead) + len(body) :]
        if _is_quoted(body) or (self.quotes_newlines and self.delimiter in text):
            text = '"' + text.replace('"', '""').replace("\n", _NEWLINE) + '"'
        if not tail.startswith(" ") and not (lead and not body):
            return lead + text + tail
        end = tail.lstrip(" ")
        if len(lead + text) >= len(raw):
            lead = lead[:1]
        return f"{lead}{text} ".ljust(len(raw) - len(end)) + end

    def write_all(self, raw: list[str], text: str) -> list[str]:
        joined = "\n".join(raw)
        if not any(sign in joined for sign in ('"', "\n ", " \n", "\r")) and joined == joined.strip(_SPACE):
            return [self.write("", text)] * len(raw)
        firsts, lasts = map(itemgetter(slice(1)), raw), map(itemgetter(slice(-2, None)), raw)
        shapes = list(zip(map(len, raw), firsts, lasts, strict=True))
        written = {
            shape: self.write(cell, text) for shape, cell in dict(zip(shapes, raw, strict=True)).items()
        }
        return list(map(written.__getitem__, shapes))


class Spaced(Layout):
    """Columns with only spaces between them, as pandas and kubectl print them."""

    def __init__(self) -> None:
        super().__init__("")

    def protect(self, text: str) -> str:
        return re.sub(r"(?<=  )(?=\S)", _CUT, text)


class Ruled(Layout):
    """A table with a line of dashes under its header, which shows where the columns are."""

    def __init__(self, header: str, rule: str) -> None:
        rule = rule.rstrip()
        super().__init__(next((bar for bar in _BARS if bar in header), "") if set(rule) & set(JOINTS) else "")
        self._is_markdown = "|" in rule
        self.boxed = rule[0] in JOINTS and not self._is_markdown
        self._width = len(header.split(self.delimiter))
        if self.delimiter == _CUT:
            self._edges = [gap.end() for gap in re.finditer(r"(?<=\S) +", rule)]
        else:
            self._edges = [at for at, sign in enumerate(rule) if sign in JOINTS]
        self._sizes = [end - start - 1 for start, end in pairwise([-1, *self._edges, len(rule)])]
        self._continues = not self._is_markdown and (self.delimiter != _CUT or header.startswith(" "))

    def protect(self, text: str) -> str:
        if self._is_markdown:
            return text.replace("\\|", "\\" + _DELIMITER)
        if not self._edges:
            return text
        lines = text.split("\n")
        for at in range(len(lines)) if self.delimiter == _CUT else self.misfits(lines, self._width):
            lines[at] = self._cut(lines[at])
        return "\n".join(lines)

    def fits(self, line: str, width: int, *, padded: bool) -> bool:
        """Any short line fits columns with no bar between them, unless it must be `padded` to the end."""
        is_long = _width(line) >= sum(self._sizes) and width > 1
        return line.count(self.delimiter) == width - 1 and (is_long or not (padded and self.is_undivided))

    def _cut(self, line: str) -> str:
        """Cuts a line at the rule's edges, or leaves it whole if they do not fall between cells."""
        is_bar = self.delimiter != _CUT
        # Clients differ on whether a wide character takes one place or two.
        ways = {tuple(self._edges), tuple(_indexes(line, self._edges))}
        if is_bar:
            ways = {way for way in ways if all(line[at : at + 1] == self.delimiter for at in way)}
        else:
            ways = {way for way in ways if all(line[at - 1 : at] in _SPACE for at in way)}
        cuts = [[line[a + is_bar : b] for a, b in pairwise([-is_bar, *way, len(line)])] for way in ways]
        if not line.strip() or len({tuple(map(str.strip, cells)) for cells in cuts}) != 1:
            return line
        return self.delimiter.join(cell.replace(self.delimiter, _DELIMITER) for cell in cuts[0])

    def is_unfinished(self, protected: str) -> bool:
        last = protected.rstrip("\n").rpartition("\n")[2].split(self.delimiter)
        return any(self._runs_on(cell, position) for position, cell in enumerate(last[: len(self._sizes)]))

    def _runs_on(self, cell: str, position: int) -> bool:
        """psql ends a line of a longer cell with + (newline) or . (wrapped), in place of the padding."""
        cell = cell.rstrip("\r")
        return (
            self._continues and cell.endswith(("+", ".", "↵", "…")) and _width(cell) == self._sizes[position]
        )

    def join_lines(self, column: list[str], position: int) -> list[str]:
        ends = "\n".join(column).replace("\r", "") + "\n"
        if position >= len(self._sizes) or not any(f"{sign}\n" in ends for sign in "+.↵…"):
            return column
        joints = [_NEXT_LINE if self._runs_on(cell, position) else "\n" for cell in column[:-1]]
        return "".join(map(str.__add__, column, [*joints, ""])).split("\n")

    def split_lines(self, column: list[str]) -> list[str]:
        joined = "\n".join(column)
        return joined.replace(_NEXT_LINE, "\n").split("\n") if _NEXT_LINE in joined else column

    def read(self, raw: list[str]) -> list[str]:
        texts = list(map(str.strip, raw, repeat(_SPACE)))
        joined = "".join(texts)
        if _NEXT_LINE in joined:
            texts = [re.sub(rf"[.…]\r?{_NEXT_LINE}.?", "", text) for text in texts]
            texts = [re.sub(rf"(?<! ) *+[+↵]\r?{_NEXT_LINE} ?", "\n", text) for text in texts]
        return list(map(self.restore, texts)) if _DELIMITER in joined else texts

    def write(self, raw: str, text: str) -> str:
        if _NEXT_LINE not in raw:
            return super().write(raw.replace('"', "'"), text.replace("\n", " "))
        *firsts, last = raw.split(_NEXT_LINE)
        lines = [*text.split("\n", len(firsts)), *[""] * len(firsts)]
        written = [
            f" {line}".ljust(len(old.rstrip("\r")) - 1) + "+"
            for old, line in zip(firsts, lines, strict=False)
        ]
        return _NEXT_LINE.join([*written, self.write(" " + last[1:], lines[len(firsts)])])

    def write_all(self, raw: list[str], text: str) -> list[str]:
        if _NEXT_LINE in "".join(raw):
            return [self.write(cell, text) for cell in raw]
        return super().write_all(raw, text)


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == '"' == text[-1]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if category(char) in ("Mn", "Me", "Cf") else 1 + (east_asian_width(char) in "WF") for char in text
    )


def _indexes(line: str, places: Sequence[int]) -> Sequence[int]:
    """The indexes of the characters that a terminal shows at these places."""
    if line.isascii():
        return places
    index_at, place = {}, 0
    for index, char in enumerate(line):
        index_at[place] = index
        place += _width(char)
    return [index_at.get(at, len(line) + max(0, at - place)) for at in places]
