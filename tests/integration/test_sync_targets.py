"""Valid databases load, and all that depends on their rows follows."""

import pytest

from gate.errors import GateError, JobError
from gate_bus.postgres import catalog
from tests.rig import DEFINITIONS, rows

KEEP_T = "tables: {t: {id: keep, n: keep}}"
T = "CREATE TABLE t (id int PRIMARY KEY, n int)"


@pytest.mark.parametrize("mode", ["", "ALWAYS"])
def test_a_partitions_cloned_trigger_stays_quiet_and_comes_back(either, mode):
    schema = """CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (9) PARTITION BY HASH (id);
    CREATE TABLE leaf PARTITION OF low FOR VALUES WITH (MODULUS 1, REMAINDER 0);
    CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n = NEW.n + 1; RETURN NEW; END';
    CREATE TRIGGER bump BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION bump()"""
    rig = either.set_up(schema, "INSERT INTO t VALUES (1, 0)", KEEP_T)
    if mode:
        if not rows(rig.url(rig.consumer, rig.target), "SELECT current_setting('is_superuser')::bool")[0][0]:
            rig.needs(15)  # before that, only a superuser can give a clone its mode
        for url in (rig.source, rig.target):
            rows(url, f"ALTER TABLE t ENABLE {mode} TRIGGER bump")
    rig.sync()
    assert rig.same("TABLE t", "SELECT tgrelid::regclass::text, tgenabled FROM pg_trigger ORDER BY 1")
    assert rows(rig.target, "INSERT INTO t VALUES (2, 0) RETURNING n") == [(1,)]


def test_views_follow_through_functions_and_without_tables(either):
    rig = either.set_up(
        f"""{T};
        CREATE FUNCTION ns() RETURNS SETOF int LANGUAGE sql STABLE AS 'SELECT n FROM public.t';
        CREATE MATERIALIZED VIEW z AS SELECT * FROM ns() AS n;
        CREATE FUNCTION hidden() RETURNS SETOF int LANGUAGE plpgsql AS
            $$BEGIN RETURN QUERY EXECUTE 'SELECT n FROM public.' || chr(116); END$$;
        CREATE MATERIALIZED VIEW dynamic AS SELECT * FROM hidden() AS n;
        CREATE FUNCTION zs() RETURNS SETOF int LANGUAGE sql STABLE AS 'SELECT n FROM public.z';
        CREATE MATERIALIZED VIEW a AS SELECT * FROM zs() AS n WITH NO DATA;
        CREATE MATERIALIZED VIEW days AS SELECT generate_series(1, 3) AS n WITH NO DATA;
        CREATE MATERIALIZED VIEW daily AS SELECT n, count(id) FROM days LEFT JOIN t USING (n) GROUP BY 1 WITH NO DATA""",
        "INSERT INTO t VALUES (1, 1), (2, 2)",
        KEEP_T,
    )
    rig.sync()
    rows(rig.source, "DELETE FROM t WHERE id = 1")
    rig.sync()
    assert [rows(rig.target, f"TABLE {view}") for view in ("z", "dynamic", "a")] == [[(2,)]] * 3
    assert rows(rig.target, "SELECT * FROM daily ORDER BY n") == [(1, 0), (2, 1), (3, 0)]


def test_a_view_that_cannot_be_refreshed_is_named(rig):
    rig.set_up(
        T, "INSERT INTO t VALUES (1, 0)", KEEP_T, f"{T}; CREATE MATERIALIZED VIEW m AS SELECT 1 / n FROM t"
    )
    with pytest.raises(JobError, match="materialized view m: division by zero"):
        rig.sync()


SEQUENCES = """CREATE SEQUENCE by_function; CREATE SEQUENCE owned; CREATE SEQUENCE by_domain;
CREATE SEQUENCE down INCREMENT -1; CREATE SEQUENCE in_text; CREATE SEQUENCE loose; CREATE SEQUENCE restarted;
CREATE FUNCTION next_id() RETURNS bigint LANGUAGE sql AS $$SELECT nextval('public.by_function')$$;
CREATE DOMAIN own_id AS bigint DEFAULT nextval('by_domain');
CREATE TABLE t (a bigint DEFAULT next_id(), b bigint, c own_id, d int GENERATED ALWAYS AS IDENTITY,
                e int DEFAULT nextval('down'), f text DEFAULT 'N-' || nextval('in_text'));
ALTER SEQUENCE owned OWNED BY t.b"""
USE_SEQUENCES = """INSERT INTO t (b) SELECT nextval('owned') FROM generate_series(1, 5);
SELECT setval('loose', 123456789); ALTER SEQUENCE restarted RESTART 900"""
KEEP_ALL = "tables: {t: {a: keep, b: keep, c: keep, d: keep, e: keep, f: keep}}"
NEXT = "SELECT sequencename::text, nextval(sequencename::text) FROM pg_sequences ORDER BY 1"


