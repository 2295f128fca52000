"""`gate copy`, run as a user would: a SELECT-only URL, and an empty database or a file."""

import json
import stat
import subprocess
from pathlib import Path

import pytest

from tests.rig import rows, until

SCHEMA = "CREATE TABLE users (id serial PRIMARY KEY, email text UNIQUE, full_name text, plan text)"
DATA = "INSERT INTO users (email, full_name, plan) VALUES ('priya@corp.test', 'Priya Raghunathan', 'pro')"
LEAKY = "schema: true\ntables: {users: {id: keep, email: keep, full_name: redact, plan: keep}}"


@pytest.fixture
def rig(rig):
    return rig.set_up(SCHEMA, DATA, "tables: {}", target_schema="SELECT")


@pytest.fixture
def copy(rig, gate, postgres):
    """Without a target among the arguments, the rig's. The throwaway bus goes on the tests' server."""

    def run(*arguments, **settings):
        target = [] if "--output" in arguments else ["--target", rig.url(rig.consumer, rig.target)]
        settings.setdefault("env", {"GATE_POSTGRES_URL": postgres.url()})
        return gate("copy", "--source", rig.url(rig.producer, rig.source), *target, *arguments, **settings)

    return run


def test_one_command_drafts_copies_and_audits_and_then_only_changes_cross(rig, copy, tmp_path):
    first = copy(env={})
    assert first.returncode == 0 and "Clean: no leak found." in first.stdout, first.stderr
    assert "gate-policy.yaml" in first.stderr and "REVIEW" in first.stderr
    assert stat.S_IMODE((tmp_path / "gate-policy.key").stat().st_mode) == 0o600
    [row] = rows(rig.target, "SELECT email, full_name, plan FROM users")
    assert "priya" not in str(row).lower() and row[2] == "pro"
    rows(rig.source, "INSERT INTO users (email) VALUES ('omar@corp.test')")
    report = json.loads(copy("--json").stdout)
    assert report["rows"] == 1 and report["audit"]["clean"] and report["audit"]["rows"] == 1
    assert rows(rig.target, "SELECT email, full_name, plan FROM users WHERE id = 1") == [row]
    assert rows(rig.target, "SELECT 1 FROM pg_database WHERE datname LIKE 'gate_copy%'") == []
    (tmp_path / "elsewhere").mkdir()
    lost = copy(cwd=tmp_path / "elsewhere")
    assert lost.returncode == 2 and "has been synced before" in lost.stderr
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_a_leak_leaves_nothing_in_the_target_and_no_file(rig, copy, tmp_path):
    (tmp_path / "gate-policy.yaml").write_text(LEAKY)
    (tmp_path / "masked.sql").write_text("the last good one")
    for arguments in (("--bus", rig.database()), ("--output", "masked.sql")):
        done = copy(*arguments)
        assert done.returncode == 1 and "LEAK" in done.stdout and "nothing was written" in done.stderr
        assert "priya" not in done.stdout + done.stderr
    assert rows(rig.target, "SELECT to_regclass('users'), to_regnamespace('gate')") == [(None, None)]
    assert [path.read_text() for path in tmp_path.glob("*masked.sql*")] == ["the last good one"]


def test_a_file_that_psql_loads(rig, copy, tmp_path, bare_environment):
    rig.migrate((Path(__file__).parents[1] / "data/awkward.sql").read_text())
    done = copy("--output", "masked.sql")
    assert done.returncode == 0, done.stderr
    psql = [
        "psql",
        "-Xq",
        "-v",
        "ON_ERROR_STOP=1",
        "-f",
        tmp_path / "masked.sql",
        rig.url(rig.consumer, rig.target),
    ]
    subprocess.run(psql, env=bare_environment, check=True, capture_output=True)
    source, target = rig.schemas()
    assert target == source and rows(rig.target, "SELECT to_regnamespace('gate')") == [(None,)]
    assert (
        rig.same("SELECT count(*) FROM member") and "Raghunathan" not in (tmp_path / "masked.sql").read_text()
    )
    assert rows(rig.target, "INSERT INTO users DEFAULT VALUES RETURNING id") == [(2,)]


def test_a_database_that_holds_something_is_never_made_the_bus(rig, copy):
    done = copy("--bus", rig.source)
    assert done.returncode == 2 and "gate bus init" in done.stderr
    assert rows(rig.source, "SELECT to_regnamespace('mq')") == [(None,)]


def test_a_copy_follows_and_leaves_no_bus_behind_when_it_is_killed(rig, postgres, tmp_path):
    (policy := tmp_path / "p.yaml").write_text(
        LEAKY.replace("email: keep", "email: token") + "\nnew_columns: hide"
    )
    environment = {
        "GATE_POSTGRES_URL": postgres.url(),
        "GATE_SOURCE_URL": rig.url(rig.producer, rig.source),
        "GATE_TARGET_URL": rig.url(rig.consumer, rig.target),
    }
    process = rig.start("copy", "--follow", "--interval", 0.1, "--policy", policy, environment=environment)
    until(lambda: rows(rig.target, "SELECT to_regclass('users')") != [(None,)] or process.poll())
    rig.migrate("ALTER TABLE users ADD n int; INSERT INTO users (plan) VALUES ('free')")
    until(lambda: rig.same("SELECT id, plan FROM users ORDER BY id") or process.poll())
    assert process.poll() is None
    process.kill()
    until(lambda: not rows(rig.target, "SELECT 1 FROM pg_database WHERE datname LIKE 'gate_copy%'"))


def test_the_other_commands_find_the_key_beside_the_policy_unless_one_is_given(rig, copy, gate):
    assert copy().returncode == 0
    [(token,)] = rows(rig.target, "SELECT email FROM users")
    preview = ("policy", "preview", "--source", rig.source, "--policy", "gate-policy.yaml")
    assert token in gate(*preview).stdout
    other = gate(*preview, env={"GATE_MASK_KEY": "9f" * 32})
    assert "tok_" in other.stdout and token not in other.stdout


def test_a_server_that_is_down_is_named_as_such_and_nothing_is_saved(gate, tmp_path):
    done = gate("copy", "--source", "postgresql:///shop?host=/no-such-folder", "--output", "masked.sql")
    assert done.returncode == 2 and "source: no server is listening" in done.stderr
    assert list(tmp_path.glob("gate-policy*")) == []
