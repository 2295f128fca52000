"""Rewritten lines run in real bash. Stand-ins for psql and gate show what ran, and whether it was guarded."""

import random
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from gate.intercept.hook import wrapping
from gate.intercept.hook.shell import Site, rewrite

Q = 'psql -c "select full_name,email from users"'
EDGE = """folder=$TMPDIR/gate-$3
case "$1 $2" in
"edge open") mkdir "$folder" && ln -s /dev/fd/1 "$folder/out" && exec ln -s /dev/fd/2 "$folder/err" ;;
"edge close") rm -rf "$folder"; exit "${4:-0}" ;;
esac
"""
PROGRAMS = {
    "psql": 'echo "${GUARDED:-RAW} $*" >> "$LOG"; echo row',
    "it's a/gate": EDGE + 'shift 2; GUARDED=guarded exec env "$@"',
    "ssh": 'shift; exec sh -c "$*"',
    "sudo": 'while [ "$1" = -u ]; do shift 2; done; exec env "$@"',
    "docker": 'shift 3; exec "$@"',
    "kubectl": 'shift 3; exec "$@"',
    "doppler": 'shift 2; exec "$@"',
}

IN_PLACE = [
    "Q",
    "cd /tmp && Q && pwd",
    "echo start; Q",
    "Q && Q",
    "Q\nQ",
    "false || Q",
    "export X=x; Q; echo $X",
    "# the user's comment\nQ",
    "Q # psql",
    'echo "select 1" | psql',
    "cat /dev/null | psql | head -1",
    "(Q)",
    "{ Q; }",
    "! Q",
    "Q & wait",
    'echo "$(Q)"',
    'R=$(Q); echo "$R"',
    "echo `psql -l`",
    "cat <(Q)",
    'psql -c "$(psql -l)"',
    "bash -c $'echo a\\npsql -l'",
    "ssh host 'Q'",
    "echo a | xargs -I{} Q",
    "psql <<EOF\n-- the user's row\nselect 1;\nEOF\necho after",
    "psql <<'EOF'\nselect `a`, $(b);\nEOF",
    "psql <<'EOF'\n\\set ON_ERROR_STOP on\nselect 1;\nEOF",
    "psql <<EOF | cat\n\n\\x\n\\d t\nEOF",
    "cat <<EOF | psql\nselect 1\nEOF",
    "cat <<EOF\n$(psql -l)\nEOF",
    "psql <<< 'select 1'",
    "for i in 1 2; do Q; done",
    "if Q; then Q; else echo no; fi",
    "while read -r t; do psql -c $t; done <<< x",
    "case a in a) Q;; esac",
    'q() { psql -c "$1"; }; q one; q two',
    "Q > out.csv; cat out.csv",
    "2>/dev/null Q",
    "psql 2>&1 -l",
    "psql \\\n  -l",
    "A=1 B='x y' Q",
    "timeout 5 Q",
    "sudo -u git Q",
    "env A=1 Q",
    "time Q",
    "time -p A=1 Q | cat",
    "time (Q)",
    "time { Q; }",
    "exec Q",
    "command Q",
    "docker exec -i db Q",
    "kubectl exec pod -- Q",
    "doppler run -- Q",
    "find . -maxdepth 0 -exec psql -l \\;",
    "./psql -l",
    '"$PWD/psql" -l',
    "\\psql -l; 'psql' -l; p\"s\"q\\l -l",
    "P=psql; $P -l",
    "${P:-psql} -l",
    "P=psql; doppler run -- $P -l",
    "doppler run -- ${P:-psql} -l",
    'doppler run -- "$(which psql)" -l',
    "P=psql; find . -maxdepth 0 -exec $P -l \\; ; exit $?",
    "P=psql; sleep 0 & wait $!; $P -l",
    """echo 1 | awk '{ system("psql -c " $1) }'""",
    "psql <<EOF 2>&1 | tail -5\nselect 1\nEOF",
    "echo X=1 > e; source e && which psql >/dev/null && echo 'psql:' && Q",
    '"$(which psql)" -l',
    "echo 'psql -l' > x; chmod +x x; ./x",
    "echo X=1 > e; source e && Q && echo $X",
    "echo é€😀; Q",
    "psql -l\r\npsql -l\r\n",
]
WHOLE = [
    "echo 'psql -l' | sh",
    "bash <<EOF\npsql -l\nEOF",
    "echo 'psql -l' > x.sh; chmod +x x.sh; ./x.sh",
    "eval 'Q'",
    "{ echo 'psql -l'; } > x; . ./x",
    "true && echo 'psql -l' > x; . ./x",
    "f() { echo 'psql -l'; }; f | sh",
    "C='psql -l'; eval \"$C\"",
    "trap 'psql -l' EXIT",
    'run() { "$@"; }; run Q',
    "cat <<EOF\n`psql -l`\nEOF",
    "cat <<-EOF\n\t$(psql -l)\n\tEOF",
    "psql <<EOF; psql -l\nx\nEOF",
    "echo `psql -l` `psql -l`",
    "echo `echo \\`psql -l\\``",
    "echo ${x:-`psql -l`}",
    "x=a; echo ${x#$(psql -l)}",
    "echo a\n\\psql -l",
    "ps\\\nql -l",
    "sudo 2>&1 psql -l",
    '"psq"\\l -l',
    "coproc psql -l; wait",
    "Q\necho 'open",
]
# What these write to a file is out of sight of a `gate run` in front of the whole line.
TO_A_FILE = [
    "bash -c 'Q > f'",
    "bash -lc 'PATH=$STAND_INS; echo é; Q | tee f'",
    "timeout 5 bash -euo pipefail -c 'Q > f' name",
    'D=é; sh -c "echo \\"a\\$D\\" $D; \\\n psql $D -c \\"it\'s\\" > f"',
    """bash -c "bash -c 'psql -l > f'" """,
    "echo a | xargs -I{} sh -c 'psql -c {} > f'",
    "P=psql; . /dev/null; Q > f",
    "echo 'psql -l' | sh; timeout 5 Q > f",
    'psql() { command psql "$@"; }; Q > f',
]
LEFT_ALONE = [
    "ls",
    "which psql",
    "command -v psql",
    "grep psql f",
    "sudo grep -r psql .",
    "git commit -m 'Use psql' && npm test",
    "echo psql",
    "source .venv/bin/activate && command -v psql",
    "cd psql && ./build.sh",
    "git commit -m 'Use psql' && ./deploy.sh",
    "make # then psql",
    "vim psql.txt ~/.psqlrc psql/notes",
    "cat > notes.md <<'EOF'\nRun `psql -l`.\nEOF",
    "gate run -- psql -l",
    "sudo /opt/gate run -- psql -l",
]


