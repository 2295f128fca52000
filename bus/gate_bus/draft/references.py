"""Links that the database does not declare, guessed from names and held against the values."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from gate.detect.names import is_role
from gate.mask.copies import noun
from gate.mask.schema import ColumnId, Table, links
from gate_bus.draft.evidence import Field, snake, words
from gate_bus.postgres.catalog import Catalog
from gate_bus.sync.producer.subset.links import Link

MOST_TYPES = 1000  # in a polymorphic reference
NEARLY_ALL = 0.8  # of the values have their parent; nothing has kept orphans out
SHORTEST_ABBREVIATION = 3  # letters, as in org_id
KEY_FAMILIES = ("integer", "uuid", "text")

_ID_ENDINGS = ("id", "uuid", "pk", "fk")
_TYPE_ENDINGS = ("type", "type_id", "class", "model", "table")
# With these the type column shares no word: Django's, Odoo's, and an audit trigger's.
_ANY_ROW = re.compile(r"(object|record|row|res|entity|target)_(id|pk)")
_ANY_TYPE = re.compile(r"(content_type|model)(_id)?|table_name|res_model")
_ACCOUNTS = ("user", "account")  # where an author or an owner is looked for


class Evidence(Protocol):
    def distinct(self, field: Field, most: int) -> list[str] | None:
        """Its values, or None if it has more than `most`."""

    def share_found(self, field: Field, parent: Field) -> float:
        """Of its sampled values, the part that the parent column has."""

    def sample(self, table: Table) -> Mapping[str, Sequence[str | None]]: ...


def likely_links(tables: Catalog, fields: Mapping[ColumnId, Field], source: Evidence) -> list[Link]:
    declared = {child for child, _ in links(tables.values())}
    finder = _Finder(tables, fields, source)
    return [
        link
        for place, field in fields.items()
        if place not in declared and field.column.family in KEY_FAMILIES and not field.column.array
        for link in finder.links(field)
    ]


class _Finder:
    def __init__(self, tables: Catalog, fields: Mapping[ColumnId, Field], source: Evidence) -> None:
        self._tables, self._fields, self._source = tables, fields, source
        self._named: dict[str, list[Table]] = defaultdict(list)
        self._keyed: dict[str, list[Table]] = defaultdict(list)  # by the name of their key
        for table in tables.values():
            self._named[noun(table.name)].append(table)
            if len(table.key) == 1:
                self._keyed[table.key[0]].append(table)
        exact = set(self._named)
        for table in tables.values():  # without an application's prefix: auth_user, but not team_user
            prefix, _, rest = table.name.partition("_")
            if rest and exact.isdisjoint((noun(prefix), noun(rest))):
                self._named[noun(rest)].append(table)

    def links(self, field: Field) -> Iterator[Link]:
        if type_field := self._type_field(field):
            yield from self._polymorphic(field, type_field)
        elif parent := next((one for one in self._parents(field) if self._agrees(field, one)), None):
            yield Link(field.table.label, (field.name,), parent.table.label, (parent.name,))

    def _parents(self, field: Field) -> Iterator[Field]:
        """The columns that its name may mean, the likeliest first."""
        *stem, last = words(field.name)
        for table in self._meant_by(stem, field.table):
            if (table.label, field.name) in self._fields:  # unless it is unique there, that table refers too
                yield from filter(None, [self._unique(table, field.name)])
            else:
                key = self._key(table) if last in _ID_ENDINGS else None
                yield from filter(None, [self._unique(table, last), key])
        if stem == ["parent"] and last in _ID_ENDINGS:
            yield from filter(None, [self._key(field.table)])
        if field.name != "id" and field.table.key != (field.name,) and len(self._keyed[field.name]) == 1:
            yield from filter(None, map(self._key, self._keyed[field.name]))
        role = stem[-1:] if last in _ID_ENDINGS else [last] * (last == "by")
        if field.values and any(map(is_role, role)):
            accounts = (table for name in _ACCOUNTS for table in self._called(name, field.table))
            yield from filter(None, map(self._key, accounts))

    def _meant_by(self, stem: Sequence[str], near: Table) -> Iterator[Table]:
        for start in range(len(stem)):  # billing_address, then address
            name = "_".join(stem[start:])
            yield from self._called(f"{words(near.name)[0]}_{name}", near)  # package_file.version_id
            yield from self._called(name, near)
        if len(stem) == 1 and len(stem[0]) >= SHORTEST_ABBREVIATION:  # repo_id
            plain = (table for table in self._tables.values() if not words(table.name)[1:])
            longer = [table for table in plain if table.name.lower().startswith(stem[0])]
            yield from longer if len(longer) == 1 else ()

    def _agrees(self, field: Field, parent: Field) -> bool:
        is_own_key = parent.table is field.table and field.name in (parent.name, *field.table.key)
        if is_own_key or field.column.family != parent.column.family:
            return False
        return not field.values or self._source.share_found(field, parent) >= NEARLY_ALL

    def _type_field(self, field: Field) -> Field | None:
        """The column that says which table each row's id is of, if it names any."""
        *stem, last = words(field.name)
        if not stem or last not in _ID_ENDINGS:
            return None
        paired = {"_".join([*stem, ending]) for ending in _TYPE_ENDINGS}
        is_any_row = _ANY_ROW.fullmatch(snake(field.name))
        names = [name for name in field.siblings if snake(name) in paired]
        names += [name for name in field.siblings if is_any_row and _ANY_TYPE.fullmatch(snake(name))]
        others = filter(None, (self._fields.get((field.table.label, name)) for name in names))
        return next((other for other in others if any(self._types(other).values())), None)

    def _polymorphic(self, field: Field, type_field: Field) -> Iterator[Link]:
        for value, table in self._types(type_field).items():
            key = table and self._key(table)
            if key and key is not field and field.column.family in ("text", key.column.family):
                yield Link(
                    field.table.label, (field.name,), key.table.label, (key.name,), type_field.name, value
                )

    def _types(self, field: Field) -> dict[str, Table | None]:
        """The table that each of its values stands for, by name or through a table of types."""
        spellings = self._looked_up(field)
        return {
            value: self._of_class(spellings.get(value, value), field.table)
            for value in (self._source.distinct(field, MOST_TYPES) if field.values else None) or ()
        }

    def _looked_up(self, field: Field) -> dict[str, str]:
        """`auth.user`, for the id of that row in Django's table of content types."""
        for key in field.table.foreign_keys:
            if key.columns == (field.name,) and (table := self._tables.get(key.parent)):
                sample = self._source.sample(table)
                texts = [cells for name, cells in sample.items() if table.column(name).family == "text"]
                rows = zip(sample.get(key.parent_columns[0], ()), *texts, strict=False)
                return {str(id_): ".".join(filter(None, parts)) for id_, *parts in rows}
        return {}

    def _of_class(self, name: str, near: Table) -> Table | None:
        r"""`Blog::Post` is blog_posts or posts, and `App\Models\User` is users."""
        parts = re.split(r"[.:\\/]+", name)
        called = (self._called("".join(parts[start:]), near) for start in range(len(parts)))
        return next((tables[0] for tables in called if len(tables) == 1), None)

    def _called(self, name: str, near: Table) -> list[Table]:
        tables = self._named.get(noun(name), [])
        return [table for table in tables if table.schema == near.schema] or tables

    def _key(self, table: Table) -> Field | None:
        return self._fields.get((table.label, table.key[0])) if len(table.key) == 1 else None

    def _unique(self, table: Table, name: str) -> Field | None:
        return self._fields.get((table.label, name)) if (name,) in (table.key, *table.unique_sets) else None
