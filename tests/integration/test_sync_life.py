"""Every feature at once: a copy that has lived through random events equals one that is made afresh."""

import random

import pytest

from gate.mask.key import Key
from gate_bus.draft.update import update
from tests.rig import rows, server_for_a_feed, until

STEPS = 12
SCHEMA = """
CREATE TYPE plan AS ENUM ('free', 'pro');
CREATE TABLE users (id serial PRIMARY KEY, email text UNIQUE, region int NOT NULL, plan plan,
    invited_by int REFERENCES users ON DELETE SET NULL);
CREATE TABLE orders (id serial PRIMARY KEY, user_id int NOT NULL REFERENCES users ON DELETE CASCADE, total int);
CREATE TABLE keys (email text PRIMARY KEY REFERENCES users (email) ON UPDATE CASCADE ON DELETE CASCADE, uses int);
CREATE TABLE events (user_id int REFERENCES users ON DELETE CASCADE, day int) PARTITION BY RANGE (day);
CREATE TABLE events_rest PARTITION OF events DEFAULT;
CREATE TABLE settings (id int PRIMARY KEY, value int);
CREATE MATERIALIZED VIEW totals AS SELECT user_id, count(*) FROM orders WHERE id < 1e9 GROUP BY 1"""
DATA = """
INSERT INTO users (email, region, plan) SELECT 'u' || n || '@corp.test', n % 3, 'free' FROM generate_series(1, 30) n;
INSERT INTO orders (user_id, total) SELECT 1 + n % 30, n FROM generate_series(1, 60) n;
INSERT INTO keys SELECT email, 0 FROM users WHERE id % 2 = 0;
INSERT INTO events SELECT id, id FROM users;
INSERT INTO settings VALUES (1, 1), (2, 2)"""
POLICY = """schema: true
subset: {users: {where: "region < 2"}}
tables:
  users: {id: keep, email: token, region: keep, plan: keep, invited_by: keep}
  orders: {id: keep, user_id: keep, total: keep}
  keys: {email: token, uses: keep}
  events: {user_id: keep, day: keep}
  settings: {id: keep, value: keep}
"""
# {n} is the step's number, and {k} a small random one.
WRITES = [
    "SELECT",
    "INSERT INTO users (email, region) VALUES ('new{n}@corp.test', {k} % 3)",
    "INSERT INTO orders (user_id) SELECT id FROM users WHERE id % 9 = {k}",
    "INSERT INTO events SELECT id, {k} FROM users WHERE id % 9 = {k}",
    "UPDATE users SET region = (region + 1) % 3 WHERE id % 9 = {k}",
    "UPDATE users SET invited_by = (SELECT max(id) FROM users WHERE region = 2) WHERE id % 9 = {k}",
    "UPDATE users SET email = 'moved{n}' || email WHERE id % 9 = {k}",
    "UPDATE settings SET value = {n}, id = id + 2",
    "DELETE FROM users WHERE id % 19 = {k}",
    "DELETE FROM events WHERE day % 9 = {k}",
    "TRUNCATE keys; INSERT INTO keys SELECT email, {n} FROM users WHERE id % 4 = {k} % 4",
]
MIGRATIONS = [
    "ALTER TABLE users ADD c{n} int NOT NULL DEFAULT {k}",
    "ALTER TABLE orders ADD c{n} int DEFAULT {k}; UPDATE orders SET c{n} = id",
    "ALTER TABLE orders ALTER total TYPE bigint USING total + {k}",
    "ALTER TABLE settings DROP value; ALTER TABLE settings ADD value int DEFAULT {n}",
    "CREATE INDEX ON orders (total)",
    "CREATE TABLE t{n} (id serial PRIMARY KEY, user_id int REFERENCES users ON DELETE CASCADE);"
    " INSERT INTO t{n} (user_id) SELECT id FROM users",
    "CREATE TABLE events_{n} PARTITION OF events FOR VALUES FROM ({n}00) TO ({n}99); INSERT INTO events"
    " SELECT id, {n}01 FROM users WHERE id < 9",
    "ALTER TYPE plan RENAME VALUE 'free' TO 'x'; ALTER TYPE plan RENAME VALUE 'pro' TO 'free';"
    " ALTER TYPE plan RENAME VALUE 'x' TO 'pro'",
]
IN_THE_TARGET = [
    "DELETE FROM orders WHERE id % 9 = {k} AND id < 1e9",
    "DELETE FROM settings",
    "TRUNCATE keys",
]
TESTER = """WITH new AS (INSERT INTO users (email, region) VALUES ('tester{n}@example.com', 7) RETURNING id)
INSERT INTO orders (user_id, total) SELECT id, -1 FROM new"""
TESTERS_ORDERS = "SELECT count(*) FROM users u JOIN orders ON user_id = u.id WHERE region = 7 AND total = -1"


@pytest.fixture(scope="module")
def postgres():
    yield from server_for_a_feed()


def productions_rows(url):
    """A tester's ids are far past production's."""
    names = rows(url, "SELECT relname FROM pg_class WHERE relnamespace = 2200 AND relkind IN ('r', 'm')")
    query = (
        "SELECT to_jsonb(t)::text FROM {} t WHERE coalesce((to_jsonb(t) ->> 'id')::int, 0) < 1e9 ORDER BY 1"
    )
    return {name: rows(url, query.format(name)) for (name,) in names}


@pytest.mark.parametrize(("seed", "feed", "keep_local"), [(3, True, True), (4, False, False)])
def test_a_copy_that_has_lived_equals_a_new_one(rig, postgres, seed, feed, keep_local):
    chance, testers, past = random.Random(seed), 0, []
    rig.set_up(SCHEMA, DATA, POLICY, target_schema="SELECT")
    rows(postgres.url(), f"ALTER ROLE {rig.producer} REPLICATION")
    with rig.serving(feed=feed):
        rig.consume(follow=True, keep_local=keep_local)
        for step in range(1, STEPS + 1):
            kind = chance.choice([WRITES, WRITES, WRITES, MIGRATIONS, IN_THE_TARGET, [TESTER], None])
            past.append(kind and chance.choice(kind).format(n=step, k=chance.randrange(9)))
            if kind is MIGRATIONS:
                rig.migrate(past[-1])
                assert not update(rig.source, str(rig.policy), "keyed", Key(rig.key)).problems
            elif kind:
                rows(rig.source if kind is WRITES else rig.target, past[-1])
                testers += kind == [TESTER]
            else:
                text = rig.policy.read_text()
                rig.policy.write_text(
                    text.replace("< 2", "> 0") if "< 2" in text else text.replace("> 0", "< 2")
                )
            rig.consume(follow=True, keep_local=keep_local)
            assert rows(rig.target, TESTERS_ORDERS) == [(testers * keep_local,)], past
            if step % 3 == 0:
                fresh = rig.new_target("SELECT")
                rig.consume(rig.url(rig.consumer, fresh))
                assert productions_rows(rig.target) == productions_rows(fresh), past
    until(
        lambda: not rows(postgres.url(), "SELECT FROM pg_replication_slots")
    )  # or the source cannot be dropped
    assert "corp.test" not in rig.wire()
