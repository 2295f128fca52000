"""A throwaway server with a source, a bus and a target, and the timed jobs that the benchmarks run on it."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from measure import GATE, MAXRSS_PER_MIB, Cost, environment, once, timed

from gate_bus import upkeep
from gate_bus.postgres.connection import connect
from gate_bus.postgres.server import Cluster, cluster, find_binaries

HERE = Path(__file__).parent
TABLES = "SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"


class Rig:
    """On Linux, each job's CPU time includes the server's and the producer's."""

    def __init__(self, server: Cluster, folder: Path) -> None:
        self.server, self.folder, self.policy = server, folder, folder / "policy.yaml"
        self.env = environment(
            PATH=f"{find_binaries()}{os.pathsep}{os.environ['PATH']}",
            PGHOST=str(server.folder),
            PGUSER="postgres",
            GATE_SOURCE_URL=server.url("source"),
            GATE_TARGET_URL=server.url("target"),
            GATE_BUS_URL=server.url("bus"),
            GATE_POLICY=str(self.policy),
            GATE_MASK_KEY=sha256(b"a key for the benchmark").hexdigest(),
        )
        self._services = [int((server.data / "postmaster.pid").read_text().split()[0])]

    def sql(self, database: str, query: str) -> list[tuple]:
        with connect(self.server.url(database), database) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def counts(self, database: str) -> dict[str, int]:
        names = [name for (name,) in self.sql(database, TABLES)]
        return dict(self.sql(database, " UNION ALL ".join(f"SELECT '{n}', count(*) FROM {n}" for n in names)))

    def shell(self, line: str) -> Cost:
        return self._with_services(lambda: once(["bash", "-eo", "pipefail", "-c", line], env=self.env))

    def empty(self, *databases: str) -> None:
        for database in databases:
            self.shell(f"dropdb --if-exists --force {database}; createdb {database}")
        self.sql("postgres", "CHECKPOINT")

    def prepare(self, script: str, rows: int = 0) -> None:
        """Make the source with a psql script, in which `:n` is `rows`, and draft its policy."""
        self.empty("source", "copy", "target", "bus")
        (self.folder / "source.sql").write_text(script)
        self.shell(f"psql -q -v ON_ERROR_STOP=1 -v n={rows} -f {self.folder}/source.sql source")
        self.shell("vacuumdb --quiet --analyze source")
        once([GATE, "policy", "init"], stdout=self.policy, env=self.env)

    def dump(self) -> Cost:
        self.empty("copy")
        cost = self.shell("pg_dump source | psql -q -v ON_ERROR_STOP=1 copy")
        self.empty("copy")  # or autovacuum would work on it during the next job
        return cost

    def first_load(self, *producer_flags: str) -> Cost:
        """Into tables that are there already."""
        self.empty("target", "bus")
        self.shell("pg_dump --schema-only source | psql -q target")
        upkeep.initialise(self.server.url("bus"), {})
        return self.round(*producer_flags)

    def load_with_schema(self) -> Cost:
        """Into an empty database. The producer reads the roster, to search the definitions with it."""
        self.empty("target", "bus")
        upkeep.initialise(self.server.url("bus"), {})
        return self.round()

    def round(self, *producer_flags: str) -> Cost:
        """With a new producer. The peak is that of the largest process of either end."""
        with self.producer(*producer_flags) as peak:
            cost = self.sync()
        return cost._replace(peak=max(cost.peak, *peak))

    def sync(self) -> Cost:
        report = self.folder / "moved.json"
        return self._with_services(lambda: once([GATE, "sync", "--json"], stdout=report, env=self.env))

    def in_process(self, job: Callable[[], object]) -> Cost:
        def measured() -> Cost:
            start = time.process_time()
            return Cost(timed(job), time.process_time() - start, 0)

        return self._with_services(measured)

    def moved(self) -> dict:
        """The last sync's report."""
        return json.loads((self.folder / "moved.json").read_text())

    def audit(self) -> Cost:
        """It exits 1 on a leak, and so stops the benchmark."""
        return self._with_services(lambda: once([GATE, "verify-wire"], env=self.env))

    @contextmanager
    def producer(self, *flags: str) -> Iterator[list[float]]:
        """Ready to answer. Once it has ended, the list holds its peak memory."""
        process = subprocess.Popen(
            [GATE, "producer", *flags], env=self.env, stderr=subprocess.PIPE, text=True
        )
        self._services.append(process.pid)
        peak: list[float] = []
        try:
            if not any("producer ready" in line for line in process.stderr):
                raise SystemExit("the producer did not start")
            yield peak
        finally:
            self._services.remove(process.pid)
            process.terminate()
            peak.append(os.wait4(process.pid, 0)[2].ru_maxrss / MAXRSS_PER_MIB)

    def _with_services(self, job: Callable[[], Cost]) -> Cost:
        before = sum(map(_family_cpu, self._services))
        cost = job()
        return cost._replace(cpu=cost.cpu + sum(map(_family_cpu, self._services)) - before)


@contextmanager
def throwaway_rig() -> Iterator[Rig]:
    with cluster(find_binaries()) as server, tempfile.TemporaryDirectory() as folder:
        server.create()
        (server.data / "postgresql.auto.conf").write_text("wal_level = logical\n")  # for --feed
        server.start()
        yield Rig(server, Path(folder))


def _family_cpu(parent: int) -> float:
    """The CPU seconds of a process and its children, ended or not."""
    time.sleep(0.1)  # for the job's sessions to end: one that ends during a reading is missed
    before, ticks = {}, _family_ticks(parent)
    while before.keys() != ticks.keys():
        before, ticks = ticks, _family_ticks(parent)
    return sum(ticks.values()) / os.sysconf("SC_CLK_TCK")


def _family_ticks(parent: int) -> dict[Path, int]:
    ticks = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            if parent in (int(stat.parent.name), int(fields[1])):
                ticks[stat] = sum(map(int, fields[11:15]))
    return ticks
