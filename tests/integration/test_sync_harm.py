"""Nothing that gate does reaches production, another server or another client's session."""

import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from gate.errors import GateError
from gate_bus.postgres.connection import connect
from tests.rig import rows, until

T = "CREATE TABLE t (id int PRIMARY KEY, email text)"
ROW = "INSERT INTO t VALUES (1, 'ann@corp.example')"
POLICY = "tables: {t: {id: keep, email: token}}"
SPLIT = "CREATE TABLE t (id int, email text) PARTITION BY RANGE (id)"
FOREIGN = {
    "partition": f"{SPLIT}; CREATE FOREIGN TABLE far PARTITION OF t DEFAULT {{}}",
    "subpartition": f"{SPLIT}; CREATE TABLE mid PARTITION OF t DEFAULT PARTITION BY LIST (id); CREATE FOREIGN TABLE far PARTITION OF mid DEFAULT {{}}",
    "heir": "CREATE TABLE t (id int, email text); CREATE FOREIGN TABLE far () INHERITS (t) {}",
}
HIDE_CONTROL = "REVOKE EXECUTE ON FUNCTION pg_control_system() FROM PUBLIC"


def link(rig, url, definition):
    """Runs the definition with a foreign server that leads to a shard of production."""
    shard = rig.database()
    rows(shard, f"{T}; {ROW}")
    options = ", ".join(
        f"{name} '{value}'"
        for name, value in conninfo_to_dict(shard).items()
        if name in ("host", "port", "dbname")
    )
    rows(
        url,
        f"""CREATE EXTENSION postgres_fdw; CREATE EXTENSION dblink;
        CREATE SERVER shard FOREIGN DATA WRAPPER postgres_fdw OPTIONS ({options});
        CREATE USER MAPPING FOR PUBLIC SERVER shard OPTIONS (user 'postgres', password_required 'false');
        {definition.format("SERVER shard OPTIONS (table_name 't')")};
        GRANT ALL ON ALL TABLES IN SCHEMA public TO PUBLIC""",
    )
    return shard


@pytest.mark.parametrize("shape", FOREIGN)
def test_foreign_rows_in_the_source_are_refused(rig, shape):
    rig.set_up("SELECT", policy=POLICY, target_schema=T)
    link(rig, rig.source, FOREIGN[shape])
    with pytest.raises(GateError, match="t has rows in the foreign table far"):
        rig.sync()


@pytest.mark.parametrize(
    "definition",
    [
        *FOREIGN.values(),
        f"{T}; CREATE FOREIGN TABLE far (id int, email text) {{}}; CREATE VIEW v AS TABLE far; CREATE MATERIALIZED VIEW m AS SELECT v.email FROM t JOIN v USING (id) WITH NO DATA",
        f"{T}; CREATE FOREIGN TABLE far (id int, email text) {{}}; CREATE FUNCTION f() RETURNS SETOF text LANGUAGE sql AS 'SELECT email FROM public.far'; CREATE MATERIALIZED VIEW m AS SELECT f() WITH NO DATA",
        f"{T}; CREATE FUNCTION tell(text) RETURNS bool LANGUAGE sql AS $$SELECT public.dblink_exec('shard', 'DELETE FROM t') > ''$$; ALTER TABLE t ADD CHECK (tell(email))",
    ],
    ids=[*FOREIGN, "view", "view through a function", "check"],
)
def test_a_route_from_the_target_is_refused(rig, definition):
    rig.set_up("CREATE TABLE t (id int NOT NULL, email text)", ROW, POLICY, "SELECT")
    shard = link(rig, rig.target, definition)
    with pytest.raises(
        GateError,
        match=r"leads to another server through the (foreign table far|function public.dblink_exec)",
    ):
        rig.sync(rig.target, replace=True)
    assert rows(shard, "TABLE t") == [(1, "ann@corp.example")]


def test_a_foreign_table_that_no_sync_touches_is_no_obstacle(rig):
    rig.set_up(T, ROW, POLICY)
    link(
        rig,
        rig.target,
        "CREATE FOREIGN TABLE far (id int, email text) {}; CREATE MATERIALIZED VIEW m AS TABLE far WITH NO DATA",
    )
    assert rig.sync(rig.target)["t"].rows == 1
    assert rows(rig.target, "SELECT ispopulated FROM pg_matviews") == [(False,)]


def test_a_migration_in_production_is_never_a_deadlocks_victim(rig):
    rig.set_up(
        "CREATE TABLE a (id int); CREATE TABLE b (id int)", policy="tables: {a: {id: keep}, b: {id: keep}}"
    )
    with ThreadPoolExecutor() as pool, psycopg.connect(rig.source) as migration:
        migration.execute("LOCK b")
        round_ = pool.submit(rig.sync)
        until(lambda: rows(rig.source, "SELECT 1 FROM pg_locks WHERE NOT granted"))
        time.sleep(1.2)  # a waiter looks for a deadlock only once, after a second
        migration.execute("LOCK a")
        migration.commit()
        assert round_.result().keys() == {"a", "b"}


def copy_of(server, new_cluster, *flags):
    copy = new_cluster()
    copy.run("pg_basebackup", "-d", server.url(), "-D", str(copy.data), "--no-sync", "-c", "fast", *flags)
    copy.start()
    return lambda url: url.replace(str(server.folder), str(copy.folder))


