"""The producer, its feed, the consumer and Postgres are killed at random under concurrent writers. No row is ever wrong.

GATE_KILLS sets the number of kills in each of the four runs, and GATE_SEED the seed.
"""

import os
import random
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from gate.errors import GateError
from gate.mask import mask
from gate_bus.sync.consumer.status import read_status
from tests.rig import rows, until

KILLS = int(os.environ.get("GATE_KILLS", 30))
SEED = int(os.environ.get("GATE_SEED", 1))
PATIENCE = 300  # seconds; the machine may be busy

SCHEMA = """
CREATE TABLE accounts (id bigint PRIMARY KEY, last_name text, email text UNIQUE, balance bigint NOT NULL);
CREATE TABLE entries (id bigint PRIMARY KEY, account bigint REFERENCES accounts ON DELETE CASCADE, n int, note text) PARTITION BY HASH (id);
CREATE TABLE even PARTITION OF entries FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd PARTITION OF entries FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE logins (email text PRIMARY KEY, n int);
CREATE TABLE log (n bigint)"""
DATA = "INSERT INTO accounts SELECT n, 'Wrzesniak', n || '@corp.example', 0 FROM generate_series(1, 2000) n"
POLICY = """page_rows: 50
tables:
  accounts: {id: keep, last_name: {mask: fake, kind: last_name}, email: token, balance: keep}
  entries: {id: keep, account: keep, n: keep, note: scrub}
  logins: {email: token, n: keep}
  log: {n: keep}"""
# Each leaves the balances at a sum of zero, so a target that mixes two moments shows it.
WRITES = (
    "UPDATE accounts SET balance = balance + CASE id WHEN {a} THEN {n} ELSE -{n} END WHERE id IN ({a}, {a} + 1000)",
    # Only the roster can tell that the word in this note is a name.
    "INSERT INTO accounts VALUES ({new}, '{name}', '{new}@corp.example', 0); INSERT INTO entries VALUES ({new}, {new}, {n}, lower('{name}.pdf'))",
    "SAVEPOINT s; INSERT INTO entries VALUES ({new}, {a}, {n}); RELEASE s",
    "DELETE FROM accounts WHERE id = (SELECT min(id) FROM accounts WHERE id > {new})",
    "UPDATE entries SET id = {new} WHERE id = (SELECT min(id) FROM entries WHERE account = {a})",
    "UPDATE accounts SET email = '{new}@moved.example' WHERE id = {a}",
    "INSERT INTO logins VALUES ('{n}@corp.example', {a}) ON CONFLICT (email) DO UPDATE SET n = {a}",
    "DELETE FROM logins WHERE email = '{n}@corp.example'",
    "INSERT INTO log VALUES ({n})",
    "DELETE FROM log WHERE n = {n}",
)
KEPT = (
    "SELECT id, balance FROM accounts ORDER BY id",
    "SELECT id, account, n FROM entries ORDER BY id",
    "SELECT * FROM log ORDER BY n",
)
TOKENS = ("SELECT email, id FROM accounts", "SELECT email, n FROM logins")


def write(url, chance, stop):
    while not stop.wait(0.05):
        with suppress(psycopg.Error), psycopg.connect(url) as connection:
            while not stop.is_set():
                values = {
                    "a": chance.randint(1, 1000),
                    "n": chance.randint(1, 99),
                    "new": chance.randint(10**4, 10**9),
                    "name": "Qzx" + "".join(chance.choices("aeiouklmn", k=7)),
                }
                connection.execute(chance.choice(WRITES).format(**values))
                time.sleep(chance.random() / 50)  # commits then come out of order
                connection.commit() if chance.random() < 0.9 else connection.rollback()


