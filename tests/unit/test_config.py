import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gate.config import edit
from gate.config.load import load_config
from gate.config.model import Config, Mcp, Net, Pattern, Pii, Stats, Tool
from gate.errors import ConfigError, GateError
from gate.files import write_atomic
from gate.redact.placeholders import Placeholders

ROOT = Path(__file__).parents[2]
FORMATS = ROOT / "tests/formats"


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("GATE_CONFIG", str(tmp_path / "config.yaml"))
    return tmp_path / "config.yaml"


def load(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config()


def problems(path, content):
    with pytest.raises(ConfigError) as caught:
        load(path, content)
    return [problem.removeprefix(f"{path}:") for problem in caught.value.problems]


def test_format_1_still_opens(path):
    assert load(path, (FORMATS / "config-v1.yaml").read_bytes()) == Config(
        enabled=True,
        tools={
            "psql": Tool("-c", None, "psql-json", ("--csv", "-P", "pager=off"), "cat"),
            "databricks": Tool("--json", "request.statement"),
            "curl": Tool(),
        },
        pii=Pii(
            column_denylist={"badge"},
            column_allowlist={"city"},
            action="reject",
            wildcard_policy="reject",
            patterns=(Pattern("staff_number", r"\bSTAFF-\d{6}\b", 0.9),),
            confidence_threshold=0.7,
            column_name_boost=0.2,
            redaction="<{type}>",
            include_summary=False,
            hash_values=True,
            hash_salt="007",
        ),
        mcp=Mcp(False, 1024),
        stats=Stats(False),
    )


def test_format_1_with_the_net_opens(path):
    config = load(path, (FORMATS / "config-v1-net.yaml").read_bytes())
    assert config.net == Net(True, ("docs/**", "*.snap"), 1.5, 8)
    assert config.pii.value_allowlist == {"private_ips"}
    assert Placeholders(config.pii).make("email", "ann@corp.example") == "[PII:email:36c27f56529ac96f]"


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("net:\n  enabled: true", "2: net.enabled needs a secret pii.hash_salt"),
        (
            "pii: {stable_placeholders: on, hash_salt: short}",
            "1: pii has stable_placeholders, which needs a secret",
        ),
        ("pii: {stable_placeholders: on, hash_salt: 0123456789abcdef, redaction: x}", "1: pii has stable_"),
    ],
)
def test_what_is_keyed_needs_a_salt(path, content, problem):
    assert problems(path, content)[0].startswith(problem)


def test_the_rust_gates_file_opens(path):
    config = load(path, (FORMATS / "config-rust-0.9.yaml").read_bytes())
    assert config.tools["curl"] == Tool(pipe="jq -c .")
    assert config.tools["mariadb"] == Tool()
    assert config.pii.column_denylist == {"secret_token"}
    assert config.pii.patterns == (Pattern("custom_id", r"\bID-\d{6}\b", 0.9),)


def test_the_manuals_examples_open(path):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/config.md").read_text(), re.S)
    assert examples
    assert all(load(path, example) != Config() for example in examples)


def test_no_file_and_an_empty_file_give_the_defaults(path):
    assert load_config() == load(path, "") == load(path, "# nothing\npii:\ntools:\n") == Config()


def test_a_file_that_cannot_be_read_is_not_a_missing_one(path):
    path.symlink_to("elsewhere")
    with pytest.raises(ConfigError, match="cannot be read"):
        load_config()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: "---\n# Réglages\n" + text.rstrip(),
        lambda text: text.replace("reject", "Reject").replace("true", "TRUE").replace("false", "'no'"),
    ],
)
def test_files_as_people_save_them(path, save):
    text = (FORMATS / "config-v1.yaml").read_text()
    assert load(path, save(text)) == load(path, text)


def test_names_stay_text(path):
    config = load(path, "pii: {column_denylist: [no, 007, 'null', ' Prénom ']}")
    assert config.pii.column_denylist == {"no", "007", "null", "prénom"}


def test_anchors_and_merges(path):
    tools = load(path, "tools:\n  mysql: &m {sql_arg: -e}\n  mariadb: {<<: *m, pipe: cat}\n").tools
    assert tools["mariadb"] == Tool("-e", pipe="cat")


def test_every_problem_is_named_with_its_line(path):
    text = """\
enabeld: true
tools:
  psql:
    sql_args: -c
  psql: {}
pii:
  action: redcat
  confidence_threshold: 80
  patterns:
    a: {regex: '(', confidence: 1}
    b: {regex: x}
hash_values: true
"""
    assert problems(path, text) == [
        "1: unknown key 'enabeld'. Did you mean 'enabled'?",
        "4: unknown key 'tools.psql.sql_args'. Did you mean 'sql_arg'?",
        "5: 'psql' is already set on line 3. Keep one.",
        "7: pii.action cannot be 'redcat'. Did you mean 'redact'?",
        "8: pii.confidence_threshold must be a number from 0 to 1, such as 0.8.",
        "10: pii.patterns.a.regex is not a valid RE2 pattern: missing ): (.",
        "11: pii.patterns.b needs a confidence.",
        "12: unknown key 'hash_values'. It belongs under 'pii'; check the indentation.",
    ]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("Enabled: true", "1: .*Did you mean 'enabled'"),
        ("enabled: maybe", "1: enabled must be true or false"),
        ("enabled:false", "1: the file must hold 'key: value' lines"),
        ("version: 2", "1: version must be 1"),
        ("tools: [psql]", "1: tools must hold"),
        ("tools:\n  /usr/bin/psql: {}", "2: .*bare name"),
        ("tools:\n  psql:\n    json_tool: x", "3: .*needs sql_arg"),
        ("tools:\n\tpsql: {}", "2: .*not tabs"),
        ("pii:\n  redaction: [PII]", "2: .*in quotes"),
        ("pii:\n  column_denylist: a, b", "2: .*must be a list"),
        ("pii:\n  column_denylist:\n  - a\n  - b: c", "4: .*must be text"),
        ("pii:\n  column_denylist: [a]\n  column_names: [b]", "1: .*old name"),
        ("pii:\n  column_name_boost: nan", "2: .*from 0 to 1"),
        ('pii:\n  patterns:\n    a:\n      regex: "\\d"', "4: .*single quotes"),
        ('pii:\n  patterns:\n    a: {regex: "\\bx", confidence: 1}', "3: .*backspace"),
        ("mcp:\n  max_payload_bytes: 5MB", "2: .*whole number"),
        ("enabled: true\n# caf\xe9 au lait\n".encode("latin-1"), "2: .*UTF-8"),
        ("enabled: true\n---\nenabled: false", "2: not valid YAML"),
        ("tools: &a {psql: *a}", "1: .*contains itself"),
    ],
)
def test_a_mistake_is_named(path, content, problem):
    [found] = problems(path, content)
    assert re.match(problem, found)


