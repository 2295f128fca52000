"""--jobs: workers give the rows that one process would, and their troubles harm no round."""

import threading
from contextlib import contextmanager

import pytest

from gate.errors import JobError
from gate.mask.key import Key
from gate.mask.policy import Policy
from gate_bus.mailbox import Mailbox
from gate_bus.messages import PROTOCOL, Open, Read
from gate_bus.postgres.connection import connect
from gate_bus.postgres.errors import Interrupted
from gate_bus.sync.producer.jobs import crew, shares
from gate_bus.sync.producer.jobs.worker_process import WorkerProcess
from gate_bus.sync.producer.service import Producer
from tests.rig import rows, until

SCHEMA = """
CREATE TABLE users (id int PRIMARY KEY, first_name text, last_name text, email text UNIQUE, staff bool,
                    referrer int REFERENCES users, bio text, words tsvector);
CREATE TABLE notes (id int, author int REFERENCES users, body text, extra jsonb, sent date) PARTITION BY LIST ((id % 4));
CREATE TABLE few PARTITION OF notes FOR VALUES IN (0);
CREATE TABLE most PARTITION OF notes DEFAULT;
CREATE TABLE cards (number text PRIMARY KEY);
CREATE TABLE nothing (id int)"""
DATA = """
INSERT INTO users SELECT n, 'Zofia', 'Wrzesniak' || chr(97 + n % 26), 'zofia' || n || '@corp.example', n % 50 = 0,
       nullif(n / 2, 0), 'Ask for Wrzesniak' || chr(97 + n % 7), 'old' FROM generate_series(1, 400) n;
INSERT INTO notes SELECT n, 1 + n % 400, 'left with zofia wrzesniak' || chr(97 + n % 26) || E'\\tat the door',
       jsonb_build_object('email', 'zofia' || n || '@corp.example'), date '2020-01-01' + n
FROM generate_series(1, 600) n;
INSERT INTO cards SELECT (4111000000000000 + n)::text FROM generate_series(1, 900) n;
DELETE FROM notes WHERE id BETWEEN 100 AND 250"""
POLICY = """page_rows: 40
unless: {users: staff}
tables:
  users:
    id: keep
    first_name: {mask: fake, kind: first_name}
    last_name: {mask: fake, kind: last_name}
    email: token
    staff: keep
    referrer: keep
    bio: scrub
    words: {mask: tsvector, from: [bio]}
  notes: {id: keep, author: keep, body: scrub, extra: json, sent: {mask: shift, by: author.email}}
  cards: {number: fpe}
  nothing: {id: keep}
"""
EVERYTHING = " UNION ALL ".join(f"SELECT t::text FROM {name} t" for name in ("users", "notes", "cards"))
NUMBERS = "CREATE TABLE t (id int PRIMARY KEY, email text)"
NUMBER_ROWS = "INSERT INTO t SELECT n, n || '@corp.example' FROM generate_series(1, 3000) n"
NUMBERS_POLICY = "page_rows: 100\ntables: {t: {id: keep, email: token}}"


class Hired:
    def __init__(self):
        self.processes, self.pages = [], 0
        self.before_order = lambda: None


@pytest.fixture
def hired(monkeypatch):
    """Small tables count as large, and a read waits for its workers to start."""
    hired = Hired()

    class Watched(WorkerProcess):
        def has_spoken(self):
            hired.processes.append(self._process)
            return True

        def give(self, order):
            hired.before_order()
            super().give(order)

        def pages(self):
            for page in super().pages():
                hired.pages += 1
                yield page

    monkeypatch.setattr(crew, "WorkerProcess", Watched)
    monkeypatch.setattr(crew, "AHEAD", 2**16)
    for name, size in {"SHARE": 2**14, "LEAST": 1, "WORTH_A_PROCESS": 2**14}.items():
        monkeypatch.setattr(shares, name, size)
    yield hired
    assert None not in [process.poll() for process in hired.processes]


