"""What each column seems to hold. This is the one place where the drafter reads raw rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from psycopg import sql

from gate.detect.accounts import BUILT_IN
from gate.errors import JobError
from gate.mask import copytext
from gate.mask.schema import Column, ColumnId, Table, links
from gate_bus.draft import derived, documents, free_text, structure
from gate_bus.draft.built_in import LOGINS
from gate_bus.draft.evidence import Content, Doubt, Field, Guess, Risk, spoken
from gate_bus.draft.people import IDENTIFYING, People
from gate_bus.draft.personal import TRAITS, by_name, person_in_a_word, personal
from gate_bus.draft.references import likely_links
from gate_bus.draft.search_vectors import search_vector
from gate_bus.postgres.catalog import Catalog, passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection, one
from gate_bus.postgres.copy_out import copy_out
from gate_bus.postgres.errors import Interrupted
from gate_bus.sync.producer.sampling import sample
from gate_bus.sync.producer.subset.links import Link

SAMPLE = 1000
PAGE_ROWS = 20_000
LOOKED_UP = 100  # values of a column, in its likely parent
MOST_PEOPLE = 2_000_000  # rows of a personal column that are held against the samples
READABLE = ("text", "json", "integer", "decimal", "date", "enum", "uuid")
# Types in which a value cannot hide a name or an address.
PLAIN = (
    *("integer", "decimal", "float", "date", "time", "timetz", "interval", "money", "range"),
    *(
        "bool",
        "enum",
        "uuid",
        "bit",
        "varbit",
        "oid",
        "char",
        "pg_lsn",
        "xid",
        "xid8",
        "regclass",
        "regconfig",
    ),
)


class Survey(NamedTuple):
    fields: dict[ColumnId, Field]
    guesses: dict[ColumnId, Guess]
    name_words: set[str]  # of the sampled people
    unread: set[str]  # tables that gave an error, and are judged by names alone
    links: list[Link]  # likely ones, that are not declared
    built_in: dict[ColumnId, list[str]]  # the logins of the application's own accounts


def survey(connection: Connection, tables: Catalog) -> Survey:
    source = _Source(connection)
    samples = {name: source.sample(table) for name, table in tables.items()}
    fields = {name: _fields(table, samples[name]) for name, table in tables.items()}
    every = {field.place: field for own in fields.values() for field in own.values()}
    references = {child for child, _ in links(tables.values())}
    named = {place: guess for place, field in every.items() if (guess := _alone(field, place in references))}

    for name, own in fields.items():
        texts = {
            c: samples[name][c]
            for c, f in own.items()
            if f.values and f.column.family == "text" and not f.column.array
        }
        for column, (template, kind) in derived.templates(texts, _kinds(own, named, texts)).items():
            named[name, column] = Guess(kind, f"{spoken(kind)}, made from its row", template=template)

    people = People(field for place, field in every.items() if place not in named)
    for name, own in fields.items():
        kinds = _kinds(own, named, (column for column, field in own.items() if field.values))
        people.add_rows(samples[name], kinds)
        for column, kind in kinds.items():
            people.add_column((name, column), kind, source.pages(own[column], f"LIMIT {MOST_PEOPLE}"))

    guesses = {
        place: named.get(place) or _among_others(field, fields[place[0]], people, source)
        for place, field in every.items()
    }
    # A foreign key stays wherever its parent does.
    logins = (place for place, guess in guesses.items() if guess.kind in LOGINS and place not in references)
    return Survey(
        every,
        guesses,
        people.name_words,
        source.unread,
        likely_links(tables, every, source),
        {place: source.built_in(every[place]) for place in logins},
    )


def _kinds(
    fields: Mapping[str, Field], guesses: Mapping[ColumnId, Guess], names: Iterable[str]
) -> dict[str, str]:
    """Of these columns, the ones that identify a person."""
    found = {name: guesses.get(fields[name].place) for name in names}
    return {name: str(guess.kind) for name, guess in found.items() if guess and guess.kind in IDENTIFYING}


def _fields(table: Table, samples: Mapping[str, Sequence[str | None]]) -> dict[str, Field]:
    siblings = [column.name for column in table.columns]
    return {
        column.name: Field(table, column, _filled(column, samples.get(column.name, ())), table.name, siblings)
        for column in table.stored
    }


def _filled(column: Column, cells: Sequence[str | None]) -> list[str]:
    values = list(filter(None, cells))
    if column.array:
        values = [element for value in values for element in copytext.array_elements(value)]
    return list(filter(None, map(str.strip, values)))


def _alone(field: Field, is_reference: bool) -> Guess | None:
    """What can be told without knowing the database's people."""
    family = field.column.family
    if structure.is_ledger(field.table):
        return Guess(Content.STRUCTURE, "a migration ledger" * (family == "text"))
    if is_reference and family in ("integer", "uuid"):  # a `country` that refers to countries.id holds an id
        return Guess(Content.STRUCTURE, "")
    guess = None if family == "tsvector" or documents.holds_documents(field) else personal(field)
    if is_reference and guess and guess.kind in TRAITS:  # masking it would only mask the list's own codes
        reason = (
            f"{field.label} is chosen from a list, and tells each person's {spoken(str(guess.kind))} data"
        )
        return Guess(Content.LISTED, f"{reason}. To hide it, use 'null'", Doubt(Risk.UNMASKED, 1))
    return guess


