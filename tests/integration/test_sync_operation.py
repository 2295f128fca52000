"""What an operator sees of a running sync: gate status, the metrics and the health check."""

import http.client
import json
import re
import socket
from pathlib import Path

import pytest

from gate.errors import GateError
from gate_bus.sync.consumer.status import read_status
from tests.rig import rows, until

SCHEMA = "CREATE TABLE people (id int PRIMARY KEY, email text); CREATE TABLE log (n int)"
DATA = "INSERT INTO people VALUES (1, 'ann@corp.example'), (2, 'bo@corp.example')"
POLICY = "tables: {people: {id: keep, email: token}, log: {n: keep}}"
AN_HOUR_PASSES = """UPDATE gate.status SET as_of = as_of - interval '1 h', succeeded_at = succeeded_at - interval '1 h';
UPDATE gate.cursors SET synced_at = synced_at - interval '1 h'"""


@pytest.fixture
def shop(rig):
    return rig.set_up(SCHEMA, DATA, POLICY)


def test_status_tells_the_lag_and_the_last_error_until_a_round_mends_them(shop, gate):
    def status(*flags):
        return gate("status", "--target", shop.url(shop.consumer, shop.target), *flags)

    never = status()
    assert never.returncode == 1 and "No round has finished" in never.stdout
    shop.sync()
    rows(shop.target, AN_HOUR_PASSES)
    shop.migrate("ALTER TABLE people ADD phone text")
    with pytest.raises(GateError):
        shop.sync()
    late = status("--max-lag", "30m")
    assert late.returncode == 1
    assert re.search(
        r"lag +1h, which is past --max-lag\nlast error .* ago\n  producer: .*phone has no rule", late.stdout
    )
    assert status("--max-lag", "2h").returncode == 0
    shop.migrate("ALTER TABLE people DROP phone")
    shop.sync()
    report = json.loads(status("--max-lag", "30m", "--json").stdout)
    assert (report["stale"], report["failing"]) == (False, False) and 0 < report["lag_seconds"] < 1800
    assert report["last_error"]["at"] < report["last_success"]


def test_a_round_of_some_tables_leaves_the_copy_as_old_as_the_others(shop):
    shop.sync()
    rows(shop.target, AN_HOUR_PASSES)
    shop.sync(tables=["log"])
    assert read_status(shop.target).lag > 3600
    shop.sync(tables=["people"])
    assert read_status(shop.target).lag < 3600


def test_a_table_that_is_no_longer_synced_does_not_count(shop):
    shop.sync()
    rows(shop.target, AN_HOUR_PASSES)
    shop.policy.write_text(POLICY.replace("{n: keep}", "skip"))
    shop.sync()
    shop.sync(tables=["people"])
    assert read_status(shop.target).lag < 3600


def test_a_failure_is_not_recorded_in_a_database_that_was_never_a_target(shop):
    with pytest.raises(GateError, match="the source itself"):
        shop.sync(shop.source)
    assert rows(shop.source, "SELECT to_regnamespace('gate')") == [(None,)]


def test_status_reads_the_first_releases_state_and_leaves_it_as_it_is(database):
    target = database((Path(__file__).parents[1] / "formats/target-v1.sql").read_text())
    assert [(read_status(target).as_of,)] == rows(target, "SELECT synced_at FROM gate.cursors")
    assert rows(target, "TABLE gate.version") == [(1,)]


class Service:
    def __init__(self, rig, *arguments, environment):
        self.process = rig.start(*arguments, "--metrics", 0, environment=environment)
        self.port = int(re.search(r"http://127\.0\.0\.1:(\d+)/metrics", self.process.stderr.readline())[1])

    def get(self, path):
        link = http.client.HTTPConnection("127.0.0.1", self.port)
        link.request("GET", path)
        with link.getresponse() as response:
            return response.status, response.read().decode()

    def metric(self, name):
        return float(re.search(rf"^{name} (.*)", self.get("/metrics")[1], re.MULTILINE)[1])


def test_both_ends_count_their_work_and_fail_their_health_check_while_rounds_fail(shop):
    producer = Service(shop, "producer", environment=shop.producer_environment)
    consumer = Service(shop, "sync", "--follow", "--interval", 0.2, environment=shop.consumer_environment)
    until(lambda: consumer.metric("gate_sync_rounds_total"))
    rows(shop.source, "DELETE FROM people WHERE id = 1")
    until(lambda: consumer.metric("gate_sync_deleted_rows_total") == 1)
    assert consumer.metric("gate_sync_rows_total") == producer.metric("gate_producer_rows_total") == 2
    assert consumer.get("/health") == producer.get("/health") == (200, "ok\n")

    shop.migrate("ALTER TABLE people ADD phone text")
    until(lambda: consumer.get("/health")[0] == producer.get("/health")[0] == 503)
    assert consumer.metric("gate_sync_failures_total") and producer.metric("gate_producer_failures_total")
    shown = "".join(end.get(path)[1] for end in (producer, consumer) for path in ("/metrics", "/health"))
    assert not re.search("corp|people|phone|gate_test", shown)
    shop.migrate("ALTER TABLE people DROP phone")
    until(lambda: consumer.get("/health")[0] == producer.get("/health")[0] == 200)
    assert consumer.get("/")[0] == 404


def test_a_bad_or_taken_metrics_address_is_refused_at_the_start(gate):
    sync = ["sync", "--target", "dbname=none", "--bus", "dbname=none", "--metrics"]
    assert "takes a port or HOST:PORT" in gate(*sync, "localhost:99999").stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = gate(*sync, taken.getsockname()[1])
    assert refused.returncode == 2 and "cannot listen on 127.0.0.1:" in refused.stderr
