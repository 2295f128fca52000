"""Processes are killed and servers restarted, restored and wrapped around. The next run converges."""

import os
import shutil
import signal
import subprocess

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.rig import rows, until

SCHEMA = "CREATE TABLE users (id int PRIMARY KEY, n int, email text UNIQUE)"
DATA = "INSERT INTO users SELECT n, n, n || '@corp.example' FROM generate_series(1, 3000) n"
POLICY = "page_rows: 20\ntables: {users: {id: keep, n: keep, email: token}}"


@pytest.fixture
def rig(own_rig):
    return own_rig.set_up(SCHEMA, DATA, POLICY)


def converged(rig):
    source, target = rig.both("SELECT id, n FROM users ORDER BY id")
    return source == target


def pages(rig):
    return rows(rig.bus, "SELECT count(*) FROM mq.messages WHERE body->>'kind' = 'rows'")[0][0]


def start_producer(rig):
    return rig.start("producer", "--patience", "5", environment=rig.producer_environment)


@pytest.mark.parametrize("victim", ["producer", "consumer", "postgres"])
def test_a_round_that_is_killed_leaves_no_trace_and_is_redone(rig, server, gate, victim):
    rig.sync()
    rows(rig.source, "UPDATE users SET n = -n; DELETE FROM users WHERE id < 10")
    before, producer = pages(rig), start_producer(rig)
    assert "ready" in producer.stderr.readline()
    consumer = rig.start("sync", "--timeout", "2", environment=rig.consumer_environment)
    until(lambda: pages(rig) > before)
    consumer.send_signal(signal.SIGSTOP)
    assert pages(rig) < 2 * before - 1, "the round was to be caught in the middle"
    if victim == "postgres":
        server.stop()
        server.start()
    else:
        (producer if victim == "producer" else consumer).kill()
    consumer.send_signal(signal.SIGCONT)
    assert consumer.wait(60) == (-9 if victim == "consumer" else 1)
    assert "Traceback" not in consumer.stderr.read()
    assert rows(rig.target, "SELECT count(*), min(n) FROM users") == [(3000, 1)]
    if victim == "producer":
        start_producer(rig)
    done = gate("sync", env=rig.consumer_environment)
    assert done.returncode == 0, done.stderr
    assert converged(rig) and rig.audit().clean


def test_follow_outlives_a_restart_without_sending_rows_again(rig, server):
    producer = start_producer(rig)
    consumer = rig.start("sync", "--follow", "--interval", "0.1", environment=rig.consumer_environment)
    until(lambda: converged(rig))
    before = pages(rig)
    server.stop(signal.SIGINT)
    until(lambda: "Trying again" in consumer.stderr.readline())
    server.start()
    rows(rig.source, "DELETE FROM users WHERE id = 1")
    until(lambda: converged(rig))
    assert pages(rig) == before
    producer.terminate()
    assert producer.wait(30) == 0


def test_a_source_restored_from_files_is_noticed(rig, server, new_cluster):
    source = new_cluster()
    source.create()
    source.start()
    rows(source.url(), f"{SCHEMA}; {DATA}")
    rig.source = source.url()
    source.stop(signal.SIGINT)
    subprocess.run(["cp", "-Rp", source.data, source.folder / "backup"], check=True)
    source.start()
    rows(rig.source, "UPDATE users SET n = 0 WHERE id = 1")
    with rig.serving(rig.source):
        rig.consume()
        source.stop(signal.SIGINT)
        shutil.rmtree(source.data)
        (source.folder / "backup").rename(source.data)
        source.start()
        for _ in range(10):  # past the cursor again, so that the ids alone look fine
            rows(rig.source, "SELECT pg_current_xact_id()")
        rig.consume()
    assert converged(rig)


def test_a_hot_standby_can_be_the_source_and_its_primary_cannot_be_the_target(rig, server, new_cluster):
    standby = new_cluster()
    standby.run("pg_basebackup", "-d", server.url(), "-D", str(standby.data), "-R", "--no-sync", "-c", "fast")
    standby.start()
    url = rig.url(rig.producer, rig.source).replace(str(server.folder), str(standby.folder))
    with rig.serving(url):
        assert rig.consume()["users"].rows == 3000
        rows(rig.source, "UPDATE users SET n = 0 WHERE id = 1; DELETE FROM users WHERE id = 2")
        until(lambda: rows(url, "SELECT count(*) FROM users") == [(2999,)])
        assert rig.consume()["users"] == (1, 1, False) and converged(rig)
        with pytest.raises(Exception, match="the target is the source"):
            rig.consume(rig.source, replace=True)


