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
from tests.rig import rows, until

ROOT = Path(__file__).parents[2]
FIRST_HOW_TO = "docs/syncing-a-database.md"
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def shows(printed, expected):
    """In the manual, `...` stands for lines left out, and a placeholder's digits depend on the salt."""
    lines = [r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in expected.splitlines()]
    return re.fullmatch(re.sub("[0-9a-f]{16}", "[0-9a-f]{16}", "".join(lines)), printed)


class Shop:
    """The manual's database, with the roles that the first how-to makes."""

    def __init__(self, server, env, folder):
        self.server, self.folder = server, folder
        self.env = env | {"PGHOST": str(server.folder), "PGUSER": "postgres", "PGPASSWORD": "change-me"}
        self.run("createdb shop")
        self.sql("\\connect shop\n" + (ROOT / "tests/data/shop.sql").read_text())
        self.sql(blocks(FIRST_HOW_TO, "sql")[0])

    def run(self, script, stdin=""):
        done = subprocess.run(
            ["bash", "-ec", f"exec 2>&1\n{script}"],
            input=stdin,
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    def sql(self, text):
        self.run("psql -qv ON_ERROR_STOP=1", text)

    def replay(self, page, sessions=slice(None)):
        steps = re.split(r"(?m)^\$ ", "".join(blocks(page, "console")[sessions]))[1:]
        assert steps
        for step in steps:
            command, expected = step.split("\n", 1)
            printed = self.run(command)
            assert shows(printed, expected), printed


@pytest.fixture
def shop(bare_environment, tmp_path):
    if not find_binaries():
        pytest.skip("starts a server, so needs Postgres binaries")
    with cluster(find_binaries()) as server:
        server.create()
        server.start()
        yield Shop(server, bare_environment, tmp_path)


def test_the_readmes_sessions(shop):
    shop.replay("README.md")
    [(name, note)] = rows(
        shop.server.url("staging"),
        "SELECT full_name, note FROM customers c, orders o WHERE (c.id, o.id) = (2, 1)",
    )
    assert note == f"Leave it with {name} next door" and "Tomasz" not in note


def test_the_readmes_make_targets():
    for command, program in zip(
        blocks("README.md", "sh")[0].splitlines(), ("gate demo", "pytest"), strict=True
    ):
        assert (
            program
            in subprocess.run([*command.split(), "-n"], cwd=ROOT, capture_output=True, text=True).stdout
        )


def test_the_first_how_to(shop):
    shop.replay(FIRST_HOW_TO)
    shop.sql(blocks(FIRST_HOW_TO, "sql")[1] + "INSERT INTO customers VALUES (3, 'Ann Lee', 'ann@corp.test')")
    printed = shop.run("trap 'kill $!' EXIT\n" + "".join(blocks(FIRST_HOW_TO, "sh")))
    assert printed.count("Clean: ") == 2
    [(email,)] = rows(shop.server.url("staging"), "SELECT email FROM customers WHERE id = 3")
    assert email.startswith("tok_")


def test_the_how_to_on_migrations(shop):
    page, log = "docs/staging.md", shop.folder / "log"
    waiting, migrated = blocks(page, "text")
    (shop.folder / "after.sql").write_text(blocks(page, "sql")[0])
    command = [*blocks(page, "sh")[0].split(), "--after", "after.sql"]
    with log.open("w") as file:
        following = subprocess.Popen(command, env=shop.env, cwd=shop.folder, stdout=file, stderr=file)
    try:
        until(lambda: "Clean" in log.read_text(), 120)
        rows(shop.server.url("shop"), "ALTER TABLE customers ADD phone text")
        until(lambda: waiting in log.read_text(), 120)
        shop.replay(page)
        until(lambda: log.read_text().count("Clean") == 2, 120)
    finally:
        following.terminate()
        following.wait()
    assert migrated in log.read_text()
    assert rows(shop.server.url("staging"), "SELECT count(*), count(phone) FROM customers") == [(3, 0)]


def test_the_how_to_on_a_sign_off(shop):
    page, policy = "docs/audit.md", shop.folder / "gate-policy.yaml"
    shop.sql(blocks(page, "sql")[0])
    shop.replay(page, slice(2))
    assert "orders.note" in (shop.folder / "audit.html").read_text()
    policy.write_text(policy.read_text().replace("note: scrub", "note: keep"))
    shop.replay(page, slice(2, None))


def test_the_policy_page(shop):
    shop.replay("docs/policy.md")


def test_the_how_to_on_subsets(shop):
    page = "docs/subsets.md"
    shop.sql(blocks(page, "sql")[0])
    (shop.folder / "gate-policy.yaml").write_text(blocks(page, "yaml")[0])
    shop.replay(page)


def test_the_redaction_examples(shop):
    shop.replay("docs/redaction.md")


def test_the_detection_examples(shop):
    shop.replay("docs/detection.md")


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
        columns = [Column("", base=base) for base in ("text", "int4", "tsvector")]
        for rule in (rule for rules in tables for rule in rules.values()):
            assert any(not list(misfits(rule, column)) for column in columns), rule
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


def test_the_reviewers_page_gives_true_sizes():
    listed = re.findall(r"(?m)^\| `(.+?)` \| ([\d,]+) \|", (ROOT / "docs/reviewing.md").read_text())
    assert listed
    for name, size in listed:
        files = (ROOT / name).rglob("*.py") if (ROOT / name).is_dir() else [ROOT / name]
        lines = sum(len(file.read_text().splitlines()) for file in files)
        assert int(size.replace(",", "")) == pytest.approx(lines, rel=0.2), name


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example(gate, name):
    done = gate(name, "--help")
    assert done.returncode == 0 and re.search(rf"example:\n.*gate.* {name}", done.stdout, re.DOTALL)
