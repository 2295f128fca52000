"""The net, through the installed filter, as a harness calls it after a tool."""

import base64
import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from gate.config.model import Config, Net, Pii
from gate.intercept.net.memory import Memory

CSV = "id,first_name,email,plan\n1,Ottoline,o.vexley@kestrel.io,gold\n2,Ysolde,ysolde@heron.net,free\n"
SOURCE = '''"""By Ottoline Vexley <o.vexley@kestrel.io>."""
OWNER = {"full_name": "Bram Quillfeather", "phone": "+44 20 7946 0958", "password": "hunter2-Zx9"}
'''
FIXTURE = '[{"full_name": "Alice Johnson", "email": "alice@example.com", "ssn": "219-09-9999"}]\n'


class Hook:
    def __init__(self, home, folder, env):
        self.config, self.folder, self.env = home / ".config/gate/config.yaml", folder, env
        self.filter = self.config.with_name("hook.sh")

    def ask(self, harness, event, **payload):
        options = {"env": self.env, "cwd": self.folder, "capture_output": True, "text": True}
        self.done = subprocess.run(["sh", self.filter, harness, event], input=json.dumps(payload), **options)
        return json.loads(self.done.stdout or "{}")

    def result(self, text, tool="bash", **arguments):
        reply = self.ask("pi", "result", tool_name=tool, tool_input=arguments, texts=[text])
        assert self.done.returncode == 0, self.done.stderr
        return reply.get("withheld") or reply.get("texts", [text])[0]

    def run(self, command):
        """A command's output, and what the model gets of it."""
        options = {"env": self.env, "cwd": self.folder, "capture_output": True, "text": True}
        text = subprocess.run(["sh", "-c", command], check=True, **options).stdout
        return text, self.result(text, command=command)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def configure(self, old, new):
        self.config.write_text(self.config.read_text().replace(old, new))


@pytest.fixture
def net(gate, bare_environment, tmp_path):
    assert gate("init", "--harness", "pi").returncode == 0
    (tmp_path / "project").mkdir()
    return Hook(gate.home, tmp_path / "project", bare_environment)


def plain(text):
    return re.sub(r"\[PII:(\w+):[0-9a-f]{16}\]", r"<\1>", text)


@pytest.mark.parametrize(
    "margin", ["", "{}\t", "{:>6}→", "{}. ", "{}: ", "{:05}| ", "L{}: ", "data/x.csv:{}:", "  Line {}: "]
)
def test_a_table_is_read_through_its_line_numbers_and_only_the_values_change(net, margin):
    def numbered(text):
        return "".join(margin.format(n) + line for n, line in enumerate(text.splitlines(True), 1))

    redacted = "id,first_name,email,plan\n1,<name>,<email>,gold\n2,<name>,<email>,free\n"
    assert plain(net.result(numbered(CSV), "read", path="data/x.csv")) == numbered(redacted)


@pytest.mark.parametrize("command", ["tail -n 1 x.csv", "grep -rn free .", "grep free x.csv"])
def test_rows_get_the_header_of_their_file(net, command):
    net.write("x.csv", "id,surname,salary,plan\n1,Vex,91250,gold\n2,Thrupp,64100,free\n")
    assert plain(net.run(command)[1]).endswith("2,<name>,<salary>,free\n")


def test_rows_with_ids_are_not_taken_for_numbered_lines(net):
    text = "id\tsurname\tplan\n1\tVex\tgold\n2\tThrupp\tfree\n3\tQuill\tfree\n"
    assert plain(net.result(text, command="./report")) == re.sub("Vex|Thrupp|Quill", "<name>", text)


def test_the_ids_of_a_dump_are_not_either(net):
    text = "COPY public.users (id, surname, plan) FROM stdin;\n1\tVex\tgold\n2\tThrupp\tfree\n"
    assert plain(net.result(text, command="zcat a.gz")) == re.sub("Vex|Thrupp", "<name>", text)


def test_a_value_is_remembered_as_a_hash_and_known_in_a_later_result(net, gate):
    assert net.result("Ottoline", command="./x") == "Ottoline"
    net.result(CSV, command="./report")
    assert plain(net.result("ping Ottoline", command="./x")) == "ping <name>"
    stored = b"".join(path.read_bytes() for path in gate.home.rglob("*") if path.is_file())
    assert not re.search(rb"(?i)ottoline|vexley|kestrel", stored)


