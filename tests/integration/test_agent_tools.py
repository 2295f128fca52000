"""The tools, through the dispatcher, on real databases."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from gate_agents.dispatcher import Dispatcher
from gate_agents.tools.base import Setup
from gate_bus.mailbox import Mailbox
from gate_bus.messages import Note
from tests.agent_scripts import assert_no_raw_value
from tests.rig import rows

SSN = "536-90-4399"
NOTES = "CREATE TABLE notes (id int PRIMARY KEY, body text, price numeric, done bool)"


class Agent:
    """Each method is a tool, and gives its result as JSON."""

    def __init__(self, rig, role, urls=None, **settings):
        options = {"bus": rig.url(getattr(rig, role), rig.bus), "policy": str(rig.policy)}
        options |= {"source": rig.url(rig.producer, rig.source), "target": rig.url(rig.consumer, rig.target)}
        self.trace = []
        self.dispatcher = Dispatcher(Setup(role, options | (urls or {}), **settings), self.trace.append)

    def __getattr__(self, tool):
        return lambda **arguments: json.loads(self.dispatcher.call(tool, json.dumps(arguments)).text)


@pytest.fixture(autouse=True)
def mask_key(monkeypatch, rig):
    monkeypatch.setenv("GATE_MASK_KEY", rig.key)
    monkeypatch.delenv("GATE_MASK_KEY_FILE", raising=False)


def agents(rig, **settings):
    return Agent(rig, "producer", **settings), Agent(rig, "consumer", **settings)


def fetch(rig, **request):
    """A reply from the plain producer."""
    consumer = Agent(rig, "consumer")
    with rig.serving():
        consumer.mailbox_send(**request)
        return consumer.mailbox_wait()


def test_what_a_model_wrote_is_refused_if_it_holds_personal_data(bank):
    producer, consumer = agents(bank)
    consumer.mailbox_send(entity="customers")
    asked = producer.mailbox_wait()["id"]
    before = bank.wire()
    results = [
        consumer.mailbox_send(text=f"look up {SSN}"),
        consumer.mailbox_send(text="order 9999888877776666"),  # no card, but the audit would report it
        consumer.mailbox_send(entity=SSN),
        consumer.mailbox_send(entity="customers", after=[4111111111111111]),
        consumer.mailbox_send(entity="customers", where={"id": {"ge": SSN}}),
        consumer.mailbox_send(entity="customers", where={"last_name": "Okafor"}),
        consumer.mailbox_send(entity="customers", **{SSN: 1}),
        consumer.insert_rows(entity="customers", rows=[{"id": 1, "ssn": SSN.replace("-", "")}]),
        producer.mailbox_send(reply_to=asked, text="write to ada@corp.io"),
        producer.mailbox_send(reply_to=asked, error=f"no {SSN}"),
        producer.mailbox_send(reply_to=asked, ref={"entity": "customers", "after": SSN}),
    ]
    assert [result for result in results if "personal" not in result.get("refused", "")] == []
    results.append(getattr(producer, SSN)())
    assert bank.wire() == before
    for value in (SSN, "Okafor", "ada@"):
        assert value not in str([results, producer.trace, consumer.trace])


@pytest.mark.parametrize(
    "text", ["[]", "{", '{"sql": "\\ud800"}', "[" * 100_000, '{"sql": 1}', " " * 2**21], ids=len
)
def test_arguments_that_are_no_object_of_the_right_shape_are_refused(text):
    trace = []
    result = Dispatcher(Setup("consumer", {}), trace.append).call("query_local", text)
    assert not result.ok and json.loads(trace[-1])["cause"] == "arguments"


def test_a_call_that_cannot_be_traced_does_not_run(bank):
    with open("/dev/null") as read_only, pytest.raises(OSError):
        Dispatcher(Agent(bank, "consumer").dispatcher.setup, read_only.write).call(
            "mailbox_send", '{"text": "hi"}'
        )
    assert bank.wire() == ""


def test_typed_rows_never_travel_and_a_request_is_answered_once(bank):
    producer, consumer = agents(bank)
    sent = consumer.mailbox_send(entity="cards", limit=10**15)["id"]
    assert "no open request" in producer.mailbox_send(reply_to=sent, text="too early")["refused"]
    assert producer.mailbox_wait() == {"id": sent, "kind": "query", "request": {"entity": "cards"}}
    page = producer.query_masked(entity="cards")
    assert "refused" in producer.mailbox_send(reply_to=sent, rows=page["rows"])
    assert "refused" in producer.mailbox_send(reply_to=sent, ref=page["ref"] | {"rows": page["rows"]})
    assert "exactly one" in producer.mailbox_send(reply_to=sent)["refused"]
    assert producer.mailbox_send(reply_to=sent, error="not today")["kind"] == "error"
    assert "no open request" in producer.mailbox_send(reply_to=sent, ref=page["ref"])["refused"]
    assert consumer.mailbox_wait()["text"] == "not today"


def test_masks_that_look_real_pass_by_reference(rig):
    policy = "tables: {people: {id: keep, email: token, ssn: fpe, phone: {mask: fake, kind: phone}}}"
    schema = "CREATE TABLE people (id int PRIMARY KEY, email text, ssn text, phone text)"
    rig.set_up(schema, f"INSERT INTO people VALUES (1, 'ada@corp.io', '{SSN}', '415-867-5309')", policy)
    producer, consumer = agents(rig)
    consumer.mailbox_send(entity="people")
    page = producer.query_masked(entity="people")
    producer.mailbox_send(reply_to=producer.mailbox_wait()["id"], ref=page["ref"])
    assert consumer.insert_rows(message=consumer.mailbox_wait()["id"])["written"] == 1
    [row] = page["rows"]
    assert row["ssn"] != SSN
    found = consumer.query_local(sql=f"SELECT * FROM people WHERE email = '{row['email']}'")
    assert found["rows"] == [row]
    assert not rig.audit().findings


def test_a_message_that_a_crashed_agent_took_comes_back_until_it_is_dealt_with(bank):
    hasty_producer, hasty_consumer = agents(bank, lease=0.2)
    sent = hasty_consumer.mailbox_send(entity="customers")["id"]
    assert hasty_producer.mailbox_wait()["id"] == hasty_producer.mailbox_wait()["id"] == sent
    reply = hasty_producer.mailbox_send(reply_to=sent, ref={"entity": "customers"})["id"]
    assert hasty_consumer.mailbox_wait()["id"] == hasty_consumer.mailbox_wait()["id"] == reply
    hasty_consumer.insert_rows(message=reply)
    time.sleep(0.2)
    assert (
        hasty_producer.mailbox_wait(timeout=0)
        == hasty_consumer.mailbox_wait(timeout=0)
        == {"kind": "timeout"}
    )


def test_a_sync_is_answered_without_the_model(bank):
    producer, consumer = agents(bank)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(producer.mailbox_wait, timeout=60)
        assert bank.consume()["customers"].rows == 20
        consumer.mailbox_send(text="hello")
        assert waiting.result()["request"] == {"text": "hello"}


def test_personal_data_from_the_other_side_never_reaches_a_model(bank):
    producer, consumer = agents(bank)
    for body in ({"kind": "note", "text": SSN}, {"entity": "cards", SSN: 1}, {"kind": "close"}):
        request = "SELECT mq.request('producer', 'consumer', %s, NULL)"
        [(sent,)] = rows(bank.url(bank.consumer, bank.bus), request, [json.dumps(body)])
        assert producer.mailbox_wait(timeout=0) == {"kind": "timeout"}
        reply = consumer.mailbox_wait()
        assert reply["kind"] == "error" and SSN not in reply["text"]
    with Mailbox(bank.bus, "producer") as mailbox:
        mailbox.reply(sent, Note(text=SSN))
    assert "personal data" in consumer.mailbox_wait()["refused"]


def test_insert_rows_names_the_parent_and_is_idempotent(bank):
    consumer = Agent(bank, "consumer")
    accounts, customers = (fetch(bank, entity=name) for name in ("accounts", "customers"))
    assert "Insert customers first" in consumer.insert_rows(message=accounts["id"])["refused"]
    assert consumer.insert_rows(message=customers["id"])["written"] == 20
    assert consumer.insert_rows(message=accounts["id"])["written"] == accounts["count"]
    same = {"entity": "customers", "written": 0, "unchanged": 20}
    assert consumer.insert_rows(message=customers["id"]) == same
    assert consumer.insert_rows(entity="customers", rows=customers["rows"]) == same
    rows(bank.source, "UPDATE customers SET created_at = now() WHERE id = 3")
    assert consumer.insert_rows(message=fetch(bank, entity="customers")["id"])["written"] == 1
    for query in ("SELECT id, created_at FROM customers ORDER BY 1", "SELECT id FROM accounts ORDER BY 1"):
        source, target = bank.both(query)
        assert source == target
    assert "no reply with rows" in consumer.insert_rows(message=10**6)["refused"]
    assert consumer.insert_rows(message=fetch(bank, entity="customers", after=20)["id"])["written"] == 0
    assert_no_raw_value(bank, str(consumer.trace))


def test_a_table_without_a_key_keeps_its_twins_and_gains_none(rig):
    data = """INSERT INTO log VALUES (1, '{"a": 1}'), (1, '{"a": 1}'), (NULL, NULL)"""
    rig.set_up("CREATE TABLE log (n int, doc json)", data, "tables: {log: {n: keep, doc: keep}}")
    consumer = Agent(rig, "consumer")
    pages = [fetch(rig, entity="log", limit=limit)["id"] for limit in (1, 9, 9)]
    results = [consumer.insert_rows(message=page) for page in pages]
    assert [(done["written"], "warning" in done) for done in results] == [(1, False), (2, True), (0, True)]
    source, target = rig.both("SELECT n, doc::text FROM log ORDER BY 1")
    assert source == target


def test_typed_rows_arrive_exactly(rig):
    consumer = Agent(rig.set_up(NOTES), "consumer")
    row = {"id": 1, "body": "a\tb\n\\N'); DROP TABLE notes; -- é", "price": "1.10", "done": True}
    typed = json.dumps({"entity": "notes", "rows": [row]}).replace('"1.10"', "1.10")
    assert consumer.dispatcher.call("insert_rows", typed).ok
    assert (
        "Missing or unknown: body, done, price"
        in consumer.insert_rows(entity="notes", rows=[{"id": 1}])["refused"]
    )
    assert "It has: notes" in consumer.insert_rows(entity="note", rows=[row])["refused"]
    failed = consumer.insert_rows(entity="notes", rows=[row | {"price": "dear"}])["failed"]
    assert "22P02" in failed and "dear" not in failed
    assert consumer.query_local(sql="TABLE notes;")["rows"] == [row]


def test_inserted_rows_and_a_later_sync(bank):
    consumer = Agent(bank, "consumer")
    old = fetch(bank, entity="customers", limit=2)["id"]
    consumer.insert_rows(message=old)
    assert consumer.watermark()["tables"]["customers"] == {
        "key": ["id"],
        "highest": 2,
        "parents": [],
        "sync": None,
    }
    rows(bank.source, "UPDATE customers SET created_at = now() WHERE id = 1")
    bank.sync()
    assert consumer.watermark()["tables"]["customers"]["sync"]["cursor"].startswith("b-")
    consumer.insert_rows(message=old)  # a stale page, which a cursor alone would never notice
    assert bank.moved() == {"customers": 20}
    source, target = bank.both("SELECT created_at FROM customers ORDER BY id")
    assert source == target


def test_watermark_of_other_keys(rig):
    schema = "CREATE TABLE pairs (a int, b text, PRIMARY KEY (a, b)); CREATE TABLE bare (n int)"
    rig.set_up(schema, "INSERT INTO pairs VALUES (9, 'z'), (10, 'a'), (10, 'b')").sync()
    tables = Agent(rig, "consumer").watermark()["tables"]
    assert {name: table["highest"] for name, table in tables.items()} == {"pairs": [10, "b"], "bare": None}


def test_a_target_that_is_the_source_is_neither_read_nor_written(bank):
    page = fetch(bank, entity="customers")
    mistaken = Agent(bank, "consumer", {"target": bank.url(bank.producer, bank.source)})
    assert "may be the source" in mistaken.query_local(sql="TABLE customers")["refused"]
    assert "may be the source" in mistaken.watermark()["refused"]
    mistaken = Agent(bank, "consumer", {"target": bank.source})
    assert "may be the source" in mistaken.insert_rows(entity="customers", rows=page["rows"])["refused"]
    trusting = Agent(bank, "consumer", {"target": bank.source}, trust_target=True)
    assert "is the source itself" in trusting.insert_rows(message=page["id"])["failed"]
    assert rows(bank.source, "SELECT count(*) FROM customers WHERE ssn LIKE '*%'") == [(0,)]


def test_a_targets_own_rows_need_the_operators_word(rig):
    rig.set_up(NOTES, target_schema=f"{NOTES}; INSERT INTO notes VALUES (7)")
    trusting = Agent(rig, "consumer", trust_target=True)
    trusting.insert_rows(entity="notes", rows=[{"id": 8, "body": None, "price": None, "done": None}])
    assert trusting.query_local(sql="SELECT id FROM notes ORDER BY 1")["rows"] == [{"id": 7}, {"id": 8}]
    assert "--trust-target" in Agent(rig, "consumer").watermark()["refused"]


def test_raw_rows_that_a_sync_left_in_the_target_are_not_shown(rig):
    both = f"{NOTES}; CREATE TABLE people (email text PRIMARY KEY)"
    rig.set_up(NOTES, target_schema=f"{both}; INSERT INTO people VALUES ('ada@corp.io')").sync()
    consumer = Agent(rig, "consumer")
    assert consumer.insert_rows(entity="people", rows=[{"email": "a"}])["written"] == 1
    assert "rows in people" in consumer.query_local(sql="TABLE people")["refused"]
    assert consumer.watermark()["tables"]["people"]["highest"] is None
    assert Agent(rig, "consumer", trust_target=True).query_local(sql="TABLE people")["count"] == 2
    rows(rig.target, "DELETE FROM people")
    consumer.insert_rows(entity="people", rows=[{"email": "a"}])
    assert consumer.query_local(sql="TABLE people")["rows"] == [{"email": "a"}]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"where": {"id": "abc"}}, "id is bigint"),
        ({"after": "abc"}, "id is bigint"),
        ({"where": {"created_at": {"gt": "last week"}}}, "created_at is timestamp"),
        ({"where": {"id": {"gt": "\0"}}}, "NUL"),
        ({"after": ["\0"]}, "NUL"),
    ],
)
def test_a_value_that_does_not_fit_its_column_is_explained(bank, arguments, reason):
    assert reason in Agent(bank, "producer").query_masked(entity="customers", **arguments)["refused"]


def test_query_local_is_one_statement_that_changes_nothing(bank, tmp_path):
    bank.sync()
    state = "SELECT (SELECT count(*) FROM cards), (SELECT last_value FROM cards_id_seq), to_regclass('made')"
    before, consumer = rows(bank.target, state), Agent(bank, "consumer")
    for statement in (
        "DELETE FROM cards",
        "SELECT 1; COMMIT; DELETE FROM cards",
        "SELECT 1; SELECT 2",
        "SET transaction_read_only = off",
        "WITH gone AS (DELETE FROM cards RETURNING 1) TABLE gone",
        "SELECT 1 INTO made",
        "SELECT nextval('cards_id_seq')",
        "SELECT set_config('transaction_read_only', 'off', true), nextval('cards_id_seq')",
        "DO $$ BEGIN DELETE FROM cards; END $$",
        f"COPY cards TO PROGRAM 'touch {tmp_path}/ran'",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT lo_import('PG_VERSION')",
        "SELECT 1) AS a UNION ALL SELECT 'x' FROM (SELECT 1",
        "SELECT 1 /*",
        "SELECT 1\0; DELETE FROM cards",
        ";",
    ):
        result = consumer.query_local(sql=statement)
        assert "rows" not in result and "internal" not in str(result), statement
    assert rows(bank.target, state) == before


def test_query_local_keeps_its_limits(rig):
    consumer = Agent(rig.set_up(NOTES), "consumer", time_limit=0.5)
    endless = consumer.query_local(sql="SELECT set_config('statement_timeout', '0', false), pg_sleep(20)")
    assert "57014" in endless["failed"]
    consumer = Agent(rig, "consumer")
    many = consumer.query_local(sql="SELECT generate_series(1, 2000000000) AS n, '100%' AS n -- all of them")
    assert (many["count"], many["more"], many["rows"][0]) == (200, True, {"n": 1, "n#2": "100%"})
    huge = consumer.query_local(sql="SELECT repeat('x', 100000) FROM generate_series(1, 200)")
    assert huge["cut"] and huge["more"] and len(json.dumps(huge, ensure_ascii=False)) < 101_000
    assert consumer.query_local(sql="SELECT ARRAY[1] AS a, NULL AS b")["rows"] == [{"a": "{1}", "b": None}]


def test_query_local_helps_with_a_typo_and_quotes_no_cell(rig):
    rig.set_up(
        NOTES,
        "INSERT INTO notes VALUES (1, 'a cell')",
        "tables: {notes: {id: keep, body: keep, price: keep, done: keep}}",
    )
    rig.sync()
    consumer = Agent(rig, "consumer")
    advice = consumer.query_local(sql="SELECT 'é', bdy FROM notes")["refused"]
    assert "at 'bdy FROM notes'. notes has id, body, price, done." in advice
    assert "Tables: notes." in consumer.query_local(sql="TABLE note")["refused"]
    failed = consumer.query_local(sql="SELECT body::int FROM notes")["failed"]
    assert "22P02" in failed and "a cell" not in failed


@pytest.mark.parametrize(
    ("statement", "reach"),
    [
        ("ALTER ROLE {me} SUPERUSER", "the superuser"),
        ("ALTER ROLE {me} NOINHERIT; ALTER ROLE {other} SUPERUSER; GRANT {other} TO {me}", "the superuser"),
        ("GRANT pg_read_server_files TO {me}", "pg_read_server_files"),
        ("GRANT EXECUTE ON FUNCTION pg_read_file(text) TO {me}", "pg_read_file(text)"),
        ("CREATE EXTENSION dblink", "dblink"),
        ("CREATE FUNCTION peek() RETURNS int SECURITY DEFINER RETURN 1", "peek()"),
        (
            "CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w;"
            " CREATE FOREIGN TABLE far () SERVER s",
            "foreign table far",
        ),
    ],
)
def test_query_local_is_off_where_sql_could_leave_the_target(rig, statement, reach):
    consumer = Agent(rig.set_up(NOTES), "consumer")
    rows(rig.target, "CREATE EXTENSION citext; CREATE EXTENSION pgcrypto")
    assert consumer.query_local(sql="SELECT 1 AS n")["rows"] == [{"n": 1}]
    rows(rig.target, statement.format(me=rig.consumer, other=rig.producer))
    assert reach in consumer.query_local(sql="SELECT 1")["refused"]


def test_a_model_is_not_told_where_the_source_is(bank):
    missing = make_conninfo(bank.url(bank.producer, bank.source), dbname="elsewhere")
    producer = Agent(bank, "producer", {"source": missing})
    assert producer.query_masked(entity="cards") == {"failed": "cannot connect to the source"}
    assert (
        "elsewhere" in producer.trace[-1] and conninfo_to_dict(missing)["password"] not in producer.trace[-1]
    )
