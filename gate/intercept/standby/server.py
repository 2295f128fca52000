"""The standby's side. It never sees a result or the config: each call goes to a child that ends with it."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from select import select
from socket import AF_UNIX, socket

from gate.intercept.standby import client

IDLE_SECONDS = 300
_LOOK_SECONDS = 1  # between two looks at whether its socket is still there

Answer = Callable[[str, bytes], str]  # from a harness's name and its call to the reply


def serve(filter_path: str, answer: Answer, deadline: int) -> None:
    """Until it is idle, its socket is removed or replaced, or gate's code has changed."""
    if not (path := client.socket_path(filter_path)):
        return
    loaded = [module for name, module in sys.modules.items() if name.partition(".")[0] == "gate"]
    files = [module.__file__ for module in loaded if module.__file__]
    code, listener = _stamps(files), _listening(path)
    own = _stamps([path])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no child has to be waited for
    gc.freeze()
    last_call = time.monotonic()
    while _stamps([path]) == own:
        is_called = bool(select([listener], [], [], _LOOK_SECONDS)[0])
        if _stamps(files) != code or (not is_called and time.monotonic() - last_call > IDLE_SECONDS):
            if _stamps([path]) == own:
                os.unlink(path)
            return
        if is_called:
            with listener.accept()[0] as connection:
                last_call = time.monotonic()
                if os.fork() == 0:
                    _take(connection, listener, client.identity(filter_path), answer, deadline)


def _listening(path: str) -> socket:
    """Of several that start at once, the last one keeps the name."""
    listener = socket(AF_UNIX)
    private = os.path.join(os.path.dirname(path), f"{client.PREFIX}{os.getpid():x}")
    usual = os.umask(0o077)
    listener.bind(private)
    os.umask(usual)
    listener.listen()
    os.replace(private, path)
    return listener


def _take(connection: socket, listener: socket, identity: str, answer: Answer, deadline: int) -> None:
    """A caller chooses no setting and no file to write, since it may have fewer rights than the standby."""
    try:
        signal.alarm(deadline)
        listener.close()
        connection.sendall(client.TAKEN)
        callers_identity, folder, format, payload = client.receive(connection)
        if callers_identity == identity.encode():
            os.chdir(folder)
            client.send(connection, answer(format.decode(), payload).encode())
    finally:
        os._exit(0)  # after an error the hook meets it again, and reports it


def _stamps(paths: list[str]) -> list[tuple[int, int]]:
    with suppress(OSError):
        return [(found.st_ino, found.st_mtime_ns) for found in map(os.stat, paths)]
    return []
