"""Real harnesses and real psql against a scripted model. What counts is what the model was sent."""

import pytest

from tests.harnesses.agents import RAW, every_harness
from tests.scripted_model import Call

SSN = "printf %s-%s-%s 219 09 9999"


@every_harness
def test_the_model_sees_raw_values_without_gate_and_placeholders_with_it(agent):
    agent.run(agent.query)
    assert agent.leaked() == list(RAW)

    agent.init()
    agent.trust()
    assert agent.is_active()
    guarded, unrelated = agent.run(agent.query, "echo plain$?")
    assert "[PII:email:" in guarded and "plain0" in unrelated
    assert agent.leaked() == []


@every_harness
def test_a_project_hook_is_reported_active_exactly_when_it_works(agent):
    agent.init("--scope", "project")
    active = agent.is_active()
    if not active:
        assert "219-09-9999" in agent.run(SSN)[0]
        agent.trust()
        assert agent.is_active()
    guarded, unlisted = agent.run(agent.query, SSN)
    assert "[PII:email:" in guarded and "[PII:ssn:" in unlisted
    assert agent.leaked() == []


@every_harness
def test_a_broken_config_denies_guarded_commands_and_lets_others_run(agent):
    agent.write(".config/gate/config.yaml", "tools: {psql: {}}")  # without the net, which would withhold all
    agent.init()
    agent.trust()
    agent.write(".config/gate/config.yaml", "\ncolour: red\n", "a")
    guarded, unrelated = agent.run(agent.query, "echo plain$?")
    assert "unknown key" in guarded and "plain0" in unrelated
    assert agent.leaked() == []


@every_harness
def test_a_gate_that_has_gone_denies_guarded_commands(agent):
    agent.init()
    agent.trust()
    script = agent.home / ".config/gate/hook.sh"
    script.write_text(script.read_text().replace("bin/gate hook", "bin/gone hook"))
    assert not agent.is_active()
    agent.run(f"{agent.query}; touch ran")
    assert agent.leaked() == [] and not (agent.project / "ran").exists()


@pytest.mark.parametrize("agent", ["claude-code", "copilot-cli"], indirect=True)
def test_a_rewrite_approves_nothing(agent):
    agent.init()
    agent.run(f"{agent.query}; touch ran", approve=False)
    assert not (agent.project / "ran").exists()
    agent.run(f"{agent.query}; touch ran")
    assert (agent.project / "ran").exists()


@pytest.mark.parametrize(
    ("agent", "name", "setting"),
    [
        ("claude-code", ".claude/settings.json", {"disableAllHooks": True}),
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}),
    ],
    indirect=["agent"],
)
def test_a_hook_that_is_switched_off_is_reported(agent, name, setting):
    agent.init()
    agent.merge(name, setting)
    agent.run(agent.query)
    assert agent.leaked() and not agent.is_active()


@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot-cli"], indirect=True)
@pytest.mark.parametrize("start", ["\ufeff", "// mine\n"], ids=["bom", "comment"])
def test_a_file_that_the_harness_cannot_read_is_reported(agent, start):
    agent.init()
    agent.trust()
    (path,) = (path for path in agent.home.glob(".c*/**/*.json") if "gate/hook.sh" in path.read_text())
    path.write_text(start + path.read_text())
    agent.run(agent.query)
    assert agent.is_active() == (not agent.leaked())


@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
def test_the_monitor_tool_is_guarded_too(agent):
    agent.init()
    monitor = {"command": agent.query, "description": "d", "timeout_ms": 20000, "persistent": False}
    agent.run(Call("Monitor", monitor), "sleep 1.9", "sleep 1.9", "sleep 1.9")
    assert "[PII:email:" in agent.model.received
    assert agent.leaked() == []


# Gemini CLI rejects this server's results with or without gate.
MCP_TOOLS = {
    "claude-code": "mcp__db__query",
    "copilot-cli": "db-query",
    "opencode": "db_query",
}


@pytest.mark.parametrize("agent", MCP_TOOLS, indirect=True)
def test_a_server_that_init_adds_is_redacted(agent):
    agent.init("--mcp", "db", "--mcp-cmd", f"mcp-server-postgres {agent.database!r}")
    (result,) = agent.run(Call(MCP_TOOLS[agent.name], {"sql": "select full_name as n, email from users"}))
    assert "[PII:email:" in result
    assert agent.leaked() == []
