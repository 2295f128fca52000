"""Processes are killed and servers restarted, restored and wrapped around. The next run converges."""

import shutil
import signal
import subprocess
from contextlib import ExitStack

import psycopg
import pytest

from gate_bus.postgres.server import cluster, find_binaries
from tests.rig import Rig, rows, until

SCHEMA = "CREATE TABLE users (id int PRIMARY KEY, n int, email text UNIQUE)"
DATA = "INSERT INTO users SELECT n, n, n || '@corp.example' FROM generate_series(1, 3000) n"
POLICY = "page_rows: 20\ntables: {users: {id: keep, n: keep, email: token}}"


@pytest.fixture
def new_cluster():
    if not (binaries := find_binaries()):
        pytest.skip("these tests stop and start a server, so they need Postgres binaries")
    with ExitStack() as stack:
        yield lambda: stack.enter_context(cluster(binaries))


@pytest.fixture
def server(new_cluster):
    server = new_cluster()
    server.create()
    server.start()
    return server


@pytest.fixture
def rig(server, tmp_path, bare_environment):
    rig = Rig(server, lambda statement, undo: rows(server.url(), statement), tmp_path, bare_environment)
    with rig.stack:
        yield rig.set_up(SCHEMA, DATA, POLICY)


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