def test_every_sequence_ends_where_the_sources_stands_and_none_goes_back(rig):
    rig.set_up(SEQUENCES, f"{USE_SEQUENCES}; DELETE FROM t WHERE d > 2", KEEP_ALL)
    rows(rig.source, f"GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO {rig.producer}")
    rig.sync(warn=pytest.fail)
    assert rig.same(NEXT)
    rows(rig.target, "SELECT setval('owned', 50)")
    rows(rig.source, "SELECT nextval('loose'), nextval('owned')")
    assert rig.moved() == {}
    assert rows(rig.target, "SELECT nextval('loose'), nextval('owned')") == [(123456792, 51)]
    assert "123456789" not in rig.wire()


def test_a_sequence_that_cannot_be_read_goes_past_its_ids_or_is_warned_of(rig):
    rig.set_up(SEQUENCES, USE_SEQUENCES, KEEP_ALL)
    warnings = []
    rig.sync(warn=warnings.append)
    moved = {name: value for name, value in rows(rig.target, NEXT) if value != 1}
    assert moved == {"by_function": 6, "owned": 6, "by_domain": 6, "t_d_seq": 6, "down": -6}
    assert sorted(text.split()[5] for text in warnings) == ["in_text,", "loose,", "restarted,"]


def test_a_temporal_foreign_key_must_be_covered(either):
    either.needs(18)
    rig = either.set_up(
        """CREATE TABLE p (id int4range, valid daterange, PRIMARY KEY (id, valid WITHOUT OVERLAPS));
        CREATE TABLE c (id int4range, valid daterange, FOREIGN KEY (id, PERIOD valid) REFERENCES p (id, PERIOD valid))""",
        """INSERT INTO p VALUES ('[1,2)', '[2020-01-01,2021-01-01)'), ('[1,2)', '[2021-01-01,2022-01-01)');
        INSERT INTO c VALUES ('[1,2)', '[2020-06-01,2021-06-01)')""",
        "tables: {p: {id: keep, valid: keep}, c: {id: keep, valid: keep}}",
    )
    rig.sync()
    rows(rig.source, "DELETE FROM c; DELETE FROM p WHERE lower(valid) = '2021-01-01'")
    with pytest.raises(JobError, match="c_id_valid_fkey"):
        rig.sync(tables=["p"])


def test_a_foreign_key_is_checked_under_its_parents_collation(either):
    either.needs_icu()
    child = "COLLATE ci" if either.version >= 18 else 'COLLATE "C"'
    rig = either.set_up(
        f"""CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        CREATE TABLE p (k text COLLATE ci PRIMARY KEY); CREATE TABLE c (k text {child} REFERENCES p)""",
        "INSERT INTO p VALUES ('a'); INSERT INTO c VALUES ('A')",
        "tables: {p: {k: keep}, c: {k: keep}}",
    )
    assert rig.moved() == {"p": 1, "c": 1}


def test_a_target_that_publishes_all_tables(either):
    rig = either.set_up("CREATE TABLE t (id int, n int)", "INSERT INTO t VALUES (1, 1), (2, 2)", KEEP_T)
    rows(rig.target, "CREATE PUBLICATION everything FOR ALL TABLES")
    rig.sync()
    rows(rig.source, "DELETE FROM t WHERE id = 1")
    rig.sync()
    assert rig.same("TABLE t", "SELECT relreplident FROM pg_class WHERE relname = 't'")


@pytest.mark.parametrize(("type_", "value"), [("amount", "-1"), ("amount[]", "{-1}"), ("wrapped", "(-1)")])
def test_old_values_pass_a_domains_not_valid_check(either, type_, value):
    types = "CREATE DOMAIN amount AS int; CREATE TYPE wrapped AS (a amount)"
    table = f"{types}; CREATE TABLE t (id int PRIMARY KEY, n {type_}, name text)"
    check = "ALTER DOMAIN amount ADD CONSTRAINT positive CHECK (VALUE > 0) NOT VALID"
    data = f"INSERT INTO t VALUES (1, '{value}', 'x'); {check}"
    rig = either.set_up(table, data, "tables: {t: {id: keep, n: keep, name: redact}}", f"{table}; {check}")
    rig.sync()
    rows(rig.source, "UPDATE t SET id = 2")
    assert rig.sync(repair=True) == {"t": (1, 1, False)}
    assert rig.same("SELECT id, n::text FROM t", DEFINITIONS)


