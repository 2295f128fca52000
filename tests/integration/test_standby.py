"""The net's standby gives the answers that the hook would, and is never needed for one."""

import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import gate as package
from gate.intercept.standby import client
from tests.integration.test_net import CSV, SOURCE, Hook, plain

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it finds the standby through /proc")

HIDDEN = "id,first_name,email,plan\n1,<name>,<email>,gold\n2,<name>,<email>,free\n"


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def has_ended(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    return True


class Net(Hook):
    def sockets(self):
        return list(self.filter.parent.glob("standby-????????"))

    def warm(self, first="hello"):
        """The standby's process id, once it is ready."""
        self.result(first)
        [path] = until(self.sockets)
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(path))
            return struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]

    def worked_itself(self):
        """Whether the hook of the last call loaded the net."""
        return "gate.intercept.net.sorting" in self.done.stderr


@pytest.fixture
def net(gate, bare_environment):
    with tempfile.TemporaryDirectory(
        dir="/tmp", ignore_cleanup_errors=True
    ) as home:  # a socket's path is short
        env = bare_environment | {"HOME": home, "PYTHONPROFILEIMPORTTIME": "1", "API_KEY": "kq7-Zx9"}
        assert gate("init", "--harness", "pi", env=env).returncode == 0
        Path(home, "project").mkdir()
        yield Net(Path(home), Path(home, "project"), env)


def test_it_gives_the_same_answers_and_remembers_in_the_same_place(net):
    net.write("app.py", SOURCE)
    first = net.result(CSV)
    assert net.worked_itself() and plain(first) == HIDDEN
    until(net.sockets)
    assert net.result(CSV) == first and not net.worked_itself()
    assert plain(net.result("ask Ysolde")) == "ask <name>"
    assert net.run("grep Bram app.py")[1] in SOURCE  # it looks in the caller's folder
    assert not net.worked_itself()


def test_calls_at_one_time_each_get_their_own_answer(net):
    net.warm()

    def result(number):
        return Hook(net.folder.parent, net.folder, net.env).result(f"{number} a{number}@kestrel.io")

    with ThreadPoolExecutor(8) as pool:
        assert list(map(plain, pool.map(result, range(16)))) == [f"{number} <email>" for number in range(16)]


def test_it_holds_no_result_no_salt_and_none_of_the_harnesss_variables(net):
    pid = net.warm(CSV)
    net.result(CSV)
    salt = net.config.read_text().rpartition("hash_salt: ")[2].strip('"\n')
    held = b""
    with open(f"/proc/{pid}/mem", "rb") if os.geteuid() == 0 else pytest.skip("needs root") as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            if line.split()[1].startswith("rw"):
                start, end = (int(address, 16) for address in line.split()[0].split("-"))
                held += os.pread(memory.fileno(), end - start, start)
    assert net.env["HOME"].encode() in held
    assert [text for text in ("o.vexley", salt, "kq7-Zx9") if text.encode() in held] == []


def test_a_change_to_the_config_holds_at_once(net):
    net.warm()
    net.configure("column_denylist: []", "column_denylist: [plan]")
    assert "gold" not in net.result(CSV) and not net.worked_itself()
    net.configure("tools:", "tols:")
    assert "withheld" in net.result(CSV)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_the_hook_works_itself_if_the_standby_is_dead_or_stuck(net, number):
    pid = net.warm()
    old = net.sockets()[0].stat().st_ino
    os.kill(pid, number)
    try:
        assert plain(net.result(CSV)) == HIDDEN and net.worked_itself()
        until(lambda: [path.stat().st_ino for path in net.sockets()] != [old])
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize("reply", [b"", b'{"texts": ["cut'])
def test_an_answer_that_is_cut_short_is_no_answer(net, reply):
    pid = net.warm()
    [path] = net.sockets()
    path.unlink()
    until(lambda: has_ended(pid))
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as pool:
        listener.bind(str(path))
        listener.listen()
        result = pool.submit(net.result, CSV)
        with listener.accept()[0] as connection:
            connection.sendall(client.TAKEN)
            client.receive(connection)
            connection.sendall(reply)
        assert plain(result.result()) == HIDDEN


def test_it_serves_no_caller_with_another_config(net):
    net.warm()
    other = net.folder / "other.yaml"
    other.write_text(net.config.read_text().replace("column_denylist: []", "column_denylist: [plan]"))
    net.env = net.env | {"GATE_CONFIG": str(other)}
    assert "gold" not in net.result(CSV)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(net.sockets()[0]))
        client.send(connection, b"someone else", b"/", b"pi", b'{"tool_input": {}, "texts": ["a@b.io"]}')
        assert connection.makefile("rb").read() == client.TAKEN


def test_it_ends_when_it_is_turned_off(net):
    pid = net.warm()
    net.configure("  exempt_paths:", "  standby: false\n  exempt_paths:")
    assert [plain(net.result(CSV)) for _ in range(2)] == [HIDDEN] * 2
    until(lambda: has_ended(pid))
    assert net.worked_itself() and not net.sockets()


def test_it_ends_when_gate_is_uninstalled(net, gate):
    pid = net.warm()
    assert gate("uninstall", "--yes", env=net.env).returncode == 0
    until(lambda: has_ended(pid))
    assert not net.filter.parent.exists()


def test_it_ends_when_gates_code_changes(net):
    copy = net.folder / "installed"
    copy.mkdir()
    subprocess.run(["cp", "-a", Path(package.__file__).parent, copy], check=True)
    net.env = net.env | {"PYTHONPATH": str(copy)}
    pid = net.warm()
    (copy / "gate/detect/rules.py").touch()
    assert plain(net.result(CSV)) == HIDDEN and net.worked_itself()
    until(lambda: has_ended(pid))


def test_there_is_none_where_the_filter_cannot_be_replaced(net, monkeypatch):
    assert client.socket_path(str(net.filter))
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root could write anywhere
    assert client.socket_path(str(net.filter)) is None
