"""Search vectors rebuilt from masked text. The source's Postgres makes them, with its own dictionaries."""

import json
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from tempfile import TemporaryFile

from psycopg import RawCursor, errors, sql

from gate.mask import copytext
from gate.mask.policy import Rule
from gate.mask.schema import Table
from gate_bus.postgres.connection import Connection
from gate_bus.postgres.errors import database_errors

Cells = dict[str, Sequence[str]]  # a page's columns, as COPY text


def with_vectors(
    connection: Connection, table: Table, rules: Mapping[str, Rule], pages: Iterable[Cells]
) -> Generator[Cells, None, None]:
    """The masked pages, with the column of each of these rules filled in."""
    # The connection is busy until the last page is out, so the pages wait in a file.
    with TemporaryFile("w+", encoding="utf-8") as spool:
        for cells in pages:
            print(json.dumps({name: list(column) for name, column in cells.items()}), file=spool)
        spool.seek(0)
        for cells in map(json.loads, spool):
            yield cells | {
                name: _vectors(connection, table, name, rule, cells) for name, rule in rules.items()
            }


def unknown_configs(connection: Connection, rules: Mapping[str, Rule]) -> Iterator[tuple[str, str]]:
    """Each column whose rule names a text search configuration that the source lacks, with the problem."""
    for name, config in ((name, rule.config) for name, rule in rules.items() if rule.config):
        try:
            with connection.transaction():
                connection.execute("SELECT %s::regconfig", [config])
        except (errors.ProgrammingError, errors.NotSupportedError, errors.DataError):
            yield name, f"has the config '{config}', which the source lacks. \\dF in psql lists them."


def _vectors(connection: Connection, table: Table, name: str, rule: Rule, cells: Cells) -> Sequence[str]:
    sources = rule.sources or {}
    config = (
        sql.SQL("{}::regconfig").format(rule.config) if rule.config else sql.SQL("get_current_ts_config()")
    )
    arrays, parts = [], []
    for number, (source, weight) in enumerate(sources.items(), 1):
        column = table.column(source)
        text = sql.SQL("{}::jsonb" if column.family == "json" and not column.array else "{}")
        vector = sql.SQL("coalesce(setweight(to_tsvector({}, {}), {}), '')")
        parts.append(vector.format(config, text.format(sql.Identifier(source)), weight))
        arrays.append(sql.SQL(f"unnest(${number}::text[])"))
    comma = sql.SQL(", ")
    query = sql.SQL("SELECT ({})::text FROM ROWS FROM ({}) AS given ({})").format(
        sql.SQL(" || ").join(parts), comma.join(arrays), comma.join(map(sql.Identifier, sources))
    )
    values = [copytext.array_literal(copytext.decode(cells[source])) for source in sources]
    with database_errors(f"source: {table.label}.{name}"):
        rows = RawCursor(connection).execute(query, values).fetchall()
    return copytext.encode(
        [None if old == copytext.NULL else new for old, (new,) in zip(cells[name], rows, strict=True)]
    )
