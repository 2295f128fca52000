"""`--metrics`: a service's vitals at /metrics for Prometheus, and its health at /health."""

import argparse
import re
import socket
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.util import find_spec
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import TYPE_CHECKING, NamedTuple

from gate.cli.parsing import Parser
from gate.errors import GateError
from gate_bus.cli import options
from gate_bus.sync.vitals import Vitals

if TYPE_CHECKING:
    from prometheus_client.core import Metric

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
    try:
        server = _Server(address, prefix, vitals)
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


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, address: Address, prefix: str, vitals: Vitals) -> None:
        self.address_family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        self._prefix, self.vitals = prefix, vitals
        super().__init__(address, _Page)

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

        for name, meter in self.vitals.meters.items():
            family = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            yield family(f"{self._prefix}_{name}", meter.meaning, self.vitals.values[name])

    def handle_error(self, *_: object) -> None:
        """A scraper that hangs up is no news."""


class _Page(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        from prometheus_client import generate_latest

        path = self.path.partition("?")[0]
        if path == "/metrics":
            self._send(HTTPStatus.OK, generate_latest(self.server), "; version=0.0.4")
        elif path != "/health":
            self._send(HTTPStatus.NOT_FOUND, b"There are /metrics and /health.\n")
        elif ailments := self.server.vitals.ailments():
            self._send(HTTPStatus.SERVICE_UNAVAILABLE, "\n".join([*ailments, ""]).encode())
        else:
            self._send(HTTPStatus.OK, b"ok\n")

    def _send(self, status: HTTPStatus, body: bytes, version: str = "") -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"text/plain{version}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Scrapes stay out of the service's log."""
