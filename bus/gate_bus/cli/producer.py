"""`gate producer`."""

import signal
from contextlib import nullcontext, suppress
from functools import partial
from queue import Queue
from threading import Thread
from typing import NoReturn

from gate.cli.parsing import command_parser
from gate_bus.cli import metrics, options
from gate_bus.cli.key import mask_key
from gate_bus.mailbox import Mailbox
from gate_bus.sync.producer.policy_file import policy_file
from gate_bus.sync.producer.service import Producer
from gate_bus.sync.retry import keep_trying


def producer(argv: list[str]) -> int:
    parser = command_parser(
        "producer", example="gate producer --source $SOURCE --bus $BUS --policy policy.yaml"
    )
    options.add(parser, "source", "bus", "policy")
    parser.add_argument(
        "--name", default="producer", help="the address to answer at, if the bus serves several sources"
    )
    parser.add_argument(
        "--workers", type=options.positive(int), default=4, metavar="N", help="requests at once (default: 4)"
    )
    options.add_jobs(parser)
    options.add_feed(parser)
    metrics.add_flag(parser)
    options.add_seconds(parser, "--patience", 10, "drop a round whose consumer is silent this long")
    options.add_seconds(parser, "--round-limit", 3600, "drop a round that takes this long")
    args = parser.parse_args(argv)

    service = Producer(
        args.source,
        policy_file(args.policy),
        mask_key(args.policy),
        args.patience,
        args.round_limit,
        options.note,
        jobs=args.jobs,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    running = service.with_feed(options.note) if args.feed else nullcontext(service)
    # A signal is the usual way to stop it. An open round is simply redone.
    with suppress(KeyboardInterrupt), running as service:
        if args.metrics:
            metrics.serve(args.metrics, "gate_producer", service.vitals)
        _run(service, args.bus, args.name, args.workers)
    return 0


def _run(service: Producer, bus: str, name: str, workers: int) -> NoReturn:
    with service.source(try_masks=True) as source:
        tables = len(source.tables)
    Mailbox(bus, "producer", name).close()  # a wrong URL or role is an error now, not a retry
    ended: Queue[Exception] = Queue()

    def worker() -> None:
        try:
            keep_trying(partial(service.work, bus, name), options.note)
        except Exception as error:
            ended.put(error)

    for _ in range(workers):
        Thread(target=worker, daemon=True).start()
    options.note(f"producer ready at '{name}' with {tables} tables")
    raise ended.get()
