"""`--metrics`. Its server is imported only when asked for, since that would slow every start."""

import argparse
import re
from importlib.util import find_spec
from threading import Thread
from typing import NamedTuple

from gate.cli.parsing import Parser
from gate.errors import GateError
from gate_bus.cli import options
from gate_bus.sync.vitals import Vitals

LOOPBACK = "127.0.0.1"


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def add_flag(parser: Parser) -> None:
    parser.add_argument(
        "--metrics",
        type=_address,
        metavar="[HOST:]PORT",
        help=f"serve /metrics for Prometheus, and /health (default host: {LOOPBACK})",
    )


def serve(address: Address, prefix: str, vitals: Vitals) -> None:
    """In a thread, for as long as the process lives."""
    if not find_spec("prometheus_client"):
        raise GateError("--metrics needs prometheus-client. In gate's clone, run: pip install '.[metrics]'")
    from gate_bus.cli.metrics_server import MetricsServer

    try:
        server = MetricsServer(address.host, address.port, prefix, vitals)
    except OSError as error:
        raise GateError(f"--metrics cannot listen on {address}: {error.strerror}. Choose another.") from None
    Thread(target=server.serve_forever, daemon=True).start()
    options.note(f"metrics at http://{address._replace(port=server.server_address[1])}/metrics")


def _address(text: str) -> Address:
    match = re.fullmatch(r"(?:(?:\[([\w:.%]+)\]|([\w.-]*)):)?(\d{1,5})", text.strip(), re.ASCII)
    if not match or int(match[3]) > 65535:
        raise argparse.ArgumentTypeError(
            "takes a port or HOST:PORT, such as 9187, 0.0.0.0:9187 or [::1]:9187"
        )
    return Address(match[1] or match[2] or LOOPBACK, int(match[3]))
