"""The schema crosses the bus, and the target follows the source's migrations."""

import json
from pathlib import Path

import pytest
from psycopg import errors

from gate.errors import GateError
from gate_bus.postgres import programs
from gate_bus.postgres.catalog import read_catalog
from gate_bus.postgres.connection import connect
from gate_bus.sync.producer.schema import cache
from tests.rig import rows, until

SHOP = """
CREATE TYPE state AS ENUM ('new', 'paid');
CREATE FUNCTION tax(numeric) RETURNS numeric LANGUAGE sql IMMUTABLE AS 'SELECT $1 * 0.2';
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.total = -1; RETURN NEW; END';
CREATE TABLE shops (id serial PRIMARY KEY, code text UNIQUE);
CREATE TABLE orders (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, shop int REFERENCES shops, state state,
                     total numeric(8, 2), vat numeric GENERATED ALWAYS AS (tax(total)) STORED);
CREATE TABLE events (id int, day int, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE INDEX by_day ON events (day);
CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10);
CREATE TABLE events_rest PARTITION OF events DEFAULT;
CREATE TABLE marks (event int, day int, FOREIGN KEY (event, day) REFERENCES events);
CREATE VIEW busy AS SELECT s.id, s.code, count(*) FROM shops s JOIN orders o ON o.shop = s.id GROUP BY s.id;
CREATE MATERIALIZED VIEW totals AS SELECT sum(total) FROM orders"""
DATA = """INSERT INTO shops (code) VALUES ('a'), ('b');
INSERT INTO orders (shop, state, total) VALUES (1, 'new', 10), (2, 'paid', 20);
INSERT INTO events VALUES (1, 1), (2, 15), (3, 25); INSERT INTO marks VALUES (1, 1);
CREATE TRIGGER touch BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION touch()"""
# Each migration, and the tables whose rows must cross for it.
MIGRATIONS = [
    ("ALTER TABLE shops ADD city text NOT NULL DEFAULT 'x'", {"shops"}),
    ("CREATE INDEX ON orders (total); ALTER TABLE orders ADD CONSTRAINT one UNIQUE (shop, total)", set()),
    ("ALTER TYPE state ADD VALUE 'void' BEFORE 'new'", set()),
    ("ALTER TYPE state RENAME VALUE 'new' TO 'open'", {"orders"}),
    ("CREATE OR REPLACE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'", set()),
    ("ALTER FUNCTION tax RENAME TO duty; ALTER TABLE orders ADD CHECK (total > 0)", set()),
    ("ALTER TABLE shops RENAME code TO slug; ALTER TABLE orders ALTER id SET INCREMENT 5", {"shops"}),
    ("ALTER TABLE shops RENAME TO stores; ALTER TABLE orders ALTER id TYPE bigint", {"stores", "orders"}),
    ("CREATE TABLE events_3 PARTITION OF events FOR VALUES FROM (30) TO (40) PARTITION BY LIST (id); CREATE TABLE events_3x PARTITION OF events_3 DEFAULT", set()),
    ("DELETE FROM events WHERE id = 2; CREATE TABLE events_2 PARTITION OF events FOR VALUES FROM (10) TO (20); INSERT INTO events VALUES (2, 15)", {"events"}),
    ("ALTER INDEX by_day RENAME TO by_date", set()),
    ("ALTER INDEX events_1_day_idx RENAME TO first_days; ALTER TABLE events_2 RENAME CONSTRAINT events_2_pkey TO second", set()),
    ("ALTER TABLE events DETACH PARTITION events_2", {"events_2"}),
    ("DROP TABLE events_2; DROP INDEX by_date; ALTER TABLE stores RENAME CONSTRAINT shops_pkey TO stores_pkey", set()),
    ("ALTER TABLE events ADD note text", {"events"}),
    ("CREATE SCHEMA crm; CREATE TABLE crm.leads (id serial, store int REFERENCES stores); INSERT INTO crm.leads (store) VALUES (1)", {"crm.leads"}),
    ("ALTER TABLE stores DROP city; DROP VIEW busy; CREATE VIEW busy AS SELECT 1 AS n; DROP TABLE marks", {"stores"}),
    ("CREATE DOMAIN short AS text CHECK (length(VALUE) < 9); ALTER TABLE stores ALTER slug TYPE short; DROP SCHEMA crm CASCADE", {"stores"}),
    ("ALTER DOMAIN short ADD CHECK (VALUE <> 'a') NOT VALID; ALTER TABLE orders ADD CHECK (total > 15) NOT VALID", set()),
    ("ALTER TABLE stores ALTER id DROP DEFAULT; ALTER SEQUENCE shops_id_seq OWNED BY NONE; DROP TRIGGER touch ON orders", set()),
    ("CREATE EXTENSION citext; CREATE EXTENSION pg_trgm; ALTER TABLE events ALTER note TYPE citext", {"events"}),
    ("CREATE SCHEMA parts; ALTER EXTENSION citext SET SCHEMA parts; DROP EXTENSION pg_trgm", {"events"}),
    ('CREATE COLLATION plain FROM "C"; ALTER TABLE stores ADD a text COLLATE plain, ADD b text COLLATE "POSIX"', {"stores"}),
    ("ALTER COLLATION plain RENAME TO bytes", set()),
]  # fmt: skip