def sync(rig, jobs=2, target=None, log=lambda _: None, **settings):
    with rig.serving(jobs=jobs, log=log):
        return rig.consume(target and rig.url(rig.consumer, target), **settings)


@contextmanager
def source_of(rig, url=None):
    url = url or rig.url(rig.producer, rig.source)
    with Producer(url, lambda: Policy.load(str(rig.policy)), Key(rig.key), jobs=2).source() as source:
        yield source


def all_rows(source):
    return [row for page in source.rows(source.table("t")).pages() for row in page.rows]


@pytest.mark.parametrize("subset", ["", "subset: {users: {where: id % 3 > 0, strict: true}}"])
def test_workers_give_the_rows_that_one_job_does(rig, hired, subset):
    rig.set_up(SCHEMA, DATA, POLICY + subset)
    alone = rig.new_target(SCHEMA)

    def check(**settings):
        pages = hired.pages
        assert sync(rig, 3, **settings) == sync(rig, 1, alone, **settings)
        assert hired.pages > pages
        assert sorted(rows(rig.target, EVERYTHING)) == sorted(rows(alone, EVERYTHING))

    check()
    assert rows(rig.target, "SELECT * FROM cards") == rows(alone, "SELECT * FROM cards")
    assert rows(rig.target, "SELECT first_name FROM users WHERE id = 50") == [("Zofia",)]
    assert rows(rig.target, "SELECT count(*) FROM notes WHERE body ILIKE '%wrzesniak%'") == [(0,)]
    rows(rig.source, "UPDATE notes SET body = body || '.' WHERE id > 300; DELETE FROM notes WHERE id < 9")
    check()


def test_a_repair_compares_rows_that_workers_have_masked(rig, hired):
    sync(rig.set_up(NUMBERS, NUMBER_ROWS, NUMBERS_POLICY), 1)
    assert not sync(rig, repair=True)["t"].rows and hired.pages


def test_a_small_database_starts_no_worker(rig, monkeypatch):
    monkeypatch.setattr(crew, "WorkerProcess", None)
    assert sync(rig.set_up(SCHEMA, DATA, POLICY), 8)["users"].rows == 400


def test_workers_see_nothing_that_was_written_after_the_snapshot(rig, hired):
    with source_of(rig.set_up(NUMBERS, NUMBER_ROWS, NUMBERS_POLICY)) as source:
        rows(rig.source, "DELETE FROM t WHERE id % 2 = 0; UPDATE t SET id = -id")
        assert [int(row.split("\t")[0]) for row in all_rows(source)] == list(range(1, 3001))
    assert hired.pages


def test_workers_read_a_standby(own_rig, server, new_cluster, hired):
    rig, standby = own_rig.set_up(NUMBERS, NUMBER_ROWS, NUMBERS_POLICY), new_cluster()
    standby.run("pg_basebackup", "-d", server.url(), "-D", str(standby.data), "-R", "-c", "fast", "-N")
    standby.start()
    url = rig.url(rig.producer, rig.source).replace(str(server.folder), str(standby.folder))
    assert rows(url, "SELECT pg_is_in_recovery()") == [(True,)]
    with source_of(rig, url) as source:
        assert len(set(all_rows(source))) == 3000 and hired.pages


def test_the_producer_s_clock_decides_unless(rig, hired):
    condition = "id > 1500 AND now() > pg_postmaster_start_time() + interval '{} s'"
    rig.set_up(NUMBERS, NUMBER_ROWS, "tables: {}")
    age = "SELECT extract(epoch FROM now() - pg_postmaster_start_time())"
    rig.policy.write_text("tables: {t: {id: keep, email: {mask: token, unless: 'false'}}}")
    with source_of(rig) as source:
        [(seconds,)] = source.connection.execute(age)
        # False in the producer's session, and true in any that begins later.
        rules = source.policy.tables["t"]
        rules["email"] = rules["email"].model_copy(
            update={"unless": condition.format(float(seconds) + 0.001)}
        )
        assert not any("corp.example" in row for row in all_rows(source))
    assert hired.pages


