"""gate as a user gets it: built, installed outside the checkout, and run from there."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ("gate", "bus/gate_bus", "agents/gate_agents", "seed/gate_seed", "sql/gate_sql")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    [built] = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    venv = tmp_path_factory.mktemp("installed") / "a venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    install = ["-m", "pip", "install", "-q", "--constraint", ROOT / "constraints.txt", wheel]
    subprocess.run([venv / "bin/python", *install], check=True)
    return venv / "bin/gate"


@pytest.fixture
def run(bare_environment, tmp_path):
    folders = [folder for folder in bare_environment["PATH"].split(":") if not Path(folder, "gate").exists()]

    def run(*command, stdin=""):
        env = bare_environment | {"PATH": ":".join(folders)}
        return subprocess.run(command, env=env, cwd=tmp_path, input=stdin, capture_output=True, text=True)

    return run


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    wanted = {
        str(path.relative_to((ROOT / package).parent))
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == wanted


def test_the_demo_runs(installed, run, postgres):
    done = run(installed, "demo", "--postgres", postgres.url())
    assert done.returncode == 0 and "Clean: no leak found." in done.stdout, done.stderr


def test_the_hook_guards_psql(installed, run, database, bare_environment):
    url = database("CREATE TABLE users AS SELECT 'Ann Lee' AS full_name")
    assert run(installed, "init").returncode == 0
    settings = json.loads(Path(bare_environment["HOME"], ".claude/settings.json").read_text())
    hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    call = {"tool_name": "Bash", "tool_input": {"command": f"psql '{url}' -c 'table users'"}}
    reply = json.loads(run("sh", "-c", hook, stdin=json.dumps(call)).stdout)
    output = run("bash", "-c", reply["hookSpecificOutput"]["updatedInput"]["command"]).stdout
    assert "[PII:" in output and "Ann" not in output


def test_a_missing_extra_gets_a_remedy(installed, run):
    done = run(installed, "agent", "serve", "--role", "consumer")
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "pip install" in done.stderr
