"""Tables that mark each cell and row: LaTeX, AsciiDoc, sqlite's ascii and tcl modes, and a client's HTML."""

import re
from typing import NamedTuple

from gate.find.readers.grid import Cell, Grid, for_pieces, named
from gate.find.readers.headers import is_sure
from gate.find.readers.lines import is_label
from gate.find.readers.markup import ENTITIES
from gate.find.reading import Reading, Scope
from gate.find.spellings import JSON_STRING, PLAIN, Escaped, Spelling


class _Format(NamedTuple):
    """Regexes. What none of their groups holds is never searched, so it must have no room for a value."""

    opener: str
    row: str
    cell: str  # it has a group called `text`
    spelling: Spelling
    between: str = ""  # rules and the like, before any row
    closer: str = ""
    unfinished: str = r"\s*\Z"  # the start of a row whose end has not yet come


_LATEX = _Format(
    opener=r" *\\begin\{(?:tabular|longtable)\}\{(?:[lcr| ]|@\{\}|p\{[\d.]+\\?[a-z]+\})*\}\r?\n",
    between=r"\s*\\(?:hline|\w{3,6}rule|end\w{4,9}|multicolumn\{2\}\{[c|]+\}\{\\textit\{Record \d+\}\} \\\\)",
    row=r"\s*+(?!\\end\{)((?:[^\n]|\n&\n)*?) ?\\(?:\\|tabularnewline)(?: *\\hline)? *\r?(?:\n|\Z)",
    cell=r"(?:^|&)\s*+(\\raggedright\{)?(?P<text>(?:\\.|[^&])*?)(?(1)\}\n?)(?=&|\Z)",
    closer=r"\s*\\end\{(?:tabular|longtable)\}(?:\s*\\noindent \(\d+ rows?\) \\\\)?",
    unfinished=r"\s*(?:\\raggedright|\Z)",
    spelling=Escaped("\\", r"\\[&%$#_{}]", lambda escape: escape[1], str),
)
_ASCIIDOC = _Format(
    opener=r'(?:\[(?:(?:options="header"|cols="[<>hl,\d]*"|(?:frame|grid)="(?:none|all)"),?)+\]\r?\n)?\|===+\r?\n',
    between=r"2\+\^\|Record \d+\r?\n|\r?\n",
    row=r"(?!\|===)((?:[<>^]l?)?\|[^\n]*(?:\n(?![<>^]?l?\||2\+\^\|)[^\n]*)*?)\r?\n(?=[<>^]?l?\||2\+\^\|)",
    cell=r"(?s)(?:[<>^]l?)?\| *+(?P<text>(?:\\.|[^|])*?)(?=(?: [<>^]l?| )?\||\Z)",
    closer=r"\|===+(?:\s*\.{4}\s*\(\d+ rows?\)\s*\.{4})?",
    unfinished=r"(?!\|===)[<>^]?l?\||\Z",
    spelling=Escaped("\\", r"\\\|", lambda _: "|", str),
)
_ASCII = _Format(
    opener=r"(?=[^\n\x1e]*+\x1e)",
    row=r"([^\x1e]*+)\x1e",
    cell=r"(?:^|\x1f)(?P<text>[^\x1f]*+)",
    unfinished="",
    spelling=PLAIN,
)
_STRING = r'(?>(?:[^"\\\n]++|\\.)*)'
_TCL = _Format(
    opener=r'(?="\w+" ")',
    row=rf'("{_STRING}"(?: "{_STRING}")*)\r?(?:\n|\Z)',
    cell=rf'"(?P<text>{_STRING})"',
    spelling=JSON_STRING,
)
_ESCAPED = r"(?>(?:[^<]++|<br />)*)"
_TD = rf'<t[hd](?: align="(?:left|right|center)")?>{_ESCAPED}</t[hd]>'
_HTML = _Format(
    opener=r'(?i:<table border="?\d"?>|(?=<tr>))',
    row=rf'(?i)\s*<tr(?: valign="top")?>((?:\s*{_TD})+)\s*</tr>',
    cell=rf"(?i)<t[hd][^>]*>(?:&nbsp; )?(?P<text>{_ESCAPED})<",
    closer=r"(?i)\s*</table>(?:\s*<p>\(\d+ rows?\)<br />\s*</p>)?",
    unfinished=r"(?is)\s*(?:<tr(?!.*</tr>)|\Z)",
    spelling=ENTITIES,
)
_FORMATS = (_LATEX, _ASCIIDOC, _ASCII, _TCL, _HTML)
STARTS = r' *\\begin\{|\[(?:options|cols)="|\|===|[^\n\x1e]*+\x1e|"\w+" "|<(?:table|TABLE|tr|TR)\b'


def read(text: str, at: int, scope: Scope) -> Reading | None:
    for form in _FORMATS:
        # A page has more in it than a client prints, so without a query HTML is read as markup.
        if (form is not _HTML or scope.is_strict) and (opener := re.compile(form.opener).match(text, at)):
            return _table(text, at, opener.end(), form, scope)
    return None


def _table(text: str, start: int, at: int, form: _Format, scope: Scope) -> Reading | None:
    header, at = _row(text, at, form)
    headings = form.spelling.read([raw for _, raw in header])
    names = [re.sub(r"\\[a-z]+|[{}*]", "", heading) for heading in headings]
    if not names or not (is_sure(names, scope) if scope.is_strict else any(map(is_label, names))):
        return None
    fields = named(names, scope)
    grid = Grid(len(names), lambda column: [column._replace(spelling=form.spelling)])
    grid.add_other(header)
    starts = []
    while (row := _row(text, at, form))[0]:
        starts.append(at)
        cells, at = row
        if [raw for _, raw in cells] == [raw for _, raw in header]:  # as on each page of a long table
            grid.add_other(cells)
        elif len(cells) == grid.width:
            grid.add_row(cells)
        else:
            grid.add_other(cells, for_pieces(fields, scope))
    is_sideways = not scope.is_strict and len(grid.labels(names)) > 1
    is_guess = grid.width == 1 and not scope.is_strict  # people write a wider table a cell to a line
    columns = grid.columns(fields, scope, guessed=range(is_guess))
    columns += grid.sideways(header, scope) if is_sideways else []
    at = _skipped(form.between, text, at)
    is_waiting = not scope.is_last and re.compile(form.unfinished).match(text, at) is not None
    end = _skipped(form.closer, text, at)
    return Reading.of_records(text, start, end, columns, starts)._replace(is_waiting=is_waiting)


def _row(text: str, at: int, form: _Format) -> tuple[list[Cell], int]:
    """The cells of the row here, if there is one, and its end."""
    row = re.compile(form.row).match(text, _skipped(form.between, text, at))
    if not row:
        return [], at
    cells = re.finditer(form.cell, row[1])
    return [(row.start(1) + cell.start("text"), cell["text"].rstrip(" ")) for cell in cells], row.end()


def _skipped(pattern: str, text: str, at: int) -> int:
    while (found := re.compile(pattern).match(text, at)) and found.end() > at:
        at = found.end()
    return at
