"""Changes that the source's feed vouches for, applied by key. No table is read from end to end."""

from collections.abc import Mapping
from typing import NamedTuple

from psycopg import sql

from gate.errors import JobError
from gate_bus.messages import Done, Gone, MaskedPage, Read, spell, unspell
from gate_bus.postgres.catalog import column_list, passing_locks, pieces, rows_of
from gate_bus.postgres.errors import Interrupted, database_errors
from gate_bus.sync import checksums
from gate_bus.sync.consumer.conversation import Conversation
from gate_bus.sync.consumer.load import Load
from gate_bus.sync.consumer.references import Touched
from gate_bus.sync.consumer.target import Target


def patch(
    talk: Conversation, target: Target, loads: Mapping[str, Load], key_sums: Mapping[str, str]
) -> dict[str, str]:
    """Takes the tables' key checksums, and gives the new ones. A table that it leaves out is as it was."""
    patches = {name: Patch(target, loads[name]) for name in key_sums}
    for reply in talk.ask(Read(keys=list(patches))):
        if isinstance(reply, Gone):
            patches[reply.entity].add_gone(reply)
        elif isinstance(reply, MaskedPage):
            loads[reply.entity].add(reply.columns, reply.text, len(reply.rows))
    assert isinstance(reply, Done)
    patched = {}
    for name, growth in reply.grown.items():
        if loads[name].received == reply.sent[name] and (shift := patches[name].apply(growth)) is not None:
            patched[name] = spell(unspell(key_sums[name]) + shift)
        else:
            loads[name].start_over()
    return patched


class Tally(NamedTuple):
    rows: int
    key_sum: int


class Patch:
    def __init__(self, target: Target, load: Load) -> None:
        self._target, self._connection, self._load = target, target.connection, load
        self._gone = sql.Identifier("pg_temp", f"gate_gone_{load.table.oid}")
        self._written = sql.Identifier("pg_temp", f"gate_written_{load.table.oid}")
        self._key = column_list(load.key)
        self._has_gone = False

    def add_gone(self, page: Gone) -> None:
        with database_errors(f"target: {self._load.table.label}"):
            if not self._has_gone:
                self._target.admit_values(self._load.table)
                self._keys_table(self._gone, rows_of(self._load.table), "WITH NO DATA")
                self._has_gone = True
            with self._connection.cursor().copy(sql.SQL("COPY {} FROM STDIN").format(self._gone)) as copy:
                copy.write("\n".join([*page.rows, ""]))

    def apply(self, growth: int) -> int | None:
        """By how much the key checksum moves. None, and nothing is written, if the table was astray."""
        load, stage = self._load, self._load.stage
        if not stage and not self._has_gone:
            return None if growth else 0
        self._target.hold_back(load.table)
        if stage:
            self._keys_table(self._written, stage)
        touched = Touched(
            load.table,
            list(load.key),
            self._written if stage else None,
            self._gone if self._has_gone else None,
        )
        listed = [table for table in (touched.written, touched.gone) if table]
        for table in listed:
            self._connection.execute(sql.SQL("ANALYZE {}").format(table))
        keys = sql.SQL(" UNION ALL ").join(sql.SQL("TABLE {}").format(table) for table in listed)
        where = sql.SQL("WHERE ({}) IN ({})").format(self._key, keys)
        old = self._tally([sql.SQL("{} {}").format(rows_of(piece), where) for piece in pieces(load.table)])
        new = self._tally([stage] if stage else [])
        if new.rows - old.rows != growth or not self._write(touched):
            return None
        self._target.narrow_checks(touched)
        return new.key_sum - old.key_sum

    def _write(self, touched: Touched) -> bool:
        """A row that somebody else put there may be in the way. A real conflict comes again in the scan."""
        try:
            with self._connection.transaction():
                self._load.make_room()
                if touched.gone:
                    self._load.delete_keys(touched.gone)
                self._load.merge()
        except Interrupted:
            raise
        except JobError:
            return False
        return True

    def _keys_table(self, name: sql.Identifier, rows: sql.Composable, tail: str = "") -> None:
        template = sql.SQL(f"CREATE TEMP TABLE {{}} ON COMMIT DROP AS SELECT {{}} FROM {{}} {tail}")
        self._connection.execute(template.format(name, self._key, rows))

    def _tally(self, parts: list[sql.Composable]) -> Tally:
        hashed, rows, key_sum = checksums.row_hash(self._connection, self._load.compared), 0, 0
        for part in parts:
            with passing_locks(self._connection):
                query = sql.SQL("SELECT count(*), coalesce(sum({}), 0) FROM {}").format(hashed, part)
                [(count, total)] = self._connection.execute(query)
            rows, key_sum = rows + count, key_sum + int(total)
        return Tally(rows, key_sum)
