import json
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from gate.errors import GateError
from gate_bus import mailbox, upkeep
from gate_bus.mailbox import Mailbox
from gate_bus.messages import MaskedPage, Note, Query
from gate_bus.verify import verify_wire
from tests.rig import rows, until


@pytest.fixture
def box(rig):
    rig.set_up("CREATE TABLE t (id int PRIMARY KEY)")

    def open_box(side, role=None):
        return rig.stack.enter_context(Mailbox(rig.url(role or getattr(rig, side), rig.bus), side))

    return open_box


def test_a_reply_reaches_the_asker(box):
    consumer, producer = box("consumer"), box("producer")
    sent = consumer.request(Query(entity="customers", limit=5))
    request = producer.wait(5)
    assert (request.id, request.message()) == (sent, Query(entity="customers", limit=5))
    producer.reply(request.id, Note(text="hello"))
    reply = consumer.wait(5)
    assert (reply.reply_to, reply.message().text) == (sent, "hello")
    assert consumer.wait(0) is None


def test_a_notification_wakes_a_waiter_that_does_not_poll(box, monkeypatch):
    monkeypatch.setattr(mailbox, "POLL", 3600)
    consumer, producer = box("consumer"), box("producer")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(producer.wait, 100)
        threading.Timer(0.2, consumer.request, [Query(entity="t")]).start()
        assert waiting.result(50).message().entity == "t"


def test_a_message_comes_back_until_it_is_dead(box, rig, gate):
    consumer, producer = box("consumer"), box("producer")
    sent = consumer.request(Query(entity="t"))
    assert [producer.wait(5, lease=0).attempt for _ in range(5)] == [1, 2, 3, 4, 5]
    assert producer.wait(0) is None
    consumer.request(Query(entity="t"))
    status = json.loads(gate("bus", "status", "--bus", rig.bus, "--json").stdout)
    assert status["messages"] == {"ready": 1, "leased": 0, "done": 0, "dead": 1}
    assert status["dead"] == [
        {"id": sent, "recipient": "producer", "attempts": 5, "reason": "out of attempts"}
    ]
    assert "waiting for 'producer': 1" in gate("bus", "status", "--bus", rig.bus).stdout


def test_holding_renews_the_lease_and_acknowledges(box, rig):
    producer = box("producer")
    sent = box("consumer").request(Query(entity="t"))
    with producer.holding(producer.wait(5, lease=0), lease=0.3):
        until(lambda: producer.state(sent) == "leased")
    assert producer.state(sent) == "done" and producer.wait(0) is None


def test_competing_workers_get_each_message_once(box):
    consumer = box("consumer")
    sent = [consumer.request(Query(entity="t")) for _ in range(200)]

    def drain(worker):
        return [delivery.id for delivery in iter(lambda: worker.wait(0, lease=600), None)]

    with ThreadPoolExecutor(8) as pool:
        claimed = sum(pool.map(drain, [box("producer") for _ in range(8)]), [])  # noqa: RUF017
    assert sorted(claimed) == sent


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO mq.messages (body) VALUES ('{}')",
        "UPDATE mq.messages SET body = '{}'",
        "DELETE FROM mq.messages",
        "TRUNCATE mq.messages",
        "INSERT INTO mq.members VALUES (current_user, 'auditor')",
        "SELECT mq.reply(1, '{}', NULL)",
        "SELECT mq.record_audit('{1}', '{}')",
    ],
)
def test_a_consumer_cannot_write_the_bus_itself(box, rig, statement):
    box("consumer").request(Query(entity="t"))
    with (
        psycopg.connect(rig.url(rig.consumer, rig.bus)) as connection,
        pytest.raises(psycopg.Error) as refusal,
    ):
        connection.execute(statement)
    assert refusal.value.sqlstate in ("42501", "GT001")


def test_a_consumer_cannot_read_the_source(box, rig):
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        rows(rig.url(rig.consumer, rig.source), "SELECT * FROM t")


