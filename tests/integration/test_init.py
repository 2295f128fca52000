"""`gate init`, `uninstall`, `protect` and `unprotect`, in a throwaway home folder."""

import json
import os
import re
import sys
import tomllib
from pathlib import Path

import pytest

from gate.config.load import load_config
from gate.harness import jsonc
from gate.harness.catalog import HARNESSES

GATE = str(Path(sys.executable).with_name("gate"))
OTHER_HOOK = '{"matcher": "Edit", "hooks": [{"type": "command", "command": "lint"}]}'
SETTINGS = {
    "indented": '{\n    "model": "é",\n    "env": {"A": 1.10}\n}\n',
    "windows": '\ufeff{\r\n\t"model": "x"\r\n}',
    "comments": '// mine\n{\n  "model": "x", // why\n  /* soon */\n}\n',
    "remark": '{\n  "model": "x" // why\n}\n',
    "one line": f'{{"hooks": {{"PreToolUse": [{OTHER_HOOK}]}}}}',
}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def read(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.parse(text).value


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def succeeds(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_harness_installs_repeatably_and_uninstalls_from_any_folder(gate, tmp_path):
    project = tmp_path / "my project"
    project.mkdir()
    for name in HARNESSES:
        succeeds(gate("init", "--harness", name))
        succeeds(gate("init", "--harness", name, "--scope", "project", cwd=project))
    installed = snapshot(tmp_path)
    assert len(installed) == 2 * sum(1 + len(harness.net_plugin) for harness in HARNESSES.values()) + 3
    assert "already" in succeeds(gate("init", "--harness", "cursor"))
    assert snapshot(tmp_path) == installed
    succeeds(gate("uninstall", "--yes"))
    assert snapshot(tmp_path) == {}


@pytest.mark.parametrize("text", SETTINGS.values(), ids=SETTINGS)
def test_the_rest_of_a_settings_file_stays_byte_for_byte(gate, text):
    path = put(gate.home / ".gemini/settings.json", text)
    before = read(path)
    succeeds(gate("init", "--harness", "gemini"))
    after = read(path)
    assert after["hooks"].pop("BeforeTool")[0]["hooks"][0]["timeout"] == 30000
    assert len(after["hooks"].pop("AfterTool")) == 1
    assert after == {"hooks": {}} | before
    assert "\r\n" not in text or b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    succeeds(gate("uninstall", "--yes"))
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize("text", ["", " \n", "{}", '{"hooks": null}', '{"hooks": {"PreToolUse": []}}'])
def test_an_empty_file_takes_the_hook(gate, text):
    path = put(gate.home / ".claude/settings.json", text)
    succeeds(gate("init"))
    assert json.loads(path.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["onFailure"] == "block"


@pytest.mark.parametrize("text", ['{"a": ', "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": {}}}'])
def test_a_file_that_cannot_be_edited_is_left_as_it_is(gate, text):
    path = put(gate.home / ".claude/settings.json", text)
    done = gate("init")
    assert done.returncode == 2 and str(path) in done.stderr
    assert path.read_text() == text


def test_the_rust_gates_entry_is_replaced_and_its_neighbour_kept(gate):
    group = {"matcher": "Bash", "hooks": [{"command": "gate hook"}, {"command": "delegate hook"}]}
    path = put(gate.home / ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [group]}}))
    succeeds(gate("init"))
    commands = [hook["command"] for group in read(path)["hooks"]["PreToolUse"] for hook in group["hooks"]]
    assert commands == ["delegate hook", HARNESSES["claude-code"].command]


def test_a_new_config_has_everything_on_and_a_secret_salt_of_its_own(gate, tmp_path, monkeypatch):
    paths = [tmp_path / "a.yaml", tmp_path / "b.yaml"]
    configs = []
    for path in paths:
        succeeds(gate("init", env={"GATE_CONFIG": str(path)}))
        monkeypatch.setenv("GATE_CONFIG", str(path))
        configs.append(load_config())
    first, second = configs
    assert first.net.enabled and first.pii.stable_placeholders and "private_ips" in first.pii.value_allowlist
    assert {"pg_dump", "duckdb", "mongosh", "redis-cli", "mysqldump"} <= first.tools.keys()
    assert first.pii.hash_salt != second.pii.hash_salt and paths[0].stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("harness", ["claude-code", "gemini", "pi"])
