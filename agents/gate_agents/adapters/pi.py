"""Starts Pi with the role's tools only. The dispatcher and the credentials stay in this process."""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer
from tempfile import TemporaryDirectory
from threading import Thread

from gate.errors import GateError
from gate_agents.dispatcher import Dispatcher
from gate_agents.roles import system_prompt

EXTENSION = Path(__file__).with_name("pi.ts")
LOCKDOWN = (
    "--no-extensions",
    "--no-mcp",
    "--no-skills",
    "--no-prompt-templates",
    "--no-context-files",
    "--no-approve",
)


def find_pi() -> str:
    if not (program := shutil.which("pi")):
        raise GateError("pi is not on the PATH. Run: npm install -g @earendil-works/pi-coding-agent")
    return program


def run_pi(
    program: str, dispatcher: Dispatcher, arguments: Sequence[str], environment: dict[str, str]
) -> int:
    tools = dispatcher.tools()

    class Handler(StreamRequestHandler):
        def handle(self) -> None:
            call = json.loads(self.rfile.readline())
            reply = dispatcher.call(call["name"], call["arguments"])._asdict() if call else tools
            with suppress(ConnectionError):  # the user has cancelled the call
                self.wfile.write(json.dumps(reply).encode())

    command = [program, *LOCKDOWN, "--extension", str(EXTENSION)]
    command += ["--tools", ",".join(tool["name"] for tool in tools)]
    command += ["--system-prompt", system_prompt(dispatcher.setup.role), *arguments]
    # Only this user can enter the folder. $TMPDIR can be too long for a socket's path.
    with TemporaryDirectory(prefix="gate-", dir="/tmp") as folder:
        path = os.path.join(folder, "agent")
        with ThreadingUnixStreamServer(path, Handler) as server:
            server.daemon_threads = True
            Thread(target=server.serve_forever, daemon=True).start()
            with subprocess.Popen(command, env=environment | {"GATE_AGENT_SOCKET": path}) as pi:
                for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                    signal.signal(ending, lambda number, _: pi.send_signal(number))
            server.shutdown()
    return pi.returncode if pi.returncode >= 0 else 128 - pi.returncode
