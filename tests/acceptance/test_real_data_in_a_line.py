"""Commands exchange real data, and only what leaves the line is redacted. Real bash, psql, curl and jq."""

import gzip
import io
import json
import re
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PEOPLE = [
    (1, "Ottoline Vexley", "o.vexley@kestrel.io", "F", 91250, "gold"),
    (2, "Bram Quillfeather", "bram.q@kestrel.io", "M", 64100, "free"),
    (3, "José Zanzibar", "jz77@heron.net", "M", 2, "gold"),
    (4, "Will Marchbanks", "will@marchbanks.org", "F", 70300, "free"),
    (5, "Ysolde Thrupp", "ysolde@heron.net", "F", 88800, "gold"),
]
USERS = f"""create table users (id int, full_name text, email text, gender text, salary int, plan text);
insert into users values {str(PEOPLE)[1:-1]}"""
SECRETS = "ottoline vexley bram quillfeather zanzibar marchbanks ysolde thrupp kestrel heron 91250 64100 zq7w"
CUSTOMER = {"id": 1, "full_name": "Ottoline Vexley", "email": "o.vexley@kestrel.io", "plan": "gold"}
TOKEN = "Zq7wK2mVt9XcB4nR8sLp3HdY"
CSV = "id,last_name\n1,Vexley\n2,Thrupp\n"


def archive():
    with io.BytesIO() as file:
        with tarfile.open(fileobj=file, mode="w:gz") as tar:
            tar.addfile(tarfile.TarInfo("pkg/README"), io.BytesIO())
        return file.getvalue()


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        pages = {
            "/customers/1": json.dumps(CUSTOMER).encode(),
            "/customers": json.dumps(
                [{"id": n, "name": name, "email": to} for n, name, to, *_ in PEOPLE]
            ).encode(),
            "/login": json.dumps({"access_token": TOKEN}).encode(),
            "/orders": b"7 orders" if self.headers["Authorization"] == f"Bearer {TOKEN}" else b"denied",
            "/pkg.tgz": archive(),
            "/people.gz": gzip.compress(CSV.encode()),
            "/install.sh": b"OWNER=o.vexley@kestrel.io\necho ${#OWNER}\n",
        }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(pages[self.path])

    def do_PUT(self):
        self.server.saved = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.do_GET()

    def log_message(self, *_):
        pass


class Shell:
    """Puts a line through the installed hook, and runs what comes back as a harness would."""

    def __init__(self, gate, environment, folder, database, api):
        self.gate, self.folder, self.api = gate, folder, api
        self.env = environment | {"TMPDIR": str(folder / "tmp"), "GATE_NET": "pi", "LANG": "C.UTF-8"}
        self.words = {"PSQL": f"psql '{database}'", "API": f"http://127.0.0.1:{api.server_port}"}
        (folder / "tmp").mkdir()

    def hook(self, payload, *arguments):
        argv = ["sh", self.gate.home / ".config/gate/hook.sh", *arguments]
        done = subprocess.run(argv, input=json.dumps(payload), env=self.env, cwd=self.folder, **TEXT)
        return json.loads(done.stdout or "{}")

    def rewritten(self, line, harness="pi"):
        line = re.sub("PSQL|API", lambda word: self.words[word[0]], line)
        reply = self.hook({"tool_input": {"command": line}}, harness)
        return reply.get("command") or reply["hookSpecificOutput"]["updatedInput"]["command"]

    def __call__(self, line, harness="pi", shell="bash", then=""):
        """Its output goes to files, which a harness reads as soon as the shell has ended."""
        out, err = self.folder / "stdout", self.folder / "stderr"
        with out.open("w") as stdout, err.open("w") as stderr:
            argv = [shell, "-c", self.rewritten(line, harness) + then]
            streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr}
            done = subprocess.run(argv, env=self.env, cwd=self.folder, timeout=60, **streams)
        done.stdout, done.stderr = out.read_text(), err.read_text()
        assert [word for word in SECRETS.split() if word in (done.stdout + done.stderr).lower()] == []
        return done

    def later(self, command):
        """What the net makes of a later command's output."""
        text = subprocess.run(["sh", "-c", command], cwd=self.folder, **TEXT).stdout
        payload = {"tool_name": "bash", "tool_input": {"command": command}, "texts": [text]}
        return self.hook(payload, "pi", "result").get("texts", [text])[0]