def test_a_memory_of_format_1_opens(net, gate):
    net.configure(re.search('hash_salt: ".*"', net.config.read_text())[0], 'hash_salt: "0123456789abcdef"')
    (folder := gate.home / ".local/state/gate").mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "memory-1.sqlite")) as database:
        database.executescript((Path(__file__).parents[1] / "formats/memory-v1.sql").read_text())
        database.executescript("UPDATE known SET seen = strftime('%s', 'now')")
    text = "ask Vexley or 2079460958\n7|91250|gold\nann@example.com\n"
    assert plain(net.result(text, command="./x")) == "ask <name> or <phone>\n7|<salary>|gold\n<email>\n"


def test_the_memory_has_a_lifetime_and_a_size_cap(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    config = Config(pii=Pii(hash_salt="0123456789abcdef"), net=Net(True, (), 1, 1))
    clock = [1e9]
    monkeypatch.setattr("time.time", lambda: clock[0])

    def remember(numbers):
        memory = Memory(config)
        memory.remember("phone", [f"+1 555 {number:07}" for number in numbers])
        memory.save()
        clock[0] += 1

    def known(number):
        return bool(Memory(config).recall([f"#555{number:07}"]))

    for start in range(0, 60_000, 5_000):
        remember(range(start, start + 5_000))
    (path,) = tmp_path.rglob("*.sqlite")
    assert (known(0), known(59_999)) == (False, True)
    assert path.stat().st_size < 2**20
    clock[0] += 3600
    assert not known(59_999)
    remember([1])
    assert sqlite3.connect(path).execute("select count(*) from known").fetchall() == [(1,)]


@pytest.mark.parametrize(
    "command", ["cat app/a.py", "cd app && cat -n *.py", "grep -rn e .", "nl -ba app/a.py"]
)
def test_source_passes_even_if_its_values_are_known(net, command):
    net.result(CSV, command="./report")
    net.write("app/a.py", SOURCE)
    text, shown = net.run(command)
    assert "Quillfeather" in shown and shown == text
    assert net.result(SOURCE, "read", path="app/a.py") == SOURCE


def test_naming_a_source_file_frees_no_other_data(net):
    net.write("report.py", f"# Ysolde wrote this\nprint(open('x.csv').read())\n{SOURCE}")
    net.write("x.csv", CSV)
    for command in (
        "python report.py",
        "cat report.py x.csv",
        "cat report.py; cat *.csv",
        "cat report.py - <x.csv",
    ):
        assert "2,[PII:name:" in net.run(command)[1]
    (net.folder / "link.py").symlink_to("x.csv")
    assert "Ysolde" not in net.result(CSV, "read", path="link.py")


def test_a_fixture_passes_only_if_all_its_addresses_are_reserved(net):
    net.write("tests/fixtures/users.json", FIXTURE)
    net.write("tests/fixtures/real.csv", CSV + "3,Al,al@example.com,free\n")
    assert net.run("cat tests/fixtures/users.json")[1] == FIXTURE
    assert "Ottoline" not in net.run("cat tests/fixtures/real.csv")[1]
    assert plain(net.result(FIXTURE, "read", path="export.json")) == (
        '[{"full_name": "<name>", "email": "alice@example.com", "ssn": "<ssn>"}]\n'
    )


def test_a_reserved_address_that_a_guarded_tool_gave_stays_hidden(net, gate):
    gate("run", stdin=FIXTURE)
    assert plain(net.result("alice@example.com bob@example.com", command="./x")) == "<email> bob@example.com"


@pytest.mark.parametrize("pattern", ["samples", "app/samples/", "*.csv", "app/**", "**/samples/x.csv"])
def test_a_path_can_be_exempted(net, pattern):
    net.configure("exempt_paths: []", f"exempt_paths: ['{pattern}']")
    net.write("app/samples/x.csv", CSV)
    assert net.run("cat app/samples/x.csv")[1] == CSV == net.result(CSV, "read", path="app/samples/x.csv")
    assert "Ottoline" not in net.result(CSV, "read", path="other/x.tsv")


def test_commit_authors_and_source_diffs_pass_but_data_in_history_does_not(net):
    net.write("a.py", SOURCE)
    git = "git -c user.name='Marisol Quintero' -c user.email=mq@plover.dev"
    net.run(f"git init -q && git add . && {git} commit -qsm 'Start'")
    net.write("a.py", "pass\n")
    history = [
        "log -p",
        "blame HEAD a.py",
        "shortlog -sne HEAD",
        "log --format='%h %an <%ae>' | head",
        "diff",
    ]
    for command in history:
        text, shown = net.run(f"git {command}")
        assert shown == text
    net.write("x.csv", CSV)
    net.run(f"git add . && {git} commit -qm 'Refund ysolde@heron.net'")
    shown = net.run("git show")[1]
    assert "Marisol Quintero <mq@plover.dev>" in shown and not re.search("heron|Ysolde", shown)


def test_an_mcp_result_is_read_with_its_sql_and_keeps_its_paging_handle(net):
    page = '{"rows": [{"n": "Zebulon"}], "next_page_token": "Zq7wK2mVt9XcB4nR8sLp3HdY"}'
    shown = net.result(page, "mcp__db__query", sql="select first_name as n from users")
    assert plain(shown) == page.replace("Zebulon", "<name>")


def test_encoded_data_and_the_salt_are_hidden(net):
    encoded = base64.encodebytes(CSV.encode()).decode()
    assert plain(net.result(f"{encoded}done\n", command="./x")) == "<encoded>\ndone\n"
    assert not re.search("[0-9a-f]{64}", net.run(f"cat {net.config}")[1])


@pytest.mark.parametrize("dump", ["od -c", "od -An -c", "od -tx1", "od -Ax -tx1z"])
def test_a_dump_is_withheld_only_if_it_holds_personal_data(net, dump):
    net.write("x.csv", CSV)
    text, shown = net.run(f"head -n 1 x.csv | {dump}; echo; {dump} x.csv")
    assert plain(shown).startswith(text.partition("\n\n")[0] + "\n\n<encoded>\n")
    assert len(plain(shown).partition("<encoded>")[2]) < 40  # the last offset, and at most three bytes


def test_private_addresses_and_ordinary_output_pass(net):
    text = (
        "listening on 192.168.1.20:8000\ncommit 3f9a1c2b4d5e6f703f9a1c2b4d5e6f703f9a1c2b\n3 passed in 0.12s\n"
    )
    assert net.result(text, command="make") == text


MCP = {"content": [{"type": "text", "text": CSV}], "structuredContent": {"surname": "Thrupp"}}
PAYLOADS = {
    "codex": {"tool_name": "mcp__crm__list", "tool_input": {}, "tool_response": MCP},
    "gemini": {
        "tool_name": "mcp_crm_list",
        "tool_input": {},
        "tool_response": {"llmContent": [{"text": CSV}]},
    },
    "copilot": {"toolName": "crm-list", "toolArgs": "{}", "toolResult": {"textResultForLlm": CSV}},
    "cursor": {"tool_name": "MCP:list", "tool_input": {}, "tool_output": json.dumps(MCP)},
}


@pytest.mark.parametrize(
    ("harness", "key"),
    [
        ("codex", "reason"),
        ("gemini", "reason"),
        ("copilot", "modifiedResult"),
        ("cursor", "updated_mcp_tool_output"),
    ],
)
def test_each_harness_gets_its_own_reply_and_a_failure_withholds(net, harness, key):
    shown = str(net.ask(harness, "result", **PAYLOADS[harness])[key])
    assert "[PII:name:" in shown and not re.search("Ottoline|Thrupp", shown)
    net.configure("version: 1", "colour: red")
    assert "unknown key 'colour'" in str(net.ask(harness, "result", **PAYLOADS[harness])[key])
    net.filter.write_text(net.filter.read_text().replace("bin/gate hook", "bin/gone hook"))
    reply = net.ask(harness, "result", **PAYLOADS[harness])
    assert "withheld" in str(reply.get(key) or (net.done.returncode == 2 and net.done.stderr))


def test_a_damaged_memory_withholds_and_says_how_to_mend_it(net, gate):
    net.result(CSV, command="./report")
    (memory,) = gate.home.rglob("*.sqlite")
    memory.write_bytes(b"not a database" * 100)
    assert f"Delete {memory}" in net.result("Ottoline", command="./x")


def test_a_call_that_holds_an_issued_placeholder_is_refused(net):
    placeholder = net.result("o.vexley@kestrel.io", command="./x")
    for event, tool, arguments in [
        ("", "bash", {"command": f"./notify '{placeholder}'"}),
        ("write", "edit", {"path": ".env", "edits": [{"newText": f"A={placeholder}"}]}),
        ("write", "mcp__crm__update", {"email": placeholder}),
    ]:
        assert "id or with a subquery" in net.ask("pi", event, tool_name=tool, tool_input=arguments)["deny"]
    assert net.ask("pi", "write", tool_name="TodoWrite", tool_input={"todo": placeholder}) == {}
    example = {"content": "[PII:email] or [PII:email:0123456789abcdef], from psql"}
    net.configure(re.search('hash_salt: ".*"', net.config.read_text())[0], "hash_salt: one for this test")
    assert net.ask("pi", "write", tool_name="write", tool_input=example) == {}
