"""`--output`: a masked copy as a file of SQL that psql loads."""

import os
import secrets
from pathlib import Path

from gate.errors import GateError, JobError
from gate_bus.postgres.connection import connect
from gate_bus.postgres.programs import find_pg_dump, run_pg_dump


def check_destination(path: Path, *taken: Path) -> None:
    """Before the copy, which may take minutes. The `taken` files must not be overwritten."""
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise GateError(f"--output: {path} is not a regular file. Name one, such as masked.sql.")
    if not os.access(path.resolve().parent, os.W_OK):
        raise GateError(f"--output: {path} cannot be written. Name a file in a folder that exists.")
    if path.resolve() in (other.resolve() for other in taken):
        raise GateError(f"--output would overwrite {path}, which the copy needs. Name another file.")


def write_dump(url: str, path: Path) -> None:
    """The file appears whole or not at all."""
    with connect(url, "target") as connection:
        program = find_pg_dump(connection.info.server_version)
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{secrets.token_hex(6)}")
    try:
        flags = ["--no-owner", "--no-privileges", "--exclude-schema=gate", f"--file={partial}"]
        if (done := run_pg_dump(program, url, flags)).returncode:
            raise JobError(f"{path} was not written: {done.stderr.strip().splitlines()[0]}")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
