"""A producer and a consumer of different releases work together, or say which to upgrade."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gate.errors import GateError
from gate_bus.mailbox import Mailbox
from gate_bus.messages import PROTOCOL, Close, Done, Failure, Open, Read
from tests.rig import rows

SCHEMA = "CREATE TABLE t (id serial) PARTITION BY LIST (id); CREATE TABLE rest PARTITION OF t DEFAULT"


@pytest.fixture
def rig(rig):
    return rig.set_up(SCHEMA, "INSERT INTO t DEFAULT VALUES", "tables: {t: {id: keep}}")


def fields(bus):
    found = set()
    for (body,) in rows(bus, "SELECT body FROM mq.messages"):
        found |= {(body["kind"], name) for name in body}
        found |= {("offer", name) for offer in body.get("offers", ()) for name in offer}
    return found


def test_a_consumer_of_the_first_release_gets_only_fields_that_it_knows(rig, database):
    with rig.serving(), Mailbox(rig.bus, "consumer") as box:
        box.request(Open())
        opened = box.wait(30).message()
        box.request(Read(whole=["t"]), opened.address)
        assert box.wait(30).message().rows == ["1"] and box.wait(30).message() == Done(sent={"t": 1})
        box.request(Close(), opened.address)
    first_release = database((Path(__file__).parents[1] / "formats/bus-v1.sql").read_text())
    assert fields(rig.bus) <= fields(first_release)


def test_a_later_consumer_is_told_to_upgrade_the_producer(rig):
    body = json.dumps({"v": 1, "kind": "open", "protocol": PROTOCOL + 1, "news": True})
    with rig.serving(), Mailbox(rig.bus, "consumer") as box:
        rows(rig.bus, "SELECT mq.request('producer', 'consumer', %s::jsonb, NULL)", [body])
        assert box.wait(30).message().message.endswith("Upgrade the producer.")


def test_a_producer_of_the_first_release_is_named_as_the_one_to_upgrade(rig):
    refusal = Failure(
        code="bad_request", message="malformed message: protocol: Extra inputs are not permitted"
    )
    with Mailbox(rig.bus, "producer") as box, ThreadPoolExecutor() as pool:
        round_ = pool.submit(rig.consume)
        box.reply(box.wait(30).id, refusal)
        with pytest.raises(GateError, match="Upgrade the producer"):
            round_.result()
