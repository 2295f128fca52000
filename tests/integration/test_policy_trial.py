"""A draft loads whenever some mask fits, and the check refuses a policy that would not."""

import json

import pytest

from gate_bus.draft.draft import draft
from tests.rig import rows

EMPLOYEES = "CREATE TABLE t (id int PRIMARY KEY, birth_date date NOT NULL, hired date NOT NULL, CONSTRAINT born_first CHECK (birth_date < hired))"
ONE_OLD_AMONG_MANY = """INSERT INTO t SELECT n, date '1980-01-01' + n % 3000, '2010-01-01' FROM generate_series(1, 30000) n;
    INSERT INTO t SELECT -n, date '1930-01-01' + n, '1949-01-01' FROM generate_series(1, 2) n"""
FIFTY = "FROM generate_series(1, 50) n"

# The schema, its rows, rules that would not load, and what the refusal names.
CASES = {
    "a CHECK across columns, past the sample": (
        EMPLOYEES,
        ONE_OLD_AMONG_MANY,
        "{id: keep, birth_date: {mask: fake, kind: date}, hired: keep}",
        "t.birth_date fails CHECK born_first",
    ),
    "a CHECK on two masked columns": (
        "CREATE TABLE t (email text, phone text, CONSTRAINT reachable CHECK (email ~ '^[a-z0-9]+@' OR phone ~ '^9{3}'))",
        f"INSERT INTO t SELECT 'a' || n || '@corp.test', '415-555-' || 1000 + n {FIFTY}",
        "{email: token, phone: token}",
        "t.phone fails CHECK reachable",
    ),
    "a unique expression": (
        r"CREATE TABLE t (ssn text); CREATE UNIQUE INDEX digits ON t (regexp_replace(ssn, '\D', '', 'g'))",
        f"INSERT INTO t SELECT '224-30-' || 1000 + n {FIFTY}",
        "{ssn: token}",
        "t.ssn fails unique index digits",
    ),
    "a unique JSON field": (
        "CREATE TABLE t (data jsonb); CREATE UNIQUE INDEX one_ssn ON t ((data ->> 'ssn')); CREATE UNIQUE INDEX ON t ((data ->> 'email'))",
        f"INSERT INTO t SELECT jsonb_build_object('email', n || '@corp.test', 'ssn', 123450000 + n) {FIFTY}",
        "{data: {mask: json, paths: {ssn: {mask: constant, value: '1'}}}}",
        "t.data fails unique index one_ssn",
    ),
    "an index that casts": (
        "CREATE TABLE t (data jsonb); CREATE INDEX as_number ON t (((data ->> 'ssn')::bigint))",
        f"INSERT INTO t SELECT jsonb_build_object('ssn', (123450000 + n)::text) {FIFTY}",
        "{data: {mask: json, paths: {ssn: token}}}",
        "t.data fails index as_number",
    ),
    "a CHECK on free text": (
        "CREATE TABLE t (note text CONSTRAINT no_brackets CHECK (strpos(note, '[') = 0))",
        f"INSERT INTO t SELECT 'SSN 224-30-' || 1000 + n {FIFTY}",
        "{note: scrub}",
        "t.note fails CHECK no_brackets",
    ),
    "a unique generated column": (
        "CREATE TABLE t (last_name text, folded text GENERATED ALWAYS AS (lower(last_name)) STORED CONSTRAINT one_name UNIQUE)",
        "INSERT INTO t SELECT 'Name' || n FROM generate_series(1, 900) n",
        "{last_name: {mask: fake, kind: last_name}}",
        "t.last_name fails unique index one_name",
    ),
    "a generated column that is too short": (
        "CREATE TABLE t (last_name text, shown varchar(8) GENERATED ALWAYS AS ('Dr ' || last_name) STORED)",
        f"INSERT INTO t SELECT 'Li' {FIFTY}",
        "{last_name: token}",
        "t.last_name fails generated column shown",
    ),
    "a partial unique index": (
        "CREATE TABLE t (team int, gender text); CREATE UNIQUE INDEX one_each ON t (team) WHERE gender = 'f'",
        f"INSERT INTO t SELECT n / 2, (ARRAY['f', 'm'])[1 + n % 2] {FIFTY}",
        "{team: keep, gender: {mask: constant, value: f}}",
        "t.gender fails unique index one_each",
    ),
    "one partition's own CHECK": (
        """CREATE TABLE t (region int, ssn text) PARTITION BY LIST (region);
        CREATE TABLE us PARTITION OF t (CONSTRAINT dashed CHECK (ssn ~ '^[0-9-]+$')) FOR VALUES IN (1);
        CREATE TABLE rest PARTITION OF t DEFAULT""",
        f"INSERT INTO t SELECT n % 2, '224-30-' || 1000 + n {FIFTY}",
        "{region: keep, ssn: token}",
        "t.ssn fails CHECK dashed",
    ),
    "a domain inside an array": (
        "CREATE DOMAIN digits AS text CHECK (VALUE ~ '^[0-9]+$'); CREATE TABLE t (ssn digits[])",
        f"INSERT INTO t SELECT ARRAY[(224301000 + n)::text]::digits[] {FIFTY}",
        "{ssn: token}",
        "t.ssn is public.digits[], which refuses",
    ),
    "one value that fpe cannot take": (
        "CREATE TABLE t (last_name varchar(8))",
        "INSERT INTO t SELECT 'Lee' FROM generate_series(1, 30000); INSERT INTO t VALUES ('Núñez')",
        "{last_name: fpe}",
        "t.last_name cannot be masked",
    ),
    "a CHECK that reads a table which is kept": (
        """CREATE TABLE known (label text); CREATE FUNCTION is_known(text) RETURNS boolean LANGUAGE sql
            AS 'SELECT $1 IS NULL OR EXISTS (SELECT FROM public.known WHERE label = $1)';
        CREATE TABLE t (nationality text CONSTRAINT listed CHECK (is_known(nationality)))""",
        "INSERT INTO known VALUES ('xq'); INSERT INTO t VALUES ('xq')",
        "{nationality: token}, known: {label: keep}",
        "t.nationality fails CHECK listed",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_draft_loads_and_the_check_refuses_what_would_not(rig, gate, case):
    schema, data, rules, refusal = CASES[case]
    rig.set_up(schema, data)
    assert "no mask was found" not in rig.policy.read_text()
    assert gate("policy", "check", env=rig.producer_environment).returncode == 0
    [(count,)] = rows(rig.source, "SELECT count(*) FROM t")
    assert rig.moved()["t"] == count
    source, target = rig.both("SELECT t::text FROM t")
    assert sorted(source) != sorted(target)

    rig.policy.write_text(f"tables: {{t: {rules}}}")
    done = gate("policy", "check", env=rig.producer_environment)
    assert done.returncode == 2 and refusal in done.stderr


def test_a_check_that_reads_a_masked_table_is_not_judged_by_its_raw_rows(rig, gate):
    rig.set_up(
        """CREATE TABLE users (email text PRIMARY KEY);
        CREATE FUNCTION is_user(text) RETURNS boolean LANGUAGE sql IMMUTABLE
            AS 'SELECT EXISTS (SELECT FROM public.users WHERE email = $1)';
        CREATE TABLE invites (email text CONSTRAINT of_a_user CHECK (is_user(email)))""",
        "INSERT INTO users VALUES ('ann@corp.test'); INSERT INTO invites VALUES ('ann@corp.test')",
    )
    done = gate("policy", "check", "--json", env=rig.producer_environment)
    [untried] = json.loads(done.stdout)["untried"]
    assert done.returncode == 0 and "CHECK of_a_user of invites was not tried" in untried
    rig.sync()
    assert rows(rig.target, "SELECT is_user(email), email ~ '^tok_' FROM invites") == [(True, True)]


def test_a_domain_constraint_that_is_not_valid_does_not_bind(rig, gate):
    schema = "CREATE DOMAIN qty AS int; CREATE TABLE t (ssn text, q qty, CHECK (ssn <> '' OR q > 5))"
    late = "ALTER DOMAIN qty ADD CHECK (VALUE > 0) NOT VALID"
    rig.set_up(schema, f"INSERT INTO t VALUES ('224-30-8280', -1); {late}", target_schema=f"{schema}; {late}")
    assert "ssn: token" in rig.policy.read_text()
    assert gate("policy", "check", env=rig.producer_environment).returncode == 0
    assert rig.moved() == {"t": 1}


def test_where_nothing_fits_the_draft_says_so_and_keeps_no_value(rig, gate):
    rig.set_up(
        "CREATE TABLE t (email text NOT NULL UNIQUE CHECK (email LIKE '%@corp.test'))",
        "INSERT INTO t VALUES ('ann@corp.test'), ('bob@corp.test')",
    )
    [line] = [line for line in rig.policy.read_text().splitlines() if "REVIEW" in line]
    assert line.split()[:2] == ["email:", "token"] and "no mask was found" in line
    assert gate("policy", "check", env=rig.producer_environment).returncode == 2


def test_a_table_that_is_not_utf8_is_skipped_with_those_that_need_it(postgres, admin, gate, tmp_path):
    admin(
        "CREATE DATABASE gate_ascii TEMPLATE template0 ENCODING SQL_ASCII",
        undo="DROP DATABASE gate_ascii (FORCE)",
    )
    environment = {"GATE_SOURCE_URL": postgres.url("gate_ascii"), "GATE_POLICY": "policy.yaml"}
    rows(
        postgres.url("gate_ascii"),
        r"""CREATE TABLE bad (id int PRIMARY KEY, t text); CREATE TABLE needs (bad int NOT NULL REFERENCES bad);
        CREATE TABLE may (bad int REFERENCES bad, n int);
        INSERT INTO bad SELECT n, 'fine' FROM generate_series(1, 20000) n; INSERT INTO bad VALUES (0, E'caf\351')""",
    )
    done = gate("policy", "init", env=environment)
    assert done.returncode == 0 and "skipped: bad holds text that is not valid UTF-8" in done.stderr
    assert "needs: skip" in done.stdout and "bad: null" in done.stdout
    (tmp_path / "policy.yaml").write_text(done.stdout)
    assert gate("policy", "check", env=environment).returncode == 0

    (tmp_path / "policy.yaml").write_text("tables: {bad: {id: keep, t: keep}, needs: skip, may: skip}")
    assert "bad holds text that is not valid UTF-8" in gate("policy", "check", env=environment).stderr


def test_more_partitions_than_the_server_has_locks_for(database):
    url = database(
        """CREATE TABLE t (day int, a int, b int, status text, ssn text CHECK (ssn !~ '[a-z]'), PRIMARY KEY (day, a))
            PARTITION BY LIST (day); CREATE INDEX ON t (a); CREATE INDEX ON t (b)"""
    )
    for start in range(0, 2200, 100):
        partitions = (
            f"CREATE TABLE t{day} PARTITION OF t FOR VALUES IN ({day}); INSERT INTO t{day} VALUES ({day}, 1, 1, 'new')"
            for day in range(start, start + 100)
        )
        rows(url, ";".join(partitions))
    rows(url, "UPDATE t1234 SET ssn = '224-30-8280'")
    drafted = draft(url, "keyed").tables["t"]
    assert (drafted["status"].rule.mask, drafted["ssn"].rule.mask) == ("keep", "fpe")
