"""The bank's rows at both ends, one above the other. Run as a module, it is compose's `compare` service."""

import os
import sys

from rich import box
from rich.console import Console
from rich.table import Table

from gate_bus.postgres.connection import connect

CUSTOMERS = """
SELECT c.id, first_name || ' ' || last_name AS name, email, ssn, card_number AS card
FROM customers c JOIN accounts a ON a.customer_id = c.id JOIN cards k ON k.account_id = a.id
ORDER BY c.id LIMIT 3"""
FAREWELL = """
The audit's verdict comes last. Postgres then keeps running, so that you can look around:
  docker compose exec postgres psql fintechT
To stop and remove everything, press Ctrl-C and run:
  docker compose down"""


def console() -> Console:
    return Console(highlight=False, markup=False, width=None if sys.stdout.isatty() else 110)


def side_by_side(source: str, target: str, query: str = CUSTOMERS) -> Table:
    with connect(source, "source") as real, connect(target, "target") as masked:
        before, after = real.execute(query), masked.execute(query)
        names = [column.name for column in before.description or ()]
        table = Table("database", *names, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for real_row, masked_row in zip(before, after, strict=True):
            table.add_row("fintechP", *map(str, real_row))
            table.add_row("fintechT", *map(str, masked_row), style="green")
    return table


if __name__ == "__main__":
    console().print(side_by_side(os.environ["GATE_SOURCE_URL"], os.environ["GATE_TARGET_URL"]), FAREWELL)
