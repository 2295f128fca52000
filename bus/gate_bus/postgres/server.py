"""A real Postgres for the demo and the tests: a given URL, else installed binaries, else a container."""

import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict

from gate.errors import GateError
from gate_bus.postgres.connection import connect
from gate_bus.postgres.programs import installed

URL_VARIABLE = "GATE_POSTGRES_URL"
IMAGE = "postgres:17"
# The socket's folder is private, so only roles that stand for separate parties need passwords.
ACCESS = "local all,replication postgres trust\nlocal all all scram-sha-256\n"


class Server:
    """A running Postgres and a superuser's way in."""

    keep = False  # set it to leave the server running afterwards
    kept = "Drop them and the gate_* roles when you are done."

    def __init__(self, url: str) -> None:
        self._options = conninfo_to_dict(url)

    def url(self, database: str | None = None, **login: str) -> str:
        options = {**self._options, **login}
        given = options.pop("dbname", "postgres")
        return (
            f"postgresql:///{quote(database or str(given))}?{urlencode(options, safe='/', quote_via=quote)}"
        )


class Cluster(Server):
    """A cluster in a folder of its own, listening only on a unix socket in that folder."""

    def __init__(self, binaries: Path) -> None:
        self._binaries = binaries
        self._process: subprocess.Popen[bytes] | None = None
        # Not TMPDIR: a socket's path is limited to about 100 bytes, and the server's user must reach it.
        self.folder = Path(tempfile.mkdtemp(prefix="gate-postgres-", dir="/tmp"))
        self.data = self.folder / "data"
        self._options = {"host": str(self.folder), "port": "5432", "user": "postgres"}
        self._user = _server_user()
        # PG* variables of the caller are not meant for this server.
        self._launch: dict[str, Any] = {"cwd": self.folder, "env": {"LC_ALL": "C"}, **self._user}
        if self._user:
            os.chown(self.folder, self._user["user"], self._user["group"])
        self.kept = (
            f"To look, and to remove them:\n  psql -h {self.folder} -U postgres fintechT\n"
            f"  kill -QUIT $(head -1 {self.data}/postmaster.pid); sleep 1; rm -r {self.folder}"
        )

    def create(self) -> None:
        self.run("initdb", "-D", str(self.data), "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync")
        (self.data / "pg_hba.conf").write_text(ACCESS)

    def run(self, program: str, *arguments: str) -> None:
        done = subprocess.run(
            [self._binaries / program, *arguments], capture_output=True, text=True, **self._launch
        )
        if done.returncode:
            raise GateError(f"{program} failed: {done.stderr.strip()}")

    def start(self) -> None:
        command = [str(self._binaries / "postgres"), "-D", str(self.data), "-k", str(self.folder)]
        log = self.folder / "log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [*command, "-h", "", "-c", "fsync=off", "-c", "password_encryption=scram-sha-256"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self._launch,
            )
        deadline = time.monotonic() + 60
        while psycopg.pq.PGconn.ping(self.url().encode()) != psycopg.pq.Ping.OK:
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise GateError(f"Postgres did not start: {log.read_text()[-500:].strip()}")
            time.sleep(0.02)

    def stop(self, how: signal.Signals = signal.SIGQUIT) -> None:
        if self._process:
            self._process.send_signal(how)
            self._process.wait()

    def remove(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)


@contextmanager
def throwaway(url: str | None = None, version: int = 0) -> Iterator[Server]:
    """Of installed servers, one of the major `version` comes first."""
    if url := url or os.environ.get(URL_VARIABLE):
        connect(url, "postgres").close()  # says what is wrong with the URL without quoting it
        yield Server(url)
    elif binaries := find_binaries(version):
        with cluster(binaries) as server:
            server.create()
            server.start()
            yield server
    elif docker_answers():
        yield from _container()
    else:
        raise GateError(
            f"no Postgres found. Install one (apt install postgresql, brew install postgresql@17), "
            f"start Docker and run pip install '.[docker]' in gate's clone, or set {URL_VARIABLE}."
        )


@contextmanager
def cluster(binaries: Path) -> Iterator[Cluster]:
    server = Cluster(binaries)
    try:
        yield server
    finally:
        if not server.keep:
            server.remove()


def find_binaries(version: int = 0) -> Path | None:
    """The first folder with a server that can run: the closest from `version` up, or else any."""
    found = {folder: _version(folder) for folder in (path.resolve().parent for path in installed("initdb"))}
    usable = [folder for folder in found if found[folder]]
    recent = [folder for folder in usable if found[folder] >= version] if version else []
    return min(recent, key=found.__getitem__, default=next(iter(usable), None))


def docker_answers() -> bool:
    try:
        import testcontainers  # noqa: F401

        return subprocess.run(["docker", "info"], capture_output=True, timeout=20).returncode == 0
    except (ImportError, OSError, subprocess.TimeoutExpired):
        return False


def _container() -> Iterator[Server]:
    from testcontainers.postgres import PostgresContainer

    with PostgresContainer(IMAGE, driver=None, password=os.urandom(16).hex()) as container:
        server = Server(container.get_connection_url())
        server.kept = "They end with their container, that is, now. --keep needs an installed Postgres."
        yield server


def _version(folder: Path) -> int:
    """The major version of the folder's server, or 0 if it cannot run."""
    try:
        said = subprocess.run(
            [folder / "postgres", "-V"], capture_output=True, text=True, cwd="/", **_server_user()
        )
    except OSError:
        return 0
    return int(number[0]) if (number := re.search(r"\d+", said.stdout)) else 0


def _server_user() -> dict[str, Any]:
    """Postgres refuses to run as root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


if __name__ == "__main__":  # `make postgres` asks whether it has anything to install
    sys.exit(0 if os.environ.get(URL_VARIABLE) or find_binaries() or docker_answers() else 1)
