"""The six real harnesses, set up to run headless against a scripted model."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.scripted_model import Call, in_order, tool_results

BIN = Path(__file__).parent / "node_modules/.bin"
RAW = ("Alice Johnson", "alice@example.com")
USERS = f"create table users (full_name text, email text); insert into users values {RAW}"


def claude_code(url):
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "DISABLE_AUTOUPDATER": "1"}
    env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    return (
        "claude -p go --permission-mode default",
        "--allowedTools Bash,Monitor,Edit,Write,Skill,mcp__db",
        env,
        {},
    )


def codex(url):
    config = f"""
        model = "mock"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        features.plugins = false
        [model_providers.mock]
        name = "mock"
        base_url = "{url}/v1"
        wire_api = "responses"
        env_key = "MOCK_KEY"
    """
    return "codex exec go", "-s danger-full-access", {"MOCK_KEY": "dummy"}, {".codex/config.toml": config}


def gemini(url):
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
    }
    files = {".gemini/settings.json": settings}
    return "gemini -m gemini-2.5-flash -p go", "--approval-mode yolo", env, files


def copilot_cli(url):
    env = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "mock"}
    env |= {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": "dummy"}
    return "copilot -p go", "--allow-all-tools --allow-all-paths", env, {}


def opencode(url):
    switches = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    env = {f"OPENCODE_DISABLE_{switch}": "1" for switch in switches} | {"npm_config_offline": "true"}
    options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
    config = {
        "model": "mock/m",
        "provider": {"mock": provider},
        "permission": {"external_directory": "allow"},
    }
    return "opencode run --title t go", "", env, {".config/opencode/opencode.json": config}


def pi(url):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "x", "models": [{"id": "m"}]}
    files = {".pi/agent/models.json": {"providers": {"mock": provider}}}
    return "pi --model mock/m -p go", "", {"PI_OFFLINE": "1"}, files


# name: (the command, the flags that approve tool calls, the environment, files), and the shell tool's call
HARNESSES = {
    "claude-code": (claude_code, lambda line: Call("Bash", {"command": line, "description": "d"})),
    "codex": (codex, lambda line: Call("exec_command", {"cmd": line, "yield_time_ms": 30_000})),
    "gemini": (gemini, lambda line: Call("run_shell_command", {"command": line})),
    "copilot-cli": (copilot_cli, lambda line: Call("bash", {"command": line, "description": "d"})),
    "opencode": (opencode, lambda line: Call("bash", {"command": line, "description": "d"})),
    "pi": (pi, lambda line: Call("bash", {"command": line})),
}
every_harness = pytest.mark.parametrize("agent", HARNESSES, indirect=True)


class Agent:
    def __init__(self, name, model, gate, environment, project):
        self.name, self.model, self.project, self.home = name, model, project, gate.home
        self.gate = lambda *arguments: gate(*arguments, cwd=project)
        setup, self.shell_call = HARNESSES[name]
        self.command, self.approval, env, files = setup(model.url)
        # gate is left off the PATH: an agent's shell rarely has the right virtual environment.
        folders = [folder for folder in environment["PATH"].split(":") if not Path(folder, "gate").exists()]
        self.env = {**environment, **env, "PATH": ":".join([str(BIN), *folders])}
        for path, content in {**files, ".bash_profile": f"PATH='{self.env['PATH']}'"}.items():
            self.write(path, content)
        if name == "gemini":  # it does not start in any other folder
            self.write(".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})

    def write(self, name, content, mode="w"):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        with open(self.home / name, mode) as file:
            file.write(content if isinstance(content, str) else json.dumps(content))

    def merge(self, name, content):
        path = self.home / name
        self.write(name, (json.loads(path.read_text()) if path.exists() else {}) | content)

    def init(self, *arguments):
        done = self.gate("init", "--harness", self.name, *arguments)
        assert done.returncode == 0, done.stderr

    def is_active(self):
        code = "from gate.harness.status import installed_hooks as h; print([s.active for s in h()])"
        done = subprocess.run(
            [sys.executable, "-P", "-c", code], env=self.env, cwd=self.project, capture_output=True
        )
        return {b"[True]\n": True, b"[False]\n": False}[done.stdout]

    def trust(self):
        """Stores what the harness stores when its user accepts the trust prompts."""
        if self.name == "copilot-cli":
            self.write(".copilot/config.json", {"trustedFolders": [str(self.project)]})
        elif self.name == "pi":
            self.write(".pi/agent/trust.json", {str(self.project): True})
        elif self.name == "codex":
            if "trust_level" not in (self.home / ".codex/config.toml").read_text():
                self.write(".codex/config.toml", f'\n[projects."{self.project}"]\ntrust_level="trusted"', "a")
            for hook in self._codex_hooks():
                state = f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
                self.write(".codex/config.toml", state, "a")
        elif self.name == "claude-code":
            self.merge(".claude.json", {"projects": {str(self.project): {"hasTrustDialogAccepted": True}}})

    def _codex_hooks(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        hello = {"clientInfo": {"name": "test", "version": "1"}}
        with subprocess.Popen(["codex", "app-server"], env=self.env, cwd=self.project, **pipes) as server:
            for method, params in (("initialize", hello), ("hooks/list", {})):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin)
                server.stdin.flush()
                reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)
        return reply["result"]["data"][0]["hooks"]

    def run(self, *steps, approve=True):
        """Has the model make these calls. Returns the results that it was sent."""
        calls = [self.shell_call(step) if isinstance(step, str) else step for step in steps]
        self.model.script, self.model.requests, self.model.received = in_order(*calls, "done"), [], ""
        argv = [*self.command.split(), *(self.approval.split() if approve else [])]
        done = subprocess.run(
            argv, env=self.env, cwd=self.project, input="", capture_output=True, text=True, timeout=600
        )
        results = tool_results(self.model.requests[-1]) if self.model.requests else []
        assert len(results) == len(steps), done.stdout + done.stderr
        return results

    def leaked(self):
        return [value for value in RAW if value in self.model.received]
