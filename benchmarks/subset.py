"""A subset's first load and later rounds, beside the full load of the same three tables."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from measure import Cost, medians, report
from sync import CUSTOMERS, Bench

from gate_bus import upkeep
from gate_bus.postgres.server import cluster, find_binaries

CHILDREN = """
CREATE TABLE orders AS
SELECT n::bigint AS id, 1 + abs(hashint4(n)::bigint) % {rows} AS customer_id, (n % 50000) / 100.0 AS total,
       timestamptz '2021-01-01 00:00+00' + n * interval '10 s' AS placed_at
FROM generate_series(1, 2 * {rows}) AS n;
CREATE TABLE cards AS
SELECT id, 1 + abs(hashint8(id)::bigint) % {rows} AS customer_id, card_number, created_at FROM customers;
ALTER TABLE orders ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
ALTER TABLE cards ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
CREATE INDEX ON orders (customer_id);
CREATE INDEX ON cards (customer_id)"""
COUNTS = (
    "SELECT (SELECT count(*) FROM customers), (SELECT count(*) FROM orders), (SELECT count(*) FROM cards)"
)


class SubsetBench(Bench):
    def set_up(self, rows: int) -> None:
        (self.folder / "children.sql").write_text(CHILDREN.format(rows=rows))
        self.prepare(f"-v n={rows} -f {CUSTOMERS} -f {self.folder / 'children.sql'}")
        self.drafted = (self.folder / "policy.yaml").read_text()

    def pick(self, percent: int | None) -> None:
        entry = f"\nsubset:\n  customers: {{percent: {percent}}}\n" if percent else ""
        (self.folder / "policy.yaml").write_text(self.drafted + entry)

    def load(self, percent: int | None) -> Cost:
        self.pick(percent)
        self.empty("target", "bus")
        self.shell("pg_dump --schema-only source | psql -q target")
        upkeep.initialise(self.server.url("bus"), {})
        return self.round()

    def round(self) -> Cost:
        """With the CPU time of Postgres too, since that is where a subset's joins are made."""
        before = self.postgres_cpu()
        cost = self.sync()
        return cost._replace(cpu=cost.cpu + self.postgres_cpu() - before)

    def postgres_cpu(self) -> float:
        """Of the sessions that have ended. Only Linux tells it."""
        pid = (self.server.data / "postmaster.pid").read_text().split()[0]
        if not (stat := Path(f"/proc/{pid}/stat")).exists():
            return 0
        children_user, children_system = stat.read_text().rpartition(")")[2].split()[13:15]
        return (int(children_user) + int(children_system)) / os.sysconf("SC_CLK_TCK")

    def held(self) -> int:
        return sum(self.sql("target", COUNTS)[0])

    def moved(self) -> int:
        return json.loads((self.folder / "moved.json").read_text())["rows"]


def compare(work: str, cost: Cost, full: Cost, target: str = "") -> None:
    report(f"{work} ({cost.cpu / full.cpu:.2f}x the CPU)", cost, full, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with cluster(find_binaries()) as server, tempfile.TemporaryDirectory() as folder:
        server.create()
        server.start()
        bench = SubsetBench(server, Path(folder))
        bench.set_up(args.rows)
        full, part = medians(args.runs, lambda: bench.load(None), lambda: bench.load(1))
        held = bench.held()
        assert 0.005 < held / (4 * args.rows) < 0.015
        report(f"full load, {4 * args.rows:,} rows", full)
        compare(f"1% of the customers, {held:,} rows", part, full, "0.2x at most")
        compare("an idle round", bench.round(), full)
        assert bench.moved() == 0
        bench.pick(2)
        compare("from 1% to 2%", bench.round(), full)
        assert bench.moved() == bench.held() - held
        compare("50%, for its memory", bench.load(50), full)


if __name__ == "__main__":
    main()
