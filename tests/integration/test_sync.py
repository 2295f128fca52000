"""The target converges on the masked source."""

import json
import random
import re
import threading

import psycopg
import pytest
from stdnum import luhn

from gate.errors import GateError, JobError
from gate.mask.rules import MASKS
from gate_bus.postgres import copy_out
from gate_seed.bank import TABLES, seed
from tests.rig import rows, until

SCHEMA = (
    "CREATE TABLE t (id int PRIMARY KEY, n int UNIQUE, email text); CREATE TABLE other (id int PRIMARY KEY)"
)
DATA = "INSERT INTO t SELECT n, n, n || '@corp.example' FROM generate_series(1, 300) n; INSERT INTO other VALUES (1)"
ALL = "SELECT id, n FROM t ORDER BY id"


@pytest.fixture
def synced(rig):
    assert rig.set_up(SCHEMA, DATA).moved() == {"t": 300, "other": 1}
    return rig


def same(rig, query=ALL):
    source, target = rig.both(query)
    return source == target


def test_the_bank_has_real_formats_and_is_repeatable(database, gate):
    one, two, three = (database() for _ in range(3))
    for url, number in ((one, 7), (two, 7), (three, 8)):
        assert gate("seed", "--source", url, "--seed", number).returncode == 0
    everything = (
        "SELECT * FROM customers c JOIN accounts a ON customer_id = c.id JOIN cards ON account_id = a.id"
    )
    assert rows(one, everything) == rows(two, everything) != rows(three, everything)
    numbers = rows(one, f"SELECT ssn, account_number, routing_number, card_number FROM ({everything}) t")
    assert len(numbers) == 80
    assert all(re.fullmatch(r"\d{3}-\d\d-\d{4} \d{9} \d{9} \d{16}", " ".join(row)) for row in numbers)
    assert all(luhn.is_valid(card) for *_, card in numbers)
    assert "--append" in gate("seed", "--source", one).stderr
    assert "not the bank's" in gate("seed", "--source", database("CREATE TABLE mine (id int)")).stderr


def test_the_bank_crosses_masked_and_then_only_what_is_new(bank, gate):
    counts = {table: rows(bank.source, f"SELECT count(*) FROM {table}")[0][0] for table in TABLES}
    assert bank.moved() == counts
    [real], [masked] = bank.both("SELECT last_name, ssn, email, dob FROM customers WHERE id = 1")
    email = f"{real[2][0]}***@{real[2].split('@')[1]}"
    assert masked == (f"{real[0][0]}***", f"***-**-{real[1][-4:]}", email, real[3].replace(month=1, day=1))
    assert same(bank, "SELECT * FROM transactions ORDER BY id")
    assert same(bank, "SELECT city, state FROM addresses ORDER BY id")
    assert rows(bank.target, "SELECT DISTINCT street FROM addresses") == [("[REDACTED]",)]
    assert bank.moved() == {}
    added = seed(bank.source, 60, seed=0, append=True)
    with bank.serving():
        report = json.loads(gate("sync", "--json", env=bank.consumer_environment).stdout)
    assert {table: moved["rows"] for table, moved in report["tables"].items()} == added
    assert rows(bank.bus, "SELECT max(jsonb_array_length(body->'rows')) FROM mq.messages") == [(200,)]
    assert bank.moved() == {} and bank.audit().clean


def test_updates_deletes_and_truncate_cross(synced):
    rows(synced.source, "UPDATE t SET n = -n WHERE id < 4; DELETE FROM t WHERE id > 290; TRUNCATE other")
    assert synced.sync() == {"t": (3, 10, False), "other": (0, 1, False)}
    assert same(synced) and same(synced, "TABLE other")


def test_a_delete_in_a_large_table_lists_only_the_keys_of_its_bucket(rig):
    rig.set_up("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t SELECT generate_series(1, 30000)").sync()
    rows(rig.source, "DELETE FROM t WHERE id IN (7, 20000)")
    assert rig.sync() == {"t": (0, 2, False)}
    [(listed,)] = rows(rig.bus, "SELECT sum(jsonb_array_length(body->'hashes')) FROM mq.messages")
    assert 0 < listed < 3000 and same(rig, "SELECT id FROM t ORDER BY id")


def test_unique_values_may_swap_or_pass_to_a_new_row(synced):
    rows(
        synced.source,
        """UPDATE t SET n = NULL WHERE id < 3; UPDATE t SET n = 3 - id WHERE id < 3;
        DELETE FROM t WHERE id = 5; INSERT INTO t VALUES (1000, 5); UPDATE t SET id = 2000 WHERE id = 6""",
    )
    assert synced.sync()["t"] == (4, 2, False) and same(synced)


def test_late_commits_and_savepoints_are_not_lost(synced):
    with psycopg.connect(synced.source) as late:
        late.execute("INSERT INTO t VALUES (400); SAVEPOINT s; INSERT INTO t VALUES (401); RELEASE s")
        rows(synced.source, "INSERT INTO t VALUES (500)")
        assert synced.moved() == {"t": 1}
    synced.sync()
    assert same(synced) and synced.moved() == {}


