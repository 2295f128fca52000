"""The sync beside `pg_dump | psql` and pg_anon, the audit beside the load, and the mailbox."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from statistics import median

from measure import GATE, Cost, environment, medians, once, report, timed

from gate_bus import upkeep
from gate_bus.mailbox import Mailbox
from gate_bus.messages import Note
from gate_bus.postgres.connection import connect
from gate_bus.postgres.server import Cluster, cluster, find_binaries

CUSTOMERS = Path(__file__).with_name("customers.sql")
CHANGE = """
UPDATE customers SET created_at = created_at + interval '1 s' WHERE id % {step} = 7 AND id <= {rows};
INSERT INTO customers (first_name, last_name, email, ssn, dob, created_at)
SELECT 'A', 'B', gen_random_uuid() || '@corp.example', left(gen_random_uuid()::text, 11), '1980-02-03', now()
FROM generate_series(1, 1000);
DELETE FROM customers WHERE id IN (SELECT id FROM customers WHERE id % {step} = 9 AND id <= {rows} LIMIT 100)"""
FINGERPRINT = "SELECT count(*), sum(id), sum(extract(epoch FROM created_at)) FROM customers"
SHAPES = {
    "500 tables of 200 rows": "".join(
        f"CREATE TABLE t{n} (id int PRIMARY KEY, email text, note text);"
        f"INSERT INTO t{n} SELECT g, g || '@corp.example', 'fine' FROM generate_series(1, 200) g;"
        for n in range(500)
    ),
    "1,500 columns, 1,000 rows": "CREATE TABLE t AS SELECT g AS id, "
    + ", ".join(f"'v' || g % 9 AS c{n}" for n in range(1500))
    + " FROM generate_series(1, 1000) g",
    "100,000 notes, each with an email": "CREATE TABLE t AS SELECT g AS id, 'Dana' AS first_name, "
    "'Dana wrote from d' || g || '@corp.example about it' AS note FROM generate_series(1, 100000) g",
    "one value of 50 MB": "CREATE TABLE t AS SELECT repeat('plain words only ', 2940000) || 'a@corp.example' AS note",
}


class Bench:
    def __init__(self, server: Cluster, folder: Path) -> None:
        self.server, self.folder = server, folder
        self.env = environment(
            PATH=f"{find_binaries()}{os.pathsep}{os.environ['PATH']}",
            PGHOST=str(server.folder),
            PGUSER="postgres",
            GATE_SOURCE_URL=server.url("source"),
            GATE_TARGET_URL=server.url("target"),
            GATE_BUS_URL=server.url("bus"),
            GATE_POLICY=str(folder / "policy.yaml"),
            GATE_MASK_KEY=sha256(b"a key for the benchmark").hexdigest(),
        )

    def shell(self, line: str) -> Cost:
        return once(["bash", "-eo", "pipefail", "-c", line], env=self.env)

    def sql(self, database: str, query: str) -> list[tuple]:
        with connect(self.server.url(database), database) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def empty(self, *databases: str) -> None:
        for database in databases:
            self.shell(f"dropdb --if-exists --force {database}; createdb {database}")
        self.sql("postgres", "CHECKPOINT")

    def prepare(self, psql_arguments: str) -> None:
        self.empty("source")
        self.shell(f"psql -q -v ON_ERROR_STOP=1 {psql_arguments} source; vacuumdb -qz source")
        once([GATE, "policy", "init"], stdout=self.folder / "policy.yaml", env=self.env)

    def dump(self) -> Cost:
        self.empty("copy")
        return self.shell("pg_dump source | psql -q -v ON_ERROR_STOP=1 copy")

    def first_load(self) -> Cost:
        self.empty("target", "bus")
        self.shell("pg_dump --schema-only source | psql -q target")
        upkeep.initialise(self.server.url("bus"), {})
        return self.sync()

    def sync(self) -> Cost:
        """The wall time of `gate sync`, the CPU of both ends, and the larger peak of the two."""
        with self.producer() as ends:
            cost = once([GATE, "sync", "--json"], stdout=self.folder / "moved.json", env=self.env)
        return Cost(cost.wall, cost.cpu + ends[0].cpu, max(cost.peak, ends[0].peak))

    @contextmanager
    def producer(self) -> Iterator[list[Cost]]:
        process = subprocess.Popen([GATE, "producer"], env=self.env, stderr=subprocess.PIPE, text=True)
        ends: list[Cost] = []
        try:
            assert "ready" in process.stderr.readline()
            yield ends
        finally:
            process.terminate()
            usage = os.wait4(process.pid, 0)[2]
        ends.append(
            Cost(
                0,
                usage.ru_utime + usage.ru_stime,
                usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10),
            )
        )

    def audit(self) -> Cost:
        return once([GATE, "verify-wire"], env=self.env)  # exits 1, and so stops the benchmark, on a leak

    def delta(self, rows: int) -> Cost:
        self.sql("source", CHANGE.format(step=rows // 1000, rows=rows))
        cost = self.sync()
        moved = json.loads((self.folder / "moved.json").read_text())
        assert (moved["rows"], moved["deleted"]) == (2000, 100), moved
        assert self.sql("source", FINGERPRINT) == self.sql("target", FINGERPRINT)
        return cost

    def pg_anon(self, program: str) -> Cost:
        """Its dump and restore, with a SQL mask on each column that gate's draft masks."""
        text = ("first_name", "last_name", "phone", "street", "card_number", "city")
        fields = {name: f"left(md5({name}), 16)" for name in text}
        fields |= {
            "email": "md5(email) || '@example.com'",
            "ssn": "left(encode(sha256(ssn::bytea), 'base64'), 11)",
        }
        fields["dob"] = "date_trunc('year', dob)::date"
        rules = {"dictionary": [{"schema": "public", "table": "customers", "fields": fields}]}
        (self.folder / "rules.py").write_text(repr(rules))
        shutil.rmtree(self.folder / "dump", ignore_errors=True)
        self.empty("copy")
        login = f"--db-host {self.server.folder} --db-user postgres"
        # It installs functions in the database that it reads, so it gets its own.
        self.shell(
            f"cd {self.folder}; dropdb --if-exists anon; createdb -T source anon; {program} init {login} --db-name anon"
        )
        self.sql("postgres", "CHECKPOINT")
        cost = self.shell(
            f"cd {self.folder}; {program} dump {login} --db-name anon --prepared-sens-dict-file $PWD/rules.py"
            f" --output-dir $PWD/dump >&2; {program} restore {login} --db-name copy --input-dir $PWD/dump >&2"
        )
        assert self.sql("source", FINGERPRINT) == self.sql("copy", FINGERPRINT)
        assert self.sql("copy", "SELECT count(*) FROM customers WHERE email !~ '@example.com'") == [(0,)]
        return cost


