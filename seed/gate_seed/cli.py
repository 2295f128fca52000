"""`gate seed` and `gate demo`."""

import signal

from gate.cli.parsing import Parser, command_parser
from gate_bus.cli import options
from gate_bus.postgres.server import URL_VARIABLE, throwaway
from gate_seed import bank
from gate_seed.databases import demo_databases
from gate_seed.demo import run_demo


def seed(argv: list[str]) -> int:
    parser = command_parser("seed", example="gate seed --source postgresql:///fintechP --customers 500")
    options.add(parser, "source")
    _add_customers(parser)
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same number gives the same bank"
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--append", action="store_true", help="add customers to a bank that has some")
    what.add_argument("--schema-only", action="store_true", help="create the tables and leave them empty")
    parser.add_argument(
        "--reader", action="append", default=[], metavar="ROLE", help="grant this role SELECT"
    )
    parser.json_flag()
    args = parser.parse_args(argv)
    added = bank.seed(
        args.source, 0 if args.schema_only else args.customers, args.seed, args.append, args.reader
    )
    options.show({"added": added}, [f"{table:<13}{count:>9,}" for table, count in added.items()], args.json)
    return 0


def demo(argv: list[str]) -> int:
    parser = command_parser("demo", example="gate demo --customers 500 --keep")
    _add_customers(parser)
    parser.add_argument(
        "--keep", action="store_true", help="leave the databases running, and say how to reach them"
    )
    parser.add_argument(
        "--postgres", metavar="URL", help=f"a superuser on a server to use (default: ${URL_VARIABLE})"
    )
    args = parser.parse_args(argv)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # each of them removes the cluster
        signal.signal(ending, signal.default_int_handler)
    with throwaway(args.postgres) as server, demo_databases(server) as url:
        run_demo(url, args.customers)
        if args.keep:
            server.keep = True
            print(f"\nKept fintechP, fintechT and bus. {server.kept}")
    return 0


def _add_customers(parser: Parser) -> None:
    parser.add_argument(
        "--customers", type=options.positive(int), default=80, metavar="N", help="default: 80"
    )
