"""From a command line to what is printed: real clients, and a name that only lineage can find."""

import os
import pty
import shutil
import sqlite3
import subprocess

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


@pytest.fixture
def sqlite_file(tmp_path):
    if not shutil.which("sqlite3"):
        pytest.skip("the sqlite3 program is not installed")
    sqlite3.connect(tmp_path / "db").executescript(SCHEMA).connection.close()
    return tmp_path / "db"


def test_sqlite(gate, sqlite_file):
    for sql in QUERIES:
        assert_redacted(gate("run", "--", "sqlite3", "-header", sqlite_file, sql), sql)


@pytest.mark.parametrize("mode", ["-column", "-markdown", "-table", "-box", "-line", "-list", "-csv"])
def test_sqlite_results_with_nothing_between_them(gate, sqlite_file, mode):
    for sql in (QUERIES[0], "select * from users"):
        script = f"select 1 as a, 2 as b, 3 as c; {sql}; select 4 as d, 5 as e; {sql}"
        done = gate("run", "sqlite3", "-header", mode, sqlite_file, script)
        assert "[PII:" in done.stdout and "zelda" not in done.stdout.lower(), done.stdout


def test_sqlite_with_a_star_and_no_header(gate, sqlite_file):
    assert gate("run", "sqlite3", sqlite_file, "select * from users").stdout == "7|[PII:name]\n"


def test_sql_typed_into_sqlite(bare_environment, sqlite_file):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{QUERIES[0]};\n.quit\n".encode())
    command = ["gate", "run", "sqlite3", sqlite_file]
    done = subprocess.run(command, env=bare_environment, stdin=terminal, capture_output=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert done.stdout == b"[PII:name]|7\n"


SHOP = """
    create table customers (id int, name text, email text, dob date);
    insert into customers values (7, 'Zelda', 'z@example.com', '1988-04-12');
    insert into customers values (8, 'Zelda', null, '1990-01-02');
    create table category (category_id int, name text);
    insert into category values (1, 'Action');
    create view contacts as select c.email, c.dob from customers c join category on true;
"""


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["-c", "\\sv contacts"], "c.dob"),
        (["-c", "\\dt", "-c", "select id, name from customers"], "| category "),
        (["-c", "select * from category", "-c", "select * from customers"], "Action"),
        (["-Atc", "select column_name, data_type from information_schema.columns"], "dob|date"),
        (["-Atc", "select id, email from customers"], "8|\n"),
        (["-Atc", "select a.id, a.dob = b.dob from customers a join customers b on a.id < b.id"], "7|f"),
        (["-Atc", "select max(length(email)) from customers"], "13"),
    ],
)
def test_what_holds_no_personal_value_is_shown(gate, database, arguments, shown):
    output = gate("run", "--", "psql", database(SHOP), *arguments).stdout
    assert shown in output
    assert "Zelda" not in output and "1988" not in output


def assert_redacted(result, sql):
    assert "zelda" not in (result.stdout + result.stderr).lower(), sql
    assert "[PII:name]" in result.stdout, sql
    assert "7" in result.stdout, sql
