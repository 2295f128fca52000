"""Schemas that break other tools. Each runs with replica mode, and as a plain owner without it."""

from pathlib import Path

import pytest

from gate.errors import GateError, JobError
from gate_bus.sync.consumer import load
from gate_bus.sync.producer import opening
from tests.rig import DEFINITIONS, rows

AWKWARD_SCHEMA, AWKWARD_DATA = (Path(__file__).parents[1] / "data/awkward.sql").read_text().split("\n\n", 1)
AWKWARD_DATA, _, VIEWS = AWKWARD_DATA.partition("CREATE VIEW")


def test_the_awkward_database(either):
    rig = either.set_up(f"{AWKWARD_SCHEMA}\nCREATE VIEW{VIEWS}", AWKWARD_DATA)
    rows(
        rig.source,
        f"ALTER ROLE {rig.producer} SET DateStyle = 'SQL, DMY'; ALTER ROLE {rig.producer} SET TimeZone = 'Asia/Kathmandu'",
    )
    rows(
        rig.source,
        f"ALTER ROLE {rig.consumer} SET DateStyle = 'SQL, MDY'; ALTER ROLE {rig.producer} SET extra_float_digits = -5",
    )
    counts = {
        "User": 500,
        "subscription": 100,
        "team": 1,
        "member": 2,
        "session": 500,
        "Billing.Invoice": 500,
        "edge": 3,
        "audit": 510,
    }
    assert rig.moved() == counts
    exact = (
        "SELECT e::text FROM edge e ORDER BY id",
        'SELECT tenant, no, issued, amount FROM "Billing"."Invoice" ORDER BY 2',
    )
    assert rig.same(*exact, "SELECT count(*) FROM audit", 'SELECT id, manager_id FROM "User" ORDER BY 1')
    assert rows(rig.target, "SELECT count(*) FROM user_report") == [(500,)]
    assert rows(rig.target, """SELECT nextval('"User_id_seq"'), nextval('"Billing".invoice_no')""") == [
        (501, 501)
    ]
    in_step = """SELECT count(*) FROM audit JOIN "User" ON row_image->>'email' = email::text AND row_image->>'last_name' = last_name"""
    assert rows(rig.target, in_step) == [(510,)]

    rows(
        rig.source,
        """UPDATE "User" SET email = 'new@corp.example' WHERE id = 20; DELETE FROM subscription WHERE user_email = 'dana3@corp.example';
        UPDATE "Billing"."Invoice" SET issued = '2030-01-01' WHERE no = 1; DELETE FROM edge WHERE id = 0""",
    )
    assert rig.moved() == {"User": 1, "audit": 1, "subscription": 98, "Billing.Invoice": 1}
    assert rig.same(*exact, DEFINITIONS) and rig.moved(repair=True) == {}
    wire = rig.wire().lower()
    for real in (
        "dana",
        "johnson",
        "o'neil",
        "núñez",
        "王",
        "corp.example",
        "192.0.2",
        "4111-1111",
        "900 12 8280",
        "900-01-8281",
    ):
        assert real not in wire
    assert rig.audit().findings == []


def test_names_stay_text(either):
    odd = '''"a.b"."x ""y"" %s {0} $1; --\n#"'''
    columns = """"select" int PRIMARY KEY, "no" text, "%(a)s {}" int, "null" text, "- é: [\u2028" text, email text"""
    rig = either.set_up(
        f"""CREATE SCHEMA "a.b"; CREATE TABLE {odd} ({columns});
        CREATE TABLE "order" ("%s" int REFERENCES {odd}, "hash%" serial PRIMARY KEY)""",
        f"""INSERT INTO {odd} VALUES (1, 'a', 1, 'b', 'c', 'a@b.org'), (2, NULL, 2, '', '\\.', NULL);
        INSERT INTO "order" VALUES (1)""",
    )
    assert sorted(rig.moved().values()) == [1, 2]
    rows(rig.source, f"""DELETE FROM {odd} WHERE "select" = 2; UPDATE {odd} SET "no" = 'z'""")
    assert list(rig.moved(repair=True).values()) == [1]
    assert rig.same(f'SELECT "select", "no" FROM {odd}') and rig.audit().clean


