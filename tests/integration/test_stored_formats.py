"""What each release stored opens whole. The files in tests/formats are frozen."""

import json
from pathlib import Path

from gate.mask import mask
from gate_bus import upkeep
from gate_bus.mailbox import Mailbox
from gate_bus.messages import MaskedPage, Query, parse
from gate_bus.postgres.connection import connect
from gate_bus.sync.consumer.memory import Memory
from gate_bus.sync.consumer.status import read_status
from gate_bus.sync.producer.bookmark import Bookmark
from gate_bus.sync.producer.cursor import Cursor
from gate_bus.verify import verify_wire
from tests.rig import rows

FORMATS = Path(__file__).parents[1] / "formats"
SCHEMA = """CREATE TABLE people (
    id int PRIMARY KEY, first_name text, street text, dob date, email text, login text, ssn bigint, pin int,
    card text, note text, secret text, tier text, help_line text, profile jsonb);
CREATE TABLE logs (line text)"""
DATA = """INSERT INTO people
SELECT n, 'Wilhelmina', n || ' Zinnia Street', date '1980-02-03' + n, n || '@corp.example', 'w' || n,
       2243082 + n, 4700 + n, '4111111111111111', 'Call Wilhelmina', 'x', 'pro', 'desk 9',
       '{"kin": [{"who": "Omar"}]}'
FROM generate_series(1, 3) n"""
LATER_SCHEMA = """CREATE TABLE plans (id int PRIMARY KEY); CREATE TABLE applied (name text);
CREATE TABLE users (id int PRIMARY KEY, tenant int, plan_id int, is_staff bool, login text, first_name text,
    full_name text, phone text, cv text, born date, salary int, age int, password text, words tsvector);
CREATE TABLE notes (id int PRIMARY KEY, owner_type text, owner_id int, field text, body text, meta jsonb);
CREATE TABLE tags (id int PRIMARY KEY, note_id int); CREATE VIEW vips AS SELECT id FROM users"""
LATER_DATA = """INSERT INTO plans VALUES (1), (2); INSERT INTO applied VALUES ('001');
INSERT INTO users SELECT n, n / 3, 1, n = 2, 'acct:w' || n, 'Wilhelmina', 'Wilhelmina Z', '+442079460958',
    'cv.pdf', '1980-02-03', 52000, 40, 'x', 'wilhelmina' FROM generate_series(1, 3) n;
INSERT INTO notes VALUES (1, 'User', 1, 'last_name', 'Okafor', '{"age": 7}'), (2, 'User', 3, '', '', NULL);
INSERT INTO tags VALUES (1, NULL)"""

FAKES = {
    "first_name": "Fintan",
    "last_name": "Embercroft",
    "full_name": "Vesna Alderwick",
    "initials": "CD",
    "username": "vesna.fallowbrook",
    "email": "astrid.sorrelmere@fake.example",
    "phone": "212-555-0196",
    "street": "780 Yarrowhurst Avenue",
    "city": "Aldergarth",
    "state": "IL",
    "postcode": "87730",
    "country": "Germany",
    "company": "Teaselmere Works",
    "job_title": "Facilities Adviser",
    "date": "1951-10-08",
    "number": "24",
}


def frozen(name):
    return (FORMATS / name).read_text()


def test_a_bus_and_its_messages(database):
    bus = database(frozen("bus-v1.sql"))
    upkeep.initialise(bus, {})
    messages = [parse(body) for (body,) in rows(bus, "SELECT body::text FROM mq.messages")]
    requests = {"query", "open", "read", "sum", "list", "close", "note"}
    replies = {"opened", "rows", "keys", "done", "error"}
    assert {message.kind for message in messages} == requests | replies
    report = verify_wire(bus)
    assert report.clean and report.messages == len(messages)
    assert report.rows == sum(len(m.rows) for m in messages if isinstance(m, MaskedPage)) > 0
    with Mailbox(bus, "producer") as box:
        assert box.wait(0).message() == Query(entity="people", limit=1)


def test_a_bus_with_verdicts(database):
    bus = database(frozen("bus-v2.sql"))
    upkeep.initialise(bus, {})
    assert upkeep.prune(bus, leaks=True)["leaks"] == ["body.text (email)"]
    report = verify_wire(bus)
    assert report.clean and report.messages == 1 and report.pruned > 0
    assert [gone.places for gone in report.removed_leaks] == [
        ["uploads.path (full name)"],
        ["body.text (email)"],
    ]