def test_old_nulls_pass_a_not_null_that_is_not_valid(either):
    either.needs(18)
    table, rule = (
        "CREATE TABLE t (id int UNIQUE, n int)",
        "ALTER TABLE t ADD CONSTRAINT nn NOT NULL id NOT VALID",
    )
    rig = either.set_up(
        table, f"INSERT INTO t VALUES (NULL, 1), (NULL, 2); {rule}", KEEP_T, f"{table}; {rule}"
    )
    assert rig.moved() == {"t": 2} and rig.same(DEFINITIONS)


def test_an_inherited_not_valid_check(rig):
    tables = f"{T}; CREATE TABLE heir () INHERITS (t)"
    check = "ALTER TABLE t ADD CHECK (n > 0) NOT VALID"
    policy = "tables: {t: skip, heir: {id: keep, n: keep}}"
    rig.set_up(tables, f"INSERT INTO heir VALUES (1, -1); {check}", policy, f"{tables}; {check}")
    assert rig.moved() == {"heir": 1} and rig.same(DEFINITIONS)


@pytest.mark.parametrize("column", ["n int CHECK (listed(n))", "n code"])
def test_a_check_that_reads_another_table(either, column):
    rig = either.set_up(
        f"""CREATE TABLE z (n int);
        CREATE FUNCTION listed(int) RETURNS bool LANGUAGE sql IMMUTABLE AS 'SELECT EXISTS (SELECT FROM public.z WHERE n = $1)';
        CREATE DOMAIN code AS int CHECK (listed(VALUE)); CREATE TABLE t (id int PRIMARY KEY, {column})""",
        "INSERT INTO z VALUES (1), (2); INSERT INTO t VALUES (1, 1)",
        "tables: {t: {id: keep, n: keep}, z: {n: keep}}",
    )
    rig.sync(warn=pytest.fail)
    assert rig.same("TABLE t", DEFINITIONS)
    rows(rig.source, "INSERT INTO t VALUES (2, 2); DELETE FROM z WHERE n = 2")
    warnings = []
    rig.sync(warn=warnings.append)
    assert rig.same("TABLE t") and len(warnings) == 1 and "It is now NOT VALID" in warnings[0]


def test_two_encodings_agree_on_their_checksums(rig, admin, postgres):
    schema = "CREATE TABLE t (id text PRIMARY KEY, n text)"
    rig.set_up(schema, policy="tables: {t: {id: keep, n: redact}}")
    name = f"{rig.producer}_latin"
    admin(
        f"CREATE DATABASE {name} TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'",
        f"DROP DATABASE {name} (FORCE)",
    )
    latin = postgres.url(name)
    rows(latin, f"{schema}; INSERT INTO t VALUES ('Zürich', 'é'), ('Åre', 'x'), ('Bonn', 'y')")
    with rig.serving(latin):
        rig.consume()
        rows(latin, "DELETE FROM t WHERE id = 'Åre'")
        assert rig.consume(repair=True) == {"t": (0, 1, False)}


def test_a_missing_partition_is_named(rig):
    table = "CREATE TABLE t (id int, n int) PARTITION BY LIST (n)"
    data = "CREATE TABLE t_new PARTITION OF t FOR VALUES IN (1); INSERT INTO t VALUES (1, 1)"
    with pytest.raises(JobError, match=r"t has no partition for a row. Create the source's t_new there"):
        rig.set_up(table, data, KEEP_T).sync()


def test_more_partitions_than_one_statement_can_lock(own_rig, server):
    """A tenth of the usual lock table, and partitions to match."""
    rows(server.url(), "ALTER SYSTEM SET max_locks_per_transaction = 16")
    server.stop()
    server.start()
    rig = own_rig.set_up(
        "CREATE TABLE t (id int, day int, n int, PRIMARY KEY (id, day)) PARTITION BY LIST (day);"
        + "CREATE INDEX ON t (n);" * 12,
        policy="tables: {t: {id: keep, day: keep, n: keep}}",
    )
    days = 2 * catalog.MANY_PARTITIONS
    for url in (rig.source, rig.url(rig.consumer, rig.target)):
        for first in range(0, days, 40):
            part = "CREATE TABLE t{0} PARTITION OF t FOR VALUES IN ({0}); GRANT SELECT ON t{0} TO PUBLIC;"
            rows(url, "".join(map(part.format, range(first, first + 40))))
    for first in range(0, days, 40):
        rows(rig.source, f"INSERT INTO t SELECT 1, generate_series({first}, {first + 39}), 0")
    with pytest.raises(Exception, match="out of shared memory"):
        rows(rig.source, "SELECT * FROM t WHERE n = 1")
    assert rig.moved() == {"t": days}
    rows(rig.source, "UPDATE t3 SET n = 1; DELETE FROM t4")
    assert rig.sync() == {"t": (1, 1, False)}
    rows(rig.source, "REVOKE SELECT ON t1 FROM PUBLIC")
    with pytest.raises(GateError, match=r"source: t: out of shared memory.*max_locks_per_transaction"):
        rig.sync()