@pytest.mark.parametrize(
    "definition",
    [
        "email text PRIMARY KEY, n int",
        "email char(40), n int, PRIMARY KEY (n, email)",
        "email text NOT NULL UNIQUE, n int",
        "email text, n int, id uuid PRIMARY KEY DEFAULT gen_random_uuid()",
        "email text, n int, ssn serial PRIMARY KEY",
    ],
)
def test_any_key_carries_changes_without_a_reload(rig, definition, monkeypatch):
    monkeypatch.setattr(load, "BUCKET_BYTES", 500)
    data = "INSERT INTO users (email, n) SELECT n || '@corp.example', n FROM generate_series(1, 99) n"
    rig.set_up(f"CREATE TABLE users ({definition})", data).sync()
    rows(
        rig.source, "DELETE FROM users WHERE n IN (5, 50); INSERT INTO users (email, n) VALUES ('x@b.org', 0)"
    )
    assert rig.sync() == {"users": (1, 2, False)}
    assert rig.same("SELECT n FROM users ORDER BY n") and "corp.example" not in rig.wire()
    assert rig.audit().clean


def test_a_table_without_a_key_appends_or_else_reloads(rig):
    rig.set_up("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1), (1), (2)").sync()
    rows(rig.source, "INSERT INTO t VALUES (1)")
    assert rig.sync() == {"t": (1, 0, False)}
    rows(rig.source, "DELETE FROM t WHERE n = 2; INSERT INTO t VALUES (3)")
    assert rig.sync() == {"t": (4, 0, True)} and rig.same("SELECT n FROM t ORDER BY n")


def test_inheritance_children_cross_once(either):
    rig = either.set_up(
        "CREATE TABLE base (id int PRIMARY KEY); CREATE TABLE kid (x int, PRIMARY KEY (id)) INHERITS (base)",
        "INSERT INTO base VALUES (1), (2); INSERT INTO kid VALUES (1, 1), (3, 3)",
    )
    assert rig.moved() == {"base": 2, "kid": 2}
    rows(rig.source, "DELETE FROM ONLY base WHERE id = 1")
    assert rig.moved() == {} and rig.same("SELECT tableoid::regclass::text, id FROM base ORDER BY 1, 2")


def test_a_swapped_partition_is_noticed_and_a_new_one_reloads_nothing(either):
    rig = either.set_up(
        """CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE t (id int PRIMARY KEY, n int REFERENCES p) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE SCHEMA aside""",
        "INSERT INTO p VALUES (1), (2); INSERT INTO t VALUES (1, 1); CREATE TABLE aside.spare AS SELECT 1 AS id, 2 AS n",
        "tables: {p: {id: keep}, t: {id: keep, n: keep}, aside.spare: skip}",
    )
    rig.sync()
    for url in (rig.source, rig.url(rig.consumer, rig.target)):
        rows(url, "CREATE TABLE high PARTITION OF t DEFAULT")
    assert rig.moved() == {}
    rows(
        rig.source,
        "DROP TABLE low; ALTER TABLE aside.spare ALTER id SET NOT NULL; ALTER TABLE t ATTACH PARTITION aside.spare FOR VALUES FROM (0) TO (10)",
    )
    rig.policy.write_text("tables: {p: {id: keep}, t: {id: keep, n: keep}}")
    assert rig.moved() == {"t": 1} and rig.same("TABLE t")


def test_triggers_rules_and_cascades_stay_quiet_and_come_back(either, monkeypatch):
    monkeypatch.setattr(opening, "LARGE", 0)
    rig = either.set_up(
        """CREATE TABLE parent (id int PRIMARY KEY, n int, u int UNIQUE DEFERRABLE INITIALLY DEFERRED);
        CREATE INDEX ON parent (n) WHERE n > 0;
        CREATE TABLE child (id int PRIMARY KEY, parent int CONSTRAINT up REFERENCES parent ON DELETE CASCADE);
        COMMENT ON CONSTRAINT up ON child IS 'it''s kept';
        CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n = NEW.n + 1; RETURN NEW; END';
        CREATE TRIGGER usual BEFORE INSERT ON parent FOR EACH ROW EXECUTE FUNCTION bump();
        CREATE TRIGGER always BEFORE INSERT ON parent FOR EACH ROW EXECUTE FUNCTION bump();
        CREATE TRIGGER never BEFORE INSERT ON parent FOR EACH ROW EXECUTE FUNCTION bump();
        ALTER TABLE parent ENABLE ALWAYS TRIGGER always, DISABLE TRIGGER never;
        CREATE RULE stay AS ON DELETE TO child DO INSTEAD NOTHING;
        CREATE MATERIALIZED VIEW z AS SELECT sum(n) AS n FROM parent; CREATE VIEW y AS TABLE z;
        CREATE MATERIALIZED VIEW x AS TABLE y""",
        "INSERT INTO parent VALUES (1, 0, 1); INSERT INTO child VALUES (1, 1), (2, 1)",
    )
    rig.sync()
    rows(rig.source, "UPDATE parent SET n = 50; UPDATE child SET id = 3 WHERE id = 2")
    assert rig.sync() == {"parent": (1, 0, False), "child": (1, 1, False)}
    assert rig.same("TABLE parent", "SELECT * FROM child ORDER BY id", DEFINITIONS)
    assert rows(rig.target, "TABLE x") == [(50,)]


