"""A source, a bus and a target, with a role for each party that has no more than it needs."""

import secrets
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import pytest
from psycopg.conninfo import conninfo_to_dict

from gate.mask.key import Key
from gate.mask.policy import Policy
from gate_bus import upkeep
from gate_bus.draft.draft import draft
from gate_bus.draft.draft_text import draft_text
from gate_bus.mailbox import Mailbox
from gate_bus.postgres.connection import connect
from gate_bus.postgres.programs import find_pg_dump, run_pg_dump
from gate_bus.postgres.server import cluster, find_binaries
from gate_bus.sync.consumer.sync import Consumer
from gate_bus.sync.producer.service import Producer
from gate_bus.verify import verify_wire

KEY = "5b1f0c7e9a3d48e6b2c4f8a07d916e3c"
GRANT_ALL_SCHEMAS = """
DO $$ DECLARE name text; BEGIN
    FOR name IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$' LOOP
        EXECUTE format('GRANT USAGE ON SCHEMA %I TO {0}', name);
        EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA %I TO {0}', name);
    END LOOP;
END $$"""
DEFINITIONS = """
SELECT conname::text, pg_get_constraintdef(oid) || convalidated || coalesce(obj_description(oid), '')
FROM pg_constraint WHERE connamespace = 'public'::regnamespace
UNION ALL SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'
UNION ALL SELECT tgname, tgenabled::text FROM pg_trigger WHERE NOT tgisinternal
UNION ALL SELECT rulename, ev_enabled::text FROM pg_rewrite WHERE rulename <> '_RETURN' ORDER BY 1, 2"""


def rows(url, query, params=None):
    """Runs SQL, and returns the rows of its first statement if it has any."""
    with connect(url, "test") as connection:
        cursor = connection.execute(query, params)
        return cursor.fetchall() if cursor.description else None


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def server_for_a_feed():
    if not (binaries := find_binaries()):
        pytest.skip("logical decoding needs a server of the tests' own")
    with cluster(binaries) as server:
        server.create()
        with (server.data / "postgresql.conf").open("a") as settings:
            settings.write("wal_level = logical\nautovacuum = off\n")
        server.start()
        yield server