def test_changes_are_found_across_transaction_id_wraparound(rig, new_cluster):
    source = new_cluster()
    source.create()
    source.start()
    rows(source.url(), "VACUUM FREEZE")
    source.stop(signal.SIGINT)
    near_the_end = 2**32 - 200
    source.run("pg_resetwal", "-x", str(near_the_end), "-u", str(near_the_end), str(source.data))
    segment = source.data / "pg_xact" / "0FFF"
    shutil.copy(source.data / "pg_xact" / "0000", segment)
    with segment.open("wb") as file:
        file.truncate(256 * 1024)
    shutil.chown(segment, source.data.stat().st_uid)
    source.start()
    rig.source = source.url()
    rows(rig.source, f"{SCHEMA}; {DATA}")
    with rig.serving(rig.source), psycopg.connect(rig.source, autocommit=True) as writer:
        rig.consume()
        for number in range(1, 401):
            writer.execute("UPDATE users SET n = 0 WHERE id = %s", [number])
        assert writer.execute("SELECT pg_current_xact_id()::text::bigint").fetchone()[0] > 2**32
        assert rig.consume()["users"] == (400, 0, False)
        assert rig.consume()["users"] == (0, 0, False)
    assert converged(rig)


def test_a_write_that_a_crashed_backend_lost_leaves_the_target(rig, new_cluster):
    source = new_cluster()
    source.create()
    with (source.data / "postgresql.conf").open("a") as settings:
        settings.write("synchronous_commit = off\nwal_writer_delay = 10s\nbgwriter_lru_maxpages = 0\n")
    source.start()
    rig.source = source.url()
    rows(rig.source, f"{SCHEMA}; {DATA}")
    rows(rig.source, "CHECKPOINT")
    started = rows(rig.source, "SELECT pg_postmaster_start_time()")
    [(writer,)] = rows(rig.source, "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")
    with rig.serving(rig.source):
        os.kill(writer, signal.SIGSTOP)  # so that the next commit stays in memory
        rows(rig.source, "UPDATE users SET n = -1 WHERE id = 1")
        rig.consume()
        os.kill(writer, signal.SIGKILL)
        until(lambda: "ready to accept" in (source.folder / "log").read_text().partition("reinitializing")[2])
        assert rows(rig.source, "SELECT n FROM users WHERE id = 1") == [(1,)], "the write was to be lost"
        assert rows(rig.source, "SELECT pg_postmaster_start_time()") == started
        for number in range(2, 12):
            rows(rig.source, "UPDATE users SET n = 0 WHERE id = %s", [number])
        rig.consume()
        assert converged(rig) and rig.consume()["users"] == (0, 0, False)


def test_follow_rides_out_what_passes(rig, server):
    if rig.version >= 17:
        rows(server.url(), f"ALTER ROLE {rig.consumer} SET transaction_timeout = 20")
        rows(server.url(), f"ALTER ROLE {rig.producer} SET transaction_timeout = 20")
    producer = start_producer(rig)
    consumer = rig.start("sync", "--follow", "--interval", "0.1", environment=rig.consumer_environment)
    until(lambda: converged(rig))

    def recovers_from(trouble, mend):
        rows(rig.source, "UPDATE users SET n = n + 1 WHERE id = 1")
        until(lambda: trouble in consumer.stderr.readline() or consumer.poll())
        mend()
        until(lambda: converged(rig) or consumer.poll())
        assert consumer.poll() is None and producer.poll() is None

    waiting = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    for url, mode in ((rig.target, "SHARE"), (rig.source, "ACCESS EXCLUSIVE")):
        with psycopg.connect(url) as blocker:
            rows(rig.source, "UPDATE users SET n = n + 1 WHERE id = 2")
            blocker.execute(f"LOCK users IN {mode} MODE")
            if url == rig.target:
                rows(rig.source, "UPDATE users SET n = n + 1 WHERE id = 2")
            until(lambda: rows(server.url(), waiting))
        recovers_from("canceling statement", lambda: None)

    read_only = f"ALTER ROLE {rig.consumer} IN DATABASE {conninfo_to_dict(rig.target)['dbname']}"
    rows(server.url(), f"{read_only} SET default_transaction_read_only = on")
    recovers_from("read-only", lambda: rows(server.url(), f"{read_only} RESET ALL"))

    # What Postgres reports when its disk is full, here for the bus, which both ends write to.
    rows(
        rig.bus,
        """CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER full_disk BEFORE INSERT ON mq.messages FOR EACH ROW WHEN (NEW.reply_to > 0) EXECUTE FUNCTION full_disk()""",
    )
    until(lambda: "disk full" in producer.stderr.readline())
    rows(rig.bus, "CREATE TRIGGER full_too BEFORE INSERT ON mq.messages EXECUTE FUNCTION full_disk()")
    consumer.kill()
    consumer = rig.start("sync", "--follow", "--interval", "0.1", environment=rig.consumer_environment)
    recovers_from("disk full", lambda: rows(rig.bus, "DROP FUNCTION full_disk CASCADE"))