@contextmanager
def writers(url, chance):
    stop = threading.Event()
    threads = [
        threading.Thread(target=write, args=(url, random.Random(chance.random()), stop)) for _ in range(3)
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def patiently(question, *arguments):
    """Waits for a server that is recovering."""

    def attempt():
        with suppress(GateError, psycopg.OperationalError):
            return [question(*arguments)]

    return until(attempt, PATIENCE)[0]


class Deployment:
    def __init__(self, rig, server, flags):
        self.rig, self.server, self.flags = rig, server, flags
        self.said, self.parties = [], {}
        self.start("producer")
        self.start("consumer")

    def start(self, party):
        if party == "consumer":
            arguments = ["sync", "--follow", "--interval", 0.05, "--timeout", 2]
            process = self.rig.start(*arguments, environment=self.rig.consumer_environment)
        else:
            patiently(rows, self.rig.source, "SELECT")  # it tries its connections only once
            program = [sys.executable, Path(__file__).with_name("eager_gate.py")]
            arguments = ["producer", "--patience", 2, *self.flags]
            process = self.rig.start(*arguments, environment=self.rig.producer_environment, program=program)
            assert any("ready" in line for line in process.stderr)
        for pipe in (process.stdout, process.stderr):  # a full pipe would stop it
            threading.Thread(target=self.said.extend, args=[pipe], daemon=True).start()
        self.parties[party] = process

    def kill(self, victim):
        if victim in self.parties:
            self.parties[victim].kill()
            self.parties[victim].wait()
            self.start(victim)
        elif victim == "feed":
            patiently(
                rows, self.rig.source, "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots"
            )
        elif victim == "backend":
            query = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'"
            [(pid,)] = until(lambda: patiently(rows, self.rig.source, query))
            os.kill(pid, signal.SIGKILL)
            until(lambda: patiently(rows, self.rig.source, query) not in ([], [(pid,)]), PATIENCE)
        else:
            self.server.stop()
            self.server.start()

    def await_round(self):
        """One that begins after this call."""
        now = patiently(read_status, self.rig.target).now

        def has_come():
            assert [process.poll() for process in self.parties.values()] == [None, None], self.said[-5:]
            time.sleep(0.2)
            return (patiently(read_status, self.rig.target).as_of or now) > now

        until(has_come, PATIENCE)

    def check_moment(self):
        query = "SELECT coalesce(sum(balance), 0), (SELECT count(*) FROM entries WHERE note ~* 'qzx') FROM accounts"
        assert patiently(rows, self.rig.target, query) == [(0, 0)]

    def check_every_row(self):
        """With the writers at rest, one round must be enough. A later crash would hide a wrong row."""
        self.await_round()
        for query in KEPT:
            source, target = self.rig.both(query)
            assert target == source
        for query in TOKENS:
            source, target = self.rig.both(query)
            tokens = mask([email for email, _ in source], "token", key=self.rig.key)
            assert sorted(target) == sorted(zip(tokens, (other for _, other in source), strict=True))


@pytest.mark.parametrize("synchronous_commit", ["on", "off"])
@pytest.mark.parametrize("has_feed", [False, True], ids=["scan", "feed-and-jobs"])
def test_no_row_is_wrong_after_random_kills(own_rig, server, has_feed, synchronous_commit):
    rig, chance = own_rig.set_up(SCHEMA, DATA, POLICY), random.Random(SEED)
    rows(server.url(), f"ALTER ROLE {rig.producer} REPLICATION")
    rows(server.url(), f"ALTER SYSTEM SET synchronous_commit = {synchronous_commit}")
    rows(server.url(), "ALTER SYSTEM SET wal_level = logical")
    server.stop(signal.SIGINT)
    server.start()
    running = Deployment(rig, server, ["--feed", "--jobs", 2] if has_feed else ["--jobs", 1])
    victims = ["producer", "consumer", "backend", "postgres", *["feed"] * has_feed]
    kills, comparisons = Counter(), 0
    while kills.total() < KILLS:
        with writers(rig.source, chance):
            for _ in range(chance.randint(1, 3)):  # the later ones strike during the recovery from the first
                time.sleep(chance.random() * 3)
                running.kill(victim := chance.choice(victims))
                kills[victim] += 1
                running.check_moment()
            for _ in range(4):
                running.await_round()
                running.check_moment()
        running.check_every_row()
        comparisons += 1
    [(patches,)] = rows(rig.bus, "SELECT count(*) FROM mq.messages WHERE body ? 'grown'")
    orders = running.said.count("a worker has an order\n")
    assert (patches > 0, orders > 0) == (has_feed, has_feed)
    print(
        f"\nseed {SEED}: {dict(kills)}; {patches} rounds by the feed, {orders} shares read by workers, "
        f"{comparisons} comparisons of every row, none wrong"
    )
