"""`gate run` beside its baselines: python benchmarks/redactor.py [--rows N] [--runs N] [--only WORD]"""

import argparse
import csv
import io
import json
import random
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import GATE, environment, medians, once, report

BASELINE = "import json, sys; sys.stdout.write(json.dumps(json.load(sys.stdin)))"
FIRST = ["Alice", "Bartholomew", "Chen", "Dmitri", "Esi", "Farah", "Gustavo", "Hana"]
LAST = ["Johnson", "Okafor", "Nguyen", "Kowalski", "Silva", "Haddad"]
NOTES = ["Asked about the delivery window", "Refund approved, parcel was damaged", "Renewed for 12 months"]


def table(count, *, hit_rate=0.02, redacted=False):
    """Nine columns, three of them personal by name. With `redacted`, what gate must make of them."""
    chance = random.Random(7)
    for number in range(count):
        first, last = chance.choice(FIRST), chance.choice(LAST)
        email, phone = f"{first}.{last}{number}@example.com".lower(), f"+1415555{number % 10000:04}"
        name, note = f"{first} {last}", chance.choice(NOTES)
        if redacted:
            name, email, phone = "[PII:name]", "[PII:email]", "[PII:phone]"
        yield {
            "id": number,
            "full_name": name,
            "email": email,
            "phone": phone,
            "status": chance.choice(["active", "closed", "pending"]),
            "amount": round(chance.uniform(1, 9999), 2),
            "created_at": f"2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}T10:11:12Z",
            "sku": f"SKU-{chance.randrange(100000):05}",
            "note": f"{note}; write to {email}" if chance.random() < hit_rate else note,
        }


def as_json(rows):
    return json.dumps(list(rows))


def as_ndjson(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_csv(rows):
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for number, row in enumerate(rows):
        writer.writerows([row.values()] if number else [row, row.values()])
    return text.getvalue()


def as_psql(rows):
    widths = [7, 20, 40, 12, 7, 7, 20, 9, 0]
    lines = []
    for row in rows:
        if not lines:
            lines.append(" " + " | ".join(map(str.center, row, widths)))
            lines.append("+".join("-" * ((width or 90) + 2) for width in widths))
        lines.append(" " + " | ".join(map(str.ljust, map(str, row.values()), widths)))
    return "\n".join([*lines, f"({len(lines) - 2} rows)\n\n"])


def uneven(rows):
    """Records of many shapes, as an API that leaves out empty fields gives them."""
    chance = random.Random(7)
    return as_json({key: value for key, value in row.items() if chance.random() < 0.9} for row in rows)


def columnar(rows):
    rows = list(rows)
    return json.dumps({"columns": list(rows[0]), "rows": [list(row.values()) for row in rows]})


def every_cell(count, redacted):
    def cell(number):
        return "write to " + ("[PII:email]" if redacted else f"user{number}@example.com")

    return as_json({f"c{column}": cell(row) for column in range(9)} for row in range(count))


def one_string(count, redacted):
    sentences = "The parcel left the depot on time and is on its way. " * 940
    return json.dumps([(sentences + ("[PII:email] " if redacted else "ann@example.com ")) * (count // 100)])


def wide(count, redacted):
    names = [f"metric_{column}" if column % 10 else f"email_{column}" for column in range(2000)]
    row = {name: "[PII:email]" if redacted and "email" in name else "some text" for name in names}
    return [row] * (count // 200)


def comparable(text):
    """Less the summary, the placeholders' digits and the padding that those take up."""
    text = text.partition(',"_gate_summary"')[0].rstrip("}")
    return re.sub(r":[0-9a-f]{16}(?=\])| +(?= )", "", text)


class Bench:
    def __init__(self, folder, runs, only):
        self.folder, self.runs, self.only = folder, runs, only
        self.env = environment(HOME=str(folder), GATE_CONFIG=str(folder / "config.yaml"))
        self.env["GATE_STATS_PATH"] = str(folder / "stats.jsonl")
        (folder / "config.yaml").write_text("version: 1\n")

    def with_new_config(self):
        """It adds stable placeholders and the net's memory to the defaults."""
        (self.folder / "config.yaml").unlink()
        once([GATE, "config", "--init-only"], env=self.env)

    def row(self, work, make, target="", *, baseline=None, command=("run",), runs=1):
        """`make(redacted)` gives the input or the right output. The baseline reads that or `baseline()`."""
        if self.only not in work:
            return
        source, plain, output = (self.folder / name for name in ("input", "baseline", "output"))
        source.write_text(make(False))
        plain.write_text(baseline() if baseline else source.read_text())
        python = [sys.executable, "-c", BASELINE if plain.stat().st_size else "pass"]
        cost, base = medians(
            self.runs * runs,
            partial(once, [GATE, *command], stdin=source, stdout=output, env=self.env),
            partial(once, python, stdin=plain, stdout=self.folder / "dumped", env=self.env),
        )
        if comparable(output.read_text()) != comparable(make(True)):
            raise SystemExit(f"{work}: the output is wrong")
        report(work, cost, base, target)
        report("  baseline", base)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="run only the rows whose name holds this")
    options = parser.parse_args()
    count = options.rows

    def rows(write, size):
        return lambda redacted: write(table(size, redacted=redacted))

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.runs, options.only)
        bench.row("10 rows", rows(as_json, 10), "5x python -c pass", baseline=str, runs=4)
        client = Path(folder, "psql")
        client.write_text("#!/bin/sh\nexec cat\n")
        client.chmod(0o755)
        query = (
            "select id, upper(full_name) as full_name, email, phone, status, amount, created_at, sku, note"
        )
        command = ("run", "--", str(client), "-c", f"{query} from users")
        bench.row("10 rows with SQL", rows(as_psql, 10), "8x", baseline=str, command=command, runs=4)
        command = (*command[:-1], f"{query} from (select * from users) u")
        bench.row("10 rows with SQL for the parser", rows(as_psql, 10), baseline=str, command=command, runs=4)

        formats = {"JSON": as_json, "NDJSON": as_ndjson, "CSV": as_csv, "psql table": as_psql}
        for size in (count, 10 * count):
            for name, write in formats.items():
                target = "1.25x, 150 MiB" if write is as_json else "as JSON, flat memory"
                bench.row(
                    f"{name}, {size:,} rows",
                    rows(write, size),
                    target,
                    baseline=partial(rows(as_json, size), False),
                    runs=3 if write is as_json and size == count else 1,
                )
            bench.runs = 1  # the larger inputs are slow enough to be steady
        bench.row("unkind: records of many shapes", rows(uneven, count))
        bench.row("unkind: columnar JSON", rows(columnar, count))
        bench.row("unkind: a hit in every cell", partial(every_cell, count))
        bench.row(f"unkind: one {count // 2000} MB string", partial(one_string, count))
        bench.row("unkind: 2,000 columns, JSON", lambda redacted: as_json(wide(count, redacted)))
        bench.row(
            "unkind: 2,000 columns, CSV",
            lambda redacted: as_csv(wide(count, redacted)),
            baseline=lambda: as_json(wide(count, False)),
        )
        bench.with_new_config()
        bench.runs = options.runs
        bench.row("new config: 10 rows", rows(as_json, 10), baseline=str, runs=4)
        bench.row(f"new config: JSON, {count:,} rows", rows(as_json, count))


if __name__ == "__main__":
    main()
