"""The real values of the masked columns, as hashes, and the search for them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from psycopg import sql

from gate.detect.names import classify
from gate.errors import ConfigError, GateError
from gate.mask import copytext
from gate.mask.policy import Policy, Rule, path_steps
from gate.mask.schema import Column, Table
from gate_bus.postgres.catalog import denials, read_catalog, rows_of
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.copy_out import copy_out
from gate_bus.postgres.errors import database_errors
from gate_bus.verify.hashes import Hashes, HashSets, cell_hashes, combine, distinct
from gate_bus.verify.strands import json_values
from gate_bus.verify.words import Words

FULL_NAME = "full name"  # a first and a last name joined, which a namesake may have too
SEARCHED = ("text", "integer", "decimal", "uuid", "inet", "macaddr", "bytea")
# Many people share these, so finding one in some text says nothing about anyone.
SHARED = ("city", "state", "country", "employer", "job_title", "gender", "salutation", "nationality", "dob")

_NOBODY = re.compile(
    rb"((deleted|removed|unknown|anonymous|guest|test|system|admin|no|not|none|provided|given|available|applicable"
    rb"|specified|user|customer|account|name|address|0+) )+"
)
_DATE = re.compile(rb"(19|20)\d\d \d\d \d\d\b")


class Sighting(NamedTuple):
    type: str
    distinctive: bool  # or else one word, such as a surname, that innocent text may hold too
    whole: bool  # it is all that the cell holds


class SourceValues:
    def __init__(self, url: str, policy: Policy) -> None:
        self.rules = policy.synced
        self.keys: dict[str, tuple[str, ...]] = {}  # of the tables whose key is not masked
        self.counts: dict[str, int] = {}  # of the rows in each table that has masked columns
        self._values = HashSets()
        self._cells: dict[tuple[str, str], HashSets] = defaultdict(HashSets)  # by table and column
        self._lengths: set[int] = set()
        self.kept: dict[str, str] = {}  # columns that cross raw though their names are personal, with kinds
        with database_errors("source", GateError), connect(url, "source") as connection:
            for table in self._tables(connection, policy):
                self._read(connection, table, self.rules[table.label])

    @property
    def size(self) -> int:
        return self._values.size

    def sightings(self, texts: Sequence[str]) -> Iterator[Sighting]:
        """Source values in the texts, whatever their letter case and punctuation."""
        words = Words(texts)
        for length, firsts, phrases in words.phrases(max(self._lengths, default=0)):
            for type_, index in self._values.find(phrases) if length in self._lengths else ():
                found, whole = words.phrase(firsts[index], length)
                if len(found) >= 4 and not _DATE.match(found) and not _NOBODY.fullmatch(found + b" "):
                    yield Sighting(type_, type_ != FULL_NAME and _distinctive(found), whole)

    def unchanged(self, entity: str, column: str, key: Hashes, cells: Sequence[str]) -> list[str]:
        """The cells that equal the source's, in the row with the same key."""
        found = self._cells[entity, column].find(combine(key, cell_hashes(cells)))
        return [cells[index] for _, index in found]

    def _tables(self, connection: Connection, policy: Policy) -> list[Table]:
        catalog, problems = read_catalog(connection), []
        for name, rules in self.rules.items():
            columns = {column.name for column in catalog[name].columns} if name in catalog else set()
            missing = [f"{name}.{column}" for column in rules if column not in columns] if columns else [name]
            problems += [
                f"{policy.place(name)}: the source has no {what}. Is this its policy?" for what in missing
            ]
        tables = [table for name, table in catalog.items() if name in self.rules]
        problems += [f"source: {table.label} {why}" for table, why in denials(connection, tables, "SELECT")]
        if problems:
            raise ConfigError(*problems)
        return tables

    def _read(self, connection: Connection, table: Table, rules: Mapping[str, Rule]) -> None:
        masks = {name: rule.mask for name, rule in rules.items()}
        key = table.key if all(masks.get(name) == "keep" for name in table.key) else ()
        self.keys[table.label] = key
        categories = {column.name: classify(column.name, table.name) for column in table.stored}
        kinds = {name: category.kind for name, category in categories.items() if category}
        for name, kind in kinds.items():
            if masks.get(name) == "keep" and kind not in SHARED[:3] and not rules[name].public:
                self.kept[f"{table.label}.{name}"] = kind.replace("_", " ")
        masked = [column for column in table.stored if masks.get(column.name, "keep") != "keep"]
        masked = [column for column in masked if rules[column.name].hides or column.family == "json"]
        if not masked:
            return
        count = self.counts[table.label] = one(
            connection, sql.SQL("SELECT count(*) FROM {}").format(rows_of(table))
        )
        for page in copy_out(connection, table, [*key, *(column.name for column in masked)], 5000):
            columns = copytext.columns(page, len(key) + len(masked))
            keys = key_hashes(columns[: len(key)]) if key else None
            for column, cells in zip(masked, columns[len(key) :], strict=True):
                rule = rules[column.name]
                if keys is not None and rule.hides and rule.mask != "constant":
                    self._cells[table.label, column.name].add("", combine(keys, cell_hashes(cells)))
                for type_, values in _searchable(table, column, rule, cells).items():
                    self._add(type_, values, count)
            names = {kinds.get(c.name): cells for c, cells in zip(masked, columns[len(key) :], strict=True)}
            if "first_name" in names and "last_name" in names:
                pairs = copytext.lines([names["first_name"], names["last_name"]])
                self._add(FULL_NAME, list(set(pairs)), count)

    def _add(self, type_: str, values: copytext.Values, count: int) -> None:
        words = Words(values)
        lengths, found = words.values()
        self._lengths |= lengths
        self._values.add(type_, distinct(found))
        # A number also counts without its separators, unless there are so many that chance would find one.
        if max(lengths, default=0) > 1 and len(bare := words.numbers(len(str(count)) + 5)):
            self._lengths.add(1)
            self._values.add(type_, distinct(bare))


def key_hashes(columns: Sequence[Sequence[str]]) -> Hashes:
    return reduce(combine, map(cell_hashes, columns))


def _searchable(
    table: Table, column: Column, rule: Rule, cells: Sequence[str]
) -> Mapping[str, copytext.Values]:
    """A column's values by type. In JSON, those under a personal key or a masked path."""
    category = classify(column.name, table.name)
    if column.family != "json" and (column.family not in SEARCHED or (category and category.kind in SHARED)):
        return {}
    values = copytext.decode(cells)
    if column.array:
        values = [element for value in values for element in copytext.array_elements(value or "")]
    if column.family != "json":
        return {category.type if category else "masked value": values}
    found = defaultdict(list)
    explicit = {path_steps(path)[-1]: inner.hides for path, inner in (rule.paths or {}).items()}
    for value in filter(None, set(values)):
        with suppress(RecursionError):
            for path, text in json_values(json.loads(value, parse_int=str)):
                *_, parent, name = (table.name, column.name, *path)
                hidden = next((explicit[key] for key in reversed(path) if key in explicit), None)
                if hidden and name:
                    found["masked value"].append(text)
                elif hidden is None and (category := classify(name, parent)) and category.kind not in SHARED:
                    found[category.type].append(text)
    return found


def _distinctive(words: bytes) -> bool:
    signs = len(words.decode().replace(" ", ""))
    return signs >= 7 if re.search(rb"\d", words) else b" " in words and signs >= 8