def test_a_policy_gives_the_same_masked_values_and_a_state_needs_no_replace(rig):
    rig.key = "a mask key for the tests"  # the one that the stored target was masked with
    rig.set_up(SCHEMA, DATA, frozen("policy-v1.yaml"), target_schema=frozen("target-v1.sql"))
    [(cursor,)] = rows(rig.target, "SELECT cursor FROM gate.cursors")
    assert str(Cursor.parse(cursor)) == cursor
    cells = "SELECT to_jsonb(p) - 'note' FROM people p ORDER BY id"
    stored = rows(rig.target, cells)
    assert rig.moved() == {"people": 3}
    assert rows(rig.target, cells) == stored
    # scrub has a new revision: a person's name becomes their own masked name, not a placeholder.
    assert rows(rig.target, "SELECT DISTINCT note = 'Call ' || first_name FROM people") == [(True,)]


def test_a_policy_with_every_later_key_means_what_it_did(rig):
    rig.key = "5b1f0c7e9a3d48e6b2c4f8a07d916e3c"
    rig.set_up(LATER_SCHEMA, LATER_DATA, frozen("policy-v1-all-keys.yaml"), target_schema="")
    rig.migrate("ALTER TABLE users ADD later text DEFAULT 'unruled'")
    assert rig.moved() == {"users": 2, "notes": 1, "plans": 1, "tags": 1, "applied": 1}
    as_ruled = """login ~ '^acct:tok_', full_name = upper(first_name) || ' 1', cv ~ '^tok_.*pdf$',
        phone <> '+442079460958', abs(born - '1980-02-03') BETWEEN 1 AND 180, abs(age - 40) BETWEEN 1 AND 3,
        abs(salary - 52000) BETWEEN 1 AND 5200, password ~ '^[$]2', later IS NULL,
        words = setweight(to_tsvector('simple', first_name), 'A'), to_regclass('vips') IS NULL"""
    assert rows(rig.target, f"SELECT {as_ruled} FROM users WHERE id = 1") == [(True,) * 11]
    assert rows(rig.target, "SELECT login, password = 'x' FROM users WHERE id = 2") == [("acct:w2", False)]
    assert rows(rig.target, "SELECT body = 'Okafor', meta = '{\"age\": 7}' FROM notes") == [(False, False)]


def test_the_messages_of_a_round_in_protocol_2(database):
    bodies = frozen("round-v2.jsonl").splitlines()
    messages = list(map(parse, bodies))
    assert [json.loads(message.body()) for message in messages] == list(map(json.loads, bodies))
    assert {"remind", "gone", "fetch", "describe", "definitions"} < {message.kind for message in messages}
    bus = database()
    upkeep.initialise(bus, {})
    for body in bodies:
        rows(bus, "SELECT mq.request('producer', 'consumer', %s, NULL)", [body])
    report = verify_wire(bus)
    assert report.clean and report.messages == len(bodies)


def test_a_state_of_version_2_keeps_its_status_its_schema_and_its_local_rows(rig):
    more = "CREATE TABLE schema_migrations (version int PRIMARY KEY); CREATE INDEX ON orders (customer_id)"
    policy = """schema: true
tables:
  customers: {id: keep, full_name: {mask: fake, kind: full_name}, email: token}
  orders: {id: keep, customer_id: keep, total: keep, note: scrub}
  schema_migrations: {version: keep}"""
    rig.set_up((FORMATS.parent / "data/shop.sql").read_text(), more, policy, frozen("target-v2.sql"))
    status = read_status(rig.target)
    assert status.failed_at < status.as_of < status.succeeded_at and "orders.gift" in status.error
    with connect(rig.target, "target") as connection:
        memory = Memory(connection, None)
        memory.recall(dict(connection.execute("SELECT entity, cursor FROM gate.cursors")))
    assert str(Bookmark.parse(memory.last.bookmark)) == memory.last.bookmark

    stored = rows(rig.target, "SELECT * FROM customers ORDER BY id")
    rig.migrate("CREATE INDEX ON orders (total)")
    outcome = rig.sync(keep_local=True)
    assert (outcome.created, outcome.dropped) == (1, 0)
    assert rows(rig.target, "SELECT * FROM customers ORDER BY id") == stored and stored[-1][1] == "Test One"


def test_each_kind_of_fake_stays_what_targets_already_hold():
    assert {kind: mask(["Dana"], "fake", kind=kind, key="0123456789abcdef")[0] for kind in FAKES} == FAKES
