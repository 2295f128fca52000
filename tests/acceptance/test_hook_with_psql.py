"""The whole path: the installed filter, the hook, bash, `gate run` and psql."""

import json
import subprocess

import pytest

USERS = "create table users as select 'Alice Johnson' full_name, 'alice@example.com' email"
SQL = "select full_name as n, email from users"


@pytest.fixture
def agent(gate, database, bare_environment, tmp_path):
    assert gate("init").returncode == 0
    psql = f'psql "{database(USERS)}"'
    options = {"env": bare_environment, "cwd": tmp_path, "capture_output": True, "text": True, "timeout": 60}

    def run(line):
        line = line.replace("<Q>", f'{psql} -c "{SQL}"').replace("<P>", psql)
        call = json.dumps({"tool_input": {"command": line}})
        reply = subprocess.run(["sh", gate.home / ".config/gate/hook.sh", "pi"], input=call, **options)
        done = subprocess.run(["bash", "-c", json.loads(reply.stdout)["command"]], input="", **options)
        assert "alice" not in (done.stdout + done.stderr).lower()
        return done

    return run


@pytest.mark.parametrize(
    ("line", "rows"),
    [
        ("cd /tmp && <Q>; export X=x\n# it's next\n<Q> | head", 2),
        (f'echo "{SQL}" | <P>', 1),
        ('R=$(<Q>); echo "$R"', 1),
        (f"<P> <<EOF\n-- the user's row\n{SQL};\nEOF", 1),
        ("printf 'a\\nb\\n' | while read -r x; do <Q>; done", 2),
        ("printf 'a\\nb\\n' | xargs -I{} <Q>", 2),
        ("PGAPPNAME=a timeout 30 bash -c '<Q>'", 1),
        ("bash <<'EOF'\n<Q>\nEOF", 1),
        ("eval '<Q>'", 1),
        ("bash -c '<Q> > f'; cat f", 1),
        ("P=psql; . /dev/null; <Q> > f; cat f", 1),
        (f"<P> <<EOF 2>&1 | tail -n 4\n{SQL};\nEOF", 1),
        ("cat > q.sh <<'EOF'\n<Q>\nEOF\nsh q.sh", 1),
        (f'echo "{SQL}" > q.sql; <P> < q.sql', 1),
    ],
)
def test_the_line_works_and_no_value_comes_out(agent, line, rows):
    done = agent(line)
    assert (done.returncode, done.stdout.count("[PII:email:")) == (0, rows), done.stderr


@pytest.mark.parametrize("line", ["echo '<Q>' | sh", f"""export S='{SQL}'; bash -c '<P> -c "$S"'"""])
def test_sql_that_gate_cannot_read_costs_every_cell(agent, line):
    assert "[PII:" in agent(line).stdout


def test_a_file_gets_redacted_output_and_stderr_says_so(agent):
    done = agent("<Q> > out.txt; cat out.txt")
    assert "[PII:email:" in done.stdout and "file" in done.stderr


def test_a_file_that_a_child_shell_wrote_holds_no_value(agent, tmp_path):
    agent("bash -c '<Q> > f'")
    assert "[PII:name:" in (tmp_path / "f").read_text()


def test_a_failure_keeps_its_exit_code(agent):
    assert agent("<P> -c 'select email::int from users' || exit 7").returncode == 7
