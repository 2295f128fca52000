"""A round of 2,000 changed and 100 deleted rows with --feed, beside `pg_dump | psql` and a scan."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import GATE, Cost, medians, once, report, timed
from sync import CHANGE, CUSTOMERS, FINGERPRINT, Bench

from gate_bus.postgres.server import cluster, find_binaries
from gate_bus.sync.consumer.sync import Consumer


@contextmanager
def producer(bench: Bench, *flags: str) -> Iterator[None]:
    with subprocess.Popen(
        [GATE, "producer", *flags], env=bench.env, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert "ready" in process.stderr.readline()
            once([GATE, "sync"], env=bench.env)  # the feed vouches only for what follows a round
            yield
        finally:
            process.terminate()


def rounds(bench: Bench, rows: int, runs: int) -> list[Cost]:
    """As a command, and as one more round of a consumer that is running, as under --follow."""
    consumer = Consumer(bench.server.url("target"), bench.server.url("bus"), follow=True)
    moved = []

    def command() -> Cost:
        bench.sql("source", CHANGE.format(step=rows // 1000, rows=rows))
        cost = once([GATE, "sync", "--json"], stdout=bench.folder / "moved.json", env=bench.env)
        moved.append(
            tuple(json.loads((bench.folder / "moved.json").read_text())["tables"]["customers"].values())
        )
        return cost

    def following() -> Cost:
        bench.sql("source", CHANGE.format(step=rows // 1000, rows=rows))
        return Cost(timed(lambda: moved.append(consumer.sync()["customers"])), 0, 0)

    costs = medians(runs, command, following)
    assert set(moved) == {(2000, 100, False)}, moved
    assert bench.sql("source", FINGERPRINT) == bench.sql("target", FINGERPRINT)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with cluster(find_binaries()) as server, tempfile.TemporaryDirectory() as folder:
        server.create()
        with (server.data / "postgresql.conf").open("a") as settings:
            settings.write("wal_level = logical\n")
        server.start()
        bench = Bench(server, Path(folder))
        bench.prepare(f"-v n={args.rows} -f {CUSTOMERS}")
        bench.first_load()
        bench.shell("vacuumdb -qz target")  # or autovacuum would, in the middle of a measurement
        with producer(bench, "--feed"):
            fed = rounds(bench, args.rows, args.runs)
        with producer(bench):
            scanned = rounds(bench, args.rows, args.runs)
        dump = bench.dump()
    report(f"pg_dump | psql, {args.rows:,} rows", dump)
    report("2,000 changes with --feed: gate sync", fed[0], dump, "0.15x at most")
    report("2,000 changes with --feed: a round of --follow", fed[1], dump)
    report("2,000 changes by a scan: gate sync", scanned[0], dump)
    report("2,000 changes by a scan: a round of --follow", scanned[1], dump)


if __name__ == "__main__":
    main()
