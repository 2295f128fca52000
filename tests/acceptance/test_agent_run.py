"""`gate agent run` and `gate agent serve`, as real processes."""

import json
import subprocess
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from gate.cli import main
from tests import agent_scripts
from tests.scripted_model import Call, ScriptedModel, in_order


@pytest.fixture
def start(rig):
    def run(role, model, environment, *more):
        options = ["--model", "m", "--base-url", f"{model.url}/v1", *more, "go"]
        return rig.start("agent", "run", *options, environment=environment | {"PI_DB_ROLE": role})

    return run


def test_two_agents_fill_the_target_and_then_move_a_delta(bank, gate, start):
    agent_scripts.fill_then_delta(bank, gate, start)


def test_a_producer_model_that_overreaches_is_refused_or_capped(bank, start, tmp_path):
    agent_scripts.overreach(bank, start, tmp_path)


def test_a_model_that_never_ends_meets_the_step_limit(bank, start):
    with ScriptedModel(in_order(Call("watermark", {}))) as model:
        agent = start("consumer", model, bank.consumer_environment, "--max-steps", 3)
        _, errors = agent.communicate(timeout=60)
    assert (agent.returncode, len(model.requests)) == (1, 3)
    assert "--max-steps" in errors.splitlines()[-1]


@pytest.mark.parametrize(
    ("model", "remedy"),
    [
        ("openai:gpt-5", "OPENAI_API_KEY"),
        ("groq:any", "pydantic-ai-slim[groq]"),
        ("nonsense", "PROVIDER:NAME"),
    ],
)
def test_a_model_that_cannot_start_gets_one_line(gate, model, remedy):
    done = gate("agent", "run", "--role", "consumer", "--model", model)
    [line] = done.stderr.splitlines()
    assert done.returncode == 2 and remedy in line


@pytest.mark.parametrize(
    ("action", "module", "extra"), [("serve", "mcp", "mcp"), ("run --model m", "pydantic_ai", "agent")]
)
def test_a_missing_extra_gets_one_line(monkeypatch, capsys, action, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(sys, "argv", f"gate agent {action} --role consumer".split())
    assert main() == 2
    [line] = capsys.readouterr().err.splitlines()
    assert f"pip install '.[{extra}]'" in line


def test_the_official_mcp_client_gets_the_roles_tools_only(bank, bare_environment):
    server = StdioServerParameters(
        command=str(Path(sys.executable).with_name("gate")),
        args=["agent", "serve", "--role", "producer"],
        env=bare_environment | bank.producer_environment,
    )

    async def talk():
        async with Client(server) as client:
            return (
                await client.list_tools(),
                await client.call_tool("query_masked", {"entity": "customers"}),
                await client.call_tool("bash", {"command": "id"}),
            )

    listed, page, shell = anyio.run(talk)
    assert [tool.name for tool in listed.tools] == ["mailbox_wait", "mailbox_send", "query_masked"]
    assert not page.is_error and json.loads(page.content[0].text)["count"] == 20
    agent_scripts.assert_no_raw_value(bank, page.model_dump_json())
    assert shell.is_error and agent_scripts.ALLOWED in shell.content[0].text


def test_the_mcp_server_ends_with_its_client_even_in_a_long_wait(bank, bare_environment):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "mailbox_wait", "arguments": {"timeout": 300}}},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command, environment = (
        ["gate", "agent", "serve", "--role=consumer"],
        bare_environment | bank.consumer_environment,
    )
    server = bank.stack.enter_context(subprocess.Popen(command, env=environment, text=True, **pipes))
    bank.stack.callback(server.kill)
    for message in messages:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
    assert json.loads(server.stderr.readline())["event"] == "call"
    _, errors = server.communicate(timeout=30)
    assert server.returncode == 0, errors


def test_references_pass_from_one_process_to_the_next(bank, gate):
    def call(role, tool, **arguments):
        environment = getattr(bank, f"{role}_environment")
        done = gate("agent", "call", "--role", role, tool, "-", env=environment, stdin=json.dumps(arguments))
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    call("consumer", "mailbox_send", entity="customers", limit=5)
    asked = call("producer", "mailbox_wait")
    page = call("producer", "query_masked", **asked["request"])
    call("producer", "mailbox_send", reply_to=asked["id"], ref=page["ref"])
    reply = call("consumer", "mailbox_wait")
    assert reply["rows"] == page["rows"]
    assert call("consumer", "insert_rows", message=reply["id"])["written"] == 5


def test_tools_lists_a_role_without_a_database(gate, bank):
    done = gate("agent", "tools", "--json", "--policy", bank.policy, env={"PI_DB_ROLE": " Producer"})
    tools = {tool["name"]: tool for tool in json.loads(done.stdout)}
    assert "cards: id, account_id, card_number*, brand" in tools["query_masked"]["description"]
    assert set(tools["query_masked"]["input_schema"]["properties"]) == {"entity", "limit", "after", "where"}
    assert "query_local(sql)" in gate("agent", "tools", "--role", "consumer").stdout


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("tools", 2, "--role or PI_DB_ROLE"),
        ("tools --role consumer --source postgresql://u:hunter2@/db", 2, "takes no --source"),
        ("call --role consumer watermark", 2, "needs --target"),
        ("call --role consumer query_masked {}", 1, "Allowed: mailbox_wait, mailbox_send, insert_rows"),
        ("call --role consumer watermark --trace no/such/folder", 2, "no/such/folder"),
    ],
)
def test_mistakes_on_the_command_line(gate, arguments, code, words):
    done = gate("agent", *arguments.split())
    assert done.returncode == code
    assert words in done.stdout + done.stderr and "hunter2" not in done.stdout + done.stderr
