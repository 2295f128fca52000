"""Masks whose results look real pass the audit, and fail it when they did not happen."""

import re

import pytest

from gate_bus.verify import verify_wire
from tests.rig import rows

SCHEMA = """
CREATE TABLE users (
    id int PRIMARY KEY, is_staff bool, first_name text, last_name text, email text UNIQUE, phone text, password text,
    display text, born date, salary int, login text, cv text, ssn text, dialled text GENERATED ALWAYS AS ('tel:' || phone) STORED);
CREATE TABLE mails (id int PRIMARY KEY, email text REFERENCES users (email), note text);
CREATE TABLE user_versions (id int PRIMARY KEY, data jsonb);
CREATE TABLE user_meta (id int PRIMARY KEY, meta_key text, meta_value text)"""
DATA = """
INSERT INTO users
SELECT n, n <= 2, given, surname, lower(given) || n || '@corp.test', '+1212736' || 5000 + n,
       'pbkdf2_sha256$1000$salt' || n || '$' || encode(sha256(n::text::bytea), 'base64'), given || ' ' || surname,
       date '1980-01-02' + n, 50000 + n * 37, 'acct:' || lower(surname) || '/emea', 'cv/' || given || surname || '.pdf', '224-30-' || 8200 + n
FROM generate_series(1, 30) n, LATERAL (SELECT (ARRAY['Priya', 'Tomasz', 'Dmitri'])[1 + n % 3] AS given,
    'Wichterl' || chr(97 + n % 26) || chr(97 + n / 26) || 'va' AS surname) names;
INSERT INTO mails SELECT id, email, 'for ' || display || ' <' || email || '>' FROM users;
INSERT INTO user_versions SELECT id, jsonb_build_object('id', id, 'first_name', first_name, 'last_name', last_name,
    'phone', phone, 'password', password, 'tax', ssn) FROM users;
INSERT INTO user_meta VALUES (1, 'theme', 'dark'), (2, 'billing_street', '9 Quince Terrace'), (3, 'phone', '+12127365099')"""
POLICY = r"""
unless: {users: is_staff}
tables:
  users:
    id: keep
    is_staff: keep
    first_name: {mask: fake, kind: first_name}
    last_name: {mask: fake, kind: last_name}
    email: token
    phone: phone
    password: {mask: password, value: staging}
    display: {mask: template, value: "{first_name} {last_name}"}
    born: {mask: shift, by: id, days: 180}
    salary: {mask: noise, percent: 10}
    login: {mask: token, pattern: 'acct:(.+)/\w+'}
    cv: filename
    ssn: fpe
  mails: {id: keep, email: token, note: scrub}
  user_versions: {id: keep, data: {mask: json, like: [users], paths: {tax: fpe}}}
  user_meta: {id: keep, meta_key: keep, meta_value: {mask: scrub, label: meta_key}}
"""


@pytest.fixture
def synced(rig):
    rig.set_up(SCHEMA, DATA, POLICY).sync()
    return rig


def audit_target(rig):
    return verify_wire(None, source=rig.source, policy=str(rig.policy), target=rig.target)


def test_an_honest_run_is_clean_and_says_what_stays(synced):
    assert rows(synced.target, "SELECT email FROM users WHERE id = 1") == [("tomasz1@corp.test",)]
    for report in (synced.audit(), audit_target(synced)):
        assert report.findings == []
        assert any("'unless' spares" in gap and "users.first_name" in gap for gap in report.not_checked)
        assert "staging" not in repr(report) and "is_staff\n" not in repr(report)
    masks = {column.place: column.mask for column in report.columns}
    assert (masks["users.password"], masks["users.phone"]) == ("password", "phone, except in some rows")


def test_one_real_cell_under_such_a_mask_is_found(synced):
    columns = "first_name, phone, password, display, login, cv, ssn"
    [real] = rows(synced.source, f"SELECT {columns} FROM users WHERE id = 9")
    rows(
        synced.target, f"UPDATE users SET ({columns}) = ({', '.join(['%s'] * len(real))}) WHERE id = 9", real
    )
    rows(synced.target, "UPDATE user_meta SET meta_value = 'see 9 Quince Terrace' WHERE id = 1")
    rows(
        synced.target,
        "UPDATE user_versions SET data = data || jsonb_build_object('password', %s::text)",
        [real[2]],
    )
    assert {finding.place for finding in audit_target(synced).findings} == {
        *(f"users.{name}" for name in columns.split(", ")),
        *("user_meta.meta_value", "user_versions.data"),
    }


def test_rows_that_the_policy_no_longer_spares_are_a_leak(synced):
    synced.policy.write_text(POLICY.replace("is_staff}", "id = 1}"))
    places = {finding.place for finding in synced.audit().findings}
    assert places >= {"users.first_name", "users.email", "users.phone", "users.display", "mails.email"}


def test_dates_and_numbers_that_did_not_move_are_a_leak(rig):
    rig.set_up(SCHEMA, DATA, re.sub(r"\{mask: (shift|noise).*\}", "keep", POLICY)).sync()
    rig.policy.write_text(POLICY)
    assert {finding.place for finding in rig.audit().findings} == {"users.born", "users.salary"}


def test_a_constant_password_hash_is_accepted(rig):
    known = "$2b$12$R9h/cIPz0gi.URNNX3kh2OPST9/PgBkqquzi.Ss7KIUgO2t0jWMUW"
    rig.set_up(
        "CREATE TABLE users (id int PRIMARY KEY, password text)",
        f"INSERT INTO users VALUES (1, '{known}'), (2, '{known[:-3]}abc')",
        f"tables: {{users: {{id: keep, password: {{mask: constant, value: '{known}'}}}}}}",
    ).sync()
    assert rig.audit().clean