def _among_others(field: Field, neighbours: Mapping[str, Field], people: People, source: "_Source") -> Guess:
    column = field.column
    if column.family == "tsvector":
        return source.search_vector(field)
    if documents.holds_documents(field):
        guess = documents.document(field, people)
        if by_name(field) == "auth_token":  # a session's data, or a credential's
            return replace(
                guess, reason="every value in it is a secret", paths={"*": (field, Guess("auth_token", ""))}
            )
        return guess
    if column.family == "text" and (code := structure.code(field, source, people)):
        return code
    if (column.family == "text" or not column.linked) and (origin := people.origin(field)):
        place, kind = origin
        return Guess(kind, f"{spoken(kind)}: its values are those of {'.'.join(place)}", copy_of=place)
    if column.family == "text":
        known = structure.reference(field, source, people) or person_in_a_word(field)
        return known or free_text.text(field, neighbours, people)
    if column.family in PLAIN:
        return Guess(Content.STRUCTURE, "")
    if column.family in ("inet", "macaddr"):
        return Guess("network_address", "a network address")
    reason = f"no mask can look inside {column.type}. If {field.label} holds nobody's data, use 'keep'"
    return Guess(Content.OPAQUE, reason, Doubt(Risk.OVERMASKED) if source.has_values(field) else None)


class _Source:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.unread: set[str] = set()

    def sample(self, table: Table) -> dict[str, list[str | None]]:
        names = [column.name for column in table.stored if column.family in READABLE]

        def read(piece: Table, tail: sql.Composable) -> Iterator[str]:
            return copy_out(self._connection, piece, names, SAMPLE, tail)

        try:
            return sample(self._connection, table, read, names, SAMPLE, names) if names else {}
        except Interrupted:
            raise
        except JobError:  # a foreign partition's server, say. The check will name the cause.
            self.unread.add(table.label)
            return {}

    def pages(self, field: Field, tail: str | sql.Composable) -> Iterator[list[str]]:
        tail = sql.SQL(tail) if isinstance(tail, str) else tail
        for piece in pieces(field.table) if field.table.label not in self.unread else ():
            with passing_locks(self._connection):
                for page in copy_out(self._connection, piece, [field.name], PAGE_ROWS, tail):
                    yield _filled(field.column, copytext.decode(page.split("\n")[:-1]))

    def distinct(self, field: Field, most: int) -> list[str] | None:
        tail = sql.SQL("WHERE {0}::text <> '' GROUP BY {0} LIMIT {1}").format(
            sql.Identifier(field.name), most + 1
        )
        values = [value for page in self.pages(field, tail) for value in page]
        # Cut short, the list may shrink again when its blanks are trimmed, so count it as it came.
        is_cut = len(values) > most and (len(pieces(field.table)) == 1 or len(set(values)) > most)
        return None if is_cut else sorted({*values, *field.distinct})

    def built_in(self, field: Field) -> list[str]:
        if not field.values or field.column.family != "text" or field.column.array:
            return []
        test = sql.SQL('WHERE lower({0}::text COLLATE "C") = ANY ({1}::text[]) GROUP BY {0}')
        pages = self.pages(field, test.format(sql.Identifier(field.name), sorted(BUILT_IN)))
        return sorted({login for page in pages for login in page})

    def always_matches(self, field: Field, regex: str) -> bool:
        cell = "array_to_string({0}, ',') !~ {1}" if field.column.array else '{0}::text COLLATE "C" !~ {1}'
        whole = f"^(({regex})(,|$))*$" if field.column.array else f"^({regex})?$"
        tail = sql.SQL(f"WHERE {cell} LIMIT 1").format(sql.Identifier(field.name), whole)
        return not any(list(self.pages(field, tail)))

    def share_found(self, field: Field, parent: Field) -> float:
        if parent.table.label in self.unread:
            return 0
        values, found = field.distinct[:LOOKED_UP], 0
        type_ = sql.SQL("bigint" if parent.column.family == "integer" else parent.column.family)
        for piece in pieces(parent.table):
            query = sql.SQL("SELECT count(*) FROM {} WHERE {} = ANY ({}::text[]::{}[])")
            with passing_locks(self._connection):
                found += one(
                    self._connection, query.format(rows_of(piece), sql.Identifier(parent.name), values, type_)
                )
        return found / len(values)

    def has_values(self, field: Field) -> bool:
        tail = sql.SQL("WHERE num_nonnulls({}) = 1 LIMIT 1").format(sql.Identifier(field.name))
        return any(list(self.pages(field, tail)))

    def search_vector(self, field: Field) -> Guess:
        if field.column.array or field.table.label in self.unread:
            return Guess(Content.SEARCH, "emptied: a search vector keeps the words of other columns")
        return search_vector(self._connection, field.table, field.column)
