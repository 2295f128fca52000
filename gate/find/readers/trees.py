"""Names the values of a scanned document: by their keys, or by a column list or a first row."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, pairwise

from gate.detect.names import classify, is_role
from gate.find.fields import UNKNOWN, Field
from gate.find.places import HEADER_KEYS, ITEM, NOWHERE, ROW_CELL_KEYS, STRAY, Place
from gate.find.readers.tokens import Tokens
from gate.find.reading import Column, Scope
from gate.find.records import LABELS, SAMPLE, VALUES, Member, explained, role_of, with_names
from gate.find.spellings import JSON_LITERAL, JSON_STRING, PLAIN, SINGLE_QUOTED
from gate.find.talk import NULLS

# What a SQL client wraps its rows in.
ENVELOPE = frozenset(
    """
    statement_id status manifest error errors error_code message code count row_count rowcount truncated
    chunk_index row_offset _gate_summary
    """.split()  # noqa: SIM905
)
_ROW_KEYS = ("rows", "records", "results", "data", "data_array")
_COLUMN_NAME_KEYS = (0, "name", "label", "title", "field", "column", "column_name", "columnname")
_ABOVE_A_HEADER = ("manifest", "schema", "meta", "metadata", "resultsetmetadata")
_LITERAL = r"(?:-?\d[\d.eE+-]*+|true|false|null|True|False|None|NaN|-?Infinity|[\w.]++\([\d, .']*\)|)"
# A call, a comma that ends a list's last line, or Perl's and PHP's way to write a key.
_OF_CODE = r"(?<![\w.])(?!array|datetime|set|frozenset)[a-z_][\w.]*\(|,\s*\n\s*[}\]]|[\w'] +=>"
_PLAIN_LITERALS = r"(?>(?:[0-9.\0-]++|(?<=\0)(?:null|true|false)\0)*)"
_EVERYWHERE = (0, 1 << 62)
_MOST_CONTEXT = 50  # members of an open object that a lead-in repeats

Bounds = tuple[int, int]


class Tree:
    def __init__(self, tokens: Tokens, scope: Scope, *, is_json: bool, is_assigned: bool) -> None:
        self._is_json, self._is_assigned, self._has_words = is_json, is_assigned, False
        self._tokens, self._scope, self._fields = tokens, scope, scope.fields
        self._below: dict[Place, dict[Place, None]] = {}
        for place in tokens.cells:
            for step in place.path() if place is not NOWHERE else ():
                self._below.setdefault(step.parent, {})[step] = None
        self._headers = dict(self._column_lists())
        classes = () if is_json else re.findall(r"([A-Z]\w*)\(", "\0".join(tokens.distinct_gaps))
        self._is_of_people = any(map(is_role, classes))
        self._people: set[Place] = set()
        self._starts: dict[int, list[int]] = {}
        # One document, and not a stream of them.
        self.is_single = not re.search(r"[}\]]\s*[{\[]", "\0".join(tokens.distinct_gaps))

    def columns(self) -> list[Column]:
        items = [item for item in self.lone_items if item not in NULLS]
        are_names = all(item[0].isupper() for item in items) and bool(with_names([items]))
        above = self._scope.above._replace(holds_names=are_names)
        columns = self._under(self._tokens.root, above, _EVERYWHERE)
        if self._scope.is_strict or not self._is_code():
            return [column for column in columns if column.raw]
        return [self._in_code(column) for column in columns if column.raw]

    @cached_property
    def lone_items(self) -> list[str]:
        """The first values of a flat list, if there is no key, query or variable to say what it holds."""
        item = self._tokens.root.children.get(ITEM)
        return self._sample(item, _EVERYWHERE) if item and self._guesses_names_in(self._scope.above) else []

    def _guesses_names_in(self, above: Field) -> bool:
        return not (self._is_assigned or self._scope.is_strict) and self._fields.guesses_names_in(above)

    def _is_code(self) -> bool:
        """Whether it has variables or calls in it, as a literal in a program may, and printed data not."""
        if self._is_json and not self._has_words:
            return self._is_assigned
        gaps = "\0".join(self._tokens.distinct_gaps)
        return self._is_assigned or self._has_words or re.search(_OF_CODE, gaps) is not None

    def _in_code(self, column: Column) -> Column:
        """There, only what stands right under a personal name counts, and only if it looks the part."""
        field = column.field
        if field.forced or (
            field.type in ("auth_token", "password") and not (column.keys and classify(field.name))
        ):
            return column._replace(field=Field(field.name))
        return column._replace(field=field._replace(holds_names=False), is_guess=True)

    def is_in_doubt(self, record: Place) -> bool:
        """Whether a key that is still to come could change the verdict on those of this object."""
        keys = self._keys(record)
        roles = set(map(role_of, keys))
        fields = self._fields.record(keys, self._fields.named(str(record.key)))
        lacks_label = not roles.isdisjoint(VALUES) and roles.isdisjoint(LABELS)
        return lacks_label or any(field.lacks_owner for field in fields)

    def assume_the_worst(self, record: Place) -> None:
        self._people.add(record)

    def lacks_header(self, step: Place) -> bool:
        """Whether rows stand under this key, with their column names perhaps still to come."""
        return str(step.key).lower() in _ROW_KEYS and bool(self._row(step)) and not self.last_header(step)

    def last_header(self, table: Place) -> list[str] | None:
        row = self._row(table)
        if not row:
            return None
        *_, (bounds, holder) = self._tables(table, _EVERYWHERE)
        return self._listed(holder, bounds) or self._first_row(row, bounds)

    def context(self, step: Place) -> Iterator[tuple[str, str]]:
        """The keys beside `step`, each with its last value as JSON, and the names of the rows under it."""
        instance = self._tokens.last_start(step.parent.depth)
        for other in list(self._below[step.parent])[:_MOST_CONTEXT]:
            values = None if other is step or other in self._below else self._tokens.cells.get(other)
            if values and (last := values.last()).start >= instance:
                yield str(other.key), json.dumps(last.text[:100])
        if header := self.last_header(step):
            yield "columns", json.dumps(header)

    def _under(self, place: Place, field: Field, bounds: Bounds) -> list[Column]:
        """The columns at and below a place, of the values that stand within the bounds."""
        columns = list(self._own(place, field, bounds)) if place in self._tokens.cells else []
        if self._holds_pairs(place):
            pairs = (list(self._below.get(pair, ())) for pair in self._below[place])
            return columns + [
                c for cells in pairs for c in self._rows(cells, self._unnamed(2, field), field, bounds)
            ]
        if self._row(place):
            return columns + self._table(place, field, bounds)
        named = []
        for child in self._below.get(place, ()):
            if child.key == STRAY:
                columns += self._under(child, UNKNOWN, bounds)
            elif isinstance(child.key, str) and child.key:
                named.append(child)
            else:
                columns += self._under(child, field, bounds)
        if not named:
            return columns
        keys = self._keys(place)
        # An email under `contact` shows whose record this is as well as one beside it does.
        contacts = [child for child in named if str(child.key).lower().startswith("contact")]
        others = tuple(key for child in contacts for key in self._keys(child))
        fields = self._fields.under(keys) if self._scope.is_strict else self._fields
        people = self._is_of_people or place in self._people
        record = zip(named, fields.record(keys + others, field, people), strict=False)
        members = [Member(name, self._under(child, name, bounds)) for child, name in record]
        return columns + explained(members, field, lambda: self._instances(place), self._fields)

    def _own(self, place: Place, field: Field, bounds: Bounds) -> Iterator[Column]:
        values = self._tokens.cells[place]
        field = self._if_unplaced(place, field) if self._scope.is_strict else field
        for cells, spelling in ((values.strings, JSON_STRING), (values.others, JSON_LITERAL)):
            if cells.raw:
                column = Column(field, *cells, spelling, keys=place.keys_to_it)
                column = column if bounds is _EVERYWHERE else column.between(*bounds)
                yield from [column] if cells is values.strings else self._by_spelling(column)

    def _by_spelling(self, column: Column) -> Iterator[Column]:
        """Splits the values that are not in double quotes."""
        if _are_literals(column.raw):
            yield column
            return
        kinds: dict[str, list[int]] = {}
        for at, value in enumerate(column.raw):
            kind = (
                "quoted" if value.startswith("'") else "literal" if re.fullmatch(_LITERAL, value) else "word"
            )
            kinds.setdefault(kind, []).append(at)
        self._has_words |= any(re.match(r"[A-Za-z_$:]", column.raw[at]) for at in kinds.get("word", ()))
        for kind, indexes in kinds.items():
            yield _spelt(column.only(indexes), kind, is_strict=self._scope.is_strict)

    def _if_unplaced(self, place: Place, field: Field) -> Field:
        """In a query's result, a value that is none of its columns may be any of them."""
        fields, steps = self._fields, list(place.path())
        keys = [step.key for step in steps if isinstance(step.key, str)]
        if field.forced or any(map(self._is_column_list, steps)):
            return field
        if keys and keys[-1] in ENVELOPE and not fields.selects(keys[-1]):
            return field
        if fields.plan.unsure:
            return UNKNOWN
        if field.type or not fields.forces or any(map(fields.selects, [*keys, *field.path])):
            return field
        if any(self._row(step.parent) for step in steps):
            return field  # the table has settled it
        every_key = (str(step.key) for below in self._below.values() for step in below)
        is_placed = bool(self._headers) or fields.has_all_of_one(every_key)
        is_in_row = not self.is_single or any(isinstance(step.key, int) for step in steps)
        return field if is_placed and not (is_in_row and fields.has_unnamed) else UNKNOWN

    def _table(self, table: Place, field: Field, bounds: Bounds) -> list[Column]:
        """Rows that are arrays. Each table at this place has names of its own."""
        row = self._row(table)
        assert row is not None
        cells = self._positions(row)
        strangers = [child for above in {table, row.parent, row} for child in self._below.get(above, ())]
        strangers = [child for child in strangers if child not in (row, row.parent, *cells)]
        columns = [c for child in strangers for c in self._stranger(child, field, bounds)]
        columns += [
            c
            for step in {row, row.parent} - {table}
            if step in self._tokens.cells
            for c in self._own(step, field, bounds)
        ]
        unnamed: list[Bounds] = []
        for part, holder in self._tables(table, bounds):
            if names := self._listed(holder, part):
                columns += self._rows(cells, self._named(names, field), field, part)
                continue
            if names := self._first_row(row, part):
                rows = self._instances(row)
                second = bisect_right(rows, self._first(cells[0], part))
                if second < len(rows) and rows[second] < part[1]:
                    columns += self._rows(cells, self._named(names, field), field, (rows[second], part[1]))
                    if len(cells) != 2:  # two may as well be a label and its value
                        columns += self._rows(cells, [field] * len(cells), field, (part[0], rows[second]))
                        continue
            unnamed.append(part)
        for part in _joined(unnamed):
            fields = self._unnamed(len(cells), field)
            for at in self._with_names(cells, field, part):
                fields[at] = fields[at]._replace(holds_names=True)
            columns += self._rows(cells, fields, field, part)
        return columns

    def _with_names(self, cells: list[Place], above: Field, bounds: Bounds) -> list[int]:
        is_guessed = self._guesses_names_in(above)
        return with_names([self._sample(cell, bounds) for cell in cells]) if is_guessed else []

    def _sample(self, place: Place, bounds: Bounds) -> list[str]:
        values = self._tokens.cells.get(place)
        return values.sample(*bounds, SAMPLE) if values else []

    def _stranger(self, child: Place, field: Field, bounds: Bounds) -> list[Column]:
        """What stands among the rows and is none."""
        is_named = isinstance(child.key, str) and child.key
        return self._under(child, self._fields.named(str(child.key), field) if is_named else field, bounds)

    def _rows(self, cells: list[Place], named: list[Field], above: Field, bounds: Bounds) -> list[Column]:
        spare = UNKNOWN if self._scope.is_strict else above
        fields = [named[_position(cell)] if _position(cell) < len(named) else spare for cell in cells]
        members = [
            Member(name, self._under(cell, name, bounds)) for cell, name in zip(cells, fields, strict=True)
        ]
        return explained(members, above, lambda: self._instances(cells[0].parent), self._fields)

    def _named(self, names: Sequence[str], above: Field) -> list[Field]:
        if self._scope.is_strict:
            return self._fields.under(names).result(names, above)
        return self._fields.record(tuple(names), above)

    def _unnamed(self, width: int, above: Field) -> list[Field]:
        if self._scope.is_strict and not self._fields.selects(above.name):
            return self._fields.headless(width) or [UNKNOWN] * width
        if width == 2 and not above.type:  # ["surname", "Li"]
            return [above._replace(name=name, path=(*above.path, name)) for name in ("key", "value")]
        return [above] * width

    def _row(self, table: Place) -> Place | None:
        """The place of the arrays that are this one's rows, if it has any."""
        item = next((child for child in self._below.get(table, ()) if child.key == ITEM), None)
        if item is None:
            return None
        rows = [item, *(child for child in self._below.get(item, ()) if child.key in ROW_CELL_KEYS)]
        return next((row for row in rows if any(cell.key == 0 for cell in self._below.get(row, ()))), None)

    def _tables(self, table: Place, bounds: Bounds) -> Iterator[tuple[Bounds, Place | None]]:
        """The bounds of each table at this place, and the object above it that has a column list."""
        holder = next((step.parent for step in table.path() if step.parent in self._headers), None)
        starts = self._instances(table if holder is None else holder)
        edges = [0, *starts[1:], _EVERYWHERE[1]]
        first, last = bisect_right(edges, bounds[0]) - 1, bisect_left(edges, bounds[1])
        for start, end in pairwise(edges[first : last + 1]):
            yield (max(start, bounds[0]), min(end, bounds[1])), holder

    def _column_lists(self) -> Iterator[tuple[Place, list[Place]]]:
        """Each object that has a column list, with the places of the names in it."""
        for place in filter(self._is_column_list, self._below):
            holder = place.parent
            while str(holder.key).lower() in _ABOVE_A_HEADER:
                holder = holder.parent
            yield holder, [self._name_in(entry) for entry in self._positions(place)]

    def _is_column_list(self, place: Place) -> bool:
        if str(place.key).lower() not in HEADER_KEYS or not place.depth:
            return False
        return any(entry.key == 0 for entry in self._below.get(place, ())) and not self._holds_pairs(place)

    def _holds_pairs(self, place: Place) -> bool:
        """Whether it is a list of HTTP headers, and not of column names."""
        entries = self._below.get(place, ()) if place.key == "headers" else ()
        keys = [
            [cell.key for cell in self._below.get(entry, ())]
            for entry in entries
            if entry not in self._tokens.cells
        ]
        return bool(entries) and keys == [[0, 1]] * len(entries)

    def _name_in(self, entry: Place) -> Place:
        keys = {
            key.lower() if isinstance(key := child.key, str) else key: child
            for child in self._below.get(entry, ())
        }
        return next((keys[key] for key in _COLUMN_NAME_KEYS if key in keys), entry)

    def _listed(self, holder: Place | None, bounds: Bounds) -> list[str] | None:
        names = [self._text(place, bounds) for place in self._headers[holder]] if holder is not None else []
        while names and names[-1] is None:
            names.pop()
        return [name or "" for name in names] or None

    def _first_row(self, row: Place, bounds: Bounds) -> list[str] | None:
        """Its texts, if they are words and name something personal or the query's columns."""
        leaves = (next(iter(self._below.get(cell, [cell]))) for cell in self._positions(row))
        names = [self._text(leaf, bounds) or "" for leaf in leaves]
        if self._scope.is_strict:
            return names if self._fields.is_header(names) else None
        is_personal = all(name[:1] not in "0123456789" for name in filter(None, names))
        return (
            names if is_personal and any(field.type for field in self._fields.record(tuple(names))) else None
        )

    def _text(self, place: Place, bounds: Bounds) -> str | None:
        """The first value at a place within the bounds."""
        values = self._tokens.cells.get(place)
        first = values.first_from(bounds[0]) if values else None
        return first.text if first and first.start < bounds[1] else None

    def _first(self, place: Place, bounds: Bounds) -> int:
        while place not in self._tokens.cells:
            place = next(iter(self._below[place]))
        values = self._tokens.cells[place]
        return (values.first_from(bounds[0]) or values.last()).start

    def _positions(self, array: Place) -> list[Place]:
        return sorted((cell for cell in self._below[array] if isinstance(cell.key, int)), key=_position)

    def _keys(self, record: Place) -> tuple[str, ...]:
        keys = (child.key for child in self._below.get(record, ()))
        return tuple(key for key in keys if isinstance(key, str) and key not in ("", STRAY))

    def _instances(self, place: Place) -> list[int]:
        """The offsets at which another object or array can start at this place."""
        if place.depth not in self._starts:
            is_start = map(place.depth.__ge__, self._tokens.floors())
            starts = list(compress(self._tokens.starts, is_start))
            ends_at_last = (
                self._tokens.place is NOWHERE and starts[1:] and starts[-1] == self._tokens.starts[-1]
            )
            self._starts[place.depth] = starts[:-1] if ends_at_last else starts
        return self._starts[place.depth]