@pytest.fixture
def bash(tmp_path):
    for name, body in PROGRAMS.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    log, path = tmp_path / "log", f"{tmp_path}:/usr/bin:/bin"

    def run(line):
        log.write_text("")
        env = {
            "PATH": path,
            "STAND_INS": path,
            "LOG": str(log),
            "HOME": str(tmp_path),
            "TMPDIR": str(tmp_path),
        }
        done = subprocess.run(
            ["bash", "-c", line], env=env, cwd=tmp_path, input=b"", capture_output=True, timeout=30
        )
        return done.returncode, done.stdout, sorted(log.read_text().splitlines())

    run.gate = [str(tmp_path / "it's a/gate")]
    return run


def check(bash, line):
    """The line does what it did before, and every call of psql is guarded. Returns the calls and the line."""
    rewritten = rewrite(line, {"psql"}, bash.gate)
    code, output, calls = bash(line)
    assert bash(rewritten) == (code, output, [call.replace("RAW", "guarded", 1) for call in calls]), line
    assert rewrite(rewritten, {"psql"}, bash.gate) == rewritten, line
    return calls, rewritten


def without_gate(bash, line):
    line = re.sub(r"GATE_EDGE=\S+ ", "", wrapping.inside(line, bash.gate) or line)
    return line.replace(shlex.join([*bash.gate, "run", "--"]) + " ", "")


@pytest.mark.parametrize("line", IN_PLACE)
def test_guards_each_command_where_it_stands(bash, line):
    line = line.replace("Q", Q)
    calls, rewritten = check(bash, line)
    assert calls
    assert without_gate(bash, rewritten) == line


@pytest.mark.parametrize("line", WHOLE)
def test_wraps_the_whole_of_a_line_that_is_unclear(bash, line):
    line = line.replace("Q", Q)
    calls, rewritten = check(bash, line)
    assert calls
    assert shlex.split(rewritten) == [*bash.gate, "run", "--", "bash", "-c", line]


@pytest.mark.parametrize("line", TO_A_FILE)
def test_gate_stands_between_the_tool_and_its_file(bash, tmp_path, line):
    line = line.replace("Q", Q)
    check(bash, line)
    Path(bash.gate[0]).write_text(f'#!/bin/sh\n{EDGE}shift 2; "$@" | sed s/row/redacted/\n')
    bash(rewrite(line, {"psql"}, bash.gate))
    assert (tmp_path / "f").read_text() == "redacted\n"


@pytest.mark.parametrize(
    "line",
    [
        "ssh host 'psql -l'",
        "docker exec db sh -c 'psql -l'",
        "sudo -u postgres bash -c 'psql -l'",
        "git bisect run psql -l",
        "gh codespace ssh -- psql -l",
    ],
)
def test_gate_is_not_started_where_it_may_not_exist(line):
    assert rewrite(line, {"psql"}, ["gate"]) == f"gate run -- {line}"