@pytest.mark.parametrize("hidden_from", [(), ("producer",), ("consumer",), ("producer", "consumer")], ids=str)
def test_a_standbys_primary_is_refused_whatever_may_be_read(own_rig, server, new_cluster, hidden_from):
    rig = own_rig.set_up(T, ROW, POLICY)
    rows(rig.source, f"{HIDE_CONTROL}; ALTER TABLE t OWNER TO {rig.consumer}")
    rows(rig.source, f"GRANT CREATE ON DATABASE {conninfo_to_dict(rig.source)['dbname']} TO {rig.consumer}")
    for side in {"producer", "consumer"} - set(hidden_from):
        rows(rig.source, f"GRANT EXECUTE ON FUNCTION pg_control_system() TO {getattr(rig, side)}")
    on_standby = copy_of(server, new_cluster, "-R")
    with rig.serving(on_standby(rig.url(rig.producer, rig.source))):
        with pytest.raises(GateError, match="the source's primary"):
            rig.consume(rig.url(rig.consumer, rig.source), replace=True)
        assert rig.consume()["t"].rows == 1
    assert rows(rig.source, "TABLE t") == [(1, "ann@corp.example")]


@pytest.mark.parametrize("from_standby", [False, True])
def test_a_clone_of_the_source_can_be_the_target(own_rig, server, new_cluster, from_standby):
    rig = own_rig.set_up(T, ROW, POLICY)
    clone = copy_of(server, new_cluster)(rig.source)
    for _ in range(20):  # production goes on
        rows(rig.source, "UPDATE t SET id = id")
    with rig.serving(copy_of(server, new_cluster, "-R")(rig.source) if from_standby else rig.source):
        rig.consume(clone, replace=True)
        for _ in range(200):  # and staging overtakes it
            rows(clone, "SELECT pg_current_xact_id()")
        rig.consume(clone)
    assert rows(clone, "SELECT email LIKE 'tok%' FROM t") == [(True,)]


def test_neither_end_of_a_subscription_can_be_the_target(own_rig, server):
    rows(server.url(), "ALTER SYSTEM SET wal_level = logical")
    server.stop()
    server.start()
    rig = own_rig.set_up(T, ROW, POLICY)
    rows(rig.source, "CREATE PUBLICATION p FOR TABLE t")
    rows(rig.source, "SELECT pg_create_logical_replication_slot('s', 'pgoutput')")
    rows(
        rig.target,
        f"CREATE SUBSCRIPTION s CONNECTION '{rig.source}' PUBLICATION p WITH (create_slot = false)",
    )
    with pytest.raises(GateError, match="through subscription s"):
        rig.sync(replace=True)
    with rig.serving(rig.target), pytest.raises(GateError, match="the source's publisher"):
        rig.consume(rig.source, replace=True)


@pytest.fixture
def pooler(server):
    """Starts a real PgBouncer, and gives its URL."""
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("needs pgbouncer")
    started = []

    def start(settings):
        config = server.folder / "pgbouncer.ini"
        config.write_text(
            f"[databases]\n* = host={server.folder} user=postgres\n[pgbouncer]\nauth_type = any\n"
            f"unix_socket_dir = {server.folder}\nlisten_port = 6432\n{settings}\n"
        )
        user = ["-u", "nobody"] if os.geteuid() == 0 else []
        started.append(subprocess.Popen([program, *user, config], stderr=subprocess.DEVNULL))
        until((server.folder / ".s.PGSQL.6432").exists)
        return server.url(port="6432")

    yield start
    for process in started:
        process.send_signal(signal.SIGKILL)
        process.wait()


@pytest.mark.parametrize("more", ["", "default_pool_size = 1", "server_round_robin = 1"])
def test_a_pooler_in_transaction_mode_is_refused_before_anything_is_set(pooler, more):
    url = pooler(f"pool_mode = transaction\n{more}")
    if "round_robin" in more:
        with psycopg.connect(url) as one, psycopg.connect(url) as two, psycopg.connect(url) as three:
            assert (
                len({client.execute("SELECT pg_backend_pid()").fetchone() for client in (one, two, three)})
                == 3
            )
    with pytest.raises(GateError, match="the source is behind a pooler in transaction mode"):
        connect(url, "source")
    with psycopg.connect(url) as client:
        assert client.execute("SHOW row_security").fetchone() == ("on",)


@pytest.mark.parametrize("more", ["", "default_pool_size = 1"])
def test_a_pooler_in_session_mode_serves(pooler, more):
    assert rows(pooler(f"pool_mode = session\n{more}"), "SHOW row_security") == [("off",)]


URL = "postgresql://app:hunter2@db.invalid/shop"


@pytest.mark.parametrize(
    "arguments",
    [
        f"sync --target x --bus x --tagret {URL}",
        f"sync --target x --bus x --tagret={URL}",
        f"sync --target x --bus x {URL}",
        f"sync --target x --bus x -t{URL}",
        f"sync --target x --bus x --timeout {URL}",
        f"sync --target x --bus x --follow={URL}",
        f"sync --target x --bus x --producer {URL}",
        f"sync --target x --bus x --tables {URL}",
        f"policy check --json --source x --policy {URL}",
        "policy check --source x --policy password=hunter2",
        f"policy init --source x --style {URL}",
        f"policy {URL}",
        f"bus init --bus x --producer {URL}",
        URL,
    ],
)
def test_a_url_in_the_wrong_place_is_not_printed(gate, arguments):
    done = gate(*arguments.split())
    assert done.returncode == 2 and "--help" in done.stderr and "hunter2" not in done.stdout + done.stderr