def test_vacuum_neither_hides_a_change_nor_resends_rows(synced):
    rows(synced.source, "UPDATE t SET n = 0 WHERE id = 1")
    rows(synced.source, "VACUUM (FULL, FREEZE) t")
    assert synced.moved() == {"t": 1} and same(synced)


def test_a_testers_changes_in_the_target_are_undone(synced):
    rows(synced.target, "INSERT INTO t VALUES (1000); DELETE FROM t WHERE id = 1")
    rows(synced.source, "INSERT INTO t VALUES (301)")
    synced.sync()
    assert same(synced)
    rows(synced.target, "UPDATE t SET n = 0 WHERE id = 2")
    assert synced.moved(repair=True) == {"t": 301} and same(synced)
    assert synced.moved(repair=True) == {}


def test_a_changed_key_policy_or_schema_reloads_only_what_it_affects(synced):
    before = rows(synced.target, "SELECT email FROM t")
    synced.key = "another key for the tests"
    assert synced.moved() == {"t": 300}
    assert set(before).isdisjoint(rows(synced.target, "SELECT email FROM t"))
    synced.policy.write_text(synced.policy.read_text().replace("email: token", "email: redact"))
    assert synced.moved() == {"t": 300}
    for url in (synced.source, synced.target):
        rows(url, "ALTER TABLE t ADD added int DEFAULT 7")
    with pytest.raises(JobError, match=r"t\.added has no rule"):
        synced.sync()
    rows(synced.target, "UPDATE t SET added = 0")
    synced.policy.write_text(synced.policy.read_text().replace("  t:\n", "  t:\n    added: keep\n"))
    assert synced.moved() == {"t": 300} and same(synced, "SELECT sum(added) FROM t")


@pytest.mark.parametrize(
    ("type_", "value"),
    [("e", "a"), ("pair", "(a,1)"), ("pair[]", '{"(a,1)"}'), ("wrapped", '("{a}")'), ("span", "[a,a]")],
)
def test_swapped_enum_labels_arrive_from_any_depth(rig, type_, value):
    rig.set_up(
        f"""CREATE TYPE e AS ENUM ('a', 'b'); CREATE TYPE pair AS (e e, n int); CREATE DOMAIN list AS e[];
        CREATE TYPE wrapped AS (l list); CREATE TYPE span AS RANGE (subtype = e);
        CREATE TABLE t (id int PRIMARY KEY, v {type_})""",
        f"INSERT INTO t VALUES (1, '{value}')",
        "tables: {t: {id: keep, v: keep}}",
    )
    rig.sync()
    for old, new in ("ax", "ba", "xb"):
        rows(rig.source, f"ALTER TYPE e RENAME VALUE '{old}' TO '{new}'")
    assert rig.moved() == {"t": 1}
    source, target = rig.both("SELECT v::text FROM t")
    assert source == target != [(value,)]


def test_a_mended_mask_reloads_its_tables_and_no_others(rig, monkeypatch):
    rig.set_up(
        "CREATE TABLE a (id int PRIMARY KEY, v text); CREATE TABLE b (LIKE a INCLUDING ALL)",
        "INSERT INTO a VALUES (1, 'x'); INSERT INTO b VALUES (1, 'x')",
        "tables: {a: {id: keep, v: last_four}, b: {id: keep, v: redact}}",
    )
    rig.sync()
    mask = MASKS["last_four"]
    monkeypatch.setitem(MASKS, "last_four", mask._replace(revision=mask.revision + 1))
    assert rig.moved() == {"a": 1}


def test_a_cursor_of_the_first_release_reloads_only_a_table_that_differs(rig):
    rig.set_up(
        "CREATE TABLE a (id int PRIMARY KEY, v text); CREATE TABLE b (LIKE a INCLUDING ALL)",
        "INSERT INTO a VALUES (1, 'x'); INSERT INTO b VALUES (1, 'x')",
        "tables: {a: {id: keep, v: redact}, b: {id: keep, v: redact}}",
    )
    rig.sync()
    rows(rig.target, "UPDATE gate.cursors SET cursor = 'a' || substr(cursor, 2); UPDATE a SET v = 'a leak'")
    assert rig.moved() == {"a": 1}
    assert rig.moved() == {}


@pytest.mark.parametrize("cursor", ["nonsense", "a-ffffffffffffffff-{1}-{2}"])
def test_a_cursor_that_makes_no_sense_reloads(synced, cursor):
    [(saved,)] = rows(synced.target, "SELECT cursor FROM gate.cursors WHERE entity = 't'")
    rows(
        synced.target,
        "UPDATE gate.cursors SET cursor = %s WHERE entity = 't'",
        [cursor.format(*saved.split("-")[1:])],
    )
    assert synced.moved() == {"t": 300}


