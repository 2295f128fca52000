"""The gate command, for which small tables count as large, so that the workers of --jobs get shares."""

import sys

from gate.cli import program
from gate_bus.sync.producer.jobs import crew, shares


class AwaitedWorker(crew.WorkerProcess):
    def has_spoken(self):
        return True

    def give(self, order):
        print("a worker has an order", file=sys.stderr, flush=True)
        super().give(order)


crew.WorkerProcess, crew.AHEAD = AwaitedWorker, 2**18
shares.SHARE, shares.LEAST, shares.WORTH_A_PROCESS = 2**16, 1, 2**16
sys.exit(program())
