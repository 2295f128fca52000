"""Timing for the benchmarks: whole processes, medians, and one way to print a row."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

GATE = str(Path(sys.executable).with_name("gate"))
MAXRSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10

# A child's peak memory starts at its parent's, so a small process in between does the measuring.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
cost = time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss
os.write(int(sys.argv[1]), " ".join(map(str, cost)).encode())
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float  # seconds
    peak: float  # MiB


def environment(**extra: str) -> dict[str, str]:
    """The caller's, less settings that change how fast Python starts or writes."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | extra


def once(
    command: Sequence[str],
    *,
    stdin: Path | None = None,
    stdout: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Cost:
    """Run a command that must succeed."""
    read, write = os.pipe()
    with open(stdin or os.devnull, "rb") as source, open(stdout or os.devnull, "wb") as sink:
        done = subprocess.run(
            [sys.executable, "-IS", "-c", LAUNCHER, str(write), *command],
            stdin=source,
            stdout=sink,
            stderr=subprocess.PIPE,
            env=env or environment(),
            pass_fds=[write],
        )
    os.close(write)
    with open(read) as pipe:
        figures = pipe.read().split()
    if done.returncode:
        raise SystemExit(f"{command[0]} exited {done.returncode}: {done.stderr.decode()[-2000:]}")
    wall, cpu, peak = map(float, figures)
    return Cost(wall, cpu, peak / MAXRSS_PER_MIB)


def medians(runs: int, *jobs: Callable[[], Cost]) -> list[Cost]:
    """Each job's median cost. The jobs take turns, so that a busy moment hits them alike."""
    rounds = [[job() for job in jobs] for _ in range(runs)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def report(work: str, cost: Cost, baseline: Cost | None = None, target: str = "") -> None:
    line = f"{work:<52}{cost.wall * 1000:>10.1f} ms{cost.cpu * 1000:>10.1f} ms CPU{cost.peak:>6.0f} MiB"
    if baseline:
        line += f"{cost.wall / baseline.wall:>7.2f}x"
    print(f"{line}  (target: {target})" if target else line, flush=True)
