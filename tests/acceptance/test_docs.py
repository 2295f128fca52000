"""The manual's commands and examples are run as they are written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from gate.cli import COMMANDS
from gate.mask.policy import Policy
from gate.mask.rules import MASKS, misfits
from gate.mask.schema import Column
from gate.yaml_file import YamlFile
from gate_bus.postgres.server import cluster, find_binaries
from tests.rig import rows

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_readmes_shell_session(bare_environment):
    [session] = blocks("README.md", "console")
    command, expected = session.removeprefix("$ ").split("\n", 1)
    done = subprocess.run(["sh", "-c", command], env=bare_environment, capture_output=True, text=True)
    assert done.stdout + done.stderr == expected


def test_the_readmes_make_targets_and_demo_output(bare_environment, postgres):
    demo, test = blocks("README.md", "sh")[0].splitlines()
    env = bare_environment | {"GATE_POSTGRES_URL": postgres.url()}
    # -o: the venv that is running this test is not to be rebuilt under it.
    done = subprocess.run(
        [*demo.split(), "-o", ".venv/installed"], cwd=ROOT, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    printed = [line.rstrip() for line in done.stdout.splitlines()]
    assert [line for line in blocks("README.md", "text")[0].splitlines() if line not in printed] == []
    assert "pytest" in subprocess.run([*test.split(), "-n"], cwd=ROOT, capture_output=True, text=True).stdout


@pytest.mark.skipif(not find_binaries(), reason="starts a server, so needs Postgres binaries")
def test_the_sync_how_to(bare_environment, tmp_path):
    page = "docs/syncing-a-database.md"
    with cluster(find_binaries()) as server:
        server.create()
        server.start()
        rows(server.url(), "CREATE DATABASE shop")
        rows(server.url("shop"), "CREATE TABLE users (id serial PRIMARY KEY, email text UNIQUE)")
        rows(server.url("shop"), "INSERT INTO users (email) VALUES ('ann@corp.example')")
        env = bare_environment | {
            "PGHOST": str(server.folder),
            "PGUSER": "postgres",
            "PGPASSWORD": "change-me",
        }
        subprocess.run(
            ["psql", "-qv", "ON_ERROR_STOP=1"], input=blocks(page, "sql")[0], env=env, text=True, check=True
        )
        script = "trap 'kill $!' EXIT\n" + "".join(blocks(page, "sh"))
        done = subprocess.run(["bash", "-ec", script], env=env, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0 and "Clean: no leak found." in done.stdout, done.stderr
        [(email,)] = rows(server.url("staging"), "SELECT email FROM users")
        assert email.startswith("tok_")


def test_the_python_examples(bank, bare_environment):
    env = bare_environment | bank.producer_environment | {"GATE_BUS_URL": bank.bus}
    examples = blocks("docs/python-api.md", "python")
    with bank.serving():
        assert [subprocess.run([sys.executable, "-c", code], env=env).returncode for code in examples] == [
            0
        ] * 4


@pytest.mark.parametrize("text", [text for page in PAGES for text in blocks(page, "yaml")], ids=len)
def test_the_yaml_examples_load(text, gate, tmp_path):
    if re.search("^tables:", text, re.MULTILINE):
        tables = Policy.parse(YamlFile("example", text.encode())).synced.values()
        assert [why for rules in tables for rule in rules.values() for why in misfits(rule, Column(""))] == []
    else:
        (tmp_path / "config.yaml").write_text(text)
        assert gate("list", env={"GATE_CONFIG": str(tmp_path / "config.yaml")}).returncode == 0


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / path if path else page).read_text()
            headings = [
                re.sub(r"[^\w -]", "", line).strip().lower() for line in re.findall("(?m)^#+ .*", text)
            ]
            assert not anchor or anchor in [heading.replace(" ", "-") for heading in headings], (page, anchor)


def test_the_manual_lists_every_page_command_and_mask():
    readme, commands, policy = (
        (ROOT / name).read_text() for name in ("README.md", "docs/commands.md", "docs/policy.md")
    )
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
    assert [name for name in COMMANDS if f"`gate {name}" not in commands] == []
    assert [name for name in MASKS if f"| `{name}` |" not in policy] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example(gate, name):
    done = gate(name, "--help")
    assert done.returncode == 0 and re.search(rf"example:\n.*gate.* {name}", done.stdout, re.DOTALL)