TEXT = {"capture_output": True, "text": True, "timeout": 60}


@pytest.fixture
def sh(gate, bare_environment, database, tmp_path):
    assert gate("init", "--harness", "pi").returncode == 0
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as api:
        threading.Thread(target=api.serve_forever, args=(0.02,), daemon=True).start()
        yield Shell(gate, bare_environment, tmp_path, database(USERS), api)
        api.shutdown()


@pytest.mark.parametrize("harness", ["pi", "codex"])
def test_a_record_goes_back_to_its_server_whole(sh, harness):
    done = sh(
        """curl -s API/customers/1 | jq '.plan="free"' | curl -s -X PUT -d @- API/customers/1""", harness
    )
    assert sh.api.saved == CUSTOMER | {"plan": "free"}
    assert json.loads(done.stdout)["email"].startswith("[PII:email:")


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("PSQL -Atc 'select email from users' | sort -u | wc -l", "5"),
        ("PSQL -Atc 'select salary from users where id < 3 or id = 3 limit 2' | wc -l", "2"),
        ("PSQL -Atc 'select * from users' | head -1 | cut -d'|' -f1,6", "1|gold"),
        ("bash -c \"PSQL -Atc 'select email from users' | cut -d@ -f2 | sort -u | wc -l\"", "3"),
        ("n=$(PSQL -Atc 'select gender from users' | grep -c F); echo $n", "3"),
        ("""curl -s API/customers | jq '.[] | select(.email == "jz77@heron.net") | .id'""", "3"),
        ('T=$(curl -s API/login | jq -r .access_token); '
         'curl -s -H "Authorization: Bearer $T" API/orders', "7 orders"),
        ("PSQL -c 'copy users to stdout' | PSQL -c 'copy users from stdin'", "COPY 5"),
        ("curl -s API/pkg.tgz | tar tz", "pkg/README"),
        ("curl -s API/install.sh | sh", "19"),
        ("echo 'create table t(email); insert into t values (\"a@heron.net\")' | sqlite3 a.db; "
         "sqlite3 a.db .dump | sqlite3 b.db; "
         "sqlite3 b.db \"select count(*) from t where email like 'a@h%'\"", "1"),
    ],
)  # fmt: skip
def test_the_answer_is_the_one_without_gate(sh, line, answer):
    done = sh(line)
    assert (done.returncode, done.stdout.strip()) == (0, answer), done.stderr


ALIASED = "PSQL -Atc 'select id, full_name a, email b, gender c, salary d from users'"


@pytest.mark.parametrize(
    "rest",
    [
        "| cut -d'|' -f2",
        "| cut -d'|' -f5",
        "| cut -c1-9",
        "| awk -F'[ |]' '{print $3}'",
        "| awk -F'[ |]' '{print $2 $3}'",
        "| tr a-z A-Z",
        "| tr '@.| ' '\\n'",
        "| tr -d ' |'",
        "| grep --color=always e",
        "| jq -R 'split(\"|\") | {x: .[1]}' --ascii-output",
        "| jq -Rr @uri",
        "| while IFS='|' read -r id name rest; do echo \"$id is $name\" >&2; done",
        "-0 | xargs -0 -n1 echo",
        "2>&1 | tail -n 2",
        "| tee /dev/stderr | wc -l",
        "| awk '{print > \"/dev/stderr\"}' | wc -l",
    ],
)
def test_moving_the_values_about_shows_none(sh, rest):
    done = sh(f"{ALIASED} {rest}")
    shown = done.stdout + done.stderr
    assert done.returncode == 0 and "[PII:" in shown
    assert not re.search(r"(?i)otto|ysol|quill|jos|\b[FM]\b|\bwill", shown)


