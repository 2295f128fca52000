import shlex

import pytest

from gate.intercept.invocation import Invocation, find_tools

TOOLS = {"psql", "curl"}
QUERY = ["psql", "-c", "select 1"]


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "A=1 B='x y'",
        "sudo -u postgres",
        "sudo -iu git",
        "sudo --user=postgres --",
        "/usr/bin/env -u HOME A=1",
        "time -p",
        "timeout -s KILL 5",
        "nice -n 5 nohup stdbuf -oL",
        "xargs -I{}",
        "xargs -n 1 -I {}",
        "docker exec -it -e A=1 db",
        "docker exec psql",
        "docker --context prod compose -f a.yml exec -T db",
        "kubectl -n prod exec -it pod -c cat --",
        "sudo timeout 5 docker exec db env A=1",
    ],
)
def test_sees_through_wrappers(prefix):
    words = shlex.split(prefix)
    assert find_tools(words + QUERY, TOOLS) == [Invocation("psql", QUERY, len(words))]


@pytest.mark.parametrize(
    "command",
    [
        """bash -lc 'psql -c "select 1"'""",
        """sh -c 'cd /tmp && A=1 psql -c "select 1" | head'""",
        """bash -c 'if true; then psql -c "select 1"; fi'""",
        """bash -c 'echo "$(psql -c '"'select 1'"')"'""",
        """ssh -p 22 host 'sudo -u postgres psql -c "select 1"'""",
        """ssh host psql -c "'select 1'" """,
        """su postgres -c 'psql -c "select 1"'""",
        """docker exec db sh -c 'psql -c "select 1"'""",
        "docker run --rm postgres psql -c 'select 1'",
        "doppler run -- psql -c 'select 1'",
        """bash -c '/opt/gate run -- psql -c "select 1" | tee f'""",
    ],
)
def test_reads_scripts_and_unknown_wrappers_without_a_place(command):
    assert find_tools(shlex.split(command), TOOLS) == [Invocation("psql", QUERY, None)]


@pytest.mark.parametrize(
    "command", ["", "A=psql", "which psql", "sudo grep psql f", "docker exec db which psql", "vim psql.txt"]
)
def test_a_mention_is_not_a_use(command):
    assert find_tools(shlex.split(command), TOOLS) == []


def test_a_path_is_kept():
    assert find_tools(["/opt/my pg/psql", "-l"], TOOLS) == [Invocation("psql", ["/opt/my pg/psql", "-l"], 0)]


def test_finds_every_use_in_a_script():
    found = find_tools(["sh", "-c", "psql -l\ncurl x"], TOOLS)
    assert [each.argv for each in found] == [["psql", "-l"], ["curl", "x"]]


def test_an_unreadable_script_still_names_its_tool():
    assert find_tools(["sh", "-c", "psql -c 'open"], TOOLS) == [Invocation("psql", ["psql"], None)]


def test_a_guarded_wrapper_is_the_tool():
    assert find_tools(["kubectl", "get", "pods"], {"kubectl"})[0].index == 0
