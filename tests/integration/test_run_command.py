"""`gate run` as a process: streams, exit codes, signals and settings."""

import json
import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

ROW = '{"id": 1, "full_name": "Alice Johnson"}'


@pytest.fixture
def configure(gate):
    def write(text):
        path = gate.home / ".config/gate/config.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    return write


@pytest.fixture
def start(bare_environment):
    started = []

    def popen(*words, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen(["gate", "run", *words], env=bare_environment, **pipes | options))
        return started[-1]

    yield popen
    for process in started:
        process.kill()
        process.wait()


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_an_object_gets_the_summary_as_its_last_key(gate):
    done = gate("run", stdin=ROW + "\n")
    assert done.stdout == (
        '{"id": 1, "full_name": "[PII:name]","_gate_summary":{"redacted":1,"types":["name"],"warnings":[]}}\n'
    )
    assert (done.stderr, done.returncode) == ("", 0)


@pytest.mark.parametrize("text", [f"[{ROW}]", f"{ROW}\n{{}}\n", f"banner\n{ROW}", f"{ROW}\nbye\n"])
def test_other_output_keeps_its_shape_and_the_summary_is_on_stderr(gate, text):
    done = gate("run", stdin=text)
    assert done.stdout == text.replace("Alice Johnson", "[PII:name]")
    assert done.stderr == "gate: redacted 1 value (name)\n"


def test_clean_output_is_byte_identical(start):
    data = b'\xef\xbb\xbf{"a": 1.10,\r\n "b": "caf\xe9"}'
    assert start().communicate(data) == (data, b"")


def test_a_failed_command_is_redacted_on_both_streams(gate):
    done = gate("run", "--", "WHO=Bob", "sh", "-c", 'cat; echo "surname=$WHO" >&2; exit 3', stdin=f"[{ROW}]")
    assert json.loads(done.stdout) == [{"id": 1, "full_name": "[PII:name]"}]
    assert done.stderr == "surname=[PII:name]\ngate: redacted 2 values (name)\n"
    assert done.returncode == 3


def test_a_missing_command_exits_as_in_a_shell(gate):
    done = gate("run", "--", "no-such-program")
    assert (done.returncode, done.stderr) == (
        127,
        "gate: cannot run no-such-program: No such file or directory\n",
    )


def test_an_empty_command_is_bad_usage(gate):
    done = gate("run", "--", "")
    assert done.returncode == 2
    assert "name is empty" in done.stderr


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("http://localhost:8000/v1/customers?page=2", "[PII:name]"),
        ("localhost/users/7/", "[PII:name]"),
        ("exports/patients.json", "[PII:name]"),
        ("https://shop.example/users/7/products", "Kit"),
        ("/home/user/products.json", "Kit"),
    ],
)
def test_a_url_or_a_file_says_what_a_name_is_of(gate, word, name):
    done = gate("run", "sh", "-c", "cat", word, stdin='[{"id": 7, "name": "Kit"}]')
    assert json.loads(done.stdout) == [{"id": 7, "name": name}]


def test_binary_output_is_withheld(start):
    process = start()
    out, errors = process.communicate(ROW.encode("utf-16"))
    assert (out, process.returncode) == (b"", 2)
    assert b"binary" in errors


def test_colours_do_not_hide_a_key(gate):
    assert "Alice" not in gate("run", stdin='{\x1b[34;1m"surname"\x1b[0m: \x1b[32m"Alice"\x1b[0m}').stdout


def test_deep_nesting_is_refused(gate):
    done = gate("run", stdin='{"note": "kept back", "a":' + "[" * 100_000 + "]" * 100_000 + "}")
    assert (done.stdout, done.returncode) == ("", 2)
    assert "nested more than 256" in done.stderr


@pytest.mark.parametrize("first", [ROW, "surname: Alice Johnson", "id,surname\n1,Alice Johnson"])
def test_lines_stream_and_signals_reach_the_child(start, first):
    process = start("sh", "-c", f"trap 'echo bye; exit 7' TERM; echo '{first}'; read line")
    lines = [process.stdout.readline() for _ in first.splitlines()]
    assert b"[PII:name]" in lines[-1]
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) == 7
    assert process.stdout.read() == b"bye\n"


