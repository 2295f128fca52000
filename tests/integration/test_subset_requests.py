"""Whatever a consumer asks for, it gets only the subset."""

from contextlib import contextmanager

import pytest

from gate_bus.mailbox import Mailbox
from gate_bus.messages import (
    PROTOCOL,
    Close,
    Done,
    Failure,
    Fetch,
    ListKeys,
    Open,
    Opened,
    Query,
    Read,
    SumKeys,
    spell,
)
from gate_bus.postgres.catalog import read_catalog
from gate_bus.postgres.connection import connect
from gate_bus.sync import checksums
from gate_bus.sync.producer.subset import addresses
from tests.rig import rows
from tests.subsets import SHOP, SHOP_ROWS, STRICT_TENANT, set_up, write_policy


@contextmanager
def asking(rig):
    """Gives a function that sends a request, and returns all of its replies."""
    with rig.serving(), Mailbox(rig.url(rig.consumer, rig.bus), "consumer") as box:
        address = "producer"

        def ask(request):
            nonlocal address
            box.request(request, address)
            replies = []
            while not replies or not (
                isinstance(request, Query) or isinstance(replies[-1], Opened | Done | Failure)
            ):
                delivery = box.wait(30)
                box.acknowledge(delivery.id)
                replies.append(delivery.message())
            address = getattr(replies[-1], "address", address)
            return replies

        yield ask
        box.request(Close(), address)


def first_cells(replies):
    return [row.split("\t")[0] for reply in replies for row in getattr(reply, "rows", ())]


def hashes_of_every_order(rig):
    with connect(rig.source, "test") as connection:
        hashed = checksums.row_hash(connection, [read_catalog(connection)["orders"].column("id")])
        return {
            id_: spell(n) for id_, n in connection.execute(f"SELECT id, {hashed.as_string()} FROM orders")
        }


def test_no_request_of_a_round_reaches_a_row_outside(rig):
    set_up(rig, SHOP, SHOP_ROWS, "subset: {customers: {where: tenant = 7}}")
    hashes = hashes_of_every_order(rig)
    everything = Fetch(entity="orders", hashes=list(hashes.values()))
    with asking(rig) as ask:
        ask(Open(protocol=PROTOCOL))
        assert first_cells(ask(Read(whole=["orders"]))) == ["10", "11", "20"]
        [done] = ask(SumKeys(entity="orders", buckets=1000))
        assert len(set(done.bucket_sums) - {spell(0)}) == 3
        listed, _ = ask(ListKeys(entity="orders", buckets=1, wanted=[0]))
        assert listed.hashes == [hashes[10], hashes[11], hashes[20]]
        assert first_cells(ask(everything)) == ["10", "11", "20"]
        # Products cross whole, and their addresses must not be taken for those of orders.
        ask(ListKeys(entity="products", buckets=1, wanted=[0]))
        [refusal] = ask(everything)
        assert refusal.message == "a fetch of orders must follow a list of its keys."


@pytest.mark.parametrize("key_mask", ["keep", "fpe"])
def test_queries_page_through_the_subset_alone(rig, monkeypatch, key_mask):
    monkeypatch.setattr(addresses, "BATCH", 7)
    schema = """
    CREATE TABLE t (n int, id int PRIMARY KEY, boss int) PARTITION BY HASH (id);
    CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1)"""
    data = "INSERT INTO t SELECT n, 100000 + n, 100000 + n % 5 + 1 FROM generate_series(60, 1, -1) n"
    sections = "subset: {t: {where: n % 2 = 0, strict: true}}\nreferences: {t.boss: t.id}"
    set_up(rig, schema, data, sections, {"t.id": key_mask, "t.boss": key_mask})
    found, after, more = [], None, True
    with asking(rig) as ask:
        while more:
            [page] = ask(Query(entity="t", limit=8, after=after, where={"n": {"gt": 10}}))
            found, after, more = found + list(map(int, first_cells([page]))), page.after, page.more
    assert (found if key_mask == "keep" else sorted(found)) == list(range(12, 61, 2))


def test_a_filter_sees_a_cleared_reference_as_null(rig):
    set_up(rig, SHOP, SHOP_ROWS, STRICT_TENANT)
    with asking(rig) as ask:
        for where, expected in [
            ({"referrer": 3}, []),
            ({"referrer": {"ne": 4}}, []),
            ({"referrer": None}, ["1", "2"]),
            ({"id": 3}, []),
        ]:
            [page] = ask(Query(entity="customers", where=where))
            assert (first_cells([page]), page.more) == (expected, False)
        [refusal] = ask(Query(entity="customers", where={"id": "one"}))
        assert refusal.message == "a value or a test does not fit its column: id is integer."


def test_a_consumer_of_the_first_release_compares_whole_rows_where_keys_would_not_tell(rig):
    set_up(
        rig, f"{SHOP}; CREATE TABLE visits (who int REFERENCES customers)", SHOP_ROWS, STRICT_TENANT
    ).sync()
    with asking(rig) as ask:
        [opened] = ask(Open(cursors=dict(rows(rig.target, "SELECT entity, cursor FROM gate.cursors"))))
    modes = {offer.entity: offer.mode for offer in opened.offers}
    assert (modes["customers"], modes["visits"], modes["lines"]) == ("check", "check", "changes")
    assert not any(offer.compared for offer in opened.offers)


def test_the_condition_stays_with_the_producer_even_when_it_is_wrong(rig):
    set_up(rig, SHOP, SHOP_ROWS, "subset: {customers: {where: email = 'buyer1@corp.example'}}").sync()
    for condition in ['email = "buyer1@corp.example"', "email::int = 1"]:
        write_policy(rig, f"subset:\n  customers:\n    where: '{condition}'")
        with pytest.raises(Exception, match=r"\.yaml:3: the condition on customers"):
            rig.sync()
    assert "corp.example" not in rig.wire()
