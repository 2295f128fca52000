"""The whole job on a made-up bank. Each party is a real `gate` process with only its own credentials."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table

from gate.errors import JobError
from gate_bus import upkeep
from gate_bus.postgres.connection import connect
from gate_seed import bank
from gate_seed.databases import Urls

SHOWN = "SELECT id, first_name || ' ' || last_name, email, ssn, dob::text FROM customers ORDER BY id LIMIT 3"


def run_demo(url: Urls, customers: int) -> None:
    console = Console(highlight=False, markup=False, width=None if sys.stdout.isatty() else 110)
    policy = {"GATE_POLICY": str(bank.POLICY)}
    producer = {
        "GATE_SOURCE_URL": url("gate_producer", "fintechP"),
        "GATE_BUS_URL": url("gate_producer", "bus"),
    }
    consumer = {
        "GATE_TARGET_URL": url("gate_consumer", "fintechT"),
        "GATE_BUS_URL": url("gate_consumer", "bus"),
    }
    auditor = {"GATE_SOURCE_URL": url("gate_auditor", "fintechP"), "GATE_BUS_URL": url("gate_auditor", "bus")}
    production = url("gate_bank", "fintechP")

    def step(title: str) -> None:
        console.print(f"\n{title}", style="bold")

    step(f"Seed fintechP with {customers:,} made-up customers; fintechT is an empty database")
    added = bank.seed(production, customers, seed=0, readers=["gate_producer", "gate_auditor"])
    sides = ("producer", "consumer", "auditor")
    upkeep.initialise(url("gate_bus", "bus"), {f"gate_{side}": side for side in sides})
    console.print(", ".join(f"{count:,} {table}" for table, count in added.items()))

    with _running(["producer"], producer | policy):
        step("gate sync: the producer masks, and the consumer sees only the bus")
        _gate(["sync"], consumer)
        step("The same customers at both ends")
        console.print(_side_by_side(production, consumer["GATE_TARGET_URL"]))
        step("Add 5 customers and sync again: only they move")
        bank.seed(production, 5, seed=0, append=True)
        _gate(["sync"], consumer)

    step("A producer agent asks for a shell: it is refused before anything runs")
    _gate(["agent", "call", "--role=producer", f"--trace={os.devnull}", "bash"], {}, expect=1)

    step("gate verify-wire: every message, checked against patterns and against the real values")
    _gate(["verify-wire"], auditor | policy)


def _side_by_side(source: str, target: str) -> Table:
    table = Table(
        "database", "id", "name", "email", "ssn", "dob", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
    with connect(source, "source") as real, connect(target, "target") as masked:
        for before, after in zip(real.execute(SHOWN), masked.execute(SHOWN), strict=True):
            table.add_row("fintechP", *map(str, before))
            table.add_row("fintechT", *map(str, after), style="green")
    return table


@contextmanager
def _running(arguments: list[str], credentials: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GATE_", "PG"))}
    sys.stdout.flush()
    # Its own session, so that Ctrl-C reaches only the demo, which then ends its children in order.
    command = [sys.executable, "-Pm", "gate", *arguments]
    with subprocess.Popen(command, env=inherited | credentials, start_new_session=True) as process:
        try:
            yield process
        finally:
            process.kill()


def _gate(arguments: list[str], credentials: dict[str, str], expect: int = 0) -> None:
    with _running(arguments, credentials) as process:
        if process.wait() != expect:
            raise JobError(f"the demo stopped: 'gate {arguments[0]}' exited {process.returncode}.")
