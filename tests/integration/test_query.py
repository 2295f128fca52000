"""Single requests, as an agent or a script sends them."""

import json

import pytest

from gate_bus.mailbox import Mailbox
from gate_bus.messages import Query
from tests.rig import rows

SCHEMA = """
CREATE TABLE people (id int PRIMARY KEY, ssn text, tier text);
CREATE TABLE logins (email text PRIMARY KEY)"""
DATA = """
INSERT INTO people SELECT n, '224-30-' || (1000 + n), (ARRAY['free', 'pro'])[1 + n % 2] FROM generate_series(1, 450) n;
INSERT INTO logins SELECT n || '@corp.example' FROM generate_series(1, 5) n"""
POLICY = """
page_rows: 5000
tables:
  people: {id: keep, ssn: partial_ssn, tier: keep}
  logins: {email: token}"""


@pytest.fixture
def ask(rig):
    rig.set_up(SCHEMA, DATA, POLICY)
    with rig.serving(), Mailbox(rig.url(rig.consumer, rig.bus), "consumer") as box:

        def ask(**body):
            rows(
                rig.url(rig.consumer, rig.bus),
                "SELECT mq.request('producer', 'consumer', %s, NULL)",
                [json.dumps(body)],
            )
            return box.wait(30).message()

        yield ask


def test_a_page_is_masked_and_capped_whatever_is_asked(ask):
    page = ask(entity="people", limit=1_000_000)
    assert (len(page.rows), page.more, page.after) == (200, True, "200")
    assert page.rows[0] == "1\t***-**-1001\tpro"
    last = ask(entity="people", after=400)
    assert (len(last.rows), last.more) == (50, False)
    assert ask(entity="people", after=450).rows == []


def test_a_table_with_a_masked_key_is_paged_by_position(ask):
    first = ask(entity="logins", limit=3)
    second = ask(entity="logins", after=first.after)
    assert len({*first.rows, *second.rows}) == 5 and not second.more
    assert ask(entity="logins", after="1@corp.example").code == "bad_request"


def test_filters_work_on_plain_columns_and_stay_text(ask):
    assert len(ask(entity="people", where={"tier": "pro", "id": {"gt": 10, "le": 20}}).rows) == 5
    assert ask(entity="people", where={"tier": "pro' OR true --"}).rows == []
    assert "is masked" in ask(entity="people", where={"ssn": "x"}).message


def test_a_malformed_request_gets_an_error_and_the_producer_carries_on(ask):
    for body, cause in [
        ({"entity": "people", "sql": "SELECT 1"}, "sql: Extra inputs"),
        ({"entity": "people; DROP TABLE people"}, "offers no table"),
        ({"entity": "people", "limit": -1}, "limit"),
        ({"kind": "dump"}, "kind: unknown"),
        ({"kind": ["dump"]}, "kind: unknown"),
        ({"kind": "close"}, "not close"),
        ({"v": 2, "entity": "people"}, "v: "),
        ({}, "entity: Field required"),
        ({"entity": "people", "where": {"id": "one"}}, "does not fit its column: id is integer"),
    ]:
        assert cause in ask(**body).message
    assert len(ask(**Query(entity="people", limit=2).model_dump()).rows) == 2