@pytest.mark.parametrize(
    "encoder",
    [
        "base64",
        "base64 -w0 | cut -c5-",
        "od -c",
        "od -An -tx1",
        "rev",
        "tr a-z n-za-m",
        "gzip | base64",
        "jq -Rr @base64",
        "sh -c 'base64 | cut -c3-'",
        "xargs -d'\\n' -n1 sh -c 'echo \"$0\" | rev'",
        "sed 's/./& /g'",
        "grep -o . | head -n 9",
    ],
)
def test_what_an_encoder_makes_of_personal_values_is_withheld(sh, encoder):
    done = sh(f"{ALIASED} | {encoder}; echo finished")
    assert re.sub(r"\[PII:\w+:\w+\]|\W", "", done.stdout) == "finished"
    assert "withheld" in done.stderr


def test_an_encoder_is_left_alone_when_nothing_personal_goes_in(sh):
    assert sh("PSQL -Atc 'select plan from users limit 1' | base64").stdout == "Z29sZAo=\n"


def test_what_a_decoder_unpacks_is_learnt_too(sh):
    assert sh("curl -s API/people.gz | gunzip | tail -n 2 | cut -d, -f2").stdout.count("[PII:name:") == 2


def test_lines_that_pass_whole_are_redacted_as_without_a_pipe(sh):
    query = "PSQL -c 'select * from users'"
    assert sh(f"{query} | head -n 20").stdout == sh(query).stdout


def test_a_value_keeps_its_placeholder_when_it_is_cut_out(sh):
    assert sh(f"{ALIASED} | cut -d'|' -f3").stdout == sh("PSQL -Atc 'select email from users'").stdout


@pytest.mark.parametrize("shell", ["bash", "dash"])
def test_a_cd_and_a_variable_outlast_the_line(sh, shell):
    done = sh(f"R=$({ALIASED}); cd tmp", shell=shell, then='; echo "${#R} ${PWD##*/}"; ls')
    assert re.fullmatch(r"2\d\d tmp\n", done.stdout)


@pytest.mark.parametrize("harness", ["pi", "codex"])
@pytest.mark.parametrize(
    ("line", "code"),
    [
        (f"{ALIASED} | cat; (exit 7)", 7),
        (f"{ALIASED} | cat; exit 8", 8),
        (f"set -e; {ALIASED} | cat; false; true", 1),
        (f"set -o pipefail; {ALIASED} -c 'select nothing' | cat", 1),
        (f"sleep 20 & {ALIASED} | cat; echo $! > job", 0),
    ],
    ids=["status", "exit", "errexit", "pipefail", "background job"],
)
def test_the_exit_code_and_all_of_the_output_are_there_when_the_shell_ends(sh, harness, line, code):
    done = sh(line, harness)
    assert (done.returncode, done.stdout.count("[PII:email:")) == (code, 5)
    if code == 0:
        subprocess.run(["sh", "-c", "kill $(cat job)"], cwd=sh.folder, check=True)


