"""What the target will ask of a table's masked rows, as SQL that can be put to them in the source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from psycopg import sql

from gate.mask.schema import Table
from gate_bus.postgres.catalog import passing_locks, typed_rows
from gate_bus.postgres.connection import Connection
from gate_sql import queries

SQL = queries("trial")

# "type": a value can be cast. "test": the expression is not false. "computes": it raises no error.
# "unique": no two rows give it the same value, NULL aside.
Kind = Literal["type", "test", "computes", "unique"]


@dataclass(frozen=True)
class Demand:
    name: str  # as a message gives it: CHECK adult, the partition bounds
    kind: Kind
    reads: tuple[str, ...]  # columns, which may be generated ones
    expression: str
    is_plain: bool = False  # a unique index on whole columns and all rows
    calls_user_code: bool = False  # which may read other tables


class _Column(NamedTuple):
    bare_type: str
    domain_checks: list[tuple[str, bool]]  # each with whether it is about the elements of an array
    generator: str | None
    inputs: list[str]


class Demands:
    def __init__(self, connection: Connection, table: Table) -> None:
        self._connection, self._table = connection, table
        self._columns = {name: _Column(*facts) for name, *facts in self._ask("columns")}
        self._listed = [*self._of_columns(), *self._checks(), *self._indexes()]
        self._order = {column.name: place for place, column in enumerate(table.stored)}
        self._inputs = [set(self.inputs(demand)) for demand in self._listed]

    def on(self, names: Iterable[str]) -> list[Demand]:
        """Those that a change to these stored columns can break, and those that a change elsewhere can."""
        changed = set(names)
        listed = zip(self._listed, self._inputs, strict=True)
        found = [c for c, inputs in listed if c.calls_user_code or not changed.isdisjoint(inputs)]
        if changed.intersection(self._partition_columns):
            leaves = [f"({bounds})" for is_leaf, bounds in self._bounds.values() if is_leaf]
            taken = f"({' OR '.join(leaves or ['true'])}) IS TRUE"
            found.append(Demand("the partition bounds", "test", self._partition_columns, taken))
        return found

    def inputs(self, demand: Demand) -> list[str]:
        """The stored columns that decide it, in the table's order."""
        names = {name for read in demand.reads for name in (read, *self._columns[read].inputs)}
        return sorted(filter(self._order.__contains__, names), key=self._order.__getitem__)

    def listing(self, name: str) -> list[str]:
        """The text of the CHECKs on this column alone, and on its domains."""
        return [c.expression for c in self._listed if c.kind == "test" and c.reads == (name,)]

    def reading(self, name: str) -> list[str]:
        """The text of every expression that this stored column has a part in."""
        generators = (c.generator for c in self._columns.values() if c.generator and name in c.inputs)
        return [*generators, *(c.expression for c in self._listed if name in c.reads)]

    def rows(self, demand: Demand) -> sql.Composed:
        """For FROM: the rows as the demand sees them, from one text array for each of its inputs.

        A value is cast to the type under its domains, since a domain's NOT VALID constraints bind a cast.
        """
        inputs = self.inputs(demand)
        stored = (replace(self._table.column(name), type=self._columns[name].bare_type) for name in inputs)
        cells = [
            f"{self._computed(name)} AS {_quoted(name)}" if column.generator else _quoted(name)
            for name, column in self._columns.items()
            if name in inputs or name in demand.reads
        ]
        return sql.SQL("(SELECT {} FROM {} OFFSET 0) AS {}").format(
            sql.SQL(", ".join(cells)), typed_rows(stored), sql.Identifier(self._table.name)
        )

    def _computed(self, name: str) -> str:
        column = self._columns[name]
        # A cast would cut text that is too long, where a load refuses it.
        return f"({column.generator})::{'text' if self._table.column(name).length else column.bare_type}"

    def _of_columns(self) -> Iterator[Demand]:
        for column in self._table.columns:
            name, reads = _quoted(column.name), (column.name,)
            title = f"generated column {column.name}" if column.generated else f"its type, {column.type}"
            yield Demand(title, "computes" if column.generated else "type", reads, f"ROW({name})::text")
            for check, of_elements in self._columns[column.name].domain_checks:
                values = f"unnest({name})" if of_elements else f"(SELECT {name})"
                yield Demand(title, "test", reads, f"(SELECT bool_and({check}) FROM {values} AS one (value))")
            if column.generated and column.not_null:
                yield Demand(title, "test", reads, f"{name} IS NOT NULL")
            if column.generated and column.length and not column.array:
                yield Demand(title, "test", reads, f"length(rtrim({name})) <= {column.length}")

    def _checks(self) -> Iterator[Demand]:
        for (expression, reads, calls_user_code), (name, oids) in _merged(self._ask("checks")).items():
            demand = Demand(f"CHECK {name}", "test", reads, expression, calls_user_code=calls_user_code)
            yield self._within(oids, demand)

    def _indexes(self) -> Iterator[Demand]:
        for facts, (name, oids) in _merged(self._ask("indexes")).items():
            is_unique, computes, predicate, nulls_collide, keys, reads = facts
            cells = [_comparable(*key) if is_unique else f"({key[0]})" for key in keys]
            counted = [f"({predicate or 'true'})"]
            if is_unique and not nulls_collide:
                counted.append(f"num_nulls({', '.join(key for key, _ in keys)}) = 0")
            expression = f"CASE WHEN {' AND '.join(counted)} THEN ROW({', '.join(cells)})::text END"
            demand = Demand(
                f"{'unique ' * is_unique}index {name}",
                "unique" if is_unique else "computes",
                reads,
                expression,
                is_plain=not computes and not predicate,
            )
            yield self._within(oids, demand)

    def _within(self, oids: Sequence[int], demand: Demand) -> Demand:
        """The demand for the rows of these partitions alone. Each has a unique index of its own."""
        if self._table.oid in oids:
            return demand
        value = f"({demand.expression})"
        cases = (
            f"WHEN {self._bounds[oid][1]} THEN {value}" + (f" || ' {oid}'" if demand.kind == "unique" else "")
            for oid in oids
        )
        reads = tuple(dict.fromkeys((*demand.reads, *self._partition_columns)))
        return replace(demand, reads=reads, expression=f"CASE {' '.join(cases)} END")

    @cached_property
    def _partition_columns(self) -> tuple[str, ...]:
        return tuple(name for (name,) in self._ask("partition_columns")) if self._table.partitioned else ()

    @cached_property
    def _bounds(self) -> dict[int, tuple[bool, str]]:
        return {oid: (is_leaf, bounds) for oid, is_leaf, bounds in self._ask("bounds")}

    def _ask(self, query: str) -> list[tuple[Any, ...]]:
        places = {"table": self._table.oid, "parts": list(self._table.parts)}
        with passing_locks(self._connection):
            return self._connection.execute(SQL[query], places).fetchall()


def _merged(rows: Iterable[tuple[Any, ...]]) -> dict[Any, tuple[str, list[int]]]:
    """Partitions often repeat one definition under many names. Gives each its first name, and who has it."""
    names: dict[Any, str] = {}
    holders = defaultdict(list)
    for oid, name, *facts in rows:
        names.setdefault(_frozen(facts), name)
        holders[_frozen(facts)].append(oid)
    return {facts: (name, holders[facts]) for facts, name in names.items()}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _comparable(key: str, collation: str | None) -> str:
    """Text is equal by its type and collation, which may ignore case. Its own hash knows how."""
    return f"hash_array_extended(ARRAY[({key}) COLLATE {collation}], 0)" if collation else f"({key})"


def _quoted(name: str) -> str:
    return sql.Identifier(name).as_string()
