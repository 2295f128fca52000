"""With --feed a round reads only the rows that changed, and scans whenever the feed cannot vouch."""

import json
from contextlib import contextmanager

import pytest

from gate.errors import JobError
from gate_bus.postgres.connection import connect
from gate_bus.sync.producer.feed import feed, journal
from gate_bus.sync.vitals import PRODUCER, Vitals
from tests.rig import rows, server_for_a_feed, until

SCHEMA = """
CREATE TABLE people (id int PRIMARY KEY, first_name text, email text UNIQUE, staff boolean);
CREATE TABLE notes (id int PRIMARY KEY, person int REFERENCES people ON DELETE CASCADE ON UPDATE CASCADE, body text)"""
DATA = """
INSERT INTO people VALUES (1, 'Ottoline', 'o@corp.example', false), (2, 'Bartek', 'b@corp.example', true);
INSERT INTO notes VALUES (1, 1, 'Ottoline rang'), (2, 2, 'fine')"""
POLICY = """tables:
  people: {id: keep, first_name: {mask: fake, kind: first_name}, email: token, staff: keep}
  notes: {id: keep, person: keep, body: scrub}
"""
SLOTS = "SELECT active_pid FROM pg_replication_slots"


@pytest.fixture(scope="module")
def postgres():
    yield from server_for_a_feed()


@pytest.fixture
def rig(rig, postgres):
    rows(postgres.url(), f"ALTER ROLE {rig.producer} REPLICATION; ALTER ROLE {rig.consumer} SUPERUSER")
    yield rig
    rig.stack.close()
    until(lambda: not rows(postgres.url(), SLOTS))  # a database with a slot cannot be dropped


class Following:
    """A producer with a feed, and a target that it has loaded."""

    def __init__(self, rig, service):
        self.rig, self.service = rig, service
        rig.consume()

    def scans_after(self, *writes):
        """Writes, syncs, and gives the number of tables that the round could not take from the feed."""
        for write in writes:
            rows(self.rig.source, write)
        before = self.service.vitals.values["scans_total"]
        self.moved = {name: counts for name, counts in self.rig.consume().items() if any(counts)}
        scans = self.service.vitals.values["scans_total"] - before
        # Whole masked rows are compared at both ends, and a table that differs would be reloaded.
        assert not any(moved.reloaded or moved.deleted for moved in self.rig.consume(repair=True).values())
        return scans


@contextmanager
def following(rig, schema=SCHEMA, data=DATA, policy=POLICY, **settings):
    with rig.set_up(schema, data, policy).serving(feed=True, **settings) as service:
        yield Following(rig, service)


def kept(**tables):
    return json.dumps(
        {"tables": {name: dict.fromkeys(columns.split(), "keep") for name, columns in tables.items()}}
    )


def test_each_kind_of_write_arrives_without_a_scan(rig):
    with following(rig) as copy:
        assert copy.scans_after() == 0 and not copy.moved
        assert copy.scans_after("INSERT INTO people VALUES (3, 'Ysolde', 'y@corp.example', false)") == 0
        assert copy.moved == {"people": (1, 0, False)}
        assert copy.scans_after("UPDATE people SET id = 7 WHERE id = 1") == 0
        assert copy.moved == {"people": (1, 1, False), "notes": (1, 0, False)}
        swap = "UPDATE people SET email = {} WHERE id = {}".format
        assert (
            copy.scans_after(swap("NULL", 2), swap("'b@corp.example'", 3), swap("'y@corp.example'", 2)) == 0
        )
        assert copy.scans_after("BEGIN; SAVEPOINT s; DELETE FROM people WHERE id = 2; RELEASE s; COMMIT") == 0
        assert copy.moved == {"people": (0, 1, False), "notes": (0, 1, False)}
        assert copy.scans_after("BEGIN; DELETE FROM people; ROLLBACK") == 0 and not copy.moved
    assert rig.audit().clean


