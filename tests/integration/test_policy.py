import json

import pytest

from gate.mask.policy import Policy
from tests.rig import rows


def rules(rig):
    tables = Policy.load(str(rig.policy)).synced
    return {f"{table}.{name}": rule for table, columns in tables.items() for name, rule in columns.items()}


def test_check_lists_every_problem_with_its_line(rig, gate):
    rig.set_up(
        """CREATE DOMAIN ssn AS text CHECK (VALUE ~ '^[0-9-]+$');
        CREATE TABLE "User" (id int PRIMARY KEY, email text UNIQUE, name varchar(3), dob date NOT NULL, age int,
                             added text, code char(9) UNIQUE, words tsvector, twice int GENERATED ALWAYS AS (id * 2) STORED);
        CREATE TABLE orders (email text REFERENCES "User" (email));
        CREATE TABLE tax (ssn ssn, phone text CHECK (phone ~ '^[0-9]+$'), since date, city text);
        CREATE TABLE forgotten (id int)""",
        "INSERT INTO tax VALUES ('224-30-8280', '4155550132', now(), 'Austin')",
        """tables:
          User:
            id: keep
            email: partial_email
            name: partial_name
            dob: null
            age: partial_name
            emial: token
            code: token
            words: keep
            twice: redact
          orders: {email: tokn}
          user: skip
          tax: {ssn: partial_ssn, phone: last_four, since: {mask: constant, value: soon}, city: redact}""",
    )
    environment = rig.producer_environment | {"GATE_MASK_KEY": ""}
    done = gate("policy", "check", env=environment)
    assert done.returncode == 2
    for expected in [
        ":4: User.email is UNIQUE, but mask 'partial_email' gives equal results for different rows. Use 'token'.",
        ":5: User.name holds 3 characters",
        ":6: User.dob is NOT NULL",
        ":7: User.age is integer, which mask 'partial_name' does not fit",
        ":8: User.emial is not in the source. Did you mean 'email'?",
        ":9: User.code is UNIQUE, but tokens of under 11 characters would collide. Use 'fpe'.",
        ":9: User.code needs the mask key",
        ":10: User.words is a tsvector",
        ":11: User.twice is generated",
        ":2: User.added has no rule",
        ":12: orders.email has an unknown mask 'tokn'. Did you mean 'token'?",
        ":12: orders.email refers to User.email, but their masks differ",
        ":13: the source has no table user. Did you mean 'User'?",
        ":14: tax.ssn is public.ssn, which refuses what mask 'partial_ssn' gives",
        ":14: tax.phone fails CHECK tax_phone_check",
        ":14: tax.since is date, which refuses",
        "table forgotten has no rules",
    ]:
        assert expected in done.stderr
    assert "8280" not in done.stderr and "tax.city" not in done.stderr
    problems = json.loads(gate("policy", "check", "--json", env=environment).stdout)["problems"]
    assert len(problems) == done.stderr.count("\n") == 17
    producer = gate("producer", env=environment)
    assert (producer.returncode, producer.stderr, rig.wire()) == (2, done.stderr, "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", ":1: not a policy"),
        ("tables:\n  t:\n", ":2: t: a table needs"),
        ("version: 2\ntables: {}", ":1: this gate reads policies of version 1"),
        ("page_row: 5\ntables: {}", ":1: unknown key 'page_row'. Did you mean 'page_rows'?"),
        ("tables:\n  t:\n    a: {mask: fake, knd: city}", ":3: unknown key 'knd'. Did you mean 'kind'?"),
        ("tables:\n  t:\n    a: token\n    a: keep", ":4: 'a' is already set on line 3"),
        ("tables:\n\tt: skip", ":2: not valid YAML"),
        (
            "version:\xa01\ntables: {}",
            ":2: not valid YAML: mapping values are not allowed in this context. Line 1 has a no-break",
        ),
    ],
)
def test_a_broken_file_names_its_line_and_cause(gate, tmp_path, text, cause):
    (tmp_path / "p.yaml").write_text(text)
    done = gate("policy", "check", "--source", "host=/nowhere", "--policy", "p.yaml")
    assert done.returncode == 2 and f"p.yaml{cause}" in done.stderr


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = "tables:\n  t:\n    no: keep\n    007: Token \n\n    é: NULL\n  u: SKIP\n"
    (tmp_path / "p").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    tables = Policy.load(str(tmp_path / "p")).tables
    assert {name: rule.mask for name, rule in tables["t"].items()} == {
        "no": "keep",
        "007": "token",
        "é": "null",
    }
    assert tables["u"] is None


