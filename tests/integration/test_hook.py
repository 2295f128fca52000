"""`gate hook`, and the filter in front of it, as a harness calls them."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gate.intercept.hook.decision import possible_tools
from gate.intercept.hook.shell import rewrite

GATE = Path(sys.executable).with_name("gate")
NEW = {"command": f"{shlex.quote(str(GATE))} run -- psql -l", "description": "d"}
PRE_TOOL_USE = {"hookEventName": "PreToolUse"}


def call(command, **fields):
    return json.dumps({"tool_name": "Bash", "tool_input": {"command": command, "description": "d"}, **fields})


def write_config(home, text, age=60):
    path = home / ".config/gate/config.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (time.time() - age,) * 2)
    return path


@pytest.fixture
def hook(gate):
    write_config(gate.home, "tools:\n  psql: {}\n")
    return lambda payload, *flags: gate("hook", *flags, stdin=payload)


@pytest.mark.parametrize(
    ("harness", "reply"),
    [
        ("claude-code", {"hookSpecificOutput": {**PRE_TOOL_USE, "updatedInput": NEW}}),
        (
            "codex",
            {"hookSpecificOutput": {**PRE_TOOL_USE, "permissionDecision": "allow", "updatedInput": NEW}},
        ),
        ("gemini", {"hookSpecificOutput": {"tool_input": NEW}}),
        ("copilot", {"modifiedArgs": NEW}),
        ("cursor", {"permission": "allow", "updated_input": NEW}),
        ("pi", {"command": NEW["command"]}),
    ],
)
def test_each_harness_gets_its_own_reply(hook, harness, reply):
    assert json.loads(hook("\ufeff" + call("psql -l"), "--format", harness).stdout) == reply


def test_an_unrelated_command_gets_no_reply_except_in_cursor(hook):
    assert hook(call("ls")).stdout == ""
    assert json.loads(hook(call("ls"), "--format", "cursor").stdout) == {"permission": "allow"}


def test_copilot_may_send_its_arguments_as_text(hook):
    payload = {"toolName": "bash", "toolArgs": json.dumps({"command": "psql -l", "description": "d"})}
    assert json.loads(hook(json.dumps(payload), "--format", "copilot").stdout) == {"modifiedArgs": NEW}
    patch = hook(json.dumps({"toolName": "apply_patch", "toolArgs": "+psql"}), "--format", "copilot")
    assert (patch.returncode, patch.stdout) == (0, "")


@pytest.mark.parametrize("payload", ["", "psql", "[]", "{}", call(["psql"]), call("psql \ud800")])
def test_a_payload_that_cannot_be_read_is_denied(hook, payload):
    done = hook(payload)
    assert (done.returncode, done.stdout) == (2, "")
    assert "denied" in done.stderr


def test_copilot_leaves_an_mcp_tools_command_argument_alone(hook):
    for command in ("psql -l", ["psql"]):
        done = hook(
            json.dumps({"toolName": "ssh-run", "toolArgs": {"command": command}}), "--format", "copilot"
        )
        assert (done.returncode, done.stdout) == (0, "")


def test_powershell_is_denied_a_guarded_tool(hook):
    assert "POSIX shell" in hook(call("psql -l", tool_name="PowerShell")).stdout


def test_a_disabled_gate_passes_everything(hook, gate):
    write_config(gate.home, "enabled: false\ntools: {psql: {}}")
    assert hook(call("psql -l")).stdout == ""


def test_a_typo_in_the_config_denies_only_what_might_be_guarded(hook, gate):
    write_config(gate.home, "tools:\n  tkdbr: {}\npii:\n  action: redakt\n")
    reply = json.loads(hook(call("cd / && tkdbr q")).stdout)["hookSpecificOutput"]
    assert reply["permissionDecision"] == "deny"
    assert "config.yaml:4" in reply["permissionDecisionReason"]
    assert hook(call("make action")).stdout == ""


@pytest.mark.parametrize(
    "text",
    ["tools: [a, my-db]", "tools:\n - my-db", "tools:\r\n\t'my-db'\r\n", "x: {my-db: {}", "Tools: my-db"],
)
def test_a_tool_is_found_in_a_broken_config(text):
    assert "my-db" in possible_tools(text)


def test_the_hook_imports_nothing_heavy(gate, hook):
    imports = gate("hook", stdin=call("psql"), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "tree_sitter" in imports
    assert not [name for name in ("pydantic", "psycopg", "faker", "sqlglot", "tomlkit") if name in imports]


class Filter:
    """An installed filter whose gate lies in an awkward folder and leaves a mark when it is started."""

    def __init__(self, shell, home):
        self.shell, self.home, self.mark = shell, home, home / "started"
        self.env = {"HOME": str(home), "PATH": "/nowhere"}
        self.gate = home / 'it\'s $(a) "b"/gate'
        self.gate.parent.mkdir()
        self.gate.write_text(
            f"#!{sys.executable}\nfrom gate.cli import main\nopen({str(self.mark)!r}, 'w')\nexit(main())"
        )
        self.gate.chmod(0o755)
        self.config = write_config(home, """tools: {psql: {}, "a'$(b)*": {}}""")
        subprocess.run([self.gate, "init"], env=self.env, check=True, capture_output=True)
        self.path = self.config.with_name("hook.sh")

    def __call__(self, payload, harness="pi", **env):
        self.mark.unlink(missing_ok=True)
        argv = [self.shell, self.path, harness]
        self.done = subprocess.run(argv, input=payload, env=self.env | env, capture_output=True, text=True)
        return json.loads(self.done.stdout or "{}")


@pytest.fixture(params=["/bin/sh", "/bin/bash"])
def sh(request, tmp_path):
    return Filter(request.param, tmp_path)


def test_an_unrelated_command_never_starts_python(sh):
    assert sh(call("""grep -r 'help' "/tmp" * \\\n  | wc""")) == {}
    assert (sh.done.returncode, sh.mark.exists()) == (0, False)
    assert sh(call("ls"), "cursor") == {"permission": "allow"}
    assert not sh.mark.exists()


def test_the_filter_misses_nothing_that_the_hook_would_catch(sh):
    for command in ["psql", "p's'\"q\"\\l", "ps\\\nql", "ls\npsql"]:
        assert (
            sh(call(command))
            == {"command": rewrite(command, {"psql"}, [str(sh.gate)])}
            != {"command": command}
        )
    assert "run -- psql" in sh('{\r\n"tool_input":\r\n{"command": "p\\u0073ql"}}')["command"]


def test_a_hand_edit_takes_effect_at_once_and_the_filter_catches_up(sh):
    sh.config.write_text("tools: {duckdb: {}}")
    assert sh(call("duckdb"))
    write_config(sh.home, "tools: {usql: {}}", age=600)  # as when a backup is put back
    assert sh(call("usql"))
    assert (sh(call("duckdb")), sh.mark.exists()) == ({}, False)


def test_a_config_that_has_just_changed_is_not_relied_on(sh):
    now = write_config(sh.home, "tools: {duckdb: {}}", age=-1).stat().st_mtime_ns
    sh(call("ls"))
    sh.config.write_text("tools: {usql: {}}")
    os.utime(sh.config, ns=(now, now))
    assert sh(call("usql"))


def test_another_config_of_the_same_age_is_noticed(sh):
    other = sh.home / "other.yaml"
    other.write_text("tools: {duckdb: {}}")
    os.utime(other, ns=(sh.config.stat().st_mtime_ns,) * 2)
    assert sh(call("duckdb"), GATE_CONFIG=str(other))
    assert sh(call("psql"))


def test_tools_from_before_the_config_broke_are_still_denied(sh):
    write_config(sh.home, "tools: {duckdb: {}}", age=30)
    sh(call("ls"))
    sh.config.write_bytes(b"\xff")
    assert "deny" in sh(call("duckdb"))
    assert sh(call("ls")) == {}


def test_a_missing_config_does_not_turn_an_installed_hook_off(sh):
    assert "no config at /typo.yaml" in sh(call("psql"), GATE_CONFIG="/typo.yaml")["deny"]
    sh.config.unlink()
    assert "deny" in sh(call("psql"))
    assert sh(call("ls")) == {}
    report = subprocess.run([sh.gate, "validate"], env=sh.env, cwd=sh.home, capture_output=True, text=True)
    assert report.returncode == 1 and "guarded commands are denied" in report.stdout


def test_an_emptied_config_does_not_turn_an_installed_hook_off(sh):
    sh.config.write_text("")
    assert ["is empty" in sh(call("psql"))["deny"] for _ in range(2)] == [True, True]
    assert sh(call("ls")) == {}
    report = subprocess.run([sh.gate, "validate"], env=sh.env, cwd=sh.home, capture_output=True, text=True)
    assert report.returncode == 1 and "guarded commands are denied" in report.stdout


def test_a_gate_that_has_gone_blocks_guarded_commands_only(sh):
    sh.gate.unlink()
    sh(call("psql"))
    assert sh.done.returncode == 2 and "was not run" in sh.done.stderr
    sh(call("ls"))
    assert sh.done.returncode == 0