def test_a_large_table_is_not_read_through_at_either_end(rig):
    if rig.version < 15:
        pytest.skip("earlier servers report their counts of scans late")
    data = """INSERT INTO people SELECT n, 'Ottoline', n || '@corp.example', false FROM generate_series(1, 20000) n;
    INSERT INTO notes SELECT n, n, repeat('.', 50) FROM generate_series(1, 20000) n; ANALYZE"""
    read = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables WHERE schemaname = 'public'"

    def rows_read():
        rig.wait_until_alone(rig.source), rig.wait_until_alone(rig.target)
        return [count for [(count,)] in rig.both(read)]

    with following(rig, f"{SCHEMA}; CREATE INDEX ON notes (person)", data):
        rows(rig.target, "ANALYZE")
        before = rows_read()
        rows(
            rig.source,
            "UPDATE people SET first_name = 'Ysolde' WHERE id < 10; DELETE FROM people WHERE id = 77",
        )
        assert rig.consume() == {"people": (9, 1, False), "notes": (0, 1, False)}
        assert max(after - earlier for after, earlier in zip(rows_read(), before, strict=True)) < 1000


def test_a_person_and_a_note_that_come_by_the_feed_are_masked_together(rig):
    with following(rig) as copy:
        person = "INSERT INTO people VALUES (3, 'Qwilzor', 'q@corp.example', false)"
        assert copy.scans_after(person) == 0
        renamed = "UPDATE people SET first_name = 'Vantrex' WHERE id = 2"
        assert copy.scans_after(f"{renamed}; INSERT INTO notes VALUES (3, 1, 'see qwilzor_vantrex.pdf')") == 0
    assert "qwilzor" not in rig.wire().lower() and "vantrex" not in rig.wire().lower()


def test_a_deleted_key_crosses_masked_and_one_that_came_and_went_does_not_cross(rig):
    schema, data = "CREATE TABLE t (email text PRIMARY KEY)", "INSERT INTO t VALUES ('ann@corp.example')"
    with following(rig, schema, data, "tables: {t: {email: token}}") as copy:
        [(token,)] = rows(rig.target, "TABLE t")
        assert copy.scans_after("INSERT INTO t VALUES ('bo@corp.example')", "DELETE FROM t") == 0
        assert copy.scans_after("INSERT INTO t VALUES ('cy@corp.example')") == 0
    assert rows(rig.bus, "SELECT body -> 'rows' FROM mq.messages WHERE body ->> 'kind' = 'gone'") == [
        ([token],)
    ]
    assert "corp.example" not in rig.wire() and rig.audit().clean


def test_keys_of_any_type_and_spelling_are_understood(rig):
    keys = {
        "text": r"'it''s id[integer]:9 ' || E'\n\t\\ é new-tuple: '",
        "numeric": "1.50",
        "float8": "'-Infinity'",
        "timestamptz": "'2020-02-03 04:05:06.7+09'",
        "bytea": r"'\x00ff27'",
        "bit(3)": "B'101'",
        "boolean": "true",
        "char(4)": "'a'",
        "text[]": "'{null,\"a b\"}'",
        "uuid": "gen_random_uuid()",
    }
    names = [f"k{n}" for n in range(len(keys))]
    columns = ", ".join(f"{name} {type_}" for name, type_ in zip(names, keys, strict=True))
    table = '"Odd: ""t"""'
    schema = (
        f'CREATE TABLE {table} (note text, "a]:b" int, {columns}, PRIMARY KEY ("a]:b", {", ".join(names)}))'
    )
    policy = json.dumps({"tables": {table: dict.fromkeys(["note", "a]:b", *names], "keep")}})
    with following(rig, schema, "", policy) as copy:
        insert = f"INSERT INTO {table} VALUES (''' \"a]:b\"[integer]:5', 1, {', '.join(keys.values())})"
        for write in (
            insert,
            f"UPDATE {table} SET k1 = 1.5",
            f"UPDATE {table} SET note = ''",
            f"DELETE FROM {table}",
        ):
            assert copy.scans_after(write) == 0 and copy.moved
            assert rig.same(f"SELECT t::text FROM {table} t")


