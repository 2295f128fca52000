"""Nothing is lost, and nobody can hold the others up for ever."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.errors import GateError, JobError
from gate_bus import upkeep
from gate_bus.mailbox import Mailbox
from gate_bus.messages import Open, Read
from gate_bus.sync.producer.conversation import WINDOW
from tests.rig import rows, until

SCHEMA = "CREATE TABLE t (id int PRIMARY KEY)"
COUNT = "SELECT count(*) FROM t"


@pytest.fixture
def paged(rig):
    return rig.set_up(
        SCHEMA, "INSERT INTO t SELECT generate_series(1, 100)", "page_rows: 5\ntables: {t: {id: keep}}"
    )


def snapshots(rig):
    return rows(
        rig.source,
        "SELECT count(*) FROM pg_stat_activity WHERE usename = %s AND datname = current_database()",
        [rig.producer],
    )[0][0]


def test_rows_that_no_sync_put_there_need_replace(paged, gate):
    rows(paged.target, "INSERT INTO t VALUES (1000)")
    with paged.serving():
        refused = gate("sync", env=paged.consumer_environment)
        assert refused.returncode == 2 and "--replace" in refused.stderr
        assert rows(paged.target, "TABLE t") == [(1000,)] and '"rows"' not in paged.wire()
        assert gate("sync", "--replace", env=paged.consumer_environment).returncode == 0
    assert rows(paged.target, "SELECT count(*), max(id) FROM t") == [(100, 100)]


def test_the_source_is_refused_as_a_target(paged):
    with pytest.raises(GateError, match="the target is the source"):
        paged.sync(paged.source, replace=True)
    assert rows(paged.source, "SELECT count(*), to_regnamespace('gate') FROM t") == [(100, None)]


def test_without_a_producer_sync_says_so(paged, gate):
    done = gate("sync", "--timeout", "0.2", env=paged.consumer_environment)
    assert done.returncode == 1 and "no producer answered" in done.stderr
    assert upkeep.status(paged.bus)["messages"]["dead"] == 1


def test_two_syncs_on_one_target_take_turns(paged):
    loading, go_on = threading.Event(), threading.Event()

    def pause(table, received):
        loading.set()
        go_on.wait()

    with paged.serving(), paged.serving(), ThreadPoolExecutor() as pool:
        first = pool.submit(paged.consume, progress=pause)
        try:
            assert loading.wait(30)
            assert rows(paged.target, COUNT) == [(0,)]
            with pytest.raises(JobError, match="another sync"):
                paged.consume(timeout=0.2)
            second = pool.submit(paged.consume)
        finally:
            go_on.set()
        assert (first.result()["t"].rows, second.result()["t"].rows) == (100, 0)


def test_consumers_and_producers_share_a_bus(paged):
    targets = [paged.url(paged.consumer, paged.new_target(SCHEMA)) for _ in range(3)]
    elsewhere = paged.database()
    rows(elsewhere, f"{SCHEMA}; INSERT INTO t VALUES (7)")
    with paged.serving(), paged.serving(), paged.serving(elsewhere, "other"), ThreadPoolExecutor() as pool:
        runs = [pool.submit(paged.consume, target) for target in targets]
        assert paged.consume(producer="other")["t"].rows == 1
        assert [run.result()["t"].rows for run in runs] == [100] * 3


@pytest.mark.parametrize("reads", [False, True])
def test_a_dead_consumer_costs_a_few_pages_and_a_little_time(paged, reads):
    with paged.serving(patience=0.5), Mailbox(paged.bus, "consumer") as box:
        box.request(Open())
        opened = box.wait(30, lease=0).message()
        if reads:
            read = box.request(Read(whole=["t"]), opened.address)
            until(lambda: box.state(read) == "done")
        until(lambda: snapshots(paged) == 0)
    assert paged.wire().count('"kind": "rows"') == (WINDOW if reads else 0)


def test_a_slow_consumer_meets_the_round_limit(paged):
    with paged.serving(round_limit=1), pytest.raises(JobError, match=r"round took over 1 s|source"):
        paged.consume(progress=lambda *_: threading.Event().wait(0.2))
    assert rows(paged.target, COUNT) == [(0,)]


def test_a_consumer_that_is_busy_is_not_taken_for_dead(paged):
    with paged.serving(patience=0.3):
        assert paged.consume(progress=lambda _, n: n == 5 and threading.Event().wait(1.5))["t"].rows == 100


def test_a_consumer_that_gives_up_frees_the_producer_at_once(paged):
    with paged.serving(patience=3600):
        with pytest.raises(ZeroDivisionError):
            paged.consume(progress=lambda *_: 1 / 0)
        assert paged.consume()["t"].rows == 100


def test_a_truncate_waits_for_the_round(paged):
    def truncate(table, received):
        with pytest.raises(Exception, match="lock timeout"):
            rows(paged.source, "SET lock_timeout = 5; TRUNCATE u")

    for url in (paged.source, paged.url(paged.consumer, paged.target)):
        rows(url, f"CREATE TABLE u (id int); GRANT SELECT ON u TO {paged.producer}")
    paged.policy.write_text("page_rows: 5\ntables: {t: {id: keep}, u: {id: keep}}")
    assert paged.moved(progress=lambda table, n: n == 5 and truncate(table, n)) == {"t": 100}
