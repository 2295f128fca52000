"""`gate policy preview` shows what would cross, and names the rule that would mend a leak."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from tests.rig import KEY, rows

SCHEMA = """CREATE TABLE people (id int PRIMARY KEY, full_name text, email text);
CREATE TABLE notes (body text, data jsonb); CREATE TABLE secrets (x text)"""
DATA = """INSERT INTO people VALUES (2, 'Priya Raghunathan', NULL), (1, 'Tomasz Wisniewski', 't@corp.test');
INSERT INTO notes VALUES (E'for Priya Raghunathan \\x1b[2J', '{}');
INSERT INTO notes SELECT 'fine', '{}' FROM generate_series(1, 500);
INSERT INTO notes VALUES ('fine', '{"form": {"email": "a@corp.test", "where": "76742 Justin Mountain"}}')"""
POLICY = """tables:
  people: {id: keep, full_name: {mask: fake, kind: full_name}, email: token}
  notes:
    body: keep
    data: {mask: json, paths: {form.email: token}}
  secrets: skip"""


@pytest.fixture
def preview(rig, gate):
    rig.set_up(SCHEMA, DATA, POLICY)
    return lambda *arguments: gate("policy", "preview", *arguments, env=rig.producer_environment)


def on_a_terminal(environment, *arguments):
    leader, follower = pty.openpty()
    command = [Path(sys.executable).with_name("gate"), "policy", "preview", *arguments]
    with subprocess.Popen(command, env=environment, stdin=follower, stdout=follower):
        os.close(follower)
        shown = b""
        with suppress(OSError), open(leader, "rb", buffering=0) as screen:
            while more := screen.read(4096):
                shown += more
    return shown.decode()


def test_a_leak_in_any_row_comes_with_a_rule_that_mends_it(preview, rig):
    done = preview()
    assert done.returncode == 1 and "audited 504 rows of 2 tables" in done.stdout
    assert f"mend {rig.policy}:4 with  body: scrub" in done.stdout and "tok_" in done.stdout
    facts = preview("--json")
    assert not any(word in done.stdout + facts.stdout for word in ("Priya", "Tomasz", "corp.test", "Justin"))

    policy = yaml.safe_load(POLICY)
    leaks = json.loads(facts.stdout)["leaks"]
    assert [leak["column"] for leak in leaks] == ["body", "data"]
    for leak in leaks:
        policy["tables"][leak["table"]][leak["column"]] = yaml.safe_load(leak["rule"])
    assert policy["tables"]["notes"]["data"]["paths"].keys() == {"form.email", "form.where"}
    rig.policy.write_text(yaml.safe_dump(policy))
    assert preview().returncode == 0
    assert rows(rig.bus, "SELECT count(*) FROM mq.messages") == [(0,)]


def test_raw_values_show_only_on_a_persons_terminal(preview, rig, bare_environment):
    environment = bare_environment | rig.producer_environment | {"GATE_MASK_KEY": KEY}
    fakes = json.loads(preview("people", "--json").stdout)["tables"]["people"]["masked"]["full_name"]
    shown = on_a_terminal(environment)
    assert f"Tomasz Wisniewski  ->  {fakes[0]}" in shown and f"Priya Raghunathan  ->  {fakes[1]}" in shown
    assert "\\x1b[2J" in shown and "\x1b" not in shown
    for hidden in (on_a_terminal(environment | {"CLAUDECODE": "1"}), on_a_terminal(environment, "--no-raw")):
        assert fakes[0] in hidden and "Priya" not in hidden


def test_tables_can_be_named_and_a_wrong_name_is_refused(preview):
    done = preview("people", "--rows", "1")
    assert done.returncode == 0 and done.stdout.count("fake full_name") == 1 and "notes" not in done.stdout
    for name, cause in (("poeple", "people"), ("secrets", "skips it")):
        refused = preview(name)
        assert refused.returncode == 2 and cause in refused.stderr
