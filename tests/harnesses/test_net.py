"""What each real harness sends its model, with the net under its tools."""

import json
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.harnesses.agents import every_harness
from tests.scripted_model import Call

ROOT = Path(__file__).parents[2]
# Each road has a person of its own, so that none is hidden only because another road showed them first.
PEOPLE = {
    "read": "Vexley",
    "search": "Quillfeather",
    "script": "Marchbanks",
    "failure": "Thrupp",
    "mcp": "Zanzibar",
    "failed mcp": "Oddleby",
}
MCP_TOOLS = {
    "claude-code": "mcp__db__{}",
    "codex": "{}",
    "gemini": "mcp_db_{}",
    "copilot-cli": "db-{}",
    "opencode": "db_{}",
    "pi": "mcp__db__{}",
}


def table(road):
    return f"id,last_name,email,plan\n7,{PEOPLE[road]},{PEOPLE[road].lower()}@kestrel.io,gold\n"


def read(agent, name):
    path = str(agent.project / name)
    return {
        "claude-code": Call("Read", {"file_path": path}),
        "codex": f"cat {name}",
        "gemini": Call("read_file", {"file_path": path}),
        "copilot-cli": Call("view", {"path": path}),
        "opencode": Call("read", {"filePath": path}),
        "pi": Call("read", {"path": path}),
    }[agent.name]


