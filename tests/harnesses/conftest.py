import subprocess

import pytest

from tests.harnesses.agents import BIN, USERS, Agent
from tests.scripted_model import ScriptedModel


@pytest.fixture
def agent(request, gate, bare_environment, database, tmp_path):
    assert BIN.exists(), "Run these with 'make test-harnesses'."
    project = tmp_path / "project"
    subprocess.run(["git", "init", "-q", project], env=bare_environment, check=True)
    with ScriptedModel(None) as model:
        agent = Agent(request.param, model, gate, bare_environment, project)
        agent.database = database(USERS)
        agent.query = f"true && psql {agent.database!r} -c 'select full_name as n, email from users'"
        yield agent