def test_a_consumer_cannot_see_or_take_anothers_messages(box, rig):
    other = rig.role()
    upkeep.initialise(rig.bus, {other: "consumer"})
    consumer, producer, spy = box("consumer"), box("producer"), box("consumer", other)
    request = consumer.request(Query(entity="t"))
    reply = producer.reply(request, Note(text="private"))
    assert spy.wait(0) is None and spy.wait(0, address="producer") is None
    spy.acknowledge(request)
    spy.acknowledge(reply)
    with psycopg.connect(rig.url(other, rig.bus)) as connection:
        assert connection.execute("SELECT count(*) FROM mq.messages").fetchone() == (0,)
    assert (producer.wait(0).id, consumer.wait(0).id) == (request, reply)
    assert spy.fetch(reply) is None and consumer.fetch(reply).id == reply


def test_a_role_on_the_wrong_side_is_told_the_remedy(box, rig):
    with pytest.raises(GateError, match=f"gate bus init --producer {rig.consumer}"):
        box("producer", rig.consumer)
    with pytest.raises(GateError, match="does not know role"):
        box("consumer", rig.role())


def test_init_is_safe_to_repeat_and_refuses_a_later_version(database, gate):
    url = database()
    assert "is not set up" in gate("bus", "status", "--bus", url).stderr
    assert [json.loads(gate("bus", "init", "--bus", url, "--json").stdout)["applied"] for _ in "12"] == [2, 0]
    rows(url, "UPDATE mq.version SET version = 99")
    refused = gate("bus", "init", "--bus", url)
    assert refused.returncode == 2 and "Upgrade gate" in refused.stderr


def test_prune_takes_only_settled_messages_that_passed_an_audit(box, rig, gate):
    consumer, producer = box("consumer"), box("producer")
    clean, leak, waiting = (
        consumer.request(Note(text=text)) for text in ("hi", "dana@corp.example", "later")
    )
    producer.acknowledge(clean)
    producer.acknowledge(leak)
    assert upkeep.prune(rig.bus)["pruned"] == 0
    verify_wire(rig.bus)
    producer.acknowledge(unaudited := consumer.request(Note(text="new")))
    assert "Pruned 0 " in gate("bus", "prune", "--bus", rig.bus, "--older-than", "1h").stdout
    assert "Pruned 1 " in gate("bus", "prune", "--bus", rig.bus).stdout
    assert rows(rig.bus, "SELECT id FROM mq.messages ORDER BY id") == [(leak,), (waiting,), (unaudited,)]
    assert "1 audited messages were pruned" in gate("verify-wire", "--bus", rig.bus).stdout


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@/db?host=/nowhere",
        "postgresql://me:hunter2@x@/db?host=/nowhere",
        "postgresql://me:12/hunter2@/db?host=/nowhere",
        "postgresql://me:hunter2%zz@/db?host=/nowhere",
        "host=/nowhere password=a hunter2",
    ],
)
def test_a_bad_url_gives_one_line_without_the_password(gate, url):
    done = gate("bus", "status", "--bus", url)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--bus" in done.stderr and "hunter2" not in done.stderr


@pytest.mark.parametrize("last", ["", "\\N", 'a "b"\t\\\\\\n é 😀\x01\u2028', "two\nlines"])
@pytest.mark.parametrize("wait", ["wait", "wait_in_round"])
def test_a_large_page_arrives_as_it_was_sent(box, wait, last):
    consumer, producer = box("consumer"), box("producer")
    rows = ["", *(f"{n}\tplain" for n in range(mailbox.LARGE_PAGE // 8)), last]
    page = MaskedPage(entity="t", columns=["a", "b"], families=["text"] * 2, key=[], rows=rows)
    sent = producer.reply(consumer.request(Query(entity="t")), page)
    assert getattr(consumer, wait)(5).message().text == page.text
    assert json.loads(consumer.fetch(sent).body) == json.loads(page.body())