def test_a_migration_that_waits_for_the_round_does_not_hold_its_workers_up(rig, hired):
    rig.set_up(NUMBERS, NUMBER_ROWS, NUMBERS_POLICY)
    migration = threading.Thread(target=rows, args=(rig.source, "TRUNCATE t"))
    with source_of(rig) as source:
        migration.start()
        until(
            lambda: rows(rig.source, "SELECT 1 FROM pg_locks WHERE relation = 't'::regclass AND NOT granted")
        )
        assert len(set(all_rows(source))) == 3000
    migration.join()
    assert hired.processes and not hired.pages


@pytest.mark.parametrize(
    "limit",
    ["ALTER DATABASE {database} CONNECTION LIMIT 1", "REVOKE ALL ON FUNCTION pg_export_snapshot FROM PUBLIC"],
)
def test_a_source_that_admits_no_worker_is_read_by_one_process(rig, hired, limit):
    rig.set_up(NUMBERS, NUMBER_ROWS, NUMBERS_POLICY)
    with connect(rig.source, "test") as connection:
        connection.execute(limit.format(database=connection.info.dbname))
    sessions = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
    until(lambda: rows(rig.source, sessions) == [(1,)])
    notes = []
    assert sync(rig, log=notes.append)["t"].rows == 3000
    [note] = notes
    assert note.startswith("reading ") and "secret" not in note


def test_a_dead_worker_fails_the_round_and_the_next_one_succeeds(rig, hired):
    rig.set_up(NUMBERS, NUMBER_ROWS, NUMBERS_POLICY)
    hired.before_order = lambda: hired.pages and hired.processes[0].kill()
    with rig.serving(jobs=2):
        with pytest.raises(Interrupted, match="a worker of the producer died"):
            rig.consume()
        assert rows(rig.target, "SELECT count(*) FROM t") == [(0,)]
        assert rig.consume()["t"].rows == 3000


def test_a_worker_s_error_reaches_the_consumer_without_a_value(rig, hired):
    schema = "CREATE TABLE t (id int PRIMARY KEY, note text)"
    rig.set_up(schema, "INSERT INTO t SELECT n, 'secret' FROM generate_series(1, 3000) n", "tables: {}")
    fails_in_a_worker = "CASE WHEN current_setting('lock_timeout') = '50ms' THEN note::int > 0 END"
    rig.policy.write_text(
        f'tables: {{t: {{id: keep, note: {{mask: token, unless: "{fails_in_a_worker}"}}}}}}'
    )
    with pytest.raises(JobError, match="source: t: invalid text representation") as failure:
        sync(rig)
    assert "secret" not in str(failure.value) + rig.wire()


def test_workers_end_with_a_killed_producer(rig):
    data = "INSERT INTO t SELECT n, repeat('fine. ', 300) FROM generate_series(1, 5000) n"
    rig.set_up("CREATE TABLE t (id int, note text)", data, "tables: {t: {id: keep, note: scrub}}")
    producer = rig.start("producer", "--jobs", 2, "--patience", 60, environment=rig.producer_environment)
    sessions = f"SELECT count(*) FROM pg_stat_activity WHERE usename = '{rig.producer}' AND datname = current_database()"
    with Mailbox(rig.url(rig.consumer, rig.bus), "consumer") as mailbox:
        mailbox.request(Open(protocol=PROTOCOL))
        mailbox.request(Read(whole=["t"]), mailbox.wait(60, lease=60).message().address)
        until(lambda: rows(rig.source, sessions) == [(2,)])
        producer.kill()
    producer.communicate(timeout=30)  # a worker that lived on would hold its stderr open
    until(lambda: rows(rig.source, sessions) == [(0,)])
