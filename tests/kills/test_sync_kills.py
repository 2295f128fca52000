"""The producer, the consumer and Postgres are killed at random under concurrent writers. No row is ever wrong.

GATE_KILLS sets the number of kills, GATE_SEED the seed, and GATE_PRODUCER_FLAGS more flags for the producer.
"""

import os
import random
import shlex
import signal
import threading
import time
from collections import Counter
from contextlib import suppress

import psycopg
import pytest

from gate.errors import GateError
from gate.mask import mask
from tests.rig import rows, until

KILLS = int(os.environ.get("GATE_KILLS", 40))
SEED = int(os.environ.get("GATE_SEED", 1))
FLAGS = shlex.split(os.environ.get("GATE_PRODUCER_FLAGS", ""))

SCHEMA = """
CREATE TABLE accounts (id bigint PRIMARY KEY, email text UNIQUE, balance bigint NOT NULL);
CREATE TABLE entries (id bigint PRIMARY KEY, account bigint REFERENCES accounts ON DELETE CASCADE, n int) PARTITION BY HASH (id);
CREATE TABLE even PARTITION OF entries FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd PARTITION OF entries FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE log (n bigint)"""
DATA = "INSERT INTO accounts SELECT n, n || '@corp.example', 0 FROM generate_series(1, 2000) n"
POLICY = """page_rows: 50
tables:
  accounts: {id: keep, email: token, balance: keep}
  entries: {id: keep, account: keep, n: keep}
  log: {n: keep}"""
# Each leaves the balances at a sum of zero, so a target that mixes two moments shows it.
WRITES = (
    "UPDATE accounts SET balance = balance + CASE id WHEN {a} THEN {n} ELSE -{n} END WHERE id IN ({a}, {a} + 1000)",
    "INSERT INTO accounts VALUES ({new}, '{new}@corp.example', 0); INSERT INTO entries VALUES ({new}, {new}, {n})",
    "SAVEPOINT s; INSERT INTO entries VALUES ({new}, {a}, {n}); RELEASE s",
    "DELETE FROM accounts WHERE id = (SELECT min(id) FROM accounts WHERE id > {new})",
    "UPDATE entries SET id = {new} WHERE id = (SELECT min(id) FROM entries WHERE account = {a})",
    "UPDATE accounts SET email = '{new}@moved.example' WHERE id = {a}",
    "INSERT INTO log VALUES ({n})",
    "DELETE FROM log WHERE n = {n}",
)
COPIED = (
    "SELECT id, balance FROM accounts ORDER BY id",
    "SELECT * FROM entries ORDER BY id",
    "SELECT * FROM log ORDER BY n",
)


def write(url, chance, stop):
    while not stop.wait(0.05):
        with suppress(psycopg.Error), psycopg.connect(url) as connection:
            while not stop.is_set():
                values = {
                    "a": chance.randint(1, 1000),
                    "n": chance.randint(1, 99),
                    "new": chance.randint(10**4, 10**9),
                }
                connection.execute(chance.choice(WRITES).format(**values))
                time.sleep(chance.random() / 50)  # commits then come out of order
                connection.commit() if chance.random() < 0.9 else connection.rollback()


@pytest.mark.parametrize("synchronous_commit", ["on", "off"])
def test_no_row_is_wrong_after_random_kills(own_rig, server, synchronous_commit):
    rig, chance, stop = own_rig.set_up(SCHEMA, DATA, POLICY), random.Random(SEED), threading.Event()
    rows(server.url(), f"ALTER ROLE {rig.producer} REPLICATION")
    rows(server.url(), f"ALTER SYSTEM SET synchronous_commit = {synchronous_commit}")
    rows(server.url(), "ALTER SYSTEM SET wal_level = logical")
    server.stop(signal.SIGINT)
    server.start()

    def start(party):
        if party == "consumer":
            return rig.start(
                "sync", "--follow", "--interval", 0.05, "--timeout", 2, environment=rig.consumer_environment
            )
        return rig.start("producer", "--patience", 2, *FLAGS, environment=rig.producer_environment)

    def ask(url, query):
        """Waits for a server that is recovering."""

        def attempt():
            with suppress(GateError, psycopg.OperationalError):
                return [rows(url, query)]

        return until(attempt)[0]

    def start_ready(party):
        process = start(party)
        if party == "producer":  # it tries its connections only once
            assert "ready" in process.stderr.readline()
        for pipe in (process.stdout, process.stderr):  # a full pipe would stop it
            threading.Thread(target=pipe.read, daemon=True).start()
        return process

    parties = {party: start_ready(party) for party in ("producer", "consumer")}
    writers = [
        threading.Thread(target=write, args=(rig.source, random.Random(SEED + n), stop)) for n in range(3)
    ]
    kills, seen = Counter(), set()
    try:
        for writer in writers:
            writer.start()
        for _ in range(KILLS):
            until(
                lambda: ask(rig.target, "SELECT count(*) FROM accounts") != [(0,)] or chance.random() < 0.05
            )
            time.sleep(chance.random() * 3)
            assert [process.poll() for process in parties.values()] == [None, None]
            victim = chance.choice(["producer", "consumer", "backend", "postgres"])
            kills[victim] += 1
            if victim in parties:
                parties[victim].kill()
                parties[victim].wait()
                parties[victim] = start_ready(victim)
            elif victim == "backend":
                [(pid,)] = ask(
                    server.url(), "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'"
                )
                os.kill(pid, signal.SIGKILL)
                time.sleep(0.2)
            else:
                server.stop()
                server.start()
            [(total, state)] = ask(
                rig.target, "SELECT coalesce(sum(balance), 0), sum(abs(balance)) FROM accounts"
            )
            assert total == 0
            seen.add(state)
    finally:
        stop.set()
        for writer in writers:
            writer.join()
    until(lambda: rig.same(*COPIED, "SELECT count(email) FROM accounts"), 120)
    emails = "SELECT email FROM accounts ORDER BY id"
    tokens = mask([email for (email,) in rows(rig.source, emails)], "token", key=rig.key)
    until(lambda: [email for (email,) in rows(rig.target, emails)] == tokens)
    assert len(seen) > 2, "rounds were to commit between the kills"
    print(f"\nseed {SEED}: {dict(kills)}; {len(seen)} states of the target seen, none wrong")