def test_tables_must_come_with_their_parents(bank):
    with pytest.raises(GateError, match="cards needs accounts"):
        bank.sync(tables=["customers", "cards"])
    with pytest.raises(GateError, match="offers no table 'custmers'"):
        bank.sync(tables=["custmers"])
    assert bank.moved(tables=["addresses", "customers"]) == {"customers": 20, "addresses": 20}
    assert set(bank.moved()) == {"accounts", "cards", "transactions"}


def test_row_level_security_stops_the_sync(synced):
    rows(synced.source, "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON t USING (id < 9)")
    with pytest.raises(JobError, match="row-level security"):
        synced.sync()
    assert same(synced)


def test_pages_are_bounded_in_bytes(rig, monkeypatch):
    monkeypatch.setattr(copy_out, "PAGE_BYTES", 10_000)
    monkeypatch.setattr(copy_out, "ROW_BYTES", 20_000)
    rig.set_up(
        "CREATE TABLE t (x text)", "INSERT INTO t SELECT repeat('x ', 2000) FROM generate_series(1, 30)"
    )
    assert rig.moved() == {"t": 30}
    assert rows(rig.bus, "SELECT max(jsonb_array_length(body->'rows')) FROM mq.messages") == [(3,)]
    rows(rig.source, "INSERT INTO t VALUES (repeat('x', 30000))")
    with pytest.raises(JobError, match="t has a row of over"):
        rig.sync()


def test_an_error_in_the_middle_of_a_read_is_not_taken_for_its_end(rig):
    rig.set_up(
        "CREATE TABLE t (id int)",
        "INSERT INTO t SELECT generate_series(1, 1000000)",
        "tables: {t: {id: keep}}",
    )

    def cancel(table, received):
        rows(
            rig.source,
            "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE usename = %s AND query ~ '^COPY'",
            [rig.producer],
        )

    rig.policy.write_text("page_rows: 20000\ntables: {t: {id: keep}}")
    with pytest.raises(JobError, match="57014"):
        rig.sync(progress=cancel)
    assert rows(rig.target, "SELECT count(*) FROM t") == [(0,)]


def test_four_writers_leave_nothing_missing_stale_or_undeleted(rig):
    rig.set_up(
        """CREATE TABLE parent (id serial PRIMARY KEY, email text UNIQUE, total int NOT NULL);
        CREATE TABLE child (parent int PRIMARY KEY REFERENCES parent ON DELETE CASCADE, total int NOT NULL)"""
    )
    stop, commits, torn = threading.Event(), [], []

    def write(number):
        pick, mine = random.Random(number), []
        with psycopg.connect(rig.source) as connection:
            while not stop.is_set():
                if pick.random() < 0.3:
                    connection.execute("SELECT pg_current_xact_id(); SAVEPOINT s")
                action = pick.random() if mine else 0
                if action < 0.5:
                    email = f"{number}.{pick.random()}@corp.example"
                    [(new,)] = connection.execute(
                        "INSERT INTO parent VALUES (DEFAULT, %s, 1) RETURNING id", [email]
                    )
                    connection.execute("INSERT INTO child VALUES (%s, 1)", [new])
                    mine.append(new)
                elif action < 0.85:
                    row = [pick.choice(mine)]
                    connection.execute("UPDATE parent SET total = total + 1 WHERE id = %s", row)
                    connection.execute("UPDATE child SET total = total + 1 WHERE parent = %s", row)
                else:
                    connection.execute(
                        "DELETE FROM parent WHERE id = %s", [mine.pop(pick.randrange(len(mine)))]
                    )
                stop.wait(pick.random() * 0.03)
                connection.commit()
                commits.append(action)

    def read():
        while not stop.wait(0.01):
            difference = "SELECT (SELECT sum(total) FROM parent) - (SELECT sum(total) FROM child)"
            torn.extend(filter(None, rows(rig.target, difference)[0]))

    rig.allow_replica_mode()
    threads = [threading.Thread(target=read), *(threading.Thread(target=write, args=[n]) for n in range(4))]
    with rig.serving():
        rig.consume()
        try:
            for thread in threads:
                thread.start()
            rounds = []
            until(lambda: rounds.append(rig.consume()) or (len(rounds) >= 10 and len(commits) > 500))
        finally:
            stop.set()
            for thread in threads:
                thread.join()
        rounds.append(rig.consume())
    assert same(rig, "SELECT id, total FROM parent ORDER BY id") and same(
        rig, "SELECT * FROM child ORDER BY 1"
    )
    assert torn == []
    # A reload would converge too, and hide a change that was missed.
    assert not any(moved.reloaded for round_ in rounds for moved in round_.values())
    assert sum(round_["parent"].deleted for round_ in rounds) > 0


def test_a_table_that_is_now_skipped_is_not_left_behind_in_silence(synced):
    warnings = []
    synced.policy.write_text("tables: {t: skip, other: {id: keep}}")
    synced.sync(warn=warnings.append)
    assert warnings == ["t is no longer synced, but still has rows in the target. Delete them there."]
