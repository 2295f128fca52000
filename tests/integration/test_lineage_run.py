"""From a command line to what is printed: real clients, and a name that only lineage can find."""

import sqlite3

import pytest

SCHEMA = "create table users (id int, full_name text); insert into users values (7, 'Zelda');"
QUERIES = [
    "select upper(full_name) as n, id from users",
    "select max(full_name), min(id) from users",
    "select full_name || '', id from users",
    "with t as (select full_name x, id from users) select x, id from t",
    "select 'a', 1 union all select full_name, id from users",
    "update users set id = 7 returning full_name as n, id",
]


@pytest.mark.parametrize("flag", ["-c", "-Atc", "--csv -f"])
def test_psql(gate, database, tmp_path, flag):
    url = database(SCHEMA)
    for sql in QUERIES:
        (tmp_path / "q.sql").write_text(sql)
        result = gate("run", "--", "psql", url, *flag.split(), "q.sql" if "-f" in flag else sql)
        assert_redacted(result, sql)


def test_sqlite(gate, tmp_path):
    sqlite3.connect(tmp_path / "db").executescript(SCHEMA).connection.close()
    for sql in QUERIES:
        assert_redacted(gate("run", "--", "sqlite3", "-header", "db", sql), sql)


def assert_redacted(result, sql):
    assert "zelda" not in (result.stdout + result.stderr).lower(), sql
    assert "[PII:name]" in result.stdout, sql
    assert "7" in result.stdout, sql