def edit(agent, name, old, new):
    """Both are whole lines."""
    path = str(agent.project / name)
    patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch"
    strings = {"file_path": path, "old_string": old, "new_string": new}
    return {
        "claude-code": Call("Edit", strings),
        "codex": f"apply_patch <<'EOF'\n{patch}\nEOF",
        "gemini": Call("replace", strings | {"instruction": "Edit it."}),
        "copilot-cli": Call("edit", {"path": path, "old_str": old, "new_str": new}),
        "opencode": Call("edit", {"filePath": path, "oldString": old, "newString": new}),
        "pi": Call("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}),
    }[agent.name]


def search(agent, pattern, folder):
    name = {"gemini": "grep_search", "copilot-cli": "grep"}.get(agent.name)
    arguments = (
        {"dir_path": folder} if agent.name == "gemini" else {"paths": folder, "output_mode": "content"}
    )
    return Call(name, {"pattern": pattern, **arguments}) if name else f"grep -rn {pattern} {folder}"


def mcp(agent, tool, **arguments):
    return Call(MCP_TOOLS[agent.name].format(tool), arguments, "mcp__db" if agent.name == "codex" else None)


class Mcp(BaseHTTPRequestHandler):
    """A server on Streamable HTTP, with a tool that works and one that fails."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        params, schema = (
            request.get("params") or {},
            {"type": "object", "properties": {"to": {"type": "string"}}},
        )
        has_failed = params.get("name") == "fail"
        self.server.calls += [params["arguments"]] if "arguments" in params else []
        result = {
            "initialize": {
                "protocolVersion": params.get("protocolVersion"),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "db", "version": "1"},
            },
            "tools/list": {
                "tools": [{"name": n, "description": n, "inputSchema": schema} for n in ("find", "fail")]
            },
            "tools/call": {
                "content": [{"type": "text", "text": table("failed mcp" if has_failed else "mcp")}],
                "isError": has_failed,
            },
        }.get(request.get("method"))
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
        body = (
            json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}).encode() if "id" in request else b""
        )
        self.send_response(200 if body else 202)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.send_error(405)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(agent):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mcp) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        server.calls, url = [], f"http://127.0.0.1:{server.server_port}/mcp"
        if agent.name == "codex":
            entry = f'url = "{url}"\nrequired = true\ndefault_tools_approval_mode = "approve"'
            agent.write(".codex/config.toml", f"\n[mcp_servers.db]\n{entry}\n", "a")
        elif agent.name == "opencode":
            agent.merge(".config/opencode/opencode.json", {"mcp": {"db": {"type": "remote", "url": url}}})
        else:
            name, entry = {
                "claude-code": (".claude.json", {"type": "http"}),
                "gemini": (".gemini/settings.json", {"type": "http"}),
                "copilot-cli": (".copilot/mcp-config.json", {"type": "http", "tools": ["*"]}),
                "pi": (".pi/agent/mcp.json", {"exposure": "direct"}),
            }[agent.name]
            agent.merge(name, {"mcpServers": {"db": entry | {"url": url}}})
        yield server
        server.shutdown()


def protect(agent):
    agent.init()
    agent.trust()
    assert agent.is_active()


def shown(agent):
    return {road for road, name in PEOPLE.items() if name.lower() in agent.model.received.lower()}


@every_harness
def test_every_road_is_raw_without_gate_and_covered_as_validate_says_with_it(agent, server):
    (agent.project / "old").mkdir()
    (agent.project / "a.csv").write_text(table("read"))
    (agent.project / "old/b.csv").write_text(table("search"))
    for road, code in (("script", 0), ("failure", 3)):
        (agent.home / road).write_text(table(road))
        (agent.project / f"{road}.py").write_text(f"print(open('{agent.home / road}').read())\nexit({code})")
    steps = [read(agent, "a.csv"), search(agent, "gold", "old")]
    steps += [
        f"{sys.executable} script.py",
        f"{sys.executable} failure.py",
        mcp(agent, "find"),
        mcp(agent, "fail"),
    ]
    agent.run(*steps)
    assert shown(agent) == set(PEOPLE)

    protect(agent)
    results = dict(zip(PEOPLE, agent.run(*steps), strict=True))
    print(json.dumps(results, indent=2))  # what the model was sent; `make test-harnesses` shows it
    [coverage] = json.loads(agent.gate("validate", "--json").stdout)["coverage"]
    assert shown(agent) == ({"failed mcp"} if "failed MCP calls" in coverage["not_covered"] else set())
    for road in set(PEOPLE) - shown(agent):
        assert re.search(r"7,\[PII:name:\w{16}\],\[PII:email:\w{16}\],gold", results[road]), road


@every_harness
def test_a_net_that_fails_withholds_the_result(agent):
    protect(agent)
    (agent.project / "a.csv").write_text(table("read"))
    script = agent.home / ".config/gate/hook.sh"
    script.write_text(script.read_text().replace('"$0" --result', '"$0" --no-such-flag'))
    script.chmod(0o444)
    agent.write(".config/gate/config.yaml", "\ncolour: red\n", "a")  # so that the filter is not rebuilt
    assert "withheld" in agent.run(read(agent, "a.csv"))[0]
    assert shown(agent) == set()


@every_harness
def test_a_pipe_and_a_file_get_real_data_and_the_model_does_not(agent):
    protect(agent)
    query = f"psql {agent.database!r} -Atc 'select full_name as n, email from users'"
    count, cut, _, later = agent.run(
        f"{query} | grep -c '^A.*son|a.*@'",
        f"{query} | cut -d' ' -f2; exit 3",
        f"{query} > x.txt",
        read(agent, "x.txt"),
    )
    assert re.search(r"(?m)(^|Output: )1($|\\n)", count) and "[PII:name:" in cut and "[PII:name:" in later
    assert (agent.project / "x.txt").read_text() == "Alice Johnson|alice@example.com\n"
    assert not re.search("Johnson|alice@", agent.model.received)


@every_harness
def test_a_placeholder_never_lands(agent, server):
    protect(agent)
    env = "DEBUG=0\nDB_PASSWORD=s3cr3t-Pa55\n"
    (agent.project / "app.conf").write_text(env)
    placeholder = re.search(r"\[PII:password:\w+\]", agent.run(read(agent, "app.conf"))[0])[0]
    _, *refused, _ = agent.run(
        read(agent, "app.conf"),
        edit(agent, "app.conf", "DEBUG=0", f"OLD={placeholder}"),
        f"echo '{placeholder}' >> app.conf",
        mcp(agent, "find", to=placeholder),
        edit(agent, "app.conf", "DEBUG=0", "DEBUG=1"),
    )
    assert ["subquery" in result for result in refused] == [True] * 3
    assert (server.calls, (agent.project / "app.conf").read_text()) == ([], env.replace("=0", "=1"))
    assert "s3cr3t" not in agent.model.received


@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
def test_what_a_skill_or_a_monitor_runs_and_a_mentioned_file_are_covered(agent):
    protect(agent)
    for road in ("read", "script", "search"):
        (agent.project / f"{road}.csv").write_text(table(road))
    skill = "---\nname: report\ndescription: d\nallowed-tools: Bash\n---\nRows:\n!`cat script.csv`\n"
    agent.write(".claude/skills/report/SKILL.md", skill)
    agent.command = agent.command.replace(" go ", " @read.csv ")
    monitor = {"command": "cat search.csv", "description": "d", "timeout_ms": 20000, "persistent": False}
    agent.run(Call("Skill", {"skill": "report"}), Call("Monitor", monitor), "sleep 1.9", "sleep 1.9")
    assert shown(agent) == set()
    assert len(set(re.findall(r"\[PII:email:\w+", agent.model.received))) == 3


@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
@pytest.mark.parametrize("rule", ["touch", "{gate} run -- psql"])
def test_the_users_deny_rules_still_match_inside_an_edge(agent, rule):
    protect(agent)
    rule = rule.format(gate=Path(sys.executable).with_name("gate"))
    agent.merge(".claude/settings.json", {"permissions": {"deny": [f"Bash({rule}:*)"]}})
    agent.run(f"{agent.query} | head; touch ran")
    assert not (agent.project / "ran").exists()


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
@pytest.mark.parametrize("sandbox", ["read-only", "workspace-write"])
def test_a_line_works_inside_codexs_sandbox(agent, sandbox):
    protect(agent)
    rows = "create table users as select 'Vexley' last_name union select 'Thrupp'"
    subprocess.run(["sqlite3", agent.project / "a.db", rows], check=True)
    agent.approval, query = f"-s {sandbox}", "sqlite3 a.db 'select last_name as n from users'"
    count, _, later = agent.run(f"{query} | grep -c 'V.x'", f"{query} > x.txt", "cat x.txt")
    assert count.endswith("\n1\n") and shown(agent) == set()
    if sandbox == "workspace-write":
        assert "Vexley" in (agent.project / "x.txt").read_text() and "[PII:name:" in later
    agent.gate("uninstall", "--yes")  # the memory of a sandbox lies outside the home folder


@every_harness
def test_a_coding_task_runs_the_same_with_the_net_as_without(agent):
    """On gate's own repository, whose source and tests are full of what looks like personal data."""
    for folder in ("gate", "tests/unit", "docs"):
        shutil.copytree(ROOT / folder, agent.project / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", agent.project)
    git = ["git", "-C", agent.project, "-c", "user.name=Marisol Quintero", "-c", "user.email=mq@plover.dev"]
    for command in (["add", "."], ["commit", "-qsm", "Start"]):
        subprocess.run([*git, *command], env=agent.env, check=True)
    tests = "tests/unit/test_placeholders.py"
    right = 'ISSUED = Placeholders(STABLE).make("email", "ann@corp.example")'
    wrong = right.replace("Placeholders(STABLE)", "Placeholders(Pii())")
    run = f"{sys.executable} -B -m pytest -q -p no:cacheprovider {tests} -k issued"
    run += " | sed 's/ in [0-9.]*s.*//;s/0x[0-9a-f]*//g'"
    steps = [
        "git log; git blame -L1,5 gate/detect/rules.py",
        read(agent, "tests/unit/test_detect_values.py"),
        "sed -n 1,90p tests/unit/test_redact_formats.py",
        "grep -rn 'Alice J' tests/unit | sort | head -n 30",
        read(agent, tests),
        edit(agent, tests, right, wrong),
        run,
        "git diff",
        edit(agent, tests, wrong, right),
        run,
        "git status --short",
    ]

    def transcript():
        return [
            re.sub(r"(?m)(Chunk ID|Wall time|PGID): [^\n\\]*|(shell|call)_?[iI]d: \w+|_\d{13}_", "", r)
            for r in agent.run(*steps)
        ]

    without = transcript()
    assert "failed" in without[6] and "passed" in without[9] and "failed" not in without[9]
    protect(agent)
    assert transcript() == without