def test_an_existing_config_keeps_its_placeholders_and_coverage_until_it_is_upgraded(gate, harness):
    put(
        gate.home / ".config/gate/config.yaml",
        "# mine\ntools:\n  psql: {}\npii:\n  value_allowlist:\n  - a@b.io\n",
    )
    succeeds(gate("init", "--harness", harness))
    assert len(snapshot(gate.home)) == 3
    assert gate("run", stdin="ann@corp.example 10.1.2.3").stdout == "[PII:email] [PII:ip]"
    report = succeeds(gate("validate"))
    assert f"{harness} covered: guarded commands." in report and "gate config --upgrade" in report

    assert "net.enabled" in succeeds(gate("config", "--upgrade"))
    assert gate("config", "--print").stdout.startswith("# mine")
    assert re.fullmatch(
        r"\[PII:email:\w{16}\] 10.1.2.3 a@b.io", gate("run", stdin="c@d.io 10.1.2.3 a@b.io").stdout
    )
    halfway = gate("validate")
    assert halfway.returncode == 1 and f"{harness} covered: guarded commands." in halfway.stdout
    succeeds(gate("init", "--harness", harness))
    report = json.loads(succeeds(gate("validate", "--json")))
    assert "file reads and searches" in report["coverage"][0]["covered"] and report["warnings"] == []


def test_uninstall_takes_the_nets_memory_too(gate):
    succeeds(gate("init"))
    succeeds(gate("run", stdin="surname: Vexley"))
    assert list(gate.home.rglob("*.sqlite"))
    succeeds(gate("uninstall", "--yes"))
    assert [path.name for path in snapshot(gate.home)] == ["stats.jsonl"]
    assert not (gate.home / ".claude/skills").exists()


def test_a_moved_settings_folder_is_followed(gate, tmp_path):
    succeeds(gate("init", "--harness", "gemini", env={"GEMINI_CLI_HOME": str(tmp_path / "moved")}))
    assert (tmp_path / "moved/.gemini/settings.json").exists()


def test_rules_that_will_stop_matching_are_named(gate):
    rules = {"permissions": {"deny": ["Bash(psql:*)", f"Bash({GATE} run -- psql:*)", "Bash(rm:*)"]}}
    put(gate.home / ".claude/settings.json", json.dumps(rules, indent=2))
    (warning,) = gate("init").stderr.splitlines()
    assert "settings.json:4: a rule about psql" in warning


def test_the_step_that_is_left_is_printed(gate):
    assert (
        "Not active yet: Codex skips a hook until you trust it" in gate("init", "--harness", "codex").stdout
    )


def test_a_file_that_the_harness_would_skip_is_named(gate):
    put(gate.home / ".claude/settings.json", SETTINGS["comments"])
    assert "cannot read a file with a comment or a trailing comma" in gate("init").stdout


SERVERS = {
    "claude-code": (
        ".claude.json",
        '{"mcpServers": {"web": {"url": "http://x"}},\n "projects": {"/p": {"mcpServers": {\n'
        '  "db": {"command": "npx", "args": [\n    "-y", // quiet\n    "a b"\n  ]}}}}}',
    ),
    "opencode": (
        ".config/opencode/opencode.jsonc",
        '{"mcp": {"web": {"type": "remote"}, "db": {"command": ["npx", "-y", "a b",],},}} // mine',
    ),
    "codex": (
        ".codex/config.toml",
        "\ufeff# mine\r\n[mcp_servers.web]\r\nurl = 'http://x'\r\n\r\n"
        "[mcp_servers.db]\r\ncommand = \"npx\" # why\r\nargs = ['-y', 'a b']\r\n"
        "[mcp_servers.db.env]\r\nA = '1'\r\n",
    ),
}


@pytest.mark.parametrize("harness", SERVERS)
def test_servers_are_wrapped_once_and_unwrapped_byte_for_byte(gate, harness):
    name, text = SERVERS[harness]
    path = put(gate.home / name, text)
    wrap = ("init", "--harness", harness, "--wrap-mcp")
    assert "would be wrapped" in succeeds(gate(*wrap))
    assert snapshot(gate.home) == {path: text.encode()}

    assert f"web ({path}): UNPROTECTED" in succeeds(gate(*wrap, "--yes"))
    wrapped = json.dumps(read(path)).replace(', "args": [', ", ")
    assert json.dumps([GATE, "mcp", "--name", "db", "--", "npx", "-y", "a b"])[1:] in wrapped
    assert "already wrapped" in succeeds(gate(*wrap, "--yes", "--servers", " db,"))
    succeeds(gate("uninstall", "--yes"))
    assert snapshot(gate.home) == {path: text.encode()}


