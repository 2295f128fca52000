"""Postgres's own programs: where they are installed, and running pg_dump."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from gate.errors import GateError

FOLDERS = (
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    "/opt/gate-postgres/bin",  # the last two are where `make postgres` installs
    "~/.cache/gate-postgres/bin",
)


def installed(program: str) -> list[Path]:
    """The one on PATH, then the newest in each usual place."""
    paths = [Path(found)] if (found := shutil.which(program)) else []
    for pattern in FOLDERS:
        matches = glob(os.path.expanduser(f"{pattern}/{program}"))
        paths += map(Path, sorted(matches, key=lambda path: [-int(n) for n in re.findall(r"\d+", path)]))
    return paths


def find_pg_dump(server_version: int) -> Path:
    """`server_version` is as libpq gives it, such as 150004."""
    needed = server_version // 10_000
    for path in installed("pg_dump"):
        said = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
        if (version := re.search(r"\d+", said)) and int(version[0]) >= needed:
            return path
    raise GateError(
        f"there is no pg_dump of version {needed} or later. Install one (apt install "
        f"postgresql-client-{needed}, brew install postgresql@{needed}) and put it on PATH."
    )


def run_pg_dump(program: Path, url: str, arguments: Sequence[str]) -> subprocess.CompletedProcess[str]:
    """The password goes by the environment, since other users can read a command line."""
    options = conninfo_to_dict(url)
    password = {"PGPASSWORD": str(secret)} if (secret := options.pop("password", None)) else {}
    return subprocess.run(
        [program, "--no-password", "--encoding=UTF8", *arguments, f"--dbname={make_conninfo('', **options)}"],
        env=os.environ | password | {"LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
