"""A subset's first load and later rounds, beside the full load of the same three tables."""

import argparse

from measure import medians, report
from rig import throwaway_rig
from sync import CUSTOMERS

CHILDREN = """
CREATE TABLE orders AS
SELECT n::bigint AS id, 1 + abs(hashint4(n)::bigint) % :n AS customer_id, (n % 50000) / 100.0 AS total,
       timestamptz '2021-01-01 00:00+00' + n * interval '10 s' AS placed_at
FROM generate_series(1, 2 * :n) AS n;
CREATE TABLE cards AS
SELECT id, 1 + abs(hashint8(id)::bigint) % :n AS customer_id, card_number, created_at FROM customers;
ALTER TABLE orders ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
ALTER TABLE cards ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
CREATE INDEX ON orders (customer_id);
CREATE INDEX ON cards (customer_id)"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with throwaway_rig() as rig:
        rig.prepare(CUSTOMERS + CHILDREN, args.rows)
        drafted = rig.policy.read_text()

        def pick(percent: int) -> None:
            rig.policy.write_text(f"{drafted}\nsubset:\n  customers: {{percent: {percent}}}\n")

        def held() -> int:
            return sum(rig.counts("target").values())

        full = rig.first_load()
        assert held() == 4 * args.rows
        report(f"full load, {held():,} rows", full)
        pick(1)
        [part] = medians(args.runs, rig.first_load)
        before = held()
        assert 0.005 < before / (4 * args.rows) < 0.015
        report(f"  1% of the customers, {before:,} rows", part, full, "0.2x at most")
        report("  the same with the schema and roster", rig.load_with_schema(), full)
        pick(2)
        report("  from 1% to 2%", rig.round(), full)
        assert rig.moved()["rows"] == held() - before
        pick(50)
        report("  50%, for its memory", rig.first_load(), full)


if __name__ == "__main__":
    main()
