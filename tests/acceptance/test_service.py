"""The page on running gate as a service, followed by an administrator who is no superuser."""

import os
import re
import signal
import subprocess

from tests.acceptance.test_docs import ROOT, blocks
from tests.rig import rows, until

PAGE = "docs/running-as-a-service.md"
# As a managed service hands it over. The administrator has made the application's role and database.
PROVIDER = "CREATE ROLE admin LOGIN CREATEROLE CREATEDB PASSWORD 'change-me'"
APPLICATION = """CREATE ROLE app LOGIN PASSWORD 'change-me'; GRANT app TO admin;
CREATE DATABASE shop OWNER app; REVOKE app FROM admin;
\\connect shop app
"""


def test_the_copy_follows_writes_and_a_new_table(new_cluster, bare_environment, tmp_path):
    server = new_cluster()
    server.create()
    with (server.data / "postgresql.conf").open("a") as settings:
        settings.write("wal_level = logical\n")
    server.start()
    login = {"PGHOST": str(server.folder), "PGUSER": "admin", "PGPASSWORD": "change-me"}
    place = {"env": bare_environment | login, "cwd": tmp_path, "text": True}

    def run(line, stdin=""):
        done = subprocess.run(["bash", "-ec", line], input=stdin, capture_output=True, **place)
        assert done.returncode == 0, done.stderr
        return done.stdout

    psql = "psql -qv ON_ERROR_STOP=1"
    rows(server.url(), PROVIDER)
    run(f"{psql} postgres", APPLICATION + (ROOT / "tests/data/shop.sql").read_text())
    run(f"{psql} postgres", blocks(PAGE, "sql")[0])
    rows(server.url(), "ALTER ROLE masker REPLICATION")
    source = "--source postgresql://masker@/shop"
    run(f"""openssl rand -hex 32 > gate-policy.key; gate policy init {source} > gate-policy.yaml
        gate bus init --bus postgresql:///bus --producer masker --consumer tester""")

    def staging(query):
        return rows(server.url("staging"), query)

    both_ends = re.sub(r"--metrics \d+", "--metrics 0", blocks(PAGE, "sh")[0]) + "wait"
    log = tmp_path / "log"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-c", both_ends], stdout=output, stderr=output, process_group=0, **place
        )
    try:
        until(lambda: "total" in log.read_text())
        run(f"{psql} -U app shop", "DELETE FROM orders WHERE id = 1")
        until(lambda: staging("SELECT count(*) FROM orders") == [(2,)])
        assert rows(server.url("bus"), "SELECT count(*) FROM mq.messages WHERE body ? 'grown'") == [(1,)]
        run(
            f"{psql} -U app shop",
            "CREATE TABLE tags (id serial PRIMARY KEY); INSERT INTO tags DEFAULT VALUES",
        )
        until(lambda: "Waiting for that to be mended" in log.read_text())
        run(f"gate policy update {source} --policy gate-policy.yaml")
        until(lambda: staging("SELECT to_regclass('tags') IS NOT NULL") == [(True,)])
        command, shown = blocks(PAGE, "text")[0].removeprefix("$ ").split("\n", 1)
        assert re.sub(r"\d+", "0", run(command)) == re.sub(r"\d+", "0", shown)
    finally:
        os.killpg(shell.pid, signal.SIGTERM)
        shell.wait()