def _position(cell: Place) -> int:
    return int(cell.key)


def _joined(parts: Sequence[Bounds]) -> list[Bounds]:
    joined: list[Bounds] = []
    for start, end in parts:
        if joined and joined[-1][1] == start:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _are_literals(values: Sequence[str]) -> bool:
    """A quick test for the usual ones."""
    return re.fullmatch(_PLAIN_LITERALS, "\0".join(["", *values, ""])) is not None


def _spelt(column: Column, kind: str, *, is_strict: bool) -> Column:
    if kind == "literal":
        return column
    if kind == "word":  # which in source code is a variable
        column = column._replace(spelling=PLAIN)
        return column._replace(is_guess=True) if is_strict else _bare(column)
    bodies = [value[1:].removesuffix("'") for value in column.raw]
    return column._replace(raw=bodies, starts=[start + 1 for start in column.starts], spelling=SINGLE_QUOTED)


def _bare(column: Column) -> Column:
    data = [
        at
        for at, word in enumerate(column.raw)
        if re.fullmatch(r"(?![a-z_$]|\w+\.[A-Za-z]|[A-Z_]+$)[^\W_][\w@ .'+/-]*", word)
    ]
    return (column.only(data) if data else Column(Field(), column.raw[:1], column.starts[:1]))._replace(
        is_guess=True
    )
