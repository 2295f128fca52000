import os
import secrets
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from hypothesis import settings

from gate_bus.postgres.server import cluster, find_binaries, throwaway
from gate_seed.bank import POLICY, seed
from gate_sql import script
from tests.rig import Rig, rows

settings.register_profile("gate", derandomize=True, deadline=None, database=None)
settings.load_profile("gate")


@pytest.fixture(scope="session")
def postgres():
    with throwaway() as server:
        yield server


@pytest.fixture
def admin(postgres):
    """Runs a statement as superuser, and its `undo` when the test ends."""
    undos = []
    with psycopg.connect(postgres.url(), autocommit=True) as connection:

        def run(statement, undo):
            connection.execute(statement)
            undos.append(undo)

        yield run
        # Databases first: a role cannot go while it owns something.
        for undo in sorted(undos, key=lambda undo: "DATABASE" not in undo):
            connection.execute(undo)


@pytest.fixture
def database(postgres, admin):
    """Makes a fresh database, runs the given SQL in it and returns its URL."""

    def create(sql=""):
        name = f"gate_test_{secrets.token_hex(6)}"
        admin(f"CREATE DATABASE {name} TEMPLATE template0", undo=f"DROP DATABASE {name} WITH (FORCE)")
        if sql:
            with psycopg.connect(postgres.url(name), autocommit=True) as connection:
                connection.execute(sql)
        return postgres.url(name)

    return create


@pytest.fixture
def bare_environment(tmp_path):
    """A throwaway HOME and a PATH that holds gate and psql. Nothing else of the caller's."""
    home = tmp_path / "home"
    home.mkdir(exist_ok=True)
    folders = [Path(sys.executable).parent, find_binaries(), os.environ["PATH"]]
    return {"HOME": str(home), "PATH": os.pathsep.join(str(folder) for folder in folders if folder)}


@pytest.fixture(scope="session", autouse=True)
def no_standby_is_left(tmp_path_factory):
    yield
    for path in tmp_path_factory.getbasetemp().glob("*/*/.config/gate/standby-*"):
        path.unlink(missing_ok=True)


@pytest.fixture
def rig(postgres, admin, tmp_path, bare_environment):
    rig = Rig(postgres, admin, tmp_path, bare_environment)
    with rig.stack:
        yield rig


@pytest.fixture(params=["owner", "replica"])
def either(request, rig):
    """The rig, with a consumer that may use replica mode and with one that may not."""
    if request.param == "replica":
        rig.allow_replica_mode()
    return rig


@pytest.fixture
def new_cluster():
    if not (binaries := find_binaries()):
        pytest.skip("this test stops and starts a server, so it needs Postgres binaries")
    with ExitStack() as stack:
        yield lambda: stack.enter_context(cluster(binaries))


@pytest.fixture
def server(new_cluster):
    """A server of the test's own."""
    server = new_cluster()
    server.create()
    server.start()
    return server


@pytest.fixture
def own_rig(server, tmp_path, bare_environment):
    """A rig on that server."""
    rig = Rig(server, lambda statement, undo: rows(server.url(), statement), tmp_path, bare_environment)
    with rig.stack:
        yield rig


@pytest.fixture
def bank(rig):
    """The rig with the demo's bank and its policy, not yet synced."""
    rig.set_up(script("demo/bank.sql"), policy=POLICY.read_text())
    seed(rig.source, 20, seed=0)
    return rig


@pytest.fixture
def gate(bare_environment, tmp_path):
    """Runs the real command."""

    def run(*arguments, env=None, stdin="", cwd=None, timeout=120):
        return subprocess.run(
            [Path(sys.executable).with_name("gate"), *map(str, arguments)],
            env={**bare_environment, **(env or {})},
            input=stdin,
            cwd=cwd or tmp_path,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    run.home = Path(bare_environment["HOME"])
    return run
