"""Which columns a tsvector was made from, found by making it again. Only counts come back from the source."""

from collections import defaultdict

from psycopg import sql

from gate.mask.schema import Column, Table
from gate_bus.draft.evidence import Content, Doubt, Guess, Risk
from gate_bus.postgres.catalog import passing_locks, pieces, rows_of
from gate_bus.postgres.connection import Connection
from gate_sql import queries

SQL = queries("draft")
ROWS = 30  # each is parsed once for every text column and every language
NEARLY_ALL = 0.8  # of a column's words must be in the vector; some rows are out of date


def search_vector(connection: Connection, table: Table, column: Column) -> Guess:
    texts = [other.name for other in table.stored if other.family == "text" and not other.array]
    vector = sql.Identifier(column.name)
    piece = pieces(table)[0]
    with passing_locks(connection):
        is_filled = connection.execute(sql.SQL(SQL["has_words"]).format(rows=rows_of(piece), vector=vector))
        [(has_words,)] = is_filled
        sources: dict[str, dict[str, str]] = defaultdict(dict)
        explained: dict[str, int] = defaultdict(int)
        for config, name, weight, shared, own in _comparisons(connection, piece, vector, texts):
            if shared >= NEARLY_ALL * own:
                sources[config][name] = weight
                explained[config] += shared
    if explained:
        config = max(explained, key=lambda name: (explained[name], name == "simple", name == "english"))
        reason = "rebuilt from the masked text"
        return Guess(Content.SEARCH, reason, sources=sources[config], config=config)
    for (arguments,) in connection.execute(SQL["vector_triggers"], [table.oid]):
        name, config, *names = bytes(arguments).decode(errors="replace").split("\0")[:-1]
        if name == column.name and set(names) <= set(texts):
            reason = "rebuilt from the masked text, as its trigger would"
            return Guess(Content.SEARCH, reason, sources=dict.fromkeys(names, "D"), config=config)
    if not has_words:
        return Guess(Content.SEARCH, "emptied: a search vector keeps the words of other columns")
    reason = f"emptied, as no column has the words of {table.label}.{column.name}. Rebuild it in the copy"
    return Guess(Content.SEARCH, reason, Doubt(Risk.OVERMASKED, 1))


def _comparisons(
    connection: Connection, table: Table, vector: sql.Identifier, texts: list[str]
) -> list[tuple[str, str, str, int, int]]:
    if not texts:
        return []
    cells = (sql.SQL("({}, sample.{}::text)").format(name, sql.Identifier(name)) for name in texts)
    query = sql.SQL(SQL["vector_sources"]).format(
        rows=rows_of(table), vector=vector, cells=sql.SQL(", ").join(cells), limit=ROWS
    )
    return connection.execute(query).fetchall()
