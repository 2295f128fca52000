"""A round in which nothing has changed costs next to nothing, and still notices whatever has."""

import json
import signal
import time

import pytest

from gate_bus.messages import marked, runs
from gate_bus.postgres.connection import connect
from tests.rig import rows, until

SCHEMA = """
CREATE TABLE people (id serial PRIMARY KEY, first_name text, email text, staff boolean);
CREATE TABLE notes (id int PRIMARY KEY, person int REFERENCES people, body text);
CREATE TABLE log (n int)"""
DATA = """
INSERT INTO people (first_name, email, staff) VALUES ('Ottoline', 'o@corp.example', false), ('Bartek', 'b@corp.example', true);
INSERT INTO notes VALUES (1, 1, 'Ottoline rang'), (2, 2, 'fine'); INSERT INTO log VALUES (1), (1)"""
POLICY = """tables:
  people: {id: keep, first_name: {mask: fake, kind: first_name}, email: {mask: token, unless: staff}, staff: keep}
  notes: {id: keep, person: keep, body: scrub}
  log: {n: keep}
"""
ALL = (
    "SELECT id, staff FROM people ORDER BY 1",
    "SELECT id, person FROM notes ORDER BY 1",
    "SELECT * FROM log",
)


@pytest.fixture
def synced(rig):
    rig.set_up(SCHEMA, DATA, POLICY).sync()
    return rig


def needs_counts(rig):
    if rig.version < 15:
        pytest.skip("before Postgres 15, only a server of the source's own shows that it had no write")


def idle_round(rig):
    """The kinds of its messages, and their size with every column of the table."""
    [(last,)] = rows(rig.bus, "SELECT max(id) FROM mq.messages")
    assert not any(map(any, rig.sync().values()))
    query = "SELECT body ->> 'kind', pg_column_size(m.*) FROM mq.messages m WHERE id > %s ORDER BY id"
    kinds, sizes = zip(*rows(rig.bus, query, [last]), strict=True)
    return list(kinds), sum(sizes)


@pytest.mark.parametrize("carries_schema", [False, True])
def test_an_idle_round_is_under_2_kb_whatever_the_schema(rig, carries_schema):
    tables = [f"a_table_with_a_long_name_{n}" for n in range(40)]
    schema = "".join(f"CREATE TABLE {name} (id serial PRIMARY KEY);" for name in tables)
    schema += "CREATE TABLE schema_migrations (id int); CREATE TABLE parted (id int) PARTITION BY LIST (id);"
    schema += "".join(f"CREATE TABLE part_{n} PARTITION OF parted FOR VALUES IN ({n});" for n in range(40))
    policy = {name: {"id": "keep"} for name in [*tables[20:], "schema_migrations", "parted"]}
    settings = {"tables": policy, "new_columns": "hide", "schema": carries_schema}  # twenty warnings
    rig.set_up(
        schema, "INSERT INTO parted VALUES (1)", json.dumps(settings), "SELECT" if carries_schema else None
    )
    rig.sync()
    kinds, size = idle_round(rig)
    assert kinds == ["open", "opened", "close"] and size < 2000
    with connect(rig.source, "source"):  # it may have written, so the tables are scanned
        kinds, size = idle_round(rig)
    assert kinds == ["open", "opened", "close"] and size < 2000
    warnings = []
    rig.sync(warn=warnings.append)
    assert sum("has no rules" in warning for warning in warnings) == 20


def test_a_busy_round_names_only_the_tables_that_changed(synced):
    rows(synced.bus, "DELETE FROM mq.messages")
    rows(synced.source, "INSERT INTO log VALUES (2)")
    assert synced.moved() == {"log": 1}
    assert "people" not in synced.wire() and "notes" not in synced.wire()