def test_a_syntax_error_does_not_quote_the_salt(path):
    assert "s3cret" not in problems(path, "pii:\n  hash_salt: 's3cret\n")[0]


def test_loading_stays_light(path):
    edit.ensure_starter()
    code = "import sys, gate.config.load as m; m.load_config(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "yaml" in loaded
    assert not {"pydantic", "dataclasses", "difflib", "re2"}.intersection(loaded)


def test_the_starter_guards_the_usual_clients_and_never_replaces_a_file(path):
    assert edit.ensure_starter()
    tools = load_config().tools
    assert tools.keys() >= {"psql", "mysql", "mariadb", "sqlite3", "databricks", "curl", "pg_dump"}
    assert not any(tool.pipe for tool in tools.values())
    path.write_text("# mine")
    assert not edit.ensure_starter()
    assert path.read_text() == "# mine"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# é", "# é\npii: {column_allowlist: [city]}\n"),
        ("pii:  # c\n", "pii: {column_allowlist: [city]}  # c\n"),
        ("pii: {}\n", "pii: {column_allowlist: [city]}\n"),
        ("pii:\n    action: warn\n", "pii:\n    column_allowlist: [city]\n    action: warn\n"),
        ("pii:\n  column_allowlist:\n  # - a\n", "pii:\n  column_allowlist: [city]\n  # - a\n"),
        ("pii:\n  column_allowlist: [a] # c\n", "pii:\n  column_allowlist: [a, city] # c\n"),
        (
            "\ufeffpii:\n  column_allowlist:\n  - a # é\n  # next\n",
            "\ufeffpii:\n  column_allowlist:\n  - a # é\n  - city\n  # next\n",
        ),
        ("pii:\n  column_allowlist:\n    - a", "pii:\n  column_allowlist:\n    - a\n    - city"),
    ],
)
def test_allow_changes_nothing_else(path, before, after, newline):
    newline = newline if "\n" in before else "\n"
    original = load(path, before.replace("\n", newline))
    assert edit.allow(["City", "city"]) == ["city"]
    assert edit.allow(["city"]) == []
    assert path.read_bytes().decode() == after.replace("\n", newline)
    assert edit.disallow(["CITY", "other"]) == ["city"]
    assert load_config() == original


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (" [city, a, City]", " [a]"),
        ("\n    - a\n    - city\n\n  # about action\n", "\n    - a\n\n  # about action\n"),
        ("\n    - city  # why\n    - a\n", "\n    # why\n    - a\n"),
    ],
)
def test_disallow_keeps_comments(path, before, after):
    path.write_text(f"pii:\n  column_allowlist:{before}")
    edit.disallow(["city"])
    assert path.read_text() == f"pii:\n  column_allowlist:{after}"


def test_odd_column_names_stay_text(path):
    names = ["no", "null", "a: b", "x]\nenabled: false", "#1", "straße", '"q"', "🙂"]
    edit.allow(names)
    assert load_config().pii.column_allowlist == set(names)
    assert load_config().enabled


def test_switching_off_and_on_restores_the_file(path):
    edit.ensure_starter()
    starter = path.read_bytes()
    edit.set_enabled(False)
    assert not load_config().enabled
    edit.set_enabled(True)
    assert path.read_bytes() == starter


@pytest.mark.parametrize("text", ["pii: [", "pii:\n  column_denylist: &a [x]\n  column_allowlist: *a\n"])
def test_an_unsafe_edit_is_refused(path, text):
    path.write_text(text)
    with pytest.raises(GateError):
        edit.allow(["city"])
    assert path.read_text() == text


def test_writing_keeps_links_mode_and_owner(tmp_path):
    real, link = tmp_path / "dotfiles/real", tmp_path / "link"
    write_atomic(real, "old")
    real.chmod(0o640)
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(real, *owner)
    link.symlink_to(real)
    write_atomic(link, "new\r\n")
    assert link.is_symlink()
    assert real.read_bytes() == b"new\r\n"
    assert (real.stat().st_mode & 0o777, real.stat().st_uid, real.stat().st_gid) == (0o640, *owner)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_atomic(tmp_path / "file", "old")
    with pytest.raises(UnicodeError):
        write_atomic(tmp_path / "file", "\ud800")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("file", "old")]