def test_foreign_keys_hold_at_commit(either):
    rig = either.set_up(
        "CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child (parent int REFERENCES parent)",
        "INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1)",
    )
    rig.sync()
    rows(rig.source, "DELETE FROM child; DELETE FROM parent")
    with pytest.raises(JobError, match="child_parent_fkey"):
        rig.sync(tables=["parent"])
    assert rows(rig.target, "TABLE parent") == [(1,)] and rig.same(DEFINITIONS)


def test_a_role_that_does_not_own_the_target_is_given_each_grant(rig):
    schema = """CREATE TABLE p (id serial PRIMARY KEY); CREATE TABLE c (p int REFERENCES p);
    CREATE MATERIALIZED VIEW m AS TABLE p"""
    rig.set_up(schema, "INSERT INTO p VALUES (5); INSERT INTO c VALUES (5)")
    rig.target = rig.new_target(schema, owner=rig.role())
    grants = []
    for _ in range(8):
        try:
            rig.sync()
            break
        except GateError as error:
            for line in str(error).splitlines():
                if rig.version < 15 and line.endswith("or as a superuser."):
                    grants.append(f"ALTER ROLE {rig.consumer} SUPERUSER")
                else:
                    grants.append(line[line.index("GRANT") :])
                rows(rig.target, grants[-1])
    last = "session_replication_role" if rig.version >= 15 else "SUPERUSER"
    assert any(last in grant for grant in grants) and rig.same("TABLE c")


def test_a_target_that_differs_is_reported_column_by_column(rig):
    rig.set_up(
        "CREATE TABLE t (a int, b int, c int, d int); CREATE TABLE u (a int)",
        target_schema="CREATE TABLE t (a bigint, c int NOT NULL, d int GENERATED ALWAYS AS (1) STORED, e int NOT NULL, f int)",
    )
    with pytest.raises(GateError) as refusal:
        rig.sync()
    assert sorted(line.split(". ")[0] for line in str(refusal.value).splitlines()) == [
        "target: t.a is bigint, but integer in the source",
        "target: t.b is missing",
        "target: t.c is NOT NULL, but not in the source",
        "target: t.d is generated at one end only",
        "target: t.e is not in the source, and is NOT NULL",
        "target: u does not exist",
    ]


def test_a_conflict_is_an_error_that_quotes_no_cell(rig):
    rig.set_up(
        "CREATE TABLE t (x text)",
        "INSERT INTO t VALUES ('zebra'), ('zebra')",
        target_schema="CREATE TABLE t (x text UNIQUE)",
    )
    with pytest.raises(
        JobError, match=r"unique violation \(SQLSTATE 23505, table t, constraint t_x_key\)\. Run"
    ):
        rig.sync()


def test_old_rows_pass_a_not_valid_check_and_wide_ids_are_told_apart(either):
    check = "ALTER TABLE t ADD CONSTRAINT positive CHECK (n > 0) NOT VALID"
    table = "CREATE TABLE t (id bigint PRIMARY KEY, n int)"
    data = f"INSERT INTO t SELECT (a::bigint << 32) + b, -1 FROM generate_series(0, 7) a, generate_series(0, 7) b; {check}"
    rig = either.set_up(table, data, target_schema=f"{table}; {check}")
    assert rig.moved() == {"t": 64} and rig.same(DEFINITIONS)
    rows(rig.source, "DELETE FROM t WHERE id = 1")
    assert rig.sync() == {"t": (0, 1, False)}
