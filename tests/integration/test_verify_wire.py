"""Each kind of leak is planted, and the audit must see it."""

import json

import pytest

from gate.errors import GateError
from gate_bus.verify import verify_wire
from gate_sql import script
from tests.rig import rows

SCHEMA = """CREATE TABLE people (
    id int PRIMARY KEY, last_name text, street text, ssn text UNIQUE CHECK (ssn ~ '^[0-9-]+$'), dob date,
    account_number bigint, profile jsonb, memo text, amount bigint, raw bytea)"""
DATA = """INSERT INTO people
SELECT n, 'Wichterlová' || chr(96 + n), n || '48 Zinnia Street, Apt. 4', '224-30-828' || n, date '1984-03-09' + n,
       771234560 + n, '{"home": {"street": "9 Quince Terrace"}}', 'fine', 5, NULL
FROM generate_series(1, 9) n"""
POLICY = """tables:
  people: {id: keep, last_name: {mask: fake, kind: last_name}, street: redact, ssn: fpe, dob: year,
           account_number: fpe, profile: json, memo: keep, amount: keep, raw: keep}"""


@pytest.fixture
def people(rig):
    rig.set_up(SCHEMA, DATA, POLICY).sync()
    return rig


def plant(rig, body):
    text = body if isinstance(body, str) else json.dumps(body)
    return rows(rig.bus, "INSERT INTO mq.messages (body) VALUES (%s) RETURNING id", [text])[0][0]


def page_with(rig, **cells):
    [(page,)] = rows(rig.bus, "SELECT body FROM mq.messages WHERE body->>'kind' = 'rows' ORDER BY id LIMIT 1")
    first = dict(zip(page["columns"], page["rows"][0].split("\t"), strict=True)) | cells
    return page | {"rows": ["\t".join(first.values()), *page["rows"][1:]]}


def found(report, message):
    return {(f.place, f.type, f.check) for f in report.findings if f.message == message}


def test_a_clean_bus_says_how_much_it_read_and_how(people, gate):
    done = gate("verify-wire", "--bus", people.bus, "--source", people.source, "--policy", people.policy)
    [(count, size)] = rows(people.bus, "SELECT count(*), sum(octet_length(body::text)) FROM mq.messages")
    assert done.returncode == 0 and f"Read {count} messages: {size:,} bytes, 9 rows." in done.stdout
    assert "people.ssn: fpe: each cell was compared" in done.stdout
    assert "innocent: 9 in people.ssn: the output of mask fpe" in done.stdout
    blind = gate("verify-wire", "--bus", people.bus)
    assert blind.returncode == 1 and "add --source and --policy" in blind.stdout


def test_patterns_need_no_source(bank):
    bank.sync()
    assert verify_wire(bank.bus).audit_query == 0
    leaks = [
        ({"a": {"b": ["078-05-1120"]}}, ("body.a.b", "ssn", "audit query")),
        ({"a": "4111000000000002"}, ("body.a", "credit_card", "audit query")),
        ('{"a": 4111111111111111}', ("body.a", "credit_card", "detector")),
        ({"a": "paid with 4111-1111-1111-1111"}, ("body.a", "credit_card", "detector")),
        ({"a": "amex 378282246310005"}, ("body.a", "credit_card", "detector")),
        ({"kind": "note", "text": "to dana%40corp.example"}, ("body.text", "email", "detector")),
        (
            {"kind": "error", "code": "failed", "message": "a@corp.example"},
            ("body.message", "email", "detector"),
        ),
        ({"dana@corp.example": "+44 20 7946 0958"}, ("body.(a key that is withheld)", "phone", "detector")),
        (page_with(bank, email="x\\ndana@corp.example"), ("customers.email", "email", "detector")),
        (page_with(bank, email="dana@example.com"), ("customers.email", "email", "detector")),
        (page_with(bank, dob="078 05 1120"), ("customers.dob", "ssn", "detector")),
        (page_with(bank, email="one\ttoo many dana@corp.example"), ("body.rows", "email", "detector")),
    ]
    planted = [(plant(bank, body), expected) for body, expected in leaks]
    report = verify_wire(bank.bus)
    for message, expected in planted:
        assert expected in found(report, message)
    assert {finding.message for finding in report.findings} == dict(planted).keys()


def test_nesting_hides_nothing(bank):
    """How deep Python can read depends on its version. What it cannot read is a finding too."""
    message = plant(bank, '{"a":' + "[" * 2000 + '"dana@corp.example"' + "]" * 2000 + "}")
    types = {type_ for _, type_, _ in found(verify_wire(bank.bus), message)}
    assert types in ({"email"}, {"nested too deeply to read"})


