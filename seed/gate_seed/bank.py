"""A bank of made-up people, whose numbers have the real formats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

from faker import Faker
from psycopg import sql

from gate.errors import GateError
from gate_bus.postgres.catalog import read_catalog
from gate_bus.postgres.connection import Connection, connect, one
from gate_bus.postgres.errors import database_errors
from gate_sql import script

POLICY = Path(__file__).with_name("bank-policy.yaml")
TABLES = ("customers", "addresses", "accounts", "cards", "transactions")
CATEGORIES = ("groceries", "rent", "fuel", "travel", "dining", "utilities", "refund", "transfer")
OPENING = datetime(2024, 1, 1, tzinfo=UTC)  # not today, so that a seed gives the same rows on any day
BATCH = 1000


def seed(
    url: str, customers: int, seed: int, append: bool = False, readers: Sequence[str] = ()
) -> dict[str, int]:
    """Create the tables if they are missing, add customers, and return how many rows each table got."""
    with database_errors("source"), connect(url, "source") as connection, connection.transaction():
        existing = set(read_catalog(connection))
        if not existing:
            connection.execute(script("demo/bank.sql"))
        elif existing != set(TABLES):
            raise GateError("this database has tables that are not the bank's. Seed an empty one.")
        for reader in readers:
            tables = sql.SQL(", ").join(map(sql.Identifier, TABLES))
            connection.execute(sql.SQL("GRANT SELECT ON {} TO {}").format(tables, sql.Identifier(reader)))
        last = {
            table: one(connection, _sql("SELECT coalesce(max(id), 0) FROM {}", table)) for table in TABLES
        }
        if customers and last["customers"] and not append:
            raise GateError("the bank already has customers. To add more, pass --append.")
        ids: dict[str, Iterator[int]] = {table: count(last[table] + 1) for table in TABLES}
        fake, added = Faker("en_US"), Counter(dict.fromkeys(TABLES, 0))
        for start in range(0, customers, BATCH):
            rows = [row for _ in range(min(BATCH, customers - start)) for row in _customer(fake, seed, ids)]
            _insert(connection, rows)
            added.update(table for table, _ in rows)
    return dict(added)


def _customer(fake: Faker, seed: int, ids: dict[str, Iterator[int]]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    customer = next(ids["customers"])
    fake.seed_instance(f"{seed} {customer}")
    pick = fake.random
    first, last = fake.first_name(), fake.last_name()
    email = f"{first}.{last}{pick.randrange(100)}@{fake.free_email_domain()}".lower()
    born = date(1945, 1, 1) + timedelta(days=pick.randrange(22_000))
    joined = OPENING + timedelta(minutes=pick.randrange(500_000))
    yield "customers", (customer, first, last, email, fake.numerify("$##-$##-####"), fake.ssn(), born, joined)
    state = fake.state_abbr(include_territories=False)
    yield "addresses", (next(ids["addresses"]), customer, fake.street_address(), fake.city(), state)
    for kind in ("checking", "savings")[: pick.randint(1, 2)]:
        account, balance = next(ids["accounts"]), Decimal(pick.randrange(5_000_000)).scaleb(-2)
        yield "accounts", (account, customer, kind, fake.numerify("%########"), fake.aba(), balance)
        if kind == "checking":
            brand = pick.choice(("visa16", "mastercard"))
            yield (
                "cards",
                (next(ids["cards"]), account, fake.credit_card_number(brand), brand.removesuffix("16")),
            )
        for _ in range(pick.randint(2, 6)):
            amount = Decimal(pick.randrange(-50_000, 50_000)).scaleb(-2)
            posted = joined + timedelta(minutes=pick.randrange(200_000))
            yield (
                "transactions",
                (next(ids["transactions"]), account, amount, pick.choice(CATEGORIES), posted),
            )


def _insert(connection: Connection, rows: list[tuple[str, tuple[Any, ...]]]) -> None:
    for table in TABLES:
        with connection.cursor().copy(_sql("COPY {} FROM STDIN", table)) as copy:
            for name, row in rows:
                if name == table:
                    copy.write_row(row)
        connection.execute(
            _sql("SELECT setval(pg_get_serial_sequence(%s, 'id'), max(id)) FROM {}", table), [table]
        )


def _sql(template: str, table: str) -> sql.Composed:
    return sql.SQL(template).format(sql.Identifier(table))
