"""The hook's side. It runs before anything else is loaded, so it imports next to nothing."""

import os
import sys
from _socket import AF_UNIX, SHUT_WR, socket  # without the time that the socket module takes to load
from binascii import crc32
from contextlib import suppress

import gate

PREFIX = "standby-"
TAKEN = b"+"  # the standby's first byte

_TAKING_SECONDS = 1
_LONGEST_PATH = 100  # bytes that fit in a socket's address on every system
_VARIABLES = ("HOME", "XDG_STATE_HOME", "GATE_CONFIG", "GATE_STATS_PATH")  # all that the net reads
_OF_PYTHON = ("PYTHON", "LD_LIBRARY_PATH", "LANG", "LC_")  # what it needs to start, and to read a path
_FILE_SYSTEM = ("/", "/tmp", "/proc/self/ns/mnt")  # a container or a sandbox has others


def variables() -> dict[str, str]:
    names = (name for name in os.environ if name in _VARIABLES or name.startswith(_OF_PYTHON))
    return {name: os.environ[name] for name in names}


def identity(filter_path: str) -> str:
    """All that an answer depends on, beside the call and the files. A standby serves only its like."""
    roots = [os.stat(path)[1:3] for path in _FILE_SYSTEM if os.path.exists(path)]
    program = sys.executable, os.path.abspath(sys.argv[0]), gate.__file__, os.geteuid()
    return ascii((program, filter_path, roots, sorted(variables().items())))


def socket_path(filter_path: str) -> str | None:
    """Beside the filter, so that only one who could replace the filter can pose as the standby.

    None if there can be no standby, as after `gate protect`.
    """
    folder = os.path.dirname(filter_path)
    path = os.path.join(folder, f"{PREFIX}{crc32(identity(filter_path).encode()):08x}")
    is_usable = os.path.isabs(path) and os.access(folder, os.W_OK) and len(os.fsencode(path)) <= _LONGEST_PATH
    return path if is_usable else None


def ask(filter_path: str, format: str, payload: bytes) -> str | None:
    """The reply for the harness, if a standby gave a whole one."""
    if not (path := socket_path(filter_path)):
        return None
    connection = socket(AF_UNIX)
    try:
        connection.settimeout(_TAKING_SECONDS)
        connection.connect(path)
        if connection.recv(1) != TAKEN:
            return None
        connection.settimeout(None)  # the hook's own deadline holds
        send(connection, identity(filter_path).encode(), os.getcwdb(), os.fsencode(format), payload)
        return receive(connection)[0].decode()
    except (OSError, EOFError):
        return None
    finally:
        connection.close()


def start(filter_path: str, command: list[str]) -> None:
    """It gets none of the harness's other variables or open files, and is not waited for."""
    if socket_path(filter_path):
        from subprocess import DEVNULL, Popen

        with suppress(OSError):
            Popen(
                command,
                env=variables(),
                cwd="/",
                start_new_session=True,
                stdin=DEVNULL,
                stdout=DEVNULL,
                stderr=DEVNULL,
            )


def stop(filter_path: str) -> None:
    """A standby ends when its socket has gone."""
    if path := socket_path(filter_path):
        with suppress(OSError):
            os.unlink(path)


def stop_all(filter_path: str) -> None:
    """Those of other configs and installations too."""
    folder = os.path.dirname(filter_path)
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(PREFIX):
                os.unlink(os.path.join(folder, name))


def send(connection: socket, *parts: bytes) -> None:
    """Each ends in a NUL, which no path and no JSON holds."""
    connection.sendall(b"\0".join([*parts, b""]))
    connection.shutdown(SHUT_WR)


def receive(connection: socket) -> list[bytes]:
    message = b"".join(iter(lambda: connection.recv(1 << 20), b""))
    if not message.endswith(b"\0"):
        raise EOFError
    return message.split(b"\0")[:-1]
