import json
import os
import pty
import subprocess

import pytest
import yaml

SCHEMA = """
create table customers (id int, name text, email text, gone text, ssn text) partition by hash (id);
create table customers_0 partition of customers for values with (modulus 1, remainder 0);
alter table customers drop gone;
create table products (id int, name text);
"""
QUERY = (
    "select table_name, column_name from information_schema.columns "
    "where table_name in ('customers', 'products') order by table_name, ordinal_position"
)
REPORT = {
    "risk_level": "CRITICAL",
    "tables_scanned": 2,
    "columns_scanned": 6,
    "pii_columns": 3,
    "non_pii_columns": 3,
    "pii_percentage": 50.0,
    "categories": [
        {"name": "Government IDs", "sensitivity": "critical", "count": 1, "columns": ["customers.ssn"]},
        {"name": "Contact", "sensitivity": "elevated", "count": 1, "columns": ["customers.email"]},
        {"name": "Names", "sensitivity": "elevated", "count": 1, "columns": ["customers.name"]},
    ],
}
LISTING = "table_name,column_name\nusers,ssn\nusers,Email\nusers,name\n"


def test_a_database_and_each_psql_format_give_the_same_report(gate, database, bare_environment):
    url = database(SCHEMA)
    results = [gate("scan", "--json", "--source", url), gate("scan", "--json", env={"GATE_SOURCE_URL": url})]
    for flag in ("-q", "--csv", "-A", "-Pborder=2", "-Plinestyle=unicode"):
        command = ["psql", "-X", url, flag, "-c", QUERY]
        output = subprocess.check_output(command, env=bare_environment, encoding="utf-8")
        results.append(gate("scan", "--json", stdin=f"\ufeff{output}"))
    assert [(result.returncode, json.loads(result.stdout)) for result in results] == [(1, REPORT)] * 7


def test_views_and_other_schemas_are_scanned(gate, database):
    url = database("create table t (id int); create schema hr; create materialized view hr.t as select 1 dob")
    assert "hr.t.dob" in gate("scan", "--source", url).stdout


def test_piped_input_goes_before_the_environment_and_a_clean_schema_exits_0(gate, database):
    result = gate("scan", stdin="table_name,column_name\nt,id\n", env={"GATE_SOURCE_URL": database(SCHEMA)})
    assert (result.returncode, result.stdout[:11]) == (0, "Risk: NONE.")


@pytest.mark.parametrize(
    ("flags", "stdin", "env", "message"),
    [
        ((), "", {}, "nothing to scan"),
        (("--review", "--json"), LISTING, {}, "cannot be used with"),
        (("--review",), LISTING, {"CLAUDECODE": "1"}, "inside an agent's shell"),
    ],
)
def test_refusals(gate, flags, stdin, env, message):
    result = gate("scan", *flags, stdin=stdin, env=env)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_review_asks_on_the_terminal_and_adds_only_what_was_agreed(gate, bare_environment):
    def review(prelude):
        command = ["sh", "-c", f"{prelude} gate scan --review"]
        options = {"env": bare_environment, "capture_output": True, "text": True, "timeout": 60}
        return subprocess.run(command, input=LISTING, start_new_session=True, **options)

    assert "needs a terminal" in review("").stderr
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, b"\ny\nq\n")
        attach = "import fcntl, os, sys, termios as t; fcntl.ioctl(3, t.TIOCSCTTY)"
        attach += "; os.execvp('gate', sys.argv[1:])"
        result = review(f'exec 3<>{os.ttyname(terminal)}; exec python -c "{attach}"')
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert result.returncode == 1, result.stderr
    config = yaml.safe_load((gate.home / ".config/gate/config.yaml").read_text())
    assert config["pii"]["column_allowlist"] == ["email"]