def test_a_killed_child_gives_the_shell_code(gate):
    assert gate("run", "sh", "-c", "kill -KILL $$").returncode == 137


def test_a_closed_pipe_ends_the_child_quietly(start):
    process = start("yes", "some text")
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(30), process.stderr.read()) == (141, b"")


def test_a_file_is_said_to_hold_redacted_output(start, tmp_path):
    with open(tmp_path / "out", "wb") as file:
        _, errors = start(stdout=file).communicate(ROW.encode())
    assert b"holds redacted output" in errors


def test_verbose_explains_without_values(gate):
    done = gate("run", "--verbose", stdin='{"dob": "1984-03-09", "bob@example.com": "call 415-555-0132"}')
    assert "'dob': dob by name (1)" in done.stderr
    assert "an unnamed column: phone by value" in done.stderr
    assert not any(value in done.stderr for value in ("1984", "bob@", "0132"))


def test_a_bad_config_runs_nothing(gate, configure, tmp_path):
    configure("pii:\n  action: Redcat\n")
    assert gate("run", "touch", "ran").returncode == 2
    assert not (tmp_path / "ran").exists()


def test_disabled_passes_everything(gate, configure):
    configure("enabled: false\n")
    assert gate("run", stdin=ROW).stdout == gate("run", "cat", stdin=ROW).stdout == ROW


def test_extra_args_and_json_tool(gate, configure, tmp_path):
    other = script(tmp_path / "other", """echo "[{\\"n\\": \\"Alice\\", \\"flags\\": \\"$1 $3\\"}]\"""")
    configure(f"tools:\n  dbq: {{sql_arg: -q, json_tool: {other}, extra_args: [--wide]}}\n")
    done = gate("run", "env", "dbq", "-q", "select full_name as n from users")
    assert json.loads(done.stdout) == [{"n": "[PII:name]", "flags": "--sql --wide"}]


@pytest.mark.parametrize(
    ("body", "pipe", "output", "code"),
    [
        ("echo surname=Li", "tr a-z A-Z", "SURNAME=[PII:name]\n", 0),
        ("echo surname=Li; exit 22", "tr a-z A-Z", "surname=[PII:name]\n", 22),
        ("echo surname=Li", "cat >&2; exit 5", "surname=[PII:name]\n", 0),
    ],
)
def test_a_pipe_loses_neither_output_nor_exit_code(gate, configure, tmp_path, body, pipe, output, code):
    configure(f"tools:\n  fetch: {{pipe: '{pipe}'}}\n")
    done = gate("run", script(tmp_path / "fetch", body))
    assert (done.stdout, done.returncode) == (output, code)
    assert "Li" not in done.stderr


def test_an_http_response(gate):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404)
            self.send_header("Set-Cookie", "session=s3cr3t; Path=/")
            self.end_headers()
            self.wfile.write(ROW.encode())

    fetch = (
        "import socket, sys; peer = socket.create_connection(('127.0.0.1', int(sys.argv[1])));"
        "peer.send(b'GET / HTTP/1.0\\r\\n\\r\\n'); sys.stdout.buffer.write(peer.makefile('rb').read())"
    )
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        done = gate("run", sys.executable, "-c", fetch, server.server_port)
    assert done.stdout.startswith("HTTP/1.0 404")
    assert done.stdout.endswith('{"id": 1, "full_name": "[PII:name]"}')
    assert "s3cr3t" not in done.stdout


def test_a_run_is_logged_without_values(gate, tmp_path):
    gate("run", "echo", ROW, env={"GATE_STATS_PATH": os.fspath(tmp_path / "log")})
    event = json.loads((tmp_path / "log").read_text())
    assert (event["tool"], event["types"]) == ("echo", {"name": 1})


def test_nothing_heavy_is_imported(gate):
    imports = gate("run", "echo", ROW, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "gate.find.engine" in imports
    assert not any(name in imports for name in ("pydantic", "psycopg", "faker", "sqlglot", "argparse"))
