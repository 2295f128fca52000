"""The proxy as a process, in front of servers that misbehave."""

import json
import os
import select
import signal
import subprocess
import sys

import pytest

ECHO = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"result": request["params"], "jsonrpc": "2.0", "id": request["id"]}), flush=True)
"""
# It and its child ignore both the end of input and SIGTERM, and hold a FIFO open for as long as they live.
STUBBORN = "trap '' TERM INT HUP; exec 3>alive; sleep 60 & echo ready >&2; wait"


def requests(*texts):
    calls = ({"id": id, "method": "tools/call", "params": {"text": text}} for id, text in enumerate(texts))
    return "".join(json.dumps(call) + "\n" for call in calls)


def configure(tmp_path, text):
    (tmp_path / "config.yaml").write_text(text)
    return {"GATE_CONFIG": str(tmp_path / "config.yaml")}


def test_many_requests_in_flight(gate):
    texts = [f"{number} to a{number}@example.com {'. ' * 500}" for number in range(500)]
    result = gate("mcp", sys.executable, "-c", ECHO, stdin=requests(*texts))
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [answer["result"]["text"].rstrip(". ") for answer in answers] == [
        f"{number} to [PII:email]" for number in range(500)
    ]
    assert (result.returncode, result.stderr) == (0, "")


def test_an_oversized_answer_becomes_an_error_and_the_session_goes_on(gate, tmp_path):
    env = configure(tmp_path, "mcp: {max_payload_bytes: 1000}")
    result = gate("mcp", "--", sys.executable, "-c", ECHO, stdin=requests("Alice " * 50_000, "ok"), env=env)
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["id"], first["error"]["code"], second["result"]) == (0, -32603, {"text": "ok"})
    assert "max_payload_bytes" in first["error"]["message"]
    assert "Alice" not in result.stdout + result.stderr


def test_a_slow_answer_outlasts_the_end_of_input(gate):
    server = """read request; sleep 1.5; echo '{"id":0,"result":{}}'"""
    assert gate("mcp", "sh", "-c", server, stdin=requests("x")).stdout == '{"id":0,"result":{}}\n'


def test_log_and_exit_code(gate):
    server = "printf 'a\\0b' >&2; sleep 0.5; echo 'died on alice@example.com' >&2; exit 3"
    result = gate("mcp", "--", "sh", "-c", server)
    assert (result.returncode, result.stdout) == (3, "")
    assert result.stderr.endswith("died on [PII:email]\n")


@pytest.mark.parametrize("setting", ["enabled: false", "mcp: {redact_tool_results: false}"])
def test_switched_off(gate, tmp_path, setting):
    result = gate("mcp", "--", "echo", "alice@example.com", env=configure(tmp_path, setting))
    assert result.stdout == "alice@example.com\n"
    assert "not guarded" in result.stderr


def test_a_broken_config_starts_no_server(gate, tmp_path):
    result = gate("mcp", "--", "touch", "started", env=configure(tmp_path, "pii: {action: redcat}"))
    assert result.returncode == 2
    assert not (tmp_path / "started").exists()


def test_mistakes(gate):
    assert gate("mcp", "--").returncode == 2
    result = gate("mcp", "--", "no-such-server")
    assert (result.returncode, len(result.stderr.splitlines())) == (127, 1)


@pytest.mark.parametrize(
    "ending", [None, signal.SIGTERM, signal.SIGKILL], ids=["end of input", "TERM", "KILL"]
)
def test_no_orphan_is_left(ending, bare_environment, tmp_path):
    os.mkfifo(tmp_path / "alive")
    pipe = subprocess.PIPE
    command = ["gate", "mcp", "--", "sh", "-c", STUBBORN]
    with (
        subprocess.Popen(command, stdin=pipe, stderr=pipe, env=bare_environment, cwd=tmp_path) as proxy,
        open(tmp_path / "alive") as alive,
    ):
        assert proxy.stderr.readline() == b"ready\n"
        assert not select.select([alive], [], [], 0)[0]
        if ending:
            proxy.send_signal(ending)
        else:
            proxy.stdin.close()
        assert select.select([alive], [], [], 20)[0], "a process still holds the FIFO"