class Rig:
    """`source`, `target` and `bus` are a superuser's URLs. `url(role, place)` gives a party's own."""

    def __init__(self, server, admin, folder, environment):
        self.version = int(rows(server.url(), "SHOW server_version_num")[0][0]) // 10_000
        self._server, self._admin, self._environment = server, admin, environment
        self.stack = ExitStack()
        self.policy = folder / f"policy-{secrets.token_hex(4)}.yaml"
        self.key = KEY
        self.producer, self.consumer = self.role(), self.role()

    def needs(self, version):
        if self.version < version:
            pytest.skip(f"needs Postgres {version}")

    def needs_icu(self):
        if not rows(self._server.url(), "SELECT 1 FROM pg_collation WHERE collprovider = 'i'"):
            pytest.skip("needs a Postgres with ICU")

    def allow_replica_mode(self):
        grant = f"GRANT SET ON PARAMETER session_replication_role TO {self.consumer}"
        rows(self._server.url(), grant if self.version >= 15 else f"ALTER ROLE {self.consumer} SUPERUSER")

    def set_up(self, schema, data="", policy=None, target_schema=None):
        """The policy is YAML text, or else it is drafted. The target's owner is no superuser."""
        self.source, self.bus = self.database(), self.database()
        rows(self.source, f"{schema};\n{data};\n{GRANT_ALL_SCHEMAS.format(self.producer)}")
        self.target = self.new_target(schema if target_schema is None else target_schema)
        upkeep.initialise(self.bus, {self.producer: "producer", self.consumer: "consumer"})
        self.policy.write_text(policy or draft_text(draft(self.url(self.producer, self.source), "keyed")))
        return self

    def role(self):
        name = f"gate_test_{secrets.token_hex(6)}"
        self._admin(
            f"CREATE ROLE {name} LOGIN PASSWORD 'secret-{name}'",
            undo=f"DROP OWNED BY {name}; DROP ROLE {name}",
        )
        return name

    def database(self, owner="DEFAULT"):
        name = f"gate_test_{secrets.token_hex(6)}"
        self._admin(
            f"CREATE DATABASE {name} TEMPLATE template0 OWNER {owner}", undo=f"DROP DATABASE {name} (FORCE)"
        )
        return self._server.url(name)

    def new_target(self, schema, owner=None):
        target = self.database(owner or self.consumer)
        rows(self.url(owner or self.consumer, target), schema)
        return target

    def url(self, role, place):
        return self._server.url(conninfo_to_dict(place)["dbname"], user=role, password=f"secret-{role}")

    @property
    def producer_environment(self):
        return {
            "GATE_SOURCE_URL": self.url(self.producer, self.source),
            "GATE_BUS_URL": self.url(self.producer, self.bus),
            "GATE_POLICY": str(self.policy),
            "GATE_MASK_KEY": self.key,
        }

    @property
    def consumer_environment(self):
        return {
            "GATE_TARGET_URL": self.url(self.consumer, self.target),
            "GATE_BUS_URL": self.url(self.consumer, self.bus),
        }

    @contextmanager
    def serving(self, source=None, name="producer", feed=False, **settings):
        """A producer in a thread of this process."""
        source = source or self.url(self.producer, self.source)
        service = Producer(
            source, lambda: Policy.load(str(self.policy)), self.key and Key(self.key), **settings
        )
        stop = threading.Event()

        def serve(service):
            with Mailbox(self.url(self.producer, self.bus), "producer", name) as mailbox:
                while not stop.is_set():
                    service.serve(mailbox, 0.05)

        with service.with_feed(service.log) if feed else nullcontext(service) as service:
            thread = threading.Thread(target=serve, args=[service])
            thread.start()
            try:
                yield service
            finally:
                stop.set()
                thread.join()

    def consume(self, target=None, **settings):
        """One round, from a producer that is already there."""
        target = target or self.url(self.consumer, self.target)
        return Consumer(target, self.url(self.consumer, self.bus), **settings).sync()

    def sync(self, target=None, **settings):
        with self.serving():
            return self.consume(target, **settings)

    def moved(self, **settings):
        """Syncs, and gives the rows that crossed for each table that had any."""
        return {table: counts.rows for table, counts in self.sync(**settings).items() if counts.rows}

    def start(self, *arguments, environment, log=None, program=None):
        """The real command in the background, killed when the test ends. One that says much needs a `log`."""
        command = [*(program or [Path(sys.executable).with_name("gate")]), *map(str, arguments)]
        output = self.stack.enter_context(log.open("w")) if log else subprocess.PIPE
        pipes = {"stdout": output, "stderr": output, "text": True}
        process = self.stack.enter_context(
            subprocess.Popen(command, env=self._environment | environment, **pipes)
        )
        self.stack.callback(process.kill)
        return process

    def both(self, query):
        """The same query's rows in the source and in the target."""
        return rows(self.source, query), rows(self.target, query)

    def same(self, *queries):
        return all(source == target for source, target in map(self.both, queries))

    def wait_until_alone(self, url):
        """Until the database has no session left, so that all of them have reported their counts."""
        query = "SELECT count(*) FROM pg_stat_activity WHERE datname = %s AND backend_type = 'client backend'"
        until(lambda: rows(self._server.url("template1"), query, [conninfo_to_dict(url)["dbname"]]) == [(0,)])

    def scans(self, url):
        """How often each table of the public schema has been read from end to end."""
        self.wait_until_alone(url)
        found = rows(url, "SELECT relname, seq_scan FROM pg_stat_user_tables WHERE schemaname = 'public'")
        self.wait_until_alone(url)
        return dict(found)

    def schemas(self):
        """Both ends' definitions, as pg_dump prints them."""
        program = find_pg_dump(self.version * 10_000)
        flags = ["--schema-only", "--no-owner", "--no-privileges", "--no-comments", "--exclude-schema=gate"]
        dumps = (run_pg_dump(program, url, flags).stdout.splitlines() for url in (self.source, self.target))
        return [[line for line in dump if line and not line.startswith(("\\", "--"))] for dump in dumps]

    def migrate(self, statements):
        """In the source, and the producer may read what they make."""
        rows(self.source, f"{statements};\n{GRANT_ALL_SCHEMAS.format(self.producer)}")

    def wire(self):
        return rows(self.bus, "SELECT coalesce(string_agg(body::text, E'\\n'), '') FROM mq.messages")[0][0]

    def audit(self):
        return verify_wire(self.bus, source=self.source, policy=str(self.policy))