def test_source_values_are_found_where_no_pattern_would(people, gate):
    leaks = [
        ({"a": "deliver to 148 ZINNIA STREET apt 4, please"}, ("body.a", "address")),
        ({"a": json.dumps("x\n248 Zinnia Street, Apt. 4")}, ("body.a", "address")),
        ({"a": "near 9 Quince Terrace"}, ("body.a", "address")),
        ({"a": "id 224308281"}, ("body.a", "ssn")),
        ('{"a": 771234563}', ("body.a", "bank_account")),
        ({"kind": "note", "text": "Ask Wichterlováa."}, ("body.text", "name")),
        (
            {"148 Zinnia Street, Apt. 4": "348 Zinnia Street, Apt. 4"},
            ("body.(a key that is withheld)", "address"),
        ),
        (page_with(people, memo="c/o 948 Zinnia Street, Apt. 4"), ("people.memo", "address")),
        (page_with(people, raw="\\\\x" + b"548 Zinnia Street, Apt. 4".hex()), ("people.raw", "address")),
        (page_with(people, last_name="Wichterlováa"), ("people.last_name", "unmasked cell")),
        (page_with(people, dob="1984-03-10"), ("people.dob", "unmasked cell")),
        (page_with(people, ssn="224-30-8281"), ("people.ssn", "unmasked cell")),
        (page_with(people, account_number="771234561"), ("people.account_number", "unmasked cell")),
    ]
    planted = [(plant(people, body), expected) for body, expected in leaks]
    report = people.audit()
    for message, expected in planted:
        assert (*expected, "source value") in found(report, message)
    for flags in ([], ["--json"]):
        done = gate(
            "verify-wire", "--bus", people.bus, "--source", people.source, "--policy", people.policy, *flags
        )
        assert done.returncode == 1
        assert not any(
            value in (done.stdout + done.stderr).lower() for value in ("zinnia", "wichter", "8281")
        )


def test_a_column_that_was_let_through_fails_the_policy_that_masks_it(rig):
    schema = "CREATE TABLE people (ssn text, account_number bigint)"
    data = "INSERT INTO people SELECT '224-30-828' || n, 771234560 + n FROM generate_series(1, 9) n"
    rig.set_up(schema, data, "tables: {people: {ssn: fpe, account_number: fpe}}").sync()
    report = rig.audit()
    assert report.clean and "most cells" in report.methods["people.ssn"]
    masking = rig.policy.read_text()
    rig.policy.write_text(masking.replace("fpe", "keep"))
    rig.sync()
    rig.policy.write_text(masking)
    assert {finding.place for finding in rig.audit().findings} == {"people.ssn", "people.account_number"}


def test_a_kept_copy_of_names_or_cards_is_found(rig):
    rig.set_up(
        "CREATE TABLE people (last_name text, copy text, number bigint, id bigint)",
        """INSERT INTO people SELECT name, name, 4111111111111111, 4111111111111111 + n
        FROM generate_series(0, 9) n, concat('Oak', chr(97 + n)) AS name""",
        "tables: {people: {last_name: token, copy: keep, number: keep, id: keep}}",
    ).sync()
    assert {(f.place, f.type) for f in rig.audit().findings} == {
        ("people.copy", "name"),
        ("people.number", "credit_card"),
    }


def test_innocent_hits_of_the_plain_query_are_explained(bank):
    bank.sync()
    digest = "ab" * 8 + "1234567890123456" + "cd" * 16
    plant(bank, {"digest": digest, "at": "1700000000123456", "ratio": "0.4111111111111111"})
    report = verify_wire(bank.bus)
    assert report.clean and report.audit_query == 1
    assert [excuse.place for excuse in report.excuses] == ["body.at", "body.digest", "body.ratio"]


def test_a_public_column_is_left_alone_and_named(rig):
    policy = "tables: {shop: {email: {mask: keep, public: true}}}"
    rig.set_up(
        "CREATE TABLE shop (email text)", "INSERT INTO shop VALUES ('help@corp.example')", policy
    ).sync()
    assert rig.audit().clean and "public" in rig.audit().methods["shop.email"]
    assert not verify_wire(rig.bus).clean


def test_what_cannot_be_checked_exits_2(bank, gate, database):
    assert "the bus is empty" in gate("verify-wire", "--bus", bank.bus).stderr
    assert gate("verify-wire", "--bus", database()).returncode == 2
    bank.sync()
    partial_view = gate("verify-wire", "--bus", bank.url(bank.consumer, bank.bus))
    assert partial_view.returncode == 2 and "is no auditor" in partial_view.stderr
    assert gate("verify-wire", "--bus", bank.bus, "--source", bank.source).returncode == 2
    with pytest.raises(GateError, match="empty in the source"):
        verify_wire(bank.bus, source=database(script("demo/bank.sql")), policy=str(bank.policy))
    with pytest.raises(GateError, match="the source has no customers"):
        verify_wire(bank.bus, source=database(), policy=str(bank.policy))


def test_joined_names_are_found_and_kept_ones_named_but_a_stock_phrase_is_nobody(rig):
    rig.set_up(
        "CREATE TABLE people (first_name text, last_name text, street text, dob date); CREATE TABLE log (what text, why text)",
        """INSERT INTO people SELECT 'Ann', 'Oak' || chr(97 + n), 'Not provided' FROM generate_series(0, 9) n;
        INSERT INTO log SELECT 'seen by ' || first_name || ' ' || last_name, 'not provided' FROM people""",
        "tables: {people: {first_name: token, last_name: token, street: token, dob: keep}, log: {what: keep, why: keep}}",
    ).sync()
    report = rig.audit()
    assert {(f.place, f.type) for f in report.findings} == {("log.what", "full name")}
    assert report.kept == {"people.dob": "dob"}