def keep_everything(rig, settings=""):
    with connect(rig.source, "source") as source:
        tables = {
            name: {c.name: "keep" for c in table.stored} for name, table in read_catalog(source).items()
        }
    rig.policy.write_text(f"schema: true\n{settings}\ntables: {json.dumps(tables)}")
    return tables


def shop(rig, schema=SHOP, data=DATA, target_schema="SELECT"):
    rig.set_up(schema, data, "tables: {}", target_schema)
    keep_everything(rig)
    return rig


def test_an_empty_target_gets_the_schema_and_follows_every_migration(either):
    rig = shop(either)
    with rig.serving():
        rig.consume()
        for statements, crossing in MIGRATIONS:
            rig.migrate(statements)
            tables = keep_everything(rig)
            outcome = rig.consume()
            source, target = rig.schemas()
            assert target == source, statements
            assert {name for name, moved in outcome.items() if moved.rows} == crossing, statements
            assert rig.same(*(f"SELECT t::text FROM {name} t ORDER BY 1" for name in tables)), statements
            assert rows(rig.target, "TABLE totals") == [(30,)]


def test_the_awkward_database_reaches_an_empty_target(rig):
    rig.set_up((Path(__file__).parents[1] / "data/awkward.sql").read_text(), target_schema="SELECT")
    rig.sync()
    source, target = rig.schemas()
    assert target == source and rig.audit().clean


def test_an_idle_round_starts_no_pg_dump_and_an_untouched_table_stays_in_place(rig, monkeypatch):
    rig, dumps, dump = shop(rig), [], cache.dump
    monkeypatch.setattr(cache, "dump", lambda *arguments: dumps.append(1) or dump(*arguments))
    file = "SELECT pg_relation_filenode('events_1'), pg_relation_filenode('shops_pkey')"
    with rig.serving():
        rig.consume()
        before = rows(rig.target, file)
        assert (rig.consume().created, len(dumps)) == (0, 1)
        rig.migrate("CREATE INDEX ON shops (lower(code))")
        assert (rig.consume().created, len(dumps)) == (1, 2)
    assert rows(rig.target, file) == before