@pytest.mark.parametrize(
    "more", ["", "schema: true\nsubset: {people: {where: \"lower(email) < 'c'\"}}"], ids=["plain", "subset"]
)
def test_no_table_is_read_at_either_end_when_nobody_has_written(rig, more, monkeypatch):
    needs_counts(rig)
    rig.set_up(SCHEMA, DATA, POLICY + more, "SELECT" if more else None)
    rig.wait_until_alone(rig.source)
    rig.sync()
    before = rig.scans(rig.source), rig.scans(rig.target)
    monkeypatch.delattr("gate_bus.sync.producer.schema.cache.dump")
    assert rig.moved() == {}  # by a new producer, which has no roster yet
    assert (rig.scans(rig.source), rig.scans(rig.target)) == before
    assert before[0]["people"] > 0


def test_a_source_on_its_own_server_is_not_scanned_while_its_application_stays_connected(rig, server):
    rig.set_up(SCHEMA, DATA, POLICY)
    rows(server.url(), f"{SCHEMA}; {DATA}")
    with rig.serving(server.url()), connect(server.url(), "source") as application:
        rig.consume()
        # A reply has this total only if the producer has scanned.
        marks = "SELECT count(*) FROM mq.messages WHERE body ->> 'kind' = 'opened' AND body ? 'summed_keys'"
        assert not any(map(any, rig.consume().values())) and rows(rig.bus, marks) == [(0,)]
        application.execute("DELETE FROM log")
        assert rig.consume()["log"].reloaded and rows(rig.bus, marks) == [(1,)]


@pytest.mark.parametrize(
    "write",
    [
        "UPDATE people SET staff = true",
        "DELETE FROM notes WHERE id = 1",
        "TRUNCATE log",
        "UPDATE log SET n = 2",
    ],
)
def test_a_write_is_seen_at_once_though_its_session_has_not_reported_it(synced, write):
    with synced.serving(), connect(synced.source, "source") as writer:
        synced.consume()
        writer.execute("SELECT count(*) FROM log")  # this is reported, and for a second nothing else is
        writer.execute(write)
        synced.consume()
        assert synced.same(*ALL)


def test_a_transaction_that_was_open_across_idle_rounds_arrives(synced):
    with synced.serving(), connect(synced.source, "source") as writer:
        with writer.transaction():
            writer.execute("INSERT INTO log VALUES (7)")
            synced.consume()
            synced.consume()
        assert synced.consume()["log"].rows == 1


def test_rows_whose_transaction_ids_are_used_again_after_a_crash_arrive(own_rig, server):
    rig = own_rig.set_up(SCHEMA, DATA, POLICY)
    rig.sync()
    server.stop(signal.SIGQUIT)
    server.start()
    # What a lost commit leaves: the target has a version of the row that the source never kept.
    rows(rig.target, "UPDATE people SET staff = NOT staff")
    rig.sync()
    assert rig.same(*ALL)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM notes WHERE id = 1",
        "INSERT INTO log VALUES (9)",
        "TRUNCATE notes",
        "UPDATE notes SET id = 9 WHERE id = 2",
        "UPDATE gate.cursors SET cursor = ''; UPDATE people SET staff = NULL",
        "DROP TABLE log; CREATE TABLE log (n int); GRANT ALL ON log TO PUBLIC",
    ],
)
def test_a_damaged_target_is_mended_by_an_otherwise_idle_round(synced, damage):
    with synced.serving(), connect(synced.target, "target") as tester:
        synced.consume()
        tester.execute("SELECT count(*) FROM log")
        tester.execute(damage)
        synced.consume()
    assert synced.same(*ALL)


def test_a_testers_edit_is_checked_without_asking_the_source(synced):
    rows(synced.target, "UPDATE notes SET body = 'mine'")
    assert idle_round(synced)[0] == ["open", "opened", "close"]


