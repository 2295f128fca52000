"""The sync beside `pg_dump | psql` and pg_anon, the audit beside the load, and the mailbox."""

import argparse
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from anon import pg_anon
from measure import Cost, medians, report, timed
from rig import HERE, Rig, throwaway_rig

from gate_bus import upkeep
from gate_bus.mailbox import Mailbox
from gate_bus.messages import Note
from gate_bus.sync.consumer.sync import Consumer

CUSTOMERS = (HERE / "customers.sql").read_text()
APPLICATION = (HERE / "application.sql").read_text()
TICKETS = """
CREATE TABLE tickets AS
SELECT g AS id, c.id AS customer_id, 'Order ' || g || ' came two days late and the box was open. ' || CASE g % 3
    WHEN 0 THEN c.first_name || ' ' || c.last_name || ' wants a refund, and wrote from ' || c.email || '.'
    WHEN 1 THEN 'We rang ' || c.phone || ' and will send a new one to ' || c.street || '.'
    ELSE 'The carrier has been told, and a credit note follows by post.' END AS body
FROM generate_series(1, 10 * :n) g JOIN customers c ON c.id = 1 + g % :n;
ALTER TABLE tickets ADD PRIMARY KEY (id);"""
CHANGE = """
UPDATE customers SET created_at = created_at + interval '1 s' WHERE id % {step} = 7 AND id <= {rows};
INSERT INTO customers (first_name, last_name, email, ssn, dob, created_at)
SELECT 'A', 'B', gen_random_uuid() || '@corp.example', left(gen_random_uuid()::text, 11), '1980-02-03', now()
FROM generate_series(1, 1000);
DELETE FROM customers WHERE id IN (SELECT id FROM customers WHERE id % {step} BETWEEN 8 AND 15 AND id <= {rows} LIMIT 100)"""
FINGERPRINT = "SELECT count(*), sum(id), sum(extract(epoch FROM created_at)) FROM customers"
SHAPES = {
    "1,500 columns, 1,000 rows": "CREATE TABLE t AS SELECT g AS id, "
    + ", ".join(f"'v' || g % 9 AS c{n}" for n in range(1500))
    + " FROM generate_series(1, 1000) g",
    "one value of 50 MB": "CREATE TABLE t AS SELECT repeat('plain words only ', 2940000) || 'a@corp.example' AS note",
}


def report_load(work: str, load: Cost, dump: Cost, target: str = "") -> None:
    report(f"  {work} ({dump.wall / load.wall:.2f}x the rate)", load, dump, target)


def changed_rounds(rig: Rig, args: argparse.Namespace, *flags: str) -> list[Cost]:
    """As a command, and as one more round of a consumer that is running, as under --follow."""
    consumer = Consumer(rig.server.url("target"), rig.server.url("bus"), follow=True)
    change, moved = CHANGE.format(step=args.rows // 1000, rows=args.rows), set()

    def command() -> Cost:
        rig.sql("source", change)
        cost = rig.sync()
        moved.add(tuple(rig.moved()["tables"]["customers"].values()))
        return cost

    def following() -> Cost:
        rig.sql("source", change)
        return rig.in_process(lambda: moved.add(consumer.sync()["customers"]))

    with rig.producer(*flags) as peak:
        rig.sync()  # the feed vouches only for what follows a round
        costs = medians(args.runs, command, following)
    assert moved == {(2000, 100, False)}, moved
    assert rig.sql("source", FINGERPRINT) == rig.sql("target", FINGERPRINT)
    return [cost._replace(peak=max(cost.peak, *peak)) for cost in costs]


def customers(rig: Rig, args: argparse.Namespace) -> None:
    rig.prepare(CUSTOMERS, args.rows)
    dump, whole, load, audit = medians(args.runs, rig.dump, rig.load_with_schema, rig.first_load, rig.audit)
    assert rig.sql("source", FINGERPRINT) == rig.sql("target", FINGERPRINT)
    report(f"pg_dump | psql, {args.rows:,} customers", dump)
    report_load("first masked load", load, dump, "0.65x the rate or more")
    report_load("with the schema and roster", whole, dump)
    if args.pg_anon:
        report_load("pg_anon dump and restore", pg_anon(rig, args.pg_anon), dump)
    report("  verify-wire --source, against the load", audit, load, "0.8x at most")
    rig.shell("vacuumdb --quiet --analyze target")  # or autovacuum would, in the middle of a measurement
    for how, flags, target in (("with --feed", ["--feed"], "0.15x at most"), ("by a scan", [], "")):
        command, following = changed_rounds(rig, args, *flags)
        report(f"  2,000 changes {how}: gate sync", command, dump, target)
        report(f"  2,000 changes {how}: a round of --follow", following, dump)


def scrub(rig: Rig, args: argparse.Namespace) -> None:
    rig.prepare(CUSTOMERS + TICKETS, args.rows // 100)
    one, two = medians(args.runs, *(partial(rig.first_load, "--jobs", jobs) for jobs in "12"))
    counts = rig.counts("source")
    assert rig.counts("target") == counts
    assert rig.sql("target", "SELECT count(*) FROM tickets WHERE body ~ 'gmail|-555-|Kowalski'") == [(0,)]
    report(f"{counts['tickets']:,} tickets to scrub, one job", one)
    report_load("two jobs", two, one, "1.5x the rate or more")


def application(rig: Rig, args: argparse.Namespace) -> None:
    rig.prepare(CUSTOMERS + APPLICATION, args.rows // 20)
    dump, load = medians(args.runs, rig.dump, rig.load_with_schema)
    counts = rig.counts("source")
    assert rig.counts("target") == counts
    report(f"pg_dump | psql, {sum(counts.values()):,} rows in {len(counts)} tables", dump)
    report_load("first load with the schema", load, dump)
    if args.pg_anon:
        report_load("pg_anon dump and restore", pg_anon(rig, args.pg_anon), dump)
    report("  verify-wire --source, against the load", rig.audit(), load)
    with rig.producer():
        rig.sync()
        report("  an idle round", *medians(args.runs, rig.sync), dump)
    assert rig.moved()["rows"] == 0


def shapes(rig: Rig, _: argparse.Namespace) -> None:
    for name, script in SHAPES.items():
        rig.prepare(script)
        dump = rig.dump()
        report(f"{name}: first load", rig.first_load(), dump)
        report(f"{name}: audit", rig.audit())


def mailbox(rig: Rig, _: argparse.Namespace) -> None:
    rig.empty("bus")
    upkeep.initialise(url := rig.server.url("bus"), {})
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


PARTS = {part.__name__: part for part in (customers, scrub, application, mailbox, shapes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=f"of: {', '.join(PARTS)}")
    parser.add_argument("--rows", type=int, default=1_000_000, help="customers; the other sizes follow it")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--pg-anon", default=shutil.which("pg_anon"), help="the pg_anon program, to run beside gate"
    )
    args = parser.parse_args()
    with throwaway_rig() as rig:
        for name in args.parts:
            PARTS[name](rig, args)


if __name__ == "__main__":
    main()