def test_a_new_column_of_people_reloads_only_the_notes_that_name_them(rig):
    rig.set_up(
        "CREATE TABLE users (id int PRIMARY KEY); CREATE TABLE plain (id int PRIMARY KEY, note text); CREATE TABLE naming (LIKE plain INCLUDING ALL)",
        "INSERT INTO users VALUES (1); INSERT INTO plain VALUES (1, 'gift wrap'); INSERT INTO naming VALUES (1, 'see qwilzor_vantrex.pdf')",
        policy
        := "schema: true\ntables: {plain: &notes {id: keep, note: scrub}, naming: *notes, users: {id: keep}}",
        "SELECT",
    )
    rig.sync()
    rig.migrate(
        "ALTER TABLE users ADD full_name text DEFAULT NULL; UPDATE users SET full_name = 'Qwilzor Vantrex'"
    )
    rig.policy.write_text(
        policy.replace("{id: keep}", "{id: keep, full_name: {mask: fake, kind: full_name}}")
    )
    assert rig.moved() == {"users": 1, "naming": 1}
    assert "qwilzor" not in str(rows(rig.target, "TABLE naming"))


def test_the_targets_own_grants_and_objects_survive(rig):
    rig, reader = shop(rig), rig.role()
    rig.sync()
    rows(
        rig.url(rig.consumer, rig.target),
        f"""GRANT SELECT ON shops, busy TO {reader} WITH GRANT OPTION; GRANT UPDATE (total) ON orders TO {reader};
        GRANT USAGE ON shops_id_seq TO {reader}; REVOKE EXECUTE ON FUNCTION tax FROM PUBLIC;
        ALTER DEFAULT PRIVILEGES GRANT DELETE ON TABLES TO PUBLIC;
        CREATE VIEW mine AS SELECT code FROM busy; CREATE INDEX my_index ON orders (state);
        CREATE TABLE my_notes (about int REFERENCES orders); INSERT INTO my_notes VALUES (1)""",
    )
    rig.migrate("ALTER TABLE shops RENAME TO stores; ALTER FUNCTION tax COST 5")
    keep_everything(rig)
    rig.sync()
    held = f"""SELECT has_table_privilege('{reader}', 'stores', 'SELECT WITH GRANT OPTION'), has_table_privilege('{reader}', 'busy', 'SELECT'),
    has_column_privilege('{reader}', 'orders', 'total', 'UPDATE'), has_sequence_privilege('{reader}', 'shops_id_seq', 'USAGE'),
    NOT has_function_privilege('{reader}', 'tax(numeric)', 'EXECUTE'), NOT has_table_privilege('{reader}', 'orders', 'DELETE'),
    to_regclass('my_index') IS NOT NULL, (SELECT count(*) = 2 FROM mine)"""
    assert rows(rig.target, held) == [(True,) * 8]
    with pytest.raises(errors.ForeignKeyViolation):
        rows(rig.target, "INSERT INTO my_notes VALUES (99)")
    rig.migrate("DROP VIEW busy")
    with pytest.raises(GateError, match="its own view mine does not fit"):
        rig.sync()
    assert len(rows(rig.target, "TABLE busy")) == 2


def test_an_existing_target_is_handed_over_only_when_asked(rig):
    stale = f"{SHOP}; ALTER TABLE shops ADD CONSTRAINT old CHECK (id > 0); CREATE INDEX ON shops (id, code)"
    rig = shop(rig, target_schema=stale)
    assert rig.sync().created == 0
    rig.migrate("ALTER TABLE orders ADD n int")
    keep_everything(rig)
    with pytest.raises(GateError, match=r"orders\.n is missing"):
        rig.sync()
    assert rig.moved(schema=True) == {"orders": 2}
    rig.migrate("DROP TABLE marks")
    keep_everything(rig)
    assert rig.moved() == {}
    source, target = rig.schemas()
    assert target == source
    rows(rig.target, "DROP TABLE orders CASCADE")
    assert rig.moved(schema=True, repair=True) == {"orders": 2} and rig.schemas() == [source, source]


def test_no_definition_crosses_unless_the_policy_allows_it(rig):
    rig.set_up(
        "CREATE TABLE t (id int DEFAULT 4242)", policy="tables: {t: {id: keep}}", target_schema="SELECT"
    )
    with pytest.raises(GateError, match=r"t does not exist.*'schema: true'"):
        rig.sync()
    with pytest.raises(GateError, match="--schema needs a policy"):
        rig.sync(schema=True)
    assert "4242" not in rig.wire()


