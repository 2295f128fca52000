"""The keys in a line of test_decoding's output. The rest of the line is passed over, and nothing is kept."""

import re
from collections.abc import Sequence

Key = tuple[bytes, ...]  # raw, as Postgres text in the database's encoding

_NAME = rb'(?:(?>(?:"[^"]*+")+)|[a-z0-9_$]++)'
_HEAD = re.compile(rb"table (%b\.%b): (INSERT|UPDATE|DELETE):" % (_NAME, _NAME))
_CELL = re.compile(rb""" (%b)\[(?:"[^"]*+"|[^":])*?\]:(?:B?((?>(?:'[^']*+')+))|([^ ]++))""" % _NAME)
_OLD, _NEW = b" old-key:", b" new-tuple:"
_ABSENT = (b"null", b"unchanged-toast-datum")


class Line:
    def __init__(self, head: re.Match[bytes]) -> None:
        self.relation, self._action = head.groups()
        self._text, self._start = head.string, head.end()

    @classmethod
    def parse(cls, text: bytes) -> "Line | None":
        """None for a line that is about no single row."""
        return cls(head) if (head := _HEAD.match(text)) else None

    def steps(self, columns: Sequence[bytes]) -> list[tuple[Key, int]] | None:
        """Each key, with 1 if it appears, -1 if it disappears and 0 if it stays. None if one is missing."""
        if not self._text.startswith(_OLD, self._start):
            key, _ = self._key(columns, self._start, to_end=False)
            return [(key, {b"INSERT": 1, b"UPDATE": 0, b"DELETE": -1}[self._action])] if key else None
        old, end = self._key(columns, self._start + len(_OLD), to_end=True)
        if not old or not self._text.startswith(_NEW, end):
            return None
        new, _ = self._key(columns, end + len(_NEW), to_end=False)
        return [(old, -1), (new, 1)] if new else None

    def _key(self, columns: Sequence[bytes], place: int, to_end: bool) -> tuple[Key | None, int]:
        """Cells are read in turn, so that no value can pass for a column. Also gives where it stopped."""
        found: dict[bytes, bytes] = {}
        while (to_end or len(found) < len(columns)) and (cell := _CELL.match(self._text, place)):
            place = cell.end()
            if cell[1] in columns and cell[3] not in _ABSENT:
                found[cell[1]] = cell[3] or cell[2][1:-1].replace(b"''", b"'")
        return tuple(map(found.__getitem__, columns)) if len(found) == len(columns) else None, place