def test_a_row_may_move_between_partitions(rig):
    schema = """CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF t DEFAULT"""
    with following(rig, schema, "INSERT INTO t VALUES (1, 0), (2, 0), (20, 0)", kept(t="id n")) as copy:
        assert copy.scans_after("UPDATE t SET id = 11 WHERE id = 1; UPDATE high SET n = 1") == 0
        assert copy.moved == {"t": (2, 1, False)}
        assert copy.scans_after("TRUNCATE high") == 1


def test_only_the_tables_that_the_feed_cannot_vouch_for_are_scanned(rig):
    schema = """CREATE TABLE plain (id int PRIMARY KEY); CREATE TABLE keyless (id int);
    CREATE TABLE nameless (id int PRIMARY KEY); ALTER TABLE nameless REPLICA IDENTITY NOTHING;
    CREATE TABLE only_unique (id int NOT NULL UNIQUE); CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE)"""
    names = ["plain", "keyless", "nameless", "only_unique", "deferred"]
    data = ";".join(f"INSERT INTO {name} VALUES (1), (2)" for name in names)
    with following(rig, schema, data, kept(**dict.fromkeys(names, "id"))) as copy:
        assert copy.scans_after(*(f"UPDATE {name} SET id = 3 WHERE id = 1" for name in names)) == 4
        assert copy.scans_after("TRUNCATE plain") == 1
        renamed = "ALTER TABLE plain RENAME TO x; INSERT INTO x VALUES (5); ALTER TABLE x RENAME TO plain"
        assert copy.scans_after(renamed) == 1
        assert copy.scans_after("ALTER TABLE plain SET UNLOGGED") == 1
        assert copy.scans_after("DELETE FROM plain") == 1
        assert rig.same(*(f"SELECT * FROM {name} ORDER BY 1" for name in names))


def test_a_commit_that_is_visible_before_it_is_flushed_arrives_in_that_round(rig, postgres):
    def configure(statement):
        rows(postgres.url(), statement)
        rows(postgres.url(), "SELECT pg_reload_conf()")

    rig.stack.callback(configure, "ALTER SYSTEM RESET ALL")
    configure("ALTER SYSTEM SET synchronous_commit = off")
    configure("ALTER SYSTEM SET wal_writer_delay = '1500ms'")
    with following(rig):
        for number in range(3, 7):
            rows(rig.source, f"INSERT INTO notes VALUES ({number}, 1, '')")
            assert rig.consume()["notes"].rows == 1
    assert rig.wire().count('"grown"') == 4


def test_a_transaction_that_spans_rounds_arrives_when_it_commits(rig):
    with following(rig) as copy, connect(rig.source, "source") as writer:
        with writer.transaction():
            writer.execute("DELETE FROM notes WHERE id = 1")
            assert copy.scans_after("UPDATE people SET staff = NULL WHERE id = 2") == 0
            assert copy.moved.keys() == {"people"}
        assert copy.scans_after() == 0 and copy.moved == {"notes": (0, 1, False)}


def test_changes_in_a_gap_or_past_the_journals_size_are_found_by_a_scan(rig, monkeypatch):
    said = []
    with following(rig, log=said.append) as copy:
        first = copy.service.feed.journal
        rows(rig.source, f"SELECT pg_terminate_backend(({SLOTS}))")
        until(lambda: not copy.service.feed.journal)
        rows(rig.source, "DELETE FROM notes WHERE id = 1")
        until(lambda: copy.service.feed.journal not in (None, first))
        assert copy.scans_after() == 2 and copy.moved == {"notes": (0, 1, False)}
        assert copy.scans_after("DELETE FROM notes") == 0
        monkeypatch.setattr(journal, "MOST_KEYS", 10)
        assert copy.scans_after("INSERT INTO notes SELECT n, 1, '' FROM generate_series(1, 30) n") == 1
    assert "the feed is off, so rounds scan" in said[0] and said[-1] == "the feed is on."