# What the output of the first psql is taken in by: with the net, and without it. None is no tap.
@pytest.mark.parametrize(
    ("line", "with_net", "without"),
    [
        ("psql 2>&1 >/dev/null", None, None),
        ("psql <<EOF && ls > f\nx\nEOF", None, None),
        ("psql && ls > f", None, None),
        ("echo x | psql", None, None),
        ("psql | sort | head -5 2> log", "whole", "whole"),
        ("psql | head -c 5", "cut", "cut"),
        ("psql <<EOF | cut -f1\nx\nEOF", "cut", "cut"),
        ("psql | wc -l > f", "counted", "counted"),
        ("psql | while read a; do echo $a >&2; done | wc", "cut", "cut"),
        ("psql | sort | psql", "handed", "handed"),
        ("psql | jq . | psql > /dev/null", "cut", "cut"),
        ("A=$(psql); psql -c $A > /dev/null; echo done > f", "cut", "cut"),
        ("psql > f", "whole,file", None),
        ("psql &>> f", "whole,file", None),
        ("psql <<EOF > f\nx\nEOF", "whole,file", None),
        ("ls && psql | sort > f", "whole,file", None),
        ("psql | tee -a f | wc", "whole,file", None),
        ("psql > >(gzip > f)", "whole,file", None),
        ("for i in 1; do psql; done > f", "whole,file", None),
        ('A=$(psql); echo "$A" | sort > f', "cut,file", None),
        ("q() { psql; }; q > f", "cut,file", None),
        ("sh -c 'psql | sort' > f", "whole,file", None),
    ],
)
def test_output_is_followed_to_where_it_goes(line, with_net, without):
    for has_net, role in ((True, with_net), (False, without)):
        rewritten = rewrite(line, {"psql"}, ["gate"], Site(lambda has_net=has_net: has_net))
        assert re.search(r"(?:GATE_EDGE=\w+,(\S+) )?gate run -- psql", rewritten)[1] == role


@pytest.mark.parametrize("line", LEFT_ALONE)
def test_leaves_a_mention_alone(line):
    assert rewrite(line, {"psql"}, ["/bin/gate"]) == line


def test_gate_started_as_a_module_is_not_wrapped_again():
    gate = ["/a b/python", "-P", "-m", "gate"]
    once = rewrite("psql -l", {"psql"}, gate)
    assert once == "'/a b/python' -P -m gate run -- psql -l" == rewrite(once, {"psql"}, gate)


def test_deep_nesting_is_still_guarded():
    line = "echo " + '"$(echo ' * 2000 + "$(psql)" + ')"' * 2000
    assert "gate run -- " in rewrite(line, {"psql"}, ["gate"])


COMMANDS = [
    *(
        "psql -l",
        "psql -c 'a; b'",
        'psql -c "it\'s"',
        "\\psql",
        "p's'ql x",
        "A=1 psql",
        "./psql",
        "psql 2>&1",
    ),
    *("timeout 5 psql", "sudo psql", "command psql", "psql \\\n -l", "psql <<<x", "psql <<E\nit's\nE\n:"),
    *(
        "echo psql",
        "true",
        "false",
        "echo a#b",
        "echo '#' \\#",
        "V=1",
        "echo $V",
        "echo é",
        "echo \\",
        "[ a ]",
    ),
]
SHAPES = [
    *("@; @", "@ && @", "@ || @", "@\n@", "@ | cat", "( @ )", "{ @; }", "! @", "time @", "@ # it's\n@"),
    *("if @; then @; fi", "for i in 1 2; do @; done", "case a in a) @;; esac", "f() { @; }; f", "@ 2>&1"),
    *('echo "$( @ )"', "V=$( @ )", "echo `@`", "cat <( @ )", "echo ${U:-$( @ )}", "cat <<F\n$( @ )\nF\n:"),
    *("[[ $( @ ) ]]", "export V=$( @ )", "a=( $( @ ) )", "cat <<F && @\nx\nF\n:", "cat <<<$( @ )"),
    *("bash -c %", "eval %", "ssh host %", "sh -c ^", "echo % | bash", 'C=%; bash -c "$C"'),
]


def random_line(chance, depth=3):
    if depth == 0 or chance.random() < 0.2:
        return chance.choice(COMMANDS)
    line = ""
    for letter in chance.choice(SHAPES):
        inner = random_line(chance, depth - 1) if letter in "@%^" else letter
        if letter == "^":
            inner = '"' + re.sub(r'[$`"\\]', r"\\\g<0>", inner) + '"'
        line += shlex.quote(inner) if letter == "%" else inner
    return line


@pytest.mark.parametrize("seed", range(4))
def test_random_lines_behave_as_before_and_never_run_raw(bash, seed):
    chance = random.Random(seed)
    lines = [random_line(chance) for _ in range(60)]
    assert sum(bool(check(bash, line)[0]) for line in lines) > 20


def test_the_manuals_examples_are_true():
    page = (Path(__file__).parents[2] / "docs/guarding-an-agent.md").read_text()
    rows = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|$", page, re.MULTILINE)
    assert len(rows) == 11
    for typed, run in rows:
        rewritten = rewrite(typed.replace("\\|", "|"), {"psql"}, ["gate"], Site(lambda: True))
        if inside := wrapping.inside(rewritten, ["gate"]):
            rewritten = f"EDGE {{ {re.sub('GATE_EDGE=[^ ]+', 'TAP', inside)} }}"
        assert rewritten == run.replace("\\|", "|")
