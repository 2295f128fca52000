"""What the first release's `gate init` wrote, for every harness, keeps its placeholders and its coverage."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

FILES = json.loads((Path(__file__).parents[1] / "formats/installed-v1.json").read_text())
GATE = Path(sys.executable).with_name("gate")
ROWS = "id,email,ip\n1,ann@kestrel.io,10.0.0.4\n"


@pytest.fixture(autouse=True)
def installed(gate):
    for name, text in FILES.items():
        (gate.home / name).parent.mkdir(parents=True, exist_ok=True)
        text = text.replace("/home/you/.local/bin/gate", str(GATE)).replace("/home/you", str(gate.home))
        (gate.home / name).write_text(text)


def test_its_hook_still_guards_and_a_file_stays_redacted(gate, bare_environment, tmp_path):
    (entry,) = json.loads(FILES[".claude/settings.json"])["hooks"]["PreToolUse"][0]["hooks"]
    call = {"tool_name": "Bash", "tool_input": {"command": "sqlite3 :memory: \"select 'a@kestrel.io'\" > f"}}
    options = {"env": bare_environment, "cwd": tmp_path, "capture_output": True, "text": True, "check": True}
    reply = json.loads(
        subprocess.run(["sh", "-c", entry["command"]], input=json.dumps(call), **options).stdout
    )
    subprocess.run(["bash", "-c", reply["hookSpecificOutput"]["updatedInput"]["command"]], **options)
    assert (tmp_path / "f").read_text() == "[PII:email]\n"


def test_its_hooks_are_current_and_validate_says_how_to_get_the_rest(gate):
    report = json.loads(gate("validate", "--json").stdout)
    assert len(report["hooks"]) == 7
    inactive = [(hook["harness"], hook["reason"][:18]) for hook in report["hooks"] if not hook["active"]]
    assert inactive == [("codex", "Codex skips a hook")]  # until it is trusted
    assert "gate config --upgrade" in report["warnings"][-1]


def test_init_leaves_its_placeholders_alone_until_it_is_upgraded(gate):
    assert gate("init").returncode == 0
    assert gate("run", stdin=ROWS).stdout == "id,email,ip\n1,[PII:email],[PII:ip]\n"
    assert (gate("config", "--upgrade").returncode, gate("init").returncode) == (0, 0)
    assert gate("run", stdin=ROWS).stdout.endswith("],10.0.0.4\n")
    covered = {
        each["harness"]: each["covered"] for each in json.loads(gate("validate", "--json").stdout)["coverage"]
    }
    assert "file reads and searches" in covered["claude-code"] and covered["pi"] == ["guarded commands"]
