"""Where a database's sequences stand. Both ends read them alike."""

from psycopg import sql

from gate.mask.schema import label
from gate_bus.messages import SequenceState, spell
from gate_bus.postgres.catalog import passing_locks
from gate_bus.postgres.connection import Connection
from gate_sql import queries

SQL = queries("sequences")
AT_ONCE = 200  # each takes a lock while it is read


def sequence_states(connection: Connection) -> list[SequenceState]:
    """A sequence ignores snapshots, so each is at or past every id that the snapshot holds."""
    readers = {label(schema, name): query for schema, name, query in connection.execute(SQL["readers"])}
    states = {name: SequenceState(name=name) for name in readers}
    reads = [
        sql.SQL("SELECT {}, * FROM ({}) AS state").format(name, sql.SQL(query))
        for name, query in readers.items()
        if query
    ]
    for start in range(0, len(reads), AT_ONCE):
        with passing_locks(connection):
            rows = connection.execute(sql.SQL(" UNION ALL ").join(reads[start : start + AT_ONCE]))
            for name, last, is_called in rows:
                states[name] = SequenceState(name=name, last=spell(last), is_called=is_called)
    return list(states.values())