def test_output_streams(sh):
    argv = ["bash", "-c", sh.rewritten(f"{ALIASED} | cat; read -r _")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(argv, env=sh.env, **pipes) as line:
        assert line.stdout.readline().startswith(b"1|[PII:name:")


def test_binary_output_is_withheld_where_it_leaves_the_line(sh):
    done = sh("curl -s API/pkg.tgz | cat")
    assert (done.returncode, done.stdout) == (2, "") and "binary" in done.stderr


def test_with_the_net_a_backup_is_a_backup_and_a_later_cat_is_covered(sh):
    dump = sh.words["PSQL"].replace("psql", "pg_dump")
    assert (
        sh(f"{dump} > b.sql; {dump} -Fc > b.dump; {ALIASED} | sort > x.txt; head -n 1 x.txt").returncode == 0
    )
    assert "Ottoline Vexley\to.vexley@kestrel.io\tF\t91250" in (sh.folder / "b.sql").read_text()
    assert (sh.folder / "b.dump").read_bytes().startswith(b"PGDMP")
    assert sh.later("cat x.txt") == sh(ALIASED).stdout
    for command in (
        "cat b.sql",
        "cut -d'|' -f2 x.txt",
        "awk '{print $2}' x.txt | cut -d'|' -f1",
        "base64 x.txt",
    ):
        shown = sh.later(command)
        assert "[PII:" in shown and not re.search("Vexley|Thrupp|91250|T3R0b2xpbm", shown)


@pytest.mark.parametrize(
    "line",
    [
        f"{ALIASED} -o x.txt",
        "PSQL -c \"\\copy (select id, full_name a, salary d from users) to 'x.txt' csv\"",
        "curl -so x.txt API/customers",
        "curl -sO API/customers && mv customers x.txt",
    ],
)
def test_a_file_that_a_tool_writes_by_itself_is_real_and_covered(sh, line):
    assert sh(line).returncode == 0
    assert "Ysolde Thrupp" in (sh.folder / "x.txt").read_text()
    assert not re.search("Thrupp|Ysolde|91250", sh.later("cat x.txt; grep -o Thrupp x.txt"))


def test_an_export_is_known_behind_a_diffs_signs_behind_ids_and_inside_another_line(sh):
    sh(f"{ALIASED} -F'\t' > a.txt")
    assert [sh.later(f"{command} a.txt").count("[PII:salary:") for command in ("cat", "diff /dev/null")] == [
        5,
        5,
    ]
    assert (
        sh("PSQL -Atc 'select 1' | cat; diff /dev/null a.txt; cat a.txt").stdout.count("[PII:salary:") == 10
    )


def test_an_export_is_covered_under_a_source_files_name_unless_it_is_exempt(sh):
    sh(f"mkdir docs; {ALIASED} > docs/report.md")
    for command in ("cat -n docs/report.md", "grep -rn . docs"):
        assert sh.later(command).count("[PII:salary:") == 5
    config = sh.gate.home / ".config/gate/config.yaml"
    config.write_text(config.read_text().replace("exempt_paths: []", "exempt_paths: [docs]"))
    assert "[PII:" not in sh.later("cat docs/report.md") + sh.later("grep -rn . docs")


def test_a_value_too_long_to_judge_does_not_cut_a_backup_short(sh):
    done = sh("PSQL -Atc \"select repeat('x', 12000000) union all select email from users\" > f")
    assert done.returncode == 0 and "was not read" in done.stderr
    assert (sh.folder / "f").read_text().split()[1:] == [email for _, _, email, *_ in PEOPLE]


@pytest.mark.parametrize(
    "rest", ["> f", "| sort > f", "| tee f", '| while read -r x; do echo "$x" >> f; done']
)
def test_without_the_net_a_file_stays_redacted(sh, rest):
    del sh.env["GATE_NET"]  # the config asks for it, but the harness has not loaded it
    sh(f"{ALIASED} {rest}")
    assert (sh.folder / "f").read_text().count("[PII:name:") == 5


def test_a_file_stays_redacted_if_its_values_cannot_be_remembered(sh):
    (sh.gate.home / ".local").write_text("not a folder")
    assert "memory cannot be written" in sh(f"{ALIASED} > f").stderr
    assert (sh.folder / "f").read_text().count("[PII:name:") == 5


def test_without_the_net_placeholders_are_not_sent_on_by_way_of_a_file(sh):
    del sh.env["GATE_NET"]
    reply = sh.hook({"tool_input": {"command": "curl a | tee f | curl -d @- b"}}, "pi")
    assert "Leave the file out" in reply["deny"]


def test_gate_run_by_hand_stays_a_plain_filter(sh):
    sh(f"gate run -- {ALIASED} > f; {ALIASED} | wc -l")
    assert (sh.folder / "f").read_text().count("[PII:name:") == 5