def test_only_the_named_servers_are_wrapped(gate):
    text = '{"mcpServers": {"a": {"command": "x"}, "b": {"command": "y"}}}'
    path = put(gate.home / ".claude.json", text)
    assert "There are: a, b" in gate("init", "--wrap-mcp", "--servers", "c", "--yes").stderr
    succeeds(gate("init", "--wrap-mcp", "--servers", "b", "--yes"))
    assert [server["command"] for server in read(path)["mcpServers"].values()] == ["x", GATE]
    succeeds(gate("uninstall", "--yes"))
    assert path.read_text() == text


def test_servers_of_the_other_scope_are_not_passed_over_in_silence(gate, tmp_path):
    put(tmp_path / ".mcp.json", '{"mcpServers": {"db": {"command": "x"}}}')
    assert "not wrapped: db. Add --scope project" in gate("init", "--wrap-mcp", "--yes").stderr
    succeeds(gate("init", "--wrap-mcp", "--yes", "--scope", "project"))
    assert gate("init", "--wrap-mcp", "--yes").stderr == ""


def test_a_wrapper_that_has_moved_is_replaced(gate):
    server = {"command": "/gone/gate", "args": ["mcp", "--", "x"]}
    path = put(gate.home / ".claude.json", json.dumps({"mcpServers": {"a": server}}))
    succeeds(gate("init", "--wrap-mcp", "--yes"))
    assert read(path)["mcpServers"]["a"] == {"command": GATE, "args": ["mcp", "--name", "a", "--", "x"]}


def test_a_new_server_is_added_but_never_replaces_another(gate):
    add = ("init", "--harness", "codex", "--mcp", 'my "db".1', "--mcp-cmd")
    succeeds(gate(*add, "serve 'a b'"))
    succeeds(gate(*add, "serve 'a b'"))
    assert "already has another server" in gate(*add, "other").stderr
    assert read(gate.home / ".codex/config.toml")["mcp_servers"] == {
        'my "db".1': {"command": GATE, "args": ["mcp", "--name", 'my "db".1', "--", "serve", "a b"]}
    }


def test_uninstall_asks_and_keeps_the_filter_while_a_hook_needs_it(gate):
    succeeds(gate("init"))
    succeeds(gate("init", "--harness", "pi"))
    config = put(gate.home / ".config/gate/config.yaml", "tools: {psql: {}}")
    assert "no answer (--yes" in succeeds(gate("uninstall", stdin="y\n"))
    assert {path.name for path in snapshot(gate.home)} == {"gate.ts", "gate-net.ts", "hook.sh", "config.yaml"}
    succeeds(gate("uninstall", stdin="y\nYes\n"))
    assert list(snapshot(gate.home)) == [config]


@pytest.mark.parametrize("command", ["init", "uninstall", "protect", "unprotect"])
def test_an_agent_cannot_run_these(gate, command):
    assert "inside an agent's shell" in gate(command, env={"CLAUDECODE": "1"}).stderr


def test_protect_hands_the_files_to_root_and_back_or_asks_for_root(gate):
    succeeds(gate("init"))
    if os.geteuid() != 0:
        assert "only root" in gate("protect").stderr
        return
    folder = gate.home / ".config/gate"
    paths = [folder, folder / "config.yaml", folder / "hook.sh"]
    for path in (gate.home, *paths):
        os.chown(path, 4242, 4243)
    paths[1].chmod(0o620)
    succeeds(gate("protect"))
    assert {(path.stat().st_uid, path.stat().st_gid) for path in paths} == {(0, 4243)}
    assert paths[1].stat().st_mode & 0o777 == 0o640
    assert paths[1].stat().st_mtime_ns == paths[2].stat().st_mtime_ns
    succeeds(gate("unprotect"))
    assert {path.stat().st_uid for path in paths} == {4242}

    loose = put(gate.home / "gate.yaml", "")
    assert "holds other files" in gate("protect", env={"GATE_CONFIG": str(loose)}).stderr
    assert gate.home.stat().st_uid == 4242
