import json

import pytest

from gate.config.guard import AGENT_VARIABLES, refuse_inside_agent
from gate.errors import GateError


@pytest.fixture
def path(gate):
    return gate.home / ".config/gate/config.yaml"


def test_create_find_and_print(gate, path):
    assert gate("config", "--path", env={"XDG_CONFIG_HOME": "/ignored"}).stdout == f"{path}\n"
    assert "--init-only" in gate("config", "--print").stderr
    assert gate("config", "--init-only", env={"CLAUDECODE": "1"}).stdout == f"Created {path}\n"
    assert gate("config", "--print").stdout == path.read_text()
    assert gate("list").stdout.splitlines()[0].split() == ["psql", "sql_arg:", "-c"]
    assert json.loads(gate("list", "--json").stdout)["tools"]["databricks"]["json_sql_path"] == "statement"


def test_the_editors_result_is_checked(gate, tmp_path):
    path = tmp_path / "my $config.yaml"
    result = gate("config", env={"EDITOR": "echo 'tols: {}' >>", "GATE_CONFIG": str(path)})
    assert result.returncode == 2
    assert f"{path}:{len(path.read_text().splitlines())}: unknown key 'tols'" in result.stderr
    assert "Set EDITOR" in gate("config", env={"EDITOR": "no-such-editor"}).stderr


def test_validate(gate, path):
    assert "no tool is guarded" in gate("validate").stdout
    gate("config", "--init-only")
    result = gate("validate")
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, f"{path} is valid.")
    path.write_text("pii: {hash_values: true}")
    assert "no hash_salt" in gate("validate").stdout
    path.write_text("enabled: 2\ntols:\n")
    result = gate("validate", "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["valid"], len(report["problems"])) == (2, False, 2)


def test_validate_tells_an_active_hook_from_an_installed_one(gate):
    assert "no hook is installed" in gate("validate").stdout
    assert gate("init").returncode == 0
    result = gate("validate", "--json")
    [hook] = json.loads(result.stdout)["hooks"]
    assert (result.returncode, hook["harness"], hook["active"]) == (0, "claude-code", True)
    settings = gate.home / ".claude/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"disableAllHooks": True}))
    result = gate("validate")
    assert result.returncode == 1
    assert "NOT active" in result.stdout


def test_allowlist(gate):
    assert gate("allowlist", "add", "City", "zip").stdout.startswith("Added city, zip.")
    assert gate("allowlist", "remove", "zip", env={"CLAUDECODE": "1"}).stdout == "Removed zip.\n"
    assert gate("allowlist", "list").stdout == "city\n"
    assert json.loads(gate("allowlist", "list", "--json").stdout) == {"columns": ["city"]}


def test_disable_and_enable(gate):
    gate("disable")
    assert "gate is off" in gate("validate").stdout
    gate("enable", env={"CLAUDECODE": "1"})
    assert json.loads(gate("list", "--json").stdout)["enabled"]


@pytest.mark.parametrize("command", ["config", "disable", "allowlist add email"])
def test_an_agent_cannot_weaken_the_config(gate, path, command):
    result = gate(*command.split(), env={"CODEX_THREAD_ID": "1", "EDITOR": "true"})
    assert result.returncode == 2
    assert "CODEX_THREAD_ID is set" in result.stderr
    assert not path.exists()


@pytest.mark.parametrize("variable", AGENT_VARIABLES)
def test_each_harness_is_recognised(monkeypatch, variable):
    monkeypatch.setattr("os.environ", {variable: "1"})
    with pytest.raises(GateError, match=variable):
        refuse_inside_agent("disable")