def test_nothing_that_points_at_production_crosses(rig):
    rig = shop(
        rig,
        """CREATE TABLE t (id int); CREATE EXTENSION postgres_fdw; CREATE EXTENSION dblink;
        CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host 'db.invalid');
        CREATE USER MAPPING FOR PUBLIC SERVER far OPTIONS (user 'app', password 'hunter2');
        CREATE FOREIGN TABLE remote (id int) SERVER far; CREATE VIEW both_ends AS TABLE t UNION TABLE remote;
        CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM dblink_exec('password=hunter2', ''); END$$;
        CREATE TRIGGER tell AFTER DELETE ON t EXECUTE FUNCTION tell(); CREATE PUBLICATION everything FOR ALL TABLES""",
        "CREATE SUBSCRIPTION s CONNECTION 'host=db.invalid password=hunter2' PUBLICATION p WITH (connect = false, slot_name = NONE)",
    )
    warnings = []
    try:
        assert rig.sync(warn=warnings.append).created == 1
    finally:
        rows(rig.source, "DROP SUBSCRIPTION s")
    assert "hunter2" not in rig.wire() and "db.invalid" not in rig.wire()
    assert "view both_ends does not cross: it needs foreign table remote." in warnings


@pytest.mark.parametrize("literal", ["ann.lee@corp.test", "224-30-8280", "for Priya Raghunathan"])
def test_a_definition_with_personal_data_waits_for_a_decision(rig, literal):
    rig.set_up(
        f"CREATE TABLE t (full_name text); CREATE VIEW vip AS SELECT '{literal}'::text AS who",
        "INSERT INTO t VALUES ('Priya Raghunathan')",
        policy := "schema: true\ntables: {t: {full_name: {mask: fake, kind: full_name}}}\n",
        "SELECT",
    )
    with pytest.raises(GateError, match="view vip holds what looks like personal data"):
        rig.sync()
    rig.policy.write_text(f"{policy}definitions: {{vip: skip}}")
    rig.sync(warn=pytest.fail)
    assert literal not in rig.wire() and rig.audit().clean
    rig.policy.write_text(f"{policy}definitions: {{vip: keep}}")
    rig.sync()
    assert rows(rig.target, "TABLE vip") == [(literal,)]
    rig.policy.write_text(policy)
    assert not rig.audit().clean


def test_a_skipped_table_comes_empty_and_a_closed_one_stays_out(rig):
    rig.set_up(
        "CREATE TABLE t (id int); CREATE TABLE sessions (k text); CREATE TABLE vault (k text); CREATE VIEW peek AS TABLE vault",
        "INSERT INTO sessions VALUES ('x')",
        "schema: true\ntables: {t: {id: keep}, sessions: skip, vault: skip}",
        "SELECT",
    )
    rows(rig.source, f"REVOKE ALL ON vault FROM {rig.producer}")
    rig.sync()
    assert rows(rig.target, "SELECT to_regclass('vault'), to_regclass('peek'), count(*) FROM sessions") == [
        (None, None, 0)
    ]
    rows(rig.target, "INSERT INTO sessions VALUES ('mine')")
    rows(rig.source, "ALTER TABLE sessions RENAME k TO key; ALTER TABLE sessions ADD n int")
    rig.sync()
    assert rows(rig.target, "SELECT key, n FROM sessions") == [("mine", None)]


