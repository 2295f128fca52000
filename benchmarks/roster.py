"""What the roster costs a producer: reading it, keeping it up, its memory, and searching notes with it."""

import argparse
import time
from collections.abc import Callable
from typing import TypeVar

from gate import wordlists
from gate.mask.key import Key
from gate.mask.policy import Policy
from gate_bus.postgres.connection import connect
from gate_bus.postgres.server import throwaway
from gate_bus.sync.producer.service import Producer

Result = TypeVar("Result")

PEOPLE = """
CREATE TABLE users AS
SELECT g AS id, f.name AS first_name, l.name AS last_name,
       lower(f.name || '.' || l.name) || g || '@corp.example' AS email,
       1 + g %% 9973 || ' ' || s.name || ' Road' AS street
FROM generate_series(1, %(people)s::int) g
JOIN unnest(%(given)s::text[]) WITH ORDINALITY f (name, n) ON f.n = 1 + abs(hashint4(g)) %% 4000
JOIN unnest(%(family)s::text[]) WITH ORDINALITY l (name, n) ON l.n = 1 + abs(hashtext(g::text)) %% 10000
JOIN unnest(%(family)s::text[]) WITH ORDINALITY s (name, n) ON s.n = 1 + abs(hashint4(g * 7)) %% 10000"""
NOTE = "'Order ' || id || ' was left with ' || {} || ' at the side door, and the invoice follows by post.'"
NOTES = {"plain": "'a neighbour'", "named": "first_name || ' ' || last_name"}
MASKS = {kind: {"mask": "fake", "kind": kind} for kind in ("first_name", "last_name", "street")}
POLICY = Policy.model_validate(
    {
        "page_rows": 10_000,
        "tables": {
            "users": {"id": "keep", "email": "token", **MASKS},
            **{name: {"body": "scrub"} for name in NOTES},
        },
    }
)


def cpu(label: str, work: Callable[[], Result]) -> Result:
    start = time.process_time()
    result = work()
    print(f"{label}: {time.process_time() - start:.2f} CPU s")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=200_000)
    parser.add_argument("--notes", type=int, default=20_000)
    args = parser.parse_args()
    lists = {name: [word.title() for word in words] for name, words in wordlists.by_frequency().items()}
    names = {"given": lists["female_names"] + lists["male_names"], "family": lists["surnames"]}
    with throwaway() as server, connect(server.url(), "source") as connection:
        connection.execute(PEOPLE, names | {"people": args.people})
        for name, who in NOTES.items():
            connection.execute(
                f"CREATE TABLE {name} AS SELECT {NOTE.format(who)} body FROM users LIMIT {args.notes}"
            )
        producer = Producer(server.url(), lambda: POLICY, Key("a key for the benchmark"))

        def refresh() -> None:
            with producer.source() as source:
                source.mask(source.table("plain"))

        cpu(f"first reading of {args.people:,} people", refresh)
        cpu("a round without changes", refresh)
        connection.execute("UPDATE users SET last_name = last_name || 'son' WHERE id <= 1000")
        cpu("a round with 1,000 renamed people", refresh)
        assert producer.keeper.latest
        finder = producer.keeper.latest.finder
        size, entries = finder.roster.size, len(finder.roster.hashes)
        print(f"memory: {size / args.people / 4:.1f} bytes a value, {size / entries:.1f} an entry")
        with producer.source() as source:
            for name, table in source.tables.items():
                pages = cpu(f"masking {name}", lambda table=table: list(source.rows(table).pages()))
                if name in NOTES:
                    texts = [body for (body,) in connection.execute(f"SELECT body FROM {name}")]
                    cpu(f"    of which the roster, in {len(pages)} pages", lambda texts=texts: finder(texts))


if __name__ == "__main__":
    main()
