"""A service's vitals at /metrics for Prometheus, and its health at /health."""

import socket
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from gate_bus.sync.vitals import Vitals


class MetricsServer(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, host: str, port: int, prefix: str, vitals: Vitals) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._prefix, self.vitals = prefix, vitals
        super().__init__((host, port), _Page)

    def collect(self) -> Iterator[Metric]:
        for name, meter in self.vitals.meters.items():
            family = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            yield family(f"{self._prefix}_{name}", meter.meaning, self.vitals.values[name])

    def handle_error(self, *_: object) -> None:
        """A scraper that hangs up is no news."""


class _Page(BaseHTTPRequestHandler):
    server: MetricsServer
    timeout = 10

    def do_GET(self) -> None:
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