def test_what_is_missing_is_reported_with_its_remedy(rig, monkeypatch):
    rig = shop(rig, "CREATE EXTENSION pageinspect; CREATE TABLE t (id int)", "")
    with pytest.raises(GateError, match="As a superuser, run there: CREATE EXTENSION") as refusal:
        rig.sync()
    assert rows(rig.target, "SELECT to_regnamespace('gate'), to_regclass('t')") == [(None, None)]
    rows(rig.target, str(refusal.value).partition("there: ")[2])
    with (
        monkeypatch.context() as patch,
        pytest.raises(GateError, match=f"no pg_dump of version {rig.version} or later"),
    ):
        patch.setattr(programs, "FOLDERS", ())
        patch.setenv("PATH", "")
        rig.sync()
    rows(rig.target, "REVOKE CREATE ON SCHEMA public FROM PUBLIC; ALTER SCHEMA public OWNER TO CURRENT_USER")
    with pytest.raises(GateError, match="Run: GRANT ALL ON SCHEMA") as refusal:
        rig.sync()
    rows(rig.target, str(refusal.value).partition("Run: ")[2])
    assert rig.sync().created


def test_an_extension_that_the_target_has_elsewhere_is_reported_with_its_remedy(rig):
    rig = shop(
        rig,
        'CREATE SCHEMA "Add-ons"; CREATE EXTENSION citext SCHEMA "Add-ons"; CREATE TABLE t (c "Add-ons".citext)',
        "",
    )
    rows(rig.target, "CREATE EXTENSION citext")
    with pytest.raises(GateError, match="citext is in the schema public") as refusal:
        rig.sync()
    rows(rig.target, str(refusal.value).partition("there: ")[2])
    assert rig.sync().created


def test_with_hide_unknown_columns_cross_empty(rig):
    rig.set_up(
        "CREATE TABLE t (id int PRIMARY KEY, old text)",
        "INSERT INTO t VALUES (1, 'zebra'), (2, 'zebra')",
        "schema: true\nnew_columns: hide\ntables: {t: {id: keep, old: redact}}",
        "SELECT",
    )
    rig.sync()
    rig.migrate(
        """ALTER TABLE t RENAME old TO new; ALTER TABLE t ADD a text, ADD n int, ADD u text UNIQUE;
        UPDATE t SET a = 'zebra', n = 77, u = 'zebra' || id; ALTER TABLE t ALTER a SET NOT NULL, ALTER n SET NOT NULL, ALTER u SET NOT NULL;
        CREATE TABLE more AS SELECT new FROM t"""
    )
    warnings = []
    rig.sync(warn=warnings.append)
    assert rows(rig.target, "SELECT new, a, n, left(u, 4) FROM t") == [(None, "", 0, "tok_")] * 2
    assert rows(rig.target, "TABLE more") == [] and "zebra" not in rig.wire()
    assert "t.new has no rule, so it crosses empty. Run 'gate policy update'." in warnings
    assert rig.audit().clean


def test_follow_waits_for_the_policy_and_goes_on(rig):
    rig = shop(rig)
    with rig.serving():
        consumer = rig.start("sync", "--follow", "--interval", "0.1", environment=rig.consumer_environment)
        until(lambda: rows(rig.target, "SELECT to_regclass('shops')") != [(None,)])
        rig.migrate("ALTER TABLE shops ADD n int DEFAULT 7")
        until(lambda: "shops.n has no rule" in consumer.stderr.readline() or consumer.poll())
        keep_everything(rig)
        until(lambda: rig.same("TABLE shops") or consumer.poll())
        assert consumer.poll() is None


def test_a_migration_that_is_cut_short_leaves_the_old_copy(rig):
    rig = shop(rig)
    rig.sync()
    old, _ = rig.schemas()
    rig.migrate("ALTER TABLE shops ADD n int; ALTER TYPE state ADD VALUE 'void'; DROP TABLE marks")
    keep_everything(rig)
    kill = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '{rig.consumer}' AND datname = current_database()"
    for moment in ("progress", "before_commit"):
        with pytest.raises(GateError, match="connection was lost"):
            rig.sync(**{moment: lambda *_: until(lambda: not rows(rig.target, kill))})
        assert rig.schemas()[1] == old and len(rows(rig.target, "TABLE orders")) == 2
    rig.sync()
    source, target = rig.schemas()
    assert target == source