def test_the_draft_places_columns_and_quotes_no_sample(rig):
    rig.set_up(
        """CREATE TYPE mood AS ENUM ('f', 'm'); CREATE TYPE pair AS (a text, b text);
        CREATE TABLE customers (id int PRIMARY KEY, name text, street text, c1 text, c2 bigint, phone varchar(12) UNIQUE,
                                gender mood NOT NULL, salary numeric(8, 2), latitude float8 NOT NULL, extra pair NOT NULL);
        CREATE TABLE products (id int PRIMARY KEY, name text, price numeric);
        CREATE TABLE parcels (x text, label text, phone text, payload text);
        CREATE TABLE audit_log (field text, old_value text)""",
        """INSERT INTO customers SELECT n, 'Wilhelmina Oak' || chr(96 + n), n || ' Zinnia Street', n || '@corp.example',
               4111111111111111, '415-555-' || (2000 + n), 'm', 91000 + n, 51.5, ROW('Wilhelmina', 'x')::pair
           FROM generate_series(1, 9) n;
        INSERT INTO products VALUES (1, 'Lamp', 3);
        INSERT INTO parcels SELECT street, 'For ' || name || ', by air', phone, '{"a": 1}' FROM customers""",
    )
    drafted, text = rules(rig), rig.policy.read_text()
    assert {name: rule.kind or rule.mask for name, rule in drafted.items() if rule.mask != "keep"} == {
        "customers.name": "full_name",
        "customers.street": "street",
        "customers.c1": "token",
        "customers.c2": "fpe",
        "customers.phone": "phone",
        "customers.gender": "constant",
        "customers.salary": "fpe",
        "customers.latitude": "constant",
        "customers.extra": "constant",
        "products.name": "scrub",
        "parcels.x": "street",
        "parcels.label": "scrub",
        "parcels.phone": "phone",
        "parcels.payload": "json",
        "audit_log.field": "scrub",
        "audit_log.old_value": "scrub",
    }
    assert "page_rows: 10000" in text and "old_value: {mask: scrub, label: field}" in text
    assert not any(sample in text for sample in ("Wilhelmina", "Zinnia", "corp.example", "4111", "Lamp"))
    rig.sync()
    joined = "SELECT count(*) FROM customers c JOIN parcels p ON (c.street, c.phone) = (p.x, p.phone)"
    assert rig.both(joined) == ([(9,)], [(9,)])
    assert "Wilhelmina" not in rig.wire() and rig.audit().clean


def test_the_partial_draft_of_the_bank_needs_no_key(bank, gate):
    environment = bank.producer_environment | {"GATE_MASK_KEY": ""}
    bank.policy.write_text(gate("policy", "init", "--style", "partial", env=environment).stdout)
    drafted = rules(bank)
    wanted = {
        "customers.ssn": "partial_ssn",
        "customers.dob": "year",
        "addresses.city": "keep",
        "accounts.account_type": "keep",
    }
    assert {name: drafted[name].mask for name in wanted} == wanted
    assert gate("policy", "check", env=environment).returncode == 0


def test_a_table_that_cannot_be_read_whole_is_named_with_its_grant(rig, gate):
    rig.set_up("CREATE TABLE a (id int); CREATE TABLE b (id int)")
    rows(rig.source, f"REVOKE SELECT ON a FROM {rig.producer}; ALTER TABLE b ENABLE ROW LEVEL SECURITY")
    errors = gate("policy", "check", env=rig.producer_environment).stderr
    assert f"GRANT SELECT ON public.a TO {rig.producer};" in errors
    assert (
        f"b has row-level security, which would hide rows. Run: ALTER ROLE {rig.producer} BYPASSRLS;"
        in errors
    )
    drafted = gate("policy", "init", env=rig.producer_environment)
    assert "skipped: a is closed to role" in drafted.stderr
    assert "a: skip" in drafted.stdout and "b: skip" not in drafted.stdout


def test_the_key_file_may_be_saved_on_windows(rig, gate, tmp_path):
    rig.set_up(
        "CREATE TABLE users (id int PRIMARY KEY, email text)", "INSERT INTO users VALUES (1, 'a@b.org')"
    )
    rig.sync()
    (tmp_path / "key").write_bytes(f"{rig.key}\r\n".encode("utf-8-sig"))
    from_file = {"GATE_MASK_KEY": "", "GATE_MASK_KEY_FILE": str(tmp_path / "key")}
    rig.start("producer", environment=rig.producer_environment | from_file)
    assert rig.consume()["users"] == (0, 0, False)