def test_a_subset_follows_a_write_to_another_row(rig):
    schema, policy = f"{SCHEMA}; CREATE TABLE other (id int PRIMARY KEY)", POLICY + "  other: {id: keep}\n"
    with following(rig, schema, policy=policy + "subset: {people: {where: staff}}") as copy:
        assert copy.scans_after("INSERT INTO other VALUES (1)") == 0
        assert copy.scans_after("UPDATE people SET staff = NOT staff") == 2
        assert rows(rig.target, "SELECT id FROM notes") == [(1,)]


def test_a_row_is_masked_anew_when_the_parent_that_its_mask_reads_changes(rig):
    schema = f"{SCHEMA}; ALTER TABLE notes ADD sent date DEFAULT '2020-02-03'"
    policy = POLICY.replace("body: scrub", "body: scrub, sent: {mask: shift, by: person.email, days: 180}")
    with following(rig, schema, policy=policy) as copy:
        assert copy.scans_after("UPDATE people SET email = 'new@corp.example' WHERE id = 1") == 1
        assert copy.moved.keys() == {"people", "notes"}


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM notes",
        "INSERT INTO people VALUES (9, '', 'x', true)",
        "UPDATE notes SET id = 3 WHERE id = 1",
    ],
)
def test_a_damaged_target_is_mended_and_not_patched(rig, damage):
    with following(rig) as copy:
        rows(rig.target, damage)
        copy.scans_after("UPDATE people SET staff = NULL WHERE id = 2; INSERT INTO notes VALUES (3, 1, '')")
        assert rig.same("SELECT id, staff FROM people ORDER BY 1", "SELECT id, person FROM notes ORDER BY 1")


def test_a_delete_that_would_orphan_a_row_of_the_targets_own_table_is_refused(rig):
    with following(rig):
        rows(rig.target, "CREATE TABLE mine (person int REFERENCES people); INSERT INTO mine VALUES (1)")
        rows(rig.source, "DELETE FROM people WHERE id = 1")
        with pytest.raises(JobError, match="mine would have rows whose parent is missing"):
            rig.consume()


def test_a_killed_producer_leaves_no_slot(rig):
    rig.set_up(SCHEMA, DATA, POLICY)
    producer = rig.start("producer", "--feed", environment=rig.producer_environment)
    assert "ready" in producer.stderr.readline()
    assert rows(rig.source, "SELECT temporary FROM pg_replication_slots") == [(True,)]
    producer.kill()
    until(lambda: not rows(rig.source, SLOTS))


def test_a_stalled_producer_loses_its_slot(rig, monkeypatch):
    rig.set_up(SCHEMA, DATA, POLICY)
    monkeypatch.setattr(feed.Stream, "confirm", lambda *_: None)
    with feed.Feed(rig.url(rig.producer, rig.source), print, Vitals(PRODUCER), patience=1):
        slot = until(lambda: rows(rig.source, SLOTS))
        until(lambda: rows(rig.source, SLOTS) != slot)


def test_a_role_that_may_not_replicate_is_told_so_and_scans(rig):
    said = []
    rows(rig.set_up(SCHEMA, DATA, POLICY).source, f"ALTER ROLE {rig.producer} NOREPLICATION")
    with rig.serving(feed=True, log=said.append) as service:
        assert Following(rig, service).scans_after("DELETE FROM notes") == 2
    [line] = said
    assert "needs REPLICATION" in line and "secret-" not in line


def test_copy_follows_by_the_feed(rig, gate):
    rig.set_up(SCHEMA, DATA, POLICY)
    environment = rig.producer_environment | {"GATE_TARGET_URL": rig.target, "GATE_BUS_URL": rig.bus}
    assert "--feed needs --follow" in gate("copy", "--feed", env=environment).stderr
    copy = rig.start("copy", "--feed", "--follow", "--interval", 0.1, "--json", environment=environment)
    assert json.loads(copy.stdout.readline())["rows"] == 4
    rows(rig.source, "DELETE FROM notes WHERE id = 1")
    assert json.loads(copy.stdout.readline())["deleted"] == 1
    assert '"gone"' in rig.wire()
