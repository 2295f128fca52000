"""`gate agent pi` with the real Pi. Only the model is scripted."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests import agent_scripts
from tests.scripted_model import Call, ScriptedModel, in_order, tool_results

BIN = Path(__file__).parent / "node_modules/.bin"


@pytest.fixture
def start(rig, bare_environment, tmp_path):
    def run(role, model, environment, *more, mode=("-p", "go"), stdin=subprocess.DEVNULL):
        home = tmp_path / role
        (home / ".pi/agent").mkdir(parents=True, exist_ok=True)
        mock = {
            "baseUrl": f"{model.url}/v1",
            "api": "openai-completions",
            "apiKey": "x",
            "models": [{"id": "m"}],
        }
        (home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"mock": mock}}))
        (home / "AGENTS.md").write_text("the text of a private file")
        gate = Path(sys.executable).with_name("gate")
        process = subprocess.Popen(
            [gate, "agent", "pi", "--role", role, "--", "--model", "mock/m", *more, *mode],
            env={"HOME": str(home), "PATH": f"{BIN}:{bare_environment['PATH']}", "PI_OFFLINE": "1"}
            | environment,
            cwd=home,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        rig.stack.enter_context(process)
        rig.stack.callback(process.terminate)
        return process

    return run


def test_two_agents_fill_the_target_and_then_move_a_delta(bank, gate, start):
    agent_scripts.fill_then_delta(bank, gate, start)


def test_a_producer_model_that_overreaches_is_refused_or_capped(bank, start, tmp_path):
    agent_scripts.overreach(bank, start, tmp_path)


def test_a_shell_that_the_user_switches_back_on_is_still_blocked(bank, start, tmp_path):
    with ScriptedModel(in_order(Call("bash", {"command": f"touch {tmp_path}/ran"}), "done")) as model:
        start("producer", model, bank.producer_environment, "--tools", "bash").communicate(timeout=120)
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["bash"]
    assert agent_scripts.ALLOWED in tool_results(model.requests[-1])[0]
    assert not (tmp_path / "ran").exists()


def test_the_users_own_shell_command_does_not_run(bank, start, tmp_path):
    with ScriptedModel(in_order("done")) as model:
        pi = start(
            "consumer", model, bank.consumer_environment, mode=("--mode", "rpc"), stdin=subprocess.PIPE
        )
        print(json.dumps({"type": "bash", "command": f"touch {tmp_path}/ran"}), file=pi.stdin, flush=True)
        reply = next(line for line in pi.stdout if json.loads(line).get("command") == "bash")
    assert "has no shell" in reply and not (tmp_path / "ran").exists()


def test_pi_gets_no_url_and_no_key(bank, start, tmp_path):
    seen, witness = tmp_path / "seen.json", tmp_path / "witness.ts"
    witness.write_text(f"""
        import {{ writeFileSync }} from "node:fs"
        export default () => writeFileSync("{seen}", JSON.stringify([process.env, process.argv]))
    """)
    environment = bank.producer_environment | {"PGPASSWORD": "secret-too", "PROVIDER_KEY": "kept"}
    environment |= {"DATABASE_URL": environment["GATE_SOURCE_URL"], "MY_KEY": bank.key}
    with ScriptedModel(in_order("done")) as model:
        start("producer", model, environment, "--extension", witness).communicate(timeout=120)
    assert json.loads(seen.read_text())[0]["PROVIDER_KEY"] == "kept"
    assert "secret-" not in seen.read_text() and bank.key not in seen.read_text()