@pytest.mark.parametrize(
    ("columns", "values"),
    [
        ("gender char(1) NOT NULL CHECK (upper(gender) IN ('M', 'F'))", "'F'"),
        ("gender letter NOT NULL", "'F'"),
        ("birth_date date NOT NULL CHECK (birth_date > '2005-01-01')", "date '2008-02-01' + n"),
        ("birth_date date NOT NULL, hired date CHECK (hired > birth_date + 5000)", "date '1950-02-01' + n, date '1970-01-01'"),
        ("first_name text, dob date NOT NULL, UNIQUE (first_name, dob)", "'Ann', date '1980-01-01' + n"),
        ("dob date, UNIQUE NULLS NOT DISTINCT (dob)", "date '1980-01-01' + n"),
        ("payload jsonb NOT NULL UNIQUE", "jsonb_build_object('email', n || '@corp.example')"),
        ("phone text CHECK (phone ~ '^[+][0-9]{8,15}$')", "CASE WHEN n > 1050 THEN '+1415555' || n END"),
        ("ssn text, last4 int GENERATED ALWAYS AS (right(ssn, 4)::int) STORED", "'224-30-' || (1000 + n)"),
        ("device macaddr8 NOT NULL, area box NOT NULL", "macaddr8 '08:00:2b:01:02:03:04:05', box '(1,2),(3,4)'"),
        ("birth_date date) PARTITION BY RANGE (birth_date); CREATE TABLE young PARTITION OF people FOR VALUES FROM ('2000-01-01') TO (MAXVALUE", "date '2001-01-01' + n"),
    ],
)  # fmt: skip
def test_the_draft_loads_whatever_the_constraints(rig, columns, values):
    if "NULLS NOT DISTINCT" in columns:
        rig.needs(15)
    rig.set_up(
        f"CREATE DOMAIN letter AS text CHECK (VALUE IN ('M', 'F')); CREATE TABLE people ({columns})",
        f"INSERT INTO people SELECT {values} FROM generate_series(1, 1100) n",
    )
    assert rig.moved() == {"people": 1100}
    assert next(iter(rules(rig).values())).mask != "keep" and rig.audit().findings == []


def test_the_draft_sees_copies_that_have_no_telling_name(rig):
    rig.set_up(
        """CREATE TABLE users (username text, last_name text, dob date);
        CREATE TABLE user_meta (meta_key text, meta_value text); CREATE TABLE settings (key text, value text);
        CREATE TABLE routes (path text); CREATE TABLE authtoken_token (key text); CREATE TABLE salary (amount int);
        CREATE TABLE policies (insured date, dest text, ref text); CREATE TABLE colors (color text)""",
        """INSERT INTO users SELECT 'wilhelmina' || chr(96 + n), (ARRAY['Black', 'White', 'Green'])[1 + n % 3], date '1970-03-04' + n FROM generate_series(1, 20) n;
        INSERT INTO user_meta VALUES ('billing_last_name', 'Kowalczyk'); INSERT INTO settings VALUES ('theme', 'dark');
        INSERT INTO routes SELECT username || '/notes' FROM users; INSERT INTO authtoken_token VALUES (md5('a'));
        INSERT INTO policies SELECT dob, '9 Elm Road', '7000000000000001' FROM users;
        INSERT INTO colors VALUES ('Black'), ('White'), ('Green'), ('Red')""",
    )
    assert {
        name: rule.kind or rule.mask for name, rule in rules(rig).items() if not name.startswith("users.")
    } == {
        "user_meta.meta_key": "scrub",
        "user_meta.meta_value": "scrub",
        "settings.key": "scrub",
        "settings.value": "scrub",
        "routes.path": "scrub",
        "authtoken_token.key": "token",
        "salary.amount": "fpe",
        "policies.insured": "date",
        "policies.dest": "street",
        "policies.ref": "token",
        "colors.color": "keep",
    }


def test_names_in_a_column_called_after_a_role_do_not_cross(rig):
    rig.set_up(
        "CREATE TABLE visits (id int PRIMARY KEY, patient text, doctor text, created_by text, extra jsonb)",
        "INSERT INTO visits VALUES (1, 'Zelda Quill', NULL, 'system', NULL)",
    )
    assert rules(rig)["visits.patient"].kind == "full_name"
    rows(
        rig.source,
        """INSERT INTO visits VALUES (2, 'Al', 'Omar Quill', 'Ida Quill', '{"nurse": "Bo Quill"}')""",
    )
    assert rig.moved() == {"visits": 2} and "Quill" not in rig.wire()
    # Quill is a patient's surname, and gets that person's stand-in. Only the detector knows Ida.
    [(system, _), (nurse, patient)] = rows(
        rig.target, "SELECT created_by, first_value(patient) OVER (ORDER BY id) FROM visits ORDER BY id"
    )
    assert (system, nurse) == ("system", f"[PII:name] {patient.split()[-1]}")


def test_a_json_path_that_masks_nothing_is_refused(rig, gate):
    data = """INSERT INTO t SELECT '{"kin": [{"who": "Ann"}]}' FROM generate_series(1, 600); INSERT INTO t VALUES ('{"rare": {"zz": null}}')"""
    rig.set_up("CREATE TABLE t (j jsonb)", data)
    for path, cause in {
        "kin[*].who": "",
        "$.*.zz": "",
        "kin[0].who": "is not keys joined by dots",
        "$..who": "is not keys joined by dots",
        "who": "has no document with the path 'who'",
        "kin.whom": "has no document with the path",
    }.items():
        rig.policy.write_text(
            json.dumps({"tables": {"t": {"j": {"mask": "json", "paths": {path: "redact"}}}}})
        )
        done = gate("policy", "check", env=rig.producer_environment)
        assert done.returncode == (2 if cause else 0) and cause in done.stderr


def test_a_draft_is_utf8_in_any_locale(rig, gate):
    rig.set_up("CREATE TABLE größen (id int)")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert '"größen":' in gate("policy", "init", env=rig.producer_environment | ascii_only).stdout