def customers(bench: Bench, rows: int, runs: int, pg_anon: str | None) -> None:
    bench.prepare(f"-v n={rows} -f {CUSTOMERS}")
    peers = [lambda: bench.pg_anon(pg_anon)] if pg_anon else []
    dump, load, audit, *peer = medians(runs, bench.dump, bench.first_load, bench.audit, *peers)
    assert bench.sql("source", FINGERPRINT) == bench.sql("target", FINGERPRINT)
    report(f"pg_dump | psql, {rows:,} rows", dump)
    report(f"first masked load ({dump.wall / load.wall:.2f}x the rate)", load, dump, "0.45x the rate or more")
    for cost in peer:
        report(f"pg_anon dump and restore ({dump.wall / cost.wall:.2f}x the rate)", cost, dump)
    report("verify-wire --source, against the load", audit, load, "1x at most")
    [delta] = medians(runs, lambda: bench.delta(rows))
    report("2,000 changed and 100 deleted rows", delta, dump, "0.5x at most")


def shapes(bench: Bench) -> None:
    for name, script in SHAPES.items():
        (bench.folder / "shape.sql").write_text(script)
        bench.prepare(f"-f {bench.folder / 'shape.sql'}")
        report(f"{name}: first load", bench.first_load(), bench.dump())
        report(f"{name}: idle round", bench.sync())
        report(f"{name}: audit", bench.audit())


def mailbox(bench: Bench) -> None:
    bench.empty("bus")
    upkeep.initialise(url := bench.server.url("bus"), {})
    stop, claimed = threading.Event(), []

    def echo() -> None:
        with Mailbox(url, "producer") as box:
            while not stop.is_set():
                if delivery := box.wait(0.1):
                    claimed.append(delivery.id)
                    box.reply(delivery.id, Note(text="pong"))
                    box.acknowledge(delivery.id)

    def round_trip(box: Mailbox) -> None:
        box.request(Note(text="ping"))
        box.acknowledge(box.wait(10).id)

    with ThreadPoolExecutor(8) as pool, Mailbox(url, "consumer") as box:
        try:
            pool.submit(echo)
            trip = median(timed(lambda: round_trip(box)) for _ in range(500))
            for _ in range(7):
                pool.submit(echo)
            for _ in range(2000):
                box.request(Note(text="ping"))
            while box.wait(1):
                pass
        finally:
            stop.set()
    assert len(claimed) == len(set(claimed)) == 2500
    print(
        f"mailbox round trip: median {trip * 1000:.1f} ms (target: under 10); 8 workers got no message twice"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["customers", "mailbox", "shapes"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--pg-anon", default=shutil.which("pg_anon"), help="the pg_anon program, to run beside gate"
    )
    args = parser.parse_args()
    with cluster(find_binaries()) as server, tempfile.TemporaryDirectory() as folder:
        server.create()
        server.start()
        bench = Bench(server, Path(folder))
        if "customers" in args.parts:
            customers(bench, args.rows, args.runs, args.pg_anon)
        if "mailbox" in args.parts:
            mailbox(bench)
        if "shapes" in args.parts:
            shapes(bench)


if __name__ == "__main__":
    main()