def test_a_new_policy_key_or_sequence_value_is_noticed_without_a_write(synced):
    synced.policy.write_text(POLICY + "subset: {people: {where: id = 1}}")
    assert synced.sync()["people"].deleted == 1
    synced.policy.write_text(POLICY)
    assert synced.moved() == {"people": 1, "notes": 1}
    synced.key = synced.key[::-1]
    assert synced.moved() == {"people": 2, "notes": 2}
    rows(synced.source, f"GRANT SELECT ON people_id_seq TO {synced.producer}")
    synced.sync()
    rows(synced.source, "SELECT setval('people_id_seq', 500)")
    synced.sync()
    rows(synced.target, "SELECT setval('people_id_seq', 1)")
    synced.sync()
    assert rows(synced.target, "SELECT nextval('people_id_seq')") == [(501,)]


@pytest.mark.parametrize(
    "condition", ["id < (SELECT last_value FROM clock)", "id < hour()", "id < (SELECT n FROM seen)"]
)
def test_a_condition_that_changes_without_a_write_is_worked_out_in_each_round(rig, condition):
    clock = """; CREATE SEQUENCE clock START 2; GRANT SELECT ON clock TO PUBLIC; CREATE VIEW seen AS SELECT last_value AS n FROM clock;
    CREATE FUNCTION hour() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT last_value FROM clock'"""
    rig.set_up(SCHEMA + clock, DATA, POLICY + f"subset: {{people: {{where: '{condition}'}}}}")
    assert rig.moved()["people"] == 1
    rig.sync()
    rows(rig.source, "SELECT setval('clock', 3)")
    assert rig.moved() == {"people": 1, "notes": 1}


def test_an_unless_that_reads_the_clock_runs_out_without_a_write(rig):
    rig.set_up(SCHEMA, DATA, POLICY)
    [(soon,)] = rows(rig.source, "SELECT (now() + interval '2 s')::text")
    rig.policy.write_text(POLICY.replace("unless: staff", f"unless: \"now() < '{soon}'\""))
    rig.sync()
    until(lambda: rows(rig.source, "SELECT now() > %s", [soon]) == [(True,)])
    rig.sync()
    assert rows(rig.target, "SELECT count(*) FROM people WHERE email LIKE '%corp%'") == [(0,)]


def test_an_empty_ledger_is_filled_when_the_source_gets_its_first_entry(rig):
    rig.set_up("CREATE TABLE schema_migrations (v int)", policy="tables: {schema_migrations: {v: keep}}")
    rig.sync()
    assert idle_round(rig)[0] == ["open", "opened", "close"]
    rows(rig.source, "INSERT INTO schema_migrations VALUES (1)")
    assert rig.moved() == {"schema_migrations": 1}
    rows(rig.target, "DELETE FROM schema_migrations")
    assert rig.moved() == {"schema_migrations": 1}


@pytest.mark.parametrize("marks", ["", "1", "0", "110", "0011", "10101", "000"])
def test_runs_give_back_the_names_that_were_marked(marks):
    names = list("abcde"[: len(marks)])
    wanted = [name for name, mark in zip(names, marks, strict=True) if mark == "1"]
    assert marked(names, runs(mark == "1" for mark in marks)) == wanted


def test_the_retention_bounds_the_bus_and_keeps_rows_until_an_audit_has_passed_them(synced, gate):
    def kinds_after_a_round():
        time.sleep(1.1)
        [(last,)] = rows(synced.bus, "SELECT max(id) FROM mq.messages")
        synced.sync()
        return {
            kind
            for (kind,) in rows(synced.bus, f"SELECT body ->> 'kind' FROM mq.messages WHERE id <= {last}")
        }

    assert "go after 7d" in gate("bus", "status", "--bus", synced.url(synced.consumer, synced.bus)).stdout
    assert gate("bus", "init", "--bus", synced.bus, "--retention", "1s").returncode == 0
    rows(
        synced.bus,
        "INSERT INTO mq.flags SELECT id, true, '{}' FROM mq.messages WHERE body ->> 'kind' = 'done'",
    )
    assert kinds_after_a_round() == {"rows", "done"}
    assert synced.audit().clean
    assert kinds_after_a_round() == set() and synced.audit().pruned >= 4
    forever = gate("bus", "init", "--bus", synced.bus, "--retention", "forever", "--json")
    assert json.loads(forever.stdout)["retention_seconds"] is None
