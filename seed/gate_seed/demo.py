"""The whole job on a made-up bank. Each party is a real `gate` process with only its own credentials."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gate.errors import JobError
from gate_bus import upkeep
from gate_bus.mailbox import Mailbox
from gate_bus.messages import Note
from gate_bus.postgres.connection import connect, one
from gate_seed import bank
from gate_seed.comparison import console, side_by_side
from gate_seed.databases import Urls

CHANGES = """
UPDATE accounts SET balance = balance + 100 WHERE id = 1;
DELETE FROM transactions WHERE id = 1"""
MIGRATION = """
ALTER TABLE accounts ADD note text;
UPDATE accounts SET note = (
    SELECT format('Signed for by %s %s, who is a neighbour', first_name, last_name)
    FROM customers ORDER BY id DESC LIMIT 1
) WHERE id = 1"""
NOTES = "SELECT id AS account, balance, note FROM accounts WHERE id = 1"
FIRST_NAME = "SELECT first_name || ' ' || last_name FROM customers WHERE id = 1"


def run_demo(url: Urls, customers: int) -> None:
    _step(f"Seed fintechP with {customers:,} made-up customers; fintechT is an empty database")
    added = bank.seed(url("gate_bank", "fintechP"), customers, 0, readers=["gate_producer", "gate_auditor"])
    sides = ("producer", "consumer", "auditor")
    upkeep.initialise(url("gate_bus", "bus"), {f"gate_{side}": side for side in sides})
    console().print(", ".join(f"{count:,} {table}" for table, count in added.items()))
    with TemporaryDirectory() as folder:
        policy = Path(shutil.copy(bank.POLICY, folder))
        _show_sync(url, policy)
        _step("A producer agent asks for a shell: it is refused before anything runs")
        _gate(["agent", "call", "--role=producer", f"--trace={os.devnull}", "bash"], {}, expect=1)
        _show_audit(url, policy)


def _show_sync(url: Urls, policy: Path) -> None:
    production, target = url("gate_bank", "fintechP"), url("gate_consumer", "fintechT")
    consumer = {"GATE_TARGET_URL": target, "GATE_BUS_URL": url("gate_consumer", "bus")}
    with (
        _running(["producer"], _reader(url, "gate_producer", policy)),
        connect(production, "source") as owner,
    ):
        _step("gate sync: the producer masks, and the consumer sees only the bus")
        _gate(["sync"], consumer)
        _step("The same customers at both ends")
        console().print(side_by_side(production, target))

        _step("Add 5 customers, update an account and delete a transaction: only that crosses")
        bank.seed(production, 5, seed=0, append=True)
        owner.execute(CHANGES)
        _gate(["sync"], consumer)

        _step("A migration adds accounts.note, and the policy gets the rule 'note: scrub'")
        owner.execute(MIGRATION)
        policy.write_text(policy.read_text().replace("  accounts:\n", "  accounts:\n    note: scrub\n"))
        _gate(["sync"], consumer)
        _step("The new column at both ends")
        console().print(side_by_side(production, target, NOTES))


def _show_audit(url: Urls, policy: Path) -> None:
    auditor = _reader(url, "gate_auditor", policy)
    _step("gate verify-wire: every message, checked against patterns and against the real values")
    _gate(["verify-wire"], auditor)

    _step("Plant a leak, a note on the bus with one customer's real name, and audit again")
    with connect(url("gate_bank", "fintechP"), "source") as production:
        leak = Note(text=f"Please call {one(production, FIRST_NAME)} back")
    with Mailbox(url("gate_consumer", "bus"), "consumer") as mailbox:
        mailbox.request(leak)
    _gate(["verify-wire"], auditor, expect=1)
    upkeep.prune(url("gate_bus", "bus"), leaks=True)
    _step("The audit caught the planted leak and exited 1, as it should. That message is now deleted.")


def _reader(url: Urls, role: str, policy: Path) -> dict[str, str]:
    return {
        "GATE_SOURCE_URL": url(role, "fintechP"),
        "GATE_BUS_URL": url(role, "bus"),
        "GATE_POLICY": str(policy),
    }


def _step(title: str) -> None:
    console().print(f"\n{title}", style="bold")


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
